//! Finds the registers that hold unrelated values in turn.
//!
//! SSA form parts those values, and the writer would give each its own register. ptxas then allocates and schedules a
//! little differently, so the ops that write such a register keep its name.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Op, OpId, Region, Value, ValueId};
use rustc_hash::FxHashMap;

use crate::ops::{Undef, ties};

/// A union-find of the values that are sure to share a register.
#[derive(Default)]
struct Webs(FxHashMap<ValueId, ValueId>);

impl Webs {
    fn leader(&mut self, mut value: ValueId) -> ValueId {
        while let Some(&parent) = self.0.get(&value) {
            let above = self.0.get(&parent).copied().unwrap_or(parent);
            self.0.insert(value, above);
            value = above;
        }
        value
    }

    fn join(&mut self, (new, old): (Value<'_>, Value<'_>)) {
        let (first, second) = (self.leader(new.id()), self.leader(old.id()));
        if first != second && old.defined_by::<Undef>().is_none() {
            self.0.insert(first, second);
        }
    }
}

/// For each of `count` registers, whether it is one. `writes` has each op with the registers of its results.
pub(super) fn reused(body: Region<'_>, count: usize, writes: &[(OpId, Vec<usize>)]) -> Vec<bool> {
    let (ir, mut webs) = (body.parent().ir(), Webs::default());
    body.ops().flat_map(ties).for_each(|pair| webs.join(pair));
    let branches = body.blocks().filter_map(|block| block.last_op().and_then(Op::cast::<BranchOp>));
    branches
        .flat_map(BranchOp::edges)
        .flat_map(|(to, passed)| to.arguments().zip(passed))
        .for_each(|pair| webs.join(pair));

    let (mut first_webs, mut is_reused) = (vec![None; count], vec![false; count]);
    for (op, registers) in writes {
        for (&register, result) in registers.iter().zip(ir.op(*op).results()) {
            let web = webs.leader(result.id());
            is_reused[register] |= *first_webs[register].get_or_insert(web) != web;
        }
    }
    is_reused
}
