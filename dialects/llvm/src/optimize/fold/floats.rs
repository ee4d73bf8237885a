//! The folds of float arithmetic.
//!
//! An op whose result is a NaN is left to the machine, which decides on its sign and payload.

use isogloss_ir::{Attribute, Float, Op};
use isogloss_passes::rewrite::{Folded, Known};

use crate::attributes::FastMathFlags;
use crate::ops;
use crate::optimize::constants::{Operand, poison};

super::folds! {
    // -0.0 + 0.0 is 0.0, so only the addition of -0.0 changes nothing.
    FAdd = |op, known| fold(*op, known, |x, y| x + y, |y| y.is_zero() && (y.is_negative() || ignores_sign(op.fastmath())));
    FSub = |op, known| fold(*op, known, |x, y| x - y, |y| y.is_zero() && (!y.is_negative() || ignores_sign(op.fastmath())));
    FMul = |op, known| fold(*op, known, |x, y| x * y, is_one);
    FDiv = |op, known| fold(*op, known, |x, y| x / y, is_one);
    FRem = |op, known| fold(*op, known, |x, y| x % y, |_| false);
    FNeg = negate;
}

fn ignores_sign(flags: FastMathFlags) -> bool {
    flags.contains(FastMathFlags::NSZ)
}

fn is_one(number: Float) -> bool {
    number.bits() == Float::from_f64(number.format(), 1.0).bits()
}

/// The constant `number`, unless it is a NaN.
pub(super) fn number(number: Float) -> Option<Folded> {
    (!number.is_nan()).then(|| Attribute::from(number).into())
}

/// `is_neutral` picks the right operands that leave the left one as it is.
fn fold(
    op: Op<'_>,
    known: Known<'_>,
    evaluate: fn(Float, Float) -> Float,
    is_neutral: impl Fn(Float) -> bool,
) -> Option<Folded> {
    match (Operand::of(op.operand(0), known), Operand::of(op.operand(1), known)) {
        (Operand::Poison, _) | (_, Operand::Poison) => Some(poison().into()),
        (Operand::Float(x), Operand::Float(y)) => number(evaluate(x, y)),
        (_, Operand::Float(y)) => is_neutral(y).then(|| op.operand(0).into()),
        _ => None,
    }
}

fn negate(op: ops::FNeg<'_>, known: Known<'_>) -> Option<Folded> {
    match Operand::of(op.value(), known) {
        Operand::Poison => Some(poison().into()),
        Operand::Float(x) => Some(Attribute::from(-x).into()),
        _ => Some(op.value().defined_by::<ops::FNeg>()?.value().into()),
    }
}
