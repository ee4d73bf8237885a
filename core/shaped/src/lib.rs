//! What dialects of arrays share.

#![forbid(unsafe_code)]
