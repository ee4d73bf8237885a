//! Correctly rounded arithmetic on floats of every format.
//!
//! `f32` and `f64` use the processor. For the other formats, a finite operand is an integer times a power of two. So
//! the exact result is computed with big integers and then rounded once. A quotient has no exact form, and is computed
//! to more bits than any format has, plus a *sticky bit* that tells whether anything was left over. That is all that
//! rounding needs to know.

use std::cmp::Ordering;
use std::ops;

use num_bigint::{BigInt, BigUint};
use num_traits::{Signed, ToPrimitive, Zero};

use super::float::Magnitude::{self, Finite, Infinite, Nan};
use super::{BitInt, Float, FloatFormat, Rounding, Sign};

/// Enough bits to round right in every format, and few enough for a `u128`.
pub(super) const KEPT_BITS: u64 = 120;

/// The operators round to the nearest value, ties to even, and panic unless their operands have one format. `%` is the
/// remainder of a division that rounds toward zero. A NaN operand comes back quiet, the left one first.
impl Float {
    /// `self * factor + addend` for floats of one format, with no rounding in between. It is `None` for a format of more than
    /// 64 bits.
    pub fn mul_add(self, factor: Self, addend: Self) -> Option<Self> {
        let [a, b, c] = [self, factor, addend].map(Self::to_f64);
        match self.format() {
            FloatFormat::F32 => Some((a as f32).mul_add(b as f32, c as f32).into()),
            format if format.width() <= 64 => Some(Self::from_f64(format, a.mul_add(b, c))),
            _ => None,
        }
    }

    /// The value of `format` nearest to `integer`.
    pub fn from_integer(format: FloatFormat, integer: &BitInt, sign: Sign) -> Self {
        let (sign, digits) = integer.number(sign).into_parts();
        nearest(format, sign == num_bigint::Sign::Minus, &digits, 0)
    }

    /// The value rounded toward zero, if that is a number that fits `width` bits.
    pub fn to_integer(self, width: u32, sign: Sign) -> Option<BitInt> {
        let (significand, exponent) = self.exact()?;
        let digits = significand.abs();
        let digits = if exponent >= 0 { digits << exponent } else { digits >> -exponent };
        let whole = if self.is_negative() { -digits } else { digits };
        Some(BitInt::wrapping(width, whole.clone())).filter(|integer| integer.number(sign) == whole)
    }

    /// Which number is greater; `None` if either is a NaN. The zeros are equal, and the formats may differ.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        // A key that orders the absolute values: the exponent of the leading bit, and then the bits from there on.
        let size = |value: Self| match value.magnitude() {
            Magnitude::Zero => Some((i32::MIN, 0)),
            Finite { significand, exponent } => {
                Some((exponent + significand.ilog2() as i32, significand << significand.leading_zeros()))
            }
            Infinite => Some((i32::MAX, 0)),
            Nan { .. } => None,
        };
        let by_size = size(self)?.cmp(&size(other)?);
        let is_below_zero = |value: Self| value.is_negative() && !value.is_zero();
        Some(match (is_below_zero(self), is_below_zero(other)) {
            (false, false) => by_size,
            (true, true) => by_size.reverse(),
            (left, right) => right.cmp(&left),
        })
    }

    /// A finite value as `significand * 2^exponent`.
    fn exact(self) -> Option<(BigInt, i32)> {
        match self.magnitude() {
            Magnitude::Zero => Some((BigInt::ZERO, 0)),
            Finite { significand, exponent } if self.is_negative() => Some((-BigInt::from(significand), exponent)),
            Finite { significand, exponent } => Some((significand.into(), exponent)),
            Infinite | Nan { .. } => None,
        }
    }

    /// Two finite values as multiples of one power of two, and its exponent.
    fn aligned(self, other: Self) -> Option<(BigInt, BigInt, i32)> {
        let ((a, a_exponent), (b, b_exponent)) = (self.exact()?, other.exact()?);
        let exponent = a_exponent.min(b_exponent);
        Some((a << (a_exponent - exponent), b << (b_exponent - exponent), exponent))
    }

    /// The value of the same format that has this sign and magnitude.
    fn with(self, is_negative: bool, magnitude: Magnitude) -> Self {
        Self::encode(self.format(), is_negative, magnitude, Rounding::NearestEven)
    }

    /// The NaN that an invalid operation gives, such as zero times infinity.
    fn invalid(self) -> Self {
        self.with(false, Nan { payload: 0 })
    }

    /// The sum of `self` and of `other`, where the sign of `other` is replaced by `is_negative`. This serves for
    /// subtraction too.
    fn sum(self, other: Self, is_negative: bool) -> Self {
        let Some((a, b, exponent)) = self.aligned(other) else {
            return match (self.is_infinite(), other.is_infinite()) {
                (true, true) if self.is_negative() != is_negative => self.invalid(),
                (true, _) => self,
                _ => self.with(is_negative, Infinite),
            };
        };
        let sum = if is_negative { a - b.abs() } else { a + b.abs() };
        // A zero is only negative if both terms are.
        let is_negative = sum.is_negative() || (self.is_negative() && is_negative);
        nearest(self.format(), is_negative, sum.magnitude(), exponent)
    }

    fn product(self, other: Self) -> Self {
        let is_negative = self.is_negative() != other.is_negative();
        match self.exact().zip(other.exact()) {
            Some(((a, a_exponent), (b, b_exponent))) => {
                nearest(self.format(), is_negative, (a * b).magnitude(), a_exponent + b_exponent)
            }
            None if self.is_zero() || other.is_zero() => self.invalid(),
            None => self.with(is_negative, Infinite),
        }
    }

    fn quotient(self, other: Self) -> Self {
        let is_negative = self.is_negative() != other.is_negative();
        match (self.exact(), other.exact()) {
            (None, None) => self.invalid(),
            _ if self.is_zero() && other.is_zero() => self.invalid(),
            (Some((a, a_exponent)), Some((b, b_exponent))) if !b.is_zero() => {
                let extra = b.bits() + KEPT_BITS;
                let (a, b) = (a.magnitude() << extra, b.magnitude());
                let sticky_bit = !(&a % b).is_zero();
                let digits = (&a / b) | BigUint::from(sticky_bit);
                nearest(self.format(), is_negative, &digits, a_exponent - b_exponent - extra as i32)
            }
            (_, None) => self.with(is_negative, Magnitude::Zero),
            _ => self.with(is_negative, Infinite),
        }
    }

    fn remainder(self, other: Self) -> Self {
        match self.aligned(other) {
            _ if self.is_infinite() || other.is_zero() => self.invalid(),
            Some((a, b, exponent)) => nearest(self.format(), self.is_negative(), (a % b).magnitude(), exponent),
            None => self,
        }
    }

    /// Applies an operation: as `double` on the processor for `f32` and `f64`, and otherwise as `general`, which never
    /// sees a NaN.
    #[inline]
    #[track_caller]
    fn combine(self, other: Self, double: fn(f64, f64) -> f64, general: fn(Self, Self) -> Self) -> Self {
        assert_eq!(self.format(), other.format(), "the floats differ in format");
        let native = match self.format() {
            FloatFormat::F64 => double(f64::from_bits(self.bits() as u64), f64::from_bits(other.bits() as u64)),
            // `f64` has more than twice the digits, so rounding twice gives the same.
            FloatFormat::F32 => {
                double(f32::from_bits(self.bits() as u32).into(), f32::from_bits(other.bits() as u32).into())
            }
            _ => f64::NAN,
        };
        // A NaN from the processor is not used, because its bits differ from one processor to another.
        if !native.is_nan() {
            return if self.format() == FloatFormat::F64 { native.into() } else { (native as f32).into() };
        }
        match [self, other].into_iter().find(|operand| operand.is_nan()) {
            // Encoding it again makes it quiet.
            Some(nan) => nan.with(nan.is_negative(), nan.magnitude()),
            None => general(self, other),
        }
    }
}

/// The value of `format` nearest to `digits * 2^exponent`.
fn nearest(format: FloatFormat, is_negative: bool, digits: &BigUint, exponent: i32) -> Float {
    rounded(format, is_negative, digits, exponent, Rounding::NearestEven)
}

/// `digits * 2^exponent` as a value of `format`.
pub(super) fn rounded(
    format: FloatFormat,
    is_negative: bool,
    digits: &BigUint,
    exponent: i32,
    rounding: Rounding,
) -> Float {
    let magnitude = match digits.trailing_zeros() {
        None => Magnitude::Zero,
        Some(_) if is_negative && format == FloatFormat::F8E8M0FNU => Nan { payload: 0 },
        Some(zeros) => {
            let dropped = digits.bits().saturating_sub(KEPT_BITS);
            // The last bit tells whether any that was dropped is set, which is all that rounding asks.
            let significand = (digits >> dropped).to_u128().expect("few bits are kept") | u128::from(zeros < dropped);
            Finite { significand, exponent: exponent + dropped as i32 }
        }
    };
    Float::encode(format, is_negative, magnitude, rounding)
}

macro_rules! operators {
    ($($operator:ident $method:ident = $general:expr;)*) => {$(
        impl ops::$operator for Float {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: Self) -> Self {
                self.combine(other, ops::$operator::$method, $general)
            }
        }
    )*};
}

operators! {
    Add add = |a, b| a.sum(b, b.is_negative());
    Sub sub = |a, b| a.sum(b, !b.is_negative());
    Mul mul = Self::product;
    Div div = Self::quotient;
    Rem rem = Self::remainder;
}

impl ops::Neg for Float {
    type Output = Self;

    /// Flips the sign bit. In a format that has no such value, a zero or NaN stays and any other number becomes a NaN.
    fn neg(self) -> Self {
        let flipped = Self::from_bits(self.format(), self.bits() ^ self.format().sign_bit());
        match flipped {
            _ if flipped == self => self.invalid(),
            _ if flipped.is_nan() != self.is_nan() => self,
            _ => flipped,
        }
    }
}
