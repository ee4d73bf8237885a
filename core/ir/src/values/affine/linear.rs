//! Flattening: an affine expression as a number plus a weighted sum of terms.
//!
//! The local rules that run as an expression is built cannot see that `(d0 + d1) * 2 - d0 - d1 * 2` is `d0`. Flattening
//! multiplies everything out and collects like terms. A *term* is a variable, or a division, remainder or product that
//! is not linear, with flattened operands. Every step is an identity on the integers, for negative values too. If a
//! coefficient would not fit 64 bits, flattening gives up.
//!
//! Terms are found by a linear search, so the cost is quadratic in the size of the expression, which is limited.

use super::AffineOperator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::simplify::gcd;
use super::{AffineExpr, AffineOperator, Reduced};

/// The most leaves of an expression that is flattened.
const SIZE_LIMIT: usize = 2048;

/// An affine expression as a number plus a sum of distinct terms, each with a coefficient other than zero.
///
/// ```
/// use isogloss_ir::affine::AffineExpr;
///
/// let [d0, d1] = [0, 1].map(AffineExpr::dimension);
/// let flat = ((d0.clone() + &d1 + 1) * 3 - &d1).flatten().unwrap();
/// assert_eq!((flat.coefficient(&d0), flat.coefficient(&d1), flat.constant()), (3, 2, 3));
/// ```
#[derive(Clone, Debug, Default)]
pub struct LinearForm {
    terms: Vec<(AffineExpr, i64)>,
    constant: i64,
}

impl LinearForm {
    /// The number that is added to the terms.
    pub fn constant(&self) -> i64 {
        self.constant
    }

    /// The terms with their coefficients. A term is a variable, or a division, remainder or product that is not linear.
    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&AffineExpr, i64)> {
        self.terms.iter().map(|(term, coefficient)| (term, *coefficient))
    }

    /// The coefficient of `term`, which is 0 if it is not one of the terms.
    pub fn coefficient(&self, term: &AffineExpr) -> i64 {
        self.terms().find(|&(other, _)| other == term).map_or(0, |(_, coefficient)| coefficient)
    }

    /// The sum as an expression: the dimensions, the symbols, the other terms, and the number.
    pub fn to_expression(&self) -> AffineExpr {
        let mut terms: Vec<_> = self.terms().collect();
        terms.sort_by_key(|(term, _)| (term.as_variable().is_none(), term.as_variable()));
        let mut sum = AffineExpr::from(0);
        for (term, coefficient) in terms {
            sum = sum + term.clone() * coefficient;
        }
        sum + self.constant
    }

    fn number(constant: i64) -> Self {
        Self { terms: Vec::new(), constant }
    }

    fn term(term: AffineExpr) -> Self {
        match term.as_constant() {
            Some(value) => Self::number(value),
            None => Self { terms: vec![(term, 1)], constant: 0 },
        }
    }

    fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    fn size(&self) -> usize {
        self.terms().map(|(term, _)| term.size()).sum()
    }

    /// `self + other * factor`
    fn plus(mut self, other: &Self, factor: i64) -> Option<Self> {
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        for (term, coefficient) in other.terms() {
            let added = coefficient.checked_mul(factor)?;
            match self.terms.iter_mut().find(|(known, _)| known == term) {
                Some((_, total)) => *total = total.checked_add(added)?,
                None => self.terms.push((term.clone(), added)),
            }
        }
        self.terms.retain(|&(_, coefficient)| coefficient != 0);
        Some(self)
    }

    /// `self operator divisor` for a positive `divisor`, where the operator is a division or `mod`.
    fn divided(&self, operator: AffineOperator, divisor: i64) -> Option<Self> {
        // Split it into `whole * divisor + rest`. The whole part leaves a quotient, and does not affect a remainder.
        let (mut whole, mut rest) = (Self::default(), Self::default());
        for (term, coefficient) in self.terms() {
            if coefficient % divisor == 0 {
                whole.terms.push((term.clone(), coefficient / divisor));
            } else {
                rest.terms.push((term.clone(), coefficient));
            }
        }
        if self.constant % divisor == 0 {
            whole.constant = self.constant / divisor;
        } else {
            rest.constant = self.constant;
        }
        if operator == Mod {
            return Some(Self::term(rest.to_expression().modulo(divisor)));
        }
        // Cancel the factor that the rest shares with the divisor.
        let mut common = gcd(divisor.unsigned_abs(), rest.constant.unsigned_abs());
        for (_, coefficient) in rest.terms() {
            common = gcd(common, coefficient.unsigned_abs());
        }
        let common = i64::try_from(common).ok()?;
        rest.constant /= common;
        for (_, coefficient) in &mut rest.terms {
            *coefficient /= common;
        }
        whole.plus(&Self::term(rest.to_expression().apply(operator, divisor / common)), 1)
    }

    fn combine(self, operator: AffineOperator, rhs: &Self) -> Option<Self> {
        match (operator, self.as_constant(), rhs.as_constant()) {
            (Add, ..) => self.plus(rhs, 1),
            (Mul, _, Some(factor)) => Self::default().plus(&self, factor),
            (Mul, Some(factor), _) => Self::default().plus(rhs, factor),
            (Mod | FloorDiv | CeilDiv, _, Some(divisor @ 1..)) => self.divided(operator, divisor),
            _ => Some(Self::term(self.to_expression().apply(operator, rhs.to_expression()))),
        }
    }

    /// Writes a term `x mod c` as `x - (x floordiv c) * c` wherever that cancels against other terms.
    fn cancel_remainders(mut self) -> Self {
        let remainders: Vec<_> =
            self.terms().filter(|(term, _)| term.by_constant(Mod).is_some()).map(|(term, _)| term.clone()).collect();
        for remainder in remainders {
            if let Some(smaller) = self.expand_remainder(&remainder).filter(|expanded| expanded.size() < self.size()) {
                self = smaller;
            }
        }
        self
    }

    fn expand_remainder(&self, remainder: &AffineExpr) -> Option<Self> {
        let (dividend, modulus) = remainder.by_constant(Mod).filter(|&(_, modulus)| modulus > 0)?;
        let dividend = dividend.flatten()?;
        let quotient = dividend.divided(FloorDiv, modulus)?;
        let zero = dividend.plus(&quotient, -modulus)?.plus(&Self::term(remainder.clone()), -1)?;
        self.clone().plus(&zero, self.coefficient(remainder))
    }
}

impl AffineExpr {
    /// The expression multiplied out, with like terms collected.
    ///
    /// It is `None` if a coefficient does not fit 64 bits, or if the expression has more than 2,048 leaves.
    pub fn flatten(&self) -> Option<LinearForm> {
        if self.size() > SIZE_LIMIT {
            return None;
        }
        let flat = self.reduce(|node: Reduced<LinearForm>| match node {
            Reduced::Constant(value) => Ok(LinearForm::number(value)),
            Reduced::Variable(variable) => Ok(LinearForm::term(variable.into())),
            Reduced::Binary(operator, lhs, rhs) => lhs.combine(operator, &rhs).ok_or(()),
        });
        flat.ok()
    }

    /// An expression that has the same value wherever this one has a value, and that [`flatten`](Self::flatten) cannot
    /// improve. Where flattening gives up, it is the expression itself.
    #[must_use]
    pub fn simplify(&self) -> Self {
        /// A round can expose more to the next, since the local rules run as its result is built.
        const ROUNDS: usize = 8;
        let mut current = self.clone();
        for _ in 0..ROUNDS {
            if current.size() == 1 {
                break;
            }
            match current.flatten().map(|flat| flat.cancel_remainders().to_expression()) {
                Some(next) if next != current => current = next,
                _ => break,
            }
        }
        current
    }
}
