//! The ways that a thread can take through a kernel, with the calls that lead to barriers inlined.

use isogloss_ir::Value;
use isogloss_passes::analysis::Fact;
use rustc_hash::FxHashSet;

use super::counts::Trips;
use super::values::{Frame, FrameId};
use super::{Budget, OutOfSteps, Subject};
use crate::analysis::numbers::Condition;
use crate::isa;
use crate::ops::{Call, Instruction};

/// The position of a [`Node`] in [`Flow::nodes`].
pub(super) type NodeId = usize;

/// The node at which threads end.
pub(super) const END: NodeId = 0;

pub(super) struct Node<'a> {
    pub(super) kind: Kind<'a>,
    pub(super) successors: Vec<NodeId>,
    pub(super) frame: FrameId,
    pub(super) prospect: Prospect,
}

pub(super) enum Kind<'a> {
    /// The start of a block, or the place after an op.
    Point,
    /// The start of a loop's header, with how often the loop goes round, if that is known.
    Header(Option<Trips<'a>>),
    /// Ops that other threads can see.
    Work,
    Barrier(Barrier<'a>),
    Branch(Branch<'a>),
}

/// What lies ahead of a thread at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Prospect {
    /// It only ends, so no barrier waits for it.
    End,
    /// It has more to do, but comes to no barrier.
    Work,
    /// It may come to a barrier.
    Barrier,
}

pub(super) struct Barrier<'a> {
    pub(super) op: Instruction<'a>,
    /// `None` if it is not a constant.
    pub(super) number: Option<i64>,
    /// Whether threads may give different numbers.
    pub(super) is_misnumbered: bool,
    /// Whether it is an `.aligned` barrier of the cluster, which all threads of a warp must run together.
    pub(super) needs_whole_warps: bool,
}

/// A branch or a guard.
pub(super) struct Branch<'a> {
    /// The predicate or index that it goes by.
    pub(super) selector: Option<Value<'a>>,
    /// If it has a predicate, when it goes to its first successor.
    pub(super) condition: Option<Condition<'a>>,
    /// That threads go different ways, if they may.
    pub(super) divergence: Option<Fact>,
    /// Where its ways meet again.
    pub(super) join: Option<NodeId>,
    /// How many loops are around it, also in callers; `None` if a cycle that is no loop may be.
    pub(super) depth: Option<usize>,
    /// For the test of a loop's counter: the header, and the position of the successor that stays in the loop.
    pub(super) counts: Option<(NodeId, usize)>,
    pub(super) dispatch: Option<Dispatch>,
}

/// A branch in a loop that waits at a barrier, reads a command from shared memory, and then does what that says.
///
/// This is how a group of warps works for another. Each warp may have a slot of its own for the command, so the branch is
/// divergent. But the other group gives commands that fit what it does itself, and tells all to leave the loop at once.
pub(super) struct Dispatch {
    pub(super) header: NodeId,
    /// For each successor, whether it is in the loop.
    pub(super) stays: Vec<bool>,
}

pub(super) struct Flow<'s, 'a> {
    pub(super) subject: Subject<'s, 'a>,
    pub(super) nodes: Vec<Node<'a>>,
    pub(super) frames: Vec<Frame<'a>>,
    pub(super) start: NodeId,
}

impl Barrier<'_> {
    /// Whether a thread here and one at `other` can complete the same barrier.
    pub(super) fn matches(&self, other: &Self) -> bool {
        let purpose = |op: Instruction<'_>| match op.barrier() {
            Some(isa::Barrier::Reduce) => ["popc", "and", "or"].into_iter().find(|&it| op.modifiers().has(it)),
            Some(_) => None,
            None => op.modifiers().has("wait").then_some("wait"),
        };
        purpose(self.op) == purpose(other.op) && self.number.zip(other.number).is_none_or(|(own, other)| own == other)
    }
}

impl<'s, 'a> Flow<'s, 'a> {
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

    /// The branch at `node`, if threads may part there and may then come to a barrier.
    pub(super) fn divergent_branch(&self, node: NodeId) -> Option<&Branch<'a>> {
        self.branch(node).filter(|branch| branch.divergence.is_some() && self.nodes[node].prospect == Prospect::Barrier)
    }

    /// The nodes that can follow `node` before `end`, as far as they may lead to a barrier.
    pub(super) fn region(
        &self,
        node: NodeId,
        end: Option<NodeId>,
        budget: &mut Budget,
    ) -> Result<Vec<NodeId>, OutOfSteps> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = self.nodes[node].successors.clone();
        while let Some(node) = pending.pop() {
            if Some(node) != end && self.nodes[node].prospect == Prospect::Barrier && seen.insert(node) {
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
        // A frame comes after that of its caller.
        while let Some((caller, call)) = self.frames[inner.max(outer)].caller.filter(|_| inner != outer) {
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
