//! One graph for the control flow between blocks and through nested regions.
//!
//! A [`Cfg`](isogloss_ir::cfg::Cfg) covers one region, but liveness and dataflow follow control into the regions of an
//! op and out again. So a node here is a *segment*: a run of ops that control passes straight through. A segment ends
//! with its block, or with an op that runs regions. Control then goes into those, and comes back to the next segment,
//! which may be empty.
//!
//! An op with [`RegionBranchOp`] says how control passes through its regions. Any other may run them any number of
//! times, in any order, and gets one extra segment that leads to all of them and back. An isolated op, such as a
//! function, does not run its regions at all: each is a *body* of its own, with its own entry and exits. Building the
//! graph takes linear time.

use std::ops::Range;

use isogloss_ir::cfg::{EdgeIndex, Graph, Index, NodeIndex, Table};
use isogloss_ir::interfaces::RegionBranchOp;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Block, BlockId, Op, OpId, Region, RegionId};
use rustc_hash::FxHashMap;

/// The segments of all that is nested in an op, and the edges between them.
#[derive(Clone, Debug)]
pub(super) struct Flow {
    pub(super) graph: Graph,
    /// The ops of each block are in a row, and so are its segments.
    pub(super) ops: Vec<OpId>,
    pub(super) segments: Table<NodeIndex, Segment>,
    /// `None` for an edge into or out of a region.
    pub(super) branches: Table<EdgeIndex, Option<Branch>>,
    /// The first segment of each body, and the segments at which control leaves one.
    pub(super) entries: Vec<NodeIndex>,
    pub(super) exits: Vec<NodeIndex>,
    points: FxHashMap<OpId, Point>,
    blocks: FxHashMap<BlockId, BlockSegments>,
}

#[derive(Clone, Debug)]
pub(super) struct Segment {
    pub(super) start: Start,
    pub(super) body: RegionId,
    /// A range of [`Flow::ops`].
    pub(super) ops: Range<usize>,
}

/// Where a segment begins.
#[derive(Clone, Copy, Debug)]
pub(super) enum Start {
    Block(BlockId),
    After(OpId),
    /// Between two runs of the regions of an op that does not describe them.
    Between,
}

/// The edge from an op to its successor at a position.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branch {
    pub(super) op: OpId,
    pub(super) successor: usize,
}

/// The moment just before `ops[position]`, or the end of the segment if that op is not in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Point {
    pub(super) segment: NodeIndex,
    pub(super) position: usize,
}

/// The segments of one block.
#[derive(Clone, Copy, Debug)]
pub(super) struct BlockSegments {
    pub(super) first: NodeIndex,
    pub(super) last: NodeIndex,
}

impl BlockSegments {
    pub(super) fn iter(self) -> impl DoubleEndedIterator<Item = NodeIndex> {
        (self.first.index()..=self.last.index()).map(NodeIndex::new)
    }
}

#[derive(Clone, Copy)]
struct RegionInBody<'a> {
    region: Region<'a>,
    body: RegionId,
}

fn runs_regions(op: Op<'_>) -> bool {
    op.has_regions() && (!op.has_trait::<IsolatedFromAbove>() || op.is::<RegionBranchOp>())
}

/// The regions in `root`, outer ones first.
fn regions_in(root: Op<'_>) -> Vec<RegionInBody<'_>> {
    let mut regions: Vec<_> = root.regions().map(|region| RegionInBody { region, body: region.id() }).collect();
    // The list grows while it is walked.
    let mut done = 0;
    while let Some(&outer) = regions.get(done) {
        for op in outer.region.ops().filter(|op| op.has_regions()) {
            for region in op.regions() {
                regions.push(RegionInBody { region, body: if runs_regions(op) { outer.body } else { region.id() } });
            }
        }
        done += 1;
    }
    regions
}

/// Holds the edges until all are known, and the graph of `flow` can be made.
struct Builder {
    flow: Flow,
    edges: Vec<(NodeIndex, NodeIndex)>,
}

impl Builder {
    fn add_segment(&mut self, start: Start, body: RegionId) -> NodeIndex {
        let next_op = self.flow.ops.len();
        self.flow.segments.push(Segment { start, body, ops: next_op..next_op })
    }

    fn add_block(&mut self, block: Block<'_>, body: RegionId) {
        let first = self.add_segment(Start::Block(block.id()), body);
        let mut segment = first;
        for op in block.ops() {
            self.flow.points.insert(op.id(), Point { segment, position: self.flow.ops.len() });
            self.flow.ops.push(op.id());
            self.flow.segments[segment].ops.end += 1;
            if runs_regions(op) {
                segment = self.add_segment(Start::After(op.id()), body);
            }
        }
        self.flow.blocks.insert(block.id(), BlockSegments { first, last: segment });
    }

    fn add_edge(&mut self, source: NodeIndex, target: NodeIndex, branch: Option<Branch>) {
        self.edges.push((source, target));
        self.flow.branches.push(branch);
    }

    fn add_branch_edges(&mut self, block: Block<'_>) {
        let Some(op) = block.last_op() else { return };
        let source = self.flow.block(block.id()).last;
        for (successor, target) in op.successors().enumerate() {
            if target.is_beside(block) {
                self.add_edge(source, self.flow.block(target.id()).first, Some(Branch { op: op.id(), successor }));
            }
        }
    }

    fn entry_of(&self, region: Region<'_>) -> Option<NodeIndex> {
        Some(self.flow.block(region.entry()?.id()).first)
    }

    /// The segments at which control leaves `region`.
    fn exits_of(&self, region: Region<'_>) -> Vec<NodeIndex> {
        let exits = region.blocks().filter(|block| block.successors().len() == 0);
        exits.map(|block| self.flow.block(block.id()).last).collect()
    }

    fn add_region_edges(&mut self, op: Op<'_>, body: RegionId) {
        let before = self.flow.before(op.id()).segment;
        let after = before.next();
        if let Some(branch) = op.cast::<RegionBranchOp>() {
            branch.visit_all_edges(|edge| {
                let source = if edge.source() == op { before } else { self.flow.after(edge.source().id()).segment };
                let target = edge.target().and_then(|region| self.entry_of(region)).unwrap_or(after);
                self.add_edge(source, target, None);
            });
            return;
        }
        let between = self.add_segment(Start::Between, body);
        self.add_edge(before, between, None);
        self.add_edge(between, after, None);
        for region in op.regions() {
            if let Some(entry) = self.entry_of(region) {
                self.add_edge(between, entry, None);
            }
            for exit in self.exits_of(region) {
                self.add_edge(exit, between, None);
            }
        }
    }
}

impl Flow {
    pub(super) fn new(root: Op<'_>) -> Self {
        let flow = Self {
            graph: Graph::new(0, []),
            ops: Vec::new(),
            segments: Table::new(),
            branches: Table::new(),
            entries: Vec::new(),
            exits: Vec::new(),
            points: FxHashMap::default(),
            blocks: FxHashMap::default(),
        };
        let mut builder = Builder { flow, edges: Vec::new() };
        let regions = regions_in(root);
        for &RegionInBody { region, body } in &regions {
            for block in region.blocks() {
                builder.add_block(block, body);
            }
        }
        for RegionInBody { region, body } in regions {
            if region.id() == body {
                builder.flow.entries.extend(builder.entry_of(region));
                builder.flow.exits.extend(builder.exits_of(region));
            }
            for block in region.blocks() {
                builder.add_branch_edges(block);
            }
            for op in region.ops().filter(|&op| runs_regions(op)) {
                builder.add_region_edges(op, body);
            }
        }
        Self { graph: Graph::new(builder.flow.segments.len(), builder.edges), ..builder.flow }
    }

    #[track_caller]
    pub(super) fn block(&self, block: BlockId) -> BlockSegments {
        *self.blocks.get(&block).expect("the block is not in the op that was analysed")
    }

    #[track_caller]
    pub(super) fn block_start(&self, block: BlockId) -> Point {
        let segment = self.block(block).first;
        Point { segment, position: self.segments[segment].ops.start }
    }

    #[track_caller]
    pub(super) fn block_end(&self, block: BlockId) -> Point {
        let segment = self.block(block).last;
        Point { segment, position: self.segments[segment].ops.end }
    }

    #[track_caller]
    pub(super) fn before(&self, op: OpId) -> Point {
        *self.points.get(&op).expect("the op is not in the op that was analysed")
    }

    /// The point where `op` has ended, with all that its regions do.
    #[track_caller]
    pub(super) fn after(&self, op: OpId) -> Point {
        let Point { segment, position } = self.before(op);
        let next_start = self.segments.get(segment.next()).map(|next| next.start);
        let ends_segment = matches!(next_start, Some(Start::After(last)) if last == op);
        Point { segment: if ends_segment { segment.next() } else { segment }, position: position + 1 }
    }
}
