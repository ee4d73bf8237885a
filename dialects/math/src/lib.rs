//! MLIR's `math` dialect for isogloss.

#![forbid(unsafe_code)]
