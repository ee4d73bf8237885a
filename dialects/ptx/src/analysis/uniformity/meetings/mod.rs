//! Whether threads that go different ways still meet, at barriers that need not be the same instruction.
//!
//! From sm_70 on, `barrier.sync` without `.aligned` completes once every thread has come to *some* barrier of that number.
//! So the ways out of a divergent branch must pass the same sequence of barriers before they join again.
//!
//! Each kernel is expanded into a [`Flow`], with the calls that lead to barriers inlined. For each divergent branch,
//! [`pairing`] runs a thread along each way, side by side, and [`counts`] compares how often their loops go round. A branch
//! that fails is given a second chance together with the branches that follow it, since the threads that skip a barrier
//! at one may meet it at the next; see [`cases`].
//!
//! Whether two loops on data go round equally often cannot be decided in general. They are taken to, unless they can be
//! shown not to.

mod cases;
mod counts;
mod expand;
mod flow;
mod pairing;
mod values;

use flow::{Flow, Kind, NodeId};
use isogloss_ir::{OpId, immediate_dominators};
use isogloss_passes::analysis::Fact;
use pairing::{Mismatch, Pairing};
use rustc_hash::{FxHashMap, FxHashSet};
use values::Values;

use super::build::{Facts, Program};
use super::trails::Trails;
use super::{Cause, CauseKind, Finding, Scope};
use crate::analysis::pointers::InstanceId;

/// The work for one kernel is at most this many steps for each op of the module, and for a few thousand more. A tree of
/// calls can be exponentially larger than its code, and two threads have quadratically many places to be.
const STEPS_PER_OP: usize = 64;
const FREE_OPS: usize = 8000;

/// The steps that are left for one kernel.
struct Budget(usize);

/// That a [`Budget`] has run out.
struct OutOfSteps;

impl Budget {
    fn spend(&mut self, steps: usize) -> Result<(), OutOfSteps> {
        self.0 = self.0.checked_sub(steps).ok_or(OutOfSteps)?;
        Ok(())
    }
}

/// What is needed to check the barriers of one scope.
#[derive(Clone, Copy)]
struct Subject<'s, 'a> {
    program: &'s Program<'s, 'a>,
    facts: &'s Facts<'a>,
    scope: Scope,
    /// What the threads of the scope may disagree on, and what those of one block may.
    divergent: &'s Trails,
    in_block: &'s Trails,
}

/// The barriers of one scope that some threads do not meet in any form.
#[derive(Default)]
pub(super) struct Meetings {
    unmet: FxHashMap<(InstanceId, OpId), Finding>,
    /// The barriers for which threads may give different numbers.
    misnumbered: FxHashSet<(InstanceId, OpId)>,
    /// The instances that are not known to be run in a way that was checked, with the step that says why, if there is one.
    unchecked: FxHashMap<InstanceId, Option<Cause>>,
}

impl Meetings {
    pub(super) fn new<'a>(
        program: &Program<'_, 'a>,
        facts: &Facts<'a>,
        scope: Scope,
        divergent: &Trails,
        in_block: &Trails,
    ) -> Self {
        let subject = Subject { program, facts, scope, divergent, in_block };
        let roots = program.order.iter().filter(|&&it| program.pointers.instances[it].root == it);
        let module_size: usize = roots.map(|&root| program.pointers.instances[root].numbers.size()).sum();
        let mut meetings = Self::default();
        let mut is_called = vec![false; program.order.len()];
        for &instance in program.order.iter().rev().filter(|&&instance| program.endings[instance].may_wait) {
            // Recursive and indirect calls are not inlined, so what they run is checked on its own.
            let has_other_calls = program.is_recursive(instance) || program.has_indirect_callers(instance);
            if has_other_calls && divergent.contains(facts.instances[instance].entry.skipped) {
                meetings.unchecked.insert(instance, None);
            } else if has_other_calls || !is_called[instance] {
                let mut budget = Budget(STEPS_PER_OP * (module_size + FREE_OPS));
                if meetings.check(subject, instance, &mut budget).is_err() {
                    meetings
                        .unchecked
                        .insert(instance, Some(Cause::new(*program.function(instance), CauseKind::Limit)));
                }
            }
            for (_, callee) in program.calls_in(instance) {
                is_called[callee] = true;
                if let Some(&why) = meetings.unchecked.get(&instance) {
                    meetings.unchecked.entry(callee).or_insert(why);
                }
            }
        }
        meetings
    }

    /// Why `barrier` in `instance` is not met, if it is not. `fact` is that some threads skip it.
    pub(super) fn finding(&self, instance: InstanceId, barrier: OpId, fact: Fact) -> Option<Finding> {
        if let Some(finding) = self.unmet.get(&(instance, barrier)) {
            return Some(finding.clone());
        }
        if self.misnumbered.contains(&(instance, barrier)) {
            return Some(Finding::new(fact));
        }
        self.unchecked
            .get(&instance)
            .map(|why| Finding { first_steps: why.iter().copied().collect(), ..Finding::new(fact) })
    }

    /// Checks all that `root` runs.
    fn check(&mut self, subject: Subject<'_, '_>, root: InstanceId, budget: &mut Budget) -> Result<(), OutOfSteps> {
        let flow = Flow::new(subject, root, budget)?;
        for node in &flow.nodes {
            if let Kind::Barrier(barrier) = &node.kind
                && barrier.is_misnumbered
            {
                self.misnumbered.insert((flow.frames[node.frame].instance, barrier.op.id()));
            }
        }
        // In this order, each node comes after those that dominate it.
        let dominators =
            immediate_dominators(flow.nodes.len(), flow.start, |node| flow.nodes[node].successors.iter().copied());
        let dominators: Vec<(NodeId, NodeId)> = dominators.collect();
        let mut values = Values::by_thread(subject, root);
        let mut mismatches = FxHashMap::default();
        // The nodes that only some threads come to, on account of a branch that has been checked.
        let mut in_some_way = FxHashSet::default();
        for &(node, _) in &dominators {
            let Some(branch) = flow.divergent_branch(node) else { continue };
            let is_dispatch = branch.dispatch.is_some() && in_some_way.contains(&node);
            let mut pairing = Pairing::new(&flow, node, budget);
            let mismatch = if is_dispatch { pairing.compare_commands()? } else { pairing.compare_ways()? };
            if !is_dispatch {
                // These two faults get no second chance, which would look only at the order of barriers.
                if mismatch.is_empty() {
                    self.blame(&flow, node, &counts::compare(&flow, node, budget)?, None);
                }
                let region = flow.region(node, branch.join, budget)?;
                let needs_whole_warps = |node: &&NodeId| flow.barrier(**node).is_some_and(|it| it.needs_whole_warps);
                let aligned: Mismatch =
                    region.iter().filter(needs_whole_warps).map(|&barrier| (barrier, None)).collect();
                if !aligned.is_empty() && values.may_split_warp(&flow, node, budget)? {
                    self.blame(&flow, node, &aligned, None);
                }
                in_some_way.extend(region);
            }
            if !mismatch.is_empty() {
                mismatches.insert(node, mismatch);
            }
        }

        let parents: FxHashMap<NodeId, NodeId> = dominators.iter().copied().collect();
        for &(node, _) in &dominators {
            if !mismatches.contains_key(&node) {
                continue;
            }
            // Without the steps for a second chance, the first verdict stands.
            match cases::made_up_for(&flow, node, &mismatches, &parents, &mut values, budget) {
                Ok(Some(branches)) => branches.iter().for_each(|branch| _ = mismatches.remove(branch)),
                Ok(None) => self.blame(&flow, node, &mismatches[&node], None),
                Err(OutOfSteps) => {
                    let limit = Cause::new(*subject.program.function(root), CauseKind::Limit);
                    self.blame(&flow, node, &mismatches[&node], Some(limit));
                }
            }
        }
        Ok(())
    }

    fn blame(&mut self, flow: &Flow<'_, '_>, branch: NodeId, mismatch: &Mismatch, limit: Option<Cause>) {
        let Some(fact) = flow.divergent_branch(branch).and_then(|branch| branch.divergence) else { return };
        for (&node, &other) in mismatch {
            let Some(barrier) = flow.barrier(node) else { continue };
            let frame = flow.nodes[node].frame;
            let calls = flow.calls_between(frame, flow.nodes[branch].frame);
            let finding = self.unmet.entry((flow.frames[frame].instance, barrier.op.id())).or_insert_with(|| {
                let other = other.and_then(|other| flow.barrier(other));
                let mut first_steps: Vec<Cause> = limit.into_iter().collect();
                first_steps.extend(other.map(|other| Cause::new(*other.op, CauseKind::OtherBarrier)));
                first_steps.extend(calls.iter().map(|call| Cause::new(**call, CauseKind::Call)));
                Finding { first_steps, fact, calls: Vec::new() }
            });
            finding.calls.extend(calls.last().map(|call| call.id()));
        }
    }
}
