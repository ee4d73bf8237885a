//! MLIR's `affine` dialect for isogloss.

#![forbid(unsafe_code)]
