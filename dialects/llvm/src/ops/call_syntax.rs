//! The custom forms of `llvm.call`, `llvm.invoke` and `llvm.call_intrinsic`, which are made of the same pieces.

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::define::Enumeration;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, Signature, attributes_at};
use isogloss_ir::{Attribute, Op, OpState, Parsed, Parser, Printer, SymbolRef, Text, Type, ValueName, Values};

use super::control::{Edge, print_edge};
use super::linking::parse_keyword;
use super::{Call, CallIntrinsic, CallSiteOp, Invoke, bundles};
use crate::attributes::{CallingConvention, TailCall};
use crate::types::{pointer, void};

/// Operands with their types, as they were read: `%a, %b : i32, i64`.
#[derive(Default)]
pub(super) struct TypedNames<'s> {
    names: Vec<ValueName<'s>>,
    types: Vec<Type>,
}

impl<'s> TypedNames<'s> {
    /// Reads them with their parentheses, in which there may be nothing.
    pub(super) fn parse(p: &mut Parser<'s>) -> Parsed<Self> {
        p.enclosed("(", ")", |p| {
            let names = p.value_names()?.to_vec();
            if names.is_empty() {
                return Ok(Self::default());
            }
            p.expect(":")?;
            Ok(Self { names, types: p.separated(Parser::ty)? })
        })
    }

    /// Adds them to the operands of `state`, and returns how many they are.
    pub(super) fn add_to(&self, p: &mut Parser<'s>, state: &mut OpState) -> Parsed<usize> {
        p.add_operands(state, &self.names, &self.types)?;
        Ok(self.names.len())
    }
}

pub(super) fn print_typed_values<'p, 'a>(values: Values<'_>, p: &'p mut Printer<'a>) -> &'p mut Printer<'a> {
    p.text("(").list(values.clone()).text(if values.is_empty() { "" } else { " : " }).list(values.types()).text(")")
}

/// Operand bundles as they were read: `["deopt"(%x : i32), "cold"()]`.
pub(super) struct Bundles<'s>(Vec<(Text, TypedNames<'s>)>);

impl<'s> Bundles<'s> {
    /// Reads them if they are next.
    pub(super) fn parse(p: &mut Parser<'s>) -> Parsed<Self> {
        if !p.is_at("[") {
            return Ok(Self(Vec::new()));
        }
        p.delimited("[", "]", |p| Ok((p.string()?, TypedNames::parse(p)?))).map(Self)
    }

    /// Adds their operands, sizes and tags to `state`, and returns the number of the operands.
    pub(super) fn add_to(self, p: &mut Parser<'s>, state: &mut OpState) -> Parsed<usize> {
        let before = state.operand_count();
        let mut sizes = Vec::new();
        let mut tags = Vec::new();
        for (tag, operands) in self.0 {
            sizes.push(operands.add_to(p, state)? as i32);
            tags.push(tag);
        }
        state.set_attribute("op_bundle_sizes", DenseArray::from_iter(sizes));
        if !tags.is_empty() {
            state.set_attribute("op_bundle_tags", Attribute::new(Array::from_iter(tags)));
        }
        Ok(state.operand_count() - before)
    }
}

/// Prints the bundles of `op`, whose operands are the group at `group`, if it has any.
pub(super) fn print_bundles(op: Op<'_>, group: usize, p: &mut Printer<'_>) {
    if op.operand_lists(group).next().is_some() {
        p.text(" [")
            .list_with(bundles(op, group), |p, (tag, values)| print_typed_values(values, p.string(tag)))
            .text("]");
    }
}

/// What a call names before its types are known: `@callee(%a, %b)` or `%code(%a, %b)`.
struct Inputs<'s> {
    code: Option<ValueName<'s>>,
    arguments: Vec<ValueName<'s>>,
}

impl<'s> Inputs<'s> {
    fn parse(p: &mut Parser<'s>, state: &mut OpState) -> Parsed<Self> {
        let mut code = None;
        if p.is_at("%") {
            code = Some(p.value_name()?);
        } else {
            state.set_attribute("callee", SymbolRef::new(p.symbol_name()?));
        }
        Ok(Self { code, arguments: p.enclosed("(", ")", Parser::value_names)?.to_vec() })
    }

    /// Reads `{attributes} : !llvm.ptr, (i32) -> i64`, adds the inputs and the result, and returns the number of inputs.
    fn parse_types(self, p: &mut Parser<'s>, state: &mut OpState) -> Parsed<usize> {
        p.attributes(state)?;
        p.expect(":")?;
        if let Some(code) = self.code {
            let mut ty = pointer(0);
            if !p.is_at("(") {
                ty = p.ty()?;
                p.expect(",")?;
            }
            p.add_operands(state, &[code], &[ty])?;
        }
        let signature = Signature::parse(p, state, false)?;
        p.add_operands(state, &self.arguments, &signature.inputs().collect::<Vec<_>>())?;
        state.add_results(signature.results().filter(|&ty| ty != void()));
        Ok(state.operand_count())
    }
}

fn parse_convention(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if let Some(convention) = CallingConvention::parse_name(p)? {
        state.set_attribute("CConv", Attribute::new(convention));
    }
    Ok(())
}

fn parse_variadic_type(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if p.eat("vararg") {
        state.set_attribute("var_callee_type", p.enclosed("(", ")", Parser::ty)?);
    }
    Ok(())
}

pub(super) fn parse_call(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    parse_convention(p, state)?;
    state.set_attribute("TailCallKind", parse_keyword(p, TailCall::from_keyword)?.unwrap_or(TailCall::None));
    let inputs = Inputs::parse(p, state)?;
    parse_variadic_type(p, state)?;
    let bundles = Bundles::parse(p)?;
    let sizes = [inputs.parse_types(p, state)?, bundles.add_to(p, state)?];
    state.set_operand_sizes(&sizes);
    Ok(())
}

pub(super) fn parse_invoke(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    parse_convention(p, state)?;
    let inputs = Inputs::parse(p, state)?;
    p.expect("to")?;
    let normal = Edge::parse(p)?;
    p.expect("unwind")?;
    let unwind = Edge::parse(p)?;
    parse_variadic_type(p, state)?;
    let bundles = Bundles::parse(p)?;
    let sizes =
        [inputs.parse_types(p, state)?, normal.add_to(p, state)?, unwind.add_to(p, state)?, bundles.add_to(p, state)?];
    state.set_operand_sizes(&sizes);
    Ok(())
}

pub(super) fn parse_call_intrinsic(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    state.set_attribute("intrin", p.string()?);
    let inputs = Inputs { code: None, arguments: p.enclosed("(", ")", Parser::value_names)?.to_vec() };
    let bundles = Bundles::parse(p)?;
    let sizes = [inputs.parse_types(p, state)?, bundles.add_to(p, state)?];
    state.set_operand_sizes(&sizes);
    Ok(())
}

fn print_convention(convention: &CallingConvention, p: &mut Printer<'_>) {
    if *convention != CallingConvention::C {
        convention.print_name(p.text(" "));
    }
}

fn print_inputs(call: CallSiteOp<'_>, p: &mut Printer<'_>) {
    match call.direct_callee() {
        Some(symbol) => p.text(" ").symbol_name(symbol.root()),
        None => p.text(" ").print(call.operand(0)),
    };
    p.text("(").group(|p| p.list(call.passed())).text(")");
}

/// Prints all from `vararg(..)` to the type of the result.
fn print_ending(call: CallSiteOp<'_>, p: &mut Printer<'_>) {
    if let Some(ty) = call.variadic_type() {
        p.text(" vararg(").print(ty).text(")");
    }
    print_bundles(*call, call.bundle_group(), p);
    print_types(*call, call.code().map(|code| code.ty()), call.passed(), p);
}

/// Whether the property `side` of `call` can stand among `count` types. Reading them gives it only if it has a dictionary
/// for each, and one of those is not empty.
fn fits_among_types(call: Op<'_>, side: &str, count: usize) -> bool {
    call.attribute(side).and_then(Attribute::get::<Array>).is_some_and(|lists| lists.len() == count)
        && (0..count).any(|position| attributes_at(call, side, position).is_some())
}

/// Prints `{attributes} : !llvm.ptr, (i32 {llvm.noundef}) -> i64`.
fn print_types(call: Op<'_>, code: Option<Type>, arguments: Values<'_>, p: &mut Printer<'_>) {
    let has_argument_attributes = fits_among_types(call, ARGUMENT_ATTRIBUTES, arguments.len());
    let has_result_attributes = fits_among_types(call, RESULT_ATTRIBUTES, call.results().len());
    let elided = [
        "callee",
        "intrin",
        "CConv",
        "TailCallKind",
        "var_callee_type",
        "op_bundle_sizes",
        "op_bundle_tags",
        "operandSegmentSizes",
        if has_argument_attributes { ARGUMENT_ATTRIBUTES } else { "" },
        if has_result_attributes { RESULT_ATTRIBUTES } else { "" },
    ];
    p.attributes(call, &elided).soft_break().text(": ");
    if let Some(code) = code {
        p.print(code).text(", ");
    }
    if !has_argument_attributes && !has_result_attributes {
        p.functional_type(arguments.types(), call.results().types());
        return;
    }
    p.text("(").list_with(arguments.types().enumerate(), |p, (position, ty)| {
        match attributes_at(call, ARGUMENT_ATTRIBUTES, position).filter(|_| has_argument_attributes) {
            Some(attributes) => p.print(ty).text(" ").dictionary(attributes.iter()),
            None => p.print(ty),
        }
    });
    p.text(") -> ");
    match attributes_at(call, RESULT_ATTRIBUTES, 0).filter(|_| has_result_attributes) {
        Some(attributes) => p.text("(").print(call.result(0).ty()).text(" ").dictionary(attributes.iter()).text(")"),
        None => p.result_types(call.results().types()),
    };
}

fn call_site(op: Op<'_>) -> CallSiteOp<'_> {
    op.cast().expect("calls and invokes are call sites")
}

pub(super) fn print_call(call: Call<'_>, p: &mut Printer<'_>) {
    print_convention(call.convention(), p);
    if call.tail() != TailCall::None {
        p.text(" ").text(call.tail().keyword());
    }
    print_inputs(call_site(*call), p);
    print_ending(call_site(*call), p);
}

pub(super) fn print_invoke(invoke: Invoke<'_>, p: &mut Printer<'_>) {
    print_convention(invoke.convention(), p);
    print_inputs(call_site(*invoke), p);
    print_edge(invoke.normal_target(), invoke.normal_arguments(), p.text(" to "));
    print_edge(invoke.unwind_target(), invoke.unwind_arguments(), p.text(" unwind "));
    print_ending(call_site(*invoke), p);
}

pub(super) fn print_call_intrinsic(call: CallIntrinsic<'_>, p: &mut Printer<'_>) {
    p.text(" ").string(call.intrinsic()).text("(").group(|p| p.list(call.arguments())).text(")");
    print_bundles(*call, 1, p);
    print_types(*call, None, call.arguments(), p);
}
