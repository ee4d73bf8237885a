//! Checks the `borrowed` instructions of a function.
//!
//! `borrowed %argument from (%a, %b)` names the values that enclose a guaranteed block argument, which are those that
//! must outlive it. Three things are checked here: the argument is guaranteed, nothing but this one `borrowed` uses it,
//! and the list does not leave out a value that is evidently borrowed.
//!
//! Whether the enclosing values do live long enough is for the lifetime checker, which follows each borrow through the
//! branches whether it is listed or not.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Definition, Diagnostics, Op, Value, Verdict, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::{LoadKind, Ownership};
use crate::ops::{AllocRef, Argument, BeginBorrow, Borrowed, CopyValue, Func, Load};

/// The ownership of each block argument that has a `sil.argument` mark.
type Marks<'a> = FxHashMap<Value<'a>, Ownership>;

pub(super) fn verify(function: Func<'_>) -> Verdict {
    let mut ops = function.children().filter_map(Op::cast::<Borrowed>).peekable();
    if ops.peek().is_none() {
        return Ok(());
    }
    let mut marks = Marks::default();
    for mark in function.children().filter_map(Op::cast::<Argument>) {
        marks.insert(mark.value(), mark.ownership());
    }
    let mut errors = Diagnostics::new();
    let mut seen_arguments = FxHashSet::default();
    for op in ops {
        if seen_arguments.insert(op.argument()) {
            errors.record(verify_argument(op, &marks).and_then(|()| verify_enclosing(op, &marks)));
        } else {
            errors.push(op.error("takes an argument that another `borrowed` has taken"));
        }
    }
    errors.into_verdict()
}

/// Checks that the argument of `op` is guaranteed, and that all other ops use the result of `op` in its place.
fn verify_argument<'a>(op: Borrowed<'a>, marks: &Marks<'a>) -> Verdict {
    // An argument that is passed only values without ownership may be marked `none`.
    let is_guaranteed = matches!(marks.get(&op.argument()), Some(Ownership::Guaranteed | Ownership::None));
    ensure!(op, is_guaranteed, "needs its first operand to be a guaranteed argument or a reborrow");
    for user in op.argument().users() {
        if !user.is::<Borrowed>() && !user.is::<Argument>() {
            let error = user.error("uses an argument in the place of the result of its `borrowed`");
            return Err(error.with_note(op.location().clone(), "that is here").into());
        }
    }
    Ok(())
}

/// Checks each branch that passes `begin_borrow %owner` to the argument of `op`. The list must have `%owner`, or else
/// the block argument to which the same branch passes `%owner`.
fn verify_enclosing<'a>(op: Borrowed<'a>, marks: &Marks<'a>) -> Verdict {
    let Definition::Argument(block, position) = op.argument().definition() else { return Ok(()) };
    let listed: FxHashSet<Value<'a>> = op.enclosing().collect();
    for edge in block.incoming() {
        let Some(branch) = edge.op().cast::<BranchOp>() else { continue };
        let passed = branch.forwarded(edge.position());
        let Some(borrow) = passed.get(position).and_then(Value::defined_by::<BeginBorrow>) else { continue };
        let owner = borrow.value();
        if !is_evidently_owned(owner, marks) || listed.contains(&owner) {
            continue;
        }
        let receives_owner = |enclosing: Value<'a>| match enclosing.definition() {
            Definition::Argument(its_block, its_position) => {
                its_block == block && passed.get(its_position) == Some(owner)
            }
            _ => false,
        };
        if !op.enclosing().any(receives_owner) {
            let error = op
                .error("does not list a value from which its argument is borrowed")
                .with_note(owner.location().clone(), "this is the value")
                .with_note(edge.op().location().clone(), "its borrow is passed here");
            return Err(error.into());
        }
    }
    Ok(())
}

/// Whether the definition of `value` alone shows that it has a lifetime of its own, and so encloses a borrow of it.
/// For any other value, what encloses the borrow may lie further up, and the list is not checked.
fn is_evidently_owned<'a>(value: Value<'a>, marks: &Marks<'a>) -> bool {
    let Some(op) = value.defining_op() else { return marks.get(&value) == Some(&Ownership::Owned) };
    match op.cast::<Load>() {
        Some(load) => load.load_kind() != Some(LoadKind::Trivial),
        None => op.is::<AllocRef>() || op.is::<CopyValue>(),
    }
}
