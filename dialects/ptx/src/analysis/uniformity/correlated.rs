//! Finds early exits that depend on correlated conditions, as in `@p bar.sync 0; @!p exit;`.
//!
//! The threads that skip this barrier all exit at the next instruction, but the control flow graph does not show that.
//! So from each edge of a conditional branch, and from each guarded barrier, a thread is simulated that knows the
//! outcome of that one test. If this knowledge rules out every effect and leaves one path, which leads to an exit, the
//! edge or guard is an early exit.
//!
//! Only forward edges are followed, so each simulation ends. Results are cached for each pair of block and condition.

use isogloss_ir::{Block, BlockId, Op, OpId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::exits::{EarlyExits, Effect, condition_for, guard_of};
use crate::analysis::integers::{Condition, FunctionInfo};
use crate::ops::{CondBra, Guard};

/// The early exits that were found. See [`EarlyExits::edges`] and [`EarlyExits::guards`].
#[derive(Default)]
pub(super) struct CorrelatedExits {
    pub(super) edges: FxHashSet<(BlockId, usize)>,
    pub(super) guards: FxHashSet<OpId>,
}

pub(super) struct CorrelatedTests<'e, 'a> {
    exits: &'e EarlyExits,
    function: &'e FunctionInfo<'a>,
    /// The position of each block in reverse postorder.
    positions: FxHashMap<BlockId, usize>,
    /// The blocks from which some path reaches an exit past guarded effects only. No other block is worth simulating.
    may_end: FxHashSet<BlockId>,
    /// The cached results of [`Self::ends_from`].
    cache: FxHashMap<(BlockId, Condition<'a>), bool>,
}

/// Where a thread goes from the end of a block.
enum Next<'a> {
    Ends,
    KeepsRunning,
    Block(Block<'a>),
}

impl<'e, 'a> CorrelatedTests<'e, 'a> {
    pub(super) fn new(exits: &'e EarlyExits, function: &'e FunctionInfo<'a>) -> Self {
        let positions = function.blocks.iter().map(|block| block.id()).zip(0..).collect();
        let mut may_end = exits.blocks.clone();
        for &block in function.blocks.iter().rev() {
            let is_guarded = |&(op, _): &(OpId, Effect)| guard_of(function.function.ir().op(op)).is_some();
            let may_go_on = exits.ends_after(block) || block.successors().any(|next| may_end.contains(&next.id()));
            if may_go_on && exits.effects_in(block).iter().all(is_guarded) {
                may_end.insert(block.id());
            }
        }
        Self { exits, function, positions, may_end, cache: FxHashMap::default() }
    }

    /// Simulates a thread from each conditional edge and each guarded barrier.
    pub(super) fn find(mut self) -> CorrelatedExits {
        let mut exits = CorrelatedExits::default();
        for &block in &self.function.blocks {
            self.add_guards(block, &mut exits.guards);
            let Some(branch) = block.last_op().and_then(Op::cast::<CondBra>) else { continue };
            // If one successor is an early exit already, the threads that take the other stay converged anyway.
            if block.successors().any(|next| self.exits.blocks.contains(&next.id())) {
                continue;
            }
            for (position, next) in block.successors().enumerate() {
                if self.is_worth_entering(block, next) && self.ends_from(next, condition_for(branch, position)) {
                    exits.edges.insert((block.id(), position));
                }
            }
        }
        exits
    }

    /// Whether to simulate the edge from `block` to `next`. A back edge is never followed, because in the next
    /// iteration the known condition is about other values.
    fn is_worth_entering(&self, block: Block<'a>, next: Block<'a>) -> bool {
        self.may_end.contains(&next.id()) && self.positions[&next.id()] > self.positions[&block.id()]
    }

    /// Adds to `guards` the guarded barriers of `block` after which a thread that fails the guard only exits.
    fn add_guards(&mut self, block: Block<'a>, guards: &mut FxHashSet<OpId>) {
        // The guard and the result of the op after the current one. Adjacent barriers with the same guard have the same
        // result, and reusing it keeps a long run of them linear.
        let mut following: Option<(Guard<'a>, bool)> = None;
        for (position, &(op, effect)) in self.exits.effects_in(block).iter().enumerate().rev() {
            let guard = guard_of(self.function.function.ir().op(op));
            let Some(guard) = guard.filter(|_| effect == Effect::Barrier) else {
                following = None;
                continue;
            };
            let ends = match following {
                Some((same, ends)) if same == guard => ends,
                _ => {
                    let guard_fails = Condition::of_guard(guard).negated_if(true);
                    match self.follow(block, position + 1, guard_fails) {
                        Next::Ends => true,
                        Next::KeepsRunning => false,
                        Next::Block(next) => self.ends_from(next, guard_fails),
                    }
                }
            };
            following = Some((guard, ends));
            if ends {
                guards.insert(op);
            }
        }
    }

    /// Whether a thread for which `known` holds does nothing but exit from the start of `block`.
    fn ends_from(&mut self, mut block: Block<'a>, known: Condition<'a>) -> bool {
        let mut path = Vec::new();
        let ends = loop {
            if let Some(&ends) = self.cache.get(&(block.id(), known)) {
                break ends;
            }
            path.push(block.id());
            match self.follow(block, 0, known) {
                Next::Ends => break true,
                Next::KeepsRunning => break false,
                Next::Block(next) => block = next,
            }
        };
        for block in path {
            self.cache.insert((block, known), ends);
        }
        ends
    }

    /// Simulates a thread for which `known` holds through the rest of `block`, after its first `done` effects.
    fn follow(&self, block: Block<'a>, done: usize, known: Condition<'a>) -> Next<'a> {
        let is_skipped = |&(op, _): &(OpId, Effect)| {
            let guard = guard_of(self.function.function.ir().op(op));
            guard.is_some_and(|guard| known.implied_outcome(Condition::of_guard(guard)) == Some(false))
        };
        if !self.exits.effects_in(block)[done..].iter().all(is_skipped) {
            return Next::KeepsRunning;
        }
        if self.exits.ends_after(block) {
            return Next::Ends;
        }
        let branch = block.last_op().and_then(Op::cast::<CondBra>);
        let is_open = |&(position, next): &(usize, Block<'a>)| {
            let is_ruled_out =
                branch.is_some_and(|branch| known.implied_outcome(condition_for(branch, position)) == Some(false));
            !is_ruled_out && !self.exits.blocks.contains(&next.id())
        };
        let mut edges = block.successors().enumerate().filter(is_open);
        match (edges.next(), edges.next()) {
            (None, _) if branch.is_some() => Next::Ends,
            (Some((_, next)), None) if self.is_worth_entering(block, next) => Next::Block(next),
            _ => Next::KeepsRunning,
        }
    }
}
