//! The attributes of functions, calls, arguments and results, and the flags of instructions.

use std::ops::Range;

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Dictionary, OpState, Parsed, Scanner, Text};

use super::Reader;
use super::lexer::{Kind, Token};
use crate::attributes::{AttributeGroup, CallingConvention, QUOTED};
use crate::spelling::{Flags, flags_of, is_attribute, is_attribute_argument};

/// Attributes as they are being read.
#[derive(Default)]
struct Entries {
    named: Dictionary,
    quoted: Vec<Attribute>,
}

impl Entries {
    fn finish(mut self) -> Dictionary {
        if !self.quoted.is_empty() {
            self.named.insert(QUOTED, Attribute::new(self.quoted.into_iter().collect::<Array>()));
        }
        self.named
    }
}

/// Sets the attributes of each argument or result, if any has one.
pub(super) fn set_lists(r: &Reader<'_>, state: &mut OpState, property: &str, lists: Vec<Dictionary>) -> Parsed<()> {
    if lists.iter().any(|list| !list.is_empty()) {
        let lists: Result<Array, _> = lists.into_iter().map(Attribute::try_new).collect();
        state.set_property(property, r.made(r.token.start, lists.and_then(Attribute::try_new))?);
    }
    Ok(())
}

impl<'s> Reader<'s> {
    /// Reads those of an argument or result.
    pub(super) fn value_attributes(&mut self) -> Parsed<Dictionary> {
        let mut entries = Entries::default();
        while self.attribute(&mut entries)? {}
        Ok(entries.finish())
    }

    /// Reads those of a function, call or global, where groups may stand too, and sets them.
    pub(super) fn group_attributes(&mut self, state: &mut OpState) -> Parsed<()> {
        let (start, mut groups, mut entries, mut length) = (self.token.start, Vec::new(), Entries::default(), 0);
        loop {
            if self.token.kind == Kind::Hash && self.token.number().is_some() {
                let name = self.bump();
                let (group, text) = self.group(name)?;
                groups.push(group);
                length = text.len().saturating_add(length);
            } else if self.token.is_word("align") || !self.attribute(&mut entries)? {
                break;
            }
        }
        if groups.len() <= 1 && entries.named.is_empty() && entries.quoted.is_empty() {
            groups.into_iter().for_each(|group| _ = state.set_property("attrs", group));
            return Ok(());
        }
        self.spend(start, length)?;
        let shared = groups.iter().filter_map(|group| group.get::<AttributeGroup>()?.entries().get());
        for (name, value) in shared.flat_map(Dictionary::iter) {
            match value.get::<Array>() {
                Some(quoted) => entries.quoted.extend(quoted.iter().cloned()),
                None => _ = entries.named.insert(name, value.clone()),
            }
        }
        state.set_property("attrs", self.finish_group(start, entries)?);
        Ok(())
    }

    fn finish_group(&self, start: usize, entries: Entries) -> Parsed<Attribute> {
        self.made(start, Attribute::try_new(entries.finish()).map(AttributeGroup::new).and_then(Attribute::try_new))
    }

    /// The group called `name`, and where its definition is. That is read now if it has not been yet.
    pub(super) fn group(&mut self, name: Token<'s>) -> Parsed<(Attribute, Range<usize>)> {
        let definition = self.outline.groups.get(&name.name()).ok_or_else(|| self.undefined(name))?;
        if let Some((group, end)) = definition.read.get() {
            return Ok((group.clone(), definition.offset..*end));
        }
        let (back, mut entries) = (self.token, Entries::default());
        self.jump(definition.offset);
        self.expect(b'{')?;
        while !self.eat(b'}') {
            self.attribute(&mut entries)?.then_some(()).ok_or_else(|| self.expected("an attribute"))?;
        }
        let read = (self.finish_group(definition.offset, entries)?, self.token.start);
        self.token = back;
        let (group, end) = definition.read.get_or_init(|| read);
        Ok((group.clone(), definition.offset..*end))
    }

    /// Reads an attribute if one is next, and says whether one was.
    fn attribute(&mut self, entries: &mut Entries) -> Parsed<bool> {
        if self.token.kind == Kind::String {
            let key = self.string()?;
            entries.quoted.push(if self.eat(b'=') {
                Attribute::new(Array::from_iter([key, self.string()?]))
            } else {
                key.into()
            });
            return Ok(true);
        }
        let name = self.word();
        // A type is what mostly stands here.
        if name.as_bytes().get(1).is_none_or(u8::is_ascii_digit) || name == "ptr" || !is_attribute(name) {
            return Ok(false);
        }
        self.bump();
        let value = match name {
            "byval" | "byref" | "sret" | "inalloca" | "preallocated" | "elementtype" => {
                self.parenthesized(Self::ty)?.into()
            }
            _ if self.is_at(b'(') => self.attribute_argument()?,
            _ if self.eat(b'=') || name == "align" => self.integer::<i64>()?.into(),
            _ => Attribute::UNIT,
        };
        entries.named.insert(["llvm.", name].concat().as_str(), value);
        Ok(true)
    }

    /// Reads what stands in parentheses: a number, or else text with its spacing made regular.
    fn attribute_argument(&mut self) -> Parsed<Attribute> {
        let (mut text, mut depth) = (Vec::new(), 1);
        self.bump();
        loop {
            depth += i32::from(self.is_at(b'(')) - i32::from(self.is_at(b')'));
            let spelled = &self.source.bytes()[self.token.start..self.token.end];
            if depth == 0 {
                self.bump();
                let number = str::from_utf8(&text).ok().and_then(|text| text.parse::<i64>().ok());
                return Ok(number.map_or_else(|| Text::from(text).into(), Into::into));
            } else if self.token.kind == Kind::End || !is_attribute_argument(spelled) {
                return Err(self.expected("`)`"));
            } else if !matches!(spelled, b"," | b")" | b"|") && !matches!(text.last(), None | Some(b'(' | b'|')) {
                text.push(b' ');
            }
            text.extend(spelled);
            self.bump();
        }
    }

    /// Reads a calling convention if one is next, and sets it.
    pub(super) fn convention(&mut self, state: &mut OpState) -> Parsed<()> {
        /// The convention of RISC-V's vectors of 32 bits. Those of each doubled length follow it.
        const RISCV_VLS: u32 = 112;
        let convention = if self.eat_word("cc") {
            Some(CallingConvention::new(self.integer()?))
        } else if self.eat_word("riscv_vls_cc") {
            let length = |word: &str| (0..12).find(|step| word.parse() == Ok(32u32 << step));
            let step =
                if self.is_at(b'(') { self.parenthesized(|r| r.required("a vector length", length))? } else { 2 };
            Some(CallingConvention::new(RISCV_VLS + step))
        } else {
            self.keyword(CallingConvention::from_keyword)
        };
        super::set_some(state, "CConv", convention.map(Attribute::new));
        Ok(())
    }

    /// Reads the flags that follow an opcode, sets them, and says whether there were any.
    pub(super) fn flags(&mut self, state: &mut OpState) -> bool {
        let start = self.token.start;
        for (slot, flags) in flags_of(state.name()) {
            let value = match flags {
                Flags::One(keyword) => self.eat_word(keyword).then_some(Attribute::UNIT),
                Flags::Set(keywords, attribute, _) => self.flag_set(keywords).and_then(attribute),
            };
            if value.is_some() {
                state.set_property_at(slot, value);
            }
        }
        self.token.start != start
    }

    pub(super) fn flag_set(&mut self, keywords: &[(&str, u64)]) -> Option<u64> {
        let bits = |word: &str| keywords.iter().find(|(keyword, _)| *keyword == word).map(|&(_, bits)| bits);
        std::iter::from_fn(|| self.keyword(bits)).reduce(|all, bits| all | bits)
    }
}
