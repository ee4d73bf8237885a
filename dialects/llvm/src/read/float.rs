//! Float literals.
//!
//! | Spelling | Means |
//! |---|---|
//! | `0x3FF8000000000000` | The bits of a `double`, whose value the type must be able to hold |
//! | `0xH3E00`, `0xR`, `0xK`, `0xL`, `0xM` | The bits of one of the other types |
//! | `1.5e0` | The nearest value. Up to LLVM 22 that had to be the nearest `double` too |
//! | `f0x3FC00000`, `0x1.8p0` | Since LLVM 23: the bits, and the nearest value |
//! | `+inf`, `-qnan`, `+nan(0x1)`, `+snan(0x1)` | Since LLVM 23: infinities and NaNs |
//!
//! A `ppc_fp128` is the sum of two doubles, a *double-double*. No builtin float has that format, so its constant is an
//! `i128` with its bits.

use isogloss_ir::{Attribute, BitInt, Float, FloatFormat, Parsed, Rounding, Scanner, Type};

use super::Reader;
use crate::types::PpcFp128Type;

impl Reader<'_> {
    /// Reads a literal of the type `ty`, which is an error unless that is a float.
    pub(super) fn float(&mut self, ty: Type) -> Parsed<Attribute> {
        let word = self.word();
        let value = if ty.is::<PpcFp128Type>() {
            // An infinity or a NaN is in the first double, and the second is zero.
            let bits = match self.non_finite(FloatFormat::F64)? {
                Some(value) => Some(value.bits()),
                None => double_double_bits(word),
            };
            bits.map(|bits| Attribute::from_bits(Type::integer(128), BitInt::from_u128(128, bits)))
        } else {
            let format = ty.float_format().ok_or_else(|| self.expected_value(ty))?;
            self.non_finite(format)?.or_else(|| number(word, format)).map(Attribute::from)
        };
        let value = value.ok_or_else(|| self.expected_value(ty))?;
        self.bump();
        Ok(value)
    }

    /// The value of `+inf`, `-qnan` or the like, if that is next. The last token of the literal is not consumed.
    fn non_finite(&mut self, format: FloatFormat) -> Parsed<Option<Float>> {
        let word = self.word();
        let positive = match word.strip_prefix(['+', '-']) {
            Some("inf") => Float::from_f64(format, f64::INFINITY),
            Some("qnan") => nan(format, true, 0),
            Some(kind @ ("nan" | "snan")) => {
                self.bump();
                self.expect(b'(')?;
                let payload =
                    self.expect_keyword("a payload such as `0x1`", |word| hexadecimal(word.strip_prefix("0x")?))?;
                if !self.is_at(b')') {
                    return Err(self.expected("`)`"));
                }
                nan(format, kind == "nan", payload)
            }
            _ => return Ok(None),
        };
        Ok(Some(if word.starts_with('-') { -positive } else { positive }))
    }
}

/// The value of hexadecimal digits. Rust would accept a `+` before them, which LLVM does not.
fn hexadecimal(digits: &str) -> Option<u128> {
    u128::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

/// The bits in `f0x..`, which must have one digit for every four of `width` bits.
fn all_bits(digits: &str, width: u32) -> Option<u128> {
    hexadecimal(digits).filter(|_| digits.len() * 4 == width as usize)
}

/// The bits after `0xL` or `0xM`. The low half comes first, unless there are too few digits for it.
fn low_half_first(digits: &str) -> Option<u128> {
    let (low, high) = digits.split_at_checked(16).unwrap_or(("0", digits));
    let high = if high.is_empty() { 0 } else { u64::try_from(hexadecimal(high)?).ok()? };
    Some(u128::from(high) << 64 | hexadecimal(low)?)
}

/// The bits after `0xK`. The first four digits are the sign and the exponent, however many follow.
fn extended_bits(digits: &str) -> Option<u128> {
    let (high, low) = digits.split_at(digits.len().min(4));
    let low = if low.is_empty() { 0 } else { u64::try_from(hexadecimal(low)?).ok()? };
    Some(hexadecimal(high)? << 64 | u128::from(low))
}

/// A positive NaN with as many of the low bits of `payload` as fit.
fn nan(format: FloatFormat, is_quiet: bool, payload: u128) -> Float {
    let quiet_bit = 1 << (format.precision() - 2);
    let fraction = match payload & (quiet_bit - 1) {
        payload if is_quiet => quiet_bit | payload,
        // A signalling NaN needs some bit of the fraction set, or it would be an infinity.
        0 => quiet_bit >> 1,
        payload => payload,
    };
    Float::from_bits(format, Float::from_f64(format, f64::INFINITY).bits() | fraction)
}

/// The value of `format` that equals `double`, if there is one.
fn exactly(double: f64, format: FloatFormat) -> Option<Float> {
    if !double.is_nan() {
        return Some(Float::from_f64(format, double)).filter(|value| value.to_f64().to_bits() == double.to_bits());
    }
    // A conversion would make a signalling NaN quiet, so the top bits of the fraction are moved as they are.
    let dropped_bits = f64::MANTISSA_DIGITS.checked_sub(format.precision())?;
    let fraction = double.to_bits() & ((1 << (f64::MANTISSA_DIGITS - 1)) - 1);
    let infinity = Float::from_f64(format, f64::INFINITY.copysign(double));
    if fraction.trailing_zeros() < dropped_bits {
        return None;
    }
    Some(Float::from_bits(format, infinity.bits() | u128::from(fraction >> dropped_bits)))
}

/// The value of a literal of one word, or `None` if it is no literal of `format`.
fn number(word: &str, format: FloatFormat) -> Option<Float> {
    if word.contains('.') {
        return nearest(word, format);
    }
    if let Some(digits) = word.strip_prefix("f0x") {
        return Some(Float::from_bits(format, all_bits(digits, format.width())?));
    }
    let digits = word.strip_prefix("0x")?;
    let bits = match (digits.split_at_checked(1)?, format) {
        (("H", digits), FloatFormat::F16) | (("R", digits), FloatFormat::BF16) => {
            hexadecimal(digits).filter(|&bits| bits <= u16::MAX.into())?
        }
        (("K", digits), FloatFormat::F80) => extended_bits(digits)?,
        (("L", digits), FloatFormat::F128) => low_half_first(digits)?,
        _ => {
            let double = f64::from_bits(hexadecimal(digits)?.try_into().ok()?);
            return exactly(double, format);
        }
    };
    Some(Float::from_bits(format, bits))
}

/// The value of a literal with a point, unless it is too large or too small for `format`.
fn nearest(word: &str, format: FloatFormat) -> Option<Float> {
    // Up to LLVM 22, a literal was read as a double, which the type had to hold exactly. That is tried first, because it
    // is quick, and because it takes `1.0e999` for an infinity as those versions do.
    if format.precision() <= f64::MANTISSA_DIGITS
        && let Some(value) = word.parse().ok().and_then(|double| exactly(double, format))
    {
        return Some(value);
    }
    let value = Float::from_literal(format, word, Rounding::NearestEven)?;
    let underflows = value.is_zero() && !is_exact(word, format);
    (!value.is_infinite() && !underflows).then_some(value)
}

/// Whether `format` holds the value of the literal `word` without rounding.
fn is_exact(word: &str, format: FloatFormat) -> bool {
    Float::from_literal(format, word, Rounding::Up) == Float::from_literal(format, word, Rounding::Down)
}

/// The bits of a `ppc_fp128` literal. The greater of its two doubles is in the low half.
fn double_double_bits(word: &str) -> Option<u128> {
    if let Some(digits) = word.strip_prefix("f0x") {
        return all_bits(digits, 128);
    }
    if let Some(digits) = word.strip_prefix("0xM") {
        return low_half_first(digits);
    }
    if !word.contains('.') {
        return None;
    }
    // LLVM rounds the number to the 106 bits of two doubles, and then splits it into the nearest double and the rest.
    // An `fp128` has 113 bits, so the number is truncated to that format, and the spare bits are rounded off by hand.
    let spare_bits = FloatFormat::F128.precision() - 2 * f64::MANTISSA_DIGITS;
    let truncated = Float::from_literal(FloatFormat::F128, word, Rounding::TowardZero)?.bits();
    let kept = truncated >> spare_bits;
    let rest = truncated % (1 << spare_bits);
    let half = 1 << (spare_bits - 1);
    // A tie goes to the even neighbour. It is no real tie if the truncation has dropped anything.
    let rounds_up = rest > half || (rest == half && (kept % 2 == 1 || !is_exact(word, FloatFormat::F128)));
    let whole = Float::from_bits(FloatFormat::F128, (kept + u128::from(rounds_up)) << spare_bits);
    let greater = whole.convert(FloatFormat::F64);
    let lesser = (whole - greater.convert(FloatFormat::F128)).convert(FloatFormat::F64);
    let is_in_range = !greater.is_infinite() && greater.is_zero() == whole.is_zero();
    is_in_range.then(|| lesser.bits() << 64 | greater.bits())
}
