//! The text of an open file, and the conversion between byte offsets and the protocol's positions.

use std::ops::Range;

use serde_json::Value as Json;

/// A JSON object. Unlike `json!`, it does not copy the values, which counts in an answer with 100,000 ranges.
pub(super) fn object<const N: usize>(members: [(&str, Json); N]) -> Json {
    Json::Object(members.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}

/// The unit in which the editor counts columns.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    pub(super) fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|encoding| encoding.name() == name)
    }

    fn width(self, c: char) -> usize {
        match self {
            Self::Utf8 => c.len_utf8(),
            Self::Utf16 => c.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

pub(super) struct Document {
    uri: String,
    text: String,
    encoding: Encoding,
    /// As the protocol has it, a line ends with `\n`, `\r\n` or `\r`.
    line_starts: Vec<usize>,
}

/// The starts of the lines whose line breaks end in `range` of `text`.
fn line_starts(text: &str, range: Range<usize>) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let ends_line = |&at: &usize| bytes[at] == b'\n' || (bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n'));
    range.filter(ends_line).map(|at| at + 1)
}

impl Document {
    pub(super) fn new(uri: &str, text: &str, encoding: Encoding) -> Self {
        let mut document = Self { uri: uri.to_owned(), text: String::new(), encoding, line_starts: vec![0] };
        document.replace(0..0, text);
        document
    }

    pub(super) fn uri(&self) -> &str {
        &self.uri
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// Makes one of the `contentChanges` of an edit, unless it is malformed.
    pub(super) fn apply(&mut self, change: &Json) -> Option<()> {
        let range = match &change["range"] {
            Json::Null => 0..self.text.len(),
            range => self.offset(&range["start"])?..self.offset(&range["end"])?,
        };
        let text = change["text"].as_str()?;
        (range.start <= range.end).then(|| self.replace(range, text))
    }

    fn replace(&mut self, range: Range<usize>, new: &str) {
        self.text.replace_range(range.clone(), new);
        // The byte before the edit is looked at again, since a `\r` there may have gained or lost its `\n`.
        let before = range.start.saturating_sub(1);
        let first = self.line_starts.partition_point(|&start| start <= before);
        let after = self.line_starts.partition_point(|&start| start <= range.end);
        for start in &mut self.line_starts[after..] {
            *start = *start + new.len() - range.len();
        }
        self.line_starts.splice(first..after, line_starts(&self.text, before..range.start + new.len()));
    }

    /// The offset of a position. One past the end of its line or of the text means that end.
    pub(super) fn offset(&self, position: &Json) -> Option<usize> {
        let (line, column) = (position["line"].as_u64()?, position["character"].as_u64()?);
        let Some(&start) = self.line_starts.get(line as usize) else { return Some(self.text.len()) };
        let mut passed = 0;
        for (at, c) in self.text[start..].char_indices() {
            passed += self.encoding.width(c) as u64;
            if passed > column || c == '\n' || c == '\r' {
                return Some(start + at);
            }
        }
        Some(self.text.len())
    }

    fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    pub(super) fn line_start(&self, offset: usize) -> usize {
        self.line_starts[self.line_of(offset)]
    }

    fn position(&self, offset: usize) -> Json {
        let before = &self.text[self.line_start(offset)..self.text.floor_char_boundary(offset)];
        let column =
            if before.is_ascii() { before.len() } else { before.chars().map(|c| self.encoding.width(c)).sum() };
        object([("line", self.line_of(offset).into()), ("character", Json::from(column))])
    }

    pub(super) fn range(&self, range: Range<usize>) -> Json {
        object([("start", self.position(range.start)), ("end", self.position(range.end))])
    }

    pub(super) fn location(&self, range: Range<usize>) -> Json {
        object([("uri", self.uri().into()), ("range", self.range(range))])
    }
}
