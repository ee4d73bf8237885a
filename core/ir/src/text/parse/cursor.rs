//! The cursor: punctuation, keywords and identifiers.
//!
//! The cursor is always at the start of a token, because [`Parser::advance`] skips the white space and comments after
//! each token. To test for a token is then a comparison of bytes, which the compiler specialises when the token is a
//! constant.

use super::{Parsed, Parser};
use crate::support::scan::leading_spaces;

/// The byte can start a bare identifier, such as `func.func`.
const STARTS_BARE: u8 = 1;
/// The byte can continue a bare identifier.
const IN_BARE: u8 = 2;
/// The byte can be in the name after `%`, `^`, `#` or `!`.
const IN_SUFFIX: u8 = 4;

/// For each byte, the set of the classes above that it is in.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => STARTS_BARE | IN_BARE | IN_SUFFIX,
            b'0'..=b'9' | b'$' | b'.' => IN_BARE | IN_SUFFIX,
            b'-' => IN_SUFFIX,
            _ => 0u8,
        };
        byte += 1u8;
    }
    classes
};

#[inline]
fn is(byte: u8, class: u8) -> bool {
    CLASSES[usize::from(byte)] & class != 0
}

/// The longest prefix of `text` whose bytes all pass `accepts`.
#[inline]
pub(super) fn prefix(text: &[u8], accepts: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.iter().position(|&byte| !accepts(byte)).unwrap_or(text.len())]
}

/// The name at the start of `text`, which is the text after a `%`, `^`, `#` or `!`. A name that starts with a digit has
/// only digits.
#[inline]
pub(super) fn suffix_name(text: &[u8]) -> &[u8] {
    match text.first() {
        Some(b'0'..=b'9') => prefix(text, |byte| byte.is_ascii_digit()),
        _ => prefix(text, |byte| is(byte, IN_SUFFIX)),
    }
}

#[inline]
pub(super) fn bare_identifier(text: &[u8]) -> &[u8] {
    if text.first().is_some_and(|&first| is(first, STARTS_BARE)) { prefix(text, |byte| is(byte, IN_BARE)) } else { &[] }
}

/// Whether `text` can stand as a name without quotes.
pub(crate) fn is_bare_identifier(text: &[u8]) -> bool {
    !text.is_empty() && bare_identifier(text).len() == text.len()
}

/// A place in the text that the parser can go back to.
#[derive(Clone, Copy)]
pub(super) struct Checkpoint {
    offset: usize,
    previous_end: usize,
}

impl<'s> Parser<'s> {
    #[inline]
    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint { offset: self.offset, previous_end: self.previous_end }
    }

    /// Moves the cursor back. The line stays, since it is defined as the furthest one reached.
    #[inline]
    pub(super) fn backtrack(&mut self, checkpoint: Checkpoint) {
        self.offset = checkpoint.offset;
        self.previous_end = checkpoint.previous_end;
    }

    /// Runs `look`, and then goes back to where it started. It may read tokens, types and attributes, but no regions.
    pub fn look_ahead<T>(&mut self, look: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.checkpoint();
        let found = look(self);
        self.backtrack(start);
        found
    }

    /// The byte offset of the next token.
    #[inline]
    pub fn offset(&self) -> usize {
        self.offset
    }

    #[inline]
    pub(super) fn rest(&self) -> &'s [u8] {
        &self.text[self.offset..]
    }

    /// The next byte; 0 at the end.
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.text.get(self.offset).copied().unwrap_or(0)
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.offset == self.text.len()
    }

    /// Moves past a token of `length` bytes, and past the white space and comments after it.
    #[inline(always)]
    pub(super) fn advance(&mut self, length: usize) {
        let end = self.offset + length;
        self.offset = end;
        self.previous_end = end;
        // Nearly every token is followed by another at once or after one space. Those two cases avoid the call.
        let starts_token = |byte: u8| byte > b' ' && byte != b'/';
        match self.text.get(end..end + 2) {
            Some(&[next, _]) if starts_token(next) => {}
            Some(&[b' ', next]) if starts_token(next) => self.offset += 1,
            _ => self.skip_space(),
        }
    }

    fn skip_space(&mut self) {
        loop {
            let rest = self.rest();
            self.offset += match rest {
                [b'\n', ..] => {
                    self.line.pass(self.offset);
                    1 + leading_spaces(&rest[1..])
                }
                // MLIR takes a zero byte for white space, and a C string that is saved whole ends in one.
                [b' ' | b'\t' | b'\r' | 0, ..] => 1,
                [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                _ => return,
            };
        }
    }

    /// Whether the punctuation or keyword `token` is next.
    #[inline(always)]
    pub fn is_at(&self, token: &str) -> bool {
        // One character of punctuation needs no test for the end of a word.
        if let &[only] = token.as_bytes()
            && only.is_ascii_punctuation()
            && only != b'_'
        {
            return self.peek() == only;
        }
        let Some(after) = self.rest().strip_prefix(token.as_bytes()) else { return false };
        // A keyword must not match the start of a longer identifier.
        let is_word = token.bytes().next_back().is_some_and(|last| last.is_ascii_alphanumeric() || last == b'_');
        !(is_word && after.first().is_some_and(|&next| is(next, IN_BARE)))
    }

    /// Passes the punctuation or keyword `token` if it is next, and says whether it was.
    #[inline(always)]
    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.is_at(token);
        if found {
            self.advance(token.len());
        }
        found
    }

    /// Passes the punctuation or keyword `token`, which must be next.
    #[inline(always)]
    pub fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    /// [`expect`](Self::expect) for one character of punctuation.
    #[inline(always)]
    pub(super) fn expect_punctuation(&mut self, character: u8) -> Parsed<()> {
        if self.peek() != character {
            return Err(self.expected_token(char::from(character).encode_utf8(&mut [0; 4])));
        }
        self.advance(1);
        Ok(())
    }

    #[cold]
    fn expected_token(&self, token: &str) -> crate::diagnostics::Diagnostic {
        self.expected(format_args!("'{token}'"))
    }

    /// The bare identifier that is next; empty if there is none.
    #[inline]
    pub(crate) fn peek_identifier(&self) -> &'s [u8] {
        bare_identifier(self.rest())
    }

    /// Whether `, name =` is next.
    pub fn is_at_next_member(&self) -> bool {
        let Some(rest) = self.rest().strip_prefix(b",").map(<[u8]>::trim_ascii_start) else { return false };
        let name = bare_identifier(rest);
        !name.is_empty() && rest[name.len()..].trim_ascii_start().starts_with(b"=")
    }

    /// The bare identifier that is next, which stays unread. It is empty if there is none.
    pub fn next_identifier(&self) -> &'s str {
        str::from_utf8(self.peek_identifier()).unwrap_or_default()
    }

    /// Reads a bare identifier, such as `a.b_c`.
    pub fn identifier(&mut self) -> Parsed<&'s str> {
        let word = str::from_utf8(self.peek_identifier()).ok().filter(|word| !word.is_empty());
        let word = word.ok_or_else(|| self.expected("an identifier"))?;
        self.advance(word.len());
        Ok(word)
    }

    /// Reads `sigil` and the name that follows it.
    #[inline(always)]
    pub(super) fn prefixed_name(&mut self, sigil: u8, what: &str) -> Parsed<&'s [u8]> {
        let name = self.rest().strip_prefix(&[sigil]).map(suffix_name).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| self.expected(what))?;
        self.advance(1 + name.len());
        Ok(name)
    }

    /// Reads `open`, then `rule`, then `close`.
    #[inline]
    pub fn enclosed<T>(&mut self, open: &str, close: &str, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(open)?;
        let inside = rule(self)?;
        self.expect(close)?;
        Ok(inside)
    }

    /// Reads one `item` or more, with commas between them.
    #[inline]
    pub fn separated<T, C: Default + Extend<T>>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<C> {
        let mut items = C::default();
        loop {
            items.extend([item(self)?]);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    /// Reads any number of `item`, with commas between them, from `open` to `close`.
    #[inline(always)]
    pub fn delimited<T, C: Default + Extend<T>>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<C> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(C::default());
        }
        let items = self.separated(item)?;
        if self.eat(close) { Ok(items) } else { Err(self.expected(format_args!("',' or '{close}'"))) }
    }
}
