//! A region, reduced to what happens to counts in it.
//!
//! Blocks and edges have the numbers of the region's [`Cfg`]. Each block is a range of *events*: a retain or release of
//! one reference, or an op that is not [transparent](is_transparent). An op that counts by 2 is two events. A
//! *variable* is an object under one name, casts aside. Two variables may be the same object, and nothing here or in
//! the steps that build on it assumes otherwise.

use std::ops::Range;

use isogloss_ir::cfg::{Cfg, EdgeIndex, Index, NodeIndex, Table};
use isogloss_ir::define::TypeConstraint;
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::traits::ReturnLike;
use isogloss_ir::{Block, Op, Region, Value, index_type};
use rustc_hash::FxHashMap;

use super::summary::Summaries;
use crate::attributes::Family;
use crate::interfaces::Influence;
use crate::passes::queries::{Counting, has_no_effect, is_null, is_transparent, null_edge, root};
use crate::types::Register;

/// How many of the references of one counted op can be paired at once.
const UNIT_LIMIT: i32 = 16;
/// How many values of one variable are kept for a retain that moves.
const NAME_LIMIT: usize = 4;

index_type! {
    /// The number of a [`Variable`].
    pub(super) struct Var;
}

/// An object under one name.
pub(super) struct Variable<'a> {
    pub(super) root: Value<'a>,
    /// Some of its values that are pointers.
    pub(super) names: Vec<Value<'a>>,
    /// The block that defines it; `None` outside the region.
    home: Option<NodeIndex>,
    /// The last block that counts it or passes it on.
    pub(super) last_block: NodeIndex,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Retain(Var, Family),
    Release(Var, Family),
    /// Code runs that may release, test, or end the program. With [`Influence::None`] it can only do the last.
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

/// What happens to the variables on one edge.
pub(super) struct Edge {
    pub(super) passed: Vec<Passed>,
    /// A variable that is null on this edge, as the branch has tested.
    pub(super) null: Option<Var>,
}

/// What happens in one block.
pub(super) struct Node<'a> {
    pub(super) block: Block<'a>,
    pub(super) events: Range<usize>,
    /// Every path from here aborts the program before anything releases or tests, so no count matters any longer.
    pub(super) only_aborts: bool,
    /// The first block that loops can lead back to from here.
    earliest_reachable: NodeIndex,
}

/// The position of an event is its index in `events`.
pub(super) struct Flow<'a> {
    pub(super) region: Region<'a>,
    pub(super) cfg: Cfg,
    pub(super) nodes: Table<NodeIndex, Node<'a>>,
    pub(super) edges: Table<EdgeIndex, Edge>,
    pub(super) events: Vec<Event<'a>>,
    pub(super) variables: Table<Var, Variable<'a>>,
    by_root: FxHashMap<Value<'a>, Var>,
}

/// How many events of some kind stand before each position.
pub(super) struct EventCounts {
    before: Vec<usize>,
}

impl EventCounts {
    pub(super) fn count_in(&self, events: &Range<usize>) -> usize {
        self.before[events.end] - self.before[events.start]
    }
}

impl<'a> Flow<'a> {
    pub(super) fn new(region: Region<'a>, summaries: &Summaries<'_>) -> Self {
        let cfg = Cfg::new(region);
        let blocks: Vec<_> = cfg.nodes().map(|node| region.ir().block(cfg.block(node))).collect();
        let mut flow = Self {
            region,
            cfg,
            nodes: Table::new(),
            edges: Table::new(),
            events: Vec::new(),
            variables: Table::new(),
            by_root: FxHashMap::default(),
        };
        flow.find_variables(&blocks);
        for &block in &blocks {
            flow.add_block(block, summaries);
        }
        flow.find_aborting_blocks(summaries);
        flow.find_earliest_reachable();
        flow
    }

    /// Whether `var` has a value at the start of `block`, which may yet be counted.
    pub(super) fn is_live(&self, var: Var, block: NodeIndex) -> bool {
        let variable = &self.variables[var];
        variable.home.is_none_or(|home| home < block) && variable.last_block >= self.nodes[block].earliest_reachable
    }

    /// Counts the events that `is_wanted` picks, so that any range can be asked about in constant time.
    pub(super) fn count_events(&self, is_wanted: impl Fn(&Event<'a>) -> bool) -> EventCounts {
        let mut before = vec![0];
        for (position, event) in self.events.iter().enumerate() {
            before.push(before[position] + usize::from(is_wanted(event)));
        }
        EventCounts { before }
    }

    fn var(&self, value: Value<'a>) -> Option<Var> {
        self.by_root.get(&root(value)).copied()
    }

    fn declare(&mut self, value: Value<'a>) -> Option<Var> {
        let root = root(value);
        if !Register::accepts(value.ty()) || is_null(root) {
            return None;
        }
        let var = *self.by_root.entry(root).or_insert_with(|| {
            let home = root.block().and_then(|block| self.cfg.node(block.id()));
            self.variables.push(Variable { root, names: Vec::new(), home, last_block: NodeIndex::FIRST })
        });
        Some(var)
    }

    /// Declares the values that are counted, and those that branches pass to any of them.
    fn find_variables(&mut self, blocks: &[Block<'a>]) {
        let mut sources: FxHashMap<Value<'a>, Vec<Value<'a>>> = FxHashMap::default();
        for &block in blocks {
            for counting in block.ops().filter_map(Counting::of) {
                let name = counting.op.operand(0);
                let Some(var) = self.declare(name) else { continue };
                let names = &mut self.variables[var].names;
                if names.len() < NAME_LIMIT && !names.contains(&name) {
                    names.push(name);
                }
            }
            for (argument, value) in bindings(block).into_iter().flatten() {
                sources.entry(argument).or_default().push(value);
            }
        }
        // The list grows while it is walked.
        let mut next = 0;
        while let Some(variable) = self.variables.get(Var::new(next)) {
            for value in sources.remove(&variable.root).unwrap_or_default() {
                self.declare(value);
            }
            next += 1;
        }
    }

    fn add_block(&mut self, block: Block<'a>, summaries: &Summaries<'_>) {
        let number = self.nodes.next_key();
        let first_event = self.events.len();
        for op in block.ops() {
            self.add_op(op, number, summaries);
        }
        self.add_edges(number, block);
        self.nodes.push(Node {
            block,
            events: first_event..self.events.len(),
            only_aborts: false,
            earliest_reachable: number,
        });
    }

    fn add_op(&mut self, op: Op<'a>, block: NodeIndex, summaries: &Summaries<'_>) {
        if let Some(counting) = Counting::of(op).filter(|_| op.results().is_empty()) {
            if let Some(var) = self.var(op.operand(0)) {
                self.variables[var].last_block = block;
                return self.add_counting(counting, var);
            } else if is_null(op.operand(0)) {
                return;
            }
        }
        let influence = summaries.influence(op);
        let is_plain_branch = op.is::<BranchOp>() && has_no_effect(op);
        if op.successors().len() > 0 && !is_plain_branch {
            // No retain can be put on the edges of a terminator that does more than branch, so no pair may span it.
            self.events.push(Event { op, step: Step::Run(influence.max(Influence::Releases)) });
        } else if !is_transparent(op) {
            self.events.push(Event { op, step: Step::Run(influence) });
        }
    }

    fn add_counting(&mut self, counting: Counting<'a>, var: Var) {
        let Counting { op, is_retain, family, count, .. } = counting;
        let step = if is_retain { Step::Retain(var, family) } else { Step::Release(var, family) };
        for _ in 0..count.min(UNIT_LIMIT) {
            self.events.push(Event { op, step });
        }
        // The references past the limit stay, and one of them may be the last.
        if !is_retain && count > UNIT_LIMIT {
            self.events.push(Event { op, step: Step::Run(Influence::Releases) });
        }
    }

    /// Blocks are added in order, so the edges get the numbers that they have in the CFG.
    fn add_edges(&mut self, source: NodeIndex, block: Block<'a>) {
        let mut bindings = bindings(block).into_iter();
        let tested = block.last_op().and_then(null_edge);
        for position in 0..self.cfg.outgoing(source).len() {
            let null = tested.filter(|&(_, edge)| edge == position).and_then(|(pointer, _)| self.var(pointer));
            let mut passed = Vec::new();
            for (argument, value) in bindings.next().into_iter().flatten() {
                let (from, to) = (self.var(value), self.by_root.get(&argument).copied());
                match (from, to) {
                    (Some(from), _) if Some(from) != null => {
                        self.variables[from].last_block = source;
                        passed.push(Passed::Object { from, to });
                    }
                    (_, Some(to)) if from.is_some() || is_null(value) => passed.push(Passed::Null { to }),
                    _ => {}
                }
            }
            self.edges.push(Edge { passed, null });
        }
    }

    /// Goes backwards, so a block that can reach a loop is never marked.
    fn find_aborting_blocks(&mut self, summaries: &Summaries<'_>) {
        // A terminator that only computes, or that says nothing of itself, may leave the region in its own way.
        let aborts = |last: Op<'_>| {
            !last.has_trait::<ReturnLike>() && summaries.influence(last) == Influence::None && last.effects().is_none()
        };
        let is_inert = |event: &Event<'_>| matches!(event.step, Step::Retain(..) | Step::Run(Influence::None));
        for number in self.cfg.nodes().rev() {
            let node = &self.nodes[number];
            let ends_in_abort = if self.cfg.outgoing(number).is_empty() {
                node.block.terminator().is_some_and(aborts)
            } else {
                self.cfg.successors(number).all(|next| self.nodes[next].only_aborts)
            };
            self.nodes[number].only_aborts = ends_in_abort && self.events[node.events.clone()].iter().all(is_inert);
        }
    }

    /// It errs toward earlier blocks: any back edge from a later block counts, whether or not it can be reached.
    fn find_earliest_reachable(&mut self) {
        let mut earliest = self.nodes.next_key();
        for number in self.cfg.nodes().rev() {
            earliest = earliest.min(number);
            for next in self.cfg.successors(number) {
                earliest = earliest.min(next);
            }
            self.nodes[number].earliest_reachable = earliest;
        }
        // From the earlier block, other back edges may lead earlier still.
        for number in self.cfg.nodes() {
            let earlier = self.nodes[number].earliest_reachable;
            self.nodes[number].earliest_reachable = self.nodes[earlier].earliest_reachable;
        }
    }
}

/// For each edge out of `block`, the arguments that it binds, each with its value.
fn bindings(block: Block<'_>) -> Vec<impl Iterator<Item = (Value<'_>, Value<'_>)>> {
    let Some(branch) = block.last_op().and_then(Op::cast::<BranchOp>) else { return Vec::new() };
    let mut lists = Vec::new();
    for (position, (target, passed)) in branch.edges().enumerate() {
        lists.push(target.arguments().skip(branch.produced(position)).zip(passed));
    }
    lists
}
