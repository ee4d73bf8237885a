//! Input text.

use std::ops::Range;
use std::sync::OnceLock;

use crate::support::Identifier;
use crate::values::FilePosition;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

const STRETCH: usize = 128;

/// A named input. It holds bytes, since string literals and comments need not be UTF-8.
///
/// ```
/// use isogloss_ir::Source;
///
/// let source = Source::new("main.src", "first\r\nsecond\r\n");
/// assert_eq!(source.position(9).to_string(), "main.src:2:3");
/// assert_eq!(source.line(2), Some(&b"second"[..]));
/// ```
#[derive(Clone, Debug)]
pub struct Source {
    name: Identifier,
    bytes: Vec<u8>,
    line_starts: OnceLock<Vec<usize>>,
    /// How many lines start up to each multiple of [`STRETCH`], so that a search stays near its offset.
    lines_before: OnceLock<Vec<u32>>,
}

impl Source {
    /// An input that diagnostics call `name`. A leading byte-order mark is no part of it.
    pub fn new(name: &str, contents: impl Into<Vec<u8>>) -> Self {
        let mut bytes = contents.into();
        if bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        Self { name: Identifier::new(name), bytes, line_starts: OnceLock::new(), lines_before: OnceLock::new() }
    }

    /// The name in its locations.
    pub fn name(&self) -> Identifier {
        self.name
    }

    /// The contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The line with this number, counted from 1, without its line ending.
    pub fn line(&self, number: u32) -> Option<&[u8]> {
        let (starts, number) = (self.line_starts(), number as usize);
        let end = starts.get(number).map_or(self.bytes.len(), |next| next.saturating_sub(1));
        let line = &self.bytes[*starts.get(number.checked_sub(1)?)?..end];
        Some(line.strip_suffix(b"\r").unwrap_or(line))
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: usize) -> FilePosition {
        if offset == 0 {
            // Reading a whole file asks only this, and should not pay for an index of its lines.
            return FilePosition::new(self.name, 1, 1);
        }
        let starts = self.line_starts();
        let count_to =
            |offset, known: usize| known + starts[known..].iter().take_while(|&&start| start <= offset).count();
        let before = self.lines_before.get_or_init(|| {
            let mut known = 0;
            let count = |offset| {
                known = count_to(offset, known);
                known as u32
            };
            (0..=self.bytes.len()).step_by(STRETCH).map(count).collect()
        });
        let line = count_to(offset, before[offset.min(self.bytes.len()) / STRETCH] as usize);
        FilePosition::new(self.name, line as u32, (offset - starts[line - 1] + 1) as u32)
    }

    /// The byte ranges between occurrences of `marker`, such as `// -----`. An empty marker never occurs.
    pub fn split(&self, marker: &str) -> Vec<Range<usize>> {
        let mut start = 0;
        let mut pieces = Vec::new();
        let searched = if marker.is_empty() { &[][..] } else { &self.bytes };
        for found in memchr::memmem::find_iter(searched, marker) {
            // A longer rule of dashes is a comment.
            if !marker.is_empty() && self.bytes.get(found + marker.len()) != marker.as_bytes().last() {
                pieces.push(start..found);
                start = found + marker.len();
            }
        }
        pieces.push(start..self.bytes.len());
        pieces
    }

    fn line_starts(&self) -> &[usize] {
        let after_newlines = || memchr::memchr_iter(b'\n', &self.bytes).map(|newline| newline + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(after_newlines()).collect())
    }
}
