//! Interval arithmetic for PTX's integer instructions.

use isogloss_ir::Value;

use crate::attributes::Comparison;
use crate::ops::Instruction;
use crate::types::{Class, Scalar};

/// The numbers from `min` to `max`. Those of a register take its bits as signed, and those of a predicate are 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::analysis) struct Bounds {
    pub(in crate::analysis) min: i128,
    pub(in crate::analysis) max: i128,
    /// A divisor of the number, if its computation did not overflow. So it holds for an index, but not for any number.
    pub(in crate::analysis) factor: i64,
}

/// The greatest common divisor, or 1 if that is too large.
pub(in crate::analysis) fn gcd(first: i64, second: i64) -> i64 {
    let (mut first, mut second) = (first.unsigned_abs(), second.unsigned_abs());
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first.try_into().unwrap_or(1)
}

/// The bits of a register. One that is wider than any integer counts as 64 bits that are not known.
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

    fn all(width: u32, is_signed: bool) -> Self {
        let min = if is_signed { -(1 << (width - 1)) } else { 0 };
        Self::between(min, min + (1 << width) - 1)
    }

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

    /// What the low `width` bits of these numbers mean.
    pub(super) fn wrapped(self, width: u32, is_signed: bool) -> Self {
        let all = Self::all(width, is_signed);
        let shift = (self.min - all.min).div_euclid(1 << width) << width;
        let moved = Self::between(self.min - shift, self.max - shift);
        if moved.max <= all.max { moved } else { all }.with_factor(self.factor)
    }

    fn plus(self, other: Self) -> Self {
        Self::between(self.min + other.min, self.max + other.max).with_factor(gcd(self.factor, other.factor))
    }

    pub(in crate::analysis) fn negated(self) -> Self {
        Self { min: -self.max, max: -self.min, ..self }
    }

    fn times(self, other: Self) -> Option<Self> {
        let (mut min, mut max) = (i128::MAX, i128::MIN);
        for first in [self.min, self.max] {
            for second in [other.min, other.max] {
                // Later sums must fit too.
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
        let max = [self, other].into_iter().filter(|bounds| bounds.min >= 0).map(|bounds| bounds.max).min()?;
        // The low bits that are clear in a constant mask are clear in the result.
        let clear_bits = other.constant().map_or(0, |mask| mask.trailing_zeros().min(62));
        Some(Self::between(0, max).with_factor(1 << clear_bits))
    }

    /// The bounds of `operation`, which sets no bit that is clear in both operands.
    fn bitwise(self, other: Self, operation: fn(i128, i128) -> i128) -> Option<Self> {
        if self.min == self.max && other.min == other.max {
            return Some(Self::exactly(operation(self.min, other.min)));
        }
        let sum = self.plus(other);
        (self.min >= 0 && other.min >= 0).then(|| Self::between(0, sum.max))
    }

    fn compared(self, comparison: Comparison, other: Self) -> Option<Self> {
        let wanted = super::conditions::orderings(comparison)?;
        let possible = [self.min < other.max, self.min <= other.max && other.min <= self.max, self.max > other.min];
        let can_be = |outcome: bool| (0..3).any(|ordering| possible[ordering] && wanted[ordering] == outcome);
        Some(Self::between((!can_be(false)).into(), can_be(true).into()))
    }
}

/// The bounds of the one result of `op`, from those of its [`plain_operands`](super::plain_operands).
pub(in crate::analysis) fn evaluate(op: Instruction<'_>, operands: &[Bounds]) -> Option<Bounds> {
    let modifiers = op.modifiers();
    if modifiers.has("sat") || modifiers.has("relu") || !modifiers.types().all(is_integer) {
        return None;
    }
    let (result_type, operand_type) = (modifiers.types().next()?, modifiers.types().last()?);
    let (width, signed) = (operand_type.width(), is_signed(operand_type));
    let typed = |bounds: Bounds| bounds.wrapped(width, signed);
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
            let (dividend, divisor) = (typed(dividend), typed(divisor));
            let divisor = Some(divisor.min).filter(|&min| min == divisor.max && min > 0)?;
            let quotient = Bounds::between(dividend.min / divisor, dividend.max / divisor);
            match op.opcode().name() {
                "div" => quotient,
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
        ("not", &[source]) => source.negated().plus(Bounds::exactly(-1)),
        ("min" | "max", &[first, second]) => {
            let pick = if op.opcode().name() == "min" { i128::min } else { i128::max };
            let (first, second) = (typed(first), typed(second));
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
