//! The tables that hold one isolated body. Entries refer to each other by index, and are never reused.

use std::ops::Range;

use smallvec::SmallVec;

use super::census::Census;
use super::id::Stamp;
use super::properties::Stored;
use super::state::{Contents, OpState};
use crate::OpName;
use crate::ir::{BlockId, OpId, RegionId, ValueId};
use crate::values::{Dictionary, Location, Type};

/// The index of nothing.
pub(crate) const NONE: u32 = u32::MAX;
/// Stands for the parent of what was erased.
pub(crate) const ERASED: u32 = u32::MAX - 1;
/// In the store of an isolated body, the record of that body itself.
pub(crate) const BODY: u32 = 0;
const ARGUMENT_BIT: u32 = 1 << 31;
/// The gap between the sequence numbers of ops appended in turn.
const STRIDE: u64 = 1 << 24;

#[inline]
pub(crate) fn some(index: u32) -> Option<u32> {
    (index != NONE).then_some(index)
}

#[inline]
pub(super) fn next_index<T>(table: &[T]) -> u32 {
    assert!(table.len() < ARGUMENT_BIT as usize, "an isolated body is past the limit of 2^31 entries");
    table.len() as u32
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub(crate) start: u32,
    pub(crate) len: u32,
}

impl Span {
    #[inline]
    pub(crate) fn range(self) -> Range<u32> {
        self.start..self.start + self.len
    }

    #[inline]
    pub(crate) fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.start as usize..][..self.len as usize]
    }

    #[inline]
    #[track_caller]
    pub(crate) fn at(self, position: usize, noun: &str) -> u32 {
        assert!(position < self.len as usize, "there is no {noun} #{position} among {}", self.len);
        self.start + position as u32
    }
}

/// The ends of a linked list.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ends {
    pub(crate) first: u32,
    pub(crate) last: u32,
}

impl Default for Ends {
    fn default() -> Self {
        Self { first: NONE, last: NONE }
    }
}

/// A place in a linked list.
#[derive(Clone, Copy)]
pub(crate) struct Links {
    pub(crate) parent: u32,
    pub(crate) prev: u32,
    pub(crate) next: u32,
}

impl Links {
    const DETACHED: Self = Self { parent: NONE, prev: NONE, next: NONE };
}

trait Linked {
    fn links(&mut self) -> &mut Links;
}

impl Ends {
    #[inline]
    fn insert(&mut self, table: &mut [impl Linked], item: u32, parent: u32, next: u32) {
        let prev = std::mem::replace(self.prev_of(table, next), item);
        *self.next_of(table, prev) = item;
        *table[item as usize].links() = Links { parent, prev, next };
    }

    fn remove(&mut self, table: &mut [impl Linked], item: u32) {
        let Links { prev, next, .. } = std::mem::replace(table[item as usize].links(), Links::DETACHED);
        *self.prev_of(table, next) = prev;
        *self.next_of(table, prev) = next;
    }

    #[inline]
    fn prev_of<'a>(&'a mut self, table: &'a mut [impl Linked], item: u32) -> &'a mut u32 {
        table.get_mut(item as usize).map_or(&mut self.last, |item| &mut item.links().prev)
    }

    #[inline]
    fn next_of<'a>(&'a mut self, table: &'a mut [impl Linked], item: u32) -> &'a mut u32 {
        table.get_mut(item as usize).map_or(&mut self.first, |item| &mut item.links().next)
    }
}

#[derive(Clone)]
pub(crate) struct OpData {
    pub(crate) name: OpName,
    pub(crate) location: Location,
    pub(crate) links: Links,
    /// Grows along the block, with gaps.
    pub(crate) order: u64,
    pub(crate) operands: Span,
    pub(crate) results: Span,
    pub(crate) properties: Span,
    pub(crate) extra: u32,
}

/// What most ops lack.
#[derive(Clone, Default)]
pub(crate) struct Extra {
    pub(crate) attributes: Dictionary,
    pub(crate) successors: Span,
    pub(crate) regions: Span,
}

static NO_EXTRA: Extra =
    Extra { attributes: Dictionary::new(), successors: Span { start: 0, len: 0 }, regions: Span { start: 0, len: 0 } };

#[derive(Clone)]
pub(crate) struct BlockData {
    pub(crate) links: Links,
    pub(crate) ops: Ends,
    pub(crate) first_use: u32,
    pub(crate) arguments: SmallVec<[u32; 4]>,
}

impl Linked for OpData {
    #[inline]
    fn links(&mut self) -> &mut Links {
        &mut self.links
    }
}

impl Linked for BlockData {
    #[inline]
    fn links(&mut self) -> &mut Links {
        &mut self.links
    }
}

#[derive(Clone)]
pub(crate) struct RegionData {
    /// `NONE` in the record at [`BODY`], whose op is in another store.
    pub(crate) op: u32,
    pub(crate) blocks: Ends,
    /// The store that holds the blocks, for a region of an isolated op that has had any.
    pub(crate) body: Option<Stamp>,
}

impl RegionData {
    const BODY: Self = Self { op: NONE, blocks: Ends { first: NONE, last: NONE }, body: None };
}

#[derive(Clone)]
pub(crate) struct ValueData {
    pub(crate) ty: Type,
    /// An op, or with `ARGUMENT_BIT` an entry of `Store::arguments`.
    owner: u32,
    pub(crate) first_use: u32,
}

pub(crate) enum Owner {
    Op(u32),
    Argument(u32),
}

impl ValueData {
    #[inline]
    pub(crate) fn owner(&self) -> Owner {
        if self.owner & ARGUMENT_BIT == 0 { Owner::Op(self.owner) } else { Owner::Argument(self.owner ^ ARGUMENT_BIT) }
    }
}

#[derive(Clone)]
pub(crate) struct ArgumentData {
    /// `NONE` for a placeholder: a value whose definition is not in this store.
    pub(crate) block: u32,
    pub(crate) position: u32,
    pub(crate) location: Location,
}

/// An operand or a successor: an entry in the list of uses of its target.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub(crate) target: u32,
    pub(crate) op: u32,
    pub(crate) prev: u32,
    pub(crate) next: u32,
}

pub(crate) trait Used {
    fn first_use(&mut self) -> &mut u32;
}

impl Used for ValueData {
    #[inline]
    fn first_use(&mut self) -> &mut u32 {
        &mut self.first_use
    }
}

impl Used for BlockData {
    #[inline]
    fn first_use(&mut self) -> &mut u32 {
        &mut self.first_use
    }
}

#[derive(Clone, Default)]
pub(crate) struct Slots(pub(crate) Vec<Slot>);

impl Slots {
    #[inline]
    pub(crate) fn get(&self, slot: u32) -> Slot {
        self.0[slot as usize]
    }

    #[inline]
    pub(crate) fn append(&mut self, table: &mut [impl Used], op: u32, targets: impl Iterator<Item = u32>) -> Span {
        let start = next_index(&self.0);
        for target in targets {
            self.0.push(Slot { target, op, prev: NONE, next: NONE });
            self.link(table, self.0.len() as u32 - 1, target);
        }
        Span { start, len: self.0.len() as u32 - start }
    }

    #[inline]
    pub(crate) fn link(&mut self, table: &mut [impl Used], slot: u32, target: u32) {
        let next = std::mem::replace(table[target as usize].first_use(), slot);
        let entry = &mut self.0[slot as usize];
        *entry = Slot { target, op: entry.op, prev: NONE, next };
        if let Some(next) = self.0.get_mut(next as usize) {
            next.prev = slot;
        }
    }

    /// Takes `slot` out of its list, and returns what it used.
    pub(crate) fn unlink(&mut self, table: &mut [impl Used], slot: u32) -> u32 {
        let Slot { target, prev, next, .. } = self.get(slot);
        *self.0.get_mut(prev as usize).map_or(table[target as usize].first_use(), |prev| &mut prev.next) = next;
        if let Some(next) = self.0.get_mut(next as usize) {
            next.prev = prev;
        }
        target
    }

    pub(crate) fn retarget(&mut self, table: &mut [impl Used], slot: u32, target: u32) -> u32 {
        let old = self.unlink(table, slot);
        self.link(table, slot, target);
        old
    }

    /// The list of uses that starts at `first`.
    #[inline]
    pub(crate) fn list(&self, first: u32) -> impl Iterator<Item = u32> + Clone {
        std::iter::successors(some(first), |&slot| some(self.get(slot).next))
    }
}

#[derive(Clone)]
pub(crate) struct Store {
    pub(crate) stamp: Stamp,
    /// The region whose blocks these are; `None` for the store of the root.
    pub(crate) owner: Option<RegionId>,
    /// `None` unless it is just as the reader made it.
    pub(crate) as_read: Option<Census>,
    pub(crate) ops: Vec<OpData>,
    pub(crate) extras: Vec<Extra>,
    pub(crate) properties: Vec<Stored>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) regions: Vec<RegionData>,
    pub(crate) values: Vec<ValueData>,
    pub(crate) arguments: Vec<ArgumentData>,
    pub(crate) operands: Slots,
    pub(crate) successors: Slots,
}

impl Store {
    pub(crate) fn new(stamp: Stamp) -> Box<Self> {
        Box::new(Self {
            stamp,
            owner: None,
            as_read: None,
            ops: Vec::new(),
            extras: Vec::new(),
            properties: Vec::new(),
            blocks: Vec::new(),
            regions: vec![RegionData::BODY],
            values: Vec::new(),
            arguments: Vec::new(),
            operands: Slots::default(),
            successors: Slots::default(),
        })
    }

    /// Moves the contents into tables of just their size, which then lie side by side in memory. This store is left
    /// as new, but with its room, so that filling it again allocates nothing.
    pub(crate) fn settle(&mut self) -> Box<Self> {
        fn take<T>(table: &mut Vec<T>) -> Vec<T> {
            const MOST_COPIED_BYTES: usize = 1 << 20;
            if size_of_val(&table[..]) > MOST_COPIED_BYTES {
                return std::mem::take(table);
            }
            let mut exact = Vec::with_capacity(table.len());
            exact.append(table);
            exact
        }
        let settled = Box::new(Self {
            stamp: self.stamp,
            owner: self.owner,
            as_read: Some(self.take_census()),
            regions: take(&mut self.regions),
            blocks: take(&mut self.blocks),
            arguments: take(&mut self.arguments),
            ops: take(&mut self.ops),
            values: take(&mut self.values),
            operands: Slots(take(&mut self.operands.0)),
            properties: take(&mut self.properties),
            extras: take(&mut self.extras),
            successors: Slots(take(&mut self.successors.0)),
        });
        self.regions.push(RegionData::BODY);
        settled
    }

    #[inline]
    pub(crate) fn op(&self, op: u32) -> &OpData {
        &self.ops[op as usize]
    }

    #[inline]
    pub(crate) fn block(&self, block: u32) -> &BlockData {
        &self.blocks[block as usize]
    }

    #[inline]
    pub(crate) fn value(&self, value: u32) -> &ValueData {
        &self.values[value as usize]
    }

    #[inline]
    pub(crate) fn extra(&self, op: u32) -> &Extra {
        self.extras.get(self.op(op).extra as usize).unwrap_or(&NO_EXTRA)
    }

    pub(crate) fn extra_mut(&mut self, op: u32) -> &mut Extra {
        let data = &mut self.ops[op as usize];
        if data.extra == NONE {
            data.extra = next_index(&self.extras);
            self.extras.push(Extra::default());
        }
        &mut self.extras[data.extra as usize]
    }

    #[inline]
    pub(crate) fn op_id(&self, index: u32) -> OpId {
        OpId { stamp: self.stamp, index }
    }

    #[inline]
    pub(crate) fn block_id(&self, index: u32) -> BlockId {
        BlockId { stamp: self.stamp, index }
    }

    #[inline]
    pub(crate) fn value_id(&self, index: u32) -> ValueId {
        ValueId { stamp: self.stamp, index }
    }

    #[inline]
    pub(crate) fn has_op(&self, op: u32) -> bool {
        self.ops.get(op as usize).is_some_and(|op| op.links.parent != ERASED)
    }

    #[inline]
    pub(crate) fn has_block(&self, block: u32) -> bool {
        self.blocks.get(block as usize).is_some_and(|block| block.links.parent != ERASED)
    }

    pub(crate) fn has_region(&self, region: u32) -> bool {
        self.regions.get(region as usize).is_some_and(|region| self.has_op(region.op))
    }

    #[inline]
    pub(crate) fn has_value(&self, value: u32) -> bool {
        self.values.get(value as usize).is_some_and(|value| match value.owner() {
            Owner::Op(op) => self.has_op(op),
            Owner::Argument(argument) => self.arguments[argument as usize].block != ERASED,
        })
    }

    /// The stores of the isolated ops in this one.
    pub(crate) fn bodies(&self) -> impl Iterator<Item = Stamp> {
        self.regions.iter().filter_map(|region| region.body)
    }

    /// Makes a detached op and empties `state`, whose operands and successors must be of this store.
    #[inline]
    pub(crate) fn add_op(&mut self, state: &mut OpState) -> u32 {
        let op = next_index(&self.ops);
        let results = Span { start: next_index(&self.values), len: state.results.len() as u32 };
        state.results.iter().for_each(|&ty| self.values.push(ValueData { ty, owner: op, first_use: NONE }));
        let operands = self.operands.append(&mut self.values, op, state.operands.iter().map(|value| value.index));
        let properties = self.append_properties(&mut state.properties);
        self.ops.push(OpData {
            name: state.name,
            location: std::mem::take(&mut state.location),
            links: Links::DETACHED,
            order: 0,
            operands,
            results,
            properties,
            extra: NONE,
        });
        if !(state.attributes.is_empty() && state.successors.is_empty() && state.regions.is_empty()) {
            self.add_extra(op, state);
        }
        op
    }

    fn add_extra(&mut self, op: u32, state: &mut OpState) {
        let successors = self.successors.append(&mut self.blocks, op, state.successors.iter().map(|block| block.index));
        let regions = Span { start: next_index(&self.regions), len: state.regions.len() as u32 };
        for (draft, region) in state.regions.drain(..).zip(regions.range()) {
            let (blocks, body) = match draft.0 {
                Contents::Blocks(blocks) => (blocks, None),
                Contents::Body(stamp) => (Ends::default(), Some(stamp)),
            };
            self.regions.push(RegionData { op, blocks, body });
            self.adopt_blocks(region);
        }
        *self.extra_mut(op) = Extra { attributes: std::mem::take(&mut state.attributes), successors, regions };
    }

    /// Makes `region` the parent of each block in its list.
    pub(crate) fn adopt_blocks(&mut self, region: u32) {
        let mut next = self.regions[region as usize].blocks.first;
        while let Some(block) = self.blocks.get_mut(next as usize) {
            block.links.parent = region;
            next = block.links.next;
        }
    }

    /// Puts a detached op into `block` before `next`, or last.
    #[inline]
    pub(crate) fn insert_op(&mut self, op: u32, block: u32, next: u32) {
        self.blocks[block as usize].ops.insert(&mut self.ops, op, block, next);
        let floor = self.ops.get(self.op(op).links.prev as usize).map_or(0, |prev| prev.order);
        match floor.checked_add(STRIDE) {
            Some(order) if next == NONE => self.ops[op as usize].order = order,
            _ => self.renumber_from(op, floor),
        }
    }

    /// Spreads out the shortest run from `first` whose room is over the square of its length, which keeps insertion
    /// logarithmic on average (Dietz and Sleator).
    fn renumber_from(&mut self, first: u32, floor: u64) {
        let (mut end, mut gaps) = (self.op(first).links.next, 2u64);
        while end != NONE && self.op(end).order - floor < gaps * gaps {
            (end, gaps) = (self.op(end).links.next, gaps + 1);
        }
        let step = some(end).map_or(STRIDE, |end| ((self.op(end).order - floor) / gaps).min(STRIDE));
        let (mut op, mut order) = match floor.checked_add(gaps * step) {
            Some(_) => (first, floor),
            None => (self.block(self.op(first).links.parent).ops.first, 0),
        };
        while op != end {
            order += step;
            self.ops[op as usize].order = order;
            op = self.op(op).links.next;
        }
    }

    pub(crate) fn detach_op(&mut self, op: u32) {
        if let Some(block) = some(self.op(op).links.parent) {
            self.blocks[block as usize].ops.remove(&mut self.ops, op);
        }
    }

    /// Makes a detached, empty block.
    pub(crate) fn add_block(&mut self) -> u32 {
        let block = next_index(&self.blocks);
        let (ops, arguments) = Default::default();
        self.blocks.push(BlockData { links: Links::DETACHED, ops, first_use: NONE, arguments });
        block
    }

    /// Appends a detached block to a list that no region holds yet.
    pub(crate) fn append_block(&mut self, list: &mut Ends, block: u32) {
        list.insert(&mut self.blocks, block, NONE, NONE);
    }

    pub(crate) fn insert_block(&mut self, block: u32, region: u32, next: u32) {
        self.regions[region as usize].blocks.insert(&mut self.blocks, block, region, next);
    }

    pub(crate) fn detach_block(&mut self, block: u32) {
        if let Some(region) = some(self.block(block).links.parent) {
            self.regions[region as usize].blocks.remove(&mut self.blocks, block);
        }
    }

    /// Appends an argument to `block`, or with `NONE` makes a placeholder.
    pub(crate) fn add_argument(&mut self, block: u32, ty: Type, location: Location) -> u32 {
        let value = next_index(&self.values);
        self.values.push(ValueData { ty, owner: next_index(&self.arguments) | ARGUMENT_BIT, first_use: NONE });
        let position = self.blocks.get_mut(block as usize).map_or(0, |block| {
            block.arguments.push(value);
            block.arguments.len() as u32 - 1
        });
        self.arguments.push(ArgumentData { block, position, location });
        value
    }

    /// The record of a block argument or a placeholder.
    #[track_caller]
    pub(crate) fn argument_mut(&mut self, value: u32) -> &mut ArgumentData {
        match self.value(value).owner() {
            Owner::Argument(argument) => &mut self.arguments[argument as usize],
            Owner::Op(_) => panic!("the value is a result, not a block argument"),
        }
    }

    pub(crate) fn renumber_arguments(&mut self, block: u32) {
        for position in 0..self.block(block).arguments.len() {
            self.argument_mut(self.block(block).arguments[position]).position = position as u32;
        }
    }

    pub(crate) fn replace_uses(&mut self, old: u32, new: u32) {
        while let Some(slot) = some(self.value(old).first_use).filter(|_| old != new) {
            self.operands.retarget(&mut self.values, slot, new);
        }
    }
}
