//! The name, the properties and the attributes of an op.

use isogloss_ir::__private::Header;
use isogloss_ir::{Attribute, Context, Dictionary, OpName, OpState};

use super::Decoder;
use super::tables::Tables;
use crate::properties::{Segments, Step};
use crate::wire::Input;
use crate::{DecodeError, Decoded, PropertyLayout};

/// An entry of the table of op names.
pub(super) struct OpKind {
    pub(super) name: OpName,
    /// The header of an op with no properties and no attributes.
    pub(super) bare: Header,
    /// The index of its dialect.
    dialect: usize,
    /// Whether the writer knew the op. If not, its properties are stored as one attribute.
    was_registered: bool,
    steps: Vec<Step>,
    segments: Vec<Segments>,
}

impl OpKind {
    pub(super) fn find(
        tables: &Tables<'_>,
        dialect_index: usize,
        mnemonic: &str,
        was_registered: bool,
    ) -> Decoded<Self> {
        let (context, dialect) = (tables.context, tables.dialects[dialect_index].name);
        let full = if mnemonic.is_empty() { dialect.to_owned() } else { format!("{dialect}.{mnemonic}") };
        if full.is_empty() || full.contains('\0') {
            return Err(DecodeError::new("the name of an op cannot be empty or hold a zero byte"));
        }
        let name = match context.op_name(&full) {
            Some(name) => name,
            None => {
                // A name without a dot is of no dialect, even if one is called so.
                let namespace = full.split_once('.').map_or("", |(namespace, _)| namespace);
                Tables::check_unknown(context, namespace, "op", &full)?;
                OpName::unregistered(&*full)
            }
        };
        let layout = PropertyLayout::of(context, name);
        let steps = layout.steps(tables.container.version);
        tables.spend(size_of_val(&steps[..]))?;
        Ok(Self {
            name,
            bare: OpState::new(name).into(),
            dialect: dialect_index,
            was_registered,
            steps,
            segments: layout.segments().to_vec(),
        })
    }
}

/// The indices that make up a header.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct HeaderIndices {
    pub(super) name: u64,
    pub(super) attributes: Option<u64>,
    pub(super) properties: Option<u64>,
}

pub(super) struct DecodedHeader {
    pub(super) header: Header,
    /// What each op with this header counts against the limit on expansion.
    pub(super) size: usize,
}

impl Tables<'_> {
    pub(super) fn header(&self, input: &Input<'_>, kind: &OpKind, indices: HeaderIndices) -> Decoded<DecodedHeader> {
        let mut state = OpState::new(kind.name);
        let mut size = 0;
        let mut attributes = Dictionary::new();
        if let Some(index) = indices.attributes {
            let attribute = self.attribute(input, index, 0)?;
            attributes =
                attribute.get().cloned().ok_or_else(|| input.error("the attributes of an op must be a dictionary"))?;
            size = attribute.expanded_size() + attributes.len() * size_of::<Attribute>();
            for segments in &kind.segments {
                if attributes.get(segments.name).is_none()
                    && let Some(sizes) = attributes.remove(segments.old_name)
                {
                    attributes.insert(segments.name, sizes);
                }
            }
        }
        let mut undeclared = Dictionary::new();
        if let Some(index) = indices.properties {
            let data = *input.lookup(&self.properties, index, "list of properties")?;
            let decoder = Decoder::new(self, data, &self.dialects[kind.dialect], 0);
            size += self.read_properties_of(kind, decoder, &mut state, &mut undeclared).map_err(|error| {
                let dialect = kind.name.dialect().escape_debug();
                let name = kind.name.as_str().escape_debug();
                error
                    .at(data.range().start)
                    .about(format_args!("the properties of '{name}' of the dialect '{dialect}'"))
            })?;
        }
        state.set_attributes(attributes).set_attributes(undeclared);
        Ok(DecodedHeader { header: state.into(), size })
    }

    /// Sets the properties of `state`, and returns their expanded size. Those that the op does not declare go to `undeclared`.
    fn read_properties_of(
        &self,
        kind: &OpKind,
        mut decoder: Decoder<'_>,
        state: &mut OpState,
        undeclared: &mut Dictionary,
    ) -> Decoded<usize> {
        let mut size = 0;
        if !kind.was_registered {
            let properties = decoder.attribute()?;
            size = properties.expanded_size();
            set_from_attribute(self.context, state, properties)?;
        } else if !kind.name.is_registered() {
            let why = if self.context.dialect(kind.name.dialect()).is_some() {
                "has no such op here"
            } else {
                "is not loaded"
            };
            return Err(decoder.error(format_args!("only the dialect knows their layout, and it {why}")));
        } else {
            for step in &kind.steps {
                let Some(value) = step.read(&mut decoder)? else { continue };
                size += value.expanded_size();
                match kind.name.property_slot(step.name()) {
                    Some(slot) => _ = state.set_property_at(slot, Some(value)),
                    None => _ = undeclared.insert(step.name(), value),
                }
            }
        }
        decoder.finish().map(|()| size)
    }
}

/// Sets the properties as `<{...}>` does in text.
fn set_from_attribute(context: &Context, state: &mut OpState, properties: Attribute) -> Decoded<()> {
    let name = state.name();
    if name.is_registered() {
        let given: &Dictionary = properties.get().ok_or_else(|| DecodeError::new("they must be a dictionary"))?;
        match given.iter().find(|(key, _)| name.property_slot(key.as_str()).is_none()) {
            None => {
                state.set_attributes(given.clone());
                return Ok(());
            }
            // The op is of another version of its dialect, so it is carried whole.
            Some(_) if context.allows_unregistered() => *state = OpState::new(OpName::unregistered(name.identifier())),
            Some((key, _)) => return Err(DecodeError::new(format_args!("the op has no property `{key}`"))),
        }
    }
    state.set_property_at(0, Some(properties));
    Ok(())
}
