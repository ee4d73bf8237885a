//! Frames of roots, and the ops by which pointers are computed again after their objects have moved.

use isogloss_ir::constraints::I64;
use isogloss_ir::interfaces::{Effect, EffectKind, MemoryEffects};
use isogloss_ir::traits::Pure;
use isogloss_ir::{Op, Value, Verdict, ensure, op};

use super::visit_any_access;
use crate::types::{Pointer, PointerType, Raw, Rootable, Space, Special};

/// The most slots that a frame has. Its header holds four times their number, which Julia passes as an `i32`.
pub(crate) const MOST_SLOTS: i64 = 1 << 28;

/// Makes a frame with `slots` slots, which all hold null. The collector sees it while it is pushed.
#[op("gc.frame", interfaces(MemoryEffects), syntax = "$slots attr-dict", verify = verify_frame)]
pub struct Frame {
    slots: Property<i64>,
    #[infer(Space::Untracked.pointer())]
    result: Output<PointerType>,
}

fn verify_frame(frame: Frame<'_>) -> Verdict {
    ensure!(frame, (0..=MOST_SLOTS).contains(&frame.slots()), "needs from 0 to {MOST_SLOTS} slots");
    Ok(())
}

impl<'a> MemoryEffects<'a> for Frame<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Allocate, self.result()));
    }
}

/// Checks that `frame` comes straight from a `gc.frame`, which has the `count` slots from `first` on.
fn check_slots(op: Op<'_>, frame: Value<'_>, first: i64, count: i64) -> Verdict {
    let slots = frame.defining_op().and_then(Op::cast_checked::<Frame>).map(|frame| frame.slots());
    ensure!(op, slots.is_some(), "needs the result of a 'gc.frame'");
    let slots = slots.unwrap_or(0);
    let fits = first >= 0 && count >= 0 && first.saturating_add(count) <= slots;
    ensure!(op, fits, "goes outside its frame, which has {}", isogloss_ir::counted(slots as usize, "slot"));
    Ok(())
}

/// Puts a frame at the head of the collector's list.
#[op(
    "gc.frame_push",
    interfaces(MemoryEffects),
    syntax = "$frame attr-dict",
    verify = |op: FramePush<'_>| check_slots(*op, op.frame(), 0, 0)
)]
pub struct FramePush {
    #[infer(Space::Untracked.pointer())]
    frame: Operand<PointerType>,
}

/// Takes the newest frame off the collector's list. A function must do so before it returns.
#[op(
    "gc.frame_pop",
    interfaces(MemoryEffects),
    syntax = "$frame attr-dict",
    verify = |op: FramePop<'_>| check_slots(*op, op.frame(), 0, 0)
)]
pub struct FramePop {
    #[infer(Space::Untracked.pointer())]
    frame: Operand<PointerType>,
}

// The head of the list is a variable that the runtime's code in this module may name.
impl<'a> MemoryEffects<'a> for FramePush<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit_any_access(visit);
    }
}

impl<'a> MemoryEffects<'a> for FramePop<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit_any_access(visit);
    }
}

/// Writes a pointer to a slot, which then keeps its object alive.
#[op(
    "gc.root",
    interfaces(MemoryEffects),
    syntax = "$value `,` $frame `[` $slot `]` attr-dict `:` type($value)",
    verify = |op: Root<'_>| check_slots(*op, op.frame(), op.slot(), 1)
)]
pub struct Root {
    value: Operand<Rootable>,
    #[infer(Space::Untracked.pointer())]
    frame: Operand<PointerType>,
    slot: Property<i64>,
}

impl<'a> MemoryEffects<'a> for Root<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Write, self.frame()));
    }
}

/// Reads a slot, which the collector has updated if the object moved.
#[op(
    "gc.reload",
    interfaces(MemoryEffects),
    syntax = "$frame `[` $slot `]` (`for` $original^ `:` type($original))? attr-dict `->` type($result)",
    verify = |op: Reload<'_>| check_slots(*op, op.frame(), op.slot(), 1)
)]
pub struct Reload {
    #[infer(Space::Untracked.pointer())]
    frame: Operand<PointerType>,
    slot: Property<i64>,
    /// The pointer that the result takes the place of. Only the checker looks at it, to prove that the slot holds that object.
    original: Option<Operand<Rootable>>,
    result: Output<Rootable>,
}

impl<'a> MemoryEffects<'a> for Reload<'a> {
    fn visit_effects(&self, visit: &mut dyn FnMut(Effect<'a>)) {
        visit(Effect::on(EffectKind::Read, self.frame()));
    }
}

/// The address of `count` slots in a row, which serve as a stack slot that the collector sees.
#[op(
    "gc.slot",
    traits(Pure),
    syntax = "$frame `[` $slot `]` (`count` $count^)? attr-dict `->` type($result)",
    verify = |op: Slot<'_>| check_slots(*op, op.frame(), op.slot(), op.count())
)]
pub struct Slot {
    #[infer(Space::Untracked.pointer())]
    frame: Operand<PointerType>,
    slot: Property<i64>,
    #[default(1)]
    count: Property<i64>,
    result: Output<Raw>,
}

/// How many bytes `pointer` lies after the start of its object `base`.
///
/// The two may be stale, if they are so since the same safepoint: an object moves as a whole.
#[op("gc.distance", traits(Pure), syntax = "$pointer `from` $base attr-dict `:` type($pointer) `,` type($base)")]
pub struct Distance {
    pointer: Operand<Pointer>,
    base: Operand<Rootable>,
    result: Output<I64>,
}

/// The pointer that lies `distance` bytes after the start of the object `base`, or at that start, in any special space.
#[op("gc.derive", traits(Pure), syntax = "$base (`[` $distance^ `]`)? attr-dict `:` type($base) `to` type($result)")]
pub struct Derive {
    base: Operand<Rootable>,
    distance: Option<Operand<I64>>,
    result: Output<Special>,
}
