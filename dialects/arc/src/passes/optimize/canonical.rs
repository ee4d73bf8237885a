//! The form in which each object has one name: no retain has a result, and nothing counts null.
//!
//! A retain-and-return-three is unpacked into a plain retain, and its results are replaced by its operands.

use isogloss_ir::{EditError, InsertPoint, Op, OpId};
use isogloss_passes::Run;

use super::Optimize;
use crate::ops::{Retain, RetainAndReturnThree};
use crate::passes::queries::{Counting, is_null};

pub(super) fn apply(run: &mut Run<'_>) -> Result<(), EditError> {
    // In a graph region, or in a block that cannot be reached, an op may use its own result.
    let uses_itself = |op: Op<'_>| op.operands().any(|operand| operand.defining_op() == Some(op));
    let has_results = |op: &Op<'_>| op.is::<RetainAndReturnThree>() || op.is::<Retain>() && !op.results().is_empty();
    for old in run.root().walk().filter(has_results).map(Op::id).collect::<Vec<OpId>>() {
        let op = run.op(old);
        let (operands, attributes) = (op.operands().ids(), op.discardable_attributes().clone());
        if uses_itself(op) {
            continue;
        } else if op.is::<Retain>() {
            let mut state = op.header();
            state.add_operand(operands[0]);
            run.count(Optimize::FORWARDED, usize::from(run.op(old).is_used()));
            run.create_op(InsertPoint::Before(old), state);
            run.replace_op(old, &operands)?;
        } else {
            let retain = Retain::native(&mut run.builder_before(old), operands[0]);
            for (name, value) in attributes.iter() {
                run.set_attribute(retain, name, value.clone());
            }
            run.count(Optimize::UNPACKED, 1);
            run.replace_op(old, &operands[1..])?;
        }
    }
    let counts_null = |&op: &Op<'_>| Counting::of(op).is_some() && is_null(op.operand(0)) && !op.is_used();
    let nulls: Vec<OpId> = run.root().walk().filter(counts_null).map(Op::id).collect();
    run.count(Optimize::NULLS, nulls.len());
    run.erase_ops(&nulls)
}
