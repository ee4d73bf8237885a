//! MLIR's `tensor` dialect for isogloss.

#![forbid(unsafe_code)]
