//! Runs two threads side by side, from where they part to where they join, and finds the barriers that do not match.
//!
//! This is the product of two finite automata. A thread moves on its own until it comes to a barrier, and passes that only
//! together with the other, at one that matches. Conditions are not evaluated, so at each branch it may go any way. A pair
//! of places is *live* if both threads can get from there to the end, or can meet at barriers for ever. The ways match if
//! each edge that either thread can take leads to a live pair at least once. An edge that never does is a choice for
//! which the other thread has no answer, whatever it does.

use std::collections::BTreeMap;

use isogloss_passes::analysis::strongly_connected_components;
use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Flow, NodeId, Prospect};
use super::{Budget, OutOfSteps};
use crate::analysis::uniformity::Scope;

/// The barriers that are not met. Each may have one at which the other thread waits instead.
pub(super) type Mismatch = BTreeMap<NodeId, Option<NodeId>>;

/// For some branches, the position of the successor that a thread takes.
pub(super) type Choices = FxHashMap<NodeId, usize>;

/// Where the two threads are.
type Pair = [NodeId; 2];

/// What a thread does next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Moves,
    Waits,
    /// It is where the ways meet again.
    Joined,
    /// It runs on, but to no barrier.
    Finished,
    /// It only ends.
    Ended,
}

/// From one pair to the next.
struct Move {
    /// The position of the next pair.
    target: usize,
    /// The thread that moves, with the node that it leaves and the one it goes to; `None` where a barrier is passed.
    edge: Option<(usize, NodeId, NodeId)>,
}

/// The pairs that can be reached from the first, and the moves from each.
#[derive(Default)]
struct Product {
    pairs: Vec<Pair>,
    positions: FxHashMap<Pair, usize>,
    moves: Vec<Vec<Move>>,
    /// The positions of the pairs at which both threads are through.
    successes: FxHashSet<usize>,
    /// The barriers that are passed somewhere, and those at which a thread is stuck somewhere.
    passed: FxHashSet<NodeId>,
    stuck: Mismatch,
    /// Whether a thread had to go past the join, since the other never comes there.
    passes_join: bool,
}

impl Product {
    fn position(&mut self, pair: Pair) -> usize {
        *self.positions.entry(pair).or_insert_with(|| {
            self.pairs.push(pair);
            self.pairs.len() - 1
        })
    }

    fn is_matched(&self) -> bool {
        let mut is_live = vec![false; self.pairs.len()];
        for members in
            strongly_connected_components(self.pairs.len(), |pair| self.moves[pair].iter().map(|it| it.target))
        {
            let goes_on =
                |it: &Move| is_live[it.target] || it.edge.is_none() && members.binary_search(&it.target).is_ok();
            if members.iter().any(|member| self.successes.contains(member) || self.moves[*member].iter().any(goes_on)) {
                members.iter().for_each(|&member| is_live[member] = true);
            }
        }
        let moves = || self.moves.iter().flatten();
        let answered: FxHashSet<_> = moves().filter(|it| is_live[it.target]).filter_map(|it| it.edge).collect();
        is_live[0] && moves().filter_map(|it| it.edge).all(|edge| answered.contains(&edge))
    }
}

/// Compares threads that part at one branch.
pub(super) struct Pairing<'p, 's, 'a> {
    flow: &'p Flow<'s, 'a>,
    branch: NodeId,
    join: Option<NodeId>,
    /// Whether a command to leave its loop is left out at a dispatch.
    stays_in_loop: bool,
    budget: &'p mut Budget,
}

impl<'p, 's, 'a> Pairing<'p, 's, 'a> {
    pub(super) fn new(flow: &'p Flow<'s, 'a>, branch: NodeId, budget: &'p mut Budget) -> Self {
        Self { flow, branch, join: flow.branch(branch).and_then(|it| it.join), stays_in_loop: false, budget }
    }

    /// Compares each way out of the branch with each other.
    pub(super) fn compare_ways(&mut self) -> Result<Mismatch, OutOfSteps> {
        let (ways, free) = (self.ways(self.branch, &Choices::default()), Choices::default());
        let mut mismatch = Mismatch::new();
        for (position, &first) in ways.iter().enumerate() {
            for &second in &ways[position + 1..] {
                mismatch.append(&mut self.compare([first, second], [&free, &free])?);
            }
        }
        Ok(mismatch)
    }

    /// Compares the commands of a [dispatch](super::flow::Dispatch), each up to where the next is read. Warps may get
    /// different commands at once, so each must pass the same barriers of the block. One that has a barrier of the cluster
    /// is given to all warps.
    pub(super) fn compare_commands(&mut self) -> Result<Mismatch, OutOfSteps> {
        if self.flow.subject.scope == Scope::Cluster {
            return Ok(Mismatch::new());
        }
        self.join = self.flow.branch(self.branch).and_then(|it| it.dispatch.as_ref()).map(|dispatch| dispatch.header);
        self.stays_in_loop = true;
        self.compare_ways()
    }

    /// Whether threads that make these choices match from the branch up to `end`.
    pub(super) fn matches_up_to(&mut self, end: Option<NodeId>, choices: [&Choices; 2]) -> Result<bool, OutOfSteps> {
        self.join = end;
        Ok(self.compare([self.branch; 2], choices)?.is_empty())
    }

    /// The different nodes that a thread can go to from `node`.
    fn ways(&self, node: NodeId, choices: &Choices) -> Vec<NodeId> {
        let dispatch = self.flow.branch(node).and_then(|it| it.dispatch.as_ref()).filter(|_| self.stays_in_loop);
        let is_open = |position: usize| {
            choices.get(&node).is_none_or(|&chosen| chosen == position) && dispatch.is_none_or(|it| it.stays[position])
        };
        let successors = self.flow.nodes[node].successors.iter().enumerate();
        let mut ways: Vec<NodeId> =
            successors.filter(|&(position, _)| is_open(position)).map(|(_, &way)| way).collect();
        ways.sort_unstable();
        ways.dedup();
        ways
    }

    fn status(&self, node: NodeId) -> Status {
        match self.flow.nodes[node].prospect {
            Prospect::End => Status::Ended,
            Prospect::Work => Status::Finished,
            Prospect::Barrier if Some(node) == self.join => Status::Joined,
            Prospect::Barrier if self.flow.barrier(node).is_some() => Status::Waits,
            Prospect::Barrier => Status::Moves,
        }
    }

    fn compare(&mut self, starts: Pair, choices: [&Choices; 2]) -> Result<Mismatch, OutOfSteps> {
        let mut product = Product::default();
        product.position(starts);
        while product.moves.len() < product.pairs.len() {
            let moves = self.moves_from(product.moves.len(), &mut product, choices);
            self.budget.spend(1 + moves.len() / 2)?;
            product.moves.push(moves);
        }
        if product.stuck.is_empty() || product.is_matched() {
            return Ok(Mismatch::new());
        }
        // The barriers behind one at which a thread is stuck are not met either.
        let end = self.join.filter(|_| !product.passes_join);
        for start in starts.into_iter().filter(|&start| Some(start) != end) {
            for node in self.flow.region(start, end, self.budget)? {
                if self.flow.barrier(node).is_some() && !product.passed.contains(&node) && !self.stays_in_loop {
                    product.stuck.entry(node).or_insert(None);
                }
            }
        }
        Ok(product.stuck)
    }

    fn moves_from(&self, position: usize, product: &mut Product, choices: [&Choices; 2]) -> Vec<Move> {
        let pair = product.pairs[position];
        let mut statuses = pair.map(|node| self.status(node));
        if statuses.contains(&Status::Finished) && statuses.contains(&Status::Joined) {
            product.passes_join = true;
            statuses = statuses.map(|status| if status == Status::Joined { Status::Moves } else { status });
        }
        if let Some(thread) = statuses.iter().position(|&status| status == Status::Moves) {
            let go = |way: NodeId| {
                let mut next = pair;
                next[thread] = way;
                Move { target: product.position(next), edge: Some((thread, pair[thread], way)) }
            };
            return self.ways(pair[thread], choices[thread]).into_iter().map(go).collect();
        }
        let barriers = pair.map(|node| self.flow.barrier(node));
        let can_pass = match barriers {
            [None, None] => {
                product.successes.insert(position);
                return Vec::new();
            }
            [Some(first), Some(second)] => first.matches(second),
            _ => statuses.contains(&Status::Ended),
        };
        let mut next = pair;
        for thread in (0..2).filter(|&thread| barriers[thread].is_some()) {
            if can_pass {
                product.passed.insert(pair[thread]);
                next[thread] = self.flow.nodes[pair[thread]].successors[0];
            } else {
                product.stuck.entry(pair[thread]).or_insert(barriers[1 - thread].map(|_| pair[1 - thread]));
            }
        }
        if can_pass { vec![Move { target: product.position(next), edge: None }] } else { Vec::new() }
    }
}
