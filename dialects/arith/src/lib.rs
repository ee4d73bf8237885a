//! MLIR's arith dialect for isogloss.

#![forbid(unsafe_code)]
