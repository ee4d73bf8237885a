//! Doubly linked lists whose links are indices into a table: the ops of a block, and the blocks of a region.

use super::{BlockData, NONE, OpData, optional};

/// The first and the last item of a list. Both are `NONE` if it is empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ends {
    pub(crate) first: u32,
    pub(crate) last: u32,
}

impl Default for Ends {
    fn default() -> Self {
        Self { first: NONE, last: NONE }
    }
}

/// The place of an item in its list.
#[derive(Clone, Copy)]
pub(crate) struct Links {
    /// The block of an op, or the region of a block. It is `NONE` for a detached item and `ERASED` for an erased one.
    pub(crate) parent: u32,
    pub(crate) prev: u32,
    pub(crate) next: u32,
}

impl Links {
    pub(super) const DETACHED: Self = Self { parent: NONE, prev: NONE, next: NONE };
}

/// An entry of a table that can be an item of a list.
pub(super) trait Linked {
    fn links(&mut self) -> &mut Links;
}

impl Ends {
    /// Links `item` in before the item `next`, or at the end if that is `NONE`.
    #[inline]
    pub(super) fn insert(&mut self, table: &mut [impl Linked], item: u32, parent: u32, next: u32) {
        let prev = std::mem::replace(self.prev_of(table, next), item);
        *self.next_of(table, prev) = item;
        *table[item as usize].links() = Links { parent, prev, next };
    }

    pub(super) fn remove(&mut self, table: &mut [impl Linked], item: u32) {
        let Links { prev, next, .. } = std::mem::replace(table[item as usize].links(), Links::DETACHED);
        *self.prev_of(table, next) = prev;
        *self.next_of(table, prev) = next;
    }

    /// The link to what precedes `item`. `NONE` acts as a sentinel that closes the list into a ring, so the last item
    /// precedes it.
    #[inline]
    fn prev_of<'a>(&'a mut self, table: &'a mut [impl Linked], item: u32) -> &'a mut u32 {
        table.get_mut(item as usize).map_or(&mut self.last, |item| &mut item.links().prev)
    }

    /// The link to what follows `item`. The first item follows `NONE`.
    #[inline]
    fn next_of<'a>(&'a mut self, table: &'a mut [impl Linked], item: u32) -> &'a mut u32 {
        table.get_mut(item as usize).map_or(&mut self.first, |item| &mut item.links().next)
    }
}

impl Linked for OpData {
    #[inline]
    fn links(&mut self) -> &mut Links {
        &mut self.links
    }
}

impl Linked for BlockData {
    #[inline]
    fn links(&mut self) -> &mut Links {
        &mut self.links
    }
}

/// Iterates over the indices of a list, from either end.
#[derive(Clone)]
pub(crate) struct ListIter<F> {
    /// The part of the list that is left.
    pub(crate) ends: Ends,
    /// Looks up the links of an item.
    pub(crate) links: F,
}

impl<F: Fn(u32) -> Links> ListIter<F> {
    /// Takes `item`, which is one of the ends. Returns its links, or `None` if it was the only item left.
    #[inline]
    fn take_end(&mut self, item: u32) -> Option<Links> {
        if self.ends.first == self.ends.last {
            self.ends = Ends::default();
            return None;
        }
        Some((self.links)(item))
    }
}

impl<F: Fn(u32) -> Links> Iterator for ListIter<F> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let item = optional(self.ends.first)?;
        if let Some(links) = self.take_end(item) {
            self.ends.first = links.next;
        }
        Some(item)
    }
}

impl<F: Fn(u32) -> Links> DoubleEndedIterator for ListIter<F> {
    #[inline]
    fn next_back(&mut self) -> Option<u32> {
        let item = optional(self.ends.last)?;
        if let Some(links) = self.take_end(item) {
            self.ends.last = links.prev;
        }
        Some(item)
    }
}
