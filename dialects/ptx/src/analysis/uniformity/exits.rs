//! Finds early exits: the places from which a thread does nothing more than exit.
//!
//! A barrier does not wait for threads that have exited, so `if (i >= n) return; __syncthreads();` is not reported. A
//! thread that branches to an early exit drops out, and the others still count as converged.
//!
//! A block is an early exit if it has no [effect](Effect) and all its successors are early exits, or if it is sure to
//! abort the kernel before any barrier. One without successors must end the thread, and a loop is no early exit, as a
//! thread might stay in it. Two passes go over the call graph. The first, callees first, finds the effect of each call.
//! The second, callers first, finds whether returning from a function ends the thread: it does in a kernel, and in a
//! function whose every call is the last effect before an early exit. Both are linear in the size of the instances.
//! [`correlated`](super::correlated) adds the exits that depend on an earlier test.

use isogloss_ir::{Block, BlockId, Op, OpId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::Program;
use super::correlated::CorrelatedTests;
use crate::analysis::access::Access;
use crate::analysis::barriers::is_block_wide;
use crate::analysis::callees::Targets;
use crate::analysis::integers::{Condition, FunctionInfo};
use crate::analysis::pointers::InstanceId;
use crate::isa::Impact;
use crate::ops::{Call, CondBra, Exit, Guard, Instruction, Ret};

/// What a failed `assert` calls. It aborts the kernel, though compilers do not say so.
const FAILED_ASSERTION: &str = "__assertfail";

/// What an op does that matters to other threads. Loads, and stores to the thread's own stack, have no effect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// Other threads may see what it does.
    Visible,
    /// It aborts the kernel.
    Abort,
    /// It is a block-wide barrier, or may lead to one.
    Barrier,
}

/// The effects and the early exits of one instance of a function.
#[derive(Default)]
pub(super) struct EarlyExits {
    /// The ops of each block that have an effect, in order.
    pub(super) effects: FxHashMap<BlockId, Vec<(OpId, Effect)>>,
    /// The blocks that are early exits.
    pub(super) blocks: FxHashSet<BlockId>,
    /// Further edges along which a thread only exits, because a later branch tests the same condition. Each is a block
    /// and the position of a successor.
    pub(super) edges: FxHashSet<(BlockId, usize)>,
    /// The guarded ops after which a thread only exits if it fails the guard.
    pub(super) guards: FxHashSet<OpId>,
    /// Whether a call of the instance may reach a block-wide barrier.
    pub(super) may_reach_barrier: bool,
    /// Whether every call of the instance aborts the kernel.
    always_aborts: bool,
    /// Whether a return ends the thread.
    return_ends_thread: bool,
}

/// The guard of an instruction or a call.
pub(super) fn guard_of(op: Op<'_>) -> Option<Guard<'_>> {
    op.cast::<Instruction>().and_then(Instruction::guard).or_else(|| op.cast::<Call>()?.guard())
}

/// The condition under which `branch` goes to its successor at `position`.
pub(super) fn condition_for(branch: CondBra<'_>, position: usize) -> Condition<'_> {
    Condition::of(branch.predicate(), branch.negated() == (position == 1))
}

/// Finds the early exits of all instances. It does not read `program.exits`.
pub(super) fn find(program: &Program<'_, '_>) -> Vec<EarlyExits> {
    // A recursive call is visited before its callee, and must be assumed to reach a barrier.
    let mut all: Vec<EarlyExits> =
        program.order.iter().map(|_| EarlyExits { may_reach_barrier: true, ..EarlyExits::default() }).collect();
    for &instance in &program.order {
        all[instance] = EarlyExits::with_effects(program, instance, &all);
    }
    // For each instance, whether all its calls so far are the last effect of their thread. `None` before the first
    // call.
    let mut are_calls_last: Vec<Option<bool>> = vec![None; all.len()];
    for &instance in program.order.iter().rev() {
        let are_calls_known = !program.is_recursive(instance) && !program.has_indirect_callers(instance);
        let exits = &mut all[instance];
        exits.return_ends_thread =
            program.function(instance).kernel() || are_calls_known && are_calls_last[instance] == Some(true);
        exits.add_early_exits(program.pointers.instances[instance].info);
        for (call, callee) in program.calls_in(instance) {
            *are_calls_last[callee].get_or_insert(true) &= exits.is_last_effect(*call);
        }
    }
    all
}

fn effect_of_call<'a>(
    program: &Program<'_, 'a>,
    caller: InstanceId,
    call: Call<'a>,
    all: &[EarlyExits],
) -> Option<Effect> {
    if call.guard().is_none() && call.callee().is_some_and(|callee| callee.root() == FAILED_ASSERTION) {
        return Some(Effect::Abort);
    }
    match program.callee(caller, call).map(|callee| &all[callee]) {
        Some(callee) if callee.always_aborts => call.guard().is_none().then_some(Effect::Abort),
        Some(callee) if callee.may_reach_barrier => Some(Effect::Barrier),
        Some(callee) => (!callee.effects.is_empty()).then_some(Effect::Visible),
        None => match program.callees.targets(call) {
            // An external function is assumed to hold no barrier. An indirect call may reach one.
            Targets::Listed(functions) if functions.is_empty() => Some(Effect::Visible),
            _ => Some(Effect::Barrier),
        },
    }
}

fn effect_of<'a>(program: &Program<'_, 'a>, instance: InstanceId, op: Op<'a>, all: &[EarlyExits]) -> Option<Effect> {
    if let Some(call) = op.cast::<Call>() {
        return effect_of_call(program, instance, call, all);
    }
    let Some(op) = op.cast::<Instruction>() else {
        return (!op.name().as_str().starts_with("ptx.") && !op.is_effect_free()).then_some(Effect::Visible);
    };
    let is_unseen = |access: Access<'a>| !access.is_store || program.pointers.is_private(instance, &access);
    if op.facts().impact != Impact::Writes || Access::of(op).is_some_and(is_unseen) {
        None
    } else if is_block_wide(op) {
        Some(Effect::Barrier)
    } else if op.ends_thread() {
        op.guard().is_none().then_some(Effect::Abort)
    } else {
        Some(Effect::Visible)
    }
}

/// The blocks from which every path reaches one of `starts`, passing only blocks for which `can_pass` holds.
///
/// It works backwards, and adds a block once all its successors are added. So no cycle is added, as a thread might stay
/// in it.
fn leading_only_to<'a>(starts: Vec<Block<'a>>, can_pass: impl Fn(Block<'a>) -> bool) -> FxHashSet<BlockId> {
    let mut found = FxHashSet::default();
    let mut successors_left: FxHashMap<BlockId, usize> = FxHashMap::default();
    let mut pending = starts;
    while let Some(block) = pending.pop() {
        if !found.insert(block.id()) {
            continue;
        }
        for predecessor in block.predecessors() {
            let left = successors_left.entry(predecessor.id()).or_insert_with(|| predecessor.successors().len());
            *left -= 1;
            if *left == 0 && can_pass(predecessor) {
                pending.push(predecessor);
            }
        }
    }
    found
}

impl EarlyExits {
    /// The first pass: finds the effects of the ops of `instance`, and the blocks that are sure to abort.
    fn with_effects(program: &Program<'_, '_>, instance: InstanceId, all: &[EarlyExits]) -> Self {
        let blocks = &program.pointers.instances[instance].info.blocks;
        let mut exits = Self::default();
        for block in blocks {
            for op in block.ops() {
                if let Some(effect) = effect_of(program, instance, op, all) {
                    exits.effects.entry(block.id()).or_default().push((op.id(), effect));
                }
            }
        }
        let has = |block: Block<'_>, wanted| exits.effects_in(block).iter().any(|&(_, effect)| effect == wanted);
        let waiting: FxHashSet<BlockId> =
            blocks.iter().filter(|&&block| has(block, Effect::Barrier)).map(|block| block.id()).collect();
        let aborting =
            blocks.iter().copied().filter(|&block| has(block, Effect::Abort) && !waiting.contains(&block.id()));
        exits.blocks = leading_only_to(aborting.collect(), |block| !waiting.contains(&block.id()));
        exits.may_reach_barrier = !waiting.is_empty();
        exits.always_aborts = exits.blocks.contains(&blocks[0].id());
        exits
    }

    pub(super) fn effects_in(&self, block: Block<'_>) -> &[(OpId, Effect)] {
        self.effects.get(&block.id()).map_or(&[], Vec::as_slice)
    }

    /// Whether a thread does nothing but exit once it has run `block`.
    pub(super) fn ends_after(&self, block: Block<'_>) -> bool {
        match block.successors().len() {
            0 => block.last_op().is_some_and(|op| op.is::<Exit>() || op.is::<Ret>() && self.return_ends_thread),
            _ => block.successors().all(|next| self.blocks.contains(&next.id())),
        }
    }

    /// Whether a thread does nothing but exit once it has run `op`.
    fn is_last_effect(&self, op: Op<'_>) -> bool {
        let is_last_in = |block: Block<'_>| self.effects_in(block).last().is_some_and(|&(last, _)| last == op.id());
        op.block().is_some_and(|block| is_last_in(block) && self.ends_after(block))
    }

    /// The second pass: finds the remaining early exits, once `return_ends_thread` is known.
    fn add_early_exits(&mut self, function: &FunctionInfo<'_>) {
        let has_no_effect = |block: Block<'_>| self.effects_in(block).is_empty();
        let is_end =
            |block: Block<'_>| self.blocks.contains(&block.id()) || has_no_effect(block) && self.ends_after(block);
        self.blocks =
            leading_only_to(function.blocks.iter().copied().filter(|&block| is_end(block)).collect(), has_no_effect);
        if self.may_reach_barrier {
            let correlated = CorrelatedTests::new(self, function).find();
            self.edges = correlated.edges;
            self.guards = correlated.guards;
        }
    }
}
