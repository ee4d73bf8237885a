//! The third layer: errors and warnings, the source files that they point into, and how they are shown.

pub(crate) mod diagnostic;
pub(crate) mod encoding;
mod render;
pub(crate) mod source;

pub use diagnostic::{Diagnostic, Diagnostics, Severity, Verdict};
pub use render::Renderer;
pub use source::Source;

/// What a rule of the [`Parser`](crate::Parser) gives: its result, or the located error that ends the op.
pub type Parsed<T> = Result<T, Diagnostic>;
