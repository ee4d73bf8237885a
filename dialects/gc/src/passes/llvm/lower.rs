//! `--convert-gc-to-llvm`: replaces each `gc` op by an LLVM instruction, and each space by Julia's address space.
//!
//! It is the inverse of [raising](super::raise): an op that was raised gets back the properties that it had.

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::define::Enumeration;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Attribute, Diagnostics, Dictionary, Ir, Op, OpDef, OpId, OpName, OpState, Type, Value, Verdict};
use isogloss_llvm::attributes::AtomicOp;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{StructType, TypeLowering, pointer};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::{Rewrite, constant_of};
use isogloss_passes::{Run, pass};

use super::guard::{self, Need};
use super::runtime::Runtime;
use super::values::{self, LlvmTypes};
use super::{Counterparts, LOWERING, counterparts, frames, globals, intrinsics, replace_by, with_values};
use crate::attributes::STRONG;
use crate::ops;
use crate::types::{PointerType, TokenType};

pass! {
    /// Lowers the `gc` dialect to the `llvm` dialect, with Julia's address spaces.
    ///
    /// Allocations, safepoints, barriers and frames become what the module's `gc.runtime` names, or else Julia's intrinsics.
    /// The ops of other dialects stay, and get the lowered types.
    pub struct ConvertGcToLlvm("convert-gc-to-llvm", Anchor, lower);
}

/// A collected pointer becomes one of LLVM in the address space of the same number.
pub(super) const POINTERS: TypeLowering = TypeLowering::new(|ty| match ty.get::<PointerType>() {
    Some(collected) => Some(pointer(collected.space().bits() as u32)),
    None => ty.is::<TokenType>().then(|| Type::new(isogloss_llvm::types::TokenType)),
});

fn lower(_: &ConvertGcToLlvm, run: &mut Run<'_>) -> Verdict {
    for module in modules_in(run.root()) {
        // Without a runtime of its own the module is for Julia, whose compiler may yet place the roots.
        if ops::Runtime::of(run.op(module)).is_some() {
            guard::require_roots(run.op(module), Need::UnderAnyCollector)?;
            frames::lower_to_memory(run, module)?;
        }
    }
    lower_ops(run)
}

/// `root` and the symbol tables in it, inner ones first.
pub(super) fn modules_in(root: Op<'_>) -> Vec<OpId> {
    let mut modules = vec![root];
    let mut next = 0;
    while let Some(&module) = modules.get(next) {
        modules.extend(module.children().filter(|op| op.has_trait::<SymbolTable>()));
        next += 1;
    }
    modules.into_iter().rev().map(Op::id).collect()
}

/// The ops in `module`, without those in nested modules.
pub(super) fn ops_of_module(module: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    module.children().filter(|op| !op.has_trait::<SymbolTable>()).flat_map(Op::walk)
}

pub(super) fn lower_ops(ir: &mut Ir) -> Verdict {
    let strong: Vec<OpId> = ir.root().walk().filter(|op| op.attribute(STRONG).is_some()).map(Op::id).collect();
    for op in strong {
        ir.remove_attribute(op, STRONG);
    }
    for module in modules_in(ir.root()) {
        lower_module(ir, module)?;
    }
    // LLVM asks more of an access than this dialect does, such as an alignment where it is atomic.
    let mut errors = Diagnostics::new();
    for op in ir.root().walk() {
        errors.record(op.check());
    }
    errors.into_verdict()
}

fn lower_module(ir: &mut Ir, module: OpId) -> Verdict {
    let types = LlvmTypes::new(ir.op(module))?;
    let runtime = Runtime::of(ir.op(module), &types)?;
    frames::lower_to_intrinsics(ir, module)?;
    let table = globals::lower(ir, module, &types)?;

    let mut conversion = Conversion::new()
        .with_any_type(|ty, _| Some(Ok(vec![POINTERS.apply(ty)?])))
        .illegal_dialect("gc")
        .retype_others()
        .skip_inside(|op| op.has_trait::<SymbolTable>())
        .in_parallel();
    conversion = values::add_patterns(conversion, &types, &table);
    conversion = match &runtime {
        Some(runtime) => runtime.add_patterns(conversion),
        None => intrinsics::add_lowering_patterns(conversion),
    };
    for Counterparts { gc, llvm } in counterparts() {
        conversion = conversion.with_for_name(gc, move |op, converted| replace_by(counterpart(llvm, op, converted)?));
    }
    conversion
        .with(to_integer)
        .with_for::<ops::Offset>(|op, converted| offset(op, converted, &types))
        .with(compare_exchange)
        .with(read_modify_write)
        .with(call)
        .apply(ir, module)
}

/// Starts an `llvm` op called `name` with the attributes of `op`, the properties that raising has kept for it, and
/// those properties of `op` that it has too.
pub(super) fn start_op(name: OpName, op: Op<'_>) -> OpState {
    let mut state = OpState::new(name);
    if let Some(kept) = op.attribute(LOWERING).and_then(Attribute::get::<Dictionary>) {
        for (property, value) in kept.iter() {
            state.set_attribute(property, value.clone());
        }
    }
    for (property, value) in op.properties() {
        if name.property_slot(property.as_str()).is_some() {
            state.set_attribute(property, value.clone());
        }
    }
    state.set_attributes(op.discardable_attributes().clone());
    state
}

/// Like [`start_op`], and with the converted operands and results of `op` too.
fn counterpart(name: OpName, op: Op<'_>, converted: &Converted<'_>) -> Option<OpState> {
    with_values(start_op(name, op), op, converted)
}

fn to_integer(op: ops::PtrToInt<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let name = if op.address_only() { llvm::PtrToAddr::op_name() } else { llvm::PtrToInt::op_name() };
    replace_by(counterpart(name, *op, converted)?)
}

fn read_modify_write(op: ops::AtomicRmw<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let Some(operation) = op.operation().as_str().and_then(AtomicOp::from_llvm_word) else {
        return converted.refuse(format_args!("LLVM has no atomic operation {:?}", op.operation()));
    };
    let mut state = counterpart(llvm::AtomicRmw::op_name(), *op, converted)?;
    state.set_attribute("bin_op", operation);
    replace_by(state)
}

/// The cast that raising has left to pack the two results of `op` into a `pair`, if nothing else uses them.
fn packing_cast(op: ops::CmpXchg<'_>, pair: Type) -> Option<OpId> {
    op.succeeded().single_use()?;
    let user = op.old().single_use()?.op();
    let packs =
        user.is::<UnrealizedConversionCast>() && user.operands().eq(op.results()) && user.results().types().eq([pair]);
    packs.then(|| user.id())
}

/// LLVM's `cmpxchg` gives one struct where this op has two results.
fn compare_exchange(op: ops::CmpXchg<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let pair = Type::try_new(StructType::new(converted.types(op.results().types())?)).ok()?;
    let mut state = start_op(llvm::CmpXchg::op_name(), *op);
    state.add_operands(converted.values(op.operands())).add_result(pair);
    match packing_cast(op, pair) {
        // The users want the struct, so the new op replaces the cast.
        Some(cast) => Rewrite::edit(move |b, op| {
            let exchange = b.insert(state);
            let pair = b.op(exchange).results().ids();
            b.replace_op(cast, &pair)?;
            b.erase_op(op)
        }),
        None => Rewrite::replace(move |b| {
            let exchange = b.insert(state);
            let pair = b.op(exchange).result(0).id();
            [0, 1].map(|position: i64| llvm::ExtractValue::build(b, pair, vec![position]))
        }),
    }
}

/// The value of `index`, if it is a constant `i32`.
fn constant_index(index: Value<'_>) -> Option<i32> {
    if index.ty() != Type::i32() {
        return None;
    }
    let number = llvm::integer_bits(&constant_of(index)?, i32::BITS)?.to_i64()?;
    Some(number as i32)
}

/// A `getelementptr` holds its constant indices in a property, with a marker in the place of each operand.
fn offset(op: ops::Offset<'_>, converted: &Converted<'_>, types: &LlvmTypes) -> Option<Rewrite> {
    let mut state = start_op(llvm::GetElementPtr::op_name(), *op);
    if op.indices().len() > 1 {
        types.require_same_members(op.elem_type(), converted)?;
    }
    state.set_attribute("elem_type", converted.accept(types.in_memory(op.elem_type()))?);
    state.add_operand(converted.value(op.base())).add_result(converted.ty(op.result().ty())?);
    let mut raw_indices = Vec::new();
    for index in op.indices() {
        let raw = constant_index(index).unwrap_or(llvm::GetElementPtr::DYNAMIC);
        if raw == llvm::GetElementPtr::DYNAMIC {
            state.add_operand(converted.value(index));
        }
        raw_indices.push(raw);
    }
    state.set_attribute("rawConstantIndices", DenseArray::from_iter(raw_indices));
    replace_by(state)
}

fn call(op: ops::Call<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let mut state = counterpart(llvm::Call::op_name(), *op, converted)?;
    let roots = op.roots().len();
    state.set_operand_sizes(&[op.operands().len() - roots, roots]);
    // A raised call has kept its operand bundles. For any other, the roots go into the bundle that Julia uses.
    if op.lowering().and_then(|kept| kept.get("op_bundle_sizes")).is_none() {
        state.set_attribute("op_bundle_sizes", DenseArray::from_iter((roots > 0).then_some(roots as i32)));
        if roots > 0 {
            state.set_attribute("op_bundle_tags", Attribute::new(Array::from_iter(["jl_roots"])));
        }
    }
    replace_by(state)
}
