//! The dialect's part in the generic passes: folds, constants and canonicalization patterns.
//!
//! A *fold* finds a constant or an existing value that an op equals, and builds nothing. A *pattern* builds or changes
//! ops. Every rule is a refinement: a result that was defined stays the same, and one that was poison may become any
//! value.

mod constants;
mod fold;
mod identities;
mod matching;
mod patterns;
mod speculation;

pub use constants::fold_elementwise;
use isogloss_ir::Registry;
use isogloss_passes::Inlining;
use isogloss_passes::rewrite::ConstantMaker;

use crate::ops::Constant;

pub(crate) fn register(registry: &mut Registry) {
    fold::register(registry);
    speculation::register(registry);
    registry.provide(patterns::all()).provide(Inlining::all());
    registry.provide(ConstantMaker::new(|builder, value, ty| {
        (value.ty() == Some(ty) && Constant::can_hold(value)).then(|| Constant::build(builder, value.clone()))
    }));
}
