//! The ops that stand in the body of a structured op.

use isogloss_ir::constraints::{self, AnyType};
use isogloss_ir::traits::{Pure, ReturnLike, Terminator};
use isogloss_ir::{Op, Verdict, ensure, op};
use isogloss_passes::interpreter::Interpret;
use isogloss_passes::rewrite::Fold;

use crate::StructuredOp;

/// Ends the body of a structured op, with the new element of each output.
#[op(
    "linalg.yield",
    traits(Pure, ReturnLike, Terminator),
    interfaces(Interpret),
    syntax = "($values^)? attr-dict (`:` type($values)^)?",
    verify = verify_parent
)]
pub struct Yield {
    values: Vec<Operand<AnyType>>,
}

/// The counter of the loop `dim` of the structured op that it stands directly in. The outermost loop is 0.
#[op(
    "linalg.index",
    traits(Pure),
    interfaces(Fold, Interpret),
    syntax = "$dim attr-dict `:` type($result)",
    verify = verify_parent
)]
pub struct Index {
    dim: Property<i64>,
    result: Output<constraints::Index>,
}

/// All other rules need the parent to be valid, so the parent checks them.
fn verify_parent(op: Op<'_>) -> Verdict {
    let fits = op.parent().is_none_or(|parent| parent.is::<StructuredOp>() || !parent.name().is_registered());
    ensure!(op, fits, "must stand directly in a structured op, such as 'linalg.generic'");
    Ok(())
}
