//! The builtin types. `tf32` and the floats of fewer than 16 bits have no encoding, and are stored as text.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::types::{
    ComplexType, Dimension, FunctionType, IntegerType, MemRefType, Shape, Signedness, TensorType, TupleType, VectorType,
};
use isogloss_ir::{Attribute, FloatFormat, Type};

use crate::{Decoded, Decoder, Encoder};

const INTEGER: u64 = 0;
const INDEX: u64 = 1;
const FUNCTION: u64 = 2;
/// The numbers of [`FLOATS`] start here.
const FIRST_FLOAT: u64 = 3;
const COMPLEX: u64 = 9;
const MEMREF: u64 = 10;
const MEMREF_IN_SPACE: u64 = 11;
const NONE: u64 = 12;
const TENSOR: u64 = 13;
const ENCODED_TENSOR: u64 = 14;
const TUPLE: u64 = 15;
const UNRANKED_MEMREF: u64 = 16;
const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
const UNRANKED_TENSOR: u64 = 18;
const VECTOR: u64 = 19;
const SCALABLE_VECTOR: u64 = 20;

const FLOATS: [FloatFormat; 6] = {
    use FloatFormat::*;
    [BF16, F16, F32, F64, F80, F128]
};

/// In the order of their numbers, which are the low two bits beside the width.
const SIGNEDNESSES: [Signedness; 3] = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];

const DYNAMIC_SIZE: i64 = i64::MIN;

pub(crate) fn read(decoder: &mut Decoder<'_>) -> Decoded<Type> {
    let code = decoder.number()?;
    let has_attribute = matches!(code, MEMREF_IN_SPACE | ENCODED_TENSOR | UNRANKED_MEMREF_IN_SPACE);
    let attribute = has_attribute.then(|| decoder.attribute()).transpose()?;
    let ty = match code {
        INDEX => Ok(Type::index()),
        NONE => Ok(Type::none()),
        INTEGER => {
            let number: u32 = decoder.number()?;
            let signedness =
                SIGNEDNESSES.get(number as usize & 3).ok_or_else(|| decoder.error("there is no such signedness"))?;
            Type::try_new(IntegerType::new(number >> 2, *signedness))
        }
        FIRST_FLOAT..COMPLEX => Ok(Type::float(FLOATS[(code - FIRST_FLOAT) as usize])),
        COMPLEX => Type::try_new(ComplexType::new(decoder.ty()?)),
        FUNCTION => Type::try_new(FunctionType::new(decoder.list(Decoder::ty)?, decoder.list(Decoder::ty)?)),
        TUPLE => Type::try_new(TupleType::new(decoder.list(Decoder::ty)?)),
        TENSOR | ENCODED_TENSOR => {
            Type::try_new(TensorType::ranked(read_shape(decoder)?, decoder.ty()?).with_encoding(attribute))
        }
        UNRANKED_TENSOR => Type::try_new(TensorType::unranked(decoder.ty()?)),
        MEMREF | MEMREF_IN_SPACE => {
            let memref = MemRefType::ranked(read_shape(decoder)?, decoder.ty()?);
            Type::try_new(memref.with_layout(decoder.attribute()?).with_memory_space(attribute))
        }
        UNRANKED_MEMREF | UNRANKED_MEMREF_IN_SPACE => {
            Type::try_new(MemRefType::unranked(decoder.ty()?).with_memory_space(attribute))
        }
        VECTOR => Type::try_new(VectorType::new(read_shape(decoder)?, decoder.ty()?)),
        SCALABLE_VECTOR => Type::try_new(VectorType::new(read_scalable_shape(decoder)?, decoder.ty()?)),
        _ => return Err(decoder.error(format_args!("there is no encoding with the number {code}"))),
    };
    Ok(ty?)
}

fn read_shape(decoder: &mut Decoder<'_>) -> Decoded<Vec<Dimension>> {
    decoder.list(|decoder| match decoder.signed_number()? {
        DYNAMIC_SIZE => Ok(Dimension::Dynamic),
        size @ 0.. => Ok(Dimension::Fixed(size as u64)),
        size => Err(decoder.error(format_args!("a dimension cannot have the size {size}"))),
    })
}

fn read_scalable_shape(decoder: &mut Decoder<'_>) -> Decoded<Vec<Dimension>> {
    let flags = decoder.list(Decoder::bool)?;
    let mut shape = read_shape(decoder)?;
    if flags.len() != shape.len() {
        return Err(decoder.error("a scalable vector needs one flag for each dimension"));
    }
    for (dimension, is_scalable) in shape.iter_mut().zip(flags) {
        if is_scalable && let Dimension::Fixed(size) = *dimension {
            *dimension = Dimension::Scalable(size);
        }
    }
    Ok(shape)
}

pub(crate) fn write(encoder: &mut Encoder<'_>, ty: Type) -> bool {
    if let Some(integer) = ty.get::<IntegerType>() {
        let signedness = SIGNEDNESSES.iter().take_while(|&&other| other != integer.signedness()).count();
        encoder.number(INTEGER).number(integer.width() << 2 | signedness as u32);
    } else if let Some(position) = FLOATS.iter().position(|&format| ty.float_format() == Some(format)) {
        encoder.number(FIRST_FLOAT + position as u64);
    } else if ty.is_index() {
        encoder.number(INDEX);
    } else if ty == Type::none() {
        encoder.number(NONE);
    } else if let Some(complex) = ty.get::<ComplexType>() {
        encoder.number(COMPLEX).ty(complex.element());
    } else if let Some(function) = ty.get::<FunctionType>() {
        encoder.number(FUNCTION).list(function.inputs(), Encoder::ty).list(function.results(), Encoder::ty);
    } else if let Some(tuple) = ty.get::<TupleType>() {
        encoder.number(TUPLE).list(tuple.elements(), Encoder::ty);
    } else if let Some(tensor) = ty.get::<TensorType>() {
        let plain = if tensor.shape().is_some() { TENSOR } else { UNRANKED_TENSOR };
        write_code(encoder, plain, ENCODED_TENSOR, tensor.encoding());
        write_shape(encoder, tensor.shape(), tensor.element());
    } else if let Some(memref) = ty.get::<MemRefType>() {
        write_memref(encoder, memref);
    } else if let Some(vector) = ty.get::<VectorType>() {
        let flags = vector.shape().dimensions().map(|dimension| matches!(dimension, Dimension::Scalable(_)));
        if flags.clone().any(|is_scalable| is_scalable) {
            encoder.number(SCALABLE_VECTOR).list(flags, Encoder::bool);
        } else {
            encoder.number(VECTOR);
        }
        write_shape(encoder, Some(vector.shape()), vector.element());
    } else {
        return false;
    }
    true
}

fn write_code(encoder: &mut Encoder<'_>, plain: u64, with_attribute: u64, attribute: Option<&Attribute>) {
    match attribute {
        Some(attribute) => encoder.number(with_attribute).attribute(attribute),
        None => encoder.number(plain),
    };
}

fn write_shape(encoder: &mut Encoder<'_>, shape: Option<&Shape>, element: Type) {
    if let Some(shape) = shape {
        let sizes = shape.dimensions().map(|dimension| dimension.size().map_or(DYNAMIC_SIZE, |size| size as i64));
        encoder.list(sizes, Encoder::signed_number);
    }
    encoder.ty(element);
}

fn write_memref(encoder: &mut Encoder<'_>, memref: &MemRefType) {
    let Some(shape) = memref.shape() else {
        write_code(encoder, UNRANKED_MEMREF, UNRANKED_MEMREF_IN_SPACE, memref.memory_space());
        return write_shape(encoder, None, memref.element());
    };
    write_code(encoder, MEMREF, MEMREF_IN_SPACE, memref.memory_space());
    write_shape(encoder, Some(shape), memref.element());
    match memref.layout() {
        Some(layout) => encoder.attribute(layout),
        None => encoder.attribute(&Attribute::new(AffineMap::identity(shape.rank()))),
    };
}
