//! Erasing ops and blocks, with all that is nested in them.
//!
//! An erasure must leave no dangling use, and one that is refused must change nothing. So it has two phases. The first
//! only reads: it lists all that will be erased in an [`ErasePlan`], and checks that every user of those values and
//! blocks is on the list too. The second cannot fail: it unlinks the uses and marks the entries as erased. Since the
//! check is on the whole list, ops that use each other in a cycle can be erased together.
//!
//! The plan does not look into isolated bodies. No use crosses their boundary, so their stores are simply freed. The
//! cost is linear in what is erased and its uses.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::id::Stamp;
use super::store::{ERASED, Ends, Extra, NONE, Store};
use crate::ir::{Block, BlockId, Change, EditError, Ir, Op, OpId};
use crate::values::Location;

/// The ops and blocks that one erasure removes, apart from the contents of isolated bodies.
#[derive(Default)]
pub(super) struct ErasePlan {
    ops: SmallVec<[OpId; 4]>,
    blocks: SmallVec<[BlockId; 2]>,
    /// The caller named this many ops, which come first in `ops`. Only they need to be detached from a parent that
    /// stays.
    outermost_ops: usize,
    /// The same for `blocks`.
    outermost_blocks: usize,
}

impl ErasePlan {
    /// The plan for `ops` and all that is nested in them.
    fn of_ops(ir: &Ir, ops: &[OpId]) -> Result<Self, EditError> {
        if ops.contains(&ir.root) {
            return Err(EditError::Root);
        }
        let mut plan = Self { ops: ops.into(), outermost_ops: ops.len(), ..Self::default() };
        plan.add_nested(ir);
        Ok(plan)
    }

    fn add_block(&mut self, block: Block<'_>) {
        self.blocks.push(block.id());
        self.ops.extend(block.ops().map(Op::id));
    }

    /// Adds all that is nested in the listed ops. The list is its own worklist.
    fn add_nested(&mut self, ir: &Ir) {
        let mut next = 0;
        while let Some(&op) = self.ops.get(next) {
            for region in ir.op(op).regions().filter(|region| region.data().body.is_none()) {
                for block in region.blocks() {
                    self.add_block(block);
                }
            }
            next += 1;
        }
    }

    /// Fails if an op that stays uses a listed value or block. The results of the first `replaced_ops` ops may still be
    /// used.
    fn check_unused(&self, ir: &Ir, replaced_ops: usize) -> Result<(), EditError> {
        // Usually there is no user at all, so the set is only built when the first one is found.
        let mut erased: Option<FxHashSet<OpId>> = None;
        let mut check_user = |user: Op<'_>| {
            let erased = erased.get_or_insert_with(|| self.ops.iter().copied().collect());
            if erased.contains(&user.id()) { Ok(()) } else { Err(EditError::StillUsed(user.id())) }
        };
        for &op in &self.ops[replaced_ops..] {
            for result in ir.op(op).results() {
                result.users().try_for_each(&mut check_user)?;
            }
        }
        for &block in &self.blocks {
            for argument in ir.block(block).arguments() {
                argument.users().try_for_each(&mut check_user)?;
            }
        }
        for &block in &self.blocks {
            for edge in ir.block(block).incoming() {
                check_user(edge.op())?;
            }
        }
        Ok(())
    }
}

impl Ir {
    /// Erases `op` and all that is nested in it. Fails if an op outside it uses any of that.
    #[track_caller]
    pub fn erase_op(&mut self, op: OpId) -> Result<(), EditError> {
        self.erase_ops(&[op])
    }

    /// Erases `ops` together, so they may use each other. Fails if any other op uses one.
    #[track_caller]
    pub fn erase_ops(&mut self, ops: &[OpId]) -> Result<(), EditError> {
        let plan = ErasePlan::of_ops(self, ops)?;
        plan.check_unused(self, 0)?;
        self.erase_planned(plan);
        Ok(())
    }

    /// Erases `blocks` together with their ops. Fails if an op outside them uses any of that.
    #[track_caller]
    pub fn erase_blocks(&mut self, blocks: &[BlockId]) -> Result<(), EditError> {
        let mut plan = ErasePlan { outermost_blocks: blocks.len(), ..ErasePlan::default() };
        for &block in blocks {
            plan.add_block(self.block(block));
        }
        plan.add_nested(self);
        plan.check_unused(self, 0)?;
        self.erase_planned(plan);
        Ok(())
    }

    /// The checked plan to erase `op`. The caller must remove the uses of the op's own results before it carries the
    /// plan out.
    pub(super) fn plan_replacement(&self, op: OpId) -> Result<ErasePlan, EditError> {
        let plan = ErasePlan::of_ops(self, &[op])?;
        plan.check_unused(self, 1)?;
        Ok(plan)
    }

    /// Carries out a plan that has been checked.
    pub(super) fn erase_planned(&mut self, plan: ErasePlan) {
        for &op in &plan.ops[..plan.outermost_ops] {
            match self.op(op).block() {
                Some(_) => self.detach_op(op),
                None => self.journal.note(Change::Removed(op)),
            }
        }
        for &block in &plan.blocks[..plan.outermost_blocks] {
            if let Some(owner) = self.block(block).parent() {
                self.journal.note(Change::Modified(owner.id()));
            }
            self.store_mut(block.stamp).detach_block(block.index);
        }

        let mut bodies = Vec::new();
        for &op in &plan.ops {
            self.drop_operands(op);
            self.drop_successors(op);
            self.store_mut(op.stamp).mark_op_erased(op.index, &mut bodies);
        }
        for &block in &plan.blocks {
            self.store_mut(block.stamp).mark_block_erased(block.index);
        }

        // Free the stores of the isolated bodies, and of the bodies nested in those.
        while let Some(body) = bodies.pop() {
            if let Some(store) = self.stores.remove(&body) {
                bodies.extend(store.bodies());
            }
        }
    }
}

impl Store {
    /// Marks `op` as erased, and adds the stores of its regions to `bodies`.
    ///
    /// The entry stays in the table, so its attributes and location are dropped here, or their memory would not be
    /// freed.
    fn mark_op_erased(&mut self, op: u32, bodies: &mut Vec<Stamp>) {
        if self.op(op).properties.len > 0 {
            self.edit_properties(op, |stored| stored.clear());
        }
        if self.op(op).extra != NONE {
            let Extra { regions, .. } = std::mem::take(self.extra_mut(op));
            bodies.extend(regions.range().filter_map(|region| self.regions[region as usize].body.take()));
        }
        let data = &mut self.ops[op as usize];
        data.links.parent = ERASED;
        data.location = Location::UNKNOWN;
    }

    /// Marks `block` and its arguments as erased.
    fn mark_block_erased(&mut self, block: u32) {
        let data = &mut self.blocks[block as usize];
        data.links.parent = ERASED;
        data.ops = Ends::default();
        for argument in std::mem::take(&mut data.arguments) {
            self.argument_mut(argument).block = ERASED;
        }
    }
}
