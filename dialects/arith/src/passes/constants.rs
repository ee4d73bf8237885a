//! Between constant attributes, scalar or shaped, and the scalars that ops compute with.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Attribute, BitInt, Op, Type};
use isogloss_passes::interpreter::Datum;
use isogloss_passes::rewrite::Folded;

use crate::evaluate::{Results, WIDTH_LIMIT, is_within_limit, width};

/// The most bits in each element of a constant whose elements differ, so that a cast cannot blow up its size.
const LISTED_WIDTH_LIMIT: u32 = 1024;

/// The scalar that `constant` is, or that all its elements are.
pub(super) fn uniform(constant: &Attribute) -> Option<Datum> {
    let scalar = Datum::from_attribute(constant)
        .or_else(|| Datum::from_attribute(&constant.get::<DenseElements>()?.splat_value()?))?;
    scalar.as_integer().is_none_or(|integer| integer.width() <= WIDTH_LIMIT).then_some(scalar)
}

fn scalar_attribute(ty: Type, scalar: Datum) -> Option<Attribute> {
    match scalar {
        Datum::Integer(bits) => Some(Attribute::from_bits(ty.element_or_self(), bits)),
        other => other.as_float().map(Attribute::from),
    }
}

fn shaped_attribute(ty: Type, scalars: impl IntoIterator<Item = Attribute>) -> Option<Attribute> {
    DenseElements::new(ty, scalars).ok().filter(|_| !ty.is::<MemRefType>()).map(Attribute::new)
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

/// The results of `op` for the constant `operands`, if every element has a value.
pub(super) fn compute<const N: usize>(
    op: Op<'_>,
    evaluate: &dyn Fn(&[Datum]) -> Option<Results>,
    operands: [&Attribute; N],
) -> Option<Folded> {
    if !is_within_limit(op) {
        return None;
    }
    if let Some(inputs) = all(operands.map(uniform)) {
        let results = evaluate(&inputs)?.into_iter();
        return op.results().zip(results).map(|(result, scalar)| splat(result.ty(), scalar)).collect();
    }

    // One operand lists its elements, so the results are no longer than the input.
    let is_small = |ty: Type| ty.element_or_self().bit_width().is_some_and(|width| width <= LISTED_WIDTH_LIMIT);
    let lists = all(operands.map(Attribute::get::<DenseElements>)).filter(|_| op.results().types().all(is_small))?;
    let mut readers = lists.map(DenseElements::scalars);
    let mut columns = vec![Vec::new(); op.results().len()];
    for _ in 0..lists[0].len() {
        let inputs = all(readers.each_mut().map(|reader| Datum::from_attribute(&reader.next()?)))?;
        let results = evaluate(&inputs)?.into_iter().zip(op.results().types());
        for (column, (scalar, ty)) in columns.iter_mut().zip(results) {
            column.push(scalar_attribute(ty, scalar)?);
        }
    }
    op.results().zip(columns).map(|(result, column)| shaped_attribute(result.ty(), column)).collect()
}

/// The items, if none is missing.
pub(super) fn all<T, const N: usize>(items: [Option<T>; N]) -> Option<[T; N]> {
    items.iter().all(Option::is_some).then(|| items.map(|item| item.expect("none is missing")))
}
