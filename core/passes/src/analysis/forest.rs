//! Dominator trees with their blocks numbered in preorder.
//!
//! In preorder each subtree is a range of numbers, so "A dominates B" is a comparison, and whatever is sorted by number
//! can be searched by subtree. Loops, control dependence, divergence and SSA construction all build on that.

use std::ops::Range;

use isogloss_ir::cfg::{Graph, Index, NodeIndex, Table};
use isogloss_ir::{Block, BlockId, DominatorTree, Ir, Op, Region};
use rustc_hash::FxHashMap;

/// The node above all trees of a [`Forest`]. It has no block, and is its own parent.
pub(crate) const ROOT: NodeIndex = NodeIndex::FIRST;

/// The dominator trees, or the post-dominator trees, of some regions. Their blocks are the nodes after [`ROOT`].
#[derive(Clone, Debug)]
pub(crate) struct Forest {
    /// The block of each node but the root.
    blocks: Vec<BlockId>,
    nodes: FxHashMap<BlockId, NodeIndex>,
    parents: Table<NodeIndex, NodeIndex>,
    /// The first node after each subtree.
    ends: Table<NodeIndex, NodeIndex>,
}

/// The regions in `root` that have edges between blocks.
pub(super) fn branching_regions(root: Op<'_>) -> impl Iterator<Item = Region<'_>> {
    root.walk().flat_map(Op::regions).filter(|region| region.blocks().nth(1).is_some())
}

impl Forest {
    pub(crate) fn new(trees: impl IntoIterator<Item = DominatorTree>) -> Self {
        let mut blocks = Vec::new();
        let mut nodes = FxHashMap::default();
        let mut parents: Table<NodeIndex, NodeIndex> = Table::filled(1, ROOT);
        for tree in trees {
            for block in tree.blocks() {
                let parent = tree.parent(block).map_or(ROOT, |parent| nodes[&parent]);
                blocks.push(block);
                nodes.insert(block, parents.push(parent));
            }
        }
        let mut ends: Table<NodeIndex, NodeIndex> = parents.keys().map(NodeIndex::next).collect();
        for (node, &parent) in parents.iter().rev() {
            ends[parent] = ends[parent].max(ends[node]);
        }
        Self { blocks, nodes, parents, ends }
    }

    /// How many nodes there are, with the root.
    pub(crate) fn node_count(&self) -> usize {
        self.parents.len()
    }

    /// The nodes that have blocks.
    pub(crate) fn nodes(&self) -> impl ExactSizeIterator<Item = NodeIndex> + DoubleEndedIterator + use<> {
        (1..self.node_count()).map(NodeIndex::new)
    }

    pub(crate) fn node(&self, block: BlockId) -> Option<NodeIndex> {
        self.nodes.get(&block).copied()
    }

    /// The nodes of those of `blocks` that have one.
    pub(crate) fn nodes_of<'a>(&self, blocks: impl Iterator<Item = Block<'a>>) -> impl Iterator<Item = NodeIndex> {
        blocks.filter_map(|block| self.node(block.id()))
    }

    pub(crate) fn block(&self, node: NodeIndex) -> BlockId {
        self.blocks[node.index() - 1]
    }

    pub(crate) fn parent(&self, node: NodeIndex) -> NodeIndex {
        self.parents[node]
    }

    /// The nodes that `node` dominates, itself included.
    pub(crate) fn subtree(&self, node: NodeIndex) -> Range<NodeIndex> {
        node..self.ends[node]
    }

    pub(crate) fn dominates(&self, dominator: NodeIndex, node: NodeIndex) -> bool {
        self.subtree(dominator).contains(&node)
    }

    /// The branches between its blocks. The edges out of a node are in the order of its successors, and the edges into
    /// it in the order of their sources.
    pub(crate) fn graph(&self, ir: &Ir) -> Graph {
        let mut edges = Vec::new();
        for source in self.nodes() {
            for target in self.nodes_of(ir.block(self.block(source)).successors()) {
                edges.push((source, target));
            }
        }
        Graph::new(self.node_count(), edges)
    }
}
