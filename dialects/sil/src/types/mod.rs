//! The types of the `sil` dialect.
//!
//! Swift's `Builtin.IntN`, `Builtin.Word` and `Builtin.FPIEEEN` are the builtin `iN`, `index` and `fN`. A type is
//! *lowered* where it is that of a value, and *formal*, as in source, in a declaration or a generic argument.
//!
//! ```
//! use isogloss_ir::Type;
//! use isogloss_sil::types::{self, Convention, FunctionType, Generics};
//!
//! let t = types::parameter(0);
//! let identity = FunctionType::thin([Convention::In.of(t)], [Convention::Out.of(t)]).with_generics(Generics::new(1));
//! let of_integers = identity.instantiate(&[Type::i64()])?;
//! assert!(of_integers.arguments().all(|slot| slot.value_type() == types::address(Type::i64())));
//! # Ok::<(), isogloss_ir::Invalid>(())
//! ```

mod compare;
mod differentiable;
mod function;
mod function_text;
mod generics;
mod kinds;
mod substitute;

pub use compare::may_equal;
pub(crate) use compare::{is_wildcard, slots_may_equal};
pub use differentiable::Differentiability;
pub use function::{Convention, Coroutine, FunctionType, Representation, Slot};
pub use generics::{Generics, Relation, Requirement};
use isogloss_ir::{Identifier, Invalid, Part, Registry, Type, TypeDef, type_constraint};
pub use kinds::*;
pub use substitute::substitute;
pub(crate) use substitute::{Level, Substitution};

/// The most bytes that the text of a type may have, if the type is read from Swift's text or made by substitution.
pub const SIZE_LIMIT: usize = 1 << 20;

pub(crate) fn register(registry: &mut Registry) {
    registry.ty::<AddressType>().ty::<BoxType>().ty::<BuiltinType>().ty::<DynamicSelfType>().ty::<ExistentialType>();
    registry.ty::<ExpansionType>().ty::<FunctionType>().ty::<MemberType>().ty::<MetatypeType>().ty::<MoveOnlyType>();
    registry.ty::<NamedType>().ty::<OpaqueResultType>().ty::<OpenedType>().ty::<OptionalType>().ty::<PackType>();
    registry.ty::<ParameterType>().ty::<StorageType>().ty::<TupleType>().ty::<UnknownType>().ty::<ValueType>();
}

/// Makes the type with `payload`, or tells why that is invalid or too large.
pub(crate) fn make(payload: impl TypeDef) -> Result<Type, Invalid> {
    let ty = Type::try_new(payload)?;
    let why = || format!("the size of this type goes past the limit of {SIZE_LIMIT} bytes");
    Invalid::unless(ty.expanded_size() <= SIZE_LIMIT, why)?;
    Ok(ty)
}

/// The types directly inside `ty`.
pub(crate) fn parts(ty: Type) -> Vec<Type> {
    let mut parts = Vec::new();
    ty.visit_parts(|part| {
        if let Part::Type(inner) = part {
            parts.push(inner);
        }
    });
    parts
}

/// The address of a `pointee`.
#[track_caller]
pub fn address(pointee: Type) -> Type {
    Type::new(AddressType::new(pointee))
}

/// What the address `ty` points to. An unknown type may be an address, and then points to an unknown type.
pub fn pointee(ty: Type) -> Option<Type> {
    ty.get().map(AddressType::pointee).or(ty.is::<UnknownType>().then_some(ty))
}

/// What `ty` points to if it is an address, and otherwise `ty`.
pub fn object(ty: Type) -> Type {
    pointee(ty).unwrap_or(ty)
}

/// The struct, enum or class `name`, which has no generic parameters.
pub fn named(name: &str) -> Type {
    Type::new(NamedType::new(name.into(), Vec::new()))
}

/// Swift's `Builtin.name`, for a type that is not an integer or float.
pub fn builtin(name: &str) -> Type {
    Type::new(BuiltinType::new(name.into()))
}

/// A tuple without labels.
#[track_caller]
pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Type {
    Type::new(TupleType::of(elements))
}

/// The empty tuple.
pub fn unit() -> Type {
    tuple([])
}

/// Swift's `Optional` of `wrapped`.
#[track_caller]
pub fn optional(wrapped: Type) -> Type {
    Type::new(OptionalType::new(wrapped, false))
}

/// The generic parameter at `index`.
pub fn parameter(index: u32) -> Type {
    Type::new(ParameterType::new(index))
}

/// A type of which nothing is known.
pub fn unknown() -> Type {
    Type::new(UnknownType::new(None::<Identifier>))
}

/// The unknown type that takes the place of one which a substitution would make too large. A rule that needs the real
/// type reports that it cannot be checked.
pub(crate) fn oversized() -> Type {
    Type::new(UnknownType::new(Some(Identifier::new("past the limits on types"))))
}

pub(crate) fn is_builtin(ty: Type, name: &str) -> bool {
    ty.get().is_some_and(|builtin: &BuiltinType| builtin.name().as_str() == name)
}

/// `ty` without any `@moveOnly` and dynamic `Self` around it. Those do not change how a value is represented.
pub(crate) fn strip_wrappers(mut ty: Type) -> Type {
    while let Some(inner) = ty.get().map(MoveOnlyType::wrapped).or_else(|| ty.get().map(DynamicSelfType::class)) {
        ty = inner;
    }
    ty
}

/// The `T` of the associated type `T.A.B`. Any other type is its own root.
pub(crate) fn member_root(mut ty: Type) -> Type {
    while let Some(member) = ty.get::<MemberType>() {
        ty = member.base();
    }
    ty
}

/// Whether the types inside `ty` are lowered if `ty` is. Those inside any other type, such as generic arguments, are
/// formal.
pub(crate) fn has_lowered_parts(ty: Type) -> bool {
    ty.is::<AddressType>()
        || ty.is::<TupleType>()
        || ty.is::<OptionalType>()
        || ty.is::<MoveOnlyType>()
        || ty.is::<StorageType>()
        || ty.is::<BoxType>()
}

/// Whether `ty` passes `test`, or is too little known to tell.
fn may_be(ty: Type, test: impl FnOnce(Type) -> bool) -> bool {
    // An associated type of a concrete type is left unresolved where no operand is printed with its type.
    let is_unresolved = ty.get().is_some_and(|it: &MemberType| !it.base().is::<ParameterType>());
    ty.is::<UnknownType>() || is_unresolved || test(strip_wrappers(ty))
}

type_constraint! {
    /// Any type but an address.
    pub Object = "an object", |ty| !ty.is::<AddressType>();
    /// An address.
    pub Address = "an address", |ty| pointee(ty).is_some();
    /// `iN` or `index`.
    pub Integer = "a builtin integer", |ty| may_be(ty, |ty| ty.is_signless_integer() || ty.is_index());
    /// `i1`
    pub Condition = "i1", |ty| may_be(ty, Type::is_bool);
    /// `!sil.builtin<RawPointer>`
    pub RawPointer = "a raw pointer", |ty| may_be(ty, |ty| is_builtin(ty, "RawPointer"));
    /// A lowered function.
    pub Function = "a function", |ty| may_be(ty, |ty| ty.get().is_some_and(FunctionType::is_lowered));
    /// A metatype, existential or not.
    pub Metatype = "a metatype", |ty| may_be(ty, Type::is::<MetatypeType>);
    /// A box.
    pub AnyBox = "a box", |ty| may_be(ty, Type::is::<BoxType>);
}
