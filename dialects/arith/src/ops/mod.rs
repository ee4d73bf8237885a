//! The ops of the `arith` dialect, and the keywords that they take.

mod cast;
mod choice;
mod constant;
mod float;
mod integer;
mod keywords;
mod shape;

pub use cast::*;
pub use choice::{CmpF, CmpI, Select};
pub use constant::Constant;
pub use float::*;
pub use integer::*;
pub use keywords::{CmpFPredicate, CmpIPredicate, FastMathFlags, OverflowFlags, RoundingMode};
