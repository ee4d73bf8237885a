//! A directed graph whose nodes and edges are numbers.
//!
//! It is stored as compressed sparse rows: the edges out of all nodes lie in one vector, grouped by node, and so do the
//! edges into them. A counting sort builds both in linear time, with a fixed number of allocations.

use super::{Index, Table};

crate::index_type! {
    /// A node of a [`Graph`]. In a [`Cfg`](super::Cfg) it stands for a block, and indices compare as the blocks do in
    /// reverse postorder.
    pub struct NodeIndex;
}

crate::index_type! {
    /// An edge of a [`Graph`].
    pub struct EdgeIndex;
}

/// A directed graph with numbered nodes and edges. It may have several edges between two nodes.
///
/// [`Cfg`](super::Cfg) makes one from the blocks of a region. Make your own where nodes are not whole blocks.
///
/// ```
/// use isogloss_ir::cfg::{Graph, Index, NodeIndex};
///
/// let [top, left, right, bottom] = [0, 1, 2, 3].map(NodeIndex::new);
/// let graph = Graph::new(4, [(top, left), (top, right), (left, bottom), (right, bottom)]);
/// assert!(graph.predecessors(bottom).eq([left, right]));
/// assert_eq!(graph.target(graph.outgoing(top)[1]), right);
/// assert!(graph.immediate_dominators(top).all(|(_, dominator)| dominator == top));
/// ```
#[derive(Clone, Debug)]
pub struct Graph {
    ends: Table<EdgeIndex, Ends>,
    outgoing: EdgeLists,
    incoming: EdgeLists,
}

#[derive(Clone, Copy, Debug)]
struct Ends {
    source: NodeIndex,
    target: NodeIndex,
}

/// A list of edges for each node. That of node `n` is `edges[starts[n]..starts[n + 1]]`.
#[derive(Clone, Debug)]
struct EdgeLists {
    starts: Vec<u32>,
    edges: Vec<EdgeIndex>,
}

impl EdgeLists {
    /// Puts each edge in the list of the node that `owner` picks.
    fn new(node_count: usize, ends: &Table<EdgeIndex, Ends>, owner: impl Fn(&Ends) -> NodeIndex) -> Self {
        let mut starts = vec![0; node_count + 1];
        for edge in ends.values() {
            let node = owner(edge);
            assert!(node.index() < node_count, "an edge has {node:?}, but there are only {node_count} nodes");
            starts[node.index()] += 1;
        }
        for node in 1..=node_count {
            starts[node] += starts[node - 1];
        }
        // Each entry is now the end of its list. Filling the lists from the back moves it to the start.
        let mut edges = vec![EdgeIndex::new(0); ends.len()];
        for (edge, its_ends) in ends.iter().rev() {
            let start = &mut starts[owner(its_ends).index()];
            *start -= 1;
            edges[*start as usize] = edge;
        }
        Self { starts, edges }
    }

    #[inline]
    fn of(&self, node: NodeIndex) -> &[EdgeIndex] {
        &self.edges[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}

impl Graph {
    /// A graph of `node_count` nodes. Each edge is given as its source and its target, and is numbered in that order.
    ///
    /// # Panics
    /// If an edge has a node that is not below `node_count`.
    pub fn new(node_count: usize, edges: impl IntoIterator<Item = (NodeIndex, NodeIndex)>) -> Self {
        let ends = edges.into_iter().map(|(source, target)| Ends { source, target }).collect();
        let outgoing = EdgeLists::new(node_count, &ends, |edge| edge.source);
        let incoming = EdgeLists::new(node_count, &ends, |edge| edge.target);
        Self { ends, outgoing, incoming }
    }

    /// How many nodes it has.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.outgoing.starts.len() - 1
    }

    /// How many edges it has.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.ends.len()
    }

    /// The nodes, ascending. The iterator does not borrow the graph.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = NodeIndex> + DoubleEndedIterator + Clone + use<> {
        (0..self.node_count()).map(NodeIndex::new)
    }

    /// The edges, ascending. The iterator does not borrow the graph.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = EdgeIndex> + DoubleEndedIterator + Clone + use<> {
        self.ends.keys()
    }

    /// The node that `edge` leaves.
    #[inline]
    pub fn source(&self, edge: EdgeIndex) -> NodeIndex {
        self.ends[edge].source
    }

    /// The node that `edge` leads to.
    #[inline]
    pub fn target(&self, edge: EdgeIndex) -> NodeIndex {
        self.ends[edge].target
    }

    /// The edges out of `node`, ascending.
    #[inline]
    pub fn outgoing(&self, node: NodeIndex) -> &[EdgeIndex] {
        self.outgoing.of(node)
    }

    /// The edges into `node`, ascending.
    #[inline]
    pub fn incoming(&self, node: NodeIndex) -> &[EdgeIndex] {
        self.incoming.of(node)
    }

    /// The target of each edge out of `node`.
    pub fn successors(
        &self,
        node: NodeIndex,
    ) -> impl ExactSizeIterator<Item = NodeIndex> + DoubleEndedIterator + Clone {
        self.outgoing(node).iter().map(|&edge| self.target(edge))
    }

    /// The source of each edge into `node`.
    pub fn predecessors(
        &self,
        node: NodeIndex,
    ) -> impl ExactSizeIterator<Item = NodeIndex> + DoubleEndedIterator + Clone {
        self.incoming(node).iter().map(|&edge| self.source(edge))
    }

    /// A side table with `value` for each node.
    pub fn node_table<V: Clone>(&self, value: V) -> Table<NodeIndex, V> {
        Table::filled(self.node_count(), value)
    }

    /// A side table with `value` for each edge.
    pub fn edge_table<V: Clone>(&self, value: V) -> Table<EdgeIndex, V> {
        Table::filled(self.edge_count(), value)
    }

    /// Each node that `root` leads to, other than `root`, with its immediate dominator. A node comes after its
    /// dominators.
    pub fn immediate_dominators(&self, root: NodeIndex) -> impl ExactSizeIterator<Item = (NodeIndex, NodeIndex)> {
        let successors = |node| self.successors(NodeIndex::new(node)).map(NodeIndex::index);
        crate::ir::immediate_dominators(self.node_count(), root.index(), successors)
            .map(|(node, dominator)| (NodeIndex::new(node), NodeIndex::new(dominator)))
    }
}
