//! The folds of casts, and of addresses.

use isogloss_ir::{Attribute, BitInt, Float, Op, Sign};
use isogloss_passes::rewrite::{Folded, Known};

use super::floats::number;
use crate::ops::{self, Index};
use crate::optimize::constants::{Operand, integer, poison, undef, zero};

super::folds! {
    Trunc = |op, known| resize(*op, known, Sign::Unsigned).or_else(|| undo_extension(op));
    ZExt = |op, known| resize(*op, known, Sign::Unsigned);
    SExt = |op, known| resize(*op, known, Sign::Signed);
    UIToFP = |op, known| to_float(*op, known, Sign::Unsigned);
    SIToFP = |op, known| to_float(*op, known, Sign::Signed);
    FPToUI = |op, known| to_integer(*op, known, Sign::Unsigned);
    FPToSI = |op, known| to_integer(*op, known, Sign::Signed);
    FPExt = |op, known| convert(*op, known);
    FPTrunc = |op, known| convert(*op, known);
    PtrToInt = |op, known| keep_zero(*op, known);
    IntToPtr = |op, known| keep_zero(*op, known);
    Bitcast = bitcast;
    GetElementPtr = address;
}

/// Folds a cast of poison, or else of what `evaluate` knows.
fn fold(op: Op<'_>, known: Known<'_>, evaluate: impl FnOnce(Operand) -> Option<Folded>) -> Option<Folded> {
    match Operand::of(op.operand(0), known) {
        Operand::Poison => Some(poison().into()),
        operand => evaluate(operand),
    }
}

fn resize(op: Op<'_>, known: Known<'_>, sign: Sign) -> Option<Folded> {
    let ty = op.result(0).ty();
    fold(op, known, |operand| match operand {
        Operand::Integer(bits) => Some(integer(bits.resize(ty.integer_width()?, sign)).into()),
        Operand::Undef if op.is::<ops::Trunc>() => Some(undef().into()),
        // The new bits depend on the old, so the result is not just any value.
        Operand::Undef | Operand::Zero => Some(zero(ty).into()),
        _ => None,
    })
}

/// trunc (ext x) = x
fn undo_extension(op: ops::Trunc<'_>) -> Option<Folded> {
    let extension = op.value().defining_op().filter(|op| op.is::<ops::ZExt>() || op.is::<ops::SExt>())?;
    (extension.operand(0).ty() == op.result().ty()).then(|| extension.operand(0).into())
}

fn to_float(op: Op<'_>, known: Known<'_>, sign: Sign) -> Option<Folded> {
    fold(op, known, |operand| number(Float::from_integer(op.result(0).ty().float_format()?, operand.integer()?, sign)))
}

fn to_integer(op: Op<'_>, known: Known<'_>, sign: Sign) -> Option<Folded> {
    fold(op, known, |operand| {
        let Operand::Float(value) = operand else { return None };
        Some(integer(value.to_integer(op.result(0).ty().integer_width()?, sign)?).into())
    })
}

fn convert(op: Op<'_>, known: Known<'_>) -> Option<Folded> {
    fold(op, known, |operand| {
        let Operand::Float(value) = operand else { return None };
        number(value.convert(op.result(0).ty().float_format()?))
    })
}

/// Null is 0. Two casts in a row may lose bits, and a fold does not know how many a pointer has.
fn keep_zero(op: Op<'_>, known: Known<'_>) -> Option<Folded> {
    fold(op, known, |operand| operand.is_zero().then(|| zero(op.result(0).ty()).into()))
}

fn bitcast(op: ops::Bitcast<'_>, known: Known<'_>) -> Option<Folded> {
    let ty = op.result().ty();
    if op.value().ty() == ty {
        return Some(op.value().into());
    }
    // A vector may be poison in some lanes, and the way through another type would spread that. To undo it refines.
    if let Some(first) = op.value().defined_by::<ops::Bitcast>().filter(|first| first.value().ty() == ty) {
        return Some(first.value().into());
    }
    fold(*op, known, |operand| match operand {
        Operand::Undef => Some(undef().into()),
        Operand::Integer(bits) => {
            let format = ty.float_format().filter(|format| format.width() == bits.width())?;
            Some(Attribute::from(Float::from_bits(format, bits.to_u128()?)).into())
        }
        Operand::Float(value) => {
            let width = ty.integer_width().filter(|&width| width == value.format().width())?;
            Some(integer(BitInt::from_u128(width, value.bits())).into())
        }
        _ => None,
    })
}

/// Indices that are all 0 lead nowhere.
fn address(op: ops::GetElementPtr<'_>, known: Known<'_>) -> Option<Folded> {
    let is_zero = |index| match index {
        Index::Constant(index) => index == 0,
        Index::Dynamic(index) => Operand::of(index, known).is_zero(),
    };
    (op.base().ty() == op.result().ty() && op.indices().all(is_zero)).then(|| op.base().into())
}
