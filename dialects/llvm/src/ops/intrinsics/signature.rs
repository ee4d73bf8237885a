//! The terms in which the [table](super::table) describes an intrinsic.

use isogloss_ir::constraints::{AnyType, SignlessInteger};
use isogloss_ir::define::{TypeConstraint, TypeSet};
use isogloss_ir::{Op, Type, Verdict};

use crate::types::{self, AnyValue, PointerType, TokenType, pointer, scalar};

/// The types that an operand or a result may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Types {
    /// Any type, also one of another dialect.
    Anything,
    /// Any type of LLVM.
    Any,
    /// The signless integer of this width.
    Bits(u32),
    Integer,
    /// An integer or a vector of them. The other plurals are alike.
    Integers,
    IntegerVector,
    Float,
    Floats,
    FloatVector,
    Pointer,
    /// A pointer into address space 0.
    PlainPointer,
    Pointers,
    PointerVector,
    Vector,
    /// A vector of `i1`.
    Mask,
    Token,
}

impl Types {
    pub(super) fn to_set(self) -> TypeSet {
        let vector_of = |summary, accepts: fn(Type) -> bool| {
            TypeSet::new(summary, move |ty| types::Vector::accepts(ty) && accepts(scalar(ty)))
        };
        match self {
            Self::Anything => TypeSet::of::<AnyType>(),
            Self::Any => TypeSet::of::<AnyValue>(),
            Self::Bits(width) => TypeSet::exactly(Type::integer(width)),
            Self::Integer => TypeSet::of::<SignlessInteger>(),
            Self::Integers => TypeSet::of::<types::Integers>(),
            Self::IntegerVector => vector_of("a vector of signless integers", Type::is_signless_integer),
            Self::Float => TypeSet::new("an LLVM float", |ty| types::Floats::accepts(ty) && scalar(ty) == ty),
            Self::Floats => TypeSet::of::<types::Floats>(),
            Self::FloatVector => vector_of("a vector of floats", types::Floats::accepts),
            Self::Pointer => TypeSet::of::<PointerType>(),
            Self::PlainPointer => TypeSet::exactly(pointer(0)),
            Self::Pointers => TypeSet::of::<types::Pointers>(),
            Self::PointerVector => vector_of("a vector of LLVM pointers", |ty| ty.is::<PointerType>()),
            Self::Vector => TypeSet::of::<types::Vector>(),
            Self::Mask => vector_of("a vector of i1", |ty| ty == Type::i1()),
            Self::Token => TypeSet::of_exact::<TokenType>(),
        }
    }
}

/// An argument of the call in LLVM IR, and the field of the op that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Argument {
    /// An operand.
    Value(&'static str, Types),
    /// The operand `pass_thru`: the lanes of the result that are masked off. Without it they are poison.
    PassThrough,
    /// A property: a constant integer of this width.
    Immediate(&'static str, u32),
    /// The property `len`: a constant integer of any width.
    ImmediateLength,
    /// The property `prob`: a constant `f64`.
    Probability,
    /// The property `roundingmode`, which is metadata in LLVM IR.
    Rounding,
    /// The property `fpExceptionBehavior`, which is metadata in LLVM IR.
    Exceptions,
}

impl Argument {
    /// The name of the property, if it is one.
    pub(crate) fn property(self) -> Option<&'static str> {
        match self {
            Self::Value(..) | Self::PassThrough => None,
            Self::Immediate(name, _) => Some(name),
            Self::ImmediateLength => Some("len"),
            Self::Probability => Some("prob"),
            Self::Rounding => Some("roundingmode"),
            Self::Exceptions => Some("fpExceptionBehavior"),
        }
    }
}

/// A type that LLVM appends to the name of an intrinsic, as in `llvm.memcpy.p0.p0.i64`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Overload {
    /// That of the result.
    Returned,
    /// That of this field of the result.
    Field(usize),
    /// That of the argument at this position of the call.
    Passed(usize),
}

/// What an intrinsic does besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Effects {
    /// Nothing, for any operands.
    Pure,
    /// Nothing, but its behaviour may be undefined, so it cannot be run where it was not.
    MayBeUndefined,
    /// It reads through the operand at this position.
    Reads(usize),
    /// It writes through the operand at this position.
    Writes(usize),
    /// It reads through its second operand, and writes through its first.
    Copies,
    /// Anything.
    Unknown,
}

/// Fields that an op has besides its arguments and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Extra {
    /// `fastmathFlags`
    FastMath,
    /// `arg_attrs` and `res_attrs`
    ValueAttributes,
    /// The metadata of an access to memory, such as `tbaa`.
    AccessMetadata,
    /// Operand bundles.
    Bundles,
    /// `alignment`, which is the attribute `align` of the argument at this position.
    Alignment(usize),
    /// `nontemporal`
    NonTemporal,
}

/// All that the intrinsics of one family share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Signature {
    pub(crate) arguments: &'static [Argument],
    /// The type of the result, which is called `res`.
    pub(crate) result: Option<Types>,
    pub(crate) overloads: &'static [Overload],
    pub(crate) effects: Effects,
    pub(crate) extras: &'static [Extra],
    /// Each is a set of fields that have one type.
    pub(super) same_types: &'static [&'static [&'static str]],
    /// Empty if the op has only the generic form.
    pub(super) syntax: &'static str,
    pub(super) verify: Option<fn(Op<'_>) -> Verdict>,
}

impl Signature {
    /// An intrinsic with these arguments, no result and unknown effects.
    pub(super) const fn takes(arguments: &'static [Argument]) -> Self {
        let effects = Effects::Unknown;
        Self {
            arguments,
            result: None,
            overloads: &[],
            effects,
            extras: &[],
            same_types: &[],
            syntax: "",
            verify: None,
        }
    }

    pub(super) const fn gives(self, result: Types) -> Self {
        Self { result: Some(result), ..self }
    }

    pub(super) const fn named_by(self, overloads: &'static [Overload]) -> Self {
        Self { overloads, ..self }
    }

    pub(super) const fn effects(self, effects: Effects) -> Self {
        Self { effects, ..self }
    }

    pub(super) const fn pure(self) -> Self {
        self.effects(Effects::Pure)
    }

    pub(super) const fn with(self, extras: &'static [Extra]) -> Self {
        Self { extras, ..self }
    }

    pub(super) const fn same(self, same_types: &'static [&'static [&'static str]]) -> Self {
        Self { same_types, ..self }
    }

    pub(super) const fn syntax(self, syntax: &'static str) -> Self {
        Self { syntax, ..self }
    }

    pub(super) const fn verify(self, check: fn(Op<'_>) -> Verdict) -> Self {
        Self { verify: Some(check), ..self }
    }
}

/// Intrinsics with one signature.
pub(super) struct Family {
    /// What follows `llvm.intr.` in their names, with spaces between them.
    pub(super) names: &'static str,
    /// What they do, for the reference page.
    pub(super) doc: &'static str,
    pub(super) signature: Signature,
}

impl Signature {
    /// Whether it heeds the floating-point environment. A call of it is `strictfp`, unless it states its attributes.
    pub(crate) fn is_constrained(&self) -> bool {
        self.arguments.iter().any(|argument| matches!(argument, Argument::Exceptions))
    }
}
