//! Follows, along all paths at once, which lifetimes may be used and which have still to be ended.

use std::collections::BTreeSet;
use std::ops::Range;

use isogloss_ir::{Location, Op, Value};

use crate::graph::Graph;
use crate::sets::{Draft, Operation, Set, Sets};

const ROUNDS_AFTER_AN_ERROR: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Owned,
    Borrow,
    Scope,
    Stack,
    Memory,
    /// The time for which some memory stays as it is.
    View,
}

/// One lifetime: of a value, or of what an undivided piece of memory holds.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub(crate) value: Value<'a>,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    /// The cells must be usable, for a use or to be ended.
    Use,
    UseToEnd,
    /// The cells must not be owed, as they are to start again or to be freed.
    Restart,
    Vacate,
    /// No cell may be owed.
    Leave,
    /// They become usable and owed.
    Start,
    /// They become usable.
    Allow,
    /// They are no longer owed.
    Settle,
    /// They are neither usable nor owed.
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub(crate) action: Action,
    pub(crate) cells: Set,
    /// `None` at the start of a block.
    pub(crate) op: Option<Op<'a>>,
    /// The value or address through which it touches the cells.
    pub(crate) value: Option<Value<'a>>,
}

impl<'a> Step<'a> {
    pub(crate) fn location(&self) -> Location {
        self.op.map(Op::location).or(self.value.map(Value::location)).cloned().unwrap_or_default()
    }
}

/// Where steps are taken: in a block, or on an edge after it.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub(crate) node: usize,
    pub(crate) edge: Option<usize>,
}

/// A step whose demand on one cell is not met on some path.
#[derive(Clone, Copy)]
pub(crate) struct Violation {
    pub(crate) stretch: Stretch,
    pub(crate) step: usize,
    pub(crate) cell: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    /// On every path.
    usable: Set,
    /// On some path.
    owed: Set,
}

#[derive(Default)]
pub(crate) struct Ledger<'a> {
    pub(crate) sets: Sets,
    pub(crate) cells: Vec<Cell<'a>>,
    pub(crate) steps: Vec<Step<'a>>,
    /// The steps of each node, and of each edge.
    pub(crate) node_steps: Vec<Range<usize>>,
    pub(crate) edge_steps: Vec<Range<usize>>,
}

/// What [`Ledger::check`] found.
pub(crate) struct Outcome {
    pub(crate) violations: Vec<Violation>,
    /// Whether the search stopped before the states were final. It does so only once there are violations.
    pub(crate) is_cut_short: bool,
}

/// The violations of one round, with one of each sort for a cell.
#[derive(Default)]
struct Found {
    violations: Vec<Violation>,
    unusable: Set,
    leaked: Set,
}

impl<'a> Ledger<'a> {
    pub(crate) fn add_cell(&mut self, value: Value<'a>, kind: Kind) -> Set {
        self.cells.push(Cell { value, kind });
        Set::of(self.cells.len() - 1)
    }

    pub(crate) fn add_step(&mut self, action: Action, cells: Set, op: Option<Op<'a>>, value: Value<'a>) {
        if !cells.is_empty() {
            self.steps.push(Step { action, cells, op, value: Some(value) });
        }
    }

    pub(crate) fn steps_of(&self, stretch: Stretch) -> Range<usize> {
        stretch.edge.map_or(&self.node_steps[stretch.node], |edge| &self.edge_steps[edge]).clone()
    }

    pub(crate) fn check(&mut self, graph: &Graph<'a>) -> Outcome {
        let mut entries = vec![None; graph.nodes.len()];
        entries[0] = Some(State::default());
        let (mut pending, mut found) = (BTreeSet::from([0]), Found::default());
        // Errors in deeply nested loops take a round for each level to spread, and those found by then are enough.
        let mut patience = ROUNDS_AFTER_AN_ERROR * self.size(graph);
        while patience > 0
            && let Some(node) = pending.pop_first()
        {
            self.visit(graph, node, &mut entries, &mut pending, &mut found);
            if !found.violations.is_empty() {
                let cost = 1 + self.node_steps[node].len() + graph.nodes[node].outgoing.len();
                patience = patience.saturating_sub(cost);
            }
        }
        let is_cut_short = !pending.is_empty();
        // Which violation of a cell comes first is clear only once the states are final.
        if !found.violations.is_empty() {
            found = Found::default();
            (0..graph.nodes.len()).for_each(|node| self.visit(graph, node, &mut entries, &mut pending, &mut found));
        }
        Outcome { violations: found.violations, is_cut_short }
    }

    /// What one walk over the whole region costs.
    pub(crate) fn size(&self, graph: &Graph<'a>) -> usize {
        self.steps.len() + graph.edges.len() + graph.nodes.len()
    }

    fn visit(
        &mut self,
        graph: &Graph<'a>,
        node: usize,
        entries: &mut [Option<State>],
        pending: &mut BTreeSet<usize>,
        found: &mut Found,
    ) {
        let Some(entry) = entries[node] else { return };
        let end = self.run(Stretch { node, edge: None }, graph.nodes[node].reaches_exit, entry, found);
        for edge in graph.nodes[node].outgoing.clone() {
            let next = graph.edges[edge].to;
            let reaches_exit = graph.nodes[next].reaches_exit;
            let mut state = self.run(Stretch { node, edge: Some(edge) }, reaches_exit, end, found);
            if !reaches_exit {
                state.owed = Set::default();
            }
            if let Some(State { usable, owed }) = entries[next] {
                state.usable = self.sets.intersection(usable, state.usable);
                state.owed = self.sets.union(owed, state.owed);
            }
            if entries[next].replace(state) != Some(state) {
                pending.insert(next);
            }
        }
    }

    fn run(&mut self, stretch: Stretch, reaches_exit: bool, state: State, found: &mut Found) -> State {
        let (steps, sets) = (self.steps_of(stretch), &mut self.sets);
        let (mut usable, mut owed) = (Draft::new(state.usable), Draft::new(state.owed));
        for step in steps {
            let Step { action, cells, .. } = self.steps[step];
            let (faulty, known) = match action {
                Action::Use | Action::UseToEnd => {
                    (usable.select(sets, Operation::Difference, cells), &mut found.unusable)
                }
                Action::Restart | Action::Vacate if !reaches_exit => continue,
                Action::Restart | Action::Vacate => {
                    (owed.select(sets, Operation::Intersection, cells), &mut found.leaked)
                }
                Action::Leave => (owed.finish(sets), &mut found.leaked),
                Action::Start | Action::Allow | Action::Settle | Action::End => {
                    let sign = |adds| if adds { Operation::Union } else { Operation::Difference };
                    if action != Action::Settle {
                        usable.change(sets, sign(action != Action::End), cells);
                    }
                    if action != Action::Allow {
                        owed.change(sets, sign(action == Action::Start), cells);
                    }
                    continue;
                }
            };
            let new = sets.difference(faulty, *known);
            if !new.is_empty() {
                *known = sets.union(*known, new);
                let shown = if action == Action::Leave { usize::MAX } else { 1 };
                found.violations.extend(sets.members(new).take(shown).map(|cell| Violation { stretch, step, cell }));
            }
        }
        State { usable: usable.finish(sets), owed: owed.finish(sets) }
    }
}
