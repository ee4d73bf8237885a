//! The checks that many ops share.

use std::fmt::Display;

use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Block, Op, Type, Verdict, counted, ensure};

use super::Func;
use crate::Typing;
use crate::types::{ExistentialType, FunctionType, UnknownType, bare, may_equal, oversized};

/// Checks that `found`, the type of `what`, can be `wanted`.
pub(super) fn same(op: Op<'_>, what: impl Display, found: Type, wanted: Type) -> Verdict {
    let is_oversized = wanted.is::<UnknownType>() && wanted == oversized();
    ensure!(op, !is_oversized, "cannot be checked: {what} would go past the limits on the size and nesting of types");
    ensure!(op, may_equal(found, wanted), "needs {what} to be '{wanted}', not '{found}'");
    Ok(())
}

/// Checks that the `noun`s have the types `wanted`.
pub(super) fn all_same(
    op: Op<'_>,
    noun: &str,
    found: impl ExactSizeIterator<Item = Type>,
    wanted: impl Iterator<Item = Type> + Clone,
) -> Verdict {
    let count = wanted.clone().count();
    ensure!(op, found.len() == count, "needs {}, not {}", counted(count, noun), found.len());
    let mut pairs = found.zip(wanted).enumerate();
    pairs.try_for_each(|(at, (found, wanted))| same(op, format_args!("{noun} #{at}"), found, wanted))
}

/// Checks that `block`, the successor that `which` describes, takes what `op` gives it.
pub(super) fn takes(op: Op<'_>, which: impl Display, block: Block<'_>, given: Option<Type>) -> Verdict {
    let (found, wanted) = (block.arguments().len(), usize::from(given.is_some()));
    ensure!(op, found == wanted, "needs {which} to take {}, not {found}", counted(wanted, "argument"));
    given.map_or(Ok(()), |ty| same(op, format_args!("the argument of {which}"), block.argument(0).ty(), ty))
}

/// Fails if `answer` says that `ty`, the type of `what`, is not `wanted`.
pub(super) fn is(op: Op<'_>, what: &str, ty: Type, wanted: &str, answer: Option<bool>) -> Verdict {
    ensure!(op, answer != Some(false), "needs {what} to be {wanted}, not '{ty}'");
    Ok(())
}

pub(super) fn reference(op: Op<'_>, what: &str, ty: Type, typing: &Typing) -> Verdict {
    is(op, what, ty, "a reference", typing.is_reference(ty))
}

/// Checks for a reference that is just a pointer to its object, as a closure or an error is not.
pub(super) fn object_pointer(op: Op<'_>, what: &str, ty: Type, typing: &Typing) -> Verdict {
    let is_compound = bare(ty).is::<ExistentialType>()
        || bare(ty).get().is_some_and(|it: &FunctionType| it.representation().is_thick());
    is(
        op,
        what,
        ty,
        "a reference to an object",
        if is_compound { typing.is_instance(ty) } else { typing.is_reference(ty) },
    )
}

/// The check of an op whose first operand is a reference.
pub(super) fn takes_reference<'a>(op: Op<'a>, tables: &SymbolTables<'a>) -> Verdict {
    reference(op, "its operand", op.operand(0).ty(), &Typing::at(op, tables))
}

/// The type of the function around `op` as its body sees it, unless there is none or it is invalid.
pub(super) fn signature_around(op: Op<'_>) -> Option<std::borrow::Cow<'static, FunctionType>> {
    op.parent()?.cast_checked::<Func>()?.function_type().get::<FunctionType>()?.without_pattern().ok()
}
