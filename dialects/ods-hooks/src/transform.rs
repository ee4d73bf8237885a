//! The `transform` dialect and its extensions.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::ArgumentKind::{Constant, Operands, Property, Types};
use isogloss_ir::define::{Directive, ParametricAttribute};
use isogloss_ir::{
    Attribute, Dictionary, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, Type, ValueName, Values,
};
use isogloss_ods::Hooks;
use isogloss_shaped::DYNAMIC;

use crate::syntax::{array, dense_i64, directive, elements, integers, make_attribute, same_as_input, type_at};

pub(crate) fn register(hooks: &mut Hooks) {
    let mut add = |name: &str, directive: Directive| _ = hooks.directive("transform", name, directive);
    let sequence = directive(&[Operands, Types, Operands, Types], parse_sequence_operands, print_sequence_operands);
    add("SequenceOpOperands", sequence.only_if(|fields| !fields.values(0).is_empty() || fields.values(2).is_empty()));
    add("SemiFunctionType", directive(&[Types, Types], parse_semi_function, print_semi_function));
    add("SemiFunctionType", directive(&[Types, Types, Constant("false")], parse_semi_function, print_semi_function));
    let dimensions = directive(&[Property, Property, Property], parse_dimensions, print_dimensions);
    add("TransformMatchDims", dimensions.only_if(can_print_dimensions));
    let one_result_type = Directive::by_arguments(parse_one_result_type, print_one_result_type)
        .taking(|kinds| kinds.len() > 1 && kinds.iter().all(|&kind| kind == Types))
        .only_if(|fields| (2..fields.count()).all(|position| type_at(fields, position) == type_at(fields, 1)));
    add("ContinuousTileSizeTypes", one_result_type);
    add("MultitileSizesTypes", one_result_type);
    let symbols = directive(&[Property, Property], parse_matchers, print_matchers);
    let are_paired =
        |fields: DirectiveFields<'_>| elements(fields.property(0)).len() == elements(fields.property(1)).len();
    add("ForeachMatchSymbols", symbols.only_if(are_paired));
    add(
        "ApplyRegisteredPassOptions",
        directive(&[Property, Operands], parse_options, print_options).only_if(can_print_options),
    );
    let selected = directive(&[Property, Operands], parse_selected_region, print_selected_region);
    let is_one_choice = |fields: DirectiveFields<'_>| {
        fields.property(0).is_none_or(|number| number.ty() == Some(Type::index()) && fields.values(1).is_empty())
    };
    add("AlternativesOpSelectedRegion", selected.only_if(is_one_choice));

    let chunk = directive(&[Operands, Property], parse_chunk_size, print_chunk_size);
    let is_dynamic = |fields: DirectiveFields<'_>| fields.property(1).and_then(Attribute::as_i64) == Some(DYNAMIC);
    add("ChunkSize", chunk.only_if(move |fields| is_dynamic(fields) != fields.values(0).is_empty()));
    hooks.op("transform.foreach_match").result_names(|op, names| {
        for (position, result) in op.results().enumerate() {
            names.suggest(result, if position == 0 { "updated_root" } else { "yielded" });
        }
    });
    hooks.op("transform.structured.split").inference("split_list", &["target"], same_as_input).syntax_string(
        "$target `after` custom<ChunkSize>($dynamic_chunk_sizes, $static_chunk_sizes) attr-dict
         `:` qualified(type($target)) (`,` type($dynamic_chunk_sizes)^)?",
    );
}

/// Reads `%root : type` or `%root, %a : (type, type)`, if either is next.
fn parse_sequence_operands<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if !p.is_at("%") {
        return Ok(());
    }
    let names = p.value_names()?;
    p.expect(":")?;
    let types: Vec<Type> = if p.is_at("(") { p.delimited("(", ")", Parser::ty)? } else { p.separated(Parser::ty)? };
    let (root_type, other_types) = types.split_at(types.len().min(1));
    arguments.set_operands(0, &names[..1]);
    arguments.set_types(1, root_type);
    arguments.set_operands(2, &names[1..]);
    arguments.set_types(3, other_types);
    Ok(())
}

fn print_sequence_operands(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let all = fields.values(0).chain(fields.values(2));
    let (open, close) = if fields.values(2).is_empty() { (" : ", "") } else { (" : (", ")") };
    if !fields.values(0).is_empty() {
        p.list(all.clone()).text(open).list(all.map(|value| value.ty())).text(close);
    }
}

/// Reads `type`, or `(type) -> results`.
fn parse_semi_function<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if !p.is_at("(") {
        return p.ty().map(|ty| arguments.set_types(0, &[ty]));
    }
    let (inputs, results) = p.functional_type()?;
    arguments.set_types(0, &inputs);
    arguments.set_types(1, &results);
    Ok(())
}

fn print_semi_function(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    match fields.values(1).is_empty() {
        true => p.list(fields.values(0).types()),
        false => p.functional_type(fields.values(0).types(), fields.values(1).types()),
    };
}

/// Reads `all`, `except(0, 1)` or `0, 1`. The arguments are the numbers and the flags for `except` and `all`.
fn parse_dimensions<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut numbers: Vec<i64> = Vec::new();
    if p.eat("all") {
        arguments.set_property(2, Some(Attribute::UNIT));
    } else if p.eat("except") {
        arguments.set_property(1, Some(Attribute::UNIT));
        numbers = p.delimited("(", ")", Parser::integer::<i64>)?;
    } else {
        numbers = p.separated(Parser::integer::<i64>)?;
    }
    arguments.set_property(0, Some(dense_i64(numbers)));
    Ok(())
}

fn can_print_dimensions(fields: DirectiveFields<'_>) -> bool {
    let is_all = fields.property(2).is_some();
    integers(fields.property(0)).is_empty() == is_all && !(is_all && fields.property(1).is_some())
}

fn print_dimensions(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let numbers = integers(fields.property(0));
    match (fields.property(1), fields.property(2)) {
        (_, Some(_)) => p.text("all"),
        (Some(_), _) => p.text("except(").list(numbers).text(")"),
        _ => p.list(numbers),
    };
}

/// Reads `(type) -> type`, where the second is that of all results.
fn parse_one_result_type<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let start = p.offset();
    let (inputs, results) = p.functional_type()?;
    if results.len() != 1 {
        return Err(p.error_at(start, "expected one type after the arrow"));
    }
    arguments.set_types(0, &inputs);
    for position in 1..arguments.count() {
        arguments.set_types(position, &results);
    }
    Ok(())
}

fn print_one_result_type(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.functional_type(fields.values(0).types(), fields.values(1).types());
}

/// Reads `@matcher -> @action, ...`.
fn parse_matchers<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut matchers = Vec::new();
    let actions: Vec<Attribute> = p.separated(|p| {
        matchers.push(p.symbol_ref()?.into());
        p.expect("->")?;
        p.symbol_ref().map(Attribute::from)
    })?;
    arguments.set_property(0, Some(array(p, matchers)?));
    arguments.set_property(1, Some(array(p, actions)?));
    Ok(())
}

fn print_matchers(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let pairs = elements(fields.property(0)).into_iter().zip(elements(fields.property(1)));
    p.indented(|p| {
        p.indented(|p| {
            _ = p.list_with(pairs, |p, (matcher, action)| p.newline().print(matcher).text(" -> ").print(action))
        });
    });
}

/// The attribute that stands for an operand among the options of a pass.
const OPERAND_MARK: &str = "transform.param_operand";

/// Reads `{"name" = value, ...}`, where a value is an attribute, an operand, or a list of those.
fn parse_options<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut operands: Vec<ValueName<'s>> = Vec::new();
    let mut read_value = |p: &mut Parser<'s>| {
        if !p.is_at("%") {
            return p.attribute();
        }
        operands.push(p.value_name()?);
        make_attribute(p, OPERAND_MARK, vec![(operands.len() as i64 - 1).into()])
    };
    let mut options = Dictionary::new();
    p.delimited::<(), ()>("{", "}", |p| {
        let (start, name) = (p.offset(), p.name()?);
        p.expect("=")?;
        let value = match p.is_at("[") {
            true => p.delimited("[", "]", &mut read_value).and_then(|items: Vec<Attribute>| array(p, items))?,
            false => read_value(p)?,
        };
        options.insert(name, value).map_or(Ok(()), |_| Err(p.error_at(start, format_args!("`{name}` is given twice"))))
    })?;
    arguments.set_property(0, Some(Attribute::try_new(options).map_err(|why| p.op_error(why))?));
    arguments.set_operands(1, &operands);
    Ok(())
}

/// The position of the operand that an option stands for.
fn operand_position(option: &Attribute) -> Option<usize> {
    let mark = option.get::<ParametricAttribute>().filter(|mark| mark.name().as_str() == OPERAND_MARK)?;
    mark.parameters().first()?.as_i64()?.try_into().ok()
}

/// The reader numbers the operands in the order of the text, in which the options are sorted by name.
fn can_print_options(fields: DirectiveFields<'_>) -> bool {
    let options = fields.property(0).and_then(Attribute::get::<Dictionary>).into_iter().flat_map(Dictionary::iter);
    let values = options.flat_map(|(_, value)| if value.is::<Array>() { elements(Some(value)) } else { vec![value] });
    values.filter_map(operand_position).eq(0..fields.values(1).len())
}

fn print_option<'p, 'a>(p: &'p mut Printer<'a>, option: &Attribute, operands: &Values<'_>) -> &'p mut Printer<'a> {
    match operand_position(option).and_then(|position| operands.get(position)) {
        Some(operand) => p.print(operand),
        None => p.print(option),
    }
}

fn print_options(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let operands = fields.values(1);
    let options = fields.property(0).and_then(Attribute::get::<Dictionary>).into_iter().flat_map(Dictionary::iter);
    p.text("{").list_with(options, |p, (name, value)| {
        p.string(name.as_str()).text(" = ");
        match value.get::<Array>() {
            Some(items) => p.text("[").list_with(items.iter(), |p, item| print_option(p, item, &operands)).text("]"),
            None => print_option(p, value, &operands),
        }
    });
    p.text("}");
}

fn parse_selected_region<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    match p.is_at("%") {
        true => arguments.set_operands(1, &[p.value_name()?]),
        false => arguments.set_property(0, Some(p.attribute_of(Type::index())?)),
    }
    Ok(())
}

fn print_selected_region(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.list(fields.property(0).and_then(Attribute::as_i64)).list(fields.values(1));
}

fn parse_chunk_size<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let mut size = DYNAMIC;
    match p.is_at("%") {
        true => arguments.set_operands(0, &[p.value_name()?]),
        false => size = p.integer()?,
    }
    arguments.set_property(1, Some(size.into()));
    Ok(())
}

fn print_chunk_size(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.list(fields.values(0))
        .list(fields.property(1).and_then(Attribute::as_i64).filter(|&size| size != DYNAMIC))
        .text(" ");
}
