//! Constant folding, for scalars and for the elements of vectors and tensors.
//!
//! Ops compute on scalars ([`Datum`]), and constants are attributes. A shaped constant is either a *splat*, which holds
//! one value for all elements, or a list of its elements. Splats are folded once, whatever their size.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Attribute, BitInt, Op, Type};
use isogloss_passes::interpreter::Datum;
use isogloss_passes::rewrite::{Folded, Known};

use crate::evaluate::{Results, WIDTH_LIMIT, is_within_limit, width};

/// The widest elements that a folded list may have. Without a limit, a cast could make a small constant huge.
const LISTED_WIDTH_LIMIT: u32 = 1024;

/// The value of a scalar constant, or of every element of a splat.
pub(super) fn splat_value(constant: &Attribute) -> Option<Datum> {
    let scalar = match Datum::from_attribute(constant) {
        Some(scalar) => scalar,
        None => Datum::from_attribute(&constant.get::<DenseElements>()?.splat_value()?)?,
    };
    let is_too_wide = scalar.as_integer().is_some_and(|integer| integer.width() > WIDTH_LIMIT);
    (!is_too_wide).then_some(scalar)
}

/// The attribute for `scalar` as an element of `ty`.
fn scalar_attribute(ty: Type, scalar: Datum) -> Option<Attribute> {
    match scalar {
        Datum::Integer(bits) => Some(Attribute::from_bits(ty.element_or_self(), bits)),
        other => other.as_float().map(Attribute::from),
    }
}

fn shaped_attribute(ty: Type, scalars: impl IntoIterator<Item = Attribute>) -> Option<Attribute> {
    // A memref refers to memory, so it is never a constant.
    if ty.is::<MemRefType>() {
        return None;
    }
    DenseElements::new(ty, scalars).ok().map(Attribute::new)
}

/// The constant of type `ty` with `scalar` in every element. A tensor of unknown size has none.
pub(super) fn splat(ty: Type, scalar: impl Into<Datum>) -> Option<Attribute> {
    let scalar = scalar_attribute(ty, scalar.into())?;
    if ty.is_shaped() { shaped_attribute(ty, [scalar]) } else { Some(scalar) }
}

/// [`splat`] of a small integer.
pub(super) fn splat_integer(ty: Type, value: i64) -> Option<Attribute> {
    splat(ty, BitInt::new(width(ty), value))
}

/// The results of `op` for the constant `operands`, if `evaluate` gives a value for every element.
pub(super) fn fold_constants<const N: usize>(
    op: Op<'_>,
    evaluate: &dyn Fn(&[Datum]) -> Option<Results>,
    operands: [&Attribute; N],
) -> Option<Folded> {
    if !is_within_limit(op) {
        return None;
    }
    match all_present(operands.map(splat_value)) {
        Some(inputs) => {
            let scalars = evaluate(&inputs)?.into_iter();
            op.results().zip(scalars).map(|(result, scalar)| splat(result.ty(), scalar)).collect()
        }
        None => fold_each_element(op, evaluate, all_present(operands.map(Attribute::get::<DenseElements>))?),
    }
}

/// Folds an op of any dialect that works element by element, if all its operands are constants.
///
/// The op has one to three operands and one or two results. `evaluate` computes an element of each result from one of each
/// operand, or gives `None` to leave the op alone.
pub fn fold_elementwise(
    op: Op<'_>,
    known: Known<'_>,
    evaluate: &dyn Fn(&[Datum]) -> Option<Vec<Datum>>,
) -> Option<Folded> {
    let constants: Vec<Attribute> = op.operands().map(|operand| known.constant(operand)).collect::<Option<_>>()?;
    let evaluate = |inputs: &[Datum]| {
        let mut results = evaluate(inputs)?.into_iter();
        Some(match (results.next()?, results.next()) {
            (first, Some(second)) => Results::pair(first, second),
            (only, None) => only.into(),
        })
    };
    match constants.as_slice() {
        [a] => fold_constants(op, &evaluate, [a]),
        [a, b] => fold_constants(op, &evaluate, [a, b]),
        [a, b, c] => fold_constants(op, &evaluate, [a, b, c]),
        _ => None,
    }
}

/// Folds `op` element by element. At least one operand lists its elements, so the results are no longer than the input.
fn fold_each_element<const N: usize>(
    op: Op<'_>,
    evaluate: &dyn Fn(&[Datum]) -> Option<Results>,
    operands: [&DenseElements; N],
) -> Option<Folded> {
    let is_narrow = |ty: Type| ty.element_or_self().bit_width().is_some_and(|width| width <= LISTED_WIDTH_LIMIT);
    if !op.results().types().all(is_narrow) {
        return None;
    }
    let mut readers = operands.map(DenseElements::scalars);
    // For each result, its elements so far.
    let mut lists = vec![Vec::new(); op.results().len()];
    for _ in 0..operands[0].len() {
        let inputs = all_present(readers.each_mut().map(|reader| Datum::from_attribute(&reader.next()?)))?;
        let scalars = evaluate(&inputs)?.into_iter();
        for (list, (scalar, ty)) in lists.iter_mut().zip(scalars.zip(op.results().types())) {
            list.push(scalar_attribute(ty, scalar)?);
        }
    }
    op.results().zip(lists).map(|(result, list)| shaped_attribute(result.ty(), list)).collect()
}

/// The items, if none is missing.
pub(super) fn all_present<T, const N: usize>(items: [Option<T>; N]) -> Option<[T; N]> {
    items.iter().all(Option::is_some).then(|| items.map(|item| item.expect("none is missing")))
}
