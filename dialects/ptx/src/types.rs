//! The types of the `ptx` dialect, and how PTX's own map to builtin ones.

use std::sync::LazyLock;

use isogloss_ir::types::{IntegerType, Signedness, VectorType};
use isogloss_ir::{FloatFormat, Type, enumeration, type_constraint, type_def};

/// The carry flag, as an instruction with `.cc` leaves it. Only the latest one can be read.
#[type_def("ptx.carry")]
pub struct CarryType;

/// Stands for a parameter in `.param` space, or for a variable that a function declares.
#[type_def("ptx.variable")]
pub struct VariableType;

pub(crate) fn carry() -> Type {
    static CARRY: LazyLock<Type> = LazyLock::new(|| Type::new(CarryType));
    *CARRY
}

pub(crate) fn variable() -> Type {
    static VARIABLE: LazyLock<Type> = LazyLock::new(|| Type::new(VariableType));
    *VARIABLE
}

type_constraint! {
    /// The type of a register.
    pub Register = "the type of a register", |ty| Scalar::of(ty).is_some();
    /// What a register or the carry flag holds.
    pub State = "the type of a register, or the carry flag", |ty| Scalar::of(ty).is_some() || ty == carry();
    /// What an instruction can name as a source.
    pub Source = "the type of a register, or a variable", |ty| Scalar::of(ty).is_some() || ty == variable();
}

/// One of PTX's types.
///
/// ```
/// use isogloss_ptx::types::Scalar;
///
/// assert_eq!(Scalar::U32.register_type().unwrap().to_string(), "ui32");
/// assert_eq!(Scalar::of(isogloss_ir::Type::i64()), Some(Scalar::B64));
/// assert_eq!(Scalar::Bf16.register_type(), None);
/// ```
#[enumeration(i32)]
#[non_exhaustive]
pub enum Scalar {
    Pred,
    B8,
    B16,
    B32,
    B64,
    B128,
    U8,
    U16,
    U32,
    U64,
    S8,
    S16,
    S32,
    S64,
    F16,
    F16x2,
    F32,
    F64,
    Texref,
    Samplerref,
    Surfref,
    B1,
    B1024,
    U2,
    S2,
    U4,
    S4,
    U16x2,
    S16x2,
    Bf16,
    Bf16x2,
    Tf32,
    F32x2,
    E4m3,
    E5m2,
    E3m2,
    E2m3,
    E2m1,
    Ue8m0,
    Ue4m3,
    E4m3x2,
    E5m2x2,
    E3m2x2,
    E2m3x2,
    E2m1x2,
    Ue8m0x2,
    E4m3x4,
    E5m2x4,
    E3m2x4,
    E2m3x4,
    E2m1x4,
    B8x16,
    B6x16P32,
    B4x16P64,
    B2,
    B4,
    U8x4,
    S8x4,
    Ue5m3x2,
    S2f6x2,
    Ue8m0x4,
    E2m1p4x4,
}

/// What the bits of a [`Scalar`] mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Predicate,
    Bits,
    Integer,
    Float,
    Opaque,
    /// A format that only instructions name. Its values are held in untyped registers.
    Format,
}

/// The builtin type for each type that a register can have. It is searched linearly, so the common ones come first.
static REGISTER_TYPES: LazyLock<[(Scalar, Type); 18]> = LazyLock::new(|| {
    use Scalar::*;
    [B32, B64, F32, Pred, U32, U64, S32, S64, F64, B16, U16, S16, F16, F16x2, B8, U8, S8, B128].map(|scalar| {
        let integer = |signedness| Type::new(IntegerType::new(scalar.width(), signedness));
        let ty = match scalar {
            U8 | U16 | U32 | U64 => integer(Signedness::Unsigned),
            S8 | S16 | S32 | S64 => integer(Signedness::Signed),
            F16 => Type::float(FloatFormat::F16),
            F32 => Type::f32(),
            F64 => Type::f64(),
            F16x2 => Type::new(VectorType::new([2u64], Type::float(FloatFormat::F16))),
            _ => Type::integer(scalar.width()),
        };
        (scalar, ty)
    })
});

impl Scalar {
    /// The PTX type of a register that holds values of `ty`. `None` if no register can.
    pub fn of(ty: Type) -> Option<Self> {
        REGISTER_TYPES.iter().find(|(_, known)| *known == ty).map(|&(scalar, _)| scalar)
    }

    /// The builtin type of the values in a register of this type. `None` if no register can have it.
    pub fn register_type(self) -> Option<Type> {
        REGISTER_TYPES.iter().find(|(known, _)| *known == self).map(|&(_, ty)| ty)
    }

    /// Its width in bits.
    pub fn width(self) -> u32 {
        use Scalar::*;
        match self {
            Pred | B1 => 1,
            B2 | U2 | S2 => 2,
            B4 | U4 | S4 | E2m1 => 4,
            B8 | U8 | S8 | E4m3 | E5m2 | E3m2 | E2m3 | Ue8m0 | Ue4m3 | E2m1x2 => 8,
            B16 | U16 | S16 | F16 | Bf16 | E4m3x2 | E5m2x2 | E3m2x2 | E2m3x2 | Ue8m0x2 | E2m1x4 => 16,
            Ue5m3x2 | S2f6x2 => 16,
            B32 | U32 | S32 | F32 | F16x2 | U16x2 | S16x2 | Bf16x2 | Tf32 | E4m3x4 | E5m2x4 | E3m2x4 | E2m3x4 => 32,
            U8x4 | S8x4 | Ue8m0x4 | E2m1p4x4 => 32,
            B64 | U64 | S64 | F64 | F32x2 | Texref | Samplerref | Surfref => 64,
            B128 | B8x16 | B6x16P32 | B4x16P64 => 128,
            B1024 => 1024,
        }
    }

    pub(crate) fn class(self) -> Class {
        use Scalar::*;
        match self {
            Pred => Class::Predicate,
            B8 | B16 | B32 | B64 | B128 => Class::Bits,
            U8 | U16 | U32 | U64 | S8 | S16 | S32 | S64 => Class::Integer,
            F16 | F16x2 | F32 | F64 => Class::Float,
            Texref | Samplerref | Surfref => Class::Opaque,
            _ => Class::Format,
        }
    }

    /// Whether a register declared as `held` can be an operand of this type.
    pub(crate) fn takes(self, held: Self) -> bool {
        self.width() == held.width() && self.takes_kind(held)
    }

    /// Like [`Self::takes`], but the register may be wider, as in `ld`, `st` and `cvt`.
    pub(crate) fn takes_wider(self, held: Self) -> bool {
        let may_widen = !matches!(self.class(), Class::Predicate | Class::Format);
        self.takes(held) || may_widen && held.width() > self.width() && self.takes_kind(held)
    }

    /// Whether the two types are compatible apart from their widths. Untyped bits go with anything but a predicate.
    fn takes_kind(self, held: Self) -> bool {
        match (self.class(), held.class()) {
            (Class::Predicate, _) | (_, Class::Predicate) => self == held,
            (Class::Bits, _) | (_, Class::Bits) | (Class::Integer, Class::Integer) => true,
            _ if held == Self::F16x2 && self.class() == Class::Integer => true,
            _ => self == held,
        }
    }
}
