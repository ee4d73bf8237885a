//! The cases in the custom form of `cf.switch`.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::VectorType;
use isogloss_ir::{Attribute, Block, BlockId, Invalid, Parsed, Parser, Printer, Type, ValueName, Values};

use crate::ops::Switch;

type Names<'s> = Vec<ValueName<'s>>;

/// The default's block, operands and types; the case values; and each case's block, operands and types.
type Cases<'s> = (BlockId, Names<'s>, Vec<Type>, Option<Attribute>, Vec<BlockId>, Vec<Names<'s>>, Vec<Vec<Type>>);

/// Reads `: ^block(%a, %b : i1, i2)`.
fn parse_target<'s>(p: &mut Parser<'s>) -> Parsed<(BlockId, Names<'s>, Vec<Type>)> {
    p.expect(":")?;
    let block = p.successor()?;
    if !p.is_at("(") {
        return Ok((block, Vec::new(), Vec::new()));
    }
    p.enclosed("(", ")", |p| {
        let (start, names) = (p.offset(), p.value_names()?.to_vec());
        p.expect(":")?;
        let types: Vec<Type> = p.separated(Parser::ty)?;
        if names.len() != types.len() {
            return Err(p.error_at(start, "each operand of a case needs one type"));
        }
        Ok((block, names, types))
    })
}

/// Reads a value of the flag's type, which may be written signed or unsigned whatever that type is.
fn parse_value(p: &mut Parser<'_>, flag: Type, width: u32) -> Parsed<Attribute> {
    Ok(Attribute::from_bits(flag, p.integer_of(Type::integer(width))?))
}

/// What a switch on a flag of type `flag` holds for these case values.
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
    let (default, default_names, default_types) = parse_target(p)?;
    let (mut values, mut targets) = (Vec::new(), (Vec::new(), Vec::new(), Vec::new()));
    while p.eat(",") {
        values.push(parse_value(p, flag, width)?);
        targets.extend([parse_target(p)?]);
    }
    let values = dense_cases(flag, values).map_err(|why| p.op_error(why))?.map(Attribute::new);
    Ok((default, default_names, default_types, values, targets.0, targets.1, targets.2))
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
        print_target(p.text(",").newline().text("  ").text(&value.display_unsigned().to_string()), block, arguments);
    }
    p.newline();
}
