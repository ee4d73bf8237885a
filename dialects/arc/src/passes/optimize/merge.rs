//! Merging the retains and releases of one object in a block into counted ops.

use isogloss_ir::{Block, EditError, OpId, RegionId};
use isogloss_passes::Run;
use rustc_hash::FxHashMap;

use super::Optimize;
use super::edit::recount;
use super::summary::Summaries;
use crate::attributes::Family;
use crate::interfaces::Influence;
use crate::passes::queries::Counting;

/// A retain or a release, with the count that it is to have.
struct Counted {
    op: OpId,
    is_retain: bool,
    old: i32,
    new: i32,
    /// The clock just after it.
    time: Clock,
}

/// How many ops so far can depend on a count, and how many of those stop even a release that is not the last.
#[derive(Clone, Copy, Default, PartialEq)]
struct Clock {
    influences: usize,
    fences: usize,
}

#[derive(Default)]
struct Merger {
    counted: Vec<Counted>,
    merged: usize,
    cancelled: usize,
}

pub(super) fn apply(run: &mut Run<'_>, summaries: &Summaries<'_>, region: RegionId) -> Result<(), EditError> {
    let mut merger = Merger::default();
    run.region(region).blocks().for_each(|block| merger.scan(block, summaries));
    run.count(Optimize::MERGED, merger.merged);
    run.count(Optimize::LOCAL_PAIRS, merger.cancelled);
    let mut changed = merger.counted.into_iter().filter(|counted| counted.new != counted.old);
    changed.try_for_each(|counted| recount(run, counted.op, counted.new - counted.old))
}

impl Merger {
    fn scan(&mut self, block: Block<'_>, summaries: &Summaries<'_>) {
        let (mut clock, mut latest) = (Clock::default(), FxHashMap::default());
        for op in block.ops() {
            let Some(counting) = Counting::of(op).filter(|_| op.results().is_empty()) else {
                let step = usize::from(summaries.influence(op) != Influence::None);
                clock = Clock { influences: clock.influences + step, fences: clock.fences + step };
                continue;
            };
            let Counting { is_retain, family, count, is_nonatomic, .. } = counting;
            let mut next = Counted { op: op.id(), is_retain, old: count, new: count, time: clock };
            let key = (counting.root(), family, is_nonatomic);
            latest.get(&key).into_iter().for_each(|&earlier| self.combine(earlier, &mut next, family));
            if !is_retain && next.new > 0 {
                clock.influences += 1;
                clock.fences += usize::from(summaries.unseen() == Influence::Tests);
            }
            if next.new > 0 {
                latest.insert(key, self.counted.len());
            }
            self.counted.push(Counted { time: clock, ..next });
        }
    }

    /// A release that another op on its object follows is not the last, so it may come later. A retain may come earlier.
    fn combine(&mut self, earlier: usize, next: &mut Counted, family: Family) {
        let earlier = &mut self.counted[earlier];
        let (is_undisturbed, is_unfenced) = (earlier.time == next.time, earlier.time.fences == next.time.fences);
        match (earlier.is_retain, next.is_retain, earlier.new.checked_add(next.new).filter(|_| family != Family::Objc))
        {
            _ if earlier.new == 0 => {}
            (true, true, Some(sum)) if is_undisturbed => {
                (earlier.new, next.new, self.merged) = (sum, 0, self.merged + 1)
            }
            (false, false, Some(sum)) if is_unfenced => {
                (earlier.new, next.new, self.merged) = (0, sum, self.merged + 1)
            }
            (true, false, _) | (false, true, _) if is_undisturbed => {
                let common = earlier.new.min(next.new);
                (earlier.new, next.new, self.cancelled) = (earlier.new - common, next.new - common, self.cancelled + 1);
            }
            _ => {}
        }
    }
}
