//! The control flow of `emitc`.

use isogloss_ir::define::ArgumentKind::{Operands, Property, Regions, Types};
use isogloss_ir::{Argument, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, RegionStyle, Type};
use isogloss_ods::{Hooks, type_name};

use crate::classes::type_predicate;
use crate::syntax::{dense_i64, directive, integers, type_at};

pub(crate) fn register(hooks: &mut Hooks) {
    type_predicate(hooks, "emitc::isSupportedFloatType", is_float);
    type_predicate(hooks, "emitc::isIntegerIndexOrOpaqueType", |ty| {
        is_integer(ty) || type_name(ty).is_some_and(|name| name == "emitc.opaque" || name.ends_with("_t"))
    });

    let cases = directive(&[Property, Regions], parse_cases, print_cases);
    hooks.directive(
        "emitc",
        "SwitchCases",
        cases.only_if(|fields| integers(fields.property(0)).len() == fields.regions(1).len()),
    );
    hooks.op("emitc.if").syntax_string("$condition $thenRegion (`else` $elseRegion^)? attr-dict");
    let header = directive(&[Property, Property], parse_header, print_header);
    hooks
        .directive("emitc.include", "Header", header)
        .op("emitc.include")
        .syntax_string("custom<Header>($include, $is_standard_include) attr-dict");
    let counted =
        directive(&[Operands, Operands, Operands, Types, Regions], parse_loop, print_loop).only_if(|fields| {
            fields.regions(4).all(|body| {
                body.entry().is_some_and(|entry| entry.arguments().types().map(Some).eq([type_at(fields, 3)]))
            })
        });
    hooks.directive("emitc.for", "Loop", counted);
    hooks
        .op("emitc.for")
        .needing(&["lowerBound", "upperBound", "step"])
        .describe(|op| _ = op.assume_same_type(&["lowerBound", "upperBound", "step"]))
        .syntax_string("custom<Loop>($lowerBound, $upperBound, $step, type($lowerBound), $region) attr-dict");
}

fn is_integer(ty: Type) -> bool {
    ty.is_index() || ty.integer_width().is_some_and(|width| [1, 8, 16, 32, 64].contains(&width))
}

fn is_float(ty: Type) -> bool {
    ty.float_format().is_some_and(|format| ["f16", "bf16", "f32", "f64"].contains(&format.name()))
}

/// Reads `case 1 { .. }` any number of times.
fn parse_cases<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut values = Vec::new();
    let mut regions = Vec::new();
    while p.eat("case") {
        values.push(p.integer()?);
        regions.push(p.region(&[])?);
    }
    arguments.set_property(0, Some(dense_i64(values)));
    arguments.set_regions(1, regions);
    Ok(())
}

fn print_cases(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    for (value, region) in integers(fields.property(0)).into_iter().zip(fields.regions(1)) {
        p.newline().text("case ").print(value).text(" ").region(region, RegionStyle::new());
    }
}

/// Reads `"name"`, or `<"name">` for a standard header.
fn parse_header<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let is_standard = p.is_at("<");
    let name = if is_standard { p.enclosed("<", ">", Parser::string)? } else { p.string()? };
    arguments.set_property(0, Some(name.into()));
    arguments.set_property(1, is_standard.then_some(isogloss_ir::Attribute::UNIT));
    Ok(())
}

fn print_header(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let (open, close) = if fields.property(1).is_some() { ("<", ">") } else { ("", "") };
    p.text(open).list(fields.property(0)).text(close);
}

/// Reads `%i = %lower to %upper step %step : type { .. }`, where the type is `index` unless it is given.
fn parse_loop<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let counter = p.value_name()?;
    for (position, word) in ["=", "to", "step"].into_iter().enumerate() {
        p.expect(word)?;
        arguments.set_operands(position, &[p.value_name()?]);
    }
    let ty = if p.eat(":") { p.ty()? } else { Type::index() };
    arguments.set_types(3, &[ty]);
    arguments.set_regions(4, vec![p.region(&[Argument::new(counter, ty)])?]);
    Ok(())
}

fn print_loop(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    for body in fields.regions(4) {
        p.list(body.entry().into_iter().flat_map(|entry| entry.arguments()));
        for (position, word) in [" = ", " to ", " step "].into_iter().enumerate() {
            p.text(word).list(fields.values(position));
        }
        p.text(" ");
        if let Some(ty) = type_at(fields, 3).filter(|ty| !ty.is_index()) {
            p.text(" : ").print(ty).text(" ");
        }
        p.region(body, RegionStyle::new().hide_arguments().hide_terminator());
    }
}
