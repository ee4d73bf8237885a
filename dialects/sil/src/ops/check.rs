//! The checks that the verifiers of many ops share.
//!
//! Each takes `what`, a phrase such as "its operand", for the error. None fails on a type that is too little known.

use std::fmt::Display;

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Block, Op, Type, Verdict, counted, ensure};

use super::{Func, Undef, Unmodelled};
use crate::Typing;
use crate::types::{ExistentialType, FunctionType, UnknownType, may_equal, oversized, strip_wrappers};

/// Checks that `found`, which is the type of `what`, [`may_equal`] the type `wanted`.
pub(super) fn expect_type(op: Op<'_>, what: impl Display, found: Type, wanted: Type) -> Verdict {
    let is_oversized = wanted.is::<UnknownType>() && wanted == oversized();
    ensure!(op, !is_oversized, "cannot be checked: {what} would go past the limits on the size and nesting of types");
    ensure!(op, may_equal(found, wanted), "needs {what} to be '{wanted}', not '{found}'");
    Ok(())
}

/// Checks a list of types against those `wanted`, in number and one by one. `noun` says what each is the type of.
pub(super) fn expect_types(
    op: Op<'_>,
    noun: &str,
    found: impl ExactSizeIterator<Item = Type>,
    wanted: impl Iterator<Item = Type> + Clone,
) -> Verdict {
    let count = wanted.clone().count();
    ensure!(op, found.len() == count, "needs {}, not {}", counted(count, noun), found.len());
    for (position, (found, wanted)) in found.zip(wanted).enumerate() {
        expect_type(op, format_args!("{noun} #{position}"), found, wanted)?;
    }
    Ok(())
}

/// Checks that the successor `block`, which `which` describes, has one argument of the type `given`, or else none.
pub(super) fn expect_successor_argument(
    op: Op<'_>,
    which: impl Display,
    block: Block<'_>,
    given: Option<Type>,
) -> Verdict {
    let (found, wanted) = (block.arguments().len(), usize::from(given.is_some()));
    ensure!(op, found == wanted, "needs {which} to take {}, not {found}", counted(wanted, "argument"));
    let Some(given) = given else { return Ok(()) };
    expect_type(op, format_args!("the argument of {which}"), block.argument(0).ty(), given)
}

/// Checks that `ty`, which is the type of `what`, is of the kind that `wanted` describes. `answer` says whether it is,
/// and is `None` if that is not known.
pub(super) fn expect_kind(op: Op<'_>, what: &str, ty: Type, wanted: &str, answer: Option<bool>) -> Verdict {
    ensure!(op, answer != Some(false), "needs {what} to be {wanted}, not '{ty}'");
    Ok(())
}

/// Checks that `ty` is a counted reference.
pub(super) fn expect_reference(op: Op<'_>, what: &str, ty: Type, typing: &Typing) -> Verdict {
    expect_kind(op, what, ty, "a reference", typing.is_reference(ty))
}

/// Checks that `ty` is a reference that is just a pointer to its object. A closure and `any Error` are references, but
/// not of this kind.
pub(super) fn expect_object_pointer(op: Op<'_>, what: &str, ty: Type, typing: &Typing) -> Verdict {
    let is_closure = strip_wrappers(ty).get::<FunctionType>().is_some_and(|it| it.representation().is_thick());
    let answer = if is_closure || strip_wrappers(ty).is::<ExistentialType>() {
        typing.is_instance(ty)
    } else {
        typing.is_reference(ty)
    };
    expect_kind(op, what, ty, "a reference to an object", answer)
}

/// The verifier of an op whose first operand is a reference.
pub(super) fn takes_reference<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    expect_reference(op, "its operand", op.operand(0).ty(), &Typing::at(op, tables))
}

/// The type of the function around `op` as its body sees it, unless there is none or it is invalid.
pub(super) fn signature_around(op: Op<'_>) -> Option<std::borrow::Cow<'static, FunctionType>> {
    op.parent()?.cast_checked::<Func>()?.function_type().get::<FunctionType>()?.without_pattern().ok()
}

/// Checks that the first operand of `op` is the result of an op that `fits`, which `wanted` describes. An `undef` and
/// the result of an unmodelled instruction always pass.
pub(super) fn expect_defined_by(op: Op<'_>, wanted: &str, fits: impl FnOnce(Op<'_>) -> bool) -> Verdict {
    let producer = op.operand(0).defining_op();
    let passes = producer.is_some_and(|it| it.is::<Undef>() || it.is::<Unmodelled>() || fits(it));
    ensure!(op, passes, "needs its operand to be the result of {wanted}");
    Ok(())
}
