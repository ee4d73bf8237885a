//! The algebraic identities by which an op equals a constant or an existing value.
//!
//! Each function takes the operands of one kind of op, called `x` and `y`. If the op is commutative, a constant operand
//! is `y`. In the comments, `a` and `b` are the operands of an op that defines `x` or `y`.

use std::cmp::Ordering;

use isogloss_ir::{BitInt, Float, FloatFormat, OpView, Sign, Type, Value};
use isogloss_passes::rewrite::{FoldResult, Folded};

use super::constants::splat_integer;
use super::matching::{Input, complemented, exactly_widened, extension, other_operand, producer};
use crate::attributes::{CmpFPredicate, CmpIPredicate, FastMathFlags, OverflowFlags};
use crate::evaluate::{format, width};
use crate::ops::*;

/// Folds to `result` if `condition` holds.
#[inline]
fn fold_if(condition: bool, result: impl Into<FoldResult>) -> Option<Folded> {
    condition.then(|| result.into().into())
}

/// Folds to the constant of type `ty` that has `value` in every element.
fn fold_to_integer(ty: Type, value: i64) -> Option<Folded> {
    splat_integer(ty, value).map(Folded::from)
}

/// Tries `rule` on the operands in both orders.
#[inline]
fn in_either_order<'a>(
    x: &Input<'a>,
    y: &Input<'a>,
    rule: impl Fn(Value<'a>, Value<'a>) -> Option<Value<'a>>,
) -> Option<Folded> {
    rule(x.value, y.value).or_else(|| rule(y.value, x.value)).map(Folded::from)
}

pub(super) fn add<'a>(x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    // x + 0 = x
    if y.is_zero() {
        return Some(x.into());
    }
    // (a - b) + b = a
    in_either_order(x, y, |difference, b| {
        let difference = producer::<SubI>(difference)?;
        (difference.rhs() == b).then(|| difference.lhs())
    })
}

pub(super) fn subtract<'a>(x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    // x - 0 = x
    if y.is_zero() {
        return Some(x.into());
    }
    // x - x = 0
    if x.value == y.value {
        return fold_to_integer(x.ty(), 0);
    }
    // (a + b) - b = a
    if let Some(sum) = producer::<AddI>(x.value)
        && let Some(a) = other_operand(*sum, y.value)
    {
        return Some(a.into());
    }
    // a - (a - b) = b
    let difference = producer::<SubI>(y.value)?;
    fold_if(difference.lhs() == x.value, difference.rhs())
}

pub(super) fn multiply(x: &Input<'_>, y: &Input<'_>) -> Option<Folded> {
    // x * 0 = 0
    if y.is_zero() {
        return Some(y.into());
    }
    // x * 1 = x
    fold_if(y.is_one(), x)
}

/// `x << 0 = x` and `0 << y = 0`, and the same for shifts to the right.
pub(super) fn shift(x: &Input<'_>, y: &Input<'_>) -> Option<Folded> {
    fold_if(y.is_zero() || x.is_zero(), x)
}

pub(super) fn divide<'a>(x: &Input<'a>, y: &Input<'a>, sign: Sign) -> Option<Folded> {
    // x / 1 = x
    if y.is_one() {
        return Some(x.into());
    }
    // (a * b) / b = a, if the product does not wrap
    let product = producer::<MulI>(x.value)?;
    let a = other_operand(*product, y.value)?;
    fold_if(product.overflow().contains(OverflowFlags::no_wrap(sign)), a)
}

/// `x % 1 = 0`, and if signed, `x % -1 = 0`.
pub(super) fn remainder(x: &Input<'_>, y: &Input<'_>, sign: Sign) -> Option<Folded> {
    let is_unit = y.is_one() || (sign == Sign::Signed && y.is_all_ones());
    if is_unit { fold_to_integer(x.ty(), 0) } else { None }
}

/// The identities that `and`, `or`, `min` and `max` share, shown here for `and`. `absorbing` gives the op's absorbing
/// element for a width. For each of these ops, the complement of that is the neutral element.
pub(super) fn idempotent<'a, O: OpView<'a>>(
    x: &Input<'a>,
    y: &Input<'a>,
    absorbing: fn(u32) -> BitInt,
) -> Option<Folded> {
    if let Some(constant) = y.integer() {
        let absorbing = absorbing(constant.width());
        // x & 0 = 0
        if constant == absorbing {
            return Some(y.into());
        }
        // x & -1 = x
        if constant == !&absorbing {
            return Some(x.into());
        }
    }
    // x & x = x
    if x.value == y.value {
        return Some(x.into());
    }
    // (a & b) & a = a & b
    in_either_order(x, y, |inner, a| other_operand(producer::<O>(inner)?.op(), a).is_some().then_some(inner))
}

pub(super) fn and<'a>(x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    // x & ~x = 0
    idempotent::<AndI>(x, y, |width| BitInt::new(width, 0)).or_else(|| fold_complements(x, y, 0))
}

pub(super) fn or<'a>(x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    // x | ~x = -1
    idempotent::<OrI>(x, y, |width| BitInt::new(width, -1)).or_else(|| fold_complements(x, y, -1))
}

/// Folds to `result` if one operand is the complement of the other.
fn fold_complements<'a>(x: &Input<'a>, y: &Input<'a>, result: i64) -> Option<Folded> {
    let are_complements = complemented(x.value) == Some(y.value) || complemented(y.value) == Some(x.value);
    if are_complements { fold_to_integer(x.ty(), result) } else { None }
}

pub(super) fn exclusive_or<'a>(x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    // x ^ 0 = x
    if y.is_zero() {
        return Some(x.into());
    }
    // x ^ x = 0
    if x.value == y.value {
        return fold_to_integer(x.ty(), 0);
    }
    // (a ^ b) ^ b = a
    in_either_order(x, y, |inner, b| other_operand(*producer::<XOrI>(inner)?, b))
}

/// `x + 0` is `x`, with no carry.
pub(super) fn add_extended(op: AddUIExtended<'_>, x: &Input<'_>, y: &Input<'_>) -> Option<Folded> {
    if y.is_zero() { fold_to_value_and_zero(x, op.overflow().ty()) } else { None }
}

/// `x * 0` has the halves 0 and 0. If unsigned, `x * 1` has the halves `x` and 0.
pub(super) fn multiply_extended(high: Value<'_>, x: &Input<'_>, y: &Input<'_>, sign: Sign) -> Option<Folded> {
    if y.is_zero() {
        fold_to_value_and_zero(y, high.ty())
    } else if sign == Sign::Unsigned && y.is_one() {
        fold_to_value_and_zero(x, high.ty())
    } else {
        None
    }
}

/// Folds an op of two results to `first`, and a zero of type `second_type`.
fn fold_to_value_and_zero(first: &Input<'_>, second_type: Type) -> Option<Folded> {
    let zero = splat_integer(second_type, 0)?;
    Some([FoldResult::from(first), zero.into()].into_iter().collect())
}

/// `-(-a) = a`, except in the one format that has no sign.
pub(super) fn negate_float(x: &Input<'_>) -> Option<Folded> {
    let inner = producer::<NegF>(x.value)?;
    fold_if(format(x.value) != FloatFormat::F8E8M0FNU, inner.input())
}

/// `x + -0 = x` and `x - 0 = x`; `neutral` is the zero of the op at hand. The other zero would turn an `x` of -0 into
/// 0, so it needs the flag `nsz`.
pub(super) fn add_zero(x: &Input<'_>, y: &Input<'_>, neutral: f64, flags: FastMathFlags) -> Option<Folded> {
    fold_if(y.is_float(neutral) || (flags.contains(FastMathFlags::NSZ) && y.is_float(-neutral)), x)
}

pub(super) fn multiply_floats(x: &Input<'_>, y: &Input<'_>, flags: FastMathFlags) -> Option<Folded> {
    // x * 1 = x
    if y.is_float(1.0) {
        return Some(x.into());
    }
    // x * 0 = 0, if the product is not a NaN and its sign does not matter
    fold_if(flags.contains(FastMathFlags::NNAN | FastMathFlags::NSZ) && y.float().is_some_and(Float::is_zero), y)
}

/// `x / 1 = x`
pub(super) fn divide_floats(x: &Input<'_>, y: &Input<'_>) -> Option<Folded> {
    fold_if(y.is_float(1.0), x)
}

/// `maximum(x, x) = x` and `maximum(x, neutral) = x`, and the same for `minimum`.
pub(super) fn extreme_float<'a>(x: &Input<'a>, y: &Input<'a>, neutral: f64) -> Option<Folded> {
    fold_if(x.value == y.value || y.is_float(neutral), x)
}

/// `maxnum(x, x) = x` and `maxnum(x, NaN) = x`, and the same for `minnum`.
pub(super) fn extreme_number<'a>(x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    fold_if(x.value == y.value || y.is_nan(), x)
}

pub(super) fn compare_integers<'a>(op: CmpI<'a>, x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    let predicate = op.predicate();
    let if_equal = predicate.holds(Ordering::Equal);
    if x.value == y.value {
        return fold_to_integer(op.result().ty(), if_equal.into());
    }

    // `x` is either equal to the least integer or greater. If the predicate says the same in both cases, that is the
    // answer. The greatest integer is the mirror image.
    let bound = y.integer()?;
    let bound_is = |extreme: fn(u32, Sign) -> BitInt| bound == extreme(bound.width(), predicate.sign());
    if (predicate.holds(Ordering::Greater) == if_equal && bound_is(BitInt::min_value))
        || (predicate.holds(Ordering::Less) == if_equal && bound_is(BitInt::max_value))
    {
        return fold_to_integer(op.result().ty(), if_equal.into());
    }

    // For an `i1` called a, each of `a == true`, `a != false` and `(ext a) != 0` is a.
    let tests_for_truth = match predicate {
        CmpIPredicate::Ne => bound.is_zero(),
        CmpIPredicate::Eq => bound.width() == 1 && bound.is_one(),
        _ => false,
    };
    let tested = if bound.width() == 1 { x.value } else { extension(x.value)?.input };
    fold_if(tests_for_truth && tested.ty() == op.result().ty(), tested)
}

/// A comparison with a NaN is unordered, and the predicates `true` and `false` do not depend on their operands.
pub(super) fn compare_floats(op: CmpF<'_>, x: &Input<'_>, y: &Input<'_>) -> Option<Folded> {
    let is_decided = x.is_nan() || y.is_nan() || matches!(op.predicate(), CmpFPredicate::True | CmpFPredicate::False);
    if is_decided { fold_to_integer(op.result().ty(), op.predicate().holds(None).into()) } else { None }
}

pub(super) fn select<'a>(condition: &Input<'a>, x: &Input<'a>, y: &Input<'a>) -> Option<Folded> {
    // (c ? x : x) = x, and (true ? x : y) = x
    if x.value == y.value || condition.is_one() {
        return Some(x.into());
    }
    // (false ? x : y) = y
    if condition.is_zero() {
        return Some(y.into());
    }
    // (c ? true : false) = c
    if x.ty() == condition.ty() && x.is_one() && y.is_zero() {
        return Some(condition.into());
    }
    // (x == y ? x : y) = y, and (x != y ? x : y) = x
    let comparison = producer::<CmpI>(condition.value)?;
    if other_operand(*comparison, x.value) != Some(y.value) {
        return None;
    }
    match comparison.predicate() {
        CmpIPredicate::Eq => Some(y.into()),
        CmpIPredicate::Ne => Some(x.into()),
        _ => None,
    }
}

/// `trunci (ext a) = a`, if the types agree.
pub(super) fn truncate(op: TruncI<'_>, x: &Input<'_>) -> Option<Folded> {
    let a = extension(x.value)?.input;
    fold_if(a.ty() == op.result().ty(), a)
}

/// `index_cast (index_cast a) = a`, if the types agree and the first cast dropped no bits.
pub(super) fn index_round_trip<'a>(result: Value<'a>, x: &Input<'a>) -> Option<Folded> {
    let a = match producer::<IndexCast>(x.value) {
        Some(signed) => signed.input(),
        None => producer::<IndexCastUI>(x.value)?.input(),
    };
    fold_if(a.ty() == result.ty() && width(a.ty()) <= width(x.ty()), a)
}

/// `extf (truncf a) = a`, if the types agree. This skips a rounding, so both ops need the flag `contract`.
pub(super) fn extend_float(op: ExtF<'_>, x: &Input<'_>) -> Option<Folded> {
    let truncation = producer::<TruncF>(x.value)?;
    let a = truncation.input();
    let common_flags = op.fastmath()? & truncation.fastmath()?;
    fold_if(common_flags.contains(FastMathFlags::CONTRACT) && a.ty() == op.result().ty(), a)
}

/// `truncf (extf a) = a`, if the types agree and the extension is exact.
pub(super) fn truncate_float(op: TruncF<'_>, x: &Input<'_>) -> Option<Folded> {
    let a = exactly_widened(x.value)?;
    fold_if(a.ty() == op.result().ty(), a)
}

/// A bitcast to the operand's own type is that operand.
pub(super) fn bitcast(op: Bitcast<'_>, x: &Input<'_>) -> Option<Folded> {
    fold_if(x.ty() == op.result().ty(), x)
}
