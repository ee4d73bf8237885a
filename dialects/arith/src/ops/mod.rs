//! The ops of the `arith` dialect.

mod cast;
mod compare;
mod constant;
mod float;
mod integer;
pub(crate) mod shape;

pub use cast::*;
pub use compare::*;
pub use constant::*;
pub use float::*;
pub use integer::*;
