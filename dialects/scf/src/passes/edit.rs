//! The edits that patterns and lowerings share.

use isogloss_ir::{
    BlockId, BlockPoint, Builder, EditError, InsertPoint, Ir, Op, OpId, Region, RegionId, Type, Value, ValueId,
};
use isogloss_passes::Jump;

use crate::ops::{Reduce, Yield, block_of, end_of};

/// Whether `value`, which an exit of `op` uses, is defined in a region of `op`.
pub(super) fn is_inside(value: Value<'_>, op: Op<'_>) -> bool {
    value.block().and_then(|block| block.parent()).is_some_and(|holder| holder.id() == op.id())
}

/// Whether `op` or an op in it uses a result of `op`, as it may in a graph region. Nothing can then replace it.
pub(super) fn uses_itself(op: Op<'_>) -> bool {
    let is_in_graph = op.parent_region().is_some_and(|region| region.is_graph());
    is_in_graph && op.results().flat_map(Value::users).any(|user| op.contains(user))
}

/// The block and the terminator of the region of `op` at `position`.
pub(super) fn block_and_end(ir: &Ir, op: OpId, position: usize) -> (BlockId, OpId) {
    let region = ir.op(op).region(position);
    (block_of(region).id(), end_of(region).id())
}

pub(super) fn replace_each(ir: &mut Ir, pairs: impl IntoIterator<Item = (ValueId, ValueId)>) {
    pairs.into_iter().for_each(|(old, new)| ir.replace_all_uses(old, new));
}

/// Moves the ops of `block` but its terminator to the builder's place, with `arguments` for the block's own. It erases
/// the terminator, and returns its operands.
pub(super) fn inline(b: &mut Builder<'_>, block: BlockId, arguments: &[ValueId]) -> Result<Vec<ValueId>, EditError> {
    let pairs = b.block(block).arguments().ids().into_iter().zip(arguments.iter().copied());
    replace_each(b, pairs);
    let end = b.block(block).last_op().expect("the block has a terminator");
    let (end, yielded, point) = (end.id(), end.operands().ids(), b.point());
    b.erase_op(end)?;
    b.move_ops(block, point)?;
    Ok(yielded)
}

/// Inlines the body of an `scf.parallel` or `scf.forall` for one point, and returns what its reductions make of `totals`.
pub(super) fn inline_point(
    b: &mut Builder<'_>,
    grid: OpId,
    counters: &[ValueId],
    totals: &[ValueId],
) -> Result<Vec<ValueId>, EditError> {
    let (body, end) = block_and_end(b, grid, 0);
    let mut next = Vec::new();
    for (position, &total) in totals.iter().enumerate() {
        let reduce = b.op(end).cast::<Reduce>().expect("only a reduction has totals");
        let (block, value) = (block_of(reduce.region(position)).id(), reduce.operand(position).id());
        next.extend(inline(&mut b.fork(InsertPoint::Before(end)), block, &[total, value])?);
    }
    // A reduction may give a counter, which is about to be replaced.
    b.set_operands(end, &next);
    inline(b, body, counters)
}

/// Makes a twin of `op` with other operands and result types, and moves the blocks of `op` into it.
pub(super) fn remake(b: &mut Builder<'_>, op: OpId, operands: &[ValueId], results: &[Type]) -> Result<OpId, EditError> {
    let (mut state, regions) = (b.op(op).header(), b.op(op).regions().len());
    state.add_operands(operands.iter().copied()).add_results(results.iter().copied()).add_empty_regions(regions);
    let twin = b.insert(state);
    (0..regions).try_for_each(|position| move_region(b, (op, position), (twin, position)))?;
    Ok(twin)
}

/// Moves the blocks of one region to the end of another. Each is given as an op and a position.
pub(super) fn move_region(ir: &mut Ir, from: (OpId, usize), to: (OpId, usize)) -> Result<(), EditError> {
    ir.move_blocks(ir.op(from.0).region(from.1).id(), BlockPoint::End(ir.op(to.0).region(to.1).id()))
}

/// Cuts the block of `op` in two. The first half ends just before `op`, with no terminator; the second starts with it.
pub(super) fn cut_at(ir: &mut Ir, op: OpId) -> (BlockId, BlockId) {
    (ir.op(op).block().expect("the op is in a block").id(), ir.split_block(op))
}

/// Replaces `op`, whose regions are gone and which starts `tail`, by new arguments of `tail`.
pub(super) fn replace_by_arguments(ir: &mut Ir, op: OpId, tail: BlockId) -> Result<(), EditError> {
    let (types, location) = (ir.op(op).results().types().collect::<Vec<_>>(), ir.op(op).location().clone());
    let arguments: Vec<_> = types.into_iter().map(|ty| ir.add_argument(tail, ty, location.clone())).collect();
    ir.replace_op(op, &arguments)
}

/// Moves the blocks of `region` before `place`, turns their yields into jumps to `next`, and returns the first block.
/// For an empty region that is `next`.
pub(super) fn splice(
    ir: &mut Ir,
    region: RegionId,
    place: BlockId,
    next: BlockId,
    jump: Jump,
) -> Result<BlockId, EditError> {
    let view = ir.region(region);
    let entry = view.entry().map_or(next, |entry| entry.id());
    let yields = view.blocks().filter_map(|block| block.last_op()?.cast::<Yield>());
    for (exit, values) in yields.map(|exit| (exit.id(), exit.values().ids())).collect::<Vec<_>>() {
        jump(&mut ir.builder_before(exit), next, &values);
        ir.erase_op(exit)?;
    }
    ir.move_blocks(region, BlockPoint::Before(place))?;
    Ok(entry)
}

/// An unknown op that may leave `region`. Moved out of it, that op would leave something else.
pub(super) fn foreign_exit(region: Region<'_>) -> Option<Op<'_>> {
    region
        .blocks()
        .filter_map(|block| block.last_op())
        .find(|last| last.successors().len() == 0 && !last.name().is_registered())
}

/// Replaces an `scf.execute_region` by its blocks.
pub(super) fn dissolve(ir: &mut Ir, op: OpId, jump: Jump) -> Result<(), EditError> {
    let ((head, tail), location) = (cut_at(ir, op), ir.op(op).location().clone());
    let entry = splice(ir, ir.op(op).region(0).id(), tail, tail, jump)?;
    jump(ir.builder(InsertPoint::End(head)).at(location), entry, &[]);
    replace_by_arguments(ir, op, tail)
}
