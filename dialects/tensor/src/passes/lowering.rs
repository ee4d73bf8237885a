//! The error for IR that is lowered while it still computes with tensors.

use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Diagnostic, Diagnostics, Dialect, Op, OpId, Verdict};
use isogloss_passes::{Pass, Run};

use crate::TensorDialect;

/// The error for `op`, of any dialect, which is to be lowered although it works on tensors.
pub fn needs_bufferization(op: Op<'_>) -> Diagnostic {
    op.error("works on tensors, so it needs bufferization before it can be lowered, and isogloss has none; use memrefs")
}

/// The dialect's part of `--lower-to-llvm`.
#[derive(Default)]
pub(super) struct RefuseTensors;

impl Pass for RefuseTensors {
    const NAME: &'static str = "refuse-tensors";
    const DOC: &'static str = "Reports the first op of the `tensor` dialect in each function.";

    fn run(&self, run: &mut Run<'_>) -> Verdict {
        let mut errors = Diagnostics::new();
        let mut reported: Option<OpId> = None;
        for op in run.root().walk().filter(|op| op.name().dialect() == TensorDialect::NAME) {
            let function = op.ancestors().find(|outer| outer.has_trait::<IsolatedFromAbove>()).map(Op::id);
            if errors.is_empty() || function != reported {
                errors.push(needs_bufferization(op));
                reported = function;
            }
        }
        errors.into_verdict()
    }
}
