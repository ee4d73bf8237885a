//! The patterns that turn an op into straight code, because it is certain what runs.

use isogloss_arith::attributes::OverflowFlags;
use isogloss_arith::ops::AddI;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::{Op, OpId, Region, ValueId};
use isogloss_passes::Inlining;
use isogloss_passes::rewrite::{Rewrite, constant_of};

use super::edit::{dissolve, inline, uses_itself};
use crate::ops::{Condition, ExecuteRegion, For, If, IndexSwitch, While, Yield, block_of, end_of};

/// Replaces the op of `region` by one run of that region. The terminator's last operands become the results.
fn run_once(region: Region<'_>, arguments: Vec<ValueId>) -> Option<Rewrite> {
    let op = Some(region.parent()).filter(|&op| !uses_itself(op))?;
    let (block, first_result) = (block_of(region).id(), end_of(region).operands().len() - op.results().len());
    Rewrite::try_replace(move |b| Ok(inline(b, block, &arguments)?.split_off(first_result)))
}

/// if true { a } else { b } = a
pub(super) fn constant_if(op: If<'_>) -> Option<Rewrite> {
    match op.region_for(constant_of(op.condition())?.as_bool()?) {
        Some(region) => run_once(region, Vec::new()),
        None => Rewrite::erase(),
    }
}

/// A switch on a constant is the region for that constant.
pub(super) fn constant_switch(op: IndexSwitch<'_>) -> Option<Rewrite> {
    run_once(op.region_for(constant_of(op.index())?.as_i64()?), Vec::new())
}

/// execute_region { a } = a
pub(super) fn inline_one_block(op: ExecuteRegion<'_>) -> Option<Rewrite> {
    op.body().single_block().filter(|_| !op.no_inline())?.last_op()?.cast::<Yield>()?;
    run_once(op.body(), Vec::new())
}

/// A region of several blocks becomes part of the function or `scf.execute_region` that it stands in.
pub(super) fn inline_many_blocks(op: ExecuteRegion<'_>) -> Option<Rewrite> {
    let jump_for = |op: Op<'_>| {
        let body = op.cast::<ExecuteRegion>().filter(|op| !op.no_inline())?.body();
        let branch = body.entry()?.last_op().filter(|last| last.successors().len() > 0)?;
        Inlining::jump_of(branch).filter(|_| super::edit::foreign_exit(body).is_none())
    };
    let jump = jump_for(*op)?;
    let place = op.parent_region().filter(|region| region.allows_several_blocks())?;
    if !place.parent().is::<CallableOp>() && !place.parent().is::<ExecuteRegion>() {
        return None;
    }
    // From the end of the block, so that each op is split off once.
    let all = op.block()?.ops().rev().filter(|&op| jump_for(op).is_some());
    let all: Vec<OpId> = all.map(Op::id).collect();
    Rewrite::edit(move |b, _| all.into_iter().try_for_each(|op| dissolve(b, op, jump)))
}

/// Whether the bounds show that the body runs once, though they are not both constants.
fn spans_one_step(op: For<'_>) -> Option<bool> {
    let (lower, upper) = (op.lower_bound(), op.upper_bound());
    if upper == op.step() {
        return Some(constant_of(lower)?.as_integer()?.is_zero());
    }
    let never_wraps = if op.is_unsigned() { OverflowFlags::NUW } else { OverflowFlags::NSW };
    let sum = upper.defined_by::<AddI>().filter(|sum| sum.lhs() == lower && sum.overflow().contains(never_wraps))?;
    let (span, step) = (constant_of(sum.rhs())?.as_i64()?, constant_of(op.step())?.as_i64()?);
    Some((1..=step).contains(&span))
}

/// A loop that never runs gives its initial values, and one that runs once is its body.
pub(super) fn for_without_turns(op: For<'_>) -> Option<Rewrite> {
    match op.trip_count(&constant_of).or_else(|| spans_one_step(op)?.then_some(1))? {
        0 if !uses_itself(*op) => Rewrite::replace_by(op.initial()),
        1 => run_once(op.body(), [op.lower_bound()].into_iter().chain(op.initial()).map(Into::into).collect()),
        _ => None,
    }
}

/// A loop whose condition is false is its first region.
pub(super) fn while_without_turns(op: While<'_>) -> Option<Rewrite> {
    let goes_on = constant_of(end_of(op.before()).cast::<Condition>()?.condition())?.as_bool()?;
    if goes_on { None } else { run_once(op.before(), op.initial().ids()) }
}
