//! Reading and making the constants that vectors fold to.

use isogloss_ir::attributes::DenseElements;
use isogloss_ir::types::VectorType;
use isogloss_ir::{Attribute, Type, Value};
use isogloss_passes::interpreter::Datum;
use isogloss_passes::rewrite::Known;
use isogloss_ub::attributes::Poison;

/// The most elements of a vector that a fold or a pattern looks at one by one.
pub(super) const LISTED_LIMIT: u64 = 256;

pub(super) fn poison() -> Attribute {
    Attribute::new(Poison)
}

/// The value of a scalar constant, or of every element of a vector.
pub(super) fn uniform_value(constant: &Attribute) -> Option<Attribute> {
    match constant.get::<DenseElements>() {
        Some(elements) => elements.splat_value(),
        None => Datum::from_attribute(constant).map(|_| constant.clone()),
    }
}

/// What every element of `mask` is, if that is known.
pub(super) fn uniform_mask(mask: Value<'_>, known: Known<'_>) -> Option<bool> {
    uniform_value(&known.constant(mask)?)?.as_bool()
}

/// The constant of the type `ty` with these elements, or with one for all.
pub(super) fn constant_with(ty: Type, mut elements: Vec<Attribute>) -> Option<Attribute> {
    if ty.is::<VectorType>() { DenseElements::new(ty, elements).ok().map(Attribute::new) } else { elements.pop() }
}

/// The constant of the type `ty` with these elements, unless one is poison.
pub(super) fn constant_from(ty: Type, elements: Vec<Datum>) -> Option<Attribute> {
    let attribute = |element: Datum| match element {
        Datum::Integer(bits) => Some(Attribute::from_bits(ty.element_or_self(), bits)),
        other => other.as_float().map(Attribute::from),
    };
    constant_with(ty, elements.into_iter().map(attribute).collect::<Option<_>>()?)
}
