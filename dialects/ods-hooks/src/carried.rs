//! The methods of types that no record describes. Those types are carried as text, so their parts are read from that.

use isogloss_ir::types::OpaqueType;
use isogloss_ir::{Context, Type};
use isogloss_ods::{Hooks, Value};

pub(crate) fn register(hooks: &mut Hooks) {
    hooks
        .has_methods_for("!spirv.ptr")
        .method("getPointeeType", |it| read_type(parts(&it[0], "spirv", "ptr")?.first()?));
    hooks.has_methods_for("!spirv.sampled_image");
    hooks.method("getImageType", |it| read_type(parts(&it[0], "spirv", "sampled_image")?.first()?));
    for name in ["!gpu.mma_matrix", "!spirv.coopmatrix", "!spirv.matrix"] {
        hooks.has_methods_for(name);
    }
    hooks.method("getElementType", element_type);

    for class in ["quant::QuantizedType", "quant::UniformQuantizedType", "quant::UniformQuantizedPerAxisType"] {
        hooks.class(class, move |value| {
            let Some(parts) = parts(value, "quant", "uniform") else {
                // The dialect has other types too, which are left undecided.
                return value
                    .as_type()
                    .filter(|ty| ty.get::<OpaqueType>().is_none_or(|it| it.dialect().as_str() != "quant"))
                    .map(|_| false);
            };
            // A type for each axis has a list of scales.
            let is_per_axis = parts.get(1)?.starts_with('{');
            Some(class == "quant::QuantizedType" || is_per_axis == class.contains("PerAxis"))
        });
    }
    hooks.method("isSigned", |it| Some(storage(&it[0])?.0.into()));
    hooks.method("getStorageTypeIntegralWidth", |it| Some(Value::Integer(storage(&it[0])?.1.into())));
}

/// The parts between the commas in the body of `value`, if it is the carried type `!dialect.mnemonic<..>`.
pub(crate) fn parts(value: &Value, dialect: &str, mnemonic: &str) -> Option<Vec<&'static str>> {
    let carried = value.as_type()?.get::<OpaqueType>().filter(|carried| carried.dialect().as_str() == dialect)?;
    let body = carried.text().strip_prefix(mnemonic)?.strip_prefix('<')?.strip_suffix('>')?;
    let mut depth = 0usize;
    let is_separator = |character: char| {
        match character {
            '<' | '(' | '[' | '{' => depth += 1,
            '>' | ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == ',' && depth == 0
    };
    Some(body.split(is_separator).map(str::trim).collect())
}

/// The type with this text, unless it is of a dialect that may have a definition.
fn read_type(text: &str) -> Option<Value> {
    let is_carried = text.split('!').skip(1).all(|name| name.starts_with("spirv."));
    Type::parse(&Context::new().allow_unregistered(true), text).ok().filter(|_| is_carried).map(Value::Type)
}

fn element_type(arguments: &[Value]) -> Option<Value> {
    let receiver = &arguments[0];
    if let Some(columns) = parts(receiver, "spirv", "matrix") {
        return Some(read_type(columns.first()?.split_once('x')?.1.trim())?.as_type()?.element_or_self().into());
    }
    let shaped = parts(receiver, "gpu", "mma_matrix").or_else(|| parts(receiver, "spirv", "coopmatrix"));
    let text = *shaped.or_else(|| parts(receiver, "spirv", "image"))?.first()?;
    read_type(text.trim_start_matches(|character: char| character.is_ascii_digit() || "x ".contains(character)))
}

/// Whether the integers that store a quantized type are signed, and their width.
fn storage(value: &Value) -> Option<(bool, u32)> {
    let text = *parts(value, "quant", "uniform")?.first()?;
    let name = text.split([':', '<']).next()?.trim();
    let (is_signed, width) = match name.strip_prefix('u') {
        Some(rest) => (false, rest.trim_start_matches('i')),
        None => (true, name.trim_start_matches('s').strip_prefix('i')?),
    };
    Some((is_signed, width.parse().ok()?))
}
