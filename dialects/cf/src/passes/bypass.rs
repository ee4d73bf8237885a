//! Redirecting branches past blocks that only branch on.
//!
//! A *forwarding block* holds nothing but a `cf.br`. A branch to one can go straight to that `cf.br`'s target, with the
//! block's arguments replaced by the values that were passed for them.
//!
//! Forwarding blocks can form a long chain that many branches enter. To follow it anew for each of them would take
//! quadratic time. So the chain is compressed as in union-find: every block on it is made to branch to the chain's end,
//! and each later branch into it then needs a single step.

use isogloss_ir::{Block, BlockId, Definition, Ir, Op, OpId, Value};
use isogloss_passes::rewrite::Rewrite;
use isogloss_passes::rewrite::branches::erase_unreachable;
use rustc_hash::FxHashSet;

use super::edges::{Target, targets};
use crate::ops::Br;

/// Rewrites a branch to `^a: br ^b` to a branch to `^b`.
pub(super) fn bypass_empty_blocks(branch: Op<'_>) -> Option<Rewrite> {
    if !branch.successors().any(|successor| forwarding_branch(successor).is_some()) {
        return None;
    }
    let successors: Vec<BlockId> = branch.successors().map(Block::id).collect();
    Rewrite::edit(move |b, branch| {
        let mut bypassed = Vec::new();
        for successor in successors {
            let chain = forwarding_chain(b.block(successor));
            // The last link leads to the end already. Going backwards, one step takes each other link there too.
            for link in chain.iter().rev().skip(1) {
                skip_one_block(b, link.branch);
            }
            bypassed.extend(chain.iter().map(|link| link.block));
        }
        skip_one_block(b, branch);
        erase_unreachable(b, bypassed);
        Ok(())
    })
}

/// The `cf.br` of `block`, if that is a forwarding block which can be bypassed.
fn forwarding_branch(block: Block<'_>) -> Option<Br<'_>> {
    let br = block.first_op()?.cast::<Br>()?;
    // The attributes of the branch would be lost, and they may say how to compile the loop that it closes.
    if !br.discardable_attributes().is_empty() || br.target() == block {
        return None;
    }
    // Any other user of an argument would no longer be dominated by this block.
    block.arguments().flat_map(Value::users).all(|user| user == *br).then_some(br)
}

/// A forwarding block and its `cf.br`.
struct Link {
    block: BlockId,
    branch: OpId,
}

/// The forwarding blocks that follow one another from `first`. If they form a cycle, each is listed once.
fn forwarding_chain(first: Block<'_>) -> Vec<Link> {
    let mut chain = Vec::new();
    let mut seen = FxHashSet::default();
    let mut block = first;
    while let Some(br) = forwarding_branch(block)
        && seen.insert(br.id())
    {
        chain.push(Link { block: block.id(), branch: br.id() });
        block = br.target();
    }
    chain
}

/// Redirects each edge of `branch` that leads to a forwarding block past that one block.
fn skip_one_block(ir: &mut Ir, branch: OpId) {
    let mut blocks = Vec::new();
    let mut arguments = Vec::new();
    for target in targets(ir.op(branch)) {
        let target = forwarded_target(ir, target);
        blocks.push(target.block);
        arguments.push(target.arguments);
    }
    ir.set_successors(branch, &blocks);
    ir.set_all_forwarded(branch, arguments);
}

/// Where control goes from `target` if that is a forwarding block, or else `target` itself.
fn forwarded_target(ir: &Ir, target: Target) -> Target {
    let Some(br) = forwarding_branch(ir.block(target.block)) else { return target };
    let substitute = |value: Value<'_>| match value.definition() {
        Definition::Argument(block, position) if block.id() == target.block => target.arguments[position],
        _ => value.id(),
    };
    Target { block: br.target().id(), arguments: br.arguments().map(substitute).collect() }
}
