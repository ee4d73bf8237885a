//! The constraints on the dialect's operands and results.

use isogloss_ir::types::{MemRefType, TensorType};
use isogloss_ir::{Type, type_constraint};
use isogloss_shaped::rank_of;

/// Whether `ty` is a tensor or a memref. A vector is not: to this dialect it is one element.
pub(crate) fn is_array(ty: Type) -> bool {
    ty.is::<TensorType>() || ty.is::<MemRefType>()
}

/// The type of what a body gets for an operand of type `ty`.
pub(crate) fn element_of(ty: Type) -> Type {
    if is_array(ty) { ty.element_or_self() } else { ty }
}

type_constraint! {
    /// A tensor or memref of known rank.
    pub RankedArray = "a ranked tensor or memref", |ty| is_array(ty) && rank_of(ty).is_some();
    /// A [`RankedArray`], or a single element of any type.
    pub ArrayOrElement = "a ranked tensor or memref, or one element", |ty| !is_array(ty) || rank_of(ty).is_some();
    /// A tensor of rank 4.
    pub Tensor4 = "a tensor of rank 4", |ty| ty.is::<TensorType>() && rank_of(ty) == Some(4);
    /// A tensor of rank 6.
    pub Tensor6 = "a tensor of rank 6", |ty| ty.is::<TensorType>() && rank_of(ty) == Some(6);
}
