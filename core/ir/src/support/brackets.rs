//! Finding where a bracketed text ends, without reading it.

use super::scan::{find_angle, find_quote_or_escape};

/// The length of the string literal that starts `text`, quotes included; `None` if its line ends first.
#[inline]
pub(crate) fn string_length(text: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        length += find_quote_or_escape(text.get(length..)?)?;
        match text[length] {
            b'"' => return Some(length + 1),
            b'\\' if text.get(length + 1) != Some(&b'\n') => length += 2,
            _ => return None,
        }
    }
}

/// The length of the `<...>` that starts `text`, in which all brackets pair up outside of strings and arrows.
pub(crate) fn bracketed_length(text: &[u8]) -> Option<usize> {
    let mut closers = smallvec::SmallVec::<[u8; 16]>::new();
    let mut length = 0;
    loop {
        match *text.get(length)? {
            b'<' => closers.push(b'>'),
            b'(' => closers.push(b')'),
            b'[' => closers.push(b']'),
            b'{' => closers.push(b'}'),
            closer @ (b'>' | b')' | b']' | b'}') => {
                let expected = closers.pop()?;
                if closer != expected {
                    return None;
                }
            }
            b'-' if text.get(length + 1) == Some(&b'>') => length += 1,
            b'"' => length += string_length(&text[length..])? - 1,
            _ => {}
        }
        length += 1;
        if closers.is_empty() {
            return Some(length);
        }
    }
}

/// A quick guess at the length of a short text that ends by closing its first `<`, to look it up in a cache.
#[inline]
pub(crate) fn guess_angled_length(text: &[u8]) -> Option<usize> {
    const LONGEST: usize = 256;
    let text = &text[..text.len().min(LONGEST)];
    let mut depth = 0;
    find_angle(text, |at| {
        if text[at] == b'<' {
            depth += 1;
        } else if at > 0 && text[at - 1] != b'-' {
            depth -= 1;
        }
        depth <= 0
    })
    .map(|last| last + 1)
}

/// A fast guess at the length of the `{...}` that starts `text`.
///
/// It counts all braces, also those in strings and comments. To catch most of the mistakes that this makes, it returns
/// `None` unless the last brace starts a line after `indent` spaces, which is where a printer puts it.
pub(crate) fn guess_braced_length(text: &[u8], indent: usize) -> Option<usize> {
    let mut depth = 0usize;
    let last = memchr::memchr2_iter(b'{', b'}', text).find(|&brace| {
        depth = if text[brace] == b'{' { depth + 1 } else { depth - 1 };
        depth == 0
    })?;
    let [b'\n', spaces @ ..] = &text[last.checked_sub(indent + 1)?..last] else { return None };
    spaces.iter().all(|&byte| byte == b' ').then_some(last + 1)
}

/// The length of the `{...}` that starts `text`, by its braces outside of strings and comments.
pub(crate) fn braced_length(text: &[u8]) -> Option<usize> {
    let mut depth = 0usize;
    // Strings and comments end with their line, so only the lines that have a brace need a closer look.
    let mut scanned = 0;
    loop {
        let brace = scanned + memchr::memchr2(b'{', b'}', &text[scanned..])?;
        // Skip to the line of the brace, and go through its strings and comments. If one of them covers the brace, it
        // is not counted.
        scanned += memchr::memrchr(b'\n', &text[scanned..brace]).unwrap_or(0);
        while scanned <= brace {
            let rest = &text[scanned..];
            scanned += match memchr::memchr2(b'"', b'/', &text[scanned..brace]) {
                Some(0) if rest[0] == b'"' => string_length(rest)?,
                Some(0) => memchr::memchr2(b'\n', b'\r', rest).filter(|_| rest.starts_with(b"//")).unwrap_or(1),
                Some(skipped) => skipped,
                None => {
                    depth = if text[brace] == b'{' { depth + 1 } else { depth - 1 };
                    brace + 1 - scanned
                }
            };
        }
        if depth == 0 {
            return Some(scanned);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_in_strings_and_comments_do_not_count() {
        for body in ["{}", "{ {a} {b} }", "{ \"}\\\"}\" }", "{ // } \"\n }", "{ a / b {\n\"{\" // {\r\n} }"] {
            assert_eq!(braced_length(format!("{body} }} rest").as_bytes()), Some(body.len()), "{body}");
        }
        assert_eq!(braced_length(b"{ { }"), None);
    }

    #[test]
    fn brackets_must_pair_up() {
        assert_eq!(bracketed_length(br#"<a -> [b], ">"> c>"#), Some(15));
        assert_eq!(bracketed_length(b"<(>)"), None);
    }
}
