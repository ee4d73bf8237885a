//! The text by which a loop names the values that it carries.

use super::{Argument, Parser, Printer, ValueName};
use crate::diagnostics::Parsed;
use crate::ir::{OpState, Values};
use crate::support::{ShortList, counted};
use crate::values::Type;

/// `(%argument = %value, ...)`: the names of block arguments, each with the operand that is its initial value.
#[derive(Debug, Default)]
pub struct Assignments<'s> {
    arguments: ShortList<ValueName<'s>>,
    values: ShortList<ValueName<'s>>,
}

impl<'s> Assignments<'s> {
    /// Reads `(%argument = %value, ...)`.
    pub fn parse(p: &mut Parser<'s>) -> Parsed<Self> {
        let (arguments, values) = p.delimited("(", ")", |p| {
            let argument = p.value_name()?;
            p.expect("=")?;
            Ok((argument, p.value_name()?))
        })?;
        Ok(Self { arguments, values })
    }

    /// Reads `keyword(%argument = %value, ...) -> types`, if that is next.
    pub fn parse_clause(p: &mut Parser<'s>, keyword: &str) -> Parsed<(Self, ShortList<Type>)> {
        if !p.eat(keyword) {
            return Ok(Default::default());
        }
        let assignments = Self::parse(p)?;
        p.expect("->")?;
        Ok((assignments, p.result_types()?))
    }

    /// The block arguments, with `types` as their types. It is an error if their numbers differ.
    pub fn arguments(&self, p: &Parser<'s>, types: &[Type]) -> Parsed<impl Iterator<Item = Argument<'s>>> {
        if types.len() != self.values.len() {
            let (values, types) = (counted(self.values.len(), "value"), counted(types.len(), "type"));
            return Err(p.op_error(format_args!("this loop starts with {values}, but gives {types} for them")));
        }
        Ok(self.arguments.iter().zip(types).map(|(&name, &ty)| Argument::new(name, ty)))
    }

    /// Adds the initial values to the operands of the op.
    pub fn add_operands(&self, p: &mut Parser<'s>, state: &mut OpState, types: &[Type]) -> Parsed<()> {
        p.add_operands(state, &self.values, types)
    }

    /// Prints `(%argument = %value, ...)`.
    pub fn print(p: &mut Printer<'_>, arguments: Values<'_>, values: Values<'_>) {
        let pairs = arguments.zip(values);
        p.text("(").group(|p| p.list_with(pairs, |p, (argument, value)| p.print(argument).text(" = ").print(value)));
        p.text(")");
    }
}
