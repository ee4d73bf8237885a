//! Integer, boolean and float attributes.

use super::Repr;
use crate::Printer;
use crate::support::limits::DECIMAL_DIGIT_LIMIT;
use crate::values::types::Signedness;
use crate::values::{AttrDef, Attribute, BitInt, Float, Payload, Type};

/// An integer that does not fit inline.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct WideInteger {
    ty: Type,
    bits: BitInt,
}

impl Payload for WideInteger {
    fn print(&self, p: &mut Printer<'_>) {
        print_integer(p, &self.bits, self.ty);
        p.text(" : ").print(self.ty);
    }

    fn text_size(&self) -> usize {
        self.bits.to_signed().bits() as usize / 3
    }
}

impl AttrDef for WideInteger {
    fn ty(&self) -> Option<Type> {
        Some(self.ty)
    }
}

/// A float of more than 64 bits.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct WideFloat(Float);

impl Payload for WideFloat {
    fn print(&self, p: &mut Printer<'_>) {
        p.print(self.0).text(" : ").text(self.0.format().name());
    }
}

impl AttrDef for WideFloat {
    fn ty(&self) -> Option<Type> {
        Some(Type::float(self.0.format()))
    }
}

/// Prints `value` as a number, with a sign unless `ty` is unsigned.
pub(crate) fn print_integer(p: &mut Printer<'_>, value: &BitInt, ty: Type) {
    let unsigned = value.is_negative() && ty.signedness() == Some(Signedness::Unsigned);
    if let Some(small) = value.to_i64().filter(|_| !unsigned) {
        p.print(small);
        return;
    }
    let number = if unsigned { value.to_unsigned().into() } else { value.to_signed() };
    // A decimal digit holds more than three bits, so what prints in decimal can be read again.
    if number.bits() / 3 < DECIMAL_DIGIT_LIMIT as u64 {
        p.text(&number.to_string());
    } else {
        p.text(&format!("{number:#X}"));
    }
}

#[track_caller]
fn integer_width(ty: Type) -> u32 {
    match ty.bit_width() {
        Some(width) if !ty.is_float() => width,
        _ => panic!("an integer attribute cannot have the type '{ty}'"),
    }
}

impl Attribute {
    /// The integer `value`, wrapped to the width of `ty`.
    ///
    /// # Panics
    /// Unless `ty` is an integer type or `index`.
    #[inline]
    #[track_caller]
    pub fn integer(ty: Type, value: i64) -> Self {
        Self::from_bits(ty, BitInt::new(integer_width(ty), value))
    }

    /// The integer with these bits.
    ///
    /// # Panics
    /// Unless `ty` is an integer type or `index` of the same width.
    #[inline]
    #[track_caller]
    pub fn from_bits(ty: Type, bits: BitInt) -> Self {
        assert_eq!(integer_width(ty), bits.width(), "the integer is not as wide as '{ty}'");
        match bits.to_i64() {
            Some(small) => Self(Repr::Integer(ty, small)),
            None => Self::new(WideInteger { ty, bits }),
        }
    }

    /// The bits of an integer attribute.
    #[inline]
    pub fn as_integer(&self) -> Option<BitInt> {
        match self.0 {
            Repr::Integer(ty, value) => Some(BitInt::new(ty.bit_width()?, value)),
            _ => self.get().map(|wide: &WideInteger| wide.bits.clone()),
        }
    }

    /// The value of an integer attribute, if it fits. It is signed unless the type is unsigned.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Integer(ty, value) if value >= 0 || ty.signedness() != Some(Signedness::Unsigned) => Some(value),
            Repr::Integer(..) => self.as_integer()?.to_u64()?.try_into().ok(),
            _ => None,
        }
    }

    /// The value of `true` or `false`.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        match self.0 {
            Repr::Integer(ty, value) if ty.is_bool() => Some(value != 0),
            _ => None,
        }
    }

    /// The value of a float attribute.
    pub fn as_float(&self) -> Option<Float> {
        match self.0 {
            Repr::Float(ty, bits) => Some(Float::from_bits(ty.float_format()?, bits.into())),
            _ => self.get().map(|WideFloat(value)| *value),
        }
    }
}

impl From<Float> for Attribute {
    fn from(value: Float) -> Self {
        match value.format().width() {
            ..=64 => Self(Repr::Float(Type::float(value.format()), value.bits() as u64)),
            _ => Self::new(WideFloat(value)),
        }
    }
}

macro_rules! from_primitives {
    ($($primitive:ty => |$value:ident| $attribute:expr;)*) => {$(
        impl From<$primitive> for Attribute {
            fn from($value: $primitive) -> Self {
                $attribute
            }
        }
    )*};
}

from_primitives! {
    bool => |value| Self::integer(Type::i1(), value.into());
    i32 => |value| Self::integer(Type::i32(), value.into());
    i64 => |value| Self::integer(Type::i64(), value);
    f32 => |value| Float::from(value).into();
    f64 => |value| Float::from(value).into();
}
