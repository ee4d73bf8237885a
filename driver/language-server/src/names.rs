//! What a name in the text stands for, and all the places that name the same thing.
//!
//! There is no index of uses to keep up to date. A request scans the tokens of the piece for those of the same spelling,
//! and resolves only these: values and blocks by the outline, symbols by the IR's symbol tables.

use std::borrow::Cow;
use std::ops::Range;

use isogloss_ir::outline::{NameDefinition, Names, Token, TokenKind, Tokens};
use isogloss_ir::symbols::{self, SymbolTable, SymbolTables};
use isogloss_ir::{Attribute, Op, SymbolRef, Text};

use super::analysis::{Cursor, Piece};

/// Something that has a name.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entity<'a> {
    /// A value or a block.
    Local(&'a NameDefinition),
    Symbol(Op<'a>),
    /// An alias, by the token that defines it.
    Alias(Token<'a>),
}

/// The name that `@name`, `@"name"` or `"name"` spells.
fn symbol_name<'a>(piece: &Piece, token: Token<'a>) -> Option<Cow<'a, [u8]>> {
    match token.text().strip_prefix(b"@").unwrap_or(token.text()) {
        quoted if quoted.contains(&b'\\') => {
            let string = Attribute::parse(piece.ir.as_ref()?.context(), str::from_utf8(quoted).ok()?).ok()?;
            Some(string.as_text()?.as_bytes().to_vec().into())
        }
        [b'"', name @ .., b'"'] => Some(name.into()),
        name => Some(name.into()),
    }
}

/// The token that gives `op`, whose text is `range`, the name of its symbol.
pub(super) fn defining_token<'a>(piece: &Piece, text: &'a [u8], op: Op<'_>, range: Range<usize>) -> Option<Token<'a>> {
    let in_table = op.parent().is_none_or(|parent| parent.might_have_trait::<SymbolTable>());
    let name = op.symbol_name().filter(|_| in_table)?;
    let mut last_word: &[u8] = &[];
    for token in Tokens::new(text, range) {
        let may_define = match token.kind() {
            TokenKind::Symbol => true,
            TokenKind::String => last_word == symbols::NAME.as_bytes(),
            TokenKind::Word => {
                last_word = token.text();
                false
            }
            _ => false,
        };
        if may_define && *symbol_name(piece, token)? == *name.as_bytes() && piece.op_at(token.range().start) == Some(op)
        {
            return Some(token);
        }
    }
    None
}

/// The tokens that define the aliases of a piece.
pub(super) fn alias_definitions<'a>(cursor: &Cursor<'a>) -> impl Iterator<Item = Token<'a>> {
    let (text, piece) = (cursor.text, cursor.piece);
    cursor.tokens().filter(move |token| {
        let next = || Tokens::new(text, token.range().end..piece.range.end).next();
        let is_outside_ops = || piece.op_at(token.range().start).is_none_or(|op| op.name().is_unread());
        token.kind() == TokenKind::Alias && next().is_some_and(|next| next.is_one_of(b"=")) && is_outside_ops()
    })
}

pub(super) struct Resolver<'a> {
    cursor: &'a Cursor<'a>,
    pub(super) locals: Names<'a>,
    pub(super) tables: SymbolTables<'a>,
}

impl<'a> Resolver<'a> {
    pub(super) fn new(cursor: &'a Cursor<'a>) -> Self {
        Self { cursor, locals: cursor.piece.outline.names(cursor.text), tables: SymbolTables::new() }
    }

    /// What `token` defines or refers to.
    pub(super) fn resolve(&self, token: Token<'a>) -> Option<Entity<'a>> {
        match token.kind() {
            TokenKind::Value | TokenKind::Block => self.locals.definition(token).map(Entity::Local),
            TokenKind::Symbol | TokenKind::String => self.symbol(token).map(Entity::Symbol),
            TokenKind::Alias => {
                alias_definitions(self.cursor).find(|alias| alias.text() == token.text()).map(Entity::Alias)
            }
            _ => None,
        }
    }

    fn symbol(&self, token: Token<'a>) -> Option<Op<'a>> {
        let Cursor { piece, text, .. } = *self.cursor;
        let ir = piece.ir.as_ref()?;
        // The definition of an alias is in no op, and its symbols are taken to be those of the file.
        let Some((user, range)) = piece.outline.op_at(token.range().start) else {
            return self.tables.resolve(ir.root().children().next()?, &self.reference(token)?);
        };
        let user = ir.try_op(user)?;
        if defining_token(piece, text, user, range) == Some(token) {
            return Some(user);
        }
        self.tables.resolve(user, &self.reference(token)?)
    }

    /// The reference that ends with `last`, such as `@outer::@last`.
    fn reference(&self, last: Token<'a>) -> Option<SymbolRef> {
        let Cursor { piece, text, document, .. } = *self.cursor;
        if last.kind() != TokenKind::Symbol {
            return None;
        }
        let is_nested = text[..last.range().start].trim_ascii_end().ends_with(b"::");
        let start = if is_nested { document.line_start(last.range().start) } else { last.range().start };
        let mut reference: Option<SymbolRef> = None;
        let mut colons = 0;
        for token in Tokens::new(text, start..last.range().end) {
            if token.kind() == TokenKind::Symbol {
                let name = Text::from(symbol_name(piece, token)?.into_owned());
                reference = Some(match reference.filter(|_| colons == 2) {
                    Some(outer) => outer.then(name),
                    None => SymbolRef::new(name),
                });
            }
            colons = if token.is_one_of(b":") { colons + 1 } else { 0 };
        }
        reference
    }

    /// Where `entity` gets its name.
    pub(super) fn definition(&self, entity: Entity<'a>) -> Option<Range<usize>> {
        let Cursor { piece, text, .. } = *self.cursor;
        match entity {
            Entity::Local(definition) => Some(definition.range()),
            Entity::Alias(token) => Some(token.range()),
            Entity::Symbol(op) => {
                let (_, range) = piece.outline.ops().find(|&(other, _)| other == op.id())?;
                defining_token(piece, text, op, range).map(Token::range)
            }
        }
    }

    /// All tokens that name `entity`, its definition included.
    pub(super) fn occurrences(&self, entity: Entity<'a>) -> Vec<Token<'a>> {
        let Cursor { piece, text, .. } = *self.cursor;
        let names_it = |&token: &Token<'a>| match entity {
            Entity::Local(definition) => {
                *token.text() == text[definition.range()] && self.resolve(token) == Some(entity)
            }
            // `#name<...>` is an attribute of the dialect of that name.
            Entity::Alias(alias) => token.text() == alias.text() && text.get(token.range().end) != Some(&b'<'),
            Entity::Symbol(op) => {
                matches!(token.kind(), TokenKind::Symbol | TokenKind::String)
                    && symbol_name(piece, token).as_deref() == op.symbol_name().map(Text::as_bytes)
                    && self.symbol(token) == Some(op)
            }
        };
        self.cursor.tokens().filter(names_it).collect()
    }
}
