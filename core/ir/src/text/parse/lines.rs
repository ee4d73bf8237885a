//! Lines and columns of offsets, and the errors that point at them.

use std::fmt::Display;

use super::Parser;
use crate::diagnostics::Diagnostic;
use crate::values::{FilePosition, Location};

/// A line of the text.
#[derive(Clone, Copy)]
pub(super) struct Line {
    number: usize,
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

    /// Moves past the newline at `offset`, unless it has been passed before.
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

    /// Counts from the current line or from the last that was asked for, so that errors in order take one pass.
    fn earlier_line(&self, offset: usize) -> Line {
        if (self.asked_line.get().start..self.asked_line_end.get()).contains(&offset) {
            return self.asked_line.get();
        }
        self.asked_line_end.set(offset + memchr::memchr(b'\n', &self.text[offset..]).unwrap_or(0));
        let known = [self.line, self.asked_line.get()];
        let line = known.into_iter().min_by_key(|line| line.start.abs_diff(offset)).unwrap_or(self.line);
        self.asked_line.set(line.seek(self.text, offset));
        self.asked_line.get()
    }

    /// Passes `length` bytes that may hold line breaks.
    pub(super) fn advance_over_lines(&mut self, length: usize) {
        let end = self.offset + length;
        if memchr::memchr(b'\n', &self.text[self.offset.max(self.line.start).min(end)..end]).is_some() {
            self.line = Line { start: self.offset.max(self.line.start), ..self.line }.seek(self.text, end);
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
                let next = String::from_utf8_lossy(&self.rest()[..self.rest().len().min(4)]).chars().next();
                format!("'{}'", next.unwrap_or_default())
            }
            word => format!("'{}'", word.escape_ascii()),
        };
        let offset = if has_ended && !is_first { self.previous_end } else { self.offset };
        self.error_at(offset, format_args!("expected {what}, found {found}"))
    }
}
