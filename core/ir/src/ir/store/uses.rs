//! Use lists: for each value the operands that use it, and for each block the successors that lead to it.
//!
//! An operand or successor is a *slot*. The slots of one op are consecutive in their table, and each slot is also a
//! node in a doubly linked list that starts at its target. Adding, removing or redirecting a use therefore takes
//! constant time and needs no allocation of its own. A new use goes to the front of the list.

use super::{BlockData, NONE, Span, ValueData, next_index, optional};

/// An operand or a successor.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// The value or block that is used.
    pub(crate) target: u32,
    /// The op that uses it.
    pub(crate) op: u32,
    /// The previous slot with the same target.
    pub(crate) prev: u32,
    /// The next slot with the same target.
    pub(crate) next: u32,
}

/// What a slot can use: a value or a block.
pub(crate) trait Used {
    /// The head of its use list.
    fn first_use(&mut self) -> &mut u32;
}

impl Used for ValueData {
    #[inline]
    fn first_use(&mut self) -> &mut u32 {
        &mut self.first_use
    }
}

impl Used for BlockData {
    #[inline]
    fn first_use(&mut self) -> &mut u32 {
        &mut self.first_use
    }
}

/// A table of slots. In its methods, `table` is the table of the targets, which holds the heads of the lists.
#[derive(Clone, Default)]
pub(crate) struct Slots(pub(crate) Vec<Slot>);

impl Slots {
    #[inline]
    pub(crate) fn get(&self, slot: u32) -> Slot {
        self.0[slot as usize]
    }

    /// Gives `op` a new slot for each of `targets`.
    #[inline]
    pub(crate) fn append(&mut self, table: &mut [impl Used], op: u32, targets: impl Iterator<Item = u32>) -> Span {
        let start = next_index(&self.0);
        for target in targets {
            self.0.push(Slot { target, op, prev: NONE, next: NONE });
            self.link(table, self.0.len() as u32 - 1, target);
        }
        Span { start, len: self.0.len() as u32 - start }
    }

    /// Makes `slot`, which is in no list, a use of `target`.
    #[inline]
    pub(crate) fn link(&mut self, table: &mut [impl Used], slot: u32, target: u32) {
        let next = std::mem::replace(table[target as usize].first_use(), slot);
        let entry = &mut self.0[slot as usize];
        *entry = Slot { target, op: entry.op, prev: NONE, next };
        if let Some(next) = self.0.get_mut(next as usize) {
            next.prev = slot;
        }
    }

    /// Takes `slot` out of its list, and returns its target.
    pub(crate) fn unlink(&mut self, table: &mut [impl Used], slot: u32) -> u32 {
        let Slot { target, prev, next, .. } = self.get(slot);
        match self.0.get_mut(prev as usize) {
            Some(prev) => prev.next = next,
            None => *table[target as usize].first_use() = next,
        }
        if let Some(next) = self.0.get_mut(next as usize) {
            next.prev = prev;
        }
        target
    }

    /// Makes `slot` use `target`, and returns its old target.
    pub(crate) fn retarget(&mut self, table: &mut [impl Used], slot: u32, target: u32) -> u32 {
        let old = self.unlink(table, slot);
        self.link(table, slot, target);
        old
    }

    /// The list of uses that starts at `first`.
    #[inline]
    pub(crate) fn list(&self, first: u32) -> impl Iterator<Item = u32> + Clone {
        std::iter::successors(optional(first), |&slot| optional(self.get(slot).next))
    }
}
