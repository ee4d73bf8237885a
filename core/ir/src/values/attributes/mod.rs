//! Attributes, and the payloads of the builtin ones.

mod collections;
mod dense;
mod dense_array;
mod distinct;
mod elements;
pub(crate) mod enumeration;
mod recent;
mod resource;
mod scalar;
mod sharing;
mod strided;
mod text;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

pub use collections::{Array, Dictionary};
pub use dense::{DenseElements, DenseStrings};
pub(crate) use dense::{ElementLayout, static_count};
pub use dense_array::DenseArray;
pub use distinct::Distinct;
pub use elements::{ResourceElements, SparseElements};
pub use resource::{Blob, Resource, ResourceEntry, ResourceOwner, ResourceValue};
pub(crate) use resource::{decode_hex, print_hex};
pub(crate) use scalar::print_integer;
pub use strided::StridedLayout;
pub use text::{SymbolRef, Text, TypedText};

use crate::Printer;
use crate::values::affine::{AffineMap, IntegerSet};
use crate::values::footprint::Footprint;
pub use crate::values::opaque::OpaqueAttribute;
use crate::values::payload::{Erased, ErasedAttribute, hash_of};
use crate::values::{Invalid, Location, Part, Payload, Type};
use enumeration::EnumInfo;

/// A [`Payload`] that can be an [`Attribute`].
pub trait AttrDef: Payload {
    /// The type of the value that it stands for, if it is a typed constant.
    fn ty(&self) -> Option<Type> {
        None
    }

    /// The dialect in its name, unless it is builtin.
    fn dialect(&self) -> Option<&str> {
        None
    }
}

/// A constant attached to an op. Scalars are held inline; anything larger is shared, so cloning is cheap.
///
/// ```
/// use isogloss_ir::attributes::Array;
/// use isogloss_ir::{Attribute, Type};
///
/// let list = Attribute::new(Array::from_iter([Attribute::integer(Type::i8(), 3), "x".into()]));
/// assert_eq!(list.to_string(), r#"[3 : i8, "x"]"#);
/// assert_eq!(list.get::<Array>().unwrap().get(0).unwrap().as_i64(), Some(3));
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Attribute(pub(crate) Repr);

/// How an attribute is stored. The small and frequent kinds are inline, and so need no allocation.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Repr {
    Unit,
    /// The value with its sign extended, whatever the type's signedness.
    Integer(Type, i64),
    /// The bits of a float of up to 64 bits.
    Float(Type, u64),
    Type(Type),
    /// A case or a set of flags of a dialect's enumeration.
    Enum(&'static EnumInfo, u64),
    Shared(Shared),
}

/// Any other attribute, as a payload behind a reference count.
#[derive(Clone)]
pub(crate) struct Shared(Arc<Node<dyn ErasedAttribute>>);

struct Node<P: ?Sized> {
    /// The hash of the payload, stored so that hashing or comparing an attribute seldom looks at its parts.
    hash: u64,
    footprint: Footprint,
    /// The printer's cache of its text.
    text: OnceLock<Box<str>>,
    payload: P,
}

impl Shared {
    /// The cache of its text. An attribute with a single user is printed only once, so it gets none.
    pub(crate) fn text(&self) -> Option<&OnceLock<Box<str>>> {
        (Arc::strong_count(&self.0) > 1).then_some(&self.0.text)
    }
}

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || (self.0.hash == other.0.hash && self.0.payload.equals(&other.0.payload))
    }
}

impl Eq for Shared {}

impl Hash for Shared {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Attribute {
    /// `unit`: an attribute whose presence is all that it says.
    pub const UNIT: Self = Self(Repr::Unit);

    /// The attribute that `payload` describes.
    ///
    /// # Panics
    /// Where [`try_new`](Self::try_new) fails.
    #[track_caller]
    pub fn new(payload: impl AttrDef) -> Self {
        match Self::try_new(payload) {
            Ok(attribute) => attribute,
            Err(why) => panic!("invalid attribute: {why}"),
        }
    }

    /// The attribute that `payload` describes, unless it breaks a rule or nests past the limit.
    pub fn try_new(payload: impl AttrDef) -> Result<Self, Invalid> {
        let hash = hash_of(&payload);
        if let Some(known) = recent::find(hash, &payload) {
            return Ok(Self(Repr::Shared(known)));
        }
        let mut footprint = Footprint::of_valid(&payload)?;
        let is_shared = sharing::is_shared(&payload);
        if is_shared {
            footprint = footprint.shared();
        }
        let node = Shared(Arc::new(Node { hash, footprint, text: OnceLock::new(), payload }));
        recent::remember(&node);
        Ok(Self(Repr::Shared(if is_shared { sharing::intern(node) } else { node })))
    }

    /// The payload, if it is a `T`.
    #[inline]
    pub fn get<T: AttrDef>(&self) -> Option<&T> {
        self.payload()?.downcast_ref()
    }

    /// Whether the payload is a `T`.
    #[inline]
    pub fn is<T: AttrDef>(&self) -> bool {
        self.get::<T>().is_some()
    }

    /// Whether it is `unit`.
    pub fn is_unit(&self) -> bool {
        matches!(self.0, Repr::Unit)
    }

    /// The type that a type attribute holds.
    #[inline]
    pub fn as_type(&self) -> Option<Type> {
        match self.0 {
            Repr::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The type of the value that a typed constant stands for: `i8` for `3 : i8`.
    #[inline]
    pub fn ty(&self) -> Option<Type> {
        match &self.0 {
            Repr::Integer(ty, _) | Repr::Float(ty, _) => Some(*ty),
            Repr::Shared(shared) => shared.0.payload.ty(),
            Repr::Unit | Repr::Type(_) | Repr::Enum(..) => None,
        }
    }

    /// The dialect in its name, whether or not that is loaded: `llvm` for `#llvm.zero`. A builtin attribute has none.
    pub fn dialect(&self) -> Option<&str> {
        match &self.0 {
            Repr::Shared(shared) => shared.0.payload.dialect(),
            Repr::Enum(info, _) => Some(info.name()?.split_once('.')?.0),
            _ => None,
        }
    }

    /// About how many bytes of text it stands for, as the limit on expansion counts them.
    pub fn expanded_size(&self) -> usize {
        self.footprint().size as usize
    }

    /// Whether it holds the elements of a shaped type: `dense`, `sparse` or `dense_resource`.
    pub fn is_elements(&self) -> bool {
        self.is::<DenseElements>()
            || self.is::<DenseStrings>()
            || self.is::<SparseElements>()
            || self.is::<ResourceElements>()
    }

    /// Shows `visit` each type, attribute and location directly inside.
    pub fn visit_parts(&self, mut visit: impl FnMut(Part<'_>)) {
        match &self.0 {
            Repr::Integer(ty, _) | Repr::Float(ty, _) | Repr::Type(ty) => visit(Part::Type(*ty)),
            Repr::Shared(shared) => shared.0.payload.visit_parts(&mut visit),
            Repr::Unit | Repr::Enum(..) => {}
        }
    }

    #[inline]
    pub(crate) fn payload(&self) -> Option<&dyn Erased> {
        match &self.0 {
            Repr::Shared(shared) => Some(&shared.0.payload),
            _ => None,
        }
    }

    pub(crate) fn definition(&self) -> Option<&dyn ErasedAttribute> {
        match &self.0 {
            Repr::Shared(shared) => Some(&shared.0.payload),
            _ => None,
        }
    }

    #[inline]
    pub(crate) fn footprint(&self) -> Footprint {
        match &self.0 {
            Repr::Shared(shared) => shared.0.footprint,
            Repr::Type(ty) => ty.footprint(),
            _ => Footprint::LEAF,
        }
    }
}

/// Whether `attribute` is of the builtin dialect, whose roles are all known.
pub(crate) fn is_builtin(attribute: &Attribute) -> bool {
    let Some(payload) = attribute.payload() else { return !matches!(attribute.0, Repr::Enum(..)) };
    macro_rules! is_any {
        ($($kind:ty),*) => { $(payload.is::<$kind>())||* };
    }
    attribute.is_elements()
        || is_any!(Array, Dictionary, DenseArray, Distinct, StridedLayout, Text, TypedText, SymbolRef)
        || is_any!(AffineMap, IntegerSet, Location, scalar::WideInteger, scalar::WideFloat)
}

/// `From` for the payloads that are valid however they were made: they have no rule, and cannot nest past the limit.
macro_rules! always_valid {
    ($($payload:ty),*) => {$(
        impl From<$payload> for Attribute {
            fn from(payload: $payload) -> Self {
                Self::new(payload)
            }
        }
    )*};
}
always_valid!(Text, SymbolRef, DenseArray, Location);

/// `TryFrom` for the payloads that can be the value of a property and may be invalid.
macro_rules! checked {
    ($($payload:ty),*) => {$(
        impl TryFrom<$payload> for Attribute {
            type Error = Invalid;

            fn try_from(payload: $payload) -> Result<Self, Invalid> {
                Self::try_new(payload)
            }
        }
    )*};
}
checked!(Array, Dictionary, DenseElements, Distinct, super::affine::AffineMap, super::affine::IntegerSet);

impl From<Type> for Attribute {
    fn from(ty: Type) -> Self {
        Self(Repr::Type(ty))
    }
}

/// Its MLIR text.
impl fmt::Display for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer::show(self, f)
    }
}

impl fmt::Debug for Attribute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
