//! What a dialect writes its encodings with.

use std::fmt;

use isogloss_ir::attributes::Resource;
use isogloss_ir::{Attribute, BitInt, Float, Invalid, Location, Text, Type};

use super::tables::Tables;
use crate::wire::Output;

/// Writes the bytes of one attribute or type. Its methods chain.
///
/// Types, attributes and strings are written as indices into tables, so each is stored once however often it is used.
pub struct Encoder<'a> {
    tables: &'a mut Tables,
    bytes: Vec<u8>,
    failure: Option<Invalid>,
}

impl<'a> Encoder<'a> {
    /// An encoder that appends to `bytes`.
    pub(super) fn new(tables: &'a mut Tables, bytes: Vec<u8>) -> Self {
        Self { tables, bytes, failure: None }
    }

    pub(super) fn finish(self) -> Result<Vec<u8>, Invalid> {
        self.failure.map_or(Ok(self.bytes), Err)
    }

    /// The version of the format that is being written.
    pub fn version(&self) -> u64 {
        self.tables.version
    }

    /// Writes a number that is not negative. A small one takes few bytes.
    pub fn number(&mut self, number: impl Into<u64>) -> &mut Self {
        self.bytes.number(number.into());
        self
    }

    /// Writes a number that may be negative.
    pub fn signed_number(&mut self, number: i64) -> &mut Self {
        self.number((number << 1 ^ number >> 63) as u64)
    }

    /// Writes a number of up to 63 bits together with a boolean.
    pub fn flagged_number(&mut self, number: u64, flag: bool) -> &mut Self {
        self.number(number << 1 | u64::from(flag))
    }

    /// Writes a boolean, as one byte.
    pub fn bool(&mut self, flag: bool) -> &mut Self {
        self.bytes.push(flag.into());
        self
    }

    /// Writes an integer without its width, which the reader must know.
    pub fn integer(&mut self, integer: &BitInt) -> &mut Self {
        match (integer.width(), integer.to_u64()) {
            (..=8, Some(bits)) => self.bytes.push(bits as u8),
            (..=64, Some(bits)) => _ = self.signed_number(bits as i64),
            _ => {
                let mut bytes = Vec::new();
                integer.write_le_bytes(&mut bytes);
                let length = bytes.iter().rposition(|&byte| byte != 0).map_or(1, |last| last + 1);
                bytes.resize(length.next_multiple_of(8), 0);
                self.list(bytes.as_chunks().0, |encoder, &word| encoder.signed_number(i64::from_le_bytes(word)));
            }
        }
        self
    }

    /// Writes a float without its format, which the reader must know.
    pub fn float(&mut self, float: Float) -> &mut Self {
        self.integer(&BitInt::from_u128(float.format().width(), float.bits()))
    }

    /// Writes a string.
    pub fn text(&mut self, text: &Text) -> &mut Self {
        self.bytes.index(self.tables.strings.add(text));
        self
    }

    /// Writes bytes in place, with their length.
    pub fn blob(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.sized(bytes);
        self
    }

    /// Writes the count of `items`, and then each of them.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        let items = items.into_iter();
        self.bytes.index(items.len());
        for item in items {
            write(self, item);
        }
        self
    }

    /// Writes a type.
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.bytes.index(self.tables.types.add(&ty));
        self
    }

    /// Writes an attribute.
    pub fn attribute(&mut self, attribute: &Attribute) -> &mut Self {
        self.bytes.index(self.tables.attributes.add(attribute));
        self
    }

    /// Writes an attribute that may be absent.
    pub fn optional_attribute(&mut self, attribute: Option<&Attribute>) -> &mut Self {
        let index = attribute.map_or(0, |attribute| self.tables.attributes.add(attribute));
        self.bytes.flagged(index, attribute.is_some());
        self
    }

    /// Writes a location as an attribute.
    pub fn location(&mut self, location: &Location) -> &mut Self {
        match Attribute::try_new(location.clone()) {
            Ok(attribute) => _ = self.attribute(&attribute),
            Err(why) => self.failure = Some(why),
        }
        self
    }

    /// Writes a string as an attribute.
    pub fn text_attribute(&mut self, text: &Text) -> &mut Self {
        self.attribute(&text.clone().into())
    }

    /// Writes a reference to a builtin resource, and makes sure that the file holds the resource.
    pub fn resource(&mut self, resource: &Resource) -> &mut Self {
        self.bytes.index(self.tables.resources.add(resource));
        self
    }
}

impl fmt::Debug for Encoder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Encoder").field("length", &self.bytes.len()).finish_non_exhaustive()
    }
}
