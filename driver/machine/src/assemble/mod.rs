//! Putting the functions and globals of a module into the sections of an image.
//!
//! Functions are compiled in parallel, but each gives only bytes and relocations. Those are placed by one thread, in the
//! order of the module, so the image does not depend on the number of threads.

mod functions;
mod globals;

use cranelift_codegen::entity::PrimaryMap;
use isogloss_ir::{Diagnostics, Location, Op, Text};
use isogloss_llvm::ops;
use rustc_hash::FxHashMap;

use crate::code::{Backend, Reference};
use crate::image::{
    Binding, Definition, Image, Position, Relocation, RelocationKind, RelocationTarget, Section, SectionId,
    SectionKind, Symbol, SymbolId,
};
use crate::inline_assembly;
use crate::symbols::{Symbols, check_name, comdat_of};
use crate::tables::{self, Described, Frame};
use crate::unsupported::{Fallible, Unsupported, refuse};

/// The greatest alignment of a function or a global.
const GREATEST_ALIGNMENT: u64 = 1 << 24;

/// What tells a section from the others.
#[derive(Clone, PartialEq, Eq, Hash)]
struct SectionKey {
    name: Vec<u8>,
    kind: SectionKind,
    comdat: Option<Vec<u8>>,
}

pub(crate) struct Assembler<'b, 'a> {
    pub(crate) module: Op<'a>,
    backend: &'b Backend,
    pub(crate) symbols: Symbols<'a>,
    pub(crate) image: Image,
    sections: FxHashMap<SectionKey, SectionId>,
    /// The symbols that code refers to and that are not the module's.
    added_symbols: FxHashMap<Reference, SymbolId>,
    /// The word that holds the address of each symbol that an unwind table names.
    address_words: FxHashMap<SymbolId, Position>,
    frames: Vec<Frame>,
    lines: Vec<Described<'a>>,
}

impl<'b, 'a> Assembler<'b, 'a> {
    /// Compiles all of `module`. It reports the first error of each function and each global.
    pub(crate) fn compile(module: Op<'a>, backend: &'b Backend) -> Result<Self, Diagnostics> {
        check_contents(module)?;
        let mut image = Image {
            architecture: backend.architecture,
            sections: PrimaryMap::new(),
            symbols: PrimaryMap::new(),
            required: Vec::new(),
        };
        let mut assembler = Self {
            module,
            backend,
            symbols: Symbols::collect(module, &mut image.symbols)?,
            image,
            sections: FxHashMap::default(),
            added_symbols: FxHashMap::default(),
            address_words: FxHashMap::default(),
            frames: Vec::new(),
            lines: Vec::new(),
        };
        assembler.require_global_names().map_err(|why| why.at(module))?;
        let mut errors = Diagnostics::new();
        assembler.add_functions(&mut errors);
        assembler.add_globals(&mut errors);
        errors.into_verdict().map(|()| assembler)
    }

    /// Adds the unwind and line tables.
    pub(crate) fn finish(mut self) -> Result<Image, Diagnostics> {
        let failed = |why| Unsupported::new(format_args!("its tables cannot be written: {why}")).at(self.module);
        if !self.frames.is_empty() {
            let frames = tables::frame_section(&self.frames, &*self.backend.optimizing).map_err(failed)?;
            self.image.sections.push(frames);
        }
        tables::add_debug_sections(&mut self.image, &self.lines).map_err(failed)?;
        Ok(self.image)
    }

    /// Does what the `.globl` directives in the module's assembly ask for.
    fn require_global_names(&mut self) -> Fallible<()> {
        for name in inline_assembly::global_names(self.module)? {
            let symbol = match self.symbols.named(&name.as_str().into()) {
                Some(declared) if self.image.symbols[declared.id].binding == Binding::Global => declared.id,
                Some(_) => refuse!("module-level inline assembly cannot change the linkage of {name:?}"),
                None => self.add_symbol(&name, Binding::Global, &self.module.location().clone()),
            };
            self.image.required.push(symbol);
        }
        Ok(())
    }

    fn section(&mut self, name: &[u8], kind: SectionKind, comdat: Option<&Text>) -> SectionId {
        let key = SectionKey { name: name.to_vec(), kind, comdat: comdat.map(|name| name.as_bytes().to_vec()) };
        let sections = &mut self.image.sections;
        *self
            .sections
            .entry(key)
            .or_insert_with_key(|key| sections.push(Section { comdat: key.comdat.clone(), ..Section::new(name, kind) }))
    }

    /// The name of the comdat whose sections the linker keeps only once, if `symbol` is in one.
    fn comdat(&self, symbol: Op<'a>) -> Fallible<Option<&'a Text>> {
        let Some(reference) = comdat_of(symbol) else { return Ok(None) };
        let name = reference.nested().last().unwrap_or(reference.root());
        check_name(name.as_bytes())?;
        Ok(Some(name).filter(|&name| !self.symbols.is_never_merged(name)))
    }

    /// The section for `symbol`: the one that it names, or else `usual`.
    fn section_for(&mut self, symbol: Op<'a>, usual: &str, kind: SectionKind) -> Fallible<SectionId> {
        let comdat = self.comdat(symbol)?;
        let name = section_of(symbol).unwrap_or(usual.as_bytes());
        check_name(name)?;
        Ok(self.section(name, kind, comdat))
    }

    /// Defines `symbol` as `size` bytes at the end of `section`, which start with `bytes`.
    fn define(&mut self, symbol: SymbolId, section: SectionId, bytes: &[u8], size: u64, alignment: u64) -> Position {
        let position = Position { section, offset: self.image.sections[section].append(bytes, size, alignment) };
        self.image.symbols[symbol].definition = Definition::At(position);
        self.image.symbols[symbol].size = size;
        position
    }

    fn relocate(&mut self, field: Position, kind: RelocationKind, target: RelocationTarget, addend: i64) {
        self.image.sections[field.section].relocations.push(Relocation { offset: field.offset, kind, target, addend });
    }

    /// Adds a word that holds the address of `symbol` to `section`.
    fn add_address(&mut self, section: SectionId, symbol: SymbolId) -> Position {
        let word = Position { section, offset: self.image.sections[section].append(&[], 8, 8) };
        self.relocate(word, RelocationKind::Absolute64, RelocationTarget::Symbol(symbol), 0);
        word
    }

    /// Adds a function that the module does not have.
    pub(crate) fn add_symbol(&mut self, name: &str, binding: Binding, location: &Location) -> SymbolId {
        self.image.symbols.push(Symbol::function(name, binding, location.clone()))
    }
}

/// The name of the section that `symbol` asks for.
fn section_of(symbol: Op<'_>) -> Option<&[u8]> {
    Some(symbol.attribute("section")?.as_text()?.as_bytes()).filter(|name| !name.is_empty())
}

/// The alignment that `symbol` states, if any.
fn alignment_of(symbol: Op<'_>) -> Fallible<Option<u64>> {
    match symbol.attribute("alignment").and_then(|bytes| bytes.as_i64()).map(|bytes| bytes as u64) {
        None | Some(0) => Ok(None),
        Some(bytes) if bytes.is_power_of_two() && bytes <= GREATEST_ALIGNMENT => Ok(Some(bytes)),
        Some(_) => refuse!("its alignment is no power of 2 up to {GREATEST_ALIGNMENT}"),
    }
}

/// Refuses the ops at the top of `module` that would otherwise be passed over in silence.
fn check_contents(module: Op<'_>) -> Result<(), Diagnostics> {
    if !module.might_have_trait::<isogloss_ir::traits::SymbolTable>() {
        return Err(Unsupported::new("only a whole module can be").at(module).into());
    }
    for op in module.children() {
        let has_contents = op.is::<ops::Func>() || op.is::<ops::Global>() || op.is::<ops::Alias>();
        let is_list = op.is::<ops::GlobalCtors>() || op.is::<ops::GlobalDtors>() || op.is::<ops::Comdat>();
        // A linker for ELF takes no options from an object.
        let is_note = op.is::<ops::MetadataEntry>()
            || op.is::<ops::NamedMetadata>()
            || op.is::<ops::ModuleFlags>()
            || op.is::<ops::LinkerOptions>()
            || op.is::<ops::Summary>();
        // One error is enough, since a module that was not lowered would have one for each function.
        if !has_contents && !is_list && !is_note {
            return Err(Unsupported::op(op).at(op).into());
        }
    }
    Ok(())
}
