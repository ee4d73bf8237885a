//! Global variables, aliases, ifuncs and comdats, and the linkage and settings that functions share with them.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Op, SymbolRef};

use super::Writer;
use crate::attributes::{DllStorage, Linkage, Sanitizers, TlsModel, Undef, UnnamedAddress, Visibility};
use crate::ops::{self, constant_of};
use crate::spelling::enum_property;

impl<'a> Writer<'a> {
    pub(super) fn global(&mut self, global: ops::Global<'a>) -> &mut Self {
        let ty = global.global_type();
        let value = global.initial_value();
        if value.is_none() && !global.initializer().is_empty() {
            return self.fail("must return one constant to be written as LLVM IR");
        }
        let is_declaration = value.is_none() && matches!(global.linkage(), Linkage::External | Linkage::ExternWeak);
        self.name("@", global.sym_name()).text(" =");
        // `external` is the default, but it is also what tells a declaration from a definition.
        self.text_if(is_declaration && global.linkage() == Linkage::External, " external");
        self.linking(*global).unnamed_address(*global);
        self.address_space(Some(global.addr_space()).filter(|&space| space != 0));
        self.text_if(global.externally_initialized(), " externally_initialized");
        self.text(if global.is_constant() { " constant " } else { " global " }).ty(ty);
        if !is_declaration {
            self.text(" ").constant(ty, &value.unwrap_or_else(|| Attribute::new(Undef)));
        }
        self.settings(*global, ", ").attachments(*global, ", ").function_attributes(*global)
    }

    pub(super) fn alias(&mut self, alias: ops::Alias<'a>) -> &mut Self {
        self.name("@", alias.sym_name()).text(" =").linking(*alias).unnamed_address(*alias);
        self.text(" alias ").ty(alias.alias_type()).text(", ");
        if let Some(aliasee) = alias.aliasee()
            && let Some(address) = constant_of(aliasee)
        {
            self.ty(aliasee.ty()).text(" ").constant(aliasee.ty(), &address).settings(*alias, ", ")
        } else {
            self.fail("must return one constant to be written as LLVM IR")
        }
    }

    pub(super) fn ifunc(&mut self, ifunc: ops::IFunc<'a>) -> &mut Self {
        self.name("@", ifunc.sym_name()).text(" =").linking(*ifunc).unnamed_address(*ifunc);
        self.text(" ifunc ").ty(ifunc.i_func_type());
        self.text(", ").ty(ifunc.resolver_type()).text(" ").symbol(ifunc.resolver().root());
        self.settings(*ifunc, ", ").attachments(*ifunc, ", ")
    }

    /// Writes a line for each comdat in `table`.
    pub(super) fn comdats(&mut self, table: ops::Comdat<'a>) -> &mut Self {
        for (position, op) in table.children().enumerate() {
            let Some(selector) = op.cast::<ops::ComdatSelector>() else { return self.foreign() };
            self.text_if(position > 0, "\n");
            self.name("$", selector.sym_name()).text(" = comdat ").text(selector.kind().keyword());
        }
        self
    }

    /// Writes the keywords that start the definition of any symbol, each after a space.
    pub(super) fn linking(&mut self, op: Op<'a>) -> &mut Self {
        if let Some(linkage) = enum_property::<Linkage>(op, "linkage").filter(|&linkage| linkage != Linkage::External) {
            self.text(" ").text(linkage.keyword());
        }
        self.text_if(op.attribute("dso_local").is_some(), " dso_local");
        if let Some(visibility) = enum_property::<Visibility>(op, "visibility_")
            && visibility != Visibility::Default
        {
            self.text(" ").text(visibility.keyword());
        }
        if let Some(storage) = enum_property::<DllStorage>(op, "dll_storage") {
            self.text(" ").text(storage.keyword());
        }
        if op.attribute("thread_local_").is_some() {
            self.text(" thread_local");
            if let Some(model) = enum_property::<TlsModel>(op, "tls_model") {
                self.text("(").text(model.keyword()).text(")");
            }
        }
        self
    }

    pub(super) fn unnamed_address(&mut self, op: Op<'a>) -> &mut Self {
        match enum_property(op, "unnamed_addr") {
            None | Some(UnnamedAddress::None) => self,
            Some(unnamed) => self.text(" ").text(unnamed.keyword()),
        }
    }

    /// Writes the settings that functions and globals share, each after `before`.
    pub(super) fn settings(&mut self, op: Op<'a>, before: &str) -> &mut Self {
        for name in ["section", "partition", "code_model"] {
            if let Some(text) = op.attribute(name).and_then(Attribute::as_text) {
                self.text(before).text(name).text(" ").string(text);
            }
        }
        self.flag_set(before, Sanitizers::KEYWORDS, enum_property(op, "sanitizers").map_or(0, Sanitizers::bits));
        if let Some(comdat) = op.attribute("comdat").and_then(Attribute::get::<SymbolRef>) {
            self.text(before).text("comdat(").name("$", comdat.nested().last().unwrap_or(comdat.root())).text(")");
        }
        self.alignment(op, before)
    }

    /// Writes the alignment of `op` after `before`, if it has one. MLIR also says 0 for none.
    pub(super) fn alignment(&mut self, op: Op<'a>, before: &str) -> &mut Self {
        match op.attribute("alignment").and_then(Attribute::as_i64) {
            None | Some(0) => self,
            Some(bytes) => self.text(before).text("align ").number(bytes),
        }
    }
}
