//! A solver for facts that flow along or against control, through blocks and nested regions.

use std::collections::BTreeSet;
use std::fmt;

use isogloss_ir::{Block, BlockId, Ir, Op, OpId, Region};

use super::components::components;
use super::flow::{Flow, Link, Place, Start};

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
        let mut solution = Solution { problem: self, inputs: vec![None; flow.stretches.len()], flow };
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
    /// The state that flows into each stretch.
    inputs: Vec<Option<D::State>>,
}

impl<D: Dataflow> Solution<D> {
    const IS_FORWARD: bool = matches!(D::DIRECTION, Direction::Forward);

    fn onward(&self, stretch: usize) -> &[Link] {
        let stretch = &self.flow.stretches[stretch];
        if Self::IS_FORWARD { &stretch.successors } else { &stretch.predecessors }
    }

    /// Gives the stretches where facts start their state, and ranks all that those lead to in reverse postorder.
    fn seed(&mut self, ir: &Ir) -> Vec<usize> {
        let count = self.flow.stretches.len();
        let (mut seen, mut ranks, mut next_rank) = (vec![false; count], vec![0; count], count);
        let sure = if Self::IS_FORWARD { self.flow.entries.clone() } else { self.flow.exits.clone() };
        // Going backward, whatever no exit leads to is in an endless loop or before one. Such loops come first here.
        let forward = |stretch: usize| self.flow.stretches[stretch].successors.iter().map(|link| link.stretch);
        let groups = if Self::IS_FORWARD { Vec::new() } else { components(count, forward) };
        let endless = groups.into_iter().filter_map(|members| members.last().copied());
        for (start, is_sure) in sure.into_iter().map(|start| (start, true)).chain(endless.map(|last| (last, false))) {
            if is_sure || !seen[start] {
                self.inputs[start] = Some(self.problem.boundary(ir.region(self.flow.stretches[start].body)));
            }
            let mut path = Vec::from_iter((!std::mem::replace(&mut seen[start], true)).then_some((start, 0)));
            while let Some((stretch, taken)) = path.pop() {
                let Some(next) = self.onward(stretch).get(taken).map(|link| link.stretch) else {
                    next_rank -= 1;
                    ranks[stretch] = next_rank;
                    continue;
                };
                path.push((stretch, taken + 1));
                path.extend((!std::mem::replace(&mut seen[next], true)).then_some((next, 0)));
            }
        }
        ranks
    }

    fn iterate(&mut self, ir: &Ir) {
        let ranks = self.seed(ir);
        let groups = components(ranks.len(), |stretch| self.onward(stretch).iter().map(|link| link.stretch));
        let mut group_of = vec![0; ranks.len()];
        for (number, members) in groups.iter().enumerate() {
            members.iter().for_each(|&member| group_of[member] = number);
        }
        // Each cycle settles before what follows it starts, by sweeps in reverse postorder.
        for (number, members) in groups.iter().enumerate().rev() {
            let reached = members.iter().filter(|&&member| self.inputs[member].is_some());
            let mut pending: BTreeSet<_> = reached.map(|&member| (ranks[member], member)).collect();
            let mut last = (0, 0);
            while let Some(&next) = pending.range(last..).next().or(pending.first()) {
                pending.remove(&next);
                last = (next.0 + 1, 0);
                self.propagate(ir, next.1, |changed| {
                    pending.extend((group_of[changed] == number).then_some((ranks[changed], changed)));
                });
            }
        }
    }

    fn propagate(&mut self, ir: &Ir, stretch: usize, mut changed: impl FnMut(usize)) {
        let Some(output) = self.replay(ir, stretch, None, |_, _| {}) else { return };
        for position in 0..self.onward(stretch).len() {
            let link = self.onward(stretch)[position];
            let mut state = output.clone();
            if let Some((branch, successor)) = link.branch {
                self.problem.transfer_edge(ir.op(branch), successor, &mut state);
            }
            let grows = match &mut self.inputs[link.stretch] {
                Some(input) => input.join(&state),
                unreached => unreached.replace(state).is_none(),
            };
            if grows {
                changed(link.stretch);
            }
        }
    }

    /// Carries the input of a stretch to the place at `stop`, or all the way. Shows `visit` what flows into each op.
    fn replay<'a>(
        &self,
        ir: &'a Ir,
        stretch: usize,
        stop: Option<usize>,
        mut visit: impl FnMut(Op<'a>, &D::State),
    ) -> Option<D::State> {
        let mut state = self.inputs[stretch].clone()?;
        let stretch = &self.flow.stretches[stretch];
        let start = |state: &mut D::State| match stretch.start {
            Start::Block(block) => self.problem.transfer_arguments(ir.block(block), state),
            Start::After(op) => self.problem.transfer_after_regions(ir.op(op), state),
            Start::Between => {}
        };
        let mut step = |&op: &OpId, state: &mut D::State| {
            visit(ir.op(op), state);
            self.problem.transfer(ir.op(op), state);
        };
        if Self::IS_FORWARD {
            start(&mut state);
            self.flow.ops[stretch.ops.start..stop.unwrap_or(stretch.ops.end)]
                .iter()
                .for_each(|op| step(op, &mut state));
        } else {
            let ops = &self.flow.ops[stop.unwrap_or(stretch.ops.start)..stretch.ops.end];
            ops.iter().rev().for_each(|op| step(op, &mut state));
            if stop.is_none() {
                start(&mut state);
            }
        }
        Some(state)
    }

    fn at(&self, ir: &Ir, place: Place) -> Option<D::State> {
        self.replay(ir, place.stretch, Some(place.position), |_, _| {})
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
        self.inputs[self.flow.block(block).start].is_some()
    }

    /// Shows `visit` each op of `block` that has a state, with the state that [`Dataflow::transfer`] gets for it. The
    /// ops come in the order in which facts flow.
    #[track_caller]
    pub fn visit<'a>(&self, block: Block<'a>, mut visit: impl FnMut(Op<'a>, &D::State)) {
        let stretches = self.flow.block(block.id());
        let replay = |stretch| _ = self.replay(block.ir(), stretch, None, &mut visit);
        if Self::IS_FORWARD { stretches.for_each(replay) } else { stretches.rev().for_each(replay) }
    }
}

impl<D: Dataflow> fmt::Debug for Solution<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solution").field("direction", &D::DIRECTION).finish_non_exhaustive()
    }
}
