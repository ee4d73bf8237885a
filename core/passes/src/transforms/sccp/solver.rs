//! Finds the blocks that can run and the values that are constant, each with the help of the other.
//!
//! This is the algorithm of Wegman and Zadeck ("Constant Propagation with Conditional Branches", 1991), carried through
//! regions and calls. It is optimistic: a block is dead, and a value unreached, until something shows otherwise. Ops
//! are evaluated by their folds. A branch on a constant makes only one successor executable, and only executable edges
//! pass facts to block arguments.
//!
//! An op is evaluated again only when a value that its fold asked about changes. A fact changes at most twice, so the
//! cost is about linear in the number of uses.

use std::cell::RefCell;

use isogloss_ir::interfaces::{BranchOp, CallOp, CallableOp, Callee, ConditionalBranchOp, RegionBranchOp, RegionEdge};
use isogloss_ir::symbols::Visibility;
use isogloss_ir::traits::ReturnLike;
use isogloss_ir::{Attribute, Block, Op, OpId, Region, RegionId, Value, ValueId, Values};
use rustc_hash::FxHashSet;

use super::facts::{Fact, Facts, Slot};
use crate::LinkedSymbolOp;
use crate::analysis::CallGraph;
use crate::linking::preemptible;
use crate::memory::{Passing, PointerParametersOp};
use crate::rewrite::{FoldResult, Known, fold};
use crate::transforms::inline;

pub(super) fn solve(root: Op<'_>, calls: &CallGraph) -> Facts {
    let preemptible = preemptible(calls.functions().map(|function| root.ir().op(function)));
    let mut solver =
        Solver { calls, preemptible, facts: Facts::default(), unvisited: Vec::new(), taken: FxHashSet::default() };
    for region in root.regions() {
        solver.enter_with_any_arguments(region);
    }
    for function in calls.functions().filter(|&function| calls.has_unknown_callers(function)) {
        for region in root.ir().op(function).regions() {
            solver.enter_with_any_arguments(region);
        }
    }
    loop {
        // Facts are propagated before more blocks are visited, so that most ops are evaluated only once.
        if let Some(op) = solver.facts.next_queued() {
            solver.evaluate(root.ir().op(op));
        } else if let Some(block) = solver.unvisited.pop() {
            for op in block.ops() {
                solver.visit_first(op);
            }
        } else {
            return solver.facts;
        }
    }
}

struct Solver<'a, 'g> {
    calls: &'g CallGraph,
    /// The functions that the loader may replace.
    preemptible: FxHashSet<OpId>,
    facts: Facts,
    /// The blocks that can run, and have not been looked at.
    unvisited: Vec<Block<'a>>,
    taken: FxHashSet<Edge>,
}

/// A way that control can go, by the op where it starts.
#[derive(PartialEq, Eq, Hash)]
enum Edge {
    Branch(OpId, usize),
    /// With its target and its first receiver.
    Region(OpId, Option<RegionId>, Option<ValueId>),
}

fn slot(value: Value<'_>) -> Slot {
    Slot::Value(value.id())
}

/// Whether a call of `function` is sure to run the body that it has here, and not one that a linker prefers.
fn has_exact_definition(function: Op<'_>) -> bool {
    if let Some(symbol) = function.cast::<LinkedSymbolOp>() {
        return symbol.has_exact_body() && !function.is_interposable();
    }
    !function.is_interposable() && (function.visibility() != Visibility::Public || inline::rules::is_allowed(function))
}

impl<'a> Solver<'a, '_> {
    fn mark_executable(&mut self, block: Block<'a>) {
        if self.facts.mark_executable(block.id()) {
            self.unvisited.push(block);
        }
    }

    fn mark_varying(&mut self, values: impl Iterator<Item = Value<'a>>) {
        for value in values {
            self.facts.join(slot(value), Fact::Varying);
        }
    }

    fn forward(&mut self, values: Values<'a>, receivers: Values<'a>) {
        if !values.clone().types().eq(receivers.clone().types()) {
            return self.mark_varying(receivers);
        }
        for (value, receiver) in values.zip(receivers) {
            self.facts.flow(slot(value), slot(receiver));
        }
    }

    /// Lets `region` run with any arguments.
    fn enter_with_any_arguments(&mut self, region: Region<'a>) {
        if let Some(entry) = region.entry() {
            self.mark_varying(entry.arguments());
            self.mark_executable(entry);
        }
    }

    /// Looks at `op` for the first time.
    fn visit_first(&mut self, op: Op<'a>) {
        if op.has_regions() && !op.is::<RegionBranchOp>() {
            let called = op.cast::<CallableOp>().and_then(|function| function.callable_region());
            // Nothing is known of how it runs its regions, except that the body of a function runs when it is called.
            for region in op.regions().filter(|&region| Some(region) != called) {
                self.enter_with_any_arguments(region);
            }
        }
        if let Some(call) = op.cast() {
            self.call(call);
        }
        if op.next().is_none() && op.successors().len() == 0 {
            self.visit_exit(op);
        }
        self.evaluate(op);
    }

    /// Draws the conclusions that depend on which values are constants.
    fn evaluate(&mut self, op: Op<'a>) {
        if let Some(branch) = op.cast() {
            self.follow_region_edges(branch, op);
        } else if !op.results().is_empty() && !op.is::<CallOp>() {
            self.fold_op(op);
        }
        if op.successors().len() > 0 {
            self.follow_branch(op);
        } else if op.next().is_none()
            && let Some(branch) = op.parent().and_then(Op::cast)
        {
            self.follow_region_edges(branch, op);
        }
    }

    /// What `question` answers for `op`, given the constants so far. `None` if it asks about a value that nothing has
    /// reached yet. Either way, `op` is evaluated again when what it asked about changes.
    fn ask<R>(
        &mut self,
        op: Op<'a>,
        question: impl FnOnce(&dyn for<'v> Fn(Value<'v>) -> Option<Attribute>) -> R,
    ) -> Option<R> {
        let asked = RefCell::new(Vec::new());
        let answer = question(&|value| {
            asked.borrow_mut().push(value.id());
            self.facts.constant(value.id()).map(|(constant, _)| constant.clone())
        });
        let mut is_ready = true;
        for value in asked.into_inner() {
            self.facts.watch(value, op.id());
            is_ready &= !matches!(self.facts.of(Slot::Value(value)), Fact::Unreached);
        }
        is_ready.then_some(answer)
    }

    fn fold_op(&mut self, op: Op<'a>) {
        // In a graph region, ops may wait for each other in a cycle.
        let is_later =
            |value: Value<'a>| value.defining_op().is_some_and(|source| source == op || op.is_before(source));
        if op.has_regions() || op.operands().any(is_later) {
            return self.mark_varying(op.results());
        }
        match self.ask(op, |known| fold(op, Known::assuming(known))) {
            None => {}
            Some(Some(folded)) if folded.iter().len() == op.results().len() => {
                for (result, folded) in op.results().zip(folded.iter().cloned()) {
                    match folded {
                        FoldResult::Constant(constant) => {
                            self.facts.join(slot(result), Fact::Constant(constant, op.name().dialect()));
                        }
                        FoldResult::Value(value) => self.facts.flow(Slot::Value(value), slot(result)),
                    }
                }
            }
            Some(_) => self.mark_varying(op.results()),
        }
    }

    fn follow_branch(&mut self, op: Op<'a>) {
        // The one successor that is taken; `None` if any may be.
        let mut chosen = None;
        if let Some(branch) = op.cast::<ConditionalBranchOp>() {
            let Some(answer) = self.ask(op, |known| branch.successor_for(&known(branch.selector())?)) else { return };
            chosen = answer;
        }
        let branch = op.cast::<BranchOp>();
        let mut edges = branch.into_iter().flat_map(BranchOp::edges);
        for (position, block) in op.successors().enumerate() {
            let passed = edges.next();
            if chosen.is_none_or(|chosen| chosen == position) && self.taken.insert(Edge::Branch(op.id(), position)) {
                // Arguments that the op makes itself may be anything. So may all, if it does not say what it passes.
                let produced = branch.map_or(usize::MAX, |branch| branch.produced(position));
                self.mark_varying(block.arguments().slice(..produced));
                if let Some((_, passed)) = passed {
                    self.forward(passed, block.arguments().slice(produced..));
                }
                self.mark_executable(block);
            }
        }
    }

    fn follow_region_edges(&mut self, branch: RegionBranchOp<'a>, source: Op<'a>) {
        let Some(edges) = self.ask(source, |known| branch.edges_from(source, &|value| known(value))) else { return };
        for edge in edges {
            let first_receiver = edge.receivers().next().map(Value::id);
            if self.taken.insert(Edge::Region(source.id(), edge.target().map(Region::id), first_receiver)) {
                self.follow_region_edge(*branch, &edge);
            }
        }
    }

    fn follow_region_edge(&mut self, op: Op<'a>, edge: &RegionEdge<'a>) {
        let entry = edge.target().and_then(Region::entry);
        let all = entry.map_or_else(|| op.results(), Block::arguments);
        let receivers = edge.receivers();
        // Those that the edge passes nothing to, such as the counter of a loop, may be anything.
        let first = all.clone().position(|value| Some(value) == receivers.get(0)).unwrap_or(all.len());
        self.mark_varying(all.slice(..first).chain(all.slice(first + receivers.len()..)));
        self.forward(edge.operands(), receivers);
        if let Some(entry) = entry {
            self.mark_executable(entry);
        }
    }

    fn call(&mut self, call: CallOp<'a>) {
        let callee = self.calls.callee(call.id()).and_then(|callee| call.ir().op(callee).cast::<CallableOp>());
        let Some((callee, body)) = callee.and_then(|callee| Some((callee, callee.callable_region()?))) else {
            return self.mark_varying(call.results());
        };
        // A constant may be a symbol, which would mean something else in another table.
        if matches!(call.target(), Callee::Symbol(symbol) if !symbol.is_flat()) {
            self.enter_with_any_arguments(body);
            return self.mark_varying(call.results());
        }
        if let Some(entry) = body.entry() {
            self.forward(call.call_arguments(), entry.arguments());
            if let Some(function) = callee.cast::<PointerParametersOp>() {
                let is_copied = |&(position, _): &(usize, _)| function.passing(position) == Passing::Copied;
                self.mark_varying(entry.arguments().enumerate().filter(is_copied).map(|(_, parameter)| parameter));
            }
            self.mark_executable(entry);
        }
        // A call that must stay as it is, such as a guaranteed tail call, may need its very result to be returned.
        if !has_exact_definition(*callee)
            || self.preemptible.contains(&callee.id())
            || inline::rules::is_refused(*call)
            || !call.results().types().eq(callee.return_types())
        {
            return self.mark_varying(call.results());
        }
        for (position, result) in call.results().enumerate() {
            self.facts.flow(Slot::Returned(callee.id(), position), slot(result));
        }
    }

    /// If `exit` leaves a function, notes what that returns.
    fn visit_exit(&mut self, exit: Op<'a>) {
        let Some(function) = exit.parent().and_then(Op::cast::<CallableOp>) else { return };
        let is_plain = exit.has_trait::<ReturnLike>() && exit.operands().types().eq(function.return_types());
        for position in 0..function.return_types().len() {
            let returned = Slot::Returned(function.id(), position);
            if is_plain {
                self.facts.flow(slot(exit.operand(position)), returned);
            } else {
                self.facts.join(returned, Fact::Varying);
            }
        }
    }
}
