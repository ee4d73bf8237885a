//! Arithmetic on fixed-width integers.
//!
//! Each operation computes the exact result and then wraps it to the width. It overflowed if that changed the number.
//! The exact result is computed in an `i128` for widths of up to 64 bits, and with big integers beyond.

use std::cmp::Ordering;
use std::ops;

use num_bigint::BigInt;
use num_traits::One;

use super::BitInt;

/// How an operation reads the top bit of a [`BitInt`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    /// As the sign of a two's-complement number.
    Signed,
    /// As a digit like the others.
    Unsigned,
}

/// Every method that takes two integers panics unless they have one width.
impl BitInt {
    /// The least value of `width` bits.
    pub fn min_value(width: u32, sign: Sign) -> Self {
        Self::new(width, (sign == Sign::Signed).into()).shift_left(width.saturating_sub(1))
    }

    /// The greatest value of `width` bits.
    pub fn max_value(width: u32, sign: Sign) -> Self {
        !&Self::min_value(width, sign)
    }

    /// Whether it is the unsigned number 1.
    pub fn is_one(&self) -> bool {
        self.narrow(Sign::Unsigned).or(self.to_i64().map(i128::from)) == Some(1)
    }

    /// Whether it has bits, and all are set.
    pub fn is_all_ones(&self) -> bool {
        self.to_i64() == Some(-1)
    }

    /// The same number in `width` bits, or its low bits if those are too few.
    #[must_use]
    pub fn resize(&self, width: u32, sign: Sign) -> Self {
        match self.to_i64() {
            Some(value) if value >= 0 || sign == Sign::Signed || width <= self.width() => Self::new(width, value),
            _ => self.narrow(sign).map_or_else(
                || Self::wrapping(width, self.number(sign)),
                |value| Self::from_u128(width, value as u128),
            ),
        }
    }

    /// The same number in `width` bits, if it fits.
    pub fn resize_exactly(&self, width: u32, sign: Sign) -> Option<Self> {
        Some(self.resize(width, sign)).filter(|resized| resized.resize(self.width(), sign) == *self)
    }

    /// Which number is greater.
    #[track_caller]
    pub fn compare(&self, other: &Self, sign: Sign) -> Ordering {
        self.common_width(other);
        let signed = match (self.to_i64(), other.to_i64()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => self.to_signed().cmp(&other.to_signed()),
        };
        // As unsigned numbers, those with the top bit set are greater than the others, and keep their order among
        // themselves.
        if sign == Sign::Unsigned && self.is_negative() != other.is_negative() { signed.reverse() } else { signed }
    }

    /// The low bits of the sum.
    #[must_use]
    #[track_caller]
    pub fn wrapping_add(&self, other: &Self) -> Self {
        self.overflowing_add(other, Sign::Signed).0
    }

    /// The low bits of the difference.
    #[must_use]
    #[track_caller]
    pub fn wrapping_sub(&self, other: &Self) -> Self {
        self.overflowing_sub(other, Sign::Signed).0
    }

    /// The low bits of the product.
    #[must_use]
    #[track_caller]
    pub fn wrapping_mul(&self, other: &Self) -> Self {
        self.overflowing_mul(other, Sign::Signed).0
    }

    /// The low bits of the negation.
    #[must_use]
    pub fn wrapping_neg(&self) -> Self {
        Self::new(self.width(), 0).wrapping_sub(self)
    }

    /// The low bits of the sum, and whether it does not fit.
    #[track_caller]
    pub fn overflowing_add(&self, other: &Self, sign: Sign) -> (Self, bool) {
        self.combine(other, sign, |a, b| a + b, |a, b| a + b)
    }

    /// The low bits of the difference, and whether it does not fit.
    #[track_caller]
    pub fn overflowing_sub(&self, other: &Self, sign: Sign) -> (Self, bool) {
        self.combine(other, sign, |a, b| a - b, |a, b| a - b)
    }

    /// The low bits of the product, and whether it does not fit.
    #[track_caller]
    pub fn overflowing_mul(&self, other: &Self, sign: Sign) -> (Self, bool) {
        // Only an unsigned product can wrap in 128 bits. It turns negative, so it still does not fit.
        self.combine(other, sign, i128::wrapping_mul, |a, b| a * b)
    }

    /// The quotient, rounded toward zero; `None` if `divisor` is zero or the quotient does not fit.
    #[track_caller]
    pub fn checked_div(&self, divisor: &Self, sign: Sign) -> Option<Self> {
        if divisor.is_zero() {
            return None;
        }
        let (quotient, overflows) = self.combine(divisor, sign, |a, b| a / b, |a, b| a / b);
        if overflows { None } else { Some(quotient) }
    }

    /// The remainder of a division that rounds toward zero; `None` if `divisor` is zero.
    #[track_caller]
    pub fn checked_rem(&self, divisor: &Self, sign: Sign) -> Option<Self> {
        (!divisor.is_zero()).then(|| self.combine(divisor, sign, |a, b| a % b, |a, b| a % b).0)
    }

    /// The bits moved up by `count`, which may be any number.
    #[must_use]
    pub fn shift_left(&self, count: u32) -> Self {
        match self.narrow(Sign::Signed) {
            _ if count >= self.width() => Self::new(self.width(), 0),
            Some(value) => Self::new(self.width(), (value << count) as i64),
            None => Self::wrapping(self.width(), self.to_signed() << count),
        }
    }

    /// The bits moved down by `count`, which may be any number: a division by a power of two that rounds down.
    #[must_use]
    pub fn shift_right(&self, count: u32, sign: Sign) -> Self {
        match self.narrow(sign) {
            Some(value) => Self::new(self.width(), (value >> count.min(64)) as i64),
            None => Self::wrapping(self.width(), self.number(sign) >> count),
        }
    }

    /// The number, if the width is at most 64.
    #[inline]
    fn narrow(&self, sign: Sign) -> Option<i128> {
        let value = i128::from(self.to_i64().filter(|_| self.width() <= 64)?);
        Some(if sign == Sign::Unsigned && value < 0 { value + (1 << self.width()) } else { value })
    }

    /// The number that the bits stand for, at any width.
    pub(super) fn number(&self, sign: Sign) -> BigInt {
        let signed = self.to_signed();
        if sign == Sign::Unsigned && self.is_negative() { signed + (BigInt::one() << self.width()) } else { signed }
    }

    #[inline]
    #[track_caller]
    fn common_width(&self, other: &Self) -> u32 {
        assert_eq!(self.width(), other.width(), "the integers differ in width");
        self.width()
    }

    /// Applies an operation, and returns the low bits of its result and whether that overflowed. `narrow` and `wide`
    /// are the same operation on the two kinds of exact numbers.
    #[inline]
    #[track_caller]
    fn combine(
        &self,
        other: &Self,
        sign: Sign,
        narrow: impl FnOnce(i128, i128) -> i128,
        wide: impl FnOnce(BigInt, BigInt) -> BigInt,
    ) -> (Self, bool) {
        let width = self.common_width(other);
        if let (Some(a), Some(b)) = (self.narrow(sign), other.narrow(sign)) {
            let exact = narrow(a, b);
            let wrapped = Self::new(width, exact as i64);
            let overflows = wrapped.narrow(sign) != Some(exact);
            return (wrapped, overflows);
        }
        let exact = wide(self.number(sign), other.number(sign));
        let wrapped = Self::wrapping(width, exact.clone());
        let overflows = wrapped.number(sign) != exact;
        (wrapped, overflows)
    }
}

macro_rules! bitwise {
    ($($operator:ident $method:ident),*) => {$(
        impl ops::$operator for &BitInt {
            type Output = BitInt;

            #[track_caller]
            fn $method(self, other: Self) -> BitInt {
                self.combine(other, Sign::Signed, ops::$operator::$method, ops::$operator::$method).0
            }
        }
    )*};
}
bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl ops::Not for &BitInt {
    type Output = BitInt;

    fn not(self) -> BitInt {
        self ^ &BitInt::new(self.width(), -1)
    }
}
