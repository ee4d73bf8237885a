//! The reader.
//!
//! It first decodes the tables of strings, names, resources, attributes and types, on one thread. They never change after that. Then
//! it reads the ops, which refer to the tables by index. The body of an isolated op is a section with its length in front, so it is
//! skipped and becomes a task. The tasks of one level of nesting run in parallel, and give those of the next level.

mod bodies;
mod decoder;
mod entries;
mod headers;
mod resources;
mod tables;
mod use_lists;

use std::fmt;

pub use decoder::Decoder;
use isogloss_ir::{Context, Diagnostic, Diagnostics, Invalid, Location, Reading, Source};
use tables::Tables;

/// Reads bytecode with the default [`ReadOptions`]. It does not verify the IR.
pub fn read(context: &Context, source: &Source) -> Result<Reading, Diagnostics> {
    ReadOptions::new().read(context, source)
}

/// How to read bytecode.
#[derive(Clone, Debug)]
pub struct ReadOptions {
    implicit_module: bool,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl ReadOptions {
    /// Puts the op of the file into a module, unless it is one.
    pub fn new() -> Self {
        Self { implicit_module: true }
    }

    /// Whether to put the op of the file into a module. If not, it becomes the root.
    #[must_use]
    pub fn implicit_module(self, implicit_module: bool) -> Self {
        Self { implicit_module }
    }

    /// Reads `source`, and does not verify the IR. An error is located at line 0 of the file, and gives the offset of the byte.
    pub fn read(&self, context: &Context, source: &Source) -> Result<Reading, Diagnostics> {
        let location = Location::file(source.name(), 0, 0);
        let located = |error| Diagnostic::error(location.clone(), error);
        let tables = Tables::load(context, source).map_err(located)?;
        let mut ir = bodies::read_ir(&tables, self.implicit_module, location.clone()).map_err(located)?;
        tables.finish(&mut ir)?;
        Ok(Reading::new(ir, Diagnostics::new()))
    }
}

/// The result of decoding.
pub type Decoded<T> = Result<T, DecodeError>;

/// Why bytecode cannot be decoded. [`Decoder::error`] makes one, and so does `?` on an [`Invalid`].
#[derive(Clone, Debug)]
pub struct DecodeError(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    message: String,
    offset: Option<usize>,
    /// The innermost thing that was being decoded.
    subject: Option<String>,
}

impl DecodeError {
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        // A diagnostic cuts its message short, which keeps a huge type from being printed whole.
        let message = Diagnostic::error(Location::UNKNOWN, message).message().to_owned();
        Self(Box::new(Details { message, offset: None, subject: None }))
    }

    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset.get_or_insert(offset);
        self
    }

    fn about(mut self, subject: fmt::Arguments<'_>) -> Self {
        self.0.subject.get_or_insert_with(|| subject.to_string());
        self
    }
}

impl From<Invalid> for DecodeError {
    fn from(why: Invalid) -> Self {
        Self::new(why)
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot read {}", self.0.subject.as_deref().unwrap_or("the bytecode"))?;
        if let Some(offset) = self.0.offset {
            write!(f, " at byte {offset}")?;
        }
        write!(f, ": {}", self.0.message)
    }
}

impl std::error::Error for DecodeError {}
