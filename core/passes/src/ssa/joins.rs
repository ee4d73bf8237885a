//! Finds which definition each read sees, and where a join is needed. It does not touch the IR.

use isogloss_ir::{BlockId, DominatorTree, Ir, RegionId, Type, ValueId};

use super::{SsaError, Variable};
use crate::analysis::forest::{Forest, Frontiers};

/// A value of a variable, perhaps one that is not known yet.
pub(crate) enum Node {
    /// A value of the IR.
    Value(ValueId),
    /// A value that only the caller knows.
    Opaque,
    /// What a variable holds before any write.
    Undefined(Variable),
    /// One of `inputs`: a read has one, and a join one for each reachable predecessor of its block, in their order.
    Choice { variable: Variable, block: BlockId, inputs: Vec<usize> },
}

struct Accesses {
    ty: Type,
    /// The last write of each block.
    writes: Vec<(BlockId, usize)>,
    /// The reads of what a block starts with.
    reads: Vec<(BlockId, usize)>,
}

/// The variables of one region, and a graph of their values.
pub(crate) struct Joins {
    pub(crate) region: RegionId,
    pub(crate) nodes: Vec<Node>,
    variables: Vec<Accesses>,
    /// How many more joins and inputs of joins there may be.
    pub(crate) budget: usize,
}

/// The definitions of one variable, by where they hold in the dominator tree.
struct Reach {
    /// From each block number on, up to the next entry, the node that the variable holds at the end of a block.
    at_end: Vec<(usize, Option<usize>)>,
    /// The joins, by block number.
    joins: Vec<(usize, usize)>,
}

impl Reach {
    /// Both lists are by block number.
    fn new(forest: &Forest, writes: &[(usize, usize)], joins: Vec<(usize, usize)>) -> Self {
        let mut definitions = [&joins, writes].concat();
        definitions.sort_by_key(|&(number, _)| number);
        let (mut at_end, mut open) = (vec![(0, None)], Vec::<(usize, usize)>::new());
        for definition in definitions.into_iter().map(Some).chain([None]) {
            while let Some((end, _)) = open.pop_if(|(end, _)| definition.is_none_or(|(number, _)| *end <= number)) {
                at_end.push((end, open.last().map(|&(_, node)| node)));
            }
            open.extend(definition.map(|(number, node)| (forest.subtree(number).end, node)));
            at_end.extend(definition.map(|(number, node)| (number, Some(node))));
        }
        Self { at_end, joins }
    }

    fn at_end(&self, number: usize) -> Option<usize> {
        self.at_end[self.at_end.partition_point(|&(start, _)| start <= number) - 1].1
    }

    fn at_start(&self, forest: &Forest, number: usize) -> Option<usize> {
        match self.joins.binary_search_by_key(&number, |&(number, _)| number) {
            Ok(join) => Some(self.joins[join].1),
            Err(_) => self.at_end(forest.parent(number)),
        }
    }
}

impl Joins {
    pub(crate) fn new(region: RegionId) -> Self {
        Self { region, nodes: Vec::new(), variables: Vec::new(), budget: usize::MAX }
    }

    pub(crate) fn declare(&mut self, ty: Type) -> Variable {
        self.variables.push(Accesses { ty, writes: Vec::new(), reads: Vec::new() });
        Variable(self.variables.len() - 1)
    }

    #[track_caller]
    pub(crate) fn ty(&self, variable: Variable) -> Type {
        self.variables.get(variable.0).expect("the variable is of another builder").ty
    }

    pub(crate) fn add(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn add_choice(&mut self, variable: Variable, block: BlockId) -> usize {
        self.add(Node::Choice { variable, block, inputs: Vec::new() })
    }

    /// Notes what `variable` holds at the end of `block`. There is at most one such note for the two.
    pub(crate) fn write(&mut self, variable: Variable, block: BlockId, node: usize) {
        self.variables[variable.0].writes.push((block, node));
    }

    /// A node for what `variable` holds at the start of `block`.
    pub(crate) fn read(&mut self, variable: Variable, block: BlockId) -> usize {
        let node = self.add_choice(variable, block);
        self.variables[variable.0].reads.push((block, node));
        node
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
            let numbered = |list: &[(BlockId, usize)]| -> Vec<(usize, usize)> {
                list.iter().filter_map(|&(block, node)| Some((forest.number(block)?, node))).collect()
            };
            let (writes, reads) = (numbered(&writes), numbered(&all_reads));
            let undefined = (may_be_undefined && !all_reads.is_empty()).then(|| self.add(Node::Undefined(variable)));
            for &(_, read) in all_reads.iter().filter(|&&(block, _)| forest.number(block).is_none()) {
                self.set_inputs(read, undefined.into_iter().collect());
            }
            let touched = writes.iter().chain(&reads).map(|&(number, _)| number);
            let Some((first, last)) = touched.clone().min().zip(touched.max()).filter(|_| !reads.is_empty()) else {
                continue;
            };
            // Most variables hold nothing of use on entering the part of the tree that has their accesses. Looking no
            // further keeps their cost apart from how deep that part is nested.
            let mut search = Search { ir, forest, frontiers: &mut frontiers, variable, writes, reads };
            let size = self.nodes.len();
            if search.below(self, search.frontiers.common_dominator(first, last), None).is_err() {
                self.nodes.truncate(size);
                search.below(self, 0, undefined)?;
            }
        }
        Ok(())
    }

    fn spend(&mut self, count: usize) -> Result<(), SsaError> {
        self.budget = self.budget.checked_sub(count).ok_or(SsaError::Limit)?;
        Ok(())
    }

    fn set_inputs(&mut self, node: usize, given: Vec<usize>) {
        if let Node::Choice { inputs, .. } = &mut self.nodes[node] {
            *inputs = given;
        }
    }

    pub(crate) fn inputs(&self, node: usize) -> &[usize] {
        if let Node::Choice { inputs, .. } = &self.nodes[node] { inputs } else { &[] }
    }

    pub(crate) fn leaders(&self) -> Vec<usize> {
        leaders(self.nodes.len(), |node| self.inputs(node))
    }
}

/// For each node of a graph of choices, the one that stands for it: itself, unless all that flows into it comes through
/// another.
///
/// That is dominance in the graph of values, so it also finds cycles of joins that only pass one value around.
pub(crate) fn leaders<'g>(count: usize, inputs: impl Fn(usize) -> &'g [usize]) -> Vec<usize> {
    let root = count;
    let mut users = vec![Vec::new(); root + 1];
    for node in 0..root {
        let inputs = inputs(node);
        inputs.iter().chain(inputs.is_empty().then_some(&root)).for_each(|&input| users[input].push(node));
    }
    let mut leaders: Vec<usize> = (0..root).collect();
    for (node, dominator) in isogloss_ir::immediate_dominators(root + 1, root, |node| users[node].iter().copied()) {
        if dominator != root {
            leaders[node] = leaders[dominator];
        }
    }
    leaders
}

/// The accesses of one variable in reachable blocks, by block number.
struct Search<'s> {
    ir: &'s Ir,
    forest: &'s Forest,
    frontiers: &'s mut Frontiers,
    variable: Variable,
    writes: Vec<(usize, usize)>,
    reads: Vec<(usize, usize)>,
}

impl Search<'_> {
    /// Connects the reads by joins that `top` strictly dominates. `initial` is what the variable holds above `top`.
    fn below(&mut self, graph: &mut Joins, top: usize, initial: Option<usize>) -> Result<(), SsaError> {
        let (forest, variable, first_join) = (self.forest, self.variable, graph.nodes.len());
        let mut blocks = self.frontiers.iterated(forest, self.writes.iter().map(|&(number, _)| number).collect(), top);
        blocks.sort_unstable();
        blocks.dedup();
        graph.spend(blocks.len())?;
        let joins = blocks.iter().map(|&number| (number, graph.add_choice(variable, forest.block(number)))).collect();
        let reach = Reach::new(forest, &self.writes, joins);
        for &(number, read) in &self.reads {
            let defined = |found: Option<usize>| {
                found.or(initial).ok_or(SsaError::Undefined { variable, block: forest.block(number) })
            };
            let mut pending = vec![defined(reach.at_start(forest, number))?];
            graph.set_inputs(read, pending.clone());
            // Only a join that a read leads to gets its inputs.
            while let Some(node) = pending.pop() {
                if let Some(&number) = node.checked_sub(first_join).and_then(|join| blocks.get(join))
                    && graph.inputs(node).is_empty()
                {
                    let sources = forest.numbered(self.ir.block(forest.block(number)).predecessors());
                    let inputs: Vec<usize> = sources.map(|s| defined(reach.at_end(s))).collect::<Result<_, _>>()?;
                    graph.spend(inputs.len())?;
                    pending.extend(&inputs);
                    graph.set_inputs(node, inputs);
                }
            }
        }
        Ok(())
    }
}
