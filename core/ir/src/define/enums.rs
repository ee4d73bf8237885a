//! Enumerations and sets of flags, as attributes that are held inline.

use std::hash::{Hash, Hasher};

use crate::attributes::Repr;
use crate::{Attribute, Parsed, Parser, Printer, Type, separated};

#[derive(Debug)]
enum Storage {
    /// A builtin integer attribute of this width.
    Integer(u32),
    /// `#dialect.name<keyword>`
    Named(&'static str),
}

/// The keywords of an [`Enumeration`], and how an attribute holds one. It compares by address, so keep it in a `static`.
#[derive(Debug)]
pub struct EnumInfo {
    storage: Storage,
    cases: &'static [(&'static str, u64)],
    /// What stands between flags; `None` for a plain enumeration.
    separator: Option<&'static str>,
    pub(crate) doc: &'static str,
}

impl PartialEq for EnumInfo {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for EnumInfo {}

impl Hash for EnumInfo {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl EnumInfo {
    /// Keywords with their values, held as integer attributes of `width` bits.
    pub const fn integer(width: u32, cases: &'static [(&'static str, u64)]) -> Self {
        Self { storage: Storage::Integer(width), cases, separator: None, doc: "" }
    }

    /// Keywords with their values, held as the dialect attribute `name`: `#name<keyword>`.
    pub const fn named(name: &'static str, cases: &'static [(&'static str, u64)]) -> Self {
        Self { storage: Storage::Named(name), cases, separator: None, doc: "" }
    }

    /// Makes the values bits that combine, printed with `separator` between them. A keyword may stand for several bits.
    #[must_use]
    pub const fn flags(self, separator: &'static str) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// Sets the Markdown of its reference page.
    #[must_use]
    pub const fn document(self, doc: &'static str) -> Self {
        Self { doc, ..self }
    }

    pub(crate) fn name(&self) -> Option<&'static str> {
        if let Storage::Named(name) = self.storage { Some(name) } else { None }
    }

    pub(crate) fn summary(&self) -> String {
        let keywords = separated(self.cases.iter().map(|(keyword, _)| keyword), ", ");
        format!("{} of {keywords}", if self.separator.is_some() { "any" } else { "one" })
    }

    #[inline]
    pub(crate) fn attribute(&'static self, bits: u64) -> Attribute {
        match self.storage {
            Storage::Integer(width) => Attribute::integer(Type::integer(width), bits as i64),
            Storage::Named(_) => Attribute(Repr::Enum(self, bits)),
        }
    }

    #[inline]
    pub(crate) fn bits(&'static self, attribute: &Attribute) -> Option<u64> {
        match (&self.storage, &attribute.0) {
            (&Storage::Integer(width), &Repr::Integer(ty, bits)) if ty == Type::integer(width) => Some(bits as u64),
            (Storage::Named(_), &Repr::Enum(info, bits)) if info == self => Some(bits),
            _ => None,
        }
    }

    fn value(&self, keyword: &[u8]) -> Option<u64> {
        self.cases.iter().find(|(known, _)| known.as_bytes() == keyword).map(|&(_, value)| value)
    }

    pub(crate) fn starts_keywords(&self, p: &Parser<'_>) -> bool {
        self.value(p.peek_identifier()).is_some() || p.is_at("\"")
    }

    pub(crate) fn parse_keywords(&self, p: &mut Parser<'_>) -> Parsed<u64> {
        let mut bits = 0;
        loop {
            let start = p.offset();
            let value = self.value(&p.identifier_or_string().unwrap_or_default());
            bits |= value.ok_or_else(|| p.error_at(start, format_args!("expected {}", self.summary())))?;
            if !self.separator.is_some_and(|separator| p.eat(separator.trim())) {
                return Ok(bits);
            }
        }
    }

    pub(crate) fn print_keywords(&self, bits: u64, p: &mut Printer<'_>) {
        if let Some((keyword, _)) = self.cases.iter().find(|&&(_, value)| value == bits) {
            p.identifier_or_string(keyword);
            return;
        }
        // Keywords for several bits go first, the last declared of them first.
        let groups = self.cases.iter().rev().filter(|(_, value)| value.count_ones() > 1);
        let singles = self.cases.iter().filter(|(_, value)| value.count_ones() == 1);
        // Then come those that share bits with one already printed, if nothing else spells the rest.
        let apart = groups.clone().chain(singles).map(|case| (case, false));
        let mut left = bits;
        for (&(keyword, value), may_overlap) in apart.chain(groups.map(|case| (case, true))) {
            if left & value == value || (may_overlap && bits & value == value && left & value != 0) {
                p.text(if left == bits { "" } else { self.separator.unwrap_or_default() })
                    .identifier_or_string(keyword);
                left &= !value;
            }
        }
    }

    /// Reads `<keywords>`.
    pub(crate) fn parse_body(&'static self, p: &mut Parser<'_>) -> Parsed<Attribute> {
        Ok(self.attribute(p.enclosed("<", ">", |p| self.parse_keywords(p))?))
    }

    pub(crate) fn print_body(&self, bits: u64, p: &mut Printer<'_>) {
        self.print_keywords(bits, p.text("<"));
        p.text(">");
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
        if E::info().name().is_some() { p.is_at("<") || p.is_at("#") } else { E::info().starts_keywords(p) }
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
