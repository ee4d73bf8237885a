//! The pieces of syntax that the structured ops share.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::types::TensorType;
use isogloss_ir::{Attribute, Op, OpState, Parsed, Parser, Printer, ShortList, Type, Values};

/// The types of the operands that have been read.
pub(super) struct OperandTypes {
    pub(super) all: ShortList<Type>,
    pub(super) input_count: usize,
}

impl OperandTypes {
    pub(super) fn outputs(&self) -> &[Type] {
        &self.all[self.input_count..]
    }

    /// Gives the op a result for each output that is a tensor.
    pub(super) fn add_tied_results(&self, state: &mut OpState) {
        state.add_results(self.outputs().iter().copied().filter(|ty| ty.is::<TensorType>()));
    }
}

/// Reads `<{properties}> {attributes} ins(%a : type) outs(%b : type)`, of which each part may be left out.
pub(super) fn parse_operands(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<OperandTypes> {
    p.property_dictionary(state)?;
    p.attributes(state)?;
    let mut all = parse_clause(p, state, "ins")?;
    let input_count = all.len();
    all.extend(parse_clause(p, state, "outs")?);
    state.set_operand_sizes(&[input_count, all.len() - input_count]);
    Ok(OperandTypes { all, input_count })
}

fn parse_clause(p: &mut Parser<'_>, state: &mut OpState, keyword: &str) -> Parsed<ShortList<Type>> {
    if !p.eat(keyword) {
        return Ok(ShortList::default());
    }
    p.enclosed("(", ")", |p| {
        let names = p.value_names()?;
        p.expect(":")?;
        let types: ShortList<Type> = p.separated(Parser::ty)?;
        p.add_operands(state, &names, &types)?;
        Ok(types)
    })
}

/// Prints ` ins(..) outs(..)` for the first two groups of operands of `op`.
pub(super) fn print_operands(op: Op<'_>, p: &mut Printer<'_>) {
    print_clause(p, "ins(", op.operand_group(0));
    print_clause(p, "outs(", op.operand_group(1));
}

fn print_clause(p: &mut Printer<'_>, opening: &str, values: Values<'_>) {
    if !values.is_empty() {
        p.soft_break().text(opening).group(|p| p.list(values.clone()).text(" : ").list(values.types())).text(")");
    }
}

/// Reads `-> types`, if that is next.
pub(super) fn parse_results(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if p.eat("->") {
        state.add_results(p.result_types()?);
    }
    Ok(())
}

pub(super) fn print_results(op: Op<'_>, p: &mut Printer<'_>) {
    if !op.results().is_empty() {
        p.soft_break().text("-> ").result_types(op.result_types());
    }
}

/// Reads `indexing_maps = [..]`, if that is next.
pub(super) fn parse_maps(p: &mut Parser<'_>) -> Parsed<Option<Attribute>> {
    if !p.eat("indexing_maps") {
        return Ok(None);
    }
    p.expect("=")?;
    p.attribute().map(Some)
}

pub(super) fn print_maps(op: Op<'_>, p: &mut Printer<'_>) {
    if let Some(maps) = op.attribute("indexing_maps") {
        p.soft_break().text("indexing_maps = ").print(maps);
    }
}

/// Reads `name = [1, 0]` into the property `name`.
pub(super) fn parse_dimensions(p: &mut Parser<'_>, state: &mut OpState, name: &str) -> Parsed<()> {
    p.expect(name)?;
    p.expect("=")?;
    let numbers: ShortList<i64> = p.delimited("[", "]", Parser::integer)?;
    state.set_property(name, DenseArray::from_iter(numbers));
    Ok(())
}

/// Prints ` name = [1, 0] `, and the op's other attributes. The space at the end is MLIR's.
pub(super) fn print_dimensions(op: Op<'_>, p: &mut Printer<'_>, name: &str, numbers: &DenseArray) {
    p.soft_break().text(name).text(" = [").list(numbers.integers()).text("] ").attributes(op, &[name]);
}
