//! Phis, which become block arguments, and their entries, which become the operands of branches.

use std::collections::BTreeMap;

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Attribute, BlockId, BlockPoint, InsertPoint, OpId, OpState, Parsed, Scanner, ValueId};
use rustc_hash::FxHashMap;

use super::body::Body;
use crate::attributes::EDGE;
use crate::ops;

pub(super) struct Phi {
    block: BlockId,
    start: usize,
    entries: Vec<(ValueId, BlockId)>,
    /// The `llvm.phi` for it, which is only made if it has something to say.
    note: OpState,
    has_note: bool,
}

/// An edge into a block: the block that it leaves, and its position among that block's successors.
type Edge = (BlockId, usize);

impl Body<'_, '_> {
    /// Reads what follows `phi`.
    pub(super) fn phi(&mut self) -> Parsed<ValueId> {
        let block = self.ir.block(self.block);
        if block.is_entry() || !block.is_empty() {
            return Err(self.r.error_at(self.start, "a phi must stand at the start of a block, and not of the first"));
        }
        let mut note = self.state::<ops::Phi>();
        let (has_flags, ty, mut entries) = (self.r.flags(&mut note), self.r.ty()?, Vec::new());
        while if entries.is_empty() { self.r.is_at(b'[') } else { self.r.eat_inner_comma() } {
            self.r.expect(b'[')?;
            let value = self.value(ty)?;
            entries.push((value, self.r.expect(b',').and_then(|()| self.block_name())?));
            self.r.expect(b']')?;
        }
        let has_note = self.r.attachments(&mut note, true)? || has_flags;
        let argument = self.ir.add_argument(self.block, ty, self.r.location_at(self.start));
        note.add_operand(argument);
        self.phis.push(Phi { block: self.block, start: self.start, entries, note, has_note });
        Ok(argument)
    }

    /// Gives each branch the values that the phis of its successors list for it.
    pub(super) fn pass_phi_operands(&mut self) -> Parsed<()> {
        let mut phis = std::mem::take(&mut self.phis);
        let mut incoming: FxHashMap<BlockId, Vec<Edge>> = FxHashMap::default();
        let mut branches = Vec::new();
        for block in self.ir.region(self.region).blocks() {
            for (position, target) in block.successors().enumerate().filter(|(_, to)| !to.arguments().is_empty()) {
                incoming.entry(target.id()).or_default().push((block.id(), position));
                branches.extend(block.last_op().map(|branch| (block.id(), branch.id())));
            }
        }
        let mut passed: FxHashMap<Edge, Vec<ValueId>> = FxHashMap::default();
        for phis in phis.chunk_by_mut(|phi, next| phi.block == next.block) {
            let edges = incoming.remove(&phis[0].block).unwrap_or_default();
            passed.extend(edges.iter().copied().zip(self.match_entries(phis, &edges)?));
        }
        for phi in phis.into_iter().rev().filter(|phi| phi.has_note) {
            self.ir.create_op(InsertPoint::Start(phi.block), phi.note);
        }
        branches.dedup();
        branches.into_iter().for_each(|(block, branch)| self.pass(block, branch, &mut passed));
        Ok(())
    }

    /// What each of `edges` passes to the `phis` of one block. The edges from one block are next to each other.
    fn match_entries(&self, phis: &mut [Phi], edges: &[Edge]) -> Parsed<Vec<Vec<ValueId>>> {
        let first_edges: FxHashMap<BlockId, usize> =
            edges.iter().enumerate().rev().map(|(at, edge)| (edge.0, at)).collect();
        let mut lists = vec![Vec::new(); edges.len()];
        for phi in phis {
            let misfit = || self.r.error_at(phi.start, "a phi needs exactly one entry for each edge into its block");
            if phi.entries.len() != edges.len() {
                return Err(misfit());
            }
            let (mut used, mut order) = (vec![0; edges.len()], Vec::with_capacity(edges.len()));
            for &(value, source) in &phi.entries {
                let first = *first_edges.get(&source).ok_or_else(misfit)?;
                let edge = first + used[first];
                edges.get(edge).filter(|edge| edge.0 == source).ok_or_else(misfit)?;
                if edge > first && lists[first].last() != Some(&value) {
                    return Err(self.r.error_at(phi.start, "this phi has two values for one block"));
                }
                used[first] += 1;
                lists[edge].push(value);
                order.push(edge as i32);
            }
            if !order.is_sorted() {
                phi.note.set_property("order", order.into_iter().collect::<DenseArray>());
                phi.has_note = true;
            }
        }
        Ok(lists)
    }

    /// Leads the edge of `branch` at `position` through a new block after `after`, which passes `values` on.
    pub(super) fn split_edge(&mut self, branch: OpId, position: usize, after: BlockId, values: &[ValueId]) -> BlockId {
        let (target, location) = (self.ir.op(branch).successor(position).id(), self.ir.op(branch).location().clone());
        let block = self.ir.create_block(BlockPoint::After(after), []);
        let jump = ops::Br::build(self.ir.builder(InsertPoint::End(block)).at(location), target, values);
        self.ir.set_attribute(jump, EDGE, Attribute::UNIT);
        self.ir.set_successor(branch, position, block);
        block
    }

    /// Sets all that `branch` passes at once, so that a large switch takes linear time.
    fn pass(&mut self, block: BlockId, branch: OpId, passed: &mut FxHashMap<Edge, Vec<ValueId>>) {
        let result = self.ir.op(branch).results().next().map(|result| result.id());
        let (mut groups, mut last) = (BTreeMap::<usize, Vec<Vec<ValueId>>>::new(), block);
        let count = self.ir.op(branch).successors().len();
        for position in 0..count {
            let mut values = passed.remove(&(block, position)).unwrap_or_default();
            // A terminator cannot pass its own result, so a block of its own does.
            if result.is_some()
                && values.iter().any(|value| Some(*self.stand_ins.get(value).unwrap_or(value)) == result)
            {
                last = self.split_edge(branch, position, last, &values);
                values.clear();
            }
            let forwarding = self.ir.op(branch).cast::<BranchOp>().and_then(|branch| branch.forwarding(position));
            groups.entry(forwarding.expect("each terminator can pass operands").0).or_default().push(values);
        }
        groups.into_iter().for_each(|(group, lists)| self.ir.set_operand_lists(branch, group, &lists));
    }
}
