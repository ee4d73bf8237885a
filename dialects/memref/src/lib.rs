//! MLIR's `memref` dialect for isogloss.

#![forbid(unsafe_code)]
