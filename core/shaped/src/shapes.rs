//! Questions about the shapes of vectors, tensors and memrefs.

use isogloss_ir::types::{Dimension, Shape};
use isogloss_ir::{ShortList, Type};

use crate::extent::{self, Extent};

/// The rank of a ranked type.
#[inline]
pub fn rank_of(ty: Type) -> Option<usize> {
    ty.shape().map(Shape::rank)
}

/// The size of each dimension of `ty`. There are none if it is not ranked.
#[inline]
pub fn sizes_of(ty: Type) -> ShortList<Extent> {
    ty.shape().map(|shape| shape.dimensions().map(extent::of).collect()).unwrap_or_default()
}

/// The dimensions of these sizes, for the constructor of a type.
pub fn shape_of(sizes: impl IntoIterator<Item = Extent>) -> impl Iterator<Item = Dimension> {
    sizes.into_iter().map(extent::to_dimension)
}

/// How many dimensions of `ty` are `?`.
#[inline]
pub fn dynamic_count(ty: Type) -> usize {
    ty.shape().map_or(0, |shape| shape.dimensions().filter(|&dimension| dimension == Dimension::Dynamic).count())
}

/// Whether `ty` is ranked, and none of its dimensions is `?`.
#[inline]
pub fn has_static_shape(ty: Type) -> bool {
    ty.shape().is_some_and(|shape| shape.dimensions().all(|dimension| dimension != Dimension::Dynamic))
}

/// Whether two shapes have one rank, and agree wherever both know a size.
pub fn are_compatible_shapes(a: &Shape, b: &Shape) -> bool {
    let agree = |(a, b)| a == b || a == Dimension::Dynamic || b == Dimension::Dynamic;
    a.rank() == b.rank() && a.dimensions().zip(b.dimensions()).all(agree)
}

/// Whether values of the two types can have one shape when the program runs. An unranked type can have any shape. A
/// type that is not shaped is compatible only with another such type.
pub fn have_compatible_shapes(a: Type, b: Type) -> bool {
    match (a.shape(), b.shape()) {
        (Some(a), Some(b)) => are_compatible_shapes(a, b),
        _ => a.is_shaped() == b.is_shaped(),
    }
}

/// Whether both types are ranked alike, and `a` knows each size that `b` knows. A cast from `a` to `b` then only
/// forgets sizes.
pub fn is_at_least_as_static(a: Type, b: Type) -> bool {
    let (Some(a), Some(b)) = (a.shape(), b.shape()) else { return false };
    a.rank() == b.rank() && a.dimensions().zip(b.dimensions()).all(|(a, b)| a == b || b == Dimension::Dynamic)
}

/// For each of the `full` sizes, whether it is left out of `reduced`. It is `None` unless `reduced` is `full` without
/// some sizes of 1. Where there is a choice, the earlier dimensions are kept.
///
/// ```
/// let dropped = isogloss_shaped::dropped_dimensions(&[Some(1), None, Some(1)], &[Some(1), None]);
/// assert_eq!(*dropped.unwrap(), [false, false, true]);
/// ```
pub fn dropped_dimensions(full: &[Extent], reduced: &[Extent]) -> Option<ShortList<bool>> {
    let mut remaining = reduced.iter().peekable();
    let mut dropped = ShortList::default();
    for size in full {
        let is_kept = remaining.next_if_eq(&size).is_some();
        if !is_kept && *size != Some(1) {
            return None;
        }
        dropped.push(!is_kept);
    }
    remaining.next().is_none().then_some(dropped)
}
