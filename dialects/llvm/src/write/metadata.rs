//! Metadata: the module's table of nodes, and the attachments that refer to it.

use std::io;

use isogloss_ir::{Invalid, Op, Text, Value, counted};
use rustc_hash::FxHashSet;

use super::Writer;
use super::output::Output;
use crate::attributes::{Field, Metadata, Node};
use crate::metadata::{COMPILE_UNITS, states_debug_version};
use crate::ops::{MetadataEntry, NoAliasScopeDecl};
use crate::spelling::is_in_word;
use crate::types::MetadataType;

impl<'a> Writer<'a> {
    /// Checks that the table of `module` defines no id twice.
    pub(super) fn check_metadata_ids(&mut self, module: Op<'a>) {
        let mut defined = FxHashSet::default();
        for entry in module.children().filter_map(Op::cast::<MetadataEntry>) {
            if !defined.insert(entry.id()) {
                self.enter(*entry);
                self.fail(format_args!("defines !{} again", entry.id()));
            }
        }
    }

    /// The outcome of an export for the op that is being written. If it has failed, that is an error.
    fn exported<T: Default>(&mut self, outcome: Result<T, Invalid>) -> T {
        outcome.unwrap_or_else(|why| {
            self.fail(format_args!("has metadata that cannot be written as LLVM IR: {why}"));
            T::default()
        })
    }

    /// Writes named metadata that the writer adds. LLVM joins the lists of one name.
    pub(super) fn named_metadata(&mut self, name: &str, nodes: &[Metadata]) -> &mut Self {
        let holder = self.op;
        self.text("\n!").text(name).text(" = !{").list(nodes, |w, node| w.metadata(node, holder)).text("}\n")
    }

    /// Writes the named metadata that the ops and attributes of `module` stand for.
    pub(super) fn named_lists(&mut self, module: Op<'a>) {
        self.enter(module);
        let lists = self.metadata.named_lists(module, &|name| self.symbols.get(name).copied());
        for (position, list) in self.exported(lists).iter().enumerate() {
            self.text_if(position == 0, "\n").metadata_name(list.name.as_bytes()).text(" = !{");
            self.list(&list.nodes, |w, node| w.metadata(node, module)).text("}\n");
        }
    }

    /// Writes the nodes that were made from attributes, and says what has been left out. It must follow all that makes any.
    /// The `header` goes out with the first chunk.
    pub(super) fn added_metadata(
        &mut self,
        module: Op<'a>,
        header: &mut String,
        output: &mut Output<'_>,
    ) -> io::Result<()> {
        self.enter(module);
        let scope_declaration = Text::from(NoAliasScopeDecl::INTRINSIC);
        if self.declares_scopes && !self.symbols.contains_key(&scope_declaration) {
            self.text("\ndeclare void ").name("@", &scope_declaration).text("(metadata)\n");
        }
        let units = self.metadata.finish_units();
        if !units.is_empty() {
            self.named_metadata(COMPILE_UNITS, &units);
            if !states_debug_version(module) {
                let flag = self.metadata.debug_version_flag();
                self.named_metadata("llvm.module.flags", &[flag]);
            }
        }
        let ids: Vec<u32> = self.metadata.added_ids().collect();
        self.text_if(!ids.is_empty(), "\n");
        for id in ids {
            let Some(node) = self.metadata.get(id).cloned() else { continue };
            self.text("!").number(id).text(" = ").node(&node, module).text("\n");
            if self.has_full_chunk() {
                self.flush(&std::mem::take(header), output)?;
            }
        }
        for (what, count) in self.metadata.omissions().collect::<Vec<_>>() {
            self.text("\n; Left out, ").text(&counted(count, "time").to_string()).text(": ").text(what).text(".\n");
        }
        Ok(())
    }

    /// Writes the line for a debug record, or for one of MLIR's ops that stand for them.
    pub(super) fn debug_record(&mut self, op: Op<'a>) {
        let record = self.metadata.record(op);
        if let Some(record) = self.exported(record) {
            self.text("    #").node_body(&record, op).text("\n");
        }
    }

    pub(super) fn scope_declaration(&mut self, op: Op<'a>) -> &mut Self {
        self.declares_scopes = true;
        let list = op.attribute("scope").map_or(Ok(None), |scope| self.metadata.scope_list(scope));
        self.text("call void @").text(NoAliasScopeDecl::INTRINSIC).text("(metadata ");
        if let Some(list) = self.exported(list) {
            self.metadata(&list, op);
        }
        self.text(")")
    }

    /// Writes the `!dbg` of the phi for `argument`, if its function has a subprogram in its location.
    pub(super) fn phi_location(&mut self, argument: Value<'a>) -> &mut Self {
        let location = self.metadata.location(argument.location());
        let holder = self.op;
        match self.exported(location) {
            Some(location) => self.text(", !dbg ").metadata(&location, holder),
            None => self,
        }
    }

    /// Writes the name of an attachment or of named metadata.
    pub(super) fn metadata_name(&mut self, name: &[u8]) -> &mut Self {
        let Some((first, rest)) = name.split_first() else { return self.fail("has metadata with an empty name") };
        // A name that starts with a digit would be read as an id.
        self.text("!").escaped(&[*first], |byte| is_in_word(byte) && !byte.is_ascii_digit()).escaped(rest, is_in_word)
    }

    /// Writes the attachments of `op`, each after `before`.
    pub(super) fn attachments(&mut self, op: Op<'a>, before: &str) -> &mut Self {
        let attachments = self.metadata.attachments(op);
        for (name, node) in &self.exported(attachments) {
            self.text(before).metadata_name(name.as_bytes()).text(" ").metadata(node, op);
        }
        self
    }

    fn metadata_id(&mut self, id: u32) -> &mut Self {
        if self.metadata.get(id).is_none() {
            self.fail(format_args!("refers to the metadata !{id}, which the module does not define"));
        }
        self.text("!").number(id)
    }

    /// Writes metadata that `holder` has.
    pub(super) fn metadata(&mut self, metadata: &Metadata, holder: Op<'a>) -> &mut Self {
        match metadata {
            &Metadata::Integer(number) => self.number(number),
            &Metadata::Id(id) => self.metadata_id(id),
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
