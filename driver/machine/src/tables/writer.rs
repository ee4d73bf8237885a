//! Collecting what `gimli` writes, with its relocations.

use cranelift_codegen::entity::EntityRef;
use gimli::write::{self, Address, EndianVec, RelocateWriter};
use gimli::{LittleEndian, constants};

use crate::image::{Position, Relocation, RelocationKind, RelocationTarget, Section, SectionId};

/// `position` as an address for `gimli`, whose symbols are our sections.
pub(super) fn address_of(position: Position) -> Address {
    Address::Symbol { symbol: position.section.index(), addend: position.offset as i64 }
}

#[derive(Clone)]
pub(super) struct TableWriter {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<write::Relocation>,
}

impl Default for TableWriter {
    fn default() -> Self {
        Self { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }
}

impl RelocateWriter for TableWriter {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: write::Relocation) {
        self.relocations.push(relocation);
    }
}

impl TableWriter {
    pub(super) fn is_empty(&self) -> bool {
        self.bytes.slice().is_empty()
    }

    /// Fills the empty `section`. `find` gives the other sections of DWARF that it refers to.
    pub(super) fn fill(&self, section: &mut Section, alignment: u64, find: impl Fn(gimli::SectionId) -> SectionId) {
        section.append(self.bytes.slice(), self.bytes.slice().len() as u64, alignment);
        for relocation in &self.relocations {
            let is_relative = relocation.eh_pe.is_some_and(|it| it.application() == constants::DW_EH_PE_pcrel);
            let kind = match relocation.size {
                _ if is_relative => RelocationKind::Relative32,
                4 => RelocationKind::Absolute32,
                _ => RelocationKind::Absolute64,
            };
            let target = RelocationTarget::Section(match relocation.target {
                write::RelocationTarget::Symbol(number) => SectionId::new(number),
                write::RelocationTarget::Section(other) => find(other),
            });
            section.relocations.push(Relocation {
                offset: relocation.offset as u64,
                kind,
                target,
                addend: relocation.addend,
            });
        }
    }
}
