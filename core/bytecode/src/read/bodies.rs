//! Ops, regions and blocks.
//!
//! An operand is the number of its value. Each region says how many values it defines, and they get the numbers after those of the
//! regions around it. The numbering starts again in the regions of an op that the file marks as isolated. MLIR marks every op that
//! uses no value from outside, so the mark says nothing of the trait `IsolatedFromAbove`, which decides what gets a store.

use std::collections::hash_map::Entry;
use std::ops::Range;

use isogloss_ir::__private::{Body, BodyBuilder, BodyId, assemble};
use isogloss_ir::builtin::Module;
use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Invalid, Ir, Location, NESTING_LIMIT, OpDef, OpName, OpState, Type, with_stack};
use rustc_hash::FxHashMap;

use super::entries::LastFile;
use super::headers::{DecodedHeader, HeaderIndices};
use super::tables::Tables;
use super::use_lists::{self, UseOrder};
use crate::Decoded;
use crate::wire::{Input, Section, op_parts, since};

/// About how many bytes one thread reads at a time.
const BATCH_BYTES: usize = 128 << 10;

/// What a region counts against the limit on expansion: about the memory of an empty store.
const REGION_BYTES: usize = 256;

/// Stands for a value that is not defined yet.
const UNDEFINED: u32 = u32::MAX;

pub(super) fn read_ir(tables: &Tables<'_>, implicit_module: bool, file_location: Location) -> Decoded<Ir> {
    let mut reader = Reader::new(tables);
    let top = reader.top_level(tables.container.section(Section::Ir)?, implicit_module, file_location)?;
    let mut output = reader.output;
    while !output.tasks.is_empty() {
        let batches = batches(std::mem::take(&mut output.tasks));
        let outcomes = tables.context.map(batches, |batch| {
            let mut reader = Reader::new(tables);
            batch.into_iter().try_for_each(|task| reader.run(task)).map(|()| reader.output)
        });
        tables.check_spent()?;
        for outcome in outcomes {
            let mut part = outcome?;
            output.bodies.append(&mut part.bodies);
            output.tasks.append(&mut part.tasks);
        }
    }
    Ok(assemble(tables.context, top, output.bodies))
}

fn batches(tasks: Vec<Task<'_>>) -> Vec<Vec<Task<'_>>> {
    let mut batches: Vec<Vec<Task<'_>>> = Vec::new();
    let mut bytes = 0;
    for task in tasks {
        bytes += task.input.len();
        match batches.last_mut() {
            Some(batch) if bytes <= BATCH_BYTES => batch.push(task),
            _ => {
                bytes = task.input.len();
                batches.push(vec![task]);
            }
        }
    }
    batches
}

/// The regions of an isolated op, which are still to be read.
struct Task<'a> {
    input: Input<'a>,
    bodies: Vec<BodyId>,
    depth: usize,
}

#[derive(Default)]
struct Output<'a> {
    bodies: Vec<Body>,
    tasks: Vec<Task<'a>>,
}

/// The state for one isolated body.
#[derive(Default)]
struct Scope {
    builder: BodyBuilder,
    /// The value for each number of the open regions.
    values: Vec<u32>,
    /// The index in `values` of the number 0.
    first_value: usize,
    /// How many numbers belong to regions outside the body, in a file that does not mark it as isolated.
    outer_values: usize,
    /// The uses that wait for a value, by its index in `values`.
    forward_uses: FxHashMap<usize, Vec<u32>>,
    use_orders: Vec<UseOrder>,
    /// How many blocks and values the open regions have announced.
    promised: usize,
}

/// The region that is being read.
struct Region {
    blocks: Range<u32>,
    /// The indices in [`Scope::values`] that it has still to define. There are none at the top level, where results have no numbers.
    undefined: Option<Range<usize>>,
    /// How many regions are around its ops.
    depth: usize,
    /// How many of those are being read on this stack.
    recursion: usize,
}

struct Reader<'a> {
    tables: &'a Tables<'a>,
    scope: Scope,
    headers: FxHashMap<HeaderIndices, DecodedHeader>,
    last_file: LastFile,
    output: Output<'a>,
}

impl<'a> Reader<'a> {
    fn new(tables: &'a Tables<'a>) -> Self {
        Self {
            tables,
            scope: Scope::default(),
            headers: FxHashMap::default(),
            last_file: LastFile::default(),
            output: Output::default(),
        }
    }

    /// Reads the one block of the file, and gives the store whose first op is the root.
    fn top_level(&mut self, mut input: Input<'a>, implicit_module: bool, file_location: Location) -> Decoded<Body> {
        let (count, has_arguments) = input.flagged()?;
        if has_arguments || (count != 1 && !implicit_module) {
            return Err(input.error("the file must hold one op"));
        }
        let first_name = if count == 1 { Some({ input }.item(&self.tables.op_kinds, "op name")?.name) } else { None };
        let is_root = !implicit_module || first_name == Some(Module::op_name());
        let block = self.scope.builder.add_block(BodyBuilder::OUTER_REGION);
        let mut region = Region {
            blocks: block..block,
            undefined: None,
            depth: usize::from(first_name != Some(Module::op_name())),
            recursion: 0,
        };
        for _ in 0..count {
            self.op(&mut input, block, &mut region)?;
        }
        input.expect_end("the ops")?;
        let id = BodyId::fresh();
        let top = self.finish_body(&input, id)?;
        if is_root {
            return Ok(top);
        }
        self.output.bodies.push(top);
        let builder = &mut self.scope.builder;
        let block = builder.add_block(BodyBuilder::OUTER_REGION);
        builder.push_region(Some(id));
        builder.add_op(block, &OpState::new(Module::op_name()).into(), file_location);
        Ok(builder.finish(BodyId::fresh()))
    }

    fn run(&mut self, mut task: Task<'a>) -> Decoded<()> {
        self.bodies(&mut task.input, &task.bodies, task.depth, 0)?;
        task.input.expect_end("the regions of an op")
    }

    /// Reads each region of an isolated op into a store of its own. The scope must be empty.
    fn bodies(&mut self, input: &mut Input<'a>, ids: &[BodyId], depth: usize, recursion: usize) -> Decoded<()> {
        for &id in ids {
            self.region(input, BodyBuilder::OUTER_REGION, depth, recursion)?;
            let body = self.finish_body(input, id)?;
            self.output.bodies.push(body);
        }
        Ok(())
    }

    fn finish_body(&mut self, input: &Input<'_>, id: BodyId) -> Decoded<Body> {
        for order in self.scope.use_orders.drain(..) {
            order
                .apply(&mut self.scope.builder)
                .ok_or_else(|| input.error("an order of uses does not fit the uses of its value"))?;
        }
        Ok(self.scope.builder.finish(id))
    }

    /// Reads a region that lies within `depth` others, of which `recursion` are on this thread's stack.
    fn region(&mut self, input: &mut Input<'a>, id: u32, depth: usize, recursion: usize) -> Decoded<()> {
        let block_count = input.count()?;
        if block_count == 0 {
            return Ok(());
        }
        if depth > NESTING_LIMIT {
            return Err(input.error(Invalid::TooDeep));
        }
        let value_count = input.count()?;
        // The regions around this one have their own blocks and values still to come, so they count too.
        self.scope.promised += block_count + value_count;
        if self.scope.promised > self.tables.container.file.len() {
            return Err(input.error("the regions announce more blocks and values than the file can hold"));
        }
        let first_block = self.scope.builder.add_block(id);
        for _ in 1..block_count {
            self.scope.builder.add_block(id);
        }
        let first_value = self.scope.values.len();
        self.scope.values.resize(first_value + value_count, UNDEFINED);
        let blocks = first_block..first_block + block_count as u32;
        let undefined = Some(first_value..first_value + value_count);
        let mut region = Region { blocks: blocks.clone(), undefined, depth: depth + 1, recursion: recursion + 1 };
        with_stack(recursion, || blocks.into_iter().try_for_each(|block| self.block(input, block, &mut region)))?;
        if region.undefined.is_some_and(|undefined| !undefined.is_empty()) {
            return Err(input.error("a region defines fewer values than it announces"));
        }
        self.scope.values.truncate(first_value);
        self.scope.promised -= block_count + value_count;
        Ok(())
    }

    fn block(&mut self, input: &mut Input<'a>, block: u32, region: &mut Region) -> Decoded<()> {
        let (op_count, has_arguments) = input.flagged()?;
        if has_arguments {
            self.block_arguments(input, block, region)?;
        }
        for _ in 0..op_count {
            self.op(input, block, region)?;
        }
        Ok(())
    }

    fn block_arguments(&mut self, input: &mut Input<'a>, block: u32, region: &mut Region) -> Decoded<()> {
        let version = self.tables.container.version;
        let mut arguments = 0..0;
        for position in 0..input.count()? {
            let (ty, has_location) =
                if version >= since::OPTIONAL_ARGUMENT_LOCATIONS { input.flagged()? } else { (input.number()?, true) };
            let ty = self.ty(input, ty)?;
            let location = if has_location { self.location(input)? } else { Location::UNKNOWN };
            let value = self.scope.builder.add_argument(block, ty, location);
            self.define(input, value, region)?;
            arguments = value - position as u32..value + 1;
        }
        if version >= since::USE_LIST_ORDERS && input.byte()? != 0 {
            let orders = use_lists::read(input, arguments.len())?;
            self.scope.use_orders.extend(orders.into_iter().map(|order| order.among(arguments.start)));
        }
        Ok(())
    }

    #[inline]
    fn ty(&self, input: &Input<'_>, index: u64) -> Decoded<Type> {
        let ty = self.tables.ty(input, index, 0)?;
        self.tables.spend(ty.expanded_size()).map(|()| ty)
    }

    #[inline]
    fn location(&mut self, input: &mut Input<'_>) -> Decoded<Location> {
        let index = input.number()?;
        self.tables.location(input, index, 0, &mut self.last_file)
    }

    /// Gives `value` the next number of `region`.
    #[inline]
    fn define(&mut self, input: &Input<'_>, value: u32, region: &mut Region) -> Decoded<()> {
        let Some(undefined) = &mut region.undefined else { return Ok(()) };
        let index = undefined.next().ok_or_else(|| input.error("a region defines more values than it announces"))?;
        self.scope.values[index] = value;
        if !self.scope.forward_uses.is_empty() {
            for operand in self.scope.forward_uses.remove(&index).unwrap_or_default() {
                self.scope.builder.set_use(operand, value);
            }
        }
        Ok(())
    }

    #[inline]
    fn operand(&mut self, input: &mut Input<'_>) -> Decoded<()> {
        let scope = &mut self.scope;
        let number = input.number()?;
        let Some(number) = number.checked_sub(scope.outer_values as u64) else {
            return Err(input.error("an op that is isolated from above uses a value from outside"));
        };
        match *input.lookup(&scope.values[scope.first_value..], number, "value")? {
            UNDEFINED => {
                let placeholder = scope.builder.placeholder();
                let operand = scope.builder.push_operand(placeholder);
                scope.forward_uses.entry(scope.first_value + number as usize).or_default().push(operand);
            }
            value => _ = scope.builder.push_operand(value),
        }
        Ok(())
    }

    fn op(&mut self, input: &mut Input<'a>, block: u32, region: &mut Region) -> Decoded<()> {
        let tables = self.tables;
        let name = input.number()?;
        let kind = input.lookup(&tables.op_kinds, name, "op name")?;
        let parts = input.byte()?;
        if parts & !op_parts::ALL != 0 {
            return Err(input.error("an op has a kind of part that is not known"));
        }
        let has = |part: u8| parts & part != 0;
        let location = self.location(input)?;
        let attributes = has(op_parts::ATTRIBUTES).then(|| input.number()).transpose()?;
        let properties = has(op_parts::PROPERTIES).then(|| input.number()).transpose()?;

        let result_count = if has(op_parts::RESULTS) { input.count()? } else { 0 };
        for _ in 0..result_count {
            let index = input.number()?;
            let ty = self.ty(input, index)?;
            self.scope.builder.push_result(ty);
        }
        if has(op_parts::OPERANDS) {
            for _ in 0..input.count()? {
                self.operand(input)?;
            }
        }
        if has(op_parts::SUCCESSORS) {
            for _ in 0..input.count()? {
                let number = input.number()?;
                let successor = usize::try_from(number).ok().and_then(|number| region.blocks.clone().nth(number));
                self.scope
                    .builder
                    .push_successor(successor.ok_or_else(|| input.error(format_args!("there is no block #{number}")))?);
            }
        }
        let has_orders = has(op_parts::USE_LIST_ORDERS) && tables.container.version >= since::USE_LIST_ORDERS;
        let orders = if has_orders { use_lists::read(input, result_count)? } else { Vec::new() };

        let header = if attributes.or(properties).is_none() {
            &kind.bare
        } else {
            let indices = HeaderIndices { name, attributes, properties };
            let decoded = match self.headers.entry(indices) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(tables.header(input, kind, indices)?),
            };
            tables.spend(decoded.size)?;
            &decoded.header
        };
        let builder = &mut self.scope.builder;
        let regions =
            if has(op_parts::REGIONS) { Regions::announce(input, header.name(), tables, builder)? } else { None };
        let op = builder.add_op(block, header, location);

        let results = builder.results(op);
        if has_orders {
            self.scope.use_orders.extend(orders.into_iter().map(|order| order.among(results.start)));
        }
        for value in results {
            self.define(input, value, region)?;
        }
        match regions {
            Some(regions) => self.regions(input, op, regions, region),
            None => Ok(()),
        }
    }

    fn regions(&mut self, input: &mut Input<'a>, op: u32, regions: Regions<'a>, around: &Region) -> Decoded<()> {
        let Regions { is_marked_isolated, mut section, bodies } = regions;
        let visible_values = self.scope.outer_values + self.scope.values.len() - self.scope.first_value;
        let outer_values = if is_marked_isolated { 0 } else { visible_values };
        match (section, bodies) {
            (Some(input), Some(bodies)) => self.output.tasks.push(Task { input, bodies, depth: around.depth }),
            (None, Some(bodies)) => {
                let inner = Scope { outer_values, promised: self.scope.promised, ..Scope::default() };
                let outer = Box::new(std::mem::replace(&mut self.scope, inner));
                self.bodies(input, &bodies, around.depth, around.recursion)?;
                self.scope = *outer;
            }
            (_, None) => {
                let numbering = (self.scope.first_value, self.scope.outer_values);
                if is_marked_isolated {
                    self.scope.first_value = self.scope.values.len();
                    self.scope.outer_values = 0;
                }
                for id in self.scope.builder.regions(op) {
                    self.region(section.as_mut().unwrap_or(input), id, around.depth, around.recursion)?;
                }
                (self.scope.first_value, self.scope.outer_values) = numbering;
                section.map_or(Ok(()), |section| section.expect_end("the regions of an op"))?;
            }
        }
        Ok(())
    }
}

/// The regions of an op that are about to be read.
struct Regions<'a> {
    is_marked_isolated: bool,
    /// Their bytes, if they have a section of their own.
    section: Option<Input<'a>>,
    /// Their stores, if they get any.
    bodies: Option<Vec<BodyId>>,
}

impl<'a> Regions<'a> {
    /// Reads how many regions the next op has, and gives it those.
    fn announce(
        input: &mut Input<'a>,
        name: OpName,
        tables: &Tables<'_>,
        builder: &mut BodyBuilder,
    ) -> Decoded<Option<Self>> {
        let (count, is_marked_isolated) = input.flagged()?;
        if count == 0 {
            return Ok(None);
        }
        let has_section = is_marked_isolated && tables.container.version >= since::BODY_SECTIONS;
        let section = has_section.then(|| input.section(Section::Ir)).transpose()?;
        let data = section.unwrap_or(*input);
        let count = data.check_count(count)?;
        // Regions that nest could each announce as many as there are bytes.
        tables.spend(count * REGION_BYTES)?;
        // A region with no blocks, such as that of a function's declaration, needs no store.
        const NO_BLOCKS: u8 = 1;
        let has_blocks = data.rest()[..count].iter().any(|&byte| byte != NO_BLOCKS);
        let bodies = (has_blocks && name.has_trait::<IsolatedFromAbove>())
            .then(|| (0..count).map(|_| BodyId::fresh()).collect::<Vec<_>>());
        for position in 0..count {
            builder.push_region(bodies.as_ref().map(|bodies| bodies[position]));
        }
        Ok(Some(Self { is_marked_isolated, section, bodies }))
    }
}
