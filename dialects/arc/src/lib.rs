//! The arc dialect for isogloss: reference counting and its optimiser.

#![forbid(unsafe_code)]
