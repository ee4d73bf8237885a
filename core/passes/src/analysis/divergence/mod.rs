//! Where threads that run the same code can disagree.
//!
//! A value is *divergent* if threads may hold different bits in it. Divergence spreads along data dependences, and
//! along *sync dependences*: where threads have taken different ways from a branch, a block argument at which the ways
//! meet can differ even if each thing passed to it is uniform (Coutinho et al., "Divergence Analysis and
//! Optimizations", 2011).
//!
//! Both kinds become edges of one graph of facts, and the analysis is then plain reachability from the sources. The
//! graph does not depend on the sources, so it is built once for a function and serves every question. `control` adds
//! what branches do, and `body` what block arguments and variables do.

mod body;
mod control;

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

pub use body::DivergenceBody;
use isogloss_ir::{BlockId, Region, ValueId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Something on which a group of threads may disagree, such as a value, or whether to run a block.
///
/// Facts are ordered by when their [`Divergence`] made them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Fact(usize);

/// A graph of [`Fact`]s for threads that run the same code: if they disagree on a cause, they may on its effects.
///
/// A dialect adds what its ops do with [`depend`](Self::depend). What control flow does is added by a
/// [`DivergenceBody`] for each function. Then [`spread`](Self::spread) follows the graph from any sources, so one graph
/// serves both to summarise a function and to explain a result. The graph is near linear in the size of the IR.
///
/// ```
/// use isogloss_passes::analysis::Divergence;
///
/// let mut graph = Divergence::new();
/// let (thread_number, parameter) = (graph.fact(), graph.fact());
/// let sum = graph.any([thread_number, parameter]);
/// let divergent = graph.spread([thread_number]);
/// assert_eq!(divergent.cause(sum), Some(thread_number));
/// assert!(!divergent.contains(parameter));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Divergence {
    effects: Vec<SmallVec<[Fact; 2]>>,
    values: FxHashMap<ValueId, Fact>,
    blocks: FxHashMap<BlockId, BlockFacts>,
    estimates: Vec<(Fact, BlockId)>,
}

#[derive(Clone, Copy, Debug)]
struct BlockFacts {
    branch: Fact,
    skipped: Fact,
    missed: Fact,
    join: Option<BlockId>,
}

/// The facts that some sources lead to.
#[derive(Clone, Debug, Default)]
pub struct Spread {
    /// A source is its own cause.
    causes: FxHashMap<Fact, Fact>,
    order: Vec<Fact>,
}

impl Divergence {
    /// A graph with no facts.
    pub fn new() -> Self {
        Self::default()
    }

    /// A new fact, with no causes.
    pub fn fact(&mut self) -> Fact {
        self.effects.push(SmallVec::new());
        Fact(self.effects.len() - 1)
    }

    /// Says that threads may disagree on `effect` if they do on `cause`.
    ///
    /// # Panics
    /// It may if `cause` is of another graph.
    pub fn depend(&mut self, effect: Fact, cause: Fact) {
        self.effects[cause.0].push(effect);
    }

    /// A new fact with these causes.
    pub fn any(&mut self, causes: impl IntoIterator<Item = Fact>) -> Fact {
        let effect = self.fact();
        for cause in causes {
            self.depend(effect, cause);
        }
        effect
    }

    /// Starts on the body of a function, which must be valid. Regions nested in it are left to the caller.
    ///
    /// `is_ending` marks the blocks from which a thread can only end, with nothing more done that matters to the
    /// others. Threads that branch to one drop out, and the rest count as staying together.
    ///
    /// A function may be added several times, say once for each call. Its values and blocks then have the latest facts.
    pub fn body<'g, 'a>(
        &'g mut self,
        region: Region<'a>,
        is_ending: impl Fn(BlockId) -> bool,
    ) -> DivergenceBody<'g, 'a> {
        DivergenceBody::new(self, region, is_ending, |_, _| false)
    }

    /// Like [`body`](Self::body), but threads also drop out along the edges that `is_ending_edge` marks. It is given a
    /// block and the position of a successor. Other threads may come to that successor and run on.
    pub fn body_with_ending_edges<'g, 'a>(
        &'g mut self,
        region: Region<'a>,
        is_ending: impl Fn(BlockId) -> bool,
        is_ending_edge: impl Fn(BlockId, usize) -> bool,
    ) -> DivergenceBody<'g, 'a> {
        DivergenceBody::new(self, region, is_ending, is_ending_edge)
    }

    /// The fact that threads hold different bits in `value`; `None` if no body gave it a fact.
    pub fn value(&self, value: ValueId) -> Option<Fact> {
        self.values.get(&value).copied()
    }

    /// The fact that threads leave `block` by different edges; `None` if it is unreachable, or in no body.
    pub fn branch(&self, block: BlockId) -> Option<Fact> {
        self.blocks.get(&block).map(|facts| facts.branch)
    }

    /// The fact that some threads run `block` while others skip it and run on, or run it less often.
    pub fn skipped(&self, block: BlockId) -> Option<Fact> {
        self.blocks.get(&block).map(|facts| facts.skipped)
    }

    /// Like [`skipped`](Self::skipped), but threads that drop out count too.
    pub fn missed(&self, block: BlockId) -> Option<Fact> {
        self.blocks.get(&block).map(|facts| facts.missed)
    }

    /// Where threads that part at the end of `block` meet again, leaving aside those that drop out; `None` if they do
    /// not before they leave the function.
    pub fn join(&self, block: BlockId) -> Option<BlockId> {
        self.blocks.get(&block)?.join
    }

    /// The facts that stand for a choice at a block whose exact causes would take too long to find. Such a fact follows
    /// from the block being skipped, so it may hold although all threads there agree.
    pub fn estimates(&self) -> impl ExactSizeIterator<Item = (Fact, BlockId)> + Clone {
        self.estimates.iter().copied()
    }

    /// All that `sources` lead to. The cost is that of what is found.
    pub fn spread(&self, sources: impl IntoIterator<Item = Fact>) -> Spread {
        let mut causes = FxHashMap::default();
        let mut order = Vec::new();
        // Breadth first, so that each fact gets the cause that is nearest to a source.
        let mut pending: VecDeque<_> = sources.into_iter().map(|source| (source, source)).collect();
        while let Some((fact, cause)) = pending.pop_front() {
            if let Entry::Vacant(entry) = causes.entry(fact) {
                entry.insert(cause);
                order.push(fact);
                pending.extend(self.effects[fact.0].iter().map(|&effect| (effect, fact)));
            }
        }
        Spread { causes, order }
    }
}

impl Spread {
    /// Whether threads may disagree on `fact`.
    pub fn contains(&self, fact: Fact) -> bool {
        self.causes.contains_key(&fact)
    }

    /// The cause of `fact` on a shortest way from a source; `None` for a source, and for a fact that none leads to.
    pub fn cause(&self, fact: Fact) -> Option<Fact> {
        self.causes.get(&fact).copied().filter(|&cause| cause != fact)
    }

    /// The facts, each after its [`cause`](Self::cause).
    pub fn facts(&self) -> impl ExactSizeIterator<Item = Fact> + Clone {
        self.order.iter().copied()
    }
}
