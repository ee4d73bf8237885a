//! Lowering the ops of `arith` that have a counterpart in LLVM, and its constants.

use isogloss_arith::attributes::{self as keywords, RoundingMode};
use isogloss_arith::ops as arith;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::define::Enumeration;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Attribute, Op, OpDef, OpName, OpState, Sign, Type, ValueId};
use isogloss_passes::conversion::{Conversion, Converted, Refusal};
use isogloss_passes::rewrite::Rewrite;

use super::{floats, integers};
use crate::attributes::{FastMathFlags, OverflowFlags};
use crate::ops;
use crate::types::{lanes, scalar};

pub(super) fn add_patterns(mut conversion: Conversion<'_>) -> Conversion<'_> {
    for (from, to) in [
        (arith::AddI::op_name(), ops::Add::op_name()),
        (arith::SubI::op_name(), ops::Sub::op_name()),
        (arith::MulI::op_name(), ops::Mul::op_name()),
        (arith::DivSI::op_name(), ops::SDiv::op_name()),
        (arith::DivUI::op_name(), ops::UDiv::op_name()),
        (arith::RemUI::op_name(), ops::URem::op_name()),
        (arith::AndI::op_name(), ops::And::op_name()),
        (arith::OrI::op_name(), ops::Or::op_name()),
        (arith::XOrI::op_name(), ops::Xor::op_name()),
        (arith::ShLI::op_name(), ops::Shl::op_name()),
        (arith::ShRSI::op_name(), ops::AShr::op_name()),
        (arith::ShRUI::op_name(), ops::LShr::op_name()),
        (arith::AddF::op_name(), ops::FAdd::op_name()),
        (arith::SubF::op_name(), ops::FSub::op_name()),
        (arith::MulF::op_name(), ops::FMul::op_name()),
        (arith::DivF::op_name(), ops::FDiv::op_name()),
        (arith::RemF::op_name(), ops::FRem::op_name()),
        (arith::NegF::op_name(), ops::FNeg::op_name()),
        (arith::CmpI::op_name(), ops::ICmp::op_name()),
        (arith::CmpF::op_name(), ops::FCmp::op_name()),
        (arith::ExtSI::op_name(), ops::SExt::op_name()),
        (arith::ExtUI::op_name(), ops::ZExt::op_name()),
        (arith::TruncI::op_name(), ops::Trunc::op_name()),
        (arith::ExtF::op_name(), ops::FPExt::op_name()),
        (arith::TruncF::op_name(), ops::FPTrunc::op_name()),
        (arith::FPToSI::op_name(), ops::FPToSI::op_name()),
        (arith::FPToUI::op_name(), ops::FPToUI::op_name()),
        (arith::Bitcast::op_name(), ops::Bitcast::op_name()),
    ] {
        conversion = conversion.with_for_name(from, move |op, converted| rename(op, converted, to));
    }
    floats::add_patterns(integers::add_patterns(conversion.with(constant).with(select)))
}

/// The start of an op called `name` that has the discardable attributes of `op`.
pub(super) fn header_like(op: Op<'_>, name: OpName) -> OpState {
    let mut header = OpState::new(name);
    if !op.discardable_attributes().is_empty() {
        header.set_attributes(op.discardable_attributes().clone());
    }
    header
}

/// The two operands of `op`, converted.
pub(super) fn operand_pair(op: Op<'_>, converted: &Converted<'_>) -> [ValueId; 2] {
    [converted.value(op.operand(0)), converted.value(op.operand(1))]
}

/// The integer `value`, in each lane if `ty` is a vector.
pub(super) fn splat(ty: Type, value: i64) -> Option<Attribute> {
    let each = Attribute::integer(scalar(ty), value);
    if lanes(ty).is_some() { DenseElements::new(ty, [each]).ok().map(Attribute::new) } else { Some(each) }
}

/// LLVM's flags for those of `arith`.
pub fn fastmath(flags: &Attribute) -> Option<FastMathFlags> {
    // The order is the same, but for `reassoc`, which is the first in `arith` and the last in LLVM.
    let bits = keywords::FastMathFlags::from_attribute(flags)?.bits();
    FastMathFlags::from_bits(bits >> 1 | (bits & keywords::FastMathFlags::REASSOC.bits()) << 6)
}

/// Refuses a cast of all elements of a memref, which would need a new buffer.
pub(super) fn check_not_memref(cast: Op<'_>, converted: &Converted<'_>) -> Option<()> {
    let is_memref = cast.result(0).ty().is::<MemRefType>();
    converted.accept(if is_memref { Err(Refusal::new("it casts the elements of a memref")) } else { Ok(()) })
}

/// Turns `op` into the op called `name`, which has the same operands and results.
pub fn rename(op: Op<'_>, converted: &Converted<'_>, name: OpName) -> Option<Rewrite> {
    if op.is::<arith::Bitcast>() {
        check_not_memref(op, converted)?;
    }
    let mut header = header_like(op, name);
    for (property, value) in op.explicit_properties() {
        match property.as_str() {
            "overflowFlags" => {
                let bits = keywords::OverflowFlags::from_attribute(value)?.bits();
                header.set_attribute(property, OverflowFlags::from_bits(bits)?)
            }
            "fastmath" => header.set_attribute("fastmathFlags", fastmath(value)?),
            "roundingmode" if RoundingMode::from_attribute(value) == Some(RoundingMode::ToNearestEven) => continue,
            "roundingmode" => return converted.refuse("LLVM's `fptrunc` only rounds to the nearest even"),
            _ => header.set_attribute(property, value.clone()),
        };
    }
    Rewrite::rename(header)
}

fn constant(op: arith::Constant<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let ty = converted.ty(op.result().ty())?;
    let value = if ty == op.result().ty() { op.value().clone() } else { retyped_constant(op.value(), ty)? };
    let mut header = OpState::new(ops::Constant::op_name());
    header.set_attribute("value", value);
    Rewrite::rename(header)
}

/// A constant as one of the lowered type `ty`. A vector loses its shape. An `index` has 64 bits until now, and loses those
/// that `ty` lacks.
fn retyped_constant(value: &Attribute, ty: Type) -> Option<Attribute> {
    let lower = |number: Attribute| match scalar(ty).integer_width() {
        Some(width) => Some(Attribute::from_bits(scalar(ty), number.as_integer()?.resize(width, Sign::Signed))),
        None => Some(number),
    };
    let Some(elements) = value.get::<DenseElements>() else { return lower(value.clone()) };
    let lowered: Vec<Attribute> = match elements.splat_value() {
        Some(each) => vec![lower(each)?],
        None => elements.scalars().map(lower).collect::<Option<_>>()?,
    };
    DenseElements::new(ty, lowered).ok().map(Attribute::new)
}

/// A choice between values that are split is one choice for each part.
fn select(op: arith::Select<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (if_true, if_false) = (converted.parts(op.operand(1)), converted.parts(op.operand(2)));
    if if_true.len() == 1 {
        return rename(*op, converted, ops::Select::op_name());
    }
    let condition = converted.value(op.operand(0));
    Rewrite::replace(move |b| {
        let pairs = if_true.into_iter().zip(if_false);
        pairs.map(|(if_true, if_false)| ops::Select::build(b, condition, if_true, if_false)).collect::<Vec<_>>()
    })
}
