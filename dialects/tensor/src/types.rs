//! The constraints on the dialect's operands and results.

use isogloss_ir::types::TensorType;
use isogloss_ir::{Type, type_constraint};
use isogloss_shaped::{Extent, has_static_shape, rank_of, shape_of};

/// Whether `ty` is a tensor whose element type passes `test`.
fn holds(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    ty.get::<TensorType>().is_some_and(|tensor| test(tensor.element()))
}

fn is_index_like(ty: Type) -> bool {
    ty.is_signless_integer() || ty.is_index()
}

type_constraint! {
    /// A tensor of integers or floats, ranked or not.
    pub NumberTensor = "a tensor of integers or floats", |ty| holds(ty, |it| it.is_integer() || it.is_float());
    /// A ranked tensor of signless integers or `index`.
    pub IndexTensor = "a ranked tensor of signless integers or index",
        |ty| holds(ty, is_index_like) && rank_of(ty).is_some();
    /// A list of sizes.
    pub ShapeTensor = "a tensor of rank 1 of signless integers or index",
        |ty| holds(ty, is_index_like) && rank_of(ty) == Some(1);
    /// A tensor whose type states each size.
    pub StaticTensor = "a tensor of static shape", |ty| ty.is::<TensorType>() && has_static_shape(ty);
    /// A tensor that may have a dimension.
    pub DimensionedTensor = "a tensor whose rank is not 0", |ty| ty.is::<TensorType>() && rank_of(ty) != Some(0);
}

/// The tensor type that has these `sizes`, and the element type and encoding of the tensor type `like`.
pub fn with_sizes(like: Type, sizes: impl IntoIterator<Item = Extent>) -> Type {
    Type::new(TensorType::ranked(shape_of(sizes), like.element_or_self()).with_encoding(encoding_of(like).cloned()))
}

pub(crate) fn encoding_of(ty: Type) -> Option<&'static isogloss_ir::Attribute> {
    ty.get::<TensorType>()?.encoding()
}

/// The element type, if `ty` is a tensor.
pub(crate) fn element_of(ty: Type) -> Option<Type> {
    ty.get::<TensorType>().map(TensorType::element)
}
