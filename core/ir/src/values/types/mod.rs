//! Types, and the payloads of the builtin ones.

mod aggregate;
mod intern;
mod list;
mod recursion;
mod scalar;
mod shaped;

use std::fmt;
use std::hash::{Hash, Hasher};

pub use crate::values::opaque::OpaqueType;
pub use aggregate::{ComplexType, FunctionType, TupleType};
pub(crate) use intern::Class;
use intern::TypeData;
pub use list::Types;
use recursion::Recursion;
pub(crate) use recursion::names_need_checking;
pub use scalar::{FloatType, IndexType, IntegerType, NoneType, Signedness};
pub use shaped::{Dimension, MemRefType, Shape, TensorType, VectorType};

use crate::Printer;
use crate::values::footprint::Footprint;
use crate::values::payload::{Erased, ErasedType};
use crate::values::{FloatFormat, Invalid, Part, Payload};

/// A [`Payload`] that can be a [`Type`].
pub trait TypeDef: Payload {
    /// Whether vectors and memrefs may hold it. Tensors may hold any type of a dialect.
    fn can_be_element(&self) -> bool {
        false
    }

    /// For a type with a name, the value that is only that name. It stands for the type inside its own body, which
    /// makes the type [recursive](Type::unfold). Such a reference returns a copy of itself. In valid IR a name has one
    /// body.
    fn by_name(&self) -> Option<Self> {
        None
    }
}

/// The type of a value: interned for the life of the process, and compared by address.
///
/// ```
/// use isogloss_ir::Type;
/// use isogloss_ir::types::{Dimension, TensorType};
///
/// let ty = Type::try_new(TensorType::ranked([Dimension::Dynamic, 4.into()], Type::f32()))?;
/// assert_eq!(ty.to_string(), "tensor<?x4xf32>");
/// assert_eq!(ty.get::<TensorType>().unwrap().element(), Type::f32());
/// # Ok::<(), isogloss_ir::Invalid>(())
/// ```
#[derive(Clone, Copy)]
pub struct Type(&'static TypeData);

impl Type {
    /// The type that `payload` describes.
    ///
    /// # Panics
    /// Where [`try_new`](Self::try_new) fails.
    #[track_caller]
    pub fn new(payload: impl TypeDef) -> Self {
        match Self::try_new(payload) {
            Ok(ty) => ty,
            Err(why) => panic!("invalid type: {why}"),
        }
    }

    /// The type that `payload` describes, unless it breaks a rule or nests past the limit.
    pub fn try_new(payload: impl TypeDef) -> Result<Self, Invalid> {
        let ty = Self(intern::intern(payload)?);
        if ty.recursion().is_some() {
            recursion::note_use(ty);
        }
        Ok(ty)
    }

    /// The payload, if it is a `T`.
    #[inline]
    pub fn get<T: TypeDef>(self) -> Option<&'static T> {
        if self.is::<T>() { self.payload().downcast_ref() } else { None }
    }

    /// Whether the payload is a `T`.
    #[inline]
    pub fn is<T: TypeDef>(self) -> bool {
        self.0.rust_type == std::any::TypeId::of::<T>()
    }

    /// Shows `visit` each type and attribute directly inside.
    pub fn visit_parts(self, mut visit: impl FnMut(Part<'_>)) {
        self.payload().visit_parts(&mut visit);
    }

    /// About how many bytes it takes to print with no alias. A dialect that makes types of types can limit this.
    #[inline]
    pub fn expanded_size(self) -> usize {
        self.footprint().size as usize
    }

    /// The width of an integer type of any signedness.
    #[inline]
    pub fn integer_width(self) -> Option<u32> {
        match self.class() {
            Class::Integer(integer) => Some(integer.width()),
            _ => None,
        }
    }

    /// The format of a float type.
    #[inline]
    pub fn float_format(self) -> Option<FloatFormat> {
        match self.class() {
            Class::Float(format) => Some(format),
            _ => None,
        }
    }

    /// The bits in a constant of an integer or float type, or of `index`, which has 64.
    #[inline]
    pub fn bit_width(self) -> Option<u32> {
        match self.class() {
            Class::Integer(integer) => Some(integer.width()),
            Class::Index => Some(64),
            Class::Float(format) => Some(format.width()),
            _ => None,
        }
    }

    /// The signedness of an integer type.
    #[inline]
    pub fn signedness(self) -> Option<Signedness> {
        match self.class() {
            Class::Integer(integer) => Some(integer.signedness()),
            _ => None,
        }
    }

    /// Whether it is an integer type of any signedness.
    #[inline]
    pub fn is_integer(self) -> bool {
        matches!(self.class(), Class::Integer(_))
    }

    /// Whether it is `iN`.
    #[inline]
    pub fn is_signless_integer(self) -> bool {
        self.signedness() == Some(Signedness::Signless)
    }

    /// Whether it is `i1`.
    #[inline]
    pub fn is_bool(self) -> bool {
        self.is_signless_integer() && self.integer_width() == Some(1)
    }

    /// Whether it is `index`.
    #[inline]
    pub fn is_index(self) -> bool {
        matches!(self.class(), Class::Index)
    }

    /// Whether it is a float type.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self.class(), Class::Float(_))
    }

    /// Whether it is a vector, tensor or memref type.
    #[inline]
    pub fn is_shaped(self) -> bool {
        matches!(self.class(), Class::Shaped(_))
    }

    /// The element type of a vector, tensor or memref type; any other type itself.
    #[inline]
    #[must_use]
    pub fn element_or_self(self) -> Type {
        match self.class() {
            Class::Shaped(element) => element,
            _ => self,
        }
    }

    #[inline]
    pub(crate) fn class(self) -> Class {
        self.0.class
    }

    #[inline]
    pub(crate) fn footprint(self) -> Footprint {
        self.0.footprint
    }

    pub(crate) fn payload(self) -> &'static dyn Erased {
        &*self.0.payload
    }

    pub(crate) fn definition(self) -> &'static dyn ErasedType {
        &*self.0.payload
    }

    #[inline]
    fn recursion(self) -> Option<&'static Recursion> {
        self.0.recursion.as_deref()
    }

    pub(crate) fn can_be_element(self) -> bool {
        self.0.payload.can_be_element()
    }

    /// The printer's cache of its text.
    #[inline]
    pub(crate) fn text(self) -> &'static std::sync::OnceLock<Box<str>> {
        &self.0.text
    }
}

impl PartialEq for Type {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Type {}

impl Hash for Type {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

/// Its MLIR text.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer::show(*self, f)
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
