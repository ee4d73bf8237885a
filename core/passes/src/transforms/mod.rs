//! The passes that work for any dialect.

mod canonicalize;
mod inlining;

pub use canonicalize::{Canonicalize, RegionSimplification};
pub use inlining::Inlining;
