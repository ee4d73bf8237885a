//! Turns the joins that are needed into block arguments.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Builder, InsertPoint, Ir, OpId, Type, ValueId, Values};
use rustc_hash::FxHashMap;

use super::joins::{Joins, Node};
use super::{SsaError, Variable};
use crate::analysis::forest::Forest;

/// Makes the value of a variable that was never written.
pub(super) type MakeUndefined<'m> = &'m mut dyn FnMut(&mut Builder<'_>, Variable, Type) -> ValueId;

impl Joins {
    /// Gives each of the nodes `wanted` a value in the IR, and returns the new arguments. If it fails, nothing has changed.
    ///
    /// `take` gets each position in `wanted` with its value, before any operand of a branch has moved.
    pub(super) fn materialize(
        mut self,
        ir: &mut Ir,
        forest: &Forest,
        wanted: &[usize],
        mut undefined: Option<MakeUndefined<'_>>,
        mut take: impl FnMut(&mut Ir, usize, ValueId),
    ) -> Result<Vec<(Variable, ValueId)>, SsaError> {
        self.connect(ir, forest, undefined.is_some())?;
        let leaders = self.leaders();
        let (mut is_needed, mut pending) = (vec![false; self.nodes.len()], wanted.to_vec());
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_needed[leaders[node]], true) {
                pending.extend(self.inputs(leaders[node]));
            }
        }
        let needed = || self.nodes.iter().enumerate().filter(|&(node, _)| is_needed[node]);
        for (_, node) in needed() {
            let Node::Choice { block, .. } = node else { continue };
            let mut edges = ir.block(*block).incoming();
            let can_pass = |op: BranchOp<'_>, position| op.forwarding(position).is_some();
            if let Some(edge) = edges.find(|edge| !edge.op().cast().is_some_and(|op| can_pass(op, edge.position()))) {
                return Err(SsaError::CannotPass(edge.op().id()));
            }
        }

        let (mut values, mut arguments) = (FxHashMap::default(), Vec::new());
        let region = ir.region(self.region);
        let location = region.parent().location().clone();
        let start = region
            .entry()
            .map(|entry| entry.first_op().map_or(InsertPoint::End(entry.id()), |op| InsertPoint::Before(op.id())));
        for (number, node) in needed() {
            let value = match (node, start.zip(undefined.as_mut())) {
                (&Node::Value(value), _) => value,
                (&Node::Undefined(variable), Some((start, make))) => {
                    make(ir.builder(start).at(location.clone()), variable, self.ty(variable))
                }
                (Node::Opaque, _) => unreachable!("IR is only built from values of the IR"),
                (Node::Undefined(_), None) => unreachable!("only a caller that can make undefined values gets any"),
                (&Node::Choice { variable, block, .. }, _) => {
                    let location = ir.block(block).first_op().map_or(&location, |op| op.location()).clone();
                    let argument = ir.add_argument(block, self.ty(variable), location);
                    arguments.push((variable, argument));
                    argument
                }
            };
            values.insert(number, value);
        }
        wanted.iter().enumerate().for_each(|(position, &node)| take(ir, position, values[&leaders[node]]));

        let mut passed = Passed::default();
        for (number, node) in needed() {
            let Node::Choice { block, inputs, .. } = node else { continue };
            let mut inputs = inputs.iter().map(|&input| leaders[input]);
            for edge in ir.block(*block).incoming() {
                // An edge that is never taken may pass anything of the right type, so it passes the argument itself.
                let is_reachable = edge.op().block().is_some_and(|source| forest.number(source.id()).is_some());
                let input = if is_reachable { inputs.next() } else { None };
                passed.add(edge.op().id(), edge.position(), values[&input.unwrap_or(number)]);
            }
        }
        passed.apply(ir);
        Ok(arguments)
    }
}

/// The operands to append to branches, gathered so that a large switch is rebuilt only once.
#[derive(Default)]
struct Passed {
    branches: Vec<(OpId, Vec<(usize, ValueId)>)>,
    numbers: FxHashMap<OpId, usize>,
}

impl Passed {
    fn add(&mut self, branch: OpId, successor: usize, value: ValueId) {
        let number = *self.numbers.entry(branch).or_insert_with(|| {
            self.branches.push((branch, Vec::new()));
            self.branches.len() - 1
        });
        self.branches[number].1.push((successor, value));
    }

    fn apply(self, ir: &mut Ir) {
        for (id, additions) in self.branches {
            let branch = ir.op(id).cast::<BranchOp>().expect("each edge was checked");
            let mut groups = std::collections::BTreeMap::<usize, Vec<Vec<ValueId>>>::new();
            for (successor, value) in additions {
                let (group, list) = branch.forwarding(successor).expect("each edge was checked");
                let lists =
                    groups.entry(group).or_insert_with(|| branch.operand_lists(group).map(Values::ids).collect());
                lists[list].push(value);
            }
            groups.into_iter().for_each(|(group, lists)| ir.set_operand_lists(id, group, &lists));
        }
    }
}
