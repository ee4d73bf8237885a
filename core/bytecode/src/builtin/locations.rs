//! Locations, which are attributes in bytecode.

use isogloss_ir::{Attribute, FilePosition, Location, LocationKind};

use super::codes;
use crate::{Decoded, Decoder, Encoder};

/// Reads the location with this code, if it is that of a location.
pub(super) fn read(decoder: &mut Decoder<'_>, code: u64) -> Decoded<Option<Location>> {
    Ok(Some(match code {
        codes::UNKNOWN_LOCATION => Location::UNKNOWN,
        codes::FILE_POSITION => Location::file(decoder.name_attribute()?, decoder.number()?, decoder.number()?),
        codes::FILE_RANGE => read_range(decoder)?,
        codes::NAMED_LOCATION => Location::named(decoder.text_attribute()?, decoder.location()?)?,
        codes::CALL_SITE => Location::call_site(decoder.location()?, decoder.location()?)?,
        codes::FUSED | codes::FUSED_WITH_METADATA => {
            let parts = decoder.list(Decoder::location)?;
            // Fusing copies the parts of a part that is fused itself.
            decoder.spend(parts.iter().map(|part| part.fused_parts().len() * size_of::<Location>()).sum())?;
            let metadata = (code == codes::FUSED_WITH_METADATA).then(|| decoder.attribute()).transpose()?;
            Location::fused(parts, metadata)?
        }
        _ => return Ok(None),
    }))
}

fn read_range(decoder: &mut Decoder<'_>) -> Decoded<Location> {
    let file = decoder.name_attribute()?;
    let [line, column, end_line, end_column] = match *decoder.list(Decoder::number)? {
        [] => [0; 4],
        [line] => [line, 0, line, 0],
        [line, column] => [line, column, line, column],
        [line, column, end_column] => [line, column, line, end_column],
        [line, column, end_line, end_column] => [line, column, end_line, end_column],
        _ => return Err(decoder.error("a range in a file has at most four numbers")),
    };
    Ok(Location::range(FilePosition::new(file, line, column), end_line, end_column))
}

pub(super) fn write(encoder: &mut Encoder<'_>, location: &Location) -> bool {
    let file = |position: FilePosition| Attribute::from(position.file().as_str());
    match location.kind() {
        LocationKind::Unknown => encoder.number(codes::UNKNOWN_LOCATION),
        LocationKind::File(at) => {
            encoder.number(codes::FILE_POSITION).attribute(&file(at)).number(at.line()).number(at.column())
        }
        LocationKind::Range { start, end } => {
            let numbers = [start.line(), start.column(), end.line(), end.column()];
            encoder.number(codes::FILE_RANGE).attribute(&file(start)).list(numbers, Encoder::number)
        }
        LocationKind::Named { name, child } => {
            encoder.number(codes::NAMED_LOCATION).text_attribute(name).location(child)
        }
        LocationKind::CallSite { callee, caller } => encoder.number(codes::CALL_SITE).location(callee).location(caller),
        LocationKind::Fused { metadata: None } => {
            encoder.number(codes::FUSED).list(location.fused_parts(), Encoder::location)
        }
        LocationKind::Fused { metadata: Some(metadata) } => encoder
            .number(codes::FUSED_WITH_METADATA)
            .list(location.fused_parts(), Encoder::location)
            .attribute(metadata),
        _ => return false,
    };
    true
}
