//! Checks that the SSA values of the carry flag fit into the one flag that the hardware has.
//!
//! The flag cannot be copied, so each use of a carry must get the one that was written last, on every path. A forward
//! pass checks the uses that follow a write in their own block. Each other use demands its carry at the start of its
//! block, and that demand is propagated backwards until it meets a write. A block can have only one carry at its start,
//! so each block is expanded once, and the check is linear.

use isogloss_ir::{Block, Definition, Op, Value, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ops::Undef;
use crate::types;

pub(super) fn is_carry(value: &Value<'_>) -> bool {
    value.ty() == types::carry()
}

/// Whether `value` is a carry that was really written. Any contents of the flag will do for an undefined one.
fn is_defined_carry(value: &Value<'_>) -> bool {
    is_carry(value) && value.defined_by::<Undef>().is_none()
}

/// That `user` needs the flag to hold `carry` at the start of `block`.
struct Demand<'a> {
    block: Block<'a>,
    carry: Value<'a>,
    user: Op<'a>,
}

fn overwritten(user: Op<'_>, by: Value<'_>) -> Verdict {
    let error = user.error("uses a carry that the flag no longer holds");
    Err(error.with_note(by.location().clone(), "this one replaces it").into())
}

/// Checks the blocks that are reachable from `entry`.
pub(super) fn check_carries(entry: Block<'_>) -> Verdict {
    // For each reachable block, the last carry that it writes, if any.
    let mut last_written = FxHashMap::default();
    let mut demands = Vec::new();
    let mut pending = vec![entry];
    let mut seen = FxHashSet::from_iter([entry]);
    while let Some(block) = pending.pop() {
        pending.extend(block.successors().filter(|&next| seen.insert(next)));
        let mut latest = None;
        for op in block.ops() {
            for carry in op.operands().filter(is_defined_carry) {
                match latest {
                    Some(latest) if latest != carry => return overwritten(op, latest),
                    Some(_) => {}
                    None => demands.push(Demand { block, carry, user: op }),
                }
            }
            latest = op.results().find(is_defined_carry).or(latest);
        }
        last_written.insert(block, latest);
    }

    let mut at_start = FxHashMap::default();
    while let Some(Demand { block, carry, user }) = demands.pop() {
        match at_start.insert(block, carry) {
            Some(other) if other != carry => return overwritten(user, other),
            Some(_) => continue,
            None => {}
        }
        // What the branches pass for a block argument are uses of their own.
        if matches!(carry.definition(), Definition::Argument(owner, _) if owner == block) {
            continue;
        }
        for predecessor in block.predecessors() {
            match last_written.get(&predecessor) {
                Some(&Some(latest)) if latest != carry => return overwritten(user, latest),
                Some(None) => demands.push(Demand { block: predecessor, carry, user }),
                // It writes the right carry, or is unreachable.
                _ => {}
            }
        }
    }
    Ok(())
}
