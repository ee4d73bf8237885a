//! Resources: named blobs, strings and booleans, in groups that each belong to a tool or a dialect.

use isogloss_ir::__private::FragmentParser;
use isogloss_ir::Text;
use isogloss_ir::attributes::{Blob, Resource, ResourceEntry, ResourceOwner, ResourceValue};

use super::tables::Tables;
use crate::wire::{Input, Section, resource_kinds};
use crate::{Decoded, builtin};

/// One resource as the file has it. It has no data if it is only declared.
struct Stored<'a> {
    key: Text,
    kind: u8,
    data: Input<'a>,
}

impl<'a> Tables<'a> {
    pub(super) fn read_resources(&mut self, parser: &mut FragmentParser<'_>) -> Decoded<()> {
        let container = &self.container;
        if container
            .optional_section(Section::Resources)
            .or(container.optional_section(Section::ResourceSizes))
            .is_none()
        {
            return Ok(());
        }
        let (mut sizes, mut data) =
            (container.section(Section::ResourceSizes)?, container.section(Section::Resources)?);
        for _ in 0..sizes.count()? {
            let owner = ResourceOwner::External(self.string(&mut sizes)?);
            for _ in 0..sizes.count()? {
                let stored = self.next_resource(&mut sizes, &mut data)?;
                self.add_other_resource(&owner, stored)?;
            }
        }
        while !sizes.is_empty() {
            let dialect = sizes.item(&self.dialects, "dialect")?.name;
            for _ in 0..sizes.count()? {
                let stored = self.next_resource(&mut sizes, &mut data)?;
                if dialect == builtin::DIALECT {
                    self.add_builtin_resource(stored, parser)?;
                } else {
                    Self::check_unknown(self.context, dialect, "resource group", dialect)?;
                    self.resources.push(None);
                    self.add_other_resource(&ResourceOwner::Dialect(dialect.into()), stored)?;
                }
            }
        }
        Ok(())
    }

    /// Reads the index of a string.
    pub(super) fn string(&self, input: &mut Input<'_>) -> Decoded<Text> {
        let text = *input.item(&self.container.strings, "string")?;
        self.spend(text.len())?;
        Ok(text.into())
    }

    fn next_resource(&self, sizes: &mut Input<'a>, data: &mut Input<'a>) -> Decoded<Stored<'a>> {
        let (key, length, kind) = (self.string(sizes)?, sizes.number()?, sizes.byte()?);
        Ok(Stored { key, kind, data: data.take(length)? })
    }

    fn add_builtin_resource(&mut self, stored: Stored<'_>, parser: &mut FragmentParser<'_>) -> Decoded<()> {
        let Stored { key, kind, mut data } = stored;
        let blob = match kind {
            _ if data.is_empty() => None,
            resource_kinds::BLOB => Some(read_blob(&mut data)?),
            _ => return Err(data.error("a builtin resource must be a blob")),
        };
        data.expect_end("a resource")?;
        let resource = Resource::new(key, blob);
        if !parser.add_resource(&resource) {
            return Err(data.error(format_args!("the resource `{}` is given twice", resource.name())));
        }
        self.resources.push(Some(resource));
        Ok(())
    }

    fn add_other_resource(&mut self, owner: &ResourceOwner, Stored { key, kind, mut data }: Stored<'_>) -> Decoded<()> {
        let value = match kind {
            _ if data.is_empty() => return Ok(()),
            resource_kinds::BLOB => ResourceValue::Text(as_hex(&read_blob(&mut data)?)),
            resource_kinds::BOOL => ResourceValue::Bool(data.byte()? != 0),
            resource_kinds::STRING => ResourceValue::Text(self.string(&mut data)?),
            _ => return Err(data.error(format_args!("there is no kind of resource with the number {kind}"))),
        };
        data.expect_end("a resource")?;
        if let ResourceOwner::Dialect(name) | ResourceOwner::External(name) = owner {
            self.spend(name.len())?;
        }
        self.other_resources.push(ResourceEntry::new(owner.clone(), key, value));
        Ok(())
    }
}

fn read_blob(data: &mut Input<'_>) -> Decoded<Blob> {
    let (alignment, length) = (data.number()?, data.number()?);
    data.align(alignment)?;
    let bytes = data.take(length)?.rest();
    let blob = u32::try_from(alignment).ok().and_then(|alignment| Blob::new(alignment, bytes.to_vec()));
    blob.ok_or_else(|| data.error(format_args!("the alignment {alignment} is too large")))
}

/// A blob as text spells it: `0x`, its alignment and its bytes.
fn as_hex(blob: &Blob) -> Text {
    let mut text = b"0x".to_vec();
    for byte in blob.alignment().to_le_bytes().iter().chain(blob.bytes()) {
        text.extend([byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)]));
    }
    text.into()
}
