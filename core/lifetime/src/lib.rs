//! Ownership and lifetime checks for any dialect of isogloss.

#![forbid(unsafe_code)]
