//! Finds the path that explains a violation.
//!
//! The dataflow analysis knows that some path is wrong, but not which. This is a breadth-first search backwards from
//! the violation, over blocks and edges, for the last step that changed its resource. If that step is the cause, such
//! as the end of a value that is then used, the path is found. If it puts things right, the search goes no further that
//! way. One search is linear in the size of the region.

use std::collections::VecDeque;

use isogloss_ir::cfg::{Cfg, NodeIndex};
use rustc_hash::FxHashSet;

use crate::body::Body;
use crate::dataflow::{Action, Problem, Segment, Violation};

#[derive(Default)]
pub(crate) struct Trace {
    /// The step that ended the resource, or that left it unended. `None` if the path comes from the start of the
    /// region.
    pub(crate) cause: Option<usize>,
    /// The blocks from there to the violation.
    pub(crate) path: Vec<NodeIndex>,
    /// How many steps, blocks and edges the search looked at.
    pub(crate) cost: usize,
}

#[derive(Clone, Copy)]
struct Visit {
    segment: Segment,
    /// The steps before this one are searched.
    end: usize,
    /// The visit from which this one was reached, which comes after it on the path.
    next: Option<usize>,
}

/// A shortest path to `violation` from its cause.
pub(crate) fn trace(body: &Body<'_>, problem: &Problem<'_>, violation: Violation) -> Trace {
    let is_leak = !matches!(problem.steps[violation.step].action, Action::Use | Action::UseToEnd);
    let (cause, remedies) = if is_leak {
        (Action::Start, [Action::WaiveEnd, Action::End])
    } else {
        (Action::End, [Action::Start, Action::MakeUsable])
    };
    let changes_resource = |&step: &usize| {
        let step = &problem.steps[step];
        (step.action == cause || remedies.contains(&step.action))
            && problem.sets.contains(step.resources, violation.resource)
    };
    let mut visits = vec![Visit { segment: violation.segment, end: violation.step, next: None }];
    let mut queue = VecDeque::from([0]);
    // The violation's own segment is not marked, since a loop may lead back to the steps after the violation.
    let mut seen = FxHashSet::default();
    let mut cost = 0;
    while let Some(current) = queue.pop_front() {
        let Visit { segment, end, .. } = visits[current];
        let start = problem.steps_of(segment).start;
        let last_change = (start..end).rfind(changes_resource);
        cost += 1 + end - last_change.unwrap_or(start);
        let is_found = match last_change {
            Some(step) => problem.steps[step].action == cause,
            // Nothing is usable at the start of the region.
            None => !is_leak && segment == Segment::Block(body.entry),
        };
        if is_found {
            return Trace { cause: last_change, path: path_from(&body.cfg, &visits, current), cost };
        }
        if last_change.is_some() {
            continue;
        }
        let earlier: Vec<Segment> = match segment {
            Segment::Edge(edge) => vec![Segment::Block(body.cfg.source(edge))],
            Segment::Block(node) => body.cfg.incoming(node).iter().map(|&edge| Segment::Edge(edge)).collect(),
        };
        for segment in earlier {
            if seen.insert(segment) {
                queue.push_back(visits.len());
                visits.push(Visit { segment, end: problem.steps_of(segment).end, next: Some(current) });
            }
        }
    }
    Trace { cause: None, path: Vec::new(), cost }
}

/// The blocks from the visit `first` to the violation. A path that starts on an edge starts at that edge's source.
fn path_from(cfg: &Cfg, visits: &[Visit], first: usize) -> Vec<NodeIndex> {
    let mut path = Vec::new();
    let mut current = Some(first);
    while let Some(visit) = current {
        match visits[visit].segment {
            Segment::Block(node) => path.push(node),
            Segment::Edge(edge) if visit == first => path.push(cfg.source(edge)),
            Segment::Edge(_) => {}
        }
        current = visits[visit].next;
    }
    path
}
