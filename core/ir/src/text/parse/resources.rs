//! The `{-# ... #-}` section of a file.

use super::{Parsed, Parser};
use crate::values::Text;
use crate::values::attributes::{Blob, ResourceEntry, ResourceOwner, ResourceValue, decode_hex};

impl Parser<'_> {
    /// Fills in the blobs of builtin resources, and appends all other entries to `others`.
    pub(super) fn resource_section(&mut self, others: &mut Vec<ResourceEntry>) -> Parsed<()> {
        self.delimited::<(), ()>("{-#", "#-}", |p| {
            let is_external = p.eat("external_resources");
            if !is_external && !p.eat("dialect_resources") {
                return Err(p.expected("'dialect_resources' or 'external_resources'"));
            }
            p.expect(":")?;
            p.keyed(|p, group, start| {
                if is_external {
                    return p.resource_entries(&ResourceOwner::External(group), others);
                }
                if group == *"builtin" {
                    return p.keyed(Self::builtin_resource);
                }
                p.check_unknown(start, "resource group", &group.to_string(), &group.to_string())?;
                p.resource_entries(&ResourceOwner::Dialect(group), others)
            })
        })
    }

    /// Reads `{key: value, ...}`. `value` is given the key and its offset.
    fn keyed(&mut self, mut value: impl FnMut(&mut Self, Text, usize) -> Parsed<()>) -> Parsed<()> {
        self.delimited("{", "}", |p| {
            let (start, key) = (p.offset, p.identifier_or_string()?.into_owned());
            p.expect(":")?;
            value(p, key.into(), start)
        })
    }

    fn resource_entries(&mut self, owner: &ResourceOwner, entries: &mut Vec<ResourceEntry>) -> Parsed<()> {
        self.keyed(|p, key, _| {
            let value =
                if p.is_at("\"") { ResourceValue::Text(p.string()?) } else { ResourceValue::Bool(p.boolean()?) };
            entries.push(ResourceEntry::new(owner.clone(), key, value));
            Ok(())
        })
    }

    fn builtin_resource(&mut self, name: Text, name_start: usize) -> Parsed<()> {
        let start = self.offset;
        let blob = decode_hex(&self.string_bytes()?).and_then(|mut bytes| {
            let alignment = u32::from_le_bytes(*bytes.first_chunk()?);
            bytes.drain(..size_of_val(&alignment));
            Blob::new(alignment, bytes)
        });
        let why = "a blob is `0x` and hex bytes, of which the first four give an alignment that is a power of two";
        if self.resource(name.as_bytes()).fill(blob.ok_or_else(|| self.error_at(start, why))?) {
            return Ok(());
        }
        Err(self.error_at(name_start, format_args!("the resource `{name}` is given twice")))
    }
}
