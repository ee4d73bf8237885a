//! The ways that each retained reference takes to the releases that give it up.
//!
//! A release gives up the latest reference of its variable. A reference follows branches, and passes to the block argument
//! that its object is passed to.

use rustc_hash::{FxHashMap, FxHashSet};

use super::balance::{Balances, Ledger};
use super::flow::{Edge, Fate, Flow, Passed, Step, Var};
use crate::attributes::Family;

/// How many references are followed from one block to another.
const CARRY_LIMIT: usize = 16;
/// How many edges are followed in search of a later use of an object.
const SEARCH_LIMIT: usize = 256;

/// The stay of one reference in one block. It spans the events from `start` to before `end`.
pub(super) struct Segment {
    pub(super) var: Var,
    family: Family,
    pub(super) start: usize,
    pub(super) end: usize,
    /// From here on the region is not known to hold another reference to the object.
    pub(super) exposed: usize,
    /// The event before `start` is its retain.
    pub(super) has_retain: bool,
    /// The event at `end` is its release.
    pub(super) has_release: bool,
    /// It is not matched on every way in, or not followed on every way out.
    pub(super) is_loose: bool,
    /// Where it ends, nothing shows that another reference is left.
    is_unproven: bool,
}

/// A reference on an edge. Without `to`, it is followed no further.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) from: usize,
    pub(super) to: Option<usize>,
    pub(super) edge: usize,
}

/// For each segment, the numbers of some links.
pub(super) struct Adjacency {
    starts: Vec<usize>,
    links: Vec<usize>,
}

impl Adjacency {
    fn new(segments: usize, links: &[Link], end: impl Fn(&Link) -> Option<usize>) -> Self {
        let mut sorted: Vec<(usize, usize)> =
            links.iter().enumerate().filter_map(|(at, link)| Some((end(link)?, at))).collect();
        sorted.sort_unstable();
        let mut starts = vec![0; segments + 1];
        sorted.iter().for_each(|&(segment, _)| starts[segment + 1] += 1);
        (0..segments).for_each(|segment| starts[segment + 1] += starts[segment]);
        Self { starts, links: sorted.into_iter().map(|(_, link)| link).collect() }
    }

    pub(super) fn of(&self, segment: usize) -> impl Iterator<Item = usize> {
        self.links[self.starts[segment]..self.starts[segment + 1]].iter().copied()
    }
}

pub(super) struct Web {
    pub(super) segments: Vec<Segment>,
    pub(super) links: Vec<Link>,
    pub(super) outgoing: Adjacency,
    pub(super) incoming: Adjacency,
    /// The positions of the releases that end no segment.
    pub(super) unmatched: Vec<usize>,
}

/// The references of one variable, the latest last.
#[derive(Default)]
struct Stack {
    segments: Vec<usize>,
    /// How many from the bottom are exposed.
    exposed: usize,
}

/// Segments, each under its variable, and the latest of a variable first.
type Held = Vec<(Var, usize)>;

struct Weaver<'f, 'a> {
    flow: &'f Flow<'a>,
    ledger: Ledger,
    segments: Vec<Segment>,
    links: Vec<Link>,
    unmatched: Vec<usize>,
    stacks: FxHashMap<Var, Stack>,
    /// The variables that may have a segment which is not exposed.
    covered: Vec<Var>,
    /// What each edge brings, and what each block starts with.
    arrivals: Vec<Held>,
    entries: Vec<Held>,
    /// The position of the last mention of each variable in each block.
    mentions: FxHashMap<(Var, usize), usize>,
}

/// The variables that are null at the far end of `edge`.
fn nulls(flow: &Flow<'_>, edge: &Edge) -> impl Iterator<Item = Var> {
    let passed =
        edge.passed.iter().filter_map(|passed| if let Passed::Null { to } = passed { Some(*to) } else { None });
    passed.chain(edge.null.filter(|&var| flow.is_live(var, edge.target)))
}

/// The segments of each variable.
fn by_variable(held: &Held) -> impl Iterator<Item = &[(Var, usize)]> {
    held.chunk_by(|a, b| a.0 == b.0)
}

impl Web {
    pub(super) fn new(flow: &Flow<'_>, balances: &Balances) -> Self {
        let blocks = flow.nodes.iter().enumerate();
        let positions = blocks.flat_map(|(block, node)| node.events.clone().map(move |position| (block, position)));
        let mentions = positions.filter_map(|(block, at)| Some(((flow.events[at].mention()?, block), at))).collect();
        let (segments, links, unmatched, stacks, covered, entries) = Default::default();
        let (ledger, arrivals) = (Ledger::new(flow), vec![Vec::new(); flow.edges.len()]);
        let mut weaver =
            Weaver { flow, ledger, segments, links, unmatched, stacks, covered, arrivals, entries, mentions };
        for block in 0..flow.nodes.len() {
            weaver.ledger.start(balances.at_start(block));
            weaver.enter(block);
            flow.nodes[block].events.clone().for_each(|position| weaver.step(block, position));
            weaver.leave(block);
        }
        (0..flow.edges.len()).for_each(|edge| weaver.join(edge));
        let Weaver { segments, links, unmatched, .. } = weaver;
        let outgoing = Adjacency::new(segments.len(), &links, |link| Some(link.from));
        let incoming = Adjacency::new(segments.len(), &links, |link| link.to);
        let mut web = Self { segments, links, outgoing, incoming, unmatched };
        let mut is_unproven: Vec<bool> = web.segments.iter().map(|segment| segment.is_unproven).collect();
        web.spread_back(&mut is_unproven, |_| true);
        let unproven = web.segments.iter_mut().zip(is_unproven).filter(|(_, is_unproven)| *is_unproven);
        unproven.for_each(|(segment, _)| segment.exposed = segment.start);
        web
    }

    /// Marks each segment that is `allowed` and leads to a marked one.
    pub(super) fn spread_back(&self, marks: &mut [bool], allowed: impl Fn(usize) -> bool) {
        let mut pending: Vec<usize> = (0..marks.len()).filter(|&segment| marks[segment]).collect();
        while let Some(segment) = pending.pop() {
            let sources = self.incoming.of(segment).map(|link| self.links[link].from);
            pending.extend(sources.filter(|&from| allowed(from) && !std::mem::replace(&mut marks[from], true)));
        }
    }
}

impl Weaver<'_, '_> {
    fn open(&mut self, var: Var, family: Family, start: usize, block: usize, has_retain: bool) -> usize {
        let (end, has_release, is_loose, is_unproven) = (self.flow.nodes[block].events.end, false, false, false);
        self.segments.push(Segment {
            var,
            family,
            start,
            end,
            exposed: end,
            has_retain,
            has_release,
            is_loose,
            is_unproven,
        });
        self.stacks.entry(var).or_default().segments.push(self.segments.len() - 1);
        self.covered.push(var);
        self.segments.len() - 1
    }

    /// Exposes the references of `var` that have none of the region's beneath them.
    fn expose(&mut self, var: Var, position: usize) {
        let Some(stack) = self.stacks.get_mut(&var) else { return };
        let covered = self.ledger.get(var).map_or(0, |balance| usize::try_from(balance.saturating_sub(1)).unwrap_or(0));
        while stack.exposed + covered < stack.segments.len() {
            self.segments[stack.segments[stack.exposed]].exposed = position;
            stack.exposed += 1;
        }
    }

    /// Opens a segment for each reference that all edges from earlier blocks bring. Null needs none.
    fn enter(&mut self, block: usize) {
        let (flow, node) = (self.flow, &self.flow.nodes[block]);
        let earlier: Vec<usize> =
            node.incoming.iter().copied().filter(|&edge| flow.edges[edge].source < block).collect();
        let mut found: FxHashMap<Var, (usize, Vec<Family>)> = FxHashMap::default();
        for brought in earlier.iter().flat_map(|&edge| by_variable(&self.arrivals[edge])) {
            let families = || brought.iter().map(|&(_, segment)| self.segments[segment].family).collect();
            let (edges, common) = found.entry(brought[0].0).or_insert_with(|| (0, families()));
            *edges += 1;
            common.truncate(brought.len());
        }
        for var in earlier.iter().flat_map(|&edge| nulls(flow, &flow.edges[edge])) {
            found.entry(var).and_modify(|(edges, _)| *edges += 1);
        }
        let mut common: Vec<_> = found.into_iter().filter(|(_, (edges, _))| *edges == earlier.len()).collect();
        common.sort_unstable_by_key(|&(var, _)| var);
        let mut entry = Vec::new();
        for (var, (_, families)) in common.into_iter().take(CARRY_LIMIT) {
            entry.extend(
                families.into_iter().rev().map(|family| (var, self.open(var, family, node.events.start, block, false))),
            );
            self.expose(var, node.events.start);
        }
        entry.reverse();
        self.entries.push(entry);
    }

    fn step(&mut self, block: usize, position: usize) {
        let event = self.flow.events[position];
        self.ledger.apply(event.step);
        match event.step {
            Step::Retain(var, family) => {
                self.open(var, family, position + 1, block, true);
                self.expose(var, position + 1);
            }
            Step::Release(var, family) => {
                self.close(var, family, block, position);
                (0..self.ledger.parameters).for_each(|other| self.expose(other, position));
                self.expose(var, position);
            }
            Step::Adjust(var, _) | Step::Forget(Some(var)) | Step::Define(var, _) => self.expose(var, position),
            Step::Forget(None) => {
                std::mem::take(&mut self.covered).into_iter().for_each(|var| self.expose(var, position))
            }
            Step::Run(_) => {}
        }
    }

    fn close(&mut self, var: Var, family: Family, block: usize, position: usize) {
        let stack = self.stacks.entry(var).or_default();
        let Some(latest) = stack.segments.pop_if(|latest| self.segments[*latest].family == family) else {
            return self.unmatched.push(position);
        };
        stack.exposed = stack.exposed.min(stack.segments.len());
        let Segment { has_retain, start, exposed, .. } = self.segments[latest];
        let is_unproven = (has_retain && exposed == start) || !self.is_needed_after(var, block, position);
        let segment = &mut self.segments[latest];
        (segment.end, segment.has_release, segment.is_unproven) = (position, true, is_unproven);
    }

    /// Whether on every way from `position` the program counts or gives away the object again, or aborts. It would not
    /// if the reference beneath had gone under another name.
    fn is_needed_after(&self, var: Var, block: usize, position: usize) -> bool {
        let flow = self.flow;
        let last_mention = |block| self.mentions.get(&(var, block)).copied();
        let mut pending = Vec::from_iter(last_mention(block).is_none_or(|last| last <= position).then_some(block));
        let (mut seen, mut budget) = (FxHashSet::default(), SEARCH_LIMIT);
        while let Some(node) = pending.pop().map(|block| &flow.nodes[block]) {
            if node.edges.is_empty() && (node.fate == Fate::Open || flow.nodes[block].fate != Fate::Open) {
                return false;
            }
            for edge in &flow.edges[node.edges.clone()] {
                let Some(left) = budget.checked_sub(1 + edge.passed.len()) else { return false };
                budget = left;
                let is_passed =
                    |passed: &Passed| matches!(passed, Passed::Object { from, to: Some(_) } if *from == var);
                if edge.null == Some(var) || edge.passed.iter().any(is_passed) {
                    continue;
                } else if flow.variables[var].home == Some(edge.target) {
                    return false;
                }
                pending
                    .extend((last_mention(edge.target).is_none() && seen.insert(edge.target)).then_some(edge.target));
            }
        }
        true
    }

    fn leave(&mut self, block: usize) {
        let (flow, node) = (self.flow, &self.flow.nodes[block]);
        let stacks = std::mem::take(&mut self.stacks).into_iter();
        let mut open: Vec<usize> = stacks.flat_map(|(_, stack)| stack.segments).collect();
        self.covered.clear();
        // Those with a use ahead first, and then the latest.
        open.sort_unstable_by_key(|&segment| {
            std::cmp::Reverse((flow.variables[self.segments[segment].var].last_block >= block, segment))
        });
        for segment in open.split_off(if node.edges.is_empty() { 0 } else { open.len().min(CARRY_LIMIT) }) {
            (self.segments[segment].is_loose, self.segments[segment].is_unproven) = (true, node.fate == Fate::Open);
        }
        for edge in node.edges.clone().filter(|&edge| flow.nodes[flow.edges[edge].target].fate != Fate::Aborts) {
            self.cross(edge, open.clone());
        }
    }

    /// An argument takes the latest reference of its value, and all of them if that has no use ahead.
    fn cross(&mut self, number: usize, mut open: Vec<usize>) {
        let (flow, edge) = (self.flow, &self.flow.edges[number]);
        open.retain(|&segment| Some(self.segments[segment].var) != edge.null);
        let (mut arrival, mut heirs) = (Vec::new(), FxHashMap::default());
        for &passed in &edge.passed {
            let Passed::Object { from, to: Some(to) } = passed else { continue };
            if let Some(at) = open.iter().position(|&segment| self.segments[segment].var == from) {
                arrival.push((to, open.remove(at)));
                heirs.insert(from, to);
            }
        }
        for segment in open {
            let var = self.segments[segment].var;
            let is_live = flow.is_live(var, edge.target);
            let is_ahead = is_live && flow.variables[var].last_block >= edge.target;
            match heirs.get(&var).copied().filter(|_| !is_ahead).or(is_live.then_some(var)) {
                Some(var) => arrival.push((var, segment)),
                None => self.drop_on(number, segment),
            }
        }
        arrival.sort_by_key(|&(var, _)| var);
        self.arrivals[number] = arrival;
    }

    fn drop_on(&mut self, edge: usize, from: usize) {
        self.links.push(Link { from, to: None, edge });
        self.segments[from].is_unproven |= self.flow.nodes[self.flow.edges[edge].target].fate == Fate::Open;
    }

    /// Links what an edge brings to what its target starts with, from the latest down.
    fn join(&mut self, edge: usize) {
        let (mut arrival, flow) = (std::mem::take(&mut self.arrivals[edge]), self.flow);
        let is_null: FxHashSet<Var> = nulls(flow, &flow.edges[edge]).collect();
        for &(var, to) in &self.entries[flow.edges[edge].target] {
            let latest = arrival.iter().position(|&(brought, _)| brought == var);
            match latest.filter(|&at| self.segments[arrival[at].1].family == self.segments[to].family) {
                Some(at) => self.links.push(Link { from: arrival.remove(at).1, to: Some(to), edge }),
                None => self.segments[to].is_loose |= !is_null.contains(&var),
            }
        }
        arrival.into_iter().for_each(|(_, from)| self.drop_on(edge, from));
    }
}
