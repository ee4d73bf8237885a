//! The check of barriers, and the passes that print the [analyses](crate::analysis).

mod check_barriers;
mod print;
mod source_lines;

pub use check_barriers::CheckBarriers;
pub use print::{PrintBarriers, PrintSideEffects, PrintUniformity};
