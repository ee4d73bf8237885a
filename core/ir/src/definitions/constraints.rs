//! Sets of types for the operands and results of declared ops. [`type_constraint!`](crate::type_constraint) adds more.

use std::marker::PhantomData;

use crate::definitions::define::{ExactType, TypeConstraint};
use crate::values::Type;
use crate::values::types::{FunctionType, MemRefType, TensorType, VectorType};

/// Declares a [`TypeConstraint`]: a name, the words that can follow "must be", and a test.
///
/// ```
/// isogloss_ir::type_constraint! {
///     /// An integer that fits a register.
///     pub Word = "an integer of at most 64 bits", |ty| ty.integer_width().is_some_and(|width| width <= 64);
/// }
/// ```
#[macro_export]
macro_rules! type_constraint {
    ($($(#[$attribute:meta])* $visibility:vis $name:ident = $summary:literal, |$ty:pat_param| $accepts:expr;)*) => {$(
        $(#[$attribute])*
        #[derive(Debug)]
        $visibility enum $name {}

        impl $crate::define::TypeConstraint for $name {
            fn summary() -> ::std::string::String {
                ::std::string::String::from($summary)
            }

            #[inline]
            fn accepts($ty: $crate::Type) -> bool {
                $accepts
            }
        }
    )*};
}

type_constraint! {
    /// Every type.
    pub AnyType = "of any type", |_| true;
    /// `iN`, `siN` or `uiN`.
    pub AnyInteger = "an integer", |ty| ty.is_integer();
    /// `iN`
    pub SignlessInteger = "a signless integer", |ty| ty.is_signless_integer();
    /// `iN` or `index`.
    pub SignlessIntegerOrIndex = "a signless integer or index", |ty| ty.is_signless_integer() || ty.is_index();
    /// A float of any format.
    pub AnyFloat = "a float", |ty| ty.is_float();
    /// A function type.
    pub AnyFunction = "a function", |ty| ty.is::<FunctionType>();
    /// A vector.
    pub AnyVector = "a vector", |ty| ty.is::<VectorType>();
    /// A tensor, ranked or not.
    pub AnyTensor = "a tensor", |ty| ty.is::<TensorType>();
    /// A tensor of known rank.
    pub RankedTensor = "a ranked tensor", |ty| ty.is::<TensorType>() && ty.shape().is_some();
    /// A memref, ranked or not.
    pub AnyMemRef = "a memref", |ty| ty.is::<MemRefType>();
}

macro_rules! exact {
    ($($name:ident = $ty:ident $summary:literal;)*) => {$(
        type_constraint! {
            #[doc = concat!("`", $summary, "`")]
            pub $name = $summary, |ty| ty == Type::$ty();
        }

        impl ExactType for $name {
            #[inline]
            fn ty() -> Type {
                Type::$ty()
            }
        }
    )*};
}

exact! {
    I1 = i1 "i1";
    I8 = i8 "i8";
    I16 = i16 "i16";
    I32 = i32 "i32";
    I64 = i64 "i64";
    F32 = f32 "f32";
    F64 = f64 "f64";
    Index = index "index";
}

/// A type that meets `C`, or a vector or tensor of such.
#[derive(Debug)]
pub struct Like<C>(PhantomData<C>);

impl<C: TypeConstraint> TypeConstraint for Like<C> {
    fn summary() -> String {
        format!("{}, or a vector or tensor of such", C::summary())
    }

    #[inline]
    fn accepts(ty: Type) -> bool {
        C::accepts(ty) || (C::accepts(ty.element_or_self()) && !ty.is::<MemRefType>())
    }
}

/// A type that meets `A` or `B`.
#[derive(Debug)]
pub struct Or<A, B>(PhantomData<(A, B)>);

impl<A: TypeConstraint, B: TypeConstraint> TypeConstraint for Or<A, B> {
    fn summary() -> String {
        format!("{} or {}", A::summary(), B::summary())
    }

    #[inline]
    fn accepts(ty: Type) -> bool {
        A::accepts(ty) || B::accepts(ty)
    }
}
