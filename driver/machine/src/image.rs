//! Compiled code and data before it is linked: sections, symbols and relocations, as in an object file.
//!
//! The ELF writer and the JIT both start from an [`Image`], so the two run the same code.

use cranelift_codegen::entity::{PrimaryMap, entity_impl};
use isogloss_ir::Location;
use isogloss_llvm::attributes::Visibility;

use crate::target::Architecture;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SymbolId(u32);
entity_impl!(SymbolId, "symbol");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct SectionId(u32);
entity_impl!(SectionId, "section");

pub(crate) struct Image {
    pub(crate) architecture: Architecture,
    pub(crate) sections: PrimaryMap<SectionId, Section>,
    pub(crate) symbols: PrimaryMap<SymbolId, Symbol>,
    /// The symbols that an object file lists even if nothing refers to them, so that the linker takes in their definitions.
    pub(crate) required: Vec<SymbolId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum SectionKind {
    Code,
    ReadOnly,
    /// Constants that hold addresses, which the loader fills in.
    Relocated,
    Data,
    /// Data that starts as zeros, and takes no room in a file.
    Zeroed,
    ThreadData,
    ThreadZeroed,
    /// The addresses of the functions that run when the module is loaded.
    Constructors,
    Destructors,
    /// DWARF, which is not loaded.
    Debug,
}

impl SectionKind {
    pub(crate) fn has_bytes(self) -> bool {
        !matches!(self, Self::Zeroed | Self::ThreadZeroed)
    }

    pub(crate) fn is_thread_local(self) -> bool {
        matches!(self, Self::ThreadData | Self::ThreadZeroed)
    }
}

pub(crate) struct Section {
    pub(crate) name: Vec<u8>,
    pub(crate) kind: SectionKind,
    /// The name of the group that the linker keeps or drops it with.
    pub(crate) comdat: Option<Vec<u8>>,
    /// Empty for a kind that has none.
    pub(crate) bytes: Vec<u8>,
    pub(crate) size: u64,
    pub(crate) alignment: u64,
    pub(crate) relocations: Vec<Relocation>,
}

impl Section {
    pub(crate) fn new(name: impl Into<Vec<u8>>, kind: SectionKind) -> Self {
        Self {
            name: name.into(),
            kind,
            comdat: None,
            bytes: Vec::new(),
            size: 0,
            alignment: 1,
            relocations: Vec::new(),
        }
    }

    /// Adds `size` bytes that start with `bytes` and go on with zeros, and returns their offset.
    pub(crate) fn append(&mut self, bytes: &[u8], size: u64, alignment: u64) -> u64 {
        let offset = self.size.next_multiple_of(alignment);
        self.size = offset + size;
        self.alignment = self.alignment.max(alignment);
        if self.kind.has_bytes() {
            self.bytes.resize(offset as usize, 0);
            self.bytes.extend_from_slice(bytes);
            self.bytes.resize(self.size as usize, 0);
        }
        offset
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SymbolKind {
    Function,
    Data,
    ThreadLocal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Local,
    Global,
    /// Another definition may replace it, and if there is none at all, its address is null.
    Weak,
}

/// An offset in a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub(crate) section: SectionId,
    pub(crate) offset: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    Elsewhere,
    /// Zeros that the linker merges with other symbols of the name.
    Common {
        alignment: u64,
    },
    At(Position),
}

pub(crate) struct Symbol {
    pub(crate) name: Vec<u8>,
    pub(crate) kind: SymbolKind,
    pub(crate) binding: Binding,
    pub(crate) visibility: Visibility,
    pub(crate) definition: Definition,
    pub(crate) size: u64,
    /// Where an error about it is reported.
    pub(crate) location: Location,
}

impl Symbol {
    /// A function of default visibility that has no definition yet.
    pub(crate) fn function(name: impl Into<Vec<u8>>, binding: Binding, location: Location) -> Self {
        let (kind, visibility) = (SymbolKind::Function, Visibility::Default);
        Self { name: name.into(), kind, binding, visibility, definition: Definition::Elsewhere, size: 0, location }
    }
}

/// How a relocation puts an address into code or data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RelocationKind {
    Absolute64,
    Absolute32,
    /// The distance from the relocated field.
    Relative64,
    Relative32,
    /// The same for a function, where the distance to a stub that jumps there will do.
    Relative32ToCode,
    /// On x86-64, the distance to the entry in the global offset table, in a `mov`.
    X86GotLoad,
    X86ThreadLocal,
    AArch64Call,
    /// On AArch64, the page of the entry in the global offset table, and its offset in that page.
    AArch64GotPage,
    AArch64GotOffset,
    /// The four instructions that get a thread-local address from its descriptor.
    AArch64DescriptorPage,
    AArch64DescriptorLoad,
    AArch64DescriptorOffset,
    AArch64DescriptorCall,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RelocationTarget {
    Symbol(SymbolId),
    Section(SectionId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Relocation {
    pub(crate) offset: u64,
    pub(crate) kind: RelocationKind,
    pub(crate) target: RelocationTarget,
    pub(crate) addend: i64,
}

impl Image {
    /// The symbols that are defined elsewhere and that something refers to, in order. No other declaration matters.
    pub(crate) fn imports(&self) -> Vec<SymbolId> {
        let mut imports = Vec::new();
        for relocation in self.sections.values().flat_map(|section| &section.relocations) {
            if let RelocationTarget::Symbol(symbol) = relocation.target
                && self.symbols[symbol].definition == Definition::Elsewhere
            {
                imports.push(symbol);
            }
        }
        imports.sort_unstable();
        imports.dedup();
        imports
    }
}
