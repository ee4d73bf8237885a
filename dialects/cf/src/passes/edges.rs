//! Reading and removing the edges of a branch.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, Edge, Ir, Op, ValueId};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ops::Br;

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

/// The edge that leads to `block`, if there is exactly one.
pub(super) fn only_incoming_edge(block: Block<'_>) -> Option<Edge<'_>> {
    let mut edges = block.incoming();
    let first = edges.next()?;
    edges.next().is_none().then_some(first)
}

/// Replaces `branch` by a `cf.br` to its successor at `position`, and erases the blocks that this leaves unreachable.
pub(super) fn replace_by_branch_to(branch: Op<'_>, position: usize) -> Option<Rewrite> {
    let target = branch.successor(position).id();
    let arguments = branch.cast::<BranchOp>()?.forwarded(position).ids();
    let old_successors: Vec<BlockId> = branch.successors().map(Block::id).collect();
    Rewrite::edit(move |b, branch| {
        Br::build(b, target, &arguments);
        b.erase_op(branch)?;
        erase_unreachable(b, old_successors);
        Ok(())
    })
}

/// Erases those of `candidates` that have no predecessors, and in turn the blocks whose predecessors are all erased.
///
/// The rewrite driver would do so after the round. Until then their edges would keep other blocks from merging, and a
/// chain of constant branches would need one round for each branch.
pub(super) fn erase_unreachable(ir: &mut Ir, candidates: Vec<BlockId>) {
    let unreachable = find_unreachable(ir, candidates);
    // The search misses unreachable loops. If one of those uses a value of these blocks, the edit is refused and changes
    // nothing, and the driver erases them all later.
    _ = ir.erase_blocks(&unreachable);
}

fn find_unreachable(ir: &Ir, candidates: Vec<BlockId>) -> Vec<BlockId> {
    let mut worklist: Vec<Block<'_>> = candidates.into_iter().map(|block| ir.block(block)).collect();
    let mut unreachable = Vec::new();
    let mut is_unreachable = FxHashSet::default();
    // A block is visited once for each predecessor that is found to be unreachable. Each visit resumes the scan of its
    // predecessors where the last one stopped, so many edges into one block take linear time.
    let mut scans = FxHashMap::default();
    while let Some(block) = worklist.pop() {
        let predecessors = scans.entry(block.id()).or_insert_with(|| block.predecessors().peekable());
        while predecessors.next_if(|predecessor| is_unreachable.contains(&predecessor.id())).is_some() {}
        if predecessors.peek().is_none() && is_unreachable.insert(block.id()) {
            unreachable.push(block.id());
            worklist.extend(block.successors());
        }
    }
    unreachable
}
