//! What the types of other dialects become in LLVM.

use isogloss_ir::layout::DataLayout;
use isogloss_ir::traits::SymbolTable;
use isogloss_ir::types::{Dimension, FunctionType, MemRefType, Shape, TensorType, TupleType, VectorType};
use isogloss_ir::{Diagnostic, Op, Type};
use isogloss_passes::conversion::{Conversion, Lowering, Refusal, TypeConverter};

use super::descriptor::lower_memref;
use crate::types::{self, ArrayType, StructType, TypeLowering, WIDEST, is_value_type, pointer};

/// The integer type that an `index` becomes in `module`, as its data layout says.
fn index_type(module: Op<'_>) -> Result<Type, Diagnostic> {
    let bits = DataLayout::of(module)?.index_bits;
    if !(1..=WIDEST).contains(&bits) {
        return Err(module.error(format_args!("has a data layout in which an 'index' has {bits} bits")));
    }
    Ok(Type::integer(bits))
}

/// A conversion for the ops in the symbol table `module`, with the types that [`ConvertToLlvm`](super::ConvertToLlvm)
/// gives, and the patterns that dialects offer in a [`Lowering`].
///
/// A pass that lowers one dialect starts from it, so that its types agree with those of any other such pass, whichever runs
/// first. It runs in parallel. It leaves out nested symbol tables, whose data layouts may differ.
pub fn conversion_to_llvm<'s>(module: Op<'_>) -> Result<Conversion<'s>, Diagnostic> {
    with_llvm_types(Lowering::add_all_patterns(module.context(), Conversion::new()), module)
}

/// `conversion` with the rules that turn the types in `module` into those of LLVM.
pub(super) fn with_llvm_types<'s>(
    mut conversion: Conversion<'s>,
    module: Op<'_>,
) -> Result<Conversion<'s>, Diagnostic> {
    for &lowering in module.context().dialects().filter_map(|dialect| dialect.service::<TypeLowering>()) {
        conversion = conversion.with_any_type(move |ty, _| Some(Ok(vec![lowering.apply(ty)?])));
    }
    let index = index_type(module)?;
    Ok(conversion
        .with_any_type(move |ty, types| Some(lower_type(ty, index, types).map(|lowered| vec![lowered])))
        .pack_with(|parts| Ok(Type::try_new(StructType::new(parts.iter().copied()))?))
        // An aggregate of LLVM may hold the types of other dialects.
        .retype_dialect("llvm")
        .skip_inside(|op| op.has_trait::<SymbolTable>())
        .in_parallel())
}

/// LLVM's vectors have one dimension. Any other `vector` of a fixed size becomes the list of its elements in row-major order, so
/// an op that works element by element needs no rule for shapes.
fn flattened(vector: Type) -> Type {
    let is_fixed = |shape: &&Shape| shape.dimensions().all(|dimension| matches!(dimension, Dimension::Fixed(_)));
    let count =
        vector.shape().filter(is_fixed).and_then(Shape::element_count).filter(|&count| count <= u32::MAX.into());
    count.map_or(vector, |count| Type::new(VectorType::new([count], vector.element_or_self())))
}

/// What becomes of a type for which no dialect has a rule.
fn lower_type(ty: Type, index: Type, types: &TypeConverter<'_>) -> Result<Type, Refusal> {
    if ty.is_index() {
        return Ok(index);
    }
    if let Some(width) = ty.integer_width().filter(|_| !ty.is_signless_integer()) {
        return Ok(Type::integer(width));
    }
    if ty.is::<FunctionType>() {
        return Ok(pointer(0));
    }
    if let Some(memref) = ty.get::<MemRefType>() {
        return lower_memref(ty, memref, index, types);
    }
    if ty.is::<TensorType>() {
        let why = Refusal::of_type(ty);
        return Err(Refusal::new(format_args!("{why}, since a tensor needs bufferization; use a memref")));
    }
    if let Some(tuple) = ty.get::<TupleType>() {
        return Ok(Type::try_new(StructType::new(types.all(tuple.elements())?))?);
    }
    if ty.is::<StructType>() || ty.is::<ArrayType>() || ty.is::<types::FunctionType>() {
        return types.with_converted_parts(ty);
    }
    let lowered = if ty.is::<VectorType>() { flattened(types.with_converted_parts(ty).unwrap_or(ty)) } else { ty };
    // No value has these two types, but a signature or a property may.
    if is_value_type(lowered) || ty == types::void() || ty.is::<types::LabelType>() {
        Ok(lowered)
    } else {
        Err(Refusal::of_type(ty))
    }
}
