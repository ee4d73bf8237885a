//! Searches backwards from a violation for the step that causes it.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::graph::Graph;
use crate::ledger::{Action, Ledger, Stretch, Violation};

#[derive(Default)]
pub(crate) struct Trace {
    /// The step that ended the cell, or that left it owed. `None` if the path comes from the start of the region.
    pub(crate) cause: Option<usize>,
    /// The nodes from there to the violation.
    pub(crate) path: Vec<usize>,
    /// How many steps, nodes and edges the search looked at.
    pub(crate) cost: usize,
}

/// A shortest way to `violation`.
pub(crate) fn trace(graph: &Graph<'_>, ledger: &Ledger<'_>, violation: Violation) -> Trace {
    let is_leak = !matches!(ledger.steps[violation.step].action, Action::Use | Action::UseToEnd);
    let (cause, remedies) = match is_leak {
        true => (Action::Start, [Action::Settle, Action::End]),
        false => (Action::End, [Action::Start, Action::Allow]),
    };
    // Each stretch, with the step before which it is searched and the visit that led to it.
    let mut visits: Vec<(Stretch, usize, Option<usize>)> = vec![(violation.stretch, violation.step, None)];
    let (mut queue, mut seen) = (VecDeque::from([0]), FxHashSet::default());
    let mut cost = 0;
    while let Some(visit) = queue.pop_front() {
        let (stretch, end, _) = visits[visit];
        let last_change = (ledger.steps_of(stretch).start..end).rfind(|&step| {
            let step = &ledger.steps[step];
            (step.action == cause || remedies.contains(&step.action))
                && ledger.sets.contains(step.cells, violation.cell)
        });
        cost += 1 + end - last_change.unwrap_or(ledger.steps_of(stretch).start);
        let is_start = stretch.node == 0 && stretch.edge.is_none();
        if last_change.map_or(is_start && !is_leak, |step| ledger.steps[step].action == cause) {
            let onward = std::iter::successors(Some(visit), |&visit| visits[visit].2).map(|visit| visits[visit].0);
            let nodes = onward.enumerate().filter(|(index, stretch)| *index == 0 || stretch.edge.is_none());
            return Trace { cause: last_change, path: nodes.map(|(_, stretch)| stretch.node).collect(), cost };
        }
        let before = match stretch.edge {
            _ if last_change.is_some() => continue,
            Some(_) => vec![Stretch { node: stretch.node, edge: None }],
            None => {
                let incoming = graph.nodes[stretch.node].incoming.iter();
                incoming.map(|&edge| Stretch { node: graph.edges[edge].from, edge: Some(edge) }).collect()
            }
        };
        for stretch in before.into_iter().filter(|stretch| seen.insert((stretch.node, stretch.edge))) {
            queue.push_back(visits.len());
            visits.push((stretch, ledger.steps_of(stretch).end, Some(visit)));
        }
    }
    Trace { cause: None, path: Vec::new(), cost }
}
