//! The MLIR text that all instructions share.
//!
//! ```text
//! sil.name [keyword] [flag] %a, %b, ^successor {attributes} : operand types -> result types
//! ```
//!
//! Each part is left out if it is empty.

use std::fmt::Display;
use std::sync::LazyLock;

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Op, OpName, OpState, Parsed, Parser, Printer, ShortList, Type};

use crate::attributes::{
    AccessKind, CastConsumption, Component, Enforcement, LoadKind, MoveCheck, OpenedAccess, Ownership, StoreKind,
    Uninitialized,
};
use crate::types::Differentiability;

/// A property that is written as a keyword in brackets, as `load_kind` is in `[copy]`.
struct KeywordProperty {
    name: &'static str,
    /// Each keyword with its value.
    cases: Vec<(String, Attribute)>,
}

impl KeywordProperty {
    fn new<E: Enumeration + Display>(name: &'static str) -> Self {
        let cases = (0..).map_while(E::from_bits).map(|case| (case.to_string(), case.to_attribute())).collect();
        Self { name, cases }
    }

    fn value_of(&self, keyword: &str) -> Option<&Attribute> {
        self.cases.iter().find(|(known, _)| known == keyword).map(|(_, value)| value)
    }

    /// The keyword for the value that this property has on `op`.
    fn keyword_on(&self, op: Op<'_>) -> Option<&str> {
        let value = op.property_at(op.name().property_slot(self.name)?)?;
        self.cases.iter().find(|(_, known)| known == value).map(|(keyword, _)| keyword.as_str())
    }
}

/// A property of one of these names has the same enumeration in all ops. They are printed in this order.
static KEYWORD_PROPERTIES: LazyLock<[KeywordProperty; 13]> = LazyLock::new(|| {
    [
        KeywordProperty::new::<LoadKind>("load_kind"),
        KeywordProperty::new::<StoreKind>("store_kind"),
        KeywordProperty::new::<AccessKind>("access_kind"),
        KeywordProperty::new::<Enforcement>("enforcement"),
        KeywordProperty::new::<CastConsumption>("consumption"),
        KeywordProperty::new::<OpenedAccess>("access"),
        KeywordProperty::new::<Uninitialized>("role"),
        KeywordProperty::new::<MoveCheck>("allows"),
        KeywordProperty::new::<Ownership>("ownership"),
        KeywordProperty::new::<Ownership>("from"),
        KeywordProperty::new::<Ownership>("to"),
        KeywordProperty::new::<Component>("component"),
        KeywordProperty::new::<Differentiability>("differentiability"),
    ]
});

/// Sets the keyword property or flag that `word` stands for, and returns whether the op has one.
///
/// A property that is set already is passed over. So in `[owned] [guaranteed]`, the first word sets `from` and the
/// second `to`.
pub(crate) fn set_word(state: &mut OpState, word: &str) -> bool {
    for property in KEYWORD_PROPERTIES.iter() {
        if let Some(value) = property.value_of(word)
            && set_if_unset(state, property.name, value)
        {
            return true;
        }
    }
    set_if_unset(state, word, &Attribute::UNIT)
}

fn set_if_unset(state: &mut OpState, property: &str, value: &Attribute) -> bool {
    let Some(slot) = state.name().property_slot(property) else { return false };
    let is_unset = state.property_at(slot).is_none();
    if is_unset {
        state.set_property_at(slot, Some(value.clone()));
    }
    is_unset
}

/// Whether an instruction with this template can have operands or successors.
fn can_have_operands(template: &str) -> bool {
    template.contains(['%', '^'])
}

/// Whether the parser would look for operands and successors after the op called `name`.
fn expects_operands(name: OpName) -> bool {
    super::specs().any(|spec| can_have_operands(spec.template) && (spec.name)() == name)
}

pub(super) fn parse(p: &mut Parser<'_>, state: &mut OpState, template: &str) -> Parsed<()> {
    while p.eat("[") {
        let start = p.offset();
        let word = p.identifier()?;
        if !set_word(state, word) {
            return Err(p.error_at(start, format_args!("'{}' cannot be marked `{word}` here", state.name())));
        }
        p.expect("]")?;
    }
    let mut operands = ShortList::default();
    // Line breaks mean nothing in MLIR text. After an op that never has operands, a `%` starts the next op and a `^`
    // the next block. Any other op marks an empty list with `()` where that is in doubt.
    if p.eat("(") {
        p.expect(")")?;
    } else if can_have_operands(template) && (p.is_at("%") || p.is_at("^")) {
        p.separated::<(), ()>(|p| {
            if p.is_at("^") {
                state.add_successors([p.successor()?]);
            } else {
                operands.push(p.value_name()?);
            }
            Ok(())
        })?;
    }
    p.attributes(state)?;
    let operand_types = parse_types_after(p, ":")?;
    let result_types = parse_types_after(p, "->")?;
    state.add_results(result_types.iter().copied());
    p.add_operands(state, &operands, &operand_types)
}

fn parse_types_after(p: &mut Parser<'_>, token: &'static str) -> Parsed<ShortList<Type>> {
    if p.eat(token) { p.separated(Parser::ty) } else { Ok(ShortList::default()) }
}

pub(super) fn print(op: Op<'_>, p: &mut Printer<'_>) {
    let mut printed = ShortList::default();
    // Most ops have no properties, and are spared the search.
    if op.properties().next().is_some() {
        for property in KEYWORD_PROPERTIES.iter() {
            if let Some(keyword) = property.keyword_on(op) {
                p.text(" [").text(keyword).text("]");
                printed.push(property.name);
            }
        }
        for (flag, _) in op.properties().filter(|(_, value)| value.is_unit()) {
            p.text(" [").text(flag.as_str()).text("]");
            printed.push(flag.as_str());
        }
    }
    let has_operands = !op.operands().is_empty();
    if has_operands {
        p.text(" ").list(op.operands());
    }
    if op.successors().len() > 0 {
        p.text(if has_operands { ", " } else { " " }).list(op.successors());
    } else if !has_operands && op.results().is_empty() && expects_operands(op.name()) {
        // Otherwise the results of the next op would be read as this op's operands.
        p.text(" ()");
    }
    p.attributes(op, &printed);
    if has_operands {
        p.text(" : ").list(op.operand_types());
    }
    if !op.results().is_empty() {
        p.text(" -> ").list(op.result_types());
    }
}
