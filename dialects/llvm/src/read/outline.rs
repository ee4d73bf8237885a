//! A first, quick pass that finds what a file defines, since anything may be used before its definition.

use std::sync::OnceLock;

use isogloss_ir::{Attribute, Diagnostic, Parsed, Source, SymbolRef, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lexer::{Kind, Name, Token, skip_brackets, token_at};

/// A definition that is read when it is first needed.
pub(super) struct Lazy<T> {
    /// Where the text after its `=` starts.
    pub(super) offset: usize,
    /// What it means, and where it ends.
    pub(super) read: OnceLock<(T, usize)>,
}

pub(super) struct Symbol {
    pub(super) reference: Attribute,
    /// The type of a function, once its header has been read.
    pub(super) signature: OnceLock<Type>,
}

#[derive(Default)]
pub(super) struct Outline<'s> {
    /// Each with the length of its text, were all names in that spelled out.
    pub(super) types: FxHashMap<Name<'s>, Lazy<(Type, usize)>>,
    pub(super) groups: FxHashMap<Name<'s>, Lazy<Attribute>>,
    pub(super) symbols: FxHashMap<Name<'s>, Symbol>,
    pub(super) comdats: FxHashSet<Name<'s>>,
    pub(super) metadata: FxHashSet<u32>,
    spaces: [u32; 3],
    /// The address spaces to which the data layout gives a name, as in `p2(global):32:32`.
    named_spaces: FxHashMap<&'s str, u32>,
    /// For each function, the tag of each block whose address is taken, and where that is first done.
    pub(super) tags: FxHashMap<Name<'s>, FxHashMap<Name<'s>, (u32, usize)>>,
}

/// The name and the number of the address space in a part of the data layout, if it has a name.
fn named_space(part: &str) -> Option<(&str, u32)> {
    let (number, rest) = part.strip_prefix('p')?.trim_start_matches(['u', 'e']).split_once('(')?;
    let number = if number.is_empty() { 0 } else { number.parse().ok()? };
    Some((rest.split_once(')')?.0, number))
}

impl<'s> Outline<'s> {
    pub(super) fn of(source: &'s Source) -> Parsed<Self> {
        let (mut outline, text, mut layout) = (Self::default(), source.bytes(), "");
        let (mut previous, mut token, mut is_in_header) = (token_at(&[], 0), token_at(text, 0), false);
        while token.kind != Kind::End {
            let (defined, end) = match token.kind {
                Kind::Sign(b'{') => (None, skip_brackets(text, token.start, b'}')),
                Kind::Sign(b'(') if previous.kind == Kind::Metadata => (None, skip_brackets(text, token.start, b')')),
                Kind::Sign(b'=') if previous.is_word("datalayout") => {
                    layout = token_at(text, token.end).as_str();
                    (None, token.end)
                }
                Kind::Sign(b'=') => (Some(previous), token.end),
                Kind::Global if std::mem::take(&mut is_in_header) => (Some(token), token.end),
                _ => (None, token.end),
            };
            is_in_header |= token.is_word("define") || token.is_word("declare");
            if let Some(name) = defined.filter(|&name| !outline.define(name, end)) {
                let spelled = String::from_utf8_lossy(&text[name.start..name.end]);
                let location = source.position(name.start).into();
                return Err(Diagnostic::error(location, format_args!("`{spelled}` is defined twice")));
            }
            (previous, token) = (token, token_at(text, end));
        }
        outline.find_block_addresses(text);
        outline.spaces = ['A', 'G', 'P']
            .map(|letter| layout.rsplit('-').find_map(|part| part.strip_prefix(letter)?.parse().ok()).unwrap_or(0));
        outline.named_spaces = layout.split('-').filter_map(named_space).collect();
        Ok(outline)
    }

    /// The address space that the data layout gives to allocas (`A`), globals (`G`) or code (`P`), or calls `name`.
    pub(super) fn space(&self, name: &str) -> Option<u32> {
        match ["A", "G", "P"].iter().position(|&letter| letter == name) {
            Some(at) => Some(self.spaces[at]),
            None => self.named_spaces.get(name).copied(),
        }
    }

    /// Whether the file holds nothing but functions with the names that Julia gives them.
    pub(super) fn is_julia_excerpt(&self) -> bool {
        let is_of_julia = |name: &Name<'_>| match name {
            Name::Text(text) => ["julia_", "japi1_", "japi3_"].iter().any(|start| text.starts_with(start.as_bytes())),
            Name::Number(_) => false,
        };
        let has_tables = !self.groups.is_empty() || !self.metadata.is_empty();
        !has_tables && !self.symbols.is_empty() && self.symbols.keys().all(is_of_julia)
    }

    /// The address space of a function or callee that states none, unless that is 0.
    pub(super) fn code_space(&self) -> Option<u32> {
        self.space("P").filter(|&space| space != 0)
    }

    /// Notes a definition whose text starts at `offset`, and returns whether it is the first of that name.
    fn define(&mut self, name: Token<'s>, offset: usize) -> bool {
        match name.kind {
            Kind::Local => self.types.insert(name.name(), Lazy { offset, read: OnceLock::new() }).is_none(),
            Kind::Hash => self.groups.insert(name.name(), Lazy { offset, read: OnceLock::new() }).is_none(),
            Kind::Comdat => self.comdats.insert(Name::Text(name.bytes())),
            Kind::Metadata => name.number().is_none_or(|id| self.metadata.insert(id)),
            Kind::Global => {
                let reference = SymbolRef::new(name.name().to_text()).into();
                self.symbols.insert(name.name(), Symbol { reference, signature: OnceLock::new() }).is_none()
            }
            _ => true,
        }
    }

    fn find_block_addresses(&mut self, text: &'s [u8]) {
        if memchr::memmem::find(text, b"blockaddress").is_none() {
            return;
        }
        let tokens = std::iter::successors(Some(token_at(text, 0)), |token| Some(token_at(text, token.end)));
        let mut tokens = tokens.take_while(|token| token.kind != Kind::End);
        while let Some(keyword) = tokens.find(|token| token.is_word("blockaddress")) {
            if let (Some(function), Some(block)) = (tokens.nth(1), tokens.nth(1)) {
                let blocks = self.tags.entry(function.name()).or_default();
                let tag = blocks.len() as u32;
                blocks.entry(block.name()).or_insert((tag, keyword.start));
            }
        }
    }
}
