//! Calls.

use cranelift_codegen::ir::{
    self, AbiParam, ArgumentPurpose, Block, BlockArg, ExceptionTableData, ExceptionTableItem, ExceptionTag,
    InstBuilder, Signature, Value, types,
};
use cranelift_codegen::isa::CallConv;
use isogloss_ir::Type;

use super::{Address, Emitter, Parts, Sign};
use crate::abi::{Place, Plan, Prototype, Role, STACK_ALIGNMENT, integer_registers};
use crate::code::Reference;
use crate::shape::Scalar;
use crate::stubs::CallStub;
use crate::target::Architecture;
use crate::unsupported::Fallible;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Callee {
    Direct(Reference),
    Indirect(Value),
}

/// A callee as Cranelift's function knows it.
#[derive(Clone, Copy)]
enum Imported {
    Direct(ir::FuncRef),
    Indirect(Value),
}

/// Where a call goes if it throws.
pub(crate) struct Unwind {
    /// It takes the `arguments`, and then the exception and its selector as two words.
    pub(crate) block: Block,
    pub(crate) arguments: Parts,
    /// The number of the landing pad, which comes back with the call sites of the code.
    pub(crate) pad: usize,
}

/// What follows a call.
pub(crate) enum Continuation {
    /// The next instruction.
    Next,
    /// The same, unless the call throws.
    Catch(Unwind),
    /// The caller's caller. The function must have been entered with `has_tail_call`.
    Tail,
}

/// The pieces of a call, by their places. A register or word that holds nothing is `None`.
#[derive(Default)]
struct Outgoing {
    result_register: Option<Value>,
    integers: Vec<Option<Value>>,
    floats: Vec<Value>,
    words: Vec<Option<Value>>,
}

impl Emitter<'_> {
    pub(crate) fn plan(&mut self, prototype: &Prototype) -> Fallible<Plan> {
        Plan::new(prototype, self.architecture(), self.shapes)
    }

    /// Calls a function of the C library or the runtime library.
    pub(crate) fn call_library(
        &mut self,
        name: &'static str,
        arguments: &[(Scalar, Value)],
        result: Scalar,
    ) -> Fallible<Value> {
        Ok(self.call_with_scalars(name, arguments, Some(result))?[0])
    }

    pub(crate) fn call_library_for_effect(
        &mut self,
        name: &'static str,
        arguments: &[(Scalar, Value)],
    ) -> Fallible<()> {
        self.call_with_scalars(name, arguments, None).map(drop)
    }

    fn call_with_scalars(
        &mut self,
        name: &'static str,
        arguments: &[(Scalar, Value)],
        result: Option<Scalar>,
    ) -> Fallible<Parts> {
        let type_of = |scalar| match scalar {
            Scalar::Integer(width) => Type::integer(width),
            Scalar::Float(kind) => Type::float(kind.format()),
        };
        let prototype = Prototype::plain(arguments.iter().map(|&(scalar, _)| type_of(scalar)), result.map(type_of));
        let passed: Vec<Parts> = arguments.iter().map(|&(_, value)| Parts::from_elem(value, 1)).collect();
        let plan = self.plan(&prototype)?;
        self.call(Callee::Direct(Reference::Library(name)), &prototype, &plan, &passed, Continuation::Next)
    }

    /// Calls `callee` by the `plan` of its `prototype`, and returns the parts of the result.
    pub(crate) fn call(
        &mut self,
        mut callee: Callee,
        prototype: &Prototype,
        plan: &Plan,
        arguments: &[Parts],
        continuation: Continuation,
    ) -> Fallible<Parts> {
        let result_room = match prototype.result.filter(|_| plan.returns_in_memory) {
            Some(result) => {
                let size = self.shapes.layout(result.ty)?.stride();
                Some(self.scratch_slot(size as u32))
            }
            None => None,
        };
        let mut outgoing = self.place_arguments(prototype, plan, result_room, arguments)?;
        if let Some(stub) = self.stub_for(prototype, plan) {
            // The stub finds the callee in a word after the arguments.
            let code = match callee {
                Callee::Direct(reference) => self.address_of(reference),
                Callee::Indirect(code) => code,
            };
            callee = Callee::Direct(Reference::Stub(stub));
            outgoing.words.push(Some(code));
        }
        let convention = if matches!(continuation, Continuation::Tail) { CallConv::Tail } else { CallConv::SystemV };
        let mut signature = Signature::new(convention);
        let values = self.list_arguments(outgoing, &mut signature);
        signature.returns = self.returned_registers(plan);

        let returned = self.call_instruction(callee, signature, &values, continuation);
        match (prototype.result, result_room) {
            (Some(result), Some(room)) => self.load(result.ty, Address::of(room)),
            (Some(result), None) if convention != CallConv::Tail => {
                self.take_pieces(result.ty, &mut returned.into_iter())
            }
            _ => Ok(Parts::new()),
        }
    }

    /// The stub that a call must go through, if it needs something that Cranelift cannot do.
    fn stub_for(&self, prototype: &Prototype, plan: &Plan) -> Option<CallStub> {
        let stack_size = plan.stack_size as u32;
        if plan.stack_alignment > STACK_ALIGNMENT {
            return Some(CallStub::Realigning { stack_size, alignment: plan.stack_alignment as u32 });
        }
        let counts_registers = prototype.is_variadic && self.architecture() == Architecture::X86_64;
        counts_registers.then_some(CallStub::Variadic { stack_size })
    }

    /// What a function of this `plan` returns, to Cranelift.
    pub(super) fn returned_registers(&self, plan: &Plan) -> Vec<AbiParam> {
        // On x86-64, a function that is given the address of its result returns that.
        if plan.result_address.is_some() && self.architecture() == Architecture::X86_64 {
            return vec![AbiParam::new(types::I64)];
        }
        plan.results.iter().map(|&ty| AbiParam::new(ty)).collect()
    }

    fn place_arguments(
        &mut self,
        prototype: &Prototype,
        plan: &Plan,
        result_room: Option<Value>,
        arguments: &[Parts],
    ) -> Fallible<Outgoing> {
        let mut outgoing = Outgoing { words: vec![None; plan.stack_size as usize / 8], ..Outgoing::default() };
        let mut places = plan.pieces.iter().map(|piece| piece.place);
        let mut pieces = Vec::from_iter(result_room);
        for (parameter, parts) in prototype.parameters.iter().zip(arguments) {
            let Role::Copied { size, .. } = parameter.role else {
                self.push_pieces(parameter, parts, &mut pieces)?;
                continue;
            };
            for (piece, place) in pieces.drain(..).zip(&mut places) {
                self.place(piece, place, &mut outgoing);
            }
            let Some(Place::Stack(start)) = places.next() else { unreachable!("a copy is always on the stack") };
            for offset in (0..size as u32).step_by(8) {
                let bytes = Scalar::Integer(8 * (size as u32 - offset).min(8));
                let word = self.load_scalar(bytes, Address::of(parts[0]).plus(offset as i32));
                self.place(word, Place::Stack(start + offset), &mut outgoing);
            }
        }
        for (piece, place) in pieces.into_iter().zip(places) {
            self.place(piece, place, &mut outgoing);
        }
        Ok(outgoing)
    }

    fn place(&mut self, piece: Value, place: Place, outgoing: &mut Outgoing) {
        match place {
            Place::ResultRegister => outgoing.result_register = Some(piece),
            Place::Float(_) => outgoing.floats.push(piece),
            Place::Integer(register) => {
                outgoing.integers.resize(register, None);
                outgoing.integers.push(Some(piece));
            }
            Place::Stack(offset) if self.type_of(piece).is_vector() => {
                let halves = self.reinterpret(piece, types::I64X2);
                for half in 0..2 {
                    outgoing.words[offset as usize / 8 + half] = Some(self.ins().extractlane(halves, half as u8));
                }
            }
            Place::Stack(offset) => {
                // The floats of a block may share a word.
                let bits = self.reinterpret(piece, self.type_of(piece).as_int());
                let word = self.resize_part(bits, types::I64, Sign::Unsigned);
                let word = self.shift_left_by(word, offset % 8 * 8);
                let shared = &mut outgoing.words[offset as usize / 8];
                *shared = Some(shared.map_or(word, |earlier| self.ins().bor(earlier, word)));
            }
        }
    }

    /// Lists the arguments so that Cranelift puts each in its place: words go to the stack once the registers are full.
    fn list_arguments(&mut self, mut outgoing: Outgoing, signature: &mut Signature) -> Vec<Value> {
        let mut values = Vec::from_iter(outgoing.result_register);
        if !outgoing.words.is_empty() {
            outgoing.integers.resize(integer_registers(self.architecture()), None);
        }
        for piece in outgoing.integers.into_iter().chain(outgoing.words) {
            values.push(piece.unwrap_or_else(|| self.word(0)));
        }
        values.extend(outgoing.floats);
        signature.params.extend(values.iter().map(|&value| AbiParam::new(self.type_of(value))));
        if outgoing.result_register.is_some() {
            signature.params[0].purpose = ArgumentPurpose::StructReturn;
        }
        values
    }

    /// Emits the call, and returns the registers that it gives.
    fn call_instruction(
        &mut self,
        callee: Callee,
        signature: Signature,
        values: &[Value],
        continuation: Continuation,
    ) -> Parts {
        let function = &mut *self.cursor.func;
        let signature =
            *self.signatures.entry(signature).or_insert_with_key(|new| function.import_signature(new.clone()));
        let callee = match callee {
            Callee::Direct(reference) => {
                // The linker leads a call of code that is far away through a stub.
                let name = self.name_of(reference);
                Imported::Direct(self.cursor.func.import_function(ir::ExtFuncData {
                    name,
                    signature,
                    colocated: true,
                    patchable: false,
                }))
            }
            Callee::Indirect(code) => Imported::Indirect(code),
        };
        let call = match (continuation, callee) {
            (Continuation::Next, Imported::Direct(direct)) => self.ins().call(direct, values),
            (Continuation::Next, Imported::Indirect(code)) => self.ins().call_indirect(signature, code, values),
            (Continuation::Tail, Imported::Direct(direct)) => self.ins().return_call(direct, values),
            (Continuation::Tail, Imported::Indirect(code)) => self.ins().return_call_indirect(signature, code, values),
            (Continuation::Catch(unwind), _) => {
                let returned = self.new_block();
                let table = self.exception_table(signature, returned, &unwind);
                match callee {
                    Imported::Direct(direct) => self.ins().try_call(direct, values, table),
                    Imported::Indirect(code) => self.ins().try_call_indirect(code, values, table),
                };
                self.enter(returned);
                return self.parameters(returned).into();
            }
        };
        self.cursor.func.dfg.inst_results(call).into()
    }

    /// The two edges of a call that may throw. The block `returned` gets the results as its parameters.
    fn exception_table(&mut self, signature: ir::SigRef, returned: Block, unwind: &Unwind) -> ir::ExceptionTable {
        let graph = &mut self.cursor.func.dfg;
        let mut results = Vec::new();
        for (position, result) in (0..).zip(graph.signatures[signature].returns.clone()) {
            graph.append_block_param(returned, result.value_type);
            results.push(BlockArg::TryCallRet(position));
        }
        let mut thrown = super::block_arguments(&unwind.arguments);
        thrown.extend([BlockArg::TryCallExn(0), BlockArg::TryCallExn(1)]);
        let handler =
            ExceptionTableItem::Tag(ExceptionTag::from_u32(unwind.pad as u32), graph.block_call(unwind.block, &thrown));
        let table = ExceptionTableData::new(signature, graph.block_call(returned, &results), [handler]);
        graph.exception_tables.push(table)
    }
}
