//! The patterns of casts between integers.

use isogloss_ir::{BitInt, Op, OpDef, Sign, Type, Value};
use isogloss_passes::rewrite::Rewrite;

use super::integers::with_constant;
use crate::ops;

/// The narrower value that `value` extends, and how.
pub(super) fn extended(value: Value<'_>) -> Option<(Value<'_>, Sign)> {
    let op = value.defining_op()?;
    let sign = if op.is::<ops::ZExt>() { Sign::Unsigned } else { op.is::<ops::SExt>().then_some(Sign::Signed)? };
    Some((op.operand(0), sign))
}

fn extend(value: Value<'_>, sign: Sign, ty: Type) -> Option<Rewrite> {
    let value = value.id();
    match sign {
        Sign::Signed => Rewrite::replace(move |b| ops::SExt::build(b, value, ty)),
        Sign::Unsigned => Rewrite::replace(move |b| ops::ZExt::build(b, value, ty)),
    }
}

/// Two extensions are one, unless zeros follow copies of the sign.
pub(super) fn extend_twice(op: Op<'_>) -> Option<Rewrite> {
    let (narrow, sign) = extended(op.operand(0))?;
    if sign == Sign::Signed && op.is::<ops::ZExt>() { None } else { extend(narrow, sign, op.result(0).ty()) }
}

/// zext (trunc x) = x & mask, if it has the type of x
pub(super) fn extend_truncated(op: ops::ZExt<'_>) -> Option<Rewrite> {
    let wide = op.value().defined_by::<ops::Trunc>()?.value();
    let width = wide.ty().integer_width().filter(|_| wide.ty() == op.result().ty())?;
    let mask = BitInt::new(op.value().ty().integer_width()?, -1).resize(width, Sign::Unsigned);
    with_constant(ops::And::op_name(), wide.id(), mask)
}

/// A truncation of a cast is one cast.
pub(super) fn truncate_cast(op: ops::Trunc<'_>) -> Option<Rewrite> {
    let ty = op.result().ty();
    let first = op.value().defined_by::<ops::Trunc>().map(|first| (first.value(), Sign::Unsigned));
    let (source, sign) = first.or_else(|| extended(op.value()))?;
    match source.ty().integer_width()?.cmp(&ty.integer_width()?) {
        std::cmp::Ordering::Less => extend(source, sign, ty),
        std::cmp::Ordering::Equal => None,
        std::cmp::Ordering::Greater => {
            let source = source.id();
            Rewrite::replace(move |b| ops::Trunc::build(b, source, ty))
        }
    }
}
