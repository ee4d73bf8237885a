//! Which branches decide whether a block runs.
//!
//! The branches that a block depends on are its dominance frontier in the reversed graph (Cytron et al., "Efficiently
//! Computing Static Single Assignment Form and the Control Dependence Graph", 1991). The blocks that depend on one edge
//! are a path in the post-dominator tree, from the edge's target up to where the ways out of its source meet again.

use isogloss_ir::{Block, BlockId, DominatorTree, Op};
use rustc_hash::FxHashSet;

use super::forest::{Forest, ROOT, branching_regions};
use super::frontiers::Frontiers;

/// The control dependences between the blocks of each region in an op.
///
/// A block depends on a branch if one way out of the branch is sure to lead to it, and another need not. A block in a
/// loop can depend on its own branch. A loop that is never left counts as having a way out at its last block.
/// Dependences stay in one region: a block in a nested one also depends on its op, and on all that the op's block does.
///
/// The relation can be of quadratic size, so it is not stored. A question takes time in proportion to its answer.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_passes::analysis::ControlDependence;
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
/// let function = ir.root().children().next().unwrap();
/// let blocks: Vec<_> = function.region(0).blocks().map(|block| block.id()).collect();
/// let dependence = ControlDependence::new(function);
/// assert!(dependence.controllers(blocks[1]).eq([blocks[0]]));
/// assert_eq!(dependence.join(blocks[0]), Some(blocks[2]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct ControlDependence {
    post_dominators: Forest,
    frontiers: Frontiers,
}

impl ControlDependence {
    /// The dependences in all regions of `root`, at any depth.
    pub fn new(root: Op<'_>) -> Self {
        let post_dominators = Forest::new(branching_regions(root).map(DominatorTree::post));
        Self { frontiers: Frontiers::new(&post_dominators, root.ir(), Block::successors), post_dominators }
    }

    /// The blocks on whose branches `block` depends directly.
    pub fn controllers(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let forest = &self.post_dominators;
        let frontier = forest.node(block).into_iter().flat_map(|node| self.frontiers.of(forest, node));
        frontier.map(|node| forest.block(node))
    }

    /// The blocks that depend directly on the branch that ends `block`.
    pub fn dependents(&self, block: Block<'_>) -> impl Iterator<Item = BlockId> + use<> {
        let mut seen = FxHashSet::default();
        let mut found = Vec::new();
        // The paths of all edges end at the same block, so once two have met there is nothing new.
        for successor in block.successors() {
            found.extend(self.edge_dependents(block.id(), successor.id()).take_while(|&next| seen.insert(next)));
        }
        found.into_iter()
    }

    /// The blocks that are sure to run if `block` goes to `successor`, but not otherwise, in the order that they run.
    pub fn edge_dependents(&self, block: BlockId, successor: BlockId) -> impl Iterator<Item = BlockId> {
        let forest = &self.post_dominators;
        let join = forest.node(block).map(|node| forest.parent(node));
        let upward = std::iter::successors(forest.node(successor), |&node| Some(forest.parent(node)));
        upward.take_while(move |&node| join.is_some_and(|join| node > join)).map(|node| forest.block(node))
    }

    /// The first block where all ways out of `block` meet again, which is its immediate post-dominator.
    pub fn join(&self, block: BlockId) -> Option<BlockId> {
        let parent = self.post_dominators.parent(self.post_dominators.node(block)?);
        (parent != ROOT).then(|| self.post_dominators.block(parent))
    }
}
