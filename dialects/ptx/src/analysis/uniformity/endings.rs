//! Where a thread has nothing left to do but end.
//!
//! A barrier does not wait for threads that have exited, so such a thread may skip one. What a call does is found with
//! callees first. Whether a return ends the thread is then found with callers first.

use isogloss_ir::{Block, BlockId, Op, OpId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::Program;
use super::second_tests::SecondTests;
use crate::analysis::access::Access;
use crate::analysis::barriers::is_block_wide;
use crate::analysis::callees::Targets;
use crate::analysis::numbers::{Condition, Numbers};
use crate::analysis::pointers::InstanceId;
use crate::isa::Impact;
use crate::ops::{Call, CondBra, Exit, Guard, Instruction, Ret};

/// What a failed `assert` calls. It aborts the kernel, though compilers do not say so.
const FAILED_ASSERTION: &str = "__assertfail";

/// What an op means to the other threads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effect {
    /// They may see what it does.
    Visible,
    /// It aborts the kernel.
    Abort,
    /// It is a block-wide barrier, or may lead to one.
    Barrier,
}

/// For one instance of a function.
#[derive(Default)]
pub(super) struct Endings {
    /// The ops of each block that have an effect, in order.
    pub(super) effects: FxHashMap<BlockId, Vec<(OpId, Effect)>>,
    /// The blocks from which a thread only ends, or is sure to abort the kernel, and comes to no barrier.
    pub(super) blocks: FxHashSet<BlockId>,
    /// The other edges along which a thread only ends, since it later fails the test that sent it this way. Each is a block
    /// and the position of a successor.
    pub(super) edges: FxHashSet<(BlockId, usize)>,
    /// The ops with an effect such that a thread only ends if it fails their guard.
    pub(super) guards: FxHashSet<OpId>,
    /// Whether a call of the instance may come to a block-wide barrier.
    pub(super) may_wait: bool,
    always_aborts: bool,
    /// Whether a return ends the thread.
    is_called_last: bool,
}

pub(super) fn guard_of(op: Op<'_>) -> Option<Guard<'_>> {
    op.cast::<Instruction>().and_then(Instruction::guard).or_else(|| op.cast::<Call>()?.guard())
}

/// When `branch` goes to its successor at `position`.
pub(super) fn condition_for(branch: CondBra<'_>, position: usize) -> Condition<'_> {
    Condition::of(branch.predicate(), branch.negated() == (position == 1))
}

/// Those of all instances. `program` need not have any yet.
pub(super) fn find(program: &Program<'_, '_>) -> Vec<Endings> {
    // A recursive call is met before its callee is known, and may then lead to a barrier.
    let mut all: Vec<Endings> =
        program.order.iter().map(|_| Endings { may_wait: true, ..Endings::default() }).collect();
    for &instance in &program.order {
        all[instance] = Endings::with_effects(program, instance, &all);
    }
    let mut are_calls_last: Vec<Option<bool>> = vec![None; all.len()];
    for &instance in program.order.iter().rev() {
        let are_calls_known = !program.is_recursive(instance) && !program.has_indirect_callers(instance);
        let endings = &mut all[instance];
        endings.is_called_last =
            program.function(instance).kernel() || are_calls_known && are_calls_last[instance] == Some(true);
        endings.add_endings(program.pointers.instances[instance].numbers);
        for (call, callee) in program.calls_in(instance) {
            *are_calls_last[callee].get_or_insert(true) &= endings.is_last_effect(*call);
        }
    }
    all
}

fn effect_of_call<'a>(
    program: &Program<'_, 'a>,
    caller: InstanceId,
    call: Call<'a>,
    all: &[Endings],
) -> Option<Effect> {
    if call.guard().is_none() && call.callee().is_some_and(|it| it.root() == FAILED_ASSERTION) {
        return Some(Effect::Abort);
    }
    match program.callee(caller, call).map(|callee| &all[callee]) {
        Some(callee) if callee.always_aborts => call.guard().is_none().then_some(Effect::Abort),
        Some(callee) if callee.may_wait => Some(Effect::Barrier),
        Some(callee) => (!callee.effects.is_empty()).then_some(Effect::Visible),
        None => match program.callees.targets(call) {
            Targets::Listed(functions) if functions.is_empty() => Some(Effect::Visible),
            _ => Some(Effect::Barrier),
        },
    }
}

fn effect_of<'a>(program: &Program<'_, 'a>, instance: InstanceId, op: Op<'a>, all: &[Endings]) -> Option<Effect> {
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

/// The blocks that are `starts`, or that `can_follow` and lead only to such blocks, without a cycle.
fn leading_only_to<'a>(starts: Vec<Block<'a>>, can_follow: impl Fn(Block<'a>) -> bool) -> FxHashSet<BlockId> {
    let (mut found, mut pending, mut open) = (FxHashSet::default(), starts, FxHashMap::default());
    while let Some(block) = pending.pop() {
        for before in found.insert(block.id()).then(|| block.predecessors()).into_iter().flatten() {
            let ways: &mut usize = open.entry(before.id()).or_insert_with(|| before.successors().len());
            *ways -= 1;
            pending.extend((*ways == 0 && can_follow(before)).then_some(before));
        }
    }
    found
}

impl Endings {
    /// With the effects of its ops, and so far only the blocks that are sure to abort.
    fn with_effects(program: &Program<'_, '_>, instance: InstanceId, all: &[Endings]) -> Self {
        let blocks = &program.pointers.instances[instance].numbers.blocks;
        let mut endings = Self::default();
        for block in blocks {
            let effect = |op| Some((Op::id(op), effect_of(program, instance, op, all)?));
            let effects: Vec<_> = block.ops().filter_map(effect).collect();
            endings.effects.extend((!effects.is_empty()).then_some((block.id(), effects)));
        }
        let has = |block: Block<'_>, wanted| endings.effects_in(block).iter().any(|&(_, effect)| effect == wanted);
        let waiting: FxHashSet<BlockId> =
            blocks.iter().filter(|&&it| has(it, Effect::Barrier)).map(|it| it.id()).collect();
        let aborting = blocks.iter().copied().filter(|&it| has(it, Effect::Abort) && !waiting.contains(&it.id()));
        endings.blocks = leading_only_to(aborting.collect(), |block| !waiting.contains(&block.id()));
        endings.may_wait = !waiting.is_empty();
        endings.always_aborts = endings.blocks.contains(&blocks[0].id());
        endings
    }

    pub(super) fn effects_in(&self, block: Block<'_>) -> &[(OpId, Effect)] {
        self.effects.get(&block.id()).map_or(&[], Vec::as_slice)
    }

    /// Whether a thread only ends once it has run `block`.
    pub(super) fn ends_after(&self, block: Block<'_>) -> bool {
        match block.successors().len() {
            0 => block.last_op().is_some_and(|op| op.is::<Exit>() || op.is::<Ret>() && self.is_called_last),
            _ => block.successors().all(|next| self.blocks.contains(&next.id())),
        }
    }

    fn is_last_effect(&self, op: Op<'_>) -> bool {
        let is_last_in = |block: Block<'_>| self.effects_in(block).last().is_some_and(|&(last, _)| last == op.id());
        op.block().is_some_and(|block| is_last_in(block) && self.ends_after(block))
    }

    fn add_endings(&mut self, function: &Numbers<'_>) {
        let is_idle = |block: Block<'_>| self.effects_in(block).is_empty();
        let is_end = |block: Block<'_>| self.blocks.contains(&block.id()) || is_idle(block) && self.ends_after(block);
        self.blocks = leading_only_to(function.blocks.iter().copied().filter(|&it| is_end(it)).collect(), is_idle);
        if self.may_wait {
            (self.edges, self.guards) = SecondTests::new(self, function).find();
        }
    }
}
