//! The arguments of a variadic function, and C's `va_list`.
//!
//! Such a function starts by copying all registers for arguments to a slot: the integers first, and then the vector
//! registers at 16 bytes each. A `va_list` says how far that slot and the arguments on the stack have been read.
//!
//! | x86-64 | AArch64 |
//! |---|---|
//! | 0: `i32`, the offset of the next integer in the slot | 0: the next argument on the stack |
//! | 4: `i32`, the offset of the next vector register | 8: the end of the integers in the slot |
//! | 8: the next argument on the stack | 16: the end of the vector registers |
//! | 16: the slot | 24, 28: `i32`s, the negative offsets of the next of each from its end |

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, StackSlot, Value, types};

use super::{Address, Emitter, Entry, Sign};
use crate::abi::{FLOAT_REGISTERS, integer_registers};
use crate::shape::Scalar;
use crate::target::Architecture;
use crate::unsupported::{Fallible, refuse};

const FLOAT_AREA: i64 = 16 * FLOAT_REGISTERS as i64;

/// How a `va_list` finds the next argument of one class of registers.
struct RegisterClass {
    /// The offset in the list of the pointer that `position` is relative to.
    base_field: i32,
    position_field: i32,
    /// The position at which no register is left.
    end: i64,
    step: i64,
}

impl Emitter<'_> {
    fn integer_area(&self) -> i64 {
        8 * integer_registers(self.architecture()) as i64
    }

    pub(super) fn save_registers(&mut self, integers: &[Value], floats: &[Value]) -> StackSlot {
        let slot = self.new_slot((self.integer_area() + FLOAT_AREA) as u32, 16);
        let start = Address::of(self.slot_address(slot));
        for (index, &integer) in (0..).zip(integers) {
            self.store_part(integer, start.plus(8 * index));
        }
        for (index, &float) in (0..).zip(floats) {
            self.store_part(float, start.plus(self.integer_area() as i32 + 16 * index));
        }
        slot
    }

    /// `va_start`.
    pub(crate) fn start_list(&mut self, entry: &Entry, list: Value) -> Fallible<()> {
        let Some(slot) = entry.saved_registers else { refuse!("its function is not variadic") };
        let (list, saved) = (Address::of(list), self.slot_address(slot));
        let on_stack = self.stack_argument(entry.plan.stack_size);
        let (next_integer, next_float) = (8 * entry.plan.used_integers as i64, 16 * entry.plan.used_floats as i64);
        let integer_area = self.integer_area();
        let (pointers, positions) = match self.architecture() {
            Architecture::X86_64 => {
                (vec![(8, on_stack), (16, saved)], [(0, next_integer), (4, integer_area + next_float)])
            }
            Architecture::AArch64 => {
                let integers_end = self.offset_by(saved, integer_area);
                let floats_end = self.offset_by(integers_end, FLOAT_AREA);
                let positions = [(24, next_integer - integer_area), (28, next_float - FLOAT_AREA)];
                (vec![(0, on_stack), (8, integers_end), (16, floats_end)], positions)
            }
        };
        for (field, pointer) in pointers {
            self.store_part(pointer, list.plus(field));
        }
        for (field, position) in positions {
            let position = self.constant(types::I32, position as u128);
            self.store_part(position, list.plus(field));
        }
        Ok(())
    }

    /// `va_copy`.
    pub(crate) fn copy_list(&mut self, to: Value, from: Value) {
        let size = if self.architecture() == Architecture::X86_64 { 24 } else { 32 };
        self.copy_inline(Address::of(to), Address::of(from), size);
    }

    /// `va_arg`, for what fits one word. A front end reads anything else by the rules of its language.
    pub(crate) fn next_argument(&mut self, list: Value, scalar: Scalar) -> Fallible<Value> {
        if scalar.width() > 64 {
            refuse!("only a scalar of at most 64 bits can be taken from a list of arguments");
        }
        let is_float = matches!(scalar, Scalar::Float(_));
        let (stack_field, class) = match (self.architecture(), is_float) {
            (Architecture::X86_64, false) => (8, RegisterClass { base_field: 16, position_field: 0, end: 48, step: 8 }),
            (Architecture::X86_64, true) => {
                (8, RegisterClass { base_field: 16, position_field: 4, end: 176, step: 16 })
            }
            (Architecture::AArch64, false) => (0, RegisterClass { base_field: 8, position_field: 24, end: 0, step: 8 }),
            (Architecture::AArch64, true) => {
                (0, RegisterClass { base_field: 16, position_field: 28, end: 0, step: 16 })
            }
        };
        let list = Address::of(list);
        let (in_register, on_stack, found) = (self.new_block(), self.new_block(), self.new_block());
        let address = self.add_parameter(found, types::I64);
        let position = self.load_part(types::I32, list.plus(class.position_field));
        let has_register = self.compare_with(IntCC::SignedLessThan, position, class.end as u128);
        self.branch(has_register, (in_register, &[]), (on_stack, &[]));

        self.enter(in_register);
        let step = self.constant(types::I32, class.step as u128);
        let advanced = self.ins().iadd(position, step);
        self.store_part(advanced, list.plus(class.position_field));
        let (base, offset) =
            (self.load_part(types::I64, list.plus(class.base_field)), self.resize(position, 32, 64, Sign::Signed));
        let saved = self.ins().iadd(base, offset);
        self.jump(found, &[saved]);

        self.enter(on_stack);
        let next = self.load_part(types::I64, list.plus(stack_field));
        let advanced = self.offset_by(next, 8);
        self.store_part(advanced, list.plus(stack_field));
        self.jump(found, &[next]);

        self.enter(found);
        Ok(self.load_scalar(scalar, Address::of(address)))
    }
}
