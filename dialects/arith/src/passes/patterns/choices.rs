//! Rules for integer comparisons and `select`.

use isogloss_ir::Value;
use isogloss_passes::rewrite::Rewrite;

use super::set_operands;
use crate::attributes::CmpIPredicate;
use crate::evaluate::width;
use crate::ops::*;
use crate::passes::constants::splat_integer;
use crate::passes::matching::{Input, both_extended, complemented, producer};
use crate::types::bools_like;

/// !(x < y) = x >= y
pub(super) fn negate_comparison(not: XOrI<'_>) -> Option<Rewrite> {
    let test = producer::<CmpI>(not.lhs()).filter(|_| Input::of(not.rhs()).is_all_ones())?;
    let (predicate, x, y) = (test.predicate().negated(), test.lhs().id(), test.rhs().id());
    Rewrite::replace(move |b| CmpI::build(b, predicate, x, y))
}

/// 1 < x = x > 1
pub(super) fn put_constant_last(test: CmpI<'_>) -> Option<Rewrite> {
    if Input::of(test.lhs()).constant().is_none() || Input::of(test.rhs()).constant().is_some() {
        return None;
    }
    let (predicate, operands) = (test.predicate().swapped(), [test.rhs().id(), test.lhs().id()]);
    Rewrite::edit(move |b, op| {
        b.set_operands(op, &operands);
        CmpI::set_predicate(b, op, predicate);
        Ok(())
    })
}

/// (ext x) < (ext y) = x < y, if the order reads the top bit as the extensions do.
pub(super) fn compare_before_extension(test: CmpI<'_>) -> Option<Rewrite> {
    let (x, y, sign) = both_extended(test.lhs(), test.rhs())?;
    let is_equality = matches!(test.predicate(), CmpIPredicate::Eq | CmpIPredicate::Ne);
    if is_equality || test.predicate().sign() == sign { set_operands([x, y]) } else { None }
}

/// (!c ? x : y) = (c ? y : x)
pub(super) fn select_on_negation(select: Select<'_>) -> Option<Rewrite> {
    set_operands([complemented(select.condition())?, select.false_value(), select.true_value()])
}

/// (c ? (c ? x : y) : z) = (c ? x : z), and (c ? x : (c ? y : z)) = (c ? x : z)
pub(super) fn select_twice<'a>(select: Select<'a>) -> Option<Rewrite> {
    let (condition, x, z) = (select.condition(), select.true_value(), select.false_value());
    let again = |value: Value<'a>| producer::<Select>(value).filter(|inner| inner.condition() == condition);
    match again(x) {
        Some(inner) => set_operands([condition, inner.true_value(), z]),
        None => set_operands([condition, x, again(z)?.false_value()]),
    }
}

/// (c ? 1 : 0) = extui c, and (c ? 0 : 1) = extui !c. An `i1` needs no extension.
pub(super) fn select_one_or_zero(select: Select<'_>) -> Option<Rewrite> {
    let (x, y, ty) = (Input::of(select.true_value()), Input::of(select.false_value()), select.result().ty());
    let is_negated = x.is_zero() && y.is_one();
    if !(is_negated || x.is_one() && y.is_zero()) || !ty.element_or_self().is_signless_integer() {
        return None;
    }
    let condition = Some(select.condition()).filter(|condition| condition.ty() == bools_like(ty))?;
    let (condition, all_true) = (condition.id(), splat_integer(condition.ty(), 1)?);
    Rewrite::replace(move |b| {
        let all_true = is_negated.then(|| Constant::build(b, all_true));
        let bit = all_true.map_or(condition, |all_true| XOrI::build(b, condition, all_true));
        if width(ty) == 1 { bit } else { ExtUI::build(b, bit, ty) }
    })
}
