//! Gives an index to all that ops refer to, and encodes their properties.

use std::collections::hash_map::Entry;

use isogloss_ir::__private::HeaderKey;
use isogloss_ir::{Attribute, Diagnostic, Dictionary, Identifier, Location, Op, OpName, Type};
use rustc_hash::FxHashMap;

use super::Encoder;
use super::survey::Survey;
use super::tables::{OpNameEntry, Tables};
use crate::PropertyLayout;
use crate::properties::Step;
use crate::wire::since;

/// The indices of the name, the attributes and the properties of an op.
#[derive(Clone, Copy)]
pub(super) struct HeaderIndices {
    pub(super) name: usize,
    pub(super) attributes: Option<usize>,
    pub(super) properties: Option<usize>,
}

/// The index in its table of each thing that the survey found.
#[derive(Default)]
pub(super) struct Indices<'a> {
    pub(super) headers: FxHashMap<HeaderKey<'a>, HeaderIndices>,
    pub(super) types: FxHashMap<Type, usize>,
    pub(super) files: FxHashMap<Identifier, usize>,
    pub(super) locations: FxHashMap<&'a Location, usize>,
}

struct OpKind {
    index: usize,
    /// `None` if its properties are stored as one attribute.
    steps: Option<Vec<Step>>,
}

impl OpKind {
    fn of(op: Op<'_>, tables: &mut Tables) -> Self {
        let layout = PropertyLayout::of(op.context(), op.name());
        let is_by_name = layout.is_stored_by_name() && tables.version >= since::PROPERTIES;
        let has_layout = op.name().is_registered() && !is_by_name;
        tables.op_names.push(OpNameEntry { name: op.name(), has_layout });
        Self { index: tables.op_names.len() - 1, steps: has_layout.then(|| layout.steps(tables.version)) }
    }
}

impl<'a> Indices<'a> {
    pub(super) fn assign(survey: &Survey<'a>, tables: &mut Tables) -> Result<Self, Diagnostic> {
        let mut indices = Self::default();
        let mut kinds: FxHashMap<OpName, OpKind> = FxHashMap::default();
        for batch in &survey.batches {
            for &ty in &batch.types.items {
                indices.types.insert(ty, tables.types.add(&ty));
            }
            for &file in &batch.files.items {
                indices.files.entry(file).or_insert_with(|| tables.attributes.add(&file.as_str().into()));
            }
            for &op in &batch.headers {
                let Entry::Vacant(header) = indices.headers.entry(HeaderKey::of(op)) else { continue };
                let kind = kinds.entry(op.name()).or_insert_with(|| OpKind::of(op, tables));
                header.insert(encode_header(op, kind, tables)?);
            }
        }
        // These go last, so that the things which many ops use have short indices.
        for &location in survey.batches.iter().flat_map(|batch| &batch.locations.items) {
            if let Entry::Vacant(slot) = indices.locations.entry(location) {
                let attribute =
                    Attribute::try_new(location.clone()).map_err(|why| Diagnostic::error(location.clone(), why))?;
                slot.insert(tables.attributes.add(&attribute));
            }
        }
        Ok(indices)
    }
}

fn encode_header(op: Op<'_>, kind: &OpKind, tables: &mut Tables) -> Result<HeaderIndices, Diagnostic> {
    let name = op.name();
    if name.as_str().split_once('.').is_some_and(|(_, mnemonic)| mnemonic.is_empty()) {
        return Err(op.error("cannot be written as bytecode, which drops the dot at the end of its name"));
    }
    let mut attributes = op.discardable_attributes().clone();
    let mut encoder = Encoder::new(tables, Vec::new());
    if let Some(steps) = &kind.steps {
        for step in steps {
            let undeclared =
                if name.property_slot(step.name()).is_none() { attributes.remove(step.name()) } else { None };
            if let Err(why) = step.write(&mut encoder, undeclared.as_ref().or(op.attribute(step.name()))) {
                let (property, dialect) = (step.name(), name.dialect());
                return Err(op.error(format_args!(
                    "has the property `{property}` of the dialect '{dialect}', but in bytecode {why}"
                )));
            }
        }
        for (key, value) in op.explicit_properties() {
            if !steps.iter().any(|step| step.name() == key.as_str()) {
                attributes.insert(key, value.clone());
            }
        }
    } else if name.is_registered() {
        let properties: Dictionary = op.properties().map(|(key, value)| (key, value.clone())).collect();
        if !properties.is_empty() {
            encoder.attribute(&Attribute::try_new(properties).map_err(|why| op.error(why))?);
        }
    } else if let Some(properties) = op.property_at(0) {
        if encoder.version() < since::PROPERTIES {
            let version = since::PROPERTIES;
            return Err(op.error(format_args!(
                "is not registered and has properties, which needs bytecode of version {version}"
            )));
        }
        encoder.attribute(properties);
    }
    let properties = encoder.finish().map_err(|why| op.error(why))?;
    let attributes =
        (!attributes.is_empty()).then(|| Attribute::try_new(attributes)).transpose().map_err(|why| op.error(why))?;
    Ok(HeaderIndices {
        name: kind.index,
        attributes: attributes.map(|attributes| tables.attributes.add(&attributes)),
        properties: (!properties.is_empty()).then(|| tables.properties.add(&properties)),
    })
}
