//! Leading edges past blocks that do nothing but jump on.
//!
//! Blocks are taken in postorder, so the jump of such a block has been shortened before any edge is led past it.

use isogloss_ir::{Block, BlockId, Definition, EditError, Ir, Op, RegionId, Value, ValueId};
use rustc_hash::FxHashSet;

use super::{as_plain_branch, is_plain_jump};
use crate::rewrite::erase_unreachable_blocks;

/// Returns how many edges were changed.
pub(super) fn bypass_empty_blocks(ir: &mut Ir, region: RegionId) -> Result<usize, EditError> {
    let postorder: Vec<BlockId> = ir.region(region).reverse_postorder().rev().map(Block::id).collect();
    let mut empty = FxHashSet::default();
    let mut bypassed = 0;
    for block in postorder {
        let Some(branch) = ir.block(block).last_op().and_then(as_plain_branch) else { continue };
        let count = branch.successors().filter(|successor| empty.contains(&successor.id())).count();
        if count > 0 {
            let mut targets = Vec::new();
            let mut lists: Vec<Vec<ValueId>> = Vec::new();
            for (target, passed) in branch.edges() {
                let Some(jump) = target.first_op().filter(|_| empty.contains(&target.id())) else {
                    targets.push(target.id());
                    lists.push(passed.ids());
                    continue;
                };
                let as_passed = |value: Value<'_>| match value.definition() {
                    Definition::Argument(owner, position) if owner.id() == target.id() => {
                        passed.get(position).map_or(value.id(), Value::id)
                    }
                    _ => value.id(),
                };
                targets.push(jump.successor(0).id());
                lists.push(jump.operands().map(as_passed).collect());
            }
            let branch = branch.id();
            ir.set_successors(branch, &targets);
            ir.set_all_forwarded(branch, lists);
            bypassed += count;
        }
        if only_jumps(ir.block(block)) {
            empty.insert(block);
        }
    }
    if bypassed > 0 {
        erase_unreachable_blocks(ir, region)?;
    }
    Ok(bypassed)
}

/// Whether `block` only jumps to another, and nothing but that jump uses its arguments.
fn only_jumps(block: Block<'_>) -> bool {
    let is_only_user = |jump: Op<'_>| block.arguments().flat_map(Value::users).all(|user| user.id() == jump.id());
    block.first_op().is_some_and(|op| is_plain_jump(op) && op.successor(0) != block && is_only_user(op))
}
