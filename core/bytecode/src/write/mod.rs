//! The writer.
//!
//! Ops refer to tables by index, so the tables must be complete before any op is written. There are four steps:
//!
//! 1. The isolated ops are [surveyed](survey) in parallel, for the distinct names, properties, types and locations in them.
//! 2. One thread numbers those in the order of their first use, and encodes them into the [tables].
//! 3. The [bodies] of the isolated ops are encoded in parallel, each with gaps for those nested in it.
//! 4. The pieces are written out in order.
//!
//! No step depends on how the work is divided, so the bytes are the same for any number of threads.

mod bodies;
mod encoder;
mod headers;
mod resources;
mod survey;
mod tables;

use std::io::{self, Write};

pub use encoder::Encoder;
use isogloss_ir::{Diagnostic, Diagnostics, Op, WriteError};
use tables::Tables;

use crate::wire::{LATEST_VERSION, MAGIC, Output, PRODUCER, Section, since};

/// The bytecode of `root`, which must be verified, in the latest version.
pub fn write(root: Op<'_>) -> Result<Vec<u8>, Diagnostics> {
    crate::FORMAT.write(root)
}

/// How to write bytecode.
#[derive(Clone, Debug)]
pub struct WriteOptions {
    version: u64,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self::new()
    }
}

impl WriteOptions {
    /// Writes the latest version.
    pub fn new() -> Self {
        Self { version: LATEST_VERSION }
    }

    /// Writes an earlier version of the format. Those before 5 store properties by name, among the attributes.
    #[must_use]
    pub fn version(self, version: u64) -> Self {
        Self { version }
    }

    /// Writes `root`, which must be verified and use no value from outside. If the IR is refused, nothing has been written.
    pub fn write_to(&self, root: Op<'_>, output: &mut (dyn Write + Send)) -> Result<(), WriteError> {
        if self.version > LATEST_VERSION {
            let message =
                format_args!("there is no bytecode of version {}; the latest is {LATEST_VERSION}", self.version);
            return Err(Diagnostic::error(root.location().clone(), message).into());
        }
        let survey = survey::Survey::of(root, self.version);
        let mut tables = Tables::new(root.context(), self.version);
        let indices = headers::Indices::assign(&survey, &mut tables)?;
        let resources = tables.encode_entries().map_err(|why| root.error(why))?;
        let others: Vec<_> = root.ir().resources().filter(|_| root == root.ir().root()).collect();
        let resources = resources::Resources::new(&resources, &others, &mut tables).map_err(|why| root.error(why))?;
        let bodies = bodies::Bodies::encode(root.context(), &survey, &indices, tables.attribute_count(), self.version)?;

        let mut file = File { output, offset: 0 };
        let mut start = MAGIC.to_vec();
        start.number(self.version);
        start.extend_from_slice(format!("{PRODUCER} {}\0", env!("CARGO_PKG_VERSION")).as_bytes());
        file.write(&start)?;
        file.section(Section::Dialects, &[&tables.dialect_section()])?;
        tables.write_entries(&mut file, &bodies)?;
        bodies.write(&mut file)?;
        resources.write(&mut file)?;
        file.section(Section::Strings, &[&tables.string_section()])?;
        if self.version >= since::PROPERTIES {
            file.section(Section::Properties, &[&tables.property_section()])?;
        }
        Ok(())
    }
}

/// The output, with the count of bytes that alignment needs.
struct File<'a> {
    output: &'a mut (dyn Write + Send),
    offset: usize,
}

impl File<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.offset += bytes.len();
        self.output.write_all(bytes)
    }

    fn section_header(&mut self, section: Section, length: usize) -> io::Result<()> {
        let mut header = Vec::new();
        header.section_header(section, length);
        self.write(&header)
    }

    fn section(&mut self, section: Section, pieces: &[&[u8]]) -> io::Result<()> {
        self.section_header(section, pieces.iter().map(|piece| piece.len()).sum())?;
        pieces.iter().try_for_each(|piece| self.write(piece))
    }
}

/// Numbers items in the order in which they are first added.
struct Numbering<T> {
    items: Vec<T>,
    indices: rustc_hash::FxHashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: Default::default() }
    }
}

impl<T: Clone + Eq + std::hash::Hash> Numbering<T> {
    #[inline]
    fn add(&mut self, item: &T) -> usize {
        if let Some(&index) = self.indices.get(item) {
            return index;
        }
        self.indices.insert(item.clone(), self.items.len());
        self.items.push(item.clone());
        self.items.len() - 1
    }
}
