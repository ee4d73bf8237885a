//! Lowering the ops that compute.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Float, Type};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::patterns::fastmath;
use isogloss_passes::conversion::Converted;
use isogloss_passes::rewrite::Rewrite;

use super::{build_value, intrinsic};
use crate::attributes::CombiningKind;
use crate::ops::{BitCast, Fma, Reduction, Step, VScale};
use crate::passes::expand::{combine, require_listable, require_unmasked};
use crate::types::{count, is_scalable};

pub(super) fn bitcast(op: BitCast<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (from, to) = (converted.ty(op.source().ty())?, converted.ty(op.result().ty())?);
    let bits = |ty: Type| Some(u128::from(ty.element_or_self().bit_width()?) * u128::from(count(ty)));
    if bits(from).is_none() || bits(from) != bits(to) || is_scalable(from) != is_scalable(to) {
        return converted.refuse(format_args!("'{from}' and '{to}' are not numbers with the same bits"));
    }
    let source = converted.value(op.source());
    Rewrite::replace(move |b| llvm::Bitcast::build(b, source, to))
}

pub(super) fn fma(op: Fma<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let call = intrinsic("fma", &converted.values(op.operands()), Some(converted.ty(op.result().ty())?));
    Rewrite::replace(move |b| build_value(b, call))
}

pub(super) fn vscale(op: VScale<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let call = intrinsic("vscale", &[], Some(converted.ty(op.scale().ty())?));
    Rewrite::replace(move |b| build_value(b, call))
}

pub(super) fn step(op: Step<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let ty = converted.ty(op.result().ty())?;
    if is_scalable(ty) {
        return Rewrite::replace(move |b| build_value(b, intrinsic("stepvector", &[], Some(ty))));
    }
    require_listable(ty, converted)?;
    let numbers = (0..count(ty) as i64).map(|number| Attribute::integer(ty.element_or_self(), number));
    let numbers = Attribute::new(DenseElements::new(ty, numbers).ok()?);
    Rewrite::replace(move |b| llvm::Constant::build(b, numbers, ty))
}

/// The last part of the name of the intrinsic `vector.reduce.*`.
fn reduction_name(kind: CombiningKind, is_float: bool) -> &'static str {
    match kind {
        CombiningKind::Add if is_float => "fadd",
        CombiningKind::Mul if is_float => "fmul",
        CombiningKind::Add => "add",
        CombiningKind::Mul => "mul",
        CombiningKind::MinUI => "umin",
        CombiningKind::MinSI => "smin",
        CombiningKind::MaxUI => "umax",
        CombiningKind::MaxSI => "smax",
        CombiningKind::And => "and",
        CombiningKind::Or => "or",
        CombiningKind::Xor => "xor",
        CombiningKind::MinNumF => "fmin",
        CombiningKind::MaxNumF => "fmax",
        CombiningKind::MinimumF => "fminimum",
        CombiningKind::MaximumF => "fmaximum",
    }
}

pub(super) fn reduction(op: Reduction<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    require_unmasked(*op, converted)?;
    let (kind, ty) = (op.kind(), converted.ty(op.dest().ty())?);
    let name = format!("vector.reduce.{}", reduction_name(kind, ty.is_float()));
    let flags = fastmath(&op.fastmath().to_attribute()).filter(|_| ty.is_float());
    let (vector, acc) = (converted.value(op.vector()), op.acc().map(|acc| converted.value(acc)));
    Rewrite::replace(move |b| {
        // The order matters for a sum or product of floats, so their intrinsics take the value to start with.
        let start = match (kind, ty.float_format()) {
            (CombiningKind::Add, Some(format)) => Some(Float::from_f64(format, 0.0)),
            (CombiningKind::Mul, Some(format)) => Some(Float::from_f64(format, 1.0)),
            _ => None,
        };
        let mut operands =
            Vec::from_iter(start.map(|start| acc.unwrap_or_else(|| llvm::Constant::build(b, start, ty))));
        operands.push(vector);
        let mut call = intrinsic(&name, &operands, Some(ty));
        if let Some(flags) = flags {
            call.set_property("fastmathFlags", flags);
        }
        let reduced = build_value(b, call);
        acc.filter(|_| start.is_none()).map_or(reduced, |acc| combine(b, kind, acc, reduced))
    })
}
