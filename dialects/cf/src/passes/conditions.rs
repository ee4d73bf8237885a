//! The patterns of `cf.assert` and `cf.cond_br`.

use isogloss_arith::ops::{Constant, Select};
use isogloss_ir::{Block, InsertPoint, OpId, Value};
use isogloss_passes::rewrite::branches::{only_incoming_edge, replace_by_jump};
use isogloss_passes::rewrite::{Rewrite, constant_of};

use crate::ops::{Assert, Br, CondBr};

/// Erases an assertion of the constant `true`.
pub(super) fn true_assertion(assert: Assert<'_>) -> Option<Rewrite> {
    if constant_of(assert.condition())?.as_bool()? { Rewrite::erase() } else { None }
}

/// Rewrites `cond_br true, ^a, ^b` to `br ^a`, and `cond_br false, ^a, ^b` to `br ^b`.
pub(super) fn constant_condition(branch: CondBr<'_>) -> Option<Rewrite> {
    let condition = constant_of(branch.condition())?.as_bool()?;
    replace_by_jump(*branch, if condition { 0 } else { 1 }, Br::build)
}

/// Rewrites `cond_br c, ^a(x), ^a(y)` to `br ^a(select c, x, y)`.
pub(super) fn same_target(branch: CondBr<'_>) -> Option<Rewrite> {
    let target = branch.then_target();
    if target != branch.else_target() {
        return None;
    }
    // A `select` pays only if the two blocks can then be merged, which needs these two edges to be the only ones.
    let needs_select = branch.then_arguments().ne(branch.else_arguments());
    if needs_select && target.incoming().nth(2).is_some() {
        return None;
    }

    let condition = branch.condition().id();
    let target = target.id();
    let then_arguments = branch.then_arguments().ids();
    let else_arguments = branch.else_arguments().ids();
    Rewrite::replace(move |b| {
        let mut arguments = Vec::new();
        for (x, y) in then_arguments.into_iter().zip(else_arguments) {
            arguments.push(if x == y { x } else { Select::build(b, condition, x, y) });
        }
        Br::build(b, target, &arguments)
    })
}

/// Replaces `c` by a constant in a block that can only be entered through one edge of `cond_br c`. One rewrite handles
/// one edge.
pub(super) fn propagate_condition(branch: CondBr<'_>) -> Option<Rewrite> {
    let condition = branch.condition();
    if condition.single_use().is_some() || constant_of(condition).is_some() {
        return None;
    }
    for truth in [true, false] {
        let Some(first) = exclusive_target(branch, truth) else { continue };
        let uses = uses_along_chain(first, condition, truth);
        if uses.is_empty() {
            continue;
        }
        let first = first.id();
        return Rewrite::edit(move |b, _| {
            let constant = Constant::bool(b.move_to(InsertPoint::Start(first)), truth);
            for OperandSlot { op, position } in uses {
                b.set_operand(op, position, constant);
            }
            Ok(())
        });
    }
    None
}

/// The block that `branch` goes to if its condition is `truth`, unless another edge leads there too.
fn exclusive_target(branch: CondBr<'_>, truth: bool) -> Option<Block<'_>> {
    let target = if truth { branch.then_target() } else { branch.else_target() };
    only_incoming_edge(target).is_some().then_some(target)
}

/// One operand of one op.
struct OperandSlot {
    op: OpId,
    position: usize,
}

/// The uses of `condition` in `first`, where it is known to be `truth`, and in the blocks to which further branches on
/// it then lead.
///
/// Such a chain is handled at once. Block by block, the driver would have to come back for each of them.
fn uses_along_chain<'a>(first: Block<'a>, condition: Value<'a>, truth: bool) -> Vec<OperandSlot> {
    let mut uses = Vec::new();
    let mut block = first;
    loop {
        for op in block.ops() {
            for (position, operand) in op.operands().enumerate() {
                if operand.id() == condition.id() {
                    uses.push(OperandSlot { op: op.id(), position });
                }
            }
        }
        // Each block of the chain has one incoming edge, so a cycle can only close at the first.
        if let Some(branch) = block.last_op().and_then(|last| last.cast::<CondBr>())
            && branch.condition() == condition
            && let Some(next) = exclusive_target(branch, truth)
            && next != first
        {
            block = next;
        } else {
            return uses;
        }
    }
}
