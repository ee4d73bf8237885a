//! The trait of the ops that ask for a size.

use isogloss_ir::OpTrait;

/// The op's result is the size of a dimension of its first operand. Its second operand says which dimension.
#[derive(Debug)]
pub enum DimensionSize {}

impl OpTrait for DimensionSize {}
