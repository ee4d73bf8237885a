//! A stable sort that is compiled once. That of `std` is compiled anew for each use, which made up a tenth of this
//! crate's debug build.

use std::cmp::Ordering;

use smallvec::SmallVec;

pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

#[inline]
pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() > 1 {
        let sources = sorted_positions(items.len(), &|a, b| compare(&items[a], &items[b]));
        permute(sources, &mut |a, b| items.swap(a, b));
    }
}

/// The old position of each item, in the new order. It is empty if they are in order.
fn sorted_positions(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> SmallVec<[usize; 4]> {
    let mut positions = SmallVec::new();
    if (1..length).any(|at| compare(at - 1, at).is_gt()) {
        positions.extend(0..length);
        positions.sort_by(|&a, &b| compare(a, b));
    }
    positions
}

fn permute(mut sources: SmallVec<[usize; 4]>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            swap(at, source);
            at = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_short_list_sorts_as_std_sorts_it() {
        for (length, digits) in (0..6).flat_map(|length| (0..4u32.pow(length)).map(move |digits| (length, digits))) {
            let mut ours: Vec<_> = (0..length).map(|at| (digits >> (2 * at) & 3, at)).collect();
            let mut theirs = ours.clone();
            sort_by_key(&mut ours, |&(key, _)| key);
            theirs.sort_by_key(|&(key, _)| key);
            assert_eq!(ours, theirs);
        }
    }
}
