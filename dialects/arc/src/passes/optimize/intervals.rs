//! Finding the intervals that hold a position, each once.

use std::ops::Range;

pub(super) struct Intervals {
    /// The start of each with its number, sorted.
    starts: Vec<(usize, usize)>,
    /// A heap-shaped tree of the furthest end below each node. That of an interval which has been taken is 0.
    ends: Vec<usize>,
}

impl Intervals {
    pub(super) fn new(ranges: impl Iterator<Item = Range<usize>>) -> Self {
        let mut ranges: Vec<_> = ranges.enumerate().filter(|(_, range)| !range.is_empty()).collect();
        ranges.sort_by_key(|(_, range)| range.start);
        let leaves = ranges.len().next_power_of_two();
        let mut ends = vec![0; 2 * leaves];
        ends[leaves..].iter_mut().zip(&ranges).for_each(|(end, (_, range))| *end = range.end);
        (1..leaves).rev().for_each(|node| ends[node] = ends[2 * node].max(ends[2 * node + 1]));
        Self { starts: ranges.into_iter().map(|(number, range)| (range.start, number)).collect(), ends }
    }

    /// Removes those that hold `position`, and adds their numbers to `found`.
    pub(super) fn take(&mut self, position: usize, found: &mut Vec<usize>) {
        self.take_below(1, 0..self.ends.len() / 2, position, found);
    }

    fn take_below(&mut self, node: usize, leaves: Range<usize>, position: usize, found: &mut Vec<usize>) {
        if self.ends[node] <= position || self.starts[leaves.start].0 > position {
            return;
        }
        if leaves.len() == 1 {
            self.ends[node] = 0;
            return found.push(self.starts[leaves.start].1);
        }
        let middle = leaves.start.midpoint(leaves.end);
        self.take_below(2 * node, leaves.start..middle, position, found);
        self.take_below(2 * node + 1, middle..leaves.end, position, found);
        self.ends[node] = self.ends[2 * node].max(self.ends[2 * node + 1]);
    }
}
