//! Attributes, flags and metadata.

use isogloss_ir::attributes::Array;
use isogloss_ir::signature::attributes_at;
use isogloss_ir::{Attribute, Dictionary, Op};

use super::Writer;
use crate::attributes::{ATTACHMENTS, CallingConvention, DEBUG_LOCATION, Field, Metadata, Node, QUOTED};
use crate::spelling::{Flags, flags_of, is_attribute, is_attribute_argument, is_balanced, is_in_word};
use crate::types::MetadataType;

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

impl<'a> Writer<'a> {
    /// Writes the flags that follow the opcode of `op`.
    pub(super) fn flags(&mut self, op: Op<'_>) -> &mut Self {
        for (slot, flags) in flags_of(op.name()) {
            let Some(value) = op.property_at(slot) else { continue };
            match flags {
                Flags::One(keyword) => self.text(" ").text(keyword),
                Flags::Set(keywords, _, bits) => self.flag_set(" ", keywords, bits(value).unwrap_or(0)),
            };
        }
        self
    }

    pub(super) fn flag_set(&mut self, before: &str, keywords: &[(&str, u64)], mut left: u64) -> &mut Self {
        for &(keyword, bits) in keywords {
            if left & bits == bits {
                self.text(before).text(keyword);
                left &= !bits;
            }
        }
        self
    }

    pub(super) fn convention(&mut self, op: Op<'_>) -> &mut Self {
        match op.attribute("CConv").and_then(Attribute::get::<CallingConvention>).filter(|given| given.number() != 0) {
            Some(convention) => match convention.llvm_word() {
                Some(keyword) => self.text(" ").text(keyword),
                None => self.text(" cc ").number(convention.number()),
            },
            None => self,
        }
    }

    /// Writes the attributes of the argument or result of `op` at `position`.
    pub(super) fn value_attributes(&mut self, op: Op<'_>, side: &str, position: usize) -> &mut Self {
        attributes_at(op, side, position).into_iter().fold(self, |w, entries| w.attributes(entries, false))
    }

    /// Writes each entry after a space. Those of most other dialects mean nothing to LLVM.
    pub(super) fn attributes(&mut self, entries: &Dictionary, is_group: bool) -> &mut Self {
        for (key, value) in entries.iter() {
            let Some(name) = key.as_str().strip_prefix("llvm.") else {
                self.refuse_if_translated(key.as_str());
                continue;
            };
            if let Some(quoted) = value.get::<Array>().filter(|_| key.as_str() == QUOTED) {
                quoted.iter().for_each(|entry| self.quoted_attribute(entry));
                continue;
            }
            self.text(" ").text(name);
            match (value.as_i64(), value.as_type(), value.as_text().and_then(|text| text.as_str())) {
                _ if !is_attribute(name) => self.fail(format_args!("has the attribute `{key}`, which LLVM does not")),
                _ if value.is_unit() => self,
                (Some(bytes), ..) if is_group && matches!(name, "align" | "alignstack") => self.text("=").number(bytes),
                (Some(bytes), ..) if name == "align" => self.text(" ").number(bytes),
                (Some(number), ..) => self.text("(").number(number).text(")"),
                (_, Some(ty), _) => self.text("(").ty(ty).text(")"),
                (.., Some(text)) if is_attribute_argument(text.as_bytes()) && is_balanced(text) => {
                    self.text("(").text(text).text(")")
                }
                _ if name == "range" => self.constant_range(value),
                _ => self.unwritable(key.as_str(), value),
            };
        }
        self
    }

    fn quoted_attribute(&mut self, entry: &Attribute) {
        let pair = entry.get::<Array>().and_then(|pair| Some((pair.get(0)?.as_text()?, pair.get(1)?.as_text()?)));
        match (entry.as_text(), pair) {
            (Some(key), _) => self.text(" ").string(key),
            (_, Some((key, value))) => self.text(" ").string(key).text("=").string(value),
            _ => self.fail(format_args!("has {entry} in `{QUOTED}`, which is neither a string nor a pair of them")),
        };
    }

    /// Writes the attributes of a function, call or global.
    pub(super) fn group(&mut self, op: Op<'a>) -> &mut Self {
        for (name, _) in op.explicit_properties().filter(|(_, value)| value.is_unit()) {
            let keyword = FLAG_ATTRIBUTES.iter().find(|(property, _)| *property == name.as_str());
            self.text(keyword.map_or("", |(_, keyword)| keyword));
        }
        if let Some(effects) = op.attribute("memory_effects") {
            self.memory_effects(effects);
        }
        let has_entries = |group: &&Attribute| group_entries(group).is_some_and(|entries| !entries.is_empty());
        let Some(group) = op.attribute("attrs").filter(has_entries) else { return self };
        let next = self.groups.len();
        let (number, _) = *self.groups.entry(group).or_insert((next, op));
        self.text(" #").number(number)
    }

    /// Writes the name of an attachment or of named metadata.
    pub(super) fn metadata_name(&mut self, name: &[u8]) -> &mut Self {
        let Some((first, rest)) = name.split_first() else { return self.fail("has metadata with an empty name") };
        self.text("!").escaped(&[*first], |byte| is_in_word(byte) && !byte.is_ascii_digit()).escaped(rest, is_in_word)
    }

    /// Writes the attachments of `op`, each after `before`.
    pub(super) fn attachments(&mut self, op: Op<'a>, before: &str) -> &mut Self {
        let attributes = op.discardable_attributes();
        if let Some(id) = attributes.get(DEBUG_LOCATION) {
            self.text(before).text("!dbg ").metadata_id(id.as_i64().unwrap_or(-1));
        }
        let Some(attached) = attributes.get(ATTACHMENTS) else { return self };
        let Some(attached) = attached.get::<Node>() else {
            return self.fail(format_args!("needs a node in `{ATTACHMENTS}`"));
        };
        for field in attached.fields() {
            self.text(before).metadata_name(field.name().map_or("", |name| name.as_str()).as_bytes());
            self.text(" ").metadata(field.value(), op);
        }
        self
    }

    fn metadata_id(&mut self, id: i64) -> &mut Self {
        if !self.metadata.contains(&id) {
            self.fail(format_args!("refers to the metadata !{id}, which the module does not define"));
        }
        self.text("!").number(id)
    }

    /// Writes metadata that `holder` has.
    pub(super) fn metadata(&mut self, metadata: &Metadata, holder: Op<'a>) -> &mut Self {
        match metadata {
            &Metadata::Integer(number) => self.number(number),
            &Metadata::Id(id) => self.metadata_id(id.into()),
            Metadata::String(text) => self.text("!").string(text),
            Metadata::Quoted(text) => self.string(text),
            Metadata::Words(words) => self.text(words.as_str().unwrap_or_default()),
            Metadata::Constant(constant) => self.typed_constant(constant),
            Metadata::Node(node) => node.get().into_iter().fold(self, |w, node| w.node(node, holder)),
            &Metadata::Tagged(tag) => match self.locals.tagged.get(&tag.into()) {
                Some(value) if value.ty().is::<MetadataType>() => self.fail("has metadata that names metadata"),
                Some(&value) => self.typed_value(value),
                None => self.text("ptr poison"),
            },
            &Metadata::Operand(at) => {
                match holder.operands().get(at as usize).filter(|value| !value.ty().is::<MetadataType>()) {
                    Some(value) => self.typed_value(value),
                    None => self.fail(format_args!("has no operand %{at} that metadata can name")),
                }
            }
        }
    }

    pub(super) fn node(&mut self, node: &Node, holder: Op<'a>) -> &mut Self {
        self.text(if node.is_distinct() { "distinct !" } else { "!" }).nested(|w| w.node_body(node, holder))
    }

    /// Writes what follows the `!` of a node or the `#` of a record.
    pub(super) fn node_body(&mut self, node: &Node, holder: Op<'a>) -> &mut Self {
        match node.kind() {
            Some(kind) => {
                self.word(kind.as_str()).text("(").list(node.fields(), |w, field| w.field(field, holder)).text(")")
            }
            None => self.text("{").list(node.fields(), |w, field| w.field(field, holder)).text("}"),
        }
    }

    fn field(&mut self, field: &Field, holder: Op<'a>) -> &mut Self {
        let Some(name) = field.name() else { return self.metadata(field.value(), holder) };
        self.word(name.as_str()).text(": ");
        match field.value() {
            Metadata::Node(list) if name.as_str() == "operands" => {
                list.get().into_iter().fold(self, |w, list| w.nested(|w| w.node_body(list, holder)))
            }
            value => self.metadata(value, holder),
        }
    }
}

pub(super) fn group_entries(group: &Attribute) -> Option<&Dictionary> {
    group.get::<crate::attributes::AttributeGroup>()?.entries().get()
}
