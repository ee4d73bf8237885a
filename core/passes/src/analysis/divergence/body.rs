//! The facts of one function.

use std::fmt;
use std::ops::{Deref, DerefMut};

use isogloss_ir::interfaces::{BranchOp, ConditionalBranchOp};
use isogloss_ir::{Block, BlockId, DominatorTree, Ir, Region, Type, ValueId};
use rustc_hash::FxHashMap;

use super::control::{Control, EXIT, Edge};
use super::{BlockFacts, Divergence, Fact};
use crate::analysis::forest::Forest;
use crate::ssa::Variable;
use crate::ssa::joins::{Joins, Node, leaders};

/// Adds one function to a [`Divergence`], to which it derefs.
///
/// Go through its [`blocks`](Self::blocks), [`define`](Self::define) a fact for each result, and then
/// [`finish`](Self::finish). Block arguments have facts from the start. These rules are added:
///
/// - Threads part at a [`ConditionalBranch`](isogloss_ir::interfaces::ConditionalBranch) if they disagree on its
///   selector, and meet again at its post-dominator. The blocks between are [`skipped`](Divergence::skipped).
/// - A block argument depends on what is passed to it, and on each branch that chooses between *different* facts for it.
///   So give one fact to values that are known to be equal.
/// - In a skipped block, an argument that can get different facts is divergent. That covers what is carried round a
///   loop, reducible or not, that threads leave at different times.
pub struct DivergenceBody<'g, 'a> {
    graph: &'g mut Divergence,
    ir: &'a Ir,
    forest: Forest,
    is_ending: Vec<bool>,
    /// With all edges, and without those to ending blocks.
    whole: Control,
    pruned: Control,
    merges: Vec<Merge>,
    /// The variables as SSA construction sees them, and the fact of each of its nodes that has one.
    joins: Joins,
    facts: FxHashMap<usize, Fact>,
    initial: Vec<Fact>,
    /// What each variable holds so far in each block, and whether it was written there.
    current: FxHashMap<(Variable, BlockId), (Fact, bool)>,
    written: Vec<(Variable, BlockId)>,
}

/// A fact that is one of several.
struct Merge {
    fact: Fact,
    /// Where the choice is made; `None` if there is just one input.
    node: Option<usize>,
    /// Sorted by edge.
    inputs: Vec<(Edge, Fact)>,
}

impl<'g, 'a> DivergenceBody<'g, 'a> {
    pub(super) fn new(graph: &'g mut Divergence, region: Region<'a>, is_ending: impl Fn(BlockId) -> bool) -> Self {
        let (ir, forest) = (region.parent().ir(), Forest::new([DominatorTree::new(region)]));
        let (mut successors, mut ending) = (vec![Vec::new()], vec![false]);
        for block in forest.numbers().map(|number| ir.block(forest.block(number))) {
            successors.push(forest.numbered(block.successors()).collect());
            ending.push(is_ending(block.id()));
        }
        let branches: Vec<Fact> = successors.iter().map(|_| graph.fact()).collect();
        let whole = Control::new(graph, &successors, &branches, |_| false);
        let pruned = Control::new(graph, &successors, &branches, |block| ending[block]);
        for number in forest.numbers() {
            let (branch, missed) = (branches[number], whole.partial[number]);
            let skipped = if ending[number] { missed } else { pruned.partial[number] };
            graph.blocks.insert(forest.block(number), BlockFacts { branch, skipped, missed });
            for argument in ir.block(forest.block(number)).arguments() {
                let fact = graph.fact();
                graph.values.insert(argument.id(), fact);
            }
        }
        let (merges, facts, initial, current, written) = Default::default();
        let (joins, is_ending) = (Joins::new(region.id()), ending);
        Self { graph, ir, forest, is_ending, whole, pruned, merges, joins, facts, initial, current, written }
    }

    /// The reachable blocks, each after those that dominate it.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block<'a>> + use<'a> {
        self.forest.numbers().map(|number| self.ir.block(self.forest.block(number))).collect::<Vec<_>>().into_iter()
    }

    /// Whether `block` can run more than once. What it reads from a changing world should then depend on its being
    /// [`skipped`](Divergence::skipped).
    pub fn repeats(&self, block: BlockId) -> bool {
        self.forest.number(block).is_some_and(|number| self.whole.is_in_cycle[number])
    }

    /// Gives the result `value` its fact.
    pub fn define(&mut self, value: ValueId, fact: Fact) {
        self.graph.values.insert(value, fact);
    }

    /// Makes a variable that each thread has for itself, such as a slot on the stack. It starts out as `initial`.
    pub fn declare(&mut self, initial: Fact) -> Variable {
        self.initial.push(initial);
        // Only IR that is built from the joins needs their types.
        self.joins.declare(Type::i1())
    }

    /// Makes `variable` hold `fact` from here on in `block`.
    pub fn write(&mut self, variable: Variable, block: BlockId, fact: Fact) {
        if !matches!(self.current.insert((variable, block), (fact, true)), Some((_, true))) {
            self.written.push((variable, block));
        }
    }

    /// What `variable` holds at this point of `block`. Where its writes meet, it is treated as a block argument is.
    pub fn read(&mut self, variable: Variable, block: BlockId) -> Fact {
        let at_start = || {
            let fact = self.graph.fact();
            self.facts.insert(self.joins.read(variable, block), fact);
            (fact, false)
        };
        self.current.entry((variable, block)).or_insert_with(at_start).0
    }

    /// What the function gives back, if each of these blocks, which have no successors, gives its fact.
    pub fn returned(&mut self, ways: impl IntoIterator<Item = (BlockId, Fact)>) -> Fact {
        let inputs = ways.into_iter().filter_map(|(block, fact)| Some(((self.forest.number(block)?, 0), fact)));
        let merge = Merge { inputs: inputs.collect(), node: Some(EXIT), fact: self.graph.fact() };
        self.merges.push(merge);
        self.merges[self.merges.len() - 1].fact
    }

    /// Adds the rules for branches, block arguments and variables. A value that was given no fact is uniform.
    pub fn finish(mut self) {
        self.merge_arguments();
        self.merge_variables();
        self.merges.iter_mut().for_each(|merge| merge.inputs.sort_unstable());

        // A merge that only passes one fact on counts as that fact.
        let mut numbers: FxHashMap<Fact, usize> = self.merges.iter().map(|merge| merge.fact).zip(0..).collect();
        let mut number = |fact: Fact| {
            let next = numbers.len();
            *numbers.entry(fact).or_insert(next)
        };
        let inputs: Vec<Vec<usize>> =
            self.merges.iter().map(|merge| merge.inputs.iter().map(|&(_, fact)| number(fact)).collect()).collect();
        let leaders = leaders(numbers.len(), |node| inputs.get(node).map_or(&[], Vec::as_slice));

        // Merges that tell the same edges apart share one fact for the choice.
        let mut choices = FxHashMap::<(usize, Vec<(Edge, usize)>), Fact>::default();
        for (position, merge) in self.merges.iter().enumerate() {
            merge.inputs.iter().for_each(|&(_, input)| self.graph.depend(merge.fact, input));
            let Some(node) = merge.node.filter(|_| leaders[position] == position) else { continue };
            let mut firsts = FxHashMap::default();
            let classes =
                inputs[position].iter().zip(0..).map(|(&input, at)| *firsts.entry(leaders[input]).or_insert(at));
            let classes = merge.inputs.iter().map(|&(edge, _)| edge).zip(classes).collect();
            let control = if self.is_ending[node] { &self.whole } else { &self.pruned };
            let choice = choices.entry((node, classes)).or_insert_with_key(|(_, classes)| {
                let class = |edge| classes.binary_search_by_key(&edge, |&(edge, _)| edge).ok().map(|at| classes[at].1);
                self.graph.any(control.deciders(node, class).into_iter().chain([control.partial[node]]))
            });
            self.graph.depend(merge.fact, *choice);
        }
    }

    fn fact_of(&mut self, value: ValueId) -> Fact {
        self.graph.value(value).unwrap_or_else(|| {
            let fact = self.graph.fact();
            self.define(value, fact);
            fact
        })
    }

    fn merge_arguments(&mut self) {
        let mut positions = FxHashMap::default();
        for (number, block) in self.forest.numbers().zip(self.blocks()) {
            let Some(last) = block.last_op() else { continue };
            if let Some(conditional) = last.cast::<ConditionalBranchOp>() {
                let selector = self.fact_of(conditional.selector().id());
                self.graph.depend(self.graph.blocks[&block.id()].branch, selector);
            }
            for (position, (target, passed)) in
                last.cast::<BranchOp>().into_iter().flat_map(BranchOp::edges).enumerate()
            {
                for (argument, value) in target.arguments().rev().zip(passed.rev()) {
                    let (fact, input) = (self.fact_of(argument.id()), self.fact_of(value.id()));
                    let merge = *positions.entry(argument.id()).or_insert_with(|| {
                        self.merges.push(Merge { fact, node: self.forest.number(target.id()), inputs: Vec::new() });
                        self.merges.len() - 1
                    });
                    self.merges[merge].inputs.push(((number, position), input));
                }
            }
        }
    }

    fn merge_variables(&mut self) {
        let reads = self.facts.clone();
        for &(variable, block) in &self.written {
            let node = self.joins.add(Node::Opaque);
            self.facts.insert(node, self.current[&(variable, block)].0);
            self.joins.write(variable, block, node);
        }
        self.joins.connect(self.ir, &self.forest, true).expect("a variable may be read before it is written");
        let facts: Vec<Fact> = (self.joins.nodes.iter().enumerate())
            .map(|(number, node)| match node {
                Node::Undefined(variable) => self.initial[variable.index()],
                _ => self.facts.get(&number).copied().unwrap_or_else(|| self.graph.fact()),
            })
            .collect();
        for (number, node) in self.joins.nodes.iter().enumerate() {
            let Node::Choice { block, inputs, .. } = node else { continue };
            let (fact, inputs) = (facts[number], inputs.iter().map(|&input| facts[input]));
            if reads.contains_key(&number) {
                self.merges.push(Merge { fact, node: None, inputs: inputs.map(|input| ((0, 0), input)).collect() });
            } else if inputs.len() > 0 {
                let edges = self.ir.block(*block).incoming();
                let edges =
                    edges.filter_map(|edge| Some((self.forest.number(edge.op().block()?.id())?, edge.position())));
                self.merges.push(Merge { fact, node: self.forest.number(*block), inputs: edges.zip(inputs).collect() });
            }
        }
    }
}

impl Deref for DivergenceBody<'_, '_> {
    type Target = Divergence;

    fn deref(&self) -> &Divergence {
        self.graph
    }
}

impl DerefMut for DivergenceBody<'_, '_> {
    fn deref_mut(&mut self) -> &mut Divergence {
        self.graph
    }
}

impl fmt::Debug for DivergenceBody<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DivergenceBody").field("region", &self.joins.region).finish_non_exhaustive()
    }
}
