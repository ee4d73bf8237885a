//! Those of LLVM's [rules](crate::rules) that concern more than one op.

use std::cell::LazyCell;

use isogloss_ir::{Block, Dominance, Op, Region, SymbolRef};
use rustc_hash::FxHashSet;

use super::Writer;
use crate::debug::is_debug_op;
use crate::ops::{self, constant_of, first_instruction};
use crate::rules::{self, is_declaration};
use crate::types::is_abstract;

/// Whether `pad` starts a block that only the unwinding of invokes leads to.
fn is_placed_as_landing_pad(pad: Op<'_>) -> bool {
    let Some(block) = pad.block() else { return true };
    !block.is_entry()
        && first_instruction(block) == Some(pad)
        && block.incoming().all(|edge| edge.op().is::<ops::Invoke>() && edge.position() == 1)
}

/// The first use of the result of `invoke` that can be reached on a path where the call did not return.
///
/// To the verifier the result is defined in the block of the `invoke`, so that it also dominates the landing pad. To LLVM
/// it is defined on the normal edge. That edge dominates a block if its target does, and if any other edge into the target
/// comes from a block that the target dominates.
fn use_before_return<'a>(invoke: ops::Invoke<'a>, dominance: &Dominance) -> Option<Op<'a>> {
    let target = invoke.normal_target();
    let is_dominated = |block: Block<'a>| {
        block == target || !dominance.is_reachable(block) || dominance.block_dominates(target, block)
    };
    let is_only_entry = LazyCell::new(|| {
        target.incoming().all(|edge| edge.op() == *invoke || edge.op().block().is_some_and(is_dominated))
    });
    for user in invoke.returned()?.users() {
        // Metadata may name a value anywhere.
        let is_metadata = is_debug_op(user) || user.is::<ops::MetadataValue>();
        if !is_metadata
            && let Some(block) = user.block()
            && !(is_dominated(block) && *is_only_entry)
            && dominance.is_reachable(block)
        {
            return Some(user);
        }
    }
    None
}

impl<'a> Writer<'a> {
    /// Reports an error about `op`, which need not be the op that is being written.
    fn report(&mut self, op: Op<'a>, message: &str) {
        if self.op != op {
            self.enter(op);
        }
        self.fail(message);
    }

    /// Checks an op of the top level.
    pub(super) fn check_symbol(&mut self, op: Op<'a>) {
        self.errors.record(rules::check_symbol(op));
        if let Some(alias) = op.cast() {
            self.check_aliasee(alias);
        }
    }

    /// Follows the chain of aliases from `start`. Each alias is followed only once in the whole module: to meet one
    /// that was first followed from `start` is a cycle, and any other has been checked.
    fn check_aliasee(&mut self, start: ops::Alias<'a>) {
        let mut alias = start;
        loop {
            if let Some(&first) = self.followed_aliases.get(&alias.id()) {
                if first == start.id() {
                    self.report(*start, "leads to a cycle of aliases");
                }
                return;
            }
            self.followed_aliases.insert(alias.id(), start.id());
            let Some(aliasee) = self.aliased_symbol(alias) else { return };
            if is_declaration(aliasee) {
                self.report(*start, "must lead to a definition");
            }
            let Some(next) = aliasee.cast() else { return };
            alias = next;
        }
    }

    /// The symbol that `alias` stands for, unless that is an expression.
    fn aliased_symbol(&self, alias: ops::Alias<'a>) -> Option<Op<'a>> {
        let address = constant_of(alias.aliasee()?)?;
        self.symbols.get(address.get::<SymbolRef>()?.root()).copied()
    }

    pub(super) fn check_instruction(&mut self, op: Op<'a>) {
        self.errors.record(rules::check_instruction(op));
        if op.is::<ops::LandingPad>() && !is_placed_as_landing_pad(op) {
            self.report(op, "must start a block that only the unwinding of an invoke leads to");
        }
    }

    /// Checks what is no instruction: the arguments and tags of blocks, and where the results of invokes are used.
    pub(super) fn check_body(&mut self, body: Region<'a>) {
        let dominance = Dominance::new();
        let mut tags = FxHashSet::default();
        // Only the first early use is reported, since one misplaced edge can cause very many.
        let mut has_early_use = false;
        for block in body.blocks() {
            let Some(terminator) = block.last_op() else { continue };
            if !block.is_entry() && block.arguments().types().any(is_abstract) {
                self.report(terminator, "ends a block that takes a token or metadata, which no phi can give");
            }
            for (position, tag) in block.ops().filter_map(Op::cast::<ops::BlockTag>).enumerate() {
                if block.is_entry() || position > 0 || !tags.insert(tag.tag().id()) {
                    self.report(*tag, "needs a block and a number of its own, and not the first block");
                }
            }
            for phi in block.ops().map_while(Op::cast::<ops::Phi>) {
                self.errors.record(rules::check_instruction(*phi));
            }
            if !has_early_use
                && let Some(invoke) = terminator.cast()
                && let Some(user) = use_before_return(invoke, &dominance)
            {
                self.report(user, "uses the result of an invoke where that may not have returned");
                has_early_use = true;
            }
        }
    }
}
