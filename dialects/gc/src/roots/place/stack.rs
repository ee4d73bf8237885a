//! Making roots of the tracked pointers in stack slots.
//!
//! A stack slot that holds nothing but tracked pointers moves into the frame, so it does not matter who reads or writes it. Any
//! other stays where it is, and each pointer in it gets a *shadow* in the frame. The shadow is updated after each write to the
//! pointer. Where objects move, the pointer is also restored from its shadow before each read. That needs all accesses to be
//! known, so the address of such a slot may be passed to a call only in the ways that Julia's conventions make safe.

use std::collections::BTreeMap;
use std::ops::Range;

use isogloss_ir::interfaces::CallOp;
use isogloss_ir::{Attribute, Diagnostic, Ir, Op, OpId, Region, Type, Value, ValueId};
use isogloss_passes::memory::{Access, MemoryAccessOp, StackSlotOp};
use rustc_hash::{FxHashMap, FxHashSet};

use super::rewrite::{builder_at, extract};
use crate::attributes::Collector;
use crate::layout::{member_at, stride_of, word_size};
use crate::ops;
use crate::roots::Role;
use crate::roots::epochs::Epochs;
use crate::roots::flow::{Borrow, Flow, borrow_by, receivers_in};
use crate::types::Space;

/// The alignment of a frame, and so the most that a stack slot in it can have.
pub(crate) const FRAME_ALIGNMENT: i64 = 16;

/// The bytes of a stack slot that an op touches; `None` if it may be any.
type Extent = Option<Range<i64>>;

/// A tracked pointer that a store writes.
struct StoredPointer {
    offset: i64,
    path: Vec<u64>,
}

struct Write {
    op: OpId,
    extent: Extent,
    /// The value of a store at a known offset, with its pointers.
    stored: Option<(ValueId, Vec<StoredPointer>)>,
}

/// What a function does with one stack slot.
#[derive(Default)]
struct Accesses {
    writes: Vec<Write>,
    reads: Vec<(OpId, Extent)>,
    lifetime_markers: Vec<OpId>,
    /// The ops that take its address and are not plain accesses, each with that operand.
    escapes: Vec<(OpId, ValueId)>,
    /// A store of tracked pointers at an offset that is not known.
    vague_store: Option<OpId>,
    /// Whether its address goes through a select or a block argument.
    is_merged: bool,
}

enum Treatment {
    /// It takes this many slots of the frame.
    Move { words: usize, alignment: i64 },
    /// The type of the pointer at each offset, and whether the slot's own type says so.
    Shadow { pointers: BTreeMap<i64, Type>, is_typed: bool, word: i64 },
}

struct Slot {
    op: OpId,
    accesses: Accesses,
    treatment: Treatment,
}

/// The accesses to a stack slot that moves into the frame, and that no other op can reach.
pub(super) struct KnownAccesses {
    writes: Vec<OpId>,
    loads: Vec<OpId>,
}

/// The loads after which their stack slot is never written again. Its place in the frame keeps what they read alive, as for the
/// results that a callee has returned there.
pub(super) fn final_loads(slots: &[KnownAccesses], epochs: &Epochs) -> FxHashSet<OpId> {
    /// A slot with more writes is not looked at, since each is compared with each load.
    const WRITE_LIMIT: usize = 16;
    // A block is in a cycle only if some edge goes back over it in reverse postorder.
    let mut may_repeat = epochs.cfg.node_table(false);
    let mut earliest_target = None;
    for node in epochs.cfg.nodes().rev() {
        earliest_target = epochs.cfg.successors(node).chain(earliest_target).min();
        may_repeat[node] = earliest_target.is_some_and(|target| target <= node);
    }
    let mut loads = FxHashSet::default();
    for slot in slots.iter().filter(|slot| slot.writes.len() <= WRITE_LIMIT) {
        for load in slot.loads.iter().filter_map(|&load| epochs.point(load)) {
            let is_over = |&write: &OpId| {
                epochs.point(write).is_some_and(|it| !may_repeat[it.node] && epochs.dominates(it, load))
            };
            if slot.writes.iter().all(is_over) {
                loads.insert(load.op);
            }
        }
    }
    loads
}

/// The stack slots of a function that hold tracked pointers.
pub(super) struct StackPlan {
    slots: Vec<Slot>,
    collector: Collector,
}

fn overlaps(extent: &Extent, offset: i64, word: i64) -> bool {
    extent.as_ref().is_none_or(|extent| extent.start < offset.saturating_add(word) && offset < extent.end)
}

impl StackPlan {
    pub(super) fn new(body: Region<'_>, flow: &Flow, collector: Collector) -> Result<Self, Diagnostic> {
        let mut slots = Vec::new();
        let mut receivers = None;
        for slot in body.reverse_postorder().flat_map(|block| block.ops()).filter_map(Op::cast::<StackSlotOp>) {
            let accesses = Accesses::of(slot.result(0), flow, receivers.get_or_insert_with(|| receivers_in(body)));
            if let Some(treatment) = treatment(slot, &accesses, flow, collector)? {
                slots.push(Slot { op: slot.id(), accesses, treatment });
            }
        }
        // The most aligned slots come first, so that few words are lost to padding.
        slots.sort_by_key(|slot| match slot.treatment {
            Treatment::Move { alignment, words } => (-alignment, words % 2),
            Treatment::Shadow { .. } => (0, 0),
        });
        Ok(Self { slots, collector })
    }

    /// The first stack slot that needs roots.
    pub(super) fn first(&self) -> Option<OpId> {
        self.slots.first().map(|slot| slot.op)
    }

    /// The accesses of those stack slots whose addresses are kept nowhere. This must be asked before the plan is applied.
    pub(super) fn known_accesses(&self, ir: &Ir, flow: &Flow) -> Vec<KnownAccesses> {
        let mut known = Vec::new();
        for Slot { op, accesses, treatment } in &self.slots {
            let borrows = accesses.escapes.iter().map(|&(op, address)| (op, borrow_by(ir.op(op), ir.value(address))));
            let borrows: Vec<(OpId, Borrow)> = borrows.collect();
            // A slot that starts as zeros is cleared again where it is made.
            let is_cleared = ir.op(*op).block().is_none_or(|block| !block.is_entry());
            let is_kept = accesses.is_merged || borrows.iter().any(|&(_, borrow)| borrow == Borrow::Keeps);
            if is_kept || is_cleared || !matches!(treatment, Treatment::Move { .. }) {
                continue;
            }
            let mut only_reading: FxHashSet<OpId> = borrows.iter().map(|&(op, _)| op).collect();
            for (op, _) in borrows.iter().filter(|&&(_, borrow)| borrow == Borrow::Writes) {
                only_reading.remove(op);
            }
            let is_load = |op| matches!(flow.role(ir.op(op)), Role::Load { .. });
            known.push(KnownAccesses {
                writes: accesses.writes.iter().map(|write| write.op).filter(|op| !only_reading.contains(op)).collect(),
                loads: accesses
                    .reads
                    .iter()
                    .filter(|(op, extent)| extent.is_some() && is_load(*op))
                    .map(|read| read.0)
                    .collect(),
            });
        }
        known
    }

    /// Puts the stack slots into `frame`, and returns how many slots of it they take.
    pub(super) fn apply(&self, ir: &mut Ir, frame: ValueId, flow: &Flow) -> Result<usize, Diagnostic> {
        let word = flow.environment.layouts(word_size).unwrap_or(FRAME_ALIGNMENT);
        let mut used = 0usize;
        for slot in &self.slots {
            // A marker would let LLVM take the contents for undefined, and the collector may look at them at any time.
            for &marker in &slot.accesses.lifetime_markers {
                if ir.try_op(marker).is_some() {
                    ir.erase_op(marker)?;
                }
            }
            match slot.treatment {
                Treatment::Move { words, alignment } => {
                    used = used.next_multiple_of((alignment / word).max(1) as usize);
                    move_into_frame(ir, slot.op, frame, used..used + words)?;
                    used += words;
                }
                Treatment::Shadow { ref pointers, is_typed, word } => {
                    let address = ir.op(slot.op).result(0).id();
                    let shadows = Shadows { address, frame, pointers, first: used, word };
                    shadows.keep_up_to_date(ir, slot, is_typed, self.collector);
                    used += pointers.len();
                }
            }
        }
        Ok(used)
    }
}

fn move_into_frame(ir: &mut Ir, op: OpId, frame: ValueId, slots: Range<usize>) -> Result<(), Diagnostic> {
    let slot: StackSlotOp<'_> = ir.op(op).cast().expect("the op is a stack slot");
    // A new frame is all null, but an op in a loop must give zeros each time.
    let must_clear = !slot.starts_undefined() && !slot.block().is_some_and(|block| block.is_entry());
    let (ty, content) = (slot.result(0).ty(), slot.content_type().filter(|_| must_clear));
    let b = &mut builder_at(ir, op);
    let address = ops::Slot::builder(frame, slots.start as i64, ty).count(slots.len() as i64).build(b).result();
    if let Some(content) = content {
        let zeros = ops::Null::build(b, content);
        ops::Store::build(b, zeros, address);
    }
    Ok(ir.replace_op(op, &[address])?)
}

/// The shadows of the pointers in one stack slot.
struct Shadows<'s> {
    address: ValueId,
    frame: ValueId,
    pointers: &'s BTreeMap<i64, Type>,
    first: usize,
    word: i64,
}

/// One pointer in a stack slot, with the slot of the frame that shadows it.
struct Shadow {
    offset: i64,
    ty: Type,
    slot: i64,
}

impl Shadows<'_> {
    fn within(&self, extent: &Extent) -> impl Iterator<Item = Shadow> {
        let all =
            self.pointers.iter().zip(self.first as i64..).map(|((&offset, &ty), slot)| Shadow { offset, ty, slot });
        all.filter(move |shadow| overlaps(extent, shadow.offset, self.word))
    }

    fn keep_up_to_date(&self, ir: &mut Ir, slot: &Slot, is_typed: bool, collector: Collector) {
        let after = |ir: &Ir, op| ir.op(op).next().expect("an access is no terminator").id();
        if is_typed {
            // A pointer that was never written must not be copied to its shadow as garbage.
            let next = after(ir, slot.op);
            let b = &mut builder_at(ir, next);
            for shadow in self.within(&None) {
                let (null, field) = (ops::Null::build(b, shadow.ty), ops::Field::build(b, self.address, shadow.offset));
                ops::Store::build(b, null, field);
                ops::Root::build(b, null, self.frame, shadow.slot);
            }
        }
        for write in &slot.accesses.writes {
            let next = after(ir, write.op);
            let b = &mut builder_at(ir, next);
            for shadow in self.within(&write.extent) {
                let stored = write.stored.as_ref().and_then(|(value, pointers)| {
                    Some((*value, &pointers.iter().find(|pointer| pointer.offset == shadow.offset)?.path))
                });
                let value = match stored {
                    Some((value, path)) => extract(b, value, path),
                    None if is_typed => {
                        let field = ops::Field::build(b, self.address, shadow.offset);
                        ops::Load::build(b, field, shadow.ty)
                    }
                    // The bytes are no pointer now. The old shadow only keeps an object alive for longer.
                    None => continue,
                };
                ops::Root::build(b, value, self.frame, shadow.slot);
            }
        }
        if collector != Collector::Moving {
            return;
        }
        // A write of unknown extent is followed by a load of each pointer, so it counts as a read too.
        let vague_writes = slot.accesses.writes.iter().filter(|write| write.extent.is_none()).map(|it| (it.op, None));
        for (op, extent) in slot.accesses.reads.iter().cloned().chain(vague_writes) {
            let b = &mut builder_at(ir, op);
            for shadow in self.within(&extent) {
                let value = ops::Reload::build(b, self.frame, shadow.slot, None, shadow.ty);
                let field = ops::Field::build(b, self.address, shadow.offset);
                ops::Store::build(b, value, field);
            }
        }
    }
}

impl Accesses {
    /// Follows `address` forward through arithmetic, selects and block arguments.
    fn of<'a>(address: Value<'a>, flow: &Flow, receivers: &FxHashMap<ValueId, Vec<Value<'a>>>) -> Self {
        let mut accesses = Self::default();
        let mut seen = FxHashSet::default();
        let mut pending = vec![(address, Some(0i64))];
        while let Some((pointer, offset)) = pending.pop() {
            if !seen.insert(pointer.id()) {
                continue;
            }
            accesses.is_merged |= pointer.defining_op().is_none_or(|op| flow.role(op) == Role::Select);
            pending.extend(receivers.get(&pointer.id()).into_iter().flatten().map(|&argument| (argument, None)));
            for user in pointer.users() {
                if flow.address_operand(user) == Some(pointer) {
                    let offset = offset.and_then(|offset| offset.checked_add(flow.added_offset(user)?));
                    pending.push((user.result(0), offset));
                } else if flow.role(user) == Role::Select {
                    pending.push((user.result(0), None));
                } else if user.successors().len() == 0 || user.is::<CallOp>() {
                    accesses.add(user, pointer, offset, flow);
                }
            }
        }
        accesses
    }

    fn add<'a>(&mut self, user: Op<'a>, pointer: Value<'a>, offset: Option<i64>, flow: &Flow) {
        let op = user.id();
        let bytes = |size: Option<i64>| Some(offset?..offset?.checked_add(size?)?);
        let size_of = |ty| flow.environment.layouts(|layouts| stride_of(ty, layouts));
        match flow.role(user) {
            Role::Ignored => return,
            Role::Load { .. } => return self.reads.push((op, bytes(size_of(user.result(0).ty())))),
            Role::Store { value, .. } if value != pointer => {
                let pointers = offset.and_then(|offset| pointers_in(value.ty(), offset, flow));
                if pointers.is_none() && flow.shapes.count(value.ty()) > 0 {
                    self.vague_store = Some(op);
                }
                let stored = pointers.map(|pointers| (value.id(), pointers.into_iter().map(|(it, _)| it).collect()));
                return self.writes.push(Write { op, extent: bytes(size_of(value.ty())), stored });
            }
            _ => {}
        }
        let signed = |size: Option<u64>| size.and_then(|size| size.try_into().ok());
        match user.cast::<MemoryAccessOp>().and_then(|user| user.access(&flow.environment)) {
            Some(Access::Lifetime(_)) => self.lifetime_markers.push(op),
            Some(Access::Fill { size, .. }) => {
                self.writes.push(Write { op, extent: bytes(signed(size)), stored: None })
            }
            Some(Access::Copy { target, source, size }) => {
                if source == pointer {
                    self.reads.push((op, bytes(signed(size))));
                }
                if target == pointer {
                    self.writes.push(Write { op, extent: bytes(signed(size)), stored: None });
                }
            }
            _ => {
                self.escapes.push((op, pointer.id()));
                if user.next().is_some() {
                    self.writes.push(Write { op, extent: None, stored: None });
                }
            }
        }
    }
}

/// The pointers in a value of type `ty` that lies at `offset`, with their types; `None` if its layout is not known.
fn pointers_in(ty: Type, offset: i64, flow: &Flow) -> Option<Vec<(StoredPointer, Type)>> {
    let mut pointers = Vec::new();
    for leaf in flow.shapes.leaves(ty).iter() {
        let member = flow.environment.layouts(|layouts| member_at(ty, &leaf.path, layouts))?;
        pointers.push((StoredPointer { offset: offset.checked_add(member.offset)?, path: leaf.path.clone() }, leaf.ty));
    }
    Some(pointers)
}

/// `None` if `slot` holds no collected pointers.
fn treatment(
    slot: StackSlotOp<'_>,
    accesses: &Accesses,
    flow: &Flow,
    collector: Collector,
) -> Result<Option<Treatment>, Diagnostic> {
    let ir = slot.ir();
    let refusal = |op: OpId, what: &str| {
        let error = ir.op(op).error(format_args!("{what}; keep the tracked pointers in a stack slot of their own"));
        error.with_note(slot.location().clone(), "the stack slot is made here")
    };
    let content = slot.content_type().filter(|&content| flow.shapes.count(content) > 0);
    let unknown_layout = || slot.error("holds collected pointers, but the layout of its type is not known");
    let word = flow.environment.layouts(word_size).ok_or_else(unknown_layout);
    let mut pointers = BTreeMap::new();
    if let Some(content) = content {
        let typed = pointers_in(content, 0, flow).ok_or_else(unknown_layout)?;
        pointers.extend(typed.into_iter().map(|(pointer, ty)| (pointer.offset, ty)));
    } else if let Some(store) = accesses.vague_store {
        return Err(refusal(store, "stores a collected pointer at an unknown place in a stack slot of no such type"));
    }
    let declared = pointers.len();
    for (value, stored) in accesses.writes.iter().filter_map(|write| write.stored.as_ref()) {
        for (pointer, leaf) in stored.iter().zip(flow.shapes.leaves(ir.value(*value).ty()).iter()) {
            pointers.entry(pointer.offset).or_insert(leaf.ty);
        }
    }
    if pointers.is_empty() {
        return Ok(None);
    }
    if let Some(hidden) = pointers.values().find(|&&ty| Space::of_any(ty) != Some(Space::Tracked)) {
        return Err(slot.error(format_args!("holds a '{hidden}', which the collector cannot follow in memory")));
    }

    let word = word?;
    let size = content.and_then(|content| flow.environment.layouts(|layouts| stride_of(content, layouts)));
    let natural = content.and_then(|it| flow.environment.layouts(|layouts| crate::layout::layout_of(it, layouts)));
    let stated = slot.attribute("alignment").and_then(Attribute::as_i64);
    let alignment = stated.or(natural.map(|layout| layout.alignment().required() as i64)).unwrap_or(word);
    let is_all_pointers = size == Some(declared as i64 * word) && pointers.len() == declared;
    if is_all_pointers && alignment <= FRAME_ALIGNMENT && Space::of_any(slot.result(0).ty()) == Some(Space::Untracked) {
        return Ok(Some(Treatment::Move { words: declared, alignment }));
    }

    let is_typed = pointers.len() == declared;
    for &(op, operand) in &accesses.escapes {
        if collector == Collector::Moving {
            return Err(refusal(op, "takes the address of a stack slot whose pointers cannot be relocated there"));
        }
        if is_typed && !is_passed_safely(ir.op(op), ir.value(operand)) {
            return Err(refusal(op, "may write pointers to a stack slot where the collector does not see them"));
        }
    }
    if collector == Collector::Moving && !is_typed {
        // Without a type, nothing says whether the bytes are a pointer at the time of a read.
        let is_stored = |write: &Write, offset| write.stored.iter().flat_map(|it| &it.1).any(|it| it.offset == offset);
        let clobbers =
            |write: &&Write| pointers.keys().any(|&at| overlaps(&write.extent, at, word) && !is_stored(write, at));
        if let Some(write) = accesses.writes.iter().find(clobbers) {
            return Err(refusal(write.op, "overwrites a pointer in a stack slot with what cannot be relocated"));
        }
    }
    Ok(Some(Treatment::Shadow { pointers, is_typed, word }))
}

/// Whether `op` keeps alive what it writes through `address`, if it writes at all.
fn is_passed_safely(_op: Op<'_>, _address: Value<'_>) -> bool {
    #[cfg(feature = "llvm")]
    return crate::passes::llvm::is_passed_safely(_op, _address);
    #[cfg(not(feature = "llvm"))]
    false
}
