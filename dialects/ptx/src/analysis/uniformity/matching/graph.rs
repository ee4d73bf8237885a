//! The control flow graph on which barriers are matched: one kernel, with the calls that lead to barriers inlined.
//!
//! It keeps only branches, barriers and loop headers, and marks where other side effects are. [`inline`](super::inline)
//! builds it.

use isogloss_ir::Value;
use isogloss_passes::analysis::Fact;
use rustc_hash::FxHashSet;

use super::counts::TripCount;
use super::evaluate::{Frame, FrameId};
use super::{Budget, Inputs, OutOfBudget};
use crate::analysis::integers::Condition;
use crate::isa;
use crate::ops::{Call, Instruction};

/// The position of a [`Node`] in [`InlinedCfg::nodes`].
pub(super) type NodeId = usize;

/// The node at which threads exit. All early exits lead straight to it.
pub(super) const EXIT: NodeId = 0;

pub(super) struct Node<'a> {
    pub(super) kind: Kind<'a>,
    pub(super) successors: Vec<NodeId>,
    pub(super) frame: FrameId,
    pub(super) continuation: Continuation,
}

pub(super) enum Kind<'a> {
    /// The start of a block, or the place after an op.
    Point,
    /// The start of a loop header, with the loop's trip count if that is known.
    Header(Option<TripCount<'a>>),
    /// A run of ops whose effects other threads can see.
    SideEffects,
    Barrier(Barrier<'a>),
    Branch(Branch<'a>),
}

/// What a thread can still do from a node on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Continuation {
    /// It only exits, so no barrier waits for it.
    Exit,
    /// It has side effects or may loop, but reaches no barrier.
    SideEffects,
    /// It may reach a barrier.
    Barrier,
}

pub(super) struct Barrier<'a> {
    pub(super) op: Instruction<'a>,
    /// `None` if it is not a constant.
    pub(super) number: Option<i64>,
    /// Whether threads may give different numbers.
    pub(super) has_divergent_number: bool,
    /// Whether it is an `.aligned` barrier of the cluster, which all threads of a warp must run together.
    pub(super) needs_whole_warps: bool,
}

/// A branch or a guard.
pub(super) struct Branch<'a> {
    /// The predicate or index that selects the successor.
    pub(super) selector: Option<Value<'a>>,
    /// For a branch on a predicate, the condition under which it takes its first successor.
    pub(super) condition: Option<Condition<'a>>,
    /// The fact of its direction, if that is divergent.
    pub(super) divergence: Option<Fact>,
    /// The node at which its paths reconverge.
    pub(super) join: Option<NodeId>,
    /// Its loop depth, counting the loops around inlined calls. `None` if control flow is irreducible.
    pub(super) depth: Option<usize>,
    /// Set if it tests the counter of a loop.
    pub(super) loop_test: Option<LoopTest>,
    pub(super) dispatch: Option<Dispatch>,
}

/// The branch that ends a counted loop.
#[derive(Clone, Copy)]
pub(super) struct LoopTest {
    pub(super) header: NodeId,
    /// The position of the successor that stays in the loop.
    pub(super) continue_successor: usize,
}

/// The `switch` of a worker loop, which waits at a barrier, reads a command from shared memory, and runs it.
///
/// Warp-specialised kernels use such a loop to let one group of warps work for another. Each warp may read its own
/// slot, so the branch is divergent. The check assumes that the commanding group sends commands that fit its own
/// barriers, and tells all workers to leave the loop at once.
pub(super) struct Dispatch {
    pub(super) header: NodeId,
    /// For each successor, whether it is in the loop.
    pub(super) stays: Vec<bool>,
}

pub(super) struct InlinedCfg<'s, 'a> {
    pub(super) inputs: Inputs<'s, 'a>,
    pub(super) nodes: Vec<Node<'a>>,
    /// The inlined calls. The first is the root, and each comes after its caller.
    pub(super) frames: Vec<Frame<'a>>,
    pub(super) start: NodeId,
}

impl Barrier<'_> {
    /// Whether a thread here and one at `other` can complete the same barrier.
    pub(super) fn matches(&self, other: &Self) -> bool {
        // Reductions match only with the same operator, and a cluster's `arrive` does not match its `wait`.
        let purpose = |op: Instruction<'_>| match op.barrier() {
            Some(isa::Barrier::Reduce) => {
                ["popc", "and", "or"].into_iter().find(|&operator| op.modifiers().has(operator))
            }
            Some(_) => None,
            None => op.modifiers().has("wait").then_some("wait"),
        };
        // A number that is not a constant is assumed to match. If it is divergent, that is reported separately.
        purpose(self.op) == purpose(other.op) && self.number.zip(other.number).is_none_or(|(own, other)| own == other)
    }
}

impl<'s, 'a> InlinedCfg<'s, 'a> {
    pub(super) fn barrier(&self, node: NodeId) -> Option<&Barrier<'a>> {
        match &self.nodes[node].kind {
            Kind::Barrier(barrier) => Some(barrier),
            _ => None,
        }
    }

    pub(super) fn branch(&self, node: NodeId) -> Option<&Branch<'a>> {
        match &self.nodes[node].kind {
            Kind::Branch(branch) => Some(branch),
            _ => None,
        }
    }

    /// The branch at `node`, if it is divergent and a barrier can follow it.
    pub(super) fn divergent_branch(&self, node: NodeId) -> Option<&Branch<'a>> {
        self.branch(node)
            .filter(|branch| branch.divergence.is_some() && self.nodes[node].continuation == Continuation::Barrier)
    }

    /// The nodes that are reachable from `node` without passing `end`, and from which a barrier is reachable.
    pub(super) fn region(
        &self,
        node: NodeId,
        end: Option<NodeId>,
        budget: &mut Budget,
    ) -> Result<Vec<NodeId>, OutOfBudget> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = self.nodes[node].successors.clone();
        while let Some(node) = pending.pop() {
            if Some(node) != end && self.nodes[node].continuation == Continuation::Barrier && seen.insert(node) {
                budget.spend(1)?;
                found.push(node);
                pending.extend(&self.nodes[node].successors);
            }
        }
        Ok(found)
    }

    /// The calls that lead to `inner` but not to `outer`, from the inside out.
    pub(super) fn calls_between(&self, mut inner: FrameId, mut outer: FrameId) -> Vec<Call<'a>> {
        let mut calls = Vec::new();
        // Walk both up to their common ancestor. The later frame cannot be an ancestor of the other, so it moves first.
        while inner != outer
            && let Some((caller, call)) = self.frames[inner.max(outer)].caller
        {
            if inner > outer {
                calls.push(call);
                inner = caller;
            } else {
                outer = caller;
            }
        }
        calls
    }
}
