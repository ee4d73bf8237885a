//! The ops of the `arc` dialect.
//!
//! An op that was raised from a call of Swift's runtime keeps the name of the function and the other properties of that
//! call in its property `lowering`, so that it can be lowered to the same call.

mod counting;
mod memory;

pub use counting::*;
pub use memory::*;
pub(crate) use memory::{HEADER_SIZE, WORD_SIZE};
