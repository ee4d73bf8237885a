//! The dialect's canonicalization patterns, which build or change ops.

mod casts;
mod compare;
mod floats;
mod integers;

use isogloss_ir::{Builder, OpDef, Sign, Type, ValueId};
use isogloss_passes::rewrite::{Patterns, Rewrite};

use crate::ops::*;

pub(super) fn all() -> Patterns {
    Patterns::new()
        .with_for_each([AddI::op_name(), SubI::op_name()], integers::merge_offsets)
        .with(integers::add_negated)
        .with(integers::subtract_minuend)
        .with(integers::merge_factors)
        .with_for::<AndI>(|op| integers::merge_masks(op))
        .with_for::<OrI>(|op| integers::merge_masks(op))
        .with_for::<XOrI>(|op| integers::merge_masks(op))
        .with_for_each([AndI::op_name(), OrI::op_name(), XOrI::op_name()], integers::extend_after_bitwise)
        .with(integers::drop_carry)
        .with_for_each([MulSIExtended::op_name(), MulUIExtended::op_name()], integers::drop_high_half)
        .with(integers::multiply_wide_by_one)
        .with_for_each([MulF::op_name(), DivF::op_name()], floats::cancel_negations)
        .with(floats::compare_as_integers)
        .with(compare::negate_comparison)
        .with(compare::put_constant_last)
        .with(compare::compare_before_extension)
        .with(compare::select_on_negation)
        .with(compare::select_twice)
        .with(compare::select_one_or_zero)
        .with_for_each([ExtSI::op_name(), ExtUI::op_name()], casts::extend_once)
        .with(casts::truncate_once)
        .with(casts::truncate_extension)
        .with(casts::truncate_signed_shift)
        .with_for_each([IndexCast::op_name(), IndexCastUI::op_name()], casts::index_cast_extension)
        .with(casts::bitcast_once)
        .with(casts::round_extension)
        .with(casts::round_integer_once)
}

/// Builds `extsi x` or `extui x`. Only the latter has the flag `nneg`.
fn build_extension(b: &mut Builder<'_>, x: ValueId, sign: Sign, is_non_negative: bool, ty: Type) -> ValueId {
    match sign {
        Sign::Signed => ExtSI::build(b, x, ty),
        Sign::Unsigned => ExtUI::builder(x, ty).is_non_negative(is_non_negative).build(b).result(),
    }
}

/// The rewrite that gives the matched op other operands, and changes nothing else.
fn set_operands<const N: usize>(operands: [impl Into<ValueId>; N]) -> Option<Rewrite> {
    let operands = operands.map(Into::into);
    Rewrite::edit(move |b, op| {
        b.set_operands(op, &operands);
        Ok(())
    })
}
