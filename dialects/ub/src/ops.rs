//! The ops of the `ub` dialect.

use isogloss_ir::constraints::AnyType;
use isogloss_ir::traits::{ConstantLike, Mergeable, Pure, Terminator};
use isogloss_ir::{Attribute, op};
use isogloss_passes::interpreter::{Datum, Interpret, Machine, Outcome, Step, Trap};
use isogloss_passes::rewrite::{Fold, Folded, Known};

use crate::attributes;

/// Poison of any type: the result of an operation that went wrong. It may be passed on freely, but to branch on it or
/// to use it as an address is undefined.
///
/// ```mlir
/// %lanes = ub.poison : vector<4xf32>
/// ```
#[op(
    "ub.poison",
    traits(Mergeable, ConstantLike, Pure),
    interfaces(Fold, Interpret),
    syntax = "attr-dict (`<` $value^ `>`)? `:` type($result)"
)]
pub struct Poison {
    #[default(attributes::Poison)]
    value: Property<attributes::Poison>,
    result: Output<AnyType>,
}

impl<'a> Fold<'a> for Poison<'a> {
    fn fold(&self, _: Known<'_>) -> Option<Folded> {
        Some(Attribute::new(attributes::Poison).into())
    }
}

impl<'a> Interpret<'a> for Poison<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Ok(Step::result(Datum::Poison(self.id())))
    }
}

/// Ends a block that control never reaches. To reach it is undefined.
#[op("ub.unreachable", traits(Mergeable, Terminator), interfaces(Interpret), syntax = "attr-dict")]
pub struct Unreachable {}

impl<'a> Interpret<'a> for Unreachable<'a> {
    fn interpret(&self, _: &mut Machine<'a>) -> Outcome<'a> {
        Err(Trap::undefined("is reached"))
    }
}
