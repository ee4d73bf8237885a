//! Global variables, aliases, ifuncs and comdats, and the linkage and settings that functions share with them.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Op, OpName, SymbolRef, Text, Value};

use super::Writer;
use crate::attributes::{DllStorage, Linkage, Sanitizers, TlsModel, UnnamedAddress, Visibility};
use crate::evaluate::Evaluator;
use crate::ops;
use crate::rules::is_declaration;
use crate::spelling::{enum_property, keywords_for};
use crate::types::pointer;

impl<'a> Writer<'a> {
    pub(super) fn global(&mut self, global: ops::Global<'a>) -> &mut Self {
        let ty = global.global_type();
        let is_declaration = is_declaration(*global);
        self.name("@", global.sym_name()).text(" =");
        // `external` is the default, but it is also what tells a declaration from a definition.
        self.text_if(is_declaration && global.linkage() == Linkage::External, " external");
        self.linking(*global).unnamed_address(*global);
        self.address_space(Some(global.addr_space()).filter(|&space| space != 0));
        self.text_if(global.externally_initialized(), " externally_initialized");
        self.text(if global.is_constant() { " constant " } else { " global " }).ty(ty);
        match (global.value(), ops::returned(global.initializer())) {
            (Some(value), _) => self.text(" ").constant(ty, value),
            (None, Some(value)) => self.text(" ").computed_by_region(value),
            (None, None) => self.text_if(!is_declaration, " undef"),
        };
        self.settings(*global, ", ").attachments(*global, ", ").function_attributes(*global)
    }

    pub(super) fn alias(&mut self, alias: ops::Alias<'a>) -> &mut Self {
        self.name("@", alias.sym_name()).text(" =").linking(*alias).unnamed_address(*alias);
        self.text(" alias ").ty(alias.alias_type()).text(", ");
        let Some(aliasee) = alias.aliasee() else { return self.foreign() };
        self.ty(aliasee.ty()).text(" ").computed_by_region(aliasee).settings(*alias, ", ")
    }

    pub(super) fn ifunc(&mut self, ifunc: ops::IFunc<'a>) -> &mut Self {
        self.name("@", ifunc.sym_name()).text(" =").linking(*ifunc).unnamed_address(*ifunc);
        self.text(" ifunc ").ty(ifunc.i_func_type());
        self.text(", ").ty(ifunc.resolver_type()).text(" ").symbol(ifunc.resolver().root());
        self.settings(*ifunc, ", ").attachments(*ifunc, ", ")
    }

    /// Writes the constant that the region of a global or an alias returns.
    fn computed_by_region(&mut self, value: Value<'a>) -> &mut Self {
        self.locals.evaluator = Evaluator::default();
        self.computed(value)
    }

    /// Writes the one array `name` for all ops of `module` that are called `kind`, which are constructors or destructors.
    pub(super) fn startup_functions(&mut self, module: Op<'a>, kind: OpName, name: &str) -> &mut Self {
        if self.symbols.contains_key(&Text::from(name)) {
            return self.fail(format_args!("stands for the global `{name}`, which the module also defines"));
        }
        let mut entries = Vec::new();
        for op in module.children().filter(|op| op.name() == kind) {
            // Both kinds have the functions, the priorities and the data as their properties, in this order.
            let list = |slot| op.property_at(slot).and_then(Attribute::get).into_iter().flat_map(Array::iter);
            entries.extend(list(0).zip(list(1)).zip(list(2)));
        }
        self.text("@").text(name).text(" = appending global [").number(entries.len()).text(" x { i32, ptr, ptr }] ");
        if entries.is_empty() {
            return self.text("zeroinitializer");
        }
        self.text("[");
        self.list(entries, |w, ((function, priority), data)| {
            w.text("{ i32, ptr, ptr } { i32 ").number(priority.as_i64().unwrap_or_default());
            w.text(", ptr ").constant(pointer(0), function).text(", ptr ").constant(pointer(0), data).text(" }")
        });
        self.text("]")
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
        for keyword in keywords_for(Sanitizers::KEYWORDS, enum_property(op, "sanitizers").map_or(0, Sanitizers::bits)) {
            self.text(before).text(keyword);
        }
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
