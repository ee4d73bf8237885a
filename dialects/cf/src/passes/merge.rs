//! Merging blocks that always run one after the other.
//!
//! If a block ends with `br ^next` and nothing else leads to `^next`, the ops of `^next` can take the place of the
//! branch. In a chain of such blocks only the first one matches, and it takes in all the others. So each op moves once,
//! where merging from the back would take quadratic time.

use isogloss_ir::{Block, InsertPoint};
use isogloss_passes::rewrite::Rewrite;

use super::edges::only_incoming_edge;
use crate::ops::Br;

/// How many blocks, and how many predecessors of each, [`is_known_unreachable`] looks at.
const SEARCH_LIMIT: usize = 64;

/// Replaces `br ^next` by the ops of `^next`, if nothing else leads there.
pub(super) fn merge_with_only_successor(br: Br<'_>) -> Option<Rewrite> {
    let block = br.block()?;
    if !can_merge(br) {
        return None;
    }
    let merges_into_predecessor = only_incoming_edge(block).and_then(|edge| edge.op().cast()).is_some_and(can_merge);
    if merges_into_predecessor {
        return None;
    }
    // Dominance does not hold in an unreachable loop, so merging there could make an op use its own result.
    if block.incoming().next().is_some() && is_known_unreachable(block) {
        return None;
    }

    let block = block.id();
    Rewrite::edit(move |b, _| {
        while let Some(br) = b.block(block).last_op().and_then(|last| last.cast::<Br>())
            && can_merge(br)
        {
            let next = br.target().id();
            let block_arguments = br.target().arguments().ids();
            let passed = br.arguments().ids();
            let br = br.id();

            b.erase_op(br)?;
            for (argument, value) in block_arguments.into_iter().zip(passed) {
                b.replace_all_uses(argument, value);
            }
            b.move_ops(next, InsertPoint::End(block))?;
            b.erase_blocks(&[next])?;
        }
        Ok(())
    })
}

/// Whether the target of `br` can take its place.
fn can_merge(br: Br<'_>) -> bool {
    let target = br.target();
    // Only in unreachable code can the sole edge into a block come from the block itself, or pass it its own values.
    only_incoming_edge(target).is_some()
        && br.block() != Some(target)
        && br.arguments().all(|passed| passed.block() != Some(target))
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
