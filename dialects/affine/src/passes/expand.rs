//! Computing the results of a map with ops of `arith`.

use std::convert::Infallible;

use isogloss_arith::attributes::CmpIPredicate;
use isogloss_arith::ops::{AddI, AndI, CeilDivSI, CmpI, Constant, FloorDivSI, MulI, RemSI, Select, ShRSI};
use isogloss_ir::affine::{AffineOperator, Reduced};
use isogloss_ir::{Builder, ValueId};
use isogloss_shaped::MixedIndex;

use crate::AppliedMap;

/// Builds ops of `arith` that compute each result of a map, and returns their values.
pub fn expand_map(b: &mut Builder<'_>, applied: &AppliedMap) -> Vec<ValueId> {
    let dimensions = applied.map.dimension_count();
    let mut values = Vec::new();
    for result in applied.map.results() {
        let Ok(value) = result.reduce::<MixedIndex, Infallible>(|node| {
            Ok(match node {
                Reduced::Constant(number) => number.into(),
                Reduced::Variable(variable) => applied.operands[variable.input_position(dimensions)].into(),
                Reduced::Binary(operator, lhs, rhs) => build_operator(b, operator, lhs, rhs).into(),
            })
        });
        values.push(materialize(b, value));
    }
    values
}

fn materialize(b: &mut Builder<'_>, index: MixedIndex) -> ValueId {
    index.value_or_else(|number| Constant::index(b, number))
}

/// Builds `lhs operator rhs`.
pub(super) fn build_operator(
    b: &mut Builder<'_>,
    operator: AffineOperator,
    lhs: MixedIndex,
    rhs: MixedIndex,
) -> ValueId {
    let lhs = materialize(b, lhs);
    // An arithmetic shift rounds down, and a mask is never negative, so these need no correction. The shift must also be
    // less than the width of a narrow `index`.
    let power_of_two = rhs.as_static().filter(|&number| (1..1 << 31).contains(&number) && number.count_ones() == 1);
    match (operator, power_of_two) {
        (AffineOperator::FloorDiv, Some(divisor)) => {
            let bits = Constant::index(b, divisor.trailing_zeros().into());
            return ShRSI::build(b, lhs, bits);
        }
        (AffineOperator::Mod, Some(modulus)) => {
            let mask = Constant::index(b, modulus - 1);
            return AndI::build(b, lhs, mask);
        }
        _ => {}
    }
    let rhs = materialize(b, rhs);
    match operator {
        AffineOperator::Add => AddI::build(b, lhs, rhs),
        AffineOperator::Mul => MulI::build(b, lhs, rhs),
        AffineOperator::FloorDiv => FloorDivSI::build(b, lhs, rhs),
        AffineOperator::CeilDiv => CeilDivSI::build(b, lhs, rhs),
        _ => {
            // The remainder of `arith` has the sign of the dividend.
            let remainder = RemSI::build(b, lhs, rhs);
            let zero = Constant::index(b, 0);
            let is_negative = CmpI::build(b, CmpIPredicate::Slt, remainder, zero);
            let corrected = AddI::build(b, remainder, rhs);
            Select::build(b, is_negative, corrected, remainder)
        }
    }
}
