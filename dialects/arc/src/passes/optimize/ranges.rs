//! The live range of each retained reference: the paths from its retains to the releases that give it up.
//!
//! The references of a variable form a stack, and a release is matched with the latest. Any matching would be right,
//! since references to one object are all alike. A release is *lone* if the stack is empty or its top is of another
//! [`Family`]: it gives up a reference that came from elsewhere, and may be the last. A reference follows branches, and
//! passes to the block argument that its object is passed to. As in a register allocator, a live range is made of
//! *segments*, one for each block, with *links* along the edges. One pass over the blocks in reverse postorder builds
//! them, and a second over the edges links them.

use std::cmp::Reverse;
use std::ops::Range;

use isogloss_ir::cfg::{EdgeIndex, Index, NodeIndex, Table};
use isogloss_ir::index_type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Flow, Passed, Step, Var};
use crate::attributes::Family;
use crate::passes::queries::Counting;

/// How many references are followed from one block to another.
const CARRY_LIMIT: usize = 16;

index_type! {
    /// The number of a [`Segment`].
    pub(super) struct SegmentIndex;
}

/// The part of a live range that lies in one block.
pub(super) struct Segment {
    pub(super) var: Var,
    pub(super) family: Family,
    pub(super) block: NodeIndex,
    /// The events during which the reference is held.
    pub(super) events: Range<usize>,
    /// The event before `events` is its retain.
    pub(super) has_retain: bool,
    /// The event after `events` is its release.
    pub(super) has_release: bool,
    /// Some edge into its block brings no reference for it, or it is not followed out of its block.
    pub(super) is_unmatched: bool,
    /// The segment just below it on the stack of its variable, which spans at least the same events.
    pub(super) enclosing: Option<SegmentIndex>,
}

impl Segment {
    pub(super) fn retain<'a>(&self, flow: &Flow<'a>) -> Option<Counting<'a>> {
        self.has_retain.then(|| Counting::of(flow.events[self.events.start - 1].op))?
    }

    pub(super) fn release<'a>(&self, flow: &Flow<'a>) -> Option<Counting<'a>> {
        self.has_release.then(|| Counting::of(flow.events[self.events.end].op))?
    }

    /// Its retain and its release, where it has them.
    pub(super) fn ops<'a>(&self, flow: &Flow<'a>) -> impl Iterator<Item = Counting<'a>> + use<'a> {
        self.retain(flow).into_iter().chain(self.release(flow))
    }
}

/// A reference on an edge. Without `to`, it is followed no further.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) from: SegmentIndex,
    pub(super) to: Option<SegmentIndex>,
    pub(super) edge: EdgeIndex,
}

pub(super) struct LiveRanges {
    pub(super) segments: Table<SegmentIndex, Segment>,
    /// The links out of each segment.
    pub(super) outgoing: Table<SegmentIndex, Vec<Link>>,
    /// The segments that link to each.
    sources: Table<SegmentIndex, Vec<SegmentIndex>>,
    /// The positions of the releases that end no segment.
    pub(super) lone_releases: Vec<usize>,
}

/// Segments that are linked to each other, and so must be changed together.
#[derive(Default)]
pub(super) struct Component {
    pub(super) segments: Vec<SegmentIndex>,
    /// The links that lead out of it.
    pub(super) exits: Vec<Link>,
}

impl LiveRanges {
    pub(super) fn new(flow: &Flow<'_>) -> Self {
        let mut builder = Builder {
            flow,
            block: NodeIndex::FIRST,
            segments: Table::new(),
            links: Vec::new(),
            lone_releases: Vec::new(),
            stacks: FxHashMap::default(),
            on_edges: flow.cfg.edge_table(Vec::new()),
            at_entries: Table::new(),
        };
        for block in flow.cfg.nodes() {
            builder.block = block;
            builder.enter(block);
            builder.scan(block);
            builder.leave(block);
        }
        for edge in flow.cfg.edges() {
            builder.link(edge);
        }
        let mut outgoing = Table::filled(builder.segments.len(), Vec::new());
        let mut sources = Table::filled(builder.segments.len(), Vec::new());
        for link in builder.links {
            outgoing[link.from].push(link);
            if let Some(to) = link.to {
                sources[to].push(link.from);
            }
        }
        Self { segments: builder.segments, outgoing, sources, lone_releases: builder.lone_releases }
    }

    /// For each segment, whether it leads to a release through segments that are all `allowed`.
    pub(super) fn reach_a_release(&self, allowed: impl Fn(SegmentIndex) -> bool) -> Table<SegmentIndex, bool> {
        let mut reaches = Table::filled(self.segments.len(), false);
        let mut pending: Vec<SegmentIndex> = self.segments.keys().filter(|&at| self.segments[at].has_release).collect();
        while let Some(segment) = pending.pop() {
            if allowed(segment) && !reaches[segment] {
                reaches[segment] = true;
                pending.extend(&self.sources[segment]);
            }
        }
        reaches
    }

    /// The connected components of the segments that are `included`, in the order of their first segments.
    pub(super) fn components(&self, included: impl Fn(SegmentIndex) -> bool) -> Vec<Component> {
        let mut is_placed = Table::filled(self.segments.len(), false);
        let mut components = Vec::new();
        for first in self.segments.keys() {
            let mut component = Component::default();
            let mut pending = vec![first];
            while let Some(segment) = pending.pop() {
                if is_placed[segment] || !included(segment) {
                    continue;
                }
                is_placed[segment] = true;
                component.segments.push(segment);
                pending.extend(&self.sources[segment]);
                for &link in &self.outgoing[segment] {
                    match link.to {
                        Some(to) if included(to) => pending.push(to),
                        _ => component.exits.push(link),
                    }
                }
            }
            if !component.segments.is_empty() {
                components.push(component);
            }
        }
        components
    }
}

/// A reference at the border of a block, under the variable that it has there.
#[derive(Clone, Copy)]
struct Held {
    var: Var,
    segment: SegmentIndex,
}

/// The references of one variable that the edges into a block have in common.
struct Common {
    /// On how many edges the variable has references or is null.
    edges: usize,
    /// The family of each reference, the latest first.
    families: Vec<Family>,
}

struct Builder<'f, 'a> {
    flow: &'f Flow<'a>,
    /// The current block.
    block: NodeIndex,
    segments: Table<SegmentIndex, Segment>,
    links: Vec<Link>,
    lone_releases: Vec<usize>,
    /// The open segments of each variable in the current block, the latest last.
    stacks: FxHashMap<Var, Vec<SegmentIndex>>,
    /// What each edge brings, grouped by variable, and the latest of each first.
    on_edges: Table<EdgeIndex, Vec<Held>>,
    /// What each block starts with, in the same order.
    at_entries: Table<NodeIndex, Vec<Held>>,
}

/// The variables that are null at the far end of `edge`.
fn nulls(flow: &Flow<'_>, edge: EdgeIndex) -> Vec<Var> {
    let target = flow.cfg.target(edge);
    let edge = &flow.edges[edge];
    let mut nulls = Vec::from_iter(edge.null.filter(|&var| flow.is_live(var, target)));
    for &passed in &edge.passed {
        if let Passed::Null { to } = passed {
            nulls.push(to);
        }
    }
    nulls
}

impl Builder<'_, '_> {
    /// Starts a segment, which spans `events` unless a release ends it earlier.
    fn open(&mut self, var: Var, family: Family, events: Range<usize>, has_retain: bool) -> SegmentIndex {
        let number = self.segments.next_key();
        let stack = self.stacks.entry(var).or_default();
        let enclosing = stack.last().copied();
        stack.push(number);
        self.segments.push(Segment {
            var,
            family,
            block: self.block,
            events,
            has_retain,
            has_release: false,
            is_unmatched: false,
            enclosing,
        });
        number
    }

    /// Opens a segment for each reference that all edges from earlier blocks bring. Null needs none. Back edges are not
    /// known yet, and [`link`](Self::link) marks the segments that they bring nothing for.
    fn enter(&mut self, block: NodeIndex) {
        let (flow, node) = (self.flow, &self.flow.nodes[block]);
        let forward: Vec<EdgeIndex> =
            flow.cfg.incoming(block).iter().copied().filter(|&edge| !flow.cfg.is_retreating(edge)).collect();
        let mut found: FxHashMap<Var, Common> = FxHashMap::default();
        for &edge in &forward {
            for brought in self.on_edges[edge].chunk_by(|a, b| a.var == b.var) {
                let families = || brought.iter().map(|held| self.segments[held.segment].family).collect();
                let common = found.entry(brought[0].var).or_insert_with(|| Common { edges: 0, families: families() });
                common.edges += 1;
                common.families.truncate(brought.len());
            }
        }
        for var in forward.iter().flat_map(|&edge| nulls(flow, edge)) {
            found.entry(var).and_modify(|common| common.edges += 1);
        }
        let mut on_all: Vec<_> = found.into_iter().filter(|(_, common)| common.edges == forward.len()).collect();
        on_all.sort_unstable_by_key(|&(var, _)| var);
        let mut entry = Vec::new();
        for (var, common) in on_all.into_iter().take(CARRY_LIMIT) {
            for family in common.families.into_iter().rev() {
                entry.push(Held { var, segment: self.open(var, family, node.events.clone(), false) });
            }
        }
        entry.reverse();
        self.at_entries.push(entry);
    }

    fn scan(&mut self, block: NodeIndex) {
        let events = self.flow.nodes[block].events.clone();
        for position in events.clone() {
            match self.flow.events[position].step {
                Step::Retain(var, family) => {
                    self.open(var, family, position + 1..events.end, true);
                }
                Step::Release(var, family) => self.close(var, family, position),
                Step::Run(_) => {}
            }
        }
    }

    fn close(&mut self, var: Var, family: Family, position: usize) {
        let stack = self.stacks.entry(var).or_default();
        match stack.pop_if(|latest| self.segments[*latest].family == family) {
            Some(latest) => {
                self.segments[latest].events.end = position;
                self.segments[latest].has_release = true;
            }
            None => self.lone_releases.push(position),
        }
    }

    fn leave(&mut self, block: NodeIndex) {
        let flow = self.flow;
        let mut open: Vec<SegmentIndex> = std::mem::take(&mut self.stacks).into_values().flatten().collect();
        // Those that may be counted again come first, and among them the latest.
        open.sort_unstable_by_key(|&at| Reverse((flow.variables[self.segments[at].var].last_block >= block, at)));
        let carried = if flow.cfg.outgoing(block).is_empty() { 0 } else { open.len().min(CARRY_LIMIT) };
        for segment in open.split_off(carried) {
            self.segments[segment].is_unmatched = true;
        }
        for &edge in flow.cfg.outgoing(block) {
            if !flow.nodes[flow.cfg.target(edge)].only_aborts {
                self.cross(edge, open.clone());
            }
        }
    }

    /// Works out what the edge with this number brings. An argument takes the latest reference of its value, and all of
    /// them if that value is not counted further on.
    fn cross(&mut self, number: EdgeIndex, mut open: Vec<SegmentIndex>) {
        let (flow, edge) = (self.flow, &self.flow.edges[number]);
        let target = flow.cfg.target(number);
        open.retain(|&segment| Some(self.segments[segment].var) != edge.null);
        let mut brought = Vec::new();
        let mut new_names = FxHashMap::default();
        for &passed in &edge.passed {
            let Passed::Object { from, to: Some(to) } = passed else { continue };
            if let Some(at) = open.iter().position(|&segment| self.segments[segment].var == from) {
                brought.push(Held { var: to, segment: open.remove(at) });
                new_names.insert(from, to);
            }
        }
        for segment in open {
            let var = self.segments[segment].var;
            let is_live = flow.is_live(var, target);
            let is_counted_ahead = is_live && flow.variables[var].last_block >= target;
            match new_names.get(&var) {
                Some(&var) if !is_counted_ahead => brought.push(Held { var, segment }),
                _ if is_live => brought.push(Held { var, segment }),
                _ => self.links.push(Link { from: segment, to: None, edge: number }),
            }
        }
        brought.sort_by_key(|held| held.var);
        self.on_edges[number] = brought;
    }

    /// Links what an edge brings to what its target starts with, from the latest down.
    fn link(&mut self, edge: EdgeIndex) {
        let flow = self.flow;
        let mut brought = std::mem::take(&mut self.on_edges[edge]);
        let nulls: FxHashSet<Var> = nulls(flow, edge).into_iter().collect();
        for &Held { var, segment: to } in &self.at_entries[flow.cfg.target(edge)] {
            let latest = brought.iter().position(|held| held.var == var);
            match latest.filter(|&at| self.segments[brought[at].segment].family == self.segments[to].family) {
                Some(at) => self.links.push(Link { from: brought.remove(at).segment, to: Some(to), edge }),
                None => self.segments[to].is_unmatched |= !nulls.contains(&var),
            }
        }
        for held in brought {
            self.links.push(Link { from: held.segment, to: None, edge });
        }
    }
}
