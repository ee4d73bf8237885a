//! Stack slots.
//!
//! A frame of Cranelift has a fixed size. So a slot whose size or number is known only at run time comes from `malloc`.
//! Those of one call form a list, which is freed when the function returns or restores an earlier state of the stack.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, StackSlot, StackSlotData, StackSlotKind, Value, types};

use super::{Address, Emitter};
use crate::abi::STACK_ALIGNMENT;
use crate::shape::Scalar;
use crate::unsupported::{Fallible, refuse};

/// The most bytes that the slots of one function may have. Offsets in a frame must fit into 32 bits.
const LARGEST_FRAME: u64 = 1 << 30;

/// The slots that a function has taken from the heap.
#[derive(Clone, Copy)]
pub(crate) struct DynamicStack {
    /// It holds the newest block, whose first word holds the one before it.
    newest: StackSlot,
}

impl Emitter<'_> {
    /// A slot that is aligned to at most 16 bytes.
    pub(crate) fn new_slot(&mut self, size: u32, alignment: u64) -> StackSlot {
        let shift = alignment.min(STACK_ALIGNMENT).ilog2() as u8;
        self.cursor.func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, shift))
    }

    pub(crate) fn slot_address(&mut self, slot: StackSlot) -> Value {
        self.ins().stack_addr(types::I64, slot, 0)
    }

    /// The address of `size` bytes that are good until the next op.
    pub(crate) fn scratch_slot(&mut self, size: u32) -> Value {
        let slot = self.scratch.unwrap_or_else(|| self.new_slot(size, STACK_ALIGNMENT));
        self.scratch = Some(slot);
        let data = &mut self.cursor.func.sized_stack_slots[slot];
        data.size = data.size.max(size);
        self.slot_address(slot)
    }

    /// A slot with room for `size` bytes at any `alignment`. [`Self::aligned_address`] finds those bytes.
    pub(crate) fn padded_slot(&mut self, size: u64, alignment: u64) -> Fallible<StackSlot> {
        // Even an empty object has an address of its own.
        let padded = size.max(1).saturating_add(alignment.saturating_sub(STACK_ALIGNMENT));
        self.frame_size = self.frame_size.saturating_add(padded).saturating_add(STACK_ALIGNMENT);
        if self.frame_size > LARGEST_FRAME {
            refuse!("the stack slots of its function are past the limit of {LARGEST_FRAME} bytes");
        }
        Ok(self.new_slot(padded as u32, alignment))
    }

    pub(crate) fn aligned_address(&mut self, slot: StackSlot, alignment: u64) -> Value {
        let start = self.slot_address(slot);
        if alignment <= STACK_ALIGNMENT { start } else { self.align_up(start, alignment) }
    }

    pub(super) fn align_up(&mut self, address: Value, alignment: u64) -> Value {
        let past = self.offset_by(address, alignment as i64 - 1);
        let mask = self.word((alignment as i64).wrapping_neg());
        self.ins().band(past, mask)
    }

    pub(crate) fn offset_by(&mut self, address: Value, offset: i64) -> Value {
        if offset == 0 {
            return address;
        }
        let offset = self.word(offset);
        self.ins().iadd(address, offset)
    }

    /// Starts an empty list of dynamic slots.
    pub(crate) fn new_dynamic_stack(&mut self) -> DynamicStack {
        let stack = DynamicStack { newest: self.new_slot(8, 8) };
        let none = self.word(0);
        self.set_newest(stack, none);
        stack
    }

    /// The state of `stack`, for [`Self::restore_stack`].
    pub(crate) fn save_stack(&mut self, stack: DynamicStack) -> Value {
        let newest = self.slot_address(stack.newest);
        self.load_part(types::I64, Address::of(newest))
    }

    fn set_newest(&mut self, stack: DynamicStack, block: Value) {
        let newest = self.slot_address(stack.newest);
        self.store_part(block, Address::of(newest));
    }

    pub(crate) fn allocate_dynamic(&mut self, stack: DynamicStack, size: Value, alignment: u64) -> Fallible<Value> {
        let padded = self.offset_by(size, 8 + alignment as i64);
        let block = self.call_library("malloc", &[(Scalar::POINTER, padded)], Scalar::POINTER)?;
        // If there is no memory left, this store stops the program, as an overflow of the stack would.
        let previous = self.save_stack(stack);
        self.store_part(previous, Address::of(block));
        self.set_newest(stack, block);
        let after_link = self.offset_by(block, 8);
        Ok(self.align_up(after_link, alignment))
    }

    /// Frees the slots that `stack` has gained since it was in the state `saved`.
    pub(crate) fn restore_stack(&mut self, stack: DynamicStack, saved: Value) -> Fallible<()> {
        let (test, free, done) = (self.new_block(), self.new_block(), self.new_block());
        self.jump(test, &[]);
        self.enter(test);
        let newest = self.save_stack(stack);
        let is_restored = self.ins().icmp(IntCC::Equal, newest, saved);
        self.branch(is_restored, (done, &[]), (free, &[]));
        self.enter(free);
        let previous = self.load_part(types::I64, Address::of(newest));
        self.set_newest(stack, previous);
        self.call_library_for_effect("free", &[(Scalar::POINTER, newest)])?;
        self.jump(test, &[]);
        self.enter(done);
        Ok(())
    }
}
