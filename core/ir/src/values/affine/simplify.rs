//! The simplification of each new affine expression.
//!
//! MLIR simplifies an expression as it is built, so `d0 + d0` is read and printed as `d0 * 2`. To print the same text,
//! this applies the same rewrites in the same order. They are local: the operands are already simplified, and a rule
//! only looks a few levels into them. The result is not a normal form, and equal functions may still have different
//! trees.
//!
//! The rules move constants to the right and outwards, where they meet and are folded. Each function returns `None` if
//! no rule applies. A rule builds its result with the operators of [`AffineExpr`], which simplify again. In the
//! comments, `c` and `k` are constants. Two constants whose sum or product does not fit 64 bits are left apart.

use super::AffineOperator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineExprKind};

/// A simpler form of `lhs operator rhs`, if there is one. A division by zero, or a remainder by less than 1, is left
/// alone.
pub(super) fn simplified(operator: AffineOperator, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match operator {
        Add => sum(lhs, rhs),
        Mul => product(lhs, rhs),
        Mod => remainder(lhs, rhs.as_constant().filter(|&modulus| modulus > 0)?),
        FloorDiv | CeilDiv => quotient(operator, lhs, rhs.as_constant().filter(|&divisor| divisor != 0)?),
    }
}

/// The largest number that is known to divide `lhs operator rhs`.
pub(super) fn known_divisor(operator: AffineOperator, lhs: &AffineExpr, rhs: &AffineExpr) -> i64 {
    match (operator, rhs.as_constant()) {
        (Mul, _) => lhs.divisor().checked_mul(rhs.divisor()).unwrap_or(1),
        (Add | Mod, _) => gcd(lhs.divisor().unsigned_abs(), rhs.divisor().unsigned_abs()) as i64,
        (_, Some(divisor)) if divides(divisor, lhs.divisor()) => (lhs.divisor() / divisor).wrapping_abs(),
        _ => 1,
    }
}

pub(super) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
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
        // Terms with dimensions come first, then those with only symbols, and then constants.
        (Some(_), None) => return Some(rhs.clone() + lhs),
        _ if lhs.is_symbolic() && !rhs.is_symbolic() => return Some(rhs.clone() + lhs),
        (None, Some(0)) => return Some(lhs.clone()),
        _ => {}
    }
    let offset = lhs.by_constant(Add);
    // (x + c) + k  =>  x + (c + k)
    if let Some(((base, first), second)) = offset.zip(rhs.as_constant()) {
        return Some(base.clone() + first.checked_add(second)?);
    }
    // x * c + x * k  =>  x * (c + k)
    let (left, left_factor) = scaled(lhs);
    let (right, right_factor) = scaled(rhs);
    if left == right {
        return Some(left.clone() * left_factor.checked_add(right_factor)?);
    }
    // (x + c) + y  =>  (x + y) + c
    if let Some((base, constant)) = offset {
        return Some(base.clone() + rhs + constant);
    }
    sum_as_remainder(lhs, rhs)
}

/// `x - (x floordiv q) * q` is `x mod q`.
fn sum_as_remainder(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let AffineExprKind::Binary(operator, term, factor) = rhs.kind() else { return None };
    // x + ((x floordiv q) * q) * -1, which is the form for a symbolic q.
    if let Some((quotient, modulus)) = term.operands(Mul).filter(|_| factor.as_constant() == Some(-1)) {
        let matches = quotient.operands(FloorDiv)? == (lhs, modulus);
        return matches.then(|| lhs.clone().apply(Mod, modulus));
    }
    // x + (x floordiv c) * -c, where the two constants have been folded.
    let (dividend, modulus) = term.operands(FloorDiv).filter(|_| operator == Mul)?;
    if modulus.as_constant().is_some_and(|modulus| modulus > 0) && dividend == lhs && *modulus == -factor.clone() {
        return Some(lhs.clone().apply(Mod, modulus));
    }
    // The x may also be the last term of a longer sum.
    let (earlier, last) = lhs.operands(Add)?;
    Some(earlier.clone() + sum(last, rhs)?)
}

fn product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    match (lhs.as_constant(), rhs.as_constant()) {
        (Some(left), Some(right)) => left.checked_mul(right).map(Into::into),
        // A product of two dimensions is not affine.
        _ if !lhs.is_symbolic() && !rhs.is_symbolic() => None,
        // The constant, or else the factor without dimensions, goes to the right.
        (left, _) if left.is_some() || !rhs.is_symbolic() => Some(rhs.clone() * lhs),
        (_, Some(1)) => Some(lhs.clone()),
        (_, Some(0)) => Some(rhs.clone()),
        // (x * c) * k  =>  x * (c * k)
        (_, Some(second)) => {
            lhs.by_constant(Mul).and_then(|(base, first)| Some(base.clone() * first.checked_mul(second)?))
        }
        // (x * c) * y  =>  (x * y) * c
        (_, None) => lhs.by_constant(Mul).map(|(base, factor)| base.clone() * rhs * factor),
    }
}

fn quotient(operator: AffineOperator, lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if let Some(dividend) = lhs.as_constant() {
        let truncated = dividend.checked_div(divisor)?;
        // Rust rounds toward zero. That is one too high for the floor of a negative quotient, and one too low for the
        // ceiling of a positive one.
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
    // (x * c) / k  =>  x * (c / k), if k divides c
    if let Some((base, factor)) = lhs.by_constant(Mul).filter(|&(_, factor)| divides(divisor, factor)) {
        return Some(base.clone() * (factor / divisor));
    }
    // (x + y) floordiv k  =>  x floordiv k + y floordiv k, if k divides x or y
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
    // (x + y) mod k  =>  y mod k, if k divides x, and likewise for y
    // (x mod c) mod k  =>  x mod k, if k divides c
    let rest = match lhs.operands(Add) {
        Some((left, right)) if divides(modulus, left.divisor()) => right,
        Some((left, right)) if divides(modulus, right.divisor()) => left,
        _ => lhs.by_constant(Mod).filter(|&(_, inner)| inner >= 1 && divides(modulus, inner))?.0,
    };
    Some(rest.clone().apply(Mod, modulus))
}
