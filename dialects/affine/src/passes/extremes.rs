//! The patterns for the least or greatest result of a map, in `affine.min`, `affine.max` and the bounds of a loop.

use isogloss_ir::affine::AffineExpr;
use isogloss_ir::{Ir, Op};
use isogloss_passes::rewrite::Rewrite;

use super::ranges::Ranges;
use super::simplify::NewInputs;
use crate::AppliedMap;
use crate::interfaces::{AppliesMapsOp, set_map};
use crate::ops::{Apply, For, Min};

/// The most results of a map that are compared with each other, which takes quadratic time.
const CANDIDATE_LIMIT: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extreme {
    Least,
    Greatest,
}

fn only_map(op: Op<'_>) -> Option<AppliedMap> {
    Some(op.cast::<AppliesMapsOp>()?.map_uses()[0].applied())
}

fn replace_map(position: usize, new: AppliedMap) -> Option<Rewrite> {
    Rewrite::edit(move |b, op| {
        set_map(b, op, position, new);
        Ok(())
    })
}

/// `applied` without the results that another one always beats or equals, if it has such a result.
fn without_beaten(ir: &Ir, applied: &AppliedMap, extreme: Extreme) -> Option<AppliedMap> {
    if !(2..=CANDIDATE_LIMIT).contains(&applied.map.result_count()) {
        return None;
    }
    let ranges = Ranges::new(ir, applied);
    let beats = |a: &AffineExpr, b: &AffineExpr| {
        ranges.of(&(a.clone() - b).simplify()).is_some_and(|difference| match extreme {
            Extreme::Least => difference.greatest <= 0,
            Extreme::Greatest => difference.least >= 0,
        })
    };
    let mut kept: Vec<AffineExpr> = Vec::new();
    for result in applied.map.results() {
        if !kept.iter().any(|earlier| beats(earlier, result)) {
            kept.retain(|earlier| !beats(result, earlier));
            kept.push(result.clone());
        }
    }
    (kept.len() < applied.map.result_count()).then(|| applied.with_results(kept))
}

/// Removes the results of an `affine.min` or `affine.max` that are never the only extreme one. With one result left, the op
/// becomes an `affine.apply`.
pub(super) fn drop_candidates(op: Op<'_>) -> Option<Rewrite> {
    let applied = only_map(op)?;
    if applied.map.result_count() == 1 {
        return Rewrite::replace(move |b| Apply::build(b, applied.map, &applied.operands));
    }
    replace_map(0, without_beaten(op.ir(), &applied, if op.is::<Min>() { Extreme::Least } else { Extreme::Greatest })?)
}

/// Removes the bounds of a loop that others make needless.
pub(super) fn drop_bounds(op: For<'_>) -> Option<Rewrite> {
    match without_beaten(op.ir(), &op.lower_bound().applied(), Extreme::Greatest) {
        Some(lower) => replace_map(0, lower),
        None => replace_map(1, without_beaten(op.ir(), &op.upper_bound().applied(), Extreme::Least)?),
    }
}

/// `min(a, min(b, c))` becomes `min(a, b, c)`, and likewise for `max`.
pub(super) fn merge_nested(op: Op<'_>) -> Option<Rewrite> {
    let outer = only_map(op)?;
    let nested_at = |result: &AffineExpr| {
        let operand = op.operand(result.as_variable()?.input_position(outer.map.dimension_count()));
        let is_in_graph = |inner: &Op<'_>| inner.parent_region().is_some_and(|region| region.is_graph());
        only_map(operand.defining_op().filter(|inner| inner.name() == op.name() && !is_in_graph(inner))?)
    };
    let (position, inner) = outer.map.results().enumerate().find_map(|(at, result)| Some((at, nested_at(result)?)))?;
    let mut inputs = NewInputs::default();
    let mut results = inputs.add_all(&outer);
    results.splice(position..=position, inputs.add_all(&inner));
    if results.len() > CANDIDATE_LIMIT {
        return None;
    }
    replace_map(0, inputs.finish(results))
}
