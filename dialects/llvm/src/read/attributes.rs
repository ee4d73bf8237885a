//! LLVM's attributes of functions, calls, arguments and results; calling conventions; and the flags of instructions.
//!
//! A list of attributes becomes a dictionary. The attribute `name(argument)` is the entry `llvm.name`, and all attributes
//! in quotes go into the one entry [`QUOTED`]. An argument that is no number, type or range is kept as text. The attributes
//! of a function are then [placed](super::function_attributes) among its properties.

use std::ops::{Deref, Range};

use isogloss_ir::attributes::Array;
use isogloss_ir::{Attribute, Dictionary, OpState, Parsed, Scanner, Text};

use super::Reader;
use super::function_attributes::Group;
use super::lexer::{Kind, Token};
use super::prescan::ParsedDefinition;
use crate::attributes::{AttributeGroup, CallingConvention, ConstantRange, QUOTED};
use crate::spelling::{FlagEncoding, flag_properties, is_attribute, is_attribute_argument};

/// A list of attributes that is being read.
#[derive(Default)]
struct AttributeList {
    /// Those that are keywords.
    named: Dictionary,
    /// Those in quotes, each as `"key"` or `["key", "value"]`.
    quoted: Vec<Attribute>,
}

impl AttributeList {
    fn is_empty(&self) -> bool {
        self.named.is_empty() && self.quoted.is_empty()
    }

    fn add_group(&mut self, group: &Group) {
        for (name, value) in group.entries.iter() {
            // Only the entry for the attributes in quotes is an array.
            if let Some(quoted) = value.get::<Array>() {
                self.quoted.extend(quoted.iter().cloned());
            } else {
                self.named.insert(name, value.clone());
            }
        }
    }

    fn into_dictionary(mut self) -> Dictionary {
        if !self.quoted.is_empty() {
            self.named.insert(QUOTED, Attribute::new(self.quoted.into_iter().collect::<Array>()));
        }
        self.named
    }
}

/// The attributes of one function, call or global.
pub(super) enum GroupUse<'s> {
    /// A group that the file defines.
    Shared(&'s Group),
    Own(Box<Group>),
}

impl Deref for GroupUse<'_> {
    type Target = Group;

    fn deref(&self) -> &Group {
        match self {
            Self::Shared(group) => group,
            Self::Own(group) => group,
        }
    }
}

impl<'s> Reader<'s> {
    /// Reads the attributes of an argument or result.
    pub(super) fn value_attributes(&mut self) -> Parsed<Dictionary> {
        let mut list = AttributeList::default();
        while self.eat_attribute(&mut list)? {}
        Ok(list.into_dictionary())
    }

    /// Sets `property` to `lists`, which has the attributes of each argument or result, unless all are empty.
    pub(super) fn set_value_attributes(
        &self,
        state: &mut OpState,
        property: &str,
        lists: Vec<Dictionary>,
    ) -> Parsed<()> {
        if lists.iter().any(|list| !list.is_empty()) {
            let array: Result<Array, _> = lists.into_iter().map(Attribute::try_new).collect();
            state.set_property(property, self.made(self.token.start, array.and_then(Attribute::try_new))?);
        }
        Ok(())
    }

    /// Reads the attributes of a function, call or global, among which may be groups such as `#7`.
    pub(super) fn function_attributes(&mut self) -> Parsed<Option<GroupUse<'s>>> {
        let start = self.token.start;
        let mut list = AttributeList::default();
        let mut groups = Vec::new();
        let mut length_of_groups = 0usize;
        loop {
            if self.token.kind == Kind::Hash && self.token.number().is_some() {
                let name = self.bump();
                let (group, text) = self.attribute_group(name)?;
                groups.push(group);
                length_of_groups = length_of_groups.saturating_add(text.len());
                continue;
            }
            // Here `align` is a setting of the function, and no attribute.
            if self.token.is_word("align") || !self.eat_attribute(&mut list)? {
                break;
            }
        }

        // LLVM itself prints at most one group and nothing else. All users of the group then share its attributes.
        if groups.len() <= 1 && list.is_empty() {
            return Ok(groups.pop().map(GroupUse::Shared));
        }
        self.charge(start, length_of_groups)?;
        for group in groups {
            list.add_group(group);
        }
        Ok(Some(GroupUse::Own(Box::new(self.make_group(start, list)?))))
    }

    fn make_group(&self, start: usize, list: AttributeList) -> Parsed<Group> {
        // A type in it may nest so deep that no attribute can be made of it later.
        let entries = list.into_dictionary();
        self.made(start, Attribute::try_new(entries.clone()).map(AttributeGroup::new).and_then(Attribute::try_new))?;
        Ok(Group::new(entries))
    }

    /// The group called `name`, and the text of its definition. That is parsed now if this is its first use.
    pub(super) fn attribute_group(&mut self, name: Token<'s>) -> Parsed<(&'s Group, Range<usize>)> {
        let definition = self.definitions.attribute_groups.get(&name.name()).ok_or_else(|| self.undefined(name))?;
        let parsed = match definition.parsed.get() {
            Some(parsed) => parsed,
            None => {
                let resume_at = self.token;
                let parsed = self.parse_group_definition(definition.start)?;
                self.token = resume_at;
                definition.parsed.get_or_init(|| parsed)
            }
        };
        Ok((&parsed.value, definition.start..parsed.end))
    }

    /// Seeks to `start`, and reads `{ attributes }`.
    fn parse_group_definition(&mut self, start: usize) -> Parsed<ParsedDefinition<Group>> {
        self.seek(start);
        self.expect(b'{')?;
        let mut list = AttributeList::default();
        while !self.eat(b'}') {
            if !self.eat_attribute(&mut list)? {
                return Err(self.expected("an attribute"));
            }
        }
        Ok(ParsedDefinition { value: self.make_group(start, list)?, end: self.token.start })
    }

    /// Reads an attribute into `list` if one is next.
    fn eat_attribute(&mut self, list: &mut AttributeList) -> Parsed<bool> {
        if self.token.kind == Kind::String {
            let key = self.string()?;
            let entry =
                if self.eat(b'=') { Attribute::new(Array::from_iter([key, self.string()?])) } else { key.into() };
            list.quoted.push(entry);
            return Ok(true);
        }
        // Most often a type such as `i32` or `ptr` is next, or no word at all. Those are ruled out before the long
        // comparison with the name of each attribute.
        let name = self.word();
        let is_plainly_none = name.as_bytes().get(1).is_none_or(u8::is_ascii_digit) || name == "ptr";
        if is_plainly_none || !is_attribute(name) {
            return Ok(false);
        }
        self.bump();
        let value = match name {
            "byval" | "byref" | "sret" | "inalloca" | "preallocated" | "elementtype" => {
                self.parenthesized(Self::ty)?.into()
            }
            _ if self.is_at(b'(') => self.attribute_argument()?,
            // In a group a number is spelled `alignstack=8`, and on an argument `align 8`.
            _ if self.eat(b'=') || name == "align" => self.integer::<i64>()?.into(),
            _ => Attribute::UNIT,
        };
        let text = value.as_text().and_then(Text::as_str);
        if name == "captures" && text == Some("none") {
            // MLIR has only this older spelling, which all versions read.
            list.named.insert("llvm.nocapture", Attribute::UNIT);
        } else if name == "range"
            && let Some(range) = text.and_then(ConstantRange::from_llvm_text)
        {
            list.named.insert("llvm.range", Attribute::new(range));
        } else {
            list.named.insert(["llvm.", name].concat().as_str(), value);
        }
        Ok(true)
    }

    /// Reads the argument of an attribute with its parentheses. It becomes a number if it is one, and otherwise text with
    /// normalized spacing, so that equal attributes compare equal.
    fn attribute_argument(&mut self) -> Parsed<Attribute> {
        self.bump();
        let mut text = Vec::new();
        let mut depth = 1;
        loop {
            match self.token.kind {
                Kind::Punct(b'(') => depth += 1,
                Kind::Punct(b')') => depth -= 1,
                _ => {}
            }
            if depth == 0 {
                break;
            }
            let spelling = &self.source.bytes()[self.token.start..self.token.end];
            if self.token.kind == Kind::End || !is_attribute_argument(spelling) {
                return Err(self.expected("`)`"));
            }
            let needs_space =
                !matches!(spelling, b"," | b")" | b"|") && !matches!(text.last(), None | Some(b'(' | b'|'));
            if needs_space {
                text.push(b' ');
            }
            text.extend(spelling);
            self.bump();
        }
        self.bump();
        match str::from_utf8(&text).ok().and_then(|text| text.parse::<i64>().ok()) {
            Some(number) => Ok(number.into()),
            None => Ok(Text::from(text).into()),
        }
    }

    /// Reads a calling convention if one is next, and sets it.
    pub(super) fn calling_convention(&mut self, state: &mut OpState) -> Parsed<()> {
        let convention = if self.eat_word("cc") {
            Some(CallingConvention::new(self.integer()?))
        } else if self.eat_word("riscv_vls_cc") {
            Some(self.riscv_vector_convention()?)
        } else {
            self.eat_keyword(CallingConvention::from_keyword)
        };
        if let Some(convention) = convention {
            state.set_property("CConv", Attribute::new(convention));
        }
        Ok(())
    }

    /// Reads the `(256)` after `riscv_vls_cc`. Each vector length from 32 to 65536 bits has a convention of its own.
    fn riscv_vector_convention(&mut self) -> Parsed<CallingConvention> {
        /// The convention for 32 bits. Each doubling of the length adds 1.
        const FIRST: u32 = 112;
        /// Without a length, it is that for 128 bits.
        const DEFAULT: u32 = FIRST + 2;
        if !self.is_at(b'(') {
            return Ok(CallingConvention::new(DEFAULT));
        }
        let doublings = |word: &str| (0..12).find(|doublings| word.parse() == Ok(32u32 << doublings));
        let doublings = self.parenthesized(|r| r.expect_keyword("a vector length", doublings))?;
        Ok(CallingConvention::new(FIRST + doublings))
    }

    /// Reads the flags that follow an opcode, sets them, and returns whether there were any.
    pub(super) fn flags(&mut self, state: &mut OpState) -> bool {
        let start = self.token.start;
        for property in flag_properties(state.name()) {
            let value = match property.encoding {
                FlagEncoding::Unit(keyword) => self.eat_word(keyword).then_some(Attribute::UNIT),
                FlagEncoding::Bits { keywords, to_attribute, .. } => self.eat_flag_set(keywords).and_then(to_attribute),
            };
            if value.is_some() {
                state.set_property_at(property.slot, value);
            }
        }
        self.token.start != start
    }

    /// Reads any number of `keywords` in any order. It returns the union of their bits, or `None` if none is next.
    pub(super) fn eat_flag_set(&mut self, keywords: &[(&str, u64)]) -> Option<u64> {
        let bits_of = |word: &str| keywords.iter().find(|(keyword, _)| *keyword == word).map(|&(_, bits)| bits);
        let mut union = self.eat_keyword(bits_of)?;
        while let Some(bits) = self.eat_keyword(bits_of) {
            union |= bits;
        }
        Some(union)
    }
}
