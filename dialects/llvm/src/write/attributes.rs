//! LLVM's attributes of functions, calls, arguments and results; calling conventions; and the flags of instructions.

use isogloss_ir::attributes::Array;
use isogloss_ir::signature::attributes_at;
use isogloss_ir::{Attribute, Dictionary, Op};
use rustc_hash::FxHashMap;

use super::Writer;
use crate::attributes::{AttributeGroup, CallingConvention, QUOTED};
use crate::spelling::{FlagEncoding, flag_properties, is_attribute, is_attribute_argument, is_balanced};

/// MLIR's properties of functions and calls that are attributes in LLVM IR.
const FLAG_ATTRIBUTES: [(&str, &str); 7] = [
    ("convergent", " convergent"),
    ("no_unwind", " nounwind"),
    ("will_return", " willreturn"),
    ("no_inline", " noinline"),
    ("always_inline", " alwaysinline"),
    ("inline_hint", " inlinehint"),
    ("optimize_none", " optnone"),
];

/// The groups of attributes that are used. They are defined at the end of the module.
#[derive(Default)]
pub(super) struct Groups<'a> {
    numbers: FxHashMap<&'a Attribute, usize>,
    /// In the order of their numbers.
    used: Vec<UsedGroup<'a>>,
}

struct UsedGroup<'a> {
    entries: &'a Dictionary,
    /// The op that an error in the group is reported against.
    first_user: Op<'a>,
}

impl<'a> Writer<'a> {
    /// Writes the flags that follow the opcode of `op`.
    pub(super) fn flags(&mut self, op: Op<'_>) -> &mut Self {
        for property in flag_properties(op.name()) {
            let Some(value) = op.property_at(property.slot) else { continue };
            match property.encoding {
                FlagEncoding::Unit(keyword) => self.text(" ").text(keyword),
                FlagEncoding::Bits { keywords, to_bits, .. } => {
                    self.flag_set(" ", keywords, to_bits(value).unwrap_or(0))
                }
            };
        }
        self
    }

    /// Writes the keywords for the bits in `set`, each after `before`. A keyword for several bits must come before those
    /// for each of them.
    pub(super) fn flag_set(&mut self, before: &str, keywords: &[(&str, u64)], set: u64) -> &mut Self {
        let mut unwritten = set;
        for &(keyword, bits) in keywords {
            if unwritten & bits == bits {
                self.text(before).text(keyword);
                unwritten &= !bits;
            }
        }
        self
    }

    /// Writes the calling convention of `op`, unless that is the default.
    pub(super) fn convention(&mut self, op: Op<'_>) -> &mut Self {
        let Some(convention) = op.attribute("CConv").and_then(Attribute::get::<CallingConvention>) else { return self };
        match convention.llvm_word() {
            _ if *convention == CallingConvention::C => self,
            Some(keyword) => self.text(" ").text(keyword),
            None => self.text(" cc ").number(convention.number()),
        }
    }

    /// Writes the attributes of the argument or result of `op` at `position`, which are in the property `side`.
    pub(super) fn value_attributes(&mut self, op: Op<'_>, side: &str, position: usize) -> &mut Self {
        match attributes_at(op, side, position) {
            Some(entries) => self.attributes(entries, false),
            None => self,
        }
    }

    /// Writes each entry after a space. Those of most other dialects mean nothing to LLVM.
    fn attributes(&mut self, entries: &Dictionary, is_group: bool) -> &mut Self {
        for (key, value) in entries.iter() {
            let key = key.as_str();
            let Some(name) = key.strip_prefix("llvm.") else {
                self.refuse_if_translated(key);
                continue;
            };
            if key == QUOTED
                && let Some(quoted) = value.get::<Array>()
            {
                for entry in quoted.iter() {
                    self.quoted_attribute(entry);
                }
            } else if is_attribute(name) {
                self.text(" ").text(name).attribute_argument(name, value, is_group);
            } else {
                self.fail(format_args!("has the attribute `{key}`, which LLVM does not"));
            }
        }
        self
    }

    /// Writes what follows the keyword `name` of an attribute.
    fn attribute_argument(&mut self, name: &str, value: &Attribute, is_group: bool) -> &mut Self {
        if value.is_unit() {
            self
        } else if let Some(number) = value.as_i64() {
            match name {
                "align" | "alignstack" if is_group => self.text("=").number(number),
                "align" => self.text(" ").number(number),
                _ => self.text("(").number(number).text(")"),
            }
        } else if let Some(ty) = value.as_type() {
            self.text("(").ty(ty).text(")")
        } else if let Some(text) = value.as_text().and_then(|text| text.as_str())
            && is_attribute_argument(text.as_bytes())
            && is_balanced(text)
        {
            self.text("(").text(text).text(")")
        } else if name == "range" {
            self.constant_range(value)
        } else {
            self.unwritable(&format!("llvm.{name}"), value)
        }
    }

    /// Writes `"key"` or `"key"="value"`.
    fn quoted_attribute(&mut self, entry: &Attribute) -> &mut Self {
        if let Some(key) = entry.as_text() {
            self.text(" ").string(key)
        } else if let Some(pair) = entry.get::<Array>()
            && let Some(key) = pair.get(0).and_then(Attribute::as_text)
            && let Some(value) = pair.get(1).and_then(Attribute::as_text)
        {
            self.text(" ").string(key).text("=").string(value)
        } else {
            self.fail(format_args!("has {entry} in `{QUOTED}`, which is neither a string nor a pair of them"))
        }
    }

    /// Writes the attributes of a function, call or global: those that are properties in place, and a use of its group.
    pub(super) fn function_attributes(&mut self, op: Op<'a>) -> &mut Self {
        for (name, value) in op.explicit_properties() {
            if value.is_unit()
                && let Some((_, keyword)) = FLAG_ATTRIBUTES.iter().find(|(property, _)| *property == name.as_str())
            {
                self.text(keyword);
            }
        }
        if let Some(effects) = op.attribute("memory_effects") {
            self.memory_effects(effects);
        }
        let Some(group) = op.attribute("attrs") else { return self };
        let Some(entries) = AttributeGroup::entries_of(group).filter(|entries| !entries.is_empty()) else {
            return self;
        };
        let Groups { numbers, used } = &mut self.groups;
        let number = *numbers.entry(group).or_insert_with(|| {
            used.push(UsedGroup { entries, first_user: op });
            used.len() - 1
        });
        self.text(" #").number(number)
    }

    /// Defines each group of attributes that was used.
    pub(super) fn define_groups(&mut self) {
        for (number, group) in std::mem::take(&mut self.groups.used).into_iter().enumerate() {
            self.enter(group.first_user);
            self.text_if(number == 0, "\n").text("attributes #").number(number).text(" = {");
            self.attributes(group.entries, true).text(" }\n");
        }
    }
}
