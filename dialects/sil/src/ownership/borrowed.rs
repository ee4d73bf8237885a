//! The form of `borrowed`: which arguments it takes, that it stands for them alone, and what it must list.
//!
//! Whether the enclosing values live long enough is for the lifetime checker, which also follows each borrow through
//! the branches, listed or not.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Definition, Diagnostics, Op, Value, Verdict, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::{LoadKind, Ownership};
use crate::ops::{AllocRef, Argument, BeginBorrow, Borrowed, CopyValue, Func, Load};

/// The ownership of each block argument that has a mark.
type Marks<'a> = FxHashMap<Value<'a>, Ownership>;

pub(super) fn verify(function: Func<'_>) -> Verdict {
    let mut all = function.children().filter_map(Op::cast::<Borrowed>).peekable();
    if all.peek().is_none() {
        return Ok(());
    }
    let marks = function.children().filter_map(Op::cast::<Argument>).map(|it| (it.value(), it.ownership())).collect();
    let mut found = Diagnostics::new();
    let mut taken = FxHashSet::default();
    for op in all {
        if taken.insert(op.argument()) {
            found.record(verify_argument(op, &marks).and_then(|()| verify_enclosing(op, &marks)));
        } else {
            found.push(op.error("takes an argument that another `borrowed` has taken"));
        }
    }
    found.into_verdict()
}

fn verify_argument<'a>(op: Borrowed<'a>, marks: &Marks<'a>) -> Verdict {
    // An argument that is passed only values without ownership may have lost its own.
    let fits = matches!(marks.get(&op.argument()), Some(Ownership::Guaranteed | Ownership::None));
    ensure!(op, fits, "needs its first operand to be a guaranteed argument or a reborrow");
    let Some(user) = op.argument().users().find(|user| !user.is::<Borrowed>() && !user.is::<Argument>()) else {
        return Ok(());
    };
    let error = user.error("uses an argument in the place of the result of its `borrowed`");
    Err(error.with_note(op.location().clone(), "that is here").into())
}

/// Checks that `op` lists the lender of each `begin_borrow` that its argument is passed, or an argument that gets it.
fn verify_enclosing<'a>(op: Borrowed<'a>, marks: &Marks<'a>) -> Verdict {
    let Definition::Argument(block, index) = op.argument().definition() else { return Ok(()) };
    let listed: FxHashSet<Value<'a>> = op.enclosing().collect();
    for edge in block.incoming() {
        let Some(passed) = edge.op().cast::<BranchOp>().map(|branch| branch.forwarded(edge.position())) else {
            continue;
        };
        let lender = passed.get(index).and_then(Value::defined_by).map(BeginBorrow::value);
        let Some(lender) = lender.filter(|&lender| is_plainly_owned(lender, marks)) else { continue };
        let gets_lender = |enclosing: Value<'a>| match enclosing.definition() {
            Definition::Argument(home, index) => home == block && passed.get(index) == Some(lender),
            _ => false,
        };
        if !listed.contains(&lender) && !op.enclosing().any(gets_lender) {
            let error = op.error("does not list a value from which its argument is borrowed");
            let error = error.with_note(lender.location().clone(), "this is the value");
            return Err(error.with_note(edge.op().location().clone(), "its borrow is passed here").into());
        }
    }
    Ok(())
}

/// Whether the definition of `value` alone shows that it is owned, so that it is what encloses a borrow of it.
fn is_plainly_owned<'a>(value: Value<'a>, marks: &Marks<'a>) -> bool {
    match value.defining_op() {
        None => marks.get(&value) == Some(&Ownership::Owned),
        Some(op) => {
            let is_taken = |load: Load<'_>| load.load_kind() != Some(LoadKind::Trivial);
            op.is::<AllocRef>() || op.is::<CopyValue>() || op.cast().is_some_and(is_taken)
        }
    }
}
