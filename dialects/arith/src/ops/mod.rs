//! The ops of the `arith` dialect.

mod cast;
mod choice;
mod constant;
mod float;
mod integer;
mod shape;

pub use cast::*;
pub use choice::*;
pub use constant::*;
pub use float::*;
pub use integer::*;
