//! The folds of the dialect's instructions.
//!
//! A fold may *refine* its op: where that gives poison it may give anything, and where that gives `undef` any value but
//! poison. So an addition of constants that breaks its `nsw` folds to the wrapped sum, as it does in LLVM. An op whose
//! behaviour is undefined, such as a division by zero, is left as it is.

mod aggregates;
mod casts;
mod choices;
mod floats;
mod integers;
mod intrinsics;

pub(super) use aggregates::constant_member;
pub(super) use choices::Comparison;
use isogloss_ir::Registry;
use isogloss_passes::rewrite::Fold;

use crate::ops;

/// Gives each op the fold that a function or closure of the op and the known constants computes.
macro_rules! folds {
    ($($op:ident = $fold:expr;)*) => {
        $(impl<'a> isogloss_passes::rewrite::Fold<'a> for crate::ops::$op<'a> {
            fn fold(&self, known: isogloss_passes::rewrite::Known<'_>) -> Option<isogloss_passes::rewrite::Folded> {
                let fold: fn(Self, isogloss_passes::rewrite::Known<'_>) -> Option<isogloss_passes::rewrite::Folded> = $fold;
                fold(*self, known)
            }
        })*

        pub(super) fn register(registry: &mut isogloss_ir::Registry) {
            $(registry.attach::<dyn isogloss_passes::rewrite::Fold, crate::ops::$op>();)*
        }
    };
}
use folds;

pub(super) fn register(registry: &mut Registry) {
    registry.attach::<dyn Fold, ops::Constant>().attach::<dyn Fold, ops::AddressOf>();
    registry.attach::<dyn Fold, ops::Zero>().attach::<dyn Fold, ops::NoneToken>();
    registry.attach::<dyn Fold, ops::Undef>().attach::<dyn Fold, ops::Poison>();
    aggregates::register(registry);
    casts::register(registry);
    choices::register(registry);
    floats::register(registry);
    integers::register(registry);
    intrinsics::register(registry);
}
