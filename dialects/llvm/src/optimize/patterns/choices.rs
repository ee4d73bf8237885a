//! The patterns of comparisons and `select`.

use isogloss_ir::{BitInt, OpDef, Sign, Type, Value};
use isogloss_passes::rewrite::{Rewrite, constant_of};

use super::casts::extended;
use super::integers::with_constant;
use crate::ops;
use crate::optimize::constants::{build_integer, integer_of};
use crate::optimize::fold::Comparison;

fn compare(comparison: Comparison, x: Value<'_>, y: Value<'_>) -> Option<Rewrite> {
    let (x, y) = (x.id(), y.id());
    Rewrite::replace(move |b| ops::ICmp::build(b, comparison.predicate(), x, y))
}

/// The boolean of which `value` is the opposite.
pub(super) fn negated(value: Value<'_>) -> Option<Value<'_>> {
    let xor = value.defined_by::<ops::Xor>().filter(|_| value.ty() == Type::i1())?;
    integer_of(xor.rhs())?.is_one().then(|| xor.lhs()).filter(|&operand| operand != value)
}

fn negate(boolean: Value<'_>) -> Option<Rewrite> {
    with_constant(ops::Xor::op_name(), boolean.id(), BitInt::from_u128(1, 1))
}

/// c < x = x > c
pub(super) fn constant_last(op: ops::ICmp<'_>) -> Option<Rewrite> {
    constant_of(op.lhs()).filter(|_| constant_of(op.rhs()).is_none())?;
    compare(Comparison::new(op.predicate()).swapped(), op.rhs(), op.lhs())
}

/// Numbers that were extended in the same way compare as they did before.
pub(super) fn compare_extended(op: ops::ICmp<'_>) -> Option<Rewrite> {
    let (x, sign) = extended(op.lhs())?;
    let comparison = Comparison::new(op.predicate());
    // After an extension with zeros nothing is negative. One with the sign keeps both orders.
    let comparison = if sign == Sign::Unsigned { comparison.unsigned() } else { comparison };
    if let Some((y, _)) = extended(op.rhs()).filter(|&(y, other)| other == sign && y.ty() == x.ty()) {
        return compare(comparison, x, y);
    }
    let (x, constant) = (x.id(), integer_of(op.rhs())?.resize_exactly(x.ty().integer_width()?, sign)?);
    Rewrite::replace(move |b| {
        let constant = build_integer(b, constant);
        ops::ICmp::build(b, comparison.predicate(), x, constant)
    })
}

/// (b == false) = !b
pub(super) fn compare_boolean(op: ops::ICmp<'_>) -> Option<Rewrite> {
    let constant = integer_of(op.rhs()).filter(|constant| constant.width() == 1)?;
    let holds_for = |number| Comparison::new(op.predicate()).holds(&BitInt::from_u128(1, number), &constant);
    if holds_for(0) && !holds_for(1) { negate(op.lhs()) } else { None }
}

/// !(x < y) = x >= y
pub(super) fn invert_comparison(op: ops::Xor<'_>) -> Option<Rewrite> {
    let test = negated(op.result()).filter(|test| test.single_use().is_some())?.defined_by::<ops::ICmp>()?;
    compare(Comparison::new(test.predicate()).inverted(), test.lhs(), test.rhs())
}

/// select !c, x, y = select c, y, x
pub(super) fn select_negated(op: ops::Select<'_>) -> Option<Rewrite> {
    let [condition, x, y] = [negated(op.condition())?, op.true_value(), op.false_value()].map(Value::id);
    Rewrite::replace(move |b| ops::Select::build(b, condition, y, x))
}

/// select c, 1, 0 = zext c, and select c, false, true = !c
pub(super) fn select_boolean(op: ops::Select<'_>) -> Option<Rewrite> {
    let (if_true, if_false) = (integer_of(op.true_value())?, integer_of(op.false_value())?);
    let (condition, ty) = (op.condition().id(), op.result().ty());
    if ty == Type::i1() {
        if if_true.is_zero() && if_false.is_one() { negate(op.condition()) } else { None }
    } else if if_true.is_one() && if_false.is_zero() {
        Rewrite::replace(move |b| ops::ZExt::build(b, condition, ty))
    } else {
        None
    }
}
