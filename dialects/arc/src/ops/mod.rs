//! The ops of the `arc` dialect.
//!
//! The property `lowering` holds what the runtime call that an op was raised from had besides.

mod counting;
mod memory;

pub use counting::*;
pub use memory::*;
pub(crate) use memory::{HEADER_SIZE, WORD_SIZE};
