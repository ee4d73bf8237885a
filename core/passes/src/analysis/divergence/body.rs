//! The facts of one function.

use std::fmt;
use std::ops::{Deref, DerefMut};

use isogloss_ir::interfaces::{BranchOp, ConditionalBranchOp};
use isogloss_ir::{Block, BlockId, DominatorTree, Ir, Region, Type, ValueId};
use rustc_hash::FxHashMap;

use super::control::{Control, EXIT, Edge};
use super::{BlockFacts, Divergence, Fact};
use crate::analysis::Loops;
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
/// - That includes each branch by which threads go round a loop, reducible or not, a different number of times. A branch
///   that only decides which threads enter a loop, or come to a choice, does not count.
pub struct DivergenceBody<'g, 'a> {
    graph: &'g mut Divergence,
    ir: &'a Ir,
    forest: Forest,
    is_ending: Vec<bool>,
    /// With all edges, and without those to ending blocks.
    whole: Control,
    pruned: Control,
    merges: Vec<Merge>,
    /// For each block number, that threads run it in different rounds of a loop. It is filled on first use.
    rounds: Vec<Option<Fact>>,
    /// How many more blocks the searches for open branches may visit.
    steps_left: usize,
    /// The variables as SSA construction sees them, and the fact of each of its nodes that has one.
    joins: Joins,
    facts: FxHashMap<usize, Fact>,
    initial: Vec<Fact>,
    /// What each variable holds so far in each block, and whether it was written there.
    current: FxHashMap<(Variable, BlockId), (Fact, bool)>,
    written: Vec<(Variable, BlockId)>,
}

/// The searches for open branches may visit this many blocks for each block of the body, and for a thousand more. That
/// keeps their cost linear where loops nest very deeply, or jumps cross each other throughout.
const STEPS_PER_BLOCK: usize = 64;

/// A fact that is one of several.
struct Merge {
    fact: Fact,
    /// Where the choice is made; `None` if there is just one input.
    node: Option<usize>,
    /// Sorted by edge.
    inputs: Vec<(Edge, Fact)>,
}

impl<'g, 'a> DivergenceBody<'g, 'a> {
    pub(super) fn new(
        graph: &'g mut Divergence,
        region: Region<'a>,
        is_ending: impl Fn(BlockId) -> bool,
        is_ending_edge: impl Fn(BlockId, usize) -> bool,
    ) -> Self {
        let (ir, forest) = (region.parent().ir(), Forest::new([DominatorTree::new(region)]));
        let (mut successors, mut ending) = (vec![Vec::new()], vec![false]);
        for block in forest.numbers().map(|number| ir.block(forest.block(number))) {
            successors.push(forest.numbered(block.successors()).collect());
            ending.push(is_ending(block.id()));
        }
        let branches: Vec<Fact> = successors.iter().map(|_| graph.fact()).collect();
        let whole = Control::new(graph, &successors, &branches, |_| false);
        let pruned = Control::new(graph, &successors, &branches, |(block, position)| {
            ending[successors[block][position]] || is_ending_edge(forest.block(block), position)
        });
        for number in forest.numbers() {
            let (branch, missed) = (branches[number], whole.partial[number]);
            let skipped = if ending[number] { missed } else { pruned.partial[number] };
            let join = if ending[number] { whole.join(number) } else { pruned.join(number) };
            let join = (join != EXIT).then(|| forest.block(join));
            graph.blocks.insert(forest.block(number), BlockFacts { branch, skipped, missed, join });
            for argument in ir.block(forest.block(number)).arguments() {
                let fact = graph.fact();
                graph.values.insert(argument.id(), fact);
            }
        }
        let (merges, facts, initial, current, written) = Default::default();
        let (joins, is_ending) = (Joins::new(region.id()), ending);
        let (rounds, steps_left) = (Vec::new(), STEPS_PER_BLOCK * (successors.len() + 1000));
        Self {
            graph,
            ir,
            forest,
            is_ending,
            whole,
            pruned,
            merges,
            rounds,
            steps_left,
            joins,
            facts,
            initial,
            current,
            written,
        }
    }

    /// The reachable blocks, each after those that dominate it.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block<'a>> + use<'a> {
        self.forest.numbers().map(|number| self.ir.block(self.forest.block(number))).collect::<Vec<_>>().into_iter()
    }

    /// Whether `block` can run more than once.
    pub fn repeats(&self, block: BlockId) -> bool {
        self.forest.number(block).is_some_and(|number| self.whole.is_in_cycle[number])
    }

    /// That threads go round a loop that holds `block` a different number of times; `None` if it is in none. What the
    /// block reads from a changing world should depend on this.
    pub fn uneven_rounds(&mut self, block: BlockId) -> Option<Fact> {
        let number = self.forest.number(block).filter(|&number| self.whole.is_in_cycle[number])?;
        if self.rounds.is_empty() {
            self.find_rounds();
        }
        self.rounds[number]
    }

    fn find_rounds(&mut self) {
        let loops = Loops::new(self.ir.region(self.joins.region).parent());
        self.rounds = vec![None; self.is_ending.len()];
        for each in loops.iter() {
            let Some(header) = self.forest.number(each.header()) else { continue };
            let outer = each.parent().and_then(|parent| self.rounds[self.forest.number(parent.header())?]);
            let own = self.open_branches(header, true);
            self.rounds[header] = Some(self.graph.any(own.into_iter().chain(outer)));
        }
        for number in self.forest.numbers() {
            let block = self.forest.block(number);
            self.rounds[number] = match loops.innermost(block) {
                Some(innermost) if loops.is_reducible() => {
                    self.forest.number(innermost.header()).and_then(|header| self.rounds[header])
                }
                // A cycle with several entries has no rounds to count.
                _ => self.graph.skipped(block),
            };
        }
    }

    fn control(&self, node: usize) -> &Control {
        if self.is_ending[node] { &self.whole } else { &self.pruned }
    }

    /// The facts of [`Control::open_branches`], or else one that follows from all of them.
    fn open_branches(&mut self, node: usize, is_from_inside: bool) -> Vec<Fact> {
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

    /// That threads come to `node` by edges of different classes. `classes` is sorted by edge.
    fn choice(&mut self, node: usize, classes: &[(Edge, usize)]) -> Fact {
        let class = |edge| classes.binary_search_by_key(&edge, |&(edge, _)| edge).ok().map(|at| classes[at].1);
        let mut causes = self.control(node).deciders(node, class);
        if node != EXIT {
            let dominated = self.forest.subtree(node);
            let mut entering = classes.iter().filter(|((source, _), _)| !dominated.contains(source));
            let first = entering.next().map(|&(_, class)| class);
            let all_enter_alike = entering.all(|&(_, class)| Some(class) == first);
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
        for (position, merge) in std::mem::take(&mut self.merges).into_iter().enumerate() {
            merge.inputs.iter().for_each(|&(_, input)| self.graph.depend(merge.fact, input));
            let Some(node) = merge.node.filter(|_| leaders[position] == position) else { continue };
            let mut firsts = FxHashMap::default();
            let classes =
                inputs[position].iter().zip(0..).map(|(&input, at)| *firsts.entry(leaders[input]).or_insert(at));
            let classes = merge.inputs.iter().map(|&(edge, _)| edge).zip(classes).collect();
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
