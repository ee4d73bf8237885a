//! Which references of a web the program can do without.
//!
//! All are taken to be spare at first, so that releases which only stand in each other's way go together. A reference is
//! needed wherever something can release or test while it is held, and from there on; its releases then count as that too.

use std::cell::OnceCell;

use isogloss_ir::define::TypeConstraint;
use isogloss_ir::traits::Terminator;
use isogloss_ir::{DominatorTree, EditError, InsertPoint, OpId, Value, ValueId};
use isogloss_passes::{Run, Statistic};

use super::Optimize;
use super::balance::Balances;
use super::edit::{imitate, recount, start_of};
use super::flow::{Flow, Step};
use super::intervals::Intervals;
use super::web::{Link, Segment, Web};
use crate::interfaces::Influence;
use crate::passes::queries::{Counting, has_no_effect};
use crate::types::Object;

/// How often the gains are weighed again before only the pairs within blocks are kept.
const WEIGHING_LIMIT: usize = 12;

/// The edits that remove spare references.
#[derive(Default)]
pub(super) struct Plan {
    /// An op for each reference by which its count falls.
    removed: Vec<OpId>,
    /// Retains like these ops, for the edges on which a spare reference becomes needed.
    added: Vec<(OpId, ValueId, InsertPoint)>,
    counts: Vec<Statistic>,
}

impl Plan {
    /// Returns whether anything changed.
    pub(super) fn apply(self, run: &mut Run<'_>) -> Result<bool, EditError> {
        self.counts.into_iter().for_each(|statistic| run.count(statistic, 1));
        run.count(Optimize::SUNK, self.added.len());
        self.added.into_iter().for_each(|(model, object, point)| imitate(run, model, object, point));
        self.removed.iter().try_for_each(|&op| recount(run, op, -1)).map(|()| !self.removed.is_empty())
    }
}

/// Spare segments that are linked, and so stay or go together.
#[derive(Default)]
struct Group {
    members: Vec<usize>,
    /// The links on which a retain must be made.
    exits: Vec<usize>,
}

struct Solver<'f, 'a> {
    flow: &'f Flow<'a>,
    web: &'f Web,
    /// The influence of a release.
    unseen: Influence,
    is_needed: Vec<bool>,
    /// The influence at each position, as far as it is known.
    influences: Vec<Influence>,
    pending: Vec<usize>,
    wholes: Intervals,
    exposed_parts: Intervals,
    dominators: OnceCell<DominatorTree>,
}

/// The plan for a region, and the influence that the region has afterwards.
pub(super) fn plan(flow: &Flow<'_>, balances: &Balances, unseen: Influence) -> (Plan, Influence) {
    let web = &Web::new(flow, balances);
    let mut solver = Solver {
        flow,
        web,
        unseen,
        is_needed: vec![false; web.segments.len()],
        influences: vec![Influence::None; flow.events.len()],
        pending: (0..web.segments.len()).filter(|&segment| web.segments[segment].is_loose).collect(),
        wholes: Intervals::new(web.segments.iter().map(|segment| segment.start..segment.end)),
        exposed_parts: Intervals::new(web.segments.iter().map(|segment| segment.exposed..segment.end)),
        dominators: OnceCell::new(),
    };
    for (position, event) in flow.events.iter().enumerate() {
        if let Step::Run(influence) = event.step {
            solver.disturb(position, influence);
        }
    }
    web.unmatched.iter().for_each(|&position| solver.disturb(position, unseen));
    let groups = solver.solve();
    (solver.edits(&groups), solver.influences.into_iter().max().unwrap_or(Influence::None))
}

impl<'a> Solver<'_, 'a> {
    fn disturb(&mut self, position: usize, influence: Influence) {
        self.influences[position] = influence;
        match influence {
            Influence::None => {}
            Influence::Releases => self.exposed_parts.take(position, &mut self.pending),
            Influence::Tests => self.wholes.take(position, &mut self.pending),
        }
    }

    fn spread(&mut self) {
        let web = self.web;
        while let Some(segment) = self.pending.pop() {
            if !std::mem::replace(&mut self.is_needed[segment], true) {
                self.pending.extend(web.outgoing.of(segment).filter_map(|link| web.links[link].to));
                if web.segments[segment].has_release {
                    self.disturb(web.segments[segment].end, self.unseen);
                }
            }
        }
    }

    fn solve(&mut self) -> Vec<Group> {
        let segments = || self.web.segments.iter().enumerate();
        for _ in 0..WEIGHING_LIMIT {
            self.spread();
            // A reference that meets no release is best retained where it is.
            let mut is_useful: Vec<bool> =
                segments().map(|(at, segment)| segment.has_release && !self.is_needed[at]).collect();
            self.web.spread_back(&mut is_useful, |segment| !self.is_needed[segment]);
            self.is_needed.iter_mut().zip(is_useful).for_each(|(is_needed, is_useful)| *is_needed |= !is_useful);
            let groups = self.groups();
            self.pending = groups.iter().flat_map(|group| self.objections(group)).collect();
            if self.pending.is_empty() {
                return groups;
            }
        }
        self.pending
            .extend(segments().filter(|(_, segment)| !(segment.has_retain && segment.has_release)).map(|(at, _)| at));
        self.spread();
        self.groups()
    }

    fn groups(&self) -> Vec<Group> {
        let (web, mut is_placed, mut groups) = (self.web, self.is_needed.clone(), Vec::new());
        for first in 0..web.segments.len() {
            let (mut group, mut pending) = (Group::default(), vec![first]);
            while let Some(segment) = pending.pop() {
                if !std::mem::replace(&mut is_placed[segment], true) {
                    group.members.push(segment);
                    pending.extend(web.incoming.of(segment).map(|link| web.links[link].from));
                    for link in web.outgoing.of(segment) {
                        match web.links[link].to.filter(|&to| !self.is_needed[to]) {
                            Some(to) => pending.push(to),
                            None => group.exits.push(link),
                        }
                    }
                }
            }
            groups.extend((!group.members.is_empty()).then_some(group));
        }
        groups
    }

    /// The retain and the release of a segment.
    fn ops(&self, segment: &Segment) -> [Option<Counting<'a>>; 2] {
        let positions = [segment.has_retain.then(|| segment.start - 1), segment.has_release.then_some(segment.end)];
        positions.map(|position| Counting::of(self.flow.events[position?].op))
    }

    /// The segments of `group` that must be needed for it to be possible, and to leave fewer ops.
    fn objections(&self, group: &Group) -> Vec<usize> {
        let exits = group.exits.iter().map(|&link| self.web.links[link]);
        let stuck: Vec<usize> = exits.filter(|&link| self.retain_on(link).is_none()).map(|link| link.from).collect();
        let ops = group.members.iter().flat_map(|&segment| self.ops(&self.web.segments[segment])).flatten();
        let is_gain = group.exits.is_empty() || ops.filter(|op| op.count == 1).count() > group.exits.len();
        if is_gain { stuck } else { group.members.clone() }
    }

    /// What to retain for `link`, and a place that only its edge passes.
    fn retain_on(&self, link: Link) -> Option<(ValueId, InsertPoint)> {
        let (flow, edge) = (self.flow, &self.flow.edges[link.edge]);
        let (source, target) = (&flow.nodes[edge.source], &flow.nodes[edge.target]);
        let branch = source.block.last_op().filter(|branch| has_no_effect(*branch))?;
        let point = match source.edges.len() {
            1 => InsertPoint::Before(branch.id()),
            _ if target.block.incoming().nth(1).is_none() => start_of(target.block),
            _ => return None,
        };
        let is_available = |value: &Value<'_>| {
            let home = value.block().filter(|home| home.region() == Some(flow.region));
            let dominators = || self.dominators.get_or_init(|| DominatorTree::new(flow.region));
            let is_late = value.defining_op().is_some_and(|op| op.has_trait::<Terminator>());
            !is_late && home.is_none_or(|home| dominators().dominates(home.id(), source.block.id()))
        };
        let variable = &flow.variables[self.web.segments[link.from].var];
        let mut names =
            variable.names.iter().copied().chain(Some(variable.root).filter(|root| Object::accepts(root.ty())));
        Some((names.find(is_available)?.id(), point))
    }

    fn edits(&self, groups: &[Group]) -> Plan {
        // How many events before each position have an influence, and how many are calls that have none.
        let mut before = vec![[0; 2]];
        for (event, &influence) in self.flow.events.iter().zip(&self.influences) {
            let [influences, calls]: [usize; 2] = before[before.len() - 1];
            let is_inert_call = matches!(event.step, Step::Run(Influence::None));
            before.push([influences + usize::from(influence != Influence::None), calls + usize::from(is_inert_call)]);
        }
        let mut plan = Plan::default();
        for group in groups {
            let members = || group.members.iter().map(|&segment| &self.web.segments[segment]);
            let passes = |kind: usize| members().any(|segment| before[segment.end][kind] > before[segment.start][kind]);
            let reasons = [passes(0).then_some(Optimize::COVERED_PAIRS), passes(1).then_some(Optimize::SUMMARY_PAIRS)];
            for segment in members() {
                plan.removed.extend(self.ops(segment).into_iter().flatten().map(|counting| counting.op.id()));
                if segment.has_release {
                    plan.counts.push(if segment.has_retain { Optimize::LOCAL_PAIRS } else { Optimize::GLOBAL_PAIRS });
                    plan.counts.extend(reasons.into_iter().flatten());
                }
            }
            let model = members().find_map(|segment| self.ops(segment)[0]).map(|retain| retain.op.id());
            for &link in &group.exits {
                let retain = self.retain_on(self.web.links[link]);
                plan.added.extend(model.zip(retain).map(|(model, (object, point))| (model, object, point)));
            }
        }
        plan
    }
}
