//! Dialects that are loaded from TableGen files.

#![forbid(unsafe_code)]
