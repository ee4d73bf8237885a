//! The tokens of LLVM IR, which are cut one at a time from any offset.

use std::borrow::Cow;
use std::fmt;

use isogloss_ir::Text;

use crate::spelling::{NAMELESS, is_in_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword or number.
    Word,
    /// A word or string with a colon.
    Label,
    /// `%name`
    Local,
    /// `@name`
    Global,
    /// `$name`
    Comdat,
    /// `!name` or `!7`
    Metadata,
    /// `#7` or `#dbg_value`
    Hash,
    String,
    Sign(u8),
    /// A string or comment that the file ends in.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'s> {
    pub(super) kind: Kind,
    /// What stands inside any sigil, quotes and colon.
    pub(super) text: &'s [u8],
    pub(super) is_quoted: bool,
    pub(super) start: usize,
    pub(super) end: usize,
}

static IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = is_in_word(byte as u8);
        byte += 1;
    }
    table
};

fn word_end(source: &[u8], start: usize) -> usize {
    source[start..].iter().position(|&byte| !IN_WORD[byte as usize]).map_or(source.len(), |length| start + length)
}

/// The end of the comment at `start`.
fn comment_end(source: &[u8], start: usize) -> Option<usize> {
    match source[start] {
        b';' => Some(memchr::memchr2(b'\n', b'\r', &source[start..]).map_or(source.len(), |length| start + length)),
        _ => memchr::memmem::find(&source[start + 2..], b"*/").map(|length| start + length + 4),
    }
}

/// The first token at or after `start`.
pub(super) fn token_at(source: &[u8], mut start: usize) -> Token<'_> {
    let plain = |kind, start, from, end| Token { kind, text: &source[from..end], is_quoted: false, start, end };
    let first = loop {
        match source.get(start) {
            None => return plain(Kind::End, start, start, start),
            Some(b' ' | b'\n' | b'\t' | b'\r') => start += 1,
            Some(&first) if first == b';' || (first == b'/' && source.get(start + 1) == Some(&b'*')) => {
                let Some(end) = comment_end(source, start) else {
                    return plain(Kind::Unclosed, start, start, source.len());
                };
                start = end;
            }
            Some(&first) => break first,
        }
    };
    let quoted = |kind, quote: usize| match memchr::memchr(b'"', &source[quote + 1..]) {
        Some(length) => {
            Token { kind, text: &source[quote + 1..][..length], is_quoted: true, start, end: quote + length + 2 }
        }
        None => plain(Kind::Unclosed, start, start, source.len()),
    };
    let named = |kind| match word_end(source, start + 1) {
        end if end > start + 1 => plain(kind, start, start + 1, end),
        end if source.get(end) == Some(&b'"') && kind != Kind::Hash => quoted(kind, end),
        end => plain(Kind::Sign(first), start, start, end),
    };
    let token = match first {
        b'%' => return named(Kind::Local),
        b'@' => return named(Kind::Global),
        b'#' => return named(Kind::Hash),
        b'$' if source.get(word_end(source, start)) != Some(&b':') => return named(Kind::Comdat),
        b'!' => {
            let mut end = word_end(source, start + 1);
            while source.get(end) == Some(&b'\\') {
                end = word_end(source, end + 1);
            }
            return plain(if end > start + 1 { Kind::Metadata } else { Kind::Sign(first) }, start, start + 1, end);
        }
        b'"' => quoted(Kind::String, start),
        _ if IN_WORD[first as usize] || first == b'+' => {
            let end = word_end(source, start + 1);
            let has_exponent = source.get(end) == Some(&b'+') && matches!(source[end - 1], b'e' | b'E' | b'p' | b'P');
            plain(Kind::Word, start, start, if has_exponent { word_end(source, end + 1) } else { end })
        }
        _ => {
            let width = if first.is_ascii() { 1 } else { first.leading_ones() as usize };
            return plain(Kind::Sign(first), start, start, source.len().min(start + width));
        }
    };
    if source.get(token.end) == Some(&b':') { Token { kind: Kind::Label, end: token.end + 1, ..token } } else { token }
}

/// The offset after the `close` that pairs with the bracket at `start`, or the end of the file.
pub(super) fn skip_brackets(source: &[u8], start: usize, close: u8) -> usize {
    let (open, mut offset, mut depth) = (source[start], start, 0usize);
    let matters = |&byte: &u8| byte == open || byte == close || matches!(byte, b'"' | b';' | b'/');
    while let Some(length) = source[offset..].iter().position(matters) {
        let token = token_at(source, offset + length);
        offset = token.end;
        depth = depth + usize::from(token.kind == Kind::Sign(open)) - usize::from(token.kind == Kind::Sign(close));
        if depth == 0 {
            return offset;
        }
    }
    source.len()
}

impl<'s> Token<'s> {
    /// The text as a string, if it is one.
    pub(super) fn as_str(self) -> &'s str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    pub(super) fn is_word(self, word: &str) -> bool {
        self.kind == Kind::Word && self.text == word.as_bytes()
    }

    /// The text as a number, if it is nothing but digits and not too large.
    pub(super) fn number(self) -> Option<u32> {
        let digit = |sum: u32, byte: &u8| sum.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?);
        if self.is_quoted || self.text.is_empty() { None } else { self.text.iter().try_fold(0, digit) }
    }

    /// The bytes that the text stands for, with `\\` and `\XX` resolved.
    pub(super) fn bytes(self) -> Cow<'s, [u8]> {
        if !self.text.contains(&b'\\') {
            return self.text.into();
        }
        let (mut rest, mut bytes) = (self.text, Vec::with_capacity(self.text.len()));
        let hex = |byte: u8| char::from(byte).to_digit(16).unwrap_or_default() as u8;
        loop {
            let (byte, length) = match *rest {
                [] => return bytes.into(),
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    (hex(high) << 4 | hex(low), 3)
                }
                [byte, ..] => (byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    pub(super) fn name(self) -> Name<'s> {
        self.number().map_or_else(|| Name::Text(self.bytes()), Name::Number)
    }
}

/// What a value, block, global or type is called. `%7` and `%"7"` differ.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'s> {
    Number(u32),
    Text(Cow<'s, [u8]>),
}

impl Name<'_> {
    /// The name of the symbol or struct.
    pub(super) fn to_text(&self) -> Text {
        match self {
            Name::Number(number) => format!("{NAMELESS}{number}").into(),
            Name::Text(bytes) => bytes[..].into(),
        }
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Name::Number(number) => number.fmt(f),
            Name::Text(bytes) if bytes.iter().all(|&byte| is_in_word(byte)) => bytes.escape_ascii().fmt(f),
            Name::Text(bytes) => write!(f, "{:?}", String::from_utf8_lossy(bytes)),
        }
    }
}
