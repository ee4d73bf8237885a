//! The text of the directives that both modules and function bodies use.

use isogloss_ir::attributes::Array;
use isogloss_ir::{Op, separated};

use crate::attributes::Initializer;
use crate::ops::{IntermediateLoc, Loc, Pragma};

/// ` = value`, or nothing for a variable without an initial value.
pub(super) fn initial_value(initializer: Option<&Initializer>) -> String {
    match initializer {
        Some(initializer) => format!(" = {}", initializer.value()),
        None => String::new(),
    }
}

/// `.pragma "a", "b";`
pub(super) fn pragma(strings: &Array) -> String {
    let quoted = strings.iter().filter_map(|string| string.as_text()).map(|text| format!("\"{text}\""));
    format!(".pragma {};", quoted.collect::<Vec<_>>().join(", "))
}

/// The text of `op`, if it is a `.loc`, a `.loc_intermediate` or a `.pragma`.
pub(super) fn loc_or_pragma(op: Op<'_>) -> Option<String> {
    if let Some(loc) = op.cast::<Loc>() {
        Some(source_location(loc))
    } else if let Some(loc) = op.cast::<IntermediateLoc>() {
        Some(format!(".loc_intermediate {} {} {}", loc.file(), loc.line(), loc.column()))
    } else {
        op.cast::<Pragma>().map(|op| pragma(op.strings()))
    }
}

fn source_location(loc: Loc<'_>) -> String {
    let mut text = format!(".loc {} {} {}", loc.file(), loc.line(), loc.column());
    if let (Some(name), Some(call)) = (loc.function_name(), loc.inlined_at()) {
        let offset = loc.name_offset().map(|offset| format!("+{offset}")).unwrap_or_default();
        text += &format!(", function_name {name}{offset}, inlined_at {}", separated(call.integers(), " "));
    }
    text
}
