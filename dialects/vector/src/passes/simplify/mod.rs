//! The dialect's folds and canonicalization patterns.
//!
//! Every rule is a refinement: a result that was defined stays the same, and one that was poison may become any value. An op
//! in a `vector.mask` is left alone, since it means something else there and must stay the only op of its region.

mod constants;
mod folds;
mod masks;
mod memory;
mod moves;
mod origins;

use isogloss_ir::{OpDef, Registry};
use isogloss_passes::rewrite::{ConstantMaker, Patterns, make_constant};

use crate::ops::*;
use crate::semantics::rearranging_ops;

pub(super) fn register(registry: &mut Registry) {
    macro_rules! names {
        ($($view:ident)*) => { [$($view::op_name()),*] };
    }
    let patterns = Patterns::new()
        .with_for_each(names!(Extract Insert), moves::constant_position)
        .with_for_each(rearranging_ops!(names), moves::shorten_chain)
        .with(moves::merge_broadcasts)
        .with(moves::merge_shape_casts)
        .with(moves::merge_transposes)
        .with(moves::merge_bitcasts)
        .with(masks::constant_bounds)
        .with(masks::drop_true_mask)
        .with_for_each(names!(MaskedLoad ExpandLoad), memory::load_under_true_mask)
        .with_for_each(names!(MaskedStore CompressStore), memory::store_under_true_mask)
        .with_for_each(names!(MaskedStore CompressStore Scatter TransferWrite), memory::store_under_false_mask)
        .with_for_each(names!(TransferRead TransferWrite), memory::drop_true_transfer_mask)
        .with_for_each(names!(TransferRead TransferWrite), memory::prove_in_bounds);
    folds::register(registry);
    registry.provide(patterns).provide(ConstantMaker::new(|builder, value, ty| {
        make_constant(builder, "ub", value, ty).or_else(|| make_constant(builder, "arith", value, ty))
    }));
}
