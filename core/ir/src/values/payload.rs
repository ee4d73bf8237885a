//! What types and attributes have in common: an immutable Rust value that says what they are.

use std::any::TypeId;
use std::convert::Infallible;
use std::fmt::{self, Debug};
use std::hash::{BuildHasher, Hash};

use downcast_rs::{DowncastSync, impl_downcast};
use rustc_hash::FxBuildHasher;

use crate::Printer;
use crate::support::NESTING_LIMIT;
use crate::support::message::abridged;
use crate::values::footprint::Footprint;
use crate::values::{AttrDef, Attribute, Location, NewParts, PayloadInterface, SymbolRef, Type, TypeDef};

/// The Rust value inside a [`Type`] or an [`Attribute`].
///
/// [`type_def`](crate::type_def) and [`attr_def`](crate::attr_def) implement it from a declaration.
pub trait Payload: Sized + Eq + Hash + Debug + Send + Sync + 'static {
    /// Prints the whole spelling, such as `tensor<4xf32>` or `!mach.reg`.
    fn print(&self, p: &mut Printer<'_>);

    /// Shows `visit` each type, attribute, location and symbol reference directly inside, in the order of printing.
    fn visit_parts(&self, _visit: &mut dyn FnMut(Part<'_>)) {}

    /// A copy in which `new` has replaced each part that [`visit_parts`](Self::visit_parts) shows. By default there is
    /// none, and [`Type::replace_parts`] gives an error.
    fn replace_parts(&self, _new: &mut NewParts) -> Option<Self> {
        None
    }

    /// The [interfaces](Type::interface) that every value of this Rust type has.
    fn interfaces() -> &'static [PayloadInterface] {
        &[]
    }

    /// Those of this value. They differ only where one Rust type stands for many kinds that are defined at run time.
    #[doc(hidden)]
    fn interfaces_of_value(&self) -> &'static [PayloadInterface] {
        Self::interfaces()
    }

    /// Checks the rules that every value must keep. No type or attribute is made from a value that breaks them.
    fn verify(&self) -> Result<(), Invalid> {
        Ok(())
    }

    /// A stem, such as `map`, if the printer should define an alias for this value at the top of the file.
    fn alias(&self) -> Option<&str> {
        None
    }

    /// About how many bytes its own data takes to print, if that can be large. The expansion limit counts them.
    fn text_size(&self) -> usize {
        0
    }
}

/// Something nested in a type or attribute.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Part<'a> {
    /// A type.
    Type(Type),
    /// An attribute.
    Attribute(&'a Attribute),
    /// A location.
    Location(&'a Location),
    /// A reference to a symbol that is not held as an attribute. It keeps the symbol alive.
    Symbol(&'a SymbolRef),
}

impl Part<'_> {
    #[inline]
    pub(crate) fn footprint(self) -> Footprint {
        match self {
            Part::Type(ty) => ty.footprint(),
            Part::Attribute(attribute) => attribute.footprint(),
            Part::Location(location) => location.footprint(),
            Part::Symbol(_) => Footprint::LEAF.naming_symbols(),
        }
    }
}

/// Why a type, attribute or location cannot be made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Invalid {
    /// It would nest deeper than [`NESTING_LIMIT`].
    TooDeep,
    /// It breaks the rule that the message states.
    Rule(String),
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooDeep => write!(f, "nesting goes past the limit of {NESTING_LIMIT} levels"),
            Self::Rule(rule) => f.write_str(rule),
        }
    }
}

impl std::error::Error for Invalid {}

impl From<Infallible> for Invalid {
    fn from(never: Infallible) -> Self {
        match never {}
    }
}

impl Invalid {
    /// A broken rule.
    #[cold]
    pub fn rule(message: impl fmt::Display) -> Self {
        Self::Rule(abridged(message))
    }

    /// `Ok` if `holds`, else the broken rule that `message` states.
    #[inline]
    pub fn unless<M: fmt::Display>(holds: bool, message: impl FnOnce() -> M) -> Result<(), Self> {
        if holds {
            return Ok(());
        }
        Err(Self::rule(message()))
    }
}

/// A hash of `value` and of its Rust type, so that equal fields of different payloads do not collide.
pub(crate) fn hash_of<T: Hash + 'static>(value: &T) -> u64 {
    FxBuildHasher.hash_one((TypeId::of::<T>(), value))
}

/// A [`Payload`] as a trait object. `Payload` itself cannot be one, because it requires `Sized`, `Eq` and `Hash`.
pub(crate) trait Erased: DowncastSync {
    fn print(&self, p: &mut Printer<'_>);
    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>));
    fn verify(&self) -> Result<(), Invalid>;
    fn alias(&self) -> Option<&str>;
    fn text_size(&self) -> usize;
    fn interfaces(&self) -> &'static [PayloadInterface];
    fn equals(&self, other: &dyn Erased) -> bool;
}
impl_downcast!(sync Erased);

impl<T: Payload> Erased for T {
    fn print(&self, p: &mut Printer<'_>) {
        Payload::print(self, p);
    }

    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>)) {
        Payload::visit_parts(self, visit);
    }

    fn verify(&self) -> Result<(), Invalid> {
        Payload::verify(self)
    }

    fn alias(&self) -> Option<&str> {
        Payload::alias(self)
    }

    fn text_size(&self) -> usize {
        Payload::text_size(self)
    }

    fn interfaces(&self) -> &'static [PayloadInterface] {
        self.interfaces_of_value()
    }

    fn equals(&self, other: &dyn Erased) -> bool {
        other.downcast_ref() == Some(self)
    }
}

/// A [`TypeDef`] as a trait object.
pub(crate) trait ErasedType: Erased {
    fn can_be_element(&self) -> bool;
    fn hash_code(&self) -> u64;
    fn by_name(&self) -> Option<Box<dyn ErasedType>>;
    /// `None` if the payload cannot take all of `new`.
    fn rebuild(&self, new: &mut NewParts) -> Option<Result<Type, Invalid>>;
}

impl<T: TypeDef> ErasedType for T {
    fn can_be_element(&self) -> bool {
        TypeDef::can_be_element(self)
    }

    fn hash_code(&self) -> u64 {
        hash_of(self)
    }

    fn by_name(&self) -> Option<Box<dyn ErasedType>> {
        Some(Box::new(TypeDef::by_name(self)?))
    }

    fn rebuild(&self, new: &mut NewParts) -> Option<Result<Type, Invalid>> {
        let copy = self.replace_parts(new);
        new.completed(copy).map(Type::try_new)
    }
}

/// An [`AttrDef`] as a trait object.
pub(crate) trait ErasedAttribute: Erased {
    fn ty(&self) -> Option<Type>;
    fn dialect(&self) -> Option<&str>;
    /// `None` if the payload cannot take all of `new`.
    fn rebuild(&self, new: &mut NewParts) -> Option<Result<Attribute, Invalid>>;
}

impl<T: AttrDef> ErasedAttribute for T {
    fn ty(&self) -> Option<Type> {
        AttrDef::ty(self)
    }

    fn dialect(&self) -> Option<&str> {
        AttrDef::dialect(self)
    }

    fn rebuild(&self, new: &mut NewParts) -> Option<Result<Attribute, Invalid>> {
        let copy = self.replace_parts(new);
        new.completed(copy).map(Attribute::try_new)
    }
}
