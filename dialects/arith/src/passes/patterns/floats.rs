//! Rules for floats.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use isogloss_ir::{BitInt, Float, FloatFormat, Op, Sign};
use isogloss_passes::rewrite::Rewrite;

use super::set_operands;
use crate::attributes::CmpIPredicate;
use crate::evaluate::{WIDTH_LIMIT, format, width};
use crate::ops::*;
use crate::passes::constants::{splat, splat_integer};
use crate::passes::matching::{Input, made_float, producer};

/// -x * -y = x * y, and -x / -y = x / y, in a format that has signs.
pub(super) fn cancel_negations(op: Op<'_>) -> Option<Rewrite> {
    let (x, y) = (producer::<NegF>(op.operand(0))?.input(), producer::<NegF>(op.operand(1))?.input());
    if format(x) == FloatFormat::F8E8M0FNU { None } else { set_operands([x, y]) }
}

/// Comparing an integer that was made a float with a constant is comparing that integer: (sitofp x) < 2.5 = x <= 2
pub(super) fn compare_as_integers(test: CmpF<'_>) -> Option<Rewrite> {
    let (x, sign) = made_float(test.lhs())?;
    let (pivot, orders) = split_at(Input::of(test.rhs()).float()?, width(x.ty()), sign)?;
    let truths = orders.map(|order| test.predicate().holds(Some(order)));
    let Some(predicate) = predicate_with(truths, sign) else {
        let answer = splat_integer(test.result().ty(), truths[0].into())?;
        return Rewrite::replace(move |b| Constant::build(b, answer));
    };
    let (x, pivot) = (x.id(), splat(x.ty(), pivot)?);
    Rewrite::replace(move |b| {
        let pivot = Constant::build(b, pivot);
        CmpI::build(b, predicate, x, pivot)
    })
}

/// An integer of `width` bits, and how those below it, itself and those above it compare to `bound` once they are
/// floats. `None` if several round to `bound`.
fn split_at(bound: Float, width: u32, sign: Sign) -> Option<(BitInt, [Ordering; 3])> {
    if width > WIDTH_LIMIT {
        return None;
    }
    // Rounding keeps the order of integers, so the ends and the neighbours speak for all.
    let order = |integer: &BitInt| Float::from_integer(bound.format(), integer, sign).compare(bound);
    let (least, greatest) = (BitInt::min_value(width, sign), BitInt::max_value(width, sign));
    let (low, high) = (order(&least)?, order(&greatest)?);
    if low == high {
        return Some((least, [low; 3]));
    }
    let (pivot, one) = (bound.to_integer(width, sign)?, BitInt::new(width, 1));
    let is_alone = (pivot == least || order(&pivot.wrapping_sub(&one))? == Less)
        && (pivot == greatest || order(&pivot.wrapping_add(&one))? == Greater);
    is_alone.then_some([Less, order(&pivot)?, Greater]).map(|orders| (pivot, orders))
}

/// The predicate that has these truths for less, equal and greater; `None` if they are all the same.
fn predicate_with(truths: [bool; 3], sign: Sign) -> Option<CmpIPredicate> {
    use CmpIPredicate::*;
    let ordering = if sign == Sign::Signed { [Slt, Sle, Sgt, Sge] } else { [Ult, Ule, Ugt, Uge] };
    let mut predicates = [Eq, Ne].into_iter().chain(ordering);
    predicates.find(|predicate| [Less, Equal, Greater].map(|order| predicate.holds(order)) == truths)
}
