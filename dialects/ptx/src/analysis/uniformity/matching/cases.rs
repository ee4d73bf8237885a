//! Matches a run of branches that fail one by one but are correct together:
//! `if (producer) sync(); ...; if (!producer) sync();`.
//!
//! A *case* fixes the successor that a thread takes at each branch of the run. The run matches if every two cases match
//! in the [product](super::product). A condition on `%tid.x` and constants is evaluated for every thread. Other
//! conditions constrain each other only if they compare the same values. So the cases include all that can occur, and a
//! match is never claimed for lack of one.
//!
//! The run starts as one branch and grows by the next mismatched branch until it matches. The number of cases can be
//! exponential in its length, and is bounded by the budget.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::evaluate::{Evaluator, FrameId, PerThread, entry};
use super::graph::{Continuation, InlinedCfg, Kind, NodeId};
use super::product::{Choices, Lockstep, Mismatch};
use super::{Budget, OutOfBudget};
use crate::analysis::integers::{Condition, Sample, Term};

/// Finds the shortest run of branches from `first` that matches as a whole, and returns its mismatched branches.
/// `dominators` has the immediate dominator of each node.
pub(super) fn find_matching_run<'a>(
    cfg: &InlinedCfg<'_, 'a>,
    first: NodeId,
    mismatches: &FxHashMap<NodeId, Mismatch>,
    dominators: &FxHashMap<NodeId, NodeId>,
    values: &mut Evaluator<'_, 'a>,
    budget: &mut Budget,
) -> Result<Option<Vec<NodeId>>, OutOfBudget> {
    let Some(depth) = cfg.branch(first).and_then(|branch| branch.depth) else { return Ok(None) };
    let mut last = Some(first);
    while let Some(branch) = last.and_then(|last| cfg.branch(last)) {
        let region: FxHashSet<NodeId> = cfg.region(first, branch.join, budget)?.into_iter().collect();
        let is_inside = |node: &NodeId| *node == first || region.contains(node);
        // The run must have `first` as its only entry, and must not loop back to it.
        if region.contains(&first) || !region.iter().all(|node| dominators.get(node).is_some_and(is_inside)) {
            return Ok(None);
        }
        let mut branches: Vec<NodeId> = region.iter().copied().filter(|node| mismatches.contains_key(node)).collect();
        branches.push(first);
        branches.sort_unstable();
        // A case fixes one successor, but a branch in an inner loop may take another in each iteration.
        if branches.iter().any(|&node| cfg.branch(node).is_none_or(|branch| branch.depth != Some(depth))) {
            return Ok(None);
        }
        if let Some(cases) = cases(cfg, &branches, values, budget)?
            && all_match(&mut Lockstep::new(cfg, first, budget), branch.join, &cases)?
        {
            return Ok(Some(branches));
        }
        last = next_mismatch(cfg, branch.join, mismatches, budget)?;
    }
    Ok(None)
}

/// Whether every two of `cases` pass the same barriers up to `end`.
fn all_match(lockstep: &mut Lockstep<'_, '_, '_>, end: Option<NodeId>, cases: &[Choices]) -> Result<bool, OutOfBudget> {
    for (position, first) in cases.iter().enumerate() {
        for second in &cases[position + 1..] {
            if !lockstep.matches_up_to(end, [first, second])? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

/// The next mismatched branch that all threads reach from `start`, with no barrier before it.
fn next_mismatch(
    cfg: &InlinedCfg<'_, '_>,
    start: Option<NodeId>,
    mismatches: &FxHashMap<NodeId, Mismatch>,
    budget: &mut Budget,
) -> Result<Option<NodeId>, OutOfBudget> {
    let mut next = start;
    let mut seen = FxHashSet::default();
    while let Some(node) =
        next.filter(|&node| cfg.nodes[node].continuation == Continuation::Barrier && seen.insert(node))
    {
        budget.spend(1)?;
        next = match &cfg.nodes[node].kind {
            Kind::Branch(_) if mismatches.contains_key(&node) => return Ok(Some(node)),
            Kind::Branch(branch) => {
                let has_barrier =
                    cfg.region(node, branch.join, budget)?.iter().any(|&inner| cfg.barrier(inner).is_some());
                branch.join.filter(|_| !has_barrier)
            }
            Kind::Barrier(_) => None,
            _ => cfg.nodes[node].successors.first().copied(),
        };
    }
    Ok(None)
}

/// Conditions that are about the same values, each with its branch.
struct Related<'a> {
    frame: FrameId,
    conditions: Vec<(NodeId, Condition<'a>)>,
}

/// Some branches, each with the position of the successor that a thread takes.
type Case = Vec<(NodeId, usize)>;

/// The successor that a branch takes. Its condition is that for the first one.
fn successor_taken(condition: Condition<'_>, sample: Sample) -> usize {
    if condition.holds(sample) { 0 } else { 1 }
}

/// A branch whose operands are known for each thread.
struct Evaluated<'a> {
    node: NodeId,
    condition: Condition<'a>,
    left: PerThread,
    right: PerThread,
}

impl Related<'_> {
    /// The combinations of successors that the branches can take.
    fn cases(&self) -> BTreeSet<Case> {
        let samples: BTreeSet<Sample> = self.conditions.iter().flat_map(|(_, condition)| condition.samples()).collect();
        let mut cases = BTreeSet::new();
        for sample in samples {
            let taken = self.conditions.iter().map(|&(node, condition)| (node, successor_taken(condition, sample)));
            cases.insert(taken.collect());
        }
        cases
    }
}

/// The cases of `branches`; `None` if one of them is related to no other, so that none can make up for it.
fn cases<'a>(
    cfg: &InlinedCfg<'_, 'a>,
    branches: &[NodeId],
    values: &mut Evaluator<'_, 'a>,
    budget: &mut Budget,
) -> Result<Option<Vec<Choices>>, OutOfBudget> {
    let mut evaluated = Vec::new();
    let mut groups: Vec<Related<'a>> = Vec::new();
    for &node in branches {
        let Some(condition) = cfg.branch(node).and_then(|branch| branch.condition) else { return Ok(None) };
        let frame = cfg.nodes[node].frame;
        let left = values.of(&cfg.frames, frame, Term::Value(condition.left), budget)?;
        let right = values.of(&cfg.frames, frame, condition.right, budget)?;
        if let (Some(left), Some(right)) = (left, right) {
            evaluated.push(Evaluated { node, condition, left, right });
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

    let threads = evaluated.iter().map(|branch| branch.left.len().max(branch.right.len())).max().unwrap_or(1);
    budget.spend(threads * evaluated.len() / 32)?;
    let mut cases = BTreeSet::<Case>::new();
    for thread in 0..threads {
        let mut case = Case::new();
        for branch in &evaluated {
            let sample = Sample { left: entry(&branch.left, thread), right: entry(&branch.right, thread) };
            case.push((branch.node, successor_taken(branch.condition, sample)));
        }
        cases.insert(case);
    }
    // Groups are taken to be independent, so each multiplies the cases.
    for group in groups {
        let of_group = group.cases();
        budget.spend(cases.len() * of_group.len() * branches.len())?;
        let mut combined = BTreeSet::new();
        for case in &cases {
            for more in &of_group {
                combined.insert([case.as_slice(), more].concat());
            }
        }
        cases = combined;
    }
    Ok(Some(cases.into_iter().map(Choices::from_iter).collect()))
}
