//! What stands at the top level of a file.

use isogloss_ir::attributes::Array;
use isogloss_ir::define::Enumeration;
use isogloss_ir::{
    Attribute, BlockPoint, Diagnostics, InsertPoint, Ir, OpDef, OpId, OpState, Parsed, Scanner, SymbolRef, Text,
};

use super::Reader;
use crate::attributes::{Linkage, OPTIONS, STAGE, Stage, TableKind};
use crate::ops::form::set_word;
use crate::ops::{Entry, Func, Global, Scope, Source, Table};

/// Keeps `options`, the words for which it has no property, on the op.
pub(super) fn keep(state: &mut OpState, options: &[&str]) {
    if !options.is_empty() {
        // One that spans lines must not depend on how they end or are indented.
        let plain = |option: &&str| Text::from(option.lines().map(str::trim).collect::<Vec<_>>().join("\n"));
        state.set_attribute(OPTIONS, Attribute::new(options.iter().map(plain).collect::<Array>()));
    }
}

impl<'s> Reader<'s> {
    pub(super) fn state<O: OpDef<'static>>(&self, offset: usize) -> OpState {
        let mut state = OpState::new(O::op_name());
        state.set_location(self.c.location_at(offset));
        state
    }

    /// Reads one item. If it has a body of instructions, that is next, and the op to hold it is returned.
    pub(super) fn item(&mut self, ir: &mut Ir, warnings: &mut Diagnostics) -> Parsed<Option<OpId>> {
        let (before, start, word) = (self.c, self.c.offset, self.c.token());
        match (word, word.strip_prefix("sil_").and_then(TableKind::from_keyword)) {
            ("sil" | "sil_global", _) => return self.definition(ir, start, word == "sil"),
            ("sil_stage", _) => {
                let stage = Stage::from_keyword(self.c.word())
                    .ok_or_else(|| self.c.expected("`raw`, `canonical` or `lowered`"))?;
                self.c.token();
                ir.set_attribute(ir.root().id(), STAGE, stage);
            }
            ("sil_scope", _) => _ = ir.builder_at_end().insert(self.scope(start)?),
            ("sil_differentiability_witness", _) => _ = ir.builder_at_end().insert(self.witness(start)?),
            (_, Some(kind)) => self.table(ir, start, kind)?,
            _ => {
                let known = ["sil_property", "sil_coverage_map"];
                if word.starts_with("sil_") && !known.contains(&word) {
                    let message = format_args!("`{word}` is not modelled, so it is kept as text");
                    warnings.push(isogloss_ir::Diagnostic::warning(self.c.location_at(start), message));
                }
                self.c = before;
                // An attribute may have a line of its own.
                let next = self.outline.items.partition_point(|item| item.offset <= start);
                let end = self.outline.items.get(next).map_or(usize::MAX, |item| item.offset);
                let mut lines = Vec::new();
                while self.c.offset < end && !self.c.is_at_end() {
                    lines.extend(self.c.line()?.lines().map(str::trim_end));
                    self.c.token();
                    self.c.skip_lines();
                }
                Source::build(ir.builder_at_end().at(self.c.location_at(start)), lines.join("\n"));
                return Ok(None);
            }
        }
        self.c.end_line().map(|()| None)
    }

    /// Reads words in brackets. Those that are no flags of the op are added to `options`.
    fn options(&mut self, state: &mut OpState, options: &mut Vec<&'s str>) -> Parsed<()> {
        while self.c.peek() == b'[' {
            match self.c.enclosed("[]")? {
                "let" if state.name() == Global::op_name() => _ = state.set_property("is_constant", Attribute::UNIT),
                "ossa" if set_word(state, "ossa") => {}
                other => options.push(other),
            }
        }
        Ok(())
    }

    fn definition(&mut self, ir: &mut Ir, start: usize, is_function: bool) -> Parsed<Option<OpId>> {
        let (mut state, mut options) =
            (if is_function { self.state::<Func>(start) } else { self.state::<Global>(start) }, Vec::new());
        if let Some(linkage) = Linkage::from_keyword(self.c.word()) {
            state.set_property("linkage", linkage);
            self.c.token();
        }
        self.options(&mut state, &mut options)?;
        state.set_property("sym_name", self.c.symbol()?);
        self.c.expect(":")?;
        match is_function {
            true => _ = state.set_property("function_type", self.own_type()?),
            false => _ = state.set_property("value_type", self.sil_type()?),
        }
        let count_start = self.c.offset;
        if self.c.eat_all(["!", "function_entry_count"]) {
            self.c.enclosed("()")?;
            options.push(self.c.since(count_start));
        }
        let has_body = if is_function { self.c.eat("{") } else { self.c.eat_all(["=", "{"]) };
        if has_body {
            self.c.skip_lines();
        } else {
            self.c.end_line()?;
        }
        // What the optimizer knows of its effects, which a declaration may have too.
        while has_body && self.c.peek() == b'[' {
            options.push(self.c.enclosed("[]")?);
            self.c.skip_lines();
        }
        keep(state.add_empty_regions(1), &options);
        Ok(Some(ir.builder_at_end().insert(state))
            .filter(|_| has_body && (options.is_empty() || self.c.peek() != b'}')))
    }

    fn scope(&mut self, start: usize) -> Parsed<OpState> {
        let mut state = self.state::<Scope>(start);
        state.set_property("number", self.c.integer::<i64>()?);
        self.c.expect("{")?;
        if self.c.eat("loc") {
            self.source_location(&mut state)?;
        }
        self.c.expect("parent")?;
        if self.c.peek() == b'@' {
            let name = self.c.symbol()?;
            self.c.expect(":")?;
            // The type is said again by the function, unless that was inlined and is gone.
            let ty = self.c.text_until(|c| c.is_at("inlined_at"))?;
            keep(&mut state, Some(ty).filter(|_| !self.outline.functions.contains(&name)).as_slice());
            state.set_property("function", SymbolRef::new(name));
        } else {
            state.set_property("parent_scope", self.scope_number(start)?);
        }
        if self.c.eat("inlined_at") {
            state.set_property("inlined_at", self.scope_number(start)?);
        }
        self.c.expect("}").map(|()| state)
    }

    fn table(&mut self, ir: &mut Ir, start: usize, kind: TableKind) -> Parsed<()> {
        let (mut state, mut options) = (self.state::<Table>(start), Vec::new());
        options.extend(Linkage::from_keyword(self.c.word()).map(|_| self.c.token()));
        // The type of a conformance may start with a bracket too.
        while ["[serialized]", "[serialized_for_package]", "[specialized]"].iter().any(|option| self.c.is_at(option)) {
            options.push(self.c.enclosed("[]")?);
        }
        state.set_property("kind", kind);
        state.set_property("subject", self.c.balanced(&[*b"<>"], |c| c.peek() == b'{')?);
        keep(state.add_empty_regions(1), &options);
        let table = ir.builder_at_end().insert(state);
        if !self.c.eat("{") {
            return Ok(());
        }
        self.c.skip_lines();
        let mut block = None;
        while !self.c.eat("}") {
            let entry = self.table_entry()?;
            let region = ir.op(table).region(0).id();
            let block = *block.get_or_insert_with(|| ir.create_block(BlockPoint::End(region), []));
            ir.create_op(InsertPoint::End(block), entry);
            self.c.end_line()?;
        }
        Ok(())
    }

    fn table_entry(&mut self) -> Parsed<OpState> {
        let mut state = self.state::<Entry>(self.c.offset);
        self.c.eat("method");
        let key = match self.c.peek() {
            b'#' => self.member_name()?,
            b'@' => "deinit",
            _ => self.c.name("an entry")?,
        };
        state.set_property("key", key);
        self.c.eat(":");
        // The function comes last but for flags, and an attribute of a type never does.
        let function = |c: &super::Cursor<'_>| {
            let mut ahead = *c;
            ahead.eat(":");
            let name = ahead.is_at_symbol().then(|| ahead.symbol().ok()).flatten()?;
            matches!(ahead.peek(), b'\n' | b'[' | b'}').then_some(name)
        };
        let mut detail = self.c.balanced(&[*b"{}"], |c| function(c).is_some())?.to_owned();
        if let Some(name) = function(&self.c) {
            self.c.eat(":");
            self.c.symbol()?;
            state.set_property("function", SymbolRef::new(name));
            detail = format!("{detail} {}", self.c.line()?).trim().to_owned();
        }
        if !detail.is_empty() {
            state.set_property("detail", Text::from(detail));
        }
        Ok(state)
    }

    /// Reads `#Type.member!kind`, and returns it without the `#`.
    pub(super) fn member_name(&mut self) -> Parsed<&'s str> {
        self.c.expect("#")?;
        let start = self.c.offset;
        loop {
            match self.c.peek() {
                b'<' => self.c.enclosed("<>").map(drop)?,
                b'"' | b'.' | b'!' | b'`' | b'#' => _ = self.c.token(),
                _ => self.c.name("the name of a member").map(drop)?,
            }
            if !self.c.touches(self.c.peek()) || matches!(self.c.peek(), b':' | b',' | b';' | b')' | b'\n') {
                return Ok(self.c.since(start));
            }
        }
    }
}
