//! The sil dialect for isogloss: the types, instructions and ownership rules of Swift's SIL.

#![forbid(unsafe_code)]
