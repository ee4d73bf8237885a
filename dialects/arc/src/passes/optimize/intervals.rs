//! Finding the [segments](super::ranges) whose interval of events holds a position, each once.
//!
//! The intervals are the leaves of a binary tree, sorted by start, and each node has the furthest end below it. A
//! search skips a subtree that starts after the position or ends before it, and so takes logarithmic time for each
//! interval that it finds.

use std::ops::Range;

use isogloss_ir::cfg::Table;

use super::ranges::{Segment, SegmentIndex};

struct Leaf {
    start: usize,
    number: SegmentIndex,
}

pub(super) struct Intervals {
    leaves: Vec<Leaf>,
    /// A heap-shaped tree of the furthest end below each node. That of an interval which has been taken is 0.
    ends: Vec<usize>,
}

impl Intervals {
    pub(super) fn new(segments: &Table<SegmentIndex, Segment>) -> Self {
        let ranges = segments.iter().map(|(number, segment)| (number, &segment.events));
        let mut ranges: Vec<_> = ranges.filter(|(_, range)| !range.is_empty()).collect();
        ranges.sort_by_key(|(_, range)| range.start);
        let leaves = ranges.len().next_power_of_two();
        let mut ends = vec![0; 2 * leaves];
        for (end, (_, range)) in ends[leaves..].iter_mut().zip(&ranges) {
            *end = range.end;
        }
        for node in (1..leaves).rev() {
            ends[node] = ends[2 * node].max(ends[2 * node + 1]);
        }
        Self { leaves: ranges.into_iter().map(|(number, range)| Leaf { start: range.start, number }).collect(), ends }
    }

    /// Removes those that hold `position`, and adds their numbers to `found`.
    pub(super) fn take(&mut self, position: usize, found: &mut Vec<SegmentIndex>) {
        self.take_below(1, 0..self.ends.len() / 2, position, found);
    }

    fn take_below(&mut self, node: usize, leaves: Range<usize>, position: usize, found: &mut Vec<SegmentIndex>) {
        if self.ends[node] <= position || self.leaves[leaves.start].start > position {
            return;
        }
        if leaves.len() == 1 {
            self.ends[node] = 0;
            found.push(self.leaves[leaves.start].number);
            return;
        }
        let middle = leaves.start.midpoint(leaves.end);
        self.take_below(2 * node, leaves.start..middle, position, found);
        self.take_below(2 * node + 1, middle..leaves.end, position, found);
        self.ends[node] = self.ends[2 * node].max(self.ends[2 * node + 1]);
    }
}
