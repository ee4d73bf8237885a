//! Turns the joins that are needed into block arguments.

use std::collections::BTreeMap;

use isogloss_ir::cfg::Table;
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{BlockId, Builder, InsertPoint, Ir, OpId, Type, ValueId, Values};
use rustc_hash::FxHashMap;

use super::joins::{Def, DefIndex, Joins};
use super::{SsaError, Variable};
use crate::analysis::forest::Forest;

/// Makes the value of a variable that was never written.
pub(super) type MakeUndefined<'m> = &'m mut dyn FnMut(&mut Builder<'_>, Variable, Type) -> ValueId;

impl Joins {
    /// Gives each of the definitions `wanted` a value in the IR, and returns the new arguments. If it fails, nothing
    /// has changed.
    ///
    /// `take` gets each position in `wanted` with its value, before any operand of a branch has moved.
    pub(super) fn materialize(
        mut self,
        ir: &mut Ir,
        forest: &Forest,
        wanted: &[DefIndex],
        mut undefined: Option<MakeUndefined<'_>>,
        mut take: impl FnMut(&mut Ir, usize, ValueId),
    ) -> Result<Vec<(Variable, ValueId)>, SsaError> {
        self.connect(ir, forest, undefined.is_some())?;
        let leaders = self.leaders();
        let mut is_needed = Table::filled(self.defs.len(), false);
        let mut pending = wanted.to_vec();
        while let Some(def) = pending.pop() {
            let leader = leaders[def];
            if !is_needed[leader] {
                is_needed[leader] = true;
                pending.extend(self.inputs(leader));
            }
        }
        let needed = || self.defs.iter().filter(|&(number, _)| is_needed[number]);
        for (_, def) in needed() {
            if let Def::Choice { block, .. } = def {
                check_can_pass(ir, *block)?;
            }
        }

        let mut values = FxHashMap::default();
        let mut arguments = Vec::new();
        let region = ir.region(self.region);
        let location = region.parent().location().clone();
        let start = region
            .entry()
            .map(|entry| entry.first_op().map_or(InsertPoint::End(entry.id()), |op| InsertPoint::Before(op.id())));
        for (number, def) in needed() {
            let value = match (def, start.zip(undefined.as_mut())) {
                (&Def::Value(value), _) => value,
                (&Def::Undefined(variable), Some((start, make))) => {
                    make(ir.builder(start).at(location.clone()), variable, self.ty(variable))
                }
                (Def::Opaque, _) => unreachable!("IR is only built from values of the IR"),
                (Def::Undefined(_), None) => unreachable!("only a caller that can make undefined values gets any"),
                (&Def::Choice { variable, block, .. }, _) => {
                    let location = ir.block(block).first_op().map_or(&location, |op| op.location()).clone();
                    let argument = ir.add_argument(block, self.ty(variable), location);
                    arguments.push((variable, argument));
                    argument
                }
            };
            values.insert(number, value);
        }
        for (position, &def) in wanted.iter().enumerate() {
            take(ir, position, values[&leaders[def]]);
        }

        let mut passed = Passed::default();
        for (number, def) in needed() {
            let Def::Choice { block, inputs, .. } = def else { continue };
            let mut inputs = inputs.iter().map(|&input| leaders[input]);
            for edge in ir.block(*block).incoming() {
                // An edge that is never taken may pass anything of the right type, so it passes the argument itself.
                let is_reachable = edge.op().block().is_some_and(|source| forest.node(source.id()).is_some());
                let input = if is_reachable { inputs.next() } else { None };
                passed.add(edge.op().id(), edge.position(), values[&input.unwrap_or(number)]);
            }
        }
        passed.apply(ir);
        Ok(arguments)
    }
}

/// Checks that each edge into `block` can be given another operand.
fn check_can_pass(ir: &Ir, block: BlockId) -> Result<(), SsaError> {
    for edge in ir.block(block).incoming() {
        let branch = edge.op().cast::<BranchOp>();
        if branch.and_then(|branch| branch.forwarding(edge.position())).is_none() {
            return Err(SsaError::CannotPass(edge.op().id()));
        }
    }
    Ok(())
}

/// A value to pass to the successor at a position.
struct Addition {
    successor: usize,
    value: ValueId,
}

/// The operands to append to branches, gathered so that a large switch is rebuilt only once.
#[derive(Default)]
struct Passed {
    branches: Vec<(OpId, Vec<Addition>)>,
    numbers: FxHashMap<OpId, usize>,
}

impl Passed {
    fn add(&mut self, branch: OpId, successor: usize, value: ValueId) {
        let number = *self.numbers.entry(branch).or_insert_with(|| {
            self.branches.push((branch, Vec::new()));
            self.branches.len() - 1
        });
        self.branches[number].1.push(Addition { successor, value });
    }

    fn apply(self, ir: &mut Ir) {
        for (id, additions) in self.branches {
            let branch = ir.op(id).cast::<BranchOp>().expect("each edge was checked");
            let mut groups = BTreeMap::<usize, Vec<Vec<ValueId>>>::new();
            for Addition { successor, value } in additions {
                let (group, list) = branch.forwarding(successor).expect("each edge was checked");
                let lists =
                    groups.entry(group).or_insert_with(|| branch.operand_lists(group).map(Values::ids).collect());
                lists[list].push(value);
            }
            for (group, lists) in groups {
                ir.set_operand_lists(id, group, &lists);
            }
        }
    }
}
