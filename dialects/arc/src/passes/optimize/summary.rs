//! What calls and nested regions can do to counts.

use isogloss_ir::interfaces::{CallOp, CallableOp};
use isogloss_ir::{Ir, Op, OpId, Region, RegionId};
use isogloss_passes::analysis::CallGraph;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::interfaces::Influence;
use crate::passes::queries::{own_influence, stated_influence};

/// What a call of a function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Summary {
    pub(super) influence: Influence,
    /// A bit for each leading parameter of which it takes no reference from its caller.
    pub(super) borrowed: u16,
    /// Its one result comes with a reference.
    pub(super) returns_owned: bool,
}

impl Summary {
    pub(super) const BEST: Self = Self { influence: Influence::None, borrowed: u16::MAX, returns_owned: true };
    pub(super) const WORST: Self = Self::opaque(Influence::Tests);

    pub(super) const fn opaque(influence: Influence) -> Self {
        Self { influence, borrowed: 0, returns_owned: false }
    }

    pub(super) fn borrows(self, parameter: usize) -> bool {
        parameter < u16::BITS as usize && self.borrowed >> parameter & 1 == 1
    }
}

pub(super) struct Summaries<'g> {
    graph: &'g CallGraph,
    functions: FxHashMap<OpId, Summary>,
    regions: FxHashMap<RegionId, Influence>,
    unseen: Influence,
}

impl<'g> Summaries<'g> {
    pub(super) fn new(ir: &Ir, graph: &'g CallGraph) -> Self {
        let testers = testers(ir, graph);
        let is_indirect = testers.iter().any(|&function| graph.is_address_taken(function));
        let unseen = if is_indirect { Influence::Tests } else { Influence::Releases };
        Self { graph, functions: FxHashMap::default(), regions: FxHashMap::default(), unseen }
    }

    /// The influence of a destructor, an indirect call or an external function: any of them may get to a function of the
    /// module whose address is taken.
    pub(super) fn unseen(&self) -> Influence {
        self.unseen
    }

    /// Does nothing for a function that states its influence, as its body may not be what runs.
    pub(super) fn set(&mut self, function: Op<'_>, summary: Summary) {
        if stated_influence(function).is_none() {
            self.functions.insert(function.id(), summary);
        }
    }

    /// Keeps of the function's summary only what `found` has too. Returns whether that changed it.
    pub(super) fn lower(&mut self, function: Op<'_>, found: Summary) -> bool {
        let Some(summary) = self.functions.get_mut(&function.id()) else { return false };
        let lowered = Summary {
            influence: summary.influence.max(found.influence),
            borrowed: summary.borrowed & found.borrowed,
            returns_owned: summary.returns_owned && found.returns_owned,
        };
        std::mem::replace(summary, lowered) != lowered
    }

    pub(super) fn set_region(&mut self, region: RegionId, influence: Influence) {
        self.regions.insert(region, influence);
    }

    /// The summary of the function that `op` calls, if its body is known.
    pub(super) fn of_call(&self, op: Op<'_>) -> Option<Summary> {
        self.functions.get(&self.graph.callee(op.cast::<CallOp>()?.id())?).copied()
    }

    /// That of `op`, with what it calls and holds. Its regions must have been set.
    pub(super) fn influence(&self, op: Op<'_>) -> Influence {
        let mut own = own_influence(op);
        if own == Influence::Releases {
            let stated = || stated_influence(op.ir().op(self.graph.callee(op.cast::<CallOp>()?.id())?));
            own = match self.of_call(op) {
                Some(summary) => summary.influence,
                None => stated().filter(|&stated| stated != Influence::Releases).unwrap_or(self.unseen),
            };
        }
        let runs = op.regions().filter(|_| !op.is::<CallableOp>());
        runs.map(|region| self.regions.get(&region.id()).copied().unwrap_or(Influence::Tests)).fold(own, Influence::max)
    }

    pub(super) fn of_region(&self, region: Region<'_>) -> Influence {
        region.ops().map(|op| self.influence(op)).max().unwrap_or(Influence::None)
    }
}

/// The functions that may read a count, themselves or through direct calls.
fn testers(ir: &Ir, graph: &CallGraph) -> FxHashSet<OpId> {
    let tests = |function: Op<'_>| {
        let mut walk = function.walk();
        while let Some(op) = walk.next() {
            if own_influence(op) == Influence::Tests {
                return true;
            } else if op != function && op.is::<CallableOp>() {
                walk.skip_regions();
            }
        }
        stated_influence(function) == Some(Influence::Tests)
    };
    let mut pending: Vec<OpId> = graph.functions().filter(|&function| tests(ir.op(function))).collect();
    let mut testers: FxHashSet<OpId> = pending.iter().copied().collect();
    while let Some(function) = pending.pop() {
        pending
            .extend(graph.calls_of(function).filter_map(|site| site.caller()).filter(|&caller| testers.insert(caller)));
    }
    testers
}
