//! What calls and nested regions can do to counts.
//!
//! The summary of a function is its [`Influence`]. Functions are summarised from the leaves of the call graph up, so a
//! function whose releases only undo its own retains has none, and a pair round a call of it can go.

use isogloss_ir::interfaces::{CallOp, CallableOp};
use isogloss_ir::{Op, OpId, Region, RegionId};
use isogloss_passes::analysis::CallGraph;
use rustc_hash::FxHashMap;

use crate::interfaces::Influence;
use crate::passes::queries::{own_influence, stated_influence};

pub(super) struct Summaries<'g> {
    graph: &'g CallGraph,
    functions: FxHashMap<OpId, Influence>,
    regions: FxHashMap<RegionId, Influence>,
}

impl<'g> Summaries<'g> {
    pub(super) fn new(graph: &'g CallGraph) -> Self {
        Self { graph, functions: FxHashMap::default(), regions: FxHashMap::default() }
    }

    /// Does nothing for a function that states its influence, as its body may not be what runs.
    pub(super) fn set(&mut self, function: Op<'_>, influence: Influence) {
        if stated_influence(function).is_none() {
            self.functions.insert(function.id(), influence);
        }
    }

    pub(super) fn set_region(&mut self, region: RegionId, influence: Influence) {
        self.regions.insert(region, influence);
    }

    fn callee(&self, op: Op<'_>) -> Option<OpId> {
        self.graph.callee(op.cast::<CallOp>()?.id())
    }

    /// The summary of the function that `op` calls, if its body is known.
    fn of_call(&self, op: Op<'_>) -> Option<Influence> {
        self.functions.get(&self.callee(op)?).copied()
    }

    /// That of `op`, with what it calls and holds. Its regions must have been set.
    pub(super) fn influence(&self, op: Op<'_>) -> Influence {
        let mut influence = own_influence(op);
        if influence == Influence::Releases {
            let stated = self.callee(op).and_then(|callee| stated_influence(op.ir().op(callee)));
            influence = self.of_call(op).or(stated).unwrap_or(Influence::Releases);
        }
        // To define a function does not run its body.
        if !op.is::<CallableOp>() {
            for region in op.regions() {
                influence = influence.max(self.regions.get(&region.id()).copied().unwrap_or(Influence::Tests));
            }
        }
        influence
    }

    pub(super) fn of_region(&self, region: Region<'_>) -> Influence {
        region.ops().map(|op| self.influence(op)).max().unwrap_or(Influence::None)
    }
}
