//! Lowering `arith`.

use std::cmp::Ordering;

use isogloss_arith::attributes::{self as keywords, RoundingMode};
use isogloss_arith::ops as arith;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Builder, Op, OpDef, OpName, Sign, Type, ValueId};
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;

use super::counterpart;
use crate::attributes::{FastMathFlags, ICmpPredicate, OverflowFlags};
use crate::ops;
use crate::types::{lanes, scalar, scalar_width};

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
        conversion, AddI Add, SubI Sub, MulI Mul, DivSI SDiv, DivUI UDiv, RemSI SRem, RemUI URem, AndI And, OrI Or,
        XOrI Xor, ShLI Shl, ShRSI AShr, ShRUI LShr, AddF FAdd, SubF FSub, MulF FMul, DivF FDiv, RemF FRem, NegF FNeg,
        CmpI ICmp, CmpF FCmp, Select Select, ExtSI SExt, ExtUI ZExt, TruncI Trunc, ExtF FPExt, TruncF FPTrunc,
        SIToFP SIToFP, UIToFP UIToFP, FPToSI FPToSI, FPToUI FPToUI, Bitcast Bitcast
    );
    let conversion = each!(conversion, extreme: MaxSI => Sgt, MaxUI => Ugt, MinSI => Slt, MinUI => Ult);
    let conversion = each!(conversion, intrinsic: MaximumF => "maximum", MinimumF => "minimum", MaxNumF => "maxnum", MinNumF => "minnum");
    let conversion = each!(conversion, index_cast: IndexCast => Sign::Signed, IndexCastUI => Sign::Unsigned);
    let conversion = each!(conversion, wide_product: MulSIExtended => Sign::Signed, MulUIExtended => Sign::Unsigned);
    let conversion = each!(conversion, rounded_quotient: CeilDivSI => Rounded::Up, FloorDivSI => Rounded::Down, CeilDivUI => Rounded::UnsignedUp);
    conversion.with(constant).with(sum_with_carry)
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

fn intrinsic(op: Op<'_>, converted: &Converted<'_>, name: &str) -> Option<Rewrite> {
    let (ty, (lhs, rhs)) = (scalar_type(op, converted)?, pair(op, converted));
    let (name, flags) = (format!("llvm.{name}.{ty}"), fastmath(op.attribute("fastmath")?)?);
    Rewrite::replace(move |b| {
        let call = ops::CallIntrinsic::build(b, name, &[lhs, rhs], &[], Some(ty));
        ops::CallIntrinsic::set_fastmath(b, call, flags);
        call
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

fn index_cast(op: Op<'_>, converted: &Converted<'_>, sign: Sign) -> Option<Rewrite> {
    let (value, ty) = (converted.value(op.operand(0)), converted.ty(op.result(0).ty())?);
    Rewrite::replace(move |b| resize(b, value, ty, sign))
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
