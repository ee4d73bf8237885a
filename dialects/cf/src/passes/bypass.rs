//! Going straight past blocks that do nothing but go on.

use isogloss_ir::{Block, BlockId, Definition, Ir, Op, OpId, Value};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::FxHashSet;

use super::edges::{Target, erase_stranded, targets};
use crate::ops::Br;

/// The only op of `block`, if that is a branch to another block and nothing else uses the block's arguments.
fn onward(block: Block<'_>) -> Option<Br<'_>> {
    // Its attributes would go with it, and may say how to compile the loop that it closes.
    let br = block.first_op()?.cast::<Br>().filter(|br| br.discardable_attributes().is_empty())?;
    let is_only_user = block.arguments().flat_map(Value::users).all(|user| user == *br);
    (is_only_user && br.target() != block).then_some(br)
}

/// A branch to `^a: br ^b` is a branch to `^b`.
pub(super) fn bypass_empty_blocks(branch: Op<'_>) -> Option<Rewrite> {
    branch.successors().find_map(onward)?;
    let old: Vec<BlockId> = branch.successors().map(Block::id).collect();
    Rewrite::edit(move |b, branch| {
        let mut passed = Vec::new();
        for &first in &old {
            // Shortening a chain from its end leaves one step for every later branch into it.
            let chain = chain_from(b.block(first));
            chain.iter().rev().skip(1).for_each(|&(_, br)| skip_one_block(b, br));
            passed.extend(chain.into_iter().map(|(block, _)| block));
        }
        skip_one_block(b, branch);
        erase_stranded(b, passed);
        Ok(())
    })
}

/// The blocks that only go on, from `first` to the last or once around a cycle, each with its branch.
fn chain_from(first: Block<'_>) -> Vec<(BlockId, OpId)> {
    let mut seen = FxHashSet::default();
    let branches = std::iter::successors(onward(first), |br| onward(br.target())).take_while(|br| seen.insert(br.id()));
    branches.filter_map(|br| Some((br.block()?.id(), br.id()))).collect()
}

fn past(ir: &Ir, (block, passed): Target) -> Target {
    let Some(br) = onward(ir.block(block)) else { return (block, passed) };
    let as_seen_before = |value: Value<'_>| match value.definition() {
        Definition::Argument(owner, position) if owner.id() == block => passed[position],
        _ => value.id(),
    };
    (br.target().id(), br.arguments().map(as_seen_before).collect())
}

fn skip_one_block(ir: &mut Ir, branch: OpId) {
    let (blocks, lists): (Vec<_>, Vec<_>) = targets(ir.op(branch)).into_iter().map(|target| past(ir, target)).unzip();
    ir.set_successors(branch, &blocks);
    ir.set_all_forwarded(branch, lists);
}
