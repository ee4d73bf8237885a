//! All memory of a running program, and its collector.

use std::collections::hash_map::Entry;

use isogloss_ir::{Location, OpId};
use isogloss_passes::interpreter::{Activation, Datum, Machine, State, Trap, TrapKind};
use isogloss_passes::memory::Environment;
use rustc_hash::FxHashMap;

use super::memory::{BlockNumber, Memory, Pointer, members};
use crate::attributes::Collector;

/// The most bytes that one object, stack slot or global may have.
const SIZE_LIMIT: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A collected object, and what a generational collector would know of it.
    Object {
        is_old: bool,
        is_remembered: bool,
    },
    /// A stack slot or a frame of this call.
    Local(Activation),
    Global,
}

#[derive(Debug)]
pub(super) struct Block {
    pub(super) kind: Kind,
    pub(super) memory: Memory,
}

/// What a collection did to an object that is no longer at its address.
#[derive(Debug)]
struct Fate {
    was_moved: bool,
    safepoint: Location,
}

/// The memory of the `gc` dialect in a [`Machine`], which gives it by [`Machine::state`].
#[derive(Debug, Default)]
pub struct Heap {
    blocks: FxHashMap<BlockNumber, Block>,
    newest: BlockNumber,
    /// The objects that exist, from the oldest.
    objects: Vec<BlockNumber>,
    /// The stack slots and frames, from the oldest.
    locals: Vec<BlockNumber>,
    /// The frames that are pushed, from the oldest.
    pub(super) frames: Vec<BlockNumber>,
    pub(super) globals: FxHashMap<OpId, BlockNumber>,
    fates: FxHashMap<BlockNumber, Fate>,
    pub(super) environment: Option<Environment>,
    pub(super) forced: Option<Collector>,
    checks_barriers: bool,
    collections: u64,
}

impl State for Heap {}

impl Heap {
    /// Runs `collector` at every safepoint from now on, whether or not the roots of its function are placed.
    pub fn collect_always(&mut self, collector: Collector) -> &mut Self {
        self.forced = Some(collector);
        self
    }

    /// Lets each collection also stop the program if a generational collector would lose an object. That is so if an object
    /// which has survived a collection points to a younger one, and has had no write barrier since.
    pub fn check_barriers(&mut self) -> &mut Self {
        self.checks_barriers = true;
        self
    }

    /// How many collections have run.
    pub fn collections(&self) -> u64 {
        self.collections
    }

    /// How many objects exist.
    pub fn object_count(&self) -> usize {
        self.objects.len()
    }

    /// Runs `collector` now, as a function that the host supplies may. Errors name `location` as the place of the collection.
    ///
    /// # Errors
    /// If a root, or a field of a live object, is dangling or points into the middle of an object.
    pub fn collect(machine: &mut Machine<'_>, collector: Collector, location: &Location) -> Result<(), Trap> {
        Self::release_locals(machine);
        machine.state::<Self>().run_collector(collector, location)
    }

    /// Frees the stack slots and frames of the calls that have ended.
    pub(super) fn release_locals(machine: &mut Machine<'_>) {
        loop {
            let heap = machine.state::<Self>();
            let Some(&newest) = heap.locals.last() else { return };
            if let Kind::Local(call) = heap.blocks[&newest].kind
                && machine.is_active(call)
            {
                return;
            }
            let heap = machine.state::<Self>();
            heap.locals.pop();
            heap.blocks.remove(&newest);
            // A call that has trapped leaves its frame on the list.
            heap.frames.pop_if(|frame| *frame == newest);
        }
    }

    fn next_number(&mut self) -> Result<BlockNumber, Trap> {
        self.newest =
            self.newest.checked_add(1).ok_or_else(|| Trap::new(TrapKind::Limit, "has run out of addresses"))?;
        Ok(self.newest)
    }

    pub(super) fn allocate(&mut self, size: u64, kind: Kind) -> Result<Pointer, Trap> {
        if size > SIZE_LIMIT {
            return Err(Trap::new(TrapKind::Limit, format_args!("needs {size} bytes, but the limit is {SIZE_LIMIT}")));
        }
        let number = self.next_number()?;
        self.blocks.insert(number, Block { kind, memory: Memory::zeroed(size as usize) });
        match kind {
            Kind::Object { .. } => self.objects.push(number),
            Kind::Local(_) => self.locals.push(number),
            Kind::Global => {}
        }
        Ok(Pointer::to_start_of(number))
    }

    /// Fails if `value` is or holds a pointer to an object that has been freed or moved. `what` the op does with it is part of
    /// the message.
    pub(super) fn check(&self, value: &Datum, what: &str) -> Result<(), Trap> {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            pending.extend(members(value).into_iter().flatten());
            if let Some(fate) = value.as_object::<Pointer>().and_then(|pointer| self.fates.get(&pointer.block())) {
                let done = if fate.was_moved { "moved" } else { "freed" };
                let trap =
                    Trap::undefined(format_args!("{what} a dangling pointer: the collector has {done} its object"));
                return Err(trap.with_note(fate.safepoint.clone(), format_args!("it was {done} at this safepoint")));
            }
        }
        Ok(())
    }

    /// The block that `pointer` points into.
    pub(super) fn block(&mut self, pointer: Pointer) -> Result<&mut Block, Trap> {
        self.check(&pointer.into(), "uses")?;
        self.blocks.get_mut(&pointer.block()).ok_or_else(|| match pointer.block() {
            0 => Trap::undefined("accesses memory through a null pointer"),
            _ => Trap::undefined("accesses memory that does not exist, or whose function has returned"),
        })
    }

    /// The objects that the tracked pointers in `block` point to.
    fn children(&self, block: BlockNumber) -> Result<Vec<BlockNumber>, Trap> {
        let mut children = Vec::new();
        for cell in self.blocks[&block].memory.cells.values().filter(|cell| cell.is_tracked) {
            self.check(&cell.value, "runs the collector, which finds")?;
            let Some(pointer) = cell.value.as_object::<Pointer>() else {
                return Err(Trap::undefined("runs the collector, which finds poison where it needs a pointer"));
            };
            if self.blocks.get(&pointer.block()).is_some_and(|block| matches!(block.kind, Kind::Object { .. })) {
                if pointer.offset() != 0 {
                    return Err(Trap::undefined(
                        "runs the collector, which finds a pointer into the middle of an object",
                    ));
                }
                children.push(pointer.block());
            }
        }
        Ok(children)
    }

    fn run_collector(&mut self, collector: Collector, location: &Location) -> Result<(), Trap> {
        self.collections += 1;
        self.frames.retain(|frame| self.blocks.contains_key(frame));
        let mut holders: Vec<BlockNumber> = self.frames.iter().chain(self.globals.values()).copied().collect();
        holders.sort_unstable();
        // For each object that is reached, where it will be.
        let mut forwarding: FxHashMap<BlockNumber, BlockNumber> = FxHashMap::default();
        let mut next = 0;
        while let Some(&holder) = holders.get(next) {
            next += 1;
            for child in self.children(holder)? {
                let is_forgotten = self.blocks[&holder].kind == Kind::Object { is_old: true, is_remembered: false };
                if self.checks_barriers
                    && is_forgotten
                    && matches!(self.blocks[&child].kind, Kind::Object { is_old: false, .. })
                {
                    return Err(Trap::undefined(
                        "runs the collector, but an old object got a young one with no write barrier",
                    ));
                }
                if let Entry::Vacant(place) = forwarding.entry(child) {
                    place.insert(if collector == Collector::Moving { self.next_number()? } else { child });
                    holders.push(child);
                }
            }
        }
        for holder in holders {
            let cells = self.blocks.get_mut(&holder).expect("the block was reached").memory.cells.values_mut();
            for cell in cells.filter(|cell| cell.is_tracked) {
                if let Some(&new) = cell.value.as_object::<Pointer>().and_then(|old| forwarding.get(&old.block())) {
                    cell.value = Pointer::to_start_of(new).into();
                }
            }
        }
        for old in std::mem::take(&mut self.objects) {
            let (memory, new) =
                (self.blocks.remove(&old).expect("the object exists").memory, forwarding.get(&old).copied());
            if new != Some(old) {
                self.fates.insert(old, Fate { was_moved: new.is_some(), safepoint: location.clone() });
            }
            if let Some(new) = new {
                self.blocks.insert(new, Block { kind: Kind::Object { is_old: true, is_remembered: false }, memory });
                self.objects.push(new);
            }
        }
        Ok(())
    }
}
