//! The queries and edits that the patterns and the lowering to `cf` share.

use isogloss_ir::{
    BlockId, BlockPoint, Builder, EditError, InsertPoint, Ir, Op, OpId, Region, RegionId, Type, ValueId,
};
use isogloss_passes::Jump;
pub(super) use isogloss_passes::rewrite::{
    inline_block, is_defined_directly_in, rebuild, replace_each, uses_own_result,
};

use crate::ops::{Reduce, Yield, block_of, terminator_of};

/// One operand of one op. Unlike a [`Use`](isogloss_ir::Use), it does not borrow the IR.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct OperandSlot {
    pub(super) op: OpId,
    pub(super) position: usize,
}

/// An unregistered op that ends a block of `region` and has no successors, so that it may leave the region.
///
/// Such a region cannot be inlined: the op would then leave the enclosing region instead.
pub(super) fn unregistered_exit(region: Region<'_>) -> Option<Op<'_>> {
    let mut terminators = region.blocks().filter_map(|block| block.last_op());
    terminators.find(|last| last.successors().len() == 0 && !last.name().is_registered())
}

/// Inlines the body of an `scf.parallel` or `scf.forall` for the one iteration with these `counters`.
///
/// `accumulators` holds the value of each reduction before that iteration. Their values after it are returned.
pub(super) fn inline_parallel_iteration(
    b: &mut Builder<'_>,
    parallel_loop: OpId,
    counters: &[ValueId],
    accumulators: &[ValueId],
) -> Result<Vec<ValueId>, EditError> {
    let region = b.op(parallel_loop).region(0);
    let body = block_of(region).id();
    let terminator = terminator_of(region).id();

    // Each region of the `scf.reduce` is inlined at the end of the body.
    let mut reduced = Vec::new();
    for (position, &accumulator) in accumulators.iter().enumerate() {
        let reduce = b.op(terminator).cast::<Reduce>().expect("only a loop with reductions has accumulators");
        let reduction = block_of(reduce.region(position)).id();
        let arguments = [accumulator, reduce.operand(position).id()];
        reduced.extend(inline_block(&mut b.fork(InsertPoint::Before(terminator)), reduction, &arguments)?);
    }
    // A reduction may return a counter, which inlining the body replaces. As operands of the terminator, the reduced
    // values take part in that replacement.
    b.set_operands(terminator, &reduced);
    inline_block(b, body, counters)
}

/// The two halves of a block that was split at an op.
pub(super) struct SplitBlock {
    /// The ops before that op. It has no terminator yet.
    pub(super) head: BlockId,
    /// That op and all that follow it.
    pub(super) tail: BlockId,
}

/// Splits the block of `op` just before `op`.
pub(super) fn split_block_at(ir: &mut Ir, op: OpId) -> SplitBlock {
    let head = ir.op(op).block().expect("the op is in a block").id();
    let tail = ir.split_block(op);
    SplitBlock { head, tail }
}

/// Replaces the results of `op` by new arguments of `tail`, and erases it. Its regions must have been moved out.
pub(super) fn replace_by_block_arguments(ir: &mut Ir, op: OpId, tail: BlockId) -> Result<(), EditError> {
    let types: Vec<Type> = ir.op(op).results().types().collect();
    let location = ir.op(op).location().clone();
    let mut arguments = Vec::with_capacity(types.len());
    for ty in types {
        arguments.push(ir.add_argument(tail, ty, location.clone()));
    }
    ir.replace_op(op, &arguments)
}

/// Moves the blocks of `region` before the block `before`, and turns each `scf.yield` in them into a jump to `next`.
///
/// It returns the block at which the region's code starts. For an empty region that is `next`.
pub(super) fn inline_region(
    ir: &mut Ir,
    region: RegionId,
    before: BlockId,
    next: BlockId,
    jump: Jump,
) -> Result<BlockId, EditError> {
    let view = ir.region(region);
    let entry = view.entry().map_or(next, |entry| entry.id());
    let yields: Vec<OpId> = view.blocks().filter_map(|block| Some(block.last_op()?.cast::<Yield>()?.id())).collect();
    for exit in yields {
        let values = ir.op(exit).operands().ids();
        jump(&mut ir.builder_before(exit), next, &values);
        ir.erase_op(exit)?;
    }
    ir.move_blocks(region, BlockPoint::Before(before))?;
    Ok(entry)
}

/// Replaces an `scf.execute_region` by its blocks. `jump` builds the branches into and out of them.
pub(super) fn inline_execute_region(ir: &mut Ir, op: OpId, jump: Jump) -> Result<(), EditError> {
    let SplitBlock { head, tail } = split_block_at(ir, op);
    let location = ir.op(op).location().clone();
    let entry = inline_region(ir, ir.op(op).region(0).id(), tail, tail, jump)?;
    jump(ir.builder(InsertPoint::End(head)).at(location), entry, &[]);
    replace_by_block_arguments(ir, op, tail)
}

/// Copies to `target` those attributes of the loop `source` that belong to the `llvm` dialect. LLVM expects the
/// annotations of a loop on its back edge.
pub(super) fn copy_llvm_attributes(ir: &mut Ir, source: OpId, target: OpId) {
    for (name, value) in ir.op(source).discardable_attributes().clone().iter() {
        if value.dialect() == Some("llvm") {
            ir.set_attribute(target, name, value.clone());
        }
    }
}
