//! A region, boiled down to what happens to counts in it.

use std::ops::Range;

use isogloss_ir::define::TypeConstraint;
use isogloss_ir::interfaces::{BranchOp, CallOp};
use isogloss_ir::traits::ReturnLike;
use isogloss_ir::{Block, BlockId, Op, Region, Value};
use rustc_hash::FxHashMap;

use super::summary::Summaries;
use crate::attributes::Family;
use crate::interfaces::{Influence, Role};
use crate::ops::{Alloc, AllocObject, FixLifetime, IsUnique};
use crate::passes::queries::{Counting, base, has_no_effect, is_null, null_edge, role, root};
use crate::types::Register;

/// How many of the references of one counted op can be paired at once.
const UNIT_LIMIT: i32 = 16;
/// How many ops in the regions of an op are searched for the objects that they use.
const NESTED_LIMIT: usize = 256;
/// How many values of one variable are kept for a retain that moves.
const NAME_LIMIT: usize = 4;

/// The number of a [`Variable`].
pub(super) type Var = usize;

/// An object under one name.
pub(super) struct Variable<'a> {
    pub(super) root: Value<'a>,
    /// Some of its values that are pointers.
    pub(super) names: Vec<Value<'a>>,
    /// The block that defines it; `None` outside the region.
    pub(super) home: Option<usize>,
    /// The last block that does something with it.
    pub(super) last_block: usize,
    /// Its position among the arguments of the region.
    pub(super) parameter: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// It gets its value, with this many references that belong to the region.
    Define(Var, i32),
    Retain(Var, Family),
    Release(Var, Family),
    /// The region gains references, or may give some away.
    Adjust(Var, i32),
    /// Anything may happen to the region's references to it, or to all objects.
    Forget(Option<Var>),
    /// Code runs. It has no influence only if it is a call whose summary says so.
    Run(Influence),
}

#[derive(Clone, Copy)]
pub(super) struct Event<'a> {
    pub(super) op: Op<'a>,
    pub(super) step: Step,
}

/// What an edge passes to a block argument.
#[derive(Clone, Copy)]
pub(super) enum Passed {
    Object { from: Var, to: Option<Var> },
    Null { to: Var },
}

pub(super) struct Edge {
    pub(super) source: usize,
    pub(super) target: usize,
    pub(super) passed: Vec<Passed>,
    /// One that is null on this edge.
    pub(super) null: Option<Var>,
}

/// Whether control goes on after a block, and if not, whether a count can still matter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// The program aborts, and nothing releases or tests before that.
    Aborts,
    /// It never leaves the region.
    Doomed,
    Open,
}

pub(super) struct Node<'a> {
    pub(super) block: Block<'a>,
    pub(super) events: Range<usize>,
    pub(super) edges: Range<usize>,
    pub(super) incoming: Vec<usize>,
    pub(super) fate: Fate,
    /// The first block that loops can lead back to from here.
    horizon: usize,
}

/// The blocks that can be reached are numbered in reverse postorder. The position of an event is its number.
pub(super) struct Flow<'a> {
    pub(super) region: Region<'a>,
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) edges: Vec<Edge>,
    pub(super) events: Vec<Event<'a>>,
    pub(super) variables: Vec<Variable<'a>>,
    pub(super) numbers: FxHashMap<BlockId, usize>,
    by_root: FxHashMap<Value<'a>, Var>,
}

/// The one value that the block hands out of its region.
pub(super) fn returned(block: Block<'_>) -> Option<Value<'_>> {
    let last = block.last_op().filter(|last| last.has_trait::<ReturnLike>() && last.operands().len() == 1)?;
    Some(last.operand(0))
}

/// Whether `op` only computes what nothing needs, as front ends do when they pack a struct and then use its members.
fn leads_nowhere(op: Op<'_>) -> bool {
    let mut pending = vec![op];
    for _ in 0..NAME_LIMIT * 2 {
        let Some(op) = pending.pop() else { return true };
        if !has_no_effect(op) || op.results().len() != 1 {
            return false;
        }
        pending.extend(op.result(0).users().take(NAME_LIMIT * 2));
    }
    false
}

/// Whether `op` may pass on a reference with the operand at `position`, other than as its own result.
fn takes(op: Op<'_>, position: usize) -> bool {
    let derives = |result| base(result).is_some_and(|(base, _)| base == op.operand(position));
    let is_look = op.is::<IsUnique>() || op.is::<FixLifetime>() || op.results().get(0).is_some_and(derives);
    !is_look && matches!(role(op, position), Role::Escapes | Role::Freed) && !leads_nowhere(op)
}

impl<'a> Flow<'a> {
    pub(super) fn new(region: Region<'a>, summaries: &Summaries<'_>) -> Self {
        let blocks: Vec<_> = region.reverse_postorder().collect();
        let numbers = blocks.iter().enumerate().map(|(number, block)| (block.id(), number)).collect();
        let (nodes, edges, events, variables, by_root) = Default::default();
        let mut flow = Self { region, nodes, edges, events, variables, numbers, by_root };
        flow.find_variables(&blocks);
        for (number, &block) in blocks.iter().enumerate() {
            let (first_event, first_edge) = (flow.events.len(), flow.edges.len());
            block.ops().for_each(|op| flow.add_op(op, summaries));
            flow.add_edges(number, block);
            let (events, edges) = (first_event..flow.events.len(), first_edge..flow.edges.len());
            flow.nodes.push(Node { block, events, edges, incoming: Vec::new(), fate: Fate::Open, horizon: number });
            flow.mentions(number)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|var| flow.variables[var].last_block = number);
        }
        flow.edges.iter().enumerate().for_each(|(number, edge)| flow.nodes[edge.target].incoming.push(number));
        flow.find_fates(summaries);
        flow.find_horizons();
        flow
    }

    pub(super) fn var(&self, value: Value<'a>) -> Option<Var> {
        self.by_root.get(&root(value)).copied()
    }

    /// Whether `var` has a value at the start of `block`, which may yet be needed.
    pub(super) fn is_live(&self, var: Var, block: usize) -> bool {
        let variable = &self.variables[var];
        variable.home.is_none_or(|home| home < block) && self.is_live_after(var, block)
    }

    /// Whether `var` may be needed after `block`.
    pub(super) fn is_live_after(&self, var: Var, block: usize) -> bool {
        self.variables[var].last_block >= self.nodes[block].horizon
    }

    /// The variables that the events and edges of a block do something with.
    fn mentions(&self, block: usize) -> impl Iterator<Item = Var> {
        let node = &self.nodes[block];
        let passed = self.edges[node.edges.clone()].iter().flat_map(|edge| &edge.passed);
        let sources =
            passed.filter_map(|passed| if let Passed::Object { from, .. } = passed { Some(*from) } else { None });
        self.events[node.events.clone()].iter().filter_map(Event::mention).chain(sources)
    }

    fn declare(&mut self, value: Value<'a>) -> Option<Var> {
        let root = Some(root(value)).filter(|&root| Register::accepts(value.ty()) && !is_null(root))?;
        let var = *self.by_root.entry(root).or_insert_with(|| {
            let home = root.block().and_then(|block| self.numbers.get(&block.id())).copied();
            self.variables.push(Variable { root, names: Vec::new(), home, last_block: 0, parameter: None });
            self.variables.len() - 1
        });
        Some(var)
    }

    /// Those that are counted, taken or returned, and those that are passed to any of them.
    fn find_variables(&mut self, blocks: &[Block<'a>]) {
        for (position, argument) in blocks[0].arguments().enumerate().take(u16::BITS as usize) {
            self.declare(argument).into_iter().for_each(|var| self.variables[var].parameter = Some(position));
        }
        let mut sources: FxHashMap<Value<'a>, Vec<Value<'a>>> = FxHashMap::default();
        for &block in blocks {
            for name in block.ops().filter_map(Counting::of).map(|counting| counting.op.operand(0)) {
                let Some(var) = self.declare(name) else { continue };
                let names = &mut self.variables[var].names;
                if names.len() < NAME_LIMIT && !names.contains(&name) {
                    names.push(name);
                }
            }
            returned(block).and_then(|value| self.declare(value));
            for (argument, value) in bindings(block).into_iter().flatten() {
                sources.entry(argument).or_default().push(value);
            }
        }
        let mut next = 0;
        while let Some(variable) = self.variables.get(next) {
            sources.remove(&variable.root).into_iter().flatten().for_each(|value| _ = self.declare(value));
            next += 1;
        }
    }

    fn push(&mut self, op: Op<'a>, step: Step) {
        self.events.push(Event { op, step });
    }

    fn add_op(&mut self, op: Op<'a>, summaries: &Summaries<'_>) {
        if let Some(counting) = Counting::of(op).filter(|_| op.results().is_empty()) {
            return self.add_counting(counting, summaries.unseen());
        }
        let (summary, influence) = (summaries.of_call(op), summaries.influence(op));
        let is_plain_branch = op.is::<BranchOp>() && has_no_effect(op);
        let arguments = op.cast::<CallOp>().map(|call| call.call_arguments());
        let lent = summary.filter(|_| arguments.is_some_and(|arguments| arguments.eq(op.operands())));
        for (position, operand) in op.operands().enumerate().filter(|_| !is_plain_branch) {
            let is_taken = |_: &Var| !lent.is_some_and(|summary| summary.borrows(position)) && takes(op, position);
            self.var(operand).filter(is_taken).into_iter().for_each(|var| self.push(op, Step::Adjust(var, -1)));
        }
        if op.has_regions() {
            self.add_nested(op);
        }
        // Nothing can be put on the edges of a terminator that does more than branch.
        if op.successors().len() > 0 && !is_plain_branch {
            self.push(op, Step::Run(influence.max(Influence::Releases)));
        } else if influence != Influence::None || summary.is_some() {
            self.push(op, Step::Run(influence));
        }
        let is_owned =
            op.is::<Alloc>() || op.is::<AllocObject>() || summary.is_some_and(|summary| summary.returns_owned);
        for result in op.results() {
            self.by_root
                .get(&result)
                .copied()
                .into_iter()
                .for_each(|var| self.push(op, Step::Define(var, is_owned.into())));
        }
    }

    fn add_counting(&mut self, counting: Counting<'a>, unseen: Influence) {
        let Counting { op, is_retain, family, count, .. } = counting;
        let Some(var) = self.var(op.operand(0)) else { return };
        let (units, rest) = (count.min(UNIT_LIMIT), count - count.min(UNIT_LIMIT));
        if is_retain && rest > 0 {
            self.push(op, Step::Adjust(var, rest));
        }
        (0..units).for_each(|_| {
            self.push(op, if is_retain { Step::Retain(var, family) } else { Step::Release(var, family) })
        });
        if !is_retain && rest > 0 {
            self.push(op, Step::Adjust(var, -rest));
            self.push(op, Step::Run(unseen));
        }
    }

    fn add_nested(&mut self, holder: Op<'a>) {
        let mut nested = holder.walk().skip(1);
        for op in nested.by_ref().take(NESTED_LIMIT) {
            if op.operands().len() > NESTED_LIMIT {
                return self.push(holder, Step::Forget(None));
            }
            for (position, operand) in op.operands().enumerate() {
                let lost = self.var(operand).filter(|_| takes(op, position));
                lost.into_iter().for_each(|var| self.push(holder, Step::Forget(Some(var))));
            }
        }
        if nested.next().is_some() {
            self.push(holder, Step::Forget(None));
        }
    }

    fn add_edges(&mut self, source: usize, block: Block<'a>) {
        let mut bindings = bindings(block).into_iter();
        let tested = block.last_op().and_then(null_edge);
        for (position, target) in block.successors().enumerate() {
            let null = tested.filter(|&(_, edge)| edge == position).and_then(|(pointer, _)| self.var(pointer));
            let passed = bindings.next().into_iter().flatten().filter_map(|(argument, value)| {
                let to = self.by_root.get(&argument).copied();
                match self.var(value) {
                    Some(from) if Some(from) != null => Some(Passed::Object { from, to }),
                    from => to.filter(|_| from.is_some() || is_null(value)).map(|to| Passed::Null { to }),
                }
            });
            self.edges.push(Edge { source, target: self.numbers[&target.id()], passed: passed.collect(), null });
        }
    }

    fn find_fates(&mut self, summaries: &Summaries<'_>) {
        for number in (0..self.nodes.len()).rev() {
            let node = &self.nodes[number];
            let halts = |last: Op<'_>| !last.has_trait::<ReturnLike>() && summaries.influence(last) == Influence::None;
            // One that only computes, or that says nothing of itself, may leave the region in its own way.
            let is_dead_end = |last: Op<'_>| halts(last) && last.effects().is_none();
            let ahead = self.edges[node.edges.clone()].iter().map(|edge| self.nodes[edge.target].fate).max();
            let at_end = if node.block.terminator().is_some_and(is_dead_end) { Fate::Aborts } else { Fate::Open };
            let matters = |event: &Event<'_>| {
                matches!(event.step, Step::Release(..) | Step::Run(Influence::Releases | Influence::Tests))
            };
            let own = if self.events[node.events.clone()].iter().any(matters) { Fate::Doomed } else { Fate::Aborts };
            self.nodes[number].fate = ahead.unwrap_or(at_end).max(own);
        }
    }

    fn find_horizons(&mut self) {
        let mut horizon = usize::MAX;
        for (number, node) in self.nodes.iter_mut().enumerate().rev() {
            horizon =
                self.edges[node.edges.clone()].iter().map(|edge| edge.target).fold(horizon.min(number), usize::min);
            node.horizon = horizon;
        }
        for number in 0..self.nodes.len() {
            self.nodes[number].horizon = self.nodes[self.nodes[number].horizon].horizon;
        }
    }
}

/// For each edge out of `block`, the arguments that it binds, each with its value.
fn bindings(block: Block<'_>) -> Vec<impl Iterator<Item = (Value<'_>, Value<'_>)>> {
    let branch = block.last_op().and_then(Op::cast::<BranchOp>);
    let edges = branch.into_iter().flat_map(|branch| branch.edges().enumerate().map(move |edge| (branch, edge)));
    edges.map(|(branch, (at, (target, passed)))| target.arguments().skip(branch.produced(at)).zip(passed)).collect()
}

impl Event<'_> {
    /// The variable that it counts or gives away.
    pub(super) fn mention(&self) -> Option<Var> {
        match self.step {
            Step::Retain(var, _) | Step::Release(var, _) | Step::Adjust(var, _) => Some(var),
            _ => None,
        }
    }
}
