//! Affine expressions, and the maps and sets made of them.

mod algebra;
mod expr;
mod linear;
mod map;
mod print;
mod simplify;

pub use algebra::{EvaluationError, Reduced, Variable};
pub use expr::{AffineExpr, AffineExprKind, AffineOperator};
pub use linear::LinearForm;

use crate::Printer;
use crate::values::{AttrDef, Invalid, Payload};

/// The dimensions and symbols that the expressions of a map or set range over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Space {
    dimensions: usize,
    symbols: usize,
}

impl Space {
    fn print(self, p: &mut Printer<'_>) {
        p.text("(").list_with(0..self.dimensions, |p, position| p.text("d").print(position)).text(")");
        if self.symbols > 0 {
            p.text("[").list_with(0..self.symbols, |p, position| p.text("s").print(position)).text("]");
        }
    }

    fn verify<'a>(self, expressions: impl Iterator<Item = &'a AffineExpr>) -> Result<(), Invalid> {
        for expression in expressions {
            let used = expression.arity();
            let is_declared = used.dimensions <= self.dimensions && used.symbols <= self.symbols;
            Invalid::unless(is_declared, || format!("'{expression}' uses a dimension or symbol that is not declared"))?;
            Invalid::unless(expression.depth() <= crate::support::NESTING_LIMIT, || Invalid::TooDeep)?;
        }
        Ok(())
    }

    fn text_size<'a>(self, expressions: impl Iterator<Item = &'a AffineExpr>) -> usize {
        4 * (self.dimensions + self.symbols + expressions.map(AffineExpr::size).sum::<usize>())
    }
}

/// `affine_map<(d0, d1)[s0] -> (d0 + s0, d1)>`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    space: Space,
    results: Box<[AffineExpr]>,
}

impl AffineMap {
    /// The map from so many dimensions and symbols to `results`.
    pub fn new(dimensions: usize, symbols: usize, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self { space: Space { dimensions, symbols }, results: results.into_iter().collect() }
    }

    /// The number of dimensions.
    pub fn dimension_count(&self) -> usize {
        self.space.dimensions
    }

    /// The number of symbols.
    pub fn symbol_count(&self) -> usize {
        self.space.symbols
    }

    /// The results.
    pub fn results(&self) -> impl ExactSizeIterator<Item = &AffineExpr> {
        self.results.iter()
    }

    /// Whether the results are the dimensions, in order.
    pub fn is_identity(&self) -> bool {
        self.results().map(AffineExpr::as_dimension).eq((0..self.space.dimensions).map(Some))
    }
}

impl Payload for AffineMap {
    fn print(&self, p: &mut Printer<'_>) {
        self.space.print(p.text("affine_map<"));
        p.text(" -> (").list(self.results()).text(")>");
    }

    fn verify(&self) -> Result<(), Invalid> {
        self.space.verify(self.results())
    }

    fn alias(&self) -> Option<&str> {
        Some("map")
    }

    fn text_size(&self) -> usize {
        self.space.text_size(self.results())
    }
}

impl AttrDef for AffineMap {}

/// A condition on the points of an [`IntegerSet`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constraint {
    /// `expression == 0`
    Zero(AffineExpr),
    /// `expression >= 0`
    NonNegative(AffineExpr),
}

impl Constraint {
    /// What is compared with zero.
    pub fn expression(&self) -> &AffineExpr {
        let (Self::Zero(expression) | Self::NonNegative(expression)) = self;
        expression
    }

    /// Whether it holds where its expression has this `value`.
    pub fn holds_for(&self, value: i64) -> bool {
        match self {
            Self::Zero(_) => value == 0,
            Self::NonNegative(_) => value >= 0,
        }
    }
}

/// `affine_set<(d0)[s0] : (d0 >= 0, s0 - d0 == 0)>`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    space: Space,
    constraints: Box<[Constraint]>,
}

impl IntegerSet {
    /// The points that meet all `constraints`. No constraint is the same as `0 == 0`.
    pub fn new(dimensions: usize, symbols: usize, constraints: impl IntoIterator<Item = Constraint>) -> Self {
        let mut constraints: Vec<_> = constraints.into_iter().collect();
        if constraints.is_empty() {
            constraints.push(Constraint::Zero(0.into()));
        }
        Self { space: Space { dimensions, symbols }, constraints: constraints.into() }
    }

    /// The number of dimensions.
    pub fn dimension_count(&self) -> usize {
        self.space.dimensions
    }

    /// The number of symbols.
    pub fn symbol_count(&self) -> usize {
        self.space.symbols
    }

    /// The constraints.
    pub fn constraints(&self) -> impl ExactSizeIterator<Item = &Constraint> {
        self.constraints.iter()
    }

    /// The number of dimensions and symbols together.
    pub fn input_count(&self) -> usize {
        self.space.dimensions + self.space.symbols
    }

    /// The map from the inputs of the set to the expression of each constraint.
    pub fn expressions(&self) -> AffineMap {
        AffineMap { space: self.space, results: self.constraints().map(Constraint::expression).cloned().collect() }
    }

    /// The set that has the inputs of `map`, and whose constraints compare its results as this set's do.
    #[must_use]
    pub fn with_expressions(&self, map: &AffineMap) -> Self {
        let constraints = self.constraints().zip(map.results()).map(|(old, expression)| match old {
            Constraint::Zero(_) => Constraint::Zero(expression.clone()),
            Constraint::NonNegative(_) => Constraint::NonNegative(expression.clone()),
        });
        Self::new(map.dimension_count(), map.symbol_count(), constraints)
    }

    /// Whether the point `inputs`, which has the dimensions and then the symbols, meets all constraints.
    ///
    /// # Errors
    /// As for [`AffineExpr::evaluate`].
    pub fn contains(&self, inputs: &[i64]) -> Result<bool, EvaluationError> {
        let (dimensions, symbols) = inputs.split_at(self.space.dimensions.min(inputs.len()));
        let mut meets_all = true;
        for constraint in self.constraints() {
            meets_all &= constraint.holds_for(constraint.expression().evaluate(dimensions, symbols)?);
        }
        Ok(meets_all)
    }
}

impl Payload for IntegerSet {
    fn print(&self, p: &mut Printer<'_>) {
        self.space.print(p.text("affine_set<"));
        p.text(" : (");
        p.list_with(self.constraints(), |p, constraint| match constraint {
            Constraint::Zero(expression) => p.print(expression).text(" == 0"),
            Constraint::NonNegative(expression) => p.print(expression).text(" >= 0"),
        });
        p.text(")>");
    }

    fn verify(&self) -> Result<(), Invalid> {
        self.space.verify(self.constraints().map(Constraint::expression))
    }

    fn alias(&self) -> Option<&str> {
        Some("set")
    }

    fn text_size(&self) -> usize {
        self.space.text_size(self.constraints().map(Constraint::expression))
    }
}

impl AttrDef for IntegerSet {}
