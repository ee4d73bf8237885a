//! Writing an image as a relocatable ELF file.

use std::collections::BTreeMap;

use cranelift_codegen::entity::{PrimaryMap, SecondaryMap};
use isogloss_llvm::attributes::Visibility;
use object::write::{self, Object, SymbolSection};
use object::{BinaryFormat, Endianness, RelocationFlags, SectionFlags, SymbolFlags, SymbolScope, elf};

use crate::image::{
    Binding, Definition, Image, RelocationKind, RelocationTarget, Section, SectionId, SectionKind, Symbol, SymbolId,
    SymbolKind,
};
use crate::target::Architecture;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Contents {
    All,
    /// Only what a debugger cannot read from the memory of the process.
    ForDebugger,
}

pub(crate) fn write(image: &Image, contents: Contents) -> write::Result<Vec<u8>> {
    let architecture = match image.architecture {
        Architecture::X86_64 => object::Architecture::X86_64,
        Architecture::AArch64 => object::Architecture::Aarch64,
    };
    let mut file = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    let mut sections: PrimaryMap<SectionId, write::SectionId> = PrimaryMap::new();
    for section in image.sections.values() {
        sections.push(add_section(&mut file, section, contents));
    }
    // Without this section, a linker takes it that the code needs an executable stack.
    file.add_section(Vec::new(), b".note.GNU-stack".to_vec(), object::SectionKind::Other);

    let mut symbols: SecondaryMap<SymbolId, Option<write::SymbolId>> = SecondaryMap::new();
    let defined = image.symbols.keys().filter(|&id| image.symbols[id].definition != Definition::Elsewhere);
    for id in defined.chain(image.imports()).chain(image.required.iter().copied()) {
        symbols[id].get_or_insert_with(|| file.add_symbol(describe_symbol(&image.symbols[id], &sections)));
    }
    for (id, section) in image.sections.iter().filter(|(_, section)| is_written(section, contents)) {
        for relocation in &section.relocations {
            let symbol = match relocation.target {
                RelocationTarget::Symbol(symbol) => symbols[symbol].expect("it is defined or imported"),
                RelocationTarget::Section(section) => file.section_symbol(sections[section]),
            };
            let flags = RelocationFlags::Elf { r_type: relocation_type(image.architecture, relocation.kind) };
            let (offset, addend) = (relocation.offset, relocation.addend);
            file.add_relocation(sections[id], write::Relocation { offset, symbol, addend, flags })?;
        }
    }
    if contents == Contents::All {
        add_comdats(&mut file, image, &sections);
    }
    file.write()
}

fn is_written(section: &Section, contents: Contents) -> bool {
    let is_table = section.kind == SectionKind::Debug || section.name == crate::tables::FRAME_SECTION.as_bytes();
    section.kind.has_bytes() && (contents == Contents::All || is_table)
}

fn add_section<'i>(file: &mut Object<'i>, section: &'i Section, contents: Contents) -> write::SectionId {
    let (writable, thread_local) = (elf::SHF_ALLOC | elf::SHF_WRITE, elf::SHF_ALLOC | elf::SHF_WRITE | elf::SHF_TLS);
    let (section_type, flags) = match section.kind {
        SectionKind::Code => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR),
        SectionKind::ReadOnly => (elf::SHT_PROGBITS, elf::SHF_ALLOC),
        SectionKind::Relocated | SectionKind::Data | SectionKind::Zeroed => (elf::SHT_PROGBITS, writable),
        SectionKind::ThreadData | SectionKind::ThreadZeroed => (elf::SHT_PROGBITS, thread_local),
        SectionKind::Constructors => (elf::SHT_INIT_ARRAY, writable),
        SectionKind::Destructors => (elf::SHT_FINI_ARRAY, writable),
        SectionKind::Debug => (elf::SHT_PROGBITS, 0),
    };
    let is_written = is_written(section, contents);
    let kind = if is_written { object::SectionKind::Elf(section_type) } else { object::SectionKind::UninitializedData };
    let id = file.add_section(Vec::new(), section.name.clone(), kind);
    let added = file.section_mut(id);
    let in_group = if section.comdat.is_some() && contents == Contents::All { elf::SHF_GROUP } else { 0 };
    added.flags = SectionFlags::Elf { sh_flags: (flags | in_group).into() };
    if is_written {
        added.set_data(&section.bytes[..], section.alignment);
    } else {
        added.append_bss(section.size, section.alignment);
    }
    id
}

fn describe_symbol(symbol: &Symbol, sections: &PrimaryMap<SectionId, write::SectionId>) -> write::Symbol {
    let (section, value) = match symbol.definition {
        Definition::Elsewhere => (SymbolSection::Undefined, 0),
        Definition::Common { alignment } => (SymbolSection::Common, alignment),
        Definition::At(position) => (SymbolSection::Section(sections[position.section]), position.offset),
    };
    let (kind, symbol_type) = match symbol.kind {
        SymbolKind::ThreadLocal => (object::SymbolKind::Tls, elf::STT_TLS),
        _ if section == SymbolSection::Undefined => (object::SymbolKind::Unknown, elf::STT_NOTYPE),
        SymbolKind::Function => (object::SymbolKind::Text, elf::STT_FUNC),
        SymbolKind::Data => (object::SymbolKind::Data, elf::STT_OBJECT),
    };
    let (scope, binding) = match symbol.binding {
        Binding::Local => (SymbolScope::Compilation, elf::STB_LOCAL),
        Binding::Global => (SymbolScope::Dynamic, elf::STB_GLOBAL),
        Binding::Weak => (SymbolScope::Dynamic, elf::STB_WEAK),
    };
    let st_other = match symbol.visibility {
        Visibility::Hidden => elf::STV_HIDDEN,
        Visibility::Protected => elf::STV_PROTECTED,
        _ => elf::STV_DEFAULT,
    };
    let (weak, flags) =
        (symbol.binding == Binding::Weak, SymbolFlags::Elf { st_info: binding << 4 | symbol_type, st_other });
    write::Symbol { name: symbol.name.clone(), value, size: symbol.size, kind, scope, weak, section, flags }
}

/// Adds a group for the sections of each comdat. A group has the name of a symbol.
fn add_comdats(file: &mut Object<'_>, image: &Image, sections: &PrimaryMap<SectionId, write::SectionId>) {
    let mut groups: BTreeMap<&[u8], Vec<write::SectionId>> = BTreeMap::new();
    for (id, section) in &image.sections {
        if let Some(comdat) = &section.comdat {
            groups.entry(comdat).or_default().push(sections[id]);
        }
    }
    for (name, sections) in groups {
        let symbol = file.symbol_id(name).unwrap_or_else(|| {
            file.add_symbol(write::Symbol {
                name: name.to_vec(),
                value: 0,
                size: 0,
                kind: object::SymbolKind::Label,
                scope: SymbolScope::Compilation,
                weak: false,
                section: SymbolSection::Section(sections[0]),
                flags: SymbolFlags::None,
            })
        });
        file.add_comdat(write::Comdat { kind: object::ComdatKind::Any, symbol, sections });
    }
}

fn relocation_type(architecture: Architecture, kind: RelocationKind) -> u32 {
    let either = |x86_64, aarch64| if architecture == Architecture::X86_64 { x86_64 } else { aarch64 };
    match kind {
        RelocationKind::Absolute64 => either(elf::R_X86_64_64, elf::R_AARCH64_ABS64),
        RelocationKind::Absolute32 => either(elf::R_X86_64_32, elf::R_AARCH64_ABS32),
        RelocationKind::Relative64 => either(elf::R_X86_64_PC64, elf::R_AARCH64_PREL64),
        RelocationKind::Relative32 => either(elf::R_X86_64_PC32, elf::R_AARCH64_PREL32),
        // GNU's linker has no relocation for a stub on AArch64, so the function must be in the same program there.
        RelocationKind::Relative32ToCode => either(elf::R_X86_64_PLT32, elf::R_AARCH64_PREL32),
        // This kind lets the linker turn the load into a `lea`, if the symbol is in the same program.
        RelocationKind::X86GotLoad => elf::R_X86_64_REX_GOTPCRELX,
        RelocationKind::X86ThreadLocal => elf::R_X86_64_TLSGD,
        RelocationKind::AArch64Call => elf::R_AARCH64_CALL26,
        RelocationKind::AArch64GotPage => elf::R_AARCH64_ADR_GOT_PAGE,
        RelocationKind::AArch64GotOffset => elf::R_AARCH64_LD64_GOT_LO12_NC,
        RelocationKind::AArch64DescriptorPage => elf::R_AARCH64_TLSDESC_ADR_PAGE21,
        RelocationKind::AArch64DescriptorLoad => elf::R_AARCH64_TLSDESC_LD64_LO12,
        RelocationKind::AArch64DescriptorOffset => elf::R_AARCH64_TLSDESC_ADD_LO12,
        RelocationKind::AArch64DescriptorCall => elf::R_AARCH64_TLSDESC_CALL,
    }
}
