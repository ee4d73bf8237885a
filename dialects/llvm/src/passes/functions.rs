//! Lowering `func`.
//!
//! An attribute with the name of a property of the new op becomes that property, as in MLIR. So a `func.func` can have
//! a `section` or a `CConv`, and a `func.call` a `TailCallKind`.

use isogloss_func::ops as func;
use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::define::Enumeration;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::symbols::{self, SymbolTables, Visibility};
use isogloss_ir::{
    Attribute, BlockPoint, Context, Diagnostics, Dictionary, Ir, Op, OpDef, OpId, OpState, SymbolRef, Type, Use,
    Verdict,
};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::FxHashSet;

use crate::attributes::{CallingConvention, Linkage, UnnamedAddress};
use crate::linkage::{LINKAGE, stated_linkage};
use crate::ops;
use crate::types::{FunctionType, StructType, pointer, void};

/// The attribute of a function that takes more arguments after its parameters, if it is true.
const VARIADIC: &str = "func.varargs";
/// The attribute of a function that touches no memory.
const READ_NONE: &str = "llvm.readnone";
const CONVENTION: &str = "CConv";

pub(super) fn patterns<'c>(conversion: Conversion<'c>, context: &Context) -> Conversion<'c> {
    let text = "#llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, \
                targetMem0 = none, targetMem1 = none>";
    let no_effects = Attribute::parse(context, text).ok();
    conversion
        .with_for::<func::Func>(move |op, converted| function(op, converted, no_effects.as_ref()))
        .with(ret)
        .with(address)
        .with_for_name(func::Call::op_name(), call)
        .with_for_name(func::CallIndirect::op_name(), call)
}

/// How a function must be called, which its type in `func` does not say.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Protocol {
    is_variadic: bool,
    convention: u32,
}

impl Protocol {
    const PLAIN: Self = Self { is_variadic: false, convention: 0 };

    /// That which the attributes of a function or call state.
    fn of(op: Op<'_>) -> Self {
        let convention = op.attribute(CONVENTION).and_then(Attribute::get::<CallingConvention>);
        Self {
            is_variadic: op.attribute(VARIADIC).and_then(Attribute::as_bool) == Some(true),
            convention: convention.map_or(0, CallingConvention::number),
        }
    }
}

/// The function that `op` calls, if it names that or takes it straight from a `func.constant`.
fn known_callee(op: Op<'_>) -> Option<&SymbolRef> {
    match op.cast::<func::Call>() {
        Some(call) => Some(call.callee()),
        None => Some(op.cast::<func::CallIndirect>()?.callee().defined_by::<func::Constant>()?.value()),
    }
}

/// Gives each call the attributes by which its callee is variadic or has a calling convention. In LLVM a call states
/// those too, and is undefined if they differ.
pub(super) fn match_calls_to_callees(ir: &mut Ir) -> Verdict {
    let (tables, mut errors) = (SymbolTables::new(), Diagnostics::new());
    let protocol_of = |user, symbol| tables.resolve(user, symbol).map_or(Protocol::PLAIN, Protocol::of);
    let mut calls: Vec<(OpId, Protocol)> = Vec::new();
    // The functions that need more than a plain call and are passed around, and the types of plain calls of such values.
    let (mut escaping, mut called_types) = (Vec::new(), FxHashSet::default());
    for op in ir.root().walk() {
        if let Some(address) = op.cast::<func::Constant>() {
            let is_called = |used: Use<'_>| used.op().is::<func::CallIndirect>() && used.position() == 0;
            if protocol_of(op, address.value()) != Protocol::PLAIN && !address.result().uses().all(is_called) {
                escaping.push(address);
            }
        } else if let Some(callee) = known_callee(op) {
            let protocol = protocol_of(op, callee);
            if op.attribute(CONVENTION).is_some() && Protocol::of(op).convention != protocol.convention {
                errors.push(op.error(format_args!("has another calling convention than {callee}")));
            } else if protocol != Protocol::PLAIN {
                calls.push((op.id(), protocol));
            }
        } else if let Some(call) = op.cast::<func::CallIndirect>().filter(|_| Protocol::of(op) == Protocol::PLAIN) {
            called_types.insert(call.callee().ty());
        }
    }
    for address in escaping.into_iter().filter(|address| called_types.contains(&address.result().ty())) {
        errors.push(address.error(format_args!(
            "gives a function with `{VARIADIC}` or `{CONVENTION}`, but an indirect call of its type has neither"
        )));
    }
    errors.into_verdict()?;
    for (call, protocol) in calls {
        ir.set_attribute(call, CONVENTION, Attribute::new(CallingConvention::new(protocol.convention)));
        ir.set_attribute(call, VARIADIC, protocol.is_variadic);
    }
    Ok(())
}

/// The one type for any number of results, or `None` for no result.
fn packed_type(types: &[Type]) -> Option<Type> {
    if types.len() > 1 { Some(Type::new(StructType::new(types.iter().copied()))) } else { types.first().copied() }
}

/// The attributes of some arguments or results, with the types in those such as `llvm.byval` converted.
fn converted_lists(lists: &Array, converted: &Converted<'_>) -> Option<Array> {
    let mut new_lists = Vec::new();
    for list in lists.iter().filter_map(Attribute::get::<Dictionary>) {
        let mut new_list = list.clone();
        for (name, value) in list.iter() {
            if let Some(ty) = value.as_type().filter(|_| name.as_str().starts_with("llvm.")) {
                new_list.insert(name, converted.ty(ty)?);
            }
        }
        new_lists.push(Attribute::new(new_list));
    }
    Some(new_lists.into_iter().collect())
}

/// Gives `state` what a function or call of either dialect can have.
fn copy_shared(op: Op<'_>, results: usize, converted: &Converted<'_>, state: &mut OpState) -> Option<()> {
    let mut attributes = op.discardable_attributes().clone();
    for consumed in [VARIADIC, LINKAGE, READ_NONE] {
        attributes.remove(consumed);
    }
    state.set_attributes(attributes);
    for name in ["no_inline", "callee", symbols::NAME] {
        if let Some(value) = op.attribute(name) {
            state.set_attribute(name, value.clone());
        }
    }
    // What is said of one of several results is not true of the struct that holds them.
    for side in [ARGUMENT_ATTRIBUTES].into_iter().chain((results == 1).then_some(RESULT_ATTRIBUTES)) {
        if let Some(lists) = op.attribute(side).and_then(Attribute::get) {
            state.set_attribute(side, Attribute::new(converted_lists(lists, converted)?));
        }
    }
    Some(())
}

fn function(op: func::Func<'_>, converted: &Converted<'_>, no_effects: Option<&Attribute>) -> Option<Rewrite> {
    let (signature, body) = (op.function_type(), op.body().id());
    let (inputs, results) = (converted.types(signature.inputs())?, converted.types(signature.results())?);
    let is_defined = !op.body().is_empty();
    let linkage = match stated_linkage(*op).map(Linkage::from_attribute) {
        Some(Some(linkage)) => linkage,
        Some(None) => return converted.refuse(format_args!("its `{LINKAGE}` must be an `#llvm.linkage`")),
        None if is_defined && op.visibility() == Visibility::Private => Linkage::Internal,
        None => Linkage::External,
    };
    if op.attribute(VARIADIC).is_some_and(|value| value.as_bool().is_none()) {
        return converted.refuse(format_args!("its `{VARIADIC}` must be `true` or `false`"));
    }
    let ty = FunctionType::new(packed_type(&results).unwrap_or(void()), inputs, Protocol::of(*op).is_variadic);

    let mut state = OpState::new(ops::Func::op_name());
    state.set_attribute("unnamed_addr", UnnamedAddress::None).add_empty_regions(1);
    copy_shared(*op, results.len(), converted, &mut state)?;
    state.set_attribute("function_type", Type::new(ty)).set_attribute("linkage", linkage);
    // Other object files may call a definition that is exported, so `--symbol-dce` must not take it for private.
    let is_exported = is_defined && !linkage.is_local() && op.visibility() == Visibility::Private;
    if let Some(visibility) = op.attribute(symbols::VISIBILITY).filter(|_| !is_exported) {
        state.set_attribute(symbols::VISIBILITY, visibility.clone());
    }
    if op.attribute(READ_NONE).is_some() {
        state.set_attribute("memory_effects", no_effects?.clone());
    }
    Rewrite::try_replace(move |b| {
        let function = b.insert(state);
        let end = BlockPoint::End(b.op(function).region(0).id());
        b.move_blocks(body, end).map(|()| function)
    })
}

fn ret(op: func::Return<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (values, types) = (converted.values(op.values()), converted.types(op.values().types())?);
    let mut state = OpState::new(ops::Return::op_name());
    state.set_attributes(op.discardable_attributes().clone());
    Rewrite::replace(move |b| {
        match packed_type(&types) {
            Some(ty) if values.len() > 1 => {
                let mut packed = ops::Poison::build(b, ty);
                for (position, value) in (0i64..).zip(values) {
                    packed = ops::InsertValue::build(b, packed, value, vec![position]);
                }
                state.add_operand(packed)
            }
            _ => state.add_operands(values),
        };
        b.insert(state)
    })
}

fn call(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let results = converted.types(op.results().types())?;
    let mut state = OpState::new(ops::Call::op_name());
    copy_shared(op, results.len(), converted, &mut state)?;
    state.add_operands(converted.values(op.operands())).add_results(packed_type(&results));
    state.set_operand_sizes(&[op.operands().len(), 0]);
    state.set_attribute("op_bundle_sizes", DenseArray::from_iter([0i32; 0]));
    if Protocol::of(op).is_variadic {
        let inputs = converted.types(op.operands().types().skip(op.is::<func::CallIndirect>().into()))?;
        let ty = FunctionType::new(packed_type(&results).unwrap_or(void()), inputs, true);
        state.set_attribute("var_callee_type", Type::new(ty));
    }
    Rewrite::replace(move |b| {
        let call = b.insert(state);
        match b.op(call).results().ids()[..] {
            [all] if results.len() > 1 => {
                (0..results.len() as i64).map(|at| ops::ExtractValue::build(b, all, vec![at])).collect()
            }
            ref values => values.to_vec(),
        }
    })
}

fn address(op: func::Constant<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    let symbol = op.value().clone();
    Rewrite::replace(move |b| ops::AddressOf::build(b, symbol, pointer(0)))
}
