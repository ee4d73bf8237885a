//! The parser's state, and the operations on tokens that all its rules use.
//!
//! A method called `eat_*` consumes something if it is next, and says whether it did. One called `expect_*` consumes it
//! or fails. The rules of the grammar are methods too, in the other modules, and are named after what they read.

use std::str::FromStr;

use isogloss_ir::{Allowance, Attribute, Context, Diagnostic, OpName, OpState, Parsed, Scanner, Source, Text};
use rustc_hash::FxHashMap;

use super::debug_values::LocalUse;
use super::lexer::{Kind, Token, token_at};
use super::prescan::Definitions;

/// A position in the text, with one token of lookahead.
pub(super) struct Reader<'s> {
    pub(super) context: &'s Context,
    pub(super) source: &'s Source,
    pub(super) definitions: &'s Definitions<'s>,
    pub(super) allowance: &'s Allowance,
    /// The next token, which is not yet consumed.
    pub(super) token: Token<'s>,
    /// How many types, constants and metadata nodes enclose that token.
    pub(super) depth: usize,
    /// The offsets of the type definitions that are being read, by which a type that holds itself is detected.
    pub(super) types_in_progress: Vec<usize>,
    /// The sum of the expanded lengths of all named types that were used so far. Only the difference between two
    /// readings matters, so it may wrap.
    pub(super) expanded_length: usize,
    /// Collects the local values that the metadata being read names. It is `None` where metadata may name none.
    pub(super) metadata_locals: Option<Vec<LocalUse<'s>>>,
    /// The attributes for single attachments such as `!tbaa !5`, by name and node. Thousands of instructions share each.
    pub(super) single_attachments: FxHashMap<(&'s [u8], u32), Attribute>,
}

impl Scanner for Reader<'_> {
    fn source(&self) -> &Source {
        self.source
    }

    fn offset(&self) -> usize {
        self.token.start
    }

    fn token_end(&self) -> usize {
        self.token.end
    }

    fn depth(&mut self) -> &mut usize {
        &mut self.depth
    }

    fn is_unclosed(&self) -> bool {
        self.token.kind == Kind::Unclosed
    }
}

impl<'s> Reader<'s> {
    pub(super) fn new(
        context: &'s Context,
        source: &'s Source,
        definitions: &'s Definitions<'s>,
        allowance: &'s Allowance,
        offset: usize,
    ) -> Self {
        Self {
            context,
            source,
            definitions,
            allowance,
            token: token_at(source.bytes(), offset),
            depth: 0,
            types_in_progress: Vec::new(),
            expanded_length: 0,
            metadata_locals: None,
            single_attachments: FxHashMap::default(),
        }
    }

    /// Another reader of the same file, which starts at `offset`.
    pub(super) fn fork(&self, offset: usize) -> Self {
        Self::new(self.context, self.source, self.definitions, self.allowance, offset)
    }

    /// Charges the allowance for `bytes` that the text at `offset` stands for without spelling them out.
    pub(super) fn charge(&self, offset: usize, bytes: usize) -> Parsed<()> {
        self.made(offset, self.allowance.spend(bytes))
    }

    /// Continues with the first token at or after `offset`.
    pub(super) fn seek(&mut self, offset: usize) {
        self.token = token_at(self.source.bytes(), offset);
    }

    /// Consumes the next token, and returns it.
    pub(super) fn bump(&mut self) -> Token<'s> {
        let following = self.peek();
        std::mem::replace(&mut self.token, following)
    }

    /// The token after the next.
    pub(super) fn peek(&self) -> Token<'s> {
        token_at(self.source.bytes(), self.token.end)
    }

    /// The keyword or number that is next, or else an empty string.
    #[inline]
    pub(super) fn word(&self) -> &'s str {
        if self.token.kind != Kind::Word {
            return "";
        }
        self.definitions.text.get(self.token.start..self.token.end).unwrap_or_else(|| self.token.as_str())
    }

    pub(super) fn is_at(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punct(punctuation)
    }

    pub(super) fn eat(&mut self, punctuation: u8) -> bool {
        self.eat_token(Kind::Punct(punctuation)).is_some()
    }

    pub(super) fn eat_token(&mut self, kind: Kind) -> Option<Token<'s>> {
        if self.token.kind == kind { Some(self.bump()) } else { None }
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let is_next = self.token.is_word(word);
        if is_next {
            self.bump();
        }
        is_next
    }

    /// Consumes the next word if `lookup` knows it, and returns what it stands for.
    pub(super) fn eat_keyword<T>(&mut self, lookup: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let value = lookup(self.word())?;
        self.bump();
        Some(value)
    }

    /// Consumes a comma, unless it is the one that starts the attachments of an instruction, as in `, !dbg !7`.
    pub(super) fn eat_operand_comma(&mut self) -> bool {
        self.is_at(b',') && self.peek().kind != Kind::Metadata && self.eat(b',')
    }

    pub(super) fn expect(&mut self, punctuation: u8) -> Parsed<()> {
        if self.eat(punctuation) { Ok(()) } else { Err(self.expected(format_args!("`{}`", char::from(punctuation)))) }
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    /// Consumes a token of this kind. The error describes it as `what`.
    pub(super) fn expect_token(&mut self, kind: Kind, what: &str) -> Parsed<Token<'s>> {
        self.eat_token(kind).ok_or_else(|| self.expected(what))
    }

    /// Consumes a word that `lookup` knows. The error describes it as `what`.
    pub(super) fn expect_keyword<T>(&mut self, what: &str, lookup: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        self.eat_keyword(lookup).ok_or_else(|| self.expected(what))
    }

    pub(super) fn integer<T: FromStr>(&mut self) -> Parsed<T> {
        self.expect_keyword("an integer in range", |word| word.parse().ok())
    }

    pub(super) fn string(&mut self) -> Parsed<Text> {
        let token = self.expect_token(Kind::String, "a string")?;
        Ok(Text::from(&token.unescaped()[..]))
    }

    pub(super) fn parenthesized<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(b'(')?;
        let inner = rule(self)?;
        self.expect(b')')?;
        Ok(inner)
    }

    /// Reads items with commas between them, up to and including `close`.
    pub(super) fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.has_next_item(close, items.is_empty())? {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// The condition of a loop over a list. It consumes either `close` or the comma before the next item, of which the
    /// first item has none.
    pub(super) fn has_next_item(&mut self, close: u8, is_first: bool) -> Parsed<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.expected(format_args!("`,` or `{}`", char::from(close))))
        }
    }

    /// Starts an op that is located at `offset`.
    pub(super) fn state_at(&self, name: OpName, offset: usize) -> OpState {
        let mut state = OpState::new(name);
        state.set_location(self.location_at(offset));
        state
    }

    /// The text of `token` for a message, shortened if it is long.
    pub(super) fn spelling(&self, token: Token<'_>) -> String {
        self.quote(token.start, token.end)
    }

    /// The error for a top-level name that the file does not define.
    pub(super) fn undefined(&self, token: Token<'_>) -> Diagnostic {
        let hint = if self.definitions.is_julia_excerpt() {
            "; Julia's `code_llvm` prints a function without its module unless it is given `dump_module=true`"
        } else {
            ""
        };
        self.error_at(token.start, format_args!("`{}` is not defined{hint}", self.spelling(token)))
    }
}
