//! `--convert-llvm-to-arc`

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Attribute, Builder, Dictionary, Op, OpDef, OpId, OpState, Type, ValueId, Verdict};
use isogloss_llvm::attributes::TailCall;
use isogloss_llvm::ops as llvm;
use isogloss_passes::{Run, pass};
use rustc_hash::FxHashMap;

use super::runtime::{Entry, Service, Variant};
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

fn raise(_: &ConvertLlvmToArc, run: &mut Run<'_>) -> Verdict {
    let (tables, mut services) = (SymbolTables::new(), FxHashMap::default());
    let calls = run.root().walk().filter_map(Op::cast::<llvm::Call>).filter_map(|call| {
        let function = tables.resolve(*call, call.callee()?)?.cast::<llvm::Func>()?;
        let service = (*services.entry(function.id()).or_insert_with(|| service_of(function)))?;
        Some((call.id(), service, count_of(call, service)?))
    });
    let calls: Vec<(OpId, Service, i32)> = calls.collect();
    drop(tables);
    run.count(ConvertLlvmToArc::RAISED, calls.len());
    for (call, service, count) in calls {
        let (state, returned) = (raised(run.op(call), service, count), run.op(call).result_types().next());
        let b = &mut run.builder_before(call);
        let op = b.insert(state);
        let mut results = b.op(op).results().ids();
        if let (Service::RetainAndReturnThree, Some(ty)) = (service, returned) {
            results = vec![pack(b, &results, ty)];
        }
        b.replace_op(call, &results).map_err(|why| b.op(call).error(why))?;
    }
    Ok(())
}

/// A function with a body of its own is not the runtime's, whatever its name.
fn service_of(function: llvm::Func<'_>) -> Option<Service> {
    let service = Entry::named(function.sym_name().as_bytes())?.service;
    let is_empty = |op: Op<'_>| op.is::<llvm::Return>();
    let is_runtime = function.body().is_empty() || service == Service::FixLifetime && function.children().all(is_empty);
    (is_runtime && *function.signature() == service.signature()).then_some(service)
}

/// `None` for a call that no op can stand for.
fn count_of(call: llvm::Call<'_>, service: Service) -> Option<i32> {
    if call.tail() == TailCall::MustTail || call.bundle_operands().next().is_some() {
        return None;
    }
    match service.takes_count() {
        true => llvm::constant_of(call.operand(1))?.as_i64()?.try_into().ok().filter(|&count| count >= 1),
        false => Some(1),
    }
}

fn raised(call: Op<'_>, service: Service, count: i32) -> OpState {
    let counting = |name, variant: Variant| {
        let mut state = OpState::new(name);
        state.set_attribute("family", variant.family).set_attribute("count", count);
        if variant.is_nonatomic {
            state.set_attribute("nonatomic", isogloss_ir::Attribute::UNIT);
        }
        state
    };
    let mut state = match service {
        Service::Retain { variant, .. } => counting(Retain::op_name(), variant),
        Service::Release(variant) => counting(Release::op_name(), variant),
        Service::RetainAndReturnThree => OpState::new(RetainAndReturnThree::op_name()),
        Service::AllocObject => OpState::new(AllocObject::op_name()),
        Service::FixLifetime => OpState::new(FixLifetime::op_name()),
        Service::IsUnique { family, is_non_null } => {
            let mut state = OpState::new(IsUnique::op_name());
            state.set_attribute("family", family);
            if is_non_null {
                state.set_attribute("non_null", isogloss_ir::Attribute::UNIT);
            }
            state
        }
    };
    match service {
        Service::RetainAndReturnThree => state.add_results([Type::i64(); 3]),
        _ => state.add_results(call.result_types()),
    };
    let operands = call.operands().take(call.operands().len() - usize::from(service.takes_count()));
    state
        .add_operands(operands.map(|operand| operand.id()))
        .set_attribute("lowering", Attribute::new(kept_properties(call)));
    state.set_attributes(call.discardable_attributes().clone());
    state
}

/// The properties of a call that do not follow from its operands. The callee is a string, so that it keeps no symbol alive.
fn kept_properties(call: Op<'_>) -> Dictionary {
    let is_set = |name: &str| call.name().property_slot(name).is_some_and(|slot| call.is_property_set(slot));
    let is_kept = |name: &str| is_set(name) && !["operandSegmentSizes", "op_bundle_sizes"].contains(&name);
    let kept = call.properties().filter(|(name, _)| is_kept(name.as_str()));
    kept.map(|(name, value)| match value.get::<isogloss_ir::SymbolRef>() {
        Some(callee) => (name, callee.root().clone().into()),
        None => (name, value.clone()),
    })
    .collect()
}

fn pack(b: &mut Builder<'_>, words: &[ValueId], ty: Type) -> ValueId {
    let empty = llvm::Poison::build(b, ty);
    (0..).zip(words).fold(empty, |all, (at, &word): (i64, _)| llvm::InsertValue::build(b, all, word, vec![at]))
}
