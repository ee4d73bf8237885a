//! MLIR's bytecode.

#![forbid(unsafe_code)]
