//! Rewrites of branches that dialects share.
//!
//! If a block ends with a jump to a block that nothing else leads to, the ops of that block can take the place of the
//! jump. In a chain of such blocks only the first one matches, and it takes in all the others. So each op moves once,
//! where merging from the back would take quadratic time.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, Edge, InsertPoint, Ir, Op, OpName};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Rewrite;
use crate::Jump;

/// How many blocks, and how many predecessors of each, [`is_known_unreachable`] looks at.
const SEARCH_LIMIT: usize = 64;

/// The edge that leads to `block`, if there is exactly one.
pub fn only_incoming_edge(block: Block<'_>) -> Option<Edge<'_>> {
    let mut edges = block.incoming();
    let first = edges.next()?;
    edges.next().is_none().then_some(first)
}

/// Replaces `branch` by a `jump` to its successor at `position`, and erases the blocks that this leaves unreachable.
pub fn replace_by_jump(branch: Op<'_>, position: usize, jump: Jump) -> Option<Rewrite> {
    let target = branch.successor(position).id();
    let arguments = branch.cast::<BranchOp>()?.forwarded(position).ids();
    let old_successors: Vec<BlockId> = branch.successors().map(Block::id).collect();
    Rewrite::edit(move |b, branch| {
        jump(b, target, &arguments);
        b.erase_op(branch)?;
        erase_unreachable(b, old_successors);
        Ok(())
    })
}

/// Erases those of `candidates` that have no predecessors, and in turn the blocks whose predecessors are all erased.
///
/// The rewrite driver would do so after the round. Until then their edges would keep other blocks from merging, and a
/// chain of constant branches would need one round for each branch.
pub fn erase_unreachable(ir: &mut Ir, candidates: Vec<BlockId>) {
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

/// Replaces `jump` by the ops of its target, if nothing else leads there and that block `may_go`.
///
/// `jump` has one successor, passes all its operands to that, and does nothing else.
pub fn merge_with_only_successor(jump: Op<'_>, may_go: fn(Block<'_>) -> bool) -> Option<Rewrite> {
    let (block, name) = (jump.block()?, jump.name());
    let can_merge = move |op: Op<'_>| can_merge(op, name) && may_go(op.successor(0));
    if !can_merge(jump) {
        return None;
    }
    let merges_into_predecessor = only_incoming_edge(block).is_some_and(|edge| can_merge(edge.op()));
    if merges_into_predecessor {
        return None;
    }
    // Dominance does not hold in an unreachable loop, so merging there could make an op use its own result.
    if block.incoming().next().is_some() && is_known_unreachable(block) {
        return None;
    }

    let block = block.id();
    Rewrite::edit(move |b, _| {
        while let Some(jump) = b.block(block).last_op().filter(|&last| can_merge(last)) {
            let next = jump.successor(0).id();
            let block_arguments = jump.successor(0).arguments().ids();
            let passed = jump.operands().ids();
            let jump = jump.id();

            b.erase_op(jump)?;
            for (argument, value) in block_arguments.into_iter().zip(passed) {
                b.replace_all_uses(argument, value);
            }
            b.move_ops(next, InsertPoint::End(block))?;
            b.erase_blocks(&[next])?;
        }
        Ok(())
    })
}

/// Whether `op` is a `jump` whose target can take its place.
fn can_merge(op: Op<'_>, jump: OpName) -> bool {
    if op.name() != jump {
        return false;
    }
    let target = op.successor(0);
    // Only in unreachable code can the sole edge into a block come from the block itself, or pass it its own values.
    only_incoming_edge(target).is_some()
        && op.block() != Some(target)
        && op.operands().all(|passed| passed.block() != Some(target))
}

/// Whether a short search backwards from `block` finds all blocks that lead to it, and the entry is not among them.
fn is_known_unreachable(block: Block<'_>) -> bool {
    // This list is both the queue and the visited set of a breadth-first search.
    let mut found = vec![block];
    let mut next = 0;
    while let Some(&block) = found.get(next) {
        next += 1;
        if block.is_entry() {
            return false;
        }
        for (index, predecessor) in block.predecessors().enumerate() {
            if index == SEARCH_LIMIT || found.len() == SEARCH_LIMIT {
                return false;
            }
            if !found.contains(&predecessor) {
                found.push(predecessor);
            }
        }
    }
    true
}
