//! A solver for facts that flow along or against control, through blocks and nested regions.
//!
//! It keeps one state for each [segment](super::flow): what flows into it. The strongly connected components of the
//! graph are solved in the order that facts flow, so a loop settles before the code after it is looked at, and code
//! outside loops is visited once. Within a component, the segments whose input has changed are swept in reverse
//! postorder until none changes. For the usual problems that takes a few more sweeps than loops are nested deep (Kam
//! and Ullman, "Global Data Flow Analysis and Iterative Algorithms", 1976).

use std::collections::BTreeSet;
use std::fmt;

use isogloss_ir::cfg::{EdgeIndex, NodeIndex, Table};
use isogloss_ir::{Block, BlockId, Ir, Op, OpId, Region};

use super::components::node_components;
use super::flow::{Flow, Point, Start};

/// What a [`Dataflow`] problem knows at one place.
///
/// It needs no least element: a place that nothing has reached has no state. The solver ends if no state can change
/// for ever.
pub trait Lattice: Clone {
    /// Takes in what holds on another path, and returns whether that changed anything.
    fn join(&mut self, other: &Self) -> bool;
}

/// True if it is on any path.
impl Lattice for bool {
    fn join(&mut self, other: &Self) -> bool {
        let grows = *other && !*self;
        *self |= other;
        grows
    }
}

/// What is in it on any path.
impl<T: Ord + Clone> Lattice for BTreeSet<T> {
    fn join(&mut self, other: &Self) -> bool {
        let size = self.len();
        self.extend(other.iter().cloned());
        self.len() != size
    }
}

/// Which way facts flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Direction {
    /// From the entry, along control.
    Forward,
    /// From the exits, against control. A loop that is never left counts as having an exit.
    Backward,
}

/// A dataflow problem. [`solve`](Self::solve) finds the state at each place.
///
/// Each method that changes a state must be monotone, and may be called many times for one op.
///
/// ```
/// use isogloss_ir::{Context, Ir, Op, Region};
/// use isogloss_passes::analysis::Dataflow;
///
/// struct MayHaveLocked;
///
/// impl Dataflow for MayHaveLocked {
///     type State = bool;
///
///     fn boundary(&self, _: Region<'_>) -> bool {
///         false
///     }
///
///     fn transfer(&self, op: Op<'_>, has_locked: &mut bool) {
///         *has_locked |= op.name() == "t.lock";
///     }
/// }
///
/// let text = r#"
///     "t.function"() ({
///       "t.branch"()[^then, ^end] : () -> ()
///     ^then:
///       "t.lock"()[^end] : () -> ()
///     ^end:
///       "t.return"() : () -> ()
///     }) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let function = ir.root().children().next().unwrap();
/// let solution = MayHaveLocked.solve(function);
/// assert!(function.children().map(|op| solution.before(op)).eq([false, false, true].map(Some)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Dataflow {
    /// What is known at one place.
    type State: Lattice;

    /// Which way it flows.
    const DIRECTION: Direction = Direction::Forward;

    /// The state at the entry of `body`, or going backward, at its exits.
    ///
    /// A body is a region of the op that is solved, or of an isolated op in it, such as a function.
    fn boundary(&self, body: Region<'_>) -> Self::State;

    /// Carries `state` over `op`. For an op that runs regions, this is what happens before the first of them.
    fn transfer(&self, op: Op<'_>, state: &mut Self::State);

    /// Carries `state` over what an op that runs regions does after the last of them, such as defining its results.
    fn transfer_after_regions(&self, _op: Op<'_>, _state: &mut Self::State) {}

    /// Carries `state` over the definition of the arguments of `block`.
    fn transfer_arguments(&self, _block: Block<'_>, _state: &mut Self::State) {}

    /// Carries `state` along the edge from `branch` to its successor at `position`.
    fn transfer_edge(&self, _branch: Op<'_>, _position: usize, _state: &mut Self::State) {}

    /// Solves the problem for all that is nested in `root`.
    fn solve(self, root: Op<'_>) -> Solution<Self>
    where
        Self: Sized,
    {
        let flow = Flow::new(root);
        let mut solution = Solution { problem: self, inputs: flow.graph.node_table(None), flow };
        solution.iterate(root.ir());
        solution
    }
}

/// The states of a solved [`Dataflow`] problem.
///
/// A state is `None` where control cannot go. "Before" and "after" are in the order of execution, whichever way facts
/// flow. It stores a state only where paths can meet, so a question about one op goes over its block again; to look at
/// many ops, use [`visit`](Self::visit). A question about an op or a block outside the solved op panics.
pub struct Solution<D: Dataflow> {
    problem: D,
    flow: Flow,
    /// The state that flows into each segment.
    inputs: Table<NodeIndex, Option<D::State>>,
}

impl<D: Dataflow> Solution<D> {
    const IS_FORWARD: bool = matches!(D::DIRECTION, Direction::Forward);

    /// The edges by which facts leave `segment`.
    fn onward(&self, segment: NodeIndex) -> &[EdgeIndex] {
        if Self::IS_FORWARD { self.flow.graph.outgoing(segment) } else { self.flow.graph.incoming(segment) }
    }

    /// The segment that facts reach by `edge`.
    fn far_end(&self, edge: EdgeIndex) -> NodeIndex {
        if Self::IS_FORWARD { self.flow.graph.target(edge) } else { self.flow.graph.source(edge) }
    }

    fn set_boundary(&mut self, ir: &Ir, segment: NodeIndex) {
        self.inputs[segment] = Some(self.problem.boundary(ir.region(self.flow.segments[segment].body)));
    }

    /// Gives the segments where facts start their state, and returns all that those lead to, in postorder.
    fn seed(&mut self, ir: &Ir) -> Vec<NodeIndex> {
        let mut seen = self.flow.graph.node_table(false);
        let mut postorder = Vec::new();
        let starts = if Self::IS_FORWARD { self.flow.entries.clone() } else { self.flow.exits.clone() };
        for start in starts {
            self.set_boundary(ir, start);
            self.search(start, &mut seen, &mut postorder);
        }
        if !Self::IS_FORWARD {
            // Whatever no exit leads back to is in an endless loop, or before one. Such a loop gets an exit at its last
            // segment. It comes earlier among the components than the code before it, which is then reached from it.
            let graph = &self.flow.graph;
            for members in node_components(graph, |segment| graph.successors(segment)) {
                if let Some(&last) = members.last()
                    && !seen[last]
                {
                    self.set_boundary(ir, last);
                    self.search(last, &mut seen, &mut postorder);
                }
            }
        }
        postorder
    }

    /// A depth-first search, which adds the segments that it is the first to see to `postorder`.
    fn search(&self, start: NodeIndex, seen: &mut Table<NodeIndex, bool>, postorder: &mut Vec<NodeIndex>) {
        if seen[start] {
            return;
        }
        seen[start] = true;
        let mut path = vec![(start, self.onward(start).iter())];
        while let Some((segment, edges)) = path.last_mut() {
            let Some(&edge) = edges.next() else {
                postorder.push(*segment);
                path.pop();
                continue;
            };
            let next = self.far_end(edge);
            if !seen[next] {
                seen[next] = true;
                path.push((next, self.onward(next).iter()));
            }
        }
    }

    fn iterate(&mut self, ir: &Ir) {
        // The rank of a segment is its position in `order`, which is reverse postorder.
        let mut order = self.seed(ir);
        order.reverse();
        let mut ranks = self.flow.graph.node_table(0);
        for (rank, &segment) in order.iter().enumerate() {
            ranks[segment] = rank;
        }
        let components =
            node_components(&self.flow.graph, |segment| self.onward(segment).iter().map(|&edge| self.far_end(edge)));
        let mut component_of = self.flow.graph.node_table(0);
        for (number, members) in components.iter().enumerate() {
            for &member in members {
                component_of[member] = number;
            }
        }
        for (number, members) in components.iter().enumerate().rev() {
            let reached = members.iter().filter(|&&member| self.inputs[member].is_some());
            let mut pending: BTreeSet<usize> = reached.map(|&member| ranks[member]).collect();
            // A sweep goes on to its end before the next starts, so that one inner loop cannot hold up the rest.
            let mut sweep_from = 0;
            while let Some(&rank) = pending.range(sweep_from..).next().or(pending.first()) {
                pending.remove(&rank);
                sweep_from = rank + 1;
                self.propagate(ir, order[rank], |changed| {
                    if component_of[changed] == number {
                        pending.insert(ranks[changed]);
                    }
                });
            }
        }
    }

    /// Joins what flows out of `segment` into the inputs of the next ones, and tells `changed` of each that changes.
    fn propagate(&mut self, ir: &Ir, segment: NodeIndex, mut changed: impl FnMut(NodeIndex)) {
        let Some(output) = self.replay(ir, segment, None, |_, _| {}) else { return };
        for position in 0..self.onward(segment).len() {
            let edge = self.onward(segment)[position];
            let mut state = output.clone();
            if let Some(branch) = self.flow.branches[edge] {
                self.problem.transfer_edge(ir.op(branch.op), branch.successor, &mut state);
            }
            let next = self.far_end(edge);
            if let Some(input) = &mut self.inputs[next] {
                if input.join(&state) {
                    changed(next);
                }
            } else {
                self.inputs[next] = Some(state);
                changed(next);
            }
        }
    }

    /// Carries the input of a segment to the point at the position `stop`, or all the way. Shows `visit` what flows
    /// into each op.
    fn replay<'a>(
        &self,
        ir: &'a Ir,
        segment: NodeIndex,
        stop: Option<usize>,
        mut visit: impl FnMut(Op<'a>, &D::State),
    ) -> Option<D::State> {
        let mut state = self.inputs[segment].clone()?;
        let segment = &self.flow.segments[segment];
        let transfer_start = |state: &mut D::State| match segment.start {
            Start::Block(block) => self.problem.transfer_arguments(ir.block(block), state),
            Start::After(op) => self.problem.transfer_after_regions(ir.op(op), state),
            Start::Between => {}
        };
        let mut transfer_op = |op: OpId, state: &mut D::State| {
            visit(ir.op(op), state);
            self.problem.transfer(ir.op(op), state);
        };
        if Self::IS_FORWARD {
            transfer_start(&mut state);
            for &op in &self.flow.ops[segment.ops.start..stop.unwrap_or(segment.ops.end)] {
                transfer_op(op, &mut state);
            }
        } else {
            for &op in self.flow.ops[stop.unwrap_or(segment.ops.start)..segment.ops.end].iter().rev() {
                transfer_op(op, &mut state);
            }
            if stop.is_none() {
                transfer_start(&mut state);
            }
        }
        Some(state)
    }

    fn at(&self, ir: &Ir, point: Point) -> Option<D::State> {
        self.replay(ir, point.segment, Some(point.position), |_, _| {})
    }

    /// The problem that it solves.
    pub fn problem(&self) -> &D {
        &self.problem
    }

    /// The state just before `op`.
    #[track_caller]
    pub fn before(&self, op: Op<'_>) -> Option<D::State> {
        self.at(op.ir(), self.flow.before(op.id()))
    }

    /// The state just after `op` and all that its regions do.
    #[track_caller]
    pub fn after(&self, op: Op<'_>) -> Option<D::State> {
        self.at(op.ir(), self.flow.after(op.id()))
    }

    /// The state in `block` once it has its arguments.
    #[track_caller]
    pub fn at_start(&self, block: Block<'_>) -> Option<D::State> {
        self.at(block.ir(), self.flow.block_start(block.id()))
    }

    /// The state after the last op of `block`.
    #[track_caller]
    pub fn at_end(&self, block: Block<'_>) -> Option<D::State> {
        self.at(block.ir(), self.flow.block_end(block.id()))
    }

    /// Whether any state reaches the start of `block`.
    #[track_caller]
    pub fn reaches(&self, block: BlockId) -> bool {
        self.inputs[self.flow.block(block).first].is_some()
    }

    /// Shows `visit` each op of `block` that has a state, with the state that [`Dataflow::transfer`] gets for it. The
    /// ops come in the order in which facts flow.
    #[track_caller]
    pub fn visit<'a>(&self, block: Block<'a>, mut visit: impl FnMut(Op<'a>, &D::State)) {
        let mut segments = self.flow.block(block.id()).iter();
        while let Some(segment) = if Self::IS_FORWARD { segments.next() } else { segments.next_back() } {
            self.replay(block.ir(), segment, None, &mut visit);
        }
    }
}

impl<D: Dataflow> fmt::Debug for Solution<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution").field("direction", &D::DIRECTION).finish_non_exhaustive()
    }
}
