//! Finding the dialects that an input names, before it can be read.
//!
//! The search errs on the side of finding too many, which only costs the time to load them.

use memchr::memmem;
use rustc_hash::FxHashSet;

const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

fn is_in_namespace(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// Those of the dialects `offered` that `input`, which is MLIR text or bytecode, may name.
pub(crate) fn named_dialects<'o>(input: &[u8], offered: &[&'o str]) -> Vec<&'o str> {
    let is_bytecode = input.starts_with(BYTECODE_MAGIC);
    let found = namespaces(input, !is_bytecode);
    // Bytecode has the name of each dialect in its table of strings, where a zero byte ends it.
    let is_in_table = |name: &str| is_bytecode && memmem::find(input, format!("{name}\0").as_bytes()).is_some();
    offered.iter().copied().filter(|name| found.contains(name.as_bytes()) || is_in_table(name)).collect()
}

/// Each word of `text` that stands where a namespace can: as `word.`, `!word<` or `#word<`.
fn namespaces(text: &[u8], skips_comments: bool) -> FxHashSet<&[u8]> {
    let mut found = FxHashSet::default();
    let mut offset = 0;
    while let Some(distance) = memchr::memchr3(b'.', b'<', b'/', &text[offset..]) {
        let at = offset + distance;
        offset = at + 1;
        if text[at] == b'/' {
            // Slashes that follow anything else on their line may stand in a string.
            let before = text[..at].iter().rfind(|&&byte| byte != b' ');
            if skips_comments && text.get(offset) == Some(&b'/') && before.is_none_or(|&byte| byte == b'\n') {
                offset += memchr::memchr2(b'\n', b'\r', &text[offset..]).unwrap_or(text.len() - offset);
            }
            continue;
        }
        let start = text[..at].iter().rposition(|&byte| !is_in_namespace(byte)).map_or(0, |before| before + 1);
        let sigil = start.checked_sub(1).map(|before| text[before]);
        let is_namespace = match text[at] {
            b'.' => !matches!(sigil, Some(b'.' | b'%' | b'@' | b'^')),
            _ => matches!(sigil, Some(b'!' | b'#')),
        };
        if is_namespace && !text[start].is_ascii_digit() {
            found.insert(&text[start..at]);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::named_dialects;

    const OFFERED: [&str; 5] = ["gpu", "shape", "async", "acc", "tosa"];

    #[test]
    fn text_names_the_dialects_of_ops_types_and_attributes() {
        let text = b"// tosa.add\n%shape.1 = \"gpu.wait\"() {a = #acc<x y>} : () -> !my.async.token";
        assert_eq!(named_dialects(text, &OFFERED), ["gpu", "acc"]);
    }

    #[test]
    fn slashes_in_a_string_start_no_comment() {
        assert_eq!(named_dialects(b"\"t.op\"() {url = \"a://b\"} : () -> !async.token", &OFFERED), ["async"]);
    }

    #[test]
    fn bytecode_names_those_in_its_strings() {
        assert_eq!(named_dialects(b"ML\xefR\x0d..builtin\0tosa\0!shape.size\0", &OFFERED), ["shape", "tosa"]);
    }
}
