//! Regions whose ops take a part of their meaning from the op around them.

use isogloss_ir::OpTrait;

/// It changes what the ops directly in its regions compute, as a mask does that turns off some of their lanes.
///
/// `--cse` does not replace such an op by an equal one from outside. Its folds and patterns must look at its parent
/// themselves.
#[derive(Debug)]
pub enum PredicatedRegions {}

impl OpTrait for PredicatedRegions {}
