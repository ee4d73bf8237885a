//! Merging the retains and releases of one object in a block.
//!
//! Two ops combine only if nothing between them can release or test. A retain then moves up to an earlier retain, or
//! cancels with a later release. A release moves down to a later release, or cancels with a later retain, if that op is
//! also sure to be reached: it needs a live object, and so shows that the earlier release is not the last.

use isogloss_ir::{Block, EditError, OpId, RegionId, Value};
use isogloss_passes::Run;
use rustc_hash::FxHashMap;

use super::Optimize;
use super::edit::recount;
use super::summary::Summaries;
use crate::attributes::Family;
use crate::interfaces::Influence;
use crate::passes::queries::{Counting, is_transparent};

/// A retain or a release, with the count that it is to have.
struct Counted {
    op: OpId,
    is_retain: bool,
    old: i32,
    new: i32,
    /// What has run in the block up to and including it.
    history: History,
}

/// How many ops of some kinds a block has had so far. Two equal numbers show that there is none between two places.
#[derive(Clone, Copy, Default)]
struct History {
    /// Those that may release or test.
    influential: usize,
    /// Those, and the ones that may end the program.
    opaque: usize,
}

/// What two ops must agree in to be merged.
#[derive(PartialEq, Eq, Hash)]
struct Kind<'a> {
    object: Value<'a>,
    family: Family,
    is_nonatomic: bool,
}

#[derive(Default)]
struct Merger {
    counted: Vec<Counted>,
    merged: usize,
    cancelled: usize,
}

pub(super) fn apply(run: &mut Run<'_>, summaries: &Summaries<'_>, region: RegionId) -> Result<(), EditError> {
    let mut merger = Merger::default();
    for block in run.region(region).blocks() {
        merger.scan(block, summaries);
    }
    run.count(Optimize::MERGED, merger.merged);
    run.count(Optimize::LOCAL_PAIRS, merger.cancelled);
    for Counted { op, old, new, .. } in merger.counted {
        if new != old {
            recount(run, op, new - old)?;
        }
    }
    Ok(())
}

impl Merger {
    fn scan(&mut self, block: Block<'_>, summaries: &Summaries<'_>) {
        let mut history = History::default();
        // The ops of each kind that are left so far, as positions in `counted`, the latest last.
        let mut remaining: FxHashMap<Kind<'_>, Vec<usize>> = FxHashMap::default();
        for op in block.ops() {
            let Some(counting) = Counting::of(op).filter(|_| op.results().is_empty()) else {
                history.influential += usize::from(summaries.influence(op) != Influence::None);
                history.opaque += usize::from(!is_transparent(op));
                continue;
            };
            let Counting { is_retain, family, count, is_nonatomic, .. } = counting;
            let mut next = Counted { op: op.id(), is_retain, old: count, new: count, history };
            let stack = remaining.entry(Kind { object: counting.root(), family, is_nonatomic }).or_default();
            while let Some(&earlier) = stack.last().filter(|_| next.new > 0) {
                self.combine(earlier, &mut next, family);
                if self.counted[earlier].new > 0 {
                    break;
                }
                stack.pop();
            }
            if next.new > 0 {
                stack.push(self.counted.len());
                if !is_retain {
                    history.influential += 1;
                    history.opaque += 1;
                }
            }
            self.counted.push(Counted { history, ..next });
        }
    }

    fn combine(&mut self, earlier: usize, next: &mut Counted, family: Family) {
        let earlier = &mut self.counted[earlier];
        let is_separated = match earlier.is_retain {
            true => earlier.history.influential != next.history.influential,
            false => earlier.history.opaque != next.history.opaque,
        };
        if is_separated {
            return;
        }
        if earlier.is_retain != next.is_retain {
            let common = earlier.new.min(next.new);
            earlier.new -= common;
            next.new -= common;
            self.cancelled += 1;
            return;
        }
        // Objective-C has no counted form.
        let Some(sum) = earlier.new.checked_add(next.new).filter(|_| family != Family::Objc) else { return };
        let (kept, erased) = if next.is_retain { (earlier, next) } else { (next, earlier) };
        kept.new = sum;
        erased.new = 0;
        self.merged += 1;
    }
}
