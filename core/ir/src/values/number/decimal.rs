//! The literal that MLIR prints for a float, digit for digit.

use std::fmt;

use num_bigint::BigUint;
use num_traits::Pow;

use super::float::{Float, Magnitude};

/// Significant digits of the short form, `1.500000e+00`.
const SHORT_DIGITS: usize = 6;
/// The most zeros that the long form pads with before it turns to an exponent.
const MOST_PADDING: i64 = 3;
/// 196/59 is a little over log2(10). MLIR's digits depend on this very approximation.
const BITS_PER_DIGIT: (u64, u64) = (196, 59);

/// `digits * 10^exponent`, with no trailing zero.
struct Decimal {
    digits: String,
    exponent: i64,
}

impl Decimal {
    /// `significand * 2^exponent` to `precision` digits: cut to about that many, then rounded half up.
    fn new(significand: u128, exponent: i32, precision: usize) -> Self {
        let zeros = significand.trailing_zeros();
        let binary = i64::from(exponent) + i64::from(zeros);
        let odd = BigUint::from(significand >> zeros);
        let whole = if binary >= 0 { odd << binary } else { odd * BigUint::from(5u8).pow(binary.unsigned_abs()) };
        let (bits, digits) = BITS_PER_DIGIT;
        let cut = whole.bits().saturating_sub((precision as u64 * bits).div_ceil(digits)) * digits / bits;
        let mut digits = (whole / BigUint::from(10u8).pow(cut)).to_string().into_bytes();
        let mut exponent = binary.min(0) + cut as i64 + digits.len() as i64;
        let rounds_up = digits.get(precision).is_some_and(|&digit| digit >= b'5');
        digits.truncate(precision);
        while digits.pop_if(|digit| *digit == if rounds_up { b'9' } else { b'0' }).is_some() {}
        match digits.last_mut() {
            Some(last) => *last += u8::from(rounds_up),
            None => (digits, exponent) = (vec![b'1'], exponent + 1),
        }
        Self { exponent: exponent - digits.len() as i64, digits: digits.into_iter().map(char::from).collect() }
    }

    /// The power of ten of the first digit.
    fn order(&self) -> i64 {
        self.exponent + self.digits.len() as i64 - 1
    }

    fn short(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        format!("{first}.{rest:0<SHORT_DIGITS$}e{:+03}", self.order())
    }

    /// `None` where this form would have no point, and so read as an integer.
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
        let (bits, digits) = BITS_PER_DIGIT;
        let precision = (2 + u64::from(self.format().precision()) * digits / bits) as usize;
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
