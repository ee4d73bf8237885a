//! The traits by which the iterations of a parallel loop write parts of tensors that they share.

use isogloss_ir::OpTrait;

/// The op ends the body of a parallel loop, and holds ops that have [`CombinesInParallel`]. The shared tensors are
/// arguments of the block that it ends.
#[derive(Debug)]
pub enum HoldsParallelWrites {}

impl OpTrait for HoldsParallelWrites {}

/// The op writes one iteration's part of a shared tensor, and may stand in an op that has [`HoldsParallelWrites`].
#[derive(Debug)]
pub enum CombinesInParallel {}

impl OpTrait for CombinesInParallel {}
