//! The algebra of affine maps: common maps, composition, permutations and projections.

use super::{AffineExpr, AffineMap, EvaluationError, Variable};

/// Common maps.
impl AffineMap {
    /// `(d0, .., dn) -> (d0, .., dn)`
    pub fn identity(rank: usize) -> Self {
        Self::projection(rank, 0..rank)
    }

    /// The map onto the last `results` of so many dimensions, such as `(d0, d1, d2) -> (d1, d2)`. If there are fewer
    /// dimensions than that, it is the identity.
    pub fn minor_identity(dimensions: usize, results: usize) -> Self {
        Self::projection(dimensions, dimensions.saturating_sub(results)..dimensions)
    }

    /// The map whose results are the dimensions at `positions`.
    pub fn projection(dimensions: usize, positions: impl IntoIterator<Item = usize>) -> Self {
        Self::new(dimensions, 0, positions.into_iter().map(AffineExpr::dimension))
    }

    /// The map whose result `i` is the dimension `order[i]`, or `None` if `order` is no permutation.
    pub fn permutation(order: &[usize]) -> Option<Self> {
        let is_in_range = order.iter().all(|&position| position < order.len());
        is_in_range.then(|| Self::projection(order.len(), order.iter().copied())).filter(Self::is_permutation)
    }

    /// `() -> (value)`
    pub fn constant(value: i64) -> Self {
        Self::new(0, 0, [value.into()])
    }

    /// The map to `results` that has no more dimensions and symbols than they need.
    pub fn from_results(results: impl IntoIterator<Item = AffineExpr>) -> Self {
        let results: Vec<_> = results.into_iter().collect();
        let dimensions = results.iter().map(|result| result.arity().dimensions).max().unwrap_or(0);
        let symbols = results.iter().map(|result| result.arity().symbols).max().unwrap_or(0);
        Self::new(dimensions, symbols, results)
    }

    /// The map with the results of all `maps`, which share their dimensions. Each map keeps symbols of its own.
    pub fn concatenate<'a>(maps: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut dimensions, mut symbols, mut results) = (0, 0, Vec::new());
        for map in maps {
            if symbols == 0 {
                results.extend(map.results().cloned());
            } else {
                results.extend(map.results().map(|result| result.shifted(0, symbols)));
            }
            dimensions = dimensions.max(map.dimension_count());
            symbols += map.symbol_count();
        }
        Self::new(dimensions, symbols, results)
    }
}

/// Questions.
impl AffineMap {
    /// The number of dimensions and symbols together. An op gives a map one operand for each, dimensions first.
    pub fn input_count(&self) -> usize {
        self.dimension_count() + self.symbol_count()
    }

    /// The number of results.
    pub fn result_count(&self) -> usize {
        self.results.len()
    }

    /// The result at `position`.
    ///
    /// # Panics
    /// If there is none.
    pub fn result(&self, position: usize) -> &AffineExpr {
        &self.results[position]
    }

    /// The value, if the only result is a number.
    pub fn as_constant(&self) -> Option<i64> {
        if let [only] = &*self.results { only.as_constant() } else { None }
    }

    /// The position of the first result that is just the dimension `dimension`.
    pub fn result_position(&self, dimension: usize) -> Option<usize> {
        self.results().position(|result| result.as_dimension() == Some(dimension))
    }

    /// Whether it is a [`minor_identity`](Self::minor_identity).
    pub fn is_minor_identity(&self) -> bool {
        self.broadcasts_of_minor_identity().is_some_and(|broadcasts| broadcasts.is_empty())
    }

    /// If it is a minor identity in which some results are replaced by 0, the positions of those results.
    pub fn broadcasts_of_minor_identity(&self) -> Option<Vec<usize>> {
        let first = self.dimension_count().checked_sub(self.result_count()).filter(|_| self.symbol_count() == 0)?;
        let mut results = self.results().enumerate();
        let fits = results.all(|(at, result)| is_zero(result) || result.as_dimension() == Some(first + at));
        fits.then(|| self.broadcast_results().collect())
    }

    /// The positions of the results that are 0. Along such a result, an access repeats one element.
    pub fn broadcast_results(&self) -> impl Iterator<Item = usize> {
        self.results().enumerate().filter(|(_, result)| is_zero(result)).map(|(position, _)| position)
    }

    /// Whether it has no symbols, and its results are all its dimensions in some order.
    pub fn is_permutation(&self) -> bool {
        self.result_count() == self.dimension_count() && self.is_projected_permutation()
    }

    /// Whether it has no symbols, and its results are distinct dimensions.
    pub fn is_projected_permutation(&self) -> bool {
        self.broadcast_results().next().is_none() && self.is_projected_permutation_with_zeros()
    }

    /// The same, except that a result may also be 0. It still has no more results than dimensions.
    pub fn is_projected_permutation_with_zeros(&self) -> bool {
        if self.symbol_count() > 0 || self.result_count() > self.dimension_count() {
            return false;
        }
        let mut is_used = vec![false; self.dimension_count()];
        self.results().all(|result| match result.as_dimension().and_then(|position| is_used.get_mut(position)) {
            Some(is_used) => !std::mem::replace(is_used, true),
            None => is_zero(result),
        })
    }

    /// For each input, dimensions first, whether some result uses it.
    pub fn used_inputs(&self) -> Vec<bool> {
        let mut is_used = vec![false; self.input_count()];
        for variable in self.results().flat_map(AffineExpr::variables) {
            is_used[variable.input_position(self.dimension_count())] = true;
        }
        is_used
    }

    /// For each dimension, whether some result uses it.
    pub fn used_dimensions(&self) -> Vec<bool> {
        let mut is_used = self.used_inputs();
        is_used.truncate(self.dimension_count());
        is_used
    }

    /// For each symbol, whether some result uses it.
    pub fn used_symbols(&self) -> Vec<bool> {
        self.used_inputs().split_off(self.dimension_count())
    }

    /// The results for these `inputs`: the dimensions, and then the symbols.
    ///
    /// # Errors
    /// As for [`AffineExpr::evaluate`].
    pub fn evaluate(&self, inputs: &[i64]) -> Result<Vec<i64>, EvaluationError> {
        let (dimensions, symbols) = inputs.split_at(self.dimension_count().min(inputs.len()));
        self.results().map(|result| result.evaluate(dimensions, symbols)).collect()
    }

    /// Picks from `items`, which has one item for each dimension, those that the results name. It is `None` unless each
    /// result is a lone dimension.
    pub fn permute<T: Clone>(&self, items: &[T]) -> Option<Vec<T>> {
        self.results().map(|result| items.get(result.as_dimension()?).cloned()).collect()
    }
}

/// New maps from old ones.
impl AffineMap {
    /// The map from the same inputs to other `results`.
    #[must_use]
    pub fn with_results(&self, results: impl IntoIterator<Item = AffineExpr>) -> Self {
        Self::new(self.dimension_count(), self.symbol_count(), results)
    }

    /// The map with only the results at `positions`, in that order.
    ///
    /// # Panics
    /// If there is no result at one of them.
    #[must_use]
    pub fn select_results(&self, positions: impl IntoIterator<Item = usize>) -> Self {
        self.with_results(positions.into_iter().map(|position| self.result(position).clone()))
    }

    /// The map with each result [simplified](AffineExpr::simplify).
    #[must_use]
    pub fn simplify(&self) -> Self {
        self.with_results(self.results().map(AffineExpr::simplify))
    }

    /// The map from so many new `dimensions` and `symbols`, in which `replacement` gives each old variable.
    #[must_use]
    pub fn substitute(
        &self,
        dimensions: usize,
        symbols: usize,
        mut replacement: impl FnMut(Variable) -> AffineExpr,
    ) -> Self {
        Self::new(dimensions, symbols, self.results().map(|result| result.substitute_with(&mut replacement)))
    }

    /// The map that applies `inner` and then this one. Its symbols are those of this map, and then those of `inner`.
    /// It is `None` unless `inner` has a result for each dimension of this map.
    ///
    /// ```
    /// use isogloss_ir::affine::AffineMap;
    ///
    /// let rotation = AffineMap::permutation(&[1, 2, 0]).unwrap();
    /// assert!(rotation.compose(&rotation.inverse_permutation().unwrap()).unwrap().is_identity());
    /// ```
    pub fn compose(&self, inner: &Self) -> Option<Self> {
        if inner.result_count() != self.dimension_count() {
            return None;
        }
        let arguments: Vec<_> = inner.results().map(|result| result.shifted(0, self.symbol_count())).collect();
        let results = self.results().map(|result| result.substitute(&arguments, &[]));
        Some(Self::new(inner.dimension_count(), self.symbol_count() + inner.symbol_count(), results))
    }

    /// The map with a number in the place of each input that is `known`. It has the same inputs as this one.
    #[must_use]
    pub fn with_constants(&self, known: &[Option<i64>]) -> Self {
        self.substitute(self.dimension_count(), self.symbol_count(), |variable| {
            match known.get(variable.input_position(self.dimension_count())) {
                Some(&Some(value)) => value.into(),
                _ => variable.into(),
            }
        })
    }

    /// The map with only the inputs that `keeps` accepts, renumbered. Where a result uses another input, it uses 0.
    #[must_use]
    pub fn retain_inputs(&self, mut keeps: impl FnMut(Variable) -> bool) -> Self {
        let mut renumber = |count: usize, variable: fn(usize) -> Variable| {
            let (mut replacements, mut kept) = (Vec::with_capacity(count), 0);
            for position in 0..count {
                if keeps(variable(position)) {
                    replacements.push(AffineExpr::from(variable(kept)));
                    kept += 1;
                } else {
                    replacements.push(0.into());
                }
            }
            (replacements, kept)
        };
        let (dimensions, dimension_count) = renumber(self.dimension_count(), Variable::Dimension);
        let (symbols, symbol_count) = renumber(self.symbol_count(), Variable::Symbol);
        Self::new(dimension_count, symbol_count, self.results().map(|result| result.substitute(&dimensions, &symbols)))
    }

    /// The map without the dimensions that no result uses.
    #[must_use]
    pub fn without_unused_dimensions(&self) -> Self {
        let is_used = self.used_dimensions();
        self.retain_inputs(|variable| !matches!(variable, Variable::Dimension(position) if !is_used[position]))
    }

    /// The map that recovers the dimensions from the results, each from the first result that is just that dimension.
    /// It is `None` if some dimension is not among the results.
    pub fn inverse_permutation(&self) -> Option<Self> {
        let positions: Option<Vec<_>> = self.first_result_positions().into_iter().collect();
        Some(Self::projection(self.result_count(), positions?))
    }

    /// The same as [`inverse_permutation`](Self::inverse_permutation), with 0 for a dimension that cannot be recovered.
    #[must_use]
    pub fn inverse_with_broadcasts(&self) -> Self {
        let recovered = |position: Option<usize>| position.map_or(0.into(), AffineExpr::dimension);
        Self::new(self.result_count(), 0, self.first_result_positions().into_iter().map(recovered))
    }

    /// The [`result_position`](Self::result_position) of each dimension.
    fn first_result_positions(&self) -> Vec<Option<usize>> {
        let mut positions = vec![None; self.dimension_count()];
        for (position, result) in self.results().enumerate() {
            if let Some(slot) = result.as_dimension().and_then(|dimension| positions.get_mut(dimension)) {
                slot.get_or_insert(position);
            }
        }
        positions
    }
}

fn is_zero(expression: &AffineExpr) -> bool {
    expression.as_constant() == Some(0)
}
