//! Ops, regions and blocks. [The reader](crate::read) says how values are numbered.

use std::io;
use std::ops::Range;

use isogloss_ir::__private::{HeaderKey, Indexed};
use isogloss_ir::{
    Block, Context, Diagnostic, FilePosition, Location, LocationKind, Op, Region, Use, Value, Values, with_stack,
};

use super::File;
use super::headers::Indices;
use super::survey::{Batch, Survey, Unit, is_isolated};
use crate::builtin::codes;
use crate::wire::{Output, Section, number_length, op_parts, since};

/// The entries for the positions in source files of one batch.
#[derive(Default)]
pub(super) struct Positions {
    pub(super) count: usize,
    pub(super) sizes: Vec<u8>,
    pub(super) data: Vec<u8>,
}

/// The bytes of one batch of units.
#[derive(Default)]
struct Encoded {
    bytes: Vec<u8>,
    positions: Positions,
    /// Where each unit ends in `bytes`.
    ends: Vec<usize>,
    /// Where the nested units belong in `bytes`, in their order.
    gaps: Vec<usize>,
}

/// Where the bytes of a unit are.
struct Piece {
    batch: usize,
    bytes: Range<usize>,
    /// Its first entry in [`Encoded::gaps`].
    first_gap: usize,
    nested: Range<usize>,
    /// Its length with the nested units.
    length: usize,
}

pub(super) struct Bodies {
    batches: Vec<Encoded>,
    pieces: Vec<Piece>,
    has_sections: bool,
}

impl Bodies {
    /// Encodes all units. The positions in source files become the attributes from `first_position` on.
    pub(super) fn encode(
        context: &Context,
        survey: &Survey<'_>,
        indices: &Indices<'_>,
        mut first_position: usize,
        version: u64,
    ) -> Result<Self, Diagnostic> {
        let mut tasks = Vec::new();
        for batch in &survey.batches {
            tasks.push((batch, first_position));
            first_position += batch.position_count;
        }
        let encoded =
            context.map(tasks, |(batch, first_position)| Writer::run(batch, indices, first_position, version));
        let batches = encoded.into_iter().collect::<Result<Vec<_>, _>>()?;

        let mut pieces = Vec::new();
        for (batch, (encoded, surveyed)) in batches.iter().zip(&survey.batches).enumerate() {
            let (mut start, mut first_gap) = (0, 0);
            for (&end, nested) in encoded.ends.iter().zip(&surveyed.nested) {
                pieces.push(Piece { batch, bytes: start..end, first_gap, nested: nested.clone(), length: end - start });
                start = end;
                first_gap += nested.len();
            }
        }
        // Nested units come later in the list, so their lengths are known first.
        let has_sections = version >= since::BODY_SECTIONS;
        for index in (0..pieces.len()).rev() {
            for nested in pieces[index].nested.clone() {
                let length = pieces[nested].length;
                pieces[index].length += length + if has_sections { 1 + number_length(length as u64) } else { 0 };
            }
        }
        Ok(Self { batches, pieces, has_sections })
    }

    pub(super) fn positions(&self) -> impl Iterator<Item = &Positions> {
        self.batches.iter().map(|batch| &batch.positions)
    }

    /// Writes the section of the ops, with each unit in its gap.
    pub(super) fn write(&self, file: &mut File<'_>) -> io::Result<()> {
        file.section_header(Section::Ir, self.pieces[0].length)?;
        // Each open unit, with the number of its gaps that are filled.
        let mut open = vec![(&self.pieces[0], 0)];
        while let Some((piece, filled)) = open.pop() {
            let batch = &self.batches[piece.batch];
            let gaps = &batch.gaps[piece.first_gap..][..piece.nested.len()];
            let start = if filled == 0 { piece.bytes.start } else { gaps[filled - 1] };
            file.write(&batch.bytes[start..gaps.get(filled).copied().unwrap_or(piece.bytes.end)])?;
            if filled < gaps.len() {
                let nested = &self.pieces[piece.nested.start + filled];
                if self.has_sections {
                    file.section_header(Section::Ir, nested.length)?;
                }
                open.extend([(piece, filled + 1), (nested, 0)]);
            }
        }
        Ok(())
    }
}

/// A number for each op, block or value of one isolated body.
#[derive(Default)]
struct Numbers(Vec<u32>);

impl Numbers {
    const ABSENT: u32 = u32::MAX;

    #[inline]
    fn set(&mut self, item: impl Indexed, number: usize) {
        let index = item.store_index();
        if index >= self.0.len() {
            self.0.resize(2 * index + 1, Self::ABSENT);
        }
        self.0[index] = number as u32;
    }

    #[inline]
    fn get(&self, item: impl Indexed) -> Option<usize> {
        self.0.get(item.store_index()).filter(|&&number| number != Self::ABSENT).map(|&number| number as usize)
    }
}

struct Writer<'w, 'a> {
    indices: &'w Indices<'a>,
    version: u64,
    out: Encoded,
    first_position: usize,
    /// The last position in a source file, and the index of its file's name.
    last_position: Option<(FilePosition, usize)>,
    values: Numbers,
    blocks: Numbers,
    /// The ops in the order of the file, which gives the default order of uses.
    ops: Numbers,
    op_count: usize,
}

type Written = Result<(), Diagnostic>;

impl<'w, 'a> Writer<'w, 'a> {
    fn run(
        batch: &Batch<'a>,
        indices: &'w Indices<'a>,
        first_position: usize,
        version: u64,
    ) -> Result<Encoded, Diagnostic> {
        let mut writer = Self {
            indices,
            version,
            out: Encoded::default(),
            first_position,
            last_position: None,
            values: Numbers::default(),
            blocks: Numbers::default(),
            ops: Numbers::default(),
            op_count: 0,
        };
        for &unit in &batch.units {
            match unit {
                Unit::Root(op) => {
                    writer.out.bytes.flagged(1, false);
                    writer.op(op, true)?;
                }
                Unit::Regions(op) => op.regions().try_for_each(|region| writer.outer_region(region))?,
            }
            writer.out.ends.push(writer.out.bytes.len());
        }
        Ok(writer.out)
    }

    fn outer_region(&mut self, region: Region<'a>) -> Written {
        for numbers in [&mut self.values, &mut self.blocks, &mut self.ops] {
            numbers.0.clear();
        }
        self.op_count = 0;
        self.number(region, 0, 0);
        self.region(region, 0)
    }

    /// Numbers the blocks, ops and values in `region`. Its values start at `first_value`.
    fn number(&mut self, region: Region<'a>, first_value: usize, depth: usize) {
        let mut next_value = first_value;
        for (position, block) in region.blocks().enumerate() {
            self.blocks.set(block, position);
            for value in block.arguments().chain(block.ops().flat_map(Op::results)) {
                self.values.set(value, next_value);
                next_value += 1;
            }
        }
        for op in region.ops() {
            self.ops.set(op, self.op_count);
            self.op_count += 1;
            if op.has_regions() && !is_isolated(op) {
                with_stack(depth, || op.regions().for_each(|inner| self.number(inner, next_value, depth + 1)));
            }
        }
    }

    fn region(&mut self, region: Region<'a>, depth: usize) -> Written {
        self.out.bytes.index(region.blocks().count());
        if region.is_empty() {
            return Ok(());
        }
        let value_count =
            |block: Block<'_>| block.arguments().len() + block.ops().map(|op| op.results().len()).sum::<usize>();
        self.out.bytes.index(region.blocks().map(value_count).sum());
        for block in region.blocks() {
            self.out.bytes.flagged(block.ops().count(), !block.arguments().is_empty());
            if !block.arguments().is_empty() {
                self.block_arguments(block.arguments());
            }
            for op in block.ops() {
                let is_unit = is_isolated(op);
                self.op(op, is_unit)?;
                if op.has_regions() && !is_unit {
                    with_stack(depth, || op.regions().try_for_each(|inner| self.region(inner, depth + 1)))?;
                }
            }
        }
        Ok(())
    }

    fn block_arguments(&mut self, arguments: Values<'a>) {
        self.out.bytes.index(arguments.len());
        for argument in arguments.clone() {
            let ty = self.indices.types[&argument.ty()];
            let mut has_location = true;
            if self.version >= since::OPTIONAL_ARGUMENT_LOCATIONS {
                has_location = !argument.location().is_unknown();
                self.out.bytes.flagged(ty, has_location);
            } else {
                self.out.bytes.index(ty);
            }
            if has_location {
                self.location(argument.location());
            }
        }
        if self.version >= since::USE_LIST_ORDERS {
            let has_orders = self.has_use_orders(arguments.clone());
            self.out.bytes.push(if has_orders { op_parts::USE_LIST_ORDERS } else { 0 });
            if has_orders {
                self.use_orders(arguments);
            }
        }
    }

    /// Writes `op` up to its regions. If they are a unit, it leaves a gap for them.
    fn op(&mut self, op: Op<'a>, is_unit: bool) -> Written {
        let header = self.indices.headers[&HeaderKey::of(op)];
        let (results, operands, successors) = (op.results(), op.operands(), op.successors());
        let has_orders = self.version >= since::USE_LIST_ORDERS && self.has_use_orders(results.clone());
        let part = |is_there: bool, bit: u8| if is_there { bit } else { 0 };
        self.out.bytes.index(header.name);
        self.out.bytes.push(
            part(header.attributes.is_some(), op_parts::ATTRIBUTES)
                | part(header.properties.is_some(), op_parts::PROPERTIES)
                | part(!results.is_empty(), op_parts::RESULTS)
                | part(!operands.is_empty(), op_parts::OPERANDS)
                | part(successors.len() > 0, op_parts::SUCCESSORS)
                | part(has_orders, op_parts::USE_LIST_ORDERS)
                | part(op.has_regions(), op_parts::REGIONS),
        );
        self.location(op.location());
        let bytes = &mut self.out.bytes;
        for index in [header.attributes, header.properties].into_iter().flatten() {
            bytes.index(index);
        }
        if !results.is_empty() {
            bytes.index(results.len());
            for ty in op.result_types() {
                bytes.index(self.indices.types[&ty]);
            }
        }
        let outside = || op.error("uses a value or a block from outside of what is written as bytecode");
        if !operands.is_empty() {
            bytes.index(operands.len());
            for operand in operands {
                bytes.index(self.values.get(operand).ok_or_else(outside)?);
            }
        }
        if successors.len() > 0 {
            bytes.index(successors.len());
            for successor in successors {
                bytes.index(self.blocks.get(successor).ok_or_else(outside)?);
            }
        }
        if has_orders {
            self.use_orders(results);
        }
        if op.has_regions() {
            self.out.bytes.flagged(op.regions().len(), is_unit);
            if is_unit {
                self.out.gaps.push(self.out.bytes.len());
            }
        }
        Ok(())
    }

    #[inline]
    fn location(&mut self, location: &'a Location) {
        let LocationKind::File(position) = location.kind() else {
            return self.out.bytes.index(self.indices.locations[location]);
        };
        let positions = &mut self.out.positions;
        if self.last_position.is_none_or(|(last, _)| last != position) {
            let file = match self.last_position {
                Some((last, file)) if last.file() == position.file() => file,
                _ => self.indices.files[&position.file()],
            };
            self.last_position = Some((position, file));
            let start = positions.data.len();
            for number in [codes::FILE_POSITION, file as u64, position.line().into(), position.column().into()] {
                positions.data.number(number);
            }
            positions.sizes.flagged(positions.data.len() - start, true);
            positions.count += 1;
        }
        self.out.bytes.index(self.first_position + positions.count - 1);
    }

    /// Where each use of `value` is in the file, in the order of its list. A use by an op that is not written is left out.
    fn use_places(&self, value: Value<'a>) -> impl Iterator<Item = (usize, usize)> {
        value.uses().filter_map(|it: Use<'_>| Some((self.ops.get(it.op())?, it.position())))
    }

    #[inline]
    fn has_use_order(&self, value: Value<'a>) -> bool {
        !self.use_places(value).is_sorted_by(|first, second| first > second)
    }

    #[inline]
    fn has_use_orders(&self, mut values: Values<'a>) -> bool {
        values.any(|value| self.has_use_order(value))
    }

    fn use_orders(&mut self, values: Values<'a>) {
        let has_several = values.len() > 1;
        let reordered: Vec<_> = values.enumerate().filter(|&(_, value)| self.has_use_order(value)).collect();
        if has_several {
            self.out.bytes.index(reordered.len());
        }
        for (position, value) in reordered {
            if has_several {
                self.out.bytes.index(position);
            }
            let mut places: Vec<_> = self.use_places(value).enumerate().collect();
            places.sort_by_key(|&(_, place)| std::cmp::Reverse(place));
            self.out.bytes.flagged(places.len(), false);
            for (position_in_list, _) in places {
                self.out.bytes.index(position_in_list);
            }
        }
    }
}
