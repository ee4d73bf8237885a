//! The global variables of `emitc` and `ml_program`.

use isogloss_ir::define::ArgumentKind::{Operands, Property, Types};
use isogloss_ir::define::ParametricType;
use isogloss_ir::symbols::Visibility;
use isogloss_ir::types::{Dimension, TensorType};
use isogloss_ir::{Attribute, DirectiveArguments, DirectiveFields, Parsed, Parser, Printer, Type};
use isogloss_ods::Hooks;

use crate::syntax::{directive, integers, type_at};

pub(crate) fn register(hooks: &mut Hooks) {
    let initialized = directive(&[Property, Property], parse_initialized, print_initialized).only_if(has_implied_type);
    hooks.directive("emitc", "EmitCGlobalOpTypeAndInitialValue", initialized);
    hooks.directive("emitc", "EmitCFieldOpTypeAndInitialValue", initialized);

    let visibility =
        directive(&[Property], parse_visibility, |fields, p| _ = p.text(fields.op().visibility().keyword()));
    hooks.directive("ml_program", "SymbolVisibility", visibility.only_if(|fields| fields.property(0).is_some()));
    hooks.directive(
        "ml_program",
        "TypedInitialValue",
        directive(&[Property, Property], parse_typed_value, print_typed_value),
    );
    hooks.directive("ml_program", "TokenOrdering", directive(&[Operands, Types], parse_ordering, print_ordering));
    for name in ["ml_program.global_load", "ml_program.global_load_const"] {
        hooks.op(name).result_names(|op, names| {
            let symbol = op.attribute("global").and_then(Attribute::get::<isogloss_ir::SymbolRef>);
            let leaf = symbol.and_then(|symbol| symbol.nested().last().unwrap_or(symbol.root()).as_str());
            if let Some((result, leaf)) = op.results().next().zip(leaf) {
                names.suggest(result, leaf);
            }
        });
    }
}

/// The type of the constant that initializes a variable of type `ty`. That of an array is a tensor.
fn constant_type(ty: Type) -> Option<Type> {
    let Some(array) = ty.get::<ParametricType>().filter(|loaded| loaded.name().as_str() == "emitc.array") else {
        return Some(ty);
    };
    let shape = integers(array.parameter("shape")).into_iter().map(|size| Dimension::Fixed(size as u64));
    Type::try_new(TensorType::ranked(shape, array.parameter("elementType")?.as_type()?)).ok()
}

/// Reads `type` or `type = value`, where the value is without its type.
fn parse_initialized<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let ty = p.ty()?;
    arguments.set_property(0, Some(ty.into()));
    if p.eat("=") {
        arguments.set_property(1, Some(p.attribute_of(constant_type(ty).unwrap_or(ty))?));
    }
    Ok(())
}

fn has_implied_type(fields: DirectiveFields<'_>) -> bool {
    let implied = fields.property(0).and_then(Attribute::as_type).and_then(constant_type);
    fields.property(1).and_then(Attribute::ty).is_none_or(|ty| Some(ty) == implied)
}

fn print_initialized(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.list(fields.property(0));
    if let Some(value) = fields.property(1) {
        p.text(" = ").attribute_without_type(value);
    }
}

fn parse_visibility<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    let found = Visibility::all().find(|visibility| p.eat(visibility.keyword()));
    let visibility = found.ok_or_else(|| p.expected("'public', 'private' or 'nested'"))?;
    arguments.set_property(0, Some(visibility.keyword().into()));
    Ok(())
}

/// Reads `: type` or `(value) : type`.
fn parse_typed_value<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    if p.is_at("(") {
        arguments.set_property(1, Some(p.enclosed("(", ")", Parser::attribute)?));
    }
    p.expect(":")?;
    arguments.set_property(0, Some(p.ty()?.into()));
    Ok(())
}

fn print_typed_value(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    if let Some(value) = fields.property(1) {
        p.text("(").print(value).text(")");
    }
    p.text(" : ").list(fields.property(0));
}

/// Reads `ordering(%a, %b -> type)`, where `()` stands for no tokens.
fn parse_ordering<'s>(p: &mut Parser<'s>, arguments: &mut DirectiveArguments<'_, 's>) -> Parsed<()> {
    p.expect("ordering")?;
    p.enclosed("(", ")", |p| {
        match p.eat("(") {
            true => p.expect(")")?,
            false => arguments.set_operands(0, &p.value_names()?),
        }
        p.expect("->")?;
        p.ty().map(|ty| arguments.set_types(1, &[ty]))
    })
}

fn print_ordering(fields: DirectiveFields<'_>, p: &mut Printer<'_>) {
    p.text(if fields.values(0).is_empty() { " ordering(()" } else { " ordering(" });
    p.list(fields.values(0)).text(" -> ").list(type_at(fields, 1)).text(")");
}
