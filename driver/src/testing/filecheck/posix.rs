//! Translating POSIX's extended regular expressions, which FileCheck uses, into the syntax of `fancy_regex`.
//!
//! In POSIX, a backslash makes any character literal, so `\d` is a `d`; in brackets it is itself a character; and a
//! negated class does not match a line break.

use std::str::Chars;

use fancy_regex::escape;

pub(super) fn translate(posix: &str) -> Result<String, String> {
    let invalid = |why: &str| format!("`{posix}` is no regular expression: {why}");
    let mut regex = String::new();
    let mut open_groups = 0usize;
    // Whether what came last can be repeated.
    let mut has_atom = false;
    let mut characters = posix.chars();
    while let Some(c) = characters.next() {
        let is_count = c == '{' && characters.as_str().starts_with(|next: char| next.is_ascii_digit());
        let is_repetition = is_count || "*+?".contains(c);
        match c {
            _ if is_repetition && !has_atom => return Err(invalid("there is nothing to repeat")),
            _ if is_count => {
                let (count, rest) =
                    characters.as_str().split_once('}').ok_or_else(|| invalid("a `{` is not closed"))?;
                regex += &format!("{{{count}}}");
                characters = rest.chars();
            }
            '\\' if characters.as_str().starts_with(|next| matches!(next, '1'..='9')) => {
                return Err(invalid("a group cannot be referred to by its number; define a variable for it"));
            }
            '\\' => push_literal(&mut regex, characters.next().ok_or_else(|| invalid("it ends in a backslash"))?),
            '[' => push_class(&mut regex, &mut characters).ok_or_else(|| invalid("a `[` is not closed"))?,
            '(' => {
                open_groups += 1;
                regex += "(?:";
            }
            ')' => {
                open_groups = open_groups.checked_sub(1).ok_or_else(|| invalid("a `)` closes nothing"))?;
                regex.push(c);
            }
            '*' | '+' | '?' | '.' | '^' | '$' | '|' => regex.push(c),
            _ => push_literal(&mut regex, c),
        }
        has_atom = !is_repetition && !"(|^".contains(c);
    }
    if open_groups > 0 { Err(invalid("a `(` is not closed")) } else { Ok(regex) }
}

fn push_literal(regex: &mut String, c: char) {
    *regex += &escape(c.encode_utf8(&mut [0; 4]));
}

/// Translates a class, whose `[` has been read.
fn push_class(regex: &mut String, characters: &mut Chars<'_>) -> Option<()> {
    let mut rest = characters.as_str();
    regex.push('[');
    if let Some(negated) = rest.strip_prefix('^') {
        *regex += "^\\n";
        rest = negated;
    }
    // The first character is a member even if it is `]`.
    let mut is_first = true;
    while is_first || !rest.starts_with(']') {
        let c = rest.chars().next()?;
        let length = if rest.starts_with("[:") { rest.find(":]")? + ":]".len() } else { c.len_utf8() };
        let (member, after) = rest.split_at(length);
        let is_range = c == '-' && !is_first && !after.starts_with(']');
        if c.is_ascii_punctuation() && length == 1 && !is_range {
            *regex += &format!("\\x{:02x}", u32::from(c));
        } else {
            *regex += member;
        }
        rest = after;
        is_first = false;
    }
    regex.push(']');
    *characters = rest[1..].chars();
    Some(())
}
