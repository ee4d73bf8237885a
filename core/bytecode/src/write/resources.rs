//! Resources, whose blobs are aligned within the file so that MLIR can use them where they lie.

use std::borrow::Cow;
use std::io;

use isogloss_ir::attributes::{Resource, ResourceEntry, ResourceOwner, ResourceValue};
use isogloss_ir::{Invalid, Text};

use super::File;
use super::tables::{BUILTIN, Tables};
use crate::wire::{ALIGNED_SECTION, Output, Section, resource_kinds};

/// Each blob can be preceded by nearly this much padding.
const LARGEST_ALIGNMENT: u32 = 1 << 21;

pub(super) struct Resources<'a> {
    sizes: Vec<u8>,
    /// The section of the data. The blobs of attributes, which may be huge, are not copied.
    pieces: Vec<Cow<'a, [u8]>>,
    length: usize,
    alignment: usize,
}

impl<'a> Resources<'a> {
    /// Encodes the resources of attributes, whose indices are their positions in `builtin`, and the `others`.
    pub(super) fn new(
        builtin: &'a [(Text, Resource)],
        others: &[&ResourceEntry],
        tables: &mut Tables,
    ) -> Result<Self, Invalid> {
        let mut resources = Self { sizes: Vec::new(), pieces: Vec::new(), length: 0, alignment: 1 };
        let groups = others.chunk_by(|first, second| first.owner() == second.owner());
        let (external, of_dialects): (Vec<_>, Vec<_>) =
            groups.partition(|group| matches!(group[0].owner(), ResourceOwner::External(_)));
        resources.sizes.index(external.len());
        for group in external {
            resources.add_group(group, tables)?;
        }
        if !builtin.is_empty() {
            resources.sizes.index(BUILTIN);
            resources.sizes.index(builtin.len());
        }
        for (name, resource) in builtin {
            let start = resources.length;
            if let Some(blob) = resource.blob() {
                resources.add_blob(blob.alignment(), blob.bytes().into())?;
            }
            resources.end_entry(tables.strings.add(name), start, resource_kinds::BLOB);
        }
        for group in of_dialects {
            resources.add_group(group, tables)?;
        }
        Ok(resources)
    }

    fn add_group(&mut self, group: &[&ResourceEntry], tables: &mut Tables) -> Result<(), Invalid> {
        self.sizes.index(match group[0].owner() {
            ResourceOwner::External(name) => tables.strings.add(name),
            ResourceOwner::Dialect(name) if let Some(name) = name.as_str() => tables.dialects.add(&name.into()),
            _ => return Err(Invalid::rule("has resources whose owner bytecode cannot name")),
        });
        self.sizes.index(group.len());
        for entry in group {
            let start = self.length;
            let kind = match entry.value() {
                ResourceValue::Bool(flag) => {
                    self.push(vec![u8::from(*flag)].into());
                    resource_kinds::BOOL
                }
                ResourceValue::Text(text) if let Some((alignment, bytes)) = spelled_blob(text) => {
                    self.add_blob(alignment, bytes.into())?;
                    resource_kinds::BLOB
                }
                ResourceValue::Text(text) => {
                    let mut index = Vec::new();
                    index.index(tables.strings.add(text));
                    self.push(index.into());
                    resource_kinds::STRING
                }
                _ => return Err(Invalid::rule("has a kind of resource that bytecode cannot hold")),
            };
            self.end_entry(tables.strings.add(entry.key()), start, kind);
        }
        Ok(())
    }

    fn push(&mut self, piece: Cow<'a, [u8]>) {
        self.length += piece.len();
        self.pieces.push(piece);
    }

    fn add_blob(&mut self, alignment: u32, bytes: Cow<'a, [u8]>) -> Result<(), Invalid> {
        Invalid::unless(alignment <= LARGEST_ALIGNMENT, || {
            format!(
                "has a resource with the alignment {alignment}, which is past the limit of {LARGEST_ALIGNMENT} for bytecode"
            )
        })?;
        let alignment = alignment.max(1) as usize;
        self.alignment = self.alignment.max(alignment);
        let mut header = Vec::new();
        header.index(alignment);
        header.index(bytes.len());
        header.align(self.length, alignment);
        self.push(header.into());
        self.push(bytes);
        Ok(())
    }

    fn end_entry(&mut self, key: usize, start: usize, kind: u8) {
        self.sizes.index(key);
        self.sizes.index(self.length - start);
        self.sizes.push(kind);
    }

    pub(super) fn write(&self, file: &mut File<'_>) -> io::Result<()> {
        file.section(Section::ResourceSizes, &[&self.sizes])?;
        let mut header = Vec::new();
        header.section_header(Section::Resources, self.length);
        if self.alignment > 1 {
            header[0] |= ALIGNED_SECTION;
            header.index(self.alignment);
            header.align(file.offset, self.alignment);
        }
        file.write(&header)?;
        self.pieces.iter().try_for_each(|piece| file.write(piece))
    }
}

/// The alignment and the bytes of the blob that `text` spells, if it is `0x`, an alignment and data.
fn spelled_blob(text: &Text) -> Option<(u32, Vec<u8>)> {
    let (pairs, []) = text.as_bytes().strip_prefix(b"0x")?.as_chunks() else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let mut bytes =
        pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect::<Option<Vec<u8>>>()?;
    let alignment = u32::from_le_bytes(*bytes.first_chunk()?);
    bytes.drain(..size_of_val(&alignment));
    alignment.is_power_of_two().then_some((alignment, bytes))
}
