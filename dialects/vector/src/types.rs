//! The sets of types that the ops take and give, and questions about the shapes of vectors.

use isogloss_ir::types::{Dimension, MemRefType, VectorType};
use isogloss_ir::{ShortList, Type, type_constraint};

type_constraint! {
    /// A vector that has dimensions.
    pub NonScalarVector = "a vector with at least one dimension", |ty| rank(ty) > 0;
    /// A vector with no scalable dimension.
    pub FixedVector = "a vector of a fixed size", |ty| ty.is::<VectorType>() && !is_scalable(ty);
    /// A vector with one dimension.
    pub FlatVector = "a vector with one dimension", |ty| rank(ty) == 1;
    /// A vector whose one dimension is scalable.
    pub FlatScalableVector = "a scalable vector with one dimension", |ty| rank(ty) == 1 && is_scalable(ty);
    /// A vector of floats.
    pub FloatVector = "a vector of floats", |ty| ty.is::<VectorType>() && ty.element_or_self().is_float();
    /// A vector of `i1`.
    pub BoolVector = "a vector of i1", |ty| ty.is::<VectorType>() && ty.element_or_self() == Type::i1();
    /// A vector of `i1` that has dimensions.
    pub MaskVector = "a vector of i1 with at least one dimension", |ty| is_mask(ty);
    /// A [`MaskVector`] with no scalable dimension.
    pub FixedMaskVector = "a vector of i1 with at least one dimension and a fixed size",
        |ty| is_mask(ty) && !is_scalable(ty);
    /// A vector of integers or indices that has dimensions.
    pub OffsetVector = "a vector of integers or indices with at least one dimension",
        |ty| rank(ty) > 0 && is_integer_or_index(ty.element_or_self());
    /// A vector of `index` with one dimension.
    pub IndexVector = "a vector of index with one dimension", |ty| rank(ty) == 1 && ty.element_or_self().is_index();
    /// A memref of known rank.
    pub RankedMemRef = "a ranked memref", |ty| ty.is::<MemRefType>() && ty.shape().is_some();
    /// A memref whose sizes are all known.
    pub StaticMemRef = "a memref with a static shape",
        |ty| ty.is::<MemRefType>() && isogloss_shaped::has_static_shape(ty);
    /// A memref or tensor of known rank.
    pub RankedStorage = "a ranked memref or tensor", |ty| ty.shape().is_some() && !ty.is::<VectorType>();
    /// What `vector.print` can print.
    pub Printable = "an integer, an index, a float or a vector",
        |ty| ty.is::<VectorType>() || ty.is_float() || is_integer_or_index(ty);
}

fn is_mask(ty: Type) -> bool {
    rank(ty) > 0 && ty.element_or_self() == Type::i1()
}

fn is_integer_or_index(ty: Type) -> bool {
    ty.is_integer() || ty.is_index()
}

/// The number of dimensions of a vector, and 0 for any other type.
#[inline]
pub(crate) fn rank(ty: Type) -> usize {
    ty.get::<VectorType>().map_or(0, |vector| vector.shape().rank())
}

/// The dimensions of a vector. Any other type has none.
#[inline]
pub(crate) fn dimensions(ty: Type) -> ShortList<Dimension> {
    ty.get::<VectorType>().map(|vector| vector.shape().dimensions().collect()).unwrap_or_default()
}

/// The number that is written for a dimension of a vector, whether that is scalable or not.
#[inline]
pub(crate) fn size(dimension: Dimension) -> i64 {
    dimension.size().unwrap_or_default().cast_signed()
}

/// The [`size`] of each dimension of a vector.
#[inline]
pub(crate) fn sizes(ty: Type) -> ShortList<i64> {
    dimensions(ty).iter().copied().map(size).collect()
}

/// The product of the [`sizes`], which stops at `u64::MAX`.
pub(crate) fn count(ty: Type) -> u64 {
    ty.get::<VectorType>().and_then(|vector| vector.shape().element_count()).unwrap_or(1)
}

pub(crate) fn is_scaled(dimension: Dimension) -> bool {
    matches!(dimension, Dimension::Scalable(_))
}

/// Whether `ty` is a vector with a scalable dimension.
pub(crate) fn is_scalable(ty: Type) -> bool {
    ty.get::<VectorType>().is_some_and(|vector| vector.shape().dimensions().any(is_scaled))
}

/// `dimension` with another size. It stays scalable if it is.
pub(crate) fn resized(dimension: Dimension, size: u64) -> Dimension {
    if is_scaled(dimension) { Dimension::Scalable(size) } else { Dimension::Fixed(size) }
}

/// The vector type with these dimensions, if there can be one.
pub(crate) fn vector_of(dimensions: &[Dimension], element: Type) -> Option<Type> {
    Type::try_new(VectorType::new(dimensions.iter().copied(), element)).ok()
}

/// The same as [`vector_of`], but `element` itself if there are no dimensions.
pub(crate) fn vector_or_scalar(dimensions: &[Dimension], element: Type) -> Option<Type> {
    if dimensions.is_empty() { Some(element) } else { vector_of(dimensions, element) }
}

/// The mask with these dimensions, which are taken from vectors.
pub(crate) fn mask_of(dimensions: &[Dimension]) -> Type {
    Type::new(VectorType::new(dimensions.iter().copied(), Type::i1()))
}
