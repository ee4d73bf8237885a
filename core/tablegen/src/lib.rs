//! The TableGen language.

#![forbid(unsafe_code)]
