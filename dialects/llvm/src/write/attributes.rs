//! LLVM's attributes of functions, calls, arguments and results; calling conventions; and the flags of instructions.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::signature::attributes_at;
use isogloss_ir::{Attribute, Dictionary, Op, Text};
use rustc_hash::FxHashMap;

use super::Writer;
use crate::attributes::passthrough::{
    AttributeProperty, Entry, PROPERTIES, Spelling, is_passthrough_keyword, number_to_argument, passthrough_name,
};
use crate::attributes::{
    AttributeGroup, CallingConvention, ConstantRange, FramePointer, MemoryEffects, QUOTED, TargetFeatures, UnwindTable,
    VScaleRange,
};
use crate::spelling::{is_attribute, is_attribute_argument, is_balanced, visit_flags};

/// The attributes of arguments that MLIR defines, but that say nothing to LLVM.
const ONLY_FOR_MLIR: [&str; 2] = ["llvm.name", "llvm.workgroup_attribution"];

/// The groups of attributes that are used. They are defined at the end of the module.
#[derive(Default)]
pub(super) struct Groups<'a> {
    /// The number of each, by its text.
    numbers: FxHashMap<String, usize>,
    /// The number for the properties that an op has, to spare writing the text again. `None` if that is empty.
    known: FxHashMap<Vec<(&'static str, &'a Attribute)>, Option<usize>>,
}

impl<'a> Writer<'a> {
    /// Writes the flags that follow the opcode of `op`.
    pub(super) fn flags(&mut self, op: Op<'_>) -> &mut Self {
        visit_flags(op, |keyword| {
            self.text(" ").text(keyword);
        });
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
            let Some(name) = key.strip_prefix("llvm.").filter(|_| !ONLY_FOR_MLIR.contains(&key)) else {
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
        } else if let Some((lower, upper)) = value.get().map(ConstantRange::bounds) {
            self.text(&format!("(i{} {lower}, {upper})", lower.width()))
        } else {
            self.unwritable(&format!("llvm.{name}"), value)
        }
    }

    /// Writes `"key"` or `"key"="value"`.
    fn quoted_attribute(&mut self, entry: &Attribute) -> &mut Self {
        let Some(Entry { key, value }) = Entry::of(entry) else {
            return self.fail(format_args!("has the attribute {entry}, which is neither a string nor a pair of them"));
        };
        self.text(" ").string(key);
        match value {
            Some(value) => self.text("=").string(value),
            None => self,
        }
    }

    /// Writes an entry of a passthrough list.
    fn passthrough_attribute(&mut self, attribute: &Attribute) -> &mut Self {
        let Some(entry) = Entry::of(attribute) else { return self.quoted_attribute(attribute) };
        let Some(keyword) = entry.key.as_str().filter(|key| is_passthrough_keyword(key)) else {
            return self.quoted_attribute(attribute);
        };
        let argument = match entry.value.filter(|value| !value.is_empty()) {
            Some(_) => entry.number().and_then(|number| number_to_argument(keyword, number)),
            None if matches!(keyword, "alignstack" | "allockind" | "allocsize" | "memory" | "vscale_range") => None,
            None => Some(String::new()),
        };
        match argument {
            Some(argument) => self.text(" ").text(keyword).text(&argument),
            None => self.fail(format_args!("has the attribute {attribute}, whose value does not fit `{keyword}`")),
        }
    }

    /// Writes the attribute that a property stands for. `None` if `value` is of the wrong kind.
    fn property_attribute(&mut self, row: &AttributeProperty, value: &Attribute) -> Option<&mut Self> {
        Some(match row.spelling {
            Spelling::Keyword => self.text(" ").text(row.key),
            Spelling::QuotedFlag => self.text(" ").string(&row.key.into()),
            Spelling::QuotedText => self.quoted_pair(row.key, value.as_text()?),
            Spelling::QuotedBool => self.quoted_pair(row.key, value.as_bool()?.to_string()),
            Spelling::FramePointer => self.quoted_pair(row.key, FramePointer::from_attribute(value)?.keyword()),
            Spelling::TargetFeatures => {
                let features: Vec<&[u8]> = value.get::<TargetFeatures>()?.features().map(Text::as_bytes).collect();
                self.quoted_pair(row.key, features.join(&b','))
            }
            Spelling::Memory => self.text(" memory(").text(&value.get::<MemoryEffects>()?.to_llvm_text()).text(")"),
            Spelling::UnwindTable => match UnwindTable::from_attribute(value)? {
                UnwindTable::None => self,
                UnwindTable::Sync => self.text(" uwtable(sync)"),
                UnwindTable::Async => self.text(" uwtable"),
            },
            Spelling::VScaleRange => {
                let (least, greatest) = value.get::<VScaleRange>()?.bounds();
                self.text(" vscale_range(").number(least).text(",").number(greatest).text(")")
            }
        })
    }

    fn quoted_pair(&mut self, key: &str, value: impl Into<Text>) -> &mut Self {
        self.text(" ").string(&key.into()).text("=").string(&value.into())
    }

    /// Writes the use of a group with all the attributes of a function, call or global, if it has any.
    pub(super) fn function_attributes(&mut self, op: Op<'a>) -> &mut Self {
        let passthrough = passthrough_name(op.name());
        let mut sources = Vec::new();
        for (name, value) in op.explicit_properties() {
            let name = name.as_str();
            if name == "attrs" || PROPERTIES.iter().any(|row| row.property == name) {
                sources.push((name, value));
            }
        }
        sources.extend(op.attribute(passthrough).map(|list| (passthrough, list)));
        if sources.is_empty() {
            return self;
        }
        let number = match self.groups.known.get(&sources) {
            Some(&number) => number,
            None => {
                let number = self.new_group(&sources);
                self.groups.known.insert(sources, number);
                number
            }
        };
        match number {
            Some(number) => self.text(" #").number(number),
            None => self,
        }
    }

    /// The number of the group for these properties and attributes, unless they amount to nothing.
    fn new_group(&mut self, sources: &[(&str, &Attribute)]) -> Option<usize> {
        let start = self.out.len();
        for &(name, value) in sources {
            if let Some(row) = PROPERTIES.iter().find(|row| row.property == name) {
                if self.property_attribute(row, value).is_none() {
                    self.unwritable(name, value);
                }
            } else if let Some(entries) = AttributeGroup::entries_of(value) {
                self.attributes(entries, true);
            } else if let Some(list) = value.get::<Array>() {
                for entry in list.iter() {
                    self.passthrough_attribute(entry);
                }
            } else {
                self.unwritable(name, value);
            }
        }
        let text = Some(self.out.split_off(start)).filter(|text| !text.is_empty())?;
        let next = self.groups.numbers.len();
        Some(*self.groups.numbers.entry(text).or_insert(next))
    }

    /// Defines each group of attributes that was used.
    pub(super) fn define_groups(&mut self) {
        let mut groups: Vec<(usize, String)> =
            self.groups.numbers.drain().map(|(text, number)| (number, text)).collect();
        groups.sort_unstable();
        for (number, text) in groups {
            self.text_if(number == 0, "\n").text("attributes #").number(number).text(" = {").text(&text).text(" }\n");
        }
    }
}
