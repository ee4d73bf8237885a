//! The callee's side of a call: taking the arguments, and returning the result.

use cranelift_codegen::cursor::Cursor;
use cranelift_codegen::ir::{self, AbiParam, ArgumentPurpose, InstBuilder, Signature, StackSlot, Value, types};
use cranelift_codegen::isa::CallConv;

use super::{Address, Emitter, Parts};
use crate::abi::{FLOAT_REGISTERS, Parameter, Place, Plan, Prototype, Role, integer_registers};
use crate::target::Architecture;
use crate::unsupported::{Fallible, refuse};

/// On both architectures, the frame pointer points to the caller's frame pointer and the return address. The arguments
/// on the stack come next.
const ARGUMENTS_ABOVE_FRAME_POINTER: i64 = 16;

/// What a function must remember of how it was called.
pub(crate) struct Entry {
    pub(crate) plan: Plan,
    result: Option<Parameter>,
    /// It holds the address of the result, if the caller gave one. A value would not outlast a `longjmp`.
    result_address: Option<StackSlot>,
    /// For a variadic function, the copies of all registers for arguments.
    pub(super) saved_registers: Option<StackSlot>,
}

/// The parameters of the entry block, by their places.
struct Incoming {
    result_register: Option<Value>,
    integers: Vec<Value>,
    floats: Vec<Value>,
}

impl Emitter<'_> {
    /// Gives the function its signature, and returns the parts of each argument. It must be the first thing emitted.
    pub(crate) fn enter_function(
        &mut self,
        prototype: &Prototype,
        has_tail_call: bool,
    ) -> Fallible<(Entry, Vec<Parts>)> {
        let plan = self.plan(prototype)?;
        let convention =
            if has_tail_call { self.convention_for_tail_calls(prototype, &plan)? } else { CallConv::SystemV };
        let incoming = self.declare_registers(&plan, prototype.is_variadic, convention);
        let saved_registers = prototype.is_variadic.then(|| self.save_registers(&incoming.integers, &incoming.floats));

        let mut pieces = Vec::new();
        for piece in &plan.pieces {
            pieces.push(match piece.place {
                Place::ResultRegister => incoming.result_register.expect("it has been declared"),
                Place::Integer(register) => {
                    self.resize_part(incoming.integers[register], piece.ty, super::Sign::Unsigned)
                }
                Place::Float(register) => incoming.floats[register],
                Place::Stack(offset) => {
                    let address = self.stack_argument(offset.into());
                    if piece.is_copy { address } else { self.load_part(piece.ty, Address::of(address)) }
                }
            });
        }
        let result_address = plan.result_address.map(|position| {
            let slot = self.new_slot(8, 8);
            let address = self.slot_address(slot);
            self.store_part(pieces[position], Address::of(address));
            slot
        });
        let mut pieces = pieces.into_iter().skip(usize::from(plan.returns_in_memory));
        let mut arguments = Vec::new();
        for parameter in &prototype.parameters {
            arguments.push(match parameter.role {
                Role::Copied { .. } | Role::ResultAddress => pieces.next().into_iter().collect(),
                Role::Value | Role::Signed | Role::SwiftSelf => self.take_pieces(parameter.ty, &mut pieces)?,
            });
        }
        Ok((Entry { plan, result: prototype.result, result_address, saved_registers }, arguments))
    }

    /// Cranelift has tail calls only in a convention of its own. On x86-64 that is the same as C's, as long as no argument
    /// is on the stack and at most one integer is returned.
    fn convention_for_tail_calls(&self, prototype: &Prototype, plan: &Plan) -> Fallible<CallConv> {
        let is_in_registers = plan.stack_size == 0 && !prototype.is_variadic && !plan.returns_in_memory;
        if self.architecture() != Architecture::X86_64 || !is_in_registers || plan.results.len() > 1 {
            refuse!("`musttail` is supported only on x86-64, with the arguments in registers and the result in one");
        }
        Ok(CallConv::Tail)
    }

    /// Adds a parameter for each register that holds an argument. For a variadic function, any may.
    fn declare_registers(&mut self, plan: &Plan, is_variadic: bool, convention: CallConv) -> Incoming {
        let integer_count = if is_variadic { integer_registers(self.architecture()) } else { plan.used_integers };
        let mut integers = vec![types::I64; integer_count];
        let mut floats = vec![types::I8X16; if is_variadic { FLOAT_REGISTERS } else { plan.used_floats }];
        let mut has_result_register = false;
        for piece in &plan.pieces {
            match piece.place {
                Place::Integer(register) => integers[register] = piece.ty,
                Place::Float(register) => floats[register] = piece.ty,
                Place::ResultRegister => has_result_register = true,
                Place::Stack(_) => {}
            }
        }
        self.cursor.func.signature =
            Signature { params: Vec::new(), returns: self.returned_registers(plan), call_conv: convention };
        Incoming {
            result_register: has_result_register
                .then(|| self.declare_register(types::I64, ArgumentPurpose::StructReturn)),
            integers: integers.into_iter().map(|ty| self.declare_register(ty, ArgumentPurpose::Normal)).collect(),
            floats: floats.into_iter().map(|ty| self.declare_register(ty, ArgumentPurpose::Normal)).collect(),
        }
    }

    fn declare_register(&mut self, ty: ir::Type, purpose: ArgumentPurpose) -> Value {
        self.cursor.func.signature.params.push(AbiParam::special(ty, purpose));
        let entry = self.cursor.current_block().expect("the entry block has been entered");
        self.add_parameter(entry, ty)
    }

    /// The address of the argument that the caller has put at this `offset` on the stack.
    pub(super) fn stack_argument(&mut self, offset: u64) -> Value {
        let frame = self.ins().get_frame_pointer(types::I64);
        self.offset_by(frame, ARGUMENTS_ABOVE_FRAME_POINTER + offset as i64)
    }

    /// Ends the block with a return of the result that has these `parts`.
    pub(crate) fn leave_function(&mut self, entry: &Entry, parts: &[Value]) -> Fallible<()> {
        let mut returned = Vec::new();
        if let Some(slot) = entry.result_address {
            let slot = self.slot_address(slot);
            let address = self.load_part(types::I64, Address::of(slot));
            if let Some(result) = entry.result.filter(|_| entry.plan.returns_in_memory) {
                self.store(result.ty, parts, Address::of(address))?;
            }
            if self.architecture() == Architecture::X86_64 {
                returned.push(address);
            }
        } else if let Some(result) = &entry.result {
            self.push_pieces(result, parts, &mut returned)?;
        }
        self.ins().return_(&returned);
        Ok(())
    }
}
