//! MLIR's `linalg` dialect for isogloss.

#![forbid(unsafe_code)]
