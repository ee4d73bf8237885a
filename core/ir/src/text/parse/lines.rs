//! Lines and columns of offsets, and the errors that point at them.
//!
//! Every op gets its line and column as a location, so they must be cheap. The parser counts line breaks as it skips
//! white space, and remembers the furthest line that it has reached. A position on that line is one subtraction. For an
//! earlier offset, it counts the line breaks from the nearer of two known lines: the furthest, and the one last asked
//! for. So a series of errors in the order of the text costs one pass in all, and no table of lines is needed.

use std::fmt::Display;

use super::Parser;
use crate::diagnostics::Diagnostic;
use crate::values::{FilePosition, Location};

/// A line of the text.
#[derive(Clone, Copy)]
pub(super) struct Line {
    number: usize,
    /// The offset of its first byte.
    start: usize,
}

impl Line {
    /// The line of `offset`, which is at `position`.
    pub(super) fn at(offset: usize, position: FilePosition) -> Self {
        Self { number: position.line() as usize, start: offset + 1 - position.column() as usize }
    }

    /// All of `text` from the start of this line on.
    pub(super) fn text(self, text: &[u8]) -> &[u8] {
        &text[self.start..]
    }

    /// Counts the line break at `offset`. After backtracking the parser meets a line break again, and then it is not
    /// counted.
    #[inline]
    pub(super) fn pass(&mut self, offset: usize) {
        if offset >= self.start {
            *self = Self { number: self.number + 1, start: offset + 1 };
        }
    }

    /// The line of `offset`, found by counting from this one.
    pub(super) fn seek(self, text: &[u8], offset: usize) -> Self {
        let between = &text[offset.min(self.start)..offset.max(self.start)];
        let count = memchr::memchr_iter(b'\n', between).count();
        if count == 0 {
            return self;
        }
        let number = if offset < self.start { self.number - count } else { self.number + count };
        Self { number, start: memchr::memrchr(b'\n', &text[..offset]).map_or(0, |newline| newline + 1) }
    }
}

impl Parser<'_> {
    /// The line and column of a byte offset that the parser has reached.
    pub fn location_at(&self, offset: usize) -> Location {
        self.position_at(offset).into()
    }

    #[inline]
    pub(super) fn position_at(&self, offset: usize) -> FilePosition {
        let line = if offset >= self.line.start { self.line } else { self.earlier_line(offset) };
        FilePosition::new(self.file.name, line.number as u32, (offset - line.start + 1) as u32)
    }

    /// The line of an `offset` that precedes the furthest line.
    fn earlier_line(&self, offset: usize) -> Line {
        let cached = self.cached_line.get();
        if (cached.start..self.cached_line_end.get()).contains(&offset) {
            return cached;
        }
        let is_cached_nearer = cached.start.abs_diff(offset) < self.line.start.abs_diff(offset);
        let nearest = if is_cached_nearer { cached } else { self.line };
        let line = nearest.seek(self.text, offset);
        self.cached_line.set(line);
        self.cached_line_end.set(offset + memchr::memchr(b'\n', &self.text[offset..]).unwrap_or(0));
        line
    }

    /// Moves past `length` bytes that may hold line breaks.
    pub(super) fn advance_over_lines(&mut self, length: usize) {
        let end = self.offset + length;
        // The line breaks before the furthest line are already counted.
        let uncounted = self.offset.max(self.line.start);
        if uncounted < end && memchr::memchr(b'\n', &self.text[uncounted..end]).is_some() {
            self.line = Line { start: uncounted, ..self.line }.seek(self.text, end);
        }
        self.advance(length);
    }

    /// An error at a byte offset.
    #[cold]
    pub fn error_at(&self, offset: usize, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.location_at(offset), message)
    }

    /// An error at the next token.
    #[cold]
    pub fn error(&self, message: impl Display) -> Diagnostic {
        self.error_at(self.offset, message)
    }

    /// An error at the name of the op being read.
    #[cold]
    pub fn op_error(&self, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.current.location.into(), message)
    }

    /// An error that says what should come next. If the line has ended, it points at that end.
    #[cold]
    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let is_first = self.previous_end == self.file.start;
        let has_ended = self.is_at_end() || self.text[self.previous_end..self.offset].contains(&b'\n');
        let found = match self.peek_identifier() {
            _ if self.is_at_end() => "the end of the input".to_owned(),
            [] => {
                // One character, which takes at most 4 bytes.
                let next = String::from_utf8_lossy(&self.rest()[..self.rest().len().min(4)]).chars().next();
                format!("'{}'", next.unwrap_or_default())
            }
            word => format!("'{}'", word.escape_ascii()),
        };
        let offset = if has_ended && !is_first { self.previous_end } else { self.offset };
        self.error_at(offset, format_args!("expected {what}, found {found}"))
    }
}
