//! Reading and writing the bounds of `scf.parallel` and `scf.forall` in one form.
//!
//! Both ops have a lower bound, an upper bound and a step for each dimension. Those of `scf.parallel` are all operands.
//! Each of those of `scf.forall` is either an operand or a number in a property.

use isogloss_arith::ops::Constant;
use isogloss_ir::attributes::DenseArray;
use isogloss_ir::{Builder, Ir, Op, OpId, ValueId};
use isogloss_shaped::{MixedIndex, SplitIndices};

use crate::ops::{Forall, STATIC_BOUND_NAMES};

/// The bound as a value. For a number, this builds a constant op.
pub(super) fn materialize(b: &mut Builder<'_>, bound: MixedIndex) -> ValueId {
    bound.value_or_else(|number| Constant::index(b, number))
}

/// One dimension of a parallel loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Dimension {
    pub(super) lower: MixedIndex,
    pub(super) upper: MixedIndex,
    pub(super) step: MixedIndex,
}

/// How many values the counter of a dimension takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TripCount {
    Zero,
    One,
    /// More than one, or a number that is not known.
    Other,
}

impl Dimension {
    pub(super) fn trip_count(self, ir: &Ir) -> TripCount {
        if self.lower == self.upper {
            return TripCount::Zero;
        }
        let Some(span) = self.span(ir) else { return TripCount::Other };
        if span <= 0 {
            TripCount::Zero
        } else if self.step.constant_in(ir).is_some_and(|step| span <= i128::from(step)) {
            TripCount::One
        } else {
            TripCount::Other
        }
    }

    /// The upper bound minus the lower bound, if both are constants.
    pub(super) fn span(self, ir: &Ir) -> Option<i128> {
        Some(i128::from(self.upper.constant_in(ir)?) - i128::from(self.lower.constant_in(ir)?))
    }
}

/// The dimensions of an `scf.parallel` or `scf.forall`.
pub(super) fn dimensions_of(op: Op<'_>) -> Vec<Dimension> {
    let [lower, upper, steps]: [Vec<MixedIndex>; 3] = match op.cast::<Forall>() {
        Some(forall) => forall.bounds().map(|bounds| bounds.ids()),
        None => [0, 1, 2].map(|group| op.operand_group(group).map(|value| MixedIndex::Value(value.id())).collect()),
    };
    (0..steps.len()).map(|index| Dimension { lower: lower[index], upper: upper[index], step: steps[index] }).collect()
}

/// Sets the dimensions of an `scf.parallel` or `scf.forall`. The caller keeps the arguments of the body in step.
pub(super) fn set_dimensions(ir: &mut Ir, op: OpId, dimensions: &[Dimension]) {
    // In both ops, the first three groups of operands are the lower bounds, the upper bounds and the steps.
    set_bounds(ir, op, 0, dimensions.iter().map(|dimension| dimension.lower));
    set_bounds(ir, op, 1, dimensions.iter().map(|dimension| dimension.upper));
    set_bounds(ir, op, 2, dimensions.iter().map(|dimension| dimension.step));
}

fn set_bounds(ir: &mut Ir, op: OpId, operand_group: usize, bounds: impl Iterator<Item = MixedIndex>) {
    let SplitIndices { statics, values } = bounds.collect();
    ir.set_operand_group(op, operand_group, &values);
    if ir.op(op).is::<Forall>() {
        ir.set_attribute(op, STATIC_BOUND_NAMES[operand_group], DenseArray::from_iter(statics));
    }
}
