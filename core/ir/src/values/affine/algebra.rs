//! Walking, evaluating and substituting in an affine expression.
//!
//! An expression may be thousands of levels deep, so nothing here recurses.

use std::fmt;

use smallvec::SmallVec;

use super::{AffineExpr, AffineExprKind, AffineOperator};

/// A dimension or symbol, by its position. Dimensions sort before symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Variable {
    /// `d0`, `d1`, ...
    Dimension(usize),
    /// `s0`, `s1`, ...
    Symbol(usize),
}

impl Variable {
    /// Its position in a list that has `dimensions` dimensions and then the symbols, as the operands of a map do.
    pub fn input_position(self, dimensions: usize) -> usize {
        match self {
            Self::Dimension(position) => position,
            Self::Symbol(position) => dimensions + position,
        }
    }
}

impl From<Variable> for AffineExpr {
    fn from(variable: Variable) -> Self {
        match variable {
            Variable::Dimension(position) => Self::dimension(position),
            Variable::Symbol(position) => Self::symbol(position),
        }
    }
}

/// A node of an expression whose operands [`AffineExpr::reduce`] has already turned into values of type `T`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduced<T> {
    /// A number.
    Constant(i64),
    /// A dimension or symbol.
    Variable(Variable),
    /// An operator, and what its two operands became.
    Binary(AffineOperator, T, T),
}

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EvaluationError {
    /// No value was given for this variable.
    Unknown(Variable),
    /// The right side of a `floordiv` or `ceildiv` is zero.
    DivisionByZero,
    /// The right side of a `mod` is less than 1.
    ModulusNotPositive,
    /// The value does not fit 64 bits.
    Overflow,
}

impl fmt::Display for EvaluationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown(variable) => write!(f, "'{}' has no value", AffineExpr::from(*variable)),
            Self::DivisionByZero => f.write_str("a divisor is zero"),
            Self::ModulusNotPositive => f.write_str("a modulus is not positive"),
            Self::Overflow => f.write_str("a value does not fit 64 bits"),
        }
    }
}

impl std::error::Error for EvaluationError {}

impl AffineOperator {
    fn evaluate(self, lhs: i128, rhs: i128) -> Result<i128, EvaluationError> {
        let floor = |lhs: i128| {
            let truncated = lhs.checked_div(rhs)?;
            Some(truncated - i128::from(lhs % rhs != 0 && (lhs < 0) != (rhs < 0)))
        };
        let value = match self {
            Self::Add => lhs.checked_add(rhs),
            Self::Mul => lhs.checked_mul(rhs),
            Self::Mod if rhs < 1 => return Err(EvaluationError::ModulusNotPositive),
            Self::Mod => Some(lhs.rem_euclid(rhs)),
            _ if rhs == 0 => return Err(EvaluationError::DivisionByZero),
            Self::FloorDiv => floor(lhs),
            Self::CeilDiv => lhs.checked_neg().and_then(floor).and_then(i128::checked_neg),
        };
        value.ok_or(EvaluationError::Overflow)
    }
}

impl AffineExpr {
    /// `self floordiv rhs`: the quotient, rounded down.
    #[must_use]
    pub fn floor_div(self, rhs: impl Into<Self>) -> Self {
        self.apply(AffineOperator::FloorDiv, rhs)
    }

    /// `self ceildiv rhs`: the quotient, rounded up.
    #[must_use]
    pub fn ceil_div(self, rhs: impl Into<Self>) -> Self {
        self.apply(AffineOperator::CeilDiv, rhs)
    }

    /// `self mod rhs`, which is never negative.
    #[must_use]
    pub fn modulo(self, rhs: impl Into<Self>) -> Self {
        self.apply(AffineOperator::Mod, rhs)
    }

    /// The variable, if it is a lone dimension or symbol.
    pub fn as_variable(&self) -> Option<Variable> {
        match self.kind() {
            AffineExprKind::Dimension(position) => Some(Variable::Dimension(position)),
            AffineExprKind::Symbol(position) => Some(Variable::Symbol(position)),
            _ => None,
        }
    }

    /// The position, if it is a lone dimension.
    pub fn as_dimension(&self) -> Option<usize> {
        if let AffineExprKind::Dimension(position) = self.kind() { Some(position) } else { None }
    }

    /// The position, if it is a lone symbol.
    pub fn as_symbol(&self) -> Option<usize> {
        if let AffineExprKind::Symbol(position) = self.kind() { Some(position) } else { None }
    }

    /// The expression and all its parts, each before its operands.
    pub fn walk(&self) -> impl Iterator<Item = &Self> {
        let mut pending: SmallVec<[&Self; 8]> = smallvec::smallvec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            if let AffineExprKind::Binary(_, lhs, rhs) = next.kind() {
                pending.extend([rhs, lhs]);
            }
            Some(next)
        })
    }

    /// Each use of a dimension or symbol, from left to right.
    pub fn variables(&self) -> impl Iterator<Item = Variable> {
        self.walk().filter_map(Self::as_variable)
    }

    /// Whether the dimension at `position` occurs in it.
    pub fn uses_dimension(&self, position: usize) -> bool {
        position < self.arity().dimensions && self.variables().any(|used| used == Variable::Dimension(position))
    }

    /// Whether the symbol at `position` occurs in it.
    pub fn uses_symbol(&self, position: usize) -> bool {
        position < self.arity().symbols && self.variables().any(|used| used == Variable::Symbol(position))
    }

    /// Whether it multiplies and divides by numbers only. An expression that does so by symbols is *semi-affine*.
    pub fn is_pure_affine(&self) -> bool {
        self.walk().all(|part| match part.kind() {
            AffineExprKind::Binary(operator, _, rhs) => operator == AffineOperator::Add || rhs.as_constant().is_some(),
            _ => true,
        })
    }

    /// Whether its form shows that `factor` divides each of its values.
    pub fn is_multiple_of(&self, factor: i64) -> bool {
        self.divisor().checked_rem(factor) == Some(0)
    }

    /// Computes a value for each node from those of its operands, left before right, and returns that of the root.
    ///
    /// # Errors
    /// The first error of `combine`.
    pub fn reduce<T, E>(&self, mut combine: impl FnMut(Reduced<T>) -> Result<T, E>) -> Result<T, E> {
        /// An operator whose operands are being reduced.
        enum Waiting<'a, T> {
            ForLeft(AffineOperator, &'a AffineExpr),
            ForRight(AffineOperator, T),
        }
        let mut waiting: SmallVec<[Waiting<'_, T>; 8]> = SmallVec::new();
        let mut next = self;
        loop {
            let mut value = combine(match next.kind() {
                AffineExprKind::Constant(value) => Reduced::Constant(value),
                AffineExprKind::Dimension(position) => Reduced::Variable(Variable::Dimension(position)),
                AffineExprKind::Symbol(position) => Reduced::Variable(Variable::Symbol(position)),
                AffineExprKind::Binary(operator, lhs, rhs) => {
                    waiting.push(Waiting::ForLeft(operator, rhs));
                    next = lhs;
                    continue;
                }
            })?;
            loop {
                match waiting.pop() {
                    None => return Ok(value),
                    Some(Waiting::ForRight(operator, lhs)) => value = combine(Reduced::Binary(operator, lhs, value))?,
                    Some(Waiting::ForLeft(operator, rhs)) => {
                        waiting.push(Waiting::ForRight(operator, value));
                        next = rhs;
                        break;
                    }
                }
            }
        }
    }

    /// Its value for these dimensions and symbols. The arithmetic is exact, and does not wrap.
    ///
    /// ```
    /// use isogloss_ir::affine::AffineExpr;
    ///
    /// let tile = (AffineExpr::dimension(0) + AffineExpr::symbol(0)).floor_div(4);
    /// assert_eq!(tile.evaluate(&[-3], &[2]), Ok(-1));
    /// ```
    ///
    /// # Errors
    /// If a list is too short, a division is undefined, or the value does not fit an `i64`.
    pub fn evaluate(&self, dimensions: &[i64], symbols: &[i64]) -> Result<i64, EvaluationError> {
        // Simplification regroups sums, so a partial sum may pass 64 bits although the written one did not.
        let wide = self.reduce(|node| match node {
            Reduced::Constant(value) => Ok(i128::from(value)),
            Reduced::Variable(variable) => {
                let value = match variable {
                    Variable::Dimension(position) => dimensions.get(position),
                    Variable::Symbol(position) => symbols.get(position),
                };
                value.map(|&value| i128::from(value)).ok_or(EvaluationError::Unknown(variable))
            }
            Reduced::Binary(operator, lhs, rhs) => operator.evaluate(lhs, rhs),
        })?;
        i64::try_from(wide).map_err(|_| EvaluationError::Overflow)
    }

    /// The expression with what `replacement` gives in the place of each variable.
    #[must_use]
    pub fn substitute_with(&self, mut replacement: impl FnMut(Variable) -> Self) -> Self {
        let Ok(substituted) = self.reduce::<Self, std::convert::Infallible>(|node| {
            Ok(match node {
                Reduced::Constant(value) => value.into(),
                Reduced::Variable(variable) => replacement(variable),
                Reduced::Binary(operator, lhs, rhs) => lhs.apply(operator, rhs),
            })
        });
        substituted
    }

    /// The expression with these in the place of its dimensions and symbols. A variable beyond its list stays.
    #[must_use]
    pub fn substitute(&self, dimensions: &[Self], symbols: &[Self]) -> Self {
        self.substitute_with(|variable| {
            let replacement = match variable {
                Variable::Dimension(position) => dimensions.get(position),
                Variable::Symbol(position) => symbols.get(position),
            };
            replacement.cloned().unwrap_or_else(|| variable.into())
        })
    }

    /// The expression with the position of each dimension raised by `dimensions`, and of each symbol by `symbols`.
    #[must_use]
    pub fn shifted(&self, dimensions: usize, symbols: usize) -> Self {
        self.substitute_with(|variable| match variable {
            Variable::Dimension(position) => Self::dimension(position + dimensions),
            Variable::Symbol(position) => Self::symbol(position + symbols),
        })
    }
}
