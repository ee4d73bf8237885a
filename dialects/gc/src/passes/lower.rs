//! `--convert-gc-to-llvm`

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Diagnostics, Op, OpDef, OpId, OpName, OpState, Type, Value, Verdict};
use isogloss_llvm::attributes::AtomicOp;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{StructType, pointer};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::{Rewrite, constant_of};
use isogloss_passes::{Run, pass};

use super::{LOWERING, replace_by, twins, with_values};
use crate::attributes::STRONG;
use crate::ops;
use crate::types::Space;

pass! {
    /// Lowers the `gc` dialect to the `llvm` dialect, with Julia's address spaces.
    ///
    /// The ops of other dialects stay, and get the lowered types.
    pub struct ConvertGcToLlvm("convert-gc-to-llvm", Anchor, lower);
}

fn lowered_type(ty: Type) -> Option<Type> {
    match Space::of(ty).map(|space| pointer(space.bits() as u32)) {
        Some(pointer) if ty.is_shaped() => ty.with_element(pointer).ok(),
        pointer => Some(pointer.unwrap_or(ty)),
    }
}

fn lower(_: &ConvertGcToLlvm, run: &mut Run<'_>) -> Verdict {
    let root = run.root().id();
    let strong: Vec<OpId> = run.root().walk().filter(|op| op.attribute(STRONG).is_some()).map(Op::id).collect();
    strong.into_iter().for_each(|op| run.remove_attribute(op, STRONG));
    let mut conversion = Conversion::new().types(lowered_type).illegal_dialect("gc").retype_others();
    for (gc, llvm) in twins() {
        conversion = conversion.with_for_name(gc, move |op, converted| replace_by(twin(llvm, op, converted)?));
    }
    conversion.with(to_integer).with(offset).with(exchange).with(update).with(call).apply(run, root)?;
    // LLVM asks more of an access than this dialect does, such as an alignment where it is atomic.
    run.root().walk().filter_map(|op| op.check().err()).flatten().collect::<Diagnostics>().into_verdict()
}

/// An op called `name` with the attributes of `op`, and those of its properties that it can have.
fn header(name: OpName, op: Op<'_>) -> OpState {
    let mut state = OpState::new(name);
    let kept = op.attribute(LOWERING).and_then(Attribute::get).into_iter().flat_map(isogloss_ir::Dictionary::iter);
    for (property, value) in
        kept.chain(op.properties().filter(|(property, _)| name.property_slot(property.as_str()).is_some()))
    {
        state.set_attribute(property, value.clone());
    }
    state.set_attributes(op.discardable_attributes().clone());
    state
}

/// The same with the operands and results of `op`.
fn twin(name: OpName, op: Op<'_>, converted: &Converted<'_>) -> Option<OpState> {
    with_values(header(name, op), op, converted)
}

fn to_integer(op: ops::PtrToInt<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let name = if op.address_only() { llvm::PtrToAddr::op_name() } else { llvm::PtrToInt::op_name() };
    replace_by(twin(name, *op, converted)?)
}

fn update(op: ops::AtomicRmw<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let Some(operation) = op.operation().as_str().and_then(AtomicOp::from_llvm_word) else {
        return converted.refuse(format_args!("LLVM has no atomic operation {:?}", op.operation()));
    };
    let mut state = twin(llvm::AtomicRmw::op_name(), *op, converted)?;
    state.set_attribute("bin_op", operation);
    replace_by(state)
}

fn exchange(op: ops::CmpXchg<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let pair = Type::try_new(StructType::new(converted.types(op.results().types())?)).ok()?;
    let mut state = header(llvm::CmpXchg::op_name(), *op);
    state.add_operands(converted.values(op.operands())).add_result(pair);
    // Raising leaves one cast that packs the two results, which the new op then replaces.
    let packs = |cast: &Op<'_>| {
        cast.is::<UnrealizedConversionCast>() && cast.operands().eq(op.results()) && cast.results().types().eq([pair])
    };
    match op.old().single_use().zip(op.succeeded().single_use()).map(|(used, _)| used.op()).filter(packs).map(Op::id) {
        Some(cast) => Rewrite::edit(move |b, op| {
            let exchange = b.insert(state);
            let pair = b.op(exchange).results().ids();
            b.replace_op(cast, &pair).and_then(|()| b.erase_op(op))
        }),
        None => Rewrite::replace(move |b| {
            let exchange = b.insert(state);
            let pair = b.op(exchange).result(0).id();
            [0, 1].map(|position: i64| llvm::ExtractValue::build(b, pair, vec![position]))
        }),
    }
}

fn offset(op: ops::Offset<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let mut state = header(llvm::GetElementPtr::op_name(), *op);
    state.add_operand(converted.value(op.base())).add_result(converted.ty(op.result().ty())?);
    let number = |index: Value<'_>| {
        let constant = constant_of(index).filter(|_| index.ty() == Type::i32())?;
        llvm::integer_bits(&constant, i32::BITS)?.to_i64().map(|number| number as i32)
    };
    let raw: Vec<i32> = op.indices().map(|index| number(index).unwrap_or(llvm::GetElementPtr::DYNAMIC)).collect();
    let dynamic = op.indices().zip(&raw).filter(|&(_, &raw)| raw == llvm::GetElementPtr::DYNAMIC);
    state.add_operands(dynamic.map(|(index, _)| converted.value(index)));
    state.set_attribute("rawConstantIndices", DenseArray::from_iter(raw));
    replace_by(state)
}

fn call(op: ops::Call<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (mut state, roots) = (twin(llvm::Call::op_name(), *op, converted)?, op.roots().len());
    state.set_operand_sizes(&[op.operands().len() - roots, roots]);
    if op.lowering().and_then(|kept| kept.get("op_bundle_sizes")).is_none() {
        state.set_attribute("op_bundle_sizes", DenseArray::from_iter((roots > 0).then_some(roots as i32)));
        if roots > 0 {
            state.set_attribute("op_bundle_tags", Attribute::new(Array::from_iter(["jl_roots"])));
        }
    }
    replace_by(state)
}
