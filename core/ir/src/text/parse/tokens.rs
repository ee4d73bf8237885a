//! Cutting MLIR text into tokens without reading it.
//!
//! The reader itself has no lexer. This one is for the jobs that must cope with any text, valid or not: skipping an op
//! that cannot be read, and finding the names in a file for an editor.

use std::ops::Range;

use super::cursor::{bare_identifier, prefix, suffix_name};
use crate::support::brackets::string_length;

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TokenKind {
    /// `%name`, without any `#1` after it.
    Value,
    /// `^name`
    Block,
    /// `@name` or `@"name"`
    Symbol,
    /// `#name` or `!name`: an alias, or the name of a dialect's attribute or type.
    Alias,
    /// A bare identifier, such as `arith.addi` or `i32`.
    Word,
    /// A string with its quotes. One that is not closed ends with its line.
    String,
    /// A run of digits.
    Number,
    /// Any other byte.
    Punctuation(u8),
}

/// A piece of MLIR text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'s> {
    pub(super) kind: TokenKind,
    pub(super) offset: usize,
    pub(super) text: &'s [u8],
}

impl<'s> Token<'s> {
    /// What it is.
    pub fn kind(self) -> TokenKind {
        self.kind
    }

    /// Its bytes.
    pub fn text(self) -> &'s [u8] {
        self.text
    }

    /// Where it is.
    pub fn range(self) -> Range<usize> {
        self.offset..self.offset + self.text.len()
    }

    /// Whether it is one of these characters of punctuation.
    pub fn is_one_of(self, characters: &[u8]) -> bool {
        matches!(self.kind, TokenKind::Punctuation(character) if characters.contains(&character))
    }
}

/// The tokens of a text, without its white space and comments.
#[derive(Clone, Debug)]
pub struct Tokens<'s> {
    text: &'s [u8],
    offset: usize,
}

impl<'s> Tokens<'s> {
    /// The tokens in `range` of `text`, which must not start inside a string or comment.
    pub fn new(text: &'s [u8], range: Range<usize>) -> Self {
        Self { text: &text[..range.end], offset: range.start }
    }
}

fn line_length(text: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

fn quoted_length(text: &[u8]) -> usize {
    string_length(text).unwrap_or_else(|| line_length(text))
}

impl<'s> Iterator for Tokens<'s> {
    type Item = Token<'s>;

    fn next(&mut self) -> Option<Token<'s>> {
        let rest = loop {
            match &self.text[self.offset..] {
                [] => return None,
                [b' ' | b'\t' | b'\r' | b'\n' | 0, ..] => self.offset += 1,
                comment @ [b'/', b'/', ..] => self.offset += line_length(comment),
                rest => break rest,
            }
        };
        let after = &rest[1..];
        let with_sigil = |kind, name_length| match name_length {
            0 => (TokenKind::Punctuation(rest[0]), 1),
            _ => (kind, 1 + name_length),
        };
        let (kind, length) = match rest[0] {
            b'%' => with_sigil(TokenKind::Value, suffix_name(after).len()),
            b'^' => with_sigil(TokenKind::Block, suffix_name(after).len()),
            b'#' | b'!' => with_sigil(TokenKind::Alias, suffix_name(after).len()),
            b'@' if after.starts_with(b"\"") => with_sigil(TokenKind::Symbol, quoted_length(after)),
            b'@' => with_sigil(TokenKind::Symbol, bare_identifier(after).len()),
            b'"' => (TokenKind::String, quoted_length(rest)),
            b'0'..=b'9' => (TokenKind::Number, prefix(rest, |byte| byte.is_ascii_digit()).len()),
            first => match bare_identifier(rest).len() {
                0 => (TokenKind::Punctuation(first), 1),
                length => (TokenKind::Word, length),
            },
        };
        let token = Token { kind, offset: self.offset, text: &rest[..length] };
        self.offset += length;
        Some(token)
    }
}
