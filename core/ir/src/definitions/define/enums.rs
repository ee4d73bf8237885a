//! Rust enumerations and sets of flags as properties and parameters, and the reading of their keywords.

use crate::diagnostics::Parsed;
use crate::values::Attribute;
use crate::values::attributes::enumeration::EnumInfo;
use crate::{Parser, Printer};

impl EnumInfo {
    pub(crate) fn starts_keywords(&self, p: &Parser<'_>) -> bool {
        self.value(p.peek_identifier()).is_some() || p.is_at("\"")
    }

    pub(crate) fn parse_keywords(&self, p: &mut Parser<'_>) -> Parsed<u64> {
        let mut bits = 0;
        loop {
            let start = p.offset();
            let value = self.value_of_word(&p.identifier_or_string().unwrap_or_default());
            bits |= value.ok_or_else(|| p.error_at(start, format_args!("expected {}", self.summary())))?;
            if !self.separator.is_some_and(|separator| p.eat(separator.trim())) {
                return Ok(bits);
            }
        }
    }

    /// The value of one keyword, or of the flags in one string.
    fn value_of_word(&self, word: &[u8]) -> Option<u64> {
        let Some(separator) = self.separator.filter(|_| self.is_quoted) else { return self.value(word) };
        let mut bits = 0;
        for keyword in str::from_utf8(word).ok()?.split(separator.trim()) {
            bits |= self.value(keyword.trim().as_bytes())?;
        }
        Some(bits)
    }

    /// Reads `<keywords>`, or the bare keywords of a spaced attribute.
    pub(crate) fn parse_body(&'static self, p: &mut Parser<'_>) -> Parsed<Attribute> {
        if self.is_spaced {
            return Ok(self.attribute(self.parse_keywords(p)?));
        }
        Ok(self.attribute(p.enclosed("<", ">", |p| self.parse_keywords(p))?))
    }
}

/// A Rust value that is written as keywords. [`enumeration`](crate::enumeration) and [`flags`](crate::flags) implement
/// it, and with it [`PropertyValue`](super::PropertyValue) and [`Parameter`](super::Parameter).
pub trait Enumeration: Copy + 'static {
    /// The keywords.
    fn info() -> &'static EnumInfo;

    /// The value as a number.
    fn bits(self) -> u64;

    /// The value that a number stands for.
    fn from_bits(bits: u64) -> Option<Self>;

    /// The value that is written as the one keyword `word`, for the reader of another format.
    fn from_keyword(word: &str) -> Option<Self> {
        Self::info().value(word.as_bytes()).and_then(Self::from_bits)
    }

    /// The attribute that holds it.
    fn to_attribute(self) -> Attribute {
        Self::info().attribute(self.bits())
    }

    /// The value that an attribute holds.
    #[inline]
    fn from_attribute(attribute: &Attribute) -> Option<Self> {
        Self::info().bits(attribute).and_then(Self::from_bits)
    }

    /// Reads the bare keywords.
    fn parse_keywords(p: &mut Parser<'_>) -> Parsed<Self> {
        let start = p.offset();
        Self::from_bits(Self::info().parse_keywords(p)?).ok_or_else(|| p.error_at(start, "these flags do not combine"))
    }

    /// Prints the bare keywords.
    fn print_keywords(self, p: &mut Printer<'_>) {
        Self::info().print_keywords(self.bits(), p);
    }
}

/// In an op's syntax, a dialect attribute stands in angle brackets and an integer one does not.
#[diagnostic::do_not_recommend]
impl<E: Enumeration> super::PropertyValue for E {
    type Owned = E;
    type Ref<'a> = E;

    fn summary() -> String {
        E::info().summary()
    }

    #[inline]
    fn read(attribute: &Attribute) -> Option<E> {
        E::from_attribute(attribute)
    }

    fn write(value: E) -> Attribute {
        value.to_attribute()
    }

    fn starts(p: &Parser<'_>) -> bool {
        match E::info().name() {
            Some(_) if p.is_at("#") => true,
            Some(_) if !E::info().is_spaced => p.is_at("<"),
            _ => E::info().starts_keywords(p),
        }
    }

    fn parse(p: &mut Parser<'_>) -> Parsed<Attribute> {
        match E::info().name() {
            Some(_) if p.is_at("#") => p.attribute(),
            Some(_) => E::info().parse_body(p),
            None => E::parse_keywords(p).map(E::to_attribute),
        }
    }

    fn print(attribute: &Attribute, p: &mut Printer<'_>) {
        match (E::info().bits(attribute), E::info().name()) {
            (Some(bits), Some(_)) => E::info().print_body(bits, p),
            (Some(bits), None) => E::info().print_keywords(bits, p),
            (None, _) => _ = p.print(attribute),
        }
    }
}
