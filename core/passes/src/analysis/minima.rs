//! A list of numbers that finds the small ones in a range quickly.

use std::ops::Range;

/// A segment tree: item `i` is at `i + len`, and each node before the items holds the lesser of its two children.
#[derive(Clone, Debug, Default)]
pub(super) struct Minima(Vec<usize>);

impl Minima {
    pub(super) fn new(items: impl ExactSizeIterator<Item = usize>) -> Self {
        let count = items.len();
        let mut nodes: Vec<usize> = std::iter::repeat_n(0, count).chain(items).collect();
        for node in (1..count).rev() {
            nodes[node] = nodes[2 * node].min(nodes[2 * node + 1]);
        }
        Self(nodes)
    }

    fn len(&self) -> usize {
        self.0.len() / 2
    }

    /// Sets the item at `position`.
    pub(super) fn set(&mut self, position: usize, item: usize) {
        let mut node = position + self.len();
        self.0[node] = item;
        while node > 1 {
            node /= 2;
            self.0[node] = self.0[2 * node].min(self.0[2 * node + 1]);
        }
    }

    /// The few nodes that together cover `range`.
    fn cover(&self, range: Range<usize>) -> Vec<usize> {
        let mut start = range.start + self.len();
        let mut end = range.end + self.len();
        let mut nodes = Vec::new();
        // Climb from both ends. A node whose sibling lies outside the range is taken, since its parent would cover too
        // much.
        while start < end {
            if start % 2 == 1 {
                nodes.push(start);
            }
            if end % 2 == 1 {
                nodes.push(end - 1);
            }
            start = start.div_ceil(2);
            end /= 2;
        }
        nodes
    }

    /// The least item in `range`.
    pub(super) fn least(&self, range: Range<usize>) -> Option<usize> {
        self.cover(range).into_iter().map(|node| self.0[node]).min()
    }

    /// The positions in `range` of the items below `bound`, ascending. It takes logarithmic time for each.
    pub(super) fn below(&self, range: Range<usize>, bound: usize) -> Vec<usize> {
        let mut pending = self.cover(range);
        let mut found = Vec::new();
        while let Some(node) = pending.pop() {
            if self.0[node] >= bound {
                continue;
            }
            match node.checked_sub(self.len()) {
                Some(position) => found.push(position),
                None => pending.extend([2 * node, 2 * node + 1]),
            }
        }
        found.sort_unstable();
        found
    }
}
