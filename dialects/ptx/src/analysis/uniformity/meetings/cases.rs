//! Branches that do not match each by itself, but do together: `if (producer) sync(); ...; if (!producer) sync();`.
//!
//! The threads are divided into cases by the way that they go at each of these branches, and each case is paired with each
//! other. A condition on `%tid.x` and constants is evaluated for every thread. Other conditions are related only if they
//! are about the same values. So the cases are all that can occur, and maybe more.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::flow::{Flow, Kind, NodeId, Prospect};
use super::pairing::{Choices, Mismatch, Pairing};
use super::values::{FrameId, Values, entry};
use super::{Budget, OutOfSteps};
use crate::analysis::numbers::{Condition, Sample, Term};

/// Tries `first` together with more and more of the branches that follow it. Returns the mismatched branches of the first
/// such run that matches. `dominators` has the immediate dominator of each node.
pub(super) fn made_up_for<'a>(
    flow: &Flow<'_, 'a>,
    first: NodeId,
    mismatches: &FxHashMap<NodeId, Mismatch>,
    dominators: &FxHashMap<NodeId, NodeId>,
    values: &mut Values<'_, 'a>,
    budget: &mut Budget,
) -> Result<Option<Vec<NodeId>>, OutOfSteps> {
    let Some(depth) = flow.branch(first).and_then(|branch| branch.depth) else { return Ok(None) };
    let mut last = Some(first);
    while let Some(branch) = last.and_then(|last| flow.branch(last)) {
        let region: FxHashSet<NodeId> = flow.region(first, branch.join, budget)?.into_iter().collect();
        let is_inside = |node: &NodeId| *node == first || region.contains(node);
        // No thread may come into the run from the side, or come to its start twice.
        if region.contains(&first) || !region.iter().all(|node| dominators.get(node).is_some_and(is_inside)) {
            return Ok(None);
        }
        let mut branches: Vec<NodeId> = region.iter().copied().filter(|node| mismatches.contains_key(node)).collect();
        branches.push(first);
        branches.sort_unstable();
        // A branch in an inner loop may go another way each time.
        if branches.iter().any(|&node| flow.branch(node).is_none_or(|branch| branch.depth != Some(depth))) {
            return Ok(None);
        }
        if let Some(cases) = cases(flow, &branches, values, budget)?
            && all_match(&mut Pairing::new(flow, first, budget), branch.join, &cases)?
        {
            return Ok(Some(branches));
        }
        last = next_mismatch(flow, branch.join, mismatches, budget)?;
    }
    Ok(None)
}

fn all_match(pairing: &mut Pairing<'_, '_, '_>, end: Option<NodeId>, cases: &[Choices]) -> Result<bool, OutOfSteps> {
    for (position, first) in cases.iter().enumerate() {
        for second in &cases[position + 1..] {
            if !pairing.matches_up_to(end, [first, second])? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The next mismatched branch that all threads come to from `start`, with no barrier before it.
fn next_mismatch(
    flow: &Flow<'_, '_>,
    start: Option<NodeId>,
    mismatches: &FxHashMap<NodeId, Mismatch>,
    budget: &mut Budget,
) -> Result<Option<NodeId>, OutOfSteps> {
    let (mut next, mut seen) = (start, FxHashSet::default());
    while let Some(node) = next.filter(|&node| flow.nodes[node].prospect == Prospect::Barrier && seen.insert(node)) {
        budget.spend(1)?;
        next = match &flow.nodes[node].kind {
            Kind::Branch(_) if mismatches.contains_key(&node) => return Ok(Some(node)),
            Kind::Branch(branch) => {
                let has_barrier = flow.region(node, branch.join, budget)?.iter().any(|&it| flow.barrier(it).is_some());
                branch.join.filter(|_| !has_barrier)
            }
            Kind::Barrier(_) => None,
            _ => flow.nodes[node].successors.first().copied(),
        };
    }
    Ok(None)
}

/// Conditions that are about the same values, each with its branch.
struct Related<'a> {
    frame: FrameId,
    conditions: Vec<(NodeId, Condition<'a>)>,
}

/// The ways that a thread can go at some branches: the position of a successor for each.
type Case = Vec<(NodeId, usize)>;

impl Related<'_> {
    fn cases(&self) -> BTreeSet<Case> {
        let samples: BTreeSet<Sample> = self.conditions.iter().flat_map(|(_, condition)| condition.samples()).collect();
        let case = |sample| self.conditions.iter().map(|&(node, it)| (node, usize::from(!it.holds(sample)))).collect();
        samples.into_iter().map(case).collect()
    }
}

/// The cases of `branches`; `None` if one of them is related to no other, so that none can make up for it.
fn cases<'a>(
    flow: &Flow<'_, 'a>,
    branches: &[NodeId],
    values: &mut Values<'_, 'a>,
    budget: &mut Budget,
) -> Result<Option<Vec<Choices>>, OutOfSteps> {
    let (mut on_thread, mut groups) = (Vec::new(), Vec::<Related<'a>>::new());
    for &node in branches {
        let Some(condition) = flow.branch(node).and_then(|branch| branch.condition) else { return Ok(None) };
        let frame = flow.nodes[node].frame;
        let left = values.of(&flow.frames, frame, Term::Value(condition.left), budget)?;
        if let Some((left, right)) = left.zip(values.of(&flow.frames, frame, condition.right, budget)?) {
            on_thread.push((node, condition, left, right));
            continue;
        }
        budget.spend(groups.len())?;
        let aligned =
            |group: &Related<'a>| condition.aligned_with(group.conditions[0].1).filter(|_| group.frame == frame);
        match groups.iter_mut().find_map(|group| Some((aligned(group)?, group))) {
            Some((aligned, group)) => group.conditions.push((node, aligned)),
            None => groups.push(Related { frame, conditions: vec![(node, condition)] }),
        }
    }

    if groups.iter().any(|group| group.conditions.len() == 1) {
        return Ok(None);
    }

    let threads = on_thread.iter().map(|(.., left, right)| left.len().max(right.len())).max().unwrap_or(1);
    budget.spend(threads * on_thread.len() / 32)?;
    let mut cases = BTreeSet::<Case>::new();
    for thread in 0..threads {
        let mut case = Case::new();
        for (node, condition, left, right) in &on_thread {
            let holds = condition.holds(Sample { left: entry(left, thread), right: entry(right, thread) });
            case.push((*node, usize::from(!holds)));
        }
        cases.insert(case);
    }
    for group in groups {
        let own = group.cases();
        budget.spend(cases.len() * own.len() * branches.len())?;
        cases = cases.iter().flat_map(|case| own.iter().map(|more| [&case[..], more].concat())).collect();
    }
    Ok(Some(cases.into_iter().map(|case| case.into_iter().collect()).collect()))
}
