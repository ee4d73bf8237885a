//! Natural loops and their nesting.
//!
//! The body of a loop is what a search backwards from its latches passes before it meets the header. Headers are taken
//! from the bottom of the dominator tree up, so inner loops are found first. A union-find then collapses each finished
//! loop into its header, and an outer search steps over it at once (Tarjan, "Testing Flow Graph Reducibility", 1974).
//! That takes near linear time. The loops are stored in preorder, so both those nested in one and its blocks are
//! ranges.

use std::fmt;
use std::ops::Range;

use isogloss_ir::cfg::{Graph, Index, NodeIndex, Table};
use isogloss_ir::{BlockId, DominatorTree, Ir, Op, index_type};

use super::components::node_components;
use super::forest::{Forest, ROOT, branching_regions};

/// The natural loops that branches form in each region of an op.
///
/// An edge to a block that dominates its source is a back edge. All back edges to one header make one loop, so two
/// loops are either nested or apart. Unreachable blocks are in no loop, and an op that repeats its region is not one.
///
/// A cycle that can be entered at several blocks has no back edge, and is no loop: its blocks belong to the loops
/// around it, and loops inside it are found as usual. [`irreducible_cycles`](Self::irreducible_cycles) lists such
/// cycles.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_passes::analysis::Loops;
///
/// let text = r#"
///     "t.function"() ({
///       "t.branch"()[^again] : () -> ()
///     ^again:
///       "t.branch"()[^again, ^end] : () -> ()
///     ^end:
///       "t.return"() : () -> ()
///     }) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let function = ir.root().children().next().unwrap();
/// let blocks: Vec<_> = function.region(0).blocks().map(|block| block.id()).collect();
/// let loops = Loops::new(function);
/// assert!(loops.innermost(blocks[1]).unwrap().exits(&ir).eq([(blocks[1], blocks[2])]));
/// assert_eq!(loops.depth(blocks[2]), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Loops {
    dominators: Forest,
    /// Each loop is followed by those nested in it.
    loops: Table<LoopIndex, LoopData>,
    /// The innermost loop of each block.
    innermost: Table<NodeIndex, Option<LoopIndex>>,
    /// The blocks by their innermost loop, so that those of any loop are in a row.
    members: Vec<BlockId>,
    irreducible: Vec<Vec<BlockId>>,
}

index_type! {
    struct LoopIndex;
}

#[derive(Clone, Debug)]
struct LoopData {
    parent: Option<LoopIndex>,
    depth: usize,
    /// The first loop after those nested in it.
    end: LoopIndex,
    /// A range of [`Loops::members`].
    members: Range<usize>,
    latches: Vec<BlockId>,
}

/// One natural loop of a [`Loops`].
#[derive(Clone, Copy)]
pub struct Loop<'l> {
    loops: &'l Loops,
    number: LoopIndex,
}

/// The sources of the back edges to `header`.
fn latches_of(forest: &Forest, graph: &Graph, header: NodeIndex) -> impl Iterator<Item = NodeIndex> {
    graph.predecessors(header).filter(move |&source| forest.dominates(header, source))
}

/// For each block, the header of the nearest loop around it, not counting one that it is the header of; or else the
/// root.
fn enclosing_headers(forest: &Forest, graph: &Graph) -> Table<NodeIndex, NodeIndex> {
    let mut enclosing = graph.node_table(ROOT);
    // A union-find, in which each block leads to the header of the outermost loop found around it so far.
    let mut leaders: Table<NodeIndex, NodeIndex> = graph.nodes().collect();
    for header in forest.nodes().rev() {
        let mut pending: Vec<NodeIndex> = latches_of(forest, graph, header).collect();
        while let Some(mut block) = pending.pop() {
            while leaders[block] != block {
                leaders[block] = leaders[leaders[block]];
                block = leaders[block];
            }
            if block != header {
                leaders[block] = header;
                enclosing[block] = header;
                pending.extend(graph.predecessors(block));
            }
        }
    }
    enclosing
}

/// The cycles that are left once the back edges are taken away.
fn irreducible_cycles(forest: &Forest, graph: &Graph) -> Vec<Vec<BlockId>> {
    let forward_sources = |node| graph.predecessors(node).filter(move |&source| !forest.dominates(node, source));
    let mut cycles = Vec::new();
    for component in node_components(graph, forward_sources) {
        if component.len() > 1 {
            cycles.push(component.into_iter().map(|node| forest.block(node)).collect());
        }
    }
    cycles
}

/// What lies directly in a loop, besides its header.
#[derive(Clone, Default)]
struct Contents {
    inner_headers: Vec<NodeIndex>,
    other_blocks: Vec<NodeIndex>,
}

impl Loops {
    /// The loops in all regions of `root`, at any depth.
    pub fn new(root: Op<'_>) -> Self {
        let forest = Forest::new(branching_regions(root).map(DominatorTree::new));
        let graph = forest.graph(root.ir());
        let enclosing = enclosing_headers(&forest, &graph);
        // By header. The root has what is in no loop.
        let mut contents = graph.node_table(Contents::default());
        for node in forest.nodes() {
            if latches_of(&forest, &graph, node).next().is_some() {
                contents[enclosing[node]].inner_headers.push(node);
            } else {
                contents[enclosing[node]].other_blocks.push(node);
            }
        }

        let mut loops: Table<LoopIndex, LoopData> = Table::new();
        let mut members = Vec::new();
        let mut innermost = graph.node_table(None);
        let mut pending: Vec<NodeIndex> = contents[ROOT].inner_headers.iter().rev().copied().collect();
        while let Some(header) = pending.pop() {
            let number = loops.next_key();
            let first_member = members.len();
            for &member in std::iter::once(&header).chain(&contents[header].other_blocks) {
                innermost[member] = Some(number);
                members.push(forest.block(member));
            }
            let parent = innermost[enclosing[header]];
            let depth = parent.map_or(1, |parent| loops[parent].depth + 1);
            let mut latches: Vec<BlockId> =
                latches_of(&forest, &graph, header).map(|node| forest.block(node)).collect();
            latches.dedup();
            loops.push(LoopData { parent, depth, end: number.next(), members: first_member..members.len(), latches });
            pending.extend(contents[header].inner_headers.iter().rev());
        }
        // Widen the ranges of each loop to take in those of the loops in it.
        for number in loops.keys().rev() {
            if let Some(parent) = loops[number].parent {
                loops[parent].end = loops[parent].end.max(loops[number].end);
                loops[parent].members.end = loops[parent].members.end.max(loops[number].members.end);
            }
        }
        let irreducible = irreducible_cycles(&forest, &graph);
        Self { dominators: forest, loops, innermost, members, irreducible }
    }

    /// All loops, each before those nested in it.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Loop<'_>> + DoubleEndedIterator + Clone {
        self.loops.keys().map(|number| Loop { loops: self, number })
    }

    /// The innermost loop that holds `block`.
    pub fn innermost(&self, block: BlockId) -> Option<Loop<'_>> {
        self.innermost[self.dominators.node(block)?].map(|number| Loop { loops: self, number })
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: BlockId) -> usize {
        self.innermost(block).map_or(0, Loop::depth)
    }

    /// Whether each cycle of reachable blocks has a back edge.
    pub fn is_reducible(&self) -> bool {
        self.irreducible.is_empty()
    }

    /// The largest sets of blocks that can all reach each other without a back edge.
    pub fn irreducible_cycles(&self) -> impl ExactSizeIterator<Item = impl ExactSizeIterator<Item = BlockId>> {
        self.irreducible.iter().map(|cycle| cycle.iter().copied())
    }
}

impl<'l> Loop<'l> {
    fn data(self) -> &'l LoopData {
        &self.loops.loops[self.number]
    }

    /// The block at which it is entered, which dominates the others.
    pub fn header(self) -> BlockId {
        self.loops.members[self.data().members.start]
    }

    /// The blocks that branch back to the header.
    pub fn latches(self) -> impl ExactSizeIterator<Item = BlockId> + Clone {
        self.data().latches.iter().copied()
    }

    /// Its blocks, with those of nested loops. The header is first.
    pub fn blocks(self) -> impl ExactSizeIterator<Item = BlockId> + Clone {
        self.loops.members[self.data().members.clone()].iter().copied()
    }

    /// Whether `block` is one of its blocks. It takes constant time.
    pub fn contains(self, block: BlockId) -> bool {
        self.loops.innermost(block).is_some_and(|inner| (self.number..self.data().end).contains(&inner.number))
    }

    /// The edges that leave it, each as its block in the loop and its block outside.
    pub fn exits(self, ir: &Ir) -> impl Iterator<Item = (BlockId, BlockId)> {
        let edges = self.blocks().flat_map(|block| ir.block(block).successors().map(move |next| (block, next.id())));
        edges.filter(move |&(_, next)| !self.contains(next))
    }

    /// The loop directly around it.
    pub fn parent(self) -> Option<Self> {
        self.data().parent.map(|number| Self { number, ..self })
    }

    /// The loops directly in it.
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let within = move |number| (number < self.data().end).then_some(Self { number, ..self });
        std::iter::successors(within(self.number.next()), move |child| within(child.data().end))
    }

    /// How many loops hold its header: 1 for an outermost loop.
    pub fn depth(self) -> usize {
        self.data().depth
    }
}

impl PartialEq for Loop<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.header() == other.header()
    }
}

impl Eq for Loop<'_> {}

impl fmt::Debug for Loop<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "loop at {:?}", self.header())
    }
}
