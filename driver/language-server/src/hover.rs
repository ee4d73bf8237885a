//! What is shown for the token under the pointer: the type of a value, and the documentation of an op, type or attribute.

use isogloss_ir::outline::{NameDefinition, Token, TokenKind, Tokens};
use isogloss_ir::{Definition, Op, OpName, separated};
use serde_json::{Value as Json, json};

use super::analysis::{Cursor, member_of};
use super::names::{Entity, Resolver};

/// The most characters of the user's text that are shown.
const LONGEST_CODE: usize = 2000;

pub(super) fn markdown(text: &str) -> Json {
    json!({ "kind": "markdown", "value": text.trim() })
}

/// `text` as a block of code. The fence is longer than any run of backticks in it.
fn code(text: &str) -> String {
    let mut shown: String = text.chars().take(LONGEST_CODE).collect();
    if shown.len() < text.len() {
        shown += "...";
    }
    let longest_run = shown.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}mlir\n{shown}\n{fence}\n")
}

pub(super) fn hover(cursor: &Cursor<'_>) -> Json {
    let Some(token) = cursor.token() else { return Json::Null };
    let text = describe(cursor, token);
    text.map(|text| json!({ "contents": markdown(&text), "range": cursor.document.range(token.range()) })).into()
}

fn describe(cursor: &Cursor<'_>, token: Token<'_>) -> Option<String> {
    let resolver = Resolver::new(cursor);
    let Some(entity) = resolver.resolve(token) else {
        return match token.kind() {
            TokenKind::Word | TokenKind::String => describe_op(cursor, token),
            TokenKind::Alias => {
                let mut payloads = cursor.context.dialects().flat_map(|dialect| dialect.payload_references());
                payloads.find(|(name, _)| name.as_bytes() == token.text()).map(|(_, reference)| reference)
            }
            _ => None,
        };
    };
    if let Entity::Local(definition) = entity
        && let Some(text) = describe_value(cursor, token, definition)
    {
        return Some(text);
    }
    // For all else, the line of the definition says most.
    let start = cursor.document.line_start(resolver.definition(entity)?.start);
    let line = code(cursor.document.text()[start..].lines().next()?.trim());
    Some(match entity {
        Entity::Symbol(op) => line + &documentation(op.name()),
        _ => line,
    })
}

fn documentation(name: OpName) -> String {
    if name.is_registered() { name.reference() } else { String::new() }
}

fn describe_value(cursor: &Cursor<'_>, token: Token<'_>, definition: &NameDefinition) -> Option<String> {
    let ir = cursor.piece.ir.as_ref()?;
    let mut values: Vec<_> = definition.values().filter_map(|value| ir.try_value(value)).collect();
    let mut name = String::from_utf8_lossy(token.text()).into_owned();
    let next = Tokens::new(cursor.text, token.range().end..cursor.text.len()).next();
    if let Some(member) = next.and_then(|next| member_of(token, next)) {
        values = vec![*values.get(member)?];
        name += &format!("#{member}");
    }
    let origin = match values.first()?.definition() {
        Definition::Result(op, _) => documentation(op.name()),
        Definition::Argument(_, position) => format!("Argument #{position} of its block."),
        _ => String::new(),
    };
    Some(code(&format!("{name} : {}", separated(values.iter().map(|value| value.ty()), ", "))) + &origin)
}

fn describe_op(cursor: &Cursor<'_>, token: Token<'_>) -> Option<String> {
    let is_named_by_token = |op: &Op<'_>| {
        let spelled = String::from_utf8_lossy(token.text());
        let spelled = spelled.trim_matches('"');
        op.name() == spelled || op.name().as_str().split_once('.').is_some_and(|(_, short)| short == spelled)
    };
    let Some(op) = cursor.piece.op_at(token.range().start).filter(is_named_by_token) else {
        // The documentation is needed most while the op is not yet right.
        let name = cursor.context.op_name(str::from_utf8(token.text()).ok()?.trim_matches('"'))?;
        return Some(documentation(name));
    };
    let (operands, results) = (separated(op.operand_types(), ", "), separated(op.result_types(), ", "));
    Some(code(&format!("{} : ({operands}) -> ({results})", op.name())) + &documentation(op.name()))
}
