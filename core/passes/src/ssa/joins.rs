//! Finds which definition each read sees, and where a join is needed. It does not touch the IR.
//!
//! A *join* is a phi: a definition at the start of a block that is one of what the predecessors end with. For each
//! variable:
//!
//! 1. Joins are placed at the iterated dominance frontier of the writes (Cytron et al., "Efficiently Computing Static
//!    Single Assignment Form and the Control Dependence Graph", 1991). Where that is larger than the set of blocks in which
//!    the variable is live, they are placed only in that set.
//! 2. A block then sees the nearest definition above it in the dominator tree. With the definitions sorted in preorder,
//!    a binary search finds that, so blocks that the variable only passes through cost nothing.
//! 3. Only the joins that a read leads to get inputs, so the result is pruned SSA.
//!
//! Last, [`leaders`] finds the joins that can only ever hold one value, so that they can be left out.

use isogloss_ir::cfg::{Index, NodeIndex, Table};
use isogloss_ir::{BlockId, DominatorTree, Ir, RegionId, Type, ValueId, immediate_dominators, index_type};
use rustc_hash::FxHashSet;

use super::{SsaError, Variable};
use crate::analysis::forest::{Forest, ROOT};
use crate::analysis::frontiers::Frontiers;

index_type! {
    /// The number of a [`Def`].
    pub(crate) struct DefIndex;
}

/// A definition of a variable, perhaps one whose value is not known yet.
pub(crate) enum Def {
    /// A value of the IR.
    Value(ValueId),
    /// A value that only the caller knows.
    Opaque,
    /// What a variable holds before any write.
    Undefined(Variable),
    /// One of `inputs`: a read has one, and a join one for each reachable predecessor of its block, in their order.
    Choice { variable: Variable, block: BlockId, inputs: Vec<DefIndex> },
}

/// A definition with its block, which is named by its id or by its node in the dominator tree.
#[derive(Clone, Copy)]
struct Placed<B> {
    block: B,
    def: DefIndex,
}

struct Accesses {
    ty: Type,
    /// The last write of each block.
    writes: Vec<Placed<BlockId>>,
    /// The reads of what a block starts with.
    reads: Vec<Placed<BlockId>>,
}

/// The variables of one region, and a graph of their definitions.
pub(crate) struct Joins {
    pub(crate) region: RegionId,
    pub(crate) defs: Table<DefIndex, Def>,
    variables: Vec<Accesses>,
    /// How many more joins and inputs of joins there may be.
    pub(crate) budget: usize,
}

/// From the block `start` on in preorder, up to the next span, each block ends with `def`.
struct Span {
    start: NodeIndex,
    def: Option<DefIndex>,
}

/// Which definition of one variable reaches each block.
struct ReachingDefs {
    /// Sorted. Of several with one start, the last counts.
    spans: Vec<Span>,
    /// Sorted by block.
    joins: Vec<Placed<NodeIndex>>,
}

impl ReachingDefs {
    fn new(forest: &Forest, writes: &[Placed<NodeIndex>], joins: Vec<Placed<NodeIndex>>) -> Self {
        // The sort is stable, so the write of a block comes after its join.
        let mut definitions = [&joins, writes].concat();
        definitions.sort_by_key(|definition| definition.block);
        let mut spans = vec![Span { start: ROOT, def: None }];
        // The definitions that dominate the current one, outermost first.
        let mut open: Vec<Placed<NodeIndex>> = Vec::new();
        let mut definitions = definitions.into_iter();
        loop {
            let next = definitions.next();
            // Where the subtree of a definition ends, the one around it holds again.
            while let Some(closed) =
                open.pop_if(|outer| next.is_none_or(|next| !forest.dominates(outer.block, next.block)))
            {
                spans.push(Span { start: forest.subtree(closed.block).end, def: open.last().map(|outer| outer.def) });
            }
            let Some(next) = next else { return Self { spans, joins } };
            spans.push(Span { start: next.block, def: Some(next.def) });
            open.push(next);
        }
    }

    fn at_end(&self, block: NodeIndex) -> Option<DefIndex> {
        self.spans[self.spans.partition_point(|span| span.start <= block) - 1].def
    }

    fn at_start(&self, forest: &Forest, block: NodeIndex) -> Option<DefIndex> {
        match self.joins.binary_search_by_key(&block, |join| join.block) {
            Ok(position) => Some(self.joins[position].def),
            Err(_) => self.at_end(forest.parent(block)),
        }
    }
}

/// Those of `accesses` that are in reachable blocks.
fn reachable(forest: &Forest, accesses: &[Placed<BlockId>]) -> Vec<Placed<NodeIndex>> {
    accesses.iter().filter_map(|access| Some(Placed { block: forest.node(access.block)?, def: access.def })).collect()
}

impl Joins {
    pub(crate) fn new(region: RegionId) -> Self {
        Self { region, defs: Table::new(), variables: Vec::new(), budget: usize::MAX }
    }

    pub(crate) fn declare(&mut self, ty: Type) -> Variable {
        self.variables.push(Accesses { ty, writes: Vec::new(), reads: Vec::new() });
        Variable(self.variables.len() - 1)
    }

    #[track_caller]
    pub(crate) fn ty(&self, variable: Variable) -> Type {
        self.variables.get(variable.0).expect("the variable is of another builder").ty
    }

    pub(crate) fn add(&mut self, def: Def) -> DefIndex {
        self.defs.push(def)
    }

    fn add_choice(&mut self, variable: Variable, block: BlockId) -> DefIndex {
        self.add(Def::Choice { variable, block, inputs: Vec::new() })
    }

    /// Notes what `variable` holds at the end of `block`. There is at most one such note for the two.
    pub(crate) fn write(&mut self, variable: Variable, block: BlockId, def: DefIndex) {
        self.variables[variable.0].writes.push(Placed { block, def });
    }

    /// A definition for what `variable` holds at the start of `block`.
    pub(crate) fn read(&mut self, variable: Variable, block: BlockId) -> DefIndex {
        let def = self.add_choice(variable, block);
        self.variables[variable.0].reads.push(Placed { block, def });
        def
    }

    /// The dominator tree that the other methods take.
    pub(crate) fn dominators(&self, ir: &Ir) -> Result<Forest, SsaError> {
        let region = ir.region(self.region);
        match region.entry().and_then(|entry| entry.incoming().next()) {
            Some(edge) => Err(SsaError::BranchToEntry(edge.op().id())),
            None => Ok(Forest::new([DominatorTree::new(region)])),
        }
    }

    /// Gives each read its input, and adds the joins that those need.
    ///
    /// If `may_be_undefined` is not set, a read in an unreachable block is left without an input.
    pub(crate) fn connect(&mut self, ir: &Ir, forest: &Forest, may_be_undefined: bool) -> Result<(), SsaError> {
        let mut frontiers = Frontiers::new(forest, ir, |block| block.predecessors());
        for variable in (0..self.variables.len()).map(Variable) {
            let Accesses { writes, reads, .. } = &mut self.variables[variable.0];
            let (writes, all_reads) = (std::mem::take(writes), std::mem::take(reads));
            if all_reads.is_empty() {
                continue;
            }
            let undefined = may_be_undefined.then(|| self.add(Def::Undefined(variable)));
            for read in all_reads.iter().filter(|read| forest.node(read.block).is_none()) {
                self.set_inputs(read.def, Vec::from_iter(undefined));
            }
            let (writes, reads) = (reachable(forest, &writes), reachable(forest, &all_reads));
            if reads.is_empty() {
                continue;
            }
            // Most variables hold nothing of use on entering the part of the tree that has their accesses. Looking no
            // further keeps their cost apart from how deep that part is nested. If that fails, the whole tree is
            // searched.
            let top = frontiers.common_dominator(writes.iter().chain(&reads).map(|access| access.block));
            let mut search = Search { ir, forest, frontiers: &mut frontiers, variable, writes, reads };
            let def_count = self.defs.len();
            if search.below(self, top, None).is_err() {
                self.defs.truncate(def_count);
                search.below(self, ROOT, undefined)?;
            }
        }
        Ok(())
    }

    fn spend(&mut self, count: usize) -> Result<(), SsaError> {
        self.budget = self.budget.checked_sub(count).ok_or(SsaError::Limit)?;
        Ok(())
    }

    fn set_inputs(&mut self, def: DefIndex, given: Vec<DefIndex>) {
        if let Def::Choice { inputs, .. } = &mut self.defs[def] {
            *inputs = given;
        }
    }

    pub(crate) fn inputs(&self, def: DefIndex) -> &[DefIndex] {
        if let Def::Choice { inputs, .. } = &self.defs[def] { inputs } else { &[] }
    }

    pub(crate) fn leaders(&self) -> Table<DefIndex, DefIndex> {
        leaders(self.defs.len(), |def| self.inputs(def))
    }
}

/// For each of `count` definitions, the one that stands for it: itself, unless all that flows into it comes through
/// another.
///
/// That is dominance in the graph of definitions, from a root that leads to those without inputs. So it also finds
/// cycles of joins that only pass one value around.
pub(crate) fn leaders<'g>(count: usize, inputs: impl Fn(DefIndex) -> &'g [DefIndex]) -> Table<DefIndex, DefIndex> {
    let root = count;
    let mut users = vec![Vec::new(); count + 1];
    for def in 0..count {
        let inputs = inputs(DefIndex::new(def));
        if inputs.is_empty() {
            users[root].push(def);
        }
        for input in inputs {
            users[input.index()].push(def);
        }
    }
    let mut leaders: Table<DefIndex, DefIndex> = (0..count).map(DefIndex::new).collect();
    for (def, dominator) in immediate_dominators(count + 1, root, |def| users[def].iter().copied()) {
        if dominator != root {
            leaders[DefIndex::new(def)] = leaders[DefIndex::new(dominator)];
        }
    }
    leaders
}

/// The accesses of one variable in reachable blocks.
struct Search<'s> {
    ir: &'s Ir,
    forest: &'s Forest,
    frontiers: &'s mut Frontiers,
    variable: Variable,
    writes: Vec<Placed<NodeIndex>>,
    reads: Vec<Placed<NodeIndex>>,
}

impl Search<'_> {
    /// The blocks below `top` that may need a join.
    ///
    /// A variable with a short life can have most of a function as its iterated frontier, and one with a small frontier can
    /// be live everywhere. So both are searched for in turn, with a limit that doubles, and the cost is that of the smaller.
    fn join_blocks(&mut self, top: NodeIndex) -> Vec<NodeIndex> {
        let written: Vec<NodeIndex> = self.writes.iter().map(|write| write.block).collect();
        let mut limit = 32 + 4 * written.len();
        loop {
            if let Some(blocks) = self.frontiers.iterated_within(self.forest, written.clone(), top, &|_| true, limit) {
                return blocks;
            }
            if let Some(live) = self.live_in_blocks(limit) {
                let is_live = |block| live.contains(&block);
                let blocks = self.frontiers.iterated_within(self.forest, written, top, &is_live, usize::MAX);
                return blocks.expect("no search reaches that limit");
            }
            limit *= 2;
        }
    }

    /// The blocks from whose start a read can be reached before any write. `None` if that takes more than `limit` edges.
    fn live_in_blocks(&self, limit: usize) -> Option<FxHashSet<NodeIndex>> {
        let written: FxHashSet<NodeIndex> = self.writes.iter().map(|write| write.block).collect();
        let mut pending: Vec<NodeIndex> = self.reads.iter().map(|read| read.block).collect();
        let mut live: FxHashSet<NodeIndex> = pending.iter().copied().collect();
        let mut edges_left = limit;
        while let Some(node) = pending.pop() {
            for source in self.forest.nodes_of(self.ir.block(self.forest.block(node)).predecessors()) {
                edges_left = edges_left.checked_sub(1)?;
                if !written.contains(&source) && live.insert(source) {
                    pending.push(source);
                }
            }
        }
        Some(live)
    }

    /// Connects the reads by joins that `top` strictly dominates. `initial` is what the variable holds above `top`.
    fn below(&mut self, graph: &mut Joins, top: NodeIndex, initial: Option<DefIndex>) -> Result<(), SsaError> {
        let (forest, variable) = (self.forest, self.variable);
        let mut blocks = self.join_blocks(top);
        blocks.sort_unstable();
        blocks.dedup();
        graph.spend(blocks.len())?;
        let first_join = graph.defs.next_key();
        let mut joins = Vec::with_capacity(blocks.len());
        for &block in &blocks {
            joins.push(Placed { block, def: graph.add_choice(variable, forest.block(block)) });
        }
        let reaching = ReachingDefs::new(forest, &self.writes, joins);
        for read in &self.reads {
            let or_initial = |found: Option<DefIndex>| {
                found.or(initial).ok_or(SsaError::Undefined { variable, block: forest.block(read.block) })
            };
            let mut pending = vec![or_initial(reaching.at_start(forest, read.block))?];
            graph.set_inputs(read.def, pending.clone());
            while let Some(def) = pending.pop() {
                let is_unconnected_join = def >= first_join && graph.inputs(def).is_empty();
                if !is_unconnected_join {
                    continue;
                }
                let block = self.ir.block(forest.block(blocks[def.index() - first_join.index()]));
                let mut inputs = Vec::new();
                for source in forest.nodes_of(block.predecessors()) {
                    inputs.push(or_initial(reaching.at_end(source))?);
                }
                graph.spend(inputs.len())?;
                pending.extend(&inputs);
                graph.set_inputs(def, inputs);
            }
        }
        Ok(())
    }
}
