//! A quick first pass that finds what a file defines, since any name may be used before its definition.
//!
//! It does not parse. Outside of braces, a name is defined if an `=` follows it, or if it is the first global after
//! `define` or `declare`. All that is in braces, and the fields of metadata nodes, are skipped by matching brackets.
//! Malformed text is ignored here, and reported when the parser gets to it.

use std::sync::OnceLock;

use isogloss_ir::{Attribute, Diagnostic, Parsed, Source, SymbolRef, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::function_attributes::Group;
use super::lexer::{Kind, Name, Token, skip_brackets, token_at};

/// A definition that is parsed when it is first needed.
pub(super) struct LazyDefinition<T> {
    /// Where the text after its `=` starts.
    pub(super) start: usize,
    pub(super) parsed: OnceLock<ParsedDefinition<T>>,
}

pub(super) struct ParsedDefinition<T> {
    pub(super) value: T,
    /// Where the text after the definition starts.
    pub(super) end: usize,
}

impl<T> LazyDefinition<T> {
    fn at(start: usize) -> Self {
        Self { start, parsed: OnceLock::new() }
    }
}

/// What the name of a type stands for.
#[derive(Clone, Copy)]
pub(super) struct NamedType {
    pub(super) ty: Type,
    /// The length that its text would have if each name in it were replaced by its definition.
    pub(super) expanded_length: usize,
}

/// A function, global variable, alias or ifunc.
pub(super) struct Symbol {
    /// The attribute that refers to it, which all its uses share.
    pub(super) reference: Attribute,
    /// The type of a function, once its header has been read.
    pub(super) signature: OnceLock<Type>,
}

/// A block whose address is taken by a `blockaddress`.
pub(super) struct AddressedBlock {
    /// The number by which the IR refers to it, since blocks have no names there. It is unique in its function.
    pub(super) tag: u32,
    /// The offset of the first `blockaddress` of it.
    pub(super) first_use: usize,
}

/// The address spaces that the data layout defines.
#[derive(Default)]
pub(super) struct AddressSpaces<'s> {
    allocas: u32,
    globals: u32,
    code: u32,
    /// Those with a name, as in `p2(global):32:32`.
    named: FxHashMap<&'s str, u32>,
}

impl<'s> AddressSpaces<'s> {
    fn of(layout: &'s str) -> Self {
        // If a letter is given twice, the last one counts.
        let space = |letter| layout.rsplit('-').find_map(|part| part.strip_prefix(letter)?.parse().ok()).unwrap_or(0);
        let named = layout.split('-').filter_map(named_space).collect();
        Self { allocas: space('A'), globals: space('G'), code: space('P'), named }
    }

    /// The address space that `addrspace("name")` stands for.
    pub(super) fn lookup(&self, name: &str) -> Option<u32> {
        match name {
            "A" => Some(self.allocas),
            "G" => Some(self.globals),
            "P" => Some(self.code),
            _ => self.named.get(name).copied(),
        }
    }

    /// The address space of a function or callee that states none, unless that is 0.
    pub(super) fn default_for_code(&self) -> Option<u32> {
        (self.code != 0).then_some(self.code)
    }
}

/// The name and the number of the address space in a part of the data layout, if it has a name.
fn named_space(part: &str) -> Option<(&str, u32)> {
    // The letters after the `p` mark pointers as unstable, or as having external state.
    let (number, rest) = part.strip_prefix('p')?.trim_start_matches(['u', 'e']).split_once('(')?;
    let number = if number.is_empty() { 0 } else { number.parse().ok()? };
    let (name, _) = rest.split_once(')')?;
    Some((name, number))
}

/// The top-level names of a file. The threads that read bodies share it.
#[derive(Default)]
pub(super) struct Definitions<'s> {
    /// The whole text, or nothing if it is not UTF-8. To take a word from here spares checking each word.
    pub(super) text: &'s str,
    pub(super) types: FxHashMap<Name<'s>, LazyDefinition<NamedType>>,
    pub(super) attribute_groups: FxHashMap<Name<'s>, LazyDefinition<Group>>,
    pub(super) symbols: FxHashMap<Name<'s>, Symbol>,
    pub(super) comdats: FxHashSet<Name<'s>>,
    pub(super) metadata_ids: FxHashSet<u32>,
    pub(super) address_spaces: AddressSpaces<'s>,
    /// The blocks whose addresses are taken, by the name of the function and then that of the block.
    pub(super) addressed_blocks: FxHashMap<Name<'s>, FxHashMap<Name<'s>, AddressedBlock>>,
}

impl<'s> Definitions<'s> {
    /// Finds the definitions in `source`. It fails only if a name is defined twice.
    pub(super) fn scan(source: &'s Source) -> Parsed<Self> {
        let text = source.bytes();
        let mut definitions = Self { text: str::from_utf8(text).unwrap_or_default(), ..Self::default() };
        let mut layout = "";
        let mut expects_function_name = false;
        // Nothing comes before the first token, for which the end of an empty text stands in.
        let mut previous = token_at(&[], 0);
        let mut token = token_at(text, 0);
        while token.kind != Kind::End {
            let mut next_offset = token.end;
            match token.kind {
                Kind::Punct(b'{') => next_offset = skip_brackets(text, token.start, b'}'),
                Kind::Punct(b'(') if previous.kind == Kind::Metadata => {
                    next_offset = skip_brackets(text, token.start, b')');
                }
                Kind::Punct(b'=') if previous.is_word("datalayout") => layout = token_at(text, token.end).as_str(),
                Kind::Punct(b'=') => definitions.define(source, previous, token.end)?,
                Kind::Global if expects_function_name => {
                    expects_function_name = false;
                    definitions.define(source, token, token.end)?;
                }
                _ if token.is_word("define") || token.is_word("declare") => expects_function_name = true,
                _ => {}
            }
            previous = token;
            token = token_at(text, next_offset);
        }
        definitions.find_block_addresses(text);
        definitions.address_spaces = AddressSpaces::of(layout);
        Ok(definitions)
    }

    /// Whether the file holds nothing but functions with the names that Julia gives them. It was then probably printed
    /// without the rest of its module, which explains why names are undefined.
    pub(super) fn is_julia_excerpt(&self) -> bool {
        let is_from_julia = |name: &Name<'_>| match name {
            Name::Text(text) => ["julia_", "japi1_", "japi3_"].iter().any(|start| text.starts_with(start.as_bytes())),
            Name::Number(_) => false,
        };
        let has_tables = !self.attribute_groups.is_empty() || !self.metadata_ids.is_empty();
        !has_tables && !self.symbols.is_empty() && self.symbols.keys().all(is_from_julia)
    }

    /// Records a definition of `name` whose text starts at `offset`.
    fn define(&mut self, source: &Source, name: Token<'s>, offset: usize) -> Parsed<()> {
        let is_new = match name.kind {
            Kind::Local => self.types.insert(name.name(), LazyDefinition::at(offset)).is_none(),
            Kind::Hash => self.attribute_groups.insert(name.name(), LazyDefinition::at(offset)).is_none(),
            Kind::Comdat => self.comdats.insert(Name::Text(name.unescaped())),
            // Named metadata may be defined several times. LLVM joins the lists.
            Kind::Metadata => name.number().is_none_or(|id| self.metadata_ids.insert(id)),
            Kind::Global => {
                let reference = SymbolRef::new(name.name().to_text()).into();
                self.symbols.insert(name.name(), Symbol { reference, signature: OnceLock::new() }).is_none()
            }
            // This `=` defines no name, as in `source_filename = ".."` or `"key"="value"`.
            _ => true,
        };
        if is_new {
            return Ok(());
        }
        let spelling = String::from_utf8_lossy(&source.bytes()[name.start..name.end]);
        Err(Diagnostic::error(source.position(name.start).into(), format_args!("`{spelling}` is defined twice")))
    }

    /// Gives a tag to each block that a `blockaddress` names. That can be in the body of another function, so the tags
    /// must be known before any body is read.
    fn find_block_addresses(&mut self, text: &'s [u8]) {
        // Few files have one, and to search for the word is much quicker than to lex all bodies.
        if memchr::memmem::find(text, b"blockaddress").is_none() {
            return;
        }
        let tokens = std::iter::successors(Some(token_at(text, 0)), |token| Some(token_at(text, token.end)));
        let mut tokens = tokens.take_while(|token| token.kind != Kind::End);
        while let Some(keyword) = tokens.find(|token| token.is_word("blockaddress")) {
            // In `blockaddress(@function, %block)`, one token of punctuation comes before each name.
            let (Some(function), Some(block)) = (tokens.nth(1), tokens.nth(1)) else { break };
            let blocks = self.addressed_blocks.entry(function.name()).or_default();
            let tag = blocks.len() as u32;
            blocks.entry(block.name()).or_insert(AddressedBlock { tag, first_use: keyword.start });
        }
    }
}
