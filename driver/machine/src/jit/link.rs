//! Laying an image out in memory, and applying its relocations.
//!
//! The mapping has three segments, each of whole pages: code, read-only data and writable data. All of it is within reach of
//! a 32-bit offset, but an imported symbol may be anywhere. So code finds addresses in a *global offset table*, and calls
//! an import through a *stub* that jumps to its entry there.

use std::ops::Range;

use cranelift_codegen::entity::{EntityRef, SecondaryMap};
use isogloss_ir::{Diagnostic, Diagnostics, Op};
use memmap2::MmapMut;

use super::thread_locals::{Template, at_thread_exit, thread_address};
use super::{AT_THREAD_EXIT, MODULE_HANDLE, THREAD_ADDRESS, THREAD_TEMPLATE};
use crate::image::{
    Binding, Definition, Image, Relocation, RelocationKind, RelocationTarget, Section, SectionId, SectionKind,
    SymbolId, SymbolKind,
};
use crate::stubs::{self, FAR_JUMP_SIZE};
use crate::tables::FRAME_SECTION;
use crate::unsupported::{Fallible, Unsupported, refuse};

/// An image in memory. The numbers are addresses.
pub(super) struct Linked {
    _memory: MmapMut,
    pub(super) code: Range<usize>,
    pub(super) read_only: Range<usize>,
    pub(super) sections: SecondaryMap<SectionId, usize>,
    pub(super) symbols: SecondaryMap<SymbolId, usize>,
    /// The unwind table, which ends with a zero.
    pub(super) frames: Option<usize>,
    /// The functions, by ascending priority. Constructors run in this order, and destructors in the opposite one.
    pub(super) constructors: Vec<usize>,
    pub(super) destructors: Vec<usize>,
    /// Compiled code has its address.
    pub(super) template: Box<Template>,
}

/// The offsets of everything from the start of the image.
#[derive(Default)]
struct Layout {
    sections: SecondaryMap<SectionId, usize>,
    stubs: usize,
    offset_table: usize,
    template: Range<usize>,
    code_end: usize,
    read_only_end: usize,
    size: usize,
    /// That of the whole image.
    alignment: usize,
}

impl Layout {
    fn new(image: &Image, import_count: usize) -> Self {
        let page_size = region::page::size();
        let mut layout = Self { alignment: page_size, ..Self::default() };
        layout.add_sections(image, |kind| kind == SectionKind::Code);
        layout.stubs = layout.reserve(import_count * FAR_JUMP_SIZE, FAR_JUMP_SIZE);
        layout.code_end = layout.reserve(0, page_size);

        layout.offset_table = layout.reserve(8 * image.symbols.len(), 8);
        layout.add_sections(image, |kind| {
            matches!(
                kind,
                SectionKind::ReadOnly | SectionKind::Relocated | SectionKind::Constructors | SectionKind::Destructors
            )
        });
        let thread_locals = image.sections.values().filter(|section| section.kind.is_thread_local());
        layout.template.start =
            layout.reserve(0, thread_locals.map(|section| section.alignment as usize).max().unwrap_or(1));
        layout.add_sections(image, SectionKind::is_thread_local);
        layout.template.end = layout.size;
        layout.read_only_end = layout.reserve(0, page_size);

        layout.add_sections(image, |kind| kind == SectionKind::Data);
        layout.add_sections(image, |kind| kind == SectionKind::Zeroed);
        layout
    }

    fn add_sections(&mut self, image: &Image, is_wanted: impl Fn(SectionKind) -> bool) {
        for (id, section) in image.sections.iter().filter(|(_, section)| is_wanted(section.kind)) {
            // In a file, the linker would add the zero that ends the unwind table.
            let terminator = if is_frame_section(section) { 4 } else { 0 };
            self.sections[id] = self.reserve(section.size as usize + terminator, section.alignment as usize);
        }
    }

    fn reserve(&mut self, size: usize, alignment: usize) -> usize {
        let offset = self.size.next_multiple_of(alignment);
        self.size = offset + size;
        self.alignment = self.alignment.max(alignment);
        offset
    }
}

fn is_frame_section(section: &Section) -> bool {
    section.name == FRAME_SECTION.as_bytes()
}

struct Linker<'l> {
    image: &'l Image,
    layout: &'l Layout,
    /// The memory of the image, and its address.
    bytes: &'l mut [u8],
    base: usize,
    symbols: SecondaryMap<SymbolId, usize>,
    /// The address of the stub of each import.
    stubs: SecondaryMap<SymbolId, Option<usize>>,
}

/// Sections of functions that a program would run at its start or end, and that the JIT would leave out.
const UNRUN_SECTIONS: [&str; 3] = [".preinit_array", ".ctors", ".dtors"];

/// Links `image`, which is that of `module`. `find` gives the address of an import.
pub(super) fn link(
    image: &Image,
    module: Op<'_>,
    find: &dyn Fn(&[u8]) -> Option<usize>,
) -> Result<Linked, Diagnostics> {
    for section in image.sections.values() {
        if let Some(name) = UNRUN_SECTIONS.iter().find(|name| section.name.starts_with(name.as_bytes())) {
            let why =
                format_args!("lists functions in `{name}`, but the JIT runs only `.init_array` and `.fini_array`");
            return Err(module.error(why).into());
        }
    }
    let imports = image.imports();
    let layout = Layout::new(image, imports.len());
    let mut memory = MmapMut::map_anon(layout.size + layout.alignment)
        .map_err(|why| module.error(format_args!("cannot get {} bytes of memory: {why}", layout.size)))?;
    let start = memory.as_mut_ptr().expose_provenance();
    let base = start.next_multiple_of(layout.alignment);
    let template = Box::new(Template::new(base + layout.template.start, layout.alignment));

    let find = |name: &[u8]| match std::str::from_utf8(name) {
        Ok(THREAD_ADDRESS) => Some((thread_address as *const ()).expose_provenance()),
        Ok(AT_THREAD_EXIT) => Some((at_thread_exit as *const ()).expose_provenance()),
        Ok(THREAD_TEMPLATE) => Some(std::ptr::from_ref(&*template).expose_provenance()),
        Ok(MODULE_HANDLE) => Some(base),
        _ => find(name),
    };
    let bytes = &mut memory[base - start..];
    let mut linker =
        Linker { image, layout: &layout, bytes, base, symbols: SecondaryMap::new(), stubs: SecondaryMap::new() };
    linker.resolve_symbols(&imports, &find)?;
    linker.fill(&imports).map_err(|why| why.at(module))?;
    template.bytes.get_or_init(|| linker.bytes[layout.template.clone()].to_vec());

    let constructors = linker.listed(SectionKind::Constructors);
    let destructors = linker.listed(SectionKind::Destructors);
    let mut sections = SecondaryMap::new();
    for (id, _) in image.sections.iter().filter(|(_, section)| section.kind != SectionKind::Debug) {
        sections[id] = base + layout.sections[id];
    }
    Ok(Linked {
        code: base..base + layout.code_end,
        read_only: base + layout.code_end..base + layout.read_only_end,
        frames: image.sections.iter().find(|(_, section)| is_frame_section(section)).map(|(id, _)| sections[id]),
        sections,
        symbols: linker.symbols,
        constructors,
        destructors,
        _memory: memory,
        template,
    })
}

impl Linker<'_> {
    /// Finds the address of each symbol, and reports all that have none.
    fn resolve_symbols(
        &mut self,
        imports: &[SymbolId],
        find: &dyn Fn(&[u8]) -> Option<usize>,
    ) -> Result<(), Diagnostics> {
        for (id, symbol) in &self.image.symbols {
            if let Definition::At(position) = symbol.definition {
                self.symbols[id] = self.base + self.layout.sections[position.section] + position.offset as usize;
            }
        }
        let mut errors = Diagnostics::new();
        for &id in imports {
            let symbol = &self.image.symbols[id];
            let problem = match find(&symbol.name) {
                _ if symbol.kind == SymbolKind::ThreadLocal => {
                    "is thread-local in another module, which the JIT does not support"
                }
                Some(address) => {
                    self.symbols[id] = address;
                    continue;
                }
                None if symbol.binding == Binding::Weak => continue,
                None => "is not defined in the module, was not supplied, and is in no loaded library",
            };
            let name = String::from_utf8_lossy(&symbol.name);
            errors.push(Diagnostic::error(symbol.location.clone(), format_args!("the symbol {name:?} {problem}")));
        }
        errors.into_verdict()
    }

    /// Writes the offset table, the stubs and the sections.
    fn fill(&mut self, imports: &[SymbolId]) -> Fallible<()> {
        for id in self.image.symbols.keys() {
            self.write(self.table_entry(id), &self.symbols[id].to_le_bytes());
        }
        for (position, &id) in imports.iter().enumerate() {
            let stub = self.base + self.layout.stubs + position * FAR_JUMP_SIZE;
            self.write(stub, &stubs::far_jump(self.image.architecture, self.symbols[id] as u64));
            self.stubs[id] = Some(stub);
        }
        for (id, section) in self.image.sections.iter().filter(|(_, section)| section.kind != SectionKind::Debug) {
            let start = self.base + self.layout.sections[id];
            self.write(start, &section.bytes);
            for relocation in &section.relocations {
                self.relocate(start + relocation.offset as usize, relocation)?;
            }
        }
        Ok(())
    }

    fn table_entry(&self, symbol: SymbolId) -> usize {
        self.base + self.layout.offset_table + 8 * symbol.index()
    }

    fn write(&mut self, address: usize, bytes: &[u8]) {
        self.bytes[address - self.base..][..bytes.len()].copy_from_slice(bytes);
    }

    fn read<const N: usize>(&self, address: usize) -> [u8; N] {
        std::array::from_fn(|index| self.bytes[address - self.base + index])
    }

    fn relocate(&mut self, field: usize, relocation: &Relocation) -> Fallible<()> {
        let (address, symbol) = match relocation.target {
            RelocationTarget::Symbol(symbol) => (self.symbols[symbol], Some(symbol)),
            RelocationTarget::Section(section) => (self.base + self.layout.sections[section], None),
        };
        let code = symbol.and_then(|symbol| self.stubs[symbol]).unwrap_or(address);
        let entry = symbol.map_or(0, |symbol| self.table_entry(symbol));
        let distance_to = |target: usize| (target as i64).wrapping_add(relocation.addend).wrapping_sub(field as i64);
        match relocation.kind {
            RelocationKind::Absolute64 => {
                self.write(field, &(address as i64).wrapping_add(relocation.addend).to_le_bytes())
            }
            RelocationKind::Relative64 => self.write(field, &distance_to(address).to_le_bytes()),
            RelocationKind::Relative32 => self.write(field, &fitted(distance_to(address), 32)?.to_le_bytes()),
            RelocationKind::Relative32ToCode => self.write(field, &fitted(distance_to(code), 32)?.to_le_bytes()),
            RelocationKind::X86GotLoad => match fitted(distance_to(address), 32) {
                // The address is near, so the `mov` from the table becomes a `lea`. Its opcode is two bytes before.
                Ok(near) => {
                    self.write(field - 2, &[0x8D]);
                    self.write(field, &near.to_le_bytes());
                }
                Err(_) => self.write(field, &fitted(distance_to(entry), 32)?.to_le_bytes()),
            },
            RelocationKind::AArch64Call => self.set_bits(field, fitted(distance_to(code) >> 2, 26)?),
            RelocationKind::AArch64GotPage => {
                // `adrp` has the two low bits of its number of pages apart from the others.
                let pages = fitted((entry >> 12) as i64 - (field >> 12) as i64, 21)?;
                self.set_bits(field, (pages & 3) << 29 | pages >> 2 << 5);
            }
            RelocationKind::AArch64GotOffset => self.set_bits(field, (entry as u32 & 0xFFF) >> 3 << 10),
            other => refuse!("the JIT has no relocation of the kind {other:?}"),
        }
        Ok(())
    }

    /// Sets `bits` in the AArch64 instruction at `address`.
    fn set_bits(&mut self, address: usize, bits: u32) {
        self.write(address, &(u32::from_le_bytes(self.read(address)) | bits).to_le_bytes());
    }

    /// The functions in the sections of this `kind`, by ascending priority.
    fn listed(&self, kind: SectionKind) -> Vec<usize> {
        let mut sections: Vec<_> = self.image.sections.iter().filter(|(_, section)| section.kind == kind).collect();
        // The priority is the end of the name. A section without one comes last.
        let priority = |name: &[u8]| String::from_utf8_lossy(name).rsplit('.').next()?.parse::<u32>().ok();
        sections.sort_by_key(|(_, section)| priority(&section.name).unwrap_or(u32::MAX));
        let mut functions = Vec::new();
        for (id, section) in sections {
            for index in 0..section.size as usize / 8 {
                functions.push(usize::from_le_bytes(self.read(self.base + self.layout.sections[id] + 8 * index)));
            }
        }
        functions
    }
}

/// The low `width` bits of `number`, if they hold it as a signed number.
fn fitted(number: i64, width: u32) -> Fallible<u32> {
    let fits = matches!(number >> (width - 1), 0 | -1);
    let low_bits = (number & ((1 << width) - 1)) as u32;
    fits.then_some(low_bits).ok_or_else(|| Unsupported::new("a symbol is too far from an offset that refers to it"))
}
