//! Skipping the text of an op that cannot be read.
//!
//! MLIR's text has no mark at the end of an op, so the skipping ends where another op, a label or the end of the region
//! seems to start. It begins at the start of the op, and not at the error, because an op that lacks its end reads on
//! into the next one before it fails. Braces that seem to hold ops are read as regions, so that their errors are found
//! too.

use super::layout::RegionLayout;
use super::names::OpPart;
use super::{OpenBlock, Statement, UNKNOWN_DIALECT};
use crate::definitions::OpName;
use crate::definitions::symbols::{self, Symbol};
use crate::ir::store::NONE;
use crate::ir::{OpState, RegionDraft};
use crate::text::parse::literal::unescape;
use crate::text::parse::tokens::{Token, TokenKind, Tokens};
use crate::text::parse::{CurrentOp, Parsed, Parser};
use crate::values::Text;

/// How far an op had come when it failed.
pub(super) struct Failure {
    /// The cursor at that time.
    offset: usize,
    /// The op's name, if that was read.
    pub(super) name: Option<OpName>,
    /// Whether the text to skip is the rest of the op before it.
    pub(super) is_continuation: bool,
    /// Whether it is a region of that op, without its `{`.
    pub(super) lacks_brace: bool,
}

/// The state of skipping one op.
struct Skipping<'s> {
    part: OpPart,
    previous: Option<Token<'s>>,
    /// How many brackets of any kind are open, and how many of those are braces.
    open_brackets: usize,
    open_braces: usize,
    /// The likeliest name of the symbol that the op defines, if it defines one.
    symbol: Option<SymbolGuess<'s>>,
}

/// A token that may be the name of a symbol. A later kind is a better guess.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SymbolGuess<'s> {
    /// A word before `(`, which may have lost its `@`.
    Word(&'s [u8]),
    /// What follows an `@`.
    Reference(&'s [u8]),
    /// The string after `sym_name =`.
    Attribute(&'s [u8]),
}

impl SymbolGuess<'_> {
    fn name(self) -> Option<Text> {
        let (Self::Word(text) | Self::Reference(text) | Self::Attribute(text)) = self;
        match text {
            [b'"', quoted @ .., b'"'] => Some(unescape(quoted).ok()?.into_owned().into()),
            _ => Some(text.to_vec().into()),
        }
    }
}

impl<'s> Skipping<'s> {
    fn new(part: OpPart) -> Self {
        Self { part, previous: None, open_brackets: 0, open_braces: 0, symbol: None }
    }

    fn follows(&self, characters: &[u8]) -> bool {
        self.previous.is_some_and(|previous| previous.is_one_of(characters))
    }

    /// Takes note of `token`, which is followed by `rest`.
    fn pass(&mut self, token: Token<'s>, mut rest: Tokens<'s>) {
        match token.kind {
            TokenKind::Punctuation(b'(' | b'[' | b'{') => self.open_brackets += 1,
            TokenKind::Punctuation(b')' | b']' | b'}') => self.open_brackets = self.open_brackets.saturating_sub(1),
            _ => {}
        }
        match token.text {
            b"{" => self.open_braces += 1,
            b"}" => self.open_braces = self.open_braces.saturating_sub(1),
            _ => {}
        }
        let guess = match token.kind {
            TokenKind::Symbol => Some(SymbolGuess::Reference(&token.text[1..])),
            TokenKind::Word if token.text == symbols::NAME.as_bytes() => {
                rest.take(2).find(|next| next.kind == TokenKind::String).map(|name| SymbolGuess::Attribute(name.text))
            }
            TokenKind::Word if rest.next().is_some_and(|next| next.is_one_of(b"(")) => {
                Some(SymbolGuess::Word(token.text))
            }
            _ => None,
        };
        // Of two guesses of one kind, the first stays.
        let is_same_kind =
            self.symbol.as_ref().map(std::mem::discriminant) == guess.as_ref().map(std::mem::discriminant);
        if !is_same_kind {
            self.symbol = self.symbol.max(guess);
        }
        self.previous = Some(token);
    }
}

/// How sure it is that an op starts at some token.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum OpStart {
    No,
    /// It may be a misspelt op, but also a keyword or an operand.
    Possible,
    /// It has results and a word after them, or is a word with a dot.
    Likely,
    /// It has the name of a registered op, or the start of the generic form.
    Certain,
}

impl<'s> Parser<'s> {
    /// The tokens from the cursor on.
    pub(super) fn tokens(&self) -> Tokens<'s> {
        Tokens::new(self.text, self.offset..self.text.len())
    }

    /// The rest of the line. Of a huge one it is only the start, or looking at it for each token would be quadratic.
    fn line_ahead(&self) -> &'s [u8] {
        const LONGEST: usize = 4096;
        let ahead = &self.rest()[..self.rest().len().min(LONGEST)];
        &ahead[..memchr::memchr(b'\n', ahead).unwrap_or(ahead.len())]
    }

    /// Describes the op that has just failed. `outer` is the op around it.
    pub(super) fn failure(&self, outer: CurrentOp) -> Failure {
        let has_name = self.current.location != outer.location;
        Failure {
            offset: self.offset,
            name: has_name.then_some(self.current.name),
            is_continuation: false,
            lacks_brace: false,
        }
    }

    /// The op that `token` names here in custom form.
    pub(super) fn registered_name(&self, token: Token<'_>) -> Option<OpName> {
        let word = str::from_utf8(token.text).ok().filter(|_| token.kind == TokenKind::Word)?;
        if word.contains('.') {
            return self.context().op_name(word);
        }
        if self.current.default_dialect == UNKNOWN_DIALECT {
            return self.context().dialects().find_map(|dialect| dialect.ops.get(word).copied());
        }
        self.context().op_name(&format!("{}.{word}", self.current.default_dialect))
    }

    fn op_start(&self, mut tokens: Tokens<'s>) -> OpStart {
        let Some(mut name) = tokens.next() else { return OpStart::No };
        let has_results = name.kind == TokenKind::Value;
        // The list of results is followed only within its line, or a long list of operands would be scanned for each.
        while has_results && !name.is_one_of(b"=") {
            let Some(next) = tokens.next() else { return OpStart::No };
            if matches!(next.kind, TokenKind::Word | TokenKind::String) && name.kind == TokenKind::Value {
                return OpStart::Possible;
            }
            if next.kind == TokenKind::Value && !name.is_one_of(b",") {
                return OpStart::Possible;
            }
            let is_in_list = matches!(next.kind, TokenKind::Value | TokenKind::Number) || next.is_one_of(b",:=");
            if !is_in_list || self.indent_at(next.offset).is_some() {
                return OpStart::No;
            }
            name = next;
        }
        if has_results {
            let Some(next) = tokens.next() else { return OpStart::Possible };
            name = next;
        }
        let follower = tokens.next();
        let is_before = |characters| follower.is_some_and(|follower| follower.is_one_of(characters));
        match name.kind {
            TokenKind::String if is_before(b"(") => OpStart::Certain,
            // The key of an attribute.
            TokenKind::Word | TokenKind::String if !has_results && is_before(b"=,") => OpStart::No,
            TokenKind::Word if self.registered_name(name).is_some() => OpStart::Certain,
            TokenKind::Word if has_results || name.text.contains(&b'.') => OpStart::Likely,
            TokenKind::Word | TokenKind::String => OpStart::Possible,
            _ if has_results => OpStart::Possible,
            _ => OpStart::No,
        }
    }

    /// Whether the text at the cursor, which is no valid op, is more of `previous` and no op of its own.
    pub(super) fn continues(&self, previous: &Statement) -> bool {
        let indent = self.indent_at(self.offset);
        match self.op_start(self.tokens()) {
            _ if self.is_at("}") => false,
            OpStart::Certain => false,
            OpStart::Likely => indent.is_none() && !self.is_at("%"),
            OpStart::Possible | OpStart::No => {
                let may_start =
                    self.peek().is_ascii_alphanumeric() || b"%\"#!_=".contains(&self.peek()) || self.is_at("{-#");
                !may_start || indent.is_none() || (previous.indent.is_some() && indent > previous.indent)
            }
        }
    }

    /// Whether the cursor is probably at an op.
    pub(super) fn is_at_op(&self) -> bool {
        self.op_start(self.tokens()) >= OpStart::Likely
    }

    /// Whether `^name:` or `^name(...):` is next. A successor has no colon after it.
    pub(super) fn is_at_label(&self) -> bool {
        let mut depth = 0usize;
        for token in self.tokens().skip(1).take_while(|token| token.kind != TokenKind::Block) {
            match token.text {
                b"(" => depth += 1,
                _ if depth == 0 => return token.is_one_of(b":"),
                b")" => depth -= 1,
                _ => {}
            }
        }
        false
    }

    /// Whether `token`, which is next, no longer belongs to the op that is being skipped.
    fn is_past_op(&self, token: Token<'s>, skipping: &Skipping<'s>, layout: RegionLayout) -> bool {
        let op_indent = self.recovery().open_op.indent;
        let Some(indent) = self.indent_at(token.offset) else {
            if token.is_one_of(b"}") {
                return skipping.open_braces == 0 && !self.is_stray_brace(layout);
            }
            let may_end = skipping.open_brackets == 0 && skipping.part == OpPart::Rest && !skipping.follows(b"=,:<");
            return may_end && self.op_start(self.tokens()) == OpStart::Certain;
        };
        let is_outdented = op_indent.is_some_and(|op| indent < op);
        match token.kind {
            TokenKind::Punctuation(b'}') => skipping.open_braces == 0 || is_outdented,
            TokenKind::Punctuation(b'{') => self.is_at("{-#"),
            TokenKind::Block => is_outdented || self.is_at_label(),
            TokenKind::Alias => self.tokens().nth(1).is_some_and(|next| next.is_one_of(b"=")),
            TokenKind::Word | TokenKind::String if skipping.part == OpPart::Results && skipping.follows(b"=") => false,
            _ => match self.op_start(self.tokens()) {
                OpStart::Certain | OpStart::Likely => true,
                // A keyword that starts a clause, such as `ins(...)`, may be indented like its op.
                OpStart::Possible
                    if token.kind == TokenKind::Word && self.rest().get(token.text.len()) == Some(&b'(') =>
                {
                    false
                }
                // So is one between two regions, such as `else` or `case`, but that has a brace.
                OpStart::Possible => {
                    let is_complete = skipping.open_brackets == 0 && !skipping.follows(b"=,:>");
                    is_complete && op_indent == Some(indent) && !self.line_ahead().contains(&b'{') && !self.is_at_type()
                }
                OpStart::No => false,
            },
        }
    }

    /// Whether the `{` that is next seems to hold ops, and not attributes. The op failed at the offset `failure`.
    fn is_at_region(&self, failure: usize, is_first_token: bool) -> bool {
        let mut inside = self.tokens();
        inside.next();
        let Some(first) = inside.clone().next() else { return false };
        let indent = self.indent_at(first.offset);
        let is_label = first.kind == TokenKind::Block;
        if self.recovery().trusts_layout {
            // This may be the brace that is too many.
            let op_indent = self.recovery().open_op.indent;
            let is_laid_out = match (op_indent, indent) {
                (_, None) => self.line_ahead().contains(&b'}'),
                (None, _) => !is_first_token,
                _ => RegionLayout::new(op_indent, indent, is_label) != RegionLayout::Irregular,
            };
            if !is_laid_out {
                return false;
            }
        }
        // The op's own syntax did not take a brace before the failure for a region.
        let is_doubtful = indent.is_none() || self.offset < failure;
        let is_one_word = inside.clone().nth(1).is_some_and(|second| second.is_one_of(b"}"));
        match self.op_start(inside) {
            _ if is_label => true,
            OpStart::Certain => !(is_doubtful && is_one_word),
            OpStart::Likely => !is_one_word && (!is_doubtful || first.kind == TokenKind::Value),
            OpStart::Possible => !is_doubtful && !is_one_word,
            OpStart::No => !is_doubtful && first.kind == TokenKind::Value,
        }
    }

    /// Moves past `token`, which is next, and forgets what it may define.
    fn skip_token(&mut self, token: Token<'s>, skipping: &mut Skipping<'s>) {
        self.advance(token.text.len());
        self.forget_token(token, self.tokens().next(), &mut skipping.part);
        let starts_item = skipping.follows(b"(,") || self.indent_at(token.offset).is_some();
        if starts_item && token.is_one_of(b"=:") {
            self.note_missing_name();
        }
        skipping.pass(token, self.tokens());
    }

    /// Skips the op at the cursor, and appends an unread op to `block`.
    pub(super) fn skip_op(&mut self, block: &OpenBlock, failure: Failure) -> Parsed<()> {
        let start = self.offset;
        let location = self.position_at(start);
        let default_dialect = match failure.name {
            Some(name) if name.is_registered() && !self.is_at("\"") => name.description().default_dialect,
            Some(_) => self.current.default_dialect,
            None => UNKNOWN_DIALECT,
        };
        let unread = CurrentOp { name: OpName::unread(), is_custom: false, default_dialect, location };
        let mut skipping = Skipping::new(if failure.is_continuation { OpPart::Rest } else { OpPart::Results });
        let mut regions_passed = 0;

        while let Some(token) = self.tokens().next() {
            let read_already = self.recovery().open_op.regions.get(regions_passed).map(|region| region.text.clone());
            if let Some(region) = read_already.as_ref().filter(|region| region.start <= token.offset) {
                self.advance_over_lines(region.end.saturating_sub(self.offset));
                regions_passed += 1;
                skipping.previous = None;
                continue;
            }
            if read_already.is_none() {
                // The op's own syntax has accepted all before the failure, so only a new line can start an op there.
                let may_end = token.offset >= failure.offset || self.indent_at(token.offset).is_some();
                let is_past = may_end && self.is_past_op(token, &skipping, block.layout);
                let lacks_brace =
                    is_past && self.is_at_region_without_brace(self.recovery().open_op.indent, block.layout);
                let lacks_brace = lacks_brace || (failure.lacks_brace && token.offset == start);
                if lacks_brace || (token.is_one_of(b"{") && self.is_at_region(failure.offset, token.offset == start)) {
                    self.recovery_mut().open_op.lacks_brace = lacks_brace;
                    let outer = std::mem::replace(&mut self.current, unread);
                    let region = self.recovering_region(&[]);
                    self.current = outer;
                    region?;
                    regions_passed += 1;
                    skipping.previous = None;
                    if self.offset > token.offset {
                        continue;
                    }
                }
                if is_past && token.offset > start {
                    break;
                }
            }
            self.skip_token(token, &mut skipping);
        }
        if self.is_at_end() {
            self.recovery_mut().has_failed_at_end = true;
        }

        let mut state = OpState::new(OpName::unread());
        state.set_location(location.into());
        state.add_regions(self.recovery().open_op.regions.iter().map(|region| RegionDraft(region.contents)));
        let may_be_symbol = failure.name.is_none_or(|name| !name.is_registered() || name.has_trait::<Symbol>());
        if let Some(name) = skipping.symbol.filter(|_| may_be_symbol).and_then(SymbolGuess::name) {
            state.set_attribute(symbols::NAME, name);
        }
        let op = self.store.add_op(&mut state);
        self.store.insert_op(op, block.index, NONE);
        Ok(())
    }

    /// Skips the label at the cursor, up to the first op of its block.
    pub(super) fn skip_label(&mut self, layout: RegionLayout) {
        let start = self.offset;
        let mut skipping = Skipping::new(OpPart::Rest);
        while let Some(token) = self.tokens().next() {
            if token.offset > start && self.is_past_op(token, &skipping, layout) {
                break;
            }
            self.skip_token(token, &mut skipping);
            if skipping.open_brackets == 0 && token.is_one_of(b":") && self.is_at_op() {
                break;
            }
        }
        self.recovery_mut().open_op.arguments.clear();
    }
}
