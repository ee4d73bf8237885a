//! The patterns that replace an op by the contents of one region, when it is certain that just this region runs, once.

use isogloss_arith::attributes::OverflowFlags;
use isogloss_arith::ops::AddI;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::{Op, OpId, Region, ValueId};
use isogloss_passes::rewrite::{Rewrite, constant_of};
use isogloss_passes::{Inlining, Jump};

use super::edit::{inline_block, inline_execute_region, unregistered_exit, uses_own_result};
use crate::ops::{Condition, ExecuteRegion, For, If, IndexSwitch, While, Yield, block_of, terminator_of};

/// Replaces the op that holds `region` by the ops of that region, which has one block and is given `arguments`.
fn replace_by_region(region: Region<'_>, arguments: Vec<ValueId>) -> Option<Rewrite> {
    let op = region.parent();
    if uses_own_result(op) {
        return None;
    }
    let block = block_of(region).id();
    // The results are the last operands of the terminator. Those of an `scf.condition` start with the condition.
    let first_result = terminator_of(region).operands().len() - op.results().len();
    Rewrite::try_replace(move |b| {
        let mut yielded = inline_block(b, block, &arguments)?;
        Ok(yielded.split_off(first_result))
    })
}

/// Replaces an `scf.if` with a constant condition by the region that runs.
pub(super) fn constant_if(op: If<'_>) -> Option<Rewrite> {
    let condition = constant_of(op.condition())?.as_bool()?;
    match op.region_for(condition) {
        Some(region) => replace_by_region(region, Vec::new()),
        // The `else` region is left out, so the op has no results.
        None => Rewrite::erase(),
    }
}

/// Replaces an `scf.index_switch` on a constant by the region that runs.
pub(super) fn constant_switch(op: IndexSwitch<'_>) -> Option<Rewrite> {
    let index = constant_of(op.index())?.as_i64()?;
    replace_by_region(op.region_for(index), Vec::new())
}

/// Replaces an `scf.execute_region` of one block by the ops of that block.
pub(super) fn inline_one_block(op: ExecuteRegion<'_>) -> Option<Rewrite> {
    if op.no_inline() || !op.body().single_block()?.last_op()?.is::<Yield>() {
        return None;
    }
    replace_by_region(op.body(), Vec::new())
}

/// Moves the blocks of an `scf.execute_region` into the function or `scf.execute_region` that holds it.
pub(super) fn inline_many_blocks(op: ExecuteRegion<'_>) -> Option<Rewrite> {
    let jump = jump_for_inlining(*op)?;
    let outer_region = op.parent_region()?;
    let parent = outer_region.parent();
    if !outer_region.allows_several_blocks() || !(parent.is::<CallableOp>() || parent.is::<ExecuteRegion>()) {
        return None;
    }
    // Inlining splits the block, which moves all later ops. So all such ops of the block are inlined at once, from last
    // to first, and no op moves more than once.
    let inlined: Vec<OpId> =
        op.block()?.ops().rev().filter(|&op| jump_for_inlining(op).is_some()).map(Op::id).collect();
    Rewrite::edit(move |b, _| {
        for op in inlined {
            inline_execute_region(b, op, jump)?;
        }
        Ok(())
    })
}

/// If `op` is an `scf.execute_region` whose blocks can be inlined, the function that builds the branches for that.
///
/// `scf` has no branch of its own, so it asks the dialect of the branch that ends the region's entry block.
fn jump_for_inlining(op: Op<'_>) -> Option<Jump> {
    let op = op.cast::<ExecuteRegion>()?;
    let branch = op.body().entry()?.last_op()?;
    if op.no_inline() || branch.successors().len() == 0 {
        return None;
    }
    let jump = Inlining::jump_of(branch)?;
    unregistered_exit(op.body()).is_none().then_some(jump)
}

/// Replaces an `scf.for` that never runs by its initial values, and one that runs once by its body.
pub(super) fn for_with_at_most_one_iteration(op: For<'_>) -> Option<Rewrite> {
    let trip_count = match op.trip_count(&constant_of) {
        Some(count) => count,
        None if bounds_span_one_step(op) => 1,
        None => return None,
    };
    match trip_count {
        0 if !uses_own_result(*op) => Rewrite::replace_by(op.initial()),
        1 => replace_by_region(op.body(), op.first_arguments()),
        _ => None,
    }
}

/// Whether the form of the bounds shows that the body runs exactly once, although they are not both constants.
fn bounds_span_one_step(op: For<'_>) -> bool {
    let (lower, upper) = (op.lower_bound(), op.upper_bound());

    // `0 to %n step %n` runs once, since a step is positive.
    if upper == op.step() {
        return constant_of(lower).and_then(|lower| lower.as_integer()).is_some_and(|lower| lower.is_zero());
    }

    // `%i to %i + span step step` runs once if 0 < span <= step, and the addition does not wrap.
    let no_wrap = if op.is_unsigned() { OverflowFlags::NUW } else { OverflowFlags::NSW };
    if let Some(sum) = upper.defined_by::<AddI>()
        && sum.lhs() == lower
        && sum.overflow().contains(no_wrap)
        && let Some(span) = constant_of(sum.rhs()).and_then(|span| span.as_i64())
        && let Some(step) = constant_of(op.step()).and_then(|step| step.as_i64())
    {
        return 0 < span && span <= step;
    }
    false
}

/// Replaces an `scf.while` whose condition is the constant `false` by its first region, which then runs once.
pub(super) fn while_with_false_condition(op: While<'_>) -> Option<Rewrite> {
    let terminator = terminator_of(op.before()).cast::<Condition>()?;
    if constant_of(terminator.condition())?.as_bool()? {
        return None;
    }
    replace_by_region(op.before(), op.initial().ids())
}
