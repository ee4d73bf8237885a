//! An affine map together with the values that it is applied to.

use isogloss_ir::ValueId;
use isogloss_ir::affine::{AffineExpr, AffineMap};

/// An affine map and a value for each of its inputs, dimensions first. It does not borrow the IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AppliedMap {
    /// The map.
    pub map: AffineMap,
    /// A value of type `index` for each dimension, and then for each symbol.
    pub operands: Vec<ValueId>,
}

impl AppliedMap {
    /// `map`, applied to `operands`.
    pub fn new(map: AffineMap, operands: impl Into<Vec<ValueId>>) -> Self {
        Self { map, operands: operands.into() }
    }

    /// The number `value`.
    pub fn constant(value: i64) -> Self {
        Self::new(AffineMap::constant(value), [])
    }

    /// `value` itself, as a symbol.
    pub fn symbol(value: ValueId) -> Self {
        Self::new(AffineMap::new(0, 1, [AffineExpr::symbol(0)]), [value])
    }

    /// `values` themselves, as dimensions.
    pub fn dimensions(values: &[ValueId]) -> Self {
        Self::new(AffineMap::identity(values.len()), values)
    }

    /// The map that has the results of all `parts`. Each part keeps inputs of its own.
    pub fn concatenate<'p>(parts: impl IntoIterator<Item = &'p Self>) -> Self {
        let (mut dimensions, mut symbols, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for part in parts {
            results.extend(part.map.results().map(|result| result.shifted(dimensions.len(), symbols.len())));
            let (own_dimensions, own_symbols) = part.operands.split_at(part.map.dimension_count());
            dimensions.extend_from_slice(own_dimensions);
            symbols.extend_from_slice(own_symbols);
        }
        Self::new(AffineMap::new(dimensions.len(), symbols.len(), results), [dimensions, symbols].concat())
    }

    /// The same inputs with other `results`.
    #[must_use]
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self::new(self.map.with_results(results), self.operands.clone())
    }
}
