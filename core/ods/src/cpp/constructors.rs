//! The C++ functions that make builtin types and attributes: `X::get`, and the methods of MLIR's `Builder`.

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::types::{
    ComplexType, Dimension, FunctionType, IntegerType, MemRefType, Signedness, TensorType, TupleType, VectorType,
};
use isogloss_ir::{Attribute, BitInt, Dictionary, Float, SymbolRef, Type, TypeDef};

use super::classes::{dense_array_element, scalar_type};
use super::methods::{DYNAMIC, function};
use super::{Function, Value};

fn make(payload: impl TypeDef) -> Option<Value> {
    Type::try_new(payload).ok().map(Value::Type)
}

/// An integer. Empty braces stand for zero.
fn number(value: &Value) -> Option<i128> {
    if matches!(value, Value::List(items) if items.is_empty()) { Some(0) } else { value.as_integer() }
}

/// The integer or float attribute of type `ty` that holds `value`.
pub(crate) fn scalar(ty: Type, value: &Value) -> Option<Attribute> {
    if let Some(format) = ty.float_format() {
        let number = if let &Value::Float(number) = value { number } else { number(value)? as f64 };
        return Some(Float::from_f64(format, number).into());
    }
    let width = if ty.is_index() { 64 } else { ty.integer_width()? };
    Some(Attribute::from_bits(ty, BitInt::new(width, number(value)? as i64)))
}

fn scalars(ty: Type, values: &Value) -> Option<Vec<Attribute>> {
    values.items()?.iter().map(|value| scalar(ty, value)).collect()
}

/// The types in a list. One type stands for a list of itself.
fn types(list: &Value) -> Option<Vec<Type>> {
    match list.as_type() {
        Some(only) => Some(vec![only]),
        None => list.items()?.iter().map(Value::as_type).collect(),
    }
}

fn array(elements: impl IntoIterator<Item = Attribute>) -> Option<Value> {
    Attribute::try_new(Array::from_iter(elements)).ok().map(Value::Attribute)
}

/// The dimensions with these `sizes`, which may be one number. `flags` says which are scalable.
fn dimensions(sizes: &Value, flags: Option<&Value>) -> Option<Vec<Dimension>> {
    let sizes = sizes.items().unwrap_or_else(|| vec![sizes.clone()].into());
    let flags = flags.and_then(Value::items).unwrap_or_default();
    let mut dimensions = Vec::new();
    for (position, size) in sizes.iter().enumerate() {
        dimensions.push(match (size.as_integer()?, flags.get(position).and_then(Value::truth)) {
            (DYNAMIC, _) => Dimension::Dynamic,
            (size, Some(true)) => Dimension::Scalable(size.try_into().ok()?),
            (size, _) => Dimension::Fixed(size.try_into().ok()?),
        });
    }
    Some(dimensions)
}

/// An integer type from a width, and optionally whether it is signed.
fn integer_type(arguments: &[Value]) -> Option<Value> {
    let signedness = match arguments.get(1) {
        None => Signedness::Signless,
        Some(Value::Bool(true)) => Signedness::Signed,
        Some(Value::Bool(false)) => Signedness::Unsigned,
        Some(other) => {
            *[Signedness::Signless, Signedness::Signed, Signedness::Unsigned].get(other.as_integer()? as usize)?
        }
    };
    make(IntegerType::new(arguments[0].as_integer()?.try_into().ok()?, signedness))
}

/// The constant that is called `name` in the namespace `mlir`.
pub(crate) fn constant(name: &str) -> Option<Value> {
    Some(Value::Integer(match name.replace("SignednessSemantics::", "").as_str() {
        "ShapedType::kDynamic" => DYNAMIC,
        "IntegerType::Signless" => 0,
        "IntegerType::Signed" => 1,
        "IntegerType::Unsigned" => 2,
        _ => return None,
    }))
}

/// The function `name`, which is a constructor, a `Class::get` or a method of the builder.
pub(super) fn constructor(name: &str) -> Option<Function> {
    let text = |value: &Value| if let Value::Text(text) = value { Some(text.clone()) } else { None };
    // These only convert their argument. Without one they make an empty list or a null.
    match name {
        "ArrayRef" | "SmallVector" | "vector" => {
            return Some(function(0, |it| match it {
                [list] if list.items().is_some() => Some(list.clone()),
                [] | [_] => Some(Value::List(it.to_vec())),
                _ => None,
            }));
        }
        "Type"
        | "Attribute"
        | "optional"
        | "VectorType"
        | "VectorType::Builder"
        | "RankedTensorType::Builder"
        | "APFloat"
        | "StringRef"
        | "string" => {
            return Some(function(0, |it| (it.len() <= 1).then(|| it.first().cloned().unwrap_or(Value::Null))));
        }
        "APInt" => {
            return Some(function(2, |it| scalar(integer_type(&it[..1])?.as_type()?, &it[1]).map(Value::Attribute)));
        }
        _ => {}
    }
    let class = name.strip_suffix("::get").or(name.strip_prefix("get"))?;
    Some(match class {
        "IntegerType" => function(1, integer_type),
        "ComplexType" => function(1, |it| make(ComplexType::new(it[0].as_type()?))),
        "VectorType" => function(2, |it| make(VectorType::new(dimensions(&it[0], it.get(2))?, it[1].as_type()?))),
        "TupleType" => function(1, |it| make(TupleType::new(types(&it[0])?))),
        "FunctionType" => function(2, |it| make(FunctionType::new(types(&it[0])?, types(&it[1])?))),
        "UnrankedTensorType" => function(1, |it| make(TensorType::unranked(it[0].as_type()?))),
        "RankedTensorType" => function(2, |it| {
            let encoding = it.get(2).and_then(Value::as_attribute).cloned();
            make(TensorType::ranked(dimensions(&it[0], None)?, it[1].as_type()?).with_encoding(encoding))
        }),
        "MemRefType" => function(2, |it| {
            make(MemRefType::ranked(dimensions(&it[0], None)?, it[1].as_type()?)).filter(|_| it.len() == 2)
        }),
        "UnitAttr" => function(0, |_| Some(Value::Attribute(Attribute::UNIT))),
        "TypeAttr" => function(1, |it| Some(Value::Attribute(it[0].as_type()?.into()))),
        "IntegerAttr" | "FloatAttr" => function(2, |it| scalar(it[0].as_type()?, &it[1]).map(Value::Attribute)),
        "StringAttr" => function(1, move |it| Some(Value::Attribute(text(&it[0])?.as_str().into()))),
        "SymbolRefAttr" | "FlatSymbolRefAttr" => {
            function(1, move |it| Some(Value::Attribute(SymbolRef::new(text(&it[0])?).into())))
        }
        "ArrayAttr" | "StrArrayAttr" | "TypeArrayAttr" | "AffineMapArrayAttr" => {
            function(1, |it| array(it[0].items()?.iter().map(Value::to_parameter).collect::<Option<Vec<_>>>()?))
        }
        "DictionaryAttr" => function(0, |it| {
            let is_empty = it.iter().all(|entries| entries.items().is_some_and(|entries| entries.is_empty()));
            is_empty.then(|| Value::Attribute(Attribute::new(Dictionary::new())))
        }),
        _ if let Some(ty) = class.strip_suffix("Type").and_then(scalar_type) => function(0, move |_| Some(ty.into())),
        _ if let Some(ty) = dense_array_element(class) => {
            function(1, move |it| Some(Value::Attribute(DenseArray::new(ty, scalars(ty, &it[0])?).ok()?.into())))
        }
        _ if let Some(ty) = class.strip_suffix("ArrayAttr").and_then(scalar_type) => {
            function(1, move |it| array(scalars(ty, &it[0])?))
        }
        // `getBoolAttr`, `getI32IntegerAttr`, `getF32FloatAttr` and the like.
        _ => {
            let ty = scalar_type(class.strip_suffix("Attr")?.trim_end_matches("Integer").trim_end_matches("Float"))?;
            function(1, move |it| scalar(ty, &it[0]).map(Value::Attribute))
        }
    })
}

/// `ty` with its dimensions changed by `edit`.
fn reshaped(ty: Type, edit: impl FnOnce(&mut Vec<Dimension>) -> Option<()>) -> Option<Value> {
    let mut dimensions: Vec<Dimension> = ty.shape()?.dimensions().collect();
    edit(&mut dimensions)?;
    match ty.get::<TensorType>() {
        Some(tensor) => {
            make(TensorType::ranked(dimensions, tensor.element()).with_encoding(tensor.encoding().cloned()))
        }
        None => make(VectorType::new(dimensions, ty.get::<VectorType>()?.element())),
    }
}

fn with_element(shaped: &Value, element: &Value) -> Option<Value> {
    shaped.as_type().filter(|ty| ty.is_shaped())?.with_element(element.as_type()?).ok().map(Value::Type)
}

/// A function of a receiver and its arguments.
type Method = fn(&[Value]) -> Option<Value>;

/// The method `name` of a shaped type or of its builder, which gives another type.
pub(super) fn method(name: &str) -> Option<Method> {
    fn position(value: Option<&Value>) -> Option<usize> {
        value?.as_integer()?.try_into().ok()
    }
    Some(match name {
        "clone" | "setElementType" => |it| with_element(&it[0], it.get(1)?).filter(|_| it.len() == 2),
        "cloneWith" => |it| match it {
            [shaped, Value::Null, element] => with_element(shaped, element),
            // Empty braces are an empty `std::optional`, and not a shape of rank 0.
            [shaped, Value::List(sizes), element] if sizes.is_empty() => with_element(shaped, element),
            _ => None,
        },
        "dropDim" => |it| {
            let at = position(it.get(1))?;
            reshaped(it[0].as_type()?, |sizes| (at < sizes.len()).then(|| _ = sizes.remove(at)))
        },
        "setDim" => |it| {
            reshaped(it[0].as_type()?, |sizes| {
                let (size, new) = (sizes.get_mut(position(it.get(1))?)?, position(it.get(2))? as u64);
                *size = if matches!(size, Dimension::Scalable(_)) { Dimension::Scalable(new) } else { new.into() };
                Some(())
            })
        },
        "scaleElementBitwidth" => |it| {
            let element = it[0].as_type()?.element_or_self();
            let width = element.bit_width()?.checked_mul(position(it.get(1))?.try_into().ok()?)?;
            let scaled = match element.signedness() {
                Some(signedness) => make(IntegerType::new(width, signedness))?,
                None => scalar_type(&format!("F{width}"))?.into(),
            };
            with_element(&it[0], &scaled)
        },
        _ => return None,
    })
}
