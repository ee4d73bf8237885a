//! Multiway branches.
//!
//! The cases are sorted and grouped into *clusters*: a dense run becomes a jump table, and any other case a test of a range.
//! A binary search then finds the cluster. The code is linear in the number of cases, and a branch takes a logarithmic
//! number of steps.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, Value, types};

use super::{Emitter, Sign};
use crate::data::{signed, truncated};

/// The fewest ranges that are worth a table.
const SMALLEST_TABLE: usize = 4;
/// A table has at most this many entries for each case, and a few more.
const ENTRIES_PER_CASE: u128 = 4;
const SPARE_ENTRIES: u128 = 24;
/// Up to this many clusters are tested one after the other.
const LONGEST_SEQUENCE: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Case {
    pub(crate) value: u128,
    pub(crate) target: Block,
}

/// Adjacent values with one target.
#[derive(Clone, Copy, Debug)]
struct Range {
    first: u128,
    last: u128,
    target: Block,
}

/// `cases` as ranges in ascending order. Of equal cases, the first counts.
fn ranges_of(mut cases: Vec<Case>) -> Vec<Range> {
    cases.sort_by_key(|case| case.value);
    cases.dedup_by_key(|case| case.value);
    let mut ranges: Vec<Range> = Vec::new();
    for Case { value, target } in cases {
        match ranges.last_mut() {
            Some(range) if range.target == target && range.last + 1 == value => range.last = value,
            _ => ranges.push(Range { first: value, last: value, target }),
        }
    }
    ranges
}

/// Groups `ranges` from left to right. A cluster of more than one range is a table.
fn clusters_of(mut ranges: &[Range]) -> Vec<&[Range]> {
    let mut clusters = Vec::new();
    while let Some(start) = ranges.first() {
        let (mut length, mut case_count) = (0, 0);
        for range in ranges {
            case_count += range.last - range.first + 1;
            if range.last - start.first >= ENTRIES_PER_CASE * case_count + SPARE_ENTRIES {
                break;
            }
            length += 1;
        }
        let (cluster, rest) = ranges.split_at(if length < SMALLEST_TABLE { 1 } else { length });
        clusters.push(cluster);
        ranges = rest;
    }
    clusters
}

impl Emitter<'_> {
    /// Ends the block with a branch on an integer of `width` bits. No target may have parameters.
    pub(crate) fn switch(&mut self, mut value: Value, width: u32, mut cases: Vec<Case>, default: Block) {
        // Cases such as -1, 0 and 1 are far apart as unsigned numbers. Counting from the least keeps them together.
        let least = cases.iter().map(|case| signed(case.value, width)).min().unwrap_or(0);
        if least < 0 && cases.len() >= SMALLEST_TABLE {
            let base = self.constant_like(value, least as u128);
            let moved = self.ins().isub(value, base);
            value = self.wrap(moved, width);
            for case in &mut cases {
                case.value = truncated(case.value.wrapping_sub(least as u128), width);
            }
        }
        if width < 32 {
            value = self.resize_part(value, types::I32, Sign::Unsigned);
        }
        self.search(value, &clusters_of(&ranges_of(cases)), default);
    }

    fn search(&mut self, value: Value, clusters: &[&[Range]], default: Block) {
        if clusters.len() > LONGEST_SEQUENCE {
            let (lower, upper) = clusters.split_at(clusters.len() / 2);
            let (lower_block, upper_block) = (self.new_block(), self.new_block());
            let is_lower = self.compare_with(IntCC::UnsignedLessThan, value, upper[0][0].first);
            self.branch(is_lower, (lower_block, &[]), (upper_block, &[]));
            self.enter(lower_block);
            self.search(value, lower, default);
            self.enter(upper_block);
            return self.search(value, upper, default);
        }
        let Some((last, earlier)) = clusters.split_last() else { return self.jump(default, &[]) };
        for cluster in earlier {
            let next = self.new_block();
            self.test_cluster(value, cluster, default, next);
            self.enter(next);
        }
        self.test_cluster(value, last, default, default);
    }

    /// Ends the block with a branch to the target of `value` in `cluster`, or to `outside` if it is below or above that.
    fn test_cluster(&mut self, value: Value, cluster: &[Range], default: Block, outside: Block) {
        let (mut first, last) = (cluster[0].first, cluster[cluster.len() - 1].last);
        if first == last {
            let is_equal = self.compare_with(IntCC::Equal, value, first);
            return self.branch(is_equal, (cluster[0].target, &[]), (outside, &[]));
        }
        // A few more entries in a table save the subtraction.
        if cluster.len() > 1 && first < 4 {
            first = 0;
        }
        let start = self.constant_like(value, first);
        let mut index = self.ins().isub(value, start);
        if let [range] = cluster {
            let is_inside = self.compare_with(IntCC::UnsignedLessThanOrEqual, index, last - first);
            return self.branch(is_inside, (range.target, &[]), (outside, &[]));
        }
        // A table takes an index of 32 bits, and checks only that.
        if self.type_of(index) != types::I32 {
            let inside = self.new_block();
            let is_inside = self.compare_with(IntCC::UnsignedLessThanOrEqual, index, last - first);
            self.branch(is_inside, (inside, &[]), (outside, &[]));
            self.enter(inside);
            index = self.ins().ireduce(types::I32, index);
        }
        // The entries before the first range may belong to an earlier cluster, but that has been tested by now.
        let mut targets = Vec::new();
        for range in cluster {
            targets.resize((range.first - first) as usize, default);
            targets.resize((range.last - first) as usize + 1, range.target);
        }
        let graph = &mut self.cursor.func.dfg;
        let entries: Vec<_> = targets.into_iter().map(|target| graph.block_call(target, &[])).collect();
        let table = JumpTableData::new(graph.block_call(outside, &[]), &entries);
        let table = self.cursor.func.create_jump_table(table);
        self.ins().br_table(index, table);
    }
}
