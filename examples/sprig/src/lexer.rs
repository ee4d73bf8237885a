//! Splitting the source text into tokens.

use std::fmt::{self, Display};

use isogloss::{Diagnostic, FilePosition, Location, Source};

const KEYWORDS: [&str; 14] =
    ["break", "continue", "else", "false", "fn", "for", "if", "in", "nil", "record", "return", "true", "var", "while"];
const DOUBLE_MARKS: [&str; 8] = ["->", "..", "==", "!=", "<=", ">=", "&&", "||"];
const SINGLE_MARKS: &str = "<>=!+-*/%()[]{},:;.";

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

/// The length of the token that `text` starts with, if it starts with one.
fn token_length(text: &str) -> Option<usize> {
    if text.starts_with(is_in_word) {
        Some(text.find(|c| !is_in_word(c)).unwrap_or(text.len()))
    } else if DOUBLE_MARKS.iter().any(|mark| text.starts_with(mark)) {
        Some(2)
    } else {
        text.starts_with(|c| SINGLE_MARKS.contains(c)).then_some(1)
    }
}

pub(crate) fn tokens(source: &Source) -> Result<Vec<Token<'_>>, Diagnostic> {
    let token = |offset, text| Token { text, position: source.position(offset) };
    let text = str::from_utf8(source.bytes()).map_err(|why| token(why.valid_up_to(), "").error("this is not UTF-8"))?;
    let mut tokens = Vec::new();
    // Some editors start a file with a byte order mark.
    let mut rest = text.trim_start_matches('\u{feff}').trim_ascii_start();
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        if rest.starts_with("//") {
            rest = rest.trim_start_matches(|c| c != '\n');
        } else if let Some(length) = token_length(rest) {
            tokens.push(token(offset, &rest[..length]));
            rest = &rest[length..];
        } else {
            return Err(token(offset, "").error(format_args!("unexpected character {first:?}")));
        }
        rest = rest.trim_ascii_start();
    }
    tokens.push(token(text.len(), ""));
    Ok(tokens)
}
