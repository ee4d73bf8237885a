//! MLIR's `ub` dialect for isogloss.

#![forbid(unsafe_code)]
