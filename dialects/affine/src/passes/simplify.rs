//! The canonical form of a map with its operands.
//!
//! Constants and the maps of `affine.apply` ops are substituted for the operands that they give. The results are
//! simplified, also by the bounds of loops. Each value that is still used then becomes one input, numbered in the order in
//! which the results name it, as reading the custom form would.
//!
//! An input stays a dimension or a symbol as it was, also when it comes from a substituted map. So if the operands kept
//! their [rules](crate::Role) before, they still do, and the rules need not be checked here.

use isogloss_ir::affine::{AffineExpr, AffineExprKind, AffineMap, AffineOperator, Variable};
use isogloss_ir::{Ir, Op, ValueId};
use isogloss_passes::rewrite::{Rewrite, constant_of};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ranges::Ranges;
use crate::AppliedMap;
use crate::interfaces::{AppliesMaps, AppliesMapsOp, set_map};
use crate::ops::Apply;

/// The most leaves of a result into which other maps are substituted. A map that uses an input twice would otherwise
/// double in size with each link of a chain.
const COMPOSED_SIZE_LIMIT: usize = 64;

/// How often renumbering and simplifying may undo each other's order before the map is left as it was.
const ROUND_LIMIT: usize = 8;

/// Puts each map of `op` into canonical form.
pub(super) fn simplify_maps(op: Op<'_>) -> Option<Rewrite> {
    let mut changes = Vec::new();
    for (position, used) in op.cast::<AppliesMapsOp>()?.map_uses().iter().enumerate() {
        let old = used.applied();
        changes.extend(canonical(op.ir(), &old).filter(|new| *new != old).map(|new| (position, new)));
    }
    if changes.is_empty() {
        return None;
    }
    Rewrite::edit(move |b, op| {
        for (position, new) in changes {
            set_map(b, op, position, new);
        }
        Ok(())
    })
}

/// The canonical form of `applied`, if it has one that MLIR's text can express.
pub(super) fn canonical(ir: &Ir, applied: &AppliedMap) -> Option<AppliedMap> {
    let substituted = |composes| {
        let new = normalize(ir, substitute_operands(ir, applied, composes)?)?;
        let is_usable = new.map.results().all(is_well_formed);
        is_usable.then_some(new)
    };
    let has_apply = applied.operands.iter().any(|&operand| composable(ir, operand).is_some());
    has_apply.then(|| substituted(true)).flatten().or_else(|| substituted(false))
}

/// The `affine.apply` that gives `value`. In a graph region it might use its own result, and is not looked into.
fn composable(ir: &Ir, value: ValueId) -> Option<Apply<'_>> {
    ir.value(value).defined_by::<Apply>().filter(|apply| !apply.parent_region().is_some_and(|region| region.is_graph()))
}

/// The inputs of a map that is being put together. A value may come more than once.
#[derive(Default)]
pub(super) struct NewInputs {
    dimensions: Vec<ValueId>,
    symbols: Vec<ValueId>,
}

impl NewInputs {
    pub(super) fn add(&mut self, value: ValueId, is_symbol: bool) -> AffineExpr {
        if is_symbol {
            self.symbols.push(value);
            AffineExpr::symbol(self.symbols.len() - 1)
        } else {
            self.dimensions.push(value);
            AffineExpr::dimension(self.dimensions.len() - 1)
        }
    }

    /// Adds the inputs of `other`, and returns its results in terms of them.
    pub(super) fn add_all(&mut self, other: &AppliedMap) -> Vec<AffineExpr> {
        let results =
            other.map.results().map(|result| result.shifted(self.dimensions.len(), self.symbols.len())).collect();
        let (dimensions, symbols) = other.operands.split_at(other.map.dimension_count());
        self.dimensions.extend_from_slice(dimensions);
        self.symbols.extend_from_slice(symbols);
        results
    }

    pub(super) fn finish(self, results: Vec<AffineExpr>) -> AppliedMap {
        let map = AffineMap::new(self.dimensions.len(), self.symbols.len(), results);
        AppliedMap::new(map, [self.dimensions, self.symbols].concat())
    }
}

/// Substitutes the constants among the operands and, if it `composes`, the maps that give them.
fn substitute_operands(ir: &Ir, applied: &AppliedMap, composes: bool) -> Option<AppliedMap> {
    let dimensions = applied.map.dimension_count();
    let mut inputs = NewInputs::default();
    let mut replacements = Vec::new();
    for (position, &operand) in applied.operands.iter().enumerate() {
        let constant = constant_of(ir.value(operand)).and_then(|constant| constant.as_i64());
        replacements.push(match (constant, composable(ir, operand)) {
            (Some(number), _) => number.into(),
            (_, Some(apply)) if composes => inputs.add_all(&apply.map_uses()[0].applied()).remove(0),
            _ => inputs.add(operand, position >= dimensions),
        });
    }
    let (dimensions, symbols) = replacements.split_at(dimensions);
    let results: Vec<_> = applied.map.results().map(|result| result.substitute(dimensions, symbols)).collect();
    let is_too_large = composes && results.iter().any(|result| result.size() > COMPOSED_SIZE_LIMIT);
    (!is_too_large).then(|| inputs.finish(results))
}

/// Simplifies and renumbers until neither changes anything.
fn normalize(ir: &Ir, applied: AppliedMap) -> Option<AppliedMap> {
    let mut current = renumber(&applied);
    for _ in 0..ROUND_LIMIT {
        let ranges = Ranges::new(ir, &current);
        let next =
            renumber(&current.with_results(current.map.results().map(|result| ranges.simplify(result).simplify())));
        if next == current {
            return Some(current);
        }
        current = next;
    }
    None
}

/// Gives each value that is used one input, in the order of first use. A value that is given as both a dimension and a
/// symbol becomes a symbol.
pub(super) fn renumber(applied: &AppliedMap) -> AppliedMap {
    let dimensions = applied.map.dimension_count();
    let symbols: FxHashSet<ValueId> = applied.operands[dimensions..].iter().copied().collect();
    let mut inputs = NewInputs::default();
    let mut variables: FxHashMap<ValueId, AffineExpr> = FxHashMap::default();
    let mut replace = |variable: Variable| {
        let value = applied.operands[variable.input_position(dimensions)];
        variables.entry(value).or_insert_with(|| inputs.add(value, symbols.contains(&value))).clone()
    };
    let results = applied.map.results().map(|result| result.substitute_with(&mut replace)).collect();
    inputs.finish(results)
}

/// Whether MLIR can read `expression` and lower it: it multiplies and divides by symbols and numbers only, no divisor is a
/// number below 1, and it does not hold the least `i64`, whose magnitude cannot be written.
pub(super) fn is_well_formed(expression: &AffineExpr) -> bool {
    expression.depth() <= isogloss_ir::NESTING_LIMIT
        && expression.walk().all(|part| match part.kind() {
            AffineExprKind::Constant(value) => value != i64::MIN,
            AffineExprKind::Binary(AffineOperator::Add, ..) => true,
            AffineExprKind::Binary(AffineOperator::Mul, _, factor) => factor.is_symbolic(),
            AffineExprKind::Binary(_, _, divisor) => {
                divisor.is_symbolic() && divisor.as_constant().is_none_or(|divisor| divisor > 0)
            }
            _ => true,
        })
}
