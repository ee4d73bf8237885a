//! Strings and numbers.

use std::borrow::Cow;

use num_bigint::{BigInt, BigUint, Sign};

use super::cursor::prefix;
use super::{Parsed, Parser};
use crate::support::Identifier;
use crate::support::brackets::string_length;
use crate::support::limits::DECIMAL_DIGIT_LIMIT;
use crate::values::types::Signedness;
use crate::values::{BitInt, Float, FloatFormat, SymbolRef, Text, Type};

/// How a number is written: `12`, `0xC` or `1.2e1`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    Decimal,
    Hex,
    Float,
}

/// A number whose type is not known yet.
#[derive(Clone, Copy)]
pub(super) struct Number<'s> {
    offset: usize,
    is_negative: bool,
    pub(super) notation: Notation,
    /// The text without its sign and without `0x`.
    digits: &'s [u8],
}

impl Number<'_> {
    fn radix(self) -> u32 {
        if self.notation == Notation::Hex { 16 } else { 10 }
    }

    /// The value without its sign, if it is an integer that fits 64 bits.
    #[inline]
    fn small(self) -> Option<u64> {
        let radix = self.radix();
        let mut value = 0u64;
        for &digit in self.digits {
            let digit = char::from(digit).to_digit(radix)?;
            value = value.checked_mul(radix.into())?.checked_add(digit.into())?;
        }
        Some(value)
    }
}

/// The decimal digits at the start of `text`.
pub(super) fn digits(text: &[u8]) -> &[u8] {
    prefix(text, |byte| byte.is_ascii_digit())
}

/// The bytes that the inside of a string literal stands for, or the offset of an escape that is wrong.
#[inline]
pub(super) fn unescape(text: &[u8]) -> Result<Cow<'_, [u8]>, usize> {
    let mut rest = text;
    let mut unescaped = Vec::new();
    while let Some(backslash) = memchr::memchr(b'\\', rest) {
        unescaped.extend_from_slice(&rest[..backslash]);
        let hex = |at: usize| rest.get(backslash + at).and_then(|&digit| char::from(digit).to_digit(16));
        let (byte, used) = match (rest[backslash + 1], hex(1).zip(hex(2))) {
            (plain @ (b'"' | b'\\'), _) => (plain, 2),
            (b'n', _) => (b'\n', 2),
            (b't', _) => (b'\t', 2),
            (_, Some((high, low))) => ((high << 4 | low) as u8, 3),
            _ => return Err(text.len() - rest.len() + backslash),
        };
        unescaped.push(byte);
        rest = &rest[backslash + used..];
    }
    Ok(if unescaped.is_empty() { rest.into() } else { [&unescaped, rest].concat().into() })
}

impl<'s> Parser<'s> {
    /// Reads a string literal.
    pub fn string(&mut self) -> Parsed<Text> {
        Ok(self.string_bytes()?.into_owned().into())
    }

    pub(super) fn string_bytes(&mut self) -> Parsed<Cow<'s, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let length = string_length(self.rest()).ok_or_else(|| self.error("this string does not end on its line"))?;
        let bytes = unescape(&self.rest()[1..length - 1])
            .map_err(|at| self.error_at(self.offset + 1 + at, r#"an escape is \", \\, \n, \t or two hex digits"#))?;
        self.advance(length);
        Ok(bytes)
    }

    pub(crate) fn identifier_or_string(&mut self) -> Parsed<Cow<'s, [u8]>> {
        match self.peek_identifier() {
            [] if self.peek() == b'"' => self.string_bytes(),
            [] => Err(self.expected("a name")),
            word => {
                self.advance(word.len());
                Ok(word.into())
            }
        }
    }

    /// Reads a bare identifier or a string, and interns it.
    pub fn name(&mut self) -> Parsed<Identifier> {
        let start = self.offset;
        Identifier::from_utf8(&self.identifier_or_string()?).ok_or_else(|| self.error_at(start, "a name must be UTF-8"))
    }

    /// Reads `@name` or `@"name"`.
    pub fn symbol_name(&mut self) -> Parsed<Text> {
        if self.peek() != b'@' {
            return Err(self.expected("'@' and the name of a symbol"));
        }
        self.offset += 1;
        self.previous_end = self.offset;
        Ok(self.identifier_or_string()?.into_owned().into())
    }

    /// Reads `@name` or `@outer::@name`.
    pub fn symbol_ref(&mut self) -> Parsed<SymbolRef> {
        let mut symbol = SymbolRef::new(self.symbol_name()?);
        while self.eat("::") {
            symbol = symbol.then(self.symbol_name()?);
        }
        Ok(symbol)
    }

    /// Reads `true` or `false`.
    pub fn boolean(&mut self) -> Parsed<bool> {
        let is_true = self.eat("true");
        if is_true || self.eat("false") { Ok(is_true) } else { Err(self.expected("'true' or 'false'")) }
    }

    /// Whether a number is next.
    pub fn is_at_number(&self) -> bool {
        self.peek().is_ascii_digit() || (self.is_at("-") && !self.is_at("->"))
    }

    /// Reads an integer that must fit `T`.
    pub fn integer<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        if !self.is_at_number() {
            return Err(self.expected("an integer"));
        }
        let number = self.number()?;
        let value = number.small().map(|value| if number.is_negative { -i128::from(value) } else { value.into() });
        value.and_then(|value| value.try_into().ok()).ok_or_else(|| {
            self.error_at(number.offset, format_args!("expected an integer that fits {}", std::any::type_name::<T>()))
        })
    }

    /// Reads an integer of the integer or index type `ty`, or `true` or `false` if it has one bit.
    pub fn integer_of(&mut self, ty: Type) -> Parsed<BitInt> {
        if ty.integer_width() == Some(1) && self.peek().is_ascii_alphabetic() {
            return Ok(BitInt::new(1, self.boolean()?.into()));
        }
        let number = self.number()?;
        self.integer_value(number, ty)
    }

    /// Reads a float of `format`: a decimal with a point, or its bits in hex.
    pub fn float(&mut self, format: FloatFormat) -> Parsed<Float> {
        let number = self.number()?;
        self.float_value(number, format)
    }

    /// Reads the text of a number. Its type comes after it, so the conversion is a separate step.
    #[inline]
    pub(super) fn number(&mut self) -> Parsed<Number<'s>> {
        let offset = self.offset;
        let is_negative = self.eat("-");
        let rest = self.rest();
        let hex = rest.strip_prefix(b"0x").map(|hex| prefix(hex, |byte| byte.is_ascii_hexdigit()));
        if let Some(digits) = hex.filter(|digits| !digits.is_empty()) {
            self.advance(2 + digits.len());
            return Ok(Number { offset, is_negative, notation: Notation::Hex, digits });
        }
        let mut length = digits(rest).len();
        let mut notation = Notation::Decimal;
        if length == 0 {
            return Err(self.expected("a number"));
        }
        if rest.get(length) == Some(&b'.') {
            notation = Notation::Float;
            length += 1 + digits(&rest[length + 1..]).len();
            if let [b'e' | b'E', exponent @ ..] = &rest[length..] {
                let sign = usize::from(matches!(exponent.first(), Some(b'+' | b'-')));
                let count = digits(&exponent[sign..]).len();
                length += if count > 0 { 1 + sign + count } else { 0 };
            }
        }
        self.advance(length);
        Ok(Number { offset, is_negative, notation, digits: &rest[..length] })
    }

    /// The value of an integer of any size, without its sign.
    fn magnitude(&self, number: Number<'_>) -> Parsed<BigUint> {
        if number.notation == Notation::Decimal && number.digits.len() > DECIMAL_DIGIT_LIMIT {
            let message =
                format!("this number is past the limit of {DECIMAL_DIGIT_LIMIT} decimal digits; write it in hex");
            return Err(self.error_at(number.offset, message));
        }
        Ok(BigUint::parse_bytes(number.digits, number.radix()).unwrap_or_default())
    }

    /// `number` as a value of the integer or index type `ty`, if it is in the range of that type.
    #[inline]
    pub(super) fn integer_value(&self, number: Number<'_>, ty: Type) -> Parsed<BitInt> {
        let refuse = |why: &str| Err(self.error_at(number.offset, format_args!("{why} '{ty}'")));
        let width = match ty.bit_width() {
            _ if number.notation == Notation::Float => return refuse("a number with a point cannot have the type"),
            Some(width) if !ty.is_float() => width,
            _ => return refuse("an integer cannot have the type"),
        };
        // `bits` is the size of the magnitude, and `value` is the number wrapped to the width.
        let (bits, value) = match number.small().filter(|&small| width <= 64 || i64::try_from(small).is_ok()) {
            Some(small) => {
                let signed = if number.is_negative { (small as i64).wrapping_neg() } else { small as i64 };
                (u64::from(64 - small.leading_zeros()), BitInt::new(width, signed))
            }
            None => {
                let magnitude = self.magnitude(number)?;
                let sign = if number.is_negative { Sign::Minus } else { Sign::Plus };
                (magnitude.bits(), BitInt::wrapping(width, BigInt::from_biguint(sign, magnitude)))
            }
        };
        // A number that wrapped into the sign bit is out of range. But a signless type takes both ranges: an `i8` is
        // -128 to 255.
        let has_right_sign = match ty.signedness() {
            Some(Signedness::Unsigned) => !number.is_negative,
            Some(Signedness::Signless) => value.is_negative() || !number.is_negative,
            Some(Signedness::Signed) | None => value.is_negative() == number.is_negative,
        };
        if bits <= width.into() && has_right_sign { Ok(value) } else { refuse("this number is not a value of") }
    }

    /// `number` as a float of `format`. As in MLIR, a decimal is first rounded to `f64` and then to the format.
    pub(super) fn float_value(&self, number: Number<'_>, format: FloatFormat) -> Parsed<Float> {
        let refuse = |why: &str| Err(self.error_at(number.offset, format_args!("this '{}' {why}", format.name())));
        match number.notation {
            Notation::Decimal => refuse("needs a decimal point"),
            Notation::Hex if number.is_negative => refuse("gives its bits in hex, so it cannot have a minus"),
            Notation::Hex => match u128::try_from(self.magnitude(number)?) {
                Ok(bits) if Float::from_bits(format, bits).bits() == bits => Ok(Float::from_bits(format, bits)),
                _ => refuse("has too many bits"),
            },
            Notation::Float if number.is_negative && format == FloatFormat::F8E8M0FNU => refuse("cannot be negative"),
            Notation::Float => {
                let value: f64 = String::from_utf8_lossy(number.digits).parse().expect("digits with a point");
                Ok(Float::from_f64(format, if number.is_negative { -value } else { value }))
            }
        }
    }
}
