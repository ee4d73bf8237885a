//! The custom form of `func.func`.

use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, Signature};
use isogloss_ir::symbols::{self, Visibility};
use isogloss_ir::types::FunctionType;
use isogloss_ir::{OpState, Parsed, Parser, Printer, Type};

use crate::ops::Func;

const TYPE: &str = "function_type";

pub(crate) fn parse_func(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let visibility = Visibility::all().find(|visibility| p.eat(visibility.keyword()));
    if let Some(visibility) = visibility {
        state.set_attribute(symbols::VISIBILITY, visibility.keyword());
    }
    state.set_attribute(symbols::NAME, p.symbol_name()?);
    let signature = Signature::parse(p, state, false)?;
    let ty = Type::try_new(FunctionType::new(signature.inputs(), signature.results()));
    state.set_attribute(TYPE, ty.map_err(|why| p.op_error(why))?);
    p.attributes_with_keyword(state)?;

    // Without a keyword, the property can only have been set by the attribute dictionary.
    let slot = state.name().property_slot(symbols::VISIBILITY);
    if visibility.is_none() && slot.is_some_and(|slot| state.property_at(slot).is_some()) {
        return Err(p.op_error("the visibility of a function stands before its name, not among its attributes"));
    }
    signature.parse_body(p, state)
}

pub(crate) fn print_func(function: Func<'_>, p: &mut Printer<'_>) {
    if let Some(visibility) = function.sym_visibility() {
        p.text(" ").identifier_or_string(visibility);
    }
    let ty = function.function_type();
    let elided = [symbols::NAME, symbols::VISIBILITY, TYPE, ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES];
    p.text(" ").symbol_name(function.sym_name()).function(*function, ty.inputs(), ty.results(), false, &elided);
}
