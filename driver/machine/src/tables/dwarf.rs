//! The sections of DWARF: one compile unit, with a line table and an entry for each function and each inlined call.

use std::ops::Range;

use gimli::write::{
    self, AttributeValue, DwarfUnit, FileId, LineProgram, LineString, RangeList, Sections, UnitEntryId,
};
use gimli::{Encoding, Format, LineEncoding, constants};
use isogloss_llvm::debug::Frame;
use rustc_hash::FxHashMap;

use super::Lines;
use super::writer::{TableWriter, address_of};
use crate::image::{Image, Position, Section, SectionKind, SymbolId};

/// Every debugger and linker of the last ten years reads this version.
const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// A name as DWARF can hold it: not empty, and without a zero byte.
fn name_or(name: &[u8], fallback: &str) -> Vec<u8> {
    let name = if name.is_empty() { fallback.as_bytes() } else { name };
    name.iter().map(|&byte| if byte == 0 { b'?' } else { byte }).collect()
}

/// A function that has lines, and where its code starts.
pub(crate) struct Described<'a> {
    pub(crate) symbol: SymbolId,
    pub(crate) start: Position,
    pub(crate) lines: Lines<'a>,
}

struct UnitBuilder<'a> {
    dwarf: DwarfUnit,
    /// By directory and name.
    files: FxHashMap<(&'a [u8], &'a [u8]), FileId>,
}

/// Adds the sections for these functions, unless there are none.
pub(crate) fn add_debug_sections(image: &mut Image, functions: &[Described<'_>]) -> write::Result<()> {
    let Some(first) = functions.first() else { return Ok(()) };
    let mut builder = UnitBuilder::new(first.lines.rows[0].frame);
    let mut all_code = Vec::new();
    for &Described { symbol, start, ref lines } in functions {
        builder.add_rows(start, lines);
        builder.add_function(&image.symbols[symbol].name, start, lines);
        all_code.push(address_range(start, &(0..lines.size)));
    }
    let root = builder.dwarf.unit.root();
    builder.set_ranges(root, all_code);

    let mut written = Sections::new(TableWriter::default());
    builder.dwarf.write(&mut written)?;
    // The sections refer to each other, so all get their numbers first.
    let mut numbers = FxHashMap::default();
    written.for_each(|id, writer| -> write::Result<()> {
        if !writer.is_empty() {
            numbers.insert(id, image.sections.push(Section::new(id.name(), SectionKind::Debug)));
        }
        Ok(())
    })?;
    written.for_each(|id, writer| {
        if let Some(&number) = numbers.get(&id) {
            writer.fill(&mut image.sections[number], 1, |other| numbers[&other]);
        }
        Ok(())
    })
}

fn address_range(function: Position, range: &Range<u32>) -> write::Range {
    let begin = address_of(Position { offset: function.offset + u64::from(range.start), ..function });
    write::Range::StartLength { begin, length: range.len() as u64 }
}

impl<'a> UnitBuilder<'a> {
    /// The unit is named after the file of `first`.
    fn new(first: Frame<'a>) -> Self {
        let mut dwarf = DwarfUnit::new(ENCODING);
        let (directory, name) = (name_or(first.directory, "."), name_or(first.file, "<unknown>"));
        let (as_directory, as_file) = (LineString::String(directory.clone()), LineString::String(name.clone()));
        dwarf.unit.line_program =
            LineProgram::new(ENCODING, LineEncoding::default(), as_directory, None, as_file, None);
        let root = dwarf.unit.root();
        let unit = dwarf.unit.get_mut(root);
        unit.set(constants::DW_AT_producer, AttributeValue::String("isogloss".into()));
        unit.set(constants::DW_AT_language, AttributeValue::Language(constants::DW_LANG_C));
        unit.set(constants::DW_AT_name, AttributeValue::String(name));
        if !first.directory.is_empty() {
            unit.set(constants::DW_AT_comp_dir, AttributeValue::String(directory));
        }
        // The addresses in lists of ranges count from this one.
        unit.set(constants::DW_AT_low_pc, AttributeValue::Address(write::Address::Constant(0)));
        Self { dwarf, files: FxHashMap::default() }
    }

    fn file(&mut self, frame: Frame<'a>) -> FileId {
        let program = &mut self.dwarf.unit.line_program;
        *self.files.entry((frame.directory, frame.file)).or_insert_with(|| {
            let directory = match frame.directory {
                [] => program.default_directory(),
                named => program.add_directory(LineString::String(name_or(named, "."))),
            };
            program.add_file(LineString::String(name_or(frame.file, "<unknown>")), directory, None)
        })
    }

    fn add_rows(&mut self, start: Position, lines: &Lines<'a>) {
        self.dwarf.unit.line_program.begin_sequence(Some(address_of(start)));
        let mut current = (lines.rows[0].frame, self.file(lines.rows[0].frame));
        for (position, row) in lines.rows.iter().enumerate() {
            // Most rows are in the file of the row before, and comparing the names is quicker than looking them up.
            if (row.frame.file, row.frame.directory) != (current.0.file, current.0.directory) {
                current = (row.frame, self.file(row.frame));
            }
            let program = &mut self.dwarf.unit.line_program;
            let written = program.row();
            written.address_offset = row.offset.into();
            written.file = current.1;
            written.line = row.frame.line.into();
            written.column = row.frame.column.into();
            written.prologue_end = position == 1;
            program.generate_row();
        }
        self.dwarf.unit.line_program.end_sequence(lines.size.into());
    }

    fn add_function(&mut self, symbol: &[u8], start: Position, lines: &Lines<'a>) {
        let (frame, root) = (lines.rows[0].frame, self.dwarf.unit.root());
        let (file, function) = (self.file(frame), self.dwarf.unit.add(root, constants::DW_TAG_subprogram));
        let entry = self.dwarf.unit.get_mut(function);
        let name = if frame.function.is_empty() { symbol } else { frame.function };
        entry.set(constants::DW_AT_name, AttributeValue::String(name_or(name, "<unknown>")));
        entry.set(constants::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
        entry.set(constants::DW_AT_decl_line, AttributeValue::Udata(frame.line.into()));
        entry.set(constants::DW_AT_low_pc, AttributeValue::Address(address_of(start)));
        entry.set(constants::DW_AT_high_pc, AttributeValue::Udata(lines.size.into()));

        let mut entries: Vec<UnitEntryId> = Vec::new();
        for inlined in &lines.inlined {
            let (call, file) = (inlined.call, self.file(inlined.call.site));
            let parent = call.parent.map_or(function, |parent| entries[parent]);
            let id = self.dwarf.unit.add(parent, constants::DW_TAG_inlined_subroutine);
            let entry = self.dwarf.unit.get_mut(id);
            entry.set(constants::DW_AT_name, AttributeValue::String(name_or(call.callee, "<inlined>")));
            entry.set(constants::DW_AT_call_file, AttributeValue::FileIndex(Some(file)));
            entry.set(constants::DW_AT_call_line, AttributeValue::Udata(call.site.line.into()));
            self.set_ranges(id, inlined.ranges.iter().map(|range| address_range(start, range)).collect());
            entries.push(id);
        }
    }

    fn set_ranges(&mut self, entry: UnitEntryId, ranges: Vec<write::Range>) {
        let list = self.dwarf.unit.ranges.add(RangeList(ranges));
        self.dwarf.unit.get_mut(entry).set(constants::DW_AT_ranges, AttributeValue::RangeListRef(list));
    }
}
