//! The store: the tables that hold the ops, blocks, regions and values of one isolated body.
//!
//! An *isolated body* is a region of an op that is isolated from above, such as a function. No use crosses its
//! boundary, so it can be read, edited and freed without touching anything else, also on another thread. Its store
//! holds everything that is nested in it, except for further isolated bodies, which have stores of their own. The root
//! op is in a store that belongs to no region.
//!
//! Entries refer to each other by 32-bit indices, which are half the size of pointers and need no `unsafe`. The ops of
//! a block and the blocks of a region are [linked lists](list), and so are the [uses] of a value. Ops also have
//! [sequence numbers](order). Inserting or removing an item thus takes constant time, apart from occasional
//! renumbering.
//!
//! An entry is never moved or reused. Erasing only marks it with [`ERASED`], so that a stale id is always detected, at
//! the price that a store grows as it is edited.
//!
//! The methods here keep the links consistent and check nothing else. The edits of [`Ir`](crate::Ir) check their
//! arguments and write the journal.

mod entries;
mod list;
mod order;
mod uses;

use std::ops::Range;

use entries::ARGUMENT_BIT;
pub(crate) use entries::{ArgumentData, BlockData, Extra, OpData, Owner, RegionData, ValueData};
pub(super) use list::ListIter;
pub(crate) use list::{Ends, Links};
use smallvec::SmallVec;
pub(crate) use uses::{Slot, Slots};

use super::id::Stamp;
use super::properties::StoredProperty;
use super::state::{Contents, OpState};
use super::summary::Summary;
use crate::ir::{BlockId, OpId, RegionId, ValueId};
use crate::values::{Dictionary, Location, Type};

/// The null index. It is past the end of every table, so `table.get(index)` tests for it and checks the bounds at once.
pub(crate) const NONE: u32 = u32::MAX;
/// The parent of an op, block or argument that was erased.
pub(crate) const ERASED: u32 = u32::MAX - 1;
/// The first entry of `Store::regions`. It holds the list of the outermost blocks of the isolated body.
pub(crate) const BODY: u32 = 0;

/// `index`, unless it is [`NONE`].
#[inline]
pub(crate) fn optional(index: u32) -> Option<u32> {
    (index != NONE).then_some(index)
}

/// The index that the next entry of `table` will get.
#[inline]
pub(super) fn next_index<T>(table: &[T]) -> u32 {
    assert!(table.len() < ARGUMENT_BIT as usize, "an isolated body is past the limit of 2^31 entries");
    table.len() as u32
}

/// A run of consecutive entries of a table.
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

    /// The entries themselves.
    #[inline]
    pub(crate) fn of<T>(self, table: &[T]) -> &[T] {
        &table[self.start as usize..][..self.len as usize]
    }

    /// The index of the entry at `position` of the run. If there is none, it panics with a message that calls the entry
    /// `noun`.
    #[inline]
    #[track_caller]
    pub(crate) fn at(self, position: usize, noun: &str) -> u32 {
        assert!(position < self.len as usize, "there is no {noun} #{position} among {}", self.len);
        self.start + position as u32
    }
}

/// What [`Store::extra`] returns for an op that has no entry.
static NO_EXTRA: Extra =
    Extra { attributes: Dictionary::new(), successors: Span { start: 0, len: 0 }, regions: Span { start: 0, len: 0 } };

/// The tables of one isolated body.
#[derive(Clone)]
pub(crate) struct Store {
    /// Identifies this store in the ids of its entries.
    pub(crate) stamp: Stamp,
    /// The region whose blocks these are; `None` for the store of the root.
    pub(crate) owner: Option<RegionId>,
    /// Counts that the reader made for the printer. The first edit sets this to `None`.
    pub(crate) summary: Option<Summary>,
    pub(crate) ops: Vec<OpData>,
    /// The [sequence number](order) of each op. It is empty for as long as the indices of the ops serve as those.
    pub(crate) orders: Vec<u64>,
    pub(crate) extras: Vec<Extra>,
    pub(crate) properties: Vec<StoredProperty>,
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
            summary: None,
            ops: Vec::new(),
            orders: Vec::new(),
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

    /// Moves the contents into a new store whose tables have exactly the needed size, and leaves this store empty.
    ///
    /// The reader builds every body in the same scratch store. That keeps its capacity, so its tables rarely grow, and
    /// the tables of each finished body are allocated one after another, which usually makes them neighbours in memory.
    pub(crate) fn take_compacted(&mut self) -> Box<Self> {
        fn take<T>(table: &mut Vec<T>) -> Vec<T> {
            // A huge table is handed over as it is, since a copy would double the peak of memory.
            const MOST_COPIED_BYTES: usize = 1 << 20;
            if size_of_val(&table[..]) > MOST_COPIED_BYTES {
                return std::mem::take(table);
            }
            let mut exact = Vec::with_capacity(table.len());
            exact.append(table);
            exact
        }
        let compacted = Box::new(Self {
            stamp: self.stamp,
            owner: self.owner,
            summary: Some(self.summarize()),
            regions: take(&mut self.regions),
            blocks: take(&mut self.blocks),
            arguments: take(&mut self.arguments),
            ops: take(&mut self.ops),
            orders: take(&mut self.orders),
            values: take(&mut self.values),
            operands: Slots(take(&mut self.operands.0)),
            properties: take(&mut self.properties),
            extras: take(&mut self.extras),
            successors: Slots(take(&mut self.successors.0)),
        });
        self.regions.push(RegionData::BODY);
        compacted
    }

    /// Frees the room that the tables have reserved for further entries, where that is much.
    ///
    /// A table doubles when it is full, and one that the reader has made is full. So without this, a pass that adds one
    /// op to each function would double the memory of a module.
    pub(crate) fn trim(&mut self) {
        fn trim<T>(table: &mut Vec<T>) {
            if table.capacity() - table.len() > table.len() / 8 {
                table.shrink_to_fit();
            }
        }
        trim(&mut self.ops);
        trim(&mut self.orders);
        trim(&mut self.extras);
        trim(&mut self.properties);
        trim(&mut self.blocks);
        trim(&mut self.regions);
        trim(&mut self.values);
        trim(&mut self.arguments);
        trim(&mut self.operands.0);
        trim(&mut self.successors.0);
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

    /// The [`Extra`] of `op`, which is added if it has none yet.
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

    /// Whether `op` exists and is not erased. The next three methods ask the same of a block, a region and a value.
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
        for &ty in state.results.iter() {
            self.values.push(ValueData { ty, owner: op, first_use: NONE });
        }
        let operands = self.operands.append(&mut self.values, op, state.operands.iter().map(|value| value.index));
        let properties = self.append_properties(&mut state.properties);
        self.ops.push(OpData {
            name: state.name,
            location: std::mem::take(&mut state.location),
            links: Links::DETACHED,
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

    /// Moves the attributes, successors and regions of `state` to the new `op`.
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

    /// Puts a detached op into `block` before the op `next`, or at the end if that is `NONE`.
    #[inline]
    pub(crate) fn insert_op(&mut self, op: u32, block: u32, next: u32) {
        self.blocks[block as usize].ops.insert(&mut self.ops, op, block, next);
        self.assign_order(op, next);
    }

    /// Takes `op` out of its block, if it is in one.
    pub(crate) fn detach_op(&mut self, op: u32) {
        if let Some(block) = optional(self.op(op).links.parent) {
            self.blocks[block as usize].ops.remove(&mut self.ops, op);
        }
    }

    /// Makes a detached, empty block.
    pub(crate) fn add_block(&mut self) -> u32 {
        let block = next_index(&self.blocks);
        self.blocks.push(BlockData {
            links: Links::DETACHED,
            ops: Ends::default(),
            first_use: NONE,
            arguments: SmallVec::new(),
        });
        block
    }

    /// Appends a detached block to a list that no region holds yet. The reader needs this, because it reads the blocks
    /// of a region before it can make the region's op.
    pub(crate) fn append_block(&mut self, list: &mut Ends, block: u32) {
        list.insert(&mut self.blocks, block, NONE, NONE);
    }

    /// Puts a detached block into `region` before the block `next`, or at the end if that is `NONE`.
    pub(crate) fn insert_block(&mut self, block: u32, region: u32, next: u32) {
        self.regions[region as usize].blocks.insert(&mut self.blocks, block, region, next);
    }

    pub(crate) fn detach_block(&mut self, block: u32) {
        if let Some(region) = optional(self.block(block).links.parent) {
            self.regions[region as usize].blocks.remove(&mut self.blocks, block);
        }
    }

    /// Appends an argument to `block`, and returns its value. If `block` is `NONE`, the value is a placeholder.
    pub(crate) fn add_argument(&mut self, block: u32, ty: Type, location: Location) -> u32 {
        let value = next_index(&self.values);
        self.values.push(ValueData { ty, owner: next_index(&self.arguments) | ARGUMENT_BIT, first_use: NONE });
        let mut position = 0;
        if let Some(data) = self.blocks.get_mut(block as usize) {
            position = data.arguments.len() as u32;
            data.arguments.push(value);
        }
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

    /// Updates the position that each argument of `block` records, after the list of arguments has changed.
    pub(crate) fn renumber_arguments(&mut self, block: u32) {
        for position in 0..self.block(block).arguments.len() {
            self.argument_mut(self.block(block).arguments[position]).position = position as u32;
        }
    }

    /// Makes every use of the value `old` use `new`.
    pub(crate) fn replace_uses(&mut self, old: u32, new: u32) {
        if old == new {
            return;
        }
        while let Some(slot) = optional(self.value(old).first_use) {
            self.operands.retarget(&mut self.values, slot, new);
        }
    }
}
