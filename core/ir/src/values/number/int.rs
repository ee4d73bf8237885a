//! Fixed-width integers.
//!
//! A value is kept as the signed number that its bits stand for: inline if that fits an `i64`, and otherwise as a big
//! integer. So a small number is cheap at any width, and each value has one representation, which makes the derived
//! equality and hash right.

use std::fmt;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::{One, ToPrimitive};

/// A two's-complement integer of any width. Like a signless type, it leaves the meaning of its top bit to the reader.
///
/// ```
/// use isogloss_ir::{BitInt, Sign};
///
/// let (sum, overflows) = BitInt::new(8, 100).overflowing_add(&BitInt::new(8, 100), Sign::Signed);
/// assert!(overflows);
/// assert_eq!((sum.to_i64(), sum.to_u64()), (Some(-56), Some(200)));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct BitInt {
    width: u32,
    value: Signed,
}

/// The value with its sign extended, so that small numbers are small at any width.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Signed {
    Small(i64),
    /// Never a value that fits `Small`.
    Big(Arc<BigInt>),
}

impl BitInt {
    /// The low `width` bits of `value`, sign-extended if `width` is over 64.
    #[inline]
    pub fn new(width: u32, value: i64) -> Self {
        let value = match width {
            0 => 0,
            1..64 => value << (64 - width) >> (64 - width),
            _ => value,
        };
        Self { width, value: Signed::Small(value) }
    }

    /// The low `width` bits of `value`, zero-extended if `width` is over 128.
    pub fn from_u128(width: u32, value: u128) -> Self {
        if width <= 64 { Self::new(width, value as i64) } else { Self::wrapping(width, value.into()) }
    }

    /// The low `width` bits of little-endian `bytes`, zero-extended if there are too few.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Self {
        if bytes.len() <= 16 {
            return Self::from_u128(width, bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte)));
        }
        Self::wrapping(width, BigInt::from_bytes_le(Sign::Plus, bytes))
    }

    /// The low `width` bits of `value`.
    pub(crate) fn wrapping(width: u32, mut value: BigInt) -> Self {
        // A value with fewer bits already fits, with its sign.
        if value.bits() >= u64::from(width) {
            let modulus = BigInt::one() << width;
            value &= &modulus - 1;
            if width > 0 && value.bit(u64::from(width - 1)) {
                value -= modulus;
            }
        }
        Self { width, value: value.to_i64().map_or_else(|| Signed::Big(Arc::new(value)), Signed::Small) }
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Whether every bit is clear.
    pub fn is_zero(&self) -> bool {
        self.value == Signed::Small(0)
    }

    /// Whether the top bit is set.
    pub fn is_negative(&self) -> bool {
        match &self.value {
            Signed::Small(value) => *value < 0,
            Signed::Big(value) => value.sign() == Sign::Minus,
        }
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.value {
            Signed::Small(value) => Some(value),
            Signed::Big(_) => None,
        }
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The unsigned value, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        match self.value {
            Signed::Small(value) if value >= 0 => Some(value as u128),
            Signed::Small(value) => (self.width <= 128).then(|| value as u128 & (u128::MAX >> (128 - self.width))),
            Signed::Big(_) => self.to_unsigned().to_u128(),
        }
    }

    /// Appends the bits as the fewest little-endian bytes that hold the width.
    pub fn write_le_bytes(&self, out: &mut Vec<u8>) {
        let length = self.width.div_ceil(8) as usize;
        let end = out.len() + length;
        match self.to_u128() {
            Some(bits) => out.extend_from_slice(&bits.to_le_bytes()[..length.min(16)]),
            None => out.extend(self.to_unsigned().to_bytes_le()),
        }
        out.resize(end, 0);
    }

    /// Displays the unsigned value. `Display` on the integer itself gives the signed one.
    pub fn display_unsigned(&self) -> impl fmt::Display + use<> {
        self.to_unsigned()
    }

    pub(crate) fn to_signed(&self) -> BigInt {
        match &self.value {
            Signed::Small(value) => BigInt::from(*value),
            Signed::Big(value) => BigInt::clone(value),
        }
    }

    pub(crate) fn to_unsigned(&self) -> BigUint {
        self.number(super::Sign::Unsigned).into_parts().1
    }
}

impl fmt::Display for BitInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Signed::Small(value) => value.fmt(f),
            Signed::Big(value) => value.fmt(f),
        }
    }
}

impl fmt::Debug for BitInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : i{}", self.width)
    }
}
