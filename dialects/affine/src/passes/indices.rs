//! Folding and expanding `affine.delinearize_index` and `affine.linearize_index`.

use isogloss_arith::ops::Constant;
use isogloss_ir::affine::{AffineExpr, AffineOperator};
use isogloss_ir::{Builder, Op, OpId, Value, ValueId, Verdict};
use isogloss_passes::rewrite::{Fold, Folded, Known, Rewrite};
use isogloss_passes::{Run, pass};
use isogloss_shaped::{MixedIndex, SplitIndices};

use super::expand::build_operator;
use super::interfaces::index_attribute;
use super::lower::ops_of_body;
use super::simplify::NewInputs;
use crate::interpret::{join_digits, split_digits};
use crate::ops::{Apply, DelinearizeIndex, LinearizeIndex};

pass! {
    /// Turns `affine.delinearize_index` and `affine.linearize_index` into ops of `arith`.
    ///
    /// Their results are then no valid dimensions, so the affine ops that need them as such are lowered too.
    pub struct ExpandIndexOps("affine-expand-index-ops", Bodies, |_, run| expand_each(run, as_arith));
    replaces_values = true;
}

pass! {
    /// Turns `affine.delinearize_index` and `affine.linearize_index` into `affine.apply`.
    pub struct ExpandIndexOpsAsAffine("affine-expand-index-ops-as-affine", Bodies, |_, run| expand_each(run, as_affine));
    replaces_values = true;
}

fn expand_each(run: &mut Run<'_>, expand: fn(&mut Builder<'_>, OpId) -> Vec<ValueId>) -> Verdict {
    for op in ops_of_body(run.root(), |op| op.is::<DelinearizeIndex>() || op.is::<LinearizeIndex>()) {
        let results = expand(&mut run.builder_before(op), op);
        run.replace_op(op, &results)?;
    }
    Ok(())
}

/// Builds the results of `op` from `combine`, which applies an operator to an index and a radix or digit.
fn expand(
    b: &mut Builder<'_>,
    op: OpId,
    combine: impl Fn(&mut Builder<'_>, AffineOperator, ValueId, MixedIndex) -> ValueId,
) -> Vec<ValueId> {
    if let Some(split) = b.op(op).cast::<DelinearizeIndex>() {
        let (mut rest, count) = (split.linear().id(), split.digits().len());
        let mut digits = Vec::new();
        for radix in split.radices().into_iter().rev() {
            digits.push(combine(b, AffineOperator::Mod, rest, radix));
            rest = combine(b, AffineOperator::FloorDiv, rest, radix);
        }
        return digits.into_iter().chain([rest]).rev().take(count).collect();
    }
    let join = b.op(op).cast::<LinearizeIndex>().expect("it is one of the two ops");
    let (digits, radices) = (join.digits().ids(), join.radices());
    let mut linear = digits.first().copied().unwrap_or_else(|| Constant::index(b, 0));
    for (&digit, radix) in digits.iter().skip(1).zip(radices) {
        let scaled = combine(b, AffineOperator::Mul, linear, radix);
        linear = combine(b, AffineOperator::Add, scaled, digit.into());
    }
    vec![linear]
}

/// Builds the results of `op` with ops of `arith`.
pub(super) fn as_arith(b: &mut Builder<'_>, op: OpId) -> Vec<ValueId> {
    expand(b, op, |b, operator, lhs, rhs| build_operator(b, operator, lhs.into(), rhs))
}

fn as_affine(b: &mut Builder<'_>, op: OpId) -> Vec<ValueId> {
    expand(b, op, |b, operator, lhs, rhs| {
        let mut inputs = NewInputs::default();
        let lhs = inputs.add(lhs, false);
        let rhs: AffineExpr = match rhs {
            MixedIndex::Constant(number) => number.into(),
            // A radix multiplies or divides, so it must be a symbol.
            MixedIndex::Value(value) => inputs.add(value, operator != AffineOperator::Add),
        };
        let applied = inputs.finish(vec![lhs.apply(operator, rhs)]);
        Apply::build(b, applied.map, &applied.operands)
    })
}

/// Turns the radices that are positive constants into numbers in the op.
pub(super) fn absorb_constant_radices(op: Op<'_>) -> Option<Rewrite> {
    let basis = match op.cast::<DelinearizeIndex>() {
        Some(split) => split.basis(),
        None => op.cast::<LinearizeIndex>()?.basis(),
    };
    let folded = SplitIndices::new(&basis.folded(|radix| radix > 0));
    if folded.values.len() == basis.values().len() {
        return None;
    }
    Rewrite::edit(move |b, op| {
        // In both ops, the dynamic radices are the second group of operands.
        folded.store(b, op, 1, "static_basis");
        Ok(())
    })
}

fn number_of(value: Value<'_>, known: Known<'_>) -> Option<i64> {
    known.constant(value)?.as_i64()
}

fn constant_radices(op: Op<'_>, radices: Vec<MixedIndex>, known: Known<'_>) -> Option<Vec<i64>> {
    let number = |radix| match radix {
        MixedIndex::Constant(number) => Some(number),
        MixedIndex::Value(value) => number_of(op.ir().value(value), known),
    };
    radices.into_iter().map(number).collect()
}

impl<'a> Fold<'a> for DelinearizeIndex<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        match self.digits().len() {
            0 => return None,
            1 => return Some(self.linear().into()),
            _ => {}
        }
        // Only digits that are within their radices come back as they were.
        if let Some(join) = self.linear().defined_by::<LinearizeIndex>()
            && join.is_disjoint()
            && join.radices() == self.radices()
        {
            return Some(join.digits().collect());
        }
        let linear = number_of(self.linear(), known)?;
        let radices = constant_radices(**self, self.radices(), known)?;
        radices
            .iter()
            .all(|&radix| radix > 0)
            .then(|| split_digits(linear, &radices).into_iter().map(index_attribute).collect())
    }
}

impl<'a> Fold<'a> for LinearizeIndex<'a> {
    fn fold(&self, known: Known<'_>) -> Option<Folded> {
        let first = self.digits().next()?;
        if self.digits().len() == 1 {
            return Some(first.into());
        }
        if let Some(split) = first.defined_by::<DelinearizeIndex>()
            && split.digits().eq(self.digits())
            && split.radices() == self.radices()
        {
            return Some(split.linear().into());
        }
        let digits: Vec<i64> = self.digits().map(|digit| number_of(digit, known)).collect::<Option<_>>()?;
        Some(index_attribute(join_digits(&digits, &constant_radices(**self, self.radices(), known)?)?).into())
    }
}
