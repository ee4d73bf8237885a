//! Questions about a type, and the classes of types that ops take and give.

use isogloss_ir::types::{Dimension, OpaqueType, VectorType};
use isogloss_ir::{FloatFormat, Type, type_constraint};

use super::{
    ArrayType, ByteType, FunctionType, LabelType, MetadataType, PointerType, PpcFp128Type, StructType, TargetType,
    TokenType, X86AmxType, X86MmxType, void,
};

/// The address space of a pointer, or of the pointers in a vector.
pub fn address_space(ty: Type) -> Option<u32> {
    scalar(ty).get().map(PointerType::address_space)
}

/// The element of a vector, or else the type itself.
pub(crate) fn scalar(ty: Type) -> Type {
    ty.get().map_or(ty, VectorType::element)
}

/// The length of a vector.
pub(crate) fn lanes(ty: Type) -> Option<Dimension> {
    ty.get::<VectorType>()?.shape().dimensions().next()
}

/// `element`, in a vector as long as `shape` if that is one.
pub(crate) fn shaped_like(shape: Type, element: Type) -> Option<Type> {
    lanes(shape).map_or(Some(element), |lanes| Type::try_new(VectorType::new([lanes], element)).ok())
}

/// The type of the member at `index` of a struct, array or vector.
pub fn member_at(ty: Type, index: u64) -> Option<Type> {
    if let Some(structure) = ty.get::<StructType>() {
        return structure.field(index.try_into().ok()?);
    }
    let element = ty.get().map(ArrayType::element).or(ty.get().map(VectorType::element));
    element.filter(|_| member_count(ty).is_some_and(|count| index < count))
}

/// How many members a struct, an array or a vector of fixed length has.
pub fn member_count(ty: Type) -> Option<u64> {
    match (ty.get::<StructType>(), ty.get::<ArrayType>(), lanes(ty)) {
        (Some(structure), ..) => (!structure.is_opaque()).then(|| structure.fields().len() as u64),
        (_, Some(array), _) => Some(array.length),
        (.., Some(Dimension::Fixed(count))) => Some(count),
        _ => None,
    }
}

/// The number of bits of a type whose constants are integers.
pub(crate) fn integer_or_byte_width(ty: Type) -> Option<u32> {
    ty.integer_width().or_else(|| ty.get().map(ByteType::width))
}

/// The number of bits of an integer, byte or float.
pub(crate) fn scalar_width(ty: Type) -> Option<u32> {
    integer_or_byte_width(ty).or(ty.float_format().map(FloatFormat::width)).or(ty.is::<PpcFp128Type>().then_some(128))
}

/// Whether a value of this type can exist in LLVM. A type of a dialect that is not loaded gets the benefit of the doubt.
pub fn is_value_type(ty: Type) -> bool {
    if let Some(vector) = ty.get::<VectorType>() {
        return vector.shape().rank() == 1 && is_value_type(vector.element());
    }
    ty.is_signless_integer()
        || ty.is::<PointerType>()
        || is_float(ty)
        || ty.is::<StructType>()
        || ty.is::<ArrayType>()
        || ty.is::<TokenType>()
        || ty.is::<MetadataType>()
        || ty.is::<TargetType>()
        || ty.is::<ByteType>()
        || ty.is::<X86AmxType>()
        || ty.is::<X86MmxType>()
        || ty.is::<OpaqueType>()
        || ty.is::<isogloss_ir::define::ParametricType>()
}

/// Whether this is the type of a token, a label or metadata. Such a value has no bits: a use must name its very
/// definition, so it cannot pass through memory, a phi or a `select`.
pub(crate) fn is_abstract(ty: Type) -> bool {
    ty.is::<TokenType>() || ty.is::<MetadataType>() || ty.is::<LabelType>()
}

/// Whether an op of the dialect may take or give a `ty`. As in MLIR, this looks only at the outermost type, so that what
/// is inside can be lowered later.
fn is_llvm_type(ty: Type) -> bool {
    match ty.get::<VectorType>() {
        Some(vector) => vector.shape().rank() == 1,
        None => is_value_type(ty) || ty == void() || ty.is::<FunctionType>() || ty.is::<LabelType>(),
    }
}

fn is_float(ty: Type) -> bool {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    matches!(ty.float_format(), Some(BF16 | F16 | F32 | F64 | F80 | F128)) || ty.is::<PpcFp128Type>()
}

/// Whether memory can hold a value of this type.
fn is_stored(ty: Type) -> bool {
    let is_opaque = ty.get().is_some_and(StructType::is_opaque);
    is_value_type(ty) && !is_opaque && !is_abstract(ty) && ty.get().is_none_or(TargetType::is_stored)
}

type_constraint! {
    /// Any type of LLVM.
    pub AnyValue = "of an LLVM type", |ty| is_llvm_type(ty);
    /// A type that memory can hold.
    pub Stored = "of an LLVM type with a size", |ty| is_stored(ty);
    /// An integer, or a vector of them.
    pub Integers = "a signless integer or a vector of them", |ty| scalar(ty).is_signless_integer() && is_llvm_type(ty);
    /// A float, or a vector of them.
    pub Floats = "an LLVM float or a vector of them", |ty| is_float(scalar(ty)) && is_llvm_type(ty);
    /// A pointer, or a vector of them.
    pub Pointers = "an LLVM pointer or a vector of them", |ty| address_space(ty).is_some() && is_llvm_type(ty);
    /// An `i1`, or a vector of them.
    pub Booleans = "i1 or a vector of i1", |ty| scalar(ty) == Type::i1() && is_llvm_type(ty);
    /// A vector of one dimension.
    pub Vector = "an LLVM vector", |ty| lanes(ty).is_some() && is_value_type(ty);
    /// A struct or an array.
    pub Aggregate = "an LLVM struct or array", |ty| ty.is::<StructType>() || ty.is::<ArrayType>();
}
