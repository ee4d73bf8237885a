//! Reading and writing the bounds of `scf.parallel` and `scf.forall` in one form.
//!
//! Both ops have a lower bound, an upper bound and a step for each dimension. Those of `scf.parallel` are all operands.
//! Each of those of `scf.forall` is either an operand or a number in a property.

use isogloss_arith::ops::Constant;
use isogloss_ir::attributes::DenseArray;
use isogloss_ir::{Builder, Ir, Op, OpId, ValueId};
use isogloss_passes::rewrite::constant_of;

use crate::ops::{Bound, DYNAMIC, Forall, STATIC_BOUND_NAMES};

/// A bound or step. Unlike a [`Bound`], it does not borrow the IR.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OwnedBound {
    Constant(i64),
    Value(ValueId),
}

impl OwnedBound {
    fn new(bound: Bound<'_>) -> Self {
        match bound {
            Bound::Constant(number) => Self::Constant(number),
            Bound::Value(value) => Self::Value(value.id()),
        }
    }

    /// The bound as a value. For a number, this builds a constant op.
    pub(super) fn materialize(self, b: &mut Builder<'_>) -> ValueId {
        match self {
            Self::Constant(number) => Constant::index(b, number),
            Self::Value(value) => value,
        }
    }

    /// The bound as a number, if it is one or is the result of a constant op.
    pub(super) fn as_constant(self, ir: &Ir) -> Option<i64> {
        match self {
            Self::Constant(number) => Some(number),
            Self::Value(value) => constant_of(ir.value(value))?.as_i64(),
        }
    }
}

/// One dimension of a parallel loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Dimension {
    pub(super) lower: OwnedBound,
    pub(super) upper: OwnedBound,
    pub(super) step: OwnedBound,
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
        } else if self.step.as_constant(ir).is_some_and(|step| span <= i128::from(step)) {
            TripCount::One
        } else {
            TripCount::Other
        }
    }

    /// The upper bound minus the lower bound, if both are constants.
    pub(super) fn span(self, ir: &Ir) -> Option<i128> {
        Some(i128::from(self.upper.as_constant(ir)?) - i128::from(self.lower.as_constant(ir)?))
    }
}

/// The dimensions of an `scf.parallel` or `scf.forall`.
pub(super) fn dimensions_of(op: Op<'_>) -> Vec<Dimension> {
    let [lower, upper, steps]: [Vec<OwnedBound>; 3] = match op.cast::<Forall>() {
        Some(forall) => forall.bounds().map(|bounds| bounds.map(OwnedBound::new).collect()),
        None => [0, 1, 2].map(|group| op.operand_group(group).map(|value| OwnedBound::Value(value.id())).collect()),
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

fn set_bounds(ir: &mut Ir, op: OpId, operand_group: usize, bounds: impl Iterator<Item = OwnedBound>) {
    let mut numbers = Vec::new();
    let mut values = Vec::new();
    for bound in bounds {
        match bound {
            OwnedBound::Constant(number) => numbers.push(number),
            OwnedBound::Value(value) => {
                numbers.push(DYNAMIC);
                values.push(value);
            }
        }
    }
    ir.set_operand_group(op, operand_group, &values);
    if ir.op(op).is::<Forall>() {
        ir.set_attribute(op, STATIC_BOUND_NAMES[operand_group], DenseArray::from_iter(numbers));
    }
}
