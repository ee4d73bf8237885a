//! The tree of an affine expression.

use std::ops;
use std::sync::Arc;

use super::simplify::simplified;

/// An operator of an affine expression. Subtraction is the addition of a product with -1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AffineOperator {
    /// `+`
    Add,
    /// `*`
    Mul,
    /// `mod`
    Mod,
    /// `floordiv`
    FloorDiv,
    /// `ceildiv`
    CeilDiv,
}

/// An expression over dimensions and symbols. It is simplified as it is built, by the rules that MLIR applies.
///
/// ```
/// use isogloss_ir::affine::AffineExpr;
///
/// let d0 = AffineExpr::dimension(0);
/// assert_eq!((AffineExpr::from(4) + d0.clone() + d0).to_string(), "d0 * 2 + 4");
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AffineExpr(Node);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    Constant(i64),
    Dimension(usize),
    Symbol(usize),
    Binary(Arc<Binary>),
}

/// An operator and its operands. The other fields are facts about the whole tree, so that no query has to walk it.
#[derive(PartialEq, Eq, Hash)]
struct Binary {
    // The derived comparison takes the fields in order, so these come first: unequal trees then mostly differ at the
    // root.
    /// The number of leaves.
    size: usize,
    depth: usize,
    arity: Arity,
    /// The largest number that is known to divide its value.
    divisor: i64,
    operator: AffineOperator,
    lhs: AffineExpr,
    rhs: AffineExpr,
}

/// How many dimensions and symbols must be declared for an expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Arity {
    pub(super) dimensions: usize,
    pub(super) symbols: usize,
}

/// The root of an [`AffineExpr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AffineExprKind<'a> {
    /// A number.
    Constant(i64),
    /// The dimension at this position.
    Dimension(usize),
    /// The symbol at this position.
    Symbol(usize),
    /// An operator and its two operands.
    Binary(AffineOperator, &'a AffineExpr, &'a AffineExpr),
}

impl AffineExpr {
    /// The dimension at `position`.
    pub fn dimension(position: usize) -> Self {
        Self(Node::Dimension(position))
    }

    /// The symbol at `position`.
    pub fn symbol(position: usize) -> Self {
        Self(Node::Symbol(position))
    }

    /// `self operator rhs`, simplified.
    #[must_use]
    pub fn apply(self, operator: AffineOperator, rhs: impl Into<Self>) -> Self {
        let (mut lhs, mut rhs) = (self, rhs.into());
        if let Some(simpler) = simplified(operator, &lhs, &rhs) {
            return simpler;
        }
        // Two lone variables are put in a canonical order, so that `d1 + d0` equals `d0 + d1`.
        if matches!(operator, AffineOperator::Add | AffineOperator::Mul)
            && lhs.variable_rank().zip(rhs.variable_rank()).is_some_and(|(left, right)| left > right)
        {
            std::mem::swap(&mut lhs, &mut rhs);
        }
        let (left, right) = (lhs.arity(), rhs.arity());
        Self(Node::Binary(Arc::new(Binary {
            size: lhs.size().saturating_add(rhs.size()),
            depth: lhs.depth().max(rhs.depth()) + 1,
            arity: Arity {
                dimensions: left.dimensions.max(right.dimensions),
                symbols: left.symbols.max(right.symbols),
            },
            divisor: super::simplify::known_divisor(operator, &lhs, &rhs),
            operator,
            lhs,
            rhs,
        })))
    }

    /// The root.
    pub fn kind(&self) -> AffineExprKind<'_> {
        match &self.0 {
            &Node::Constant(value) => AffineExprKind::Constant(value),
            &Node::Dimension(position) => AffineExprKind::Dimension(position),
            &Node::Symbol(position) => AffineExprKind::Symbol(position),
            Node::Binary(binary) => AffineExprKind::Binary(binary.operator, &binary.lhs, &binary.rhs),
        }
    }

    /// The value, if it is a number.
    pub fn as_constant(&self) -> Option<i64> {
        if let Node::Constant(value) = self.0 { Some(value) } else { None }
    }

    /// Whether it uses no dimension.
    pub fn is_symbolic(&self) -> bool {
        self.arity().dimensions == 0
    }

    /// The operands, if the root is `operator`.
    pub(super) fn operands(&self, operator: AffineOperator) -> Option<(&Self, &Self)> {
        match self.kind() {
            AffineExprKind::Binary(found, lhs, rhs) if found == operator => Some((lhs, rhs)),
            _ => None,
        }
    }

    /// The operands, if the root is `operator` with a number on its right.
    pub(super) fn by_constant(&self, operator: AffineOperator) -> Option<(&Self, i64)> {
        self.operands(operator).and_then(|(lhs, rhs)| Some((lhs, rhs.as_constant()?)))
    }

    /// Where a lone variable sorts among commuting operands: dimensions first, then by position.
    fn variable_rank(&self) -> Option<(bool, usize)> {
        match self.0 {
            Node::Dimension(position) => Some((false, position)),
            Node::Symbol(position) => Some((true, position)),
            _ => None,
        }
    }

    pub(super) fn arity(&self) -> Arity {
        match &self.0 {
            Node::Constant(_) => Arity { dimensions: 0, symbols: 0 },
            Node::Dimension(position) => Arity { dimensions: position + 1, symbols: 0 },
            Node::Symbol(position) => Arity { dimensions: 0, symbols: position + 1 },
            Node::Binary(binary) => binary.arity,
        }
    }

    /// The largest number known to divide it.
    pub(super) fn divisor(&self) -> i64 {
        match &self.0 {
            Node::Constant(value) => value.wrapping_abs(),
            Node::Binary(binary) => binary.divisor,
            _ => 1,
        }
    }

    /// The number of operators on the longest path from the root to a leaf.
    pub fn depth(&self) -> usize {
        if let Node::Binary(binary) = &self.0 { binary.depth } else { 0 }
    }

    /// The number of leaves. Parts can be shared, so this may be far more than the memory that it takes.
    pub fn size(&self) -> usize {
        if let Node::Binary(binary) = &self.0 { binary.size } else { 1 }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> Self {
        Self(Node::Constant(value))
    }
}

impl From<&AffineExpr> for AffineExpr {
    fn from(expression: &AffineExpr) -> Self {
        expression.clone()
    }
}

impl<R: Into<AffineExpr>> ops::Add<R> for AffineExpr {
    type Output = Self;

    fn add(self, rhs: R) -> Self {
        self.apply(AffineOperator::Add, rhs)
    }
}

impl<R: Into<AffineExpr>> ops::Mul<R> for AffineExpr {
    type Output = Self;

    fn mul(self, rhs: R) -> Self {
        self.apply(AffineOperator::Mul, rhs)
    }
}

impl<R: Into<AffineExpr>> ops::Sub<R> for AffineExpr {
    type Output = Self;

    fn sub(self, rhs: R) -> Self {
        self.apply(AffineOperator::Add, -rhs.into())
    }
}

impl ops::Neg for AffineExpr {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(AffineOperator::Mul, -1)
    }
}
