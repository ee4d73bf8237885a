//! Threads that skip a barrier at one test, and end at a later test of the same thing: `@p bar.sync 0; @!p exit;`.
//!
//! From each branch and guard, a thread is followed with what the test has shown, for as long as that decides its way.

use isogloss_ir::{Block, BlockId, Op, OpId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::endings::{Effect, Endings, condition_for, guard_of};
use crate::analysis::numbers::{Condition, Numbers};
use crate::ops::{CondBra, Guard};

pub(super) struct SecondTests<'e, 'a> {
    endings: &'e Endings,
    function: &'e Numbers<'a>,
    /// The position of each block in reverse postorder.
    positions: FxHashMap<BlockId, usize>,
    /// The blocks from whose start some path leads to an end past no op that is sure to have an effect.
    may_end: FxHashSet<BlockId>,
    /// Whether a thread only ends from the start of a block, if a condition holds.
    verdicts: FxHashMap<(BlockId, Condition<'a>), bool>,
}

/// Where a thread goes from the end of a block.
enum Next<'a> {
    Ends,
    RunsOn,
    Block(Block<'a>),
}

impl<'e, 'a> SecondTests<'e, 'a> {
    pub(super) fn new(endings: &'e Endings, function: &'e Numbers<'a>) -> Self {
        let positions = function.blocks.iter().map(|block| block.id()).zip(0..).collect();
        let mut may_end = endings.blocks.clone();
        for &block in function.blocks.iter().rev() {
            let is_guarded = |&(op, _): &(OpId, Effect)| guard_of(function.function.ir().op(op)).is_some();
            let may_go_on = endings.ends_after(block) || block.successors().any(|next| may_end.contains(&next.id()));
            if may_go_on && endings.effects_in(block).iter().all(is_guarded) {
                may_end.insert(block.id());
            }
        }
        Self { endings, function, positions, may_end, verdicts: FxHashMap::default() }
    }

    /// Returns [`Endings::edges`] and [`Endings::guards`].
    pub(super) fn find(mut self) -> (FxHashSet<(BlockId, usize)>, FxHashSet<OpId>) {
        let (mut edges, mut guards) = (FxHashSet::default(), FxHashSet::default());
        for &block in &self.function.blocks {
            self.add_guards(block, &mut guards);
            let Some(branch) = block.last_op().and_then(Op::cast::<CondBra>) else { continue };
            // Where one way ends at once, the threads that go the other are together anyway.
            if block.successors().any(|next| self.endings.blocks.contains(&next.id())) {
                continue;
            }
            for (position, next) in block.successors().enumerate() {
                if self.is_worth_entering(block, next) && self.ends_from(next, condition_for(branch, position)) {
                    edges.insert((block.id(), position));
                }
            }
        }
        (edges, guards)
    }

    /// In another round of a loop, the same registers hold other values. So no edge is followed backwards.
    fn is_worth_entering(&self, block: Block<'a>, next: Block<'a>) -> bool {
        self.may_end.contains(&next.id()) && self.positions[&next.id()] > self.positions[&block.id()]
    }

    fn add_guards(&mut self, block: Block<'a>, guards: &mut FxHashSet<OpId>) {
        // The guard of the next op, and its verdict. In a run of ops with one guard, each has that of the last.
        let mut next: Option<(Guard<'a>, bool)> = None;
        for (position, &(op, effect)) in self.endings.effects_in(block).iter().enumerate().rev() {
            let guard = guard_of(self.function.function.ir().op(op)).filter(|_| effect == Effect::Barrier);
            next = guard.map(|guard| match next {
                Some((same, ends)) if same == guard => (guard, ends),
                _ => {
                    let known = Condition::of_guard(guard).or_negated(true);
                    match self.follow(block, position + 1, known) {
                        Next::Ends => (guard, true),
                        Next::RunsOn => (guard, false),
                        Next::Block(next) => (guard, self.ends_from(next, known)),
                    }
                }
            });
            if next.is_some_and(|(_, ends)| ends) {
                guards.insert(op);
            }
        }
    }

    /// Whether a thread for which `known` holds only ends, from the start of `block`.
    fn ends_from(&mut self, mut block: Block<'a>, known: Condition<'a>) -> bool {
        let mut path = Vec::new();
        let ends = loop {
            if let Some(&ends) = self.verdicts.get(&(block.id(), known)) {
                break ends;
            }
            path.push(block.id());
            match self.follow(block, 0, known) {
                Next::Ends => break true,
                Next::RunsOn => break false,
                Next::Block(next) => block = next,
            }
        };
        self.verdicts.extend(path.into_iter().map(|block| ((block, known), ends)));
        ends
    }

    /// Follows a thread for which `known` holds through `block`, of whose effects it has passed the first `done`.
    fn follow(&self, block: Block<'a>, done: usize, known: Condition<'a>) -> Next<'a> {
        let is_skipped = |&(op, _): &(OpId, Effect)| {
            let guard = guard_of(self.function.function.ir().op(op));
            guard.is_some_and(|guard| known.decides(Condition::of_guard(guard)) == Some(false))
        };
        if !self.endings.effects_in(block)[done..].iter().all(is_skipped) {
            return Next::RunsOn;
        }
        if self.endings.ends_after(block) {
            return Next::Ends;
        }
        let branch = block.last_op().and_then(Op::cast::<CondBra>);
        let is_open = |&(position, next): &(usize, Block<'a>)| {
            let is_ruled_out = branch.is_some_and(|it| known.decides(condition_for(it, position)) == Some(false));
            !is_ruled_out && !self.endings.blocks.contains(&next.id())
        };
        let mut ways = block.successors().enumerate().filter(is_open);
        match (ways.next(), ways.next()) {
            (None, _) if branch.is_some() => Next::Ends,
            (Some((_, next)), None) if self.is_worth_entering(block, next) => Next::Block(next),
            _ => Next::RunsOn,
        }
    }
}
