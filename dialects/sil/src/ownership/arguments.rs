//! The ownership of block arguments, and the memory that a function is given.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, Op, Value};
use isogloss_lifetime::{Access, Declaration, Ownership};
use rustc_hash::FxHashMap;

use super::Function;
use crate::ops::{Argument, ThrowAddr};
use crate::types::Convention;
use crate::{Triviality, attributes};

pub(super) fn converted(ownership: attributes::Ownership) -> Ownership {
    match ownership {
        attributes::Ownership::None => Ownership::None,
        attributes::Ownership::Unowned => Ownership::Unowned,
        attributes::Ownership::Owned => Ownership::Owned,
        attributes::Ownership::Guaranteed => Ownership::Guaranteed,
    }
}

/// The ownership that the receiver of a value has, if its type is not trivial.
pub(super) fn received(convention: Convention) -> Ownership {
    match convention {
        Convention::Owned | Convention::Autoreleased => Ownership::Owned,
        Convention::Guaranteed => Ownership::Guaranteed,
        _ if convention.is_indirect() => Ownership::None,
        _ => Ownership::Unowned,
    }
}

/// Whether the receiver gets memory that holds a value, and must hand it back with one.
pub(super) fn is_lent(convention: Convention) -> bool {
    matches!(convention, Convention::Inout | Convention::InGuaranteed)
}

pub(super) fn marks(block: Block<'_>) -> impl Iterator<Item = Argument<'_>> {
    block.ops().map_while(Op::cast)
}

impl<'a> Function<'a> {
    /// The arguments of the entry block, with their conventions.
    pub(super) fn parameters(&self) -> impl Iterator<Item = (Value<'a>, Convention)> {
        let values = self.op.body().entry().into_iter().flat_map(Block::arguments);
        values.zip(self.signature.arguments().map(|slot| slot.convention()))
    }

    /// Declares `value`, which is an argument of the function or is yielded to it.
    pub(super) fn receive(&self, this: &mut Declaration<'a>, value: Value<'a>, convention: Convention) {
        self.give(this, value, received(convention));
        let is_filled = convention == Convention::In || is_lent(convention);
        if self.is_ossa && (is_filled || convention == Convention::Out) {
            this.memory(value).access(value, if is_filled { Access::Initialize } else { Access::Mention });
        }
    }

    /// Declares what `exit` leaves to the caller in memory. `has_results` tells whether it returns.
    pub(super) fn hand_back(&self, exit: Op<'a>, this: &mut Declaration<'a>, has_results: bool) {
        let result_count = self.signature.results().filter(|slot| slot.convention().is_out()).count();
        for (position, (address, convention)) in self.parameters().enumerate() {
            let is_due = match convention {
                Convention::Out if position < result_count => has_results,
                Convention::Out => exit.is::<ThrowAddr>(),
                other => is_lent(other),
            };
            if is_due {
                this.access(address, Access::Take);
            }
        }
    }
}

pub(super) fn declare<'a>(function: &Function<'a>, block: Block<'a>, this: &mut Declaration<'a>) {
    if function.op.body().entry() == Some(block) {
        function.parameters().for_each(|(value, convention)| function.receive(this, value, convention));
    } else if block.incoming().any(|edge| edge.op().is::<BranchOp>()) {
        block.arguments().for_each(|value| function.give(this, value, Ownership::Owned));
    }
    for mark in marks(block) {
        let is_trivial = function.triviality(mark.value().ty()) == Triviality::Trivial;
        let ownership = converted(mark.ownership());
        // A borrow of a trivial value is a borrow too, and may be passed on.
        this.define(
            mark.value(),
            if is_trivial && ownership != Ownership::Guaranteed { Ownership::None } else { ownership },
        );
    }
}

/// The arguments of the successors of `terminator`, each with whether it has ownership, where its mark tells.
pub(super) fn payloads(terminator: Op<'_>) -> impl Iterator<Item = (Value<'_>, Option<bool>)> {
    terminator.successors().flat_map(|block| {
        let marks: FxHashMap<_, _> = marks(block).map(|mark| (mark.value(), mark.ownership())).collect();
        block.arguments().map(move |value| (value, marks.get(&value).map(|&it| it != attributes::Ownership::None)))
    })
}
