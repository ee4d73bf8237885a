//! `--convert-llvm-to-arc`: replaces calls of Swift's runtime by `arc` ops.
//!
//! A call is raised only if its callee has the name and the signature of a [known function](super::runtime), and no
//! body of its own. The op keeps the callee's name and the call's other properties in its `lowering` property, so that
//! lowering an unchanged op gives back the very same call.

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Attribute, Builder, Dictionary, Op, OpDef, OpId, OpState, SymbolRef, Type, ValueId, Verdict};
use isogloss_llvm::attributes::TailCall;
use isogloss_llvm::ops as llvm;
use isogloss_passes::{Run, pass};
use rustc_hash::FxHashMap;

use super::runtime::{Operation, RuntimeFunction, Variant};
use crate::ops::{AllocObject, FixLifetime, IsUnique, Release, Retain, RetainAndReturnThree};

pass! {
    /// Raises the calls of Swift's runtime that retain, release, allocate or test an object to the `arc` dialect.
    ///
    /// All else stays as it is, and the raised ops take LLVM's pointers.
    pub struct ConvertLlvmToArc("convert-llvm-to-arc", SymbolTables, raise);
    statistics {
        /// Calls raised.
        RAISED = "num-raised",
    }
}

/// A call that can be raised.
struct RuntimeCall {
    op: OpId,
    operation: Operation,
    /// By how many references it retains or releases. It is 1 for any other operation.
    count: i32,
}

fn raise(_: &ConvertLlvmToArc, run: &mut Run<'_>) -> Verdict {
    let calls = find_runtime_calls(run.root());
    run.count(ConvertLlvmToArc::RAISED, calls.len());
    for RuntimeCall { op: call, operation, count } in calls {
        let state = raised_op(run.op(call), operation, count);
        let returned = run.op(call).result_types().next();
        let b = &mut run.builder_before(call);
        let op = b.insert(state);
        let mut results = b.op(op).results().ids();
        // The op has three results where the call has one struct.
        if operation == Operation::RetainAndReturnThree
            && let Some(ty) = returned
        {
            results = vec![build_struct(b, &results, ty)];
        }
        b.replace_op(call, &results).map_err(|why| b.op(call).error(why))?;
    }
    Ok(())
}

fn find_runtime_calls(root: Op<'_>) -> Vec<RuntimeCall> {
    let tables = SymbolTables::new();
    let mut by_function = FxHashMap::default();
    let mut calls = Vec::new();
    for call in root.walk().filter_map(Op::cast::<llvm::Call>) {
        if let Some(callee) = call.callee()
            && let Some(function) = tables.resolve(*call, callee).and_then(Op::cast::<llvm::Func>)
            && let Some(operation) = *by_function.entry(function.id()).or_insert_with(|| operation_of(function))
            && let Some(count) = count_of(call, operation)
        {
            calls.push(RuntimeCall { op: call.id(), operation, count });
        }
    }
    calls
}

/// What `function` does, if it is one of the runtime's.
fn operation_of(function: llvm::Func<'_>) -> Option<Operation> {
    let operation = RuntimeFunction::named(function.sym_name().as_bytes())?.operation;
    // A function with a body is the program's own, whatever its name. The exception is the empty lifetime marker.
    let is_marker = operation == Operation::FixLifetime && function.children().all(Op::is::<llvm::Return>);
    let is_runtime = function.body().is_empty() || is_marker;
    (is_runtime && *function.signature() == operation.signature()).then_some(operation)
}

/// The count of the op for `call`. It is `None` if no op can stand for the call: one that must stay a tail call, one
/// with operand bundles, or one whose count is not a positive constant.
fn count_of(call: llvm::Call<'_>, operation: Operation) -> Option<i32> {
    if call.tail() == TailCall::MustTail || call.bundle_operands().next().is_some() {
        return None;
    }
    if !operation.takes_count() {
        return Some(1);
    }
    let count = i32::try_from(llvm::constant_of(call.operand(1))?.as_i64()?).ok()?;
    (count >= 1).then_some(count)
}

/// The `arc` op that stands for `call`.
fn raised_op(call: Op<'_>, operation: Operation, count: i32) -> OpState {
    let counting = |name, variant: Variant| {
        let mut state = OpState::new(name);
        state.set_attribute("family", variant.family).set_attribute("count", count);
        if variant.is_nonatomic {
            state.set_attribute("nonatomic", Attribute::UNIT);
        }
        state
    };
    let mut state = match operation {
        Operation::Retain { variant, .. } => counting(Retain::op_name(), variant),
        Operation::Release(variant) => counting(Release::op_name(), variant),
        Operation::RetainAndReturnThree => OpState::new(RetainAndReturnThree::op_name()),
        Operation::AllocObject => OpState::new(AllocObject::op_name()),
        Operation::FixLifetime => OpState::new(FixLifetime::op_name()),
        Operation::IsUnique { family, is_non_null } => {
            let mut state = OpState::new(IsUnique::op_name());
            state.set_attribute("family", family);
            if is_non_null {
                state.set_attribute("non_null", Attribute::UNIT);
            }
            state
        }
    };
    match operation {
        Operation::RetainAndReturnThree => state.add_results([Type::i64(); 3]),
        _ => state.add_results(call.result_types()),
    };
    // A count is the last operand of the call, but a property of the op.
    let operand_count = call.operands().len() - usize::from(operation.takes_count());
    state.add_operands(call.operands().take(operand_count).map(|operand| operand.id()));
    state.set_attribute("lowering", Attribute::new(kept_properties(call)));
    state.set_attributes(call.discardable_attributes().clone());
    state
}

/// The properties of `call` that lowering cannot work out from the operands.
fn kept_properties(call: Op<'_>) -> Dictionary {
    let mut kept = Dictionary::new();
    for (name, value) in call.properties() {
        let is_set = call.name().property_slot(name.as_str()).is_some_and(|slot| call.is_property_set(slot));
        if !is_set || matches!(name.as_str(), "operandSegmentSizes" | "op_bundle_sizes") {
            continue;
        }
        // The callee becomes a string, so that it does not count as a use of the function.
        match value.get::<SymbolRef>() {
            Some(callee) => kept.insert(name, Attribute::from(callee.root().clone())),
            None => kept.insert(name, value.clone()),
        };
    }
    kept
}

fn build_struct(b: &mut Builder<'_>, members: &[ValueId], ty: Type) -> ValueId {
    let mut whole = llvm::Poison::build(b, ty);
    for (position, &member) in (0_i64..).zip(members) {
        whole = llvm::InsertValue::build(b, whole, member, vec![position]);
    }
    whole
}
