//! Reads the operands and properties of an instruction by its template.
//!
//! The definition of each op gives Swift's syntax for it as a string such as `"% , #field"`. The notation is described
//! at `instructions!`, in [`crate::ops::spec`]. Each string is parsed once into [`Item`]s, which are interpreted here.

use std::sync::LazyLock;

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, OpDef, Parsed, Scanner, SymbolRef};
use rustc_hash::FxHashMap;

use super::body::Body;
use super::instruction::Draft;
use super::{Cursor, Mode};
use crate::ops::spec::{InstructionSpec, ResultRule};
use crate::ops::syntax::set_word;
use crate::ops::{self, StaticObject};

/// Whether `: $T` after an operand is the type of that operand.
#[derive(Clone, Copy)]
pub(super) enum OperandType {
    /// It is, if it is there.
    Optional,
    /// It is not: the operand is never printed with a type.
    Never,
    /// It may be, or it may belong to the instruction, which has a `:` of its own further on.
    Ambiguous,
}

/// One element of a template. A `&str` in it is the name of the property that it sets, or empty if it sets none.
pub(super) enum Item {
    /// A keyword or punctuation mark that must be there.
    Literal(&'static str),
    Operand(OperandType),
    /// Any number of operands, with commas between them.
    Operands(OperandType),
    Successor,
    LoweredType(&'static str),
    FormalType(&'static str),
    /// `#Type.name`, for a field or case.
    Member(&'static str),
    /// `#Type.name!kind`, and possibly the method's type in source.
    Method(&'static str),
    Symbol(&'static str),
    String(&'static str),
    Integer(&'static str),
    /// A keyword that sets a property, written without brackets.
    Keyword,
    /// `<A, B>`, if it is there.
    Substitutions,
    /// Syntax that is read by hand, in [`rules`](super::rules).
    Rule(&'static str),
    /// Items that are read only if the text starts as they do.
    Group(Vec<Item>),
}

/// An instruction with its parsed template.
pub(super) struct Template {
    pub(super) spec: &'static InstructionSpec,
    pub(super) items: Vec<Item>,
}

/// The template of the instruction that Swift calls `opcode`.
pub(super) fn template_of(opcode: &str) -> Option<&'static Template> {
    static TEMPLATES: LazyLock<FxHashMap<&str, Template>> = LazyLock::new(|| {
        let mut templates = FxHashMap::default();
        for spec in ops::specs().filter(|spec| !matches!(spec.result_rule, ResultRule::NotRead)) {
            let opcode = &(spec.name)().as_str()["sil.".len()..];
            templates.insert(opcode, Template { spec, items: parse_items(&mut spec.template.split_whitespace()) });
        }
        templates
    });
    TEMPLATES.get(opcode)
}

/// Parses the `words` of a template up to its end, or up to the end of the group that they are in.
fn parse_items(words: &mut impl Iterator<Item = &'static str>) -> Vec<Item> {
    let mut items = Vec::new();
    while let Some(word) = words.next() {
        items.push(match word.split_at(1) {
            ("}", _) => break,
            ("{", _) => Item::Group(parse_items(words)),
            ("%", "") => Item::Operand(OperandType::Optional),
            ("%", "_") => Item::Operand(OperandType::Never),
            ("%", ":") => Item::Operand(OperandType::Ambiguous),
            ("%", ",") => Item::Operands(OperandType::Optional),
            ("%", "_,") => Item::Operands(OperandType::Never),
            ("^", _) => Item::Successor,
            // Swift writes these two with a `$`, although they are not lowered.
            ("$", property @ ("lookup_type" | "pack_type")) | ("~", property) => Item::FormalType(property),
            ("$", property) => Item::LoweredType(property),
            ("#", property) => property.strip_prefix('#').map_or(Item::Member(property), Item::Method),
            ("@", property) => Item::Symbol(property),
            ("\"", property) => Item::String(property),
            ("0", property) if !property.is_empty() => Item::Integer(property),
            ("!", _) => Item::Keyword,
            ("<", ">") => Item::Substitutions,
            ("&", name) => Item::Rule(name.trim_end_matches('%')),
            _ => Item::Literal(word),
        });
    }
    items
}

/// Whether the text at `ahead` starts with the literals that `group` starts with, and then with a value or string if
/// the group has one there. The latter tells `, %payload` from the `, loc` that can follow any instruction.
fn is_at_group(mut ahead: Cursor<'_>, group: &[Item]) -> bool {
    for item in group {
        match item {
            Item::Literal(token) if ahead.eat(token) => {}
            Item::Literal(_) => return false,
            Item::Operand(_) | Item::Operands(_) => return ahead.is_at_value(),
            Item::String(_) => return ahead.peek() == b'"',
            _ => return true,
        }
    }
    true
}

impl<'s> Body<'_, 's> {
    /// Reads `items`, and any options in brackets before each.
    pub(super) fn items(&mut self, draft: &mut Draft<'s>, items: &[Item]) -> Parsed<()> {
        for item in items {
            // A formal type can start with a bracket, as `[Int]` does. Before the first operand, that is an option.
            let may_be_array_type = matches!(item, Item::FormalType(_)) && !draft.operands.is_empty();
            if !may_be_array_type {
                self.options(draft)?;
            }
            self.item(draft, item)?;
        }
        Ok(())
    }

    fn item(&mut self, draft: &mut Draft<'s>, item: &Item) -> Parsed<()> {
        match *item {
            Item::Literal(token) => self.reader.cursor.expect(token)?,
            Item::Operand(ty) => self.push_operand(draft, ty)?,
            Item::Operands(ty) => self.operand_list(draft, ty)?,
            Item::Successor => {
                draft.state.add_successors([self.successor()?]);
            }
            Item::LoweredType(property) => {
                let ty = self.reader.sil_type()?;
                draft.add_type(property, ty);
            }
            Item::FormalType(property) => {
                self.reader.cursor.eat("$");
                let ty = self.reader.ty(Mode::Formal)?;
                draft.add_type(property, ty);
            }
            Item::Member(property) => draft.set(property, self.member()?),
            Item::Method(property) => self.method(draft, property)?,
            Item::Symbol(property) => draft.set(property, SymbolRef::new(self.reader.cursor.symbol()?)),
            Item::String(property) => draft.set(property, self.reader.cursor.string()?.as_str()),
            Item::Integer(property) => draft.set(property, self.reader.cursor.integer::<i64>()?),
            Item::Keyword => {
                self.reader.cursor.eat("@");
                if !set_word(&mut draft.state, self.reader.cursor.word()) {
                    return Err(self.reader.cursor.expected("a keyword of this instruction"));
                }
                self.reader.cursor.token();
            }
            Item::Substitutions => self.substitutions(draft)?,
            Item::Rule(name) => self.rule(draft, name)?,
            Item::Group(ref group) => {
                if is_at_group(self.reader.cursor, group) {
                    self.items(draft, group)?;
                }
            }
        }
        Ok(())
    }

    /// Reads `#Type.name` or `#Type.name!enumelt`, and returns the name.
    pub(super) fn member(&mut self) -> Parsed<&'s str> {
        let whole = self.reader.member_name()?;
        let path = whole.split_once('!').map_or(whole, |(path, _)| path);
        Ok(path.rsplit('.').next().unwrap_or(path).trim_matches(['`', '"']))
    }

    /// Reads `#Type.name!kind`, and then `: (Type) -> () -> ()`, which is the method's type in source, if it is there.
    fn method(&mut self, draft: &mut Draft<'s>, property: &str) -> Parsed<()> {
        draft.set(property, self.reader.member_name()?);
        // `: $` starts the type of the instruction's result instead.
        let is_end = |cursor: &Cursor<'_>| cursor.peek() == b',' || cursor.is_at_all([":", "$"]);
        if draft.has_property("formal_type") && !is_end(&self.reader.cursor) && self.reader.cursor.eat(":") {
            draft.set("formal_type", self.reader.cursor.text_until(is_end)?);
        }
        Ok(())
    }

    /// Reads the generic arguments of a call, if it has any.
    pub(super) fn substitutions(&mut self, draft: &mut Draft<'s>) -> Parsed<()> {
        if self.reader.cursor.peek() == b'<' {
            let start = self.reader.cursor.offset;
            let types = self.reader.arguments(Mode::Sugared)?;
            draft.set("substitutions", self.array(start, types)?);
        }
        Ok(())
    }

    /// An array of `elements`, or an error at `start` if that is past a limit.
    pub(super) fn array(
        &self,
        start: usize,
        elements: impl IntoIterator<Item = impl Into<Attribute>>,
    ) -> Parsed<Attribute> {
        self.reader.cursor.made(start, Attribute::try_new(Array::from_iter(elements)))
    }

    fn push_operand(&mut self, draft: &mut Draft<'s>, ty: OperandType) -> Parsed<()> {
        let value = self.value_ref()?;
        let may_have_type = match ty {
            OperandType::Optional => true,
            OperandType::Never => false,
            OperandType::Ambiguous => self.is_at_type_of_operand(),
        };
        let id = if may_have_type { self.resolve_with_optional_type(value)? } else { self.resolve_untyped(value)? };
        draft.operands.push(id);
        Ok(())
    }

    fn operand_list(&mut self, draft: &mut Draft<'s>, ty: OperandType) -> Parsed<()> {
        let mut count: i64 = 0;
        while self.reader.cursor.is_at_value() {
            self.push_operand(draft, ty)?;
            count += 1;
            // The comma is part of the list only if another operand follows it.
            let mut ahead = self.reader.cursor;
            if !ahead.eat(",") {
                break;
            }
            if draft.state.name() == StaticObject::op_name() && ahead.eat_all(["[", "tail_elems", "]"]) {
                draft.set("field_count", count);
            }
            if ahead.is_at_value() {
                self.reader.cursor = ahead;
            }
        }
        Ok(())
    }

    /// Decides [`OperandType::Ambiguous`]. The `: $T` that is next belongs to the operand if the instruction's own `:`
    /// is still to come, which shows in a `:` or a case after the type.
    fn is_at_type_of_operand(&self) -> bool {
        let mut ahead = self.reader.cursor;
        if !ahead.eat(":") || ahead.text_until(|cursor| matches!(cursor.peek(), b':' | b',')).is_err() {
            return false;
        }
        ahead.peek() == b':' || ahead.is_at_all([",", "case"]) || ahead.is_at_all([",", "default"])
    }
}
