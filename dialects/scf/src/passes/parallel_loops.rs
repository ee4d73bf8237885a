//! The patterns of `scf.parallel` and `scf.forall`.

use isogloss_ir::{BlockId, Builder, EditError, InsertPoint, Ir, Op, OpId, Type, Value, ValueId};
use isogloss_passes::rewrite::{Rewrite, constant_of};
use isogloss_shaped::MixedIndex;
use rustc_hash::FxHashSet;

use super::dimensions::{Dimension, TripCount, dimensions_of, materialize, set_dimensions};
use super::edit::{inline_parallel_iteration, is_defined_directly_in, rebuild, uses_own_result};
use crate::ops::{Forall, Parallel, block_of, terminator_of, types_of};

/// Removes the dimensions of an `scf.parallel` that have one iteration, or the whole loop if a dimension has none.
pub(super) fn drop_parallel_dimensions(op: Parallel<'_>) -> Option<Rewrite> {
    drop_dimensions(*op, op.initial().ids(), true)
}

/// Removes the dimensions of an `scf.forall` that have one iteration, or the whole loop if a dimension has none.
///
/// Dimensions that are mapped to a device must stay. Only the uses of their counters are replaced.
pub(super) fn drop_forall_dimensions(op: Forall<'_>) -> Option<Rewrite> {
    if op.mapping().is_none_or(|mapping| mapping.is_empty()) {
        // The ops that write shared tensors cannot stand outside the terminator, so a body with any cannot be inlined.
        return drop_dimensions(*op, op.outputs().ids(), op.writes_nothing());
    }
    let dimensions = dimensions_of(*op);
    let mut counters = op.counters().zip(&dimensions);
    if !counters.any(|(counter, dimension)| counter.is_used() && dimension.trip_count(op.ir()) == TripCount::One) {
        return None;
    }
    Rewrite::edit(move |b, op| {
        replace_unit_counters(b, op, &dimensions);
        Ok(())
    })
}

/// Simplifies a parallel loop by the trip counts of its dimensions. `initial` holds its results if it never runs.
fn drop_dimensions(op: Op<'_>, initial: Vec<ValueId>, can_inline_body: bool) -> Option<Rewrite> {
    if uses_own_result(op) {
        return None;
    }
    let dimensions = dimensions_of(op);
    let any_has = |count| dimensions.iter().any(|dimension| dimension.trip_count(op.ir()) == count);
    if any_has(TripCount::Zero) {
        Rewrite::replace_by(initial)
    } else if can_inline_body && !any_has(TripCount::Other) {
        // The body runs once, with each counter at its lower bound.
        let op = op.id();
        Rewrite::try_replace(move |b| {
            let counters: Vec<ValueId> = dimensions.iter().map(|dimension| materialize(b, dimension.lower)).collect();
            inline_parallel_iteration(b, op, &counters, &initial)
        })
    } else if any_has(TripCount::One) {
        Rewrite::edit(move |b, op| remove_unit_dimensions(b, op, &dimensions))
    } else {
        None
    }
}

fn body_of(ir: &Ir, op: OpId) -> BlockId {
    block_of(ir.op(op).region(0)).id()
}

/// Replaces the counter of each dimension that has one iteration by its lower bound.
fn replace_unit_counters(b: &mut Builder<'_>, op: OpId, dimensions: &[Dimension]) {
    let arguments = b.block(body_of(b, op)).arguments().ids();
    for (counter, dimension) in arguments.into_iter().zip(dimensions) {
        if dimension.trip_count(b) == TripCount::One && b.value(counter).is_used() {
            let lower = materialize(b, dimension.lower);
            b.replace_all_uses(counter, lower);
        }
    }
}

/// Removes the dimensions that have one iteration, and their counters.
fn remove_unit_dimensions(b: &mut Builder<'_>, op: OpId, dimensions: &[Dimension]) -> Result<(), EditError> {
    replace_unit_counters(b, op, dimensions);
    let body = body_of(b, op);
    let mut removed_counters = FxHashSet::default();
    let mut kept_dimensions = Vec::new();
    for (counter, &dimension) in b.block(body).arguments().zip(dimensions) {
        if dimension.trip_count(b) == TripCount::One {
            removed_counters.insert(counter.id());
        } else {
            kept_dimensions.push(dimension);
        }
    }
    b.erase_arguments(body, |argument| removed_counters.contains(&argument.id()))?;
    set_dimensions(b, op, &kept_dimensions);
    Ok(())
}

/// Rewrites `parallel (i) { parallel (j) { body } }` to `parallel (i, j) { body }`, if neither loop has reductions and
/// the bounds of `j` do not depend on `i`.
pub(super) fn merge_parallel_loops(outer: Parallel<'_>) -> Option<Rewrite> {
    let inner = block_of(outer.body()).first_op()?.cast::<Parallel>()?;
    let is_perfect_nest = inner.next() == Some(terminator_of(outer.body()));
    if !is_perfect_nest || !inner.initial().is_empty() || !outer.initial().is_empty() {
        return None;
    }
    if inner.operands().any(|bound| is_defined_directly_in(bound, *outer)) {
        return None;
    }
    // If the outer loop runs zero times, the inner bounds are never looked at, so they may be poison or have a step of
    // zero. The merged loop always looks at them. That is safe if they are constants, or if the outer loop does run.
    let mut dimensions = dimensions_of(*outer);
    let inner_bounds_are_constant = inner.operands().all(|bound| constant_of(bound).is_some());
    let outer_runs = dimensions.iter().all(|dimension| dimension.span(outer.ir()).is_some_and(|span| span > 0));
    if !inner_bounds_are_constant && !outer_runs {
        return None;
    }
    dimensions.extend(dimensions_of(*inner));

    let inner_rank = inner.steps().len();
    let outer_body = block_of(outer.body()).id();
    let inner = inner.id();
    Rewrite::edit(move |b, outer| {
        let location = b.location().clone();
        let mut counters = Vec::new();
        for _ in 0..inner_rank {
            counters.push(b.add_argument(outer_body, Type::index(), location.clone()));
        }
        set_dimensions(b, outer, &dimensions);
        inline_parallel_iteration(&mut b.fork(InsertPoint::Before(inner)), inner, &counters, &[])?;
        b.erase_op(inner)
    })
}

/// Turns the bounds and steps of an `scf.forall` that are results of constant ops into numbers in its properties.
pub(super) fn absorb_constant_bounds(op: Forall<'_>) -> Option<Rewrite> {
    let absorb = |bound: MixedIndex| bound.folded_in(op.ir());
    let old = dimensions_of(*op);
    let new: Vec<Dimension> = old
        .iter()
        .map(|old| Dimension { lower: absorb(old.lower), upper: absorb(old.upper), step: absorb(old.step) })
        .collect();
    if new == old {
        return None;
    }
    Rewrite::edit(move |b, op| {
        set_dimensions(b, op, &new);
        Ok(())
    })
}

/// One of the `shared_outs` of an `scf.forall`.
struct SharedTensor {
    /// The operand that gives its first contents.
    output: ValueId,
    /// The argument that stands for it in the body.
    argument: ValueId,
    /// Whether an op in the terminator uses that argument.
    is_written: bool,
}

/// Removes the shared tensors of an `scf.forall` that its terminator does not write. Such a tensor keeps its first
/// contents, so the operand replaces both the block argument and the result.
pub(super) fn drop_unwritten_outputs(op: Forall<'_>) -> Option<Rewrite> {
    let terminator = terminator_of(op.body());
    let is_written = |argument: Value<'_>| {
        argument.users().any(|user| user.ancestors().any(|ancestor| ancestor.id() == terminator.id()))
    };
    let mut tensors = Vec::new();
    for (output, argument) in op.outputs().zip(op.shared()) {
        tensors.push(SharedTensor { output: output.id(), argument: argument.id(), is_written: is_written(argument) });
    }
    if tensors.iter().all(|tensor| tensor.is_written) || uses_own_result(*op) {
        return None;
    }
    let op = op.id();
    Rewrite::try_replace(move |b| rebuild_with_written_tensors(b, op, &tensors))
}

/// Builds the `scf.forall` anew with only the tensors that are written, and returns what replaces its results.
fn rebuild_with_written_tensors(
    b: &mut Builder<'_>,
    op: OpId,
    tensors: &[SharedTensor],
) -> Result<Vec<ValueId>, EditError> {
    let mut kept_outputs = Vec::new();
    let mut removed_arguments = FxHashSet::default();
    for tensor in tensors {
        if tensor.is_written {
            kept_outputs.push(tensor.output);
        } else {
            b.replace_all_uses(tensor.argument, tensor.output);
            removed_arguments.insert(tensor.argument);
        }
    }
    let body = body_of(b, op);
    b.erase_arguments(body, |argument| removed_arguments.contains(&argument.id()))?;

    // Setting the outputs on the old op also updates the sizes of its operand groups, which the new op copies.
    Forall::set_outputs(b, op, &kept_outputs);
    let operands = b.op(op).operands().ids();
    let types = types_of(b, &kept_outputs);
    let new_op = rebuild(b, op, &operands, &types)?;

    let mut new_results = b.op(new_op).results();
    let mut replacements = Vec::new();
    for tensor in tensors {
        replacements.push(if tensor.is_written {
            new_results.next().expect("each written tensor has a result").id()
        } else {
            tensor.output
        });
    }
    Ok(replacements)
}
