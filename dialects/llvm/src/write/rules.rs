//! Those of LLVM's [rules](crate::rules) that concern more than one op.

use isogloss_ir::{Dominance, Op, Region, SymbolRef};
use rustc_hash::FxHashSet;

use super::Writer;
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
                && let Some(invoke) = terminator.cast::<ops::Invoke>()
                && let Some(user) = invoke.use_before_return(&dominance)
            {
                self.report(user, "uses the result of an invoke where that may not have returned");
                has_early_use = true;
            }
        }
    }
}
