//! The patterns of integer arithmetic. In the comments, `x` and `y` are any values, and `a` and `b` are constants.

use isogloss_ir::{BitInt, Builder, Op, OpState, OpView, Sign, Value, ValueId};
use isogloss_passes::rewrite::Rewrite;

use super::build_extension;
use crate::attributes::{CmpIPredicate, OverflowFlags};
use crate::evaluate::{Evaluate, width};
use crate::ops::*;
use crate::passes::constants::{splat, splat_integer};
use crate::passes::matching::{Input, matching_extensions, producer};

/// An addition or subtraction with one constant operand, in the form `constant + x` or `constant - x`.
struct Offset<'a> {
    constant: BitInt,
    /// Whether `x` is subtracted.
    is_negated: bool,
    x: Value<'a>,
    /// The flags of an addition. Those of a subtraction are dropped, since they would mean something else in this form.
    flags: OverflowFlags,
}

impl<'a> Offset<'a> {
    fn of(op: Op<'a>) -> Option<Self> {
        if let Some(add) = op.cast::<AddI>() {
            let constant = Input::of(add.rhs()).integer()?;
            return Some(Self { constant, is_negated: false, x: add.lhs(), flags: add.overflow() });
        }
        let sub = op.cast::<SubI>()?;
        let flags = OverflowFlags::NONE;
        if let Some(constant) = Input::of(sub.rhs()).integer() {
            return Some(Self { constant: constant.wrapping_neg(), is_negated: false, x: sub.lhs(), flags });
        }
        let constant = Input::of(sub.lhs()).integer()?;
        Some(Self { constant, is_negated: true, x: sub.rhs(), flags })
    }
}

/// Those of `flags` that still hold once two constants have been combined. `combine` gives the new constant, and
/// whether that overflows for a sign, in which case the flag for that sign is lost.
fn surviving_flags(flags: OverflowFlags, combine: impl Fn(Sign) -> (BitInt, bool)) -> OverflowFlags {
    let flag_unless_overflow = |sign| {
        let (_, overflows) = combine(sign);
        if overflows { OverflowFlags::NONE } else { OverflowFlags::no_wrap(sign) }
    };
    flags & (flag_unless_overflow(Sign::Signed) | flag_unless_overflow(Sign::Unsigned))
}

/// Rewrites `(x + a) + b` to `x + (a + b)`, and likewise where either op is a subtraction.
pub(super) fn merge_offsets(op: Op<'_>) -> Option<Rewrite> {
    let outer = Offset::of(op)?;
    let inner = match producer::<AddI>(outer.x) {
        Some(add) => Offset::of(*add)?,
        None => Offset::of(*producer::<SubI>(outer.x)?)?,
    };
    let combine = |sign| {
        if outer.is_negated {
            outer.constant.overflowing_sub(&inner.constant, sign)
        } else {
            outer.constant.overflowing_add(&inner.constant, sign)
        }
    };
    let (constant, _) = combine(Sign::Signed);
    let constant = splat(inner.x.ty(), constant)?;
    let flags = surviving_flags(outer.flags & inner.flags, combine);
    let is_negated = outer.is_negated != inner.is_negated;
    let x = inner.x.id();
    Rewrite::replace(move |b| {
        let constant = Constant::build(b, constant);
        if is_negated {
            SubI::build(b, constant, x)
        } else {
            AddI::builder(x, constant).overflow(flags).build(b).result()
        }
    })
}

/// Rewrites `x + y * -1` and `y * -1 + x` to `x - y`.
pub(super) fn add_negated(add: AddI<'_>) -> Option<Rewrite> {
    for (x, other) in [(add.lhs(), add.rhs()), (add.rhs(), add.lhs())] {
        if let Some(product) = producer::<MulI>(other)
            && Input::of(product.rhs()).is_all_ones()
        {
            let (x, y) = (x.id(), product.lhs().id());
            return Rewrite::replace(move |b| SubI::build(b, x, y));
        }
    }
    None
}

/// Rewrites `(x - y) - x` to `0 - y`.
pub(super) fn subtract_minuend(outer: SubI<'_>) -> Option<Rewrite> {
    let inner = producer::<SubI>(outer.lhs())?;
    if inner.lhs() != outer.rhs() {
        return None;
    }
    let y = inner.rhs().id();
    let zero = splat_integer(outer.result().ty(), 0)?;
    let flags = outer.overflow() & inner.overflow();
    Rewrite::replace(move |b| {
        let zero = Constant::build(b, zero);
        SubI::builder(zero, y).overflow(flags).build(b).result()
    })
}

/// The parts of `(x op a) op b`.
struct NestedConstants<O> {
    /// `x op a`
    inner: O,
    a: BitInt,
    b: BitInt,
}

fn nested_constants<'a, O: OpView<'a>>(outer: O) -> Option<NestedConstants<O>> {
    let inner = producer::<O>(outer.op().operand(0))?;
    let a = Input::of(inner.op().operand(1)).integer()?;
    let b = Input::of(outer.op().operand(1)).integer()?;
    Some(NestedConstants { inner, a, b })
}

/// Rewrites `(x * a) * b` to `x * (a * b)`.
pub(super) fn merge_factors(outer: MulI<'_>) -> Option<Rewrite> {
    let NestedConstants { inner, a, b } = nested_constants(outer)?;
    let flags = surviving_flags(outer.overflow() & inner.overflow(), |sign| a.overflowing_mul(&b, sign));
    let factor = splat(outer.result().ty(), a.wrapping_mul(&b))?;
    let x = inner.lhs().id();
    Rewrite::replace(move |builder| {
        let factor = Constant::build(builder, factor);
        MulI::builder(x, factor).overflow(flags).build(builder).result()
    })
}

/// Rewrites `(x & a) & b` to `x & (a & b)`, and likewise for `|` and `^`, if the inner op has no other use.
pub(super) fn merge_masks<'a, O: OpView<'a> + Evaluate>(outer: O) -> Option<Rewrite> {
    let NestedConstants { inner, a, b } = nested_constants(outer)?;
    inner.op().result(0).single_use()?;
    let x = inner.op().operand(0);
    let combined = outer.evaluate(&[a.into(), b.into()]).ok()?;
    let mask = splat(x.ty(), combined.first().clone())?;
    let x = x.id();
    Rewrite::edit(move |builder, op| {
        let mask = Constant::build(builder, mask);
        builder.set_operands(op, &[x, mask]);
        Ok(())
    })
}

/// Rewrites `(ext x) & (ext y)` to `ext (x & y)`, and likewise for `|` and `^`.
pub(super) fn extend_after_bitwise(op: Op<'_>) -> Option<Rewrite> {
    let (lhs, rhs) = matching_extensions(op.operand(0), op.operand(1))?;
    // Unless one of the extensions becomes dead, the rewrite would add an op.
    if op.operands().all(|operand| operand.single_use().is_none()) {
        return None;
    }
    let mut narrow_op = OpState::new(op.name());
    narrow_op.add_operands([lhs.input.id(), rhs.input.id()]).add_result(lhs.input.ty());
    let sign = lhs.sign;
    let is_non_negative = lhs.is_non_negative && rhs.is_non_negative;
    let ty = op.result(0).ty();
    Rewrite::replace(move |b| {
        let narrow_op = b.insert(narrow_op);
        let narrow = b.op(narrow_op).result(0).id();
        build_extension(b, narrow, sign, is_non_negative, ty)
    })
}

/// Replaces an op whose second result is unused by the op that `build` makes of its operands.
fn keep_first_result(op: Op<'_>, build: fn(&mut Builder<'_>, ValueId, ValueId) -> ValueId) -> Option<Rewrite> {
    if op.result(1).is_used() {
        return None;
    }
    let (x, y) = (op.operand(0).id(), op.operand(1).id());
    let first_result = op.result(0).id();
    Rewrite::edit(move |b, op| {
        let plain = build(b, x, y);
        b.replace_all_uses(first_result, plain);
        b.erase_op(op)
    })
}

/// Replaces an `addui_extended` whose carry is unused by an `addi`.
pub(super) fn drop_carry(add: AddUIExtended<'_>) -> Option<Rewrite> {
    keep_first_result(*add, AddI::build)
}

/// Replaces an extended multiplication whose high half is unused by a `muli`.
pub(super) fn drop_high_half(mul: Op<'_>) -> Option<Rewrite> {
    keep_first_result(mul, MulI::build)
}

/// Replaces the halves of the signed product `x * 1` by `x` and `extsi (x < 0)`.
pub(super) fn multiply_wide_by_one(mul: MulSIExtended<'_>) -> Option<Rewrite> {
    let ty = mul.lhs().ty();
    // As a signed number, the set bit of an `i1` is -1. And `extsi` cannot give an `index`.
    if !Input::of(mul.rhs()).is_one() || width(ty) <= 1 || ty.element_or_self().is_index() {
        return None;
    }
    let x = mul.lhs().id();
    let zero = splat_integer(ty, 0)?;
    Rewrite::replace(move |b| {
        let zero = Constant::build(b, zero);
        let is_negative = CmpI::build(b, CmpIPredicate::Slt, x, zero);
        [x, ExtSI::build(b, is_negative, ty)]
    })
}
