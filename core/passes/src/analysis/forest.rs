//! Dominator trees with their blocks numbered, and their dominance frontiers.

use std::ops::Range;

use isogloss_ir::{Block, BlockId, DominatorTree, Ir, Op, Region};
use rustc_hash::FxHashMap;

use super::minima::Minima;

/// The dominator trees, or the post-dominator trees, of some regions.
///
/// Blocks are numbered from 1 in preorder, so each subtree is a range. Number 0 is a root above all trees.
#[derive(Clone, Debug)]
pub(crate) struct Forest {
    blocks: Vec<BlockId>,
    numbers: FxHashMap<BlockId, usize>,
    parents: Vec<usize>,
    ends: Vec<usize>,
}

/// The regions in `root` that have edges between blocks.
pub(super) fn branching_regions(root: Op<'_>) -> impl Iterator<Item = Region<'_>> {
    root.walk().flat_map(Op::regions).filter(|region| region.blocks().nth(1).is_some())
}

impl Forest {
    pub(crate) fn new(trees: impl IntoIterator<Item = DominatorTree>) -> Self {
        let mut forest = Self { blocks: Vec::new(), numbers: FxHashMap::default(), parents: vec![0], ends: Vec::new() };
        for tree in trees {
            for block in tree.blocks() {
                forest.blocks.push(block);
                forest.numbers.insert(block, forest.blocks.len());
                forest.parents.push(tree.parent(block).map_or(0, |parent| forest.numbers[&parent]));
            }
        }
        forest.ends = (1..=forest.parents.len()).collect();
        for (number, &parent) in forest.parents.iter().enumerate().rev() {
            forest.ends[parent] = forest.ends[parent].max(forest.ends[number]);
        }
        forest
    }

    /// The numbers of all blocks.
    pub(crate) fn numbers(&self) -> Range<usize> {
        1..self.parents.len()
    }

    pub(crate) fn number(&self, block: BlockId) -> Option<usize> {
        self.numbers.get(&block).copied()
    }

    pub(crate) fn block(&self, number: usize) -> BlockId {
        self.blocks[number - 1]
    }

    pub(crate) fn parent(&self, number: usize) -> usize {
        self.parents[number]
    }

    /// The numbers that `number` dominates.
    pub(crate) fn subtree(&self, number: usize) -> Range<usize> {
        number..self.ends[number]
    }

    /// The numbers of those of `blocks` that have one.
    pub(crate) fn numbered<'a>(&self, blocks: impl Iterator<Item = Block<'a>>) -> impl Iterator<Item = usize> {
        blocks.filter_map(|block| self.number(block.id()))
    }
}

/// The dominance frontiers of a [`Forest`]. Together they can be of quadratic size, so each is searched for on demand.
///
/// Take the sources of the edges into a block in preorder, after its immediate dominator, which is above them all. A
/// subtree has that block in its frontier if it holds one of the sources but starts after the number before that one.
#[derive(Clone, Debug)]
pub(crate) struct Frontiers {
    /// The source and target of each edge, by source.
    edges: Vec<(usize, usize)>,
    /// For each edge, that earlier number.
    earlier: Minima,
    parents: Minima,
}

impl Frontiers {
    /// `sources` gives the blocks with an edge into a block, in the direction of the trees.
    pub(crate) fn new<'a, I: Iterator<Item = Block<'a>>>(
        forest: &Forest,
        ir: &'a Ir,
        sources: impl Fn(Block<'a>) -> I,
    ) -> Self {
        let (mut edges, mut chain) = (Vec::new(), Vec::new());
        for target in forest.numbers() {
            chain.push(forest.parent(target));
            chain.extend(forest.numbered(sources(ir.block(forest.block(target)))));
            chain.sort_unstable();
            chain.dedup();
            edges.extend(chain.windows(2).map(|pair| (pair[1], target, pair[0])));
            chain.clear();
        }
        edges.sort_unstable();
        Self {
            earlier: Minima::new(edges.iter().map(|&(.., earlier)| earlier)),
            edges: edges.into_iter().map(|(source, target, _)| (source, target)).collect(),
            parents: Minima::new(forest.parents.iter().copied()),
        }
    }

    fn edges_out_of(&self, subtree: Range<usize>) -> Vec<usize> {
        let first_from = |number| self.edges.partition_point(|&(source, _)| source < number);
        self.earlier.below(first_from(subtree.start)..first_from(subtree.end), subtree.start)
    }

    /// The frontier of `number`.
    pub(crate) fn of(&self, forest: &Forest, number: usize) -> Vec<usize> {
        self.edges_out_of(forest.subtree(number)).into_iter().map(|edge| self.edges[edge].1).collect()
    }

    /// The iterated frontier of `numbers`, as far as `top` strictly dominates it. It may have repeats.
    pub(crate) fn iterated(&mut self, forest: &Forest, mut numbers: Vec<usize>, top: usize) -> Vec<usize> {
        let (below_top, mut found, mut spent) = (top + 1..forest.subtree(top).end, Vec::new(), Vec::new());
        numbers.retain(|number| below_top.contains(number));
        while let Some(number) = numbers.pop() {
            // An edge is hidden once found, so that nested frontiers do not find it again.
            for edge in self.edges_out_of(forest.subtree(number)) {
                spent.push((edge, self.earlier.replace(edge, usize::MAX)));
                let target = Some(self.edges[edge].1).filter(|target| below_top.contains(target));
                found.extend(target);
                numbers.extend(target);
            }
        }
        spent.into_iter().for_each(|(edge, earlier)| _ = self.earlier.replace(edge, earlier));
        found
    }

    /// The nearest number that dominates all from `first` to `last`.
    pub(crate) fn common_dominator(&self, first: usize, last: usize) -> usize {
        self.parents.least(first + 1..last + 1).unwrap_or(first)
    }
}
