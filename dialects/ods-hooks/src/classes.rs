//! The C++ classes and functions that constraints name, and that no record describes.

use isogloss_ir::attributes::Array;
use isogloss_ir::types::{MemRefType, OpaqueType, TensorType, VectorType};
use isogloss_ir::{Attribute, Type};
use isogloss_ods::{Hooks, Value, attribute_name, type_name};

/// The classes that stand for one kind of type or attribute. Some have a record, but in a file that others do not
/// include.
const NAMED: [(&str, &str); 25] = [
    ("LLVM::LLVMFunctionType", "!llvm.func"),
    ("LLVM::LLVMVoidType", "!llvm.void"),
    ("LLVM::LLVMTokenType", "!llvm.token"),
    ("LLVM::AccessGroupAttr", "#llvm.access_group"),
    ("LLVM::AliasScopeAttr", "#llvm.alias_scope"),
    ("LLVM::ConstantRangeAttr", "#llvm.constant_range"),
    ("LLVM::TBAATagAttr", "#llvm.tbaa_tag"),
    ("gpu::AsyncTokenType", "!gpu.async.token"),
    ("gpu::MMAMatrixType", "!gpu.mma_matrix"),
    ("gpu::SparseDnTensorHandleType", "!gpu.sparse.dntensor_handle"),
    ("gpu::SparseSpGEMMOpHandleType", "!gpu.sparse.spgemmop_handle"),
    ("gpu::SparseSpMatHandleType", "!gpu.sparse.spmat_handle"),
    ("pdl::AttributeType", "!pdl.attribute"),
    ("pdl::OperationType", "!pdl.operation"),
    ("pdl::TypeType", "!pdl.type"),
    ("pdl::ValueType", "!pdl.value"),
    ("spirv::ArrayType", "!spirv.array"),
    ("spirv::CooperativeMatrixType", "!spirv.coopmatrix"),
    ("spirv::ImageType", "!spirv.image"),
    ("spirv::MatrixType", "!spirv.matrix"),
    ("spirv::PointerType", "!spirv.ptr"),
    ("spirv::RuntimeArrayType", "!spirv.rtarray"),
    ("spirv::SampledImageType", "!spirv.sampled_image"),
    ("spirv::StructType", "!spirv.struct"),
    ("spirv::TensorArmType", "!spirv.arm.tensor"),
];

fn is_named(ty: Type, name: &str) -> bool {
    type_name(ty).is_some_and(|found| found == name)
}

fn is_of_dialect(ty: Type, dialect: &str) -> bool {
    type_name(ty).is_some_and(|name| name.split_once('.').is_some_and(|(found, _)| found == dialect))
}

/// Whether OpenACC and OpenMP take `ty` for a pointer.
pub(crate) fn is_pointer_like(ty: Type) -> bool {
    ty.is::<MemRefType>() || is_named(ty, "llvm.ptr")
}

fn type_class(hooks: &mut Hooks, path: &str, test: fn(Type) -> bool) {
    hooks.class(path, move |value| value.as_type().map(test));
}

/// Adds a function of one type. Nothing is said of a type that is carried as text.
pub(crate) fn type_predicate(hooks: &mut Hooks, path: &str, test: fn(Type) -> bool) {
    hooks.function(path, move |it| it.first()?.as_type().filter(|ty| !ty.is::<OpaqueType>()).map(|ty| test(ty).into()));
}

pub(crate) fn register(hooks: &mut Hooks) {
    for (path, name) in NAMED {
        hooks.class_named(path, name);
    }
    register_interfaces(hooks);
    register_llvm(hooks);
    type_class(hooks, "pdl::PDLType", |ty| is_of_dialect(ty, "pdl"));
    // The axes are written as a list of numbers, and are held as that.
    hooks.class("shard::GridAxesAttr", |value| value.as_attribute().map(Attribute::is::<Array>));
    hooks.function("getI1SameShape", |it| with_element(it.first()?.as_type()?, Type::i1()));
    hooks.function("spirv::getUnaryOpResultType", |it| with_element(it.first()?.as_type()?, Type::i1()));
    hooks.function("sparse_tensor::getSparseTensorEncoding", |it| {
        let encoding = it.first()?.as_type()?.get().and_then(TensorType::encoding);
        let sparse = encoding.filter(|it| attribute_name(it).is_some_and(|name| name == "sparse_tensor.encoding"));
        Some(sparse.cloned().map_or(Value::Null, Value::Attribute))
    });
    hooks.function("bufferization::MaterializeInDestinationOp::getOperationName", |_| {
        Some(Value::Text("bufferization.materialize_in_destination".into()))
    });
    type_predicate(hooks, "tosa::isa_tosa_shape_type", |ty| is_named(ty, "tosa.shape"));
    type_predicate(hooks, "smt::isAnySMTValueType", |ty| is_of_dialect(ty, "smt"));
    type_predicate(hooks, "smt::isAnyNonFuncSMTValueType", |ty| is_of_dialect(ty, "smt") && !is_named(ty, "smt.func"));
}

/// `ty` with `element` in place of its element type, or in place of itself if it is not shaped.
pub(crate) fn with_element(ty: Type, element: Type) -> Option<Value> {
    if ty.is_shaped() { ty.with_element(element).ok().map(Value::Type) } else { Some(element.into()) }
}

/// The types that get an interface from outside their records.
fn register_interfaces(hooks: &mut Hooks) {
    type_class(hooks, "transform::TransformHandleTypeInterface", |ty| is_named(ty, "pdl.operation"));
    type_class(hooks, "transform::TransformParamTypeInterface", |_| false);
    type_class(hooks, "transform::TransformValueHandleTypeInterface", |_| false);
    type_class(hooks, "acc::PointerLikeType", is_pointer_like);
    type_class(hooks, "acc::MappableType", |_| false);
    type_class(hooks, "omp::PointerLikeType", is_pointer_like);
    type_class(hooks, "bufferization::TensorLikeType", Type::is::<TensorType>);
    type_class(hooks, "bufferization::BufferLikeType", Type::is::<MemRefType>);
}

fn register_llvm(hooks: &mut Hooks) {
    hooks.short_class_named("LLVM::LLVMPointerType", "!llvm.ptr").has_methods_for("!llvm.ptr");
    hooks.short_class_named("LLVM::LLVMStructType", "!llvm.struct");
    hooks.short_class_named("LLVM::LLVMArrayType", "!llvm.array");
    fn is_float(ty: Type) -> bool {
        let is_ieee =
            |format: isogloss_ir::FloatFormat| ["bf16", "f16", "f32", "f64", "f80", "f128"].contains(&format.name());
        ty.float_format().is_some_and(is_ieee) || is_named(ty, "llvm.ppc_fp128")
    }
    fn is_vector(ty: Type) -> bool {
        let is_element =
            |ty: Type| ty.is_signless_integer() || is_float(ty) || is_of_dialect(ty, "llvm") || is_named(ty, "ptr.ptr");
        ty.get::<VectorType>().is_some_and(|vector| vector.shape().rank() == 1 && is_element(vector.element()))
    }
    type_predicate(hooks, "LLVM::isCompatibleFloatingPointType", is_float);
    type_predicate(hooks, "LLVM::isCompatibleVectorType", is_vector);
    type_predicate(hooks, "LLVM::isCompatibleOuterType", |ty| {
        let is_flat_vector = ty.get::<VectorType>().is_some_and(|vector| vector.shape().rank() == 1);
        let is_builtin = ty.is_signless_integer() || is_float(ty) || is_flat_vector;
        is_builtin || is_of_dialect(ty, "llvm") || is_named(ty, "ptr.ptr")
    });
    // The llvm dialect may be bundled, loaded or carried, and its text is the one thing that all three have.
    hooks.method("getAddressSpace", |it| match it[0].as_type()?.to_string().strip_prefix("!llvm.ptr")? {
        "" => Some(Value::Integer(0)),
        body => body.strip_prefix('<')?.strip_suffix('>')?.parse().ok().map(Value::Integer),
    });
}
