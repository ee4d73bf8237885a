//! MLIR's scf dialect for isogloss.

#![forbid(unsafe_code)]
