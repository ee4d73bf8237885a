//! Patterns for masks that are known.

use isogloss_ir::types::Dimension;
use isogloss_ir::{InsertPoint, Mapping};
use isogloss_passes::rewrite::{Known, Rewrite, constant_of};

use super::constants::uniform_mask;
use crate::ops::{ConstantMask, CreateMask, Mask};
use crate::types::dimensions;

/// A `create_mask` whose bounds are constants, or of which one is not positive, becomes a `constant_mask`.
pub(super) fn constant_bounds(op: CreateMask<'_>) -> Option<Rewrite> {
    let ty = op.result().ty();
    let given: Vec<Option<i64>> = op.bounds().map(|bound| constant_of(bound)?.as_i64()).collect();
    let mut bounds = vec![0; given.len()];
    if given.iter().flatten().all(|&bound| bound > 0) {
        let shape = dimensions(ty);
        for (position, bound) in bounds.iter_mut().enumerate() {
            // No constant is sure to cover a scalable dimension.
            let Dimension::Fixed(size) = shape.get(position).copied().unwrap_or(1.into()) else { return None };
            *bound = given[position]?.min(size.cast_signed());
        }
    }
    Rewrite::replace(move |b| ConstantMask::build(b, bounds, ty))
}

/// A `vector.mask` that masks nothing is replaced by what it holds.
pub(super) fn drop_true_mask(op: Mask<'_>) -> Option<Rewrite> {
    let is_true = uniform_mask(op.mask(), Known::new()) == Some(true);
    let Some(masked) = op.masked_op() else {
        let yields_all = op.passes_values_on() && (is_true || op.passthru().is_none());
        return if yields_all { Rewrite::replace_by(op.end().operands()) } else { None };
    };
    let (masked, point) = (masked.id(), InsertPoint::Before(op.id()));
    if is_true { Rewrite::try_replace(move |b| b.clone_op(masked, point, &mut Mapping::new())) } else { None }
}
