//! What the ops of a body do to memory, as one list in the order of the text.
//!
//! The touches of a block, and those of an op with all that is nested in it, are each a range of that list. So a search
//! along a path looks only at ops that touch memory, and steps over a nested op without a walk of its own.

use std::ops::Range;

use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Block, BlockId, Op, OpId, Region};
use rustc_hash::FxHashMap;

use super::{AliasAnalysis, Environment, Touch};

pub(crate) struct Event {
    pub(crate) touch: Touch,
    pub(crate) op: OpId,
    pub(crate) block: BlockId,
}

pub(crate) struct Timeline {
    pub(crate) events: Vec<Event>,
    blocks: FxHashMap<BlockId, Range<usize>>,
    /// The ops that touch memory or have regions.
    ops: FxHashMap<OpId, Range<usize>>,
}

enum Task<'a> {
    Enter(Block<'a>),
    /// Visit this op of the block and those after it, or for `None` end the block.
    Continue(Block<'a>, Option<Op<'a>>),
    Leave(Op<'a>),
}

impl Timeline {
    /// The touches in `root` that `keep` picks, without those in nested isolated ops.
    pub(crate) fn new(root: Op<'_>, environment: &Environment, keep: impl Fn(&Touch) -> bool) -> Self {
        let mut timeline = Self { events: Vec::new(), blocks: FxHashMap::default(), ops: FxHashMap::default() };
        let mut aliases = AliasAnalysis::new(environment);
        let mut tasks: Vec<Task<'_>> = root.regions().flat_map(Region::blocks).rev().map(Task::Enter).collect();
        while let Some(task) = tasks.pop() {
            let now = timeline.events.len();
            match task {
                Task::Enter(block) => {
                    timeline.blocks.insert(block.id(), now..now);
                    tasks.push(Task::Continue(block, block.first_op()));
                }
                Task::Continue(block, None) => {
                    _ = timeline.blocks.entry(block.id()).and_modify(|range| range.end = now)
                }
                Task::Leave(op) => _ = timeline.ops.entry(op.id()).and_modify(|range| range.end = now),
                Task::Continue(block, Some(op)) => {
                    let mut touches_memory = false;
                    aliases.visit_touches(op, |touch| {
                        touches_memory = true;
                        if keep(&touch) {
                            timeline.events.push(Event { touch, op: op.id(), block: block.id() });
                        }
                    });
                    if touches_memory || op.has_regions() {
                        timeline.ops.insert(op.id(), now..timeline.events.len());
                    }
                    tasks.push(Task::Continue(block, op.next()));
                    if op.has_regions() && !op.has_trait::<IsolatedFromAbove>() {
                        tasks.push(Task::Leave(op));
                        tasks.extend(op.regions().flat_map(Region::blocks).rev().map(Task::Enter));
                    }
                }
            }
        }
        timeline
    }

    pub(crate) fn of_block(&self, block: BlockId) -> Range<usize> {
        self.blocks[&block].clone()
    }

    /// The events of the ops of `block` with their times, without those of nested ops.
    pub(crate) fn directly_in(&self, block: BlockId) -> impl Iterator<Item = (usize, &Event)> {
        let mut times = self.of_block(block);
        std::iter::from_fn(move || {
            loop {
                let time = times.next()?;
                let event = &self.events[time];
                if event.block == block {
                    return Some((time, event));
                }
                // Stepping over nested blocks keeps a deep nest from being read once for each level.
                times.start = self.of_block(event.block).end;
            }
        })
    }

    /// `None` for an op that has no regions and does nothing to memory.
    pub(crate) fn of_op(&self, op: OpId) -> Option<Range<usize>> {
        self.ops.get(&op).cloned()
    }
}

/// The regions of `root` and of the ops in it, outer ones first, without those of nested isolated ops.
pub(crate) fn own_regions(root: Op<'_>) -> Vec<Region<'_>> {
    let mut regions = Vec::new();
    let mut walk = root.walk();
    while let Some(op) = walk.next() {
        if op != root && op.has_trait::<IsolatedFromAbove>() {
            walk.skip_regions();
        } else {
            regions.extend(op.regions());
        }
    }
    regions
}
