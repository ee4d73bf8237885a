//! The places that hold a pointer, and where each got that pointer from.

use std::collections::BTreeSet;
use std::ops::Range;

use isogloss_ir::{Definition, Op, OpId, Value};
use isogloss_passes::memory::{Access, MemoryAccessOp, StackSlotOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::paths::Event;
use crate::layout::{FRAME_HEADER_WORDS, member_at, stride_of, word_size};
use crate::ops;
use crate::roots::Role;
use crate::roots::flow::{Borrow, Flow, LocalAddress, Pointer, borrow_by, passed_value};
use crate::roots::survey::with_nested;

/// A word of a frame or of a stack slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cell<'a> {
    pub(super) memory: Value<'a>,
    pub(super) offset: i64,
}

impl Cell<'_> {
    pub(super) fn is_in_frame(self) -> bool {
        self.memory.defined_by::<ops::Frame>().is_some()
    }
}

/// Something that holds a pointer at some point of a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder<'a> {
    /// A pointer that no op has just carried from another.
    Value(Pointer<'a>),
    Cell(Cell<'a>),
    /// Null, a constant, or bits that are no pointer.
    Permanent,
}

/// What held the pointer of a holder just before some event.
pub(super) enum Earlier<'a> {
    Itself,
    /// One of these, which for a choice are in the order of its operands.
    OneOf(Vec<Holder<'a>>),
    /// It was read from an immutable field of the object of this holder.
    FieldOf(Holder<'a>),
    /// The event made it, and nothing more is known.
    Unknown,
}

/// What an op writes to a frame or a stack slot.
struct Write<'a> {
    memory: Value<'a>,
    /// `None` if it may write anywhere in it.
    bytes: Option<Range<i64>>,
    /// The pointers that it writes, by their offsets; `None` if what it writes is not known.
    pointers: Option<Vec<(i64, Holder<'a>)>>,
}

/// The frames and stack slots of a function, and its accesses to them.
pub(super) struct Holders<'a, 'f> {
    flow: &'f Flow,
    word: i64,
    writes: FxHashMap<OpId, Vec<Write<'a>>>,
    /// The cells to which some op writes a pointer, in the order of those ops.
    pub(super) written: Vec<Cell<'a>>,
    /// The cells of frames that code which is not seen here may write.
    exposed: FxHashSet<Cell<'a>>,
}

impl<'a, 'f> Holders<'a, 'f> {
    pub(super) fn new(ops: &[Op<'a>], flow: &'f Flow) -> Self {
        let word = flow.environment.layouts(word_size).unwrap_or(8);
        let (writes, exposed) = Default::default();
        let mut holders = Self { flow, word, writes, written: Vec::new(), exposed };
        let mut seen = FxHashSet::default();
        for &outer in ops {
            for op in with_nested(outer) {
                for mut write in holders.writes_of(op) {
                    let cells =
                        write.pointers.iter().flatten().map(|&(offset, _)| Cell { memory: write.memory, offset });
                    holders.written.extend(cells.filter(|&cell| seen.insert(cell)));
                    // What stands in a region may not run, so it is not known what the place holds afterwards.
                    write.pointers.take_if(|_| op != outer);
                    holders.writes.entry(outer.id()).or_default().push(write);
                }
            }
        }
        holders
    }

    pub(super) fn of(&self, pointer: Pointer<'a>) -> Holder<'a> {
        self.flow.origin(pointer).map_or(Holder::Permanent, Holder::Value)
    }

    pub(super) fn all_of(&self, value: Value<'a>) -> Vec<Holder<'a>> {
        self.flow.pointers(value).map(|pointer| self.of(pointer)).collect()
    }

    pub(super) fn slot(&self, frame: Value<'a>, slot: i64) -> Cell<'a> {
        Cell { memory: frame, offset: (FRAME_HEADER_WORDS + slot) * self.word }
    }

    pub(super) fn is_exposed(&self, cell: Cell<'a>) -> bool {
        self.exposed.contains(&cell)
    }

    fn offset_of(&self, pointer: Pointer<'a>) -> Option<i64> {
        let (ty, leaves) = (pointer.value.ty(), self.flow.shapes.leaves(pointer.value.ty()));
        Some(self.flow.environment.layouts(|layouts| member_at(ty, &leaves[pointer.leaf].path, layouts))?.offset)
    }

    fn writes_of(&mut self, op: Op<'a>) -> Vec<Write<'a>> {
        if let Some(root) = op.cast::<ops::Root>() {
            let Cell { memory, offset } = self.slot(root.frame(), root.slot());
            let pointers = Some(vec![(offset, self.of(Pointer { value: root.value(), leaf: 0 }))]);
            return vec![Write { memory, bytes: Some(offset..offset + self.word), pointers }];
        }
        let role = self.flow.role(op);
        if role == Role::Ignored || self.flow.address_operand(op).is_some() {
            return Vec::new();
        }
        let mut writes = Vec::new();
        for operand in op.operands() {
            let Some(address) = self.flow.local_address(operand) else { continue };
            let write = match role {
                Role::Load { .. } => continue,
                Role::Store { value, .. } if value != operand => self.store(value, address),
                _ => None,
            };
            match (write, address.slots) {
                (Some(write), _) => writes.push(write),
                (None, Some(slots)) => writes.extend(self.write_to_slots(op, operand, slots)),
                (None, None) => writes.extend(self.unknown_write(op, operand, address)),
            }
        }
        writes
    }

    /// What `op` may write through its operand `pointer`, which is in `slots` of a frame, if it is no store at a known place.
    fn write_to_slots(&mut self, op: Op<'a>, pointer: Value<'a>, slots: ops::Slot<'a>) -> Option<Write<'a>> {
        let borrow = match op.cast::<MemoryAccessOp>().and_then(|op| op.access(&self.flow.environment)) {
            Some(Access::Copy { target, .. }) if target != pointer => Borrow::Reads,
            Some(Access::Copy { .. } | Access::Fill { .. }) => Borrow::Writes,
            _ if matches!(self.flow.role(op), Role::Store { value, .. } if value != pointer) => Borrow::Writes,
            _ => borrow_by(op, pointer),
        };
        let cells: Vec<Cell<'a>> = (0..slots.count()).map(|it| self.slot(slots.frame(), slots.slot() + it)).collect();
        let bytes = cells.first()?.offset..cells.last()?.offset + self.word;
        match borrow {
            Borrow::Reads => return None,
            Borrow::Writes => self.written.extend(cells),
            Borrow::Keeps => self.exposed.extend(cells),
        }
        Some(Write { memory: slots.frame(), bytes: Some(bytes), pointers: None })
    }

    fn store(&self, value: Value<'a>, address: LocalAddress<'a>) -> Option<Write<'a>> {
        let start = address.offset?;
        let size = self.flow.environment.layouts(|layouts| stride_of(value.ty(), layouts))?;
        let mut pointers = Vec::new();
        for pointer in self.flow.pointers(value) {
            pointers.push((start.checked_add(self.offset_of(pointer)?)?, self.of(pointer)));
        }
        Some(Write { memory: address.memory, bytes: Some(start..start.checked_add(size)?), pointers: Some(pointers) })
    }

    /// What `op` may write through its operand `pointer`, which is in a stack slot, if it is no store at a known place.
    fn unknown_write(&self, op: Op<'a>, pointer: Value<'a>, address: LocalAddress<'a>) -> Option<Write<'a>> {
        let content = address.memory.defined_by::<StackSlotOp>()?.content_type();
        let bytes = |size: Option<u64>| Some(address.offset?..address.offset?.checked_add(size?.try_into().ok()?)?);
        let bytes = match op.cast::<MemoryAccessOp>().and_then(|op| op.access(&self.flow.environment)) {
            Some(Access::Copy { target, .. }) if target != pointer => return None,
            Some(Access::Copy { size, .. } | Access::Fill { size, .. }) => bytes(size),
            // Other code does not write pointers to memory whose type has none.
            _ if content.is_none_or(|content| self.flow.shapes.count(content) == 0) => return None,
            _ => None,
        };
        Some(Write { memory: address.memory, bytes, pointers: None })
    }

    /// The cells of stack slots from which `op` may read pointers other than by a load from a known place.
    pub(super) fn cells_read_by(&self, op: Op<'a>) -> Vec<Cell<'a>> {
        let role = self.flow.role(op);
        let access = op.cast::<MemoryAccessOp>().and_then(|op| op.access(&self.flow.environment));
        let mut cells = Vec::new();
        for operand in op.operands().filter(|_| !role.is_carrier() && role != Role::Ignored && !role.is_choice()) {
            let Some(address) = self.flow.local_address(operand) else { continue };
            let is_read = match (&role, &access) {
                (Role::Load { .. }, _) => address.offset.is_none() && self.flow.shapes.count(op.result(0).ty()) > 0,
                (Role::Store { .. }, _) | (_, Some(Access::Fill { .. } | Access::Lifetime(_))) => false,
                (_, Some(Access::Copy { source, .. })) => *source == operand,
                _ => op.successors().len() == 0,
            };
            let copied = match (&access, address.offset) {
                (Some(Access::Copy { size: Some(size), .. }), Some(start)) => {
                    start..start.saturating_add_unsigned(*size)
                }
                _ => i64::MIN..i64::MAX,
            };
            if is_read && address.memory.defined_by::<StackSlotOp>().is_some() {
                let offsets = self.written.iter().filter(|cell| cell.memory == address.memory).map(|cell| cell.offset);
                let offsets: BTreeSet<i64> = offsets.filter(|offset| copied.contains(offset)).collect();
                cells.extend(offsets.into_iter().map(|offset| Cell { memory: address.memory, offset }));
            }
        }
        cells
    }

    /// What held the pointer of `holder` before `event`.
    pub(super) fn before(&self, holder: Holder<'a>, event: Event<'a>) -> Earlier<'a> {
        match (holder, event) {
            (Holder::Value(pointer), Event::Op(op)) if pointer.value.defining_op() == Some(op) => {
                self.definition(pointer, op)
            }
            (Holder::Value(pointer), Event::Edge(edge)) => match pointer.value.definition() {
                Definition::Argument(block, position) if block == edge.op().successor(edge.position()) => {
                    match passed_value(edge.op(), edge.position(), position) {
                        Some(value) => Earlier::OneOf(vec![self.of(Pointer { value, ..pointer })]),
                        None => Earlier::Unknown,
                    }
                }
                _ => Earlier::Itself,
            },
            (Holder::Cell(cell), Event::Op(op)) => self.cell_before(cell, op),
            (Holder::Value(_), Event::Start) => Earlier::Unknown,
            _ => Earlier::Itself,
        }
    }

    fn cell_before(&self, cell: Cell<'a>, op: Op<'a>) -> Earlier<'a> {
        if cell.memory.defining_op() == Some(op) {
            return Earlier::OneOf(vec![Holder::Permanent]);
        }
        for write in self.writes.get(&op.id()).into_iter().flatten().filter(|write| write.memory == cell.memory) {
            if write.bytes.as_ref().is_none_or(|bytes| bytes.start < cell.offset + self.word && cell.offset < bytes.end)
            {
                let Some(pointers) = &write.pointers else { return Earlier::Unknown };
                let written = pointers.iter().find(|&&(offset, _)| offset == cell.offset);
                return Earlier::OneOf(vec![written.map_or(Holder::Permanent, |&(_, holder)| holder)]);
            }
        }
        Earlier::Itself
    }

    /// Where `op` gets `pointer` from, which is in its result.
    pub(super) fn definition(&self, pointer: Pointer<'a>, op: Op<'a>) -> Earlier<'a> {
        let from_cell =
            |cell| if self.is_exposed(cell) { Earlier::Unknown } else { Earlier::OneOf(vec![Holder::Cell(cell)]) };
        if let Some(reload) = op.cast::<ops::Reload>() {
            return from_cell(self.slot(reload.frame(), reload.slot()));
        }
        match self.flow.role(op) {
            Role::Load { address, is_immutable } => {
                if let Some(LocalAddress { memory, offset, .. }) = self.flow.local_address(address) {
                    let offset = offset.and_then(|offset| offset.checked_add(self.offset_of(pointer)?));
                    return offset.map_or(Earlier::Unknown, |offset| from_cell(Cell { memory, offset }));
                }
                match self.all_of(address).first() {
                    Some(&holder) if is_immutable && holder != Holder::Permanent => Earlier::FieldOf(holder),
                    _ => Earlier::Unknown,
                }
            }
            role if role.is_choice() => {
                Earlier::OneOf(self.flow.alternatives(pointer, op, &role).into_iter().map(|it| self.of(it)).collect())
            }
            _ => Earlier::Unknown,
        }
    }
}
