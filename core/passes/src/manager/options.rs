//! The typed options of a pass, and their text.

use super::pass::summary;
use super::text::{split_outside_brackets, unwrap_value};
use crate::{Pass, PipelineError};

/// A type that an option of a pass can have.
pub trait OptionValue: Sized + 'static {
    /// What may be written, in words that can follow "must be": `true or false`.
    fn expected() -> String;

    /// The value that `text` spells. The text is empty where the option is named without `=`.
    fn parse(text: &str) -> Option<Self>;

    /// The text that spells it.
    fn text(&self) -> String;
}

impl OptionValue for bool {
    fn expected() -> String {
        "true or false".into()
    }

    fn parse(text: &str) -> Option<Self> {
        match text.to_ascii_lowercase().as_str() {
            "" | "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            _ => None,
        }
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

macro_rules! parsed_options {
    ($($type:ty: $expected:literal),*) => {$(
        impl OptionValue for $type {
            fn expected() -> String {
                $expected.into()
            }

            fn parse(text: &str) -> Option<Self> {
                text.parse().ok()
            }

            fn text(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

parsed_options!(
    u32: "a count below 2^32", u64: "a count", usize: "a count", i32: "a 32-bit integer", i64: "an integer",
    f64: "a number", String: "a text"
);

impl<T: OptionValue> OptionValue for Vec<T> {
    fn expected() -> String {
        format!("a list with commas, each item {}", T::expected())
    }

    fn parse(text: &str) -> Option<Self> {
        let items = split_outside_brackets(text, |c| c == ',').ok()?;
        items.into_iter().map(|item| T::parse(unwrap_value(item))).collect()
    }

    fn text(&self) -> String {
        self.iter().map(T::text).collect::<Vec<_>>().join(",")
    }
}

/// An option as a help text shows it.
#[derive(Clone, Debug)]
pub(super) struct OptionInfo {
    pub(super) name: String,
    pub(super) default: String,
    pub(super) summary: String,
}

/// Sets an option from its text. The error says what the text must be.
type Setter<P> = Box<dyn Fn(&mut P, &str) -> Result<(), String>>;

struct Entry<P> {
    info: OptionInfo,
    set: Setter<P>,
}

/// The options of the pass `P`. [`Pass::options`] fills it in.
pub struct Options<P>(Vec<Entry<P>>);

impl<P> std::fmt::Debug for Options<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Options").finish_non_exhaustive()
    }
}

impl<P: Pass> Options<P> {
    /// Adds an option that is kept in `field`. Underscores in `name` stand for dashes.
    pub fn add<T: OptionValue>(&mut self, name: &str, doc: &str, field: fn(&mut P) -> &mut T) -> &mut Self {
        let default = field(&mut P::default()).text();
        let set = move |pass: &mut P, text: &str| {
            *field(pass) = T::parse(text).ok_or_else(T::expected)?;
            Ok(())
        };
        let info = OptionInfo { name: name.replace('_', "-"), default, summary: summary(doc) };
        self.0.push(Entry { info, set: Box::new(set) });
        self
    }

    pub(super) fn of_pass() -> Self {
        let mut options = Self(Vec::new());
        P::options(&mut options);
        options
    }

    pub(super) fn infos(&self) -> Vec<OptionInfo> {
        self.0.iter().map(|entry| entry.info.clone()).collect()
    }

    /// The pass with the settings in `text`: `name` or `name=value`, with spaces between them.
    pub(super) fn configure(&self, text: &str) -> Result<P, PipelineError> {
        let mut pass = P::default();
        for setting in split_outside_brackets(text, char::is_whitespace)? {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            let Some(Entry { set, .. }) = self.0.iter().find(|entry| entry.info.name == name) else {
                let known = self.0.iter().map(|entry| entry.info.name.clone()).collect();
                return Err(PipelineError::UnknownOption { pass: P::NAME, option: name.into(), known });
            };
            set(&mut pass, unwrap_value(value)).map_err(|expected| PipelineError::InvalidValue {
                pass: P::NAME,
                option: name.into(),
                value: value.into(),
                expected,
            })?;
        }
        Ok(pass)
    }
}
