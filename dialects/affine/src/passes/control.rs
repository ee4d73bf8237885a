//! The patterns for loops and conditionals whose course is known.

use isogloss_arith::ops::Constant;
use isogloss_ir::affine::{Constraint, IntegerSet};
use isogloss_ir::{Builder, Region, ValueId};
use isogloss_passes::LoopLikeOp;
use isogloss_passes::rewrite::{Rewrite, constant_of, inline_block, is_defined_directly_in, uses_own_result};

use super::ranges::{Interval, Ranges};
use super::simplify::{NewInputs, canonical};
use crate::AppliedMap;
use crate::interfaces::AppliesMaps;
use crate::ops::{Apply, For, If, Parallel, block_of, terminator_of};

/// The most pairs of a lower and an upper bound that are compared.
const PAIR_LIMIT: usize = 64;

/// What is known of each upper bound minus each lower bound.
fn spans(op: For<'_>) -> Option<Vec<Option<Interval>>> {
    if op.lower_map().result_count() * op.upper_map().result_count() > PAIR_LIMIT {
        return None;
    }
    let mut inputs = NewInputs::default();
    let lower = inputs.add_all(&op.lower_bound().applied());
    let upper = inputs.add_all(&op.upper_bound().applied());
    let differences = upper.iter().flat_map(|upper| lower.iter().map(move |lower| upper.clone() - lower)).collect();
    let differences = canonical(op.ir(), &inputs.finish(differences))?;
    let ranges = Ranges::new(op.ir(), &differences);
    Some(differences.map.results().map(|difference| ranges.of(difference)).collect())
}

/// Whether every upper bound is sure to be above every lower bound.
fn is_sure_to_run(spans: &[Option<Interval>]) -> bool {
    spans.iter().all(|span| span.is_some_and(|span| span.least > 0))
}

/// Replaces an `affine.for` that never runs by its initial values, and one that runs once by its body.
pub(super) fn for_with_at_most_one_iteration(op: For<'_>) -> Option<Rewrite> {
    let spans = spans(op).filter(|_| !uses_own_result(*op))?;
    let some_span_is_at_most = |limit| spans.iter().flatten().any(|span| span.greatest <= limit);
    if some_span_is_at_most(0) {
        return Rewrite::replace_by(op.initial());
    }
    // The greatest of several lower bounds would be no valid dimension.
    if !is_sure_to_run(&spans) || !some_span_is_at_most(op.step()) || op.lower_map().result_count() > 1 {
        return None;
    }
    let (lower, body, initial) = (op.lower_bound().applied(), block_of(op.body()).id(), op.initial().ids());
    Rewrite::try_replace(move |b| {
        let counter = build_value(b, lower);
        inline_block(b, body, &[&[counter], &initial[..]].concat())
    })
}

fn build_value(b: &mut Builder<'_>, applied: AppliedMap) -> ValueId {
    match applied.map.as_constant() {
        Some(number) => Constant::index(b, number),
        None => Apply::build(b, applied.map, &applied.operands),
    }
}

/// If a loop is sure to run and yields a value from outside, that value is its result.
pub(super) fn forward_invariant_results(op: For<'_>) -> Option<Rewrite> {
    let mut invariants = Vec::new();
    for (result, yielded) in op.results().zip(terminator_of(op.body()).operands()) {
        if result.is_used() && !is_defined_directly_in(yielded, *op) {
            invariants.push((result.id(), yielded.id()));
        }
    }
    if invariants.is_empty() || uses_own_result(*op) || !is_sure_to_run(&spans(op)?) {
        return None;
    }
    Rewrite::edit(move |b, _| {
        for (result, yielded) in invariants {
            b.replace_all_uses(result, yielded);
        }
        Ok(())
    })
}

/// Removes an `affine.parallel` that has no results and never runs.
pub(super) fn parallel_without_iterations(op: Parallel<'_>) -> Option<Rewrite> {
    if op.results().is_empty() && op.cast::<LoopLikeOp>()?.trip_count(&constant_of) == Some(0) {
        Rewrite::erase()
    } else {
        None
    }
}

/// Whether `constraint` holds, if that is the same for all values of its expression.
fn outcome(constraint: &Constraint, ranges: &Ranges) -> Option<bool> {
    let Interval { least, greatest } = ranges.of(constraint.expression())?;
    match constraint {
        _ if least == greatest => Some(constraint.holds_for(least)),
        _ if greatest < 0 => Some(false),
        Constraint::Zero(_) => (least > 0).then_some(false),
        _ => (least >= 0).then_some(true),
    }
}

/// Removes the constraints of an `affine.if` that always hold. If the condition is decided, the region that runs replaces
/// the op.
pub(super) fn decide_constraints(op: If<'_>) -> Option<Rewrite> {
    let (set, ranges) = (op.condition(), Ranges::new(op.ir(), &op.map_uses()[0].applied()));
    let mut open = Vec::new();
    for constraint in set.constraints() {
        match outcome(constraint, &ranges) {
            Some(false) => return replace_by_region(op, op.region_for(false)),
            Some(true) => {}
            None => open.push(constraint.clone()),
        }
    }
    if open.is_empty() {
        return replace_by_region(op, op.region_for(true));
    }
    if open.len() == set.constraints().len() {
        return None;
    }
    let smaller = IntegerSet::new(set.dimension_count(), set.symbol_count(), open);
    Rewrite::edit(move |b, op| {
        If::set_condition(b, op, smaller);
        Ok(())
    })
}

fn replace_by_region(op: If<'_>, region: Option<Region<'_>>) -> Option<Rewrite> {
    match region.map(|region| block_of(region).id()) {
        _ if uses_own_result(*op) => None,
        Some(block) => Rewrite::try_replace(move |b| inline_block(b, block, &[])),
        // The `else` region is left out, so the op has no results.
        None => Rewrite::erase(),
    }
}

/// Removes an `else` region that does nothing.
pub(super) fn drop_empty_else(op: If<'_>) -> Option<Rewrite> {
    let block =
        op.else_region().entry().filter(|block| op.results().is_empty() && block.first_op() == block.last_op())?.id();
    Rewrite::edit(move |b, _| b.erase_blocks(&[block]))
}
