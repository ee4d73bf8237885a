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
use crate::values::attributes::{Distinct, ResourceElements};
use crate::values::opaque::Spelling;
use crate::values::{AttrDef, Attribute, Location, SymbolRef, Type, TypeDef};

/// The Rust value inside a [`Type`] or an [`Attribute`].
///
/// [`type_def`](crate::type_def) and [`attr_def`](crate::attr_def) implement it from a declaration.
pub trait Payload: Eq + Hash + Debug + Send + Sync + 'static {
    /// Prints the whole spelling, such as `tensor<4xf32>` or `!mach.reg`.
    fn print(&self, p: &mut Printer<'_>);

    /// Shows `visit` each type, attribute, location and symbol reference directly inside, in the order of printing.
    fn visit_parts(&self, _visit: &mut dyn FnMut(Part<'_>)) {}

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

/// Facts about a whole tree of parts, kept at its root so that nobody has to walk it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Footprint {
    /// About how many bytes it prints as with every alias expanded.
    pub(crate) size: u32,
    depth: u16,
    /// Whether its text depends on the file around it: aliases, distinct numbers, resources.
    pub(crate) needs_state: bool,
    /// Whether there is a symbol reference in it.
    pub(crate) names_symbols: bool,
}

impl Footprint {
    pub(crate) const LEAF: Self = Self { size: 4, depth: 0, needs_state: false, names_symbols: false };

    /// That of a file position, which may print by an alias.
    pub(crate) const POSITION: Self = Self { size: 32, depth: 0, needs_state: true, names_symbols: false };

    pub(crate) fn enclosing(parts: impl FnOnce(&mut dyn FnMut(Part<'_>)), own_size: usize) -> Result<Self, Invalid> {
        let mut whole = Self::LEAF.grown(own_size);
        parts(&mut |part| {
            let part = part.footprint();
            whole = whole.above(part).grown(part.size as usize);
            whole.needs_state |= part.needs_state;
        });
        whole.within_limit()
    }

    /// That of `payload`, if it keeps the nesting limit and its own rules.
    pub(crate) fn of_valid(payload: &dyn Erased) -> Result<Self, Invalid> {
        let mut whole = Self::enclosing(|visit| payload.visit_parts(visit), payload.text_size())?;
        payload.verify()?;
        whole.needs_state |= payload.alias().is_some() || payload.is::<Distinct>() || payload.is::<ResourceElements>();
        whole.names_symbols |= payload.is::<SymbolRef>();
        Spelling::of(payload).map_or(Ok(whole), |spelling| spelling.extend(whole))
    }

    pub(crate) fn above(self, part: Self) -> Self {
        let names_symbols = self.names_symbols || part.names_symbols;
        Self { depth: self.depth.max(part.depth + 1), names_symbols, ..self }
    }

    pub(crate) fn within_limit(self) -> Result<Self, Invalid> {
        if usize::from(self.depth) > NESTING_LIMIT { Err(Invalid::TooDeep) } else { Ok(self) }
    }

    pub(crate) fn needing_state(self) -> Self {
        Self { needs_state: true, ..self }
    }

    pub(crate) fn naming_symbols(self) -> Self {
        Self { names_symbols: true, ..self }
    }

    fn grown(self, bytes: usize) -> Self {
        Self { size: self.size.saturating_add(bytes.try_into().unwrap_or(u32::MAX)), ..self }
    }
}

pub(crate) fn hash_of<T: Hash + 'static>(value: &T) -> u64 {
    FxBuildHasher.hash_one((TypeId::of::<T>(), value))
}

/// A [`Payload`] whose Rust type is forgotten.
pub(crate) trait Erased: DowncastSync {
    fn print(&self, p: &mut Printer<'_>);
    fn visit_parts(&self, visit: &mut dyn FnMut(Part<'_>));
    fn verify(&self) -> Result<(), Invalid>;
    fn alias(&self) -> Option<&str>;
    fn text_size(&self) -> usize;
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

    fn equals(&self, other: &dyn Erased) -> bool {
        other.downcast_ref() == Some(self)
    }
}

pub(crate) trait ErasedType: Erased {
    fn can_be_element(&self) -> bool;
}

impl<T: TypeDef> ErasedType for T {
    fn can_be_element(&self) -> bool {
        TypeDef::can_be_element(self)
    }
}

pub(crate) trait ErasedAttribute: Erased {
    fn ty(&self) -> Option<Type>;
}

impl<T: AttrDef> ErasedAttribute for T {
    fn ty(&self) -> Option<Type> {
        AttrDef::ty(self)
    }
}
