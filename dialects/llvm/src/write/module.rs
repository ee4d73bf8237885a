//! The top level of a file. Its [functions](super::function) and [globals](super::global) have modules of their own.

use std::io;

use isogloss_ir::attributes::Array;
use isogloss_ir::builtin::Module;
use isogloss_ir::{Attribute, Dictionary, Op, Text};

use super::Writer;
use super::layout::layout_string;
use super::output::Output;
use super::summary::Fingerprint;
use crate::attributes::{ASM_LINE, ASM_SETTINGS, DATA_LAYOUT, MODULE_ASM, SOURCE_FILENAME, TARGET_TRIPLE};
use crate::ops;
use crate::spelling::{CONSTRUCTORS, DESTRUCTORS};

/// The starts of the names of discardable attributes from which MLIR makes LLVM IR, and this writer does not.
const TRANSLATED_BY_MLIR: [&str; 5] = ["nvvm.", "rocdl.", "xevm.", "omp.", "acc."];

/// Whether `op` is written at the end of the module, wherever it stands.
fn is_written_last(op: Op<'_>) -> bool {
    op.is::<ops::ModuleFlags>() || op.is::<ops::LinkerOptions>() || op.is::<ops::Summary>()
}

impl<'a> Writer<'a> {
    pub(super) fn module(&mut self, module: Op<'a>, output: &mut Output<'_>) -> io::Result<()> {
        if !module.is::<Module>() {
            self.fail("is no module, so it cannot be written as LLVM IR");
            return Ok(());
        }
        self.begin(module);
        self.header(module);
        // The header goes out with the first chunk, so that a small module with an error writes nothing at all.
        let mut header = std::mem::take(&mut self.out);
        self.check_metadata_ids(module);
        let summary = self.find_summary(module);
        output.fingerprint = summary.map(|_| Fingerprint::new());

        // Definitions of one line stand together while they are of one kind. Any others have an empty line between them.
        let mut kind_of_previous_line = None;
        let mut joined_kinds = Vec::new();
        for op in module.children().filter(|&op| !is_written_last(op)) {
            // All constructors are written with the first op that lists any, and so are all destructors.
            if op.is::<ops::GlobalCtors>() || op.is::<ops::GlobalDtors>() {
                if joined_kinds.contains(&op.name()) {
                    continue;
                }
                joined_kinds.push(op.name());
            }
            let has_body = op.cast::<ops::Func>().is_some_and(|function| !function.body().is_empty());
            self.text_if(has_body || kind_of_previous_line != Some(op.name()), "\n");
            kind_of_previous_line = (!has_body).then(|| op.name());
            self.begin(op);
            self.check_symbol(op);
            self.definition(module, op).text("\n");
            if self.has_full_chunk() {
                self.flush(&std::mem::take(&mut header), output)?;
            }
        }
        self.declare_intrinsics();
        self.define_groups();
        self.named_lists(module);
        self.added_metadata(module, &mut header, output)?;
        self.flush(&header, output)?;
        if let Some(summary) = summary {
            self.summary(summary, output);
            self.flush("", output)?;
        }
        Ok(())
    }

    /// Starts on `op`, which must not have an attribute that would be lost.
    pub(super) fn begin(&mut self, op: Op<'a>) {
        self.enter(op);
        for (name, _) in op.discardable_attributes().iter() {
            self.refuse_if_translated(name.as_str());
        }
    }

    /// Reports the discardable attribute `name` if to leave it out would change what the module means.
    pub(super) fn refuse_if_translated(&mut self, name: &str) {
        if TRANSLATED_BY_MLIR.iter().any(|start| name.starts_with(start)) {
            self.fail(format_args!("has the attribute `{name}`, which cannot be written as LLVM IR"));
        }
    }

    /// Writes the name of the source, the target, and the assembly of `module`.
    fn header(&mut self, module: Op<'a>) {
        let layout = module.attribute(DATA_LAYOUT).cloned().or_else(|| self.layout_from_dlti(module));
        let lines = [
            ("source_filename", module.attribute(SOURCE_FILENAME)),
            ("target datalayout", layout.as_ref()),
            ("target triple", module.attribute(TARGET_TRIPLE)),
        ];
        for (keywords, value) in lines {
            let Some(value) = value else { continue };
            match value.as_text() {
                Some(text) => self.text(keywords).text(" = ").string(text).text("\n"),
                None => self.fail(format_args!("needs a string for `{keywords}`")),
            };
        }
        if let Some(assembly) = module.attribute(MODULE_ASM) {
            self.module_assembly(assembly);
        }
        let layout = layout.as_ref().and_then(Attribute::as_text).and_then(Text::as_str);
        self.states_code_spaces = layout.is_some_and(|layout| layout.split('-').any(|part| part.starts_with('P')));
    }

    /// The string for the `dlti.dl_spec` of `module`, if that says anything to LLVM.
    fn layout_from_dlti(&mut self, module: Op<'a>) -> Option<Attribute> {
        match layout_string(module.attribute(isogloss_dlti::DATA_LAYOUT)?.get()?) {
            Ok(layout) => (!layout.is_empty()).then(|| layout.as_str().into()),
            Err(entry) => {
                self.fail(format_args!(
                    "has a data layout whose entry for {} cannot be written as LLVM IR",
                    entry.key()
                ));
                None
            }
        }
    }

    fn module_assembly(&mut self, assembly: &Attribute) -> &mut Self {
        let Some(lines) = assembly.get::<Array>() else { return self.unwritable(MODULE_ASM, assembly) };
        for line in lines.iter() {
            self.assembly_line(line);
        }
        self
    }

    /// Writes a line of assembly, which is a string, or a dictionary if it has settings of its own.
    fn assembly_line(&mut self, line: &Attribute) -> &mut Self {
        let Some(entries) = line.get::<Dictionary>() else {
            return match line.as_text() {
                Some(text) => self.text("module asm ").string(text).text("\n"),
                None => self.fail("needs a string for `module asm`"),
            };
        };
        let text_of = |name| entries.get(name).and_then(Attribute::as_text);
        let settings: Vec<_> = ASM_SETTINGS.into_iter().filter_map(|name| Some((name, text_of(name)?))).collect();
        let has_only_settings = !settings.is_empty() && settings.len() + 1 == entries.len();
        let Some(text) = text_of(ASM_LINE).filter(|_| has_only_settings) else {
            return self.unwritable(MODULE_ASM, line);
        };
        self.text("module asm(").list(settings, |w, (name, value)| w.text(name).text(": ").string(value));
        self.text(") ").string(text).text("\n")
    }

    fn definition(&mut self, module: Op<'a>, op: Op<'a>) -> &mut Self {
        if let Some(entry) = op.cast::<ops::MetadataEntry>() {
            self.text("!").number(entry.id()).text(" = ").node(entry.node(), op)
        } else if let Some(named) = op.cast::<ops::NamedMetadata>() {
            self.metadata_name(named.key().as_bytes()).text(" = ").node(named.nodes(), op)
        } else if let Some(function) = op.cast() {
            self.function(function)
        } else if let Some(global) = op.cast() {
            self.global(global)
        } else if let Some(alias) = op.cast() {
            self.alias(alias)
        } else if let Some(ifunc) = op.cast() {
            self.ifunc(ifunc)
        } else if op.is::<ops::GlobalCtors>() {
            self.startup_functions(module, op.name(), CONSTRUCTORS)
        } else if op.is::<ops::GlobalDtors>() {
            self.startup_functions(module, op.name(), DESTRUCTORS)
        } else if let Some(table) = op.cast() {
            self.comdats(table)
        } else {
            self.foreign()
        }
    }
}
