//! `.eh_frame`, which tells an unwinder how to get from each function to its caller.

use cranelift_codegen::isa::TargetIsa;
use cranelift_codegen::isa::unwind::systemv::UnwindInfo;
use gimli::DwEhPe;
use gimli::constants::{DW_EH_PE_indirect, DW_EH_PE_pcrel, DW_EH_PE_sdata4};
use gimli::write::{CallFrameInstruction, EhFrame, FrameDescriptionEntry, FrameTable};

use super::writer::{TableWriter, address_of};
use crate::image::{Position, Section, SectionKind};

pub(crate) const FRAME_SECTION: &str = ".eh_frame";

/// An address as its distance in 32 bits, which needs no relocation when it is loaded.
const RELATIVE: DwEhPe = DwEhPe(DW_EH_PE_pcrel.0 | DW_EH_PE_sdata4.0);
/// The same for a word that holds the address.
pub(super) const INDIRECT: DwEhPe = DwEhPe(RELATIVE.0 | DW_EH_PE_indirect.0);

pub(crate) struct Frame {
    pub(crate) code: Position,
    pub(crate) layout: FrameLayout,
    pub(crate) handlers: Option<Handlers>,
}

pub(crate) enum FrameLayout {
    /// That of code from Cranelift.
    Compiled(UnwindInfo),
    /// That of a [stub](crate::stubs) of `size` bytes.
    Stated { size: u32, rules: Vec<FrameRule> },
}

/// What holds for a frame from an `offset` in its code on.
pub(crate) struct FrameRule {
    pub(crate) offset: u32,
    pub(crate) instruction: CallFrameInstruction,
}

impl Frame {
    fn entry(&self) -> FrameDescriptionEntry {
        match &self.layout {
            FrameLayout::Compiled(layout) => layout.to_fde(address_of(self.code)),
            FrameLayout::Stated { size, rules } => {
                let mut entry = FrameDescriptionEntry::new(address_of(self.code), *size);
                for rule in rules {
                    entry.add_instruction(rule.offset, rule.instruction.clone());
                }
                entry
            }
        }
    }
}

/// What the unwinder needs of a function that has landing pads.
pub(crate) struct Handlers {
    /// A word that holds the address of the personality routine.
    pub(crate) personality: Position,
    /// The table that this routine reads.
    pub(crate) table: Position,
}

pub(crate) fn frame_section(frames: &[Frame], isa: &dyn TargetIsa) -> gimli::write::Result<Section> {
    let mut plain = isa.create_systemv_cie().expect("both architectures have frames of System V");
    plain.fde_address_encoding = RELATIVE;
    let mut table = FrameTable::default();
    for frame in frames {
        let (mut common, mut entry) = (plain.clone(), frame.entry());
        if let Some(handlers) = &frame.handlers {
            common.personality = Some((INDIRECT, address_of(handlers.personality)));
            common.lsda_encoding = Some(RELATIVE);
            entry.lsda = Some(address_of(handlers.table));
        }
        // Equal common entries are written once.
        let common = table.add_cie(common);
        table.add_fde(common, entry);
    }
    let mut written = EhFrame(TableWriter::default());
    table.write_eh_frame(&mut written)?;
    let mut section = Section::new(FRAME_SECTION, SectionKind::ReadOnly);
    written.0.fill(&mut section, 8, |_| unreachable!("it refers to no section of DWARF"));
    Ok(section)
}
