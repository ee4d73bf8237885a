//! Splitting the source text into tokens.

use std::fmt::{self, Display};

use isogloss::{Diagnostic, FilePosition, Location, Source};

const KEYWORDS: [&str; 12] =
    ["class", "deinit", "else", "false", "fn", "if", "move", "nil", "return", "true", "var", "while"];
/// The first entry that matches is taken, so `==` must come before `=`.
const PUNCTUATION: [&str; 24] = [
    "->", "==", "!=", "<=", ">=", "&&", "||", "<", ">", "=", "!", "+", "-", "*", "/", "%", "(", ")", "{", "}", ",",
    ":", ";", ".",
];

/// A name, keyword, number or punctuation mark. At the end of the file, its text is empty.
#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
    pub(crate) text: &'a str,
    position: FilePosition,
}

impl Token<'_> {
    pub(crate) fn is_number(self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit())
    }

    pub(crate) fn is_name(self) -> bool {
        self.text.starts_with(is_in_word) && !self.is_number() && !KEYWORDS.contains(&self.text)
    }

    pub(crate) fn location(self) -> Location {
        self.position.into()
    }

    pub(crate) fn error(self, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.location(), message)
    }
}

impl Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.text.is_empty() { f.write_str("the end of the file") } else { write!(f, "'{}'", self.text) }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(crate) fn tokens(source: &Source) -> Result<Vec<Token<'_>>, Diagnostic> {
    let token = |offset, text| Token { text, position: source.position(offset) };
    let text = str::from_utf8(source.bytes()).map_err(|why| token(why.valid_up_to(), "").error("this is not UTF-8"))?;
    let mut tokens = Vec::new();
    let mut rest = text.trim_ascii_start();
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        if rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| c != '\n').trim_ascii_start();
            continue;
        }
        let length = match PUNCTUATION.iter().find(|&mark| rest.starts_with(mark)) {
            Some(mark) => mark.len(),
            None if is_in_word(first) => rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()),
            None => return Err(token(offset, "").error(format_args!("unexpected character {first:?}"))),
        };
        tokens.push(token(offset, &rest[..length]));
        rest = rest[length..].trim_ascii_start();
    }
    tokens.push(token(text.len(), ""));
    Ok(tokens)
}
