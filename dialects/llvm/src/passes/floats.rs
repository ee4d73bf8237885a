//! Lowering the float ops of `arith` that LLVM has no one instruction for.

use isogloss_arith::ops as arith;
use isogloss_ir::{Builder, FloatFormat, Op, OpDef, Sign, Type, ValueId};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;

use super::arith::{fastmath, operand_pair, rename, splat};
use crate::attributes::{FCmpPredicate, ICmpPredicate};
use crate::ops;
use crate::types::{scalar, scalar_width, shaped_like};

pub(super) fn add_patterns(mut conversion: Conversion<'_>) -> Conversion<'_> {
    for (name, kind) in [
        (arith::MaximumF::op_name(), Extreme::Maximum),
        (arith::MinimumF::op_name(), Extreme::Minimum),
        (arith::MaxNumF::op_name(), Extreme::MaxNum),
        (arith::MinNumF::op_name(), Extreme::MinNum),
    ] {
        conversion = conversion.with_for_name(name, move |op, converted| float_extreme(op, converted, kind));
    }
    conversion
        .with_for::<arith::SIToFP>(|op, converted| integer_to_float(*op, converted, Sign::Signed))
        .with_for::<arith::UIToFP>(|op, converted| integer_to_float(*op, converted, Sign::Unsigned))
}

/// Which of two floats is wanted. `Maximum` and `Minimum` give a NaN if either is one; the others only if both are.
#[derive(Clone, Copy)]
enum Extreme {
    Maximum,
    Minimum,
    MaxNum,
    MinNum,
}

/// Whether the maximum or minimum of two values of this type becomes an intrinsic. LLVM 22 cannot compile those for
/// wider floats on x86.
pub(super) fn has_extreme_intrinsic(ty: Type) -> bool {
    ty.float_format().is_some_and(|format| format.width() <= 64)
}

fn float_extreme(op: Op<'_>, converted: &Converted<'_>, kind: Extreme) -> Option<Rewrite> {
    let ty = converted.ty(op.result(0).ty())?;
    let [lhs, rhs] = operand_pair(op, converted);
    if !has_extreme_intrinsic(ty) {
        let bits = shaped_like(ty, Type::integer(scalar_width(scalar(ty))?))?;
        return Rewrite::replace(move |b| expand_float_extreme(b, kind, [lhs, rhs], bits));
    }
    // `llvm.maxnum` would not do: it may give a NaN for a signalling one, and either of two zeros.
    let stem = match kind {
        Extreme::Maximum => "maximum",
        Extreme::Minimum => "minimum",
        Extreme::MaxNum => "maximumnum",
        Extreme::MinNum => "minimumnum",
    };
    let name = format!("llvm.{stem}.{ty}");
    let flags = fastmath(op.attribute("fastmath")?)?;
    Rewrite::replace(move |b| {
        let call = ops::CallIntrinsic::build(b, name, &[lhs, rhs], &[], Some(ty));
        ops::CallIntrinsic::set_fastmath(b, call, flags);
        call
    })
}

/// Picks one of two floats with comparisons. `bits` is the integer type of their size.
fn expand_float_extreme(b: &mut Builder<'_>, kind: Extreme, [lhs, rhs]: [ValueId; 2], bits: Type) -> ValueId {
    let ty = b.value(lhs).ty();
    let is_maximum = matches!(kind, Extreme::Maximum | Extreme::MaxNum);
    let is_left = ops::FCmp::build(b, if is_maximum { FCmpPredicate::Ogt } else { FCmpPredicate::Olt }, lhs, rhs);
    let if_unequal = ops::Select::build(b, is_left, lhs, rhs);

    // Equal floats differ at most in the sign of a zero, which the maximum has if both do, and the minimum if either does.
    let [left_bits, right_bits] = [lhs, rhs].map(|value| ops::Bitcast::build(b, value, bits));
    let merged = match is_maximum {
        true => ops::And::build(b, left_bits, right_bits),
        false => ops::Or::build(b, left_bits, right_bits),
    };
    let if_equal = ops::Bitcast::build(b, merged, ty);
    let is_equal = ops::FCmp::build(b, FCmpPredicate::Oeq, lhs, rhs);
    let result = ops::Select::build(b, is_equal, if_equal, if_unequal);

    // So far a NaN on either side gives `rhs`, which is right for a NaN on one of the two sides.
    let other_side = if matches!(kind, Extreme::Maximum | Extreme::Minimum) { lhs } else { rhs };
    let is_nan = ops::FCmp::build(b, FCmpPredicate::Uno, other_side, other_side);
    ops::Select::build(b, is_nan, lhs, result)
}

/// LLVM compiles a conversion to `bf16` as one to `f32` that is rounded again. That goes wrong where the first step
/// lands halfway between two results, so such an `f32` is moved one step back toward the integer.
fn integer_to_float(op: Op<'_>, converted: &Converted<'_>, sign: Sign) -> Option<Rewrite> {
    /// The bits of an `f32` that a `bf16` lacks, and their value halfway between two of those.
    const DROPPED: i64 = 0xFFFF;
    const HALFWAY: i64 = 0x8000;

    let (from, to) = (converted.ty(op.operand(0).ty())?, converted.ty(op.result(0).ty())?);
    let is_signed = sign == Sign::Signed;
    let fits_f32 = scalar_width(scalar(from))? <= FloatFormat::F32.precision();
    if fits_f32 || scalar(to).float_format() != Some(FloatFormat::BF16) {
        return rename(op, converted, if is_signed { ops::SIToFP::op_name() } else { ops::UIToFP::op_name() });
    }
    let (single_type, bits_type) = (shaped_like(to, Type::f32())?, shaped_like(to, Type::i32())?);
    let constants = [splat(bits_type, DROPPED)?, splat(bits_type, HALFWAY)?, splat(bits_type, 0)?];
    let integer = converted.value(op.operand(0));
    Rewrite::replace(move |b| {
        let [dropped, halfway, zero] = constants.map(|value| ops::Constant::build(b, value, bits_type));
        let to_float = if is_signed { ops::SIToFP::build } else { ops::UIToFP::build };
        let to_integer = if is_signed { ops::FPToSI::build } else { ops::FPToUI::build };
        let single = to_float(b, integer, single_type);
        let bits = ops::Bitcast::build(b, single, bits_type);

        // The step is 1 if the integer is farther from zero, and -1 if it is nearer. A halfway value always fits the
        // integer type; for any other, `rounded` may be poison, but the step is not taken.
        let rounded = to_integer(b, single, from);
        let [mut farther, mut nearer] = [ICmpPredicate::Ugt, ICmpPredicate::Ult].map(|test| {
            let holds = ops::ICmp::build(b, test, integer, rounded);
            ops::ZExt::build(b, holds, bits_type)
        });
        if is_signed {
            // Of two negative integers, the greater in unsigned order is the nearer to zero.
            let is_negative = ops::ICmp::build(b, ICmpPredicate::Slt, bits, zero);
            let above = farther;
            farther = ops::Select::build(b, is_negative, nearer, above);
            nearer = ops::Select::build(b, is_negative, above, nearer);
        }
        let step = ops::Sub::build(b, farther, nearer);

        let low_bits = ops::And::build(b, bits, dropped);
        let is_halfway = ops::ICmp::build(b, ICmpPredicate::Eq, low_bits, halfway);
        let step = ops::Select::build(b, is_halfway, step, zero);
        let corrected = ops::Add::build(b, bits, step);
        let corrected = ops::Bitcast::build(b, corrected, single_type);
        ops::FPTrunc::build(b, corrected, to)
    })
}
