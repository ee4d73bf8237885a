//! Joining blocks that always run one after the other.

use isogloss_ir::{Block, InsertPoint, Value};
use isogloss_passes::rewrite::Rewrite;

use super::edges::only_edge;
use crate::ops::Br;

/// How many blocks [`is_cut_off`] looks at.
const SEARCHED_BLOCKS: usize = 64;

/// Whether a short search shows that the entry does not lead to `block`.
fn is_cut_off(block: Block<'_>) -> bool {
    let (mut found, mut done) = (vec![block], 0);
    while let Some(&block) = found.get(done) {
        for (count, source) in block.predecessors().enumerate() {
            if count.max(found.len()) == SEARCHED_BLOCKS {
                return false;
            }
            found.extend((!found.contains(&source)).then_some(source));
        }
        if block.is_entry() {
            return false;
        }
        done += 1;
    }
    true
}

/// Whether `br` is the only way to its target, which can therefore take its place.
fn can_merge(br: Br<'_>) -> bool {
    let target = br.target();
    only_edge(target).is_some()
        && br.block() != Some(target)
        && br.arguments().all(|passed| passed.block() != Some(target))
}

/// `br ^next` takes in the ops of `^next`, if nothing else leads there.
pub(super) fn merge_with_only_successor(br: Br<'_>) -> Option<Rewrite> {
    let block = br.block().filter(|_| can_merge(br))?;
    // The head of a chain merges all of it, so that no op moves twice.
    let has_head = only_edge(block).and_then(|edge| edge.op().cast()).is_some_and(can_merge);
    // In a loop that cannot be reached, an op might come to use its own result.
    if has_head || (block.incoming().next().is_some() && is_cut_off(block)) {
        return None;
    }
    let block = block.id();
    Rewrite::edit(move |b, _| {
        while let Some(br) = b.block(block).last_op().and_then(|last| last.cast()).filter(|&br| can_merge(br)) {
            let pairs = br.target().arguments().map(Value::id).zip(br.arguments().map(Value::id));
            let (pairs, next, br) = (pairs.collect::<Vec<_>>(), br.target().id(), br.id());
            b.erase_op(br)?;
            pairs.into_iter().for_each(|(argument, passed)| b.replace_all_uses(argument, passed));
            b.move_ops(next, InsertPoint::End(block))?;
            b.erase_blocks(&[next])?;
        }
        Ok(())
    })
}
