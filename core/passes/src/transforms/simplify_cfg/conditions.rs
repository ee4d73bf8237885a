//! Deciding branches on a condition that an earlier branch has tested.
//!
//! If only one edge leads to a block, the condition under which that edge is taken holds in all the blocks that this one
//! dominates. One walk down the dominator tree keeps the conditions that hold.

use isogloss_ir::interfaces::{BranchOp, ConditionalBranchOp};
use isogloss_ir::{Attribute, BlockId, DominatorTree, EditError, Ir, Op, OpId, RegionId, Type, ValueId};
use rustc_hash::FxHashMap;

use super::as_plain_branch;
use crate::rewrite::branches::only_incoming_edge;
use crate::rewrite::{erase_unreachable_blocks, with_origin_of};
use crate::{Inlining, Jump};

/// The boolean on which `branch` decides, with the value that it has on the way to the successor at `position`.
pub(super) fn known_condition(branch: Op<'_>, position: usize) -> Option<(ValueId, Attribute)> {
    let test = branch.cast::<ConditionalBranchOp>().filter(|test| test.selector().ty() == Type::i1())?;
    let (if_true, if_false) = (test.successor_for(&true.into())?, test.successor_for(&false.into())?);
    let is_decided = if_true != if_false && [if_true, if_false].contains(&position);
    is_decided.then(|| (test.selector().id(), (position == if_true).into()))
}

/// Replaces `branch` by a `jump` to its successor at `position`.
pub(super) fn always_take(ir: &mut Ir, branch: OpId, position: usize, jump: Jump) -> Result<(), EditError> {
    let view = ir.op(branch).cast::<BranchOp>().expect("the op is a branch");
    let (target, passed) = (view.successor(position).id(), view.forwarded(position).ids());
    with_origin_of(ir, branch, |ir| jump(&mut ir.builder_before(branch), target, &passed));
    ir.erase_op(branch)
}

/// Returns how many branches became jumps.
pub(super) fn decide_repeated_tests(ir: &mut Ir, region: RegionId) -> Result<usize, EditError> {
    let tree = DominatorTree::new(ir.region(region));
    // Each condition with its value, and the block from which on that holds.
    let mut known: FxHashMap<ValueId, (Attribute, BlockId)> = FxHashMap::default();
    let mut decided = Vec::new();
    for block in tree.blocks() {
        let holding = |known: &FxHashMap<ValueId, (Attribute, BlockId)>, condition| {
            known.get(&condition).filter(|(_, start)| tree.dominates(*start, block)).map(|(truth, _)| truth.clone())
        };
        let edge = only_incoming_edge(ir.block(block)).filter(|_| !ir.block(block).is_entry());
        if let Some((condition, truth)) = edge.and_then(|edge| known_condition(edge.op(), edge.position()))
            && holding(&known, condition).is_none()
        {
            known.insert(condition, (truth, block));
        }
        if let Some(test) = ir.block(block).last_op().and_then(Op::cast::<ConditionalBranchOp>)
            && let Some(position) = holding(&known, test.selector().id()).and_then(|truth| test.successor_for(&truth))
            && let Some(jump) = as_plain_branch(*test).and_then(|_| Inlining::jump_of(*test))
        {
            decided.push((test.id(), position, jump));
        }
    }
    for &(branch, position, jump) in &decided {
        always_take(ir, branch, position, jump)?;
    }
    if !decided.is_empty() {
        erase_unreachable_blocks(ir, region)?;
    }
    Ok(decided.len())
}
