//! MLIR's `vector` dialect for isogloss.

#![forbid(unsafe_code)]
