//! How the properties of an op are laid out.
//!
//! Bytecode stores them one after another with no names, so reader and writer must agree on the layout. It is the one that
//! `mlir-tblgen` generates: the attributes sorted by name, then the properties that MLIR stores natively in the order of their
//! declaration, and last the sizes of the groups of operands and results.

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::define::{Arity, FieldKind, NativeEncoding};
use isogloss_ir::{Attribute, BitInt, Context, Identifier, OpName, Type};

use crate::wire::since;
use crate::{Decoded, Decoder, Encoder, Encodings};

/// How one property is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PropertyEncoding {
    /// An attribute that every op has.
    Attribute,
    /// An attribute that is optional or has a default.
    OptionalAttribute,
    /// A value that MLIR does not keep as an attribute. An op with one whose encoding is unknown can be neither read nor written.
    Native(NativeEncoding),
}

/// The properties of one kind of op, in the order in which they are stored.
///
/// A property that an op declares and its layout lacks is stored with the discardable attributes. One that the layout has and the
/// op does not declare is a discardable attribute of the op.
#[derive(Clone, Debug)]
pub struct PropertyLayout {
    /// Sorted by name.
    attributes: Vec<Property>,
    native: Vec<Property>,
    segments: Vec<Segments>,
    is_by_name: bool,
}

#[derive(Clone, Debug)]
struct Property {
    name: Identifier,
    encoding: PropertyEncoding,
}

/// The property that holds the sizes of the groups of operands or of results.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segments {
    pub(crate) name: &'static str,
    /// What it was called when it was an attribute, which still gives its place in the files of those versions.
    pub(crate) old_name: &'static str,
    count: usize,
}

/// One step of reading or writing the properties of an op.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Value(Identifier, PropertyEncoding),
    Segments(Segments),
}

impl PropertyLayout {
    /// The layout of the op `name`, after its dialect has adjusted it.
    pub fn of(context: &Context, name: OpName) -> Self {
        let mut layout = Self { attributes: Vec::new(), native: Vec::new(), segments: Vec::new(), is_by_name: false };
        let fields = name.description().fields();
        let operands = fields.clone().filter(|field| matches!(field.kind(), FieldKind::Operand(_))).count();
        let results = fields.clone().filter(|field| matches!(field.kind(), FieldKind::Result(_))).count();
        for field in fields.filter(|_| !name.description().has_properties_as_attributes()) {
            let FieldKind::Property { default, .. } = field.kind() else { continue };
            let is_required = field.arity() == Arity::One && default.is_none();
            match field.name() {
                name @ "operandSegmentSizes" => {
                    layout.segments.push(Segments { name, old_name: "operand_segment_sizes", count: operands });
                }
                name @ "resultSegmentSizes" => {
                    layout.segments.push(Segments { name, old_name: "result_segment_sizes", count: results });
                }
                name if let Some(native) = field.native_encoding() => {
                    _ = layout.set(name, PropertyEncoding::Native(native.clone()))
                }
                name if is_required => _ = layout.set(name, PropertyEncoding::Attribute),
                name => _ = layout.set(name, PropertyEncoding::OptionalAttribute),
            }
        }
        if let Some(adjust) = Encodings::of(context, name.dialect()).and_then(|it| it.adjust_properties.as_ref()) {
            adjust(name, &mut layout);
        }
        layout
    }

    /// Adds a property, or gives it another encoding. An attribute takes its place by name, and any other goes after those so far.
    pub fn set(&mut self, name: &str, encoding: PropertyEncoding) -> &mut Self {
        self.remove(name);
        let property = Property { name: name.into(), encoding };
        if matches!(property.encoding, PropertyEncoding::Attribute | PropertyEncoding::OptionalAttribute) {
            let position = self.attributes.partition_point(|other| other.name.as_str() < name);
            self.attributes.insert(position, property);
        } else {
            self.native.push(property);
        }
        self
    }

    /// Takes a property out of the layout.
    pub fn remove(&mut self, name: &str) -> &mut Self {
        self.attributes.retain(|property| property.name.as_str() != name);
        self.native.retain(|property| property.name.as_str() != name);
        self.segments.retain(|segments| segments.name != name);
        self
    }

    /// Has the properties written as a dictionary, as those of an unregistered op are. That suits an op which MLIR does not define:
    /// MLIR can then carry it, and the op can gain properties without making its old files unreadable.
    pub fn store_by_name(&mut self) -> &mut Self {
        self.is_by_name = true;
        self
    }

    /// Whether [`store_by_name`](Self::store_by_name) was called.
    pub fn is_stored_by_name(&self) -> bool {
        self.is_by_name
    }

    /// The properties in their order, without the sizes of groups.
    pub fn properties(&self) -> impl Iterator<Item = (&str, &PropertyEncoding)> {
        self.attributes.iter().chain(&self.native).map(|property| (property.name.as_str(), &property.encoding))
    }

    pub(crate) fn segments(&self) -> &[Segments] {
        &self.segments
    }

    /// What a file of this version holds for an op. It is nothing if the properties are among the attributes.
    pub(crate) fn steps(&self, version: u64) -> Vec<Step> {
        if version < since::PROPERTIES {
            return Vec::new();
        }
        let mut steps: Vec<Step> =
            self.properties().map(|(name, encoding)| Step::Value(name.into(), encoding.clone())).collect();
        for (earlier, &segments) in self.segments.iter().enumerate() {
            if version >= since::NATIVE_SEGMENT_SIZES {
                steps.push(Step::Segments(segments));
            } else {
                let position = self.attributes.partition_point(|other| other.name.as_str() < segments.old_name);
                steps.insert(position + earlier, Step::Value(segments.name.into(), PropertyEncoding::Attribute));
            }
        }
        steps
    }
}

const UNKNOWN_ENCODING: &str = "its encoding is not known";

impl Step {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Step::Value(name, _) => name.as_str(),
            Step::Segments(segments) => segments.name,
        }
    }

    pub(crate) fn read(&self, decoder: &mut Decoder<'_>) -> Decoded<Option<Attribute>> {
        match self {
            Step::Value(_, PropertyEncoding::Attribute) => decoder.attribute().map(Some),
            Step::Value(_, PropertyEncoding::OptionalAttribute) => decoder.optional_attribute(),
            Step::Value(_, PropertyEncoding::Native(NativeEncoding::Flag)) => {
                Ok(decoder.bool()?.then_some(Attribute::UNIT))
            }
            Step::Value(_, PropertyEncoding::Native(encoding)) => read_native(decoder, encoding).map(Some),
            Step::Segments(segments) => read_sizes(decoder, segments.count).map(Some),
        }
    }

    /// Fails with the reason if `value` does not suit the step.
    pub(crate) fn write(&self, encoder: &mut Encoder<'_>, value: Option<&Attribute>) -> Result<(), &'static str> {
        match self {
            Step::Value(_, PropertyEncoding::Attribute) => value.map(|value| _ = encoder.attribute(value)),
            Step::Value(_, PropertyEncoding::OptionalAttribute) => {
                encoder.optional_attribute(value);
                Some(())
            }
            Step::Value(_, PropertyEncoding::Native(flag @ NativeEncoding::Flag)) => {
                write_native(encoder, flag, value.unwrap_or(&false.into()))
            }
            Step::Value(_, PropertyEncoding::Native(NativeEncoding::Unknown)) => return Err(UNKNOWN_ENCODING),
            Step::Value(_, PropertyEncoding::Native(encoding)) => {
                value.and_then(|value| write_native(encoder, encoding, value))
            }
            Step::Segments(_) => value.and_then(Attribute::get).map(|sizes| write_sizes(encoder, sizes)),
        }
        .ok_or("its value does not suit its encoding")
    }
}

fn read_native(decoder: &mut Decoder<'_>, encoding: &NativeEncoding) -> Decoded<Attribute> {
    Ok(match encoding {
        NativeEncoding::Integer(ty) => read_number(decoder, *ty)?,
        NativeEncoding::Bool => decoder.bool()?.into(),
        NativeEncoding::Flag => {
            if decoder.bool()? {
                Attribute::UNIT
            } else {
                false.into()
            }
        }
        NativeEncoding::Text => decoder.text()?.into(),
        NativeEncoding::Array(element) => {
            Attribute::try_new(Array::from_iter(decoder.list(|it| read_native(it, element))?))?
        }
        NativeEncoding::DenseArray(ty) => {
            Attribute::try_new(DenseArray::new(*ty, decoder.list(|it| read_number(it, *ty))?)?)?
        }
        NativeEncoding::Optional(inner) => {
            let value = decoder.bool()?.then(|| read_native(decoder, inner)).transpose()?;
            Attribute::try_new(Array::from_iter(value))?
        }
        _ => return Err(decoder.error(UNKNOWN_ENCODING)),
    })
}

/// Gives `None` if `value` does not suit the encoding.
fn write_native(encoder: &mut Encoder<'_>, encoding: &NativeEncoding, value: &Attribute) -> Option<()> {
    match encoding {
        // MLIR cuts a number to the width of its C++ type, so a negative one needs no sign extension.
        NativeEncoding::Integer(_) => _ = encoder.number(value.as_integer()?.to_u64()?),
        NativeEncoding::Bool | NativeEncoding::Flag => _ = encoder.bool(value.is_unit() || value.as_bool()?),
        NativeEncoding::Text => _ = encoder.text(value.as_text()?),
        NativeEncoding::DenseArray(_) => {
            encoder.list(value.get::<DenseArray>()?.integers(), |encoder, number| encoder.number(number as u64));
        }
        NativeEncoding::Array(element) | NativeEncoding::Optional(element) => {
            let array = value.get::<Array>()?;
            match encoding {
                NativeEncoding::Array(_) => encoder.number(array.len() as u64),
                _ if array.len() <= 1 => encoder.bool(!array.is_empty()),
                _ => return None,
            };
            array.iter().try_for_each(|item| write_native(encoder, element, item))?;
        }
        _ => return None,
    }
    Some(())
}

fn read_number(decoder: &mut Decoder<'_>, ty: Type) -> Decoded<Attribute> {
    let number: u64 = decoder.number()?;
    let bits = ty.integer_width().map(|width| BitInt::new(width, number as i64));
    match bits.filter(|bits| bits.to_u64() == Some(number) || bits.to_i64() == Some(number as i64)) {
        Some(bits) => Ok(Attribute::from_bits(ty, bits)),
        None => Err(decoder.error(format_args!("{number} is no value of '{ty}'"))),
    }
}

/// The most bits that the position of a size can take in the sparse form.
const POSITION_BITS: u32 = 8;

/// Reads `count` sizes. They are listed in full or, if most are 0, as the others with their positions in the low bits.
fn read_sizes(decoder: &mut Decoder<'_>, count: usize) -> Decoded<Attribute> {
    let mut sizes = vec![0; count];
    let (listed, is_sparse) = decoder.flagged_number()?;
    let position_bits: u32 = if is_sparse && listed > 0 { decoder.number()? } else { 0 };
    if listed > count as u64 || position_bits > POSITION_BITS {
        return Err(decoder.error(format_args!("these are not the sizes of {count} groups")));
    }
    for index in 0..listed {
        let number: u64 = decoder.number()?;
        let position = if is_sparse { number & ((1 << position_bits) - 1) } else { index };
        match (sizes.get_mut(position as usize), i32::try_from(number >> position_bits)) {
            (Some(slot), Ok(size)) => *slot = size,
            _ => return Err(decoder.error(format_args!("these are not the sizes of {count} groups"))),
        }
    }
    Ok(Attribute::new(DenseArray::from_iter(sizes)))
}

fn write_sizes(encoder: &mut Encoder<'_>, sizes: &DenseArray) {
    // The sparse form would save a few bytes for each distinct list of sizes, and no more.
    encoder.flagged_number(sizes.len() as u64, false);
    for size in sizes.integers() {
        encoder.number(size as u64);
    }
}
