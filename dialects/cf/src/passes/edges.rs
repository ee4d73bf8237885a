//! Reading and cutting the edges of a branch.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, Edge, Ir, Op, ValueId};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ops::Br;

/// A successor, with what is passed to it.
pub(super) type Target = (BlockId, Vec<ValueId>);

/// The targets of one of the dialect's branches, in the order of its successors.
pub(super) fn targets(branch: Op<'_>) -> Vec<Target> {
    let edges = branch.cast::<BranchOp>().into_iter().flat_map(BranchOp::edges);
    edges.map(|(block, passed)| (block.id(), passed.ids())).collect()
}

/// The edge that leads to `block`, if there is exactly one.
pub(super) fn only_edge(block: Block<'_>) -> Option<Edge<'_>> {
    let mut edges = block.incoming();
    edges.next().filter(|_| edges.next().is_none())
}

/// Replaces `branch` by a `cf.br` to its successor at `position`.
pub(super) fn always_take(branch: Op<'_>, position: usize) -> Option<Rewrite> {
    let (target, passed) = (branch.successor(position).id(), branch.cast::<BranchOp>()?.forwarded(position).ids());
    let abandoned: Vec<BlockId> = branch.successors().map(Block::id).collect();
    Rewrite::edit(move |b, branch| {
        Br::build(b, target, &passed);
        b.erase_op(branch)?;
        erase_stranded(b, abandoned);
        Ok(())
    })
}

/// Erases those of `suspects` that no edge leads to, and in turn the blocks that only they lead to.
///
/// The driver would do so after the round. Until then their edges would keep blocks from merging, and a chain of
/// constant branches would need a round for each.
pub(super) fn erase_stranded(ir: &mut Ir, suspects: Vec<BlockId>) {
    let mut pending: Vec<Block<'_>> = suspects.into_iter().map(|block| ir.block(block)).collect();
    let (mut stranded, mut is_stranded) = (Vec::new(), FxHashSet::default());
    // Each block keeps its place among its predecessors, so that many edges into one block take linear time.
    let mut unchecked = FxHashMap::default();
    while let Some(block) = pending.pop() {
        let sources = unchecked.entry(block.id()).or_insert_with(|| block.predecessors().peekable());
        while sources.next_if(|source| is_stranded.contains(&source.id())).is_some() {}
        if sources.peek().is_none() && is_stranded.insert(block.id()) {
            stranded.push(block.id());
            pending.extend(block.successors());
        }
    }
    drop(unchecked);
    // This is refused if a loop that they lead to uses their values. All of them then wait for the driver.
    _ = ir.erase_blocks(&stranded);
}
