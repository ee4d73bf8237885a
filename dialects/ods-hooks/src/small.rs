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

/// The ops of `shard` that name their result after themselves.
const SHARD_OPS: [&str; 14] = [
    "sharding",
    "grid_shape",
    "all_gather",
    "all_reduce",
    "all_slice",
    "all_to_all",
    "broadcast",
    "gather",
    "recv",
    "reduce",
    "reduce_scatter",
    "scatter",
    "send",
    "shift",
];

/// The names that some other ops give to their first results.
const RESULT_NAMES: [(&str, &[&str]); 6] = [
    ("complex.constant", &["cst"]),
    ("shard.neighbors_linear_indices", &["down_linear_idx", "up_linear_idx"]),
    ("shard.process_linear_index", &["proc_linear_idx"]),
    ("shard.process_multi_index", &["proc_linear_idx"]),
    ("shard.shard", &["sharding_annotated"]),
    ("shard.shard_shape", &["shard_shape"]),
];

pub(crate) fn register(hooks: &mut Hooks) {
    for name in SHARD_OPS {
        hooks
            .op(&format!("shard.{name}"))
            .result_names(move |op, names| op.results().take(1).for_each(|it| names.suggest(it, name)));
    }
    for (name, suggested) in RESULT_NAMES {
        hooks
            .op(name)
            .result_names(move |op, names| op.results().zip(suggested).for_each(|(it, name)| names.suggest(it, name)));
    }
    // What follows an arrow: one type may stand without parentheses, but is printed with them.
    let results = directive(
        &[Types],
        |p, arguments| p.result_types().map(|types| arguments.set_types(0, &types)),
        |fields, p| _ = p.text("(").list(fields.values(0).types()).text(")"),
    );
    for op in ["gpu.warp_execute_on_lane_0", "shape.assuming"] {
        hooks.directive(op, "ResultTypes", results);
    }

    let conditions = directive(
        &[Operands, Types],
        |_, arguments| {
            let count = arguments.operands(0).len();
            arguments.set_types(1, &vec![Type::i1(); count]);
            Ok(())
        },
        |_, _| {},
    );
    hooks.directive(
        "bufferization",
        "Conditions",
        conditions.only_if(|fields| fields.values(0).len() == fields.values(1).len()),
    );
    hooks.op("bufferization.dealloc").syntax_string(
        "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
         (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict `` custom<Conditions>(ref($retained), type($updatedConditions))",
    );
    hooks.op("bufferization.alloc_tensor").inference("copy", &["result"], same_as_input).syntax_string(
        "`(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? attr-dict `:` type($result)",
    );

    // Adding a vector of offsets to one pointer gives a vector of pointers.
    hooks.op("ptr.ptr_add").inference("result", &["base", "offset"], |inputs| {
        let (base, offset) = (inputs[0].ty()?, inputs[1].ty()?);
        let result = if offset.is_shaped() && !base.is_shaped() { offset.with_element(base).ok()? } else { base };
        Some([result].into_iter().collect())
    });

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
    hooks
        .op("shape.assuming")
        .syntax_string("$witness (`->` custom<ResultTypes>(type($results))^)? $doRegion attr-dict");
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
