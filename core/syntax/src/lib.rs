//! The compiler of syntax strings, which are MLIR's declarative assembly format.
//!
//! It checks a string against the fields of an [op], or the parameters of a type or attribute (a [payload]), and makes
//! a *program* of it: one list of steps that reads the text, and one that prints it. `isogloss-ir` interprets the
//! programs. The macros run the same compiler, so that a mistake in a declaration is an error at compile time.
//!
//! Compiling takes two steps. `element.rs` parses the string into a tree, without looking at what its names mean. Then
//! [op] or [payload] walks that tree once. It resolves each name to a field, emits the reader's and the printer's steps
//! side by side, and notes which fields the syntax *spells*, that is, shows in the text. At the end, each field must
//! have been spelled exactly once, or else be inferable or optional. `layout.rs` decides where the printer puts spaces.
//!
//! This crate knows nothing of the IR, and is no part of the API of isogloss.

#![forbid(unsafe_code)]

mod element;
mod layout;
pub mod op;
pub mod payload;

pub use layout::Print;

/// How much a syntax string may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rules {
    /// It must be free of ambiguity, whatever its directives read. This suits a string that is being written.
    Strict,
    /// It may do all that MLIR allows. This suits a string that was written for MLIR, whose author has seen it work.
    Lenient,
}

/// What is wrong with a syntax string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The position of the field or parameter that it concerns, if it concerns one.
    pub field: Option<usize>,
    /// What to tell the author.
    pub message: String,
}

fn fail<T>(message: impl Into<String>) -> Result<T, Mistake> {
    Err(Mistake { field: None, message: message.into() })
}

fn fail_at<T>(field: usize, message: String) -> Result<T, Mistake> {
    Err(Mistake { field: Some(field), message })
}

/// What a syntax string may call a field or parameter.
#[derive(Clone, Copy, Debug)]
pub struct Names<'a> {
    /// Its name in the text of the IR.
    pub in_text: &'a str,
    /// Its name in Rust, which may be the same.
    pub in_rust: &'a str,
}

impl Names<'_> {
    fn contains(self, name: &str) -> bool {
        self.in_text == name || self.in_rust == name
    }
}
