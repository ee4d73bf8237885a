//! Reading the edges of a branch.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{BlockId, Op, ValueId};

/// A successor of a branch, with the values that are passed to it.
#[derive(PartialEq, Eq)]
pub(super) struct Target {
    pub(super) block: BlockId,
    pub(super) arguments: Vec<ValueId>,
}

/// The targets of one of the dialect's branches, in the order of its successors.
pub(super) fn targets(branch: Op<'_>) -> Vec<Target> {
    let Some(branch) = branch.cast::<BranchOp>() else { return Vec::new() };
    branch.edges().map(|(block, arguments)| Target { block: block.id(), arguments: arguments.ids() }).collect()
}
