//! The custom form of `func.func`.

use isogloss_ir::attributes::Array;
use isogloss_ir::symbols::{self, Visibility};
use isogloss_ir::types::FunctionType;
use isogloss_ir::{Attribute, Dictionary, OpState, Parsed, Parser, Printer, RegionStyle, Type};

use crate::ops::Func;

const TYPE: &str = "function_type";
const ARGUMENT_ATTRIBUTES: &str = "arg_attrs";
const RESULT_ATTRIBUTES: &str = "res_attrs";

/// An argument or result of a signature.
type Entry = (Type, Dictionary);

fn parse_entry(p: &mut Parser<'_>) -> Parsed<Entry> {
    Ok((p.ty()?, if p.is_at("{") { p.dictionary()? } else { Dictionary::new() }))
}

pub(crate) fn parse_func(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let visibility = Visibility::all().find(|visibility| p.eat(visibility.keyword()));
    if let Some(visibility) = visibility {
        state.set_attribute(symbols::VISIBILITY, visibility.keyword());
    }
    state.set_attribute(symbols::NAME, p.symbol_name()?);
    let (mut arguments, mut are_named) = (Vec::new(), None);
    let inputs: Vec<Entry> = p.delimited("(", ")", |p| {
        if !*are_named.get_or_insert(p.is_at("%")) {
            let entry = parse_entry(p)?;
            return if p.is_at("loc") { p.location().map(|_| entry) } else { Ok(entry) };
        }
        let name = p.value_name()?;
        p.expect(":")?;
        let entry = parse_entry(p)?;
        arguments.push(p.with_location(isogloss_ir::Argument::new(name, entry.0))?);
        Ok(entry)
    })?;
    let results = match p.eat("->") {
        true if p.is_at("(") => p.delimited("(", ")", parse_entry)?,
        true => vec![(p.ty()?, Dictionary::new())],
        false => Vec::new(),
    };
    let signature = FunctionType::new(inputs.iter().map(|entry| entry.0), results.iter().map(|entry| entry.0));
    state.set_attribute(TYPE, Type::try_new(signature).map_err(|why| p.op_error(why))?);
    for (name, entries) in [(ARGUMENT_ATTRIBUTES, inputs), (RESULT_ATTRIBUTES, results)] {
        if entries.iter().any(|(_, attributes)| !attributes.is_empty()) {
            let lists: Result<Array, _> = entries.into_iter().map(|(_, list)| Attribute::try_new(list)).collect();
            state.set_attribute(name, lists.and_then(Attribute::try_new).map_err(|why| p.op_error(why))?);
        }
    }
    p.attributes_with_keyword(state)?;
    let slot = state.name().property_slot(symbols::VISIBILITY);
    if visibility.is_none() && slot.is_some_and(|slot| state.property_at(slot).is_some()) {
        return Err(p.op_error("the visibility of a function stands before its name, not among its attributes"));
    }
    if !p.is_at("{") || p.is_at("{-#") {
        state.add_empty_regions(1);
    } else if arguments.is_empty() && p.is_at_empty_region() {
        return Err(p.error("the body of a function cannot be empty; a declaration has no braces"));
    } else {
        state.add_regions([p.region(&arguments)?]);
    }
    Ok(())
}

/// The attributes at `position`, unless there are none.
fn attributes_at(lists: Option<&Array>, position: usize) -> Option<&Dictionary> {
    lists?.get(position)?.get().filter(|list: &&Dictionary| !list.is_empty())
}

fn print_entry<'p, 'a>(p: &'p mut Printer<'a>, ty: Type, attributes: Option<&Dictionary>) -> &'p mut Printer<'a> {
    match attributes {
        Some(attributes) => p.print(ty).text(" ").dictionary(attributes.iter()),
        None => p.print(ty),
    }
}

pub(crate) fn print_func(function: Func<'_>, p: &mut Printer<'_>) {
    if let Some(visibility) = function.sym_visibility() {
        p.text(" ").identifier_or_string(visibility);
    }
    p.text(" ").symbol_name(function.sym_name());
    p.in_region(function.body(), |p| {
        let (signature, entry) = (function.function_type(), function.body().entry());
        p.text("(").group(|p| {
            p.list_with(signature.inputs().enumerate(), |p, (position, ty)| {
                let attributes = attributes_at(function.arg_attrs(), position);
                match entry.map(|entry| entry.argument(position)) {
                    Some(argument) => {
                        print_entry(p.print(argument).text(": "), ty, attributes).argument_location(argument)
                    }
                    None => print_entry(p, ty, attributes),
                }
            })
        });
        p.text(")");
        let results =
            signature.results().enumerate().map(|(position, ty)| (ty, attributes_at(function.res_attrs(), position)));
        if results.clone().any(|(_, attributes)| attributes.is_some()) {
            p.soft_break()
                .text("-> (")
                .list_with(results, |p, (ty, attributes)| print_entry(p, ty, attributes))
                .text(")");
        } else if results.len() > 0 {
            p.soft_break().text("-> ").result_types(signature.results());
        }
        p.attributes_with_keyword(
            *function,
            &[symbols::NAME, symbols::VISIBILITY, TYPE, ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES],
        );
        if entry.is_some() {
            p.text(" ").region(function.body(), RegionStyle::new().hide_arguments());
        }
    });
}
