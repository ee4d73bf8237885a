//! The table of attributes and types, which refer to each other by index in any order.
//!
//! Each entry is decoded once, before any op is read. The exception is the positions in source files. Nearly every op has one of
//! its own, so they are most of the table. They need no allocation, and are decoded by the thread that reads their op.

use std::ops::Range;
use std::sync::OnceLock;

use isogloss_ir::__private::FragmentParser;
use isogloss_ir::{Attribute, Identifier, Location, NESTING_LIMIT, Parsed, Text, Type, with_stack};

use super::Decoder;
use super::tables::{Container, Tables};
use crate::builtin::{self, codes};
use crate::wire::{Input, Section};
use crate::{DecodeError, Decoded};

/// A type in an attribute is one level of nesting, but two entries. A cycle of entries ends here too.
const MOST_NESTED_ENTRIES: usize = 2 * NESTING_LIMIT + 8;

/// The first byte of a position in a source file.
const FILE_POSITION: u8 = (codes::FILE_POSITION as u8) << 1 | 1;

pub(super) struct Entries {
    attribute_slots: Vec<Slot>,
    attributes: Vec<Entry<Attribute>>,
    types: Vec<Entry<Type>>,
}

#[derive(Clone, Copy)]
enum Slot {
    /// The offset of a position in a source file, after its code, and how many bytes it has.
    FilePosition { offset: u32, length: u8 },
    /// An index into [`Entries::attributes`].
    Entry(u32),
}

struct Entry<T> {
    start: u32,
    end: u32,
    dialect: u32,
    is_text: bool,
    value: OnceLock<T>,
}

impl<T> Entry<T> {
    fn new(data: Input<'_>, dialect: u64, is_binary: bool) -> Self {
        let range = data.range();
        Self {
            start: range.start as u32,
            end: range.end as u32,
            dialect: dialect as u32,
            is_text: !is_binary,
            value: OnceLock::new(),
        }
    }
}

impl Entries {
    /// Finds the bytes of each entry. The sizes come in groups of one dialect, first for the attributes and then for the types.
    pub(super) fn locate(container: &Container<'_>) -> Decoded<Self> {
        let (mut sizes, mut data) = (container.section(Section::EntrySizes)?, container.section(Section::Entries)?);
        let (attribute_count, type_count) = (sizes.count()?, sizes.count()?);
        let mut entries =
            Self { attribute_slots: Vec::with_capacity(attribute_count), attributes: Vec::new(), types: Vec::new() };
        while !sizes.is_empty() {
            let dialect = sizes.number()?;
            let is_builtin = sizes.lookup(&container.dialects, dialect, "dialect")?.name == builtin::DIALECT;
            for _ in 0..sizes.count()? {
                let (length, is_binary) = sizes.flagged()?;
                let bytes = data.take(length)?;
                if bytes.is_empty() && !is_binary {
                    return Err(bytes.error("the text of an attribute or type is empty"));
                }
                if entries.attribute_slots.len() == attribute_count {
                    entries.types.push(Entry::new(bytes, dialect, is_binary));
                } else if is_builtin
                    && is_binary
                    && let [FILE_POSITION, rest @ ..] = bytes.rest()
                    && let Ok(length) = rest.len().try_into()
                {
                    entries.attribute_slots.push(Slot::FilePosition { offset: bytes.range().start as u32 + 1, length });
                } else {
                    entries.attribute_slots.push(Slot::Entry(entries.attributes.len() as u32));
                    entries.attributes.push(Entry::new(bytes, dialect, is_binary));
                }
            }
        }
        if entries.attribute_slots.len() != attribute_count || entries.types.len() != type_count {
            return Err(sizes.error(format_args!(
                "these are not the sizes of {attribute_count} attributes and {type_count} types"
            )));
        }
        Ok(entries)
    }
}

/// The file of the last position that was decoded, which is usually that of the next one too.
#[derive(Default)]
pub(super) struct LastFile(Option<(u64, Identifier)>);

impl Tables<'_> {
    pub(super) fn decode_entries(&self, parser: &mut FragmentParser<'_>) -> Decoded<()> {
        // A text refers to no other entry, so the texts can go first.
        for entry in &self.entries.types {
            self.parse(entry, "a type", parser, |parser, range| parser.ty(range))?;
        }
        for entry in &self.entries.attributes {
            self.parse(entry, "an attribute", parser, |parser, range| parser.attribute(range))?;
        }
        for entry in &self.entries.types {
            self.type_entry(entry, 0)?;
        }
        for entry in &self.entries.attributes {
            self.attribute_entry(entry, 0)?;
        }
        Ok(())
    }

    /// The type with this index, which was read from `input` within `depth` other entries.
    #[inline]
    pub(super) fn ty(&self, input: &Input<'_>, index: u64, depth: usize) -> Decoded<Type> {
        let entry = input.lookup(&self.entries.types, index, "type")?;
        match entry.value.get() {
            Some(&ty) => Ok(ty),
            None => self.type_entry(entry, depth),
        }
    }

    pub(super) fn attribute(&self, input: &Input<'_>, index: u64, depth: usize) -> Decoded<Attribute> {
        match *input.lookup(&self.entries.attribute_slots, index, "attribute")? {
            Slot::Entry(entry) => self.attribute_entry(&self.entries.attributes[entry as usize], depth).cloned(),
            Slot::FilePosition { .. } => {
                Ok(Attribute::new(self.location(input, index, depth, &mut LastFile::default())?))
            }
        }
    }

    #[inline]
    pub(super) fn location(
        &self,
        input: &Input<'_>,
        index: u64,
        depth: usize,
        last_file: &mut LastFile,
    ) -> Decoded<Location> {
        let (offset, length) = match *input.lookup(&self.entries.attribute_slots, index, "attribute")? {
            Slot::FilePosition { offset, length } => (offset as usize, usize::from(length)),
            Slot::Entry(entry) => return self.other_location(input, entry, depth),
        };
        // It may look past its end, which makes reading numbers faster. The end is checked afterwards.
        let mut data = Input::new(self.container.file, offset..self.container.file.len());
        let (file_index, line, column) = (data.number()?, data.number()?, data.number()?);
        let (Ok(line), Ok(column), true) = (line.try_into(), column.try_into(), data.range().start == offset + length)
        else {
            return Err(data.error("a position in a source file is malformed"));
        };
        let file = match last_file.0 {
            Some((index, file)) if index == file_index => file,
            _ => last_file.0.insert((file_index, self.name(&data, file_index, depth)?)).1,
        };
        Ok(Location::file(file, line, column))
    }

    fn other_location(&self, input: &Input<'_>, entry: u32, depth: usize) -> Decoded<Location> {
        let attribute = self.attribute_entry(&self.entries.attributes[entry as usize], depth)?;
        if depth == 0 {
            self.spend(attribute.expanded_size())?;
        }
        attribute.get().cloned().ok_or_else(|| input.error(format_args!("expected a location, not {attribute}")))
    }

    /// The string attribute with this index.
    pub(super) fn text(&self, input: &Input<'_>, index: u64, depth: usize) -> Decoded<&Text> {
        let text = match *input.lookup(&self.entries.attribute_slots, index, "attribute")? {
            Slot::Entry(entry) => self.attribute_entry(&self.entries.attributes[entry as usize], depth)?.as_text(),
            Slot::FilePosition { .. } => None,
        };
        let text = text.ok_or_else(|| input.error(format_args!("the attribute #{index} is not a string")))?;
        self.spend(text.len())?;
        Ok(text)
    }

    pub(super) fn name(&self, input: &Input<'_>, index: u64, depth: usize) -> Decoded<Identifier> {
        self.text(input, index, depth)?
            .as_str()
            .map(Identifier::new)
            .ok_or_else(|| input.error("a name is not valid UTF-8"))
    }

    fn type_entry(&self, entry: &Entry<Type>, depth: usize) -> Decoded<Type> {
        let decode = || {
            let dialect = &self.dialects[entry.dialect as usize];
            let ty = match dialect.encodings.and_then(|encodings| encodings.read_type.as_ref()) {
                _ if dialect.name == builtin::DIALECT => self.decode(entry, depth, &builtin::types::read),
                Some(read) => self.decode(entry, depth, read),
                None => Err(self.lacks_encodings(dialect.name)),
            }?;
            self.check_expansion(ty.expanded_size() as u64).map(|()| ty)
        };
        self.once(entry, "a type", depth, decode).copied()
    }

    fn attribute_entry<'e>(&self, entry: &'e Entry<Attribute>, depth: usize) -> Decoded<&'e Attribute> {
        let decode = || {
            let dialect = &self.dialects[entry.dialect as usize];
            let attribute = match dialect.encodings.and_then(|encodings| encodings.read_attribute.as_ref()) {
                _ if dialect.name == builtin::DIALECT => self.decode(entry, depth, &builtin::attributes::read),
                Some(read) => self.decode(entry, depth, read),
                None => Err(self.lacks_encodings(dialect.name)),
            }?;
            self.check_expansion(attribute.expanded_size() as u64).map(|()| attribute)
        };
        self.once(entry, "an attribute", depth, decode)
    }

    fn lacks_encodings(&self, dialect: &str) -> DecodeError {
        let why = if self.context.dialect(dialect).is_some() {
            "that encoding is not known"
        } else {
            "the dialect is not loaded"
        };
        DecodeError::new(format_args!("it is in the dialect's own encoding, and {why}"))
    }

    /// The value of `entry`, which is decoded now if that has not happened yet.
    #[inline]
    fn once<'e, T: Send>(
        &self,
        entry: &'e Entry<T>,
        noun: &str,
        depth: usize,
        decode: impl FnOnce() -> Decoded<T> + Send,
    ) -> Decoded<&'e T> {
        if let Some(value) = entry.value.get() {
            return Ok(value);
        }
        let decoded = if depth < MOST_NESTED_ENTRIES {
            with_stack(depth, decode)
        } else {
            Err(DecodeError::new(format_args!("it holds itself, or nests past the limit of {NESTING_LIMIT} levels")))
        };
        let dialect = self.dialects[entry.dialect as usize].name.escape_debug();
        let value = decoded
            .map_err(|error| error.at(entry.start as usize).about(format_args!("{noun} of the dialect '{dialect}'")))?;
        Ok(entry.value.get_or_init(|| value))
    }

    fn decode<T>(&self, entry: &Entry<T>, depth: usize, read: &dyn Fn(&mut Decoder<'_>) -> Decoded<T>) -> Decoded<T> {
        let input = Input::new(self.container.file, entry.start as usize..entry.end as usize);
        let mut decoder = Decoder::new(self, input, &self.dialects[entry.dialect as usize], depth + 1);
        let value = read(&mut decoder)?;
        decoder.finish().map(|()| value)
    }

    /// Reads `entry` by `rule`, if it is stored as text.
    fn parse<T: Send>(
        &self,
        entry: &Entry<T>,
        noun: &str,
        parser: &mut FragmentParser<'_>,
        rule: fn(&mut FragmentParser<'_>, Range<usize>) -> Parsed<T>,
    ) -> Decoded<()> {
        if !entry.is_text {
            return Ok(());
        }
        if !self.container.is_own {
            parser.forget_distinct_numbers();
        }
        let end = entry.end as usize - 1;
        let parsed = match self.container.file[end] {
            0 => rule(parser, entry.start as usize..end).map_err(|error| DecodeError::new(error.message())),
            _ => Err(DecodeError::new("its text does not end in a zero byte")),
        };
        self.once(entry, noun, 0, || parsed).map(|_| ())
    }
}
