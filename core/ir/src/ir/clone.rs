//! Copying ops and regions through a map of values.
//!
//! A use can come before its definition, as in a graph region or in a branch to a later block. So a copy is made in
//! three passes:
//!
//! 1. Copy all that defines something: ops with their results, and blocks with their arguments. The copies use nothing
//!    yet.
//! 2. Check that each operand and successor, once it is mapped, is in the same isolated body as the copy that will use
//!    it.
//! 3. Set the operands and successors.
//!
//! If the check fails, the copies are still unconnected. They are erased and the journal is rewound, so a refused clone
//! has no visible effect. The cost is linear in what is copied, and nothing recurses.

use rustc_hash::FxHashMap;

use super::id::Stamp;
use crate::ir::{Block, BlockId, BlockPoint, EditError, InsertPoint, Ir, Op, OpId, OpState, RegionId, ValueId};

/// What stands for each original in a copy. Fill in values to substitute before cloning; look up the copies afterwards.
///
/// ```
/// use isogloss_ir::{Context, InsertPoint, Ir, Mapping};
///
/// let text = r#"
///     %in:2 = "t.in"() : () -> (i32, i32)
///     %x = "t.negate"(%in#0) : (i32) -> i32"#;
/// let mut ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let negate = ir.root().children().last().unwrap().id();
/// let inputs = ir.root().children().next().unwrap().results().ids();
///
/// let mut mapping = Mapping::new();
/// mapping.map_value(inputs[0], inputs[1]);
/// let copy = ir.clone_op(negate, InsertPoint::After(negate), &mut mapping)?;
/// assert_eq!(ir.op(copy).operand(0).id(), inputs[1]);
/// assert_eq!(mapping.value(ir.op(negate).result(0).id()), ir.op(copy).result(0).id());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: FxHashMap<ValueId, ValueId>,
    blocks: FxHashMap<BlockId, BlockId>,
    ops: FxHashMap<OpId, OpId>,
}

impl Mapping {
    /// A mapping of everything to itself.
    pub fn new() -> Self {
        Self::default()
    }

    /// Lets `to` stand for `from`.
    pub fn map_value(&mut self, from: ValueId, to: ValueId) {
        self.values.insert(from, to);
    }

    /// Lets `to` stand for `from`.
    pub fn map_block(&mut self, from: BlockId, to: BlockId) {
        self.blocks.insert(from, to);
    }

    /// What stands for `value`: itself, unless it is mapped.
    pub fn value(&self, value: ValueId) -> ValueId {
        self.values.get(&value).copied().unwrap_or(value)
    }

    /// What stands for `block`: itself, unless it is mapped.
    pub fn block(&self, block: BlockId) -> BlockId {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// The copy of `op`, if it was cloned.
    pub fn op(&self, op: OpId) -> Option<OpId> {
        self.ops.get(&op).copied()
    }
}

/// The state of one clone.
struct Copier<'a> {
    /// The IR of the originals, or `None` if that is `target` itself.
    source: Option<&'a Ir>,
    target: &'a mut Ir,
    /// The caller's mapping. It only changes if the clone succeeds.
    mapping: &'a mut Mapping,
    /// The copies of values and blocks that this clone has made. They take precedence over `mapping`.
    fresh: Mapping,
    /// Each original op with its copy. It is also the worklist of ops whose regions are still to be copied.
    copied: Vec<(OpId, OpId)>,
}

impl Copier<'_> {
    fn source(&self) -> &Ir {
        self.source.unwrap_or(self.target)
    }

    /// Makes a detached copy of `original` in the store `stamp`, with empty regions and without operands or successors.
    fn copy_op(&mut self, original: OpId, stamp: Stamp) -> OpId {
        let copy = self.target.add_op(stamp, self.source().state_without_uses(original));
        let results = self.source.unwrap_or(self.target).op(original).results().zip(self.target.op(copy).results());
        self.fresh.values.extend(results.map(|(from, to)| (from.id(), to.id())));
        self.copied.push((original, copy));
        copy
    }

    /// Copies the blocks of `region` and their ops to `point`, and returns the new blocks. The regions of the ops stay
    /// empty.
    fn copy_blocks(&mut self, region: RegionId, mut point: BlockPoint) -> Vec<BlockId> {
        let mut blocks: Vec<BlockId> = self.source().region(region).blocks().map(Block::id).collect();
        for block in &mut blocks {
            let copy = self.target.create_block(point, []);
            point = BlockPoint::After(copy);
            self.fresh.map_block(*block, copy);
            for argument in self.source().block(*block).arguments().ids() {
                let view = self.source().value(argument);
                let (ty, location) = (view.ty(), view.location().clone());
                self.fresh.map_value(argument, self.target.add_argument(copy, ty, location));
            }
            for op in self.source().block(*block).ops().map(Op::id).collect::<Vec<_>>() {
                let op = self.copy_op(op, copy.stamp);
                self.target.store_of(op).insert_op(op.index, copy.index, super::store::NONE);
            }
            // The list of originals is reused for the result.
            *block = copy;
        }
        blocks
    }

    /// Copies all that is nested in the ops copied so far, and connects the copies. If it fails, no copy uses anything.
    fn finish(&mut self) -> Result<(), EditError> {
        self.copy_nested_regions();
        self.check_isolation()?;
        self.connect_copies();
        self.mapping.values.extend(self.fresh.values.drain());
        self.mapping.blocks.extend(self.fresh.blocks.drain());
        self.mapping.ops.extend(self.copied.drain(..));
        Ok(())
    }

    fn copy_nested_regions(&mut self) {
        let mut next = 0;
        while let Some(&(original, copy)) = self.copied.get(next) {
            let regions = self.source().op(original).regions().len();
            for position in 0..regions {
                let from = self.source().op(original).region(position).id();
                let into = self.target.op(copy).region(position).id();
                self.copy_blocks(from, BlockPoint::End(into));
            }
            next += 1;
        }
    }

    /// Fails if a copy would use a value or block of another isolated body.
    fn check_isolation(&self) -> Result<(), EditError> {
        for &(original, copy) in &self.copied {
            let original = self.source().op(original);
            if original.operands().any(|operand| self.mapped_value(operand.id()).stamp != copy.stamp)
                || original.successors().any(|successor| self.mapped_block(successor.id()).stamp != copy.stamp)
            {
                return Err(EditError::CrossesIsolation);
            }
        }
        Ok(())
    }

    /// Gives each copy the mapped operands and successors of its original.
    fn connect_copies(&mut self) {
        let mut values = Vec::new();
        let mut blocks = Vec::new();
        for &(original, copy) in &self.copied {
            let original = self.source().op(original);
            values.clear();
            values.extend(original.operands().map(|operand| self.mapped_value(operand.id())));
            blocks.clear();
            blocks.extend(original.successors().map(|successor| self.mapped_block(successor.id())));
            self.target.set_operands(copy, &values);
            self.target.set_successors(copy, &blocks);
        }
    }

    fn mapped_value(&self, value: ValueId) -> ValueId {
        self.fresh.values.get(&value).copied().unwrap_or_else(|| self.mapping.value(value))
    }

    fn mapped_block(&self, block: BlockId) -> BlockId {
        self.fresh.blocks.get(&block).copied().unwrap_or_else(|| self.mapping.block(block))
    }
}

impl Ir {
    /// Describes an op like `op`, but with empty regions and without operands or successors.
    pub(super) fn state_without_uses(&self, op: OpId) -> OpState {
        let op = self.op(op);
        let mut state = op.header();
        state.add_results(op.results().types()).add_empty_regions(op.regions().len());
        state
    }

    /// Copies `op` and all that is nested in it to `point`.
    ///
    /// What it uses from outside goes through `mapping`. Fails if any of that is not in the isolated body of `point`.
    #[track_caller]
    pub fn clone_op(&mut self, op: OpId, point: InsertPoint, mapping: &mut Mapping) -> Result<OpId, EditError> {
        let copy = self.clone_detached(None, op, self.op_place(point).stamp, mapping)?;
        self.move_op(copy, point)
    }

    /// Copies an op of other IR to `point`, as [`clone_op`](Self::clone_op) does.
    #[track_caller]
    pub fn import_op(&mut self, op: Op<'_>, point: InsertPoint, mapping: &mut Mapping) -> Result<OpId, EditError> {
        let copy = self.clone_detached(Some(op.ir()), op.id(), self.op_place(point).stamp, mapping)?;
        self.move_op(copy, point)
    }

    /// Makes a detached copy of `op` in the store `into`. `source` is the IR of `op`, unless that is this one.
    pub(super) fn clone_detached(
        &mut self,
        source: Option<&Ir>,
        op: OpId,
        into: Stamp,
        mapping: &mut Mapping,
    ) -> Result<OpId, EditError> {
        let mark = self.journal.mark();
        let mut copier = Copier { source, target: self, mapping, fresh: Mapping::new(), copied: Vec::new() };
        let copy = copier.copy_op(op, into);
        if let Err(why) = copier.finish() {
            self.erase_op(copy)?;
            self.journal.rewind(mark);
            return Err(why);
        }
        Ok(copy)
    }

    /// Copies the blocks of `region` to `point`, which is not inside it, and returns the copies in order.
    /// See [`clone_op`](Self::clone_op).
    #[track_caller]
    pub fn clone_blocks(
        &mut self,
        region: RegionId,
        point: BlockPoint,
        mapping: &mut Mapping,
    ) -> Result<Vec<BlockId>, EditError> {
        if self.region(region).contains(self.op(self.owner_at(point))) {
            return Err(EditError::IntoItself);
        }
        let mark = self.journal.mark();
        let mut copier = Copier { source: None, target: self, mapping, fresh: Mapping::new(), copied: Vec::new() };
        let copies = copier.copy_blocks(region, point);
        if let Err(why) = copier.finish() {
            self.erase_blocks(&copies)?;
            self.journal.rewind(mark);
            return Err(why);
        }
        Ok(copies)
    }
}
