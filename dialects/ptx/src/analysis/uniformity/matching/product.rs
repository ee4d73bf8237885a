//! Runs two threads in lockstep from a divergent branch to its join, and finds the barriers that do not match.
//!
//! This is the product of two finite automata, whose states are pairs of nodes. A thread moves alone until it reaches a
//! barrier. It passes that only together with the other thread, at a matching barrier, or if the other has exited.
//! Conditions are not evaluated, so at each branch a thread may take any successor.
//!
//! Some pairs are dead ends even in correct code: of two matching loops, one thread leaves while the other stays. So a
//! dead end alone is no fault. Call a pair *live* if both threads can get from it to the join, or can keep passing
//! barriers together for ever. The paths match if the first pair is live, and each edge that a thread can take leads to
//! a live pair at least once. An edge that never does is a choice for which the other thread has no answer.
//!
//! The cost is linear in the reachable pairs, so at worst quadratic in the nodes between the branch and its join.

use std::collections::BTreeMap;

use isogloss_passes::analysis::strongly_connected_components;
use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{Continuation, InlinedCfg, NodeId};
use super::{Budget, OutOfBudget};
use crate::analysis::uniformity::Scope;

/// The barriers that have no partner. Each maps to the barrier at which the other thread waits instead, if there is
/// one.
pub(super) type Mismatch = BTreeMap<NodeId, Option<NodeId>>;

/// For some branches, the position of the successor that a thread takes.
pub(super) type Choices = FxHashMap<NodeId, usize>;

/// Where the two threads are.
type Pair = [NodeId; 2];

/// The state of one thread of a pair.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    /// It can take a step alone.
    Running,
    /// It is at a barrier.
    AtBarrier,
    /// It has reached the join.
    Joined,
    /// It keeps running, but reaches no more barriers.
    PastBarriers,
    /// It only exits, so no barrier waits for it.
    Exited,
}

/// An edge of the control flow graph, as taken by one of the two threads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ThreadEdge {
    thread: usize,
    from: NodeId,
    to: NodeId,
}

/// A transition of the product.
struct Transition {
    /// The position of the next pair.
    target: usize,
    /// `None` for a transition that passes a barrier.
    edge: Option<ThreadEdge>,
}

/// The pairs that can be reached from the first, and the moves from each.
#[derive(Default)]
struct Product {
    pairs: Vec<Pair>,
    positions: FxHashMap<Pair, usize>,
    transitions: Vec<Vec<Transition>>,
    /// The positions of the pairs at which neither thread has a barrier left before the join.
    successes: FxHashSet<usize>,
    /// The barriers that some transition passes.
    passed: FxHashSet<NodeId>,
    /// The barriers at which a thread is stuck in some pair.
    stuck: Mismatch,
    /// Whether a thread had to go past the join, since the other never comes there.
    passes_join: bool,
}

impl Product {
    /// The position of `pair`, which is added if it is new.
    fn position(&mut self, pair: Pair) -> usize {
        *self.positions.entry(pair).or_insert_with(|| {
            self.pairs.push(pair);
            self.pairs.len() - 1
        })
    }

    /// Whether the first pair is live, and each edge of a thread leads to a live pair somewhere.
    fn is_matched(&self) -> bool {
        let mut is_live = vec![false; self.pairs.len()];
        let targets = |pair: usize| self.transitions[pair].iter().map(|transition| transition.target);
        // Each component comes after those that it leads to, so their liveness is known by then.
        for members in strongly_connected_components(self.pairs.len(), targets) {
            let makes_progress = |transition: &Transition| {
                let is_barrier_in_cycle =
                    transition.edge.is_none() && members.binary_search(&transition.target).is_ok();
                is_live[transition.target] || is_barrier_in_cycle
            };
            let is_live_pair =
                |pair: &usize| self.successes.contains(pair) || self.transitions[*pair].iter().any(makes_progress);
            if members.iter().any(is_live_pair) {
                for &member in members.iter() {
                    is_live[member] = true;
                }
            }
        }
        let mut answered = FxHashSet::default();
        for transition in self.transitions.iter().flatten() {
            if let Some(edge) = transition.edge
                && is_live[transition.target]
            {
                answered.insert(edge);
            }
        }
        let mut edges = self.transitions.iter().flatten().filter_map(|transition| transition.edge);
        is_live[0] && edges.all(|edge| answered.contains(&edge))
    }
}

/// Compares the paths of threads that diverge at one branch.
pub(super) struct Lockstep<'p, 's, 'a> {
    cfg: &'p InlinedCfg<'s, 'a>,
    branch: NodeId,
    join: Option<NodeId>,
    /// Whether to ignore the successors of a dispatch that leave its loop.
    stays_in_loop: bool,
    budget: &'p mut Budget,
}

impl<'p, 's, 'a> Lockstep<'p, 's, 'a> {
    pub(super) fn new(cfg: &'p InlinedCfg<'s, 'a>, branch: NodeId, budget: &'p mut Budget) -> Self {
        Self { cfg, branch, join: cfg.branch(branch).and_then(|branch| branch.join), stays_in_loop: false, budget }
    }

    /// Compares each pair of successors of the branch.
    pub(super) fn compare_successors(&mut self) -> Result<Mismatch, OutOfBudget> {
        let free = Choices::default();
        let targets = self.targets(self.branch, &free);
        let mut mismatch = Mismatch::new();
        for (position, &first) in targets.iter().enumerate() {
            for &second in &targets[position + 1..] {
                mismatch.append(&mut self.compare([first, second], [&free, &free])?);
            }
        }
        Ok(mismatch)
    }

    /// Compares the commands of a [dispatch](super::graph::Dispatch), each up to where the next is read. Warps may get
    /// different commands at once, so each must pass the same barriers of the block. One that has a barrier of the
    /// cluster is given to all warps.
    pub(super) fn compare_commands(&mut self) -> Result<Mismatch, OutOfBudget> {
        if self.cfg.inputs.scope == Scope::Cluster {
            return Ok(Mismatch::new());
        }
        self.join =
            self.cfg.branch(self.branch).and_then(|branch| branch.dispatch.as_ref()).map(|dispatch| dispatch.header);
        self.stays_in_loop = true;
        self.compare_successors()
    }

    /// Whether threads that make these choices match from the branch up to `end`.
    pub(super) fn matches_up_to(&mut self, end: Option<NodeId>, choices: [&Choices; 2]) -> Result<bool, OutOfBudget> {
        self.join = end;
        Ok(self.compare([self.branch; 2], choices)?.is_empty())
    }

    /// The distinct successors of `node` that a thread with these `choices` can take.
    fn targets(&self, node: NodeId, choices: &Choices) -> Vec<NodeId> {
        let dispatch = self.cfg.branch(node).and_then(|branch| branch.dispatch.as_ref()).filter(|_| self.stays_in_loop);
        let is_open = |position: usize| {
            choices.get(&node).is_none_or(|&chosen| chosen == position)
                && dispatch.is_none_or(|dispatch| dispatch.stays[position])
        };
        let successors = self.cfg.nodes[node].successors.iter().enumerate();
        let mut targets: Vec<NodeId> =
            successors.filter(|&(position, _)| is_open(position)).map(|(_, &target)| target).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    fn status(&self, node: NodeId) -> Status {
        match self.cfg.nodes[node].continuation {
            Continuation::Exit => Status::Exited,
            Continuation::SideEffects => Status::PastBarriers,
            Continuation::Barrier if Some(node) == self.join => Status::Joined,
            Continuation::Barrier if self.cfg.barrier(node).is_some() => Status::AtBarrier,
            Continuation::Barrier => Status::Running,
        }
    }

    /// Explores the product from `starts`, and returns the unmatched barriers.
    fn compare(&mut self, starts: Pair, choices: [&Choices; 2]) -> Result<Mismatch, OutOfBudget> {
        let mut product = Product::default();
        product.position(starts);
        while product.transitions.len() < product.pairs.len() {
            let transitions = self.transitions_from(product.transitions.len(), &mut product, choices);
            self.budget.spend(1 + transitions.len() / 2)?;
            product.transitions.push(transitions);
        }
        if product.stuck.is_empty() || product.is_matched() {
            return Ok(Mismatch::new());
        }
        // The barriers behind one at which a thread is stuck are not met either.
        let end = self.join.filter(|_| !product.passes_join);
        for start in starts.into_iter().filter(|&start| Some(start) != end) {
            for node in self.cfg.region(start, end, self.budget)? {
                if self.cfg.barrier(node).is_some() && !product.passed.contains(&node) && !self.stays_in_loop {
                    product.stuck.entry(node).or_insert(None);
                }
            }
        }
        Ok(product.stuck)
    }

    /// The transitions from the pair at `position`. It records in `product` whether the pair is a success or a dead
    /// end.
    fn transitions_from(&self, position: usize, product: &mut Product, choices: [&Choices; 2]) -> Vec<Transition> {
        let pair = product.pairs[position];
        let mut statuses = pair.map(|node| self.status(node));
        // One thread will never reach a barrier again, so any that the other reaches after the join is unmatched too.
        if statuses.contains(&Status::PastBarriers) && statuses.contains(&Status::Joined) {
            product.passes_join = true;
            statuses = statuses.map(|status| if status == Status::Joined { Status::Running } else { status });
        }
        // Steps between barriers are independent, so one interleaving is enough: the first thread that can move does.
        if let Some(thread) = statuses.iter().position(|&status| status == Status::Running) {
            let go = |target: NodeId| {
                let mut next = pair;
                next[thread] = target;
                Transition {
                    target: product.position(next),
                    edge: Some(ThreadEdge { thread, from: pair[thread], to: target }),
                }
            };
            return self.targets(pair[thread], choices[thread]).into_iter().map(go).collect();
        }
        let barriers = pair.map(|node| self.cfg.barrier(node));
        let can_pass = match barriers {
            [None, None] => {
                product.successes.insert(position);
                return Vec::new();
            }
            [Some(first), Some(second)] => first.matches(second),
            _ => statuses.contains(&Status::Exited),
        };
        let mut next = pair;
        for thread in (0..2).filter(|&thread| barriers[thread].is_some()) {
            if can_pass {
                product.passed.insert(pair[thread]);
                next[thread] = self.cfg.nodes[pair[thread]].successors[0];
            } else {
                product.stuck.entry(pair[thread]).or_insert(barriers[1 - thread].map(|_| pair[1 - thread]));
            }
        }
        if can_pass { vec![Transition { target: product.position(next), edge: None }] } else { Vec::new() }
    }
}
