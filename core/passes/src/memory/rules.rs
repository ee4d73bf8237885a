//! How a dialect builds the ops that take the place of its stack slots.

use std::fmt;
use std::ops::Range;

use isogloss_ir::{Builder, Op, OpId, Type, ValueId};

use super::Environment;

/// Lets `mem2reg` and `sroa` promote the [`StackSlot`](super::StackSlot)s of a dialect, which offers it by
/// [`Registry::provide`](isogloss_ir::Registry::provide).
#[derive(Clone, Copy)]
pub struct Slots(&'static dyn SlotRules);

impl Slots {
    /// The service that follows `rules`.
    pub const fn new(rules: &'static dyn SlotRules) -> Self {
        Self(rules)
    }

    pub(crate) fn of(slot: Op<'_>) -> Option<&'static dyn SlotRules> {
        Some(slot.context().dialect(slot.name().dialect())?.service::<Self>()?.0)
    }
}

impl fmt::Debug for Slots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Slots").finish_non_exhaustive()
    }
}

/// What promotion needs from the dialect of a slot.
pub trait SlotRules: Send + Sync {
    /// Builds what a load of type `ty` gives before any store. A debug record that names the address of a promoted
    /// slot gets such a value too.
    fn initial_value(&self, b: &mut Builder<'_>, ty: Type) -> ValueId;

    /// Tells a debugger that from here on `value` is the variable which `declaration`, a
    /// [`DebugUse`](super::DebugUse), placed in the slot; or that it is the bytes `part` of that variable.
    fn describe(&self, _b: &mut Builder<'_>, _declaration: OpId, _value: ValueId, _part: Option<Range<u64>>) {}

    /// How to take values apart into bytes, if the dialect can.
    fn bytes(&self) -> Option<&dyn ByteRules> {
        None
    }
}

/// How the values of a type relate to their bytes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Representation {
    /// A value is its bytes, and can be [reinterpreted](ByteRules::reinterpret) as an integer of that size and back.
    Bits,
    /// A load and a store copy all its bytes, but it cannot be taken apart, as a pointer into a collected heap cannot.
    Whole,
    /// It is made of [members](ByteRules::member).
    Aggregate,
    /// None of these.
    Unknown,
}

/// A member of an aggregate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    /// Its position among the members.
    pub position: u64,
    /// Where it starts in the aggregate.
    pub offset: u64,
    /// Its type.
    pub ty: Type,
}

/// What `sroa` needs in order to treat a slot as bytes. The slots of such a dialect must start out undefined.
///
/// "Integer" means a builtin signless one, and a shift counts bits from the least significant.
pub trait ByteRules {
    /// How values of type `ty` relate to their bytes.
    fn representation(&self, ty: Type, environment: &Environment) -> Representation;

    /// The member of `aggregate` at `position`; `None` past the last.
    fn member(&self, aggregate: Type, position: u64, environment: &Environment) -> Option<Member>;

    /// The last member of `aggregate` that starts at or before `offset`.
    fn member_at(&self, aggregate: Type, offset: u64, environment: &Environment) -> Option<Member>;

    /// Builds the member of the value `aggregate` at `position`.
    fn extract_member(&self, b: &mut Builder<'_>, aggregate: ValueId, position: u64) -> ValueId;

    /// Builds the aggregate of type `ty` that has these members.
    fn compose(&self, b: &mut Builder<'_>, ty: Type, members: &[ValueId]) -> ValueId;

    /// Builds the value of type `ty` that has the bytes of `value`. Both types are of [`Representation::Bits`], and
    /// have one size.
    fn reinterpret(&self, b: &mut Builder<'_>, value: ValueId, ty: Type, environment: &Environment) -> ValueId;

    /// Builds the integer of `width` bits that the wider integer `whole` has at `shift`.
    fn extract_bits(&self, b: &mut Builder<'_>, whole: ValueId, shift: u32, width: u32) -> ValueId;

    /// Builds the integer `whole` with its bits at `shift` replaced by the narrower integer `part`. That one of the two
    /// is undefined must not spoil the bits of the other.
    fn replace_bits(&self, b: &mut Builder<'_>, whole: ValueId, shift: u32, part: ValueId) -> ValueId;

    /// Builds the integer that has the bits of all `parts`, of which the first is the least significant.
    fn concatenate(&self, b: &mut Builder<'_>, parts: &[ValueId]) -> ValueId;

    /// Builds the integer of `size` bytes that are each `byte`.
    fn repeat_byte(&self, b: &mut Builder<'_>, byte: ValueId, size: u64) -> ValueId;

    /// Builds a load of a `ty` from `offset` bytes into what `access` reads, which is a load or a copy.
    fn load_part(&self, b: &mut Builder<'_>, access: OpId, offset: u64, ty: Type) -> ValueId;

    /// Builds a store of `value` at `offset` bytes into what `access` writes, which is a store, a copy or a fill.
    fn store_part(&self, b: &mut Builder<'_>, access: OpId, offset: u64, value: ValueId);

    /// Builds a copy or fill that does what `access` does to its bytes `part`.
    fn narrow(&self, b: &mut Builder<'_>, access: OpId, part: Range<u64>);
}
