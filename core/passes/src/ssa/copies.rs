//! Turning copies that happen at once into copies that happen in turn.
//!
//! A copy can run once no other copy still reads its destination. Running it may free its source, so one copy starts a
//! chain. When no chain is left, the remaining copies form cycles, and each cycle is broken by saving one of its
//! places. This takes linear time (Boissinot et al., "Revisiting Out-of-SSA Translation for Correctness, Code Quality,
//! and Efficiency", 2009).

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Orders copies that all read before any writes, so that they can run one after another.
///
/// Each copy is `(to, from)`, and no place is written twice. To break a cycle, one of its places is saved in the place
/// that `spare` gives for it, which is free again before `spare` is next called. The result has one copy for each that
/// is given and does something, and at most one more for each cycle.
///
/// ```
/// let swap_and_keep = [('a', 'b'), ('b', 'a'), ('c', 'a')];
/// let in_turn = isogloss_passes::ssa::sequence_copies(swap_and_keep, |_| 't');
/// assert_eq!(in_turn, [('c', 'a'), ('t', 'a'), ('a', 'b'), ('b', 't')]);
/// ```
pub fn sequence_copies<T: Copy + Eq + Hash>(
    copies: impl IntoIterator<Item = (T, T)>,
    mut spare: impl FnMut(T) -> T,
) -> Vec<(T, T)> {
    let copies: Vec<(T, T)> = copies.into_iter().filter(|(to, from)| to != from).collect();
    let mut waiting: FxHashMap<T, T> = copies.iter().copied().collect();
    let mut readers = FxHashMap::<T, usize>::default();
    for &(_, from) in &copies {
        *readers.entry(from).or_default() += 1;
    }

    let mut ordered = Vec::with_capacity(copies.len());
    for &(mut to, _) in &copies {
        while readers.get(&to).is_none_or(|&count| count == 0)
            && let Some(from) = waiting.remove(&to)
        {
            ordered.push((to, from));
            readers.entry(from).and_modify(|count| *count -= 1);
            to = from;
        }
    }
    // Only cycles are left.
    for &(first, _) in &copies {
        if waiting.contains_key(&first) {
            let saved = spare(first);
            let mut to = first;
            ordered.push((saved, first));
            while let Some(from) = waiting.remove(&to) {
                ordered.push((to, if from == first { saved } else { from }));
                to = from;
            }
        }
    }
    ordered
}
