//! Where a thread has nothing left to do but end.

use isogloss_ir::{Block, BlockId, Op, OpId};
use isogloss_passes::analysis::CallSite;
use rustc_hash::{FxHashMap, FxHashSet};

use super::build::Program;
use crate::analysis::access::Access;
use crate::analysis::barriers::is_block_wide;
use crate::analysis::callees::{Callees, Targets};
use crate::analysis::pointers::Pointers;
use crate::attributes::StateSpace;
use crate::isa::Impact;
use crate::ops::{Bra, Call, Exit, Func, Instruction, Label, Loc, Ret};

/// What a failed `assert` calls. It aborts the kernel, though compilers do not say so.
const FAILED_ASSERTION: &str = "__assertfail";

/// How many ops after a call are searched for the end of the thread.
const EPILOGUE_LIMIT: usize = 64;

pub(super) struct Endings {
    /// The blocks from which a thread only ends, or is sure to abort the kernel, and comes to no barrier.
    pub(super) blocks: FxHashSet<BlockId>,
    /// The ops after which a thread only ends, and that do something themselves.
    pub(super) last_deeds: FxHashSet<OpId>,
    pub(super) may_wait: bool,
    pub(super) is_idle: bool,
    pub(super) always_aborts: bool,
}

/// What an op means to the other threads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Deed {
    Nothing,
    Effect,
    Abort,
    Barrier,
}

fn deed<'a>(op: Op<'a>, program: &Program<'a>, pointers: &Pointers) -> Deed {
    if let Some(call) = op.cast::<Call>() {
        let of_body = |function: Func<'a>| match program.interfaces.get(&function.id()) {
            Some(callee) if callee.always_aborts && call.guard().is_none() => Deed::Abort,
            Some(callee) if callee.always_aborts || callee.is_idle => Deed::Nothing,
            Some(callee) if !callee.may_wait => Deed::Effect,
            _ => Deed::Barrier,
        };
        return match program.callees.targets(call) {
            _ if call.guard().is_none() && call.callee().is_some_and(|it| it.root() == FAILED_ASSERTION) => Deed::Abort,
            Targets::Direct(function) => of_body(function),
            Targets::Listed(functions) if functions.is_empty() => Deed::Effect,
            _ => Deed::Barrier,
        };
    }
    let Some(op) = op.cast::<Instruction>() else {
        return if op.name().as_str().starts_with("ptx.") || op.is_effect_free() {
            Deed::Nothing
        } else {
            Deed::Effect
        };
    };
    let is_unseen = |access: Access<'_>| {
        !access.is_store
            || matches!(access.space, Some(StateSpace::Local | StateSpace::Param))
            || pointers.place(&access).is_some_and(|place| pointers.is_own(place.variable))
    };
    match () {
        () if op.facts().impact != Impact::Writes || Access::of(op).is_some_and(is_unseen) => Deed::Nothing,
        () if is_block_wide(op) => Deed::Barrier,
        () if op.ends_thread() && op.guard().is_none() => Deed::Abort,
        () if op.ends_thread() => Deed::Nothing,
        () => Deed::Effect,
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

/// The functions whose return ends the thread: the kernels, and those that are only called as the last thing that one does.
pub(super) fn last_called(callees: &Callees<'_>, components: &[Vec<Func<'_>>]) -> FxHashSet<OpId> {
    let mut found = FxHashSet::default();
    for &function in components.iter().rev().flatten() {
        let is_last = |site: CallSite| {
            let onward = |op: &Op<'_>| -> Option<OpId> {
                op.next().or_else(|| op.cast::<Bra>()?.successor(0).first_op()).map(Op::id)
            };
            let op = |id| function.ir().op(id);
            let is_passed = |op: &Op<'_>| match op.cast::<Instruction>() {
                Some(instruction) => instruction.facts().impact != Impact::Writes,
                None => op.is::<Bra>() || op.is::<Label>() || op.is::<Loc>(),
            };
            let after = std::iter::successors(Some(op(site.op())), |it| onward(it).map(op)).skip(1);
            let returns_for_good = site.caller().is_some_and(|caller| found.contains(&caller));
            let next = after.take(EPILOGUE_LIMIT).find(|op| !is_passed(op));
            next.is_some_and(|op| op.is::<Exit>() || op.is::<Ret>() && returns_for_good)
        };
        let mut calls = callees.graph.calls_of(function.id()).peekable();
        if function.kernel()
            || calls.peek().is_some() && !callees.graph.is_address_taken(function.id()) && calls.all(is_last)
        {
            found.insert(function.id());
        }
    }
    found
}

impl Endings {
    pub(super) fn new<'a>(function: Func<'a>, program: &Program<'a>, pointers: &Pointers) -> Self {
        let (mut waiting, mut aborting, mut last_deeds) = (FxHashSet::default(), Vec::new(), FxHashMap::default());
        for block in function.body().blocks() {
            for op in block.ops() {
                let deed = deed(op, program, pointers);
                waiting.extend((deed == Deed::Barrier).then_some(block.id()));
                aborting.extend((deed == Deed::Abort).then_some(block));
                last_deeds.extend((deed != Deed::Nothing).then_some((block.id(), op)));
            }
        }
        let ends_thread = |block: Block<'_>| {
            block
                .last_op()
                .is_some_and(|op| op.is::<Exit>() || op.is::<Ret>() && program.last_called.contains(&function.id()))
        };
        let never_waits = |block: Block<'_>| !waiting.contains(&block.id());
        let is_idle = |block: Block<'_>| !last_deeds.contains_key(&block.id());

        aborting.retain(|&block| never_waits(block));
        let doomed = leading_only_to(aborting, never_waits);
        let last = function.body().blocks().filter(|&it| doomed.contains(&it.id()) || is_idle(it) && ends_thread(it));
        let blocks = leading_only_to(last.collect(), is_idle);
        let ends_next = |block: Block<'_>| match block.successors().len() {
            0 => ends_thread(block),
            _ => block.successors().all(|next| blocks.contains(&next.id())),
        };
        Self {
            may_wait: !waiting.is_empty(),
            is_idle: last_deeds.is_empty(),
            always_aborts: function.body().entry().is_some_and(|entry| doomed.contains(&entry.id())),
            last_deeds: last_deeds.into_values().filter(|op| op.block().is_some_and(ends_next)).map(Op::id).collect(),
            blocks,
        }
    }
}
