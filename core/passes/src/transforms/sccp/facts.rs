//! What is known of each value, and how that spreads.

use std::collections::VecDeque;

use isogloss_ir::{Attribute, BlockId, OpId, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// What a slot may hold. It only ever moves down this list.
#[derive(Clone, Debug, Default)]
pub(super) enum Fact {
    /// Nothing has reached it so far.
    #[default]
    Unreached,
    /// One constant, which this dialect can make.
    Constant(Attribute, &'static str),
    Varying,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Value(ValueId),
    /// What a function returns at this position.
    Returned(OpId, usize),
}

#[derive(Default)]
struct Cell {
    fact: Fact,
    /// The slots that can get what this one holds.
    receivers: SmallVec<[Slot; 1]>,
    /// The ops to look at again when the fact changes.
    watchers: SmallVec<[OpId; 1]>,
}

/// The facts, the blocks that can run, and the ops that are to be looked at.
#[derive(Default)]
pub(super) struct Facts {
    cells: FxHashMap<Slot, Cell>,
    running: FxHashSet<BlockId>,
    queue: VecDeque<OpId>,
    queued: FxHashSet<OpId>,
}

impl Facts {
    pub(super) fn of(&self, slot: Slot) -> &Fact {
        self.cells.get(&slot).map_or(&Fact::Unreached, |cell| &cell.fact)
    }

    pub(super) fn constant(&self, value: ValueId) -> Option<(&Attribute, &'static str)> {
        if let Fact::Constant(constant, dialect) = self.of(Slot::Value(value)) {
            Some((constant, dialect))
        } else {
            None
        }
    }

    pub(super) fn can_run(&self, block: BlockId) -> bool {
        self.running.contains(&block)
    }

    /// Notes that `block` can run, and returns whether that is news.
    pub(super) fn run(&mut self, block: BlockId) -> bool {
        self.running.insert(block)
    }

    /// Notes that `slot` may hold what `fact` says, and so may all that it flows to.
    pub(super) fn join(&mut self, slot: Slot, fact: Fact) {
        let mut pending: SmallVec<[(Slot, Fact); 2]> = SmallVec::from_iter([(slot, fact)]);
        while let Some((slot, fact)) = pending.pop() {
            let cell = self.cells.entry(slot).or_default();
            cell.fact = match (&cell.fact, fact) {
                (Fact::Varying, _) | (_, Fact::Unreached) => continue,
                (Fact::Constant(old, _), Fact::Constant(new, _)) if *old == new => continue,
                (Fact::Constant(..), _) => Fact::Varying,
                (Fact::Unreached, fact) => fact,
            };
            pending.extend(cell.receivers.iter().map(|&receiver| (receiver, cell.fact.clone())));
            self.queue.extend(cell.watchers.drain(..).filter(|&op| self.queued.insert(op)));
        }
    }

    /// Notes that `to` may hold whatever `from` does, now or later.
    pub(super) fn flow(&mut self, from: Slot, to: Slot) {
        let cell = self.cells.entry(from).or_default();
        let fact = cell.fact.clone();
        cell.receivers.extend((!matches!(fact, Fact::Varying)).then_some(to));
        self.join(to, fact);
    }

    /// Queues `op` at the next change of what is known of `value`.
    pub(super) fn watch(&mut self, value: ValueId, op: OpId) {
        let cell = self.cells.entry(Slot::Value(value)).or_default();
        if !matches!(cell.fact, Fact::Varying) && cell.watchers.last() != Some(&op) {
            cell.watchers.push(op);
        }
    }

    pub(super) fn next_queued(&mut self) -> Option<OpId> {
        self.queue.pop_front().inspect(|op| _ = self.queued.remove(op))
    }
}
