//! Ops that are written like `func.func`.

use isogloss_ir::define::{FieldKind, OpDescription};
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, Signature, check_function};
use isogloss_ir::symbols::{NAME, VISIBILITY, Visibility};
use isogloss_ir::types::FunctionType;
use isogloss_ir::{Attribute, Dictionary, Op, OpState, Parsed, Parser, Printer, Type};
use isogloss_ods::{Hooks, OpHooks};

use crate::syntax::elements;

const TYPE: &str = "function_type";

/// The attributes that the syntax of a function spells.
pub(crate) const SPELLED: [&str; 5] = [NAME, TYPE, VISIBILITY, ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES];

pub(crate) fn register(hooks: &mut Hooks) {
    // An op with further properties may well spell them in its own way.
    let is_plain = |op: &OpDescription| {
        op.fields().all(|field| SPELLED.contains(&field.name()) || matches!(field.kind(), FieldKind::Region(_)))
    };
    as_function(hooks.ops_with_interface("FunctionOpInterface").only_if(is_plain));
    as_function(hooks.op("emitc.func"));
}

/// Whether an op has one region and a function type.
pub(crate) fn has_body_and_type(op: &OpDescription) -> bool {
    let regions = op.fields().filter(|field| matches!(field.kind(), FieldKind::Region(_)));
    regions.count() == 1 && op.fields().any(|field| field.name() == TYPE)
}

fn as_function(hooks: &mut OpHooks) {
    hooks.only_if(has_body_and_type).syntax(parse, print).custom_if(has_plain_head).describe(|description| {
        description
            .constraint(|op| function_type(op).map_or(Ok(()), |ty| check_function(op, ty.inputs(), ty.results())));
    });
}

pub(crate) fn function_type(op: Op<'_>) -> Option<&'static FunctionType> {
    op.attribute(TYPE)?.as_type()?.get()
}

/// Whether the text of a function can express its name, visibility and signature.
pub(crate) fn has_plain_head(op: Op<'_>) -> bool {
    // A list of empty dictionaries would be read back as no list.
    let says_something = |list: &Attribute| {
        elements(Some(list)).iter().any(|it| it.get::<Dictionary>().is_some_and(|it| !it.is_empty()))
    };
    op.symbol_name().is_some()
        && function_type(op).is_some()
        && [ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES].iter().all(|side| op.attribute(side).is_none_or(says_something))
}

/// Reads the name and the signature.
pub(crate) fn parse_head<'s>(p: &mut Parser<'s>, state: &mut OpState) -> Parsed<Signature<'s>> {
    state.set_attribute(NAME, p.symbol_name()?);
    let signature = Signature::parse(p, state, false)?;
    let ty =
        Type::try_new(FunctionType::new(signature.inputs(), signature.results())).map_err(|why| p.op_error(why))?;
    state.set_attribute(TYPE, ty);
    Ok(signature)
}

fn parse(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if let Some(visibility) = Visibility::all().find(|visibility| p.eat(visibility.keyword())) {
        state.set_attribute(VISIBILITY, visibility.keyword());
    }
    let signature = parse_head(p, state)?;
    p.attributes_with_keyword(state)?;
    signature.parse_body(p, state)
}

fn print(op: Op<'_>, p: &mut Printer<'_>) {
    let (Some(name), Some(ty)) = (op.symbol_name(), function_type(op)) else { return };
    if op.attribute(VISIBILITY).is_some() {
        p.text(" ").text(op.visibility().keyword());
    }
    p.text(" ").symbol_name(name).function(op, ty.inputs(), ty.results(), false, &SPELLED);
}
