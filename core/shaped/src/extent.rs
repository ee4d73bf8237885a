//! Arithmetic on sizes, strides and offsets that may be known only when the program runs.
//!
//! It wraps around, as the program's own arithmetic on indices does.

use isogloss_ir::types::Dimension;

use crate::DYNAMIC;

/// A size, stride or offset in a type. `None` is `?`.
pub type Extent = Option<i64>;

/// The extent that an entry of a static list stands for.
#[inline]
pub fn from_static(number: i64) -> Extent {
    (number != DYNAMIC).then_some(number)
}

/// The size of `dimension`. That of a scalable dimension is the number written.
#[inline]
pub fn of(dimension: Dimension) -> Extent {
    dimension.size().map(u64::cast_signed)
}

/// The dimension of this size. A negative size gives a dynamic one.
#[inline]
pub fn to_dimension(size: Extent) -> Dimension {
    size.and_then(|size| u64::try_from(size).ok()).map_or(Dimension::Dynamic, Dimension::Fixed)
}

/// `a + b`
#[inline]
pub fn sum(a: Extent, b: Extent) -> Extent {
    from_static(a?.wrapping_add(b?))
}

/// `a * b`, which is 0 if either is, whatever the other.
#[inline]
pub fn product(a: Extent, b: Extent) -> Extent {
    if a == Some(0) || b == Some(0) { Some(0) } else { from_static(a?.wrapping_mul(b?)) }
}

/// Whether the two can be the same number when the program runs.
#[inline]
pub fn are_compatible(a: Extent, b: Extent) -> bool {
    a.is_none() || b.is_none() || a == b
}

/// Shows the number, or `?`.
pub fn display(extent: Extent) -> impl std::fmt::Display {
    std::fmt::from_fn(move |f| match extent {
        Some(number) => write!(f, "{number}"),
        None => f.write_str("?"),
    })
}
