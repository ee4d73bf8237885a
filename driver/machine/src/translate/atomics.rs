//! Atomic accesses and fences. Cranelift's are all sequentially consistent, which meets any weaker ordering.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self, AtomicRmwOp, InstBuilder, MemFlagsData, types};
use isogloss_ir::Value;
use isogloss_llvm::attributes::{AtomicOp, Ordering};
use isogloss_llvm::ops;

use super::Translator;
use crate::emit::{Address, Emitter, FloatOp, IntegerOp, Parts, Sign};
use crate::shape::{Leaf, Scalar};
use crate::target::Architecture;
use crate::unsupported::{Fallible, refuse};

fn native_update(operation: AtomicOp) -> Option<AtomicRmwOp> {
    Some(match operation {
        AtomicOp::Exchange => AtomicRmwOp::Xchg,
        AtomicOp::Add => AtomicRmwOp::Add,
        AtomicOp::Sub => AtomicRmwOp::Sub,
        AtomicOp::And => AtomicRmwOp::And,
        AtomicOp::Nand => AtomicRmwOp::Nand,
        AtomicOp::Or => AtomicRmwOp::Or,
        AtomicOp::Xor => AtomicRmwOp::Xor,
        AtomicOp::Max => AtomicRmwOp::Smax,
        AtomicOp::Min => AtomicRmwOp::Smin,
        AtomicOp::UMax => AtomicRmwOp::Umax,
        AtomicOp::UMin => AtomicRmwOp::Umin,
        _ => return None,
    })
}

/// What an update that has no instruction puts in the place of `old`.
fn updated(
    emit: &mut Emitter<'_>,
    operation: AtomicOp,
    scalar: Scalar,
    old: ir::Value,
    operand: ir::Value,
) -> Fallible<ir::Value> {
    let both = [old, operand];
    match (operation, scalar) {
        (AtomicOp::FAdd, Scalar::Float(kind)) => emit.float_op(FloatOp::Add, kind, old, operand),
        (AtomicOp::FSub, Scalar::Float(kind)) => emit.float_op(FloatOp::Sub, kind, old, operand),
        (AtomicOp::FMin | AtomicOp::FMinimumNum, Scalar::Float(kind)) => emit.float_extreme(true, false, kind, both),
        (AtomicOp::FMax | AtomicOp::FMaximumNum, Scalar::Float(kind)) => emit.float_extreme(false, false, kind, both),
        (AtomicOp::FMinimum, Scalar::Float(kind)) => emit.float_extreme(true, true, kind, both),
        (AtomicOp::FMaximum, Scalar::Float(kind)) => emit.float_extreme(false, true, kind, both),
        (AtomicOp::USubSat, Scalar::Integer(width)) => {
            emit.saturating(IntegerOp::Sub, Sign::Unsigned, width, old, operand)
        }
        (AtomicOp::USubCond, Scalar::Integer(width)) => {
            let (difference, wraps) = emit.with_overflow(IntegerOp::Sub, Sign::Unsigned, width, old, operand)?;
            Ok(emit.ins().select(wraps, old, difference))
        }
        (AtomicOp::UIncWrap, Scalar::Integer(_)) => {
            let (zero, one) = (emit.constant_like(old, 0), emit.constant_like(old, 1));
            let (next, is_below) = (emit.ins().iadd(old, one), emit.ins().icmp(IntCC::UnsignedLessThan, old, operand));
            Ok(emit.ins().select(is_below, next, zero))
        }
        (AtomicOp::UDecWrap, Scalar::Integer(_)) => {
            // Zero wraps to the greatest number, so one comparison also finds that.
            let one = emit.constant_like(old, 1);
            let previous = emit.ins().isub(old, one);
            let is_below = emit.ins().icmp(IntCC::UnsignedLessThan, previous, operand);
            Ok(emit.ins().select(is_below, previous, operand))
        }
        _ => refuse!("an atomic `{operation}` of this type is not supported"),
    }
}

/// The type of an atomic access, and the integer as which the processor accesses it.
#[derive(Clone, Copy)]
struct Atom {
    leaf: Leaf,
    bits: Leaf,
}

impl<'a> Translator<'_, 'a> {
    fn atom(&self, value: Value<'a>, alignment: Option<i64>) -> Fallible<Atom> {
        let leaf = self.leaf_of(value)?;
        let bits = Scalar::Integer(leaf.width());
        if !bits.is_packable() {
            refuse!("an atomic access must have 8, 16, 32 or 64 bits");
        }
        if alignment.is_some_and(|bytes| bytes != 0 && bytes < i64::from(leaf.width() / 8)) {
            refuse!("an atomic access must be aligned to its size");
        }
        Ok(Atom { leaf, bits: bits.into() })
    }

    fn get_bits(&mut self, value: Value<'a>, atom: Atom) -> Fallible<ir::Value> {
        let parts = self.get(value)?;
        Ok(self.emit.bitcast(atom.leaf, &parts, atom.bits)?[0])
    }

    fn set_bits(&mut self, result: Value<'a>, atom: Atom, bits: ir::Value) -> Fallible<()> {
        let parts = self.emit.bitcast(atom.bits, &[bits], atom.leaf)?;
        self.set(result, parts)
    }

    pub(super) fn load_atomically(&mut self, op: ops::Load<'a>) -> Fallible<()> {
        let (atom, pointer) = (self.atom(op.result(), op.alignment())?, self.get_pointer(op.address())?);
        let bits = self.emit.ins().atomic_load(atom.bits.part(), MemFlagsData::new(), pointer);
        self.set_bits(op.result(), atom, bits)
    }

    pub(super) fn store_atomically(&mut self, op: ops::Store<'a>) -> Fallible<()> {
        let (atom, pointer) = (self.atom(op.value(), op.alignment())?, self.get_pointer(op.address())?);
        let bits = self.get_bits(op.value(), atom)?;
        // Any aligned store is atomic, and on x86-64 it also releases. That saves a slow fence.
        let is_plain_enough = match op.ordering() {
            Ordering::Unordered | Ordering::Monotonic => true,
            Ordering::Release => self.emit.architecture() == Architecture::X86_64,
            _ => false,
        };
        if is_plain_enough {
            self.emit.store_part(bits, Address::of(pointer).volatile(true));
        } else {
            self.emit.ins().atomic_store(MemFlagsData::new(), bits, pointer);
        }
        Ok(())
    }

    /// `value` in a register whose upper bits are zero.
    ///
    /// Cranelift's atomic loops for AArch64 compare more of a register than the value in it, and after a truncation the
    /// rest may be anything. A load clears it, and unlike an extension that is not optimised away.
    fn for_comparing_loop(&mut self, value: ir::Value) -> ir::Value {
        let ty = self.emit.type_of(value);
        if self.emit.architecture() != Architecture::AArch64 || ty == types::I64 {
            return value;
        }
        let slot = Address::of(self.emit.scratch_slot(ty.bytes())).volatile(true);
        self.emit.store_part(value, slot);
        self.emit.load_part(ty, slot)
    }

    /// Stores `new` if memory holds `expected`, and returns what it held.
    fn exchange_if_equal(&mut self, pointer: ir::Value, expected: ir::Value, new: ir::Value) -> ir::Value {
        let expected = self.for_comparing_loop(expected);
        self.emit.ins().atomic_cas(MemFlagsData::new(), pointer, expected, new)
    }

    pub(super) fn compare_and_exchange(&mut self, op: ops::CmpXchg<'a>) -> Fallible<()> {
        let (atom, pointer) = (self.atom(op.value(), op.alignment())?, self.get_pointer(op.address())?);
        let (expected, new) = (self.get_bits(op.expected(), atom)?, self.get_bits(op.value(), atom)?);
        let old = self.exchange_if_equal(pointer, expected, new);
        let is_replaced = self.emit.ins().icmp(IntCC::Equal, old, expected);
        self.set(op.result(), Parts::from_slice(&[old, is_replaced]))
    }

    pub(super) fn update_atomically(&mut self, op: ops::AtomicRmw<'a>) -> Fallible<()> {
        let (atom, pointer) = (self.atom(op.value(), op.alignment())?, self.get_pointer(op.address())?);
        let (ty, flags) = (atom.bits.part(), MemFlagsData::new());
        let is_whole = atom.leaf.length.is_none() || op.operation() == AtomicOp::Exchange;
        if let Some(native) = native_update(op.operation()).filter(|_| is_whole) {
            let mut operand = self.get_bits(op.value(), atom)?;
            if matches!(native, AtomicRmwOp::Umin | AtomicRmwOp::Umax) {
                operand = self.for_comparing_loop(operand);
            }
            let old = self.emit.ins().atomic_rmw(ty, flags, native, pointer, operand);
            return self.set_bits(op.result(), atom, old);
        }
        // Compute the new value, and try again if another thread has changed the old one meanwhile.
        let operands = self.get_lanes(op.value(), atom.leaf.lane_count())?;
        let (attempt, done) = (self.emit.new_block(), self.emit.new_block());
        let old = self.emit.add_parameter(attempt, ty);
        let first = self.emit.ins().atomic_load(ty, flags, pointer);
        self.emit.jump(attempt, &[first]);
        self.emit.enter(attempt);
        // A leaf of at most 64 bits has one part for each lane.
        let mut lanes = self.emit.bitcast(atom.bits, &[old], atom.leaf)?;
        for (lane, operand) in lanes.iter_mut().zip(operands) {
            *lane = updated(&mut self.emit, op.operation(), atom.leaf.lane, *lane, operand)?;
        }
        let new = self.emit.bitcast(atom.leaf, &lanes, atom.bits)?[0];
        let found = self.exchange_if_equal(pointer, old, new);
        let is_replaced = self.emit.ins().icmp(IntCC::Equal, found, old);
        self.emit.branch(is_replaced, (done, &[]), (attempt, &[found]));
        self.emit.enter(done);
        self.set_bits(op.result(), atom, old)
    }

    pub(super) fn fence(&mut self, op: ops::Fence<'a>) -> Fallible<()> {
        let is_for_signals = op.syncscope().is_some_and(|scope| scope.as_bytes() == b"singlethread");
        // x86-64 reorders only a store with a later load, which only a sequentially consistent fence forbids.
        let is_implied = self.emit.architecture() == Architecture::X86_64 && op.ordering() != Ordering::SeqCst;
        if is_for_signals || is_implied {
            self.emit.compiler_barrier();
        } else {
            self.emit.ins().fence();
        }
        Ok(())
    }
}
