//! Lines and columns of offsets, found by moving from the last offset that was asked about.

use std::fmt::Display;

use super::Parser;
use crate::{Diagnostic, FilePosition, Location};

#[derive(Clone, Copy)]
pub(super) struct Lines {
    offset: usize,
    line: usize,
    line_start: usize,
}

impl Lines {
    pub(super) fn at(offset: usize, position: FilePosition) -> Self {
        Self { offset, line: position.line() as usize, line_start: offset + 1 - position.column() as usize }
    }

    #[inline]
    fn seek(mut self, text: &[u8], offset: usize) -> Self {
        if offset >= self.offset {
            let passed = &text[self.offset..offset];
            if let Some(last) = memchr::memrchr(b'\n', passed) {
                self.line += 1 + memchr::memchr_iter(b'\n', &passed[..last]).count();
                self.line_start = self.offset + last + 1;
            }
        } else if offset < self.line_start {
            self.line -= memchr::memchr_iter(b'\n', &text[offset..self.line_start]).count();
            self.line_start = memchr::memrchr(b'\n', &text[..offset]).map_or(0, |newline| newline + 1);
        }
        Self { offset, ..self }
    }
}

impl Parser<'_> {
    /// The line and column of a byte offset.
    pub fn location_at(&self, offset: usize) -> Location {
        self.position_at(offset).into()
    }

    #[inline]
    pub(super) fn position_at(&self, offset: usize) -> FilePosition {
        let lines = self.lines.get().seek(self.text, offset);
        self.lines.set(lines);
        FilePosition::new(self.file.name, lines.line as u32, (offset - lines.line_start + 1) as u32)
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
