//! The dataflow analysis that finds uses after the end of a lifetime, and leaks.
//!
//! A *resource* is anything that has a lifetime: an owned value, a borrow, a scope, a stack allocation, or the contents
//! of a piece of memory. The ops of a region have been reduced to *steps*, each of which checks or changes a set of
//! resources. The state at a point is two sets: the resources that are *usable* on every path to it, and those that are
//! *unended* on some path to it. A use needs its resources to be usable. Where the region is left, or a resource starts
//! again in a loop, it must not be unended. That is a leak, but only where some path still leaves the region: code that
//! halts or loops for ever need not clean up.
//!
//! This is a forward gen/kill problem, solved for all resources at once by a worklist in reverse postorder. At a join
//! the usable sets are intersected and the unended ones united, so states change in one direction only. A block is
//! visited again only if a back edge changes its state. That takes an error, or a loop that ends something which needs
//! no end, such as a view. The [sets](crate::sets) share their equal parts, so a block costs what it changes and not
//! what is alive across it.

use std::collections::BTreeSet;
use std::ops::Range;

use isogloss_ir::cfg::{EdgeIndex, NodeIndex, Table};
use isogloss_ir::{Location, Op, Value, index_type};

use crate::body::Body;
use crate::sets::{Operation, Set, SetEditor, Sets};

/// Errors in deeply nested loops take a round for each level to spread. Those found after this many rounds are enough.
const ROUNDS_AFTER_AN_ERROR: usize = 8;

index_type! {
    /// The number of a [`Resource`]. These are the members of a [`Set`].
    pub(crate) struct ResourceIndex;
}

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

/// Something that has one lifetime: a value, or what an undivided piece of memory holds.
#[derive(Clone, Copy)]
pub(crate) struct Resource<'a> {
    pub(crate) value: Value<'a>,
    pub(crate) kind: Kind,
}

/// What a step does with its resources. The first five only check the state, and the others only change it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    /// They must be usable.
    Use,
    /// They must be usable, because they are about to be ended.
    UseToEnd,
    /// They must not be unended, because they are about to start again.
    Restart,
    /// They must not be unended, because their memory is about to be freed.
    Vacate,
    /// The region is left, so no resource at all may be unended.
    Leave,
    /// They become usable and unended.
    Start,
    /// They become usable, but need not be ended.
    MakeUsable,
    /// They no longer need to be ended, but stay usable.
    WaiveEnd,
    /// They are neither usable nor unended.
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub(crate) action: Action,
    pub(crate) resources: Set,
    /// `None` at the start of a block.
    pub(crate) op: Option<Op<'a>>,
    /// The value or address through which it touches the resources.
    pub(crate) value: Option<Value<'a>>,
}

impl Step<'_> {
    pub(crate) fn location(&self) -> Location {
        match (self.op, self.value) {
            (Some(op), _) => op.location().clone(),
            (None, Some(value)) => value.location().clone(),
            (None, None) => Location::default(),
        }
    }
}

/// A part of the CFG that has a list of steps.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Segment {
    Block(NodeIndex),
    Edge(EdgeIndex),
}

/// A step whose demand on one resource is not met on some path.
#[derive(Clone, Copy)]
pub(crate) struct Violation {
    pub(crate) segment: Segment,
    /// A position in [`Problem::steps`].
    pub(crate) step: usize,
    pub(crate) resource: ResourceIndex,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct State {
    /// On every path.
    usable: Set,
    /// On some path.
    unended: Set,
}

/// The resources and steps of one region.
#[derive(Default)]
pub(crate) struct Problem<'a> {
    pub(crate) sets: Sets,
    pub(crate) resources: Table<ResourceIndex, Resource<'a>>,
    pub(crate) steps: Vec<Step<'a>>,
    /// The range of `steps` of each block, and of each edge.
    pub(crate) node_steps: Table<NodeIndex, Range<usize>>,
    pub(crate) edge_steps: Table<EdgeIndex, Range<usize>>,
}

/// What [`Problem::solve`] found.
pub(crate) struct Outcome {
    pub(crate) violations: Vec<Violation>,
    /// Whether the search stopped before the states were final. It does so only once there are violations.
    pub(crate) is_cut_short: bool,
}

/// The violations so far. A resource gets at most one for being unusable, and one for leaking.
#[derive(Default)]
struct Found {
    violations: Vec<Violation>,
    unusable: Set,
    leaked: Set,
}

struct Solver<'s, 'a> {
    problem: &'s mut Problem<'a>,
    body: &'s Body<'a>,
    /// The state at the start of each block; `None` until a path reaches it.
    entries: Table<NodeIndex, Option<State>>,
    worklist: BTreeSet<NodeIndex>,
    found: Found,
}

impl<'a> Problem<'a> {
    /// Returns the set that has just the new resource.
    pub(crate) fn add_resource(&mut self, value: Value<'a>, kind: Kind) -> Set {
        Set::of(self.resources.push(Resource { value, kind }))
    }

    pub(crate) fn add_step(&mut self, action: Action, resources: Set, op: Option<Op<'a>>, value: Value<'a>) {
        if !resources.is_empty() {
            self.steps.push(Step { action, resources, op, value: Some(value) });
        }
    }

    pub(crate) fn steps_of(&self, segment: Segment) -> Range<usize> {
        match segment {
            Segment::Block(node) => self.node_steps[node].clone(),
            Segment::Edge(edge) => self.edge_steps[edge].clone(),
        }
    }

    /// What one round over the whole region costs.
    pub(crate) fn size(&self) -> usize {
        self.steps.len() + self.edge_steps.len() + self.node_steps.len()
    }

    pub(crate) fn solve(&mut self, body: &Body<'a>) -> Outcome {
        let mut budget = ROUNDS_AFTER_AN_ERROR * self.size();
        let mut entries = body.cfg.node_table(None);
        entries[body.entry] = Some(State::default());
        let worklist = BTreeSet::from([body.entry]);
        let mut solver = Solver { problem: self, body, entries, worklist, found: Found::default() };
        while budget > 0
            && let Some(node) = solver.worklist.pop_first()
        {
            solver.visit(node);
            if !solver.found.violations.is_empty() {
                let cost = 1 + solver.problem.node_steps[node].len() + body.cfg.outgoing(node).len();
                budget = budget.saturating_sub(cost);
            }
        }
        let is_cut_short = !solver.worklist.is_empty();
        // Which violation of a resource comes first is clear only once the states are final, so collect them anew.
        if !solver.found.violations.is_empty() {
            solver.found = Found::default();
            for node in body.cfg.nodes() {
                solver.visit(node);
            }
        }
        Outcome { violations: solver.found.violations, is_cut_short }
    }
}

impl Solver<'_, '_> {
    /// Carries the state through a block, and joins it into those of the successors.
    fn visit(&mut self, node: NodeIndex) {
        let body = self.body;
        let Some(at_start) = self.entries[node] else { return };
        let at_end = self.transfer(Segment::Block(node), body.nodes[node].reaches_exit, at_start);
        for &edge in body.cfg.outgoing(node) {
            let next = body.cfg.target(edge);
            let reaches_exit = body.nodes[next].reaches_exit;
            let mut state = self.transfer(Segment::Edge(edge), reaches_exit, at_end);
            if !reaches_exit {
                state.unended = Set::default();
            }
            if let Some(before) = self.entries[next] {
                state.usable = self.problem.sets.intersection(before.usable, state.usable);
                state.unended = self.problem.sets.union(before.unended, state.unended);
            }
            if self.entries[next] != Some(state) {
                self.entries[next] = Some(state);
                self.worklist.insert(next);
            }
        }
    }

    /// Takes the steps of `segment`. Nothing counts as a leak unless the segment `reaches_exit`.
    fn transfer(&mut self, segment: Segment, reaches_exit: bool, state: State) -> State {
        let mut usable = SetEditor::new(state.usable);
        let mut unended = SetEditor::new(state.unended);
        for step in self.problem.steps_of(segment) {
            let Step { action, resources, .. } = self.problem.steps[step];
            let sets = &mut self.problem.sets;
            match action {
                Action::Use | Action::UseToEnd => {
                    let unusable = usable.select(sets, Operation::Difference, resources);
                    self.record(segment, step, unusable);
                }
                Action::Restart | Action::Vacate if !reaches_exit => {}
                Action::Restart | Action::Vacate => {
                    let leaked = unended.select(sets, Operation::Intersection, resources);
                    self.record(segment, step, leaked);
                }
                Action::Leave => {
                    let leaked = unended.finish(sets);
                    self.record(segment, step, leaked);
                }
                Action::Start => {
                    usable.change(sets, Operation::Union, resources);
                    unended.change(sets, Operation::Union, resources);
                }
                Action::MakeUsable => usable.change(sets, Operation::Union, resources),
                Action::WaiveEnd => unended.change(sets, Operation::Difference, resources),
                Action::End => {
                    usable.change(sets, Operation::Difference, resources);
                    unended.change(sets, Operation::Difference, resources);
                }
            }
        }
        let sets = &mut self.problem.sets;
        State { usable: usable.finish(sets), unended: unended.finish(sets) }
    }

    /// Notes that `step` fails for the resources in `faulty`.
    fn record(&mut self, segment: Segment, step: usize, faulty: Set) {
        if faulty.is_empty() {
            return;
        }
        let action = self.problem.steps[step].action;
        let known = match action {
            Action::Use | Action::UseToEnd => &mut self.found.unusable,
            _ => &mut self.found.leaked,
        };
        let sets = &mut self.problem.sets;
        let new = sets.difference(faulty, *known);
        *known = sets.union(*known, new);
        // The resources of one step belong to one value, and make one error. What leaks at an exit is unrelated.
        let shown = if action == Action::Leave { usize::MAX } else { 1 };
        for resource in sets.members(new).take(shown) {
            self.found.violations.push(Violation { segment, step, resource });
        }
    }
}
