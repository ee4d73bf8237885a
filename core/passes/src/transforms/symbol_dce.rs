//! `--symbol-dce`

use isogloss_ir::symbols::{Symbol, SymbolTable, SymbolTables, Visibility};
use isogloss_ir::{Op, OpId, SymbolRef, Verdict};
use rustc_hash::FxHashSet;

use crate::{Run, pass};

pass! {
    /// Erases the symbols that are not public and that nothing live refers to.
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

/// Erases the dead symbols in the root that `may_go` picks, and returns how many.
pub(super) fn erase_dead_symbols(run: &mut Run<'_>, may_go: impl Fn(Op<'_>) -> bool) -> usize {
    let root = run.root();
    let is_hidden = |table: Op<'_>| table.symbol_name().is_none() || table.visibility() == Visibility::Private;
    let is_discardable = |op: Op<'_>| {
        let is_symbol = op.has_trait::<Symbol>() && op.symbol_name().is_some() && !op.is_used();
        let is_unseen = || match op.visibility() {
            Visibility::Private => true,
            Visibility::Nested => !run.is_nested() || op.ancestors().any(is_hidden),
            _ => false,
        };
        is_symbol && op.parent().is_some_and(Op::has_trait::<SymbolTable>) && is_unseen() && may_go(op)
    };
    let mut marker = Marker { tables: SymbolTables::new(), live: FxHashSet::default(), pending: Vec::new() };
    let mut candidates: Vec<OpId> = Vec::new();
    let mut next = Some(root);
    while let Some(start) = next {
        let mut walk = start.walk();
        while let Some(op) = walk.next() {
            if op != start && is_discardable(op) {
                candidates.push(op.id());
                walk.skip_regions();
            } else {
                op.visit_symbol_refs(|symbol| marker.follow(op, symbol));
            }
        }
        // The others are walked as part of what holds them.
        next = std::iter::from_fn(|| marker.pending.pop()).find(|&op| is_discardable(op));
    }
    let live = marker.live;
    candidates.retain(|op| !live.contains(op));
    candidates.iter().filter(|&&op| run.erase_op(op).is_ok()).count()
}

struct Marker<'a> {
    tables: SymbolTables<'a>,
    live: FxHashSet<OpId>,
    pending: Vec<Op<'a>>,
}

impl<'a> Marker<'a> {
    /// Marks all that `symbol` may mean in `user`. An unregistered op around it may or may not be a symbol table, and an
    /// attribute of a table may name one of its own symbols.
    fn follow(&mut self, user: Op<'a>, symbol: &SymbolRef) {
        let outer = user.ancestors().find(|op| op.has_trait::<SymbolTable>());
        for table in outer.into_iter().chain(user.has_trait::<SymbolTable>().then_some(user)) {
            let mut path = std::iter::once(symbol.root()).chain(symbol.nested());
            path.try_fold(table, |table, name| self.tables.lookup(table, name).inspect(|&found| self.mark(found)));
        }
        self.tables.resolve(user, symbol).into_iter().for_each(|found| self.mark(found));
    }

    fn mark(&mut self, symbol: Op<'a>) {
        let unmarked = std::iter::once(symbol).chain(symbol.ancestors()).take_while(|op| self.live.insert(op.id()));
        self.pending.extend(unmarked);
    }
}
