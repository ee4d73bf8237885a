//! The builtin attributes. Affine maps, integer sets and strided layouts have no encoding, and are stored as text.

use isogloss_ir::attributes::{
    Array, DenseArray, DenseElements, DenseStrings, Distinct, ResourceElements, SparseElements, TypedText,
};
use isogloss_ir::types::ComplexType;
use isogloss_ir::{Attribute, Dictionary, Location, SymbolRef, Text, Type};

use super::{codes, locations};
use crate::{Decoded, Decoder, Encoder};

pub(crate) fn read(decoder: &mut Decoder<'_>) -> Decoded<Attribute> {
    let code = decoder.number()?;
    let attribute = match code {
        codes::UNIT => Ok(Attribute::UNIT),
        codes::TYPE => Ok(decoder.ty()?.into()),
        codes::INTEGER => {
            let ty = decoder.ty()?;
            let width = ty.bit_width().filter(|_| !ty.is_float());
            let width = width.ok_or_else(|| decoder.error(format_args!("an integer cannot have the type '{ty}'")))?;
            Ok(Attribute::from_bits(ty, decoder.integer(width)?))
        }
        codes::FLOAT => {
            let ty = decoder.ty()?;
            let format =
                ty.float_format().ok_or_else(|| decoder.error(format_args!("a float cannot have the type '{ty}'")))?;
            Ok(decoder.float(format)?.into())
        }
        codes::STRING => Attribute::try_new(decoder.text()?),
        codes::TYPED_STRING => match (decoder.text()?, decoder.ty()?) {
            (text, ty) if ty == Type::none() => Attribute::try_new(text),
            (text, ty) => Attribute::try_new(TypedText::new(text, ty)),
        },
        codes::FLAT_SYMBOL => Attribute::try_new(SymbolRef::new(decoder.text_attribute()?)),
        codes::NESTED_SYMBOL => Attribute::try_new(read_nested_symbol(decoder)?),
        codes::ARRAY => Attribute::try_new(Array::from_iter(decoder.list(Decoder::attribute)?)),
        codes::DICTIONARY => Attribute::try_new(read_dictionary(decoder)?),
        codes::DISTINCT => Attribute::try_new(Distinct::new(decoder.attribute()?)),
        codes::DENSE_ARRAY => Attribute::try_new(read_dense_array(decoder)?),
        codes::DENSE_NUMBERS => Attribute::try_new(read_dense_numbers(decoder)?),
        codes::DENSE_STRINGS => Attribute::try_new(read_dense_strings(decoder)?),
        codes::SPARSE_ELEMENTS => Attribute::try_new(read_sparse(decoder)?),
        codes::RESOURCE_ELEMENTS => Attribute::try_new(ResourceElements::new(decoder.ty()?, decoder.resource()?)),
        _ => match locations::read(decoder, code)? {
            Some(location) => Attribute::try_new(location),
            None => return Err(decoder.error(format_args!("there is no encoding with the number {code}"))),
        },
    };
    Ok(attribute?)
}

fn read_nested_symbol(decoder: &mut Decoder<'_>) -> Decoded<SymbolRef> {
    let mut symbol = SymbolRef::new(decoder.text_attribute()?);
    for part in decoder.list(Decoder::attribute)? {
        let Some(part) = part.get::<SymbolRef>().filter(|part| part.is_flat()) else {
            return Err(decoder.error("the parts of a nested symbol must be flat symbols"));
        };
        decoder.spend(part.root().len())?;
        symbol = symbol.then(part.root());
    }
    Ok(symbol)
}

fn read_dictionary(decoder: &mut Decoder<'_>) -> Decoded<Dictionary> {
    let entries = decoder.list(|decoder| Ok((decoder.name_attribute()?, decoder.attribute()?)))?;
    let count = entries.len();
    let dictionary = Dictionary::from_iter(entries);
    if dictionary.len() < count || dictionary.get("").is_some() {
        return Err(decoder.error("the keys of a dictionary must be distinct and not empty"));
    }
    Ok(dictionary)
}

fn read_dense_array(decoder: &mut Decoder<'_>) -> Decoded<DenseArray> {
    let (element, count): (Type, usize) = (decoder.ty()?, decoder.number()?);
    let array = DenseArray::from_le_bytes(element, decoder.blob()?.to_vec())?;
    if array.len() != count {
        return Err(decoder.error(format_args!("an array of {count} elements has the data of {}", array.len())));
    }
    Ok(array)
}

/// MLIR gives an `i0` no bytes, where it has one here.
fn holds_empty_integers(ty: Type) -> bool {
    let element = ty.element_or_self();
    element.get().map_or(element, ComplexType::element).integer_width() == Some(0)
}

fn read_dense_numbers(decoder: &mut Decoder<'_>) -> Decoded<DenseElements> {
    let (ty, data) = (decoder.ty()?, decoder.blob()?);
    if data.is_empty() && holds_empty_integers(ty) {
        let scalars = if ty.element_or_self().is::<ComplexType>() { 2 } else { 1 };
        return Ok(DenseElements::from_le_bytes(ty, vec![0; scalars])?);
    }
    Ok(DenseElements::from_hex_form(ty, data.to_vec())?)
}

fn read_dense_strings(decoder: &mut Decoder<'_>) -> Decoded<DenseStrings> {
    let ty = decoder.ty()?;
    let is_splat = decoder.number::<u64>()? != 0;
    let count = if is_splat { 1 } else { ty.shape().and_then(|shape| shape.element_count()).unwrap_or(0) };
    let strings = (0..count).map(|_| decoder.text()).collect::<Decoded<Vec<_>>>()?;
    Ok(DenseStrings::new(ty, strings)?)
}

fn read_sparse(decoder: &mut Decoder<'_>) -> Decoded<SparseElements> {
    let (ty, indices, values) = (decoder.ty()?, decoder.attribute()?, decoder.attribute()?);
    let Some(indices) = indices.get::<DenseElements>().filter(|it| it.ty().element_or_self() == Type::i64()) else {
        return Err(decoder.error("the indices of a sparse constant must be dense elements of 'i64'"));
    };
    decoder.spend(indices.as_le_bytes().len())?;
    Ok(SparseElements::new(ty, indices.clone(), values))
}

/// A distinct attribute is left to be stored as text. Its number there ties it to the texts of other attributes that hold it.
pub(crate) fn write(encoder: &mut Encoder<'_>, attribute: &Attribute) -> bool {
    if attribute.is_unit() {
        encoder.number(codes::UNIT);
    } else if let Some(ty) = attribute.as_type() {
        encoder.number(codes::TYPE).ty(ty);
    } else if let Some(location) = attribute.get::<Location>() {
        return locations::write(encoder, location);
    } else if let Some(text) = attribute.get::<Text>() {
        encoder.number(codes::STRING).text(text);
    } else if let Some(symbol) = attribute.get::<SymbolRef>() {
        encoder
            .number(if symbol.is_flat() { codes::FLAT_SYMBOL } else { codes::NESTED_SYMBOL })
            .text_attribute(symbol.root());
        if !symbol.is_flat() {
            encoder.list(symbol.nested(), |encoder, name| encoder.attribute(&SymbolRef::new(name).into()));
        }
    } else if let Some(array) = attribute.get::<Array>() {
        encoder.number(codes::ARRAY).list(array.iter(), Encoder::attribute);
    } else if let Some(dictionary) = attribute.get::<Dictionary>() {
        encoder.number(codes::DICTIONARY);
        encoder.list(dictionary.iter(), |encoder, (name, value)| {
            encoder.attribute(&name.as_str().into()).attribute(value)
        });
    } else if let Some(array) = attribute.get::<DenseArray>() {
        encoder.number(codes::DENSE_ARRAY).ty(array.element()).number(array.len() as u64).blob(array.as_le_bytes());
        return !holds_empty_integers(array.element());
    } else {
        return attribute.ty().is_some_and(|ty| write_typed(encoder, attribute, ty));
    }
    true
}

fn write_typed(encoder: &mut Encoder<'_>, attribute: &Attribute, ty: Type) -> bool {
    if let Some(integer) = attribute.as_integer() {
        encoder.number(codes::INTEGER).ty(ty).integer(&integer);
    } else if let Some(float) = attribute.as_float() {
        encoder.number(codes::FLOAT).ty(ty).float(float);
    } else if let Some(text) = attribute.get::<TypedText>() {
        encoder.number(codes::TYPED_STRING).text(text.text()).ty(ty);
    } else if let Some(numbers) = attribute.get::<DenseElements>().filter(|_| !holds_empty_integers(ty)) {
        encoder.number(codes::DENSE_NUMBERS).ty(ty).blob(&numbers.hex_form());
    } else if let Some(strings) = attribute.get::<DenseStrings>() {
        // The one string of a splat with no elements is only seen in the text.
        let is_splat = strings.is_splat();
        if is_splat && strings.strings().next().is_none() {
            return false;
        }
        encoder.number(codes::DENSE_STRINGS).ty(ty).number(is_splat);
        for string in strings.strings().take(if is_splat { 1 } else { usize::MAX }) {
            encoder.text(string);
        }
    } else if let Some(sparse) = attribute.get::<SparseElements>() {
        let indices = Attribute::new(sparse.indices().clone());
        encoder.number(codes::SPARSE_ELEMENTS).ty(ty).attribute(&indices).attribute(sparse.values());
    } else if let Some(elements) = attribute.get::<ResourceElements>() {
        encoder.number(codes::RESOURCE_ELEMENTS).ty(ty).resource(elements.resource());
    } else {
        return false;
    }
    true
}
