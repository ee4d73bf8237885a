//! One graph for the control flow between blocks and through nested regions.

use std::ops::Range;

use isogloss_ir::interfaces::RegionBranchOp;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Block, BlockId, Op, OpId, Region, RegionId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The ops nested in an op, cut into stretches that control passes straight through.
///
/// A stretch ends with its block, or with an op that runs regions. Control then goes into those, and comes back to the
/// next stretch, which may be empty. An op without [`RegionBranchOp`] may run its regions any number of times, in any
/// order; if it is isolated, as a function is, it does not run them at all, and each is a body of its own.
#[derive(Clone, Debug, Default)]
pub(super) struct Flow {
    /// The ops of each block are in a row, and so are its stretches.
    pub(super) ops: Vec<OpId>,
    pub(super) stretches: Vec<Stretch>,
    /// The first stretch of each body, and the stretches at which control leaves one.
    pub(super) entries: Vec<usize>,
    pub(super) exits: Vec<usize>,
    places: FxHashMap<OpId, Place>,
    blocks: FxHashMap<BlockId, Range<usize>>,
}

#[derive(Clone, Debug)]
pub(super) struct Stretch {
    pub(super) start: Start,
    pub(super) body: RegionId,
    pub(super) ops: Range<usize>,
    pub(super) successors: SmallVec<[Link; 2]>,
    pub(super) predecessors: SmallVec<[Link; 2]>,
}

/// Where a stretch begins.
#[derive(Clone, Copy, Debug)]
pub(super) enum Start {
    Block(BlockId),
    After(OpId),
    /// Between two runs of the regions of an op that does not describe them.
    Between,
}

/// One edge, seen from either end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub(super) stretch: usize,
    /// The op and the position of its successor, if the edge is a branch.
    pub(super) branch: Option<(OpId, usize)>,
}

/// The moment just before `ops[position]`, or the end of the stretch if that op is not in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) stretch: usize,
    pub(super) position: usize,
}

fn runs_regions(op: Op<'_>) -> bool {
    op.has_regions() && (!op.has_trait::<IsolatedFromAbove>() || op.is::<RegionBranchOp>())
}

impl Flow {
    pub(super) fn new(root: Op<'_>) -> Self {
        let mut flow = Self::default();
        // Each region with the body that it is part of.
        let mut regions: Vec<(Region<'_>, Region<'_>)> = root.regions().map(|region| (region, region)).collect();
        let mut done = 0;
        while let Some(&(region, body)) = regions.get(done) {
            region.blocks().for_each(|block| flow.add_block(block, body.id()));
            for op in region.ops().filter(|op| op.has_regions()) {
                regions.extend(op.regions().map(|inner| (inner, if runs_regions(op) { body } else { inner })));
            }
            done += 1;
        }
        for (region, body) in regions {
            if region == body {
                flow.entries.extend(region.entry().map(|entry| flow.block(entry.id()).start));
                flow.exits.extend(flow.ends_of(region));
            }
            region.blocks().for_each(|block| flow.link_branches(block));
            region.ops().filter(|&op| runs_regions(op)).for_each(|op| flow.link_regions(op, body.id()));
        }
        flow
    }

    fn add_stretch(&mut self, start: Start, body: RegionId) -> usize {
        let (ops, successors, predecessors) = (self.ops.len()..self.ops.len(), SmallVec::new(), SmallVec::new());
        self.stretches.push(Stretch { start, body, ops, successors, predecessors });
        self.stretches.len() - 1
    }

    fn add_block(&mut self, block: Block<'_>, body: RegionId) {
        let first = self.add_stretch(Start::Block(block.id()), body);
        let mut stretch = first;
        for op in block.ops() {
            self.places.insert(op.id(), Place { stretch, position: self.ops.len() });
            self.ops.push(op.id());
            self.stretches[stretch].ops.end += 1;
            if runs_regions(op) {
                stretch = self.add_stretch(Start::After(op.id()), body);
            }
        }
        self.blocks.insert(block.id(), first..stretch + 1);
    }

    fn link(&mut self, from: usize, to: usize, branch: Option<(OpId, usize)>) {
        self.stretches[from].successors.push(Link { stretch: to, branch });
        self.stretches[to].predecessors.push(Link { stretch: from, branch });
    }

    fn link_branches(&mut self, block: Block<'_>) {
        let Some(last) = block.last_op() else { return };
        for (position, successor) in last.successors().enumerate().filter(|(_, next)| next.is_beside(block)) {
            self.link(self.block(block.id()).end - 1, self.block(successor.id()).start, Some((last.id(), position)));
        }
    }

    /// The stretches at which control leaves `region`.
    fn ends_of(&self, region: Region<'_>) -> Vec<usize> {
        let ends = region.blocks().filter(|block| block.successors().len() == 0);
        ends.map(|block| self.block(block.id()).end - 1).collect()
    }

    fn link_regions(&mut self, op: Op<'_>, body: RegionId) {
        let before = self.before(op.id()).stretch;
        let after = before + 1;
        if let Some(branch) = op.cast::<RegionBranchOp>() {
            return branch.visit_all_edges(|edge| {
                let from = if edge.source() == op { before } else { self.after(edge.source().id()).stretch };
                let entry = edge.target().and_then(Region::entry);
                self.link(from, entry.map_or(after, |entry| self.block(entry.id()).start), None);
            });
        }
        let between = self.add_stretch(Start::Between, body);
        self.link(before, between, None);
        self.link(between, after, None);
        for region in op.regions() {
            region.entry().into_iter().for_each(|entry| self.link(between, self.block(entry.id()).start, None));
            self.ends_of(region).into_iter().for_each(|end| self.link(end, between, None));
        }
    }

    /// The stretches of `block`.
    #[track_caller]
    pub(super) fn block(&self, block: BlockId) -> Range<usize> {
        self.blocks.get(&block).expect("the block is not in the op that was analysed").clone()
    }

    #[track_caller]
    pub(super) fn block_start(&self, block: BlockId) -> Place {
        let stretch = self.block(block).start;
        Place { stretch, position: self.stretches[stretch].ops.start }
    }

    #[track_caller]
    pub(super) fn block_end(&self, block: BlockId) -> Place {
        let stretch = self.block(block).end - 1;
        Place { stretch, position: self.stretches[stretch].ops.end }
    }

    #[track_caller]
    pub(super) fn before(&self, op: OpId) -> Place {
        *self.places.get(&op).expect("the op is not in the op that was analysed")
    }

    /// The place where `op` has ended, with all that its regions do.
    #[track_caller]
    pub(super) fn after(&self, op: OpId) -> Place {
        let Place { stretch, position } = self.before(op);
        let next = self.stretches.get(stretch + 1).map(|next| next.start);
        let ends_stretch = matches!(next, Some(Start::After(last)) if last == op);
        Place { stretch: stretch + usize::from(ends_stretch), position: position + 1 }
    }
}
