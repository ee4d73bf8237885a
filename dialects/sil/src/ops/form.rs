//! What one declaration of an instruction gives: the op, its MLIR text, and how Swift's text for it is read.

use std::fmt::Display;
use std::sync::LazyLock;

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Op, OpName, OpState, Parsed, Parser, Printer, Registry, ShortList, Type};

use crate::attributes::{
    AccessKind, CastConsumption, Component, Enforcement, LoadKind, MoveCheck, OpenedAccess, Ownership, StoreKind,
    Uninitialized,
};
use crate::types::Differentiability;

/// Declares instructions: `Name("sil.name", "template", Gives, options) { fields }`.
///
/// The template is what follows the name in Swift's text. Words in brackets may stand anywhere, and are not spelled.
///
/// | Item | Stands for |
/// |---|---|
/// | `%`, `%_`, `%,` | an operand that may have a type, one that never has, and a list of the former |
/// | `%:` | an operand that may have a type, before a `:` of the instruction's own |
/// | `$`, `~` | the lowered or formal type that [`Gives::Written`] means; with a name after it, a property |
/// | `#name`, `##name` | a property that names a field or case, and one that names a method |
/// | `@name`, `"name`, `0name` | a property that is a symbol, a string, an integer |
/// | `!` | a keyword without brackets |
/// | `^`, `<>` | a successor, and the substitutions if there are any |
/// | `&name` | a rule of the reader |
/// | `{ .. }` | a group that is read if the words and signs at its start are there |
macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident($op:literal, $template:literal, $gives:expr $(, $($option:tt)+)?) $fields:tt)*) => {
        $(
            $(#[$doc])*
            #[isogloss_ir::op(
                $op,
                parse = |p, state| super::form::parse(p, state, $template),
                print = super::form::print
                $(, $($option)+)?
            )]
            pub struct $name $fields
        )*

        pub(super) const FORMS: &[super::form::Form] = &[$(super::form::Form {
            name: <$name as isogloss_ir::OpDef>::op_name,
            register: |registry| _ = registry.op::<$name>(),
            template: $template,
            gives: { use super::form::Gives::*; $gives },
        }),*];
    };
}
pub(super) use instructions;

pub(crate) struct Form {
    pub(crate) name: fn() -> OpName,
    pub(super) register: fn(&mut Registry),
    pub(crate) template: &'static str,
    pub(crate) gives: Gives,
}

/// How the types of the results follow from Swift's text.
#[derive(Clone, Copy)]
pub(crate) enum Gives {
    /// Swift's text has no such instruction.
    NotRead,
    Nothing,
    Written,
    AddressOfWritten,
    /// That of the operand at this position.
    Same(usize),
    /// What follows from that of the first operand, and the type of the operand that would give some result.
    Derived(fn(Type) -> Option<Type>, fn(Type) -> Option<Type>),
    /// What follows from that of the first operand, although Swift's may be more precise.
    Guessed(fn(Type) -> Option<Type>),
    /// The written type if there is one. Otherwise only its uses tell.
    WrittenOrUnknown,
    /// The written type, or nothing if there is none.
    WrittenOrNothing,
    /// The first operand as a differentiable or linear function.
    Bundle(Differentiability),
    /// The written type, or else that of the component of the first operand that a property names.
    Extracted,
    Fixed(fn() -> Type),
    Builtin(&'static str),
    /// The field, payload or element of the first operand that a property names.
    Part,
    AddressOfPart,
    /// Each field or element of the first operand.
    Parts,
    TupleOfOperands,
    Returned,
    Yielded,
    Closure,
    /// Whether the first operand is unique, and that operand.
    Uniqueness,
}

type Keywords = Vec<(String, Attribute)>;

fn keywords<E: Enumeration + Display>() -> Keywords {
    (0..).map_while(E::from_bits).map(|case| (case.to_string(), case.to_attribute())).collect()
}

/// The properties that are written as a keyword in brackets. One name has one enumeration in all ops.
static KEYWORDS: LazyLock<[(&str, Keywords); 13]> = LazyLock::new(|| {
    [
        ("load_kind", keywords::<LoadKind>()),
        ("store_kind", keywords::<StoreKind>()),
        ("access_kind", keywords::<AccessKind>()),
        ("enforcement", keywords::<Enforcement>()),
        ("consumption", keywords::<CastConsumption>()),
        ("access", keywords::<OpenedAccess>()),
        ("role", keywords::<Uninitialized>()),
        ("allows", keywords::<MoveCheck>()),
        ("ownership", keywords::<Ownership>()),
        ("from", keywords::<Ownership>()),
        ("to", keywords::<Ownership>()),
        ("component", keywords::<Component>()),
        ("differentiability", keywords::<Differentiability>()),
    ]
});

/// Sets the keyword property or flag that `word` stands for, and says whether there is one.
pub(crate) fn set_word(state: &mut OpState, word: &str) -> bool {
    let free = |name: &str| state.name().property_slot(name).filter(|&slot| state.property_at(slot).is_none());
    let keyword = KEYWORDS.iter().find_map(|(property, keywords)| {
        let (_, value) = keywords.iter().find(|(keyword, _)| keyword == word)?;
        Some((free(property)?, value.clone()))
    });
    let found = keyword.or_else(|| Some((free(word)?, Attribute::UNIT)));
    found.map(|(slot, value)| state.set_property_at(slot, Some(value))).is_some()
}

pub(super) fn parse(p: &mut Parser<'_>, state: &mut OpState, template: &str) -> Parsed<()> {
    while p.eat("[") {
        let (start, word) = (p.offset(), p.identifier()?);
        if !set_word(state, word) {
            return Err(p.error_at(start, format_args!("'{}' cannot be marked `{word}` here", state.name())));
        }
        p.expect("]")?;
    }
    let mut operands = ShortList::default();
    // Where nothing ends the op, what follows it is the next op or block.
    let may_list = template.contains(['%', '^']) && (p.is_at("%") || p.is_at("^"));
    if p.eat("(") {
        p.expect(")")?;
    } else if may_list {
        p.separated::<(), ()>(|p| match p.is_at("^") {
            true => p.successor().map(|block| _ = state.add_successors([block])),
            false => p.value_name().map(|name| operands.push(name)),
        })?;
    }
    p.attributes(state)?;
    let types = |p: &mut Parser<'_>, sign| if p.eat(sign) { p.separated(Parser::ty) } else { Ok(ShortList::default()) };
    let (operand_types, result_types) = (types(p, ":")?, types(p, "->")?);
    state.add_results(result_types.iter().copied());
    p.add_operands(state, &operands, &operand_types)
}

pub(super) fn print(op: Op<'_>, p: &mut Printer<'_>) {
    let mut elided = ShortList::default();
    let keywords = KEYWORDS.iter().filter_map(|(property, keywords)| {
        let value = op.property_at(op.name().property_slot(property)?)?;
        Some((*property, keywords.iter().find(|(_, known)| known == value)?.0.as_str()))
    });
    let flags = op.properties().filter(|(_, value)| value.is_unit()).map(|(name, _)| (name.as_str(), name.as_str()));
    for (property, word) in keywords.take_while(|_| op.properties().next().is_some()).chain(flags) {
        p.text(" [").text(word).text("]");
        elided.push(property);
    }
    let (has_operands, has_successors) = (!op.operands().is_empty(), op.successors().len() > 0);
    if has_operands {
        p.text(" ").list(op.operands());
    }
    if has_successors {
        p.text(if has_operands { ", " } else { " " }).list(op.successors());
    } else if !has_operands && op.results().is_empty() && super::may_list(op.name()) {
        p.text(" ()");
    }
    p.attributes(op, &elided);
    if has_operands {
        p.text(" : ").list(op.operand_types());
    }
    if !op.results().is_empty() {
        p.text(" -> ").list(op.result_types());
    }
}
