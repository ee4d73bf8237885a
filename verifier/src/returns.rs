//! Asking the types that a function returns whether they may be returned.

use isogloss_ir::interfaces::{CallableOp, RestrictsReturn};
use isogloss_ir::traits::ReturnLike;
use isogloss_ir::{Op, Type};

use crate::findings::Findings;

/// Checks the returns of `op`, if it is a function. The signature tells whether the body needs a look at all.
pub(crate) fn check(op: Op<'_>, findings: &mut Findings) {
    let Some(function) = op.cast::<CallableOp>() else { return };
    let restriction = |ty: Type| ty.element_or_self().interface::<dyn RestrictsReturn>();
    if function.return_types().all(|ty| ty.bit_width().is_some() || restriction(ty).is_none()) {
        return;
    }
    let Some(body) = function.callable_region() else { return };
    for exit in body.blocks().filter_map(|block| block.last_op()).filter(|last| last.has_trait::<ReturnLike>()) {
        for value in exit.operands() {
            if let Some(restriction) = restriction(value.ty()) {
                findings.record(exit, restriction.check_return(exit, value));
            }
        }
    }
}
