//! The control-flow graph of a region, with numbers for its blocks and edges.
//!
//! An analysis usually keeps something for each block or edge. With a [`Cfg`], that is a [`Table`]: a vector that takes
//! only a [`NodeIndex`], or only an [`EdgeIndex`]. A look-up hashes nothing, and using the wrong kind of number does
//! not compile.

mod graph;
mod table;

use std::ops::Deref;

pub use graph::{EdgeIndex, Graph, NodeIndex};
use rustc_hash::FxHashMap;
pub use table::{Index, Table};

use crate::ir::{Block, BlockId, Region};

/// The blocks that the entry of a region leads to, numbered in reverse postorder, and the branches between them.
///
/// It derefs to its [`Graph`]. The edges are numbered by their source, and then by the position of the successor, so
/// `outgoing(node)[position]` is the edge to that successor. A branch to another region, which no valid IR has, is left
/// out. It holds ids, so it does not borrow the IR, and is stale once the branches change.
///
/// ```
/// use isogloss_ir::cfg::Cfg;
/// use isogloss_ir::{Context, Ir};
///
/// let text = r#"
///     "t.function"() ({
///       "t.branch"()[^loop, ^end] : () -> ()
///     ^end:
///       "t.return"() : () -> ()
///     ^loop:
///       "t.branch"()[^loop, ^end] : () -> ()
///     }) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let body = ir.root().children().next().unwrap().region(0);
/// let cfg = Cfg::new(body);
///
/// // The longest path to each block that goes round no loop.
/// let mut distance = cfg.node_table(0);
/// for edge in cfg.edges().filter(|&edge| !cfg.is_retreating(edge)) {
///     let (source, target) = (cfg.source(edge), cfg.target(edge));
///     distance[target] = distance[target].max(distance[source] + 1);
/// }
/// let end = body.blocks().nth(1).unwrap();
/// assert_eq!(distance[cfg.node(end.id()).unwrap()], 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cfg {
    graph: Graph,
    blocks: Table<NodeIndex, BlockId>,
    nodes: FxHashMap<BlockId, NodeIndex>,
}

impl Cfg {
    /// The graph of `region`. It takes linear time.
    pub fn new(region: Region<'_>) -> Self {
        let order = region.reverse_postorder();
        let blocks: Table<NodeIndex, BlockId> = order.clone().map(Block::id).collect();
        let nodes: FxHashMap<BlockId, NodeIndex> = blocks.iter().map(|(node, &block)| (block, node)).collect();
        let mut edges = Vec::new();
        for (source, block) in blocks.keys().zip(order) {
            for successor in block.successors() {
                if let Some(&target) = nodes.get(&successor.id()) {
                    edges.push((source, target));
                }
            }
        }
        Self { graph: Graph::new(blocks.len(), edges), blocks, nodes }
    }

    /// The node of the entry block, which is the first; `None` if the region is empty.
    pub fn entry(&self) -> Option<NodeIndex> {
        self.nodes().next()
    }

    /// The block that `node` stands for.
    #[inline]
    pub fn block(&self, node: NodeIndex) -> BlockId {
        self.blocks[node]
    }

    /// The node of `block`; `None` if it is unreachable, or in another region.
    #[inline]
    pub fn node(&self, block: BlockId) -> Option<NodeIndex> {
        self.nodes.get(&block).copied()
    }

    /// Whether `edge` leads to its own source or to an earlier node. Exactly these edges close a cycle. In a reducible
    /// graph they are the back edges of the natural loops.
    #[inline]
    pub fn is_retreating(&self, edge: EdgeIndex) -> bool {
        self.target(edge) <= self.source(edge)
    }
}

impl Deref for Cfg {
    type Target = Graph;

    #[inline]
    fn deref(&self) -> &Graph {
        &self.graph
    }
}
