//! The dialects `pdl` and `pdl_interp`.

use isogloss_ir::define::ArgumentKind::{Operands, Property, Regions, Types};
use isogloss_ir::{Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, RegionStyle, Type};
use isogloss_ods::Hooks;

use crate::syntax::{
    Typed, content_of, directive, make_type, names_each_operand, print_lists, print_named_operands,
    read_named_operands, type_at,
};

const RANGE: &str = "pdl.range";

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.payload("!pdl.range").syntax_string("`<` custom<Element>($elementType) `>`").directive(
        "Element",
        parse_element,
        print_element,
    );
    hooks.define_function(
        "pdl_interp::getGetValueTypeOpValueType",
        "isa<pdl::RangeType>($_self) ? pdl::RangeType::get(pdl::ValueType::get()) : pdl::ValueType::get()",
    );

    for name in ["pdl.pattern", "pdl.rewrite"] {
        hooks.op(name).describe(|op| _ = op.default_dialect("pdl"));
    }

    let attributes =
        directive(&[Operands, Property], read_named_operands, |fields, p| print_named_operands(fields, p, " "));
    hooks.directive("pdl", "OperationOpAttributes", attributes.only_if(names_each_operand));
    hooks.directive("pdl_interp", "CreateOperationOpAttributes", attributes.only_if(names_each_operand));
    let range = directive(&[Types, Types], parse_range_type, print_range_type).only_if(|fields| {
        type_at(fields, 0).is_none_or(|first| Some(element_or_self(first)) == type_at(fields, 1).map(element_or_self))
    });
    hooks.directive("pdl", "RangeType", range).directive("pdl_interp", "RangeType", range);
    let results = directive(&[Property, Types], parse_results_type, print_results_type).only_if(|fields| {
        fields.property(0).is_some() || type_at(fields, 1).is_some_and(|ty| content_of(ty, RANGE).is_some())
    });
    hooks.directive("pdl", "ResultsValueType", results);
    let created = directive(&[Operands, Types, Property], parse_created_results, print_created_results)
        .only_if(|fields| fields.values(0).is_empty() || fields.property(2).is_none());
    hooks.directive("pdl_interp", "CreateOperationOpResults", created);

    hooks.directive(
        "pdl_interp",
        "Loop",
        directive(&[Operands, Types, Regions], parse_loop, print_loop).only_if(can_print_loop),
    );
    hooks
        .op("pdl_interp.foreach")
        .syntax_string("custom<Loop>($values, type($values), $region) attr-dict `->` $successor");
}

fn element_or_self(ty: Type) -> Type {
    content_of(ty, RANGE).unwrap_or(ty)
}

/// Reads the element of a range, which is another type of `pdl` without the prefix of the dialect.
fn parse_element(p: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
    let start = p.offset();
    let name = format!("pdl.{}", p.identifier()?);
    let element = make_type(p, &name, Vec::new())
        .map_err(|_| p.error_at(start, "expected 'attribute', 'operation', 'type' or 'value'"))?;
    Ok(vec![element.into()])
}

fn print_element(parameters: &[Attribute], p: &mut Printer<'_>) {
    for element in parameters {
        p.text(element.to_string().trim_start_matches("!pdl."));
    }
}

/// The type of a range follows from its first element, and is spelled only if there is none.
fn parse_range_type<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let ty = match arguments.types(0).first() {
        Some(&first) => make_type(p, RANGE, vec![element_or_self(first).into()])?,
        None => p.expect(":").and_then(|()| p.ty())?,
    };
    arguments.set_types(1, &[ty]);
    Ok(())
}

fn print_range_type(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if fields.values(0).is_empty() {
        p.text(": ").list(type_at(fields, 1));
    }
}

/// Without an index, `pdl.results` gives all results as a range.
fn parse_results_type<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let ty = match arguments.property(0) {
        Some(_) => p.expect("->").and_then(|()| p.ty())?,
        None => make_type(p, RANGE, vec![make_type(p, "pdl.value", Vec::new())?.into()])?,
    };
    arguments.set_types(1, &[ty]);
    Ok(())
}

fn print_results_type(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if fields.property(0).is_some() {
        p.text(" -> ").list(type_at(fields, 1));
    }
}

/// Reads `-> <inferred>` or `-> (%a : type)`, if either is next.
fn parse_created_results<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if !p.eat("->") {
        return Ok(());
    }
    if p.is_at("<") {
        arguments.set_property(2, Some(Attribute::UNIT));
        return p.enclosed("<", ">", |p| p.expect("inferred"));
    }
    p.enclosed("(", ")", Typed::read_lists).map(|operands| operands.store(arguments, 0))
}

fn print_created_results(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if fields.property(2).is_some() {
        p.text(" -> <inferred>");
    } else if !fields.values(0).is_empty() {
        print_lists(p.text(" -> ("), fields.values(0)).text(")");
    }
}

/// Reads `%element : type in %range { .. }`.
fn parse_loop<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let element = p.argument()?;
    p.expect("in")?;
    arguments.set_operands(0, &[p.value_name()?]);
    arguments.set_types(1, &[make_type(p, RANGE, vec![element.ty().into()])?]);
    arguments.set_regions(2, vec![p.region(&[element])?]);
    Ok(())
}

fn can_print_loop(fields: DirectiveFields<'_>) -> bool {
    let element = type_at(fields, 0).and_then(|range| content_of(range, RANGE));
    fields.regions(2).all(|body| body.entry().is_some_and(|entry| entry.arguments().types().map(Some).eq([element])))
}

fn print_loop(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    for body in fields.regions(2) {
        for element in body.entry().into_iter().flat_map(|entry| entry.arguments()) {
            p.print(element).text(" : ").print(element.ty()).argument_location(element);
        }
        p.text(" in ").list(fields.values(0)).text(" ").region(body, RegionStyle::new().hide_arguments());
    }
}
