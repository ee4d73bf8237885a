//! The facts of one function.
//!
//! A block argument, a variable where its writes meet, and the result of a function are all *merges*: the value is one
//! of several inputs, by the edge that a thread came on. A merge depends on its inputs, and on the branches that choose
//! between them. Edges that bring the same fact are of one *class*, and a branch that only chooses within a class does
//! not count. That keeps a value uniform when it is merely carried through divergent control flow.

use std::fmt;
use std::ops::{Deref, DerefMut};

use isogloss_ir::cfg::{Index, NodeIndex, Table};
use isogloss_ir::interfaces::{BranchOp, ConditionalBranchOp};
use isogloss_ir::{Block, BlockId, DominatorTree, Ir, Region, Type, ValueId};
use rustc_hash::FxHashMap;

use super::control::{Control, EXIT, Edge};
use super::{BlockFacts, Divergence, Fact};
use crate::analysis::Loops;
use crate::analysis::forest::Forest;
use crate::ssa::Variable;
use crate::ssa::current::CurrentValues;
use crate::ssa::joins::{Def, DefIndex, Joins, leaders};

/// Adds one function to a [`Divergence`], to which it derefs.
///
/// Go through its [`blocks`](Self::blocks), [`define`](Self::define) a fact for each result, and then
/// [`finish`](Self::finish). Block arguments have facts from the start. These rules are added:
///
/// - Threads part at a [`ConditionalBranch`](isogloss_ir::interfaces::ConditionalBranch) if they disagree on its
///   selector, and meet again at its post-dominator. The blocks between are [`skipped`](Divergence::skipped).
/// - A block argument depends on what is passed to it, and on each branch that chooses between *different* facts for
///   it. So give one fact to values that are known to be equal.
/// - That includes each branch by which threads go round a loop, reducible or not, a different number of times. A
///   branch that only decides which threads enter a loop, or come to a choice, does not count.
pub struct DivergenceBody<'g, 'a> {
    graph: &'g mut Divergence,
    ir: &'a Ir,
    forest: Forest,
    is_ending: Table<NodeIndex, bool>,
    /// With all edges, and without those to ending blocks.
    whole: Control,
    pruned: Control,
    merges: Vec<Merge>,
    /// For each block, the fact that threads run it in different iterations of a loop. It is filled on first use.
    rounds: Table<NodeIndex, Option<Fact>>,
    /// How many more blocks the searches for open branches may visit.
    steps_left: usize,
    /// The variables as SSA construction sees them, and the fact of each definition that has one.
    joins: Joins,
    facts: FxHashMap<DefIndex, Fact>,
    /// What each variable starts out as.
    initial: Vec<Fact>,
    current: CurrentValues<Fact>,
}

/// The searches for open branches may visit this many blocks for each block of the body, and for a thousand more. That
/// keeps their cost linear where loops nest very deeply, or jumps cross each other throughout.
const STEPS_PER_BLOCK: usize = 64;

/// A fact that is one of several.
struct Merge {
    fact: Fact,
    /// Where the choice is made; `None` if there is just one input.
    node: Option<NodeIndex>,
    /// Sorted by edge.
    inputs: Vec<Input>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Input {
    edge: Edge,
    fact: Fact,
}

/// An edge into a merge. Edges of one class bring the same fact.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ClassedEdge {
    edge: Edge,
    class: usize,
}

impl<'g, 'a> DivergenceBody<'g, 'a> {
    pub(super) fn new(
        graph: &'g mut Divergence,
        region: Region<'a>,
        is_ending: impl Fn(BlockId) -> bool,
        is_ending_edge: impl Fn(BlockId, usize) -> bool,
    ) -> Self {
        let ir = region.ir();
        let forest = Forest::new([DominatorTree::new(region)]);
        let cfg = forest.graph(ir);
        let mut ending = cfg.node_table(false);
        for node in forest.nodes() {
            ending[node] = is_ending(forest.block(node));
        }
        let branches: Table<NodeIndex, Fact> = cfg.nodes().map(|_| graph.fact()).collect();
        let whole = Control::new(graph, &cfg, &branches, |_, _| false);
        let pruned = Control::new(graph, &cfg, &branches, |edge, target| {
            ending[target] || is_ending_edge(forest.block(edge.source), edge.position)
        });
        for node in forest.nodes() {
            let control = if ending[node] { &whole } else { &pruned };
            let join = control.join(node);
            let facts = BlockFacts {
                branch: branches[node],
                skipped: control.partial[node],
                missed: whole.partial[node],
                join: (join != EXIT).then(|| forest.block(join)),
            };
            graph.blocks.insert(forest.block(node), facts);
            for argument in ir.block(forest.block(node)).arguments() {
                let fact = graph.fact();
                graph.values.insert(argument.id(), fact);
            }
        }
        Self {
            graph,
            ir,
            forest,
            is_ending: ending,
            whole,
            pruned,
            merges: Vec::new(),
            rounds: Table::new(),
            steps_left: STEPS_PER_BLOCK * (cfg.node_count() + 1000),
            joins: Joins::new(region.id()),
            facts: FxHashMap::default(),
            initial: Vec::new(),
            current: CurrentValues::new(),
        }
    }

    /// The reachable blocks, each after those that dominate it.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block<'a>> + use<'a> {
        self.forest.nodes().map(|node| self.ir.block(self.forest.block(node))).collect::<Vec<_>>().into_iter()
    }

    /// Whether `block` can run more than once.
    pub fn repeats(&self, block: BlockId) -> bool {
        self.forest.node(block).is_some_and(|node| self.whole.is_in_cycle[node])
    }

    /// The fact that threads go round a loop that holds `block` a different number of times; `None` if it is in no
    /// loop. Whatever the block reads from state that changes, such as memory, should depend on this.
    pub fn uneven_rounds(&mut self, block: BlockId) -> Option<Fact> {
        let node = self.forest.node(block).filter(|&node| self.whole.is_in_cycle[node])?;
        if self.rounds.is_empty() {
            self.find_rounds();
        }
        self.rounds[node]
    }

    fn find_rounds(&mut self) {
        let loops = Loops::new(self.ir.region(self.joins.region).parent());
        self.rounds = Table::filled(self.forest.node_count(), None);
        // Outer loops come first, and their uneven rounds count for the loops in them too.
        for each in loops.iter() {
            let Some(header) = self.forest.node(each.header()) else { continue };
            let outer = each.parent().and_then(|parent| self.rounds[self.forest.node(parent.header())?]);
            let own = self.open_branches(header, true);
            self.rounds[header] = Some(self.graph.any(own.into_iter().chain(outer)));
        }
        for node in self.forest.nodes() {
            let block = self.forest.block(node);
            self.rounds[node] = match loops.innermost(block) {
                Some(innermost) if loops.is_reducible() => {
                    self.forest.node(innermost.header()).and_then(|header| self.rounds[header])
                }
                // A cycle with several entries has no rounds to count.
                _ => self.graph.skipped(block),
            };
        }
    }

    fn control(&self, node: NodeIndex) -> &Control {
        if self.is_ending[node] { &self.whole } else { &self.pruned }
    }

    /// The facts of [`Control::open_branches`], or else one that follows from all of them.
    fn open_branches(&mut self, node: NodeIndex, is_from_inside: bool) -> Vec<Fact> {
        let mut steps = self.steps_left;
        let found = self.control(node).open_branches(&self.forest, node, is_from_inside, &mut steps);
        self.steps_left = steps;
        found.unwrap_or_else(|| {
            let partial = self.control(node).partial[node];
            let estimate = self.graph.any([partial]);
            self.graph.estimates.push((estimate, self.forest.block(node)));
            vec![estimate]
        })
    }

    /// The fact that threads come to `node` by edges of different classes. `classes` is sorted by edge.
    fn choice(&mut self, node: NodeIndex, classes: &[ClassedEdge]) -> Fact {
        let class_of = |edge| {
            let position = classes.binary_search_by_key(&edge, |classed| classed.edge).ok()?;
            Some(classes[position].class)
        };
        let mut causes = self.control(node).deciders(node, class_of);
        if node != EXIT {
            // If all edges but the back edges bring the same, only the branches of the loop can make a difference.
            let mut entering = classes.iter().filter(|classed| !self.forest.dominates(node, classed.edge.source));
            let first = entering.next().map(|classed| classed.class);
            let all_enter_alike = entering.all(|classed| Some(classed.class) == first);
            causes.extend(self.open_branches(node, all_enter_alike));
        }
        self.graph.any(causes)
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
        self.current.write(variable, block, fact);
    }

    /// What `variable` holds at this point of `block`. Where its writes meet, it is treated as a block argument is.
    pub fn read(&mut self, variable: Variable, block: BlockId) -> Fact {
        if let Some(fact) = self.current.get(variable, block) {
            return fact;
        }
        let fact = self.graph.fact();
        self.facts.insert(self.joins.read(variable, block), fact);
        self.current.start_with(variable, block, fact);
        fact
    }

    /// What the function gives back, if each of these blocks, which have no successors, gives its fact.
    pub fn returned(&mut self, ways: impl IntoIterator<Item = (BlockId, Fact)>) -> Fact {
        let mut inputs = Vec::new();
        for (block, fact) in ways {
            if let Some(source) = self.forest.node(block) {
                inputs.push(Input { edge: Edge { source, position: 0 }, fact });
            }
        }
        let fact = self.graph.fact();
        self.merges.push(Merge { fact, node: Some(EXIT), inputs });
        fact
    }

    /// Adds the rules for branches, block arguments and variables. A value that was given no fact is uniform.
    pub fn finish(mut self) {
        self.merge_arguments();
        self.merge_variables();
        let mut merges = std::mem::take(&mut self.merges);
        for merge in &mut merges {
            merge.inputs.sort_unstable();
        }

        // A merge that only passes one fact on counts as that fact. To find those, see the facts as the definitions of
        // a variable: the merges first, and then their other inputs.
        let mut numbers = FxHashMap::default();
        for (position, merge) in merges.iter().enumerate() {
            numbers.insert(merge.fact, DefIndex::new(position));
        }
        let mut inputs: Table<DefIndex, Vec<DefIndex>> = Table::new();
        for merge in &merges {
            let mut numbered = Vec::with_capacity(merge.inputs.len());
            for input in &merge.inputs {
                let next = DefIndex::new(numbers.len());
                numbered.push(*numbers.entry(input.fact).or_insert(next));
            }
            inputs.push(numbered);
        }
        let leaders = leaders(numbers.len(), |def| inputs.get(def).map_or(&[], Vec::as_slice));

        // Merges that tell the same edges apart share one fact for the choice.
        let mut choices = FxHashMap::<(NodeIndex, Vec<ClassedEdge>), Fact>::default();
        for (def, merge) in inputs.keys().zip(merges) {
            for input in &merge.inputs {
                self.graph.depend(merge.fact, input.fact);
            }
            let Some(node) = merge.node.filter(|_| leaders[def] == def) else { continue };
            // A class is named by the position of its first edge, so that equal partitions are equal lists.
            let mut class_of = FxHashMap::default();
            let mut classes = Vec::with_capacity(merge.inputs.len());
            for (position, input) in merge.inputs.iter().enumerate() {
                let class = *class_of.entry(leaders[inputs[def][position]]).or_insert(position);
                classes.push(ClassedEdge { edge: input.edge, class });
            }
            let choice = choices.entry((node, classes)).or_insert_with_key(|(_, classes)| self.choice(node, classes));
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
        for (node, block) in self.forest.nodes().zip(self.blocks()) {
            let Some(last) = block.last_op() else { continue };
            if let Some(conditional) = last.cast::<ConditionalBranchOp>() {
                let selector = self.fact_of(conditional.selector().id());
                self.graph.depend(self.graph.blocks[&block.id()].branch, selector);
            }
            let Some(branch) = last.cast::<BranchOp>() else { continue };
            for (position, (target, passed)) in branch.edges().enumerate() {
                // The branch itself may produce the first arguments, so pair them from the end.
                for (argument, value) in target.arguments().rev().zip(passed.rev()) {
                    let (fact, input) = (self.fact_of(argument.id()), self.fact_of(value.id()));
                    let merge = *positions.entry(argument.id()).or_insert_with(|| {
                        self.merges.push(Merge { fact, node: self.forest.node(target.id()), inputs: Vec::new() });
                        self.merges.len() - 1
                    });
                    self.merges[merge].inputs.push(Input { edge: Edge { source: node, position }, fact: input });
                }
            }
        }
    }

    fn merge_variables(&mut self) {
        let reads = self.facts.clone();
        for (variable, block, fact) in self.current.writes() {
            let def = self.joins.add(Def::Opaque);
            self.facts.insert(def, fact);
            self.joins.write(variable, block, def);
        }
        self.joins.connect(self.ir, &self.forest, true).expect("a variable may be read before it is written");
        let mut facts: Table<DefIndex, Fact> = Table::new();
        for (index, def) in self.joins.defs.iter() {
            facts.push(match def {
                Def::Undefined(variable) => self.initial[variable.index()],
                _ => self.facts.get(&index).copied().unwrap_or_else(|| self.graph.fact()),
            });
        }
        for (index, def) in self.joins.defs.iter() {
            let Def::Choice { block, inputs, .. } = def else { continue };
            let mut merge = Merge { fact: facts[index], node: None, inputs: Vec::new() };
            if reads.contains_key(&index) {
                // A read has one input and chooses nothing, so any edge will do.
                let edge = Edge { source: EXIT, position: 0 };
                merge.inputs.extend(inputs.iter().map(|&input| Input { edge, fact: facts[input] }));
            } else if inputs.is_empty() {
                // No read leads to this join.
                continue;
            } else {
                let edges = self.ir.block(*block).incoming().filter_map(|edge| {
                    let source = self.forest.node(edge.op().block()?.id())?;
                    Some(Edge { source, position: edge.position() })
                });
                merge.node = self.forest.node(*block);
                merge.inputs.extend(edges.zip(inputs).map(|(edge, &input)| Input { edge, fact: facts[input] }));
            }
            self.merges.push(merge);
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
