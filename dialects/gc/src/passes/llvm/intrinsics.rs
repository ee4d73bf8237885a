//! Julia's intrinsics that have an op in this dialect: recognising their calls, raising those, and lowering the ops back.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::interfaces::{CallOp, Callee};
use isogloss_ir::{Builder, Op, OpDef, OpId, OpName, OpState, SymbolRef, Type, Value};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::types::{FunctionType, TokenType, pointer, void};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;

use super::values::in_space_of;
use super::{LOWERING, lower, raise, replace_by, with_values};
use crate::ops::{self, MOST_SLOTS};

const OPERAND_SIZES: &str = "operandSegmentSizes";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Intrinsic {
    Alloc,
    Safepoint,
    WriteBarrier,
    PreserveBegin,
    PreserveEnd,
    Address,
    Loaded,
    NewFrame,
    PushFrame,
    PopFrame,
    FrameSlot,
}

/// The name of the function that `op` calls, if it is a direct call.
pub(super) fn callee_name(op: Op<'_>) -> Option<&str> {
    match op.cast::<CallOp>()?.target() {
        Callee::Symbol(symbol) => symbol.root().as_str(),
        _ => None,
    }
}

/// The value of the constant `i32` that `value` is.
pub(super) fn constant_i32(value: Value<'_>) -> Option<i64> {
    llvm::integer_bits(&llvm::constant_of(value)?, i32::BITS)?.to_i64()
}

impl Intrinsic {
    const ALL: [Self; 11] = [
        Self::Alloc,
        Self::Safepoint,
        Self::WriteBarrier,
        Self::PreserveBegin,
        Self::PreserveEnd,
        Self::Address,
        Self::Loaded,
        Self::NewFrame,
        Self::PushFrame,
        Self::PopFrame,
        Self::FrameSlot,
    ];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Alloc => "julia.gc_alloc_obj",
            Self::Safepoint => "julia.safepoint",
            Self::WriteBarrier => "julia.write_barrier",
            Self::PreserveBegin => "llvm.julia.gc_preserve_begin",
            Self::PreserveEnd => "llvm.julia.gc_preserve_end",
            Self::Address => "julia.pointer_from_objref",
            Self::Loaded => "julia.gc_loaded",
            Self::NewFrame => "julia.new_gc_frame",
            Self::PushFrame => "julia.push_gc_frame",
            Self::PopFrame => "julia.pop_gc_frame",
            Self::FrameSlot => "julia.get_gc_frame_slot",
        }
    }

    /// Its type on a 64-bit machine.
    pub(super) fn signature(self) -> FunctionType {
        let (raw, object, token) = (pointer(0), pointer(10), Type::new(TokenType));
        let (result, parameters) = match self {
            Self::Alloc => (object, vec![raw, Type::i64(), object]),
            Self::Safepoint | Self::PopFrame => (void(), vec![raw]),
            Self::WriteBarrier => (void(), vec![object]),
            Self::PreserveBegin => (token, vec![]),
            Self::PreserveEnd => (void(), vec![token]),
            Self::Address => (raw, vec![pointer(11)]),
            Self::Loaded => (pointer(13), vec![object, raw]),
            Self::NewFrame => (raw, vec![Type::i32()]),
            Self::PushFrame => (void(), vec![raw, Type::i32()]),
            Self::FrameSlot => (raw, vec![raw, Type::i32()]),
        };
        FunctionType::new(result, parameters, matches!(self, Self::WriteBarrier | Self::PreserveBegin))
    }

    /// Whether it can be called with arguments of these types. The size of an object may be an integer of any width.
    fn takes(self, arguments: &[Type]) -> bool {
        let signature = self.signature();
        let Some((fixed, rest)) = arguments.split_at_checked(signature.inputs().len()) else { return false };
        let fits =
            |(&given, wanted): (&Type, Type)| given == wanted || (wanted == Type::i64() && given.is_signless_integer());
        let fits_rest = match self {
            Self::WriteBarrier => rest.iter().all(|&ty| ty == pointer(10)),
            _ => rest.is_empty() || signature.is_variadic(),
        };
        fixed.iter().zip(signature.inputs()).all(fits) && fits_rest
    }

    /// The one that `op` calls, if that is a plain call with the right types.
    pub(super) fn called_by(op: Op<'_>) -> Option<Self> {
        let call = op.cast::<llvm::Call>()?;
        let name = call.callee()?.root().as_str()?;
        let intrinsic = Self::ALL.into_iter().find(|intrinsic| intrinsic.name() == name)?;
        let is_plain = call.op_bundle_tags().is_none() && op.result_types().eq(intrinsic.signature().results());
        (is_plain && intrinsic.takes(&op.operand_types().collect::<Vec<_>>())).then_some(intrinsic)
    }

    fn op_name(self) -> OpName {
        match self {
            Self::Alloc => ops::Alloc::op_name(),
            Self::Safepoint => ops::Safepoint::op_name(),
            Self::WriteBarrier => ops::WriteBarrier::op_name(),
            Self::PreserveBegin => ops::PreserveBegin::op_name(),
            Self::PreserveEnd => ops::PreserveEnd::op_name(),
            Self::Address => ops::Address::op_name(),
            Self::Loaded => ops::Loaded::op_name(),
            Self::NewFrame => ops::Frame::op_name(),
            Self::PushFrame => ops::FramePush::op_name(),
            Self::PopFrame => ops::FramePop::op_name(),
            Self::FrameSlot => ops::Slot::op_name(),
        }
    }

    pub(super) fn is_about_frames(self) -> bool {
        matches!(self, Self::NewFrame | Self::PushFrame | Self::PopFrame | Self::FrameSlot)
    }
}

/// How many slots the frame has that `op` makes, if it is a call of `julia.new_gc_frame` with a constant.
pub(super) fn slots_made_by(op: Op<'_>) -> Option<i64> {
    let is_frame = Intrinsic::called_by(op) == Some(Intrinsic::NewFrame);
    is_frame.then(|| constant_i32(op.operand(0)))?.filter(|slots| (0..=MOST_SLOTS).contains(slots))
}

/// How many slots `frame` has. While the module is being raised, it may come through a cast from the op that is raised already.
fn slots_of(frame: Value<'_>) -> Option<i64> {
    let op = frame.defining_op()?;
    let cast = op.cast::<isogloss_ir::builtin::UnrealizedConversionCast>();
    let raised = cast.and_then(|cast| cast.inputs().next()?.defined_by::<ops::Frame>()).or(op.cast());
    raised.map(|frame| frame.slots()).or_else(|| slots_made_by(op))
}

pub(super) fn can_raise(call: llvm::Call<'_>) -> bool {
    let Some(intrinsic) = Intrinsic::called_by(*call) else { return false };
    let slots = || slots_of(call.operand(0));
    match intrinsic {
        Intrinsic::NewFrame => slots_made_by(*call).is_some(),
        Intrinsic::PushFrame => slots().is_some() && slots() == constant_i32(call.operand(1)),
        Intrinsic::PopFrame => slots().is_some(),
        Intrinsic::FrameSlot => {
            slots().zip(constant_i32(call.operand(1))).is_some_and(|(all, slot)| (0..all).contains(&slot))
        }
        _ => true,
    }
}

pub(super) fn raise(call: llvm::Call<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let intrinsic = Intrinsic::called_by(*call).filter(|_| can_raise(call))?;
    if intrinsic.is_about_frames() {
        let mut state = OpState::new(intrinsic.op_name());
        state.set_attributes(call.discardable_attributes().clone()).add_results(converted.types(call.result_types())?);
        match intrinsic {
            Intrinsic::NewFrame => state.set_property("slots", constant_i32(call.operand(0))?),
            Intrinsic::FrameSlot => state.set_property("slot", constant_i32(call.operand(1))?),
            _ => &mut state,
        };
        state.add_operands((intrinsic != Intrinsic::NewFrame).then(|| converted.value(call.operand(0))));
        return replace_by(state);
    }
    let mut state = with_values(raise::start_op(intrinsic.op_name(), *call, &[OPERAND_SIZES]), *call, converted)?;
    match intrinsic {
        Intrinsic::Alloc => {
            state.set_operand_sizes(&[1, 1, 1]).set_property("uninitialized", isogloss_ir::Attribute::UNIT)
        }
        Intrinsic::WriteBarrier => state.set_operand_sizes(&[1, 0, call.operands().len() - 1]),
        _ => &mut state,
    };
    replace_by(state)
}

/// Adds the patterns that lower ops to these intrinsics. Those of frames are lowered [on their own](super::frames).
pub(super) fn add_lowering_patterns(mut conversion: Conversion<'_>) -> Conversion<'_> {
    for intrinsic in Intrinsic::ALL.into_iter().filter(|intrinsic| !intrinsic.is_about_frames()) {
        conversion =
            conversion.with_for_name(intrinsic.op_name(), move |op, converted| lower(intrinsic, op, converted));
    }
    conversion
}

fn lower(intrinsic: Intrinsic, op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    const REMEDY: &str = "name the runtime of another language with 'gc.runtime'";
    let (name, mut signature) = (intrinsic.name(), intrinsic.signature());
    // Julia's barrier is about the whole parent.
    let field = op.cast::<ops::WriteBarrier>().and_then(|barrier| barrier.field()).map(|_| 1);
    let operands: Vec<Value<'_>> =
        op.operands().enumerate().filter(|&(at, _)| Some(at) != field).map(|(_, it)| it).collect();
    let mut types = converted.types(operands.iter().map(|operand| operand.ty()))?;
    if intrinsic == Intrinsic::Address {
        types = signature.inputs().collect();
    }
    if !intrinsic.takes(&types) {
        let wanted = signature.inputs();
        return converted.refuse(format_args!("Julia's `{name}` takes {wanted}; {REMEDY}"));
    }
    if let Some(alloc) = op.cast::<ops::Alloc>() {
        if !alloc.uninitialized() {
            return converted.refuse(format_args!("Julia's `{name}` gives uninitialized memory; {REMEDY}"));
        }
        signature = FunctionType::new(pointer(10), types.clone(), false);
    }
    let mut state = lower::start_op(llvm::Call::op_name(), op);
    state.add_results(signature.results()).set_operand_sizes(&[operands.len(), 0]);
    if op.attribute(LOWERING).is_none() {
        set_callee(&mut state, name, &signature);
    }
    converted.declare(name, move |b| _ = llvm::Func::declare(b, name, signature));
    let arguments = converted.values(operands);
    Rewrite::replace(move |b| {
        for (argument, ty) in arguments.into_iter().zip(types) {
            state.add_operand(in_space_of(b, argument, ty));
        }
        b.insert(state)
    })
}

fn set_callee(state: &mut OpState, name: &str, signature: &FunctionType) {
    state
        .set_attribute("callee", SymbolRef::new(name))
        .set_attribute("op_bundle_sizes", DenseArray::from_iter([0i32; 0]));
    if signature.is_variadic() {
        state.set_attribute("var_callee_type", Type::new(signature.clone()));
    }
}

/// Builds a call of an intrinsic that is not variadic.
pub(super) fn build_call(b: &mut Builder<'_>, intrinsic: Intrinsic, arguments: &[isogloss_ir::ValueId]) -> OpId {
    llvm::Call::direct(b, intrinsic.name(), arguments, intrinsic.signature().returned())
}
