//! Tuples of strings and numbers as builtin arrays.
//!
//! MLIR has no property for `!range`, `!noundef` and the like. It does carry any discardable attribute, provided that it
//! can parse the value, which it cannot do with an `#llvm.md`. So a tuple that is not distinct becomes an array of its
//! elements: a string, a number with its type, `unit` for `null`, a TBAA tag, or another such array.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Type};

use super::export::{Exporter, expected};
use super::import::Importer;
use super::{Exported, as_words, null};
use crate::attributes::{Metadata, TbaaTag, TypedValue};

/// The most elements that an array may spell at all depths. Nodes share their parts, but the text of an array repeats them.
const ELEMENT_LIMIT: usize = 512;
/// How deep arrays may nest. It also ends the walk of a cycle.
const DEPTH_LIMIT: usize = 8;

impl Exporter<'_> {
    /// The metadata for an array, or for an element of one.
    pub(super) fn plain(&mut self, value: &Attribute) -> Exported {
        if let Some(text) = value.as_text() {
            Ok(Metadata::String(text.clone()))
        } else if value.is_unit() {
            Ok(null())
        } else if let Some(ty) = number_type(value) {
            Ok(Metadata::Constant(TypedValue::new(ty, value.clone())))
        } else if value.is::<TbaaTag>() {
            let tag = self.tbaa(&Attribute::try_new(Array::from_iter([value.clone()]))?)?;
            tag.ok_or_else(|| expected("a TBAA tag", value))
        } else {
            let elements = value.get::<Array>().ok_or_else(|| expected("a string, a number or an array", value))?;
            self.once(value, |exporter| {
                let elements: Vec<Metadata> = elements.iter().map(|it| exporter.plain(it)).collect::<Exported<_>>()?;
                Ok(exporter.tuple(elements))
            })
        }
    }

    /// The same where only a node can stand.
    pub(super) fn plain_node(&mut self, value: &Attribute) -> Exported {
        if value.is::<Array>() || value.is::<TbaaTag>() { self.plain(value) } else { Err(expected("an array", value)) }
    }
}

fn number_type(value: &Attribute) -> Option<Type> {
    value.ty().filter(|_| value.as_integer().is_some() || value.as_float().is_some())
}

impl Importer<'_> {
    /// The array for `node`, if that is a small tuple of strings, numbers and other such tuples.
    pub(super) fn plain(&mut self, node: &Metadata) -> Option<Attribute> {
        let mut budget = ELEMENT_LIMIT;
        self.plain_element(node, 0, &mut budget)
    }

    fn plain_element(&mut self, value: &Metadata, depth: usize, budget: &mut usize) -> Option<Attribute> {
        *budget = budget.checked_sub(1)?;
        match value {
            Metadata::String(text) => return Some(text.clone().into()),
            Metadata::Constant(constant) => {
                return (number_type(constant.value()) == Some(constant.ty())).then(|| constant.value().clone());
            }
            _ if as_words(value) == Some("null") => return Some(Attribute::UNIT),
            _ => {}
        }
        let node = self.table.node(value)?;
        if node.is_distinct() || node.kind().is_some() || depth == DEPTH_LIMIT || node.fields().len() > *budget {
            return None;
        }
        let elements: Vec<Metadata> = node.fields().map(|field| field.value().clone()).collect();
        // A tag is two types, an offset, and perhaps a flag.
        if matches!(elements[..], [Metadata::Id(_), Metadata::Id(_), Metadata::Constant(_), ..])
            && let Some(tags) = self.tbaa(value)
        {
            return tags.get::<Array>()?.get(0).cloned();
        }
        let elements = elements.iter().map(|element| self.plain_element(element, depth + 1, budget));
        Attribute::try_new(elements.collect::<Option<Array>>()?).ok()
    }
}
