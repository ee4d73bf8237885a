//! A list of numbers that finds the small ones in a range quickly.

use std::ops::Range;

/// A segment tree: item `i` is at `i + len`, and each node before the items holds the lesser of its two children.
#[derive(Clone, Debug, Default)]
pub(super) struct Minima(Vec<usize>);

impl Minima {
    pub(super) fn new(items: impl ExactSizeIterator<Item = usize>) -> Self {
        let count = items.len();
        let mut nodes: Vec<usize> = std::iter::repeat_n(0, count).chain(items).collect();
        (1..count).rev().for_each(|node| nodes[node] = nodes[2 * node].min(nodes[2 * node + 1]));
        Self(nodes)
    }

    fn len(&self) -> usize {
        self.0.len() / 2
    }

    /// Sets the item at `position`, and returns what it was.
    pub(super) fn replace(&mut self, position: usize, item: usize) -> usize {
        let mut node = position + self.len();
        let old = std::mem::replace(&mut self.0[node], item);
        while node > 1 {
            node /= 2;
            self.0[node] = self.0[2 * node].min(self.0[2 * node + 1]);
        }
        old
    }

    /// The few nodes that together cover `range`.
    fn cover(&self, range: Range<usize>) -> Vec<usize> {
        let (mut start, mut end, mut nodes) = (range.start + self.len(), range.end + self.len(), Vec::new());
        while start < end {
            nodes.extend((start % 2 == 1).then_some(start));
            nodes.extend((end % 2 == 1).then_some(end - 1));
            (start, end) = (start.div_ceil(2), end / 2);
        }
        nodes
    }

    /// The least item in `range`.
    pub(super) fn least(&self, range: Range<usize>) -> Option<usize> {
        self.cover(range).into_iter().map(|node| self.0[node]).min()
    }

    /// The positions in `range` of the items below `bound`, ascending. It takes logarithmic time for each.
    pub(super) fn below(&self, range: Range<usize>, bound: usize) -> Vec<usize> {
        let (mut pending, mut found) = (self.cover(range), Vec::new());
        while let Some(node) = pending.pop() {
            match node.checked_sub(self.len()) {
                _ if self.0[node] >= bound => {}
                Some(position) => found.push(position),
                None => pending.extend([2 * node, 2 * node + 1]),
            }
        }
        found.sort_unstable();
        found
    }
}
