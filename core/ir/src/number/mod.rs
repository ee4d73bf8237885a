//! Integers of any width and floats of every format, as bits.

mod decimal;
mod float;
mod int;

pub use float::{Float, FloatFormat};
pub use int::BitInt;
