//! The ops of `tosa` whose attribute dictionary spells an enumeration by its bare keyword: `{nan_mode = IGNORE}`.

use isogloss_ir::define::FieldKind;
use isogloss_ir::{Attribute, Op, OpState, Parsed, Parser, Printer};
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
