//! The pieces of syntax that several ops of the dialect share.

use isogloss_ir::{Argument, OpState, Parsed, Parser, Printer, ShortList, Type, ValueName, Values, counted};

/// `(%argument = %value, ...)`: the names of block arguments, each with its initial value.
#[derive(Default)]
pub(super) struct Assignments<'s> {
    arguments: ShortList<ValueName<'s>>,
    values: ShortList<ValueName<'s>>,
}

impl<'s> Assignments<'s> {
    pub(super) fn parse(p: &mut Parser<'s>) -> Parsed<Self> {
        let (arguments, values) = p.delimited("(", ")", |p| {
            let argument = p.value_name()?;
            p.expect("=")?;
            Ok((argument, p.value_name()?))
        })?;
        Ok(Self { arguments, values })
    }

    /// Reads `keyword(%argument = %value, ...) -> types`, if that is next.
    pub(super) fn parse_clause(p: &mut Parser<'s>, keyword: &str) -> Parsed<(Self, ShortList<Type>)> {
        if !p.eat(keyword) {
            return Ok(Default::default());
        }
        let assignments = Self::parse(p)?;
        p.expect("->")?;
        Ok((assignments, p.result_types()?))
    }

    /// The block arguments, with `types` as their types. It is an error if their numbers differ.
    pub(super) fn arguments(&self, p: &Parser<'s>, types: &[Type]) -> Parsed<impl Iterator<Item = Argument<'s>>> {
        if types.len() != self.values.len() {
            let (values, types) = (counted(self.values.len(), "value"), counted(types.len(), "type"));
            return Err(p.op_error(format_args!("this loop starts with {values}, but gives {types} for them")));
        }
        Ok(self.arguments.iter().zip(types).map(|(&name, &ty)| Argument::new(name, ty)))
    }

    /// Adds the initial values to the operands of the op.
    pub(super) fn add_operands(&self, p: &mut Parser<'s>, state: &mut OpState, types: &[Type]) -> Parsed<()> {
        p.add_operands(state, &self.values, types)
    }
}

/// Prints `(%argument = %value, ...)`.
pub(super) fn print_assignments(p: &mut Printer<'_>, arguments: Values<'_>, values: Values<'_>) {
    let pairs = arguments.zip(values);
    p.text("(").group(|p| p.list_with(pairs, |p, (argument, value)| p.print(argument).text(" = ").print(value)));
    p.text(")");
}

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
