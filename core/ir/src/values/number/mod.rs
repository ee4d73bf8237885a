//! Integers of any width and floats of every format, as bits.

mod decimal;
mod float;
mod float_arithmetic;
mod int;
mod int_arithmetic;
mod literal;
#[cfg(test)]
mod tests;

pub use float::{Float, FloatFormat, Rounding};
pub use int::BitInt;
pub use int_arithmetic::Sign;
