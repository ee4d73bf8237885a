//! Enumerations and sets of flags, as attributes that are held inline.

use std::hash::{Hash, Hasher};

use super::Repr;
use crate::Printer;
use crate::support::separated;
use crate::values::{Attribute, Type};

/// Which kind of attribute holds a value of the enumeration.
#[derive(Debug)]
enum Storage {
    /// A builtin integer attribute of this width.
    Integer(u32),
    /// `#dialect.name<keyword>`
    Named(&'static str),
}

/// The keywords of an [`Enumeration`](crate::define::Enumeration), and how an attribute holds one. It is compared by
/// address, so keep it in a `static`.
#[derive(Debug)]
pub struct EnumInfo {
    storage: Storage,
    cases: &'static [(&'static str, u64)],
    /// What stands between flags; `None` for a plain enumeration.
    pub(crate) separator: Option<&'static str>,
    /// Whether several flags stand in one string.
    pub(crate) is_quoted: bool,
    /// Whether the attribute is written `#dialect<name keyword>`.
    pub(crate) is_spaced: bool,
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
        Self { storage: Storage::Integer(width), cases, separator: None, is_quoted: false, is_spaced: false, doc: "" }
    }

    /// Keywords with their values, held as the dialect attribute `name`: `#name<keyword>`.
    pub const fn named(name: &'static str, cases: &'static [(&'static str, u64)]) -> Self {
        Self { storage: Storage::Named(name), cases, separator: None, is_quoted: false, is_spaced: false, doc: "" }
    }

    /// Makes the values bits that combine, printed with `separator` between them. A keyword may stand for several bits.
    #[must_use]
    pub const fn flags(self, separator: &'static str) -> Self {
        Self { separator: Some(separator), ..self }
    }

    /// Has a set of flags that no one keyword spells written as one string: `"a|b"`.
    #[must_use]
    pub const fn quoted(self) -> Self {
        Self { is_quoted: true, ..self }
    }

    /// Has a dialect attribute written `#dialect<name keyword>`, and as the bare keyword in an op's syntax.
    #[must_use]
    pub const fn spaced(self) -> Self {
        Self { is_spaced: true, ..self }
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

    /// The attribute that holds the value `bits`.
    #[inline]
    pub(crate) fn attribute(&'static self, bits: u64) -> Attribute {
        match self.storage {
            Storage::Integer(width) => Attribute::integer(Type::integer(width), bits as i64),
            Storage::Named(_) => Attribute(Repr::Enum(self, bits)),
        }
    }

    /// The value that `attribute` holds, if it is of this enumeration.
    #[inline]
    pub(crate) fn bits(&'static self, attribute: &Attribute) -> Option<u64> {
        match (&self.storage, &attribute.0) {
            (&Storage::Integer(width), &Repr::Integer(ty, bits)) if ty == Type::integer(width) => Some(bits as u64),
            (Storage::Named(_), &Repr::Enum(info, bits)) if info == self => Some(bits),
            _ => None,
        }
    }

    pub(crate) fn value(&self, keyword: &[u8]) -> Option<u64> {
        self.cases.iter().find(|(known, _)| known.as_bytes() == keyword).map(|&(_, value)| value)
    }

    /// Prints the keyword for `bits`, or else keywords for flags that add up to it.
    pub(crate) fn print_keywords(&self, bits: u64, p: &mut Printer<'_>) {
        if let Some((keyword, _)) = self.cases.iter().find(|&&(_, value)| value == bits) {
            p.identifier_or_string(keyword);
            return;
        }
        let quote = if self.is_quoted { "\"" } else { "" };
        let print_flag = |p: &mut Printer<'_>, keyword: &str, is_first: bool| {
            p.text(if is_first { "" } else { self.separator.unwrap_or_default() }).identifier_or_string(keyword);
        };
        let groups = self.cases.iter().rev().filter(|(_, value)| value.count_ones() > 1);
        let singles = self.cases.iter().filter(|(_, value)| value.count_ones() == 1);
        let mut remaining = bits;

        p.text(quote);
        // Keywords for several bits go first, from the last declared to the first. No bit is printed twice.
        for &(keyword, value) in groups.clone().chain(singles) {
            if remaining & value == value {
                print_flag(p, keyword, remaining == bits);
                remaining &= !value;
            }
        }
        // A bit that is still left has no keyword of its own, so it takes a group that overlaps one already printed.
        for &(keyword, value) in groups {
            if bits & value == value && remaining & value != 0 {
                print_flag(p, keyword, remaining == bits);
                remaining &= !value;
            }
        }
        p.text(quote);
    }

    /// Prints the dialect attribute in full.
    pub(crate) fn print_attribute(&self, bits: u64, p: &mut Printer<'_>) {
        let name = self.name().unwrap_or_default();
        match name.split_once('.') {
            Some((dialect, mnemonic)) if self.is_spaced => {
                self.print_keywords(bits, p.text("#").text(dialect).text("<").text(mnemonic).text(" "));
                p.text(">");
            }
            _ => self.print_body(bits, p.text("#").text(name)),
        }
    }

    pub(crate) fn print_body(&self, bits: u64, p: &mut Printer<'_>) {
        if self.is_spaced {
            return self.print_keywords(bits, p);
        }
        self.print_keywords(bits, p.text("<"));
        p.text(">");
    }
}
