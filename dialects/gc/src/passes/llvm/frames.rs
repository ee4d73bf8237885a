//! Lowering frames: first to Julia's intrinsics, and with `--gc-lower-frames` from those to loads and stores.
//!
//! A frame is an array of pointer-sized words on the stack. The first holds four times the number of slots, the second the
//! frame that was the newest before, and the slots follow. A variable of the runtime points to the newest frame.

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::define::Enumeration;
use isogloss_ir::layout::DataLayout;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{
    Attribute, Builder, Diagnostics, Ir, Op, OpDef, OpId, OpState, SymbolRef, Type, ValueId, Verdict, bail,
};
use isogloss_llvm::attributes::TailCall;
use isogloss_llvm::ops::{self as llvm, CallSiteOp};
use isogloss_llvm::types::{ArrayType, FunctionType, address_space, pointer};
use isogloss_passes::{Run, pass};
use rustc_hash::FxHashSet;

use super::LOWERING;
use super::conventions::{FRAME_LIST_GETTERS, llvm_property, remove_llvm_property};
use super::guard::{self, Need};
use super::intrinsics::{Intrinsic, build_call, constant_i32, slots_made_by};
use super::lower::{POINTERS, modules_in, ops_of_module};
use super::runtime::Function;
use super::values::{LlvmTypes, advance, build_alloca, cast, in_space_of};
use crate::layout::FRAME_HEADER_WORDS;
use crate::ops;
use crate::roots::place::builder_at;
use crate::roots::place::stack::FRAME_ALIGNMENT;
use crate::roots::survey::ops_in;

/// The bundle of a call whose operands stay alive until it returns.
const ROOTS_BUNDLE: &str = "jl_roots";
const TAIL_CALL: &str = "TailCallKind";
/// A frame with more slots is cleared by `memset`.
const MOST_CLEARING_STORES: i64 = 8;

pass! {
    /// Turns frames into stack memory in Julia's layout, and their ops into plain loads and stores.
    ///
    /// It also erases the preserves and the `jl_roots` of calls, which the roots have replaced.
    pub struct LowerFrames("gc-lower-frames", Anchor, lower_frames);
}

fn lower_frames(_: &LowerFrames, run: &mut Run<'_>) -> Verdict {
    for module in modules_in(run.root()) {
        guard::require_roots(run.op(module), Need::UnderMarking)?;
        lower_to_memory(run, module)?;
    }
    Ok(())
}

/// Declares the function `name` in `module`, unless that has it.
fn declare(ir: &mut Ir, module: OpId, name: &str, signature: FunctionType) -> Verdict {
    let view = ir.op(module);
    if view.children().any(|op| op.symbol_name().is_some_and(|known| known == name)) {
        return Ok(());
    }
    let Some(first) = view.children().next().filter(|_| view.has_trait::<SymbolTable>()).map(Op::id) else {
        bail!(view, "needs a declaration of `{name}`, so the pass must run on the module around it");
    };
    llvm::Func::declare(&mut builder_at(ir, first), name, signature);
    Ok(())
}

fn i32_constant(b: &mut Builder<'_>, number: i64) -> ValueId {
    llvm::Constant::build(b, number as i32, Type::i32())
}

/// Replaces the frames of `module`, and the ops on them, by calls of Julia's intrinsics.
pub(super) fn lower_to_intrinsics(ir: &mut Ir, module: OpId) -> Verdict {
    let frames: Vec<OpId> = ops_of_module(ir.op(module)).filter(|op| op.is::<ops::Frame>()).map(Op::id).collect();
    if frames.is_empty() {
        return Ok(());
    }
    for intrinsic in [Intrinsic::FrameSlot, Intrinsic::PopFrame, Intrinsic::PushFrame, Intrinsic::NewFrame] {
        declare(ir, module, intrinsic.name(), intrinsic.signature())?;
    }
    let mut functions = FxHashSet::default();
    for op in frames {
        if let Some(function) = ir.op(op).parent().map(Op::id).filter(|&function| functions.insert(function)) {
            forbid_tail_calls(ir, function)?;
        }
        let frame: ops::Frame<'_> = ir.op(op).cast().expect("the op is a frame");
        let (slots, old, ty) = (frame.slots(), frame.result().id(), frame.result().ty());
        let users: Vec<OpId> = frame.result().users().map(Op::id).collect();
        let b = &mut builder_at(ir, op);
        let count = i32_constant(b, slots);
        let call = build_call(b, Intrinsic::NewFrame, &[count]);
        let new = b.op(call).result(0).id();
        for user in users {
            lower_user(ir, user, old, new, count)?;
        }
        if ir.value(old).is_used() {
            let same = cast(&mut builder_at(ir, op), new, ty);
            ir.replace_all_uses(old, same);
        }
        ir.erase_op(op)?;
    }
    Ok(())
}

/// Lowers `user` if it is an op on the frame `old`, which has become `frame` and has `count` slots.
fn lower_user(ir: &mut Ir, user: OpId, old: ValueId, frame: ValueId, count: ValueId) -> Verdict {
    let Some(op) = ir.try_op(user).filter(|op| op.operands().any(|operand| operand.id() == old)) else { return Ok(()) };
    let (slot, result) = (op.attribute("slot").and_then(Attribute::as_i64), op.result_types().next());
    let stored = op.cast::<ops::Root>().map(|root| (root.value().id(), root.value().ty()));
    let (name, lowered) = (op.name(), |ty| POINTERS.apply(ty).unwrap_or(ty));
    let b = &mut builder_at(ir, user);
    let address = |b: &mut Builder<'_>| {
        let index = i32_constant(b, slot.expect("the op names a slot"));
        let call = build_call(b, Intrinsic::FrameSlot, &[frame, index]);
        b.op(call).result(0).id()
    };
    let mut results = Vec::new();
    if name == ops::FramePush::op_name() {
        build_call(b, Intrinsic::PushFrame, &[frame, count]);
    } else if name == ops::FramePop::op_name() {
        build_call(b, Intrinsic::PopFrame, &[frame]);
    } else if let Some((value, ty)) = stored {
        let value = cast(b, value, lowered(ty));
        let (object, address) = (in_space_of(b, value, pointer(10)), address(b));
        llvm::Store::build(b, object, address);
    } else if let Some(ty) = result.filter(|_| name == ops::Reload::op_name()) {
        let address = address(b);
        let object = llvm::Load::build(b, address, pointer(10));
        let value = in_space_of(b, object, lowered(ty));
        results.push(cast(b, value, ty));
    } else if let Some(ty) = result.filter(|_| name == ops::Slot::op_name()) {
        let address = address(b);
        results.push(cast(b, address, ty));
    } else {
        return Ok(());
    }
    Ok(ir.replace_op(user, &results)?)
}

/// A call that is marked `tail` promises not to touch the stack of its caller, but the collector reads the frame there.
fn forbid_tail_calls(ir: &mut Ir, function: OpId) -> Verdict {
    let mut marked = Vec::new();
    for op in ops_in(ir.op(function)) {
        match llvm_property(op, TAIL_CALL).and_then(TailCall::from_attribute) {
            Some(TailCall::MustTail) => {
                bail!(op, "is a `musttail` call in a function with a frame, which could not be popped")
            }
            Some(TailCall::Tail) => marked.push(op.id()),
            _ => {}
        }
    }
    for op in marked {
        remove_llvm_property(ir, op, TAIL_CALL);
    }
    Ok(())
}

/// Where the pointer to the newest frame is kept.
enum Head {
    Global { name: SymbolRef, is_of_llvm: bool },
    Function(Function),
    Julia,
}

impl Head {
    fn of(module: Op<'_>) -> Result<Self, Diagnostics> {
        let Some(runtime) = ops::Runtime::of(module) else { return Ok(Self::Julia) };
        let Some(name) = runtime.frames() else { bail!(runtime, "needs `frames`, since the module has roots") };
        if let Some(function) = Function::of(*runtime, name, &LlvmTypes::new(module)?)? {
            if !function.takes_nothing() || function.result.and_then(address_space) != Some(0) {
                bail!(runtime, "needs {name} to take nothing, and to return an untracked pointer");
            }
            return Ok(Self::Function(function));
        }
        match SymbolTables::new().resolve(*runtime, name) {
            Some(global) if global.is::<ops::Global>() || global.is::<llvm::Global>() => {
                Ok(Self::Global { name: name.clone(), is_of_llvm: global.is::<llvm::Global>() })
            }
            _ => bail!(runtime, "needs a global variable or a function as its `frames`"),
        }
    }

    fn build_address(&self, b: &mut Builder<'_>) -> ValueId {
        let call = match self {
            Self::Global { name, is_of_llvm: true } => return llvm::AddressOf::build(b, name, pointer(0)),
            Self::Global { name, .. } => {
                let address = ops::AddressOf::build(b, name);
                return cast(b, address, pointer(0));
            }
            Self::Function(function) => function.call(b, &[], None),
            Self::Julia => llvm::Call::direct(b, FRAME_LIST_GETTERS[0], &[], Some(pointer(0))),
        };
        b.op(call).result(0).id()
    }
}

/// Lowers the frames of `module` all the way, also those that are Julia's intrinsics already.
pub(super) fn lower_to_memory(ir: &mut Ir, module: OpId) -> Verdict {
    lower_to_intrinsics(ir, module)?;
    erase_promises(ir, module)?;
    guard::record_placement(ir, module);
    let calls = ops_of_module(ir.op(module)).filter_map(|op| Some((op.id(), Intrinsic::called_by(op)?)));
    let calls: Vec<(OpId, Intrinsic)> = calls.filter(|(_, intrinsic)| intrinsic.is_about_frames()).collect();
    if calls.is_empty() {
        return Ok(());
    }
    let head = Head::of(ir.op(module))?;
    if matches!(head, Head::Julia) {
        declare(ir, module, FRAME_LIST_GETTERS[0], FunctionType::new(pointer(0), vec![], false))?;
    }
    let word = DataLayout::of(ir.op(module))?.pointer(0);
    let layout = FrameLayout { head, word: Type::integer(word.bits() as u32), word_size: word.stride() as i64 };
    for (call, intrinsic) in calls {
        layout.lower_call(ir, call, intrinsic)?;
    }
    erase_unused_declarations(ir, module)
}

struct FrameLayout {
    head: Head,
    /// The integer type that is as wide as a pointer.
    word: Type,
    word_size: i64,
}

impl FrameLayout {
    fn number(&self, b: &mut Builder<'_>, number: i64) -> ValueId {
        llvm::Constant::build(b, Attribute::integer(self.word, number), self.word)
    }

    fn word_at(&self, b: &mut Builder<'_>, frame: ValueId, position: i64) -> ValueId {
        let position = self.number(b, position);
        advance(b, frame, position, pointer(0))
    }

    fn lower_call(&self, ir: &mut Ir, call: OpId, intrinsic: Intrinsic) -> Verdict {
        let op = ir.op(call);
        let operands = op.operands().ids();
        let number = match intrinsic {
            Intrinsic::NewFrame => slots_made_by(op),
            Intrinsic::PopFrame => Some(0),
            _ => constant_i32(op.operand(1)),
        };
        let Some(number) = number else { bail!(op, "needs a constant that is not negative as its last argument") };
        let b = &mut builder_at(ir, call);
        let mut results = Vec::new();
        match intrinsic {
            Intrinsic::NewFrame => results.push(self.build_frame(b, number)),
            Intrinsic::FrameSlot => results.push(self.word_at(b, operands[0], FRAME_HEADER_WORDS + number)),
            Intrinsic::PushFrame => {
                let (head, link) = (self.head.build_address(b), self.word_at(b, operands[0], 1));
                let (encoded, previous) = (self.number(b, 4 * number), llvm::Load::build(b, head, pointer(0)));
                llvm::Store::build(b, encoded, operands[0]);
                llvm::Store::build(b, previous, link);
                llvm::Store::build(b, operands[0], head);
            }
            _ => {
                let (head, link) = (self.head.build_address(b), self.word_at(b, operands[0], 1));
                let previous = llvm::Load::build(b, link, pointer(0));
                llvm::Store::build(b, previous, head);
            }
        }
        Ok(ir.replace_op(call, &results)?)
    }

    fn build_frame(&self, b: &mut Builder<'_>, slots: i64) -> ValueId {
        let ty = Type::new(ArrayType::new((FRAME_HEADER_WORDS + slots) as u64, pointer(0)));
        let frame = build_alloca(b, ty, Some(FRAME_ALIGNMENT));
        if slots > MOST_CLEARING_STORES {
            let (start, size) = (self.word_at(b, frame, FRAME_HEADER_WORDS), self.number(b, slots * self.word_size));
            let zero = llvm::Zero::build(b, Type::i8());
            let mut fill = OpState::new(llvm::Memset::op_name());
            fill.add_operands([start, zero, size]).set_property("isVolatile", false);
            b.insert(fill);
        } else {
            let null = llvm::Zero::build(b, pointer(10));
            for slot in 0..slots {
                let address = self.word_at(b, frame, FRAME_HEADER_WORDS + slot);
                llvm::Store::build(b, null, address);
            }
        }
        frame
    }
}

/// Erases what only told the placement to keep objects alive, and what LLVM cannot compile: preserves and `jl_roots`.
fn erase_promises(ir: &mut Ir, module: OpId) -> Verdict {
    let (mut begins, mut ends, mut calls) = (Vec::new(), Vec::new(), Vec::new());
    for op in ops_of_module(ir.op(module)) {
        match Intrinsic::called_by(op) {
            intrinsic if intrinsic == Some(Intrinsic::PreserveBegin) || op.is::<ops::PreserveBegin>() => {
                begins.push(op.id())
            }
            intrinsic if intrinsic == Some(Intrinsic::PreserveEnd) || op.is::<ops::PreserveEnd>() => ends.push(op.id()),
            _ if op.is::<ops::Call>() || (op.is::<CallSiteOp>() && op.attribute("op_bundle_tags").is_some()) => {
                calls.push(op.id())
            }
            _ => {}
        }
    }
    for op in ends.into_iter().chain(begins) {
        if ir.op(op).is_used() {
            bail!(ir.op(op), "has a token that goes elsewhere than to the end of its preserve");
        }
        ir.erase_op(op)?;
    }
    for call in calls {
        erase_roots_bundle(ir, call);
    }
    Ok(())
}

fn erase_roots_bundle(ir: &mut Ir, call: OpId) {
    let op = ir.op(call);
    let tags = llvm_property(op, "op_bundle_tags").and_then(Attribute::get::<Array>).into_iter().flat_map(Array::iter);
    let sizes = llvm_property(op, "op_bundle_sizes").and_then(Attribute::get::<DenseArray>);
    let group = op.cast::<CallSiteOp>().map(|site| site.bundle_group());
    let mut operands = match op.cast::<ops::Call>() {
        Some(raised) => raised.roots(),
        None => op.operands().slice(op.operand_group_range(group.expect("the op is a call of LLVM"))),
    };
    let (mut kept_tags, mut kept_lists) = (Vec::new(), Vec::new());
    for (tag, size) in tags.zip(sizes.into_iter().flat_map(DenseArray::integers)) {
        let list: Vec<ValueId> = operands.by_ref().take(size as usize).map(|operand| operand.id()).collect();
        if tag.as_text().is_none_or(|tag| tag != ROOTS_BUNDLE) {
            kept_tags.push(tag.clone());
            kept_lists.push(list);
        }
    }
    let tags = (!kept_tags.is_empty()).then(|| Attribute::new(kept_tags.into_iter().collect::<Array>()));
    remove_llvm_property(ir, call, "op_bundle_tags");
    if let Some(group) = group {
        ir.set_operand_lists(call, group, &kept_lists);
        tags.into_iter().for_each(|tags| ir.set_attribute(call, "op_bundle_tags", tags));
        return;
    }
    ops::Call::set_roots(ir, call, &kept_lists.concat());
    remove_llvm_property(ir, call, "op_bundle_sizes");
    if let Some(tags) = tags {
        let mut kept =
            ir.op(call).cast::<ops::Call>().and_then(|raised| raised.lowering()).cloned().unwrap_or_default();
        kept.insert("op_bundle_tags", tags);
        kept.insert("op_bundle_sizes", DenseArray::from_iter(kept_lists.iter().map(|list| list.len() as i32)));
        ir.set_attribute(call, LOWERING, Attribute::new(kept));
    }
}

/// Erases the declarations of the intrinsics of frames, unless something still names them.
fn erase_unused_declarations(ir: &mut Ir, module: OpId) -> Verdict {
    let names =
        [Intrinsic::NewFrame, Intrinsic::PushFrame, Intrinsic::PopFrame, Intrinsic::FrameSlot].map(Intrinsic::name);
    let is_intrinsic = |op: &Op<'_>| op.symbol_name().is_some_and(|name| names.iter().any(|known| name == *known));
    let mut unused: Vec<Op<'_>> = ir.op(module).children().filter(is_intrinsic).collect();
    for op in ops_of_module(ir.op(module)) {
        op.visit_symbol_refs(|symbol| unused.retain(|function| function.symbol_name() != Some(symbol.root())));
    }
    let unused: Vec<OpId> = unused.into_iter().filter(|op| op.children().next().is_none()).map(Op::id).collect();
    Ok(ir.erase_ops(&unused)?)
}
