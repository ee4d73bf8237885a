//! The passes that work for any dialect.

mod canonicalize;
mod cse;
mod inline;
mod sccp;
mod symbol_dce;

pub use canonicalize::Canonicalize;
pub use cse::Cse;
pub use inline::{Inline, Inlining, Jump};
pub use sccp::Sccp;
pub use symbol_dce::SymbolDce;
