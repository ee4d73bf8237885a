//! The second layer: the immutable values that IR is annotated with. These are numbers, types, attributes, affine maps
//! and locations. They belong to no one `Ir` or context, so they can be shared freely, also between threads.

pub mod affine;
pub mod attributes;
pub(crate) mod footprint;
mod interface;
pub(crate) mod location;
pub(crate) mod number;
pub(crate) mod opaque;
pub(crate) mod payload;
mod replace;
pub mod types;

pub use attributes::{AttrDef, Attribute, Dictionary, SymbolRef, Text};
pub use interface::{Implementation, PayloadInterface};
pub use location::{FilePosition, Location, LocationKind};
pub use number::{BitInt, Float, FloatFormat, Rounding, Sign};
pub use payload::{Invalid, Part, Payload};
pub use replace::{NewParts, Replacer, Substitution};
pub use types::{Type, TypeDef};
