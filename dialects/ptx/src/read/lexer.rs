//! The tokens of PTX.

use crate::spelling::is_in_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    /// A dot and the word after it.
    Dotted,
    Number,
    String,
    /// Punctuation, or a byte that starts no token.
    Sign,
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

    /// Its text. Only a string or a stray byte can be no UTF-8.
    pub(super) fn text(self) -> &'s str {
        str::from_utf8(self.bytes).unwrap_or_default()
    }

    /// The word after its dot, or else nothing.
    pub(super) fn dotted(self) -> &'s str {
        if self.kind == Kind::Dotted { &self.text()[1..] } else { "" }
    }
}

fn run(text: &[u8], accepts: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !accepts(byte)).unwrap_or(text.len())
}

/// The length of the decimal float, or of the word, that starts `text` with a digit or a dot.
fn number_length(text: &[u8]) -> usize {
    let digits = |at: usize| at + run(&text[at..], |byte| byte.is_ascii_digit());
    let mut length = digits(0);
    if text.get(length) == Some(&b'.') {
        length = digits(length + 1);
    }
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = &text[length..] {
        length += 2;
    }
    length + run(&text[length..], |byte| byte.is_ascii_alphanumeric())
}

fn dotted_length(text: &[u8]) -> usize {
    let mut length = 1 + run(&text[1..], is_in_name);
    while let [b':', b':', next, ..] = &text[length..]
        && is_in_name(*next)
    {
        length += 2 + run(&text[length + 2..], is_in_name);
        // A ratio, as in `.sp::2:4`.
        if let [b'0'..=b'9', b':', b'0'..=b'9', ..] = &text[length - 1..] {
            length += 1 + run(&text[length + 1..], is_in_name);
        }
    }
    length
}

/// The first token from `offset` on.
pub(super) fn token_at(text: &[u8], mut offset: usize) -> Token<'_> {
    loop {
        let rest = &text[offset..];
        let line = || memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        let (kind, length) = match rest {
            [] => (Some(Kind::End), 0),
            // NVRTC hands out a C string, and programs save it with the NUL that ends it.
            [0, ..] if rest.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace()) => (Some(Kind::End), 0),
            [first, ..] if first.is_ascii_whitespace() => (None, run(rest, |byte| byte.is_ascii_whitespace())),
            // The second is what the C preprocessor leaves.
            [b'/', b'/', ..] | [b'#', b' ', b'0'..=b'9', ..] => (None, line()),
            [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                Some(length) => (None, length + 4),
                None => (Some(Kind::Unclosed), rest.len()),
            },
            [b'"', inside @ ..] => match memchr::memchr2(b'"', b'\n', inside) {
                Some(length) if inside[length] == b'"' => (Some(Kind::String), length + 2),
                _ => (Some(Kind::Unclosed), rest.len()),
            },
            [b'0'..=b'9', ..] => (Some(Kind::Number), number_length(rest)),
            [b'.', next, ..] if is_in_name(*next) => {
                // `.5e3` is a number, and `.2d` is a word.
                let after_digits = rest.get(1 + run(&rest[1..], |byte| byte.is_ascii_digit()));
                let is_number =
                    next.is_ascii_digit() && after_digits.is_none_or(|&it| !is_in_name(it) || it | 32 == b'e');
                if is_number {
                    (Some(Kind::Number), number_length(rest))
                } else {
                    (Some(Kind::Dotted), dotted_length(rest))
                }
            }
            [b'a'..=b'z' | b'A'..=b'Z', ..] => (Some(Kind::Name), run(rest, is_in_name)),
            [b'_' | b'$' | b'%', next, ..] if is_in_name(*next) => (Some(Kind::Name), 1 + run(&rest[1..], is_in_name)),
            [b'<', b'<', ..] | [b'>', b'>', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => (Some(Kind::Sign), 2),
            [b'<' | b'>' | b'=' | b'!', b'=', ..] => (Some(Kind::Sign), 2),
            _ => (Some(Kind::Sign), 1),
        };
        match kind {
            Some(kind) => return Token { kind, start: offset, bytes: &rest[..length] },
            None => offset += length,
        }
    }
}
