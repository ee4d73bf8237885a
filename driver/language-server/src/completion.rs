//! Completing the names of ops, types and attributes from their descriptions, and the names that a file defines.

use std::collections::BTreeSet;

use isogloss_ir::outline::TokenKind;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Op, OpName, SymbolRef, separated};
use serde_json::{Value as Json, json};

use super::analysis::Cursor;
use super::hover::markdown;
use super::names::alias_definitions;

/// The most items of one answer. With more, the editor is told to ask again as the name grows.
const ITEM_LIMIT: usize = 5000;

/// The protocol's numbers for the kinds of items.
#[derive(Clone, Copy)]
enum Kind {
    Function = 3,
    Variable = 6,
    Class = 7,
    Reference = 18,
    Operator = 24,
}

struct Item {
    label: String,
    kind: Kind,
    detail: String,
    documentation: Option<String>,
}

impl Item {
    fn new(label: impl Into<String>, kind: Kind, detail: impl Into<String>) -> Self {
        Self { label: label.into(), kind, detail: detail.into(), documentation: None }
    }
}

/// Where the name that is being typed starts. It is `None` in a comment, a number, or a string that is no op's name.
fn start_of_name(cursor: &Cursor<'_>) -> Option<usize> {
    let last = cursor.tokens_up_to().filter(|token| token.range().start < cursor.offset).last();
    let end = last.map_or(cursor.document.line_start(cursor.offset), |last| last.range().end);
    let Some(last) = last.filter(|_| end >= cursor.offset) else {
        return cursor.text[end..cursor.offset].trim_ascii().is_empty().then_some(cursor.offset);
    };
    let start = last.range().start;
    match last.kind() {
        TokenKind::Number => None,
        TokenKind::String => {
            let before = cursor.text[cursor.document.line_start(start)..start].trim_ascii();
            let starts_op =
                before.is_empty() || (before.starts_with(b"%") && before.ends_with(b"=") && !before.contains(&b'{'));
            starts_op.then_some(start + 1)
        }
        TokenKind::Punctuation(_) if !last.is_one_of(b"%^@#!") => Some(cursor.offset),
        _ => Some(start),
    }
}

pub(super) fn complete(cursor: &Cursor<'_>) -> Json {
    let Some(start) = start_of_name(cursor) else { return Json::Null };
    let typed = &cursor.document.text()[start..cursor.offset];
    let mut is_incomplete = false;
    let mut items = match typed.as_bytes().first() {
        Some(&sigil @ (b'%' | b'^')) => local_names(cursor, sigil),
        Some(b'@') => symbols(cursor),
        Some(&sigil @ (b'#' | b'!')) => aliases_and_payloads(cursor, sigil),
        _ => {
            // The documentation of all ops is large, so it is sent only once the dialect is known.
            is_incomplete = !typed.contains('.');
            ops(cursor, typed)
        }
    };
    if items.len() > ITEM_LIMIT {
        is_incomplete = true;
        items.retain(|item| item.label.starts_with(typed));
        items.truncate(ITEM_LIMIT);
    }
    let range = cursor.document.range(start..cursor.offset);
    let to_json = |item: Item| {
        let edit = json!({ "range": range, "newText": item.label });
        let mut json = json!({ "label": item.label, "kind": item.kind as u8, "detail": item.detail, "textEdit": edit });
        if let Some(documentation) = item.documentation {
            json["documentation"] = markdown(&documentation);
        }
        json
    };
    let mut list = json!({ "isIncomplete": is_incomplete });
    list["items"] = items.into_iter().map(to_json).collect();
    list
}

/// The ops around the cursor, from the inside out. The op that is being typed is not among them.
fn ops_around<'a>(cursor: &Cursor<'a>) -> impl Iterator<Item = Op<'a>> {
    let innermost = cursor.piece.op_at(cursor.offset).or(cursor.piece.ir.as_ref().map(|ir| ir.root()));
    std::iter::successors(innermost, |op| op.parent()).filter(|op| op.has_regions() && !op.name().is_unread())
}

fn ops(cursor: &Cursor<'_>, typed: &str) -> Vec<Item> {
    let item = |label: &str, name: OpName| {
        let summary = name.description().documentation().split("\n\n").next().unwrap_or_default();
        Item::new(label, Kind::Operator, summary.replace('\n', " "))
    };
    if let Some((namespace, _)) = typed.split_once('.') {
        let names = cursor.context.dialect(namespace).into_iter().flat_map(|dialect| dialect.ops());
        return names.map(|name| Item { documentation: Some(name.reference()), ..item(name.as_str(), name) }).collect();
    }
    let default_dialect = ops_around(cursor).next().map_or("", |op| op.name().description().default_dialect_name());
    let mut items = Vec::new();
    for name in cursor.context.dialects().flat_map(|dialect| dialect.ops()) {
        items.push(item(name.as_str(), name));
        let short = name
            .as_str()
            .split_once('.')
            .filter(|&(dialect, short)| dialect == default_dialect && !short.contains('.'));
        items.extend(short.map(|(_, short)| item(short, name)));
    }
    items
}

fn local_names(cursor: &Cursor<'_>, sigil: u8) -> Vec<Item> {
    let mut items = Vec::new();
    for definition in cursor.piece.outline.names(cursor.text).visible_at(cursor.offset) {
        let range = definition.range();
        let is_value = sigil == b'%';
        // A value may be used before its definition, but that is seldom meant.
        if cursor.text[range.start] == sigil && (!is_value || range.end < cursor.offset) {
            let values = definition.values().filter_map(|value| cursor.piece.ir.as_ref()?.try_value(value));
            let types: Vec<_> = values.map(|value| value.ty()).collect();
            let kind = if is_value { Kind::Variable } else { Kind::Reference };
            items.push(Item::new(&cursor.document.text()[range], kind, separated(types, ", ").to_string()));
        }
    }
    items
}

fn symbols(cursor: &Cursor<'_>) -> Vec<Item> {
    let root = cursor.piece.ir.as_ref().map(|ir| ir.root());
    let table = ops_around(cursor).find(|op| op.has_trait::<SymbolTable>()).or(root);
    let item =
        |op: Op<'_>| Some(Item::new(SymbolRef::new(op.symbol_name()?).to_string(), Kind::Function, op.name().as_str()));
    table.into_iter().flat_map(Op::children).filter_map(item).collect()
}

fn aliases_and_payloads(cursor: &Cursor<'_>, sigil: u8) -> Vec<Item> {
    let aliases: BTreeSet<_> = alias_definitions(cursor).map(|alias| &cursor.document.text()[alias.range()]).collect();
    let mut items: Vec<_> = aliases.into_iter().map(|alias| Item::new(alias, Kind::Reference, "alias")).collect();
    for (name, reference) in cursor.context.dialects().flat_map(|dialect| dialect.payload_references()) {
        items.push(Item { documentation: Some(reference), ..Item::new(name, Kind::Class, "") });
    }
    items.retain(|item| item.label.as_bytes()[0] == sigil);
    items
}
