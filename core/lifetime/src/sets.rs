//! Persistent sets of resources that share their equal parts.
//!
//! The analysis keeps a state for each block, and plain bit sets would take blocks times resources. Here a set is a
//! big-endian Patricia tree whose leaves are words of 64 members (Okasaki and Gill, "Fast Mergeable Integer Maps",
//! 1998). Its nodes are hash-consed, so equal sets are equal handles, and the result of an operation on two nodes is
//! memoised. An operation therefore costs what differs between its arguments, however large they are. A set that fits
//! one word, as in most functions, is held in its handle and allocates nothing.

use std::collections::BTreeMap;
use std::ops::Range;

use isogloss_ir::cfg::Index;
use rustc_hash::FxHashMap;

use crate::dataflow::ResourceIndex;

/// The handle of a set: a leaf if `height` is 0, and otherwise a node with two halves, neither of which is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Set {
    /// It lies in the `1 << height` words from this one on.
    first_word: u32,
    height: u8,
    /// How many leaves it has, up to 255.
    leaves: u8,
    /// The bits of a leaf, or the position of a node in [`Sets::halves`].
    content: u64,
}

impl Set {
    pub(crate) fn of(member: ResourceIndex) -> Self {
        let member = member.index();
        Self::leaf((member / 64) as u32, 1 << (member % 64))
    }

    fn leaf(word: u32, bits: u64) -> Self {
        if bits == 0 { Self::default() } else { Self { first_word: word, height: 0, leaves: 1, content: bits } }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.leaves == 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operation {
    Union,
    Intersection,
    Difference,
}

impl Operation {
    fn on_words(self, a: u64, b: u64) -> u64 {
        match self {
            Self::Union => a | b,
            Self::Intersection => a & b,
            Self::Difference => a & !b,
        }
    }
}

/// The nodes of all sets. One that fits a word needs none.
#[derive(Default)]
pub(crate) struct Sets {
    /// The low and the high half of each node.
    halves: Vec<[Set; 2]>,
    /// The inverse of `halves`, by which no node is made twice.
    numbers: FxHashMap<[Set; 2], u64>,
    /// What an operation on two nodes gave.
    results: FxHashMap<(Operation, u64, u64), Set>,
}

impl Sets {
    pub(crate) fn range(&mut self, members: Range<ResourceIndex>) -> Set {
        let (start, end) = (members.start.index(), members.end.index());
        let mut set = Set::default();
        for word in start / 64..end.div_ceil(64) {
            let mut bits = 0;
            for member in start.max(word * 64)..end.min(word * 64 + 64) {
                bits |= 1 << (member % 64);
            }
            set = self.union(set, Set::leaf(word as u32, bits));
        }
        set
    }

    pub(crate) fn union(&mut self, a: Set, b: Set) -> Set {
        self.combine(Operation::Union, a, b)
    }

    pub(crate) fn intersection(&mut self, a: Set, b: Set) -> Set {
        self.combine(Operation::Intersection, a, b)
    }

    pub(crate) fn difference(&mut self, a: Set, b: Set) -> Set {
        self.combine(Operation::Difference, a, b)
    }

    fn combine(&mut self, operation: Operation, a: Set, b: Set) -> Set {
        if a == b || a.is_empty() || b.is_empty() {
            return match operation {
                Operation::Union if a.is_empty() => b,
                Operation::Union => a,
                Operation::Intersection if a == b => a,
                Operation::Difference if b.is_empty() => a,
                Operation::Intersection | Operation::Difference => Set::default(),
            };
        }
        // The least node that covers both reaches up to the highest bit in which their first words differ.
        let apart = (u32::BITS - (a.first_word ^ b.first_word).leading_zeros()) as u8;
        let height = apart.max(a.height).max(b.height);
        if height == 0 {
            return Set::leaf(a.first_word, operation.on_words(a.content, b.content));
        }
        // With a leaf on one side only one path of the other is followed, which is not worth memoising.
        let key = (a.height > 0 && b.height > 0).then_some((operation, a.content, b.content));
        if let Some(&known) = key.and_then(|key| self.results.get(&key)) {
            return known;
        }
        let (a, b) = (self.split(a, height), self.split(b, height));
        let halves = [0, 1].map(|side| self.combine(operation, a[side], b[side]));
        let result = self.join(halves, height);
        if let Some(key) = key {
            self.results.insert(key, result);
        }
        result
    }

    /// The halves of `set`, seen as a node of `height`. A lower set lies wholly in one of them.
    fn split(&self, set: Set, height: u8) -> [Set; 2] {
        if set.height == height {
            return self.halves[set.content as usize];
        }
        let mut halves = [Set::default(); 2];
        halves[(set.first_word >> (height - 1) & 1) as usize] = set;
        halves
    }

    /// The inverse of [`split`](Self::split).
    fn join(&mut self, halves @ [low, high]: [Set; 2], height: u8) -> Set {
        if low.is_empty() || high.is_empty() {
            return if low.is_empty() { high } else { low };
        }
        let content = *self.numbers.entry(halves).or_insert_with(|| {
            self.halves.push(halves);
            self.halves.len() as u64 - 1
        });
        let leaves = low.leaves.saturating_add(high.leaves);
        Set { first_word: low.first_word >> height << height, height, leaves, content }
    }

    /// The bits of `set` in one word.
    fn word(&self, mut set: Set, word: u32) -> u64 {
        while set.height > 0 {
            set = self.halves[set.content as usize][(word >> (set.height - 1) & 1) as usize];
        }
        if set.first_word == word { set.content } else { 0 }
    }

    pub(crate) fn contains(&self, set: Set, member: ResourceIndex) -> bool {
        let member = member.index();
        self.word(set, (member / 64) as u32) >> (member % 64) & 1 == 1
    }

    /// The members, in rising order.
    pub(crate) fn members(&self, set: Set) -> impl Iterator<Item = ResourceIndex> {
        let mut pending = Vec::from_iter((!set.is_empty()).then_some(set));
        std::iter::from_fn(move || {
            let mut set = pending.pop()?;
            while set.height > 0 {
                let [low, high] = self.halves[set.content as usize];
                pending.push(high);
                set = low;
            }
            // Take the lowest bit of this leaf, and keep the rest for the next call.
            let rest = Set::leaf(set.first_word, set.content & (set.content - 1));
            if !rest.is_empty() {
                pending.push(rest);
            }
            Some(ResourceIndex::new(set.first_word as usize * 64 + set.content.trailing_zeros() as usize))
        })
    }
}

/// A set that is being changed. Changes that undo each other, as most in one block do, make no nodes.
pub(crate) struct SetEditor {
    base: Set,
    /// The words that override those of `base`.
    changed: BTreeMap<u32, u64>,
}

impl SetEditor {
    /// A set of no more leaves is handled word by word.
    const FEW: u8 = 4;

    pub(crate) fn new(base: Set) -> Self {
        Self { base, changed: BTreeMap::new() }
    }

    fn word(&self, sets: &Sets, word: u32) -> u64 {
        self.changed.get(&word).copied().unwrap_or_else(|| sets.word(self.base, word))
    }

    /// Adds `other` by a union, or removes it by a difference.
    pub(crate) fn change(&mut self, sets: &mut Sets, operation: Operation, other: Set) {
        if other.leaves > Self::FEW {
            let current = self.finish(sets);
            self.base = sets.combine(operation, current, other);
        } else if other.height > 0 {
            for half in sets.halves[other.content as usize] {
                self.change(sets, operation, half);
            }
        } else if self.base.height == 0 && self.base.first_word == other.first_word && self.changed.is_empty() {
            // All is in one word, so no node is made anyway.
            self.base = sets.combine(operation, self.base, other);
        } else if !other.is_empty() {
            self.changed.insert(other.first_word, operation.on_words(self.word(sets, other.first_word), other.content));
        }
    }

    /// The members of `among` that it has, by an intersection, or that it lacks, by a difference.
    pub(crate) fn select(&mut self, sets: &mut Sets, operation: Operation, among: Set) -> Set {
        if among.leaves > Self::FEW {
            let current = self.finish(sets);
            sets.combine(operation, among, current)
        } else if among.height > 0 {
            let halves = sets.halves[among.content as usize].map(|half| self.select(sets, operation, half));
            sets.join(halves, among.height)
        } else {
            Set::leaf(among.first_word, operation.on_words(among.content, self.word(sets, among.first_word)))
        }
    }

    /// The set as it is now.
    pub(crate) fn finish(&mut self, sets: &mut Sets) -> Set {
        while let Some((word, now)) = self.changed.pop_first() {
            let before = sets.word(self.base, word);
            let grown = sets.union(self.base, Set::leaf(word, now & !before));
            self.base = sets.difference(grown, Set::leaf(word, before & !now));
        }
        self.base
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn agrees_with_plain_sets() {
        let mut seed = 1u64;
        let mut below = |bound: usize| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 33) as usize % bound
        };
        let mut sets = Sets::default();
        let mut pool: Vec<_> =
            (0..60).map(|_| ResourceIndex::new(below(1500))).map(|n| (Set::of(n), BTreeSet::from([n]))).collect();
        let (mut editor, mut edited) = (SetEditor::new(Set::default()), BTreeSet::new());
        for _ in 0..1500 {
            let [(a, plain_a), (b, plain_b)] = [(); 2].map(|()| pool[below(pool.len())].clone());
            let (made, plain) = match below(4) {
                0 => (sets.intersection(a, b), &plain_a & &plain_b),
                1 => (sets.difference(a, b), &plain_a - &plain_b),
                _ => (sets.union(a, b), &plain_a | &plain_b),
            };
            assert!(sets.members(made).eq(plain.iter().copied()));
            assert!(plain_a.iter().all(|n| sets.contains(made, *n) == plain.contains(n)));
            assert_eq!(made == a, plain == plain_a);
            pool.push((made, plain));

            let adds = below(2) == 0;
            editor.change(&mut sets, if adds { Operation::Union } else { Operation::Difference }, a);
            edited = if adds { &edited | &plain_a } else { &edited - &plain_a };
            let lacking = editor.select(&mut sets, Operation::Difference, b);
            assert!(sets.members(lacking).eq(&plain_b - &edited));
        }
    }
}
