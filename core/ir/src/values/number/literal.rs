//! Reading a float literal with one rounding, in any format.
//!
//! The literal is an integer times a power of its base. That is computed exactly with big integers, or for a negative
//! power of ten to more bits than any format has, and rounded once. Digits and exponents beyond what any format can
//! tell apart are cut first, so the time is linear in the length of the text.

use num_bigint::BigUint;
use num_traits::{Pow, Zero};

use super::float_arithmetic::{KEPT_BITS, rounded};
use super::{Float, FloatFormat, Rounding};

/// No number halfway between two values of `f128` has more significant digits.
const DECISIVE_DIGITS: usize = 12_000;
/// A number this many decimal places from 1 is outside the range of every format.
const DECIMAL_RANGE: i64 = 5_000;
/// The same in binary places, with room for all the decisive digits.
const BINARY_RANGE: i64 = 100_000;

/// The digits of a literal as an integer.
struct Significand {
    value: BigUint,
    /// How many digits `value` has.
    length: i64,
    /// The power of the base that the last digit stands for.
    place: i64,
}

impl Significand {
    /// Reads digits with an optional point.
    fn parse(text: &str, radix: u32) -> Option<Self> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        if whole.is_empty() {
            return None;
        }
        let mut digits = Vec::new();
        for character in whole.chars().chain(fraction.chars()) {
            let digit = character.to_digit(radix)? as u8;
            if digit != 0 || !digits.is_empty() {
                digits.push(digit);
            }
        }
        let mut place = -(fraction.len() as i64);
        if digits.len() > DECISIVE_DIGITS {
            // Rounding only asks whether any of the other digits is set, so one digit stands for them all.
            let rest = digits.split_off(DECISIVE_DIGITS);
            digits.push(rest.iter().any(|&digit| digit != 0).into());
            place += rest.len() as i64 - 1;
        }
        Some(Self { value: BigUint::from_radix_be(&digits, radix)?, length: digits.len() as i64, place })
    }
}

/// Splits an optional sign off `text`, and says whether it is a minus.
fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

/// Reads an exponent. One that is absurdly large is made smaller, but stays outside every range.
fn parse_exponent(text: &str) -> Option<i64> {
    let (is_negative, digits) = split_sign(text);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let size = digits.parse().unwrap_or(i64::MAX).min(i64::MAX / 4);
    Some(if is_negative { -size } else { size })
}

impl Float {
    /// The value of a decimal literal such as `-1.5e3`, or of a hexadecimal one such as `0x1.8p-2`.
    ///
    /// ```
    /// use isogloss_ir::{Float, FloatFormat, Rounding};
    ///
    /// let half = |text| Float::from_literal(FloatFormat::F16, text, Rounding::NearestEven).map(Float::bits);
    /// assert_eq!((half("0.1"), half("-0x1.8p1"), half("one")), (Some(0x2E66), Some(0xC200), None));
    /// ```
    pub fn from_literal(format: FloatFormat, text: &str, rounding: Rounding) -> Option<Self> {
        let (is_negative, text) = split_sign(text);
        if let Some(hexadecimal) = text.strip_prefix("0x") {
            let (digits, exponent) = hexadecimal.split_once(['p', 'P'])?;
            let significand = Significand::parse(digits, 16)?;
            let exponent = (parse_exponent(exponent)? + 4 * significand.place).clamp(-BINARY_RANGE, BINARY_RANGE);
            return Some(rounded(format, is_negative, &significand.value, exponent as i32, rounding));
        }
        let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let Significand { value, length, place } = Significand::parse(digits, 10)?;
        let exponent = (parse_exponent(exponent)? + place).clamp(-DECIMAL_RANGE - length, DECIMAL_RANGE);
        let power = BigUint::from(10u8).pow(exponent.unsigned_abs());
        if exponent >= 0 {
            return Some(rounded(format, is_negative, &(value * power), 0, rounding));
        }
        let extra_bits = power.bits() + KEPT_BITS;
        let dividend = value << extra_bits;
        let is_inexact = !(&dividend % &power).is_zero();
        let quotient = (dividend / power) | BigUint::from(is_inexact);
        Some(rounded(format, is_negative, &quotient, -(extra_bits as i32), rounding))
    }
}
