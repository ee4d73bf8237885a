//! The lexer of LLVM IR.
//!
//! It has no state: [`token_at`] returns the token at any offset. So the parser can seek to a definition and come back,
//! and several threads can read one file. It never fails either. Text that is no token comes back as
//! [`Kind::Punct`] or [`Kind::Unclosed`], which the parser then does not expect.

use std::borrow::Cow;
use std::fmt;

use isogloss_ir::Text;

use crate::spelling::{UNNAMED_PREFIX, is_in_word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A keyword or number.
    Word,
    /// A word or string that a colon follows: the label of a block, or the name of a field.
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
    /// Any other character, given by its first byte.
    Punct(u8),
    /// A string or comment that is still open at the end of the file.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'s> {
    pub(super) kind: Kind,
    /// The text without any sigil, quotes and colon. Escapes are not resolved.
    pub(super) text: &'s [u8],
    pub(super) is_quoted: bool,
    pub(super) start: usize,
    pub(super) end: usize,
}

/// [`is_in_word`] as a table, since most of the lexer's time is spent in words.
static IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = is_in_word(byte as u8);
        byte += 1;
    }
    table
};

/// The offset of the first byte from `start` on that cannot be part of a word.
fn word_end(source: &[u8], start: usize) -> usize {
    source[start..].iter().position(|&byte| !IN_WORD[byte as usize]).map_or(source.len(), |length| start + length)
}

/// The end of the `;` or `/*` comment at `start`, or `None` if it is never closed.
fn comment_end(source: &[u8], start: usize) -> Option<usize> {
    if source[start] == b';' {
        let line_break = memchr::memchr2(b'\n', b'\r', &source[start..]);
        return Some(line_break.map_or(source.len(), |length| start + length));
    }
    let inside = start + "/*".len();
    let length = memchr::memmem::find(&source[inside..], b"*/")?;
    Some(inside + length + "*/".len())
}

/// The first token at or after `start`.
pub(super) fn token_at(source: &[u8], mut start: usize) -> Token<'_> {
    // Skip white space and comments.
    let first = loop {
        match source.get(start) {
            None => return bare_token(source, Kind::End, start, start),
            Some(b' ' | b'\n' | b'\t' | b'\r') => start += 1,
            Some(&first) if first == b';' || (first == b'/' && source.get(start + 1) == Some(&b'*')) => {
                match comment_end(source, start) {
                    Some(end) => start = end,
                    None => return bare_token(source, Kind::Unclosed, start, source.len()),
                }
            }
            Some(&first) => break first,
        }
    };
    let token = match first {
        b'%' => return name_token(source, Kind::Local, start),
        b'@' => return name_token(source, Kind::Global, start),
        b'#' => return name_token(source, Kind::Hash, start),
        // A label may start with `$` too.
        b'$' if source.get(word_end(source, start)) != Some(&b':') => return name_token(source, Kind::Comdat, start),
        b'!' => return metadata_token(source, start),
        b'"' => quoted_token(source, Kind::String, start, start),
        _ if IN_WORD[first as usize] || first == b'+' => word_token(source, start),
        _ => {
            // The token is a whole UTF-8 character, so that a message can show it.
            let width = if first.is_ascii() { 1 } else { first.leading_ones() as usize };
            return bare_token(source, Kind::Punct(first), start, source.len().min(start + width));
        }
    };
    if source.get(token.end) == Some(&b':') { Token { kind: Kind::Label, end: token.end + 1, ..token } } else { token }
}

/// A token without a sigil or quotes.
#[inline]
fn bare_token(source: &[u8], kind: Kind, start: usize, end: usize) -> Token<'_> {
    Token { kind, text: &source[start..end], is_quoted: false, start, end }
}

/// The keyword or number at `start`.
#[inline]
fn word_token(source: &[u8], start: usize) -> Token<'_> {
    let mut end = word_end(source, start + 1);
    // A `+` ends a word, except in the exponent of a float such as `1.0e+5` or `0x1.8p+0`.
    if source.get(end) == Some(&b'+') && matches!(source[end - 1], b'e' | b'E' | b'p' | b'P') {
        end = word_end(source, end + 1);
    }
    bare_token(source, Kind::Word, start, end)
}

/// The token at `start` whose text is in the quotes that open at `quote`.
#[inline]
fn quoted_token(source: &[u8], kind: Kind, start: usize, quote: usize) -> Token<'_> {
    // A quote inside a string is spelled `\22`, so the next quote always closes it.
    let inside = &source[quote + 1..];
    match memchr::memchr(b'"', inside) {
        Some(length) => Token { kind, text: &inside[..length], is_quoted: true, start, end: quote + length + 2 },
        None => bare_token(source, Kind::Unclosed, start, source.len()),
    }
}

/// The token whose sigil is at `start`: `%name` or `%"name"`. A sigil without a name is punctuation.
#[inline]
fn name_token(source: &[u8], kind: Kind, start: usize) -> Token<'_> {
    let end = word_end(source, start + 1);
    if end > start + 1 {
        Token { kind, text: &source[start + 1..end], is_quoted: false, start, end }
    } else if source.get(end) == Some(&b'"') && kind != Kind::Hash {
        quoted_token(source, kind, start, end)
    } else {
        bare_token(source, Kind::Punct(source[start]), start, end)
    }
}

/// The token whose `!` is at `start`. In `!{` and `!"text"`, the `!` is punctuation.
#[inline]
fn metadata_token(source: &[u8], start: usize) -> Token<'_> {
    let mut end = word_end(source, start + 1);
    // The name of metadata cannot be quoted, so it has its escapes in the open.
    while source.get(end) == Some(&b'\\') {
        end = word_end(source, end + 1);
    }
    let kind = if end > start + 1 { Kind::Metadata } else { Kind::Punct(b'!') };
    Token { kind, text: &source[start + 1..end], is_quoted: false, start, end }
}

/// The offset after the `close` that pairs with the bracket at `start`, or the end of the file.
pub(super) fn skip_brackets(source: &[u8], start: usize, close: u8) -> usize {
    let open = source[start];
    let mut offset = start;
    let mut depth = 0usize;
    // The next bracket or quote. It is searched for again only once it has been passed, which keeps the time linear.
    let mut candidate = start;
    loop {
        if candidate < offset {
            let Some(skipped) = memchr::memchr3(open, close, b'"', &source[offset..]) else { return source.len() };
            candidate = offset + skipped;
        }
        // Only brackets are lexed, and the strings and comments in which a bracket does not count.
        let comment = memchr::memchr2(b';', b'/', &source[offset..candidate]);
        let token = token_at(source, comment.map_or(candidate, |skipped| offset + skipped));
        offset = token.end;
        if token.kind == Kind::Punct(open) {
            depth += 1;
        } else if token.kind == Kind::Punct(close) {
            depth -= 1;
        }
        if depth == 0 {
            return offset;
        }
    }
}

impl<'s> Token<'s> {
    /// The text, or an empty string if it is not UTF-8.
    pub(super) fn as_str(self) -> &'s str {
        str::from_utf8(self.text).unwrap_or_default()
    }

    pub(super) fn is_word(self, word: &str) -> bool {
        self.kind == Kind::Word && self.text == word.as_bytes()
    }

    /// The text as a number, if it is nothing but digits and not too large.
    pub(super) fn number(self) -> Option<u32> {
        if self.is_quoted || self.text.is_empty() {
            return None;
        }
        let mut number = 0u32;
        for &byte in self.text {
            let digit = char::from(byte).to_digit(10)?;
            number = number.checked_mul(10)?.checked_add(digit)?;
        }
        Some(number)
    }

    /// The bytes that the text stands for, with `\\` and `\XX` resolved.
    pub(super) fn unescaped(self) -> Cow<'s, [u8]> {
        if !self.text.contains(&b'\\') {
            return self.text.into();
        }
        let mut rest = self.text;
        let mut bytes = Vec::with_capacity(self.text.len());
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
        match self.number() {
            Some(number) => Name::Number(number),
            None => Name::Text(self.unescaped()),
        }
    }
}

/// The name of a value, block, global or type. `%7` and `%"7"` are different names.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name<'s> {
    Number(u32),
    Text(Cow<'s, [u8]>),
}

impl Name<'_> {
    /// The name that a symbol or struct gets in the IR.
    pub(super) fn to_text(&self) -> Text {
        match self {
            Name::Number(number) => format!("{UNNAMED_PREFIX}{number}").into(),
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
