//! Building blocks of Cranelift's IR: arithmetic on scalars of any width, vectors, memory, calls and switches.
//!
//! An [`Emitter`] builds one function. It knows [shapes](crate::shape) and symbols, but no op. Each file of this module adds
//! methods to it.

mod bits;
mod call;
mod convert;
mod entry;
mod float;
mod float_math;
mod integer;
mod memory;
mod pieces;
mod stack;
mod switch;
mod variadic;
mod vector;
mod words;

pub(crate) use call::{Callee, Continuation, Unwind};
use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::{self, Block, BlockArg, InstBuilder, Value, types};
pub(crate) use entry::Entry;
pub(crate) use float::FloatOp;
pub(crate) use integer::{IntegerOp, Sign};
pub(crate) use memory::Address;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
pub(crate) use stack::DynamicStack;
pub(crate) use switch::Case;

use crate::code::{Backend, Destination, Reference, Workspace};
use crate::data::truncated;
use crate::jit::{THREAD_ADDRESS, THREAD_TEMPLATE};
use crate::shape::{Scalar, Shapes};
use crate::symbols::Declared;
use crate::target::Architecture;
use crate::unsupported::Fallible;

/// The values of Cranelift that hold one value of the IR.
pub(crate) type Parts = SmallVec<[Value; 4]>;

pub(crate) struct Emitter<'e> {
    cursor: FuncCursor<'e>,
    pub(crate) shapes: &'e mut Shapes,
    pub(crate) backend: &'e Backend,
    /// By the number of their names in Cranelift's function.
    references: Vec<Reference>,
    names: FxHashMap<Reference, ir::ExternalName>,
    signatures: FxHashMap<ir::Signature, ir::SigRef>,
    /// A stack slot for values that pass through memory within one op.
    scratch: Option<ir::StackSlot>,
    /// The bytes of the slots that ops have asked for.
    frame_size: u64,
}

impl<'e> Emitter<'e> {
    /// Starts a new function in `workspace`, at its entry block.
    pub(crate) fn new(workspace: &'e mut Workspace, backend: &'e Backend) -> Self {
        workspace.context.clear();
        let mut emitter = Self {
            cursor: FuncCursor::new(&mut workspace.context.func),
            shapes: &mut workspace.shapes,
            backend,
            references: Vec::new(),
            names: FxHashMap::default(),
            signatures: FxHashMap::default(),
            scratch: None,
            frame_size: 0,
        };
        let entry = emitter.new_block();
        emitter.enter(entry);
        emitter
    }

    /// Ends the function, and returns what [`Workspace::compile`] needs.
    pub(crate) fn finish(self) -> Vec<Reference> {
        self.references
    }

    pub(crate) fn architecture(&self) -> Architecture {
        self.backend.architecture
    }

    /// Adds an instruction at the end of the current block.
    pub(crate) fn ins<'s>(&'s mut self) -> ir::InsertBuilder<'s, &'s mut FuncCursor<'e>> {
        self.cursor.ins()
    }

    pub(crate) fn type_of(&self, value: Value) -> ir::Type {
        self.cursor.func.dfg.value_type(value)
    }

    /// Marks the following instructions with a number, which comes back in the spans of the code.
    pub(crate) fn set_origin(&mut self, number: usize) {
        self.cursor.set_srcloc(ir::SourceLoc::new(number as u32));
    }

    pub(crate) fn new_block(&mut self) -> Block {
        self.cursor.func.dfg.make_block()
    }

    pub(crate) fn add_parameter(&mut self, block: Block, ty: ir::Type) -> Value {
        self.cursor.func.dfg.append_block_param(block, ty)
    }

    pub(crate) fn parameters(&self, block: Block) -> &[Value] {
        self.cursor.func.dfg.block_params(block)
    }

    /// Goes on in `block`, which is new. The current block must have its terminator.
    pub(crate) fn enter(&mut self, block: Block) {
        self.cursor.func.layout.append_block(block);
        self.cursor.goto_bottom(block);
    }

    /// Has the current block placed at the end of the function.
    pub(crate) fn mark_cold(&mut self) {
        let block = self.cursor.current_block().expect("a block has been entered");
        self.cursor.func.layout.set_cold(block);
    }

    pub(crate) fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.ins().jump(target, &block_arguments(arguments));
    }

    pub(crate) fn branch(&mut self, condition: Value, if_true: (Block, &[Value]), if_false: (Block, &[Value])) {
        self.ins().brif(condition, if_true.0, &block_arguments(if_true.1), if_false.0, &block_arguments(if_false.1));
    }

    /// Runs what `body` emits only if `condition` is not zero. The result is that of `body`, or else `otherwise`.
    pub(crate) fn when(
        &mut self,
        condition: Value,
        otherwise: &[Value],
        body: impl FnOnce(&mut Self) -> Fallible<Parts>,
    ) -> Fallible<Parts> {
        let (inside, after) = (self.new_block(), self.new_block());
        let results = otherwise.iter().map(|&value| self.add_parameter(after, self.type_of(value))).collect();
        self.branch(condition, (inside, &[]), (after, otherwise));
        self.enter(inside);
        let computed = body(self)?;
        self.jump(after, &computed);
        self.enter(after);
        Ok(results)
    }

    /// Ends the block with an instruction that stops the program.
    pub(crate) fn trap(&mut self) {
        self.ins().trap(ir::TrapCode::unwrap_user(1));
    }

    /// The part of the type `ty` that has the low bits of `bits`.
    pub(crate) fn constant(&mut self, ty: ir::Type, bits: u128) -> Value {
        match ty {
            types::F32 => self.ins().f32const(ir::immediates::Ieee32::with_bits(bits as u32)),
            types::F64 => self.ins().f64const(ir::immediates::Ieee64::with_bits(bits as u64)),
            types::I128 => {
                let (low, high) = (self.constant(types::I64, bits), self.constant(types::I64, bits >> 64));
                self.ins().iconcat(low, high)
            }
            _ if ty.is_vector() => {
                let bytes = self.cursor.func.dfg.constants.insert(bits.to_le_bytes().as_slice().into());
                self.ins().vconst(ty, bytes)
            }
            _ => self.ins().iconst(ty, truncated(bits, ty.bits()) as i64),
        }
    }

    /// An integer of the type that `model` has.
    pub(crate) fn constant_like(&mut self, model: Value, bits: u128) -> Value {
        self.constant(self.type_of(model), bits)
    }

    pub(crate) fn word(&mut self, number: i64) -> Value {
        self.ins().iconst(types::I64, number)
    }

    /// The same bits as another type of the same size.
    pub(crate) fn reinterpret(&mut self, value: Value, ty: ir::Type) -> Value {
        let from = self.type_of(value);
        if from == ty {
            value
        } else if from == types::I128 {
            let (low, high) = self.ins().isplit(value);
            let both = self.pack_chunk(Scalar::Integer(64), &[low, high]);
            self.reinterpret(both, ty)
        } else if ty == types::I128 {
            let both = self.reinterpret(value, types::I64X2);
            let (low, high) = (self.ins().extractlane(both, 0), self.ins().extractlane(both, 1));
            self.ins().iconcat(low, high)
        } else {
            self.ins().bitcast(ty, ir::MemFlagsData::new().with_endianness(ir::Endianness::Little), value)
        }
    }

    fn name_of(&mut self, reference: Reference) -> ir::ExternalName {
        if let Some(known) = self.names.get(&reference) {
            return known.clone();
        }
        let number = ir::UserExternalName::new(0, self.references.len() as u32);
        let name = ir::ExternalName::User(self.cursor.func.declare_imported_user_function(number));
        self.references.push(reference);
        self.names.insert(reference, name.clone());
        name
    }

    fn global_value(&mut self, reference: Reference, tls: bool) -> ir::GlobalValue {
        let symbol =
            ir::GlobalValueData::Symbol { name: self.name_of(reference), offset: 0.into(), colocated: false, tls };
        self.cursor.func.create_global_value(symbol)
    }

    pub(crate) fn address_of(&mut self, reference: Reference) -> Value {
        let global = self.global_value(reference, false);
        self.ins().symbol_value(types::I64, global)
    }

    /// The address of a symbol of the module. For a thread-local one, it is that of the current thread's copy.
    pub(crate) fn symbol_address(&mut self, symbol: Declared<'_>) -> Fallible<Value> {
        let reference = Reference::Symbol(symbol.id);
        if !symbol.is_thread_local {
            return Ok(self.address_of(reference));
        }
        if self.backend.destination == Destination::File {
            let global = self.global_value(reference, true);
            return Ok(self.ins().tls_value(types::I64, global));
        }
        let template = self.address_of(Reference::Library(THREAD_TEMPLATE));
        let initial = self.address_of(reference);
        self.call_library(THREAD_ADDRESS, &[(Scalar::POINTER, template), (Scalar::POINTER, initial)], Scalar::POINTER)
    }
}

fn block_arguments(values: &[Value]) -> SmallVec<[BlockArg; 8]> {
    values.iter().map(|&value| BlockArg::Value(value)).collect()
}
