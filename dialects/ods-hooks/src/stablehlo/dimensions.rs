//! The attributes that list dimensions, such as those that a product contracts.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::ArgumentKind::Property;
use isogloss_ir::define::{AttributeSet, ParametricAttribute};
use isogloss_ir::{Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer};
use isogloss_ods::Hooks;
use isogloss_shaped::DYNAMIC;

use super::DIALECT;
use crate::syntax::{array, directive, integers, make_attribute, print_integers};

/// The attributes that are spelled `<name = value, ...>`, with the names of their parameters in the text. One that is
/// empty or zero is left out.
const STRUCTS: [(&str, &[&str]); 4] = [
    (
        "#stablehlo.dot",
        &[
            "lhs_batching_dimensions",
            "rhs_batching_dimensions",
            "lhs_contracting_dimensions",
            "rhs_contracting_dimensions",
        ],
    ),
    (
        "#stablehlo.gather",
        &[
            "offset_dims",
            "collapsed_slice_dims",
            "operand_batching_dims",
            "start_indices_batching_dims",
            "start_index_map",
            INDEX_VECTOR,
        ],
    ),
    (
        "#stablehlo.scatter",
        &[
            "update_window_dims",
            "inserted_window_dims",
            "input_batching_dims",
            "scatter_indices_batching_dims",
            "scatter_dims_to_operand_dims",
            INDEX_VECTOR,
        ],
    ),
    (
        "#chlo.ragged_dot",
        &[
            "lhs_batching_dimensions",
            "rhs_batching_dimensions",
            "lhs_contracting_dimensions",
            "rhs_contracting_dimensions",
            "lhs_ragged_dimensions",
            "rhs_group_dimensions",
        ],
    ),
];

/// The one parameter that is a number and not a list.
const INDEX_VECTOR: &str = "index_vector_dim";

pub(super) fn register(hooks: &mut Hooks) {
    let is_list =
        |it: &Attribute| it.get::<Array>().is_some_and(|sizes| sizes.iter().all(|size| size.as_i64().is_some()));
    hooks.parameter(
        "parseDimSizes",
        AttributeSet::new("a list of sizes", is_list).spelled(|p| p.is_at("["), read_sizes, print_sizes),
    );
    hooks.payload("#stablehlo.type_extensions").directive(
        "DimSizes",
        |p| read_sizes(p).map(|sizes| vec![sizes]),
        |parameters, p| parameters.iter().for_each(|sizes| print_sizes(sizes, p)),
    );
    for (name, members) in STRUCTS {
        let hooks = hooks.payload(name).syntax_string("`<` custom<Members>(params) `>`");
        hooks.directive(
            "Members",
            move |p| parse_members(p, members),
            move |values, p| print_members(values, p, members),
        );
    }
    hooks.directive(DIALECT, "DotDimensionNumbers", directive(&[Property], parse_dot, print_dot));
}

/// Reads `[1, ?]`.
fn read_sizes(p: &mut Parser<'_>) -> Parsed<Attribute> {
    let sizes: Vec<i64> = p.delimited("[", "]", |p| if p.eat("?") { Ok(DYNAMIC) } else { p.integer() })?;
    array(p, sizes.into_iter().map(Attribute::from))
}

fn print_sizes(sizes: &Attribute, p: &mut Printer<'_>) {
    p.text("[")
        .list_with(integers(Some(sizes)), |p, size| if size == DYNAMIC { p.text("?") } else { p.print(size) })
        .text("]");
}

fn parse_members(p: &mut Parser<'_>, members: &[&str]) -> Parsed<Vec<Attribute>> {
    let mut given: Vec<Option<Attribute>> = vec![None; members.len()];
    while !p.is_at(">") {
        let position = members.iter().zip(&given).position(|(name, value)| value.is_none() && p.eat(name));
        let position =
            position.ok_or_else(|| p.expected(format_args!("one of `{}`, each at most once", members.join("`, `"))))?;
        p.expect("=")?;
        given[position] =
            Some(if members[position] == INDEX_VECTOR { p.integer::<i64>()?.into() } else { read_sizes(p)? });
        if !p.eat(",") {
            break;
        }
    }
    let empty = array(p, [])?;
    let default = |name: &str| if name == INDEX_VECTOR { 0_i64.into() } else { empty.clone() };
    Ok(members.iter().zip(given).map(|(name, value)| value.unwrap_or_else(|| default(name))).collect())
}

fn print_members(values: &[Attribute], p: &mut Printer<'_>, members: &[&str]) {
    let is_shown =
        |value: &Attribute| value.as_i64().map_or_else(|| !integers(Some(value)).is_empty(), |number| number != 0);
    p.list_with(members.iter().zip(values).filter(|(_, value)| is_shown(value)), |p, (name, value)| {
        p.text(name).text(" = ");
        if let Some(number) = value.as_i64() { p.print(number) } else { print_integers(p, Some(value)) }
    });
}

/// Reads `batching_dims = [0] x [0], contracting_dims = [1] x [1]`, of which the first part may be missing.
fn parse_dot<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let read_pair = |p: &mut Parser<'s>| -> Parsed<Vec<Attribute>> {
        p.expect("=")?;
        let left = read_sizes(p)?;
        p.expect("x")?;
        Ok(vec![left, read_sizes(p)?])
    };
    let mut lists = vec![array(p, [])?; 2];
    if p.eat("batching_dims") {
        lists = read_pair(p)?;
        p.expect(",")?;
    }
    p.expect("contracting_dims")?;
    lists.extend(read_pair(p)?);
    arguments.set_property(0, Some(make_attribute(p, "stablehlo.dot", lists)?));
    Ok(())
}

fn print_dot(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    let lists = fields.property(0).and_then(Attribute::get).map_or(&[][..], ParametricAttribute::parameters);
    if lists.iter().take(2).any(|list| !integers(Some(list)).is_empty()) {
        print_integers(p.text("batching_dims = "), lists.first());
        print_integers(p.text(" x "), lists.get(1)).text(", ");
    }
    print_integers(p.text("contracting_dims = "), lists.get(2));
    print_integers(p.text(" x "), lists.get(3));
}
