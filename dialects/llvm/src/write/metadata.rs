//! Metadata: the module's table of nodes, and the attachments that refer to it.

use isogloss_ir::Op;

use super::Writer;
use crate::attributes::{ATTACHMENTS, DEBUG_LOCATION, Field, Metadata, Node};
use crate::ops::MetadataEntry;
use crate::spelling::is_in_word;
use crate::types::MetadataType;

impl<'a> Writer<'a> {
    /// Notes the ids that the table of `module` defines, since they may be used before that.
    pub(super) fn collect_metadata_ids(&mut self, module: Op<'a>) {
        for entry in module.children().filter_map(Op::cast::<MetadataEntry>) {
            if !self.metadata.insert(entry.id()) {
                self.enter(*entry);
                self.fail(format_args!("defines !{} again", entry.id()));
            }
        }
        self.next_metadata_id = self.metadata.iter().max().map_or(0, |id| id + 1);
    }

    /// An id for a node that the writer adds to the table.
    pub(super) fn new_metadata_id(&mut self) -> i64 {
        self.next_metadata_id += 1;
        self.next_metadata_id - 1
    }

    /// Writes the name of an attachment or of named metadata.
    pub(super) fn metadata_name(&mut self, name: &[u8]) -> &mut Self {
        let Some((first, rest)) = name.split_first() else { return self.fail("has metadata with an empty name") };
        // A name that starts with a digit would be read as an id.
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
            Metadata::Node(node) => match node.get() {
                Some(node) => self.node(node, holder),
                None => self,
            },
            &Metadata::Tagged(tag) => match self.locals.tagged.get(&tag.into()) {
                Some(value) if value.ty().is::<MetadataType>() => self.fail("has metadata that names metadata"),
                Some(&value) => self.typed_value(value),
                // A pass has removed the value.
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
        // The `operands` of a `!GenericDINode` are the one list that has no `!` before its brace.
        if name.as_str() == "operands"
            && let Metadata::Node(list) = field.value()
            && let Some(list) = list.get()
        {
            return self.nested(|w| w.node_body(list, holder));
        }
        self.metadata(field.value(), holder)
    }
}
