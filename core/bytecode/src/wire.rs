//! The constants of the format, and its encodings of numbers.
//!
//! A number takes one to nine bytes. The count of trailing zeros in the first byte says how many more follow, and the value is in
//! the remaining bits, little-endian. A *flagged* number has a boolean in the lowest bit of its value.

use std::ops::Range;

use crate::{DecodeError, Decoded};

pub(crate) const MAGIC: &[u8] = b"ML\xEFR";

/// The version that MLIR 22 writes, which is the latest that is known here.
pub const LATEST_VERSION: u64 = 6;

/// The first version that has each feature.
pub(crate) mod since {
    pub(crate) const DIALECT_VERSIONS: u64 = 1;
    pub(crate) const BODY_SECTIONS: u64 = 2;
    pub(crate) const USE_LIST_ORDERS: u64 = 3;
    pub(crate) const OPTIONAL_ARGUMENT_LOCATIONS: u64 = 4;
    pub(crate) const OP_NAME_COUNT: u64 = 4;
    pub(crate) const PROPERTIES: u64 = 5;
    pub(crate) const NATIVE_SEGMENT_SIZES: u64 = 6;
}

/// The bits that say which parts an op has.
pub(crate) mod op_parts {
    pub(crate) const ATTRIBUTES: u8 = 1;
    pub(crate) const RESULTS: u8 = 2;
    pub(crate) const OPERANDS: u8 = 4;
    pub(crate) const SUCCESSORS: u8 = 8;
    pub(crate) const REGIONS: u8 = 16;
    pub(crate) const USE_LIST_ORDERS: u8 = 32;
    pub(crate) const PROPERTIES: u8 = 64;
    pub(crate) const ALL: u8 = 127;
}

pub(crate) mod resource_kinds {
    pub(crate) const BLOB: u8 = 0;
    pub(crate) const BOOL: u8 = 1;
    pub(crate) const STRING: u8 = 2;
}

/// How the producer's name starts in the files written here. In those, `distinct[0]<>` means the same in the text of every entry.
/// MLIR numbers each text from 0.
pub(crate) const PRODUCER: &str = "isogloss";

/// Set in the id of a section whose data is aligned.
pub(crate) const ALIGNED_SECTION: u8 = 0x80;
const PADDING: u8 = 0xCB;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Section {
    Strings,
    Dialects,
    Entries,
    EntrySizes,
    Ir,
    Resources,
    ResourceSizes,
    DialectVersion,
    Properties,
}

impl Section {
    /// In the order of their ids.
    pub(crate) const ALL: [Section; 9] = {
        use Section::*;
        [Strings, Dialects, Entries, EntrySizes, Ir, Resources, ResourceSizes, DialectVersion, Properties]
    };

    pub(crate) fn description(self) -> &'static str {
        match self {
            Section::Strings => "strings",
            Section::Dialects => "dialects",
            Section::Entries => "attributes and types",
            Section::EntrySizes => "sizes of attributes and types",
            Section::Ir => "ops",
            Section::Resources => "resources",
            Section::ResourceSizes => "sizes of resources",
            Section::DialectVersion => "a dialect's version",
            Section::Properties => "properties",
        }
    }
}

/// Reads a part of a file. Offsets count from the start of the whole file.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    /// The file up to the end of the part.
    bytes: &'a [u8],
    offset: usize,
}

impl<'a> Input<'a> {
    pub(crate) fn new(file: &'a [u8], range: Range<usize>) -> Self {
        Self { bytes: &file[..range.end], offset: range.start }
    }

    pub(crate) fn range(&self) -> Range<usize> {
        self.offset..self.bytes.len()
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.bytes[self.offset..]
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.bytes.len() - self.offset
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[cold]
    pub(crate) fn error(&self, message: impl std::fmt::Display) -> DecodeError {
        DecodeError::new(message).at(self.offset)
    }

    pub(crate) fn expect_end(&self, what: &str) -> Decoded<()> {
        if self.is_empty() { Ok(()) } else { Err(self.error(format_args!("there are bytes left after {what}"))) }
    }

    #[inline]
    pub(crate) fn byte(&mut self) -> Decoded<u8> {
        let byte = *self.bytes.get(self.offset).ok_or_else(|| self.error("the data ends too early"))?;
        self.offset += 1;
        Ok(byte)
    }

    /// Splits off the next `length` bytes.
    pub(crate) fn take(&mut self, length: u64) -> Decoded<Input<'a>> {
        if length > self.len() as u64 {
            return Err(self
                .error(format_args!("the data ends too early: {length} bytes should follow, but {} do", self.len())));
        }
        let start = self.offset;
        self.offset += length as usize;
        Ok(Input::new(self.bytes, start..self.offset))
    }

    /// Splits off bytes that have their length in front.
    pub(crate) fn sized(&mut self) -> Decoded<Input<'a>> {
        let length = self.number()?;
        self.take(length)
    }

    #[inline]
    pub(crate) fn number(&mut self) -> Decoded<u64> {
        // With eight bytes at hand, no branch depends on the length of the number.
        if let Some(&word) = self.bytes.get(self.offset..).and_then(<[u8]>::first_chunk)
            && word[0] != 0
        {
            let length = word[0].trailing_zeros() + 1;
            self.offset += length as usize;
            return Ok(u64::from_le_bytes(word) << (64 - 8 * length) >> (64 - 7 * length));
        }
        self.number_by_bytes()
    }

    fn number_by_bytes(&mut self) -> Decoded<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let mut value = 0;
        for position in 0..more {
            value |= u64::from(self.byte()?) << (8 * position);
        }
        Ok(if first == 0 { value } else { (value << 8 | u64::from(first)) >> (more + 1) })
    }

    #[inline]
    pub(crate) fn flagged(&mut self) -> Decoded<(u64, bool)> {
        self.number().map(|number| (number >> 1, number & 1 == 1))
    }

    /// Reads how many items follow.
    #[inline]
    pub(crate) fn count(&mut self) -> Decoded<usize> {
        let count = self.number()?;
        self.check_count(count)
    }

    /// Each item takes a byte at least, so a count that passes cannot ask for much more memory than the input takes.
    #[inline]
    pub(crate) fn check_count(&self, count: u64) -> Decoded<usize> {
        if count > self.len() as u64 {
            return Err(self.error(format_args!("{count} items cannot fit in the {} bytes that follow", self.len())));
        }
        Ok(count as usize)
    }

    /// The item of `table` that an index from the file names.
    #[inline]
    pub(crate) fn lookup<'t, T>(&self, table: &'t [T], index: u64, noun: &str) -> Decoded<&'t T> {
        let item = usize::try_from(index).ok().and_then(|index| table.get(index));
        item.ok_or_else(|| self.error(format_args!("there is no {noun} #{index} among {}", table.len())))
    }

    /// Reads an index into `table`.
    #[inline]
    pub(crate) fn item<'t, T>(&mut self, table: &'t [T], noun: &str) -> Decoded<&'t T> {
        let index = self.number()?;
        self.lookup(table, index, noun)
    }

    pub(crate) fn align(&mut self, alignment: u64) -> Decoded<()> {
        if !alignment.is_power_of_two() {
            return Err(self.error(format_args!("the alignment {alignment} is not a power of two")));
        }
        while !(self.offset as u64).is_multiple_of(alignment) {
            if self.byte()? != PADDING {
                return Err(self.error("expected padding up to the alignment"));
            }
        }
        Ok(())
    }

    pub(crate) fn any_section(&mut self) -> Decoded<(Section, Input<'a>)> {
        let id = self.byte()?;
        let section = *self.lookup(&Section::ALL, u64::from(id & !ALIGNED_SECTION), "kind of section")?;
        let length = self.number()?;
        if id & ALIGNED_SECTION != 0 {
            let alignment = self.number()?;
            self.align(alignment)?;
        }
        Ok((section, self.take(length)?))
    }

    pub(crate) fn section(&mut self, wanted: Section) -> Decoded<Input<'a>> {
        match self.any_section()? {
            (section, data) if section == wanted => Ok(data),
            (_, data) => Err(data.error(format_args!("expected a section of {}", wanted.description()))),
        }
    }
}

/// Writes to a buffer.
pub(crate) trait Output {
    fn number(&mut self, value: u64);

    #[inline]
    fn index(&mut self, value: usize) {
        self.number(value as u64);
    }

    #[inline]
    fn flagged(&mut self, value: usize, flag: bool) {
        self.number((value as u64) << 1 | u64::from(flag));
    }

    fn sized(&mut self, bytes: &[u8]);

    /// Writes the start of a section of `length` bytes that needs no alignment.
    fn section_header(&mut self, section: Section, length: usize);

    /// Pads the buffer, which will stand at `offset` of the file.
    fn align(&mut self, offset: usize, alignment: usize);
}

impl Output for Vec<u8> {
    #[inline]
    fn number(&mut self, value: u64) {
        let length = number_length(value);
        if length == 9 {
            self.push(0);
            self.extend_from_slice(&value.to_le_bytes());
        } else {
            // A store of a whole word is faster than a copy whose length varies.
            let end = self.len() + length;
            self.extend_from_slice(&((value << 1 | 1) << (length - 1)).to_le_bytes());
            self.truncate(end);
        }
    }

    fn sized(&mut self, bytes: &[u8]) {
        self.index(bytes.len());
        self.extend_from_slice(bytes);
    }

    fn section_header(&mut self, section: Section, length: usize) {
        self.push(section as u8);
        self.index(length);
    }

    fn align(&mut self, offset: usize, alignment: usize) {
        self.resize((offset + self.len()).next_multiple_of(alignment) - offset, PADDING);
    }
}

/// How many bytes `value` takes.
#[inline]
pub(crate) fn number_length(value: u64) -> usize {
    ((value | 1).ilog2() / 7 + 1).min(9) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_every_length_read_back_with_and_without_bytes_after_them() {
        for value in (0..64).flat_map(|shift| [(1 << shift) - 1, 1 << shift]).chain([u64::MAX]) {
            for trailing in [0, 8] {
                let mut bytes = Vec::new();
                bytes.number(value);
                assert_eq!(bytes.len(), number_length(value));
                bytes.resize(bytes.len() + trailing, 0xFF);
                let mut input = Input::new(&bytes, 0..bytes.len());
                assert_eq!((input.number().ok(), input.len()), (Some(value), trailing));
            }
        }
    }

    #[test]
    fn the_first_byte_gives_the_length() {
        let mut bytes = Vec::new();
        bytes.number(5);
        bytes.number(300);
        assert_eq!(bytes, [0b1011, 0b1011_0010, 0b100]);
    }
}
