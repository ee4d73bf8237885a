//! What goes into a function and comes out of it, and which outputs depend on which inputs.

use std::collections::BTreeMap;
use std::ops::Range;

use isogloss_passes::analysis::{Divergence, Fact};
use rustc_hash::FxHashMap;

use super::build::Source;
use super::cells::CellId;
use super::{Cause, Scope};

/// The most inputs that a summary follows one by one, as each costs a search of the function.
const INPUT_LIMIT: usize = 512;

/// What all calls of a function have in common.
#[derive(Clone)]
pub(super) struct Entry {
    /// That only some threads call it while the others run on; and the same even if the others end.
    pub(super) skipped: Fact,
    pub(super) missed: Fact,
    /// For calls that are not told apart: each argument as a whole, and all results.
    pub(super) arguments: Vec<Fact>,
    pub(super) results: Fact,
}

impl Entry {
    pub(super) fn new(graph: &mut Divergence, arguments: usize) -> Self {
        let arguments = (0..arguments).map(|_| graph.fact()).collect();
        Self { skipped: graph.fact(), missed: graph.fact(), arguments, results: graph.fact() }
    }

    /// The pairs of effect and cause for a call that has the facts of `call`.
    pub(super) fn called_with(&self, call: &Self) -> Vec<(Fact, Fact)> {
        let arguments = self.arguments.iter().copied().zip(call.arguments.iter().copied());
        arguments.chain([(self.skipped, call.skipped), (self.missed, call.missed)]).collect()
    }
}

/// Something that a function takes or gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Port {
    /// Some bytes of the parameter, or of the result, at this position.
    Passed { position: usize, start: i64, end: i64 },
    /// A cell in the memory of a caller.
    Cell(CellId),
}

impl Port {
    pub(super) fn passed(position: usize, bytes: &Range<i64>) -> Self {
        Self::Passed { position, start: bytes.start, end: bytes.end }
    }
}

pub(super) struct Output {
    pub(super) fact: Fact,
    /// From the summary: why it is divergent whatever the inputs are.
    pub(super) sources: Vec<(Scope, Cause)>,
    /// From the summary: the positions, in the order of the inputs, of those that it depends on; `None` if there are too
    /// many inputs to tell.
    pub(super) inputs: Option<Vec<usize>>,
}

impl Output {
    pub(super) fn new(fact: Fact) -> Self {
        Self { fact, sources: Vec::new(), inputs: Some(Vec::new()) }
    }
}

/// The inputs and outputs of one instance of a function.
#[derive(Default)]
pub(super) struct Ports {
    pub(super) inputs: BTreeMap<Port, Fact>,
    pub(super) outputs: BTreeMap<Port, Output>,
}

/// Finds what the outputs of functions that call each other depend on. `sources` are those in their bodies.
pub(super) fn summarise(graph: &Divergence, members: &mut [Ports], sources: &[Source]) {
    if members.iter().all(|member| member.outputs.is_empty()) {
        return;
    }
    for scope in [Scope::Block, Scope::Cluster] {
        let sources = sources.iter().filter(|source| source.scope == scope);
        let spread = graph.spread(sources.clone().map(|source| source.fact));
        let mut origins: FxHashMap<Fact, Cause> = sources.map(|source| (source.fact, source.cause)).collect();
        for fact in spread.facts() {
            if let Some(cause) = spread.cause(fact) {
                origins.insert(fact, origins[&cause]);
            }
        }
        for output in members.iter_mut().flat_map(|member| member.outputs.values_mut()) {
            output.sources.extend(origins.get(&output.fact).map(|&cause| (scope, cause)));
        }
    }

    let inputs = || members.iter().flat_map(|member| member.inputs.values().copied());
    if inputs().count() > INPUT_LIMIT {
        let spread = graph.spread(inputs());
        for output in members.iter_mut().flat_map(|member| member.outputs.values_mut()) {
            if spread.contains(output.fact) {
                output.inputs = None;
            }
        }
        return;
    }
    for member in members {
        for (position, &input) in member.inputs.values().enumerate() {
            let spread = graph.spread([input]);
            for output in member.outputs.values_mut().filter(|output| spread.contains(output.fact)) {
                output.inputs.get_or_insert_default().push(position);
            }
        }
    }
}
