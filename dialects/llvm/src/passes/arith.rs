//! Lowering `arith`.

use std::cmp::Ordering;

use isogloss_arith::attributes::{self as keywords, RoundingMode};
use isogloss_arith::ops as arith;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Builder, FloatFormat, Op, OpDef, OpName, Sign, Type, ValueId};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::{Rewrite, constant_of};

use super::counterpart;
use crate::attributes::{FCmpPredicate, FastMathFlags, ICmpPredicate, OverflowFlags};
use crate::ops;
use crate::types::{lanes, scalar, scalar_width, shaped_like};

pub(super) fn patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    macro_rules! each {
        ($conversion:expr, $lower:ident: $($op:ident => $how:expr),*) => {
            $conversion$(.with_for_name(arith::$op::op_name(), |op, converted| $lower(op, converted, $how)))*
        };
    }
    macro_rules! alike {
        ($conversion:expr, $($from:ident $to:ident),*) => { each!($conversion, rename: $($from => ops::$to::op_name()),*) };
    }
    use ICmpPredicate::{Sgt, Slt, Ugt, Ult};
    let conversion = alike!(
        conversion, AddI Add, SubI Sub, MulI Mul, DivSI SDiv, DivUI UDiv, RemUI URem, AndI And, OrI Or,
        XOrI Xor, ShLI Shl, ShRSI AShr, ShRUI LShr, AddF FAdd, SubF FSub, MulF FMul, DivF FDiv, RemF FRem, NegF FNeg,
        CmpI ICmp, CmpF FCmp, Select Select, ExtSI SExt, ExtUI ZExt, TruncI Trunc, ExtF FPExt, TruncF FPTrunc,
        FPToSI FPToSI, FPToUI FPToUI, Bitcast Bitcast
    );
    let conversion = each!(conversion, extreme: MaxSI => Sgt, MaxUI => Ugt, MinSI => Slt, MinUI => Ult);
    let conversion = each!(conversion, float_extreme: MaximumF => Extreme::Maximum, MinimumF => Extreme::Minimum);
    let conversion = each!(conversion, float_extreme: MaxNumF => Extreme::MaxNum, MinNumF => Extreme::MinNum);
    let conversion = each!(conversion, index_cast: IndexCast => Sign::Signed, IndexCastUI => Sign::Unsigned);
    let conversion = each!(conversion, integer_to_float: SIToFP => Sign::Signed, UIToFP => Sign::Unsigned);
    let conversion = each!(conversion, wide_product: MulSIExtended => Sign::Signed, MulUIExtended => Sign::Unsigned);
    let conversion = each!(conversion, rounded_quotient: CeilDivSI => Rounded::Up, FloorDivSI => Rounded::Down, CeilDivUI => Rounded::UnsignedUp);
    conversion.with(constant).with(sum_with_carry).with(signed_remainder)
}

fn fastmath(flags: &Attribute) -> Option<FastMathFlags> {
    // The two dialects count from different flags.
    let bits = keywords::FastMathFlags::from_attribute(flags)?.bits();
    FastMathFlags::from_bits(bits >> 1 | (bits & keywords::FastMathFlags::REASSOC.bits()) << 6)
}

fn rename(op: Op<'_>, converted: &Converted<'_>, name: OpName) -> Option<Rewrite> {
    let mut state = counterpart(name, op, converted)?;
    for (property, value) in op.properties() {
        match property.as_str() {
            "overflowFlags" => state.set_attribute(
                property,
                OverflowFlags::from_bits(keywords::OverflowFlags::from_attribute(value)?.bits())?,
            ),
            "fastmath" => state.set_attribute("fastmathFlags", fastmath(value)?),
            "roundingmode" if RoundingMode::from_attribute(value) == Some(RoundingMode::ToNearestEven) => continue,
            "roundingmode" => return converted.refuse("LLVM's `fptrunc` only rounds to the nearest even"),
            _ => state.set_attribute(property, value.clone()),
        };
    }
    Rewrite::replace(move |b| b.insert(state))
}

fn constant(op: arith::Constant<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let ty = converted.ty(op.result().ty())?;
    let value = op.value().as_integer().map_or_else(|| op.value().clone(), |bits| Attribute::from_bits(ty, bits));
    Rewrite::replace(move |b| ops::Constant::build(b, value, ty))
}

fn pair(op: Op<'_>, converted: &Converted<'_>) -> (ValueId, ValueId) {
    (converted.value(op.operand(0)), converted.value(op.operand(1)))
}

/// The type of the first operand, for the lowerings that take no vectors.
fn scalar_type(op: Op<'_>, converted: &Converted<'_>) -> Option<Type> {
    let ty = converted.ty(op.operand(0).ty())?;
    if lanes(ty).is_some() {
        return converted.refuse("it is only lowered for scalars").and(None);
    }
    Some(ty)
}

fn extreme(op: Op<'_>, converted: &Converted<'_>, predicate: ICmpPredicate) -> Option<Rewrite> {
    let (lhs, rhs) = pair(op, converted);
    Rewrite::replace(move |b| {
        let is_left = ops::ICmp::build(b, predicate, lhs, rhs);
        ops::Select::build(b, is_left, lhs, rhs)
    })
}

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
    let (ty, (lhs, rhs)) = (converted.ty(op.result(0).ty())?, pair(op, converted));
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
    let (name, flags) = (format!("llvm.{stem}.{ty}"), fastmath(op.attribute("fastmath")?)?);
    Rewrite::replace(move |b| {
        let call = ops::CallIntrinsic::build(b, name, &[lhs, rhs], &[], Some(ty));
        ops::CallIntrinsic::set_fastmath(b, call, flags);
        call
    })
}

/// Picks one of two floats with comparisons. `bits` is the integer type of their size.
fn expand_float_extreme(b: &mut Builder<'_>, kind: Extreme, [lhs, rhs]: [ValueId; 2], bits: Type) -> ValueId {
    let (ty, is_maximum) = (b.value(lhs).ty(), matches!(kind, Extreme::Maximum | Extreme::MaxNum));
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

/// `value` as an integer of type `ty`.
fn resize(b: &mut Builder<'_>, value: ValueId, ty: Type, sign: Sign) -> ValueId {
    match scalar_width(scalar(ty)).cmp(&scalar_width(scalar(b.value(value).ty()))) {
        Ordering::Equal => value,
        Ordering::Less => ops::Trunc::build(b, value, ty),
        Ordering::Greater if sign == Sign::Signed => ops::SExt::build(b, value, ty),
        Ordering::Greater => ops::ZExt::build(b, value, ty),
    }
}

fn index_cast(op: Op<'_>, converted: &Converted<'_>, sign: Sign) -> Option<Rewrite> {
    let (value, ty) = (converted.value(op.operand(0)), converted.ty(op.result(0).ty())?);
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

/// The integer `value`, in each lane if `ty` is a vector.
fn splat(ty: Type, value: i64) -> Option<Attribute> {
    let each = Attribute::integer(scalar(ty), value);
    if lanes(ty).is_some() { DenseElements::new(ty, [each]).ok().map(Attribute::new) } else { Some(each) }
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
    let (lhs, rhs) = pair(*op, converted);
    let (one, minus_one) = (splat(ty, 1)?, splat(ty, -1)?);
    Rewrite::replace(move |b| {
        let [one, minus_one] = [one, minus_one].map(|value| ops::Constant::build(b, value, ty));
        let is_minus_one = ops::ICmp::build(b, ICmpPredicate::Eq, rhs, minus_one);
        let divisor = ops::Select::build(b, is_minus_one, one, rhs);
        ops::SRem::build(b, lhs, divisor)
    })
}

fn sum_with_carry(op: arith::AddUIExtended<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (lhs, rhs) = pair(*op, converted);
    Rewrite::replace(move |b| {
        let sum = ops::Add::build(b, lhs, rhs);
        [sum, ops::ICmp::build(b, ICmpPredicate::Ult, sum, lhs)]
    })
}

fn wide_product(op: Op<'_>, converted: &Converted<'_>, sign: Sign) -> Option<Rewrite> {
    let (ty, (lhs, rhs)) = (scalar_type(op, converted)?, pair(op, converted));
    let width = ty.integer_width().filter(|&width| width <= isogloss_ir::types::IntegerType::MAX_WIDTH / 2)?;
    Rewrite::replace(move |b| {
        let wide = Type::integer(2 * width);
        let [lhs, rhs] = [lhs, rhs].map(|factor| resize(b, factor, wide, sign));
        let (product, shift) =
            (ops::Mul::build(b, lhs, rhs), ops::Constant::build(b, Attribute::integer(wide, width.into()), wide));
        let high = ops::LShr::build(b, product, shift);
        [product, high].map(|half| resize(b, half, ty, sign))
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rounded {
    Up,
    Down,
    UnsignedUp,
}

/// Divides toward zero, and then steps by one if a remainder is left and that was the wrong way.
fn rounded_quotient(op: Op<'_>, converted: &Converted<'_>, rounded: Rounded) -> Option<Rewrite> {
    let (ty, (lhs, rhs)) = (converted.ty(op.result(0).ty())?, pair(op, converted));
    Rewrite::replace(move |b| {
        let (quotient, remainder) = match rounded {
            Rounded::UnsignedUp => (ops::UDiv::build(b, lhs, rhs), ops::URem::build(b, lhs, rhs)),
            _ => (ops::SDiv::build(b, lhs, rhs), ops::SRem::build(b, lhs, rhs)),
        };
        let zero = ops::Zero::build(b, ty);
        let mut steps = ops::ICmp::build(b, ICmpPredicate::Ne, remainder, zero);
        if rounded != Rounded::UnsignedUp {
            let (signs, test) = (
                ops::Xor::build(b, lhs, rhs),
                if rounded == Rounded::Up { ICmpPredicate::Sge } else { ICmpPredicate::Slt },
            );
            let is_wrong_way = ops::ICmp::build(b, test, signs, zero);
            steps = ops::And::build(b, steps, is_wrong_way);
        }
        let step = resize(b, steps, ty, Sign::Unsigned);
        if rounded == Rounded::Down { ops::Sub::build(b, quotient, step) } else { ops::Add::build(b, quotient, step) }
    })
}
