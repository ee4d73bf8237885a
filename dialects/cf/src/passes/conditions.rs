//! The patterns of `cf.assert` and `cf.cond_br`.

use isogloss_arith::ops::{Constant, Select};
use isogloss_ir::{Block, InsertPoint, OpId, Value};
use isogloss_passes::rewrite::{Rewrite, constant_of};

use super::edges::{always_take, only_edge};
use crate::ops::{Assert, Br, CondBr};

/// An assertion of `true` does nothing.
pub(super) fn true_assertion(assert: Assert<'_>) -> Option<Rewrite> {
    if constant_of(assert.condition())?.as_bool()? { Rewrite::erase() } else { None }
}

/// cond_br true, ^a, ^b = br ^a
pub(super) fn constant_condition(branch: CondBr<'_>) -> Option<Rewrite> {
    always_take(*branch, if constant_of(branch.condition())?.as_bool()? { 0 } else { 1 })
}

/// cond_br c, ^a(x), ^a(y) = br ^a(select c, x, y), if x and y are the same or nothing else leads to ^a.
pub(super) fn same_target(branch: CondBr<'_>) -> Option<Rewrite> {
    let target = Some(branch.then_target()).filter(|&target| target == branch.else_target())?;
    if branch.then_arguments().ne(branch.else_arguments()) && target.incoming().nth(2).is_some() {
        return None;
    }
    let (condition, target) = (branch.condition().id(), target.id());
    let pairs = branch.then_arguments().ids().into_iter().zip(branch.else_arguments().ids());
    Rewrite::replace(move |b| {
        let chosen: Vec<_> = pairs.map(|(x, y)| if x == y { x } else { Select::build(b, condition, x, y) }).collect();
        Br::build(b, target, &chosen)
    })
}

/// The operands of the ops of `block` that use `value`.
fn uses_in(block: Block<'_>, value: Value<'_>) -> Vec<(OpId, usize)> {
    let operands = block.ops().flat_map(|op| op.operands().enumerate().map(move |(at, used)| (op.id(), at, used.id())));
    operands.filter(|&(.., used)| used == value.id()).map(|(op, at, _)| (op, at)).collect()
}

/// The block that `branch` goes to if its condition is `holds`, unless another edge leads there too.
fn own_target(branch: CondBr<'_>, holds: bool) -> Option<Block<'_>> {
    Some(if holds { branch.then_target() } else { branch.else_target() }).filter(|&block| only_edge(block).is_some())
}

/// In a block that only one edge of `cond_br c` leads to, `c` is a constant.
pub(super) fn propagate_condition(branch: CondBr<'_>) -> Option<Rewrite> {
    let condition = Some(branch.condition()).filter(|c| c.single_use().is_none() && constant_of(*c).is_none())?;
    [true, false].into_iter().find_map(|holds| {
        // A chain of branches on the same condition is done at once, since each would start a new search.
        let first = own_target(branch, holds)?;
        let chain = std::iter::successors(Some(first), |&block| {
            let again = block.last_op()?.cast::<CondBr>().filter(|again| again.condition() == condition)?;
            own_target(again, holds).filter(|&next| next != first)
        });
        let uses: Vec<_> = chain.flat_map(|block| uses_in(block, condition)).collect();
        let first = Some(first.id()).filter(|_| !uses.is_empty())?;
        Rewrite::edit(move |b, _| {
            let known = Constant::bool(b.move_to(InsertPoint::Start(first)), holds);
            uses.into_iter().for_each(|(op, position)| b.set_operand(op, position, known));
            Ok(())
        })
    })
}
