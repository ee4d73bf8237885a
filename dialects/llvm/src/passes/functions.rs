//! Lowering `func`.
//!
//! An attribute with the name of a property of the new op becomes that property, as in MLIR. So a `func.func` can have
//! a `section` or a `CConv`, and a `func.call` a `TailCallKind`.
//!
//! An LLVM function returns at most one value, so several travel as a struct. Memrefs have
//! [a convention of their own](super::memref_calls).

use isogloss_func::ops as func;
use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::define::Enumeration;
use isogloss_ir::interfaces::CallOp;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::symbols::{self, Visibility};
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Attribute, Builder, Dictionary, Op, OpDef, OpState, Type, ValueId};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;

use super::heap;
use super::memref_calls::{self, BARE_POINTERS, has_bare_pointers, passed_types};
use super::protocol::{Protocol, VARIADIC};
use crate::attributes::{Linkage, UnnamedAddress};
use crate::linkage::{LINKAGE, stated_linkage};
use crate::ops;
use crate::types::{FunctionType, StructType, pointer, void};

/// The attribute of a function that touches no memory.
const READ_NONE: &str = "llvm.readnone";
const NO_EFFECTS: &str = "#llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, \
                          targetMem0 = none, targetMem1 = none>";

pub(super) fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion
        .with(function)
        .with(function_return)
        .with(address)
        .with_for_name(func::Call::op_name(), call)
        .with_for_name(func::CallIndirect::op_name(), call)
}

/// The one type for any number of results, or `None` for no result.
fn packed_type(types: &[Type]) -> Option<Type> {
    if types.len() > 1 { Some(Type::new(StructType::new(types.iter().copied()))) } else { types.first().copied() }
}

/// Makes a struct of `values`.
pub(super) fn pack(b: &mut Builder<'_>, values: &[ValueId]) -> ValueId {
    let ty = Type::new(StructType::new(values.iter().map(|&value| b.value(value).ty())));
    let mut packed = ops::Poison::build(b, ty);
    for (position, &value) in (0i64..).zip(values) {
        packed = ops::InsertValue::build(b, packed, value, vec![position]);
    }
    packed
}

/// Takes the `count` fields out of the struct `packed`.
pub(super) fn unpack(b: &mut Builder<'_>, packed: ValueId, count: usize) -> Vec<ValueId> {
    (0..count as i64).map(|position| ops::ExtractValue::build(b, packed, vec![position])).collect()
}

/// The attributes of some arguments or results of these types, with the types in those such as `llvm.byval` converted.
fn converted_lists(lists: &Array, types: impl Iterator<Item = Type>, converted: &Converted<'_>) -> Option<Array> {
    let mut new_lists = Vec::new();
    for list in converted.attribute_lists(lists, types).iter().filter_map(Attribute::get::<Dictionary>) {
        let mut new_list = list.clone();
        for (name, value) in list.iter() {
            if let Some(ty) = value.as_type().filter(|_| name.as_str().starts_with("llvm.")) {
                new_list.insert(name, converted.packed(ty)?);
            }
        }
        new_lists.push(Attribute::new(new_list));
    }
    Some(new_lists.into_iter().collect())
}

/// Gives `state` what a function or call of either dialect can have. `inputs` and `results` are the types of `op`.
fn copy_shared(
    op: Op<'_>,
    inputs: impl Iterator<Item = Type>,
    results: impl Iterator<Item = Type> + Clone,
    converted: &Converted<'_>,
    state: &mut OpState,
) -> Option<()> {
    let mut attributes = op.discardable_attributes().clone();
    for consumed in [VARIADIC, LINKAGE, READ_NONE] {
        attributes.remove(consumed);
    }
    // The returns of a function still need to see this one.
    if !op.is::<func::Func>() {
        attributes.remove(BARE_POINTERS);
    }
    state.set_attributes(attributes);
    for name in ["no_inline", "callee", symbols::NAME] {
        if let Some(value) = op.attribute(name) {
            state.set_attribute(name, value.clone());
        }
    }
    if let Some(lists) = op.attribute(ARGUMENT_ATTRIBUTES).and_then(Attribute::get) {
        state.set_attribute(ARGUMENT_ATTRIBUTES, Attribute::new(converted_lists(lists, inputs, converted)?));
    }
    // What is said of one of several results is not true of the struct that holds them, and likewise for a memref.
    if let Some(lists) = op.attribute(RESULT_ATTRIBUTES).and_then(Attribute::get)
        && converted.types(results.clone())?.len() == 1
        && (has_bare_pointers(op) || !results.clone().any(|ty| ty.is::<MemRefType>()))
    {
        state.set_attribute(RESULT_ATTRIBUTES, Attribute::new(converted_lists(lists, results, converted)?));
    }
    Some(())
}

fn function(op: func::Func<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let signature = op.function_type();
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
    let inputs = converted.types(signature.inputs())?;
    let is_bare = has_bare_pointers(*op);
    converted.accept(memref_calls::parameters(signature.inputs(), is_bare, &converted.type_converter()))?;
    let results = memref_calls::results(signature.results(), is_bare, converted)?;
    let result = packed_type(&passed_types(&results)).unwrap_or(void());
    let ty = FunctionType::new(result, inputs, Protocol::of(*op).is_variadic);

    let mut header = OpState::new(ops::Func::op_name());
    header.set_attribute("unnamed_addr", UnnamedAddress::None);
    copy_shared(*op, signature.inputs(), signature.results(), converted, &mut header)?;
    header.set_attribute("function_type", Type::new(ty)).set_attribute("linkage", linkage);
    // Other object files may call a definition that is exported, so `--symbol-dce` must not take it for private.
    let is_exported = is_defined && !linkage.is_local() && op.visibility() == Visibility::Private;
    if let Some(visibility) = op.attribute(symbols::VISIBILITY).filter(|_| !is_exported) {
        header.set_attribute(symbols::VISIBILITY, visibility.clone());
    }
    if op.attribute(READ_NONE).is_some() {
        header.set_attribute("memory_effects", Attribute::parse(op.context(), NO_EFFECTS).ok()?);
    }
    Rewrite::rename(header)
}

fn function_return(op: func::Return<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let values = converted.values(op.values());
    let passings = memref_calls::results(op.values().types(), op.parent().is_some_and(has_bare_pointers), converted)?;
    if memref_calls::uses_heap(&passings) {
        heap::declare_malloc(converted)?;
    }
    let mut state = OpState::new(ops::Return::op_name());
    state.set_attributes(op.discardable_attributes().clone());
    Rewrite::replace(move |b| {
        let values = memref_calls::send(b, &passings, &values);
        state.add_operands(if values.len() > 1 { vec![pack(b, &values)] } else { values });
        b.insert(state)
    })
}

/// A direct or an indirect call.
fn call(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let arguments = op.cast::<CallOp>()?.call_arguments();
    let inputs = arguments.clone().types();
    // An indirect call takes the function before its arguments.
    let mut operands = converted.values(op.operands().slice(..op.operands().len() - arguments.len()));
    let arguments = converted.values(arguments);
    let is_bare = has_bare_pointers(op);
    let parameters =
        converted.accept(memref_calls::parameters(inputs.clone(), is_bare, &converted.type_converter()))?;
    let results = memref_calls::results(op.result_types(), is_bare, converted)?;
    if memref_calls::uses_heap(&results) {
        heap::declare_free(converted);
    }
    let returned = packed_type(&passed_types(&results));

    let mut state = OpState::new(ops::Call::op_name());
    copy_shared(op, inputs, op.result_types(), converted, &mut state)?;
    if let Some(lists) = state.property(ARGUMENT_ATTRIBUTES).and_then(Attribute::get) {
        let lists = memref_calls::spread_attributes(lists, &parameters, true);
        state.set_property_at(ops::Call::op_name().property_slot(ARGUMENT_ATTRIBUTES)?, lists.map(Attribute::new));
    }
    state.add_results(returned).set_attribute("op_bundle_sizes", DenseArray::from_iter([0i32; 0]));
    if Protocol::of(op).is_variadic {
        let ty = FunctionType::new(returned.unwrap_or(void()), passed_types(&parameters), true);
        state.set_attribute("var_callee_type", Type::new(ty));
    }
    Rewrite::replace(move |b| {
        operands.extend(memref_calls::send(b, &parameters, &arguments));
        state.set_operand_sizes(&[operands.len(), 0]).add_operands(operands);
        let call = b.insert(state);
        let returned = b.op(call).results().ids();
        let returned = if results.len() > 1 { unpack(b, returned[0], results.len()) } else { returned };
        memref_calls::receive(b, &results, &returned)
    })
}

fn address(op: func::Constant<'_>, _: &Converted<'_>) -> Option<Rewrite> {
    let symbol = op.value().clone();
    Rewrite::replace(move |b| ops::AddressOf::build(b, symbol, pointer(0)))
}
