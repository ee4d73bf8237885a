//! Rust's names for what TableGen has named.

use rustc_hash::FxHashSet;

/// What a declaration cannot be called, because Rust or the macros give the name a meaning.
const RESERVED: &str = "Attribute Box Flag Float Operand Option Output Property Region Result Self String Successor SymbolRef Text Type Vec \
    abstract as async await become box break build builder const continue crate do dyn else enum extern false final fn for gen if impl in \
    let loop macro match mod move mut new override priv pub ref return self static struct super trait true try try_build type typeof \
    unsafe unsized use virtual where while yield";

/// The names that one scope has given out.
#[derive(Default)]
pub(super) struct Names(FxHashSet<String>);

impl Names {
    /// `wanted`, or that with a suffix if it is reserved or taken.
    pub(super) fn fresh(&mut self, wanted: &str) -> String {
        let is_type = wanted.starts_with(|first: char| first.is_ascii_uppercase());
        let mut name = wanted.to_owned();
        if RESERVED.split_whitespace().any(|word| word == wanted) {
            name.push(if is_type { '1' } else { '_' });
        }
        let mut number = 1;
        while !self.0.insert(name.clone()) {
            number += 1;
            name = format!("{wanted}{}{number}", if is_type { "" } else { "_" });
        }
        name
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

/// `name` as the name of a type or variant: `TwoWords`.
pub(super) fn camel_case(name: &str) -> String {
    let camel: String = words(name).map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect();
    if camel.starts_with(|first: char| first.is_ascii_alphabetic()) { camel } else { format!("N{camel}") }
}

/// `name` as the name of a field: `two_words`.
pub(super) fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for word in words(name) {
        let mut previous = None;
        for letter in word.chars() {
            let starts_word = previous.is_none_or(|it: char| letter.is_ascii_uppercase() && !it.is_ascii_uppercase());
            if starts_word && !snake.is_empty() {
                snake.push('_');
            }
            snake.push(letter.to_ascii_lowercase());
            previous = Some(letter);
        }
    }
    if snake.starts_with(|first: char| first.is_ascii_alphabetic()) { snake } else { format!("n{snake}") }
}
