//! The `irdl` dialect.

use isogloss_ir::define::ArgumentKind::{Operands, Property, Regions};
use isogloss_ir::define::ParametricAttribute;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, RegionStyle};
use isogloss_ods::Hooks;

use crate::syntax::{
    array, directive, elements, enum_attribute, keyword_of, make_attribute, names_each_operand, print_named_operands,
    read_named_operands,
};

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.directive("irdl", "SingleBlockRegion", directive(&[Regions], parse_body, print_body));
    let attributes =
        directive(&[Operands, Property], read_named_operands, |fields, p| print_named_operands(fields, p, ""));
    hooks.directive("irdl", "AttributesOp", attributes.only_if(names_each_operand));
    hooks.directive(
        "irdl",
        "NamedValueList",
        directive(&[Operands, Property], parse_list, print_list).only_if(names_each_operand),
    );
    let with_arities = directive(&[Operands, Property, Property], parse_list, print_list)
        .only_if(|fields| names_each_operand(fields) && arities(fields).len() == fields.values(0).len());
    hooks.directive("irdl", "NamedValueListWithVariadicity", with_arities);
}

/// Reads a region of one block, which may be left out if it is empty.
fn parse_body<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let is_isolated = arguments.state().name().has_trait::<IsolatedFromAbove>();
    let body = if p.is_at("{") || is_isolated { p.region(&[])? } else { p.implied_region(|_| Ok(()))? };
    arguments.set_regions(0, vec![body]);
    Ok(())
}

fn print_body(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    for body in fields.regions(0) {
        if body.ops().next().is_some() || fields.op().has_trait::<IsolatedFromAbove>() {
            p.region(body, RegionStyle::new());
        }
    }
}

/// Reads `(name: %a, other: optional %b)`. Only a directive with a third argument allows the keywords.
fn parse_list<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let has_arities = arguments.count() == 3;
    let mut names = Vec::new();
    let mut arities = Vec::new();
    let values: Vec<_> = p.delimited("(", ")", |p| {
        names.push(p.identifier()?.into());
        p.expect(":")?;
        if has_arities {
            let keyword = if p.is_at("%") { "single" } else { p.identifier()? };
            arities.push(enum_attribute(p, "irdl.variadicity", keyword)?);
        }
        p.value_name()
    })?;
    arguments.set_operands(0, &values);
    arguments.set_property(1, Some(array(p, names)?));
    if has_arities {
        arguments.set_property(2, Some(make_attribute(p, "irdl.variadicity_array", vec![array(p, arities)?])?));
    }
    Ok(())
}

fn arities(fields: DirectiveFields<'_>) -> Vec<&Attribute> {
    let holder = (fields.count() == 3).then(|| fields.property(2)).flatten();
    elements(holder.and_then(Attribute::get::<ParametricAttribute>).and_then(|holder| holder.parameters().first()))
}

fn print_list(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let arities = arities(fields);
    let entries = elements(fields.property(1)).into_iter().filter_map(Attribute::as_text).zip(fields.values(0));
    p.text("(").list_with(entries.enumerate(), |p, (position, (name, value))| {
        p.identifier_or_string(name).text(": ");
        match arities.get(position).and_then(|arity| keyword_of(fields.op(), arity)) {
            Some("single") | None => p.print(value),
            Some(keyword) => p.text(keyword).text(" ").print(value),
        }
    });
    p.text(")");
}
