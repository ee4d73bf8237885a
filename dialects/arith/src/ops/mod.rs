//! The ops of the `arith` dialect.

mod cast;
mod choice;
mod constant;
mod float;
mod integer;
mod shape;

pub use cast::*;
pub use choice::{CmpF, CmpI, Select};
pub use constant::Constant;
pub use float::*;
pub use integer::*;
