//! Exceptions of the Itanium ABI, which C++ and Rust use: `invoke`, `landingpad` and `resume`.
//!
//! A call that may throw has a second edge, on which the unwinder passes the exception and its selector. What each landing
//! pad catches is collected here, and becomes [a table](crate::tables) for the function's personality routine.

use cranelift_codegen::ir::types;
use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Block, Op, Value};
use isogloss_llvm::ops::{self, evaluate_constant};
use isogloss_llvm::types::{ArrayType, pointer};

use super::Translator;
use crate::data::is_blank;
use crate::emit::{Continuation, Parts, Sign, Unwind};
use crate::shape::Scalar;
use crate::tables::{Clause, Pad};
use crate::unsupported::{Fallible, refuse};

/// The landing pad that `block` starts with. Ops that make no code may come before it.
pub(super) fn landing_pad_of(block: Block<'_>) -> Option<ops::LandingPad<'_>> {
    let is_unwind_edge = |edge: isogloss_ir::Edge<'_>| edge.position() == 1 && edge.op().is::<ops::Invoke>();
    // Looking at one edge is quick. If that is of the wrong kind, it is the landing pad that gets the error.
    block.incoming().next().filter(|&edge| is_unwind_edge(edge))?;
    block.ops().find_map(Op::cast)
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn invoke(&mut self, op: ops::Invoke<'a>) -> Fallible<()> {
        let target = op.unwind_target();
        let Some(pad) = landing_pad_of(target) else {
            refuse!(
                "it must unwind to a block with a `landingpad` that nothing else leads to; funclets are not supported"
            )
        };
        if op.use_before_return(&self.dominance).is_some() {
            refuse!("its result is used where the call may not have returned");
        }
        let (block, arguments) = (self.block_for(target)?, self.get_all(op.unwind_arguments())?);
        let number = match self.pads.get(&target.id()) {
            Some(&known) => known,
            None => self.describe_pad(pad)?,
        };
        self.pads.insert(target.id(), number);
        self.call_site(*op, op.convention(), Continuation::Catch(Unwind { block, arguments, pad: number }))?;
        self.jump_to(op.normal_target(), op.normal_arguments())
    }

    /// Adds what `pad` catches to the function's table, and returns its number there.
    fn describe_pad(&mut self, pad: ops::LandingPad<'a>) -> Fallible<usize> {
        let Some(personality) = self.function.personality() else {
            refuse!("its function needs a symbol as its personality")
        };
        self.exceptions.personality = Some(self.surroundings.symbols.find(personality)?.id);
        let mut clauses = Vec::new();
        for clause in pad.clauses() {
            let Some(constant) = evaluate_constant(clause) else {
                refuse!("a clause of its landing pad is not constant")
            };
            let Some(filter) = clause.ty().get::<ArrayType>() else {
                clauses.push(Clause::Catch(self.type_id(&constant)?));
                continue;
            };
            let allowed = match constant.get::<Array>() {
                Some(members) => members.iter().map(|member| self.type_id(member)).collect::<Fallible<_>>()?,
                None if is_blank(&constant) && filter.length() == 0 => Vec::new(),
                None => vec![self.type_id(&constant)?],
            };
            clauses.push(Clause::Filter(allowed));
        }
        self.exceptions.pads.push(Pad { clauses, is_cleanup: pad.cleanup() });
        Ok(self.exceptions.pads.len() - 1)
    }

    /// The selector for the type that the constant `address` describes. Null stands for all types.
    fn type_id(&mut self, address: &Attribute) -> Fallible<usize> {
        let sum = self.evaluator().scalar(pointer(0), address)?;
        if sum.number != 0 || sum.base.is_some() {
            refuse!("the type of an exception must be a symbol or null");
        }
        Ok(self.exceptions.type_id(sum.symbol.map(|symbol| symbol.id)))
    }

    /// `llvm.eh.typeid.for`.
    pub(super) fn selector_for(&mut self, type_info: Value<'a>, result: Value<'a>) -> Fallible<()> {
        let Some(constant) = evaluate_constant(type_info) else { refuse!("its operand is not constant") };
        let id = self.type_id(&constant)?;
        let selector = self.emit.constant(types::I32, id as u128);
        self.set_scalar(result, selector)
    }

    pub(super) fn landing_pad(&mut self, op: ops::LandingPad<'a>) -> Fallible<()> {
        let Some(block) = op.block().filter(|&block| landing_pad_of(block).is_some()) else {
            refuse!("only the unwinding of an invoke may lead to it")
        };
        let translated = self.block_for(block)?;
        let &[.., exception, selector] = self.emit.parameters(translated) else {
            unreachable!("a pad has two parameters")
        };
        let selector = self.emit.resize(selector, 64, 32, Sign::Unsigned);
        self.set(op.result(), Parts::from_slice(&[exception, selector]))
    }

    pub(super) fn resume(&mut self, op: ops::Resume<'a>) -> Fallible<()> {
        let parts = self.get(op.operand(0))?;
        let Some(&exception) = parts.first().filter(|&&part| self.emit.type_of(part) == types::I64) else {
            refuse!("its operand must start with the address of the exception")
        };
        self.free_dynamic_slots()?;
        self.emit.call_library_for_effect("_Unwind_Resume", &[(Scalar::POINTER, exception)])?;
        self.emit.trap();
        Ok(())
    }
}
