//! Sequence numbers, which tell in constant time which of two ops of a block comes first.
//!
//! The numbers increase along the block, and leave gaps like the line numbers of a BASIC program. An op that is
//! appended gets the number of the last op plus a large stride. An op that is inserted elsewhere takes a number from
//! the gap. When the gap is used up, the following ops are spread out evenly, up to the first op whose distance from
//! the insertion is at least the square of the number of gaps in between. That makes an insertion cost O(log n)
//! amortised (Dietz and Sleator, "Two algorithms for maintaining order in a list", 1987).
//!
//! In a body that was built from top to bottom, as a reader builds it, the indices of the ops already increase along each
//! block. So a store gets its table of sequence numbers only with the first insertion that breaks this rule.

use super::{NONE, Store};

/// The gap between the sequence numbers of ops that are appended one after another.
const STRIDE: u64 = 1 << 24;

impl Store {
    /// Whether `first` comes before `second`, which is in the same block.
    #[inline]
    pub(crate) fn is_before(&self, first: u32, second: u32) -> bool {
        if self.orders.is_empty() { first < second } else { self.order(first) < self.order(second) }
    }

    #[inline]
    fn order(&self, op: u32) -> u64 {
        self.orders[op as usize]
    }

    /// Numbers `op`, which was just inserted before the op `next`, or at the end of its block if that is `NONE`.
    #[inline]
    pub(super) fn assign_order(&mut self, op: u32, next: u32) {
        let previous = self.op(op).links.prev;
        let keeps_index_order = (previous == NONE || previous < op) && op < next;
        if !(keeps_index_order && self.orders.is_empty()) {
            self.assign_stored_order(op, previous, next);
        }
    }

    fn assign_stored_order(&mut self, op: u32, previous: u32, next: u32) {
        // The first time, this numbers all ops by their indices. Later it adds only ops that have never been in a block.
        let unnumbered = self.orders.len() as u64..self.ops.len() as u64;
        self.orders.extend(unnumbered.map(|index| (index + 1) * STRIDE));

        let previous_order = if previous == NONE { 0 } else { self.order(previous) };
        match previous_order.checked_add(STRIDE) {
            Some(order) if next == NONE => self.orders[op as usize] = order,
            _ => self.renumber_from(op, previous_order),
        }
    }

    /// Gives evenly spaced numbers above `floor` to `first`, and to as many of the following ops as it takes to find
    /// room.
    fn renumber_from(&mut self, first: u32, floor: u64) {
        // `end` is the first op that keeps its number. A run of n ops before it has n + 1 gaps.
        let mut end = self.op(first).links.next;
        let mut gaps = 2u64;
        while end != NONE && self.order(end) - floor < gaps * gaps {
            end = self.op(end).links.next;
            gaps += 1;
        }
        let step = if end == NONE { STRIDE } else { ((self.order(end) - floor) / gaps).min(STRIDE) };

        let mut op = first;
        let mut order = floor;
        if floor.checked_add(gaps * step).is_none() {
            // The numbers would overflow at the end of the block, so the whole block is numbered again.
            op = self.block(self.op(first).links.parent).ops.first;
            order = 0;
        }
        while op != end {
            order += step;
            self.orders[op as usize] = order;
            op = self.op(op).links.next;
        }
    }
}
