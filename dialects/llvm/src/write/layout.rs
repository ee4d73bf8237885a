//! The `target datalayout` for a `dlti.dl_spec`.

use isogloss_dlti::attributes::{DataLayoutSpec, Entry, FunctionPointerAlignment};
use isogloss_dlti::layout::{self, numbers};
use isogloss_ir::attributes::DenseArray;
use isogloss_ir::{Attribute, Text, Type, separated};

use crate::types::{PointerType, StructType};

/// The string for `spec`, or else the first entry that LLVM has no spelling for.
pub(super) fn layout_string(spec: &DataLayoutSpec) -> Result<String, &Entry> {
    // The entries for types come last, as in MLIR.
    let mut named = Vec::new();
    let mut typed = Vec::new();
    for entry in spec.entries().iter() {
        match entry.key().as_type() {
            Some(ty) => typed.push(type_part(ty, entry.value()).ok_or(entry)?),
            None => named.push(named_part(entry.key(), entry.value()).ok_or(entry)?),
        }
    }
    named.extend(typed);
    named.retain(|part| !part.is_empty());
    Ok(named.join("-"))
}

/// The part for an entry whose key is a string. It is empty if LLVM needs none.
fn named_part(key: &Attribute, value: &Attribute) -> Option<String> {
    let unless_zero = |letter| value.as_i64().map(|it| if it == 0 { String::new() } else { format!("{letter}{it}") });
    let text = value.as_text().and_then(Text::as_str);
    match key.as_text()?.as_str()? {
        layout::ENDIANNESS => Some(if text? == "big" { "E" } else { "e" }.to_owned()),
        layout::MANGLING => text.filter(|mode| mode.len() == 1).map(|mode| format!("m:{mode}")),
        layout::PROGRAM_SPACE => unless_zero('P'),
        layout::GLOBAL_SPACE => unless_zero('G'),
        layout::STACK_SPACE => unless_zero('A'),
        layout::STACK_ALIGNMENT => unless_zero('S'),
        layout::DEFAULT_SPACE => (value.as_i64()? == 0).then(String::new),
        layout::NATIVE_WIDTHS => {
            let widths = value.get::<DenseArray>()?;
            Some(if widths.is_empty() { String::new() } else { format!("n{}", separated(widths.integers(), ":")) })
        }
        layout::FUNCTION_POINTER_ALIGNMENT => {
            let pointers = value.get::<FunctionPointerAlignment>()?;
            let kind = if pointers.function_dependent() { 'n' } else { 'i' };
            Some(if pointers.alignment() == 0 { String::new() } else { format!("F{kind}{}", pointers.alignment()) })
        }
        _ => None,
    }
}

/// The part for an entry whose key is `ty`. It is empty if LLVM needs none.
fn type_part(ty: Type, value: &Attribute) -> Option<String> {
    if ty.is_index() {
        return Some(String::new());
    }
    let mut numbers = numbers(value)?;
    let start = if let Some(pointer) = ty.get::<PointerType>() {
        // The width of offsets is that of the pointer unless it is given.
        if numbers.len() == 3 {
            numbers.push(numbers[0]);
        }
        return Some(format!("p{}:{}", pointer.address_space(), separated(numbers, ":")));
    } else if ty.is_signless_integer() {
        format!("i{}", ty.integer_width()?)
    } else if ty.is::<StructType>() {
        "a".to_owned()
    } else {
        format!("f{}", ty.float_format()?.width())
    };
    numbers.dedup();
    Some(format!("{start}:{}", separated(numbers, ":")))
}
