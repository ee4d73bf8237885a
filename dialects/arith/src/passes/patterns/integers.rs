//! Rules for integer arithmetic.

use isogloss_ir::{BitInt, Builder, Op, OpState, OpView, Sign, Value, ValueId};
use isogloss_passes::rewrite::Rewrite;

use crate::attributes::{CmpIPredicate, OverflowFlags};
use crate::evaluate::{Evaluate, width};
use crate::ops::*;
use crate::passes::constants::{splat, splat_integer};
use crate::passes::matching::{Input, both_extended, extend, has_non_negative_input, producer};

/// `x + constant` or `constant - x`.
struct Offset<'a> {
    x: Value<'a>,
    is_negated: bool,
    constant: BitInt,
    /// Those of an addition; a subtraction's would mean something else in this form.
    flags: OverflowFlags,
}

impl<'a> Offset<'a> {
    fn of(op: Op<'a>) -> Option<Self> {
        let flags = OverflowFlags::NONE;
        if let Some(add) = op.cast::<AddI>() {
            let constant = Input::of(add.rhs()).integer()?;
            return Some(Self { x: add.lhs(), is_negated: false, constant, flags: add.overflow() });
        }
        let sub = op.cast::<SubI>()?;
        Some(match Input::of(sub.rhs()).integer() {
            Some(constant) => Self { x: sub.lhs(), is_negated: false, constant: constant.wrapping_neg(), flags },
            None => Self { x: sub.rhs(), is_negated: true, constant: Input::of(sub.lhs()).integer()?, flags },
        })
    }
}

/// Those of `flags` that still hold when two constants are merged: the ones by which merging does not wrap.
fn surviving(flags: OverflowFlags, merge: impl Fn(Sign) -> (BitInt, bool)) -> OverflowFlags {
    let kept = |sign| if merge(sign).1 { OverflowFlags::NONE } else { OverflowFlags::no_wrap(sign) };
    flags & (kept(Sign::Signed) | kept(Sign::Unsigned))
}

/// (x + a) + b = x + (a + b), and the same with any of these subtracted.
pub(super) fn merge_offsets(op: Op<'_>) -> Option<Rewrite> {
    let outer = Offset::of(op)?;
    let inner = producer::<AddI>(outer.x).map(Op::from).or_else(|| producer::<SubI>(outer.x).map(Op::from));
    let inner = Offset::of(inner?)?;
    let merge = if outer.is_negated { BitInt::overflowing_sub } else { BitInt::overflowing_add };
    let merge = |sign| merge(&outer.constant, &inner.constant, sign);
    let (constant, flags) = (splat(inner.x.ty(), merge(Sign::Signed).0)?, surviving(outer.flags & inner.flags, merge));
    let (x, is_negated) = (inner.x.id(), outer.is_negated != inner.is_negated);
    Rewrite::replace(move |b| {
        let constant = Constant::build(b, constant);
        if is_negated {
            SubI::build(b, constant, x)
        } else {
            AddI::builder(x, constant).overflow(flags).build(b).result()
        }
    })
}

/// x + y * -1 = x - y
pub(super) fn add_negated(add: AddI<'_>) -> Option<Rewrite> {
    let negated = |value| producer::<MulI>(value).filter(|mul| Input::of(mul.rhs()).is_all_ones()).map(MulI::lhs);
    let (x, y) = negated(add.rhs()).map(|y| (add.lhs(), y)).or_else(|| Some((add.rhs(), negated(add.lhs())?)))?;
    let (x, y) = (x.id(), y.id());
    Rewrite::replace(move |b| SubI::build(b, x, y))
}

/// (x - y) - x = 0 - y
pub(super) fn subtract_minuend(outer: SubI<'_>) -> Option<Rewrite> {
    let inner = producer::<SubI>(outer.lhs()).filter(|inner| inner.lhs() == outer.rhs())?;
    let (y, zero) = (inner.rhs().id(), splat_integer(outer.result().ty(), 0)?);
    let flags = outer.overflow() & inner.overflow();
    Rewrite::replace(move |b| {
        let zero = Constant::build(b, zero);
        SubI::builder(zero, y).overflow(flags).build(b).result()
    })
}

/// The inner op, `a` and `b`, if `outer` is `(x op a) op b` for two constants.
fn nested_constants<'a, O: OpView<'a>>(outer: O) -> Option<(O, BitInt, BitInt)> {
    let inner = producer::<O>(outer.op().operand(0))?;
    let constant = |view: O| Input::of(view.op().operand(1)).integer();
    Some((inner, constant(inner)?, constant(outer)?))
}

/// (x * a) * b = x * (a * b)
pub(super) fn merge_factors(outer: MulI<'_>) -> Option<Rewrite> {
    let (inner, first, second) = nested_constants(outer)?;
    let flags = surviving(outer.overflow() & inner.overflow(), |sign| first.overflowing_mul(&second, sign));
    let (x, factor) = (inner.lhs().id(), splat(outer.result().ty(), first.wrapping_mul(&second))?);
    Rewrite::replace(move |b| {
        let factor = Constant::build(b, factor);
        MulI::builder(x, factor).overflow(flags).build(b).result()
    })
}

/// (x & a) & b = x & (a & b), and the same for | and ^, if the inner op then goes.
pub(super) fn merge_masks<'a, O: OpView<'a> + Evaluate>(outer: O) -> Option<Rewrite> {
    let (inner, first, second) = nested_constants(outer)?;
    inner.op().result(0).single_use()?;
    let (x, mask) = (inner.op().operand(0), outer.evaluate(&[first.into(), second.into()]).ok()?);
    let (x, mask) = (x.id(), splat(x.ty(), mask.first().clone())?);
    Rewrite::edit(move |b, op| {
        let mask = Constant::build(b, mask);
        b.set_operands(op, &[x, mask]);
        Ok(())
    })
}

/// (ext x) & (ext y) = ext (x & y), and the same for | and ^, if an extension then goes.
pub(super) fn extend_after_bitwise(op: Op<'_>) -> Option<Rewrite> {
    let (x, y, sign) = both_extended(op.operand(0), op.operand(1))?;
    op.operands().find_map(Value::single_use)?;
    let (mut narrow, ty) = (OpState::new(op.name()), op.result(0).ty());
    narrow.add_operands([x.id(), y.id()]).add_result(x.ty());
    let is_non_negative = op.operands().all(has_non_negative_input);
    Rewrite::replace(move |b| {
        let narrow = b.insert(narrow);
        let narrow = b.op(narrow).result(0).id();
        extend(b, narrow, sign, is_non_negative, ty)
    })
}

/// Replaces an op whose second result is unused by what `build` makes of its operands.
fn keep_first_result(op: Op<'_>, build: fn(&mut Builder<'_>, ValueId, ValueId) -> ValueId) -> Option<Rewrite> {
    if op.result(1).is_used() {
        return None;
    }
    let (x, y, first) = (op.operand(0).id(), op.operand(1).id(), op.result(0).id());
    Rewrite::edit(move |b, op| {
        let plain = build(b, x, y);
        b.replace_all_uses(first, plain);
        b.erase_op(op)
    })
}

/// An addition whose carry is unused is a plain one.
pub(super) fn drop_carry(add: AddUIExtended<'_>) -> Option<Rewrite> {
    keep_first_result(*add, AddI::build)
}

/// A multiplication whose high half is unused is a plain one.
pub(super) fn drop_high_half(mul: Op<'_>) -> Option<Rewrite> {
    keep_first_result(mul, MulI::build)
}

/// The signed product x * 1 has the halves x and extsi (x < 0).
pub(super) fn multiply_wide_by_one(mul: MulSIExtended<'_>) -> Option<Rewrite> {
    let (x, ty) = (mul.lhs().id(), mul.lhs().ty());
    // The set bit of an `i1` is -1, and nothing extends to `index`.
    let applies = Input::of(mul.rhs()).is_one() && width(ty) > 1 && !ty.element_or_self().is_index();
    let zero = applies.then(|| splat_integer(ty, 0))??;
    Rewrite::replace(move |b| {
        let zero = Constant::build(b, zero);
        let is_negative = CmpI::build(b, CmpIPredicate::Slt, x, zero);
        [x, ExtSI::build(b, is_negative, ty)]
    })
}
