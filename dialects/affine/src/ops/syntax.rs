//! The two ways in which an op's text gives a map its operands.
//!
//! Either they follow the map, as in `#map(%i)[%n]`, or they are written into its results, as in `[%i + symbol(%n)]`. In
//! the second form, the inputs are numbered in the order in which the values first appear.

use isogloss_ir::affine::{AffineExpr, AffineMap, Variable};
use isogloss_ir::{Attribute, Op, Parsed, Parser, Printer, ShortList, ValueName, Values, counted};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::interfaces::MapUse;

/// Reads `(dimensions)[symbols]`, of which the second list may be left out. It returns all values, and how many are
/// dimensions.
pub(super) fn parse_two_lists<'s>(p: &mut Parser<'s>) -> Parsed<(Vec<ValueName<'s>>, usize)> {
    let mut names: Vec<_> = p.delimited("(", ")", Parser::value_name)?;
    let dimensions = names.len();
    if p.is_at("[") {
        names.extend(p.delimited::<_, ShortList<_>>("[", "]", Parser::value_name)?.iter());
    }
    Ok((names, dimensions))
}

/// Reads `(dimensions)[symbols]` for a map or set that has so many of each.
pub(super) fn parse_operands<'s>(p: &mut Parser<'s>, dimensions: usize, symbols: usize) -> Parsed<Vec<ValueName<'s>>> {
    let start = p.offset();
    let (names, given_dimensions) = parse_two_lists(p)?;
    if (given_dimensions, names.len()) != (dimensions, dimensions + symbols) {
        let (dimensions, symbols) = (counted(dimensions, "dimension"), counted(symbols, "symbol"));
        return Err(p.error_at(start, format_args!("expected values for {dimensions} and {symbols}")));
    }
    Ok(names)
}

/// Prints `(dimensions)[symbols]`, without the second list if that is empty.
pub(super) fn print_operands(p: &mut Printer<'_>, operands: Values<'_>, dimensions: usize) {
    p.text("(").list(operands.slice(..dimensions)).text(")");
    if operands.len() > dimensions {
        p.text("[").list(operands.slice(dimensions..)).text("]");
    }
}

/// The values that some expressions have named so far.
#[derive(Default)]
pub(super) struct Inputs<'s> {
    pub(super) dimensions: Vec<ValueName<'s>>,
    pub(super) symbols: Vec<ValueName<'s>>,
    variables: FxHashMap<(&'s [u8], u32), Variable>,
}

impl<'s> Inputs<'s> {
    /// Reads an expression over `%dimension` and `symbol(%symbol)`. A value stays what it was where it first appeared.
    pub(super) fn parse_expression(&mut self, p: &mut Parser<'s>) -> Parsed<AffineExpr> {
        p.affine_expression(|p| {
            let is_symbol = !p.is_at("%");
            if is_symbol && !p.eat("symbol") {
                return Err(p.expected("a value, a number or 'symbol'"));
            }
            let name = if is_symbol { p.enclosed("(", ")", Parser::value_name)? } else { p.value_name()? };
            let variable = self.variables.entry(name.spelling()).or_insert_with(|| {
                if is_symbol {
                    self.symbols.push(name);
                    Variable::Symbol(self.symbols.len() - 1)
                } else {
                    self.dimensions.push(name);
                    Variable::Dimension(self.dimensions.len() - 1)
                }
            });
            Ok((*variable).into())
        })
    }
}

/// The map from these values to `results`, with the values as its operands.
pub(super) fn finish_map<'s>(
    p: &mut Parser<'s>,
    mut dimensions: Vec<ValueName<'s>>,
    symbols: Vec<ValueName<'s>>,
    results: Vec<AffineExpr>,
) -> Parsed<(Vec<ValueName<'s>>, Attribute)> {
    let map = p.checked(|_| Ok(Attribute::try_new(AffineMap::new(dimensions.len(), symbols.len(), results))))?;
    dimensions.extend(symbols);
    Ok((dimensions, map))
}

/// Reads `[%i + 1, symbol(%n)]`, and returns the operands and the map.
pub(super) fn parse_subscripts<'s>(p: &mut Parser<'s>) -> Parsed<(Vec<ValueName<'s>>, Attribute)> {
    let mut inputs = Inputs::default();
    let results = p.delimited("[", "]", |p| inputs.parse_expression(p))?;
    finish_map(p, inputs.dimensions, inputs.symbols, results)
}

/// Prints `expressions` with commas between them, and with the operands of `used` in the place of their variables.
pub(super) fn print_expressions<'e>(
    p: &mut Printer<'_>,
    expressions: impl Iterator<Item = &'e AffineExpr>,
    used: MapUse<'_>,
) {
    let (operands, dimensions) = (used.operands(), used.dimension_count());
    p.list_with(expressions, |p, expression| {
        expression.print_with(p, |p, variable| {
            let value = operands.get(variable.input_position(dimensions)).expect("each input has an operand");
            match variable {
                Variable::Dimension(_) => p.print(value),
                Variable::Symbol(_) => p.text("symbol(").print(value).text(")"),
            };
        });
        p
    });
}

/// Prints `[%i + 1, symbol(%n)]`.
pub(super) fn print_subscripts_of(p: &mut Printer<'_>, used: MapUse<'_>) {
    print_expressions(p.text("["), used.map().into_iter().flat_map(AffineMap::results), used);
    p.text("]");
}

/// Whether MLIR can read `expressions` as one list. It cannot if they name the results of one op twice by number, as
/// `[%0#0, %0#1]` does.
pub(super) fn can_be_listed<'e>(expressions: impl Iterator<Item = &'e AffineExpr>, used: MapUse<'_>) -> bool {
    let operands = used.operands();
    let has_several_results = |op: &Op<'_>| op.results().len() > 1;
    if operands.clone().all(|value| value.defining_op().filter(has_several_results).is_none()) {
        return true;
    }
    let mut named = FxHashSet::default();
    expressions
        .flat_map(AffineExpr::variables)
        .filter_map(|variable| operands.get(variable.input_position(used.dimension_count()))?.defining_op())
        .filter(has_several_results)
        .all(|op| named.insert(op.id()))
}

/// [`can_be_listed`] for all results of a map.
pub(super) fn can_be_subscripts(used: MapUse<'_>) -> bool {
    can_be_listed(used.map().into_iter().flat_map(AffineMap::results), used)
}
