//! Constants as folds see them.

use isogloss_ir::{Attribute, BitInt, Builder, Float, Type, Value, ValueId};
use isogloss_passes::rewrite::{Fold, Folded, Known};

use crate::attributes::{Poison, Undef, Zero, attribute_value};
use crate::ops::{self, build_constant, integer_bits};

/// What is known of an operand.
#[derive(Clone, Debug)]
pub(super) enum Operand {
    Integer(BitInt),
    Float(Float),
    /// The null pointer, or a vector or aggregate of zeros.
    Zero,
    Undef,
    Poison,
    /// Any other constant, or no constant.
    Unknown,
}

impl Operand {
    pub(super) fn of(value: Value<'_>, known: Known<'_>) -> Self {
        match known.constant(value).map_or(Self::Unknown, |constant| Self::new(&constant, value.ty())) {
            Self::Float(number) if number.is_subnormal() && may_flush_subnormals(value) => Self::Unknown,
            operand => operand,
        }
    }

    fn new(constant: &Attribute, ty: Type) -> Self {
        let constant = normalized(constant, ty);
        match (constant.as_integer(), constant.as_float()) {
            (Some(bits), _) if ty.is_integer() => Self::Integer(bits),
            (_, Some(number)) if ty.is_float() => Self::Float(number),
            _ if constant.is::<Zero>() => Self::Zero,
            _ if constant.is::<Undef>() => Self::Undef,
            _ if constant.is::<Poison>() => Self::Poison,
            _ => Self::Unknown,
        }
    }

    /// Whether it is the integer 0, null, or made of those.
    pub(super) fn is_zero(&self) -> bool {
        matches!(self, Self::Zero) || self.integer().is_some_and(BitInt::is_zero)
    }

    pub(super) fn is_one(&self) -> bool {
        self.integer().is_some_and(BitInt::is_one)
    }

    pub(super) fn is_all_ones(&self) -> bool {
        self.integer().is_some_and(BitInt::is_all_ones)
    }

    pub(super) fn integer(&self) -> Option<&BitInt> {
        if let Self::Integer(bits) = self { Some(bits) } else { None }
    }
}

/// Whether the function around `value` states a float model in which a subnormal operand may count as zero.
fn may_flush_subnormals(value: Value<'_>) -> bool {
    let keeps_them =
        |mode: &Attribute| matches!(mode.as_text().map(|text| text.as_bytes()), Some(b"ieee" | b"ieee,ieee"));
    let may_flush = |outer| {
        let keys = ["denormal-fp-math", "denormal-fp-math-f32", "denormal_fpenv"];
        keys.into_iter().any(|key| attribute_value(outer, key).is_some_and(|mode| !keeps_them(&mode)))
    };
    let Some(holder) = value.block().and_then(|block| block.parent()) else { return false };
    may_flush(holder) || holder.ancestors().any(may_flush)
}

/// The one form that folds use for `constant` as a `ty`: a number is an attribute of that very type.
pub(super) fn normalized(constant: &Attribute, ty: Type) -> Attribute {
    if constant.is::<Zero>() {
        return zero(ty);
    }
    let other_width = ty.integer_width().filter(|_| constant.ty() != Some(ty));
    let bits = other_width.and_then(|width| integer_bits(constant, width));
    bits.map_or_else(|| constant.clone(), |bits| Attribute::from_bits(ty, bits))
}

/// The constant of type `ty` whose bits are all zero.
pub(super) fn zero(ty: Type) -> Attribute {
    match ty.float_format() {
        Some(format) => Float::from_bits(format, 0).into(),
        None if ty.is_integer() => Attribute::integer(ty, 0),
        None => Attribute::new(Zero),
    }
}

pub(super) fn poison() -> Attribute {
    Attribute::new(Poison)
}

pub(super) fn undef() -> Attribute {
    Attribute::new(Undef)
}

pub(super) fn integer(bits: BitInt) -> Attribute {
    Attribute::from_bits(Type::integer(bits.width()), bits)
}

/// The integer that a constant op says `value` is.
pub(super) fn integer_of(value: Value<'_>) -> Option<BitInt> {
    if let Operand::Integer(bits) = Operand::of(value, Known::new()) { Some(bits) } else { None }
}

pub(super) fn build_integer(b: &mut Builder<'_>, bits: BitInt) -> ValueId {
    build_constant(b, Type::integer(bits.width()), &integer(bits))
}

impl<'a> Fold<'a> for ops::Constant<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        Some(normalized(self.value(), self.result().ty()).into())
    }
}

macro_rules! plain_constants {
    ($($op:ident)*) => {$(
        impl<'a> Fold<'a> for ops::$op<'a> {
            fn fold(&self, _: Known<'_>) -> Option<Folded> {
                Some(normalized(&ops::constant_of(self.result())?, self.result().ty()).into())
            }
        }
    )*};
}
plain_constants!(Zero Undef Poison NoneToken AddressOf);
