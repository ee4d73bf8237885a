//! Lowering the integer ops of `arith` that LLVM has no one instruction for.

use std::cmp::Ordering;

use isogloss_arith::ops as arith;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::IntegerType;
use isogloss_ir::{Builder, Op, OpDef, Sign, Type, ValueId};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::{Rewrite, constant_of};

use super::arith::{operand_pair, rename, splat};
use crate::attributes::ICmpPredicate;
use crate::ops;
use crate::types::{scalar, scalar_width, shaped_like};

pub(super) fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion
        .with_for::<arith::MaxSI>(|op, converted| extreme(*op, converted, ICmpPredicate::Sgt))
        .with_for::<arith::MaxUI>(|op, converted| extreme(*op, converted, ICmpPredicate::Ugt))
        .with_for::<arith::MinSI>(|op, converted| extreme(*op, converted, ICmpPredicate::Slt))
        .with_for::<arith::MinUI>(|op, converted| extreme(*op, converted, ICmpPredicate::Ult))
        .with_for::<arith::IndexCast>(|op, converted| index_cast(*op, converted, Sign::Signed))
        .with_for::<arith::IndexCastUI>(|op, converted| index_cast(*op, converted, Sign::Unsigned))
        .with_for::<arith::MulSIExtended>(|op, converted| wide_product(*op, converted, Sign::Signed))
        .with_for::<arith::MulUIExtended>(|op, converted| wide_product(*op, converted, Sign::Unsigned))
        .with_for::<arith::CeilDivSI>(|op, converted| rounded_quotient(*op, converted, Rounded::Up))
        .with_for::<arith::CeilDivUI>(|op, converted| rounded_quotient(*op, converted, Rounded::UnsignedUp))
        .with_for::<arith::FloorDivSI>(|op, converted| rounded_quotient(*op, converted, Rounded::Down))
        .with(sum_with_carry)
        .with(signed_remainder)
}

/// The left operand if `predicate` holds of the two, and otherwise the right one.
pub fn extreme(op: Op<'_>, converted: &Converted<'_>, predicate: ICmpPredicate) -> Option<Rewrite> {
    let [lhs, rhs] = operand_pair(op, converted);
    Rewrite::replace(move |b| {
        let is_left = ops::ICmp::build(b, predicate, lhs, rhs);
        ops::Select::build(b, is_left, lhs, rhs)
    })
}

/// `value` as an integer of type `ty`.
fn resize(b: &mut Builder<'_>, value: ValueId, ty: Type, sign: Sign) -> ValueId {
    match scalar_width(scalar(ty)).cmp(&scalar_width(scalar(b.value(value).ty()))) {
        Ordering::Equal => value,
        Ordering::Less => ops::Trunc::build(b, value, ty),
        Ordering::Greater if sign == Sign::Signed => ops::SExt::build(b, value, ty),
        Ordering::Greater => ops::ZExt::build(b, value, ty),
    }
}

/// Extends or truncates the operand to the width of the result.
pub fn index_cast(op: Op<'_>, converted: &Converted<'_>, sign: Sign) -> Option<Rewrite> {
    super::arith::check_not_memref(op, converted)?;
    let value = converted.value(op.operand(0));
    let ty = converted.ty(op.result(0).ty())?;
    let is_non_negative = op.cast().is_some_and(arith::IndexCastUI::is_non_negative);
    Rewrite::replace(move |b| {
        let result = resize(b, value, ty, sign);
        let extension = b.value(result).defined_by::<ops::ZExt>().map(|extension| extension.id());
        if let Some(extension) = extension.filter(|_| is_non_negative && result != value) {
            ops::ZExt::set_is_non_negative(b, extension, true);
        }
        result
    })
}

/// The remainder of the least integer by -1 is 0 in `arith`, but undefined in LLVM, and x86 traps on it. So a divisor
/// that may be -1 is replaced by 1, which leaves the same remainder.
fn signed_remainder(op: arith::RemSI<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let ty = converted.ty(op.result().ty())?;
    if scalar(ty).is_bool() {
        // Here 1 is -1 too. It is the only divisor, and by it the unsigned remainder is 0 as well.
        return rename(*op, converted, ops::URem::op_name());
    }
    let divisor = constant_of(op.rhs()).and_then(|constant| match constant.get::<DenseElements>() {
        Some(lanes) => lanes.splat_value()?.as_integer(),
        None => ops::integer_bits(&constant, ty.integer_width()?),
    });
    if divisor.is_some_and(|divisor| !divisor.is_all_ones() && Some(divisor.width()) == scalar_width(scalar(ty))) {
        return rename(*op, converted, ops::SRem::op_name());
    }
    let [lhs, rhs] = operand_pair(*op, converted);
    let (one, minus_one) = (splat(ty, 1)?, splat(ty, -1)?);
    Rewrite::replace(move |b| {
        let [one, minus_one] = [one, minus_one].map(|value| ops::Constant::build(b, value, ty));
        let is_minus_one = ops::ICmp::build(b, ICmpPredicate::Eq, rhs, minus_one);
        let divisor = ops::Select::build(b, is_minus_one, one, rhs);
        ops::SRem::build(b, lhs, divisor)
    })
}

fn sum_with_carry(op: arith::AddUIExtended<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let [lhs, rhs] = operand_pair(*op, converted);
    Rewrite::replace(move |b| {
        let sum = ops::Add::build(b, lhs, rhs);
        [sum, ops::ICmp::build(b, ICmpPredicate::Ult, sum, lhs)]
    })
}

/// Multiplies in twice the width, and gives the low and the high half.
fn wide_product(op: Op<'_>, converted: &Converted<'_>, sign: Sign) -> Option<Rewrite> {
    let ty = converted.ty(op.operand(0).ty())?;
    let width = scalar(ty).integer_width().filter(|&width| width <= IntegerType::MAX_WIDTH / 2)?;
    let wide = shaped_like(ty, Type::integer(2 * width))?;
    let shift = splat(wide, width.into())?;
    let factors = operand_pair(op, converted);
    Rewrite::replace(move |b| {
        let [lhs, rhs] = factors.map(|factor| resize(b, factor, wide, sign));
        let product = ops::Mul::build(b, lhs, rhs);
        let shift = ops::Constant::build(b, shift, wide);
        let high = ops::LShr::build(b, product, shift);
        [product, high].map(|half| resize(b, half, ty, sign))
    })
}

/// How a quotient is rounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounded {
    /// Up, for signed operands.
    Up,
    /// Down, for signed operands.
    Down,
    /// Up, for unsigned operands.
    UnsignedUp,
}

/// Divides toward zero, and then steps by one if a remainder is left and that was the wrong way.
pub fn rounded_quotient(op: Op<'_>, converted: &Converted<'_>, rounded: Rounded) -> Option<Rewrite> {
    let ty = converted.ty(op.result(0).ty())?;
    let [lhs, rhs] = operand_pair(op, converted);
    Rewrite::replace(move |b| {
        let (quotient, remainder) = match rounded {
            Rounded::UnsignedUp => (ops::UDiv::build(b, lhs, rhs), ops::URem::build(b, lhs, rhs)),
            _ => (ops::SDiv::build(b, lhs, rhs), ops::SRem::build(b, lhs, rhs)),
        };
        let zero = ops::Zero::build(b, ty);
        let mut steps = ops::ICmp::build(b, ICmpPredicate::Ne, remainder, zero);
        if rounded != Rounded::UnsignedUp {
            // The exact quotient is negative if the signs differ, and was then rounded up.
            let signs = ops::Xor::build(b, lhs, rhs);
            let test = if rounded == Rounded::Up { ICmpPredicate::Sge } else { ICmpPredicate::Slt };
            let is_wrong_way = ops::ICmp::build(b, test, signs, zero);
            steps = ops::And::build(b, steps, is_wrong_way);
        }
        let step = resize(b, steps, ty, Sign::Unsigned);
        if rounded == Rounded::Down { ops::Sub::build(b, quotient, step) } else { ops::Add::build(b, quotient, step) }
    })
}
