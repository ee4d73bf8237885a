//! Splits PTX into tokens.
//!
//! The lexer has no state: [`token_at`] finds the token at any offset. It never fails, and leaves it to the parser to
//! report a stray byte or an unclosed string.

use crate::spelling::is_in_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    /// A dot and the word after it.
    Dotted,
    Number,
    String,
    /// Punctuation, or a byte that starts no token.
    Punctuation,
    /// A string or comment without an end.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'s> {
    pub(super) kind: Kind,
    pub(super) start: usize,
    pub(super) bytes: &'s [u8],
}

impl<'s> Token<'s> {
    pub(super) fn end(self) -> usize {
        self.start + self.bytes.len()
    }

    /// Its text, or the empty string if that is not UTF-8. Only a string or a stray byte can fail to be.
    pub(super) fn text(self) -> &'s str {
        str::from_utf8(self.bytes).unwrap_or_default()
    }

    /// The word after its dot, or the empty string if it is no dotted word.
    pub(super) fn dotted(self) -> &'s str {
        if self.kind == Kind::Dotted { &self.text()[1..] } else { "" }
    }
}

/// How many bytes at the start of `text` are accepted.
fn span_of(text: &[u8], accepts: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !accepts(byte)).unwrap_or(text.len())
}

/// The length of the number at the start of `text`. Trailing letters are included, for `0x1F`, `0f3F800000` and `1U`.
fn number_length(text: &[u8]) -> usize {
    let digits = |at: usize| at + span_of(&text[at..], |byte| byte.is_ascii_digit());
    let mut length = digits(0);
    if text.get(length) == Some(&b'.') {
        length = digits(length + 1);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = &text[length..] {
        length += 2;
    }
    length + span_of(&text[length..], |byte| byte.is_ascii_alphanumeric())
}

/// The length of the dotted word at the start of `text`, with any qualifiers, as in `.shared::cta`.
fn dotted_length(text: &[u8]) -> usize {
    let mut length = 1 + span_of(&text[1..], is_in_name);
    while let [b':', b':', next, ..] = &text[length..]
        && is_in_name(*next)
    {
        length += 2 + span_of(&text[length + 2..], is_in_name);
        // A ratio, as in `.sp::2:4`.
        if let [b'0'..=b'9', b':', b'0'..=b'9', ..] = &text[length - 1..] {
            length += 1 + span_of(&text[length + 1..], is_in_name);
        }
    }
    length
}

/// Whether `text`, which starts with a dot, is a number such as `.5e3` rather than a word such as `.2d`.
fn is_fraction(text: &[u8]) -> bool {
    let digits = span_of(&text[1..], |byte| byte.is_ascii_digit());
    digits > 0 && text.get(1 + digits).is_none_or(|&next| !is_in_name(next) || matches!(next, b'e' | b'E'))
}

/// The length of the white space or the comment at the start of `text`, if there is one.
fn trivia_length(text: &[u8]) -> Option<usize> {
    match text {
        [first, ..] if first.is_ascii_whitespace() => Some(span_of(text, |byte| byte.is_ascii_whitespace())),
        // The second form is a line marker of the C preprocessor.
        [b'/', b'/', ..] | [b'#', b' ', b'0'..=b'9', ..] => Some(memchr::memchr(b'\n', text).unwrap_or(text.len())),
        [b'/', b'*', inside @ ..] => memchr::memmem::find(inside, b"*/").map(|length| length + 4),
        _ => None,
    }
}

/// The first token at or after `offset`.
pub(super) fn token_at(text: &[u8], mut offset: usize) -> Token<'_> {
    while let Some(length) = trivia_length(&text[offset..]) {
        offset += length;
    }
    let rest = &text[offset..];
    let (kind, length) = match rest {
        [] => (Kind::End, 0),
        // NVRTC returns a C string, and programs save it with the NUL that ends it.
        [0, ..] if rest.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) => (Kind::End, 0),
        // A comment with an end was skipped above.
        [b'/', b'*', ..] => (Kind::Unclosed, rest.len()),
        [b'"', inside @ ..] => match memchr::memchr2(b'"', b'\n', inside) {
            Some(length) if inside[length] == b'"' => (Kind::String, length + 2),
            _ => (Kind::Unclosed, rest.len()),
        },
        [b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
        [b'.', ..] if is_fraction(rest) => (Kind::Number, number_length(rest)),
        [b'.', next, ..] if is_in_name(*next) => (Kind::Dotted, dotted_length(rest)),
        [b'a'..=b'z' | b'A'..=b'Z', ..] => (Kind::Name, span_of(rest, is_in_name)),
        [b'_' | b'$' | b'%', next, ..] if is_in_name(*next) => (Kind::Name, 1 + span_of(&rest[1..], is_in_name)),
        [b'<', b'<', ..] | [b'>', b'>', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => (Kind::Punctuation, 2),
        [b'<' | b'>' | b'=' | b'!', b'=', ..] => (Kind::Punctuation, 2),
        _ => (Kind::Punctuation, 1),
    };
    Token { kind, start: offset, bytes: &rest[..length] }
}
