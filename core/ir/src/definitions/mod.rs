//! The fifth layer: what ops, types and attributes mean. It holds their descriptions, the traits, constraints and interfaces
//! that descriptions are made of, the `builtin` dialect, and the [`Context`] that collects dialects and file formats.

pub mod builtin;
pub mod constraints;
pub(crate) mod context;
pub mod define;
pub(crate) mod format;
pub mod interfaces;
pub mod layout;
mod region_branch;
pub mod symbols;
pub mod traits;

pub use context::Context;
pub use define::OpDef;
pub use define::builder::{Built, OpBuilder};
pub use define::dialect::{Dialect, Registry, RegistryError};
pub use define::name::OpName;
pub use format::{Format, WriteError};
