//! What is known of each value, and how that spreads.

use std::collections::VecDeque;

use isogloss_ir::{Attribute, BlockId, OpId, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// What a slot may hold: the usual lattice of constants. It only ever moves down this list.
#[derive(Clone, Debug, Default)]
pub(super) enum Fact {
    /// Nothing has reached it so far.
    #[default]
    Unreached,
    /// One constant, which this dialect can make.
    Constant(Attribute, &'static str),
    Varying,
}

/// Something that has a [`Fact`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Value(ValueId),
    /// What a function returns at this position.
    Returned(OpId, usize),
}

#[derive(Default)]
struct SlotState {
    fact: Fact,
    /// The slots that can get what this one holds.
    flows_to: SmallVec<[Slot; 1]>,
    /// The ops to look at again when the fact changes.
    watchers: SmallVec<[OpId; 1]>,
}

/// The facts, the blocks that can run, and the ops that are to be looked at.
#[derive(Default)]
pub(super) struct Facts {
    slots: FxHashMap<Slot, SlotState>,
    executable: FxHashSet<BlockId>,
    queue: VecDeque<OpId>,
    queued: FxHashSet<OpId>,
}

impl Facts {
    pub(super) fn of(&self, slot: Slot) -> &Fact {
        self.slots.get(&slot).map_or(&Fact::Unreached, |state| &state.fact)
    }

    pub(super) fn constant(&self, value: ValueId) -> Option<(&Attribute, &'static str)> {
        if let Fact::Constant(constant, dialect) = self.of(Slot::Value(value)) {
            Some((constant, dialect))
        } else {
            None
        }
    }

    pub(super) fn is_executable(&self, block: BlockId) -> bool {
        self.executable.contains(&block)
    }

    /// Notes that `block` can run, and returns whether that was not known before.
    pub(super) fn mark_executable(&mut self, block: BlockId) -> bool {
        self.executable.insert(block)
    }

    /// Notes that `slot` may hold what `fact` says, and so may all that it flows to.
    pub(super) fn join(&mut self, slot: Slot, fact: Fact) {
        let mut pending: SmallVec<[(Slot, Fact); 2]> = SmallVec::from_iter([(slot, fact)]);
        while let Some((slot, fact)) = pending.pop() {
            let state = self.slots.entry(slot).or_default();
            state.fact = match (&state.fact, fact) {
                (Fact::Varying, _) | (_, Fact::Unreached) => continue,
                (Fact::Constant(old, _), Fact::Constant(new, _)) if *old == new => continue,
                (Fact::Constant(..), _) => Fact::Varying,
                (Fact::Unreached, fact) => fact,
            };
            pending.extend(state.flows_to.iter().map(|&target| (target, state.fact.clone())));
            self.queue.extend(state.watchers.drain(..).filter(|&op| self.queued.insert(op)));
        }
    }

    /// Notes that `to` may hold whatever `from` does, now or later.
    pub(super) fn flow(&mut self, from: Slot, to: Slot) {
        let state = self.slots.entry(from).or_default();
        let fact = state.fact.clone();
        // What varies already cannot change again.
        if !matches!(fact, Fact::Varying) {
            state.flows_to.push(to);
        }
        self.join(to, fact);
    }

    /// Queues `op` at the next change of what is known of `value`.
    pub(super) fn watch(&mut self, value: ValueId, op: OpId) {
        let state = self.slots.entry(Slot::Value(value)).or_default();
        if !matches!(state.fact, Fact::Varying) && state.watchers.last() != Some(&op) {
            state.watchers.push(op);
        }
    }

    pub(super) fn next_queued(&mut self) -> Option<OpId> {
        let op = self.queue.pop_front()?;
        self.queued.remove(&op);
        Some(op)
    }
}
