//! The cases in the custom form of `cf.switch`.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::VectorType;
use isogloss_ir::{Attribute, Block, BlockId, Invalid, Parsed, Parser, Printer, Type, ValueName, Values};

use crate::ops::Switch;

type Names<'s> = Vec<ValueName<'s>>;

/// What the `custom<Cases>` directive fills, in the order of its arguments: the default's block, operands and types,
/// the case values, and each case's block, operands and types.
type Cases<'s> = (BlockId, Names<'s>, Vec<Type>, Option<Attribute>, Vec<BlockId>, Vec<Names<'s>>, Vec<Vec<Type>>);

/// A successor as it is written, with the operands that are passed to it.
struct ParsedTarget<'s> {
    block: BlockId,
    names: Names<'s>,
    types: Vec<Type>,
}

/// Reads `: ^block(%a, %b : i1, i2)`.
fn parse_target<'s>(p: &mut Parser<'s>) -> Parsed<ParsedTarget<'s>> {
    p.expect(":")?;
    let block = p.successor()?;
    if !p.is_at("(") {
        return Ok(ParsedTarget { block, names: Vec::new(), types: Vec::new() });
    }
    p.enclosed("(", ")", |p| {
        let start = p.offset();
        let names = p.value_names()?.to_vec();
        p.expect(":")?;
        let types: Vec<Type> = p.separated(Parser::ty)?;
        if names.len() != types.len() {
            return Err(p.error_at(start, "each operand of a case needs one type"));
        }
        Ok(ParsedTarget { block, names, types })
    })
}

/// Reads a value of the flag's type, which may be written signed or unsigned whatever that type is.
fn parse_value(p: &mut Parser<'_>, flag: Type, width: u32) -> Parsed<Attribute> {
    Ok(Attribute::from_bits(flag, p.integer_of(Type::integer(width))?))
}

/// The `case_values` property for these values of the type `flag`. A switch without cases has none, because a vector
/// cannot be empty.
pub(crate) fn dense_cases(flag: Type, values: Vec<Attribute>) -> Result<Option<DenseElements>, Invalid> {
    if values.is_empty() {
        return Ok(None);
    }
    DenseElements::new(Type::try_new(VectorType::new([values.len() as u64], flag))?, values).map(Some)
}

pub(crate) fn parse_cases<'s>(p: &mut Parser<'s>, flag: Type) -> Parsed<Cases<'s>> {
    let width =
        flag.integer_width().ok_or_else(|| p.op_error(format_args!("a switch needs an integer, not '{flag}'")))?;
    p.expect("default")?;
    let default = parse_target(p)?;

    let mut values = Vec::new();
    let mut blocks = Vec::new();
    let mut names = Vec::new();
    let mut types = Vec::new();
    while p.eat(",") {
        values.push(parse_value(p, flag, width)?);
        let target = parse_target(p)?;
        blocks.push(target.block);
        names.push(target.names);
        types.push(target.types);
    }
    let values = dense_cases(flag, values).map_err(|why| p.op_error(why))?.map(Attribute::new);
    Ok((default.block, default.names, default.types, values, blocks, names, types))
}

fn print_target(p: &mut Printer<'_>, block: Block<'_>, arguments: Values<'_>) {
    p.text(": ").print(block);
    if !arguments.is_empty() {
        p.text("(").list(arguments.clone()).text(" : ").list(arguments.types()).text(")");
    }
}

pub(crate) fn print_cases(switch: Switch<'_>, p: &mut Printer<'_>) {
    print_target(p.text("  default"), switch.default_target(), switch.default_arguments());
    if switch.case_values().is_none() {
        return;
    }
    for ((value, block), arguments) in switch.values().zip(switch.case_targets()).zip(switch.case_arguments()) {
        p.text(",").newline().text("  ").text(&value.display_unsigned().to_string());
        print_target(p, block, arguments);
    }
    p.newline();
}
