//! StableHLO, the dialect that JAX writes.

mod control;
mod convolution;
mod dimensions;
mod types;

use isogloss_ir::define::ArgumentKind::{Operands, Property};
use isogloss_ir::{Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer};
use isogloss_ods::Hooks;

use crate::syntax::{array, dense_i64, directive, elements, enum_attribute, integers, keyword_of, same_as_input};

const DIALECT: &str = "stablehlo";

pub(crate) fn register(hooks: &mut Hooks) {
    control::register(hooks);
    convolution::register(hooks);
    dimensions::register(hooks);
    types::register(hooks);

    hooks
        .op("stablehlo.constant")
        .syntax_string("attr-dict $value")
        .inference("output", &["value"], same_as_input)
        .result_names(|op, names| {
            for result in op.results() {
                names.suggest(result, if result.ty().element_or_self().is_integer() { "c" } else { "cst" });
            }
        });
    hooks.op("chlo.constant").inference("output", &["value"], same_as_input);
    hooks.directive(DIALECT, "VariadicOperandWithAttribute", directive(&[Operands], parse_operands, print_operands));
    hooks.directive(
        DIALECT,
        "ExponentMantissa",
        directive(&[Property, Property], parse_float_format, print_float_format),
    );
    let target = directive(
        &[Property],
        |p, arguments| p.symbol_name().map(|name| arguments.set_property(0, Some(name.into()))),
        |fields, p| _ = p.list_with(fields.property(0).and_then(Attribute::as_text), |p, name| p.symbol_name(name)),
    );
    hooks.directive(DIALECT, "CustomCallTarget", target);
    let ranges = directive(&[Property; 3], parse_ranges, print_ranges).only_if(|fields| {
        (1..3).all(|position| integers(fields.property(position)).len() == integers(fields.property(0)).len())
    });
    hooks.directive(DIALECT, "SliceRanges", ranges);
    for dialect in [DIALECT, "chlo"] {
        hooks.directive(dialect, "PrecisionConfig", directive(&[Property], parse_precision, print_precision));
    }
    hooks.directive(
        DIALECT,
        "PrecisionConfigAndAlgorithm",
        directive(&[Property, Property], parse_precision, print_precision),
    );
}

/// Reads operands, each with a comma after it.
fn parse_operands<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut names = Vec::new();
    while p.is_at("%") {
        names.push(p.value_name()?);
        p.expect(",")?;
    }
    arguments.set_operands(0, &names);
    Ok(())
}

fn print_operands(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.list(fields.values(0)).text(if fields.values(0).is_empty() { "" } else { "," });
}

/// Reads `e5m10`, the widths of an exponent and a mantissa.
fn parse_float_format<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let (start, word) = (p.offset(), p.identifier()?);
    let widths = word.strip_prefix('e').and_then(|rest| rest.split_once('m'));
    let widths = widths.and_then(|(exponent, mantissa)| Some([exponent.parse::<i32>().ok()?, mantissa.parse().ok()?]));
    let [exponent, mantissa] = widths.ok_or_else(|| p.error_at(start, "expected a format such as `e5m10`"))?;
    arguments.set_property(0, Some(exponent.into()));
    arguments.set_property(1, Some(mantissa.into()));
    Ok(())
}

fn print_float_format(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.text("e")
        .list(fields.property(0).and_then(Attribute::as_i64))
        .text("m")
        .list(fields.property(1).and_then(Attribute::as_i64));
}

/// Reads `[start:limit, start:limit:stride]`.
fn parse_ranges<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let ranges: Vec<[i64; 3]> = p.delimited("[", "]", |p| {
        let start = p.integer()?;
        p.expect(":")?;
        Ok([start, p.integer()?, if p.eat(":") { p.integer()? } else { 1 }])
    })?;
    for position in 0..3 {
        arguments.set_property(position, Some(dense_i64(ranges.iter().map(|range| range[position]))));
    }
    Ok(())
}

fn print_ranges(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let [starts, limits, strides] = [0, 1, 2].map(|position| integers(fields.property(position)));
    p.text("[").list_with(starts.into_iter().zip(limits).zip(strides), |p, ((start, limit), stride)| {
        p.print(start).text(":").print(limit);
        if stride == 1 { p } else { p.text(":").print(stride) }
    });
    p.text("]");
}

/// Reads `, precision = [HIGH, HIGH]` and then, if there is an argument for it, `, algorithm = <..>`. Each may be missing.
fn parse_precision<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if p.look_ahead(|p| p.eat(",") && p.is_at("precision")) {
        [",", "precision", "="].into_iter().try_for_each(|token| p.expect(token))?;
        let kind = format!("{}.precision", arguments.state().name().dialect());
        let precisions: Vec<Attribute> =
            p.delimited("[", "]", |p| p.identifier().and_then(|word| enum_attribute(p, &kind, word)))?;
        arguments.set_property(0, Some(array(p, precisions)?));
    }
    if arguments.count() == 2 && p.eat(",") {
        p.expect("algorithm")?;
        p.expect("=")?;
        arguments.set_property(1, Some(p.attribute_without_name("stablehlo.dot_algorithm")?));
    }
    Ok(())
}

fn print_precision(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if fields.property(0).is_some() {
        let keywords =
            elements(fields.property(0)).into_iter().filter_map(|precision| keyword_of(fields.op(), precision));
        p.text(", precision = [").list_with(keywords, |p, keyword| p.text(keyword)).text("]");
    }
    if let Some(algorithm) = (fields.count() == 2).then(|| fields.property(1)).flatten() {
        p.text(", algorithm = ").without_name(algorithm, "stablehlo.dot_algorithm");
    }
}
