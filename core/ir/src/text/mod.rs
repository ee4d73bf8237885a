//! The top layer: reading and printing MLIR's text, and tools for the readers of other formats.

mod allowance;
mod assignments;
pub(crate) mod parse;
pub(crate) mod print;
mod scanner;
pub mod signature;

pub use allowance::Allowance;
pub use assignments::Assignments;
pub use parse::{Argument, DirectiveArguments, ImpliedBlock, ParseOptions, Parser, PartialReading, ValueName, outline};
pub use print::{DirectiveFields, Listing, Print, PrintOptions, Printer, RegionStyle, ResultNames};
pub use scanner::Scanner;
