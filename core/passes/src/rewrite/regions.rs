//! Edits that the patterns and lowerings of ops with regions share.

use isogloss_ir::{BlockId, BlockPoint, Builder, EditError, Ir, Op, OpId, Type, Value, ValueId};

/// Moves the ops of `block` to the builder's insertion point, and replaces the block's arguments by `arguments`.
///
/// The terminator is erased, and its operands are returned.
///
/// # Panics
/// If `block` is empty.
pub fn inline_block(b: &mut Builder<'_>, block: BlockId, arguments: &[ValueId]) -> Result<Vec<ValueId>, EditError> {
    let block_arguments = b.block(block).arguments().ids();
    replace_each(b, &block_arguments, arguments);

    let terminator = b.block(block).last_op().expect("the block has a terminator").id();
    let yielded = b.op(terminator).operands().ids();
    let point = b.point();
    b.erase_op(terminator)?;
    b.move_ops(block, point)?;
    Ok(yielded)
}

/// Whether `op`, or an op nested in it, uses a result of `op`. Only a graph region allows that.
///
/// A pattern should leave such an op alone, because the value that would replace a result could be that result itself.
pub fn uses_own_result(op: Op<'_>) -> bool {
    let is_in_graph = op.parent_region().is_some_and(|region| region.is_graph());
    is_in_graph && op.results().flat_map(Value::users).any(|user| op.contains(user))
}

/// Whether `value` is defined directly in a region of `op`, and not in one that is nested deeper.
///
/// A terminator of `op` cannot see deeper values. So for its operands, `false` means "defined outside `op`".
pub fn is_defined_directly_in(value: Value<'_>, op: Op<'_>) -> bool {
    value.block().and_then(|block| block.parent()).is_some_and(|parent| parent.id() == op.id())
}

/// Replaces all uses of each value of `old` by the value at the same position of `new`.
pub fn replace_each(ir: &mut Ir, old: &[ValueId], new: &[ValueId]) {
    for (&old, &new) in old.iter().zip(new) {
        ir.replace_all_uses(old, new);
    }
}

/// Builds an op like `op` with other operands and result types, and moves the blocks of `op` into it.
///
/// This is how a pattern changes the results of an op, which cannot be done in place. The caller erases `op`.
pub fn rebuild(b: &mut Builder<'_>, op: OpId, operands: &[ValueId], results: &[Type]) -> Result<OpId, EditError> {
    let region_count = b.op(op).regions().len();
    let mut state = b.op(op).header();
    state.add_operands(operands.iter().copied()).add_results(results.iter().copied()).add_empty_regions(region_count);
    let new_op = b.insert(state);
    for position in 0..region_count {
        let from = b.op(op).region(position).id();
        let to = b.op(new_op).region(position).id();
        b.move_blocks(from, BlockPoint::End(to))?;
    }
    Ok(new_op)
}
