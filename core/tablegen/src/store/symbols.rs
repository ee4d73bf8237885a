//! Interned strings.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u32);

impl Symbol {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Default)]
pub(crate) struct Symbols {
    /// The text of all symbols, one after another.
    buffer: String,
    entries: Vec<Entry>,
    table: HashTable<Symbol>,
}

#[derive(Clone, Copy)]
struct Entry {
    start: usize,
    end: usize,
    hash: u64,
}

fn hash(text: &str) -> u64 {
    let mut hasher = FxHasher::default();
    hasher.write(text.as_bytes());
    hasher.finish()
}

impl Symbols {
    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        let entry = &self.entries[symbol.index()];
        &self.buffer[entry.start..entry.end]
    }

    pub(crate) fn find(&self, text: &str) -> Option<Symbol> {
        self.table.find(hash(text), |&symbol| self.text(symbol) == text).copied()
    }

    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        let hash = hash(text);
        if let Some(&symbol) = self.table.find(hash, |&symbol| self.text(symbol) == text) {
            return symbol;
        }
        let symbol = Symbol(self.entries.len() as u32);
        let start = self.buffer.len();
        self.buffer.push_str(text);
        self.entries.push(Entry { start, end: self.buffer.len(), hash });
        self.table.insert_unique(hash, symbol, |symbol| self.entries[symbol.index()].hash);
        symbol
    }
}
