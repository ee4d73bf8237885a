//! What the bounds of loops tell about the values of expressions.
//!
//! This is interval arithmetic. The range of a counter comes from its loop, if that has constant bounds. The range of an
//! expression follows from those of its operands, and may be wider than the truth.

use std::convert::Infallible;

use isogloss_ir::affine::{AffineExpr, AffineOperator, Reduced, Variable};
use isogloss_ir::{Ir, Sign, Value};
use isogloss_passes::rewrite::constant_of;
use isogloss_passes::{LoopBound, LoopLikeOp};

use crate::AppliedMap;

/// The numbers from `least` to `greatest`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub(super) least: i64,
    pub(super) greatest: i64,
}

impl Interval {
    fn just(value: i64) -> Self {
        Self { least: value, greatest: value }
    }

    /// The one number, if it has only one.
    fn as_constant(self) -> Option<i64> {
        (self.least == self.greatest).then_some(self.least)
    }

    /// The range of `value`, if that is the counter of a loop of any dialect with constant bounds.
    fn of_counter(value: Value<'_>) -> Option<Self> {
        let looped = value.block().filter(|_| value.defining_op().is_none())?.parent()?.cast::<LoopLikeOp>()?;
        let counter = looped.induction_variables().into_iter().find(|counter| counter.value == value)?;
        let number = |bound| match bound {
            LoopBound::Constant(number) => Some(number),
            LoopBound::Value(value) => constant_of(value)?.as_i64(),
            LoopBound::Computed => None,
        };
        let (lower, upper) = (number(counter.lower)?, number(counter.upper)?);
        let step = number(counter.step).unwrap_or(1);
        if lower >= upper || step <= 0 || counter.sign != Sign::Signed {
            return None;
        }
        Some(Self { least: lower, greatest: lower + (upper - 1).checked_sub(lower)? / step * step })
    }

    /// The range of `lhs operator rhs`. `None` stands for any number.
    fn combine(operator: AffineOperator, lhs: Option<Self>, rhs: Option<Self>) -> Option<Self> {
        let rhs = rhs?;
        let divisor = || rhs.as_constant().filter(|&divisor| divisor > 0);
        let [least, greatest] = match operator {
            AffineOperator::Add => [lhs?.least.checked_add(rhs.least)?, lhs?.greatest.checked_add(rhs.greatest)?],
            AffineOperator::Mul => {
                let (lhs, factor) = (lhs?, rhs.as_constant()?);
                let ends = [lhs.least.checked_mul(factor)?, lhs.greatest.checked_mul(factor)?];
                [ends[0].min(ends[1]), ends[0].max(ends[1])]
            }
            AffineOperator::Mod => [0, divisor()? - 1],
            // A quotient never falls as the dividend rises.
            _ => {
                let divisor = divisor()?;
                let divide = |end| AffineExpr::from(end).apply(operator, divisor).as_constant();
                [divide(lhs?.least)?, divide(lhs?.greatest)?]
            }
        };
        Some(Self { least, greatest })
    }
}

/// What is known of each input of a map.
pub(super) struct Ranges {
    inputs: Vec<Option<Interval>>,
    dimensions: usize,
}

/// An expression with its range.
struct Bounded {
    expression: AffineExpr,
    range: Option<Interval>,
}

impl Ranges {
    pub(super) fn new(ir: &Ir, applied: &AppliedMap) -> Self {
        let inputs = applied.operands.iter().map(|&operand| Interval::of_counter(ir.value(operand))).collect();
        Self { inputs, dimensions: applied.map.dimension_count() }
    }

    fn of_variable(&self, variable: Variable) -> Option<Interval> {
        self.inputs[variable.input_position(self.dimensions)]
    }

    /// The range of `expression`, unless it may be any number.
    pub(super) fn of(&self, expression: &AffineExpr) -> Option<Interval> {
        self.analyze(expression).range
    }

    /// `expression` without the divisions whose quotient is always the same.
    pub(super) fn simplify(&self, expression: &AffineExpr) -> AffineExpr {
        self.analyze(expression).expression
    }

    fn analyze(&self, expression: &AffineExpr) -> Bounded {
        let Ok(bounded) = expression.reduce::<Bounded, Infallible>(|node| {
            Ok(match node {
                Reduced::Constant(value) => Bounded { expression: value.into(), range: Some(Interval::just(value)) },
                Reduced::Variable(variable) => {
                    Bounded { expression: variable.into(), range: self.of_variable(variable) }
                }
                Reduced::Binary(operator, lhs, rhs) => Self::apply(operator, lhs, rhs),
            })
        });
        bounded
    }

    fn apply(operator: AffineOperator, lhs: Bounded, rhs: Bounded) -> Bounded {
        // If `x floordiv c` is always `q`, then `x mod c` is `x - q * c`.
        if operator == AffineOperator::Mod
            && let Some(modulus) = rhs.expression.as_constant()
            && let Some(quotient) = Interval::combine(AffineOperator::FloorDiv, lhs.range, rhs.range)
            && let Some(offset) = quotient.as_constant().and_then(|quotient| quotient.checked_mul(-modulus))
        {
            let range = Interval::combine(AffineOperator::Add, lhs.range, Some(Interval::just(offset)));
            return Bounded { expression: lhs.expression + offset, range };
        }
        let range = Interval::combine(operator, lhs.range, rhs.range);
        let constant = range.and_then(Interval::as_constant);
        Bounded {
            expression: constant.map_or_else(|| lhs.expression.apply(operator, rhs.expression), Into::into),
            range,
        }
    }
}
