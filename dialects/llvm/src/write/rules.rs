//! Those of LLVM's [rules](crate::rules) that concern more than one op.

use isogloss_ir::{Block, Dominance, Op, Region, SymbolRef, Value};
use rustc_hash::FxHashSet;

use super::Writer;
use crate::ops::{self, constant_of, first_instruction};
use crate::rules::{self, is_abstract, is_declaration};

/// What an op does wrong, in words that can follow its name.
type Fault = Option<&'static str>;

fn pad(pad: Op<'_>) -> Fault {
    let block = pad.block()?;
    let is_first = !block.is_entry() && first_instruction(block) == Some(pad);
    let is_unwound_to = || block.incoming().all(|edge| edge.op().is::<ops::Invoke>() && edge.position() == 1);
    (!is_first || !is_unwound_to()).then_some("must start a block that only the unwinding of an invoke leads to")
}

/// The first use of the result of `invoke` that a path can reach on which the call did not return.
fn early_use<'a>(invoke: ops::Invoke<'a>, dominance: &Dominance) -> Option<Op<'a>> {
    let is_debug =
        |op: Op<'_>| op.is::<ops::DebugRecord>() || op.is::<ops::MetadataValue>() || op.is::<ops::DebugTag>();
    let next = invoke.normal_target();
    let is_after =
        |block: Block<'a>| block == next || !dominance.is_reachable(block) || dominance.block_dominates(next, block);
    let is_only_way = std::cell::LazyCell::new(|| {
        next.incoming().all(|edge| edge.op() == *invoke || edge.op().block().is_some_and(is_after))
    });
    let is_early = |user: Op<'a>| {
        user.block().is_some_and(|block| !(is_after(block) && *is_only_way) && dominance.is_reachable(block))
    };
    invoke.returned().into_iter().flat_map(Value::users).find(|&user| !is_debug(user) && is_early(user))
}

impl<'a> Writer<'a> {
    fn report(&mut self, op: Op<'a>, fault: Fault) {
        if let Some(fault) = fault {
            if self.op != op {
                self.enter(op);
            }
            self.fail(fault);
        }
    }

    pub(super) fn check_symbol(&mut self, op: Op<'a>) {
        self.errors.record(rules::symbol(op));
        let fault = op.cast().and_then(|ifunc| self.resolver(ifunc)).or_else(|| self.aliasee(op.cast()?));
        self.report(op, fault);
    }

    fn resolver(&self, ifunc: ops::IFunc<'a>) -> Fault {
        let found = *self.symbols.get(ifunc.resolver().root())?;
        let is_defined = found.is::<ops::Alias>() || (found.is::<ops::Func>() && !is_declaration(found));
        (!is_defined).then_some("needs a function with a body as its resolver")
    }

    /// Follows aliases of plain symbols, each only once for the whole module.
    fn aliasee(&mut self, start: ops::Alias<'a>) -> Fault {
        let mut alias = start;
        loop {
            if let Some(&first) = self.followed_aliases.get(&alias.id()) {
                return (first == start.id()).then_some("leads to a cycle of aliases");
            }
            self.followed_aliases.insert(alias.id(), start.id());
            let found = *self.symbols.get(constant_of(alias.aliasee()?)?.get::<SymbolRef>()?.root())?;
            match found.cast() {
                Some(next) => alias = next,
                None => return is_declaration(found).then_some("must lead to a definition"),
            }
        }
    }

    pub(super) fn check_instruction(&mut self, op: Op<'a>) {
        self.errors.record(rules::instruction(op));
        self.report(op, op.is::<ops::LandingPad>().then(|| pad(op)).flatten());
    }

    pub(super) fn check_body(&mut self, body: Region<'a>) {
        let (dominance, mut tags, mut is_sound) = (Dominance::new(), FxHashSet::default(), true);
        for block in body.blocks() {
            let Some(last) = block.last_op() else { continue };
            if !block.is_entry() && block.arguments().types().any(is_abstract) {
                self.report(last, Some("ends a block that takes a token or metadata, which no phi can give"));
            }
            for (position, tag) in block.ops().filter_map(Op::cast::<ops::BlockTag>).enumerate() {
                let is_wrong = block.is_entry() || position > 0 || !tags.insert(tag.tag().id());
                self.report(*tag, is_wrong.then_some("needs a block and a number of its own, and not the first block"));
            }
            for note in block.ops().map_while(Op::cast::<ops::Phi>) {
                self.errors.record(rules::instruction(*note));
            }
            if let Some(user) = last.cast().filter(|_| is_sound).and_then(|invoke| early_use(invoke, &dominance)) {
                self.report(user, Some("uses the result of an invoke where that may not have returned"));
                is_sound = false;
            }
        }
    }
}
