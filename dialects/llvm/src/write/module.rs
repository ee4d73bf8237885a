//! What stands at the top level of a file.

use isogloss_ir::attributes::Array;
use isogloss_ir::builtin::Module;
use isogloss_ir::define::Enumeration;
use isogloss_ir::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};
use isogloss_ir::{Attribute, Dictionary, Op, SymbolRef};

use super::Writer;
use super::attributes::group_entries;
use crate::attributes::{
    ASM_LINE, ASM_SETTINGS, DATA_LAYOUT, DllStorage, Linkage, MODULE_ASM, SOURCE_FILENAME, Sanitizers, TARGET_TRIPLE,
    TlsModel, Undef, UnnamedAddress, Visibility,
};
use crate::ops::{self, carried_property, constant_of};
use crate::spelling::keyword;
use crate::types::void;

impl<'a> Writer<'a> {
    pub(super) fn module(&mut self, module: Op<'a>) {
        if !module.is::<Module>() {
            self.fail("is no module, so it cannot be written as LLVM IR");
            return;
        }
        self.begin(module);
        self.header(module);
        let header_end = self.out.len();
        for entry in module.children().filter_map(Op::cast::<ops::MetadataEntry>) {
            if !self.metadata.insert(entry.id()) {
                self.enter(*entry);
                self.fail(format_args!("defines !{} again", entry.id()));
            }
        }
        self.next_metadata_id = self.metadata.iter().max().map_or(0, |id| id + 1);
        let mut previous = None;
        for op in module.children().filter(|op| !op.is::<ops::Summary>()) {
            self.begin(op);
            self.check_symbol(op);
            let has_body = op.cast::<ops::Func>().is_some_and(|function| !function.body().is_empty());
            self.text_if(previous.replace((op.name(), has_body)) != Some((op.name(), false)) || has_body, "\n");
            self.definition(op).text("\n");
        }
        self.intrinsics();
        self.groups();
        self.loop_nodes();
        self.module_metadata(module);
        // A struct must be defined before any instruction needs its size.
        let rest = self.out.split_off(header_end);
        self.structs();
        self.text(rest.strip_prefix('\n').filter(|_| self.out.is_empty()).unwrap_or(&rest));
        self.summary(module);
    }

    /// Starts on `op`, which must not have a property or an attribute that would be lost.
    pub(super) fn begin(&mut self, op: Op<'a>) {
        self.enter(op);
        if let Some(property) = carried_property(op) {
            self.fail(format_args!("has MLIR's property `{property}`, which cannot be written as LLVM IR"));
        }
        for (name, _) in op.discardable_attributes().iter() {
            self.refuse_if_translated(name.as_str());
        }
    }

    pub(super) fn foreign(&mut self) -> &mut Self {
        self.fail("cannot be written as LLVM IR; only the ops that the llvm dialect models can")
    }

    fn header(&mut self, module: Op<'a>) {
        let lines = [
            (SOURCE_FILENAME, "source_filename = "),
            (DATA_LAYOUT, "target datalayout = "),
            (TARGET_TRIPLE, "target triple = "),
        ];
        for (name, start) in lines {
            let Some(value) = module.attribute(name) else { continue };
            match value.as_text() {
                Some(text) => self.text(start).string(text).text("\n"),
                None => self.fail(format_args!("needs a string for `{}`", start.trim_end_matches([' ', '=']))),
            };
        }
        if let Some(assembly) = module.attribute(MODULE_ASM) {
            match assembly.get::<Array>() {
                Some(lines) => lines.iter().for_each(|line| _ = self.assembly_line(line)),
                None => _ = self.unwritable(MODULE_ASM, assembly),
            }
        }
        let layout = module.attribute(DATA_LAYOUT).and_then(|layout| layout.as_text()?.as_str());
        if layout.is_none() && module.attribute("dlti.dl_spec").is_some() {
            self.fail(format_args!("has a `dlti.dl_spec`, which cannot be written as LLVM IR; state `{DATA_LAYOUT}`"));
        }
        self.states_code_spaces = layout.is_some_and(|layout| layout.split('-').any(|part| part.starts_with('P')));
    }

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

    fn definition(&mut self, op: Op<'a>) -> &mut Self {
        if let Some(entry) = op.cast::<ops::MetadataEntry>() {
            self.text("!").number(entry.id()).text(" = ").node(entry.node(), op)
        } else if let Some(named) = op.cast::<ops::NamedMetadata>() {
            self.metadata_name(named.key().as_bytes()).text(" = ").node(named.nodes(), op)
        } else if let Some(function) = op.cast() {
            self.function(function)
        } else if let Some(global) = op.cast() {
            self.global(global)
        } else if let Some(alias) = op.cast::<ops::Alias>() {
            self.name("@", alias.sym_name())
                .text(" =")
                .prefix(op, false)
                .text(" alias ")
                .ty(alias.alias_type())
                .text(", ");
            match alias.aliasee().and_then(|value| Some((value.ty(), constant_of(value)?))) {
                Some((ty, address)) => self.ty(ty).text(" ").constant(ty, &address).settings(op, ", "),
                None => self.fail("must return one constant to be written as LLVM IR"),
            }
        } else if let Some(ifunc) = op.cast::<ops::IFunc>() {
            self.name("@", ifunc.sym_name()).text(" =").prefix(op, false).text(" ifunc ").ty(ifunc.i_func_type());
            self.text(", ").ty(ifunc.resolver_type()).text(" ").symbol(ifunc.resolver().root());
            self.settings(op, ", ").attachments(op, ", ")
        } else if op.is::<ops::Comdat>() {
            for (position, selector) in op.children().enumerate() {
                match selector.cast::<ops::ComdatSelector>() {
                    Some(key) => self
                        .text_if(position > 0, "\n")
                        .name("$", key.sym_name())
                        .text(" = comdat ")
                        .text(key.kind().keyword()),
                    None => self.foreign(),
                };
            }
            self
        } else {
            self.foreign()
        }
    }

    /// Writes the keywords that lead the definition of any symbol, each after a space.
    fn prefix(&mut self, op: Op<'a>, says_external: bool) -> &mut Self {
        let words = [
            keyword(op, "linkage")
                .filter(|&linkage| says_external || linkage != Linkage::External)
                .map(Linkage::keyword),
            op.attribute("dso_local").map(|_| "dso_local"),
            keyword(op, "visibility_").filter(|&visibility| visibility != Visibility::Default).map(Visibility::keyword),
            keyword(op, "dll_storage").map(DllStorage::keyword),
            op.attribute("thread_local_").map(|_| "thread_local"),
        ];
        words.into_iter().flatten().for_each(|word| _ = self.text(" ").text(word));
        if let Some(model) = keyword::<TlsModel>(op, "tls_model").filter(|_| words[4].is_some()) {
            self.text("(").text(model.keyword()).text(")");
        }
        if op.is::<ops::Func>() { self } else { self.unnamed_address(op) }
    }

    fn unnamed_address(&mut self, op: Op<'a>) -> &mut Self {
        let given = keyword(op, "unnamed_addr").filter(|&unnamed| unnamed != UnnamedAddress::None);
        given.into_iter().fold(self, |w, unnamed: UnnamedAddress| w.text(" ").text(unnamed.keyword()))
    }

    /// Writes the settings that functions and globals share, each after `before`.
    fn settings(&mut self, op: Op<'a>, before: &str) -> &mut Self {
        for name in ["section", "partition", "code_model"] {
            if let Some(text) = op.attribute(name).and_then(Attribute::as_text) {
                self.text(before).text(name).text(" ").string(text);
            }
        }
        self.flag_set(before, Sanitizers::KEYWORDS, keyword(op, "sanitizers").map_or(0, Sanitizers::bits));
        if let Some(comdat) = op.attribute("comdat").and_then(Attribute::get::<SymbolRef>) {
            self.text(before).text("comdat(").name("$", comdat.nested().last().unwrap_or(comdat.root())).text(")");
        }
        self.alignment(op, before)
    }

    pub(super) fn alignment(&mut self, op: Op<'a>, before: &str) -> &mut Self {
        let bytes = op.attribute("alignment").and_then(Attribute::as_i64).filter(|&bytes| bytes != 0);
        bytes.into_iter().fold(self, |w, bytes| w.text(before).text("align ").number(bytes))
    }

    fn global(&mut self, global: ops::Global<'a>) -> &mut Self {
        let (ty, value) = (global.global_type(), global.initial_value());
        if value.is_none() && !global.initializer().is_empty() {
            return self.fail("must return one constant to be written as LLVM IR");
        }
        let is_declared = value.is_none() && matches!(global.linkage(), Linkage::External | Linkage::ExternWeak);
        self.name("@", global.sym_name()).text(" =").prefix(*global, is_declared);
        self.address_space(Some(global.addr_space()).filter(|&space| space != 0));
        self.text_if(global.externally_initialized(), " externally_initialized");
        self.text(if global.is_constant() { " constant " } else { " global " }).ty(ty);
        if !is_declared {
            self.text(" ").constant(ty, &value.unwrap_or_else(|| Attribute::new(Undef)));
        }
        self.settings(*global, ", ").attachments(*global, ", ").group(*global)
    }

    fn function(&mut self, function: ops::Func<'a>) -> &mut Self {
        let (op, signature, entry) = (*function, function.signature(), function.body().entry());
        match entry {
            Some(_) => self.number_locals(function.body()).text("define"),
            None => self.text("declare").attachments(op, " "),
        };
        self.prefix(op, false).convention(op).value_attributes(op, RESULT_ATTRIBUTES, 0);
        self.text(" ").ty(signature.result()).text(" ").name("@", function.sym_name()).text("(");
        self.list(signature.inputs().enumerate(), |w, (position, ty)| {
            w.ty(ty).value_attributes(op, ARGUMENT_ATTRIBUTES, position);
            entry.into_iter().fold(w, |w, entry| w.text(" ").value(entry.argument(position)))
        });
        self.close_parameters(signature).unnamed_address(op).address_space(function.addr_space());
        self.group(op).settings(op, " ");
        if let Some(bytes) = function.preferred_alignment().filter(|&bytes| bytes != 0) {
            self.text(" prefalign(").number(bytes).text(")");
        }
        if let Some(collector) = function.collector() {
            self.text(" gc ").string(collector);
        }
        let data = [
            (" prefix ", function.prefix()),
            (" prologue ", function.prologue()),
            (" personality ", function.personality_value()),
        ];
        for (keyword, value) in data.into_iter().filter_map(|(keyword, value)| Some((keyword, value?))) {
            self.text(keyword).typed_constant(value);
        }
        if let Some(personality) = function.personality() {
            self.text(" personality ptr ").symbol(personality.root());
        }
        if entry.is_none() { self } else { self.attachments(op, " ").text(" {\n").body(function.body()).text("}") }
    }

    fn intrinsics(&mut self) {
        for call in std::mem::take(&mut self.intrinsics) {
            self.enter(*call);
            self.text("\ndeclare ").ty(call.returned().map_or(void(), |result| result.ty())).text(" ");
            self.name("@", call.intrinsic()).text("(").list(call.arguments().types(), Self::ty).text(")\n");
        }
    }

    fn groups(&mut self) {
        let mut groups: Vec<_> = self.groups.drain().collect();
        groups.sort_by_key(|&(_, (number, _))| number);
        for (group, (number, user)) in groups {
            self.enter(user);
            self.text_if(number == 0, "\n").text("attributes #").number(number).text(" = {");
            group_entries(group).into_iter().fold(&mut *self, |w, entries| w.attributes(entries, true)).text(" }\n");
        }
    }

    /// Defines each named struct that was used, and those that they use.
    fn structs(&mut self) {
        let mut done = 0;
        while let Some(&(ty, user)) = self.structs.get(done) {
            self.enter(user);
            self.text_if(done == 0 && !self.out.is_empty(), "\n").ty(ty).text(" = type ");
            ty.get().into_iter().fold(&mut *self, Self::struct_body).text("\n");
            done += 1;
        }
    }
}
