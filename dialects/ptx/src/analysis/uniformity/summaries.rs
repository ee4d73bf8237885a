//! Function summaries: which outputs of a function depend on which inputs.
//!
//! Inputs and outputs are [ports](Port): byte ranges of parameters and results, and the cells of a caller's stack that
//! the function reads or writes. A summary is found by searching the function's part of the graph once from its
//! sources, and once from each input. With more than [`INPUT_LIMIT`] inputs, one search from all of them is made
//! instead, and an output that it reaches is taken to depend on every input.

use std::collections::BTreeMap;
use std::ops::Range;

use isogloss_passes::analysis::{Divergence, Fact};
use rustc_hash::FxHashMap;

use super::build::{Edge, Source};
use super::cells::CellId;
use super::{Cause, Scope};

/// The most inputs that a summary follows one by one, as each costs a search of the function.
const INPUT_LIMIT: usize = 512;

/// The facts that all calls of a function share. They make the inside of a function divergent if any call does.
#[derive(Clone)]
pub(super) struct Entry {
    /// Divergent if some threads make the call while others skip it and keep running.
    pub(super) skipped: Fact,
    /// Like `skipped`, but threads that exit count too.
    pub(super) missed: Fact,
    /// One fact for each whole argument. Recursive and indirect calls, which have no summary, use these.
    pub(super) arguments: Vec<Fact>,
    /// One fact for all results together, for the same calls.
    pub(super) results: Fact,
}

impl Entry {
    pub(super) fn new(graph: &mut Divergence, arguments: usize) -> Self {
        let arguments = (0..arguments).map(|_| graph.fact()).collect();
        Self { skipped: graph.fact(), missed: graph.fact(), arguments, results: graph.fact() }
    }

    /// The edges that carry the facts of `call` into this entry.
    pub(super) fn called_with(&self, call: &Self) -> Vec<Edge> {
        let mut edges = Vec::new();
        for (&formal, &actual) in self.arguments.iter().zip(&call.arguments) {
            edges.push(Edge { effect: formal, cause: actual });
        }
        edges.push(Edge { effect: self.skipped, cause: call.skipped });
        edges.push(Edge { effect: self.missed, cause: call.missed });
        edges
    }
}

/// An input or an output of a function.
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

/// An output of a function, with its summary.
pub(super) struct Output {
    pub(super) fact: Fact,
    /// The sources inside the function that reach it. There is at most one for each scope.
    pub(super) sources: Vec<(Scope, Cause)>,
    /// The inputs that it depends on, as positions in [`Ports::inputs`]. `None` stands for all of them.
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

/// Fills in the summaries of `members`, one component of the call graph. `sources` are the sources in their bodies.
pub(super) fn summarise(graph: &Divergence, members: &mut [Ports], sources: &[Source]) {
    if members.iter().all(|member| member.outputs.is_empty()) {
        return;
    }
    for scope in [Scope::Block, Scope::Cluster] {
        let sources = sources.iter().filter(|source| source.scope == scope);
        let spread = graph.spread(sources.clone().map(|source| source.fact));
        let mut origins: FxHashMap<Fact, Cause> = sources.map(|source| (source.fact, source.cause)).collect();
        // A fact comes after its cause, so one pass traces each back to its source.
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
