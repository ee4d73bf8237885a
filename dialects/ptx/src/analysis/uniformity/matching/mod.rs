//! Barrier matching: whether threads that diverge still synchronise, at barriers that need not be the same instruction.
//!
//! From sm_70 on, `barrier.sync` without `.aligned` completes once every thread has reached *some* barrier of that
//! number. Warp-specialised kernels rely on this. So a barrier under a divergent branch is correct if all paths from
//! the branch pass the same sequence of barriers before they reconverge. Aiken and Gay pose the problem in "Barrier
//! Inference" (1998).
//!
//! [`inline`] turns each kernel into one [`InlinedCfg`], with the calls that lead to barriers inlined. Each divergent
//! branch in it is then checked up to its *join*, the node where its paths reconverge:
//!
//! 1. [`product`] runs two threads down different successors in lockstep, and finds the barriers at which one gets
//!    stuck.
//! 2. That ignores trip counts, so [`counts`] compares the numbers of barriers where loops have known counters.
//! 3. A branch that fails step 1 is tried again together with the branches after it, since the threads that skip a
//!    barrier at one may reach its partner at the next. See [`cases`].
//!
//! Whether two data-dependent loops run equally often is undecidable. They are assumed to, unless step 2 shows
//! otherwise, so the check can miss such a fault. It also assumes that a barrier number which is uniform but unknown
//! matches any other, and that a [dispatch](graph::Dispatch) loop is sent the right commands.
//!
//! A function that is inlined nowhere is checked as a kernel is. All steps draw on one [`Budget`] for each kernel,
//! which is linear in the size of the module. If it runs out, the kernel's divergent barriers are reported, with a note
//! that a limit was reached.

mod cases;
mod counts;
mod evaluate;
mod graph;
mod inline;
mod product;

use evaluate::Evaluator;
use graph::{InlinedCfg, Kind, NodeId};
use isogloss_ir::{OpId, immediate_dominators};
use isogloss_passes::analysis::Fact;
use product::{Lockstep, Mismatch};
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::{Facts, Program};
use super::explanations::DivergentFacts;
use super::{Cause, CauseKind, Finding, Scope};
use crate::analysis::pointers::InstanceId;

/// The work for one kernel is at most this many steps for each op of the module, and for a few thousand more. A tree of
/// calls can be exponentially larger than its code, and two threads have quadratically many places to be.
const STEPS_PER_OP: usize = 64;
const FREE_OPS: usize = 8000;

/// The steps that are left for one kernel.
struct Budget(usize);

/// The error of a step that finds its [`Budget`] used up.
struct OutOfBudget;

impl Budget {
    fn spend(&mut self, steps: usize) -> Result<(), OutOfBudget> {
        self.0 = self.0.checked_sub(steps).ok_or(OutOfBudget)?;
        Ok(())
    }
}

/// The results of the earlier analyses, for the scope whose barriers are matched.
#[derive(Clone, Copy)]
struct Inputs<'s, 'a> {
    program: &'s Program<'s, 'a>,
    facts: &'s Facts<'a>,
    scope: Scope,
    /// The facts that are divergent in `scope`.
    divergent: &'s DivergentFacts,
    /// The facts that are divergent within one thread block.
    in_block: &'s DivergentFacts,
}

/// The result of matching the barriers of one scope.
#[derive(Default)]
pub(super) struct BarrierMatching {
    /// The barriers that some threads pass with no partner in the others.
    unmatched: FxHashMap<(InstanceId, OpId), Finding>,
    /// The barriers for which threads may give different numbers.
    divergent_numbers: FxHashSet<(InstanceId, OpId)>,
    /// The instances whose barriers could not be matched, each with the step that explains why, if there is one.
    unchecked: FxHashMap<InstanceId, Option<Cause>>,
}

impl BarrierMatching {
    pub(super) fn new<'a>(
        program: &Program<'_, 'a>,
        facts: &Facts<'a>,
        scope: Scope,
        divergent: &DivergentFacts,
        in_block: &DivergentFacts,
    ) -> Self {
        let inputs = Inputs { program, facts, scope, divergent, in_block };
        let roots = program.order.iter().filter(|&&id| program.pointers.instances[id].root == id);
        let module_size: usize = roots.map(|&root| program.pointers.instances[root].info.size()).sum();
        let mut matching = Self::default();
        let mut is_called = vec![false; program.order.len()];
        // Callers come first. A function that they call is inlined and checked with them, and needs no check of its
        // own.
        for &instance in program.order.iter().rev().filter(|&&instance| program.exits[instance].may_reach_barrier) {
            // Recursive and indirect calls are not inlined, so what they run is checked on its own.
            let has_other_calls = program.is_recursive(instance) || program.has_indirect_callers(instance);
            if has_other_calls && divergent.contains(facts.instances[instance].entry.skipped) {
                matching.unchecked.insert(instance, None);
            } else if has_other_calls || !is_called[instance] {
                let mut budget = Budget(STEPS_PER_OP * (module_size + FREE_OPS));
                if matching.check(inputs, instance, &mut budget).is_err() {
                    let limit = Cause::new(*program.function(instance), CauseKind::Limit);
                    matching.unchecked.insert(instance, Some(limit));
                }
            }
            for (_, callee) in program.calls_in(instance) {
                is_called[callee] = true;
                if let Some(&why) = matching.unchecked.get(&instance) {
                    matching.unchecked.entry(callee).or_insert(why);
                }
            }
        }
        matching
    }

    /// The finding for `barrier` in `instance`, or `None` if it is matched. `fact` is the fact that some threads skip
    /// it.
    pub(super) fn finding(&self, instance: InstanceId, barrier: OpId, fact: Fact) -> Option<Finding> {
        if let Some(finding) = self.unmatched.get(&(instance, barrier)) {
            return Some(finding.clone());
        }
        if self.divergent_numbers.contains(&(instance, barrier)) {
            return Some(Finding::new(fact));
        }
        self.unchecked
            .get(&instance)
            .map(|why| Finding { first_steps: why.iter().copied().collect(), ..Finding::new(fact) })
    }

    /// Matches the barriers of `root` and of all that it calls.
    fn check(&mut self, inputs: Inputs<'_, '_>, root: InstanceId, budget: &mut Budget) -> Result<(), OutOfBudget> {
        let cfg = InlinedCfg::new(inputs, root, budget)?;
        for node in &cfg.nodes {
            if let Kind::Barrier(barrier) = &node.kind
                && barrier.has_divergent_number
            {
                self.divergent_numbers.insert((cfg.frames[node.frame].instance, barrier.op.id()));
            }
        }
        let mut order = Vec::new();
        let mut dominators = FxHashMap::default();
        for (node, dominator) in
            immediate_dominators(cfg.nodes.len(), cfg.start, |node| cfg.nodes[node].successors.iter().copied())
        {
            order.push(node);
            dominators.insert(node, dominator);
        }
        let mut values = Evaluator::by_thread(inputs, root);
        let mut mismatches = self.check_branches(&cfg, &order, &mut values, budget)?;

        for &node in &order {
            if !mismatches.contains_key(&node) {
                continue;
            }
            match cases::find_matching_run(&cfg, node, &mismatches, &dominators, &mut values, budget) {
                Ok(Some(branches)) => {
                    for branch in branches {
                        mismatches.remove(&branch);
                    }
                }
                Ok(None) => self.report(&cfg, node, &mismatches[&node], None),
                // The mismatch stands, with a note that a later branch might have made up for it.
                Err(OutOfBudget) => {
                    let limit = Cause::new(*inputs.program.function(root), CauseKind::Limit);
                    self.report(&cfg, node, &mismatches[&node], Some(limit));
                }
            }
        }
        Ok(())
    }

    /// Checks each divergent branch by itself. In `order`, each node comes after those that dominate it.
    ///
    /// Faults in the sequence of barriers are returned by their branch, as a later branch may make up for them.
    /// Different trip counts and split warps are reported at once, because [`cases`] would not see them.
    fn check_branches<'a>(
        &mut self,
        cfg: &InlinedCfg<'_, 'a>,
        order: &[NodeId],
        values: &mut Evaluator<'_, 'a>,
        budget: &mut Budget,
    ) -> Result<FxHashMap<NodeId, Mismatch>, OutOfBudget> {
        let mut mismatches = FxHashMap::default();
        // The nodes between a divergent branch that has been checked and its join.
        let mut under_divergence = FxHashSet::default();
        for &node in order {
            let Some(branch) = cfg.divergent_branch(node) else { continue };
            // A dispatch loop serves other warps, so only part of the block can be running it.
            let is_dispatch = branch.dispatch.is_some() && under_divergence.contains(&node);
            let mut lockstep = Lockstep::new(cfg, node, budget);
            let mismatch = if is_dispatch { lockstep.compare_commands()? } else { lockstep.compare_successors()? };
            if !is_dispatch {
                if mismatch.is_empty() {
                    self.report(cfg, node, &counts::compare(cfg, node, budget)?, None);
                }
                let region = cfg.region(node, branch.join, budget)?;
                let mut aligned = Mismatch::new();
                for &inner in &region {
                    if cfg.barrier(inner).is_some_and(|barrier| barrier.needs_whole_warps) {
                        aligned.insert(inner, None);
                    }
                }
                if !aligned.is_empty() && values.may_split_warp(cfg, node, budget)? {
                    self.report(cfg, node, &aligned, None);
                }
                under_divergence.extend(region);
            }
            if !mismatch.is_empty() {
                mismatches.insert(node, mismatch);
            }
        }
        Ok(mismatches)
    }

    /// Records a finding for each barrier of `mismatch`, with `branch` as its cause. A barrier keeps its first
    /// explanation.
    fn report(&mut self, cfg: &InlinedCfg<'_, '_>, branch: NodeId, mismatch: &Mismatch, limit: Option<Cause>) {
        let Some(fact) = cfg.divergent_branch(branch).and_then(|branch| branch.divergence) else { return };
        for (&node, &other) in mismatch {
            let Some(barrier) = cfg.barrier(node) else { continue };
            let frame = cfg.nodes[node].frame;
            let calls = cfg.calls_between(frame, cfg.nodes[branch].frame);
            let finding = self.unmatched.entry((cfg.frames[frame].instance, barrier.op.id())).or_insert_with(|| {
                let other = other.and_then(|other| cfg.barrier(other));
                let mut first_steps: Vec<Cause> = limit.into_iter().collect();
                first_steps.extend(other.map(|other| Cause::new(*other.op, CauseKind::OtherBarrier)));
                first_steps.extend(calls.iter().map(|call| Cause::new(**call, CauseKind::Call)));
                Finding { first_steps, fact, calls: Vec::new() }
            });
            finding.calls.extend(calls.last().map(|call| call.id()));
        }
    }
}
