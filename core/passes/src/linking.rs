//! What a linker does with a symbol.

use isogloss_ir::{Op, OpId, SymbolRef, interface};
use rustc_hash::{FxHashMap, FxHashSet};

/// A symbol whose linkage says more than its [visibility](isogloss_ir::Op::visibility) does.
#[interface]
pub trait LinkedSymbol<'a> {
    /// Whether nothing outside its symbol table can refer to it.
    fn is_local(&self) -> bool;

    /// Whether it may be erased if nothing here refers to it: it is local, or each user brings a copy.
    fn is_discardable(&self) -> bool {
        self.is_local()
    }

    /// Whether a call is sure to run this very body. If the linker may pick a copy that was optimised in another way,
    /// the body can be inlined, but nothing may be concluded from it.
    fn has_exact_body(&self) -> bool {
        true
    }

    /// The name of a group of symbols that must be kept or erased together.
    fn link_group(&self) -> Option<&'a SymbolRef> {
        None
    }
}

/// An op that lets the loader replace definitions in its symbol table, though their own linkage does not say so.
#[interface]
pub trait Preemption<'a> {
    /// Whether the definition in another library may take the place of `symbol`, which stands beside this op.
    fn may_preempt(&self, symbol: Op<'a>) -> bool;
}

/// Those of `symbols` that a [`Preemption`] beside them picks. Each table is searched once.
pub(crate) fn preemptible<'a>(symbols: impl Iterator<Item = Op<'a>>) -> FxHashSet<OpId> {
    let mut rules_by_table: FxHashMap<OpId, Vec<PreemptionOp<'a>>> = FxHashMap::default();
    let mut found = FxHashSet::default();
    for symbol in symbols {
        let Some(table) = symbol.parent() else { continue };
        let rules = rules_by_table.entry(table.id()).or_insert_with(|| table.children().filter_map(Op::cast).collect());
        if rules.iter().any(|rule| rule.may_preempt(symbol)) {
            found.insert(symbol.id());
        }
    }
    found
}
