//! The ops of the `vector` dialect.

mod contraction;
mod elements;
mod masks;
mod memory;
mod print;
mod reductions;
mod shapes;
mod slices;
mod transfer_syntax;
mod transfers;

pub use contraction::*;
pub use elements::*;
use isogloss_ir::{Op, Type, Verdict, ensure};
pub use masks::*;
pub use memory::*;
pub use print::*;
pub use reductions::*;
pub use shapes::*;
pub use slices::*;
pub use transfers::*;

use crate::attributes::CombiningKind;

/// Checks that `a` and `b` have one element type. A scalar is its own element.
#[inline]
fn check_same_elements(op: Op<'_>, a: Type, b: Type) -> Verdict {
    ensure!(op, a.element_or_self() == b.element_or_self(), "needs '{a}' and '{b}' to have one element type");
    Ok(())
}

/// Checks that `kind` can combine scalars of the type `element`.
fn check_kind(op: Op<'_>, kind: CombiningKind, element: Type) -> Verdict {
    ensure!(op, kind.applies_to(element), "cannot combine values of type '{element}' by `{}`", kind.keyword());
    Ok(())
}
