//! The rules of whole functions: what may pass between blocks, that there is only one carry flag, and that tensor memory
//! is used by single blocks or by pairs of them throughout.

use isogloss_ir::{Block, Definition, Op, Value, Verdict, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ops::{Func, Instruction, Undef};
use crate::types::{self, Scalar};

pub(crate) fn check_body(function: Op<'_>) -> Verdict {
    let Some(entry) = function.cast_checked::<Func>().and_then(|function| function.body().entry()) else {
        return Ok(());
    };
    let blocks = || function.region(0).blocks();
    let is_state = |value: &Value<'_>| Scalar::of(value.ty()).is_some() || is_carry(value);
    if let Some(odd) = blocks().skip(1).flat_map(Block::arguments).find(|value| !is_state(value)) {
        bail!(function, "has a block with an argument of type '{}', which no register holds", odd.ty());
    }
    check_block_groups(function)?;
    let has_carries = blocks().flat_map(Block::ops).flat_map(Op::results).any(|value| is_carry(&value));
    if has_carries { check_carries(entry) } else { Ok(()) }
}

/// Checks that all `tcgen05` instructions of a function agree on `.cta_group`.
fn check_block_groups(function: Op<'_>) -> Verdict {
    let mut first = None;
    for op in function.region(0).ops().filter_map(Op::cast::<Instruction>) {
        if op.opcode().name() != "tcgen05" {
            continue;
        }
        let Some(group) = op.modifiers().iter().find(|word| word.name().starts_with("cta_group::")) else { continue };
        let (first_op, first_group) = *first.get_or_insert((op, group));
        if group != first_group {
            let error = op.error(format_args!("has `{group}`, but its function also uses `{first_group}`"));
            return Err(error.with_note(first_op.location().clone(), "used here").into());
        }
    }
    Ok(())
}

fn is_carry(value: &Value<'_>) -> bool {
    value.ty() == types::carry()
}

/// Checks that each use of a carry gets the one that was written last.
fn check_carries(entry: Block<'_>) -> Verdict {
    let is_defined = |value: &Value<'_>| is_carry(value) && value.defined_by::<Undef>().is_none();
    let stale = |user: Op<'_>, latest: Value<'_>| {
        let error = user.error("uses a carry that the flag no longer holds");
        Err(error.with_note(latest.location().clone(), "this one replaces it").into())
    };
    // What each reachable block last writes, and the uses that must find their carry at the start of a block.
    let (mut written, mut wanted) = (FxHashMap::default(), Vec::new());
    let (mut pending, mut seen) = (vec![entry], FxHashSet::from_iter([entry]));
    while let Some(block) = pending.pop() {
        pending.extend(block.successors().filter(|&next| seen.insert(next)));
        let mut latest = None;
        for op in block.ops() {
            for used in op.operands().filter(is_defined) {
                match latest {
                    Some(latest) if latest != used => return stale(op, latest),
                    Some(_) => {}
                    None => wanted.push((block, used, op)),
                }
            }
            latest = op.results().find(is_defined).or(latest);
        }
        written.insert(block, latest);
    }
    let mut at_start = FxHashMap::default();
    while let Some((block, carry, user)) = wanted.pop() {
        match at_start.insert(block, carry) {
            Some(other) if other != carry => return stale(user, other),
            Some(_) => continue,
            None if matches!(carry.definition(), Definition::Argument(owner, _) if owner == block) => continue,
            None => {}
        }
        for before in block.predecessors() {
            match written.get(&before) {
                Some(&Some(latest)) if latest != carry => return stale(user, latest),
                Some(None) => wanted.push((before, carry, user)),
                _ => {}
            }
        }
    }
    Ok(())
}
