//! The dialects that need only a hook or two.

use isogloss_ir::attributes::{Array, DenseElements};
use isogloss_ir::define::ArgumentKind::{Attributes, Operands, Property, Regions, Types};
use isogloss_ir::types::{Dimension, TensorType};
use isogloss_ir::{
    Argument, Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, RegionStyle, Type,
};
use isogloss_ods::Hooks;
use isogloss_shaped::DYNAMIC;

use crate::index_lists::print_dimensions;
use crate::syntax::{Typed, array, content_of, directive, integers, read_integers, same_as_input, type_at};

const ASYNC_VALUE: &str = "async.value";

pub(crate) fn register(hooks: &mut Hooks) {
    hooks.op("bufferization.alloc_tensor").inference("copy", &["result"], same_as_input).syntax_string(
        "`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? attr-dict `:` type($result)",
    );

    hooks.payload("!async.value").syntax_string("`<` $valueType `>`");
    let awaited = directive(&[Types, Types], parse_awaited, |fields, p| _ = p.list(type_at(fields, 0)))
        .only_if(|fields| type_at(fields, 0).and_then(|ty| content_of(ty, ASYNC_VALUE)) == type_at(fields, 1));
    hooks.directive("async", "AwaitResultType", awaited);
    let body = directive(&[Operands, Types, Types, Attributes, Regions], parse_execution, print_execution);
    hooks.directive("async", "Execution", body.only_if(can_print_execution));
    hooks.op("async.execute").syntax_string(
        "(` ` `[` $dependencies^ `]`)? `` custom<Execution>($bodyOperands, type($bodyOperands), type($bodyResults), attr-dict, $bodyRegion)",
    );

    for name in ["!amx.tile", "!emitc.array"] {
        hooks.payload(name).syntax_string("`<` custom<Shape>($shape) `` $elementType `>`").directive(
            "Shape",
            parse_shape,
            print_shape,
        );
    }

    hooks.directive("shape", "Extents", directive(&[Property], parse_extents, print_extents).only_if(has_extents));
    hooks
        .op("shape.const_shape")
        .syntax_string("` ` attr-dict `` custom<Extents>($shape) `:` qualified(type($result))");
    hooks.op("shape.assuming").syntax_string("$witness (`->` `(` type($results)^ `)`)? $doRegion attr-dict");
    let if_any = directive(&[Property], parse_image_operands, print_image_operands);
    hooks.directive("spirv", "ImageOperands", if_any);
}

fn parse_awaited<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let ty = p.ty()?;
    arguments.set_types(0, &[ty]);
    arguments.set_types(1, content_of(ty, ASYNC_VALUE).as_slice());
    Ok(())
}

/// Reads `(%value as %content: type, ...) -> types attributes {..} { .. }`, of which only the region is required.
fn parse_execution<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut operands = Typed::default();
    let mut contents: Vec<Argument<'s>> = Vec::new();
    if p.is_at("(") {
        contents = p.delimited("(", ")", |p| {
            operands.names.push(p.value_name()?);
            p.expect("as")?;
            let name = p.value_name()?;
            p.expect(":")?;
            let (start, ty) = (p.offset(), p.ty()?);
            operands.types.push(ty);
            let content = content_of(ty, ASYNC_VALUE).ok_or_else(|| p.error_at(start, "expected an '!async.value'"))?;
            Ok(Argument::new(name, content))
        })?;
    }
    operands.store(arguments, 0);
    if p.eat("->") {
        arguments.set_types(2, &p.result_types()?);
    }
    p.attributes_with_keyword(arguments.state())?;
    arguments.set_regions(4, vec![p.region(&contents)?]);
    Ok(())
}

fn can_print_execution(fields: DirectiveFields<'_>) -> bool {
    let contents = || fields.values(0).types().map(|ty| content_of(ty, ASYNC_VALUE));
    fields.regions(4).all(|body| body.entry().is_some_and(|entry| entry.arguments().types().map(Some).eq(contents())))
}

fn print_execution(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    for body in fields.regions(4) {
        if let Some(entry) = body.entry().filter(|entry| !entry.arguments().is_empty()) {
            p.text(" (").list_with(fields.values(0).zip(entry.arguments()), |p, (value, content)| {
                p.print(value).text(" as ").print(content).text(": ").print(value.ty())
            });
            p.text(")");
        }
        if !fields.values(2).is_empty() {
            p.text(" -> ").result_types(fields.values(2).types());
        }
        p.attributes_with_keyword(fields.op(), &["operandSegmentSizes"]);
        p.text(" ").region(body, RegionStyle::new().hide_arguments());
    }
}

/// Reads `4x?x`, the dimensions before an element type.
fn parse_shape(p: &mut Parser<'_>) -> Parsed<Vec<Attribute>> {
    let start = p.offset();
    let size = |dimension| match dimension {
        Dimension::Fixed(size) => i64::try_from(size).ok().map(Attribute::from),
        Dimension::Dynamic => Some(DYNAMIC.into()),
        _ => None,
    };
    let sizes: Option<Vec<Attribute>> = p.dimensions()?.into_iter().map(size).collect();
    Ok(vec![array(p, sizes.ok_or_else(|| p.error_at(start, "expected sizes that are fixed or `?`"))?)?])
}

fn print_shape(parameters: &[Attribute], p: &mut Printer<'_>) {
    if parameters.first().and_then(Attribute::get::<Array>).is_some_and(|sizes| !sizes.is_empty()) {
        print_dimensions(p, &integers(parameters.first()));
        p.text("x");
    }
}

/// Reads `[1, 2]` as the elements of a tensor of indices.
fn parse_extents<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let extents = p.checked(|p| {
        let extents = read_integers(p)?;
        let ty = Type::new(TensorType::ranked([extents.len() as u64], Type::index()));
        Ok(DenseElements::new(ty, extents.into_iter().map(|extent| Attribute::integer(Type::index(), extent)))
            .and_then(Attribute::try_new))
    })?;
    arguments.set_property(0, Some(extents));
    Ok(())
}

fn has_extents(fields: DirectiveFields<'_>) -> bool {
    // A splat may stand for more elements than anyone wants to see.
    const MOST: u64 = 1 << 16;
    let is_list = |it: &DenseElements| {
        it.ty().is::<TensorType>() && it.ty().shape().is_some_and(|it| it.rank() == 1) && it.len() <= MOST
    };
    fields.property(0).and_then(Attribute::get).is_some_and(is_list)
}

fn print_extents(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let extents = fields.property(0).and_then(Attribute::get).into_iter().flat_map(DenseElements::scalars);
    p.text("[").list(extents.filter_map(|extent| extent.as_i64())).text("]");
}

/// Reads `["Lod|Bias"]`, if it is next.
fn parse_image_operands<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if p.eat("[") {
        let (start, bits) = (p.offset(), p.string()?);
        let text = format!("#spirv.image_operands<{}>", Printer::render(|p| _ = p.string(&bits)));
        arguments.set_property(
            0,
            Some(Attribute::parse(p.context(), &text).map_err(|why| p.error_at(start, why.message()))?),
        );
        p.expect("]")?;
    }
    Ok(())
}

fn print_image_operands(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let text = fields.property(0).map(Attribute::to_string).unwrap_or_default();
    if let Some(bits) = text.strip_prefix("#spirv.image_operands<").and_then(|rest| rest.strip_suffix('>')) {
        p.text("[").string(bits).text("]");
    }
}
