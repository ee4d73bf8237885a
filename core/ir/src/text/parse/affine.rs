//! Affine maps and integer sets.
//!
//! An expression is a sum of products of factors, with one rule for each level. It is simplified as it is built.

use rustc_hash::FxHashMap;

use super::{Parsed, Parser};
use crate::support::NESTING_LIMIT;
use crate::values::Invalid;
use crate::values::affine::{AffineExpr, AffineMap, AffineOperator, Constraint, IntegerSet};

/// The dimensions and symbols of one map or set.
#[derive(Default)]
struct Variables<'s> {
    by_name: FxHashMap<&'s str, AffineExpr>,
    dimensions: usize,
    symbols: usize,
}

impl<'s> Variables<'s> {
    /// Reads the name of one of them.
    fn read(&self, p: &mut Parser<'s>) -> Parsed<AffineExpr> {
        let start = p.offset;
        let name = p.identifier().map_err(|_| p.expected("an affine expression"))?;
        let variable = self.by_name.get(name).cloned();
        variable.ok_or_else(|| p.error_at(start, format_args!("`{name}` is not a dimension or symbol")))
    }
}

/// Reads a dimension or symbol.
type ReadVariable<'r, 's> = &'r mut (dyn FnMut(&mut Parser<'s>) -> Parsed<AffineExpr> + Send);

const FACTOR_OPERATORS: [(&str, AffineOperator); 4] = [
    ("*", AffineOperator::Mul),
    ("floordiv", AffineOperator::FloorDiv),
    ("ceildiv", AffineOperator::CeilDiv),
    ("mod", AffineOperator::Mod),
];

impl<'s> Parser<'s> {
    /// Reads an affine expression. Wherever a factor is no number and starts with neither `(` nor `-`, it calls
    /// `variable`, which reads a dimension or symbol in the caller's own notation, such as `%i`.
    pub fn affine_expression(
        &mut self,
        mut variable: impl FnMut(&mut Self) -> Parsed<AffineExpr> + Send,
    ) -> Parsed<AffineExpr> {
        self.affine_sum(&mut variable)
    }

    pub(super) fn affine_map(&mut self) -> Parsed<AffineMap> {
        self.expect("affine_map")?;
        self.enclosed("<", ">", Self::bare_affine_map)
    }

    /// Reads what stands between the angle brackets of an `affine_map`: `(d0) -> (d0 + 1)`.
    pub fn bare_affine_map(&mut self) -> Parsed<AffineMap> {
        let variables = self.affine_variables()?;
        self.expect("->")?;
        let results: Vec<_> = self.delimited("(", ")", |p| p.affine_expression(|p| variables.read(p)))?;
        Ok(AffineMap::new(variables.dimensions, variables.symbols, results))
    }

    pub(super) fn integer_set(&mut self) -> Parsed<IntegerSet> {
        self.expect("affine_set")?;
        self.enclosed("<", ">", |p| {
            let variables = p.affine_variables()?;
            p.expect(":")?;
            let constraints: Vec<_> = p.delimited("(", ")", |p| p.affine_constraint(&variables))?;
            Ok(IntegerSet::new(variables.dimensions, variables.symbols, constraints))
        })
    }

    /// Reads `(d0, d1)[s0]`. The names are free, and only their positions are kept.
    fn affine_variables(&mut self) -> Parsed<Variables<'s>> {
        let mut by_name = FxHashMap::default();
        let mut declare = |p: &mut Self, count: &mut usize, variable: fn(usize) -> AffineExpr| {
            let (start, name) = (p.offset, p.identifier()?);
            *count += 1;
            match by_name.insert(name, variable(*count - 1)) {
                Some(_) => Err(p.error_at(start, format_args!("`{name}` is declared twice"))),
                None => Ok(()),
            }
        };
        let (mut dimensions, mut symbols) = (0, 0);
        self.delimited::<(), ()>("(", ")", |p| declare(p, &mut dimensions, AffineExpr::dimension))?;
        if self.is_at("[") {
            self.delimited::<(), ()>("[", "]", |p| declare(p, &mut symbols, AffineExpr::symbol))?;
        }
        Ok(Variables { by_name, dimensions, symbols })
    }

    /// Reads `lhs >= rhs`, `lhs <= rhs` or `lhs == rhs`, and turns it into a comparison with zero.
    fn affine_constraint(&mut self, variables: &Variables<'s>) -> Parsed<Constraint> {
        let lhs = self.affine_expression(|p| variables.read(p))?;
        let relation = self.peek();
        // MLIR reads the operator as two tokens, so there may be a space between them.
        if !(self.eat(">") || self.eat("<") || self.eat("=")) || !self.eat("=") {
            return Err(self.expected("'>=', '<=' or '=='"));
        }
        let rhs = self.affine_expression(|p| variables.read(p))?;
        Ok(match relation {
            b'>' => Constraint::NonNegative(lhs - rhs),
            b'<' => Constraint::NonNegative(rhs - lhs),
            _ => Constraint::Zero(lhs - rhs),
        })
    }

    fn affine_sum(&mut self, variables: ReadVariable<'_, 's>) -> Parsed<AffineExpr> {
        let mut sum = self.affine_product(variables)?;
        loop {
            sum = if self.eat("+") {
                sum + self.affine_product(variables)?
            } else if self.eat("-") {
                sum - self.affine_product(variables)?
            } else {
                return Ok(sum);
            };
            self.check_depth(&sum)?;
        }
    }

    fn affine_product(&mut self, variables: ReadVariable<'_, 's>) -> Parsed<AffineExpr> {
        let mut product = self.affine_factor(variables)?;
        loop {
            let start = self.offset;
            let Some((token, operator)) = FACTOR_OPERATORS.into_iter().find(|(token, _)| self.eat(token)) else {
                return Ok(product);
            };
            let factor = self.affine_factor(variables)?;
            if !(factor.is_symbolic() || (operator == AffineOperator::Mul && product.is_symbolic())) {
                let side = if operator == AffineOperator::Mul { "one side" } else { "the right side" };
                return Err(self.error_at(start, format_args!("{side} of '{token}' must be free of dimensions")));
            }
            product = product.apply(operator, factor);
            self.check_depth(&product)?;
        }
    }

    fn affine_factor(&mut self, variables: ReadVariable<'_, 's>) -> Parsed<AffineExpr> {
        if self.is_at("(") {
            self.nested(|p| p.enclosed("(", ")", |p| p.affine_sum(variables)))
        } else if self.eat("-") {
            self.nested(|p| Ok(-p.affine_factor(variables)?))
        } else if self.is_at_number() {
            Ok(self.integer::<i64>()?.into())
        } else {
            variables(self)
        }
    }

    /// A long sum is read by a loop but makes a deep tree, so the nesting of the text does not bound its depth.
    fn check_depth(&self, expression: &AffineExpr) -> Parsed<()> {
        if expression.depth() > NESTING_LIMIT { Err(self.error(Invalid::TooDeep)) } else { Ok(()) }
    }
}
