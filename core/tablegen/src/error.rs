//! Errors, and places in source files.

use std::fmt;
use std::path::PathBuf;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A place in a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file, by the path under which it was found.
    pub file: PathBuf,
    /// The line, counted from 1.
    pub line: u32,
    /// The column in bytes, counted from 1.
    pub column: u32,
    /// The `include` that led to this file, if it is not a root file.
    pub included_from: Option<Box<Location>>,
}

impl Location {
    /// The chain of includes that led to this place, from the innermost to the one in the root file.
    pub fn includes(&self) -> impl Iterator<Item = &Location> {
        std::iter::successors(self.included_from.as_deref(), |location| location.included_from.as_deref())
    }
}

/// Prints `file:line:column`.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}

/// A message about a place: the context of an [`Error`], or the output of a `dump` statement.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Note {
    /// The text.
    pub message: String,
    /// The place.
    pub location: Location,
}

/// Why a file could not be evaluated.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    location: Option<Location>,
    notes: Vec<Note>,
}

/// Runaway recursion would otherwise leave thousands of notes.
const MAX_NOTES: usize = 6;

impl Error {
    pub(crate) fn new(message: String, location: Option<Location>) -> Error {
        Error(Box::new(Details { message, location, notes: Vec::new() }))
    }

    pub(crate) fn with_note(mut self, note: impl FnOnce() -> Note) -> Error {
        if self.0.notes.len() < MAX_NOTES {
            let note = note();
            if self.0.notes.last().is_none_or(|last| last.location != note.location) {
                self.0.notes.push(note);
            }
        }
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it is wrong. There is no location if the root file itself could not be read.
    pub fn location(&self) -> Option<&Location> {
        self.0.location.as_ref()
    }

    /// What was being evaluated, from the inside out.
    pub fn notes(&self) -> &[Note] {
        &self.0.notes
    }
}

/// Prints the error, its chain of includes and its notes, each on a line of its own.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(location) = self.location() else { return write!(f, "error: {}", self.message()) };
        write!(f, "{location}: error: {}", self.message())?;
        for include in location.includes() {
            write!(f, "\n{include}: note: included from here")?;
        }
        for note in self.notes() {
            write!(f, "\n{}: note: {}", note.location, note.message)?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
