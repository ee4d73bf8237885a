//! Reads the top-level items of a file: the stage, scopes, and the headers of functions and globals.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{Attribute, Diagnostic, Diagnostics, Ir, OpDef, OpId, OpState, Parsed, Scanner, SymbolRef, Text};

use super::Reader;
use crate::attributes::{Linkage, OPTIONS, STAGE, Stage, TableKind};
use crate::ops::syntax::set_word;
use crate::ops::{Func, Global, Scope, Source};

/// The SIL items that say nothing which the dialect checks, and so are kept as text without a warning.
const IGNORED_ITEMS: [&str; 2] = ["sil_property", "sil_coverage_map"];

/// Stores `options`, for which the op has no properties, in its [`OPTIONS`] attribute.
pub(super) fn store_options(state: &mut OpState, options: &[&str]) {
    if options.is_empty() {
        return;
    }
    // An option can span lines. The module must not depend on how those are ended or indented.
    let normalized = |option: &&str| Text::from(option.lines().map(str::trim).collect::<Vec<_>>().join("\n"));
    state.set_attribute(OPTIONS, Attribute::new(options.iter().map(normalized).collect::<Array>()));
}

impl<'s> Reader<'s> {
    /// Starts an op of the kind `O` that is located at `offset`.
    pub(super) fn state<O: OpDef<'static>>(&self, offset: usize) -> OpState {
        let mut state = OpState::new(O::op_name());
        state.set_location(self.cursor.location_at(offset));
        state
    }

    /// Reads one top-level item and adds its op to the module.
    ///
    /// If the item has a body of instructions, the reader stops at the start of that, and the op is returned.
    pub(super) fn item(&mut self, ir: &mut Ir, warnings: &mut Diagnostics) -> Parsed<Option<OpId>> {
        let before = self.cursor;
        let start = before.offset;
        let keyword = self.cursor.token();
        match keyword {
            "sil" => return self.function_header(ir, start),
            "sil_global" => return self.global_header(ir, start),
            "sil_stage" => {
                let stage = Stage::from_keyword(self.cursor.word())
                    .ok_or_else(|| self.cursor.expected("`raw`, `canonical` or `lowered`"))?;
                self.cursor.token();
                ir.set_attribute(ir.root().id(), STAGE, stage);
            }
            "sil_scope" => {
                ir.builder_at_end().insert(self.scope(start)?);
            }
            "sil_differentiability_witness" => {
                ir.builder_at_end().insert(self.witness(start)?);
            }
            _ => {
                let Some(kind) = keyword.strip_prefix("sil_").and_then(TableKind::from_keyword) else {
                    if keyword.starts_with("sil_") && !IGNORED_ITEMS.contains(&keyword) {
                        let message = format_args!("`{keyword}` is not modelled, so it is kept as text");
                        warnings.push(Diagnostic::warning(self.cursor.location_at(start), message));
                    }
                    self.cursor = before;
                    self.verbatim_item(ir)?;
                    return Ok(None);
                };
                self.table(ir, start, kind)?;
            }
        }
        self.cursor.end_line()?;
        Ok(None)
    }

    /// Keeps the item that is next as text, in a `sil.source`.
    fn verbatim_item(&mut self, ir: &mut Ir) -> Parsed<()> {
        let start = self.cursor.offset;
        // An attribute may have a line of its own, so the item ends only where the next one starts.
        let next_item = self.outline.items.partition_point(|item| item.offset <= start);
        let end = self.outline.items.get(next_item).map_or(usize::MAX, |item| item.offset);
        let mut lines = Vec::new();
        while self.cursor.offset < end && !self.cursor.is_at_end() {
            lines.extend(self.cursor.line()?.lines().map(str::trim_end));
            self.cursor.token();
            self.cursor.skip_lines();
        }
        Source::build(ir.builder_at_end().at(self.cursor.location_at(start)), lines.join("\n"));
        Ok(())
    }

    /// Reads a linkage such as `hidden`, if one is next.
    pub(super) fn linkage(&mut self, state: &mut OpState) {
        if let Some(linkage) = Linkage::from_keyword(self.cursor.word()) {
            state.set_property("linkage", linkage);
            self.cursor.token();
        }
    }

    fn function_header(&mut self, ir: &mut Ir, start: usize) -> Parsed<Option<OpId>> {
        let mut state = self.state::<Func>(start);
        let options = self.definition_name(&mut state)?;
        state.set_property("function_type", self.header_type()?);
        self.finish_header(ir, state, options, &["{"])
    }

    fn global_header(&mut self, ir: &mut Ir, start: usize) -> Parsed<Option<OpId>> {
        let mut state = self.state::<Global>(start);
        let options = self.definition_name(&mut state)?;
        state.set_property("value_type", self.sil_type()?);
        self.finish_header(ir, state, options, &["=", "{"])
    }

    /// Reads `hidden [ossa] @name :`, and returns the options in brackets for which the op has no property.
    fn definition_name(&mut self, state: &mut OpState) -> Parsed<Vec<&'s str>> {
        self.linkage(state);
        let mut options = Vec::new();
        while self.cursor.peek() == b'[' {
            match self.cursor.enclosed("[]")? {
                "let" if state.name() == Global::op_name() => {
                    state.set_property("is_constant", Attribute::UNIT);
                }
                "ossa" if set_word(state, "ossa") => {}
                other => options.push(other),
            }
        }
        state.set_property("sym_name", self.cursor.symbol()?);
        self.cursor.expect(":")?;
        Ok(options)
    }

    /// Reads what follows the type of a function or global, and inserts the op. Returns the op if it has instructions.
    /// A body starts with the tokens `opening`.
    fn finish_header(
        &mut self,
        ir: &mut Ir,
        mut state: OpState,
        mut options: Vec<&'s str>,
        opening: &[&str],
    ) -> Parsed<Option<OpId>> {
        let count_start = self.cursor.offset;
        if self.cursor.eat_all(["!", "function_entry_count"]) {
            self.cursor.enclosed("()")?;
            options.push(self.cursor.since(count_start));
        }
        let has_braces = self.cursor.eat_all(opening.iter().copied());
        if has_braces {
            self.cursor.skip_lines();
            // Lines such as `[%0: noescape]` say what Swift's optimiser knows of the function's effects.
            while self.cursor.peek() == b'[' {
                options.push(self.cursor.enclosed("[]")?);
                self.cursor.skip_lines();
            }
        } else {
            self.cursor.end_line()?;
        }
        state.add_empty_regions(1);
        store_options(&mut state, &options);
        let op = ir.builder_at_end().insert(state);
        // A declaration has braces too if it lists effects.
        let holds_only_effects = !options.is_empty() && self.cursor.peek() == b'}';
        Ok((has_braces && !holds_only_effects).then_some(op))
    }

    /// Reads what follows `sil_scope`, which is at `start`.
    fn scope(&mut self, start: usize) -> Parsed<OpState> {
        let mut state = self.state::<Scope>(start);
        state.set_property("number", self.cursor.integer::<i64>()?);
        self.cursor.expect("{")?;
        if self.cursor.eat("loc") {
            self.source_location(&mut state)?;
        }
        self.cursor.expect("parent")?;
        if self.cursor.peek() == b'@' {
            let name = self.cursor.symbol()?;
            self.cursor.expect(":")?;
            let ty = self.cursor.text_until(|cursor| cursor.is_at("inlined_at"))?;
            // The function states its own type, unless it was inlined and removed.
            if !self.outline.functions.contains(&name) {
                store_options(&mut state, &[ty]);
            }
            state.set_property("function", SymbolRef::new(name));
        } else {
            state.set_property("parent_scope", self.scope_number(start)?);
        }
        if self.cursor.eat("inlined_at") {
            state.set_property("inlined_at", self.scope_number(start)?);
        }
        self.cursor.expect("}")?;
        Ok(state)
    }

    /// Reads `#Type.member!kind`, and returns it without the `#`. It ends at the first space or separator.
    pub(super) fn member_name(&mut self) -> Parsed<&'s str> {
        self.cursor.expect("#")?;
        let start = self.cursor.offset;
        loop {
            match self.cursor.peek() {
                b'<' => self.cursor.enclosed("<>")?,
                b'"' | b'.' | b'!' | b'`' | b'#' => self.cursor.token(),
                _ => self.cursor.name("the name of a member")?,
            };
            let next = self.cursor.peek();
            if !self.cursor.touches(next) || matches!(next, b':' | b',' | b';' | b')' | b'\n') {
                return Ok(self.cursor.since(start));
            }
        }
    }
}
