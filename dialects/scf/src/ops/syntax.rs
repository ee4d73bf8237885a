//! The pieces of syntax that several ops of the dialect share.

use isogloss_ir::{Argument, Parsed, Parser, Printer, ShortList, Type, Values};

/// Reads `-> types`, if that is next.
pub(super) fn parse_arrow(p: &mut Parser<'_>) -> Parsed<ShortList<Type>> {
    if p.eat("->") { p.result_types() } else { Ok(ShortList::default()) }
}

/// Prints ` -> types`, with parentheses only where they are needed, unless there are no `results`.
pub(super) fn print_arrow(p: &mut Printer<'_>, results: Values<'_>) {
    if !results.is_empty() {
        p.soft_break().text("-> ").result_types(results.types());
    }
}

/// Prints ` -> (types)`, unless there are no `results`.
pub(super) fn print_arrow_with_parentheses(p: &mut Printer<'_>, results: Values<'_>) {
    if !results.is_empty() {
        p.soft_break().text("-> (").list(results.types()).text(")");
    }
}

/// Reads `(%i, %j)` as block arguments of type `index`.
pub(super) fn parse_counters<'s>(p: &mut Parser<'s>) -> Parsed<Vec<Argument<'s>>> {
    p.delimited("(", ")", |p| {
        let name = p.value_name()?;
        p.with_location(Argument::new(name, Type::index()))
    })
}
