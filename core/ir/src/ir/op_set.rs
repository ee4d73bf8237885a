//! A set for most of the ops of a body.

use rustc_hash::FxHashMap;

use super::OpId;

/// A set of ops with a bit for each. Ops that were made in turn share a word, so that a set of a million stays in the
/// cache, and an empty one still costs nothing.
#[derive(Debug, Default)]
pub struct OpSet {
    /// Keyed by the first op that a word stands for.
    words: FxHashMap<OpId, u64>,
}

#[inline]
fn word_and_bit(op: OpId) -> (OpId, u64) {
    let within = op.index % u64::BITS;
    (OpId { index: op.index - within, ..op }, 1 << within)
}

impl OpSet {
    /// Adds `op`, and returns whether it is new.
    #[inline]
    pub fn insert(&mut self, op: OpId) -> bool {
        let (first, bit) = word_and_bit(op);
        let word = self.words.entry(first).or_default();
        let is_new = *word & bit == 0;
        *word |= bit;
        is_new
    }

    /// Takes `op` out, if it is there.
    #[inline]
    pub fn remove(&mut self, op: OpId) {
        let (first, bit) = word_and_bit(op);
        if let Some(word) = self.words.get_mut(&first) {
            *word &= !bit;
        }
    }

    /// Whether `op` is there.
    #[inline]
    pub fn contains(&self, op: OpId) -> bool {
        let (first, bit) = word_and_bit(op);
        self.words.get(&first).is_some_and(|word| word & bit != 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::id::Stamp;

    #[test]
    fn neighbours_and_other_stores_stay_apart() {
        let stamps = [Stamp::fresh(), Stamp::fresh()];
        let ops = stamps.map(|stamp| [0, 1, 63, 64, 65, u32::MAX].map(|index| OpId { stamp, index })).concat();
        let mut set = OpSet::default();
        for &op in &ops {
            assert!(!set.contains(op) && set.insert(op) && !set.insert(op));
        }
        for (position, &op) in ops.iter().enumerate() {
            set.remove(op);
            let left: Vec<OpId> = ops.iter().copied().filter(|&op| set.contains(op)).collect();
            assert_eq!(left, ops[position + 1..]);
        }
    }
}
