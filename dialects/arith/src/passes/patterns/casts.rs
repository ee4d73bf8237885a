//! The patterns that combine two casts into one. In the comments, `ext` stands for either `extsi` or `extui`.

use std::cmp::Ordering;

use isogloss_ir::{BitInt, Float, FloatFormat, Op, Sign, Type};
use isogloss_passes::rewrite::Rewrite;

use super::{build_extension, set_operands};
use crate::attributes::RoundingMode;
use crate::evaluate::{format, width};
use crate::ops::*;
use crate::passes::matching::{Input, IntegerCast, exactly_widened, extension, integer_to_float, producer};

/// Replaces the matched op by an extension like `inner`, but to the type `ty`.
fn replace_by_extension(inner: IntegerCast<'_>, ty: Type) -> Option<Rewrite> {
    let IntegerCast { input, sign, is_non_negative } = inner;
    let input = input.id();
    Rewrite::replace(move |b| build_extension(b, input, sign, is_non_negative, ty))
}

/// Rewrites `extsi (extsi x)` to `extsi x`, and `ext (extui x)` to `extui x`.
pub(super) fn extend_once(outer: Op<'_>) -> Option<Rewrite> {
    let inner = extension(outer.operand(0))?;
    // `extui (extsi x)` has copies of the sign and then zeros, which no single cast gives.
    if inner.sign == Sign::Signed && !outer.is::<ExtSI>() {
        return None;
    }
    // The outer op's `nneg` says nothing of `x`, since a number that was widened with zeros is never negative.
    replace_by_extension(inner, outer.result(0).ty())
}

/// Rewrites `trunci (trunci x)` to `trunci x`.
pub(super) fn truncate_once(outer: TruncI<'_>) -> Option<Rewrite> {
    let inner = producer::<TruncI>(outer.input())?;
    let x = inner.input().id();
    let flags = outer.overflow() & inner.overflow();
    let ty = outer.result().ty();
    Rewrite::replace(move |b| TruncI::builder(x, ty).overflow(flags).build(b).result())
}

/// Rewrites `trunci (ext x)` to `trunci x` or `ext x`, whichever leads to the result's type.
pub(super) fn truncate_extension(op: TruncI<'_>) -> Option<Rewrite> {
    let inner = extension(op.input())?;
    let ty = op.result().ty();
    match width(inner.input.ty()).cmp(&width(ty)) {
        Ordering::Greater => set_operands([inner.input]),
        Ordering::Less => replace_by_extension(inner, ty),
        // The result is `x`, which the fold finds.
        Ordering::Equal => None,
    }
}

/// Rewrites `trunci (shrsi x, n)` to `trunci (shrui x, n)`, if the truncation drops just the `n` bits that were shifted
/// in, and nothing else uses the shift.
pub(super) fn truncate_signed_shift(op: TruncI<'_>) -> Option<Rewrite> {
    let shift = producer::<ShRSI>(op.input())?;
    let ty = op.result().ty();
    let dropped_bits = width(op.input().ty()) - width(ty);
    if shift.result().single_use().is_none() || Input::of(shift.rhs()).integer()?.to_u64()? != u64::from(dropped_bits) {
        return None;
    }
    let (x, count) = (shift.lhs().id(), shift.rhs().id());
    let is_exact = shift.is_exact();
    Rewrite::replace(move |b| {
        let shifted = ShRUI::builder(x, count).is_exact(is_exact).build(b).result();
        TruncI::build(b, shifted, ty)
    })
}

/// Rewrites `index_cast (extsi x)` to `index_cast x`, and `index_castui (extui x)` to `index_castui x`.
pub(super) fn index_cast_extension(cast: Op<'_>) -> Option<Rewrite> {
    let IntegerCast { input, sign, is_non_negative } = extension(cast.operand(0))?;
    match sign {
        Sign::Signed if cast.is::<IndexCast>() => set_operands([input]),
        Sign::Unsigned if cast.is::<IndexCastUI>() => {
            let input = input.id();
            Rewrite::edit(move |b, cast| {
                b.set_operands(cast, &[input]);
                // Only the extension's `nneg` is about `x`, so it replaces that of the cast.
                IndexCastUI::set_is_non_negative(b, cast, is_non_negative);
                Ok(())
            })
        }
        _ => None,
    }
}

/// Rewrites `bitcast (bitcast x)` to `bitcast x`.
pub(super) fn bitcast_once(outer: Bitcast<'_>) -> Option<Rewrite> {
    let x = producer::<Bitcast>(outer.input())?.input();
    // Two memrefs of known sizes may differ, with one of unknown size between them.
    if x.ty().shape() == outer.result().ty().shape() { set_operands([x]) } else { None }
}

/// Rewrites `truncf (extf x)` to `truncf x`, if the extension is exact and `x` is wider than the result.
pub(super) fn round_extension(op: TruncF<'_>) -> Option<Rewrite> {
    let x = exactly_widened(op.input())?;
    if width(x.ty()) > width(op.result().ty()) { set_operands([x]) } else { None }
}

/// Rewrites `truncf (sitofp x)` to `sitofp x`, and the same for `uitofp`.
pub(super) fn round_integer_once(op: TruncF<'_>) -> Option<Rewrite> {
    let IntegerCast { input, sign, is_non_negative } = integer_to_float(op.input())?;
    // Rounding twice can differ from rounding once, so the first conversion must be exact. The second must round as a
    // conversion from an integer does.
    let rounds_to_nearest = op.rounding().is_none_or(|mode| mode == RoundingMode::ToNearestEven);
    if !rounds_to_nearest || !holds_all_integers(format(op.input()), width(input.ty()), sign) {
        return None;
    }
    let x = input.id();
    let ty = op.result().ty();
    Rewrite::replace(move |b| match sign {
        Sign::Signed => SIToFP::build(b, x, ty),
        Sign::Unsigned => UIToFP::builder(x, ty).is_non_negative(is_non_negative).build(b).result(),
    })
}

/// Whether `format` holds every integer of `width` bits exactly.
fn holds_all_integers(format: FloatFormat, width: u32, sign: Sign) -> bool {
    let is_exact =
        |integer: BitInt| Float::from_integer(format, &integer, sign).to_integer(width, sign) == Some(integer);
    // The greatest integer needs the most digits, and the two extremes need the most range. The first test only keeps
    // huge integers from being built.
    width <= format.precision() + 1
        && is_exact(BitInt::min_value(width, sign))
        && is_exact(BitInt::max_value(width, sign))
}
