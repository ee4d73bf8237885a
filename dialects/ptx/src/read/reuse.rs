//! Finds the registers that the source reuses for unrelated values.
//!
//! SSA construction separates those values, and the writer would give each a register of its own. ptxas then allocates
//! and schedules a little differently. To make reading and writing leave the machine code unchanged, the ops that write
//! such a register keep its name.
//!
//! Values that are connected through block arguments or kept values form a *web*, which the writer puts into one
//! register anyway. A union-find builds the webs in almost linear time. A register is reused if it is written in more
//! than one web.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Op, OpId, Region, Value, ValueId};
use rustc_hash::FxHashMap;

use super::statement::RegisterId;
use crate::ops::{Undef, ties};

/// An op, with the register that the source gave each of its results.
pub(super) struct Write {
    pub(super) op: OpId,
    pub(super) registers: Vec<RegisterId>,
}

/// A union-find of values. It maps each value to its parent, and has no entry for a root.
#[derive(Default)]
struct Webs(FxHashMap<ValueId, ValueId>);

impl Webs {
    /// The root of the web of `value`. It halves the path on the way.
    fn leader(&mut self, mut value: ValueId) -> ValueId {
        while let Some(&parent) = self.0.get(&value) {
            let above = self.0.get(&parent).copied().unwrap_or(parent);
            self.0.insert(value, above);
            value = above;
        }
        value
    }

    /// Joins the webs of `new` and of the value that flows into it. One `ptx.undef` serves all unwritten registers of a
    /// type, so it joins nothing.
    fn join(&mut self, new: Value<'_>, old: Value<'_>) {
        let first = self.leader(new.id());
        let second = self.leader(old.id());
        if first != second && old.defined_by::<Undef>().is_none() {
            self.0.insert(first, second);
        }
    }
}

/// For each of the `count` registers of `body`, whether it is reused.
pub(super) fn reused(body: Region<'_>, count: usize, writes: &[Write]) -> Vec<bool> {
    let mut webs = Webs::default();
    for (result, kept) in body.ops().flat_map(ties) {
        webs.join(result, kept);
    }
    for branch in body.blocks().filter_map(|block| block.last_op().and_then(Op::cast::<BranchOp>)) {
        for (target, passed) in branch.edges() {
            for (argument, value) in target.arguments().zip(passed) {
                webs.join(argument, value);
            }
        }
    }

    let ir = body.parent().ir();
    let mut first_webs = vec![None; count];
    let mut is_reused = vec![false; count];
    for write in writes {
        for (&register, result) in write.registers.iter().zip(ir.op(write.op).results()) {
            let web = webs.leader(result.id());
            let first_web = *first_webs[register].get_or_insert(web);
            is_reused[register] |= web != first_web;
        }
    }
    is_reused
}
