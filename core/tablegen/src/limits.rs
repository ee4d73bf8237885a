//! The limits that make every evaluation end, in bounded time and memory.

/// The size of one file, in bytes.
pub const FILE_BYTES: usize = 256 << 20;

/// How deep includes may nest. A cycle of includes that has no guard ends here.
pub const INCLUDE_DEPTH: usize = 100;

/// How deep the text and its evaluation may nest, together. A class that instantiates itself without end stops here.
pub const EVALUATION_DEPTH: usize = 10_000;

/// How deep one value or type may nest. Code that recurses over a value therefore fits on an ordinary stack.
pub const VALUE_DEPTH: usize = 500;

/// The size of one value if nothing in it were shared. Each part counts as one, and so do eight bytes of a string.
pub const VALUE_SIZE: usize = 1 << 24;

/// The work for one root file and all that it includes. A step visits one expression, or keeps about four bytes.
pub const STEPS: usize = 100_000_000;
