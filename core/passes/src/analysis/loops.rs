//! Natural loops and their nesting.

use std::fmt;
use std::ops::Range;

use isogloss_ir::{BlockId, DominatorTree, Ir, Op};

use super::components::components;
use super::forest::{Forest, branching_regions};

/// The natural loops that branches form in each region of an op.
///
/// An edge to a block that dominates its source is a back edge. All back edges to one header make one loop, so two
/// loops are either nested or apart. Unreachable blocks are in no loop, and an op that repeats its region is not one.
///
/// A cycle that can be entered at several blocks has no back edge, and is no loop: its blocks belong to the loops around
/// it, and loops inside it are found as usual. [`irreducible_cycles`](Self::irreducible_cycles) lists such cycles.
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
    loops: Vec<LoopData>,
    /// The innermost loop of each block number.
    innermost: Vec<Option<usize>>,
    /// The blocks by their innermost loop, so that those of any loop are in a row.
    members: Vec<BlockId>,
    irreducible: Vec<Vec<BlockId>>,
}

#[derive(Clone, Debug)]
struct LoopData {
    parent: Option<usize>,
    depth: usize,
    /// The end of the loops nested in it.
    end: usize,
    members: Range<usize>,
    latches: Vec<BlockId>,
}

/// One natural loop of a [`Loops`].
#[derive(Clone, Copy)]
pub struct Loop<'l> {
    loops: &'l Loops,
    number: usize,
}

/// For each block number, the header of the nearest loop around it, not counting one that it is the header of.
fn enclosing_headers(forest: &Forest, sources: &[Vec<usize>]) -> Vec<Option<usize>> {
    let mut enclosing = vec![None; sources.len()];
    // A union-find, in which each block leads to the header of the outermost loop found around it so far.
    let mut leaders: Vec<usize> = (0..sources.len()).collect();
    for header in forest.numbers().rev() {
        let mut pending: Vec<usize> =
            sources[header].iter().copied().filter(|s| forest.subtree(header).contains(s)).collect();
        while let Some(mut block) = pending.pop() {
            while leaders[block] != block {
                leaders[block] = leaders[leaders[block]];
                block = leaders[block];
            }
            if block != header {
                (leaders[block], enclosing[block]) = (header, Some(header));
                pending.extend(&sources[block]);
            }
        }
    }
    enclosing
}

impl Loops {
    /// The loops in all regions of `root`, at any depth.
    pub fn new(root: Op<'_>) -> Self {
        let forest = Forest::new(branching_regions(root).map(DominatorTree::new));
        let sources_of = |number| {
            let mut sources: Vec<usize> =
                forest.numbered(root.ir().block(forest.block(number)).predecessors()).collect();
            sources.sort_unstable();
            sources.dedup();
            sources
        };
        let sources: Vec<Vec<usize>> = [Vec::new()].into_iter().chain(forest.numbers().map(sources_of)).collect();
        let edges_into = |target: usize, is_back: bool| {
            let subtree = forest.subtree(target);
            sources[target].iter().copied().filter(move |source| subtree.contains(source) == is_back)
        };
        let blocks = |numbers: Vec<usize>| numbers.into_iter().map(|number| forest.block(number)).collect::<Vec<_>>();
        let cycles = components(sources.len(), |target| edges_into(target, false)).into_iter();
        let irreducible = cycles.filter(|cycle| cycle.len() > 1).map(blocks).collect();

        // What lies directly in each header's loop, and at 0 in none.
        let mut inside = vec![Vec::new(); sources.len()];
        for (number, header) in enclosing_headers(&forest, &sources).into_iter().enumerate().skip(1) {
            inside[header.unwrap_or(0)].push(number);
        }
        let is_header = |number: &usize| edges_into(*number, true).next().is_some();
        let (mut loops, mut members, mut innermost) = (Vec::<LoopData>::new(), Vec::new(), vec![None; sources.len()]);
        let mut pending: Vec<_> = inside[0].iter().copied().filter(is_header).rev().map(|top| (top, None)).collect();
        while let Some((header, parent)) = pending.pop() {
            let (number, first) = (loops.len(), members.len());
            let (headers, plain): (Vec<usize>, Vec<usize>) = inside[header].iter().copied().partition(is_header);
            for member in [header].into_iter().chain(plain) {
                innermost[member] = Some(number);
                members.push(forest.block(member));
            }
            let depth = parent.map_or(1, |parent: usize| loops[parent].depth + 1);
            let latches = blocks(edges_into(header, true).collect());
            loops.push(LoopData { parent, depth, end: number + 1, members: first..members.len(), latches });
            pending.extend(headers.into_iter().rev().map(|inner| (inner, Some(number))));
        }
        for number in (0..loops.len()).rev() {
            let (end, last) = (loops[number].end, loops[number].members.end);
            if let Some(parent) = loops[number].parent.map(|parent| &mut loops[parent]) {
                (parent.end, parent.members.end) = (parent.end.max(end), parent.members.end.max(last));
            }
        }
        Self { dominators: forest, loops, innermost, members, irreducible }
    }

    /// All loops, each before those nested in it.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Loop<'_>> + DoubleEndedIterator + Clone {
        (0..self.loops.len()).map(|number| Loop { loops: self, number })
    }

    /// The innermost loop that holds `block`.
    pub fn innermost(&self, block: BlockId) -> Option<Loop<'_>> {
        self.innermost[self.dominators.number(block)?].map(|number| Loop { loops: self, number })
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
        std::iter::successors(within(self.number + 1), move |child| within(child.data().end))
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
