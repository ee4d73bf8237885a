//! Rules that make one cast of two.

use isogloss_ir::{BitInt, Float, Op, Sign};
use isogloss_passes::rewrite::Rewrite;

use super::set_operands;
use crate::attributes::RoundingMode;
use crate::evaluate::{format, width};
use crate::ops::*;
use crate::passes::identities::exactly_widened;
use crate::passes::matching::{Input, extend, extended, has_non_negative_input, made_float, producer};

/// extsi (extsi x) = extsi x, and ext (extui x) = extui x
pub(super) fn extend_once(outer: Op<'_>) -> Option<Rewrite> {
    let (x, sign) = extended(outer.operand(0)).filter(|&(_, sign)| sign == Sign::Unsigned || outer.is::<ExtSI>())?;
    let (x, ty) = (x.id(), outer.result(0).ty());
    // The outer op's `nneg` says nothing of `x`: a number that was widened with zeros is never negative.
    let is_non_negative = has_non_negative_input(outer.operand(0));
    Rewrite::replace(move |b| extend(b, x, sign, is_non_negative, ty))
}

/// trunci (trunci x) = trunci x
pub(super) fn truncate_once(outer: TruncI<'_>) -> Option<Rewrite> {
    let inner = producer::<TruncI>(outer.input())?;
    let (x, flags, ty) = (inner.input().id(), outer.overflow() & inner.overflow(), outer.result().ty());
    Rewrite::replace(move |b| TruncI::builder(x, ty).overflow(flags).build(b).result())
}

/// trunci (ext x) = trunci x or ext x, whichever gives the type.
pub(super) fn truncate_extension(op: TruncI<'_>) -> Option<Rewrite> {
    let ((x, sign), ty) = (extended(op.input())?, op.result().ty());
    if width(x.ty()) > width(ty) {
        return set_operands([x]);
    }
    let x = (width(x.ty()) < width(ty)).then_some(x.id())?;
    let is_non_negative = has_non_negative_input(op.input());
    Rewrite::replace(move |b| extend(b, x, sign, is_non_negative, ty))
}

/// trunci (shrsi x, n) = trunci (shrui x, n), if just the n bits that were shifted in are dropped.
pub(super) fn truncate_signed_shift(op: TruncI<'_>) -> Option<Rewrite> {
    let (shift, ty) = (producer::<ShRSI>(op.input())?, op.result().ty());
    shift.result().single_use()?;
    let dropped = width(op.input().ty()) - width(ty);
    Input::of(shift.rhs()).integer()?.to_u64().filter(|&count| count == dropped.into())?;
    let (x, count, is_exact) = (shift.lhs().id(), shift.rhs().id(), shift.is_exact());
    Rewrite::replace(move |b| {
        let shifted = ShRUI::builder(x, count).is_exact(is_exact).build(b).result();
        TruncI::build(b, shifted, ty)
    })
}

/// index_cast (extsi x) = index_cast x, and index_castui (extui x) = index_castui x
pub(super) fn index_cast_extension(cast: Op<'_>) -> Option<Rewrite> {
    let (x, sign) = extended(cast.operand(0))?;
    match sign {
        Sign::Signed if cast.is::<IndexCast>() => set_operands([x]),
        Sign::Unsigned if cast.is::<IndexCastUI>() => {
            // Only the extension's `nneg` is about `x`, so it replaces that of the cast.
            let (x, is_non_negative) = (x.id(), has_non_negative_input(cast.operand(0)));
            Rewrite::edit(move |b, cast| {
                b.set_operands(cast, &[x]);
                IndexCastUI::set_is_non_negative(b, cast, is_non_negative);
                Ok(())
            })
        }
        _ => None,
    }
}

/// bitcast (bitcast x) = bitcast x
pub(super) fn bitcast_once(outer: Bitcast<'_>) -> Option<Rewrite> {
    let x = producer::<Bitcast>(outer.input())?.input();
    // Two memrefs of known sizes may differ, with one of unknown size between them.
    if x.ty().shape() == outer.result().ty().shape() { set_operands([x]) } else { None }
}

/// truncf (extf x) = truncf x, if x is wider than the result.
pub(super) fn round_extension(op: TruncF<'_>) -> Option<Rewrite> {
    set_operands([exactly_widened(op.input()).filter(|x| width(x.ty()) > width(op.result().ty()))?])
}

/// truncf (sitofp x) = sitofp x, and the same for uitofp, if the first conversion is exact: to round twice can differ.
pub(super) fn round_integer_once(op: TruncF<'_>) -> Option<Rewrite> {
    let ((x, sign), middle) = (made_float(op.input())?, format(op.input()));
    let bits = width(x.ty());
    let is_kept = |end: BitInt| Float::from_integer(middle, &end, sign).to_integer(bits, sign) == Some(end);
    let is_exact = bits <= middle.precision() + 1
        && is_kept(BitInt::min_value(bits, sign))
        && is_kept(BitInt::max_value(bits, sign));
    let rounds_as_casts_do = op.rounding().is_none_or(|mode| mode == RoundingMode::ToNearestEven);
    let (x, ty) = (is_exact && rounds_as_casts_do).then_some((x.id(), op.result().ty()))?;
    let is_non_negative = has_non_negative_input(op.input());
    Rewrite::replace(move |b| match sign {
        Sign::Signed => SIToFP::build(b, x, ty),
        Sign::Unsigned => UIToFP::builder(x, ty).is_non_negative(is_non_negative).build(b).result(),
    })
}
