//! Calling a function whose result may have any type, and printing that result.
//!
//! A small compiled function calls it and stores the result in memory, where Rust can read it.

use std::fmt::Write;

use isogloss_ir::layout::DataLayout;
use isogloss_ir::{BitInt, Diagnostic, Float, Op, Type};
use isogloss_llvm::ops::Func;
use isogloss_llvm::types::pointer;

use crate::abi::Prototype;
use crate::assemble::Assembler;
use crate::code::{Backend, Code, Reference, Workspace};
use crate::data::Data;
use crate::emit::{Address, Callee, Continuation, Emitter};
use crate::image::{Binding, SymbolId};
use crate::shape::{Member, Scalar, Shapes};
use crate::symbols::is_defined;
use crate::target::Freedom;
use crate::translate::prototype_of;
use crate::unsupported::{Fallible, Unsupported};

/// A function that takes no arguments.
pub(super) struct Entry<'a> {
    function: Func<'a>,
    /// The scalars and vectors of its result.
    members: Vec<Member>,
    pub(super) result_size: usize,
}

impl<'a> Entry<'a> {
    pub(super) fn find(module: Op<'a>, name: &str) -> Result<Self, Diagnostic> {
        let name = name.strip_prefix('@').unwrap_or(name);
        let Some(op) =
            module.children().find(|op| op.symbol_name().is_some_and(|own| own.as_bytes() == name.as_bytes()))
        else {
            return Err(module.error(format_args!("has no function {name:?}")));
        };
        let function: Func<'a> = match op.cast() {
            Some(function) if is_defined(op) => function,
            _ if op.name().dialect() != "llvm" => return Err(Unsupported::op(op).at(op)),
            _ => return Err(op.error("cannot be run, since it is no function with a body")),
        };
        if !function.signature().inputs().is_empty() {
            return Err(op.error("cannot be run, since it takes arguments"));
        }
        let mut entry = Self { function, members: Vec::new(), result_size: 0 };
        if let Some(result) = function.signature().returned() {
            entry.describe(result, Shapes::new(&DataLayout::of(module)?.or_natural())).map_err(|why| why.at(op))?;
        }
        Ok(entry)
    }

    fn describe(&mut self, result: Type, mut shapes: Shapes) -> Fallible<()> {
        self.members = shapes.of(result)?.members.clone();
        self.result_size = shapes.layout(result)?.stride() as usize;
        Ok(())
    }

    /// Adds a function that calls this one, and stores the result at the address that it is given.
    pub(super) fn add_caller(
        &self,
        assembler: &mut Assembler<'_, 'a>,
        backend: &Backend,
    ) -> Result<SymbolId, Diagnostic> {
        let callee = assembler.symbols.of(*self.function).id;
        let code = self.caller(callee, backend).map_err(|why| why.at(*self.function))?;
        let symbol = assembler.add_symbol("isogloss.run", Binding::Local, self.function.location());
        assembler.add_generated_code(symbol, code);
        Ok(symbol)
    }

    fn caller(&self, callee: SymbolId, backend: &Backend) -> Fallible<Code> {
        let mut workspace = Workspace::new(backend);
        let mut emit = Emitter::new(&mut workspace, backend);
        let (entry, arguments) = emit.enter_function(&Prototype::plain([pointer(0)], None), false)?;
        let prototype = prototype_of(self.function, emit.shapes)?;
        let plan = emit.plan(&prototype)?;
        let parts = emit.call(Callee::Direct(Reference::Symbol(callee)), &prototype, &plan, &[], Continuation::Next)?;
        if let Some(result) = prototype.result {
            emit.store(result.ty, &parts, Address::of(arguments[0][0]))?;
        }
        emit.leave_function(&entry, &[])?;
        let references = emit.finish();
        workspace.compile(backend, Freedom::AsWritten, &references)
    }

    /// The result that memory holds as `bytes`, as the interpreter prints results. Several results have become a struct, so
    /// each member of one gets a line.
    pub(super) fn print(&self, bytes: Vec<u8>) -> String {
        let data = Data { bytes, fields: Vec::new() };
        let mut text = String::new();
        for &Member { leaf, offset } in &self.members {
            let mut lanes = Vec::new();
            for index in 0..leaf.lane_count() as u64 {
                let width = leaf.lane.width();
                let bits = data.bits(8 * offset as u64 + index * u64::from(width), width);
                lanes.push(match leaf.lane {
                    Scalar::Integer(width) => BitInt::from_u128(width, bits).to_string(),
                    Scalar::Float(kind) => Float::from_bits(kind.format(), bits).to_string(),
                });
            }
            let (open, close) = if leaf.length.is_some() { ("[", "]") } else { ("", "") };
            writeln!(text, "{open}{}{close}", lanes.join(", ")).expect("a string takes any text");
        }
        text
    }
}
