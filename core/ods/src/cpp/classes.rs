//! The C++ classes of the builtin types and attributes.

use std::sync::Arc;

use isogloss_ir::affine::{AffineMap, IntegerSet};
use isogloss_ir::attributes::{
    Array, DenseArray, DenseElements, DenseStrings, Distinct, OpaqueAttribute, ResourceElements, SparseElements,
    StridedLayout, TypedText,
};
use isogloss_ir::define::{ParametricAttribute, ParametricType};
use isogloss_ir::types::{
    ComplexType, Dimension, FunctionType, MemRefType, OpaqueType, TensorType, TupleType, VectorType,
};
use isogloss_ir::{Attribute, Dictionary, Location, SymbolRef, Type};

use super::{Class, Value};

fn decided(test: impl Fn(&Value) -> Option<bool> + Send + Sync + 'static) -> Class {
    Class { test: Arc::new(test), is_decided: true, is_opaque: false }
}

fn of_types(test: impl Fn(Type) -> bool + Send + Sync + 'static) -> Class {
    decided(move |value| value.as_type().map(&test))
}

fn of_attributes(test: impl Fn(&Attribute) -> bool + Send + Sync + 'static) -> Class {
    decided(move |value| value.as_attribute().map(&test))
}

/// An interface that the builtin types picked by `test` have, and that a dialect's type may declare.
fn type_interface(name: &'static str, test: fn(Type) -> bool) -> Class {
    decided(move |value| match value.as_type()? {
        ty if ty.is::<OpaqueType>() => None,
        ty if let Some(loaded) = ty.get::<ParametricType>() => Some(loaded.name().has_trait(name)),
        ty => Some(test(ty)),
    })
}

/// The same for attributes. Nothing is known of the interfaces of a bundled dialect's attribute.
fn attribute_interface(name: &'static str, test: fn(&Attribute) -> bool) -> Class {
    decided(move |value| match value.as_attribute()? {
        attribute if let Some(loaded) = attribute.get::<ParametricAttribute>() => Some(loaded.name().has_trait(name)),
        attribute if test(attribute) => Some(true),
        attribute if attribute.is::<OpaqueAttribute>() || attribute.dialect().is_some() => None,
        _ => Some(false),
    })
}

pub(super) fn is_scalable(ty: Type) -> bool {
    ty.shape().is_some_and(|shape| shape.dimensions().any(|size| matches!(size, Dimension::Scalable(_))))
}

/// The float type of a class such as `Float16Type` or `Float8E5M2Type`, or of a short name such as `F16`.
pub(super) fn float_type(name: &str) -> Option<Type> {
    let name = match name.strip_suffix("Type").unwrap_or(name) {
        "BFloat16" | "BF16" => "bf16".to_owned(),
        "FloatTF32" | "TF32" => "tf32".to_owned(),
        other => format!("f{}", other.strip_prefix("Float").or(other.strip_prefix('F'))?),
    };
    isogloss_ir::FloatFormat::ALL.into_iter().find(|format| format.name() == name).map(Type::float)
}

/// The type of the elements of a class such as `DenseI32ArrayAttr`.
pub(crate) fn dense_array_element(class: &str) -> Option<Type> {
    scalar_type(class.strip_prefix("Dense")?.strip_suffix("ArrayAttr")?)
}

/// The type for which MLIR's names have the word `name`, such as `I32`, `F16` or `Bool`.
pub(super) fn scalar_type(name: &str) -> Option<Type> {
    match name {
        "Bool" => Some(Type::i1()),
        "Index" => Some(Type::index()),
        "None" => Some(Type::none()),
        _ if let Some(Ok(width)) = name.strip_prefix('I').map(str::parse::<u8>) => Some(Type::integer(width.into())),
        _ => float_type(name),
    }
}

/// The class of types or attributes that is called `name` in the namespace `mlir`.
pub(crate) fn builtin(name: &str) -> Option<Class> {
    builtin_type(name).or_else(|| builtin_attribute(name))
}

fn builtin_type(name: &str) -> Option<Class> {
    Some(match name {
        "Type" => of_types(|_| true),
        "IntegerType" => of_types(Type::is_integer),
        "IndexType" => of_types(Type::is_index),
        "NoneType" => of_types(|ty| ty == Type::none()),
        "ComplexType" => of_types(Type::is::<ComplexType>),
        "FunctionType" => of_types(Type::is::<FunctionType>),
        "TupleType" => of_types(Type::is::<TupleType>),
        "VectorType" => of_types(Type::is::<VectorType>),
        "FixedVectorType" => of_types(|ty| ty.is::<VectorType>() && !is_scalable(ty)),
        "ScalableVectorType" => of_types(is_scalable),
        "TensorType" => of_types(Type::is::<TensorType>),
        "RankedTensorType" => of_types(|ty| ty.is::<TensorType>() && ty.shape().is_some()),
        "UnrankedTensorType" => of_types(|ty| ty.is::<TensorType>() && ty.shape().is_none()),
        "BaseMemRefType" => of_types(Type::is::<MemRefType>),
        "MemRefType" => of_types(|ty| ty.is::<MemRefType>() && ty.shape().is_some()),
        "UnrankedMemRefType" => of_types(|ty| ty.is::<MemRefType>() && ty.shape().is_none()),
        "FloatType" => type_interface("FloatType", Type::is_float),
        "ShapedType" => type_interface("ShapedType", Type::is_shaped),
        "PtrLikeTypeInterface" => type_interface("PtrLikeTypeInterface", Type::is::<MemRefType>),
        "ValueSemantics" => type_interface("ValueSemantics", |ty| ty.is::<VectorType>() || ty.is::<TensorType>()),
        _ => {
            let only = float_type(name)?;
            of_types(move |ty| ty == only)
        }
    })
}

fn builtin_attribute(name: &str) -> Option<Class> {
    let dense_of = |test: fn(Type) -> bool| {
        of_attributes(move |it| it.get::<DenseElements>().is_some_and(|dense| test(dense.ty().element_or_self())))
    };
    Some(match name {
        "Attribute" => of_attributes(|_| true),
        "UnitAttr" => of_attributes(Attribute::is_unit),
        "BoolAttr" => of_attributes(|it| it.as_bool().is_some()),
        "IntegerAttr" => of_attributes(|it| it.as_integer().is_some()),
        "FloatAttr" => of_attributes(|it| it.as_float().is_some()),
        "StringAttr" => of_attributes(|it| it.as_text().is_some() || it.is::<TypedText>()),
        "TypeAttr" => of_attributes(|it| it.as_type().is_some()),
        "ArrayAttr" => of_attributes(Attribute::is::<Array>),
        "DictionaryAttr" => of_attributes(Attribute::is::<Dictionary>),
        "SymbolRefAttr" => of_attributes(Attribute::is::<SymbolRef>),
        "FlatSymbolRefAttr" => of_attributes(|it| it.get().is_some_and(SymbolRef::is_flat)),
        "AffineMapAttr" => of_attributes(Attribute::is::<AffineMap>),
        "IntegerSetAttr" => of_attributes(Attribute::is::<IntegerSet>),
        "StridedLayoutAttr" => of_attributes(Attribute::is::<StridedLayout>),
        "DistinctAttr" => of_attributes(Attribute::is::<Distinct>),
        "DenseArrayAttr" => of_attributes(Attribute::is::<DenseArray>),
        "DenseElementsAttr" => of_attributes(|it| it.is::<DenseElements>() || it.is::<DenseStrings>()),
        "DenseIntOrFPElementsAttr" => of_attributes(Attribute::is::<DenseElements>),
        "DenseStringElementsAttr" => of_attributes(Attribute::is::<DenseStrings>),
        "DenseIntElementsAttr" => dense_of(|ty| ty.is_integer() || ty.is_index()),
        "DenseFPElementsAttr" => dense_of(Type::is_float),
        "DenseResourceElementsAttr" => of_attributes(Attribute::is::<ResourceElements>),
        "SparseElementsAttr" => of_attributes(Attribute::is::<SparseElements>),
        "LocationAttr" => attribute_interface("IsLocation", Attribute::is::<Location>),
        "ElementsAttr" => attribute_interface("ElementsAttr", Attribute::is_elements),
        "TypedAttr" => attribute_interface("TypedAttr", |it| it.ty().is_some() || it.as_text().is_some()),
        _ => {
            let element = dense_array_element(name)?;
            of_attributes(move |it| it.get::<DenseArray>().is_some_and(|array| array.element() == element))
        }
    })
}
