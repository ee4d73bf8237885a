//! Interval arithmetic for PTX's integer instructions.
//!
//! An operation is done on unbounded integers, held in `i128`, and the result is then [wrapped](Bounds::wrapped) to the
//! width of its register. An interval that wraps only in part widens to all values of the register.

use isogloss_ir::Value;

use super::conditions::Relation;
use crate::attributes::Comparison;
use crate::ops::Instruction;
use crate::types::{Class, Scalar};

/// The integers from `min` to `max`, both included. The bits of a register count as signed, and a predicate is 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::analysis) struct Bounds {
    pub(in crate::analysis) min: i128,
    pub(in crate::analysis) max: i128,
    /// A number that divides the value, provided that computing the value did not overflow. That is safe to assume of
    /// an array index, but not of other values.
    pub(in crate::analysis) factor: i64,
}

/// The greatest common divisor, or 1 if that is too large.
pub(in crate::analysis) fn gcd(first: i64, second: i64) -> i64 {
    let mut first = first.unsigned_abs();
    let mut second = second.unsigned_abs();
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first.try_into().unwrap_or(1)
}

/// The width of a register in bits, but at most 64. A wider register counts as 64 unknown bits.
pub(super) fn width_of(register: Value<'_>) -> u32 {
    Scalar::of(register.ty()).map_or(64, |scalar| scalar.width().min(64))
}

pub(super) fn is_signed(ty: Scalar) -> bool {
    matches!(ty, Scalar::S8 | Scalar::S16 | Scalar::S32 | Scalar::S64)
}

pub(super) fn is_integer(ty: Scalar) -> bool {
    matches!(ty.class(), Class::Predicate | Class::Bits | Class::Integer) && ty.width() <= 64
}

impl Bounds {
    pub(in crate::analysis) fn exactly(number: i128) -> Self {
        Self { min: number, max: number, factor: number.abs().try_into().unwrap_or(1) }
    }

    pub(super) fn between(min: i128, max: i128) -> Self {
        if min == max { Self::exactly(min) } else { Self { min, max, factor: 1 } }
    }

    /// All values of an integer type.
    fn all(width: u32, is_signed: bool) -> Self {
        let min = if is_signed { -(1 << (width - 1)) } else { 0 };
        Self::between(min, min + (1 << width) - 1)
    }

    /// All values that `register` can hold.
    pub(super) fn of_register(register: Value<'_>) -> Self {
        let width = width_of(register);
        Self::all(width, width > 1)
    }

    pub(in crate::analysis) fn constant(self) -> Option<i64> {
        (self.min == self.max).then_some(self.min as i64)
    }

    pub(super) fn with_factor(self, factor: i64) -> Self {
        if self.min == self.max { self } else { Self { factor, ..self } }
    }

    /// The values that result from truncating these to an integer type.
    pub(super) fn wrapped(self, width: u32, is_signed: bool) -> Self {
        let all = Self::all(width, is_signed);
        // Shift by the multiple of 2^width that brings `min` into range. If `max` is then out of range, the interval
        // has been torn in two.
        let shift = (self.min - all.min).div_euclid(1 << width) << width;
        let shifted = Self::between(self.min - shift, self.max - shift);
        let wrapped = if shifted.max <= all.max { shifted } else { all };
        wrapped.with_factor(self.factor)
    }

    fn plus(self, other: Self) -> Self {
        Self::between(self.min + other.min, self.max + other.max).with_factor(gcd(self.factor, other.factor))
    }

    pub(in crate::analysis) fn negated(self) -> Self {
        Self { min: -self.max, max: -self.min, ..self }
    }

    /// The product, or `None` if it is too large for `i128`.
    fn times(self, other: Self) -> Option<Self> {
        let mut min = i128::MAX;
        let mut max = i128::MIN;
        for first in [self.min, self.max] {
            for second in [other.min, other.max] {
                // Leave some bits spare, so that the sums that follow cannot overflow.
                let product = first.checked_mul(second).filter(|product| product.unsigned_abs() < 1 << 120)?;
                min = min.min(product);
                max = max.max(product);
            }
        }
        Some(Self::between(min, max).with_factor(self.factor.checked_mul(other.factor).unwrap_or(1)))
    }

    fn shifted_right(self, bits: i64) -> Self {
        Self::between(self.min >> bits.min(127), self.max >> bits.min(127))
    }

    fn and(self, other: Self) -> Option<Self> {
        if self.min == self.max && other.min == other.max {
            return Some(Self::exactly(self.min & other.min));
        }
        // The result is at most any operand that is not negative.
        let max = [self, other].into_iter().filter(|bounds| bounds.min >= 0).map(|bounds| bounds.max).min()?;
        // The low bits that are clear in a constant mask are clear in the result.
        let clear_bits = other.constant().map_or(0, |mask| mask.trailing_zeros().min(62));
        Some(Self::between(0, max).with_factor(1 << clear_bits))
    }

    /// The bounds of `or` or `xor`. Neither exceeds the sum of its operands, if those are not negative.
    fn bitwise(self, other: Self, operation: fn(i128, i128) -> i128) -> Option<Self> {
        if self.min == self.max && other.min == other.max {
            return Some(Self::exactly(operation(self.min, other.min)));
        }
        let sum = self.plus(other);
        (self.min >= 0 && other.min >= 0).then(|| Self::between(0, sum.max))
    }

    /// The bounds of the predicate `self comparison other`.
    fn compared(self, comparison: Comparison, other: Self) -> Option<Self> {
        let holds_if = Relation::of(comparison)?;
        let may_be_less = self.min < other.max;
        let may_be_equal = self.min <= other.max && other.min <= self.max;
        let may_be_greater = self.max > other.min;
        let can_be = |outcome: bool| {
            may_be_less && holds_if.less == outcome
                || may_be_equal && holds_if.equal == outcome
                || may_be_greater && holds_if.greater == outcome
        };
        let min = if can_be(false) { 0 } else { 1 };
        let max = if can_be(true) { 1 } else { 0 };
        Some(Self::between(min, max))
    }
}

/// The bounds of the one result of `op`, from those of its [`plain_operands`](super::plain_operands).
pub(in crate::analysis) fn evaluate(op: Instruction<'_>, operands: &[Bounds]) -> Option<Bounds> {
    let modifiers = op.modifiers();
    if modifiers.has("sat") || modifiers.has("relu") || !modifiers.types().all(is_integer) {
        return None;
    }
    // Only `cvt` has two types. For other instructions, these are the same.
    let result_type = modifiers.types().next()?;
    let operand_type = modifiers.types().last()?;
    let width = operand_type.width();
    let signed = is_signed(operand_type);
    // An operand, as the instruction's type reads its bits.
    let typed = |bounds: Bounds| bounds.wrapped(width, signed);
    // A shift count or bit position, which is always a `u32`. Only constants are handled.
    let amount = |bounds: Bounds| bounds.wrapped(32, false).constant();
    let product = |first: Bounds, second: Bounds| {
        let whole = typed(first).times(typed(second))?;
        Some(if modifiers.has("hi") { whole.shifted_right(width.into()) } else { whole })
    };
    let result = match (op.opcode().name(), operands) {
        ("mov", &[source]) => source,
        ("cvt", &[source]) => typed(source).wrapped(result_type.width(), is_signed(result_type)),
        ("add", &[first, second]) => first.plus(second),
        ("sub", &[first, second]) => first.plus(second.negated()),
        ("mul", &[first, second]) => product(first, second)?,
        ("mad", &[first, second, third]) => product(first, second)?.plus(third),
        ("shl", &[source, bits]) => source.times(Bounds::exactly(1 << amount(bits)?.min(64)))?,
        ("shr", &[source, bits]) => typed(source).shifted_right(amount(bits)?),
        ("div" | "rem", &[dividend, divisor]) => {
            let dividend = typed(dividend);
            let divisor = typed(divisor);
            let divisor = Some(divisor.min).filter(|&min| min == divisor.max && min > 0)?;
            let quotient = Bounds::between(dividend.min / divisor, dividend.max / divisor);
            match op.opcode().name() {
                "div" => quotient,
                // With one quotient for the whole interval, the remainder grows with the dividend.
                _ if quotient.min == quotient.max => Bounds::between(dividend.min % divisor, dividend.max % divisor),
                _ => Bounds::between(dividend.min.clamp(1 - divisor, 0), dividend.max.clamp(0, divisor - 1)),
            }
        }
        ("bfe", &[source, start, length]) if !signed => {
            let mask = Bounds::exactly((1 << (amount(length)? & 255).min(64)) - 1);
            typed(source).shifted_right(amount(start)? & 255).and(mask)?
        }
        ("and", &[first, second]) => first.and(second)?,
        ("or", &[first, second]) => first.bitwise(second, |first, second| first | second)?,
        ("xor", &[first, second]) => first.bitwise(second, |first, second| first ^ second)?,
        // In two's complement, `!x` is `-x - 1`.
        ("not", &[source]) => source.negated().plus(Bounds::exactly(-1)),
        ("min" | "max", &[first, second]) => {
            let pick = if op.opcode().name() == "min" { i128::min } else { i128::max };
            let first = typed(first);
            let second = typed(second);
            Bounds::between(pick(first.min, second.min), pick(first.max, second.max))
        }
        ("selp", &[first, second, predicate]) => match predicate.constant() {
            Some(0) => second,
            Some(_) => first,
            None => Bounds::between(first.min.min(second.min), first.max.max(second.max)),
        },
        ("setp", &[first, second]) => typed(first).compared(modifiers.comparison()?, typed(second))?,
        _ => return None,
    };
    let width = width_of(op.result(0));
    Some(result.wrapped(width, width > 1))
}
