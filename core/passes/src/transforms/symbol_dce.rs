//! `--symbol-dce`: erasing the symbols that nothing live refers to.
//!
//! This is a mark and sweep. The walk from the root does not enter a symbol that could be discarded. Such a symbol is
//! entered only once a reference to it has been met, so symbols that refer only to each other are never marked. Each op
//! is visited once. A live symbol keeps the others of its [link group](crate::LinkedSymbol::link_group) alive.

use isogloss_ir::symbols::{Symbol, SymbolTable, SymbolTables, Visibility};
use isogloss_ir::{Op, OpId, SymbolRef, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{LinkedSymbolOp, Run, pass};

pass! {
    /// Erases the symbols that nothing live refers to, unless they are public and their linkage keeps them.
    pub struct SymbolDce("symbol-dce", SymbolTables, symbol_dce);
    statistics {
        /// Symbols erased.
        ERASED = "num-dce'd",
    }
}

fn symbol_dce(_: &SymbolDce, run: &mut Run<'_>) -> Verdict {
    let erased = erase_dead_symbols(run, |_| true);
    run.count(SymbolDce::ERASED, erased);
    Ok(())
}

/// Erases the dead symbols in the root that `may_erase` picks, and returns how many.
pub(super) fn erase_dead_symbols(run: &mut Run<'_>, may_erase: impl Fn(Op<'_>) -> bool) -> usize {
    let root = run.root();
    let is_discardable = |op: Op<'_>| is_internal_symbol(op, run.is_nested()) && may_erase(op);
    let mut symbols = LiveSymbols {
        tables: SymbolTables::new(),
        live: FxHashSet::default(),
        pending: Vec::new(),
        groups: FxHashMap::default(),
    };
    let mut candidates: Vec<OpId> = Vec::new();
    let mut next = Some(root);
    while let Some(start) = next {
        let mut walk = start.walk();
        while let Some(op) = walk.next() {
            if op != start && is_discardable(op) {
                candidates.push(op.id());
                symbols.join_group(op);
                walk.skip_regions();
            } else {
                symbols.keep_group(op);
                op.visit_symbol_refs(|symbol| symbols.follow(op, symbol));
            }
        }
        // A marked symbol that could not be discarded is walked as part of what holds it.
        next = std::iter::from_fn(|| symbols.pending.pop()).find(|&op| is_discardable(op));
    }
    let live = symbols.live;
    candidates.retain(|op| !live.contains(op));
    let mut erased = 0;
    for op in candidates {
        // This is refused if something outside uses a value that is defined inside. The symbol then stays.
        if run.erase_op(op).is_ok() {
            erased += 1;
        }
    }
    erased
}

/// Whether `op` is a symbol that is needed only if something in the root refers to it. `root_is_nested` says that there
/// are ops around the root which this run cannot see.
fn is_internal_symbol(op: Op<'_>, root_is_nested: bool) -> bool {
    let is_symbol = op.has_trait::<Symbol>() && op.symbol_name().is_some();
    if !is_symbol || op.is_used() || !op.parent().is_some_and(Op::has_trait::<SymbolTable>) {
        return false;
    }
    match op.visibility() {
        _ if op.cast::<LinkedSymbolOp>().is_some_and(|symbol| symbol.is_discardable()) => true,
        Visibility::Private => true,
        // From outside, it can be reached only by a path of names through all the tables around it.
        Visibility::Nested => {
            let blocks_path =
                |table: Op<'_>| table.symbol_name().is_none() || table.visibility() == Visibility::Private;
            !root_is_nested || op.ancestors().any(blocks_path)
        }
        _ => false,
    }
}

struct LiveSymbols<'a> {
    tables: SymbolTables<'a>,
    live: FxHashSet<OpId>,
    pending: Vec<Op<'a>>,
    /// The members of each link group that could be discarded, by table and name; `None` once the group is live.
    groups: FxHashMap<(OpId, &'a SymbolRef), Option<Vec<Op<'a>>>>,
}

fn group_of<'a>(symbol: Op<'a>) -> Option<(OpId, &'a SymbolRef)> {
    Some((symbol.parent()?.id(), symbol.cast::<LinkedSymbolOp>()?.link_group()?))
}

impl<'a> LiveSymbols<'a> {
    /// Notes that `symbol` is live if its link group is, now or later.
    fn join_group(&mut self, symbol: Op<'a>) {
        let Some(group) = group_of(symbol) else { return };
        match self.groups.entry(group).or_insert_with(|| Some(Vec::new())) {
            Some(members) => members.push(symbol),
            None => self.mark(symbol),
        }
    }

    /// Marks the link group of `op`, which is live.
    fn keep_group(&mut self, op: Op<'a>) {
        let Some(group) = group_of(op) else { return };
        for member in self.groups.insert(group, None).flatten().unwrap_or_default() {
            self.mark(member);
        }
    }

    /// Marks all that `symbol` may mean in `user`. An unregistered op around it may or may not be a symbol table, and
    /// an attribute of a table may name one of its own symbols.
    fn follow(&mut self, user: Op<'a>, symbol: &SymbolRef) {
        let outer = user.ancestors().find(|op| op.has_trait::<SymbolTable>());
        let own = Some(user).filter(|user| user.has_trait::<SymbolTable>());
        for mut table in [outer, own].into_iter().flatten() {
            for name in std::iter::once(symbol.root()).chain(symbol.nested()) {
                let Some(found) = self.tables.lookup(table, name) else { break };
                self.mark(found);
                table = found;
            }
        }
        if let Some(found) = self.tables.resolve(user, symbol) {
            self.mark(found);
        }
    }

    /// A live symbol keeps alive the symbols that hold it.
    fn mark(&mut self, symbol: Op<'a>) {
        let unmarked = std::iter::once(symbol).chain(symbol.ancestors()).take_while(|op| self.live.insert(op.id()));
        self.pending.extend(unmarked);
    }
}
