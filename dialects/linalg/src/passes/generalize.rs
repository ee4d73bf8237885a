//! `--linalg-generalize-named-ops`

use isogloss_ir::{BlockPoint, Builder, EditError, Op, OpId, Verdict};
use isogloss_passes::{Run, pass};

use crate::ops::Generic;
use crate::{CACHED_MAPS, StructuredOp};

pass! {
    /// Rewrites each structured op of `linalg` as a `linalg.generic` with the same loops, maps and body.
    pub struct LinalgGeneralizeNamedOps("linalg-generalize-named-ops", Bodies, generalize_all);
    statistics {
        /// Ops rewritten.
        GENERALIZED = "num-generalized",
    }
}

fn generalize_all(_: &LinalgGeneralizeNamedOps, run: &mut Run<'_>) -> Verdict {
    let is_special = |op: &Op<'_>| op.is::<StructuredOp>() && !op.is::<Generic>();
    let ops: Vec<OpId> = run.root().walk().filter(is_special).map(Op::id).collect();
    run.count(LinalgGeneralizeNamedOps::GENERALIZED, ops.len());
    for op in ops {
        generalize(&mut run.builder_before(op), op)?;
    }
    Ok(())
}

fn generalize(b: &mut Builder<'_>, id: OpId) -> Result<(), EditError> {
    let op: StructuredOp<'_> = b.op(id).cast().expect("only these were collected");
    let (inputs, outputs, results) = (op.inputs().ids(), op.outputs().ids(), op.result_types().collect::<Vec<_>>());
    let (body, mut attributes) = (op.region(0).id(), op.discardable_attributes().clone());
    attributes.remove(CACHED_MAPS);

    let generic = Generic::builder(&inputs, &outputs, op.operand_maps(), op.loop_kinds(), &results).build(b);
    for (name, value) in attributes.iter() {
        // Under the name of a property, it would change what the new op means.
        if b.op(generic.id()).name().property_slot(name.as_str()).is_none() {
            b.set_attribute(generic.id(), name, value.clone());
        }
    }
    b.move_blocks(body, BlockPoint::End(generic.body()))?;
    b.replace_op(id, &generic.results().collect::<Vec<_>>())
}
