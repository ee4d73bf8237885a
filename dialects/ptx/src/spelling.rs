//! The lexical rules of PTX that the reader, the verifier and the writer share.

use std::fmt;

use isogloss_ir::{Invalid, Text};

/// The one modifier that PTX writes after the address of its instruction: `ld.f32 x, [a].unified`.
pub(crate) const UNIFIED: &str = "unified";

/// Whether `byte` may appear in a name after its first character.
pub(crate) fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}

/// Whether `text` can name a variable, a function or a label.
pub(crate) fn is_name(text: impl AsRef<[u8]>) -> bool {
    let [first, rest @ ..] = text.as_ref() else { return false };
    (first.is_ascii_alphabetic() || matches!(first, b'_' | b'$' | b'%') && !rest.is_empty())
        && rest.iter().copied().all(is_in_name)
}

/// Whether `text` can name a section, as `.debug_info` does.
pub(crate) fn is_section_name(text: impl AsRef<[u8]>) -> bool {
    text.as_ref().strip_prefix(b".").is_some_and(is_name)
}

pub(crate) fn check_name(text: &Text) -> Result<(), Invalid> {
    Invalid::unless(is_name(text), || format!("{text:?} is not a name that PTX can spell"))
}

/// PTX has no escapes, so a string ends at the first quote.
pub(crate) fn check_string(text: &Text) -> Result<(), Invalid> {
    let is_plain = !text.as_bytes().iter().any(|byte| matches!(byte, b'"' | b'\n' | b'\r' | 0));
    Invalid::unless(is_plain, || format!("{text:?} is not a string that PTX can spell"))
}

/// Writes `+4` or `+-4`, and nothing for zero.
pub(crate) fn write_offset(f: &mut fmt::Formatter<'_>, offset: i64) -> fmt::Result {
    if offset == 0 { Ok(()) } else { write!(f, "+{offset}") }
}

/// Whether `line` ends the text that `.source_begin` starts.
pub(crate) fn ends_source(line: &[u8]) -> bool {
    line.trim_ascii() == b".source_end"
}
