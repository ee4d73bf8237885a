//! Removing the retains and releases of references that the program can do without.
//!
//! A retain needs a live object, so the count is at least 1 without the new reference. While nothing releases or tests,
//! a count can only rise, and the reference is *spare*. It is *needed* from the first event that may release or test,
//! under whatever name. No other reference is trusted to cover it, since code that may release may also give that one
//! up.
//!
//! A reference may be spare on one path and needed on another. Its retain then *sinks* onto the edges where it becomes
//! needed, if more ops go than are added. This is weighed for each connected set of spare [segments](super::ranges).
//!
//! The solver is optimistic. All references start as spare, so that releases which only stand in each other's way go
//! together. When one turns out to be needed, its release stays, and so makes needed each reference that is held across
//! it. Each segment is marked once, and an interval tree finds those that span an event, so a pass takes O(n log n).

use std::cell::OnceCell;

use isogloss_ir::cfg::Table;
use isogloss_ir::define::TypeConstraint;
use isogloss_ir::interfaces::CallOp;
use isogloss_ir::traits::Terminator;
use isogloss_ir::{DominatorTree, EditError, InsertPoint, OpId, Value, ValueId};
use isogloss_passes::{Run, Statistic};

use super::Optimize;
use super::edit::{imitate, recount, start_of};
use super::flow::{Flow, Step};
use super::intervals::Intervals;
use super::ranges::{Component, Link, LiveRanges, SegmentIndex};
use crate::interfaces::Influence;
use crate::passes::queries::has_no_effect;
use crate::types::Object;

/// How often the gains are weighed again before only the pairs within blocks are kept.
const WEIGHING_LIMIT: usize = 12;

/// A retain for an edge on which a spare reference becomes needed.
struct SunkRetain {
    /// The retain that it stands for.
    model: OpId,
    object: ValueId,
    point: InsertPoint,
}

/// The edits that remove spare references.
pub(super) struct Plan {
    /// An op for each reference by which its count falls.
    removed: Vec<OpId>,
    added: Vec<SunkRetain>,
    counts: Vec<Statistic>,
    /// That of the whole region. The releases of spare references do not count, whether or not the edits are made,
    /// since none of them can be the last.
    pub(super) influence: Influence,
}

impl Plan {
    pub(super) fn new(flow: &Flow<'_>) -> Self {
        let ranges = &LiveRanges::new(flow);
        let segments = &ranges.segments;
        let mut solver = Solver {
            flow,
            ranges,
            is_needed: Table::filled(segments.len(), false),
            influence: Influence::None,
            pending: segments.keys().filter(|&segment| segments[segment].is_unmatched).collect(),
            spare: Intervals::new(segments),
            dominators: OnceCell::new(),
        };
        for (position, event) in flow.events.iter().enumerate() {
            if let Step::Run(influence) = event.step {
                solver.note_influence(position, influence);
            }
        }
        for &position in &ranges.lone_releases {
            solver.note_influence(position, Influence::Releases);
        }
        let spare = solver.solve();
        solver.plan(&spare)
    }

    /// Returns whether anything changed.
    pub(super) fn apply(self, run: &mut Run<'_>) -> Result<bool, EditError> {
        for statistic in self.counts {
            run.count(statistic, 1);
        }
        run.count(Optimize::SUNK, self.added.len());
        for SunkRetain { model, object, point } in self.added {
            imitate(run, model, object, point);
        }
        for &op in &self.removed {
            recount(run, op, -1)?;
        }
        Ok(!self.removed.is_empty())
    }
}

struct Solver<'f, 'a> {
    flow: &'f Flow<'a>,
    ranges: &'f LiveRanges,
    is_needed: Table<SegmentIndex, bool>,
    /// The greatest influence found so far.
    influence: Influence,
    /// The segments that have been found to be needed, but are not marked yet.
    pending: Vec<SegmentIndex>,
    /// The events of the segments that nothing has been found in.
    spare: Intervals,
    dominators: OnceCell<DominatorTree>,
}

impl Solver<'_, '_> {
    /// Code with `influence` runs at `position`. Unless that is none, each reference held across it is needed.
    fn note_influence(&mut self, position: usize, influence: Influence) {
        self.influence = self.influence.max(influence);
        if influence != Influence::None {
            self.spare.take(position, &mut self.pending);
        }
    }

    /// Marks the pending segments as needed, with all that follows from that.
    fn propagate(&mut self) {
        let ranges = self.ranges;
        while let Some(number) = self.pending.pop() {
            if self.is_needed[number] {
                continue;
            }
            self.is_needed[number] = true;
            self.pending.extend(ranges.outgoing[number].iter().filter_map(|link| link.to));
            let segment = &ranges.segments[number];
            if segment.has_release {
                self.note_influence(segment.events.end, Influence::Releases);
            }
        }
    }

    /// Returns the components of spare segments that are worth removing.
    fn solve(&mut self) -> Vec<Component> {
        let ranges = self.ranges;
        for _ in 0..WEIGHING_LIMIT {
            self.propagate();
            // A reference that meets no release while it is spare is best retained where it is. Nothing follows from
            // marking it: it has no release of its own, and the segments after it are needed or are marked here too.
            let is_useful = ranges.reach_a_release(|segment| !self.is_needed[segment]);
            for segment in ranges.segments.keys() {
                self.is_needed[segment] |= !is_useful[segment];
            }
            let spare = ranges.components(|segment| !self.is_needed[segment]);
            self.pending = spare.iter().flat_map(|component| self.objections(component)).collect();
            if self.pending.is_empty() {
                return spare;
            }
        }
        // The weighing has not settled. Remove only the pairs within one block, which need no new retain.
        for (number, segment) in ranges.segments.iter() {
            if !(segment.has_retain && segment.has_release) {
                self.pending.push(number);
            }
        }
        self.propagate();
        ranges.components(|segment| !self.is_needed[segment])
    }

    /// The segments of `component` that must stay: those whose exits have no place for a retain, or all of them if the
    /// new retains would be as many as the ops that go.
    fn objections(&self, component: &Component) -> Vec<SegmentIndex> {
        let ops = component.segments.iter().flat_map(|&segment| self.ranges.segments[segment].ops(self.flow));
        let erased = ops.filter(|op| op.count == 1).count();
        if !component.exits.is_empty() && erased <= component.exits.len() {
            return component.segments.clone();
        }
        component.exits.iter().filter(|&&link| self.retain_on(link).is_none()).map(|link| link.from).collect()
    }

    /// What to retain for `link`, and a place that only its edge passes.
    fn retain_on(&self, link: Link) -> Option<(ValueId, InsertPoint)> {
        let flow = self.flow;
        let from = flow.cfg.source(link.edge);
        let (source, target) = (&flow.nodes[from], &flow.nodes[flow.cfg.target(link.edge)]);
        let branch = source.block.last_op().filter(|branch| has_no_effect(*branch))?;
        let point = match flow.cfg.outgoing(from).len() {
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
        let variable = &flow.variables[self.ranges.segments[link.from].var];
        let root = Some(variable.root).filter(|root| Object::accepts(root.ty()));
        let name = variable.names.iter().copied().chain(root).find(is_available)?;
        Some((name.id(), point))
    }

    fn plan(&self, spare: &[Component]) -> Plan {
        let flow = self.flow;
        let mut plan = Plan { removed: Vec::new(), added: Vec::new(), counts: Vec::new(), influence: self.influence };
        let calls =
            flow.count_events(|event| event.op.is::<CallOp>() && matches!(event.step, Step::Run(Influence::None)));
        for component in spare {
            let segments = || component.segments.iter().map(|&segment| &self.ranges.segments[segment]);
            let spans_a_call = segments().any(|segment| calls.count_in(&segment.events) > 0);
            for segment in segments() {
                plan.removed.extend(segment.ops(flow).map(|counting| counting.op.id()));
                if segment.has_release {
                    plan.counts.push(if segment.has_retain { Optimize::LOCAL_PAIRS } else { Optimize::GLOBAL_PAIRS });
                    if spans_a_call {
                        plan.counts.push(Optimize::SUMMARY_PAIRS);
                    }
                }
            }
            let Some(model) = segments().find_map(|segment| segment.retain(flow)) else { continue };
            for (object, point) in component.exits.iter().filter_map(|&link| self.retain_on(link)) {
                plan.added.push(SunkRetain { model: model.op.id(), object, point });
            }
        }
        plan
    }
}
