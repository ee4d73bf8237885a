//! The tokens of a C++ expression.

/// What kind of token it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An identifier or keyword. A placeholder such as `$_self` is one too.
    Word,
    Number,
    /// A string literal, with its quotes.
    String,
    Punctuation,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'t> {
    pub(super) kind: Kind,
    pub(super) text: &'t str,
}

/// `>>` is not among them, since it closes two lists of template arguments far more often than it shifts.
const PAIRS: [&str; 9] = ["::", "->", "&&", "||", "==", "!=", "<=", ">=", "<<"];

pub(super) fn tokens(mut text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return tokens };
        if let Some(comment) = text.strip_prefix("//") {
            text = comment.split_once('\n').map_or("", |(_, rest)| rest);
            continue;
        }
        if let Some(comment) = text.strip_prefix("/*") {
            text = comment.split_once("*/").map_or("", |(_, rest)| rest);
            continue;
        }
        let run = |accepts: fn(char) -> bool| text.find(|c| !accepts(c)).unwrap_or(text.len());
        let (kind, length) = match first {
            '0'..='9' => (Kind::Number, number_length(text)),
            'a'..='z' | 'A'..='Z' | '_' | '$' => {
                (Kind::Word, run(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$'))
            }
            '"' if let Some(length) = string_length(text) => (Kind::String, length),
            _ if PAIRS.iter().any(|pair| text.starts_with(pair)) => (Kind::Punctuation, 2),
            _ => (Kind::Punctuation, first.len_utf8()),
        };
        tokens.push(Token { kind, text: &text[..length] });
        text = &text[length..];
    }
}

/// The length of the number that starts `text`. An exponent may have a sign.
fn number_length(text: &str) -> usize {
    let is_decimal = !text.starts_with("0x") && !text.starts_with("0X");
    let is_inside = |(offset, c): (usize, char)| {
        let is_sign = matches!(c, '+' | '-') && is_decimal && text[..offset].ends_with(['e', 'E']);
        c.is_ascii_alphanumeric() || c == '.' || is_sign
    };
    text.char_indices().take_while(|&next| is_inside(next)).count()
}

/// The length of the string literal that starts `text`, if it is closed.
fn string_length(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    for (offset, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !is_escaped {
            return Some(offset + 1);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    None
}
