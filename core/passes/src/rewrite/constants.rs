//! From values to constants and back.

use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Attribute, Builder, Op, Type, Value, ValueId};

use super::{FoldOp, Known};

/// The constant that `value` is: what its [`ConstantLike`] op folds to or, if that has no fold, its attribute `value`.
///
/// That op must be valid. A verifier cannot know this, and calls [`checked_constant_of`] instead.
#[inline]
pub fn constant_of(value: Value<'_>) -> Option<Attribute> {
    value.defining_op().filter(|op| op.has_trait::<ConstantLike>()).and_then(value_of)
}

/// [`constant_of`], but `None` unless the op that defines `value` is valid.
pub fn checked_constant_of(value: Value<'_>) -> Option<Attribute> {
    value.defining_op().filter(|op| op.has_trait::<ConstantLike>() && op.check().is_ok()).and_then(value_of)
}

/// The value of a [`ConstantLike`] op.
pub(super) fn value_of(constant: Op<'_>) -> Option<Attribute> {
    match constant.cast::<FoldOp>() {
        Some(constant) => constant.fold(Known::new())?.into_constant(),
        None => constant.attribute("value").cloned(),
    }
}

type Make = fn(&mut Builder<'_>, &Attribute, Type) -> Option<ValueId>;

/// How a dialect makes the constants that its ops fold to. It offers one by
/// [`Registry::provide`](isogloss_ir::Registry::provide).
#[derive(Clone, Copy, Debug)]
pub struct ConstantMaker(Make);

impl ConstantMaker {
    /// `make` builds a [`ConstantLike`] op of this value and type, or else builds nothing and returns `None`.
    pub fn new(make: fn(&mut Builder<'_>, &Attribute, Type) -> Option<ValueId>) -> Self {
        Self(make)
    }
}

/// Makes a constant through the [`ConstantMaker`] of `dialect`, if it has one that can.
pub fn make_constant(builder: &mut Builder<'_>, dialect: &str, value: &Attribute, ty: Type) -> Option<ValueId> {
    let ConstantMaker(make) = *builder.context().dialect(dialect)?.service()?;
    make(builder, value, ty)
}
