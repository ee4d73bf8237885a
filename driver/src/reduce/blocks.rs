//! The edits of control flow. They need no op that branches without a condition, which not every dialect has.

use std::collections::HashSet;

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, BlockId, InsertPoint, Ir, Op, OpId, Region};

use super::edits::erase_op;
use super::values::{Substitute, replace_value, value_at};

/// Replaces `branch` by the ops of its `successor`, if no other op leads there.
pub(super) fn take_edge(ir: &mut Ir, branch: OpId, successor: usize) -> Option<()> {
    let op = ir.op(branch);
    let (from, target) = (op.block()?, op.successor(successor));
    if from == target || target.incoming().any(|edge| edge.op() != op) {
        return None;
    }
    let mut passed = op.cast::<BranchOp>().map(|branch| branch.forwarded(successor).ids()).unwrap_or_default();
    let (from, arguments, target) = (from.id(), target.arguments().ids(), target.id());
    // The arguments that the branch itself produces come first.
    for argument in arguments.into_iter().rev() {
        match passed.pop() {
            Some(value) => ir.replace_all_uses(argument, value),
            None => replace_value(ir, argument, branch, Substitute::Constant(0))?,
        }
    }
    erase_op(ir, branch, Substitute::Constant(0))?;
    ir.move_ops(target, InsertPoint::End(from)).ok()?;
    ir.erase_blocks(&[target]).ok()
}

/// Replaces `branch` by an op like `exit`.
pub(super) fn exit_early(ir: &mut Ir, branch: OpId, exit: OpId) -> Option<()> {
    let mut state = ir.op(exit).header();
    for ty in ir.op(exit).operand_types().collect::<Vec<_>>() {
        let value = value_at(ir, branch, ty, Substitute::Constant(0));
        state.add_operand(value.or_else(|| value_at(ir, branch, ty, Substitute::Earlier))?);
    }
    let block = ir.op(branch).block()?.id();
    erase_op(ir, branch, Substitute::Constant(0))?;
    ir.create_op(InsertPoint::End(block), state);
    Some(())
}

fn reachable_blocks(region: Region<'_>) -> HashSet<BlockId> {
    let mut reached = HashSet::new();
    let mut pending: Vec<Block<'_>> = region.entry().into_iter().collect();
    while let Some(block) = pending.pop() {
        if reached.insert(block.id()) {
            pending.extend(block.successors());
        }
    }
    reached
}

/// Erases the blocks that edits of `original` have cut off in `edited`. A block that was unreachable before stays, since
/// it may be what the test is about.
pub(super) fn erase_newly_unreachable(edited: &mut Ir, original: &Ir) {
    let regions = original.root().walk().flat_map(Op::regions);
    for region in regions.filter(|region| region.blocks().nth(1).is_some()) {
        let Some(now) = edited.try_region(region.id()) else { continue };
        let (before, after) = (reachable_blocks(region), reachable_blocks(now));
        let cut_off: Vec<_> =
            now.blocks().map(Block::id).filter(|block| before.contains(block) && !after.contains(block)).collect();
        // If other blocks still use them, they stay.
        let _ = edited.erase_blocks(&cut_off);
    }
}
