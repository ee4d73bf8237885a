//! The lexical level: a position in the text, and the words, punctuation and strings that follow it.
//!
//! A cursor always stands at the start of a token, past any spaces and comments. SIL ends an instruction with its line,
//! so a line break is a token.

use std::str::FromStr;

use isogloss_ir::{Diagnostic, Parsed, Scanner, Source, Text};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'s> {
    source: &'s Source,
    text: &'s str,
    pub(super) offset: usize,
    /// Where the previous token ends.
    previous_end: usize,
    /// How many declarations enclose the position.
    depth: usize,
}

/// Whether `byte` can be part of an identifier or number. Each byte of a character outside ASCII can.
pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn ends_symbol(sign: char) -> bool {
    sign.is_ascii_whitespace() || ":,;()[]{}<>".contains(sign)
}

/// The length of the string literal at the start of `text`. If it is not closed, the error is the length of its line.
fn string_length(text: &[u8]) -> Result<usize, usize> {
    let mut at = 1;
    loop {
        match text.get(at) {
            None | Some(b'\n') => return Err(at),
            Some(b'"') => return Ok(at + 1),
            Some(b'\\') if matches!(text.get(at + 1), Some(b'"' | b'\\')) => at += 2,
            Some(_) => at += 1,
        }
    }
}

/// Decodes the escape sequence whose backslash comes just before `text`. Returns the character and the rest of `text`.
fn unescape(text: &str) -> Option<(char, &str)> {
    if let Some(inside) = text.strip_prefix("u{") {
        let (digits, rest) = inside.split_at(inside.find(|it: char| !it.is_ascii_hexdigit())?);
        let character = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
        return Some((character, rest.strip_prefix('}')?));
    }
    let character = match text.chars().next()? {
        'n' => '\n',
        't' => '\t',
        'r' => '\r',
        '0' => '\0',
        literal @ ('"' | '\'' | '\\') => literal,
        _ => return None,
    };
    Some((character, &text[1..]))
}

impl Scanner for Cursor<'_> {
    fn source(&self) -> &Source {
        self.source
    }

    fn offset(&self) -> usize {
        self.offset
    }

    fn token_end(&self) -> usize {
        let mut ahead = *self;
        self.offset + ahead.token().len()
    }

    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }
}

impl<'s> Cursor<'s> {
    /// A cursor at the first token of `source`.
    pub(super) fn new(source: &'s Source) -> Parsed<Self> {
        let text = str::from_utf8(source.bytes())
            .map_err(|why| Diagnostic::error(source.position(why.valid_up_to()).into(), "this is not UTF-8"))?;
        let mut cursor = Self { source, text, offset: 0, previous_end: 0, depth: 0 };
        for (offset, _) in text.match_indices('\r') {
            if !text[offset + 1..].starts_with('\n') {
                return Err(cursor.error_at(offset, "a line must end in a line feed, not in a carriage return alone"));
            }
        }
        cursor.advance(0);
        Ok(cursor)
    }

    pub(super) fn rest(&self) -> &'s str {
        &self.text[self.offset..]
    }

    /// The next byte. The end of the file counts as a line break.
    pub(super) fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.offset).copied().unwrap_or(b'\n')
    }

    /// Skips `length` bytes, and the spaces and comments after them.
    pub(super) fn advance(&mut self, length: usize) {
        self.offset += length;
        self.previous_end = self.offset;
        loop {
            let rest = &self.text.as_bytes()[self.offset..];
            self.offset += match rest {
                [b' ' | b'\t' | b'\r', ..] => 1,
                [b'/', b'/', ..] => self.rest().find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => self.rest()[2..].find("*/").map_or(rest.len(), |end| end + 4),
                _ => return,
            };
        }
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    pub(super) fn is_at_line_end(&self) -> bool {
        self.peek() == b'\n'
    }

    /// Skips line breaks, and so any empty lines.
    pub(super) fn skip_lines(&mut self) {
        while self.rest().starts_with('\n') {
            self.advance(1);
        }
    }

    /// Expects the end of a line, or a `}` that closes a body on the same line, and moves to the next line with text.
    pub(super) fn end_line(&mut self) -> Parsed<()> {
        if !self.is_at_line_end() && self.peek() != b'}' {
            return Err(self.expected("the end of the line"));
        }
        self.skip_lines();
        Ok(())
    }

    /// Whether `sign` is next, with no space before it.
    pub(super) fn touches(&self, sign: u8) -> bool {
        self.peek() == sign && self.offset == self.previous_end
    }

    /// Whether `token` is next. A keyword does not match the start of a longer word.
    pub(super) fn is_at(&self, token: &str) -> bool {
        let Some(after) = self.text.as_bytes()[self.offset..].strip_prefix(token.as_bytes()) else { return false };
        let is_keyword = token.bytes().next_back().is_some_and(|last| last.is_ascii_alphanumeric());
        !(is_keyword && after.first().is_some_and(|&next| is_in_word(next)))
    }

    /// Whether all of `tokens` are next, in this order.
    pub(super) fn is_at_all<'t>(&self, tokens: impl IntoIterator<Item = &'t str>) -> bool {
        let mut ahead = *self;
        ahead.eat_all(tokens)
    }

    /// Whether `%name` or `undef` is next.
    pub(super) fn is_at_value(&self) -> bool {
        self.peek() == b'%' || self.is_at("undef")
    }

    /// Consumes `token` if it is next. A line may be broken after a comma.
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.is_at(token);
        if found {
            self.advance(token.len());
            if token == "," {
                self.skip_lines();
            }
        }
        found
    }

    /// Consumes `tokens` if all of them are next, and otherwise nothing.
    pub(super) fn eat_all<'t>(&mut self, tokens: impl IntoIterator<Item = &'t str>) -> bool {
        let mut ahead = *self;
        let found = tokens.into_iter().all(|token| ahead.eat(token));
        if found {
            *self = ahead;
        }
        found
    }

    pub(super) fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(format_args!("`{token}`"))) }
    }

    /// The word or number that is next, or else an empty string.
    pub(super) fn word(&self) -> &'s str {
        let rest = self.rest();
        &rest[..rest.bytes().position(|byte| !is_in_word(byte)).unwrap_or(rest.len())]
    }

    /// Reads a word, which may be in backticks. If there is none, the error says that `what` was expected.
    pub(super) fn name(&mut self, what: &str) -> Parsed<&'s str> {
        if let Some(quoted) = self.quoted_name() {
            self.advance(quoted.len() + 2);
            return Ok(quoted);
        }
        let word = self.word();
        if word.is_empty() {
            return Err(self.expected(what));
        }
        self.advance(word.len());
        Ok(word)
    }

    /// The text between the backticks that are next. Since Swift 6.2 it may hold spaces and signs.
    fn quoted_name(&self) -> Option<&'s str> {
        let inside = self.rest().strip_prefix('`')?;
        let (name, after) = inside.split_at(inside.find(['`', '\n'])?);
        (!name.is_empty() && after.starts_with('`')).then_some(name)
    }

    pub(super) fn integer<T: FromStr>(&mut self) -> Parsed<T> {
        let value = self.word().parse().map_err(|_| self.expected("an integer in range"))?;
        self.advance(self.word().len());
        Ok(value)
    }

    /// Reads a string literal, and decodes its escapes. A backslash that starts no known escape stands for itself.
    pub(super) fn string(&mut self) -> Parsed<String> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let length = string_length(self.rest().as_bytes()).map_err(|_| self.error("this string is never closed"))?;
        let mut rest = &self.rest()[1..length - 1];
        let mut value = String::new();
        while let Some((plain, escape)) = rest.split_once('\\') {
            let (character, after) = unescape(escape).unwrap_or(('\\', escape));
            value.push_str(plain);
            value.push(character);
            rest = after;
        }
        self.advance(length);
        Ok(value + rest)
    }

    /// Whether an `@` is next that does not stand inside a name.
    pub(super) fn is_at_symbol(&self) -> bool {
        self.peek() == b'@' && (!self.touches(b'@') || self.text[..self.offset].ends_with(ends_symbol))
    }

    /// Reads `@name`.
    pub(super) fn symbol(&mut self) -> Parsed<Text> {
        self.expect("@")?;
        if self.peek() == b'"' {
            return self.string().map(Into::into);
        }
        let name = self.rest().split(ends_symbol).next().unwrap_or("");
        if name.is_empty() {
            return Err(self.expected("a name"));
        }
        self.advance(name.len());
        Ok(name.into())
    }

    /// The text from `start` to the end of the last token.
    pub(super) fn since(&self, start: usize) -> &'s str {
        &self.text[start..self.previous_end.max(start)]
    }

    /// Consumes one word, string or punctuation mark, and returns its text.
    pub(super) fn token(&mut self) -> &'s str {
        let rest = self.rest();
        let length = match rest.as_bytes() {
            [] => 0,
            [b'"', ..] => string_length(rest.as_bytes()).unwrap_or_else(|length| length),
            [b'-', b'>', ..] => 2,
            [b'`', ..] => self.quoted_name().map_or(1, |name| name.len() + 2),
            _ => self.word().len().max(1),
        };
        self.advance(length);
        &rest[..length]
    }

    /// Skips text without parsing it, and returns that text.
    ///
    /// It stops where `is_end` holds outside all `brackets`, at a closing bracket that it has not opened, or at the end
    /// of the line. Only text in braces can span lines.
    pub(super) fn balanced(&mut self, brackets: &[[u8; 2]], is_end: impl Fn(&Self) -> bool) -> Parsed<&'s str> {
        let start = self.offset;
        let mut open_brackets = 0usize;
        let mut open_braces = 0usize;
        loop {
            let next = self.peek();
            let closes = brackets.iter().any(|&[_, close]| close == next);
            if (open_brackets == 0 && (closes || is_end(self))) || (next == b'\n' && open_braces == 0) {
                return Ok(self.since(start));
            }
            if self.is_at_end() {
                return Err(self.error_at(start, "a `{` after this is never closed"));
            }
            if brackets.iter().any(|&[open, _]| open == next) {
                open_brackets += 1;
                open_braces += usize::from(next == b'{');
            } else if closes {
                open_brackets -= 1;
                open_braces = open_braces.saturating_sub(usize::from(next == b'}'));
            }
            self.token();
        }
    }

    /// Like [`balanced`](Self::balanced), with all four kinds of brackets.
    pub(super) fn text_until(&mut self, is_end: impl Fn(&Self) -> bool) -> Parsed<&'s str> {
        self.balanced(&[*b"()", *b"[]", *b"<>", *b"{}"], is_end)
    }

    /// Skips the rest of the line, with everything in braces that open on it, and returns that text.
    pub(super) fn line(&mut self) -> Parsed<&'s str> {
        self.balanced(&[*b"{}"], |_| false)
    }

    /// Reads any text between a pair of `brackets` such as `"[]"`, and returns it without them.
    pub(super) fn enclosed(&mut self, brackets: &str) -> Parsed<&'s str> {
        let (open, close) = brackets.split_at(1);
        self.expect(open)?;
        let inside = self.balanced(&[[open.as_bytes()[0], close.as_bytes()[0]]], |_| false)?;
        self.expect(close)?;
        Ok(inside)
    }
}
