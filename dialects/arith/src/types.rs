//! The sets of types that the ops of the `arith` dialect work on.

use isogloss_ir::constraints::{AnyFloat, I1, Like, SignlessInteger, SignlessIntegerOrIndex};
use isogloss_ir::types::TensorType;
use isogloss_ir::{Type, type_constraint};

pub use crate::ops::shape::check_compatible;

/// A signless integer or `index`, or a vector or tensor of such.
pub type IntegerLike = Like<SignlessIntegerOrIndex>;

/// A signless integer, or a vector or tensor of such.
pub type FixedIntegerLike = Like<SignlessInteger>;

/// A float, or a vector or tensor of such.
pub type FloatLike = Like<AnyFloat>;

/// `i1`, or a vector or tensor of such.
pub type BoolLike = Like<I1>;

type_constraint! {
    /// What an index cast takes and gives.
    pub IndexCastable = "a signless integer or index, or a vector, tensor or memref of such",
        |ty| is_scalar_or_holds(ty, SignlessIntegerOrIndex::accepts);
    /// What a bitcast takes and gives.
    pub Bitcastable = "a signless integer or float, or a vector, tensor or memref of such",
        |ty| is_scalar_or_holds(ty, |scalar| scalar.is_signless_integer() || scalar.is_float());
}

/// Whether `ty` is a scalar that `accepts` takes, or a shaped type of such. Of the unranked types, only tensors count.
fn is_scalar_or_holds(ty: Type, accepts: fn(Type) -> bool) -> bool {
    accepts(ty.element_or_self()) && (!ty.is_shaped() || ty.shape().is_some() || ty.is::<TensorType>())
}

/// The type that holds one `i1` for each element of `ty`.
#[inline]
pub fn bools_like(ty: Type) -> Type {
    ty.with_element(Type::i1()).expect("every shaped type can hold i1")
}
