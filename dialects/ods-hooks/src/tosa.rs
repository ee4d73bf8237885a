//! The ops of `tosa` whose attribute dictionary spells an enumeration by its bare keyword, as in `{nan_mode = IGNORE}`,
//! and its control flow.

use isogloss_ir::define::FieldKind;
use isogloss_ir::{Argument, Attribute, Op, OpState, Parsed, Parser, Printer, Region, RegionStyle, Type, ValueName};
use isogloss_ods::Hooks;

use crate::syntax::{enum_attribute, keyword_of};

const OPS: [&str; 13] = [
    "apply_scale",
    "argmax",
    "cast_from_block_scaled",
    "cast_to_block_scaled",
    "clamp",
    "matmul_t_block_scaled",
    "max_pool2d",
    "maximum",
    "minimum",
    "reduce_max",
    "reduce_min",
    "rescale",
    "resize",
];

/// The properties that are spelled so, each with the name of its attribute.
const ENUMERATIONS: [(&str, &str); 4] = [
    ("nan_mode", "tosa.nan_mode"),
    ("rounding_mode", "tosa.rounding_mode"),
    ("mode", "tosa.resize_mode"),
    ("block_size", "tosa.block_size"),
];

pub(crate) fn register(hooks: &mut Hooks) {
    let has_inputs = |op: Op<'_>| op.regions().all(|region| takes(region, op.operand_types().skip(1)));
    hooks
        .op("tosa.cond_if")
        .needing(&["condition", "then_graph", "else_graph"])
        .syntax(parse_if, print_if)
        .custom_if(has_inputs);
    let has_inputs = |op: Op<'_>| takes(op.region(0), op.operand_types());
    hooks
        .op("tosa.while_loop")
        .needing(&["cond_graph", "body_graph"])
        .syntax(parse_while, print_while)
        .custom_if(has_inputs);
    for name in OPS {
        let has_no_blocks = |kind: FieldKind<'_>| !matches!(kind, FieldKind::Region(_) | FieldKind::Successor);
        hooks
            .op(&format!("tosa.{name}"))
            .only_if(move |op| op.fields().all(|field| has_no_blocks(field.kind())))
            .syntax(parse, print);
    }
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let operands = p.value_names()?;
    let mut given = Vec::new();
    if p.is_at("{") {
        p.delimited::<(), ()>("{", "}", |p| {
            let (start, name) = (p.offset(), p.name()?);
            if given.contains(&name) {
                return Err(p.error_at(start, format_args!("`{name}` is given twice")));
            }
            given.push(name);
            let value = match ENUMERATIONS.iter().find(|(property, _)| *property == name.as_str()) {
                _ if !p.eat("=") => Attribute::UNIT,
                Some((_, kind)) if !p.is_at_attribute() => {
                    p.identifier().and_then(|keyword| enum_attribute(p, kind, keyword))?
                }
                _ => p.attribute()?,
            };
            state.set_attribute(name, value);
            Ok(())
        })?;
    }
    p.expect(":")?;
    let (inputs, results) = p.functional_type()?;
    p.add_operands(state.add_results(results), &operands, &inputs)
}

fn print(op: Op<'_>, p: &mut Printer<'_>) {
    p.text(" ").list(op.operands());
    let mut entries: Vec<_> = op.explicit_properties().chain(op.discardable_attributes().iter()).collect();
    entries.sort_by_key(|&(name, _)| name);
    if !entries.is_empty() {
        p.text(" {").list_with(entries, |p, (name, value)| {
            let is_bare = ENUMERATIONS.iter().any(|(property, _)| *property == name.as_str())
                && op.name().property_slot(name.as_str()).is_some();
            match keyword_of(op, value).filter(|_| is_bare) {
                Some(keyword) => p.print(name).text(" = ").text(keyword),
                None => p.print(name).text(" = ").print(value),
            }
        });
        p.text("}");
    }
    p.text(" : ").functional_type(op.operand_types(), op.result_types());
}

/// Whether `region` has a block that takes arguments of these types.
fn takes(region: Region<'_>, types: impl Iterator<Item = Type>) -> bool {
    region.entry().is_some_and(|entry| entry.arguments().types().eq(types))
}

/// The `(%argument = %operand, ...)` of an op whose first region takes its operands.
#[derive(Default)]
struct Assignments<'s> {
    arguments: Vec<ValueName<'s>>,
    operands: Vec<ValueName<'s>>,
}

impl<'s> Assignments<'s> {
    fn read(p: &mut Parser<'s>) -> Parsed<Self> {
        let mut found = Self::default();
        if p.is_at("(") {
            found.operands = p.delimited("(", ")", |p| {
                found.arguments.push(p.value_name()?);
                p.expect("=")?;
                p.value_name()
            })?;
        }
        Ok(found)
    }
}

fn print_assignments(p: &mut Printer<'_>, region: Region<'_>, operands: isogloss_ir::Values<'_>) {
    if let Some(entry) = region.entry().filter(|_| !operands.is_empty()) {
        p.text(" (").list_with(entry.arguments().zip(operands), |p, (argument, operand)| {
            p.print(argument).text(" = ").print(operand)
        });
        p.text(")");
    }
}

/// Reads `%condition (%a = %x) : type (types) -> results { .. } else { .. }`. The regions declare their own arguments.
fn parse_if(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let condition = p.value_name()?;
    let inputs = Assignments::read(p)?;
    p.expect(":")?;
    let condition_type = p.ty()?;
    p.add_operands(state, &[condition], &[condition_type])?;
    if !inputs.operands.is_empty() {
        let (types, results) = p.functional_type()?;
        p.add_operands(state.add_results(results), &inputs.operands, &types)?;
    } else if p.eat("->") {
        state.add_results(p.result_types()?);
    }
    state.add_regions([p.region(&[])?]);
    p.expect("else")?;
    state.add_regions([p.region(&[])?]);
    p.attributes(state)
}

fn print_if(op: Op<'_>, p: &mut Printer<'_>) {
    let inputs = op.operands().slice(1..);
    print_assignments(p.text(" ").print(op.operand(0)), op.region(0), inputs.clone());
    p.text(" : ").print(op.operand(0).ty());
    if !inputs.is_empty() {
        p.text(" (").list(inputs.types()).text(")");
    }
    p.text(" -> ").result_types(op.result_types());
    p.text(" ")
        .region(op.region(0), RegionStyle::new())
        .text(" else ")
        .region(op.region(1), RegionStyle::new())
        .attributes(op, &[]);
}

/// Reads `(%a = %x) : (types) -> results { .. } do { .. }`. The second region declares its own arguments.
fn parse_while(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let inputs = Assignments::read(p)?;
    p.expect(":")?;
    let (types, results) = p.functional_type()?;
    p.add_operands(state.add_results(results), &inputs.operands, &types)?;
    let arguments: Vec<_> = inputs.arguments.into_iter().zip(types).map(|(name, ty)| Argument::new(name, ty)).collect();
    state.add_regions([p.region(&arguments)?]);
    p.expect("do")?;
    state.add_regions([p.region(&[])?]);
    p.attributes_with_keyword(state)
}

fn print_while(op: Op<'_>, p: &mut Printer<'_>) {
    print_assignments(p, op.region(0), op.operands());
    p.text(" : ").functional_type(op.operand_types(), op.result_types());
    p.text(" ")
        .region(op.region(0), RegionStyle::new().hide_arguments())
        .text(" do ")
        .region(op.region(1), RegionStyle::new());
    p.attributes_with_keyword(op, &[]);
}
