//! The rules that span the whole body of a function.

use isogloss_ir::{Block, Op, Value, Verdict, bail};

use super::carry::{check_carries, is_carry};
use crate::ops::{Func, Instruction};
use crate::types::Scalar;

/// Checks the types of block arguments, the use of tensor memory, and the carry flag.
pub(crate) fn check_body(function: Op<'_>) -> Verdict {
    let Some(entry) = function.cast_checked::<Func>().and_then(|function| function.body().entry()) else {
        return Ok(());
    };
    let blocks = || function.region(0).blocks();
    let is_state = |value: &Value<'_>| Scalar::of(value.ty()).is_some() || is_carry(value);
    if let Some(odd) = blocks().skip(1).flat_map(Block::arguments).find(|value| !is_state(value)) {
        bail!(function, "has a block with an argument of type '{}', which no register holds", odd.ty());
    }
    check_cta_groups(function)?;
    let has_carries = blocks().flat_map(Block::ops).flat_map(Op::results).any(|value| is_carry(&value));
    if has_carries { check_carries(entry) } else { Ok(()) }
}

/// Checks that all `tcgen05` instructions of a function agree on `.cta_group`.
fn check_cta_groups(function: Op<'_>) -> Verdict {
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
