//! What a dialect reads its encodings with.

use std::fmt;

use isogloss_ir::attributes::Resource;
use isogloss_ir::{Attribute, BitInt, Context, Float, FloatFormat, Identifier, Location, Text, Type};

use super::entries::LastFile;
use super::tables::{Dialect, Tables};
use crate::wire::Input;
use crate::{DecodeError, Decoded};

/// Reads the bytes of one attribute or type. Each method reads what the [`Encoder`](crate::Encoder)'s of the same name wrote.
pub struct Decoder<'a> {
    tables: &'a Tables<'a>,
    input: Input<'a>,
    dialect_version: Option<&'a [u64]>,
    depth: usize,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(tables: &'a Tables<'a>, input: Input<'a>, dialect: &'a Dialect<'a>, depth: usize) -> Self {
        Self { tables, input, dialect_version: dialect.version.as_deref(), depth }
    }

    pub(super) fn finish(self) -> Decoded<()> {
        self.input.expect_end("its end")
    }

    /// The dialects that the file is read with.
    pub fn context(&self) -> &'a Context {
        self.tables.context
    }

    /// The version of the format that the file has.
    pub fn version(&self) -> u64 {
        self.tables.container.version
    }

    /// The [version](crate::Encodings::version) of the dialect that wrote the file, if it had one.
    pub fn dialect_version(&self) -> Option<&'a [u64]> {
        self.dialect_version
    }

    /// An error at the current byte. The reader adds the name of the dialect.
    pub fn error(&self, message: impl fmt::Display) -> DecodeError {
        self.input.error(message)
    }

    /// Counts `bytes` against the limit on expansion. Call it before taking memory that the size of the input does not bound.
    pub fn spend(&self, bytes: usize) -> Decoded<()> {
        self.tables.spend(bytes)
    }

    /// Reads a number that is not negative, and fails if it does not fit a `T`.
    pub fn number<T: TryFrom<u64>>(&mut self) -> Decoded<T> {
        let number = self.input.number()?;
        T::try_from(number).map_err(|_| self.error(format_args!("the number {number} is too large here")))
    }

    /// Reads a number that may be negative.
    pub fn signed_number(&mut self) -> Decoded<i64> {
        self.input.number().map(|number| (number >> 1) as i64 ^ -((number & 1) as i64))
    }

    /// Reads a number together with a boolean.
    pub fn flagged_number(&mut self) -> Decoded<(u64, bool)> {
        self.input.flagged()
    }

    /// Reads a boolean.
    pub fn bool(&mut self) -> Decoded<bool> {
        self.input.byte().map(|byte| byte != 0)
    }

    /// Reads an integer whose width is known.
    pub fn integer(&mut self, width: u32) -> Decoded<BitInt> {
        match width {
            ..=8 => Ok(BitInt::new(width, self.input.byte()?.into())),
            9..=64 => Ok(BitInt::new(width, self.signed_number()?)),
            _ => {
                self.spend(width as usize / 8)?;
                let words = self.list(|decoder| decoder.signed_number().map(i64::to_le_bytes))?;
                Ok(BitInt::from_le_bytes(width, words.as_flattened()))
            }
        }
    }

    /// Reads a float whose format is known.
    pub fn float(&mut self, format: FloatFormat) -> Decoded<Float> {
        Ok(Float::from_bits(format, self.integer(format.width())?.to_u128().unwrap_or_default()))
    }

    /// Reads a string.
    pub fn text(&mut self) -> Decoded<Text> {
        self.tables.string(&mut self.input)
    }

    /// Reads bytes that are stored in place.
    pub fn blob(&mut self) -> Decoded<&'a [u8]> {
        Ok(self.input.sized()?.rest())
    }

    /// Reads a count, and then that many items. Each item must take at least one byte.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Decoded<T>) -> Decoded<Vec<T>> {
        (0..self.input.count()?).map(|_| item(self)).collect()
    }

    /// Reads a type.
    pub fn ty(&mut self) -> Decoded<Type> {
        let index = self.input.number()?;
        self.tables.ty(&self.input, index, self.depth)
    }

    /// Reads an attribute.
    pub fn attribute(&mut self) -> Decoded<Attribute> {
        let index = self.input.number()?;
        self.tables.attribute(&self.input, index, self.depth)
    }

    /// Reads an attribute that may be absent.
    pub fn optional_attribute(&mut self) -> Decoded<Option<Attribute>> {
        let (index, is_present) = self.input.flagged()?;
        is_present.then(|| self.tables.attribute(&self.input, index, self.depth)).transpose()
    }

    /// Reads an attribute that must be a location.
    pub fn location(&mut self) -> Decoded<Location> {
        let index = self.input.number()?;
        self.tables.location(&self.input, index, self.depth, &mut LastFile::default())
    }

    /// Reads an attribute that must be a string.
    pub fn text_attribute(&mut self) -> Decoded<Text> {
        let index = self.input.number()?;
        self.tables.text(&self.input, index, self.depth).cloned()
    }

    pub(crate) fn name_attribute(&mut self) -> Decoded<Identifier> {
        let index = self.input.number()?;
        self.tables.name(&self.input, index, self.depth)
    }

    /// Reads a reference to a builtin resource.
    pub fn resource(&mut self) -> Decoded<Resource> {
        let resource = self.input.item(&self.tables.resources, "resource")?;
        resource.clone().ok_or_else(|| self.error("the resource is not one of the builtin dialect"))
    }
}

impl fmt::Debug for Decoder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Decoder").field("range", &self.input.range()).finish_non_exhaustive()
    }
}
