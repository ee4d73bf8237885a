//! The literal that MLIR prints for a float, digit for digit.
//!
//! MLIR does not print the shortest decimal that reads back. It tries three forms in turn, and takes the first that
//! gives the same bits when it is read:
//!
//! 1. The short form, with six significant digits: `1.500000e+00`.
//! 2. The long form, with enough digits for the format: `0.30000000000000004` or `1.2345678E-10`.
//! 3. The bits in hexadecimal.
//!
//! The digits are computed exactly with big integers, since every binary fraction is a finite decimal one: 2^-n is 5^n
//! * 10^-n.

use std::fmt;

use num_bigint::BigUint;
use num_traits::Pow;

use super::float::{Float, Magnitude};

/// Significant digits of the short form, `1.500000e+00`.
const SHORT_DIGITS: usize = 6;
/// The most zeros that the long form pads with before it turns to an exponent.
const MOST_PADDING: i64 = 3;

/// The number of bits that `digits` decimal digits can need. 196/59 is a little over log2(10), and the digits that MLIR
/// prints depend on this very approximation.
fn bits_for_digits(digits: u64) -> u64 {
    (digits * 196).div_ceil(59)
}

/// The number of decimal digits that `bits` bits are sure to hold, by the same approximation.
fn digits_in_bits(bits: u64) -> u64 {
    bits * 59 / 196
}

/// `digits * 10^exponent`, with no trailing zero.
struct Decimal {
    digits: String,
    exponent: i64,
}

impl Decimal {
    /// `significand * 2^exponent` to `precision` digits. As in MLIR, it is first truncated to about that many digits,
    /// and then rounded half up, which is not always the nearest decimal.
    fn new(significand: u128, exponent: i32, precision: usize) -> Self {
        // Write the number exactly as `whole * 10^scale`.
        let zeros = significand.trailing_zeros();
        let odd = BigUint::from(significand >> zeros);
        let power_of_two = i64::from(exponent) + i64::from(zeros);
        let whole = if power_of_two >= 0 {
            odd << power_of_two
        } else {
            odd * BigUint::from(5u8).pow(power_of_two.unsigned_abs())
        };
        let scale = power_of_two.min(0);

        let excess_digits = digits_in_bits(whole.bits().saturating_sub(bits_for_digits(precision as u64)));
        let mut digits = (whole / BigUint::from(10u8).pow(excess_digits)).to_string().into_bytes();
        // The number is `0.digits * 10^point`, which stays true as digits are removed from the end.
        let mut point = scale + excess_digits as i64 + digits.len() as i64;

        let rounds_up = digits.get(precision).is_some_and(|&digit| digit >= b'5');
        digits.truncate(precision);
        // Remove the trailing zeros, or the nines that the carry would turn into zeros.
        let removable = if rounds_up { b'9' } else { b'0' };
        while digits.last() == Some(&removable) {
            digits.pop();
        }
        if let Some(last) = digits.last_mut() {
            *last += u8::from(rounds_up);
        } else {
            // All digits were nines.
            digits.push(b'1');
            point += 1;
        }
        Self { exponent: point - digits.len() as i64, digits: digits.into_iter().map(char::from).collect() }
    }

    /// The power of ten of the first digit.
    fn order(&self) -> i64 {
        self.exponent + self.digits.len() as i64 - 1
    }

    fn short(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        format!("{first}.{rest:0<SHORT_DIGITS$}e{:+03}", self.order())
    }

    /// The long form, or `None` if it would have no decimal point and so be read as an integer.
    fn long(&self, precision: usize) -> Option<String> {
        let order = self.order();
        if self.exponent > MOST_PADDING || (self.exponent >= 0 && order >= precision as i64) || order < -MOST_PADDING {
            let (first, rest) = self.digits.split_at(1);
            Some(format!("{first}.{rest:0<1}E{order:+}"))
        } else if self.exponent >= 0 {
            None
        } else if order >= 0 {
            let (whole, fraction) = self.digits.split_at(order as usize + 1);
            Some(format!("{whole}.{fraction}"))
        } else {
            Some(format!("0.{}{}", "0".repeat((-order - 1) as usize), self.digits))
        }
    }
}

impl Float {
    /// A decimal literal that reads back as these bits. Literals are read as `f64` first, as in MLIR, so a wider
    /// value may have none.
    pub(crate) fn decimal_literal(self) -> Option<String> {
        let sign = if self.is_negative() { "-" } else { "" };
        let (significand, exponent) = match self.magnitude() {
            Magnitude::Zero => return Some(format!("{sign}0.000000e+00")),
            Magnitude::Finite { significand, exponent } => (significand, exponent),
            Magnitude::Infinite | Magnitude::Nan { .. } => return None,
        };
        let reads_back = |text: &String| text.parse().is_ok_and(|value| Self::from_f64(self.format(), value) == self);
        let precision = 2 + digits_in_bits(self.format().precision().into()) as usize;
        let is_wide = self.format().precision() > f64::MANTISSA_DIGITS;
        if is_wide && Self::from_f64(self.format(), self.to_f64()) != self {
            return None;
        }
        let short = Decimal::new(significand, exponent, SHORT_DIGITS);
        let long = || Decimal::new(significand, exponent, precision);
        let text = format!("{sign}{}", short.short());
        // For a wide format the short form must be right at full precision, not only as an `f64`.
        if reads_back(&text) && (!is_wide || long().digits == short.digits) {
            return Some(text);
        }
        Some(format!("{sign}{}", long().long(precision)?)).filter(reads_back)
    }
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.decimal_literal() {
            Some(text) => f.write_str(&text),
            None => write!(f, "{:#X}", self.bits()),
        }
    }
}
