//! The tables of strings, dialects, op names, properties, attributes and types.
//!
//! An attribute or type gets its index when it is first referred to, and is encoded later. Encoding it may add more. So the tables
//! are their own work list, and deep nesting needs no recursion.

use std::io;

use isogloss_ir::__private::{Fragments, expansion_limit};
use isogloss_ir::attributes::Resource;
use isogloss_ir::types::OpaqueType;
use isogloss_ir::{Attribute, Context, Identifier, Invalid, OpName, Text, Type};

use super::bodies::Bodies;
use super::{Encoder, File, Numbering};
use crate::wire::{Output, Section, since};
use crate::{Encodings, builtin};

pub(super) struct Tables {
    context: Context,
    pub(super) version: u64,
    pub(super) strings: Numbering<Text>,
    pub(super) dialects: Numbering<Identifier>,
    pub(super) op_names: Vec<OpNameEntry>,
    pub(super) properties: Numbering<Vec<u8>>,
    pub(super) attributes: Numbering<Attribute>,
    pub(super) types: Numbering<Type>,
    pub(super) resources: Numbering<Resource>,
    encoded_attributes: Vec<Encoded>,
    encoded_types: Vec<Encoded>,
    /// The bytes of all entries that have a binary encoding.
    binary: Vec<u8>,
    /// The entries that are stored as text, each with its zero byte.
    texts: Vec<String>,
}

pub(super) struct OpNameEntry {
    pub(super) name: OpName,
    /// Whether its properties are laid out from its description. The format calls such an op registered.
    pub(super) has_layout: bool,
}

struct Encoded {
    dialect: usize,
    data: Data,
}

enum Data {
    Binary(std::ops::Range<usize>),
    /// An index into [`Tables::texts`].
    Text(usize),
}

/// The index of the builtin dialect.
pub(super) const BUILTIN: usize = 0;

impl Tables {
    pub(super) fn new(context: &Context, version: u64) -> Self {
        let mut dialects = Numbering::default();
        dialects.add(&builtin::DIALECT.into());
        Self {
            context: context.clone(),
            version,
            dialects,
            strings: Numbering::default(),
            op_names: Vec::new(),
            properties: Numbering::default(),
            attributes: Numbering::default(),
            types: Numbering::default(),
            resources: Numbering::default(),
            encoded_attributes: Vec::new(),
            encoded_types: Vec::new(),
            binary: Vec::new(),
            texts: Vec::new(),
        }
    }

    pub(super) fn attribute_count(&self) -> usize {
        self.attributes.items.len()
    }

    /// Encodes all attributes and types, and returns the resources that they refer to with their names in the file.
    pub(super) fn encode_entries(&mut self) -> Result<Vec<(Text, Resource)>, Invalid> {
        let context = self.context.clone();
        let mut as_text = Vec::new();
        loop {
            if let Some(attribute) = self.attributes.items.get(self.encoded_attributes.len()).cloned() {
                let dialect = attribute.dialect().unwrap_or(builtin::DIALECT);
                let own = Encodings::of(&context, dialect).and_then(|encodings| encodings.write_attribute.as_ref());
                let encoded = self.encode(dialect, &attribute, &mut as_text, &|encoder| match own {
                    Some(write) => write(encoder, &attribute),
                    None => dialect == builtin::DIALECT && builtin::attributes::write(encoder, &attribute),
                })?;
                self.encoded_attributes.push(encoded);
            } else if let Some(&ty) = self.types.items.get(self.encoded_types.len()) {
                let dialect = dialect_of(ty);
                let own = Encodings::of(&context, &dialect).and_then(|encodings| encodings.write_type.as_ref());
                let encoded = self.encode(&dialect, &ty.into(), &mut as_text, &|encoder| match own {
                    Some(write) => write(encoder, ty),
                    None => builtin::types::write(encoder, ty),
                })?;
                self.encoded_types.push(encoded);
            } else {
                break;
            }
        }
        // Text shares no parts, so it can be exponentially longer than the attributes.
        let limit = expansion_limit(as_text.iter().map(Attribute::expanded_size).sum::<usize>().min(MOST_COUNTED_TEXT));
        let fragments = Fragments::print(&as_text, &self.resources.items, limit.try_into().unwrap_or(usize::MAX));
        let fragments = fragments.map_err(|position| {
            let dialect = as_text[position].dialect().unwrap_or(builtin::DIALECT);
            Invalid::rule(format_args!(
                "holds attributes of the dialect '{dialect}' whose text is past the limit of {} MiB",
                limit >> 20
            ))
        })?;
        self.texts = fragments.texts;
        for text in &mut self.texts {
            text.push('\0');
        }
        Ok(fragments.resources)
    }

    /// Encodes one entry with `write` or, if that declines, adds it to those that are stored `as_text`.
    fn encode(
        &mut self,
        dialect: &str,
        value: &Attribute,
        as_text: &mut Vec<Attribute>,
        write: &dyn Fn(&mut Encoder<'_>) -> bool,
    ) -> Result<Encoded, Invalid> {
        let dialect = if dialect == builtin::DIALECT { BUILTIN } else { self.dialects.add(&dialect.into()) };
        let binary = std::mem::take(&mut self.binary);
        let start = binary.len();
        let mut encoder = Encoder::new(self, binary);
        let is_binary = write(&mut encoder);
        self.binary = encoder.finish()?;
        if is_binary {
            return Ok(Encoded { dialect, data: Data::Binary(start..self.binary.len()) });
        }
        self.binary.truncate(start);
        as_text.push(value.clone());
        Ok(Encoded { dialect, data: Data::Text(as_text.len() - 1) })
    }

    fn bytes_of(&self, entry: &Encoded) -> &[u8] {
        match &entry.data {
            Data::Binary(range) => &self.binary[range.clone()],
            Data::Text(index) => self.texts[*index].as_bytes(),
        }
    }

    /// The sizes of `entries`, in runs of one dialect.
    fn sizes_of(&self, entries: &[Encoded]) -> Vec<u8> {
        let mut sizes = Vec::new();
        for run in entries.chunk_by(|first, second| first.dialect == second.dialect) {
            sizes.index(run[0].dialect);
            sizes.index(run.len());
            for entry in run {
                sizes.flagged(self.bytes_of(entry).len(), matches!(entry.data, Data::Binary(_)));
            }
        }
        sizes
    }

    /// Writes the attributes, then the positions in source files that `bodies` has encoded, and then the types.
    pub(super) fn write_entries(&self, file: &mut File<'_>, bodies: &Bodies) -> io::Result<()> {
        let position_count: usize = bodies.positions().map(|positions| positions.count).sum();
        let mut counts = Vec::new();
        counts.index(self.encoded_attributes.len() + position_count);
        counts.index(self.encoded_types.len());
        let mut attribute_sizes = self.sizes_of(&self.encoded_attributes);
        if position_count > 0 {
            attribute_sizes.index(BUILTIN);
            attribute_sizes.index(position_count);
        }
        let type_sizes = self.sizes_of(&self.encoded_types);
        let mut sizes = vec![&counts[..], &attribute_sizes];
        sizes.extend(bodies.positions().map(|positions| &positions.sizes[..]));
        sizes.push(&type_sizes);
        file.section(Section::EntrySizes, &sizes)?;

        let mut data: Vec<&[u8]> = self.encoded_attributes.iter().map(|entry| self.bytes_of(entry)).collect();
        data.extend(bodies.positions().map(|positions| &positions.data[..]));
        data.extend(self.encoded_types.iter().map(|entry| self.bytes_of(entry)));
        file.section(Section::Entries, &data)
    }

    /// The dialects with their versions, and the names of the ops in runs of one dialect.
    pub(super) fn dialect_section(&mut self) -> Vec<u8> {
        let split = |entry: &OpNameEntry| entry.name.as_str().split_once('.').unwrap_or((entry.name.as_str(), ""));
        let mut names = Vec::new();
        for run in self.op_names.chunk_by(|first, second| split(first).0 == split(second).0) {
            names.index(self.dialects.add(&split(&run[0]).0.into()));
            names.index(run.len());
            for entry in run {
                let mnemonic = self.strings.add(&split(entry).1.into());
                if self.version >= since::PROPERTIES {
                    names.flagged(mnemonic, entry.has_layout)
                } else {
                    names.index(mnemonic)
                }
            }
        }
        let mut section = Vec::new();
        section.index(self.dialects.items.len());
        for dialect in &self.dialects.items {
            let name = self.strings.add(&dialect.as_str().into());
            if self.version < since::DIALECT_VERSIONS {
                section.index(name);
                continue;
            }
            let version =
                Encodings::of(&self.context, dialect.as_str()).and_then(|encodings| encodings.version.as_ref());
            section.flagged(name, version.is_some());
            if let Some(version) = version {
                let mut numbers = Vec::new();
                for &number in version {
                    numbers.number(number);
                }
                section.push(Section::DialectVersion as u8);
                section.sized(&numbers);
            }
        }
        if self.version >= since::OP_NAME_COUNT {
            section.index(self.op_names.len());
        }
        section.append(&mut names);
        section
    }

    pub(super) fn string_section(&self) -> Vec<u8> {
        let mut section = Vec::new();
        section.index(self.strings.items.len());
        for string in self.strings.items.iter().rev() {
            section.index(string.len() + 1);
        }
        for string in &self.strings.items {
            section.extend_from_slice(string.as_bytes());
            section.push(0);
        }
        section
    }

    pub(super) fn property_section(&self) -> Vec<u8> {
        let mut section = Vec::new();
        section.index(self.properties.items.len());
        for properties in &self.properties.items {
            section.sized(properties);
        }
        section
    }
}

/// Keeps the limit on the text of attributes and types near 1 GiB at most.
const MOST_COUNTED_TEXT: usize = 3 << 20;

/// The dialect of a type, which is what its text starts with.
fn dialect_of(ty: Type) -> String {
    /// Takes the start of a text, and then stops the printer.
    struct Start(String);

    impl std::fmt::Write for Start {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            Err(std::fmt::Error)
        }
    }

    if let Some(opaque) = ty.get::<OpaqueType>() {
        return opaque.dialect().as_str().to_owned();
    }
    let mut start = Start(String::new());
    if !ty.is_shaped() {
        _ = std::fmt::write(&mut start, format_args!("{ty}"));
    }
    start.0.strip_prefix('!').and_then(|name| name.split(['.', '<']).next()).unwrap_or(builtin::DIALECT).to_owned()
}
