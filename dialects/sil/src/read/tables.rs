//! Reads vtables, witness tables and the like.
//!
//! Of an entry, only its key and the function that it names are understood. The rest is kept as text.

use isogloss_ir::define::Enumeration;
use isogloss_ir::{BlockPoint, InsertPoint, Ir, OpState, Parsed, SymbolRef, Text};

use super::module::store_options;
use super::{Cursor, Reader};
use crate::attributes::{Linkage, TableKind};
use crate::ops::{Entry, Table};

/// The options of a table. They are listed, because the type of a conformance may start with a bracket too.
const TABLE_OPTIONS: [&str; 3] = ["[serialized]", "[serialized_for_package]", "[specialized]"];

/// The function of an entry, if `: @name` or `@name` is next.
///
/// An attribute in a type starts with `@` too. But only flags can follow the function, and a type follows an attribute.
fn function_ahead(mut ahead: Cursor<'_>) -> Option<Text> {
    ahead.eat(":");
    if !ahead.is_at_symbol() {
        return None;
    }
    let name = ahead.symbol().ok()?;
    matches!(ahead.peek(), b'\n' | b'[' | b'}').then_some(name)
}

impl Reader<'_> {
    /// Reads what follows the keyword of a table, which is at `start`.
    pub(super) fn table(&mut self, ir: &mut Ir, start: usize, kind: TableKind) -> Parsed<()> {
        let mut options = Vec::new();
        if Linkage::from_keyword(self.cursor.word()).is_some() {
            options.push(self.cursor.token());
        }
        while TABLE_OPTIONS.iter().any(|option| self.cursor.is_at(option)) {
            options.push(self.cursor.enclosed("[]")?);
        }
        let mut state = self.state::<Table>(start);
        state.set_property("kind", kind);
        state.set_property("subject", self.cursor.balanced(&[*b"<>"], |cursor| cursor.peek() == b'{')?);
        state.add_empty_regions(1);
        store_options(&mut state, &options);
        let table = ir.builder_at_end().insert(state);
        if !self.cursor.eat("{") {
            return Ok(());
        }
        self.cursor.skip_lines();
        let region = ir.op(table).region(0).id();
        // A table without entries has no block.
        let mut block = None;
        while !self.cursor.eat("}") {
            let entry = self.table_entry()?;
            let block = *block.get_or_insert_with(|| ir.create_block(BlockPoint::End(region), []));
            ir.create_op(InsertPoint::End(block), entry);
            self.cursor.end_line()?;
        }
        Ok(())
    }

    fn table_entry(&mut self) -> Parsed<OpState> {
        let mut state = self.state::<Entry>(self.cursor.offset);
        self.cursor.eat("method");
        let key = match self.cursor.peek() {
            b'#' => self.member_name()?,
            // The one entry of a `sil_moveonlydeinit` is just a function.
            b'@' => "deinit",
            _ => self.cursor.name("an entry")?,
        };
        state.set_property("key", key);
        self.cursor.eat(":");
        let mut detail = self.cursor.balanced(&[*b"{}"], |cursor| function_ahead(*cursor).is_some())?.to_owned();
        if let Some(name) = function_ahead(self.cursor) {
            self.cursor.eat(":");
            self.cursor.symbol()?;
            state.set_property("function", SymbolRef::new(name));
            let flags = self.cursor.line()?;
            detail = format!("{detail} {flags}").trim().to_owned();
        }
        if !detail.is_empty() {
            state.set_property("detail", Text::from(detail));
        }
        Ok(state)
    }
}
