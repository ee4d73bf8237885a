//! The laws by which an op equals a constant or a value that exists.

use std::cmp::Ordering;

use isogloss_ir::{BitInt, Float, FloatFormat, OpView, Sign, Value};
use isogloss_passes::rewrite::{FoldResult, Folded};

use super::constants::splat_integer;
use super::matching::{Input, complemented, extended, other_operand, producer};
use crate::attributes::{CmpFPredicate, CmpIPredicate, FastMathFlags, OverflowFlags};
use crate::evaluate::{format, width};
use crate::ops::*;

#[inline]
pub(super) fn when(holds: bool, result: impl Into<FoldResult>) -> Option<Folded> {
    holds.then(|| result.into().into())
}

/// The integer `value` in the type of `like`.
#[inline]
pub(super) fn integer_when(holds: bool, like: &Value<'_>, value: i64) -> Option<Folded> {
    holds.then(|| splat_integer(like.ty(), value))?.map(Folded::from)
}

/// What `rule` gives for the operands in either order.
#[inline]
fn either_way<'a>(
    x: &Input<'a>,
    y: &Input<'a>,
    rule: impl Fn(Value<'a>, Value<'a>) -> Option<Value<'a>>,
) -> Option<Folded> {
    rule(**x, **y).or_else(|| rule(**y, **x)).map(Folded::from)
}

/// x + 0 = x, and (a - b) + b = a
pub(super) fn add<'a>(x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    let undone = |x, b| producer::<SubI>(x).filter(|sub| sub.rhs() == b).map(SubI::lhs);
    when(y.is_zero(), x).or_else(|| either_way(x, y, undone))
}

/// x - 0 = x, x - x = 0, (a + b) - b = a, and a - (a - b) = b
pub(super) fn subtract<'a>(x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    when(y.is_zero(), x)
        .or_else(|| integer_when(**x == **y, x, 0))
        .or_else(|| Some(other_operand(*producer::<AddI>(**x)?, **y)?.into()))
        .or_else(|| producer::<SubI>(**y).and_then(|sub| when(sub.lhs() == **x, sub.rhs())))
}

/// x << 0 = x, and 0 << y = 0; to the right as well.
pub(super) fn shift(x: &Input<'_>, y: &Input<'_>) -> Option<Folded> {
    when(y.is_zero() || x.is_zero(), x)
}

/// x / 1 = x, and (a * b) / b = a if the product does not wrap.
pub(super) fn divide<'a>(x: &Input<'a>, y: &Input<'a>, sign: Sign) -> Option<Folded> {
    when(y.is_one(), x).or_else(|| {
        let product = producer::<MulI>(**x).filter(|mul| mul.overflow().contains(OverflowFlags::no_wrap(sign)))?;
        Some(other_operand(*product, **y)?.into())
    })
}

/// For an op such as `and` or `max`: x & x = x, and a & (a & b) = a & b. The constant that `absorbing` makes for a
/// width is the result, and its complement changes nothing.
pub(super) fn lattice<'a, O: OpView<'a>>(x: &Input<'a>, y: &Input<'a>, absorbing: fn(u32) -> BitInt) -> Option<Folded> {
    let by_constant = y.integer().and_then(|constant| {
        let absorbing = absorbing(constant.width());
        when(constant == absorbing, y).or_else(|| when(constant == !&absorbing, x))
    });
    let repeats = |inner, a| other_operand(producer::<O>(inner)?.op(), a).map(|_| inner);
    by_constant.or_else(|| when(**x == **y, x)).or_else(|| either_way(x, y, repeats))
}

/// x & ~x = 0, and x | ~x = -1
pub(super) fn complements<'a>(x: &Input<'a>, y: &Input<'a>, result: i64) -> Option<Folded> {
    integer_when(complemented(**x) == Some(**y) || complemented(**y) == Some(**x), x, result)
}

/// x ^ 0 = x, x ^ x = 0, and (a ^ b) ^ b = a
pub(super) fn exclusive_or<'a>(x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    when(y.is_zero(), x)
        .or_else(|| integer_when(**x == **y, x, 0))
        .or_else(|| either_way(x, y, |x, b| other_operand(*producer::<XOrI>(x)?, b)))
}

/// `low`, and zero for `top`: the carry or the high half.
pub(super) fn with_zero_top(holds: bool, low: &Input<'_>, top: Value<'_>) -> Option<Folded> {
    let zero = holds.then(|| splat_integer(top.ty(), 0))??;
    Some([FoldResult::from(low), zero.into()].into_iter().collect())
}

pub(super) fn is_nan(x: &Input<'_>) -> bool {
    x.float().is_some_and(Float::is_nan)
}

/// -(-x) = x, in a format that has signs.
pub(super) fn negate_float(x: &Input<'_>) -> Option<Folded> {
    when(format(**x) != FloatFormat::F8E8M0FNU, producer::<NegF>(**x)?.input())
}

/// x + -0 = x, and x - 0 = x: `neutral` is that zero. With `nsz` the other will do as well.
pub(super) fn add_zero(x: &Input<'_>, y: &Input<'_>, neutral: f64, flags: FastMathFlags) -> Option<Folded> {
    when(y.is_float(neutral) || flags.contains(FastMathFlags::NSZ) && y.is_float(-neutral), x)
}

/// x * 1 = x, and with `nnan` and `nsz`, x * 0 = 0
pub(super) fn multiply_floats(x: &Input<'_>, y: &Input<'_>, flags: FastMathFlags) -> Option<Folded> {
    let is_loose = flags.contains(FastMathFlags::NNAN | FastMathFlags::NSZ);
    when(y.is_float(1.0), x).or_else(|| when(is_loose && y.float().is_some_and(Float::is_zero), y))
}

/// x is equal to itself, no less than the least integer, and no greater than the greatest.
/// For an `i1`, each of b == true, b != false and (ext b) != 0 is b.
pub(super) fn compare_integers<'a>(op: CmpI<'a>, x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    let (predicate, answer) = (op.predicate(), |truth: bool| integer_when(true, &op.result(), truth.into()));
    if **x == **y {
        return answer(predicate.holds(Ordering::Equal));
    }
    let bound = y.integer()?;
    let at_bound = predicate.holds(Ordering::Equal);
    let is_end = |end: fn(u32, Sign) -> BitInt| bound == end(bound.width(), predicate.sign());
    if predicate.holds(Ordering::Greater) == at_bound && is_end(BitInt::min_value)
        || predicate.holds(Ordering::Less) == at_bound && is_end(BitInt::max_value)
    {
        return answer(at_bound);
    }
    let is_truth_test = match predicate {
        CmpIPredicate::Ne => bound.is_zero(),
        _ => predicate == CmpIPredicate::Eq && bound.width() == 1 && bound.is_one(),
    };
    let bit = if bound.width() == 1 { **x } else { extended(**x)?.0 };
    when(is_truth_test && bit.ty() == op.result().ty(), bit)
}

/// Nothing is ordered with a NaN, and the predicates `true` and `false` look at nothing.
pub(super) fn compare_floats(op: CmpF<'_>, x: &Input<'_>, y: &Input<'_>) -> Option<Folded> {
    let is_settled = is_nan(x) || is_nan(y) || matches!(op.predicate(), CmpFPredicate::True | CmpFPredicate::False);
    integer_when(is_settled, &op.result(), op.predicate().holds(None).into())
}

/// The choice is known, or does not matter; (c ? true : false) = c; (x == y ? x : y) = y, and (x != y ? x : y) = x
pub(super) fn select<'a>(condition: &Input<'a>, x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    if **x == **y || condition.is_one() {
        return Some(x.into());
    }
    when(condition.is_zero(), y)
        .or_else(|| when(x.ty() == condition.ty() && x.is_one() && y.is_zero(), condition))
        .or_else(|| {
            let test = producer::<CmpI>(**condition).filter(|test| other_operand(**test, **x) == Some(**y))?;
            when(test.predicate() == CmpIPredicate::Eq, y).or_else(|| when(test.predicate() == CmpIPredicate::Ne, x))
        })
}

/// trunci (ext x) = x, if that is its type.
pub(super) fn truncate(op: TruncI<'_>, wide: &Input<'_>) -> Option<Folded> {
    let (x, _) = extended(**wide)?;
    when(x.ty() == op.result().ty(), x)
}

/// A cast to or from `index` undoes one that dropped no bits.
pub(super) fn index_round_trip<'a>(result: Value<'a>, middle: &Input<'a>) -> Option<Folded> {
    let x = producer::<IndexCast>(**middle).map(IndexCast::input);
    let x = x.or_else(|| producer::<IndexCastUI>(**middle).map(IndexCastUI::input))?;
    when(x.ty() == result.ty() && width(x.ty()) <= width(middle.ty()), x)
}

/// extf (truncf x) = x, if that is its type and both allow `contract`.
pub(super) fn extend_float(op: ExtF<'_>, narrow: &Input<'_>) -> Option<Folded> {
    let first = producer::<TruncF>(**narrow)?;
    let flags = op.fastmath()? & first.fastmath()?;
    when(flags.contains(FastMathFlags::CONTRACT) && first.input().ty() == op.result().ty(), first.input())
}

/// truncf (extf x) = x, if that is its type.
pub(super) fn truncate_float(op: TruncF<'_>, wide: &Input<'_>) -> Option<Folded> {
    exactly_widened(**wide).and_then(|x| when(x.ty() == op.result().ty(), x))
}

/// `x`, if `wide` is `extf x` and that loses nothing. A format with more bits may yet have less range.
pub(super) fn exactly_widened(wide: Value<'_>) -> Option<Value<'_>> {
    producer::<ExtF>(wide).map(ExtF::input).filter(|&x| includes(format(wide), format(x)))
}

/// Whether every value of `narrow` is one of `wide`.
fn includes(wide: FloatFormat, narrow: FloatFormat) -> bool {
    let survives =
        |value: Float| value.is_nan() && value.convert(wide).is_nan() || value.convert(wide).convert(narrow) == value;
    if narrow.width() <= 8 {
        return (0..1 << narrow.width()).all(|bits| survives(Float::from_bits(narrow, bits)));
    }
    // The larger formats all follow IEEE 754, so the digits and the least value decide.
    wide.precision() >= narrow.precision() && survives(Float::from_bits(narrow, 1))
}
