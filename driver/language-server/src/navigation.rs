//! Definitions, references, renaming, and the symbols of a file.

use std::ops::Range;

use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::outline::{Token, TokenKind, Tokens};
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Attribute, Op, SymbolRef, Text};
use serde_json::Value as Json;

use super::analysis::{Analysis, Cursor};
use super::document::{Document, object};
use super::names::{Entity, Resolver, alias_definitions, defining_token};

/// The protocol's numbers for the kinds of symbols.
const MODULE_KIND: u8 = 2;
const FUNCTION_KIND: u8 = 12;
const VARIABLE_KIND: u8 = 13;

/// Symbols that nest more deeply are left out, since JSON is written and read by recursion.
const DEEPEST_SYMBOL: usize = 32;

pub(super) fn definition(cursor: &Cursor<'_>) -> Json {
    let resolver = Resolver::new(cursor);
    let range = cursor.token().and_then(|token| resolver.definition(resolver.resolve(token)?));
    range.map(|range| cursor.document.location(range)).into()
}

fn occurrences(cursor: &Cursor<'_>, includes_definition: bool) -> Vec<Range<usize>> {
    let resolver = Resolver::new(cursor);
    let Some(entity) = cursor.token().and_then(|token| resolver.resolve(token)) else { return Vec::new() };
    let left_out = resolver.definition(entity).filter(|_| !includes_definition);
    resolver
        .occurrences(entity)
        .into_iter()
        .map(Token::range)
        .filter(|range| Some(range) != left_out.as_ref())
        .collect()
}

pub(super) fn references(cursor: &Cursor<'_>, includes_definition: bool) -> Json {
    occurrences(cursor, includes_definition).into_iter().map(|range| cursor.document.location(range)).collect()
}

pub(super) fn highlights(cursor: &Cursor<'_>) -> Json {
    occurrences(cursor, true).into_iter().map(|range| object([("range", cursor.document.range(range))])).collect()
}

pub(super) fn prepare_rename(cursor: &Cursor<'_>) -> Json {
    let token = cursor.token().filter(|&token| Resolver::new(cursor).resolve(token).is_some());
    token.map(|token| cursor.document.range(token.range())).into()
}

/// The edit that renames what is at the cursor, or why there is none. `name` may have the sigil or not.
pub(super) fn rename(cursor: &Cursor<'_>, name: &str) -> Result<Json, String> {
    let resolver = Resolver::new(cursor);
    let found = cursor.token().and_then(|token| Some((token, resolver.resolve(token)?)));
    let (token, entity) = found.ok_or("there is no value, block, symbol or alias here that has a definition")?;
    let names = match entity {
        Entity::Symbol(op) => new_symbol_name(cursor, &resolver, op, name)?,
        _ => {
            let spelled = with_sigil(token, name)?;
            let is_taken = match entity {
                Entity::Local(definition) => resolver.locals.would_clash(definition, spelled.as_bytes()),
                _ => alias_definitions(cursor)
                    .any(|alias| alias.text() == spelled.as_bytes() && alias.text() != token.text()),
            };
            if is_taken {
                return Err(format!("`{spelled}` is defined already"));
            }
            NewName { with_sigil: spelled, as_string: String::new() }
        }
    };
    let edit = |token: Token<'_>| {
        let new = if token.kind() == TokenKind::String { &names.as_string } else { &names.with_sigil };
        object([("range", cursor.document.range(token.range())), ("newText", new.as_str().into())])
    };
    let edits: Vec<_> = resolver.occurrences(entity).into_iter().map(edit).collect();
    Ok(object([("changes", object([(cursor.document.uri(), edits.into())]))]))
}

struct NewName {
    with_sigil: String,
    /// For the `sym_name` of a symbol in generic form.
    as_string: String,
}

/// `name` as the name of a value, block or alias like `old`.
fn with_sigil(old: Token<'_>, name: &str) -> Result<String, String> {
    let sigil = char::from(old.text()[0]);
    let spelled = format!("{sigil}{}", name.strip_prefix(sigil).unwrap_or(name));
    let first = Tokens::new(spelled.as_bytes(), 0..spelled.len()).next();
    let is_one_token = first.is_some_and(|first| first.kind() == old.kind() && first.text().len() == spelled.len());
    // With a dot, an alias would be the name of a dialect's type or attribute.
    let has_wrong_dot = old.kind() == TokenKind::Alias && spelled.contains('.');
    if is_one_token && !has_wrong_dot { Ok(spelled) } else { Err(format!("`{spelled}` is no valid name")) }
}

fn new_symbol_name<'a>(
    cursor: &Cursor<'_>,
    resolver: &Resolver<'a>,
    op: Op<'a>,
    name: &str,
) -> Result<NewName, String> {
    let name = name.strip_prefix('@').unwrap_or(name);
    let unquoted = Attribute::parse(cursor.context, name).ok().and_then(|string| string.as_text().cloned());
    let name = unquoted.unwrap_or_else(|| Text::from(name));
    if name.is_empty() {
        return Err("the name of a symbol cannot be empty".into());
    }
    let reference = SymbolRef::new(&name);
    if op.parent().and_then(|table| resolver.tables.lookup(table, &name)).is_some_and(|other| other != op) {
        return Err(format!("`{reference}` is defined already"));
    }
    Ok(NewName { with_sigil: reference.to_string(), as_string: Attribute::from(name).to_string() })
}

/// An op that defines a symbol.
struct Symbol<'a> {
    op: Op<'a>,
    range: Range<usize>,
    name_range: Range<usize>,
}

impl Symbol<'_> {
    fn name(&self) -> String {
        // An editor rejects a name that is empty.
        let name = self.op.symbol_name().map(Text::to_string).filter(|name| !name.trim().is_empty());
        name.unwrap_or_else(|| self.op.name().to_string())
    }

    fn kind(&self) -> u8 {
        match self.op {
            op if op.has_trait::<SymbolTable>() => MODULE_KIND,
            op if op.cast::<CallableOp>().is_some() || op.has_regions() => FUNCTION_KIND,
            _ => VARIABLE_KIND,
        }
    }
}

/// The symbols of a file, as a tree if the editor `nests` them.
pub(super) fn symbols(document: &Document, analysis: &Analysis, nests: bool) -> Json {
    let mut symbols = Vec::new();
    for piece in &analysis.pieces {
        for (op, range) in piece.outline.ops() {
            let Some(op) = piece.ir.as_ref().and_then(|ir| ir.try_op(op)) else { continue };
            let name = defining_token(piece, analysis.text(), op, range.clone());
            symbols.extend(name.map(|name| Symbol { op, range, name_range: name.range() }));
        }
    }
    if nests {
        return tree(document, &symbols, 0);
    }
    let flat = |symbol: &Symbol<'_>| {
        let location = document.location(symbol.range.clone());
        object([("name", symbol.name().into()), ("kind", symbol.kind().into()), ("location", location)])
    };
    symbols.iter().map(flat).collect()
}

/// The trees of `symbols`, which are in the order of the text.
fn tree(document: &Document, mut symbols: &[Symbol<'_>], depth: usize) -> Json {
    let mut trees = Vec::new();
    while depth < DEEPEST_SYMBOL
        && let Some((symbol, rest)) = symbols.split_first()
    {
        let (inside, after) = rest.split_at(rest.partition_point(|other| other.range.start < symbol.range.end));
        trees.push(object([
            ("name", symbol.name().into()),
            ("detail", symbol.op.name().as_str().into()),
            ("kind", symbol.kind().into()),
            ("range", document.range(symbol.range.clone())),
            ("selectionRange", document.range(symbol.name_range.clone())),
            ("children", tree(document, inside, depth + 1)),
        ]));
        symbols = after;
    }
    trees.into()
}
