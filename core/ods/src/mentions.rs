//! Finding the dialects that an input names, before it can be read.
//!
//! A namespace stands as `name.`, `!name<` or `#name<`. The input may be large and has a dot in nearly every op, so the
//! search jumps from one `.`, `!` or `#` to the next, and there compares only with the names that end in the right letter
//! and have not been found yet. It does not split the text into tokens, and errs on the side of finding too many.

use isogloss_ir::Context;
use memchr::memmem;

const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

/// How much of the input one thread searches at a time.
const PIECE_BYTES: usize = 1 << 20;

/// How far a search looks for the start of a comment or the end of a string.
const LOOK_AROUND: usize = 1 << 10;

fn is_in_namespace(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

/// Those of the dialects `offered` that `input`, which is MLIR text or bytecode, may name. The search uses the threads of
/// `context`.
pub(crate) fn named_dialects<'o>(context: &Context, input: &[u8], offered: &[&'o str]) -> Vec<&'o str> {
    let is_bytecode = input.starts_with(BYTECODE_MAGIC);
    let starts = (0..input.len()).step_by(PIECE_BYTES).collect();
    let found = context.map(starts, |start| search_piece(input, start, offered)).concat();
    // Bytecode has the name of each dialect in its table of strings, where a zero byte ends it.
    let is_in_table = |name: &str| is_bytecode && memmem::find(input, format!("{name}\0").as_bytes()).is_some();
    offered.iter().copied().filter(|name| found.contains(name) || is_in_table(name)).collect()
}

/// Those of `offered` that are named in the piece of `text` that begins at `start`.
fn search_piece<'o>(text: &[u8], start: usize, offered: &[&'o str]) -> Vec<&'o str> {
    let mut by_last_byte: Vec<Vec<&str>> = vec![Vec::new(); 256];
    for name in offered {
        if let Some(&last) = name.as_bytes().last() {
            by_last_byte[usize::from(last)].push(name);
        }
    }
    let mut found = Vec::new();
    let piece = &text[start..text.len().min(start + PIECE_BYTES)];
    for distance in memchr::memchr3_iter(b'.', b'!', b'#', piece) {
        let mut end = start + distance;
        if text[end] != b'.' {
            end += 1 + text[end + 1..].iter().take_while(|&&byte| is_in_namespace(byte)).count();
            if text.get(end) != Some(&b'<') {
                continue;
            }
        }
        let Some(&last) = text[..end].last() else { continue };
        let wanted = &mut by_last_byte[usize::from(last)];
        if let Some(position) =
            wanted.iter().position(|name| ends_with(&text[..end], name) && is_namespace(text, end - name.len()))
        {
            found.push(wanted.swap_remove(position));
        }
    }
    found
}

/// Unlike the method of slices, this makes no call, and mostly stops at the second letter.
fn ends_with(text: &[u8], name: &str) -> bool {
    name.len() <= text.len() && name.bytes().rev().zip(text.iter().rev()).all(|(wanted, &found)| wanted == found)
}

/// Whether the name at `start` is a whole word, and no part of a longer name, a path, a plain string or a comment.
#[cold]
fn is_namespace(text: &[u8], start: usize) -> bool {
    let before = &text[..start];
    if before.last().is_some_and(|&byte| is_in_namespace(byte) || b".%@^/".contains(&byte)) {
        return false;
    }
    if before.ends_with(b"\"") {
        let rest = &text[start..text.len().min(start + LOOK_AROUND)];
        let after_string = memchr::memchr(b'"', rest).and_then(|quote| rest[quote + 1..].trim_ascii_start().first());
        // Operands follow the name of an op, perhaps after a comment.
        if after_string.is_some_and(|next| !b"(/".contains(next)) {
            return false;
        }
    }
    !is_in_comment(before)
}

/// Whether the last line of `text` starts with `//`. Slashes that follow anything else on their line may stand in a string.
fn is_in_comment(text: &[u8]) -> bool {
    let near = &text[text.len().saturating_sub(LOOK_AROUND)..];
    let line = match memchr::memrchr2(b'\n', b'\r', near) {
        Some(line_break) => &near[line_break + 1..],
        None if near.len() == text.len() => text,
        None => return false,
    };
    !text.starts_with(BYTECODE_MAGIC) && line.trim_ascii_start().starts_with(b"//")
}

#[cfg(test)]
mod tests {
    use super::PIECE_BYTES;

    fn named_dialects(input: &[u8]) -> Vec<&'static str> {
        super::named_dialects(&isogloss_ir::Context::new(), input, &["gpu", "shape", "async", "acc", "tosa"])
    }

    #[test]
    fn a_string_names_a_dialect_only_as_the_name_of_an_op() {
        let text = br#""acc.yield" () {of = "gpu.launch"} : () -> () loc("shape.py":1:1) loc("a/tosa.py":1:1)"#;
        assert_eq!(named_dialects(text), ["acc"]);
    }

    #[test]
    fn a_name_or_comment_may_reach_from_one_piece_into_the_next() {
        for padding in PIECE_BYTES - 24..PIECE_BYTES {
            let text = format!("{}\n// gpu.wait\n#acc<x> tosa.add", " ".repeat(padding));
            assert_eq!(named_dialects(text.as_bytes()), ["acc", "tosa"]);
        }
    }

    #[test]
    fn text_names_the_dialects_of_ops_types_and_attributes() {
        let text = b"// tosa.add\n%shape.1 = \"gpu.wait\"() {a = #acc<x y>} : () -> !my.async.token";
        assert_eq!(named_dialects(text), ["gpu", "acc"]);
    }

    #[test]
    fn slashes_in_a_string_start_no_comment() {
        assert_eq!(named_dialects(b"\"t.op\"() {url = \"a://b\"} : () -> !async.token"), ["async"]);
    }

    #[test]
    fn bytecode_names_those_in_its_strings() {
        assert_eq!(named_dialects(b"ML\xefR\x0d..builtin\0tosa\0!shape.size\0"), ["shape", "tosa"]);
    }
}
