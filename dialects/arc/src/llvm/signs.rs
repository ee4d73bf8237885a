//! Proves that an integer is not negative. A negative index could lead from an object's fields back into its header.
//!
//! The proof goes backwards from the value. Each value has *premises*, which are other values that must not be negative
//! for it not to be: the operands of an `add nsw`, or all that is passed to a block argument. A constant has none. A
//! value that is met a second time is assumed to hold, which is induction over the iterations of a loop: if a counter
//! starts at zero and only grows, it is never negative. The search gives up after [`SEARCH_LIMIT`] values.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Block, Definition, Op, Value};
use isogloss_llvm::attributes::OverflowFlags;
use isogloss_llvm::ops::{self as llvm, constant_of};

/// How many values are looked at before the answer is no.
const SEARCH_LIMIT: usize = 32;

/// Whether `value` is sure to be zero or more, read as signed.
pub(super) fn is_never_negative(value: Value<'_>) -> bool {
    let mut visited = Vec::new();
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        if visited.contains(&value) {
            continue;
        }
        visited.push(value);
        match premises(value) {
            Some(premises) if visited.len() <= SEARCH_LIMIT => pending.extend(premises),
            _ => return false,
        }
    }
    true
}

/// The premises of `value`, or `None` if there is no rule for it.
fn premises(value: Value<'_>) -> Option<Vec<Value<'_>>> {
    if let Some(constant) = constant_of(value) {
        return (!constant.as_integer()?.is_negative()).then(Vec::new);
    }
    match value.definition() {
        Definition::Result(op, _) => premises_of_result(op),
        Definition::Argument(block, position) => premises_of_argument(block, position),
        _ => None,
    }
}

/// The values that the predecessors of `block` pass to its argument at `position`.
fn premises_of_argument(block: Block<'_>, position: usize) -> Option<Vec<Value<'_>>> {
    if block.is_entry() || block.incoming().nth(SEARCH_LIMIT).is_some() {
        return None;
    }
    let mut passed = Vec::new();
    for edge in block.incoming() {
        let branch = edge.op().cast::<BranchOp>()?;
        // The first arguments may be made by the terminator itself, and nothing is known of those.
        let position = position.checked_sub(branch.produced(edge.position()))?;
        passed.push(branch.forwarded(edge.position()).get(position)?);
    }
    Some(passed)
}

fn premises_of_result(op: Op<'_>) -> Option<Vec<Value<'_>>> {
    let overflow = op.cast::<llvm::Add>().map(llvm::Add::overflow).or(op.cast::<llvm::Mul>().map(llvm::Mul::overflow));
    if overflow.is_some_and(|flags| flags.contains(OverflowFlags::NSW)) {
        Some(op.operands().collect())
    } else if op.is::<llvm::And>() || op.is::<llvm::URem>() {
        // The result is no more than the mask or the divisor.
        Some(vec![op.operand(1)])
    } else if let Some(cast) = op.cast::<llvm::ZExt>() {
        // Its top bit is zero, if it widens at all.
        (cast.value().ty() != cast.result().ty()).then(Vec::new)
    } else {
        op.is::<llvm::SExt>().then(|| vec![op.operand(0)])
    }
}
