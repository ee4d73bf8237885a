//! Replacing the block arguments that can only ever hold one value.

use isogloss_ir::cfg::{Index, Table};
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, Ir, RegionId, Value, ValueId};
use rustc_hash::FxHashMap;

use crate::ssa::joins::{DefIndex, leaders};

/// The values that flow into block arguments.
#[derive(Default)]
struct Flows {
    numbers: FxHashMap<ValueId, DefIndex>,
    values: Table<DefIndex, ValueId>,
    inputs: Table<DefIndex, Vec<DefIndex>>,
    /// The arguments that get a value of which nothing is known.
    opaque: Vec<DefIndex>,
}

impl Flows {
    fn number(&mut self, value: Value<'_>) -> DefIndex {
        *self.numbers.entry(value.id()).or_insert_with(|| {
            self.inputs.push(Vec::new());
            self.values.push(value.id())
        })
    }

    fn add_opaque<'a>(&mut self, arguments: impl Iterator<Item = Value<'a>>) {
        for argument in arguments {
            let number = self.number(argument);
            self.opaque.push(number);
        }
    }
}

/// Replaces the uses of such arguments in `region`, which has no unreachable block, and returns how many there were.
pub(super) fn replace_constant_arguments(ir: &mut Ir, region: RegionId) -> usize {
    let mut flows = Flows::default();
    flows.add_opaque(ir.region(region).entry().into_iter().flat_map(Block::arguments));
    for terminator in ir.region(region).blocks().filter_map(Block::last_op) {
        let Some(branch) = terminator.cast::<BranchOp>() else {
            flows.add_opaque(terminator.successors().flat_map(Block::arguments));
            continue;
        };
        for (position, (target, passed)) in branch.edges().enumerate() {
            let produced = branch.produced(position);
            flows.add_opaque(target.arguments().take(produced));
            for (argument, value) in target.arguments().skip(produced).zip(passed) {
                let (argument, value) = (flows.number(argument), flows.number(value));
                flows.inputs[argument].push(value);
            }
        }
    }
    for &argument in &flows.opaque {
        flows.inputs[argument].clear();
    }

    let mut replaced = 0;
    for (number, &leader) in leaders(flows.values.len(), |number| &flows.inputs[number]).iter() {
        if leader.index() != number.index() && ir.value(flows.values[number]).is_used() {
            ir.replace_all_uses(flows.values[number], flows.values[leader]);
            replaced += 1;
        }
    }
    replaced
}
