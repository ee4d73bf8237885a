//! Compares the numbers of barriers that the successors of a branch pass, where their loops have known trip counts.
//!
//! A count is linear: a constant plus multiples of unknown loop bounds. A depth-first walk from each successor carries
//! the count so far, and visits each node once. It walks a loop's body one time to learn the count for an iteration,
//! and multiplies that by the trip count on leaving the loop. If two paths reach one node with different counts, that
//! successor has no count and nothing is reported for it.
//!
//! Two successors mismatch if their counts use the same bounds and one is less for all large bounds: 4 against 5, `n`
//! against `n + 1`, or `n` against `2n`. It is no fault if the thread with fewer then only exits.

use isogloss_ir::Value;
use rustc_hash::FxHashMap;

use super::evaluate::{Evaluator, Frame, FrameId, source};
use super::graph::{Continuation, InlinedCfg, Kind, LoopTest, NodeId};
use super::product::Mismatch;
use super::{Budget, OutOfBudget};
use crate::analysis::integers::{Counter, Term, split_constant};

/// A loop bound that is not a constant: a value, in the frame that defines it.
type Unknown<'a> = (FrameId, Value<'a>);

/// How often a loop takes its back edge: `constant`, plus `bound` if there is one.
#[derive(Clone, Copy)]
pub(super) struct TripCount<'a> {
    constant: i64,
    bound: Option<Unknown<'a>>,
}

impl<'a> TripCount<'a> {
    /// The trip count of the loop of `counter` in `frame`, if its start is a constant there.
    pub(super) fn of(
        counter: &Counter<'a>,
        frames: &[Frame<'a>],
        frame: FrameId,
        values: &mut Evaluator<'_, 'a>,
        budget: &mut Budget,
    ) -> Result<Option<Self>, OutOfBudget> {
        let Some(start) = values.of(frames, frame, counter.start, budget)? else { return Ok(None) };
        Ok(match values.of(frames, frame, counter.continues_if.right, budget)? {
            Some(bound) => {
                counter.test_count(start[0], bound[0]).map(|tests| Self { constant: tests - 1, bound: None })
            }
            None => Self::up_to_bound(counter, start[0], frames, frame),
        })
    }

    /// The trip count of a loop that counts up by 1 to a bound that is not a constant.
    fn up_to_bound(counter: &Counter<'a>, start: i64, frames: &[Frame<'a>], frame: FrameId) -> Option<Self> {
        let (frame, bound) = source(frames, frame, counter.continues_if.right);
        let (base, added) = split_constant(bound.value()?).unwrap_or((bound.value()?, 0));
        let (frame, base) = source(frames, frame, Term::Value(base));
        // With a step of 1, the trip count is the bound plus a constant. Trying any large bound reveals that constant.
        let large = 1 << 14;
        let tests =
            counter.test_count(start, added.checked_add(large)?).filter(|&tests| counter.step == 1 && tests > 2)?;
        Some(Self { constant: tests - 1 - large, bound: Some((frame, base.value()?)) })
    }
}

/// A number of barriers.
#[derive(Clone, Default, PartialEq)]
struct Count<'a> {
    constant: i64,
    /// The coefficient of each bound.
    multiples: FxHashMap<Unknown<'a>, i64>,
}

impl<'a> Count<'a> {
    /// Adds `trips` iterations of a loop, each of which takes the count from `at_header` to `at_latch`. Returns `None`
    /// if the result overflows or is not linear.
    fn add_iterations(&mut self, trips: TripCount<'a>, at_header: &Self, at_latch: &Self) -> Option<()> {
        let per_iteration = at_latch.constant.checked_sub(at_header.constant)?;
        self.constant = self.constant.checked_add(per_iteration.checked_mul(trips.constant)?)?;
        let mut added: Vec<(Unknown<'a>, i64)> = trips.bound.map(|bound| (bound, per_iteration)).into_iter().collect();
        for (&bound, &factor) in &at_latch.multiples {
            let per_iteration = factor.checked_sub(at_header.multiples.get(&bound).copied().unwrap_or(0))?;
            if per_iteration != 0 && trips.bound.is_some() {
                return None;
            }
            added.push((bound, per_iteration.checked_mul(trips.constant)?));
        }
        for (bound, factor) in added.into_iter().filter(|&(_, factor)| factor != 0) {
            let sum = self.multiples.entry(bound).or_default();
            *sum = sum.checked_add(factor)?;
        }
        Some(())
    }

    /// Whether it is less than `other` for all large bounds.
    fn is_less_than(&self, other: &Self) -> bool {
        let is_about_same = self.multiples.len() == other.multiples.len();
        let is_at_most =
            |(bound, factor): (&Unknown<'a>, &i64)| other.multiples.get(bound).is_some_and(|theirs| factor <= theirs);
        is_about_same
            && self.multiples.iter().all(is_at_most)
            && (self.multiples != other.multiples || self.constant < other.constant)
    }
}

/// The barriers from one successor of the branch to the join, where all paths have the same count.
struct PathCount<'a> {
    count: Count<'a>,
    barriers: Vec<NodeId>,
    /// What can follow the node at which the walk stopped.
    continuation: Continuation,
}

/// A node that the walk has yet to visit, with the count on arrival.
struct Visit<'a> {
    node: NodeId,
    count: Count<'a>,
    /// The header of the loop that the edge to `node` leaves. `count` does not include that loop's back edges yet.
    exited_loop: Option<NodeId>,
}

/// Counts the barriers from `start` to `join`. Adds the work that it does to `steps`.
fn count_from<'a>(
    cfg: &InlinedCfg<'_, 'a>,
    start: NodeId,
    join: Option<NodeId>,
    steps: &mut usize,
) -> Option<PathCount<'a>> {
    // The count on first arrival at each node.
    let mut counts = FxHashMap::<NodeId, Count<'a>>::default();
    // For the header of each counted loop that the walk is in, the count at its back edge. Until that edge is seen, it
    // is the count at the header.
    let mut at_back_edge = FxHashMap::<NodeId, Count<'a>>::default();
    let mut barriers = Vec::new();
    let mut end = None;
    let mut pending = vec![Visit { node: start, count: Count::default(), exited_loop: None }];
    while let Some(Visit { node, mut count, exited_loop }) = pending.pop() {
        *steps += 1 + count.multiples.len();
        if let Some(header) = exited_loop
            && let Kind::Header(Some(trips)) = cfg.nodes[header].kind
        {
            count.add_iterations(trips, counts.get(&header)?, &at_back_edge.remove(&header)?)?;
        }
        let current = &cfg.nodes[node];
        if Some(node) == join || current.continuation != Continuation::Barrier {
            let found = (count, current.continuation);
            if *end.get_or_insert_with(|| found.clone()) != found {
                return None;
            }
            continue;
        }
        if let Some(known) = counts.get(&node) {
            let is_open_loop = at_back_edge.contains_key(&node);
            let expected = if is_open_loop { at_back_edge.insert(node, count.clone())? } else { known.clone() };
            // Paths that merge must agree. The exception is the first back edge of a counted loop, which sets the count
            // for an iteration.
            if expected != count && !(is_open_loop && expected == *known) {
                return None;
            }
            continue;
        }
        counts.insert(node, count.clone());
        match &current.kind {
            Kind::Header(Some(_)) => {
                at_back_edge.insert(node, count.clone());
            }
            Kind::Barrier(_) => {
                barriers.push(node);
                count.constant += 1;
            }
            _ => {}
        }
        match cfg.branch(node).and_then(|branch| branch.loop_test) {
            Some(LoopTest { header, continue_successor }) if at_back_edge.contains_key(&header) => {
                // The exit is pushed first, so that it is visited after the whole body.
                pending.push(Visit {
                    node: current.successors[1 - continue_successor],
                    count: count.clone(),
                    exited_loop: Some(header),
                });
                pending.push(Visit { node: current.successors[continue_successor], count, exited_loop: None });
            }
            _ => {
                for &successor in &current.successors {
                    pending.push(Visit { node: successor, count: count.clone(), exited_loop: None });
                }
            }
        }
    }
    // A loop that was never left by its test has no count.
    let (count, continuation) = end.filter(|_| at_back_edge.is_empty())?;
    Some(PathCount { count, barriers, continuation })
}

/// The barriers after each successor of `branch` that passes more of them than another successor does.
pub(super) fn compare(cfg: &InlinedCfg<'_, '_>, branch: NodeId, budget: &mut Budget) -> Result<Mismatch, OutOfBudget> {
    let join = cfg.branch(branch).and_then(|branch| branch.join);
    let mut paths = Vec::new();
    for &start in &cfg.nodes[branch].successors {
        let mut steps = 0;
        paths.extend(count_from(cfg, start, join, &mut steps));
        budget.spend(steps + paths.len() / 8)?;
    }
    let mut mismatch = Mismatch::new();
    for longer in &paths {
        let cannot_catch_up = |shorter: &PathCount<'_>| match shorter.continuation {
            // No barrier waits for a thread that exits.
            Continuation::Exit => false,
            Continuation::SideEffects => true,
            // It may pass more barriers after the join, which helps unless the other thread passes them too.
            Continuation::Barrier => longer.continuation == Continuation::Barrier,
        };
        if paths.iter().any(|shorter| cannot_catch_up(shorter) && shorter.count.is_less_than(&longer.count)) {
            mismatch.extend(longer.barriers.iter().map(|&barrier| (barrier, None)));
        }
    }
    Ok(mismatch)
}
