//! Enumerations and sets of bits, and their keywords.

use std::sync::Arc;

use isogloss_ir::define::AttributeSet;
use isogloss_ir::{Attribute, Parsed, Parser, Printer, Type, separated};
use isogloss_tablegen::Record;

use crate::records::{defs, is_set};

/// One case of an enumeration.
pub(crate) struct Case {
    pub(crate) keyword: String,
    /// Its name in C++.
    pub(crate) symbol: String,
    pub(crate) value: u64,
}

/// What an `EnumInfo` record says.
pub(crate) struct Enumeration {
    pub(crate) cases: Vec<Case>,
    pub(crate) width: u32,
    /// What stands between bits; `None` unless the cases are bits that combine.
    pub(crate) separator: Option<String>,
    /// Whether a case that stands for several bits is printed in place of those bits.
    prints_groups: bool,
}

impl Enumeration {
    pub(crate) fn new(record: Record<'_>) -> Arc<Self> {
        let width = record.int("bitwidth").map_or(32, |width| width.clamp(1, 64) as u32);
        let case = |case: Record<'_>| Case {
            keyword: case.string("str").unwrap_or_default().to_owned(),
            symbol: case.string("symbol").unwrap_or_default().to_owned(),
            value: case.int("value").unwrap_or(0) as u64 & mask(width),
        };
        Arc::new(Self {
            cases: defs(record, "enumerants").into_iter().map(case).collect(),
            width,
            separator: record.string("separator").filter(|it| !it.trim().is_empty()).map(str::to_owned),
            prints_groups: is_set(record, "printBitEnumPrimaryGroups"),
        })
    }

    /// The builtin type of the integer attributes that hold it in an op.
    pub(crate) fn integer_type(&self) -> Type {
        Type::integer(self.width)
    }

    pub(crate) fn value_of(&self, keyword: &str) -> Option<u64> {
        self.cases.iter().find(|case| case.keyword == keyword).map(|case| case.value)
    }

    pub(crate) fn keyword_of(&self, value: u64) -> Option<&str> {
        self.cases.iter().find(|case| case.value == value).map(|case| case.keyword.as_str())
    }

    /// The value in an integer attribute, if it is a case or a combination of bits.
    pub(crate) fn value_in(&self, attribute: &Attribute) -> Option<u64> {
        let value = attribute.as_i64()? as u64 & mask(self.width);
        let is_valid = match self.separator {
            Some(_) => self.cases.iter().fold(value, |rest, case| rest & !case.value) == 0,
            None => self.keyword_of(value).is_some(),
        };
        is_valid.then_some(value)
    }

    /// The keywords for `value`, with separators between them.
    pub(crate) fn spelling(&self, value: u64) -> String {
        let Some(separator) = self.separator.as_ref().filter(|_| value != 0) else {
            return self.keyword_of(value).unwrap_or_default().to_owned();
        };
        let groups = self.cases.iter().rev().filter(|case| case.value.count_ones() > 1);
        let bits = self.cases.iter().filter(|case| case.value.count_ones() == 1);
        let mut keywords = Vec::new();
        let mut remaining = value;
        // The groups come again at the end, for bits that have no case of their own.
        for case in groups.clone().filter(|_| self.prints_groups).chain(bits).chain(groups) {
            if remaining & case.value == case.value {
                keywords.push(case.keyword.as_str());
                remaining &= !case.value;
            }
        }
        keywords.join(separator)
    }

    fn is_next(&self, p: &Parser<'_>) -> bool {
        p.is_at("\"") || self.value_of(p.next_identifier()).is_some()
    }

    fn summary(&self) -> String {
        let quantity = if self.separator.is_some() { "any" } else { "one" };
        format!("{quantity} of {}", separated(self.cases.iter().map(|case| &case.keyword), ", "))
    }

    /// The value of one keyword, or of the bits in one string.
    fn value_of_word(&self, word: &str) -> Option<u64> {
        match &self.separator {
            Some(_) if word.is_empty() => Some(0),
            Some(separator) => {
                word.split(separator.trim()).try_fold(0, |bits, it| Some(bits | self.value_of(it.trim())?))
            }
            None => self.value_of(word),
        }
    }

    fn read(&self, p: &mut Parser<'_>) -> Parsed<u64> {
        let mut value = 0;
        loop {
            let start = p.offset();
            let word = self.is_next(p).then(|| p.name()).transpose()?;
            let found = word.and_then(|word| self.value_of_word(word.as_str()));
            value |= found.ok_or_else(|| p.error_at(start, format_args!("expected {}", self.summary())))?;
            let Some(separator) = self.separator.as_deref().map(str::trim) else { return Ok(value) };
            // A comma may also end the bits and start whatever follows them.
            if p.is_at_next_member() || !p.look_ahead(|p| p.eat(separator) && self.is_next(p)) {
                return Ok(value);
            }
            p.expect(separator)?;
        }
    }

    /// Prints `value`. If `quotes_bits`, several bits stand in one string.
    fn print(&self, value: u64, quotes_bits: bool, p: &mut Printer<'_>) {
        let spelling = self.spelling(value);
        match &self.separator {
            Some(_) if quotes_bits && value.count_ones() > 1 => _ = p.string(spelling),
            Some(separator) => {
                for (position, keyword) in spelling.split(separator.as_str()).enumerate() {
                    p.text(if position > 0 { separator } else { "" }).identifier_or_string(keyword);
                }
            }
            None => _ = p.identifier_or_string(spelling),
        }
    }

    /// Its values as integer attributes of type `ty`, which are spelled by their keywords.
    pub(crate) fn as_integers(self: &Arc<Self>, ty: Type, quotes_bits: bool) -> AttributeSet {
        let this = self.clone();
        let set = AttributeSet::new(&self.summary(), move |it| it.ty() == Some(ty) && this.value_in(it).is_some());
        self.spell(set, ty, quotes_bits)
    }

    /// `set`, which holds integer attributes of type `ty`, spelled by keywords.
    pub(crate) fn spell(self: &Arc<Self>, set: AttributeSet, ty: Type, quotes_bits: bool) -> AttributeSet {
        let [starting, reading, printing] = [(); 3].map(|()| self.clone());
        set.spelled(
            move |p| starting.is_next(p),
            move |p| Ok(Attribute::integer(ty, reading.read(p)? as i64)),
            move |attribute, p| match printing.value_in(attribute) {
                Some(value) => printing.print(value, quotes_bits, p),
                None => _ = p.print(attribute),
            },
        )
    }
}

fn mask(width: u32) -> u64 {
    u64::MAX >> (64 - width)
}
