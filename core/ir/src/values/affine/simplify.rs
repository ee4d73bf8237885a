//! The local rewrites that MLIR applies to each new affine expression. Equal text needs the same ones, in the same order.

use super::AffineOperator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineExprKind};

pub(super) fn simplified(operator: AffineOperator, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match operator {
        Add => sum(lhs, rhs),
        Mul => product(lhs, rhs),
        Mod => remainder(lhs, rhs.as_constant().filter(|&modulus| modulus > 0)?),
        FloorDiv | CeilDiv => quotient(operator, lhs, rhs.as_constant().filter(|&divisor| divisor != 0)?),
    }
}

pub(super) fn known_divisor(operator: AffineOperator, lhs: &AffineExpr, rhs: &AffineExpr) -> i64 {
    match (operator, rhs.as_constant()) {
        (Mul, _) => lhs.divisor().wrapping_mul(rhs.divisor()),
        (Add | Mod, _) => {
            let (mut a, mut b) = (lhs.divisor().unsigned_abs(), rhs.divisor().unsigned_abs());
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a as i64
        }
        (_, Some(divisor)) if divides(divisor, lhs.divisor()) => (lhs.divisor() / divisor).wrapping_abs(),
        _ => 1,
    }
}

fn divides(divisor: i64, value: i64) -> bool {
    value.checked_rem(divisor) == Some(0)
}

/// The expression as a term and its constant factor.
fn scaled(expression: &AffineExpr) -> (&AffineExpr, i64) {
    expression.by_constant(Mul).unwrap_or((expression, 1))
}

fn sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.as_constant(), rhs.as_constant()) {
        (Some(left), Some(right)) => return left.checked_add(right).map(Into::into),
        (Some(_), None) => return Some(rhs.clone() + lhs),
        _ if lhs.is_symbolic() && !rhs.is_symbolic() => return Some(rhs.clone() + lhs),
        (None, Some(0)) => return Some(lhs.clone()),
        _ => {}
    }
    let offset = lhs.by_constant(Add);
    if let Some(((base, first), second)) = offset.zip(rhs.as_constant()) {
        return Some(base.clone() + first.wrapping_add(second));
    }
    let ((left, left_factor), (right, right_factor)) = (scaled(lhs), scaled(rhs));
    if left == right {
        return Some(left.clone() * left_factor.wrapping_add(right_factor));
    }
    if let Some((base, constant)) = offset {
        return Some(base.clone() + rhs + constant);
    }
    sum_as_remainder(lhs, rhs)
}

/// `x - (x floordiv q) * q` is `x mod q`.
fn sum_as_remainder(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let AffineExprKind::Binary(operator, term, factor) = rhs.kind() else { return None };
    if let Some((quotient, modulus)) = term.operands(Mul).filter(|_| factor.as_constant() == Some(-1)) {
        let matches = quotient.operands(FloorDiv)? == (lhs, modulus);
        return matches.then(|| lhs.clone().apply(Mod, modulus));
    }
    let (dividend, modulus) = term.operands(FloorDiv).filter(|_| operator == Mul)?;
    if modulus.as_constant().is_some_and(|modulus| modulus > 0) && dividend == lhs && *modulus == -factor.clone() {
        return Some(lhs.clone().apply(Mod, modulus));
    }
    let (earlier, last) = lhs.operands(Add)?;
    Some(earlier.clone() + sum(last, rhs)?)
}

fn product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.as_constant(), rhs.as_constant()) {
        (Some(left), Some(right)) => left.checked_mul(right).map(Into::into),
        _ if !lhs.is_symbolic() && !rhs.is_symbolic() => None,
        (left, _) if left.is_some() || !rhs.is_symbolic() => Some(rhs.clone() * lhs),
        (_, Some(1)) => Some(lhs.clone()),
        (_, Some(0)) => Some(rhs.clone()),
        (_, Some(second)) => lhs.by_constant(Mul).map(|(base, first)| base.clone() * first.wrapping_mul(second)),
        (_, None) => lhs.by_constant(Mul).map(|(base, factor)| base.clone() * rhs * factor),
    }
}

fn quotient(operator: AffineOperator, lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if let Some(dividend) = lhs.as_constant() {
        let truncated = dividend.checked_div(divisor)?;
        let step = match (operator, (dividend < 0) == (divisor < 0)) {
            _ if divides(divisor, dividend) => 0,
            (FloorDiv, false) => -1,
            (CeilDiv, true) => 1,
            _ => 0,
        };
        return Some((truncated + step).into());
    }
    if divisor == 1 {
        return Some(lhs.clone());
    }
    if let Some((base, factor)) = lhs.by_constant(Mul).filter(|&(_, factor)| divides(divisor, factor)) {
        return Some(base.clone() * (factor / divisor));
    }
    let (left, right) = lhs.operands(Add).filter(|_| operator == FloorDiv)?;
    let splits = divides(divisor, left.divisor()) || divides(divisor, right.divisor());
    splits.then(|| left.clone().apply(FloorDiv, divisor) + right.clone().apply(FloorDiv, divisor))
}

fn remainder(lhs: &AffineExpr, modulus: i64) -> Option<AffineExpr> {
    if let Some(value) = lhs.as_constant() {
        return Some(value.rem_euclid(modulus).into());
    }
    if divides(modulus, lhs.divisor()) {
        return Some(0.into());
    }
    let rest = match lhs.operands(Add) {
        Some((left, right)) if divides(modulus, left.divisor()) => right,
        Some((left, right)) if divides(modulus, right.divisor()) => left,
        _ => lhs.by_constant(Mod).filter(|&(_, inner)| inner >= 1 && divides(modulus, inner))?.0,
    };
    Some(rest.clone().apply(Mod, modulus))
}
