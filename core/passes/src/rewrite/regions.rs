//! Edits that the patterns and lowerings of ops with regions share.

use isogloss_ir::{BlockId, Builder, EditError, Op, Value, ValueId};

/// Moves the ops of `block` to the builder's insertion point, and replaces the block's arguments by `arguments`.
///
/// The terminator is erased, and its operands are returned.
///
/// # Panics
/// If `block` is empty.
pub fn inline_block(b: &mut Builder<'_>, block: BlockId, arguments: &[ValueId]) -> Result<Vec<ValueId>, EditError> {
    for (old, &new) in b.block(block).arguments().ids().into_iter().zip(arguments) {
        b.replace_all_uses(old, new);
    }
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
