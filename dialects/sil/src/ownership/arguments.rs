//! The ownership of block arguments, and the memory that a function gets from its caller.
//!
//! The checker tracks memory only within one function. So an address parameter is declared as memory of the function's
//! own, which is initialised on entry if the caller passes a value in it, and is moved out of at each exit if the
//! caller expects a value in it.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, Op, Value};
use isogloss_lifetime::{Access, Declaration, Ownership};

use super::FunctionRules;
use crate::ops::{Argument, Return, ReturnBorrow, ThrowAddr};
use crate::types::Convention;
use crate::{Triviality, attributes};

/// The checker's counterpart of an ownership that is written in the IR.
pub(super) fn from_attribute(ownership: attributes::Ownership) -> Ownership {
    match ownership {
        attributes::Ownership::None => Ownership::None,
        attributes::Ownership::Unowned => Ownership::Unowned,
        attributes::Ownership::Owned => Ownership::Owned,
        attributes::Ownership::Guaranteed => Ownership::Guaranteed,
    }
}

/// The ownership that a value of a nontrivial type has for the side that receives it by `convention`.
pub(super) fn from_convention(convention: Convention) -> Ownership {
    match convention {
        Convention::Owned | Convention::Autoreleased => Ownership::Owned,
        Convention::Guaranteed => Ownership::Guaranteed,
        _ if convention.is_indirect() => Ownership::None,
        _ => Ownership::Unowned,
    }
}

/// Whether `convention` passes memory that is initialised when it is received and when it is given back.
pub(super) fn stays_initialized(convention: Convention) -> bool {
    matches!(convention, Convention::Inout | Convention::InGuaranteed)
}

/// The `sil.argument` ops at the start of `block`, which state the ownership of its arguments.
pub(super) fn ownership_marks(block: Block<'_>) -> impl Iterator<Item = Argument<'_>> {
    block.ops().map_while(Op::cast)
}

/// Declares the arguments of `block`.
pub(super) fn declare<'a>(function: &FunctionRules<'a>, block: Block<'a>, effects: &mut Declaration<'a>) {
    if function.op.body().entry() == Some(block) {
        for (value, convention) in function.parameters() {
            function.declare_received(effects, value, convention);
        }
    } else if block.incoming().any(|edge| edge.op().is::<BranchOp>()) {
        // The arguments that any other terminator gives, such as a `switch_enum`, are declared by its rule.
        for value in block.arguments() {
            function.define_by_type(effects, value, Ownership::Owned);
        }
    }
    // A mark overrides those defaults.
    for mark in ownership_marks(block) {
        let mut ownership = from_attribute(mark.ownership());
        // A trivial value can be borrowed too, and that borrow can be passed to a block, so `guaranteed` is kept.
        if ownership != Ownership::Guaranteed && function.triviality(mark.value().ty()) == Triviality::Trivial {
            ownership = Ownership::None;
        }
        effects.define(mark.value(), ownership);
    }
}

impl<'a> FunctionRules<'a> {
    /// The arguments of the entry block, with their conventions.
    pub(super) fn parameters(&self) -> impl Iterator<Item = (Value<'a>, Convention)> {
        let values = self.op.body().entry().into_iter().flat_map(Block::arguments);
        values.zip(self.signature.arguments().map(|slot| slot.convention()))
    }

    /// Declares `value`, which the function receives as an argument or from a coroutine that yields it.
    pub(super) fn declare_received(&self, effects: &mut Declaration<'a>, value: Value<'a>, convention: Convention) {
        self.define_by_type(effects, value, from_convention(convention));
        if !self.is_ossa {
            return;
        }
        if convention == Convention::In || stays_initialized(convention) {
            effects.memory(value).access(value, Access::Initialize);
        } else if convention == Convention::Out {
            effects.memory(value).access(value, Access::Mention);
        }
    }

    /// Declares that the terminator `exit` moves out of each address in which the caller expects a value.
    pub(super) fn declare_memory_at_exit(&self, exit: Op<'a>, effects: &mut Declaration<'a>) {
        // The arguments start with the indirect results. An `out` argument after those is the indirect error.
        let indirect_results = self.signature.indirect_result_count();
        for (position, (address, convention)) in self.parameters().enumerate() {
            let caller_expects_value = match convention {
                Convention::Out if position < indirect_results => exit.is::<Return>() || exit.is::<ReturnBorrow>(),
                Convention::Out => exit.is::<ThrowAddr>(),
                other => stays_initialized(other),
            };
            if caller_expects_value {
                effects.access(address, Access::Take);
            }
        }
    }
}
