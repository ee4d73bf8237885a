//! The patterns of `scf.parallel` and `scf.forall`.

use isogloss_arith::ops::Constant;
use isogloss_ir::attributes::DenseArray;
use isogloss_ir::{Builder, EditError, InsertPoint, Ir, Op, OpId, Type, Value, ValueId};
use isogloss_passes::rewrite::{Rewrite, constant_of};

use super::edit::{block_and_end, inline_point, is_inside, remake, replace_each, uses_itself};
use crate::ops::{BOUND_LISTS, Bound, DYNAMIC, Forall, Parallel, block_of, end_of, types_of};

/// A [`Bound`] that is free of the borrow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Limit {
    Constant(i64),
    Value(ValueId),
}

impl Limit {
    /// It as a value, which is built if it is a constant.
    pub(super) fn value(self, b: &mut Builder<'_>) -> ValueId {
        match self {
            Self::Constant(number) => Constant::index(b, number),
            Self::Value(value) => value,
        }
    }

    fn number(self, ir: &Ir) -> Option<i64> {
        match self {
            Self::Constant(number) => Some(number),
            Self::Value(value) => constant_of(ir.value(value))?.as_i64(),
        }
    }
}

/// The lower bound, upper bound and step of one dimension.
type Dimension = [Limit; 3];

/// The dimensions of an `scf.parallel` or `scf.forall`.
pub(super) fn dimensions_of(grid: Op<'_>) -> Vec<Dimension> {
    let limit = |bound| match bound {
        Bound::Constant(number) => Limit::Constant(number),
        Bound::Value(value) => Limit::Value(value.id()),
    };
    let [lower, upper, steps]: [Vec<Limit>; 3] = match grid.cast::<Forall>() {
        Some(forall) => forall.bounds().map(|bounds| bounds.map(limit).collect()),
        None => [0, 1, 2].map(|group| grid.operand_group(group).map(Bound::Value).map(limit).collect()),
    };
    (0..steps.len()).map(|at| [lower[at], upper[at], steps[at]]).collect()
}

/// Gives an `scf.parallel` or `scf.forall` other bounds.
fn set_dimensions(ir: &mut Ir, grid: OpId, dimensions: &[Dimension]) {
    for (group, list) in BOUND_LISTS.into_iter().enumerate() {
        let (mut numbers, mut values) = (Vec::new(), Vec::new());
        for dimension in dimensions {
            numbers.push(match dimension[group] {
                Limit::Constant(number) => number,
                Limit::Value(value) => {
                    values.push(value);
                    DYNAMIC
                }
            });
        }
        ir.set_operand_group(grid, group, &values);
        if ir.op(grid).is::<Forall>() {
            ir.set_attribute(grid, list, DenseArray::from_iter(numbers));
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Points {
    None,
    One,
    Unknown,
}

fn points(ir: &Ir, [lower, upper, step]: Dimension) -> Points {
    let span = || Some(i128::from(upper.number(ir)?) - i128::from(lower.number(ir)?));
    match if lower == upper { Some(0) } else { span() } {
        Some(..=0) => Points::None,
        Some(span) if step.number(ir).is_some_and(|step| span <= step.into()) => Points::One,
        _ => Points::Unknown,
    }
}

/// Replaces each counter of a dimension with one point by its lower bound.
fn fix_counters(b: &mut Builder<'_>, grid: OpId, dimensions: &[Dimension]) {
    let (body, _) = block_and_end(b, grid, 0);
    for (counter, &dimension) in b.block(body).arguments().ids().into_iter().zip(dimensions) {
        if points(b, dimension) == Points::One && b.value(counter).is_used() {
            let lower = dimension[0].value(b);
            b.replace_all_uses(counter, lower);
        }
    }
}

/// Drops the dimensions with one point, and their counters.
fn shrink(b: &mut Builder<'_>, grid: OpId, mut dimensions: Vec<Dimension>) -> Result<(), EditError> {
    fix_counters(b, grid, &dimensions);
    let mut single =
        dimensions.iter().map(|&dimension| points(b, dimension) == Points::One).collect::<Vec<_>>().into_iter();
    let (body, _) = block_and_end(b, grid, 0);
    b.erase_arguments(body, |_| single.next() == Some(true))?;
    dimensions.retain(|&dimension| points(b, dimension) != Points::One);
    set_dimensions(b, grid, &dimensions);
    Ok(())
}

/// A grid without points gives `initial`, and one with one point is its body if it `can_inline`.
fn drop_dimensions(grid: Op<'_>, initial: Vec<ValueId>, can_inline: bool) -> Option<Rewrite> {
    let dimensions = Some(dimensions_of(grid)).filter(|_| !uses_itself(grid))?;
    let count = |wanted| dimensions.iter().filter(|&&dimension| points(grid.ir(), dimension) == wanted).count();
    let id = grid.id();
    if count(Points::None) > 0 {
        Rewrite::replace_by(initial)
    } else if count(Points::Unknown) == 0 && can_inline {
        Rewrite::try_replace(move |b| {
            let counters: Vec<_> = dimensions.iter().map(|[lower, ..]| lower.value(b)).collect();
            inline_point(b, id, &counters, &initial)
        })
    } else if count(Points::One) > 0 {
        Rewrite::edit(move |b, grid| shrink(b, grid, dimensions))
    } else {
        None
    }
}

/// A dimension with one point needs no counter, and one with none keeps the body from running.
pub(super) fn drop_parallel_dimensions(op: Parallel<'_>) -> Option<Rewrite> {
    drop_dimensions(*op, op.initial().ids(), true)
}

/// The same for `scf.forall`, where a dimension that is mapped to a device must stay.
pub(super) fn drop_forall_dimensions(op: Forall<'_>) -> Option<Rewrite> {
    if op.mapping().is_none_or(|mapping| mapping.is_empty()) {
        let writes_nothing = op.outputs().is_empty() && end_of(op.body()).children().next().is_none();
        return drop_dimensions(*op, op.outputs().ids(), writes_nothing);
    }
    let dimensions = dimensions_of(*op);
    op.counters().zip(&dimensions).find(|&(counter, &of)| counter.is_used() && points(op.ir(), of) == Points::One)?;
    Rewrite::edit(move |b, op| {
        fix_counters(b, op, &dimensions);
        Ok(())
    })
}

/// parallel (i) { parallel (j) { a } } = parallel (i, j) { a }, without reductions and if the bounds of j lack i.
pub(super) fn merge_parallel_loops(outer: Parallel<'_>) -> Option<Rewrite> {
    let first = block_of(outer.body()).first_op().filter(|first| first.next() == Some(end_of(outer.body())))?;
    let inner = first.cast::<Parallel>().filter(|inner| inner.initial().is_empty() && outer.initial().is_empty())?;
    if inner.operands().any(|bound| is_inside(bound, *outer)) {
        return None;
    }
    // If the outer loop is empty, the inner bounds are never looked at: they may be poison, or have a step of zero.
    let is_entered = |[lower, upper, _]: Dimension| {
        lower.number(outer.ir()).zip(upper.number(outer.ir())).is_some_and(|(lower, upper)| lower < upper)
    };
    let is_defined = inner.operands().all(|bound| constant_of(bound).is_some());
    if !is_defined && !dimensions_of(*outer).into_iter().all(is_entered) {
        return None;
    }
    let (dimensions, rank) = ([dimensions_of(*outer), dimensions_of(*inner)].concat(), inner.steps().len());
    let (body, inner) = (block_of(outer.body()).id(), inner.id());
    Rewrite::edit(move |b, outer| {
        let location = b.location().clone();
        let counters: Vec<_> = (0..rank).map(|_| b.add_argument(body, Type::index(), location.clone())).collect();
        set_dimensions(b, outer, &dimensions);
        inline_point(&mut b.fork(InsertPoint::Before(inner)), inner, &counters, &[])?;
        b.erase_op(inner)
    })
}

/// A bound that is a constant stands in the op itself.
pub(super) fn absorb_constant_bounds(op: Forall<'_>) -> Option<Rewrite> {
    let old = dimensions_of(*op);
    let absorb =
        |limit: Limit| limit.number(op.ir()).filter(|&number| number != DYNAMIC).map_or(limit, Limit::Constant);
    let new = Some(old.iter().map(|dimension| dimension.map(absorb)).collect::<Vec<_>>()).filter(|new| *new != old)?;
    Rewrite::edit(move |b, op| {
        set_dimensions(b, op, &new);
        Ok(())
    })
}

/// A shared tensor that the terminator never mentions stays what it was.
pub(super) fn drop_unwritten_outputs(op: Forall<'_>) -> Option<Rewrite> {
    let end = end_of(op.body());
    let is_written =
        |shared: Value<'_>| shared.users().any(|user| user.ancestors().any(|outer| outer.id() == end.id()));
    let written: Vec<bool> = op.shared().map(is_written).collect();
    if written.iter().all(|&written| written) || uses_itself(*op) {
        return None;
    }
    let (rank, shared, outputs, op) = (op.rank(), op.shared().ids(), op.outputs().ids(), op.id());
    Rewrite::try_replace(move |b| {
        let (mut kept, mut results) = (Vec::new(), outputs.clone());
        for ((shared, output), &is_written) in shared.into_iter().zip(outputs).zip(&written) {
            if is_written { kept.push(output) } else { replace_each(b, [(shared, output)]) }
        }
        let ((body, _), mut stays) = (block_and_end(b, op, 0), std::iter::repeat_n(&true, rank).chain(&written));
        b.erase_arguments(body, |_| stays.next() == Some(&false))?;
        Forall::set_outputs(b, op, &kept);
        let (operands, types) = (b.op(op).operands().ids(), types_of(b, &kept));
        let twin = remake(b, op, &operands, &types)?;
        let changed = results.iter_mut().zip(&written).filter(|&(_, &is_written)| is_written);
        changed.zip(b.op(twin).results()).for_each(|((result, _), new)| *result = new.id());
        Ok(results)
    })
}
