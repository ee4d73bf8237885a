//! Dominance and post-dominance, in one region and through nested ones.
//!
//! Immediate dominators come from the Semi-NCA algorithm (Georgiadis, "Linear-Time Algorithms for Dominators and
//! Related Problems", 2005), which takes O(m log n) time on any graph. The tree is then laid out in preorder. Each
//! subtree is one range of that order, so "does A dominate B" is two comparisons. Post-dominance is the same on the
//! reversed edges, from a virtual root that leads to all exits. Nothing here recurses.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::{Block, BlockId, Definition, Op, Region, RegionId, Value};

const NONE: u32 = u32::MAX;

/// The dominator tree or the post-dominator tree of the blocks of one region. It holds ids, so it does not borrow the
/// IR.
///
/// A block is in the tree if it can be reached: from the entry, or for post-dominance, backwards from a block with no
/// successors. A loop that is never left counts as leaving at its last block.
///
/// ```
/// use isogloss_ir::{Context, DominatorTree, Ir};
///
/// let text = r#"
///     "t.function"() ({
///       "t.branch"()[^then, ^end] : () -> ()
///     ^then:
///       "t.branch"()[^end] : () -> ()
///     ^end:
///       "t.return"() : () -> ()
///     }) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let body = ir.root().children().next().unwrap().region(0);
/// let blocks: Vec<_> = body.blocks().map(|block| block.id()).collect();
/// assert_eq!(DominatorTree::new(body).parent(blocks[2]), Some(blocks[0]));
/// assert!(DominatorTree::post(body).dominates(blocks[2], blocks[0]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct DominatorTree {
    /// Numbers of a depth-first search. Number 0 is a root above the entry or the exits, and has no block.
    numbers: FxHashMap<BlockId, u32>,
    /// Indexed by those numbers.
    nodes: Vec<Node>,
    /// The blocks in the order of a walk of the tree, so that each subtree is one run.
    preorder: Vec<BlockId>,
}

/// A block's place in the dominator tree.
#[derive(Clone, Copy, Debug)]
struct Node {
    /// The number of its immediate dominator.
    parent: u32,
    /// Its place in `preorder` plus one.
    start: u32,
    /// The number of blocks in its subtree, including itself.
    size: u32,
}

/// A depth-first numbering of blocks.
struct DepthFirstSearch<'a> {
    numbers: FxHashMap<BlockId, u32>,
    /// The block of each number. Number 0 is the virtual root, which has none.
    blocks: Vec<Option<Block<'a>>>,
    /// The parent of each number in the tree of the search.
    parents: Vec<u32>,
}

impl<'a> DepthFirstSearch<'a> {
    fn new() -> Self {
        Self { numbers: FxHashMap::default(), blocks: vec![None], parents: vec![0] }
    }

    /// Searches backwards from `start`, and returns whether it had not been reached before.
    fn explore_if_new(&mut self, start: Block<'a>) -> bool {
        let is_new = !self.numbers.contains_key(&start.id());
        if is_new {
            self.explore(start, predecessors);
        }
        is_new
    }

    /// Numbers the blocks that are newly reached from `start`, which becomes a child of the virtual root. `onward`
    /// gives the edges.
    fn explore<I: Iterator<Item = Block<'a>>>(&mut self, start: Block<'a>, onward: impl Fn(Block<'a>) -> I) {
        let mut pending = vec![(start, 0)];
        while let Some((block, parent)) = pending.pop() {
            let number = self.blocks.len() as u32;
            if *self.numbers.entry(block.id()).or_insert(number) == number {
                self.blocks.push(Some(block));
                self.parents.push(parent);
                pending.extend(onward(block).filter(|next| next.is_beside(block)).map(|next| (next, number)));
            }
        }
    }
}

/// The immediate dominator of each node. Nodes are numbered in the preorder of a depth-first search, `parents` is the
/// tree of that search, and `predecessors` gives the predecessors of a node.
fn semi_nca<I: Iterator<Item = u32>>(parents: &[u32], predecessors: impl Fn(usize) -> I) -> Vec<u32> {
    let semi = semidominators(parents, predecessors);
    // The immediate dominator is the nearest ancestor of the parent, in the dominator tree so far, that is not below
    // the semidominator. Skew-binary jump pointers keep that climb logarithmic on a tall tree.
    let count = parents.len();
    let mut dominators = parents.to_vec();
    let mut jump = vec![0; count];
    let mut depth = vec![0u32; count];
    for number in 1..count {
        let bound = semi[number] as usize;
        let mut found = parents[number] as usize;
        while found > bound {
            found = if jump[found] > bound { jump[found] } else { dominators[found] as usize };
        }
        dominators[number] = found as u32;
        depth[number] = depth[found] + 1;
        // Two jumps of equal length merge into one that is a step longer than both together.
        let far = jump[found];
        let farther = jump[far];
        jump[number] = if depth[found] - depth[far] == depth[far] - depth[farther] { farther } else { found };
    }
    dominators
}

/// For each node, the least node that has a path to it through greater nodes only.
///
/// Nodes are taken from the last to the first, and each is then linked to its parent in a forest with path compression.
fn semidominators<I: Iterator<Item = u32>>(parents: &[u32], predecessors: impl Fn(usize) -> I) -> Vec<u32> {
    let count = parents.len();
    let mut semi: Vec<u32> = (0..count as u32).collect();
    // The least semidominator on the compressed path from each number to its ancestor.
    let mut least = semi.clone();
    let mut ancestor = vec![NONE; count];
    let mut path = Vec::new();
    for number in (1..count).rev() {
        semi[number] = parents[number];
        for source in predecessors(number) {
            // Climb to just below the root of the source's tree, and then point all that was passed at that root.
            let mut top = source as usize;
            while ancestor[top] != NONE && ancestor[ancestor[top] as usize] != NONE {
                path.push(top);
                top = ancestor[top] as usize;
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestor[below] = ancestor[top];
                top = below;
            }
            semi[number] = semi[number].min(least[source as usize]);
        }
        least[number] = semi[number];
        ancestor[number] = parents[number];
    }
    semi
}

/// Dominance in any graph whose nodes are the numbers below `count`.
///
/// It gives each node that `root` leads to, but `root` itself, with its immediate dominator, which comes earlier.
///
/// ```
/// let edges = [vec![1, 2], vec![3], vec![3], vec![]];
/// let mut found: Vec<_> = isogloss_ir::immediate_dominators(4, 0, |node| edges[node].iter().copied()).collect();
/// found.sort();
/// assert_eq!(found, [(1, 0), (2, 0), (3, 0)]);
/// ```
pub fn immediate_dominators<I: Iterator<Item = usize>>(
    count: usize,
    root: usize,
    successors: impl Fn(usize) -> I,
) -> impl ExactSizeIterator<Item = (usize, usize)> {
    // `numbers` maps a node to its place in a depth-first search, and `nodes` maps back.
    let mut numbers = vec![NONE; count];
    let mut nodes = Vec::new();
    let mut parents = Vec::new();
    let mut predecessors = vec![SmallVec::<[u32; 4]>::new(); count];
    let mut pending = vec![(root, 0)];
    while let Some((node, source)) = pending.pop() {
        predecessors[node].push(source);
        if numbers[node] == NONE {
            numbers[node] = nodes.len() as u32;
            nodes.push(node);
            parents.push(source);
            pending.extend(successors(node).map(|next| (next, numbers[node])));
        }
    }
    let dominators = semi_nca(&parents, |number| predecessors[nodes[number]].iter().copied());
    (1..nodes.len()).map(move |number| (nodes[number], nodes[dominators[number] as usize]))
}

impl<'a> Region<'a> {
    /// The blocks that the entry leads to. Each comes before its successors, but for those that close a loop.
    ///
    /// ```
    /// use isogloss_ir::{Context, Ir};
    ///
    /// let text = r#"
    ///     "t.function"() ({
    ///       "t.first"()[^middle] : () -> ()
    ///     ^end:
    ///       "t.last"() : () -> ()
    ///     ^dead:
    ///       "t.never"()[^end] : () -> ()
    ///     ^middle:
    ///       "t.second"()[^middle, ^end] : () -> ()
    ///     }) : () -> ()"#;
    /// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
    /// let order = ir.root().children().next().unwrap().region(0).reverse_postorder();
    /// assert!(order.map(|block| block.last_op().unwrap().name().as_str()).eq(["t.first", "t.second", "t.last"]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reverse_postorder(self) -> impl ExactSizeIterator<Item = Block<'a>> + DoubleEndedIterator + Clone {
        let mut order = Vec::new();
        let mut seen = FxHashSet::from_iter(self.entry());
        let mut path = Vec::from_iter(self.entry().map(|entry| (entry, entry.successors())));
        while let Some((block, successors)) = path.last_mut() {
            // The last successor is searched first, so that the order tends to be that of the text.
            match successors.rfind(|&next| next.is_beside(*block) && seen.insert(next)) {
                Some(next) => path.push((next, next.successors())),
                None => order.extend(path.pop().map(|(block, _)| block)),
            }
        }
        order.into_iter().rev()
    }
}

impl DominatorTree {
    /// The dominator tree of `region`.
    pub fn new(region: Region<'_>) -> Self {
        let mut search = DepthFirstSearch::new();
        if let Some(entry) = region.entry() {
            search.explore(entry, |block| block.successors().rev());
        }
        Self::from_search(search, predecessors)
    }

    /// The post-dominator tree of `region`. It has a root for each way out.
    pub fn post(region: Region<'_>) -> Self {
        let exits = region.blocks().filter(|block| block.successors().len() == 0);
        let mut search = DepthFirstSearch::new();
        for exit in exits.clone() {
            search.explore(exit, predecessors);
        }
        // What reaches no exit is in an endless loop, or leads to one. Each such loop needs a root too.
        let loop_roots: Vec<_> = region.blocks().rev().filter(|&block| search.explore_if_new(block)).collect();
        if !loop_roots.is_empty() {
            // A start that only leads to an endless loop is found from that loop's, which came later.
            search = DepthFirstSearch::new();
            for root in exits.chain(loop_roots.into_iter().rev()) {
                search.explore(root, predecessors);
            }
        }
        Self::from_search(search, Block::successors)
    }

    fn from_search<'a, I: Iterator<Item = Block<'a>>>(
        search: DepthFirstSearch<'a>,
        backward: impl Fn(Block<'a>) -> I,
    ) -> Self {
        let dominators = semi_nca(&search.parents, |number| {
            let predecessors = search.blocks[number].into_iter().flat_map(&backward);
            predecessors.filter_map(|source| search.numbers.get(&source.id()).copied())
        });
        let mut nodes: Vec<_> = dominators.into_iter().map(|parent| Node { parent, start: 0, size: 1 }).collect();
        // A dominator has a lower number than the blocks below it, so one pass backwards sums up the sizes of the
        // subtrees.
        for number in (1..nodes.len()).rev() {
            let Node { parent, size, .. } = nodes[number];
            nodes[parent as usize].size += size;
        }
        let mut preorder: Vec<BlockId> = search.blocks.iter().flatten().map(|block| block.id()).collect();
        // Each node takes the next `size` places in the range of its parent.
        let mut next_free = vec![1; nodes.len()];
        for (number, block) in (1..).zip(search.blocks.iter().flatten()) {
            let Node { parent, size, .. } = nodes[number];
            let start = next_free[parent as usize];
            next_free[parent as usize] = start + size;
            next_free[number] = start + 1;
            nodes[number].start = start;
            preorder[start as usize - 1] = block.id();
        }
        Self { numbers: search.numbers, nodes, preorder }
    }

    fn node(&self, block: BlockId) -> Option<Node> {
        self.numbers.get(&block).map(|&number| self.nodes[number as usize])
    }

    /// Whether `block` is in the tree.
    pub fn contains(&self, block: BlockId) -> bool {
        self.numbers.contains_key(&block)
    }

    /// Whether every path to `block` passes through `dominator`, or for post-dominance, every path from it.
    ///
    /// A block dominates itself, and any block dominates one that is not in the tree.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let Some(inner) = self.node(block) else { return true };
        self.node(dominator).is_some_and(|outer| (outer.start..outer.start + outer.size).contains(&inner.start))
    }

    /// The immediate dominator of `block`; `None` for a root, and for a block that is not in the tree.
    pub fn parent(&self, block: BlockId) -> Option<BlockId> {
        let start = self.nodes[self.node(block)?.parent as usize].start;
        Some(self.preorder[start.checked_sub(1)? as usize])
    }

    /// The blocks that `block` immediately dominates.
    pub fn children(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let (mut next, end) = self.node(block).map_or((0, 0), |node| (node.start, node.start + node.size - 1));
        std::iter::from_fn(move || {
            let child = (next < end).then(|| self.preorder[next as usize])?;
            next += self.node(child)?.size;
            Some(child)
        })
    }

    /// The blocks of the tree, each before those that it dominates.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = BlockId> + DoubleEndedIterator + Clone {
        self.preorder.iter().copied()
    }
}

/// The predecessors of `block` by way of their last ops, which are the only edges that `Block::successors` has.
fn predecessors(block: Block<'_>) -> impl Iterator<Item = Block<'_>> {
    block.incoming().filter(|edge| edge.op().next().is_none()).filter_map(|edge| edge.op().block())
}

/// Dominance and post-dominance of ops, blocks and values through nested regions.
///
/// It builds the tree of a region of several blocks when first asked, so it is stale once the edges there change.
///
/// ```
/// use isogloss_ir::{Context, Dominance, Ir};
///
/// let text = r#"
///     "t.function"() ({
///       "t.branch"()[^then, ^end] : () -> ()
///     ^then:
///       "t.branch"()[^end] : () -> ()
///     ^end:
///       "t.return"() : () -> ()
///     }) : () -> ()"#;
/// let ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let body = ir.root().children().next().unwrap().region(0);
/// let ops: Vec<_> = body.ops().collect();
/// let dominance = Dominance::new();
/// assert!(dominance.properly_dominates(ops[0], ops[2]));
/// assert!(!dominance.properly_dominates(ops[1], ops[2]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Dominance {
    trees: Mutex<FxHashMap<(RegionId, Direction), Arc<DominatorTree>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Direction {
    Forward,
    Backward,
}

/// `op` or its ancestor that is directly in the region of `block`, with the block that holds it.
fn ancestor_in_region_of<'a>(op: Op<'a>, block: Block<'a>) -> Option<(Op<'a>, Block<'a>)> {
    let mut outward = std::iter::once(op).chain(op.ancestors()).filter_map(|op| Some((op, op.block()?)));
    outward.find(|&(_, holder)| holder == block || holder.is_beside(block))
}

impl Dominance {
    /// An analysis that knows nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The dominator tree of `region`.
    pub fn tree(&self, region: Region<'_>) -> Arc<DominatorTree> {
        self.tree_towards(region, Direction::Forward)
    }

    /// The post-dominator tree of `region`.
    pub fn post_tree(&self, region: Region<'_>) -> Arc<DominatorTree> {
        self.tree_towards(region, Direction::Backward)
    }

    fn tree_towards(&self, region: Region<'_>, direction: Direction) -> Arc<DominatorTree> {
        let build = if direction == Direction::Forward { DominatorTree::new } else { DominatorTree::post };
        let mut trees = self.trees.lock().unwrap_or_else(PoisonError::into_inner);
        trees.entry((region.id(), direction)).or_insert_with(|| Arc::new(build(region))).clone()
    }

    /// Whether `block` can be reached from the entry of its own region.
    pub fn is_reachable(&self, block: Block<'_>) -> bool {
        block.is_entry() || block.region().is_none_or(|region| self.tree(region).contains(block.id()))
    }

    /// Whether `dominator` dominates `block`, or the block around `block` that is in its region.
    pub fn block_dominates<'a>(&self, dominator: Block<'a>, block: Block<'a>) -> bool {
        self.relates_blocks(dominator, block, Direction::Forward)
    }

    /// Whether `dominator` post-dominates `block`, or the block around `block` that is in its region.
    pub fn block_post_dominates<'a>(&self, dominator: Block<'a>, block: Block<'a>) -> bool {
        self.relates_blocks(dominator, block, Direction::Backward)
    }

    /// Dominance or post-dominance of blocks, according to `direction`.
    fn relates_blocks<'a>(&self, dominator: Block<'a>, block: Block<'a>, direction: Direction) -> bool {
        let mut outward = std::iter::successors(Some(block), |block| block.parent()?.block());
        outward.find(|&block| block == dominator || block.is_beside(dominator)).is_some_and(|block| {
            let in_tree = |region| self.tree_towards(region, direction).dominates(dominator.id(), block.id());
            block == dominator || dominator.region().is_some_and(in_tree)
        })
    }

    /// Whether `first` has run to its end whenever `op` starts. In a graph region that holds for any two ops.
    pub fn properly_dominates<'a>(&self, first: Op<'a>, op: Op<'a>) -> bool {
        self.relates_ops(first, op, Direction::Forward)
    }

    /// Whether `last` is sure to run after `op`, if the region is left at all.
    pub fn properly_post_dominates<'a>(&self, last: Op<'a>, op: Op<'a>) -> bool {
        self.relates_ops(last, op, Direction::Backward)
    }

    /// Proper dominance or post-dominance of ops, according to `direction`.
    fn relates_ops<'a>(&self, dominator: Op<'a>, op: Op<'a>, direction: Direction) -> bool {
        let Some(dominator_block) = dominator.block() else { return false };
        let Some((op, block)) = ancestor_in_region_of(op, dominator_block) else { return false };
        if block != dominator_block {
            return self.relates_blocks(dominator_block, block, direction);
        }
        let in_order = if direction == Direction::Forward { dominator.is_before(op) } else { op.is_before(dominator) };
        in_order || dominator_block.region().is_some_and(Region::is_graph)
    }

    /// Whether `user` may use `value`.
    pub fn is_available<'a>(&self, value: Value<'a>, user: Op<'a>) -> bool {
        match value.definition() {
            Definition::Result(op, _) => self.properly_dominates(op, user),
            Definition::Argument(block, _) => user.block().is_some_and(|inner| self.block_dominates(block, inner)),
            Definition::Outside => false,
        }
    }
}
