//! What goes into a function and comes out of it, and which outputs depend on which inputs.

use std::collections::BTreeMap;
use std::ops::Range;

use isogloss_passes::analysis::{Divergence, Fact};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Cause;
use crate::analysis::pointers::ALL_BYTES;

/// The most inputs that are followed one by one through functions that call each other, and the most parts of the memory
/// behind a pointer that are told apart.
const PORT_LIMIT: usize = 64;

/// Some bytes of an argument or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Port {
    /// They are of the memory that it points to.
    pub(super) is_behind: bool,
    /// Among the arguments of the entry block, after which come the registers that are returned.
    pub(super) position: usize,
    start: i64,
    end: i64,
}

impl Port {
    pub(super) fn direct(position: usize, bytes: Range<i64>) -> Self {
        Self { is_behind: false, position, start: bytes.start, end: bytes.end }
    }

    pub(super) fn behind(position: usize, bytes: Range<i64>) -> Self {
        Self { is_behind: true, ..Self::direct(position, bytes) }
    }

    pub(super) fn bytes(self) -> Range<i64> {
        self.start..self.end
    }
}

pub(super) struct Output {
    pub(super) fact: Fact,
    /// Why it is divergent whatever the inputs are.
    pub(super) source: Option<Cause>,
    /// The positions in the order of the inputs of those that it depends on; `None` for all.
    pub(super) inputs: Option<Vec<usize>>,
}

pub(super) struct Interface {
    /// That only some threads call it while the others run on; and the same even if the others end.
    pub(super) skipped: Fact,
    pub(super) missed: Fact,
    /// For calls that are not told apart: each argument as a whole, and all results.
    pub(super) arguments: Vec<Fact>,
    pub(super) results: Fact,
    pub(super) inputs: BTreeMap<Port, Fact>,
    pub(super) outputs: BTreeMap<Port, Output>,
    ports_behind: FxHashMap<usize, usize>,
    /// The positions of the pointers of which all uses are among the ports.
    pub(super) in_sight: FxHashSet<usize>,
    /// Whether the outputs say what they depend on.
    pub(super) is_summarised: bool,
    /// Whether a call may come to a block-wide barrier; and whether it does nothing that another thread could see.
    pub(super) may_wait: bool,
    pub(super) is_idle: bool,
    pub(super) always_aborts: bool,
}

impl Interface {
    pub(super) fn new(graph: &mut Divergence, arguments: usize) -> Self {
        let arguments = (0..arguments).map(|_| graph.fact()).collect();
        Self::with_facts(graph.fact(), graph.fact(), arguments, graph.fact())
    }

    /// One without ports that has the same facts for calls.
    pub(super) fn twin(&self) -> Self {
        Self::with_facts(self.skipped, self.missed, self.arguments.clone(), self.results)
    }

    fn with_facts(skipped: Fact, missed: Fact, arguments: Vec<Fact>, results: Fact) -> Self {
        Self {
            skipped,
            missed,
            arguments,
            results,
            inputs: BTreeMap::new(),
            outputs: BTreeMap::new(),
            ports_behind: FxHashMap::default(),
            in_sight: FxHashSet::default(),
            is_summarised: false,
            may_wait: true,
            is_idle: false,
            always_aborts: false,
        }
    }

    /// Counts `port`, which is new, and widens it if there are too many.
    fn admit(&mut self, port: Port) -> Port {
        let count = self.ports_behind.entry(port.position).or_default();
        *count += usize::from(port.is_behind);
        if port.is_behind && *count > PORT_LIMIT { Port::behind(port.position, ALL_BYTES) } else { port }
    }

    pub(super) fn input(&mut self, graph: &mut Divergence, port: Port) -> Fact {
        let port = if self.inputs.contains_key(&port) { port } else { self.admit(port) };
        let whole = self.arguments.get(port.position).copied().filter(|_| !port.is_behind);
        *self.inputs.entry(port).or_insert_with(|| graph.any(whole))
    }

    pub(super) fn output(&mut self, graph: &mut Divergence, port: Port) -> Fact {
        let port = if self.outputs.contains_key(&port) { port } else { self.admit(port) };
        let new = || {
            let fact = graph.fact();
            (!port.is_behind).then(|| graph.depend(self.results, fact));
            Output { fact, source: None, inputs: Some(Vec::new()) }
        };
        self.outputs.entry(port).or_insert_with(new).fact
    }

    /// The bytes that it reads or writes behind the pointer at `position`.
    pub(super) fn bytes_behind(&self, position: usize) -> impl Iterator<Item = Range<i64>> {
        let all = Port::behind(position, i64::MIN..i64::MIN)..Port::behind(position + 1, i64::MIN..i64::MIN);
        let written = self.outputs.range(all.clone()).map(|(port, _)| port.bytes());
        self.inputs.range(all).map(|(port, _)| port.bytes()).chain(written)
    }
}

/// Finds what the outputs of functions that call each other depend on. `sources` are those in their bodies.
pub(super) fn summarise(graph: &Divergence, members: &mut [Interface], sources: &[(Fact, Cause)]) {
    members.iter_mut().for_each(|member| member.is_summarised = true);
    if members.iter().all(|member| member.outputs.is_empty()) {
        return;
    }
    let spread = graph.spread(sources.iter().map(|&(fact, _)| fact));
    let mut origins: FxHashMap<Fact, Cause> = sources.iter().copied().collect();
    for fact in spread.facts() {
        spread.cause(fact).map(|cause| origins[&cause]).into_iter().for_each(|origin| _ = origins.insert(fact, origin));
    }
    for output in members.iter_mut().flat_map(|member| member.outputs.values_mut()) {
        output.source = origins.get(&output.fact).copied();
    }

    let inputs = || members.iter().flat_map(|member| member.inputs.values().copied());
    if inputs().count() > PORT_LIMIT {
        let spread = graph.spread(inputs());
        let outputs = members.iter_mut().flat_map(|member| member.outputs.values_mut());
        return outputs.filter(|output| spread.contains(output.fact)).for_each(|output| output.inputs = None);
    }
    for member in members {
        for (position, &input) in member.inputs.values().enumerate() {
            let spread = graph.spread([input]);
            let reached = member.outputs.values_mut().filter(|output| spread.contains(output.fact));
            reached.for_each(|output| output.inputs.get_or_insert_default().push(position));
        }
    }
}
