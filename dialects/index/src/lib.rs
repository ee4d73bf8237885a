//! MLIR's `index` dialect for isogloss.

#![forbid(unsafe_code)]
