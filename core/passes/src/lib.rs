//! Passes, rewriting, analyses and an interpreter for any isogloss dialect.

#![forbid(unsafe_code)]
