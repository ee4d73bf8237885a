//! The attributes of functions, calls and their arguments.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Dictionary, Op};

use crate::attributes::AttributeGroup;

/// Whether the function or call `op` has the attribute that LLVM IR calls `key`.
pub(super) fn has_attribute(op: Op<'_>, key: &str) -> bool {
    let group = op.attribute("attrs").and_then(Attribute::get::<AttributeGroup>);
    let mut passed_through = op.attribute("passthrough").and_then(Attribute::get).into_iter().flat_map(Array::iter);
    group.is_some_and(|group| group.get(&format!("llvm.{key}")).is_some())
        || passed_through.any(|entry| entry.as_text().is_some_and(|text| text == key))
}

/// The value of the attribute of `op` that LLVM IR calls `key`.
pub(super) fn attribute_value<'a>(op: Op<'a>, key: &str) -> Option<&'a Attribute> {
    let group = op.attribute("attrs")?.get::<AttributeGroup>()?;
    let quoted = group.get(crate::attributes::QUOTED).and_then(Attribute::get).into_iter().flat_map(Array::iter);
    let mut pairs = quoted.filter_map(Attribute::get::<Array>);
    let is_named = |pair: &&Array| pair.get(0).and_then(Attribute::as_text).is_some_and(|text| text == key);
    group.get(&format!("llvm.{key}")).or_else(|| pairs.find(is_named)?.get(1))
}

/// The attribute `name`, such as `llvm.byval`, of the argument at `position` of a function or call.
pub(super) fn argument_attribute<'a>(op: Op<'a>, position: usize, name: &str) -> Option<&'a Attribute> {
    op.attribute("arg_attrs")?.get::<Array>()?.get(position)?.get::<Dictionary>()?.get(name)
}
