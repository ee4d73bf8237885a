//! Data that a file keeps in its `{-# ... #-}` section.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use crate::Printer;
use crate::values::Text;

/// Bytes, with the alignment that they need in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    alignment: u32,
    bytes: Vec<u8>,
}

impl Blob {
    /// `None` unless `alignment` is a power of two or 0.
    pub fn new(alignment: u32, bytes: Vec<u8>) -> Option<Self> {
        (alignment == 0 || alignment.is_power_of_two()).then_some(Self { alignment, bytes })
    }

    /// The alignment in bytes.
    pub fn alignment(&self) -> u32 {
        self.alignment
    }

    /// The data.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(crate) fn print(&self, p: &mut Printer<'_>) {
        print_hex(p, &[&self.alignment.to_le_bytes(), &self.bytes]);
    }
}

/// A named blob that attributes share. It equals only its own clones.
#[derive(Clone, Debug)]
pub struct Resource(Arc<ResourceData>);

#[derive(Debug)]
struct ResourceData {
    name: Text,
    /// The reader sets it later, since the data comes after its uses in a file.
    blob: OnceLock<Blob>,
}

impl Resource {
    /// A resource called `name`, with or without its data.
    pub fn new(name: impl Into<Text>, blob: Option<Blob>) -> Self {
        Self(Arc::new(ResourceData { name: name.into(), blob: blob.map_or_else(OnceLock::new, OnceLock::from) }))
    }

    /// The name.
    pub fn name(&self) -> &Text {
        &self.0.name
    }

    /// The data, unless the file left it out.
    pub fn blob(&self) -> Option<&Blob> {
        self.0.blob.get()
    }

    /// Sets its data, and returns false if it already has some.
    pub(crate) fn fill(&self, blob: Blob) -> bool {
        self.0.blob.set(blob).is_ok()
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Resource {}

impl Hash for Resource {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// Whose a [`ResourceEntry`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResourceOwner {
    /// A dialect, under `dialect_resources`.
    Dialect(Text),
    /// A tool, under `external_resources`.
    External(Text),
}

/// What a [`ResourceEntry`] holds. A blob is kept as its hex string.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResourceValue {
    /// `true` or `false`.
    Bool(bool),
    /// A string.
    Text(Text),
}

/// An entry of a file's resource section that no attribute owns. It is carried from input to output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ResourceEntry {
    owner: ResourceOwner,
    key: Text,
    value: ResourceValue,
}

impl ResourceEntry {
    /// The entry `key: value` in the group of `owner`.
    pub fn new(owner: ResourceOwner, key: impl Into<Text>, value: ResourceValue) -> Self {
        Self { owner, key: key.into(), value }
    }

    /// The group.
    pub fn owner(&self) -> &ResourceOwner {
        &self.owner
    }

    /// The key.
    pub fn key(&self) -> &Text {
        &self.key
    }

    /// The value.
    pub fn value(&self) -> &ResourceValue {
        &self.value
    }
}

/// The bytes that `0x...` spells.
pub(crate) fn decode_hex(text: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = text.strip_prefix(b"0x")?.as_chunks() else { return None };
    let digit = |byte: u8| char::from(byte).to_digit(16);
    pairs.iter().map(|&[high, low]| Some((digit(high)? << 4 | digit(low)?) as u8)).collect()
}

/// Prints `pieces` as one string `"0x..."`.
pub(crate) fn print_hex(p: &mut Printer<'_>, pieces: &[&[u8]]) {
    p.text("\"0x");
    for &piece in pieces {
        for &byte in piece {
            p.hex_byte(byte);
        }
    }
    p.text("\"");
}
