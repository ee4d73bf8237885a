//! The patterns of float ops.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use isogloss_ir::{BitInt, Float, FloatFormat, Op, Sign};
use isogloss_passes::rewrite::Rewrite;

use super::set_operands;
use crate::attributes::CmpIPredicate;
use crate::evaluate::{WIDTH_LIMIT, format, width};
use crate::ops::*;
use crate::passes::constants::{splat, splat_integer};
use crate::passes::matching::{Input, IntegerCast, integer_to_float, producer};

/// Rewrites `-x * -y` to `x * y`, and `-x / -y` to `x / y`, except in the one format that has no sign.
pub(super) fn cancel_negations(op: Op<'_>) -> Option<Rewrite> {
    let x = producer::<NegF>(op.operand(0))?.input();
    let y = producer::<NegF>(op.operand(1))?.input();
    if format(x) == FloatFormat::F8E8M0FNU { None } else { set_operands([x, y]) }
}

/// Rewrites a comparison of a converted integer with a constant to a comparison of integers. For example,
/// `(sitofp x) < 2.5` becomes `x <= 2`.
///
/// Conversion to float is monotonic. So a *pivot*, here 2, splits the integers into three classes: those below it, the
/// pivot itself, and those above it. The float comparison has one answer for each class, and the integer predicate with
/// the same three answers replaces it.
pub(super) fn compare_as_integers(comparison: CmpF<'_>) -> Option<Rewrite> {
    let IntegerCast { input, sign, .. } = integer_to_float(comparison.lhs())?;
    let bound = Input::of(comparison.rhs()).float()?;
    let Partition { pivot, orders } = partition(bound, width(input.ty()), sign)?;
    let answers = orders.map(|order| comparison.predicate().holds(Some(order)));
    let Some(predicate) = predicate_with_answers(answers, sign) else {
        // The answer is the same for every integer.
        let answer = splat_integer(comparison.result().ty(), answers[0].into())?;
        return Rewrite::replace(move |b| Constant::build(b, answer));
    };
    let pivot = splat(input.ty(), pivot)?;
    let x = input.id();
    Rewrite::replace(move |b| {
        let pivot = Constant::build(b, pivot);
        CmpI::build(b, predicate, x, pivot)
    })
}

/// How the integers of one type compare to a float, once they are converted to its format.
struct Partition {
    pivot: BitInt,
    /// The outcome for the integers below the pivot, for the pivot, and for those above it.
    orders: [Ordering; 3],
}

/// Partitions the integers of `width` bits by how they compare to `bound`. It is `None` if no single pivot does that,
/// as when several integers round to `bound`.
fn partition(bound: Float, width: u32, sign: Sign) -> Option<Partition> {
    if width > WIDTH_LIMIT {
        return None;
    }
    let order = |integer: &BitInt| Float::from_integer(bound.format(), integer, sign).compare(bound);
    let least = BitInt::min_value(width, sign);
    let greatest = BitInt::max_value(width, sign);

    // If the two extremes compare alike, so does everything between them.
    let order_of_least = order(&least)?;
    if order_of_least == order(&greatest)? {
        return Some(Partition { pivot: least, orders: [order_of_least; 3] });
    }

    // Each neighbour of the pivot speaks for all integers on its side.
    let pivot = bound.to_integer(width, sign)?;
    let one = BitInt::new(width, 1);
    if pivot != least && order(&pivot.wrapping_sub(&one))? != Less {
        return None;
    }
    if pivot != greatest && order(&pivot.wrapping_add(&one))? != Greater {
        return None;
    }
    let orders = [Less, order(&pivot)?, Greater];
    Some(Partition { pivot, orders })
}

/// The predicate that gives these answers for less, equal and greater. There is none if all three are the same.
fn predicate_with_answers(answers: [bool; 3], sign: Sign) -> Option<CmpIPredicate> {
    use CmpIPredicate::*;
    let candidates = match sign {
        Sign::Signed => [Eq, Ne, Slt, Sle, Sgt, Sge],
        Sign::Unsigned => [Eq, Ne, Ult, Ule, Ugt, Uge],
    };
    candidates.into_iter().find(|predicate| [Less, Equal, Greater].map(|order| predicate.holds(order)) == answers)
}
