//! The patterns of integer comparisons and `select`. In the comments, `<` stands for any predicate.

use isogloss_ir::Value;
use isogloss_passes::rewrite::Rewrite;

use super::set_operands;
use crate::attributes::CmpIPredicate;
use crate::evaluate::width;
use crate::ops::*;
use crate::passes::constants::splat_integer;
use crate::passes::matching::{Input, complemented, matching_extensions, producer};
use crate::types::bools_like;

/// Rewrites `!(x < y)` to `x >= y`.
pub(super) fn negate_comparison(xor: XOrI<'_>) -> Option<Rewrite> {
    let comparison = producer::<CmpI>(xor.lhs())?;
    if !Input::of(xor.rhs()).is_all_ones() {
        return None;
    }
    let predicate = comparison.predicate().negated();
    let (x, y) = (comparison.lhs().id(), comparison.rhs().id());
    Rewrite::replace(move |b| CmpI::build(b, predicate, x, y))
}

/// Rewrites `1 < x` to `x > 1`, so that the other rules find the constant on the right.
pub(super) fn put_constant_last(comparison: CmpI<'_>) -> Option<Rewrite> {
    if Input::of(comparison.lhs()).constant().is_none() || Input::of(comparison.rhs()).constant().is_some() {
        return None;
    }
    let predicate = comparison.predicate().swapped();
    let operands = [comparison.rhs().id(), comparison.lhs().id()];
    Rewrite::edit(move |b, op| {
        b.set_operands(op, &operands);
        CmpI::set_predicate(b, op, predicate);
        Ok(())
    })
}

/// Rewrites `(ext x) < (ext y)` to `x < y`, if the predicate is an equality or has the same sign as the extensions.
pub(super) fn compare_before_extension(comparison: CmpI<'_>) -> Option<Rewrite> {
    let (lhs, rhs) = matching_extensions(comparison.lhs(), comparison.rhs())?;
    let predicate = comparison.predicate();
    let is_equality = matches!(predicate, CmpIPredicate::Eq | CmpIPredicate::Ne);
    if is_equality || predicate.sign() == lhs.sign { set_operands([lhs.input, rhs.input]) } else { None }
}

/// Rewrites `!c ? x : y` to `c ? y : x`.
pub(super) fn select_on_negation(select: Select<'_>) -> Option<Rewrite> {
    let condition = complemented(select.condition())?;
    set_operands([condition, select.false_value(), select.true_value()])
}

/// Rewrites both `c ? (c ? x : y) : z` and `c ? x : (c ? y : z)` to `c ? x : z`.
pub(super) fn select_twice<'a>(select: Select<'a>) -> Option<Rewrite> {
    let condition = select.condition();
    let inner_select = |value: Value<'a>| producer::<Select>(value).filter(|inner| inner.condition() == condition);
    if let Some(inner) = inner_select(select.true_value()) {
        return set_operands([condition, inner.true_value(), select.false_value()]);
    }
    let inner = inner_select(select.false_value())?;
    set_operands([condition, select.true_value(), inner.false_value()])
}

/// Rewrites `c ? 1 : 0` to `extui c`, and `c ? 0 : 1` to `extui !c`. A result of type `i1` needs no extension.
pub(super) fn select_one_or_zero(select: Select<'_>) -> Option<Rewrite> {
    let if_true = Input::of(select.true_value());
    let if_false = Input::of(select.false_value());
    let is_negated = if if_true.is_one() && if_false.is_zero() {
        false
    } else if if_true.is_zero() && if_false.is_one() {
        true
    } else {
        return None;
    };
    // `extui` cannot give an `index`, nor turn a scalar condition into a vector.
    let ty = select.result().ty();
    let condition = select.condition();
    if !ty.element_or_self().is_signless_integer() || condition.ty() != bools_like(ty) {
        return None;
    }

    let all_true = splat_integer(condition.ty(), 1)?;
    let condition = condition.id();
    Rewrite::replace(move |b| {
        let mut bit = condition;
        if is_negated {
            let all_true = Constant::build(b, all_true);
            bit = XOrI::build(b, condition, all_true);
        }
        if width(ty) == 1 { bit } else { ExtUI::build(b, bit, ty) }
    })
}
