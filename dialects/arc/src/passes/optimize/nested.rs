//! Folding a pair into the pair that encloses it.
//!
//! ```text
//! retain x                  retain x by 2
//! if c {                    if c {
//!   retain x
//!   call f            =>      call f
//!   release x
//! }                         }
//! release x                 release x by 2
//! ```
//!
//! To drop the inner pair would be wrong: `f` may give up two references and then get them back. So the outer pair
//! takes over its reference, which costs no more calls. Within the inner pairs the count is as before. In the *gaps*
//! around them it is higher, so a gap must hold nothing that can release or test, and must surely lead on to the next
//! op that counts the object. That op shows that the inner release before the gap was not the last.
//!
//! One run folds one level: a pair that has taken over a reference is not itself folded into the next.

use isogloss_ir::cfg::{NodeIndex, Table};
use isogloss_ir::{EditError, OpId, RegionId};
use isogloss_passes::Run;
use rustc_hash::FxHashMap;

use super::Optimize;
use super::edit::recount;
use super::flow::{EventCounts, Flow, Step};
use super::ranges::{Component, LiveRanges, SegmentIndex};
use super::summary::Summaries;
use crate::attributes::Family;

/// An op with a greater count is left alone, so that no sum overflows.
const COUNT_LIMIT: i32 = i32::MAX / 2;

pub(super) fn apply(run: &mut Run<'_>, summaries: &Summaries<'_>, region: RegionId) -> Result<(), EditError> {
    let flow = Flow::new(run.region(region), summaries);
    let ranges = LiveRanges::new(&flow);
    let nest = Nest::new(&flow, &ranges);
    let mut changes: FxHashMap<OpId, i32> = FxHashMap::default();
    let mut is_widened = vec![false; nest.pairs.len()];
    let mut folded = 0;
    // A pair comes after the one that encloses it, so this starts with the innermost.
    for (outer, inner) in nest.inner.iter().enumerate().rev() {
        if inner.is_empty() || inner.iter().any(|&pair| is_widened[pair]) || !nest.has_quiet_gaps(outer) {
            continue;
        }
        // An op that counts by 2 belongs to two pairs, which are folded already.
        if inner.iter().all(|&pair| nest.ops(pair) == nest.ops(outer)) {
            continue;
        }
        is_widened[outer] = true;
        folded += inner.len();
        for op in nest.ops(outer) {
            *changes.entry(op).or_default() += 1;
        }
        for op in inner.iter().flat_map(|&pair| nest.ops(pair)) {
            *changes.entry(op).or_default() -= 1;
        }
    }
    run.count(Optimize::COVERED_PAIRS, folded);
    for (op, change) in changes {
        recount(run, op, change)?;
    }
    Ok(())
}

/// The pairs of a region, and which of them enclose which.
struct Nest<'f, 'a> {
    flow: &'f Flow<'a>,
    ranges: &'f LiveRanges,
    /// The live ranges that start at a retain and end at a release on every path.
    pairs: Vec<Component>,
    /// For each pair, those that it directly encloses.
    inner: Vec<Vec<usize>>,
    /// The events that no gap may hold: all but retains.
    barriers: EventCounts,
}

impl<'f, 'a> Nest<'f, 'a> {
    fn new(flow: &'f Flow<'a>, ranges: &'f LiveRanges) -> Self {
        let fits = |&number: &SegmentIndex| {
            let segment = &ranges.segments[number];
            let is_countable = segment.family != Family::Objc && segment.ops(flow).all(|op| op.count < COUNT_LIMIT);
            is_countable && !segment.is_unmatched
        };
        let mut pairs = ranges.components(|_| true);
        pairs.retain(|pair| pair.exits.is_empty() && pair.segments.iter().all(fits));

        let mut inner = vec![Vec::new(); pairs.len()];
        let mut pair_of: Table<SegmentIndex, Option<usize>> = Table::filled(ranges.segments.len(), None);
        for (number, pair) in pairs.iter().enumerate() {
            let enclosing_pair = |segment: SegmentIndex| {
                let segment = &ranges.segments[segment];
                pair_of[segment.enclosing.filter(|&outer| ranges.segments[outer].family == segment.family)?]
            };
            if let Some(outer) = enclosing_pair(pair.segments[0])
                && pair.segments.iter().all(|&segment| enclosing_pair(segment) == Some(outer))
            {
                inner[outer].push(number);
            }
            for &segment in &pair.segments {
                pair_of[segment] = Some(number);
            }
        }
        let barriers = flow.count_events(|event| !matches!(event.step, Step::Retain(..)));
        Self { flow, ranges, pairs, inner, barriers }
    }

    /// The retains and releases of a pair, in the order of the region.
    fn ops(&self, pair: usize) -> Vec<OpId> {
        let mut segments = self.pairs[pair].segments.clone();
        segments.sort_unstable();
        let ops = segments.into_iter().flat_map(|segment| self.ranges.segments[segment].ops(self.flow));
        ops.map(|counting| counting.op.id()).collect()
    }

    /// Whether all barriers in the pair `outer`, and all its ways to stop or to loop, lie in its inner pairs.
    ///
    /// The inner pairs lie within `outer` and do not overlap, so it is enough to compare how many there are.
    fn has_quiet_gaps(&self, outer: usize) -> bool {
        let segments_of = |pair: usize| self.pairs[pair].segments.iter().map(|&number| &self.ranges.segments[number]);
        let hazards_in = |pair: usize| -> usize {
            let mut hazards = 0;
            for segment in segments_of(pair) {
                hazards += self.barriers.count_in(&segment.events);
                hazards += usize::from(!segment.has_release && self.may_stop_or_loop(segment.block));
            }
            hazards
        };
        let mut accounted_for = 0;
        for &pair in &self.inner[outer] {
            // Its releases go with it.
            accounted_for += hazards_in(pair) + segments_of(pair).filter(|segment| segment.has_release).count();
        }
        accounted_for == hazards_in(outer)
    }

    fn may_stop_or_loop(&self, block: NodeIndex) -> bool {
        let cfg = &self.flow.cfg;
        cfg.outgoing(block).iter().any(|&edge| cfg.is_retreating(edge) || self.flow.nodes[cfg.target(edge)].only_aborts)
    }
}
