//! Dominance frontiers, searched for on demand.
//!
//! The frontier of a block is where its dominance ends: the blocks that it does not strictly dominate, but of which it
//! dominates a predecessor. Together the frontiers can be of quadratic size, so they are not stored.
//!
//! For one block, list its immediate dominator and then its predecessors, all in preorder. A subtree has that block in
//! its frontier exactly if it holds one of the predecessors, but starts after the entry before that one in the list. At
//! most one predecessor meets both conditions. So all edges are sorted by source, which makes those out of a subtree a
//! range, and a segment tree finds the edges in that range whose previous entry is small enough. A query takes
//! logarithmic time for each block in its answer.

use isogloss_ir::cfg::{Index, NodeIndex};
use isogloss_ir::{Block, BlockId, DominatorTree, Ir, Region};

use super::forest::{Forest, ROOT};
use super::minima::Minima;

/// The iterated dominance frontier of `blocks` in `region`, in no stated order. Those are the blocks that would need an
/// argument for a variable which is written in `blocks`. Unreachable blocks are left out. It takes near linear time.
pub fn iterated_frontier(region: Region<'_>, blocks: impl IntoIterator<Item = BlockId>) -> Vec<BlockId> {
    let forest = Forest::new([DominatorTree::new(region)]);
    let nodes = blocks.into_iter().filter_map(|block| forest.node(block)).collect();
    let mut found = Frontiers::new(&forest, region.ir(), |block| block.predecessors()).iterated(&forest, nodes, ROOT);
    found.sort_unstable();
    found.dedup();
    found.into_iter().map(|node| forest.block(node)).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    source: NodeIndex,
    target: NodeIndex,
    /// The entry before `source` in the list of `target`.
    previous: NodeIndex,
}

/// The dominance frontiers of a [`Forest`].
#[derive(Clone, Debug)]
pub(crate) struct Frontiers {
    /// Sorted by source.
    edges: Vec<Edge>,
    /// The `previous` of each edge.
    previous: Minima,
    /// The parent of each node.
    parents: Minima,
}

impl Frontiers {
    /// `sources` gives the blocks with an edge into a block, in the direction of the trees.
    pub(crate) fn new<'a, I: Iterator<Item = Block<'a>>>(
        forest: &Forest,
        ir: &'a Ir,
        sources: impl Fn(Block<'a>) -> I,
    ) -> Self {
        let mut edges = Vec::new();
        let mut list = Vec::new();
        for target in forest.nodes() {
            list.clear();
            list.push(forest.parent(target));
            list.extend(forest.nodes_of(sources(ir.block(forest.block(target)))));
            list.sort_unstable();
            list.dedup();
            for pair in list.windows(2) {
                edges.push(Edge { source: pair[1], target, previous: pair[0] });
            }
        }
        edges.sort_unstable();
        let previous = Minima::new(edges.iter().map(|edge| edge.previous.index()));
        let parents = Minima::new((0..forest.node_count()).map(|node| forest.parent(NodeIndex::new(node)).index()));
        Self { edges, previous, parents }
    }

    /// The position in `edges` of one edge to each block in the frontier of `node`.
    fn frontier_edges(&self, forest: &Forest, node: NodeIndex) -> Vec<usize> {
        let first_from = |node| self.edges.partition_point(|edge| edge.source < node);
        self.previous.below(first_from(node)..first_from(forest.subtree(node).end), node.index())
    }

    /// The frontier of `node`.
    pub(crate) fn of(&self, forest: &Forest, node: NodeIndex) -> Vec<NodeIndex> {
        self.frontier_edges(forest, node).into_iter().map(|position| self.edges[position].target).collect()
    }

    /// The iterated frontier of `nodes`, as far as `top` strictly dominates it. It may have repeats.
    pub(crate) fn iterated(&mut self, forest: &Forest, nodes: Vec<NodeIndex>, top: NodeIndex) -> Vec<NodeIndex> {
        self.iterated_within(forest, nodes, top, &|_| true, usize::MAX).expect("no search reaches that limit")
    }

    /// As [`iterated`](Self::iterated), but it neither gives nor goes on from a node that is not `wanted`. It gives up, with
    /// `None`, once it has looked at more than `limit` edges.
    pub(crate) fn iterated_within(
        &mut self,
        forest: &Forest,
        nodes: Vec<NodeIndex>,
        top: NodeIndex,
        wanted: &dyn Fn(NodeIndex) -> bool,
        limit: usize,
    ) -> Option<Vec<NodeIndex>> {
        let is_below_top = |node: NodeIndex| node != top && forest.dominates(top, node);
        let mut pending = nodes;
        pending.retain(|&node| is_below_top(node));
        let mut found = Vec::new();
        // An edge is hidden once found, so that nested frontiers do not find it again.
        let mut hidden = Vec::new();
        while hidden.len() <= limit
            && let Some(node) = pending.pop()
        {
            for position in self.frontier_edges(forest, node) {
                self.previous.set(position, usize::MAX);
                hidden.push(position);
                let target = self.edges[position].target;
                if is_below_top(target) && wanted(target) {
                    found.push(target);
                    pending.push(target);
                }
            }
        }
        for position in hidden {
            self.previous.set(position, self.edges[position].previous.index());
        }
        pending.is_empty().then_some(found)
    }

    /// The nearest node that dominates all of `nodes`; the root if there are none.
    pub(crate) fn common_dominator(&self, nodes: impl Iterator<Item = NodeIndex> + Clone) -> NodeIndex {
        let (Some(first), Some(last)) = (nodes.clone().min(), nodes.max()) else { return ROOT };
        // A preorder walk from `first` to `last` enters a child of their common ancestor, and nothing higher.
        self.parents.least(first.index() + 1..last.index() + 1).map_or(first, NodeIndex::new)
    }
}
