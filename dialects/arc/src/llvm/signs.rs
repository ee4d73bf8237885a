//! Which integers cannot be negative. An index that can may lead from an object's fields back into its header.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Definition, Op, Value};
use isogloss_llvm::attributes::OverflowFlags;
use isogloss_llvm::ops::{self as llvm, constant_of};

/// How many values are looked at before the answer is no.
const SEARCH_LIMIT: usize = 32;

/// Whether `value` is sure to be zero or more, read as signed.
///
/// Each value that is met asks the same of others, until constants are reached. One that is met again is taken to hold,
/// which is an induction over the turns of its loop.
pub(super) fn is_never_negative(value: Value<'_>) -> bool {
    let mut met = Vec::new();
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        if met.contains(&value) {
            continue;
        }
        met.push(value);
        match premises(value) {
            Some(premises) if met.len() <= SEARCH_LIMIT => pending.extend(premises),
            _ => return false,
        }
    }
    true
}

/// The values that must not be negative for `value` not to be; `None` if nothing would show it.
fn premises(value: Value<'_>) -> Option<Vec<Value<'_>>> {
    if let Some(constant) = constant_of(value) {
        return (!constant.as_integer()?.is_negative()).then(Vec::new);
    }
    match value.definition() {
        Definition::Result(op, _) => premises_of_result(op),
        Definition::Argument(block, position) if !block.is_entry() && block.incoming().nth(SEARCH_LIMIT).is_none() => {
            let mut passed = Vec::new();
            for edge in block.incoming() {
                let branch = edge.op().cast::<BranchOp>()?;
                let position = position.checked_sub(branch.produced(edge.position()))?;
                passed.push(branch.forwarded(edge.position()).get(position)?);
            }
            Some(passed)
        }
        _ => None,
    }
}

fn premises_of_result(op: Op<'_>) -> Option<Vec<Value<'_>>> {
    let overflow = op.cast::<llvm::Add>().map(llvm::Add::overflow).or(op.cast::<llvm::Mul>().map(llvm::Mul::overflow));
    if overflow.is_some_and(|flags| flags.contains(OverflowFlags::NSW)) {
        Some(op.operands().collect())
    } else if op.is::<llvm::And>() || op.is::<llvm::URem>() {
        // The result is no more than the mask or the divisor.
        Some(vec![op.operand(1)])
    } else if let Some(cast) = op.cast::<llvm::ZExt>() {
        (cast.value().ty() != cast.result().ty()).then(Vec::new)
    } else {
        op.is::<llvm::SExt>().then(|| vec![op.operand(0)])
    }
}
