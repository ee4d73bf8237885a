//! Counts the barriers on each way out of a branch, where its loops have counters.
//!
//! A count is a constant plus multiples of the bounds of loops. Two ways differ if their counts are about the same bounds
//! and are not the same: 4 rounds are not 5, and `n` are not `n + 1`. Nothing follows where a way has no such count.

use isogloss_ir::Value;
use rustc_hash::FxHashMap;

use super::flow::{Flow, Kind, NodeId, Prospect};
use super::pairing::Mismatch;
use super::values::{Frame, FrameId, Values, source};
use super::{Budget, OutOfSteps};
use crate::analysis::numbers::{Counter, Term, split_constant};

/// A bound that is not a constant.
type Unknown<'a> = (FrameId, Value<'a>);

/// How often a loop goes back to its header: a constant, which may be added to a bound.
#[derive(Clone, Copy)]
pub(super) struct Trips<'a> {
    constant: i64,
    bound: Option<Unknown<'a>>,
}

impl<'a> Trips<'a> {
    pub(super) fn of(
        counter: &Counter<'a>,
        frames: &[Frame<'a>],
        frame: FrameId,
        values: &mut Values<'_, 'a>,
        budget: &mut Budget,
    ) -> Result<Option<Self>, OutOfSteps> {
        let Some(start) = values.of(frames, frame, counter.start, budget)? else { return Ok(None) };
        Ok(match values.of(frames, frame, counter.stays_if.right, budget)? {
            Some(bound) => {
                counter.tests_between(start[0], bound[0]).map(|tests| Self { constant: tests - 1, bound: None })
            }
            None => Self::up_to_bound(counter, start[0], frames, frame),
        })
    }

    fn up_to_bound(counter: &Counter<'a>, start: i64, frames: &[Frame<'a>], frame: FrameId) -> Option<Self> {
        let (frame, bound) = source(frames, frame, counter.stays_if.right);
        let (base, added) = split_constant(bound.value()?).unwrap_or((bound.value()?, 0));
        let (frame, base) = source(frames, frame, Term::Value(base));
        // With a step of 1, each round that the bound is larger by is one more trip. So any large bound will do.
        let large = 1 << 14;
        let tests =
            counter.tests_between(start, added.checked_add(large)?).filter(|&tests| counter.step == 1 && tests > 2)?;
        Some(Self { constant: tests - 1 - large, bound: Some((frame, base.value()?)) })
    }
}

/// A number of barriers.
#[derive(Clone, Default, PartialEq)]
struct Count<'a> {
    constant: i64,
    /// The factor of each bound. None is 0.
    multiples: FxHashMap<Unknown<'a>, i64>,
}

impl<'a> Count<'a> {
    /// Adds `trips` times what `at_latch` has more than `at_header`.
    fn add_rounds(&mut self, trips: Trips<'a>, at_header: &Self, at_latch: &Self) -> Option<()> {
        let per_round = at_latch.constant.checked_sub(at_header.constant)?;
        self.constant = self.constant.checked_add(per_round.checked_mul(trips.constant)?)?;
        let mut added: Vec<(Unknown<'a>, i64)> = trips.bound.map(|bound| (bound, per_round)).into_iter().collect();
        for (&bound, &factor) in &at_latch.multiples {
            let per_round = factor.checked_sub(at_header.multiples.get(&bound).copied().unwrap_or(0))?;
            if per_round != 0 && trips.bound.is_some() {
                return None;
            }
            added.push((bound, per_round.checked_mul(trips.constant)?));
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
            |(bound, factor): (&Unknown<'a>, &i64)| other.multiples.get(bound).is_some_and(|it| factor <= it);
        is_about_same
            && self.multiples.iter().all(is_at_most)
            && (self.multiples != other.multiples || self.constant < other.constant)
    }
}

/// One way out of the branch, if all its paths have the same count.
struct Way<'a> {
    count: Count<'a>,
    barriers: Vec<NodeId>,
    /// What lies ahead where it stops.
    prospect: Prospect,
}

/// A thread that comes to a node with a count. If it has just left the loop at `left`, the count is that of the first round.
struct Visit<'a> {
    node: NodeId,
    count: Count<'a>,
    left: Option<NodeId>,
}

/// Adds to `steps` for each node that it visits.
fn follow<'a>(flow: &Flow<'_, 'a>, start: NodeId, join: Option<NodeId>, steps: &mut usize) -> Option<Way<'a>> {
    let mut counts = FxHashMap::<NodeId, Count<'a>>::default();
    // For the header of each loop with known trips, the count with which the second round starts.
    let mut second_rounds = FxHashMap::<NodeId, Count<'a>>::default();
    let (mut barriers, mut end) = (Vec::new(), None);
    let mut pending = vec![Visit { node: start, count: Count::default(), left: None }];
    while let Some(Visit { node, mut count, left }) = pending.pop() {
        *steps += 1 + count.multiples.len();
        if let Some(header) = left
            && let Kind::Header(Some(trips)) = flow.nodes[header].kind
        {
            count.add_rounds(trips, counts.get(&header)?, &second_rounds.remove(&header)?)?;
        }
        let own = &flow.nodes[node];
        if Some(node) == join || own.prospect != Prospect::Barrier {
            let found = (count, own.prospect);
            if *end.get_or_insert_with(|| found.clone()) != found {
                return None;
            }
            continue;
        }
        if let Some(known) = counts.get(&node) {
            let is_open_loop = second_rounds.contains_key(&node);
            let expected = if is_open_loop { second_rounds.insert(node, count.clone())? } else { known.clone() };
            // The first return to the header of an open loop gives its round, and any other must agree with that.
            if expected != count && !(is_open_loop && expected == *known) {
                return None;
            }
            continue;
        }
        counts.insert(node, count.clone());
        match &own.kind {
            Kind::Header(Some(_)) => _ = second_rounds.insert(node, count.clone()),
            Kind::Barrier(_) => {
                barriers.push(node);
                count.constant += 1;
            }
            _ => {}
        }
        // The way out of a loop is pushed first, so that it is taken when the whole body has been seen.
        let test =
            flow.branch(node).and_then(|branch| branch.counts).filter(|(header, _)| second_rounds.contains_key(header));
        match test {
            Some((header, staying_way)) => {
                pending.push(Visit { node: own.successors[1 - staying_way], count: count.clone(), left: Some(header) });
                pending.push(Visit { node: own.successors[staying_way], count, left: None });
            }
            None => pending.extend(own.successors.iter().map(|&node| Visit { node, count: count.clone(), left: None })),
        }
    }
    // A loop that was never left by its test has no count.
    let (count, prospect) = end.filter(|_| second_rounds.is_empty())?;
    Some(Way { count, barriers, prospect })
}

/// The barriers of each way out of `branch` that passes more of them than another.
pub(super) fn compare(flow: &Flow<'_, '_>, branch: NodeId, budget: &mut Budget) -> Result<Mismatch, OutOfSteps> {
    let join = flow.branch(branch).and_then(|branch| branch.join);
    let mut ways = Vec::new();
    for &start in &flow.nodes[branch].successors {
        let mut steps = 0;
        ways.extend(follow(flow, start, join, &mut steps));
        budget.spend(steps + ways.len() / 8)?;
    }
    let mut mismatch = Mismatch::new();
    for longer in &ways {
        // A thread that only ends may have passed fewer, and one that has joined may make up for it against one that has not.
        let is_final = |shorter: &Way<'_>| shorter.prospect == Prospect::Work || shorter.prospect == longer.prospect;
        let is_short = |shorter: &Way<'_>| shorter.prospect != Prospect::End && is_final(shorter);
        if ways.iter().any(|shorter| is_short(shorter) && shorter.count.is_less_than(&longer.count)) {
            mismatch.extend(longer.barriers.iter().map(|&barrier| (barrier, None)));
        }
    }
    Ok(mismatch)
}
