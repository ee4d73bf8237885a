//! The passes that turn one kind of parallel loop into another, or into sequential loops.

use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Builder, EditError, InsertPoint, Op, OpDef, OpId, ValueId, Verdict, ensure};
use isogloss_passes::{Run, pass};

use super::dimensions::{dimensions_of, materialize};
use super::edit::{copy_llvm_attributes, inline_parallel_iteration};
use crate::ops::{For, Forall, Parallel, Reduce, Yield, block_of};

pass! {
    /// Turns each `scf.forall` into a nest of `scf.for`. It fails on one that writes shared tensors.
    pub struct ForallToFor("scf-forall-to-for", Bodies, |_, run| rewrite_each(run, |op| op.is::<Forall>(), to_nest));
}

pass! {
    /// Turns each `scf.forall` into an `scf.parallel`, which keeps its `mapping`. It fails on one that writes shared
    /// tensors.
    pub struct ForallToParallel("scf-forall-to-parallel", Bodies, |_, run| {
        rewrite_each(run, |op| op.is::<Forall>(), to_parallel)
    });
}

pass! {
    /// Turns each `scf.parallel` into a nest of `scf.for`, which carries the values of its reductions.
    pub struct ParallelToFor("scf-parallel-for-to-nested-fors", Bodies, |_, run| {
        rewrite_each(run, |op| op.is::<Parallel>(), to_nest)
    });
}

fn rewrite_each(
    run: &mut Run<'_>,
    is_wanted: fn(Op<'_>) -> bool,
    rewrite: fn(&mut Builder<'_>, OpId) -> Result<(), EditError>,
) -> Verdict {
    let root = run.root();
    let mut loops = Vec::new();
    let mut walk = root.walk();
    while let Some(op) = walk.next() {
        if op != root && op.has_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
        } else if is_wanted(op) {
            let writes_nothing = op.cast().is_none_or(Forall::writes_nothing);
            ensure!(op, writes_nothing, "cannot become another loop while it writes shared tensors");
            loops.push(op.id());
        }
    }
    for op in loops {
        rewrite(&mut run.builder_before(op), op)?;
    }
    Ok(())
}

fn to_nest(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    replace_by_nest(b, op).map(drop)
}

/// Replaces an `scf.parallel` or `scf.forall` by a nest of `scf.for`, one for each dimension, and returns those from the
/// outermost on. The accumulators of the reductions are carried through every loop of the nest.
pub(super) fn replace_by_nest(b: &mut Builder<'_>, op: OpId) -> Result<Vec<OpId>, EditError> {
    let mut accumulators: Vec<ValueId> = match b.op(op).cast::<Parallel>() {
        Some(parallel) => parallel.initial().ids(),
        None => Vec::new(),
    };
    let mut nest = Vec::new();
    let mut counters = Vec::new();
    for [lower, upper, step] in materialize_bounds(b, op) {
        let (for_op, body) = For::define(b, lower, upper, step, &accumulators);
        let view = For::wrap(b.op(for_op));
        counters.push(view.counter().id());
        accumulators = view.carried().ids();
        nest.push(for_op);
        b.move_to(InsertPoint::End(body));
    }
    if let Some(&innermost) = nest.last() {
        copy_llvm_attributes(b, op, innermost);
    }

    // The innermost loop yields the reduced values, and each other loop yields the results of the one inside it.
    accumulators = inline_parallel_iteration(b, op, &counters, &accumulators)?;
    for &for_op in nest.iter().rev() {
        let body = block_of(b.op(for_op).region(0)).id();
        Yield::build(b.move_to(InsertPoint::End(body)), &accumulators);
        accumulators = b.op(for_op).results().ids();
    }
    b.replace_op(op, &accumulators)?;
    Ok(nest)
}

/// The lower bound, upper bound and step of each dimension of `op`, with a new constant for each number.
fn materialize_bounds(b: &mut Builder<'_>, op: OpId) -> Vec<[ValueId; 3]> {
    let mut bounds = Vec::new();
    for dimension in dimensions_of(b.op(op)) {
        bounds.push([dimension.lower, dimension.upper, dimension.step].map(|bound| materialize(b, bound)));
    }
    bounds
}

fn to_parallel(b: &mut Builder<'_>, op: OpId) -> Result<(), EditError> {
    let bounds = materialize_bounds(b, op);
    // An `scf.parallel` needs a dimension. Without any, the body runs once.
    if bounds.is_empty() {
        return to_nest(b, op);
    }
    let [lower, upper, steps] = [0, 1, 2].map(|kind| bounds.iter().map(|bounds| bounds[kind]).collect::<Vec<_>>());
    let (parallel, body) = Parallel::define(b, &lower, &upper, &steps, &[]);
    copy_llvm_attributes(b, op, parallel);
    if let Some(mapping) = b.op(op).attribute("mapping").cloned() {
        b.set_attribute(parallel, "mapping", mapping);
    }
    let counters = b.block(body).arguments().ids();
    inline_parallel_iteration(b.move_to(InsertPoint::End(body)), op, &counters, &[])?;
    Reduce::build(b, &[], 0);
    b.erase_op(op)
}
