//! What follows about a value from the few ops that compute it.

use isogloss_ir::{BitInt, Sign, Value};
use isogloss_passes::rewrite::Known;

use super::constants::{Operand, integer_of};
use crate::ops;

/// How many ops deep a question looks.
const DEPTH: u32 = 4;

/// The bits of the integer `value` that may be set, unless it is poison. `None` for a vector.
pub(super) fn possible_bits(value: Value<'_>) -> Option<BitInt> {
    let width = value.ty().integer_width()?;
    Some(possible_bits_within(value, width, DEPTH))
}

fn possible_bits_within(value: Value<'_>, width: u32, depth: u32) -> BitInt {
    integer_of(value).or_else(|| computed_bits(value, width, depth.checked_sub(1)?)).unwrap_or(BitInt::new(width, -1))
}

fn computed_bits(value: Value<'_>, width: u32, depth: u32) -> Option<BitInt> {
    let op = value.defining_op()?;
    let of = |position: usize| {
        let operand = op.operand(position);
        Some(possible_bits_within(operand, operand.ty().integer_width()?, depth))
    };
    let count = || shift_count(&integer_of(op.operand(1))?);
    if op.is::<ops::ZExt>() || op.is::<ops::Trunc>() {
        Some(of(0)?.resize(width, Sign::Unsigned))
    } else if op.is::<ops::SExt>() {
        Some(of(0)?.resize(width, Sign::Signed))
    } else if op.is::<ops::And>() {
        Some(&of(0)? & &of(1)?)
    } else if op.is::<ops::Or>() || op.is::<ops::Xor>() {
        Some(&of(0)? | &of(1)?)
    } else if op.is::<ops::Select>() {
        Some(&of(1)? | &of(2)?)
    } else if op.is::<ops::Shl>() {
        Some(of(0)?.shift_left(count()?))
    } else if op.is::<ops::LShr>() {
        Some(of(0)?.shift_right(count()?, Sign::Unsigned))
    } else if op.is::<ops::AShr>() {
        Some(of(0)?.shift_right(count()?, Sign::Signed))
    } else {
        None
    }
}

/// `count` as a number, if a shift by it is defined.
pub(super) fn shift_count(count: &BitInt) -> Option<u32> {
    count.to_u64()?.try_into().ok().filter(|&number| number < count.width())
}

/// Whether the integer `value` is sure to have a clear sign bit.
pub(super) fn is_non_negative(value: Value<'_>) -> bool {
    possible_bits(value).is_some_and(|bits| !bits.is_negative())
}

/// Whether `value` is sure to be neither poison nor `undef`.
pub(super) fn is_well_defined(value: Value<'_>) -> bool {
    is_well_defined_within(value, DEPTH)
}

fn is_well_defined_within(value: Value<'_>, depth: u32) -> bool {
    if matches!(Operand::of(value, Known::new()), Operand::Integer(_) | Operand::Float(_) | Operand::Zero) {
        return true;
    }
    let Some(op) = value.defining_op() else { return false };
    if op.is::<ops::Freeze>() || op.is::<ops::Alloca>() || op.is::<ops::AddressOf>() {
        return true;
    }
    let is_shift = op.is::<ops::Shl>() || op.is::<ops::LShr>();
    let is_total = op.is::<ops::And>()
        || op.is::<ops::Or>()
        || op.is::<ops::Xor>()
        || op.is::<ops::ZExt>()
        || op.is::<ops::Trunc>()
        || (is_shift && integer_of(op.operand(1)).is_some_and(|count| shift_count(&count).is_some()));
    // Each property of these ops is a flag that can make the result poison.
    is_total
        && depth > 0
        && op.explicit_properties().next().is_none()
        && op.operands().all(|operand| is_well_defined_within(operand, depth - 1))
}
