//! Turning phis into block arguments.
//!
//! A phi lists a value for each predecessor. In the dialect it is the other way round: the block has an argument, and
//! each branch to the block passes a value for it. So a phi becomes an argument as soon as it is read, and its entries
//! are kept until the end of the body, when all branches exist. Then each entry is matched with an edge, and the values
//! are added to the branches. This takes time linear in the number of entries and edges.
//!
//! Three things do not fit block arguments:
//!
//! - A phi may have flags or metadata. An `llvm.phi` op that takes the argument records those.
//! - It may list its entries in another order than that of the edges. The terminator of its block records that in
//!   [`PHI_ORDER`], so that the writer can give the same text back.
//! - A phi may take the result of the `invoke` that leads to it, but an op cannot have its own result as an operand. That
//!   edge is split by a block that is marked with [`EDGE`], which the writer leaves out again.

use std::collections::BTreeMap;

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Attribute, BlockId, BlockPoint, InsertPoint, OpId, OpState, Parsed, Scanner, Value, ValueId};
use rustc_hash::FxHashMap;

use super::body::BodyReader;
use crate::attributes::{EDGE, PHI_ORDER};
use crate::ops;

/// A phi that has its block argument, but whose entries are not yet operands of branches.
pub(super) struct Phi {
    block: BlockId,
    /// The offset of its text.
    start: usize,
    entries: Vec<PhiEntry>,
    /// The `llvm.phi` op for it.
    annotation: OpState,
    /// Whether that op records anything. If not, it is never created.
    needs_annotation: bool,
}

/// `[ value, %predecessor ]`
struct PhiEntry {
    value: ValueId,
    predecessor: BlockId,
}

/// An edge of the CFG. A block can have several edges to one successor, as the cases of a switch do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Edge {
    source: BlockId,
    /// Its position among the successors of `source`.
    position: usize,
}

impl BodyReader<'_, '_> {
    /// Reads what follows `phi`, and returns the new argument of the current block.
    pub(super) fn phi(&mut self) -> Parsed<ValueId> {
        // The phis before this one have made no ops, so the block is still empty if nothing else came before it.
        let block = self.ir.block(self.block);
        if block.is_entry() || !block.is_empty() {
            let message = "a phi must stand at the start of a block, and not of the first";
            return Err(self.reader.error_at(self.start, message));
        }
        let mut annotation = self.state::<ops::Phi>();
        let has_flags = self.reader.flags(&mut annotation);
        let ty = self.reader.ty()?;

        // In a block without predecessors, a phi has no entries.
        let mut entries = Vec::new();
        let mut has_entry = self.reader.is_at(b'[');
        while has_entry {
            self.reader.expect(b'[')?;
            let value = self.value(ty)?;
            self.reader.expect(b',')?;
            entries.push(PhiEntry { value, predecessor: self.block_name()? });
            self.reader.expect(b']')?;
            has_entry = self.reader.eat_operand_comma();
        }
        let has_attachments = self.reader.attachments(&mut annotation)?;

        let argument = self.ir.add_argument(self.block, ty, self.reader.location_at(self.start));
        annotation.add_operand(argument);
        let needs_annotation = has_flags || has_attachments;
        self.phis.push(Phi { block: self.block, start: self.start, entries, annotation, needs_annotation });
        Ok(argument)
    }

    /// Gives each branch the values that the phis of its successors list for it.
    pub(super) fn pass_phi_operands(&mut self) -> Parsed<()> {
        // Find the edges into blocks with phis, in the order of the text, and the blocks that they leave.
        let mut incoming: FxHashMap<BlockId, Vec<Edge>> = FxHashMap::default();
        let mut sources = Vec::new();
        for block in self.ir.region(self.region).blocks() {
            for (position, target) in block.successors().enumerate() {
                if !target.arguments().is_empty() {
                    incoming.entry(target.id()).or_default().push(Edge { source: block.id(), position });
                    sources.push(block.id());
                }
            }
        }
        sources.dedup();

        let phis = std::mem::take(&mut self.phis);
        let mut passed: FxHashMap<Edge, Vec<ValueId>> = FxHashMap::default();
        for phis_of_block in phis.chunk_by(|phi, next| phi.block == next.block) {
            let edges = incoming.remove(&phis_of_block[0].block).unwrap_or_default();
            let values = self.match_entries(phis_of_block, &edges)?;
            passed.extend(edges.into_iter().zip(values));
        }

        // Each op goes to the very start of its block, so the last phi comes first.
        for phi in phis.into_iter().rev() {
            if phi.needs_annotation {
                self.ir.create_op(InsertPoint::Start(phi.block), phi.annotation);
            }
        }
        for source in sources {
            self.set_branch_operands(source, &mut passed);
        }
        Ok(())
    }

    /// Matches the entries of the `phis` of one block with the `edges` into it, and returns the values for each edge.
    ///
    /// The edges from one predecessor are adjacent in `edges`. The first entry for a predecessor belongs to its first
    /// edge, the second entry to the second edge, and so on.
    fn match_entries(&mut self, phis: &[Phi], edges: &[Edge]) -> Parsed<Vec<Vec<ValueId>>> {
        let mut first_edge_from = FxHashMap::with_capacity_and_hasher(edges.len(), Default::default());
        for (index, edge) in edges.iter().enumerate() {
            first_edge_from.entry(edge.source).or_insert(index);
        }
        let mut values_by_edge = vec![Vec::new(); edges.len()];
        let mut orders = Vec::new();
        for phi in phis {
            let mismatch =
                || self.reader.error_at(phi.start, "a phi needs exactly one entry for each edge into its block");
            if phi.entries.len() != edges.len() {
                return Err(mismatch());
            }
            // How many entries each predecessor has had so far. The count is kept at the index of its first edge.
            let mut entries_seen = vec![0; edges.len()];
            let mut order = Vec::with_capacity(edges.len());
            for entry in &phi.entries {
                let first = *first_edge_from.get(&entry.predecessor).ok_or_else(mismatch)?;
                let index = first + entries_seen[first];
                if edges.get(index).is_none_or(|edge| edge.source != entry.predecessor) {
                    return Err(mismatch());
                }
                if index > first && values_by_edge[first].last() != Some(&entry.value) {
                    return Err(self.reader.error_at(phi.start, "this phi has two values for one block"));
                }
                entries_seen[first] += 1;
                values_by_edge[index].push(entry.value);
                order.push(index as i32);
            }
            orders.push(order);
        }
        if orders.iter().any(|order| !order.is_sorted()) {
            if orders.iter().all(|order| *order == orders[0]) {
                orders.truncate(1);
            }
            let terminator = self.ir.block(phis[0].block).last_op().expect("a block has a terminator").id();
            self.ir.set_attribute(terminator, PHI_ORDER, orders.into_iter().flatten().collect::<DenseArray>());
        }
        Ok(values_by_edge)
    }

    /// Moves the values for the edges out of `source` from `passed` to the terminator of that block.
    fn set_branch_operands(&mut self, source: BlockId, passed: &mut FxHashMap<Edge, Vec<ValueId>>) {
        let branch = self.ir.block(source).last_op().expect("a block with successors has a terminator").id();
        let own_result = self.ir.op(branch).results().next().map(Value::id);
        // One group of operands may hold the lists for many successors, as in a switch. To set them one by one would
        // take quadratic time, so they are gathered by group first.
        let mut lists_by_group: BTreeMap<usize, Vec<Vec<ValueId>>> = BTreeMap::new();
        let mut insert_after = source;
        let successor_count = self.ir.op(branch).successors().len();
        for position in 0..successor_count {
            let mut values = passed.remove(&Edge { source, position }).unwrap_or_default();
            let mut resolved = values.iter().map(|value| self.resolved_placeholders.get(value).unwrap_or(value));
            if own_result.is_some_and(|result| resolved.any(|&value| value == result)) {
                insert_after = self.split_edge(branch, position, insert_after, &values);
                values.clear();
            }
            let forwarding = self.ir.op(branch).cast::<BranchOp>().and_then(|branch| branch.forwarding(position));
            let (group, _) = forwarding.expect("each terminator can pass operands");
            lists_by_group.entry(group).or_default().push(values);
        }
        for (group, lists) in lists_by_group {
            self.ir.set_operand_lists(branch, group, &lists);
        }
    }

    /// Redirects the edge of `branch` at `position` to a new block, which passes `values` to the old successor. The new
    /// block is placed after the block `after`, and returned.
    pub(super) fn split_edge(&mut self, branch: OpId, position: usize, after: BlockId, values: &[ValueId]) -> BlockId {
        let target = self.ir.op(branch).successor(position).id();
        let location = self.ir.op(branch).location().clone();
        let block = self.ir.create_block(BlockPoint::After(after), []);
        let jump = ops::Br::build(self.ir.builder(InsertPoint::End(block)).at(location), target, values);
        self.ir.set_attribute(jump, EDGE, Attribute::UNIT);
        self.ir.set_successor(branch, position, block);
        block
    }
}
