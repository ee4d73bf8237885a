//! Input text, and the conversion of byte offsets to lines and columns.
//!
//! The readers of other formats ask for the position of every op, so a binary search over all lines would be slow.
//! There are two tables instead, which are built on first use: the start of each line, and the line at every 128th
//! byte. A lookup starts from the second and scans a few entries of the first, in constant time.

use std::ops::Range;
use std::sync::OnceLock;

use crate::support::Identifier;
use crate::support::brackets::{guess_angled_length, string_length};
use crate::values::{FilePosition, Location, LocationKind};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The distance between the offsets whose lines are recorded.
const CHUNK_BYTES: usize = 128;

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
    /// The number of the line that holds each multiple of [`CHUNK_BYTES`].
    chunk_lines: OnceLock<Vec<u32>>,
}

impl Source {
    /// An input that diagnostics call `name`. A leading byte-order mark is no part of it.
    pub fn new(name: &str, contents: impl Into<Vec<u8>>) -> Self {
        let mut bytes = contents.into();
        if bytes.starts_with(BYTE_ORDER_MARK) {
            bytes.drain(..BYTE_ORDER_MARK.len());
        }
        Self { name: Identifier::new(name), bytes, line_starts: OnceLock::new(), chunk_lines: OnceLock::new() }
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
        let line_of_chunk = self.chunk_lines()[offset.min(self.bytes.len()) / CHUNK_BYTES];
        let line = line_at(starts, offset, line_of_chunk as usize);
        FilePosition::new(self.name, line as u32, (offset - starts[line - 1] + 1) as u32)
    }

    /// The byte offset of `position`, if that is in this source. A column past the end of its line means that end.
    pub fn offset(&self, position: FilePosition) -> Option<usize> {
        let line = self.line(position.line()).filter(|_| position.file() == self.name)?;
        let column = (position.column().saturating_sub(1) as usize).min(line.len());
        Some(self.line_starts()[position.line() as usize - 1] + column)
    }

    /// The bytes that `location` points at, if it is in this source. A location that is one position stands for the
    /// token that starts there.
    ///
    /// ```
    /// use isogloss_ir::Source;
    ///
    /// let source = Source::new("a.mlir", "%sum = arith.addi");
    /// assert_eq!(source.range(&source.position(7).into()), Some(7..17));
    /// ```
    pub fn range(&self, location: &Location) -> Option<Range<usize>> {
        let start = self.offset(location.position()?)?;
        if let LocationKind::Range { end, .. } = location.kind()
            && let Some(end) = self.offset(end).filter(|&end| end > start)
        {
            return Some(start..end);
        }
        Some(start..start + token_length(&self.bytes[start..]))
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

    fn chunk_lines(&self) -> &[u32] {
        self.chunk_lines.get_or_init(|| {
            let starts = self.line_starts();
            let mut lines = Vec::with_capacity(self.bytes.len() / CHUNK_BYTES + 1);
            let mut line = 0;
            for offset in (0..=self.bytes.len()).step_by(CHUNK_BYTES) {
                line = line_at(starts, offset, line);
                lines.push(line as u32);
            }
            lines
        })
    }

    fn line_starts(&self) -> &[usize] {
        let after_newlines = || memchr::memchr_iter(b'\n', &self.bytes).map(|newline| newline + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(after_newlines()).collect())
    }
}

/// The length of the token that starts `text`, in any language: a string, a name or number with its sigil and any
/// `<...>` joined to it, or else one character. It is 0 at white space.
fn token_length(text: &[u8]) -> usize {
    /// So that many errors on one huge token take no quadratic time.
    const LONGEST: usize = 1024;
    let text = &text[..text.len().min(LONGEST)];
    let text = &text[..memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())];
    let sigil = usize::from(matches!(text, [b'%' | b'^' | b'@' | b'#' | b'!' | b'-', ..]));
    let name = &text[sigil..];
    if name.starts_with(b"\"") {
        return sigil + string_length(name).unwrap_or(name.len());
    }
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.$".contains(byte);
    let length = sigil + name.iter().take_while(is_in_name).count();
    match &text[length..] {
        [first, ..] if length == 0 => usize::from(!first.is_ascii_whitespace()),
        brackets @ [b'<', ..] => length + guess_angled_length(brackets).unwrap_or(0),
        _ => length,
    }
}

/// The number of the line that holds `offset`, which is known to be at least `earliest`.
#[inline]
fn line_at(line_starts: &[usize], offset: usize, earliest: usize) -> usize {
    earliest + line_starts[earliest..].iter().take_while(|&&start| start <= offset).count()
}
