//! The dialect's canonicalization patterns.
//!
//! A new op has no flag that can make it poison, unless the pattern shows that the flag still holds.

mod casts;
mod choices;
mod control;
mod integers;
mod memory;

use isogloss_ir::OpDef;
use isogloss_passes::rewrite::Patterns;

use crate::ops::{AShr, Add, And, CondBr, LShr, Mul, Or, SDiv, SExt, SRem, Shl, Switch, Trunc, Xor, ZExt};

pub(super) fn all() -> Patterns {
    Patterns::new()
        .with(integers::subtract_constant)
        .with_for_each(
            [Add::op_name(), Mul::op_name(), And::op_name(), Or::op_name(), Xor::op_name()],
            integers::join_constants,
        )
        .with_for_each([Shl::op_name(), LShr::op_name(), AShr::op_name()], integers::join_shifts)
        .with_for_each([SDiv::op_name(), SRem::op_name(), AShr::op_name()], integers::without_sign)
        .with(integers::shift_back)
        .with_for_each([And::op_name(), LShr::op_name(), Trunc::op_name()], integers::drop_unseen_bits)
        .with(integers::multiply_by_power_of_two)
        .with(integers::divide_by_power_of_two)
        .with(integers::remainder_by_power_of_two)
        .with_for_each([ZExt::op_name(), SExt::op_name()], casts::extend_twice)
        .with(casts::extend_truncated)
        .with(casts::truncate_cast)
        .with(choices::constant_last)
        .with(choices::compare_extended)
        .with(choices::compare_boolean)
        .with(choices::invert_comparison)
        .with(choices::select_negated)
        .with(choices::select_boolean)
        .with(memory::constant_indices)
        .with(memory::store_undefined)
        .with(memory::load_from_either_slot)
        .with(control::merge_blocks)
        .with_for_each([CondBr::op_name(), Switch::op_name()], control::known_successor)
        .with(control::branch_on_negation)
        .with(control::same_target)
}
