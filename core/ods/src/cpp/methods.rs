//! C++'s operators, and the methods and free functions that look at types, attributes and ranges.
//!
//! An expression is not typed, so a method is found by its name alone, and looks at what it is called on. It gives
//! `None`, which stands for unknown, for a receiver that it does not know.

use std::sync::Arc;

use isogloss_ir::attributes::{Array, DenseArray, DenseElements};
use isogloss_ir::define::{ParametricAttribute, ParametricType};
use isogloss_ir::types::{
    ComplexType, Dimension, FunctionType, MemRefType, OpaqueType, Signedness, TensorType, TupleType, VectorType,
};
use isogloss_ir::{Attribute, Dictionary, Type};

use super::classes::{float_type, is_scalable};
use super::value::{all, any};
use super::{Function, Value, constructors};
use crate::parameters::integer_range;

/// What MLIR's shapes hold for a size that is not known.
pub(crate) const DYNAMIC: i128 = i64::MIN as i128;

type Body = fn(&[Value]) -> Option<Value>;

/// `body` as a function of at least `least` arguments.
pub(super) fn function(least: usize, body: impl Fn(&[Value]) -> Option<Value> + Send + Sync + 'static) -> Function {
    Arc::new(move |arguments| if arguments.len() < least { Value::Unknown } else { body(arguments).into() })
}

fn integer(number: impl TryInto<i128>) -> Option<Value> {
    number.try_into().ok().map(Value::Integer)
}

fn list<T>(items: impl IntoIterator<Item = T>, value: impl Fn(T) -> Value) -> Option<Value> {
    Some(Value::List(items.into_iter().map(value).collect()))
}

/// The binary operator `symbol`, or the subscript `[]`.
pub(super) fn operator(symbol: &str) -> Option<Function> {
    let arithmetic = |apply: fn(i128, i128) -> Option<i128>| {
        function(2, move |it| apply(it[0].as_integer()?, it[1].as_integer()?).map(Value::Integer))
    };
    let comparison = |holds: fn(&i128, &i128) -> bool| {
        function(2, move |it| Some(holds(&it[0].as_integer()?, &it[1].as_integer()?).into()))
    };
    Some(match symbol {
        "==" => function(2, |it| it[0].equals(&it[1]).map(Value::Bool)),
        "!=" => function(2, |it| it[0].equals(&it[1]).map(|equal| Value::Bool(!equal))),
        "[]" => function(2, |it| it[0].items()?.get(usize::try_from(it[1].as_integer()?).ok()?).cloned()),
        "<" => comparison(i128::lt),
        "<=" => comparison(i128::le),
        ">" => comparison(i128::gt),
        ">=" => comparison(i128::ge),
        "+" => arithmetic(i128::checked_add),
        "-" => arithmetic(i128::checked_sub),
        "*" => arithmetic(i128::checked_mul),
        "/" => arithmetic(i128::checked_div),
        "%" => arithmetic(i128::checked_rem),
        "<<" => arithmetic(|a, b| a.checked_shl(b.try_into().ok()?)),
        "&" => arithmetic(|a, b| Some(a & b)),
        "|" => arithmetic(|a, b| Some(a | b)),
        "^" => arithmetic(|a, b| Some(a ^ b)),
        _ => return None,
    })
}

/// The parameter of a loaded type or attribute that the method `getter` returns.
pub(crate) fn parameter(receiver: &Value, getter: &str) -> Option<Value> {
    let wanted = getter.strip_prefix("get")?;
    let is_named = |name: &str| {
        let letters = name.bytes().filter(|&letter| letter != b'_');
        letters.map(|letter| letter.to_ascii_lowercase()).eq(wanted.bytes().map(|letter| letter.to_ascii_lowercase()))
    };
    let found = if let Some(ty) = receiver.as_type() {
        let loaded = ty.get::<ParametricType>()?;
        &loaded.parameters()[loaded.name().parameters().position(|(name, _)| is_named(name))?]
    } else {
        let loaded = receiver.as_attribute()?.get::<ParametricAttribute>()?;
        &loaded.parameters()[loaded.name().parameters().position(|(name, _)| is_named(name))?]
    };
    Some(Value::of_parameter(Some(found)))
}

/// The sizes of a ranked type, builtin or loaded.
pub(crate) fn sizes(ty: Type) -> Option<Vec<i128>> {
    match ty.shape() {
        Some(shape) => Some(shape.dimensions().map(|size| size.size().map_or(DYNAMIC, i128::from)).collect()),
        None => parameter(&ty.into(), "getShape")?.items()?.iter().map(Value::as_integer).collect(),
    }
}

/// MLIR's `getElementTypeOrSelf`.
pub(crate) fn element_or_self(ty: Type) -> Option<Type> {
    match ty.get::<ParametricType>() {
        Some(loaded) if loaded.name().has_trait("ShapedType") => parameter(&ty.into(), "getElementType")?.as_type(),
        _ if ty.is::<OpaqueType>() => None,
        _ => Some(ty.element_or_self()),
    }
}

/// The type of an operand, a result or a constant.
fn type_of(value: &Value) -> Option<Value> {
    match value {
        &Value::Operand(ty) => Some(ty.into()),
        Value::Attribute(text) if text.as_text().is_some() => Some(Type::none().into()),
        Value::Attribute(attribute) => attribute.ty().map(Value::Type),
        Value::List(items) => items.iter().map(type_of).collect::<Option<_>>().map(Value::List),
        _ => None,
    }
}

/// The shaped type that `value` is, or that it has as an attribute of elements.
fn shaped(value: &Value) -> Option<Type> {
    value.as_type().or_else(|| value.as_attribute()?.ty())
}

fn length(value: &Value) -> Option<usize> {
    match value {
        Value::List(items) => Some(items.len()),
        Value::Text(text) => Some(text.len()),
        &Value::Region(blocks) => Some(blocks),
        _ if let Some(ty) = value.as_type() => Some(ty.get::<TupleType>()?.elements().len()),
        Value::Attribute(it) => (it.get().map(Array::len))
            .or(it.get().map(DenseArray::len))
            .or(it.get().map(Dictionary::len))
            .or(it.as_text().map(|text| text.len()))
            .or_else(|| it.get::<DenseElements>()?.len().try_into().ok()),
        _ => None,
    }
}

/// Whether the receiver is an integer type of this signedness, and of the width that may follow it.
fn is_integer(arguments: &[Value], signedness: Option<Signedness>) -> Option<Value> {
    let ty = arguments[0].as_type()?;
    let has_width = match arguments.get(1) {
        Some(width) => ty.integer_width().map(i128::from) == Some(width.as_integer()?),
        None => true,
    };
    Some((ty.is_integer() && has_width && signedness.is_none_or(|wanted| ty.signedness() == Some(wanted))).into())
}

/// The method `name`.
pub(crate) fn method(name: &str) -> Option<Function> {
    if let Some(only) = name.strip_prefix("is").and_then(float_type) {
        return Some(function(1, move |it| Some((it[0].as_type()? == only).into())));
    }
    let body = scalar_method(name)
        .or_else(|| shaped_method(name))
        .or_else(|| attribute_method(name))
        .or_else(|| range_method(name))
        .or_else(|| constructors::method(name))?;
    Some(function(1, body))
}

fn scalar_method(name: &str) -> Option<Body> {
    fn test(arguments: &[Value], holds: fn(Type) -> bool) -> Option<Value> {
        arguments[0].as_type().map(|ty| holds(ty).into())
    }
    Some(match name {
        "isInteger" => |it| is_integer(it, None),
        "isSignlessInteger" | "isSignless" => |it| is_integer(it, Some(Signedness::Signless)),
        "isSignedInteger" => |it| is_integer(it, Some(Signedness::Signed)),
        "isUnsignedInteger" => |it| is_integer(it, Some(Signedness::Unsigned)),
        // Quantized types have methods of these names too.
        "isSigned" => |it| Some((it[0].as_type()?.signedness()? == Signedness::Signed).into()),
        "isUnsigned" => |it| Some((it[0].as_type()?.signedness()? == Signedness::Unsigned).into()),
        "isIndex" => |it| test(it, Type::is_index),
        "isFloat" => |it| {
            let has_width = it
                .get(1)
                .is_none_or(|width| width.as_integer() == it[0].as_type().and_then(Type::bit_width).map(i128::from));
            Some((it[0].as_type()?.is_float() && has_width).into())
        },
        "isIntOrIndex" => |it| test(it, |ty| ty.is_integer() || ty.is_index()),
        "isIntOrFloat" => |it| test(it, |ty| ty.is_integer() || ty.is_float()),
        "isIntOrIndexOrFloat" => |it| test(it, |ty| ty.is_integer() || ty.is_index() || ty.is_float()),
        "isSignlessIntOrIndex" => |it| test(it, |ty| ty.is_signless_integer() || ty.is_index()),
        "isSignlessIntOrFloat" => |it| test(it, |ty| ty.is_signless_integer() || ty.is_float()),
        "isSignlessIntOrIndexOrFloat" => |it| test(it, |ty| ty.is_signless_integer() || ty.is_index() || ty.is_float()),
        "getWidth" | "getIntOrFloatBitWidth" => |it| integer(it[0].as_type()?.bit_width()?),
        "getInputs" => |it| list(it[0].as_type()?.get::<FunctionType>()?.inputs(), Value::Type),
        "getResults" => |it| list(it[0].as_type()?.get::<FunctionType>()?.results(), Value::Type),
        "getNumInputs" => |it| integer(it[0].as_type()?.get::<FunctionType>()?.inputs().len()),
        "getNumResults" => |it| integer(it[0].as_type()?.get::<FunctionType>()?.results().len()),
        _ => return None,
    })
}

fn shaped_method(name: &str) -> Option<Body> {
    fn scalable_flags(value: &Value) -> Option<impl Iterator<Item = bool>> {
        Some(
            value
                .as_type()?
                .get::<VectorType>()?
                .shape()
                .dimensions()
                .map(|size| matches!(size, Dimension::Scalable(_))),
        )
    }
    fn size_at(arguments: &[Value]) -> Option<i128> {
        sizes(arguments[0].as_type()?)?.get(usize::try_from(arguments.get(1)?.as_integer()?).ok()?).copied()
    }
    fn is_unranked(ty: Type) -> bool {
        ty.is_shaped() && ty.shape().is_none()
    }
    Some(match name {
        "getElementType" => |it| match shaped(&it[0])? {
            ty if ty.is_shaped() => Some(ty.element_or_self().into()),
            ty => Some(ty.get::<ComplexType>()?.element().into()),
        },
        "getElementTypeBitWidth" => |it| integer(element_or_self(it[0].as_type()?)?.bit_width()?),
        "hasRank" => |it| {
            if is_unranked(it[0].as_type()?) {
                Some(false.into())
            } else {
                sizes(it[0].as_type()?).map(|_| true.into())
            }
        },
        "getRank" => |it| integer(sizes(it[0].as_type()?)?.len()),
        "getShape" => |it| list(sizes(it[0].as_type()?)?, Value::Integer),
        "getDimSize" => |it| size_at(it).map(Value::Integer),
        "isDynamicDim" => |it| Some((size_at(it)? == DYNAMIC).into()),
        "getNumDynamicDims" => |it| integer(sizes(it[0].as_type()?)?.iter().filter(|&&size| size == DYNAMIC).count()),
        "hasStaticShape" => |it| match it[0].as_type()? {
            ty if is_unranked(ty) => Some(false.into()),
            ty if it.len() == 1 => Some((!sizes(ty)?.contains(&DYNAMIC)).into()),
            ty => list(sizes(ty)?, Value::Integer)?.equals(&it[1]).map(Value::Bool),
        },
        "getNumElements" => |it| {
            let sizes = sizes(shaped(&it[0])?).filter(|sizes| !sizes.contains(&DYNAMIC))?;
            sizes.into_iter().try_fold(1, i128::checked_mul).map(Value::Integer)
        },
        "isScalable" => |it| it[0].as_type().filter(|ty| ty.is_shaped()).map(|ty| is_scalable(ty).into()),
        "allDimsScalable" => {
            |it| Some((is_scalable(it[0].as_type()?) && scalable_flags(&it[0])?.all(|flag| flag)).into())
        }
        "getScalableDims" => |it| list(scalable_flags(&it[0])?, Value::Bool),
        "getEncoding" => |it| Some(Value::of_parameter(it[0].as_type()?.get::<TensorType>()?.encoding())),
        "getMemorySpace" => |it| Some(Value::of_parameter(it[0].as_type()?.get::<MemRefType>()?.memory_space())),
        "getMemorySpaceAsInt" => |it| {
            let space = it[0].as_type()?.get::<MemRefType>()?.memory_space();
            integer(space.map_or(Some(0), Attribute::as_i64)?)
        },
        _ => return None,
    })
}

/// An integer attribute stands for its own `APInt`, so the methods of both are here.
fn attribute_method(name: &str) -> Option<Body> {
    fn signed(value: &Value) -> Option<i128> {
        value.as_attribute().map_or(value.as_integer(), |it| it.as_integer()?.to_i64().map(i128::from))
    }
    fn unsigned(value: &Value) -> Option<i128> {
        value.as_attribute().map_or(value.as_integer(), |it| it.as_integer()?.to_u64().map(i128::from))
    }
    Some(match name {
        "getType" => |it| type_of(&it[0]),
        "getTypes" => |it| match it[0].as_type() {
            Some(tuple) => list(tuple.get::<TupleType>()?.elements(), Value::Type),
            None => type_of(&it[0]),
        },
        "getValue" | "asArrayRef" | "strref" => |it| match it[0].as_attribute()? {
            flag if let Some(truth) = flag.as_bool() => Some(truth.into()),
            builtin => builtin.dialect().is_none().then(|| it[0].clone()),
        },
        "getInt" | "getSInt" | "getSExtValue" => |it| signed(&it[0]).map(Value::Integer),
        "getUInt" | "getZExtValue" => |it| unsigned(&it[0]).map(Value::Integer),
        "isNegative" => |it| Some((signed(&it[0])? < 0).into()),
        "isNonNegative" => |it| Some((signed(&it[0])? >= 0).into()),
        "isStrictlyPositive" => |it| Some((signed(&it[0])? > 0).into()),
        "isZero" => |it| Some((signed(&it[0])? == 0).into()),
        "isPowerOf2" => |it| Some((unsigned(&it[0])?.count_ones() == 1).into()),
        "eq" => |it| Some((unsigned(&it[0])? == unsigned(it.get(1)?)?).into()),
        "sge" => |it| Some((signed(&it[0])? >= signed(it.get(1)?)?).into()),
        "sle" => |it| Some((signed(&it[0])? <= signed(it.get(1)?)?).into()),
        "has_value" => |it| Some((!matches!(it[0], Value::Null)).into()),
        _ => return None,
    })
}

fn range_method(name: &str) -> Option<Body> {
    fn dropped(arguments: &[Value]) -> Option<usize> {
        arguments.get(1).map_or(Some(1), |count| count.as_integer()?.try_into().ok())
    }
    Some(match name {
        "size" => |it| integer(length(&it[0])?),
        "empty" => |it| Some((length(&it[0])? == 0).into()),
        "hasOneBlock" => |it| Some((length(&it[0])? == 1).into()),
        "getBlocks" => |it| Some(it[0].clone()),
        "front" => |it| it[0].items()?.first().cloned(),
        "back" => |it| it[0].items()?.last().cloned(),
        "drop_front" => |it| Some(Value::List(it[0].items()?.get(dropped(it)?..)?.to_vec())),
        "drop_back" => |it| {
            let items = it[0].items()?;
            Some(Value::List(items[..items.len().checked_sub(dropped(it)?)?].to_vec()))
        },
        _ => return None,
    })
}

/// The free function that is called `name` in the namespace `mlir`, `llvm` or `std`.
pub(crate) fn free_function(name: &str) -> Option<Function> {
    fn compare_length(arguments: &[Value], holds: fn(&i128, &i128) -> bool) -> Option<Value> {
        Some(holds(&(length(&arguments[0])? as i128), &arguments.get(1)?.as_integer()?).into())
    }
    if let Some((ty, bound)) = name.strip_prefix("numeric_limits<").and_then(|rest| rest.split_once(">::")) {
        let (least, greatest) = integer_range(ty)?;
        let limit = match bound {
            "min" | "lowest" => least,
            "max" => greatest,
            _ => return None,
        };
        return Some(function(0, move |_| integer(limit)));
    }
    let body: Body = match name {
        "min" => |it| integer(it[0].as_integer()?.min(it.get(1)?.as_integer()?)),
        "max" => |it| integer(it[0].as_integer()?.max(it.get(1)?.as_integer()?)),
        "Log2_32" | "Log2_64" => |it| integer(it[0].as_integer()?.checked_ilog2()?),
        "Log2_32_Ceil" | "Log2_64_Ceil" => |it| {
            let number = u64::try_from(it[0].as_integer()?).ok().filter(|&number| number > 0)?;
            integer(u64::BITS - (number - 1).leading_zeros())
        },
        "getElementTypeOrSelf" => {
            |it| element_or_self(it[0].as_type().or_else(|| type_of(&it[0])?.as_type())?).map(Value::Type)
        }
        "getFlattenedTypes" => |it| {
            let mut leaves = Vec::new();
            let mut pending: Vec<Type> = it[0].as_type()?.get::<TupleType>()?.elements().rev().collect();
            while let Some(ty) = pending.pop() {
                match ty.get::<TupleType>() {
                    Some(tuple) => pending.extend(tuple.elements().rev()),
                    None => leaves.push(ty),
                }
            }
            list(leaves, Value::Type)
        },
        "hasNItems" => |it| compare_length(it, i128::eq),
        "hasNItemsOrMore" => |it| compare_length(it, i128::ge),
        "hasNItemsOrLess" => |it| compare_length(it, i128::le),
        "hasSingleElement" => |it| Some((length(&it[0])? == 1).into()),
        "equal" => |it| it[0].equals(it.get(1)?).map(Value::Bool),
        "is_contained" => |it| any(it[0].items()?.iter().map(|item| item.equals(it.get(1)?))).map(Value::Bool),
        "all_equal" => |it| all(it[0].items()?.windows(2).map(|pair| pair[0].equals(&pair[1]))).map(Value::Bool),
        "is_sorted" => |it| {
            let numbers: Vec<i128> = it[0].items()?.iter().map(Value::as_integer).collect::<Option<_>>()?;
            (it.len() == 1).then(|| numbers.is_sorted().into())
        },
        "isPowerOf2_32" | "isPowerOf2_64" => |it| Some((it[0].as_integer()?.count_ones() == 1).into()),
        "ShapedType::isDynamic" => |it| Some((it[0].as_integer()? == DYNAMIC).into()),
        "ShapedType::isStatic" => |it| Some((it[0].as_integer()? != DYNAMIC).into()),
        "bool" => |it| it[0].truth().map(Value::Bool),
        "int" | "int32_t" | "int64_t" => |it| it[0].as_integer().map(Value::Integer),
        "uint8_t" => |it| integer(it[0].as_integer()? as u8),
        "unsigned" | "uint32_t" => |it| integer(it[0].as_integer()? as u32),
        "size_t" | "uint64_t" => |it| integer(it[0].as_integer()? as u64),
        _ => return constructors::constructor(name),
    };
    Some(function(1, body))
}
