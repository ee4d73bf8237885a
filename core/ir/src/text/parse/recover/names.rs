//! The names that text which could not be read may have defined.
//!
//! Nothing is known of the syntax of such text. So each value name in it that is not in scope may be a result or an
//! argument, and is *forgotten* for the whole isolated body: a use of it is no error, whatever its type. Such a use gets
//! a placeholder, as a use before the definition does. At the end, the placeholders of each body are replaced by the
//! results of one unread op, which is in no block. A name that is never defined is treated alike, after one error.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Recovery;
use crate::definitions::OpName;
use crate::diagnostics::Diagnostic;
use crate::ir::id::Stamp;
use crate::ir::{Ir, OpState, ValueId};
use crate::text::parse::tokens::{Token, TokenKind, Tokens};
use crate::text::parse::{Parser, ValueName};
use crate::values::Type;

/// A name without its sigil, in one isolated body.
type LocalName<'s> = (Stamp, &'s [u8]);

#[derive(Default)]
pub(super) struct UnreadNames<'s> {
    /// The forgotten values, each with the offset at which it was last forgotten.
    values: FxHashMap<LocalName<'s>, usize>,
    /// Words that may be labels which have lost their `^`.
    labels: FxHashSet<LocalName<'s>>,
    /// The aliases, without their sigils, whose absence has been explained by an error.
    aliases: FxHashSet<&'s [u8]>,
    /// For each body, how many definitions seem to lack their names altogether.
    missing: FxHashMap<Stamp, usize>,
    /// The placeholders that no definition will replace.
    placeholders: Vec<(ValueName<'s>, ValueId)>,
}

impl Recovery<'_> {
    /// Whether `error` is about an alias that is not defined, for a reason that is known already.
    pub(super) fn is_repeated_alias_error(&mut self, error: &Diagnostic) -> bool {
        let text = self.source.bytes();
        let Some(offset) = error.location().position().and_then(|position| self.source.offset(position)) else {
            return false;
        };
        let Some(token) = Tokens::new(text, offset..text.len()).next() else { return false };
        let is_undefined =
            token.kind == TokenKind::Alias && error.message() == Parser::undefined_alias_message(token.text);
        is_undefined && !self.unread.aliases.insert(&token.text[1..])
    }
}

/// Which part of an op a token is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OpPart {
    Results,
    /// The op's name has been passed.
    Rest,
}

impl<'s> Parser<'s> {
    /// Makes any later use of `name` in this body acceptable.
    pub(in crate::text::parse) fn forget_value(&mut self, name: ValueName<'s>) {
        let stamp = self.store.stamp;
        self.recovery_mut().unread.values.insert((stamp, name.name), name.offset);
    }

    /// The offset at which `name` was last forgotten in the body `stamp`, if it was.
    pub(in crate::text::parse) fn forgotten_at(&self, name: ValueName<'s>, stamp: Stamp) -> Option<usize> {
        self.recovery.as_ref()?.unread.values.get(&(stamp, name.name)).copied()
    }

    pub(super) fn note_missing_name(&mut self) {
        let stamp = self.store.stamp;
        *self.recovery_mut().unread.missing.entry(stamp).or_default() += 1;
    }

    /// Whether a name that is not defined in the body `stamp` may be that of a definition without one. Each of those
    /// explains one name.
    pub(in crate::text::parse) fn take_missing_name(&mut self, stamp: Stamp) -> bool {
        let missing = self.recovery_mut().unread.missing.get_mut(&stamp).filter(|count| **count > 0);
        missing.map(|count| *count -= 1).is_some()
    }

    pub(super) fn may_be_unread_label(&self, name: &'s [u8]) -> bool {
        self.recovery().unread.labels.contains(&(self.store.stamp, name))
    }

    /// Notes that the `placeholder` of a use of `name` will get no definition.
    pub(in crate::text::parse) fn abandon(&mut self, name: ValueName<'s>, placeholder: ValueId) {
        self.recovery_mut().unread.placeholders.push((name, placeholder));
    }

    /// Forgets what `token` may define. It is in the `part` of an op that cannot be read, before the token `next`.
    pub(super) fn forget_token(&mut self, token: Token<'s>, next: Option<Token<'s>>, part: &mut OpPart) {
        let is_before = |characters| next.is_some_and(|next| next.is_one_of(characters));
        let stamp = self.store.stamp;
        match token.kind {
            TokenKind::Value => {
                let name = ValueName { name: &token.text[1..], member: 0, offset: token.offset };
                if *part == OpPart::Results {
                    self.recovery_mut().open_op.results.push(token);
                } else if self.scope.bindings.get(name.name).is_some() {
                    return;
                } else if is_before(b":=") || next.is_some_and(|next| next.kind == TokenKind::Word) {
                    self.recovery_mut().open_op.arguments.push(token);
                }
                self.forget_value(name);
            }
            TokenKind::Alias if *part == OpPart::Results || is_before(b"=") => {
                self.recovery_mut().unread.aliases.insert(&token.text[1..]);
                *part = OpPart::Rest;
            }
            TokenKind::Block => {
                self.recovery_mut().unread.labels.insert((stamp, &token.text[1..]));
            }
            // A name that has lost its sigil.
            TokenKind::Word | TokenKind::Number if is_before(b":=") => {
                self.forget_value(ValueName { name: token.text, member: 0, offset: 0 });
                if *part == OpPart::Results {
                    let unread = &mut self.recovery_mut().unread;
                    unread.aliases.insert(token.text);
                    unread.labels.insert((stamp, token.text));
                }
            }
            TokenKind::Word | TokenKind::String => {
                if is_before(b"(") {
                    self.recovery_mut().unread.labels.insert((stamp, token.text));
                }
                *part = OpPart::Rest;
            }
            _ => {}
        }
    }

    /// Forgets what the text of an op or alias defines, which was read but is now in doubt.
    pub(super) fn forget_header(&mut self, header: Range<usize>) {
        let mut tokens = Tokens::new(self.text, header).peekable();
        match tokens.peek().map(|first| first.text) {
            Some([b'#', name @ ..]) => _ = Arc::make_mut(&mut self.aliases).attributes.remove(name),
            Some([b'!', name @ ..]) => _ = Arc::make_mut(&mut self.aliases).types.remove(name),
            _ => {}
        }
        let mut part = OpPart::Results;
        while let Some(token) = tokens.next() {
            self.forget_token(token, tokens.peek().copied(), &mut part);
        }
        // They are in the outline already.
        self.recovery_mut().open_op.results.clear();
    }

    /// Replaces the abandoned placeholders in `ir` by results of unread ops, and marks it as partial.
    pub(in crate::text::parse) fn define_abandoned(&mut self, ir: &mut Ir) {
        let mut by_body: FxHashMap<Stamp, Vec<(ValueName<'s>, u32)>> = FxHashMap::default();
        for (name, placeholder) in std::mem::take(&mut self.recovery_mut().unread.placeholders) {
            by_body.entry(placeholder.stamp).or_default().push((name, placeholder.index));
        }
        for (stamp, placeholders) in by_body {
            let store = ir.store_mut(stamp);
            let mut state = OpState::new(OpName::unread());
            // Uses of one name at one type get one result, since a rule may require two operands to be the same.
            let mut results: FxHashMap<(&[u8], u32, Type), u32> = FxHashMap::default();
            let mut positions = Vec::new();
            for &(name, placeholder) in &placeholders {
                let ty = store.value(placeholder).ty;
                let add_result = || state.add_result(ty).result_count() as u32 - 1;
                positions.push(*results.entry((name.name, name.member, ty)).or_insert_with(add_result));
            }
            let op = store.add_op(&mut state);
            let first = store.op(op).results.start;
            for ((_, placeholder), position) in placeholders.into_iter().zip(positions) {
                store.replace_uses(placeholder, first + position);
            }
        }
        ir.is_partial = true;
    }
}
