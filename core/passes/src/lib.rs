//! Passes, rewriting, analyses and an interpreter for any isogloss dialect.

#![forbid(unsafe_code)]

pub mod analysis;
pub mod interpreter;
