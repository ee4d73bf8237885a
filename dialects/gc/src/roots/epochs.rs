//! Telling in constant time whether the collector may run between two ops, of which the first dominates the second.
//!
//! The ops of a region are divided into *epochs*, as memory is into versions in memory SSA. An epoch starts after each
//! safepoint, and at each block where different epochs meet. Two such ops are in one epoch exactly if no path from the first
//! to the second has a safepoint. Epochs meet at the iterated dominance frontier of the safepoints, and any other block
//! starts in the epoch in which its immediate dominator ends.

use isogloss_ir::cfg::{Cfg, NodeIndex, Table};
use isogloss_ir::{BlockId, DominatorTree, Op, OpId, Region, Value};
use isogloss_passes::analysis::{Loops, iterated_frontier};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Epoch(u32);

/// The place just before an op that stands directly in a reachable block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Point {
    pub(super) op: OpId,
    pub(super) node: NodeIndex,
    /// The position of the op in its block.
    pub(super) position: usize,
    pub(super) epoch: Epoch,
    /// The epoch in which the op's results are defined.
    pub(super) next_epoch: Epoch,
}

/// The control flow of one region, with its epochs.
pub(super) struct Epochs {
    pub(super) cfg: Cfg,
    pub(super) dominators: DominatorTree,
    /// The headers of the natural loops that have a safepoint.
    pub(super) collecting_loops: FxHashSet<BlockId>,
    /// For each block, the header of the nearest natural loop around it, not counting one that it is the header of.
    pub(super) enclosing_headers: Table<NodeIndex, Option<NodeIndex>>,
    at_start: Table<NodeIndex, Epoch>,
    points: FxHashMap<OpId, Point>,
}

impl Epochs {
    pub(super) fn new(region: Region<'_>, loops: &Loops, is_safepoint: impl Fn(Op<'_>) -> bool) -> Self {
        let (ir, cfg, dominators) = (region.ir(), Cfg::new(region), DominatorTree::new(region));
        let collecting: Vec<BlockId> =
            region.blocks().filter(|it| it.ops().any(&is_safepoint)).map(|it| it.id()).collect();
        let joins: FxHashSet<BlockId> = iterated_frontier(region, collecting.iter().copied()).into_iter().collect();
        let mut collecting_loops = FxHashSet::default();
        for block in collecting {
            let mut around = loops.innermost(block);
            while let Some(found) = around.filter(|found| collecting_loops.insert(found.header())) {
                around = found.parent();
            }
        }

        let mut latest = Epoch::default();
        let mut new_epoch = || {
            latest.0 += 1;
            latest
        };
        let mut at_start = cfg.node_table(Epoch::default());
        let mut at_end = cfg.node_table(Epoch::default());
        let mut points = FxHashMap::default();
        for node in cfg.nodes() {
            let block = cfg.block(node);
            let inherited = dominators.parent(block).and_then(|parent| cfg.node(parent)).map(|parent| at_end[parent]);
            let mut epoch = if joins.contains(&block) { new_epoch() } else { inherited.unwrap_or_default() };
            at_start[node] = epoch;
            for (position, op) in ir.block(block).ops().enumerate() {
                let next_epoch = if is_safepoint(op) { new_epoch() } else { epoch };
                points.insert(op.id(), Point { op: op.id(), node, position, epoch, next_epoch });
                epoch = next_epoch;
            }
            at_end[node] = epoch;
        }
        let enclosing_header = |block| {
            let innermost = loops.innermost(block)?;
            let around = if innermost.header() == block { innermost.parent()? } else { innermost };
            cfg.node(around.header())
        };
        let enclosing_headers = cfg.nodes().map(|node| enclosing_header(cfg.block(node))).collect();
        Self { cfg, dominators, collecting_loops, enclosing_headers, at_start, points }
    }

    /// The point of `op`, if that stands directly in a reachable block.
    pub(super) fn point(&self, op: OpId) -> Option<Point> {
        self.points.get(&op).copied()
    }

    /// The point of `op`, or of the op that holds it.
    pub(super) fn point_around(&self, op: Op<'_>) -> Option<Point> {
        std::iter::once(op).chain(op.ancestors()).find_map(|op| self.point(op.id()))
    }

    /// The epoch in which `value` is defined, if that is directly in a reachable block.
    pub(super) fn of_definition(&self, value: Value<'_>) -> Option<Epoch> {
        match value.defining_op() {
            Some(op) => Some(self.point(op.id())?.next_epoch),
            None => Some(self.at_start[self.cfg.node(value.block()?.id())?]),
        }
    }

    pub(super) fn node_dominates(&self, first: NodeIndex, second: NodeIndex) -> bool {
        self.dominators.dominates(self.cfg.block(first), self.cfg.block(second))
    }

    /// Whether each path to `second` goes through `first`, or they are the same.
    pub(super) fn dominates(&self, first: Point, second: Point) -> bool {
        if first.node == second.node {
            first.position <= second.position
        } else {
            self.node_dominates(first.node, second.node)
        }
    }

    pub(super) fn immediate_dominator(&self, node: NodeIndex) -> Option<NodeIndex> {
        self.cfg.node(self.dominators.parent(self.cfg.block(node))?)
    }
}
