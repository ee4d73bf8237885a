//! The module summary for link-time optimization: the entries `^7 = gv: (...)` that end a file of `clang -flto`.
//!
//! The reader checks only their brackets and ids, and keeps each entry as text with normalized spacing. It adds a
//! fingerprint of the rest of the module, by which the writer can tell whether the summary is still true.

use std::fmt::Write;

use isogloss_ir::attributes::Array;
use isogloss_ir::{Diagnostic, Ir, Parsed, Scanner, Source, Text};
use rustc_hash::FxHashSet;

use super::Reader;
use super::lexer::Kind;
use crate::ops;

const KINDS: [&str; 6] = ["module", "gv", "typeid", "typeidCompatibleVTable", "flags", "blockcount"];

/// A `^7` in the text.
struct EntryId {
    number: u32,
    offset: usize,
}

/// The entries that were read so far.
#[derive(Default)]
pub(super) struct Summary {
    /// Where the first one starts.
    start: Option<usize>,
    entries: Vec<Text>,
    defined: FxHashSet<u32>,
    used: Vec<EntryId>,
}

impl Summary {
    /// Adds an `llvm.summary` op if there were any entries. The rest of the module must be complete.
    pub(super) fn finish(self, source: &Source, ir: &mut Ir) -> Parsed<()> {
        let Some(start) = self.start else { return Ok(()) };
        if let Some(id) = self.used.iter().find(|id| !self.defined.contains(&id.number)) {
            let location = source.position(id.offset).into();
            return Err(Diagnostic::error(location, format_args!("`^{}` is not defined", id.number)));
        }
        // The fingerprint comes from the writer, which needs valid ops. A module with an invalid op is never written, so
        // any fingerprint will do for it.
        let is_valid = ir.root().walk().all(|op| op.check().is_ok());
        let fingerprint = if is_valid { crate::write::fingerprint_of(ir.root()) } else { 0 };
        let entries: Array = self.entries.into_iter().collect();
        ops::Summary::build(ir.builder_at_end().at(source.position(start).into()), entries, fingerprint);
        Ok(())
    }
}

impl Reader<'_> {
    fn summary_id(&mut self) -> Parsed<EntryId> {
        let offset = self.token.start;
        self.expect(b'^')?;
        Ok(EntryId { number: self.integer()?, offset })
    }

    /// Reads `^7 = kind: value`.
    pub(super) fn summary_entry(&mut self, summary: &mut Summary) -> Parsed<()> {
        let id = self.summary_id()?;
        if !summary.defined.insert(id.number) {
            return Err(self.error_at(id.offset, format_args!("`^{}` is defined twice", id.number)));
        }
        self.expect(b'=')?;
        if !KINDS.contains(&self.token.as_str()) {
            return Err(self.expected("a kind of summary entry, such as `gv:`"));
        }
        let kind = self.bump();
        // The colon is a token of its own if there is space before it.
        if kind.kind != Kind::Label {
            self.expect(b':')?;
        }
        let mut text = format!("^{} = {}:", id.number, kind.as_str());
        self.summary_value(&mut text, &mut summary.used)?;
        summary.start.get_or_insert(id.offset);
        summary.entries.push(text.into());
        Ok(())
    }

    /// Reads a number, or all that stands in a pair of brackets, and appends it to `text`. The ids in it go to `used`.
    fn summary_value(&mut self, text: &mut String, used: &mut Vec<EntryId>) -> Parsed<()> {
        // The closing bracket for each one that is open.
        let mut closers = Vec::new();
        loop {
            let needs_space =
                !matches!(self.token.kind, Kind::Punct(b',' | b':' | b')' | b']')) && !text.ends_with(['(', '[']);
            if needs_space {
                text.push(' ');
            }
            match self.token.kind {
                Kind::Punct(b'^') => {
                    let id = self.summary_id()?;
                    _ = write!(text, "^{}", id.number);
                    used.push(id);
                }
                Kind::String => push_quoted(text, &self.bump().unescaped()),
                Kind::Word => text.push_str(self.bump().as_str()),
                Kind::Label if !self.token.is_quoted => {
                    text.push_str(self.bump().as_str());
                    text.push(':');
                }
                Kind::Punct(sign) => {
                    match sign {
                        b'(' => closers.push(b')'),
                        b'[' => closers.push(b']'),
                        b',' | b':' if !closers.is_empty() => {}
                        _ if closers.last() == Some(&sign) => {
                            closers.pop();
                        }
                        _ => return Err(self.expected("the rest of a summary entry")),
                    }
                    text.push(sign.into());
                    self.bump();
                }
                _ => return Err(self.expected("the rest of a summary entry")),
            }
            if closers.is_empty() {
                return Ok(());
            }
        }
    }
}

/// Appends `bytes` as a string literal, with the escapes that LLVM prints.
fn push_quoted(text: &mut String, bytes: &[u8]) {
    text.push('"');
    for &byte in bytes {
        if crate::spelling::is_plain_in_string(byte) {
            text.push(byte.into());
        } else {
            _ = write!(text, "\\{byte:02X}");
        }
    }
    text.push('"');
}
