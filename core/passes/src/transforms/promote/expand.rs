//! Replacing the accesses of many values at once by loads and stores of each.

use std::ops::Range;

use isogloss_ir::{Builder, EditError, Ir, Op, OpId, Type, ValueId};

use super::segments::{Layout, Segment, integer_of, intersection, length, overlapping};
use super::uses::{Role, SlotAccess, SlotUses};
use crate::memory::{
    Access, ByteRules, DerivedPointerOp, Environment, Member, MemoryAccessOp, Representation, StackSlotOp,
};
use crate::rewrite::with_origin_of;

/// The most scalars and aggregates that an aggregate may hold if its loads and stores are to be split.
const MOST_MEMBERS: usize = 128;

/// Splits the loads and stores of aggregates among `uses`, and returns whether there were any.
pub(super) fn aggregates(
    ir: &mut Ir,
    uses: &SlotUses,
    layout: &Layout<'_>,
    environment: &Environment,
) -> Result<bool, EditError> {
    let Some(bytes) = layout.bytes else { return Ok(false) };
    if uses.accesses.iter().any(|access| access.offset.is_none()) {
        return Ok(false);
    }
    let splitter = Splitter { bytes, environment };
    let mut has_changed = false;
    for access in &uses.accesses {
        let Some(ty) = access.role.value_type().filter(|&ty| splitter.is_small_aggregate(ty)) else { continue };
        let stored = match access_of(ir.op(access.op), environment) {
            Some(Access::Store(_, value)) => Some(value.id()),
            _ => None,
        };
        let b = &mut ir.builder_before(access.op);
        if let Some(value) = stored {
            splitter.store(b, access.op, 0, value);
            b.erase_op(access.op)?;
        } else {
            let value = splitter.load(b, access.op, 0, ty);
            b.replace_op(access.op, &[value])?;
        }
        has_changed = true;
    }
    Ok(has_changed)
}

fn access_of<'a>(op: Op<'a>, environment: &Environment) -> Option<Access<'a>> {
    op.cast::<MemoryAccessOp>()?.access(environment)
}

struct Splitter<'s> {
    bytes: &'s dyn ByteRules,
    environment: &'s Environment,
}

impl Splitter<'_> {
    fn is_aggregate(&self, ty: Type) -> bool {
        self.bytes.representation(ty, self.environment) == Representation::Aggregate
    }

    fn members(&self, aggregate: Type) -> impl Iterator<Item = Member> {
        (0..).map_while(move |position| self.bytes.member(aggregate, position, self.environment))
    }

    /// The limit also bounds how deep `load` and `store` recurse.
    fn is_small_aggregate(&self, ty: Type) -> bool {
        if !self.is_aggregate(ty) {
            return false;
        }
        let mut types = vec![ty];
        for position in 0..=MOST_MEMBERS {
            let Some(&next) = types.get(position) else { return true };
            if self.is_aggregate(next) {
                types.extend(self.members(next).take(MOST_MEMBERS).map(|member| member.ty));
            }
        }
        false
    }

    fn load(&self, b: &mut Builder<'_>, access: OpId, offset: u64, ty: Type) -> ValueId {
        if !self.is_aggregate(ty) {
            return self.bytes.load_part(b, access, offset, ty);
        }
        let members = self.members(ty).map(|member| self.load(b, access, offset + member.offset, member.ty));
        let members: Vec<ValueId> = members.collect();
        self.bytes.compose(b, ty, &members)
    }

    fn store(&self, b: &mut Builder<'_>, access: OpId, offset: u64, value: ValueId) {
        let ty = b.value(value).ty();
        if !self.is_aggregate(ty) {
            return self.bytes.store_part(b, access, offset, value);
        }
        for member in self.members(ty) {
            let part = self.bytes.extract_member(b, value, member.position);
            self.store(b, access, offset + member.offset, part);
        }
    }
}

#[derive(Default)]
pub(super) struct Expansion {
    pub(super) has_changed: bool,
    /// The slots at the other end of the copies that changed.
    pub(super) other_slots: Vec<OpId>,
}

/// Replaces each copy and fill among `uses` by loads and stores of the `segments` that are values, and by shorter
/// copies or fills of those that stay in memory.
pub(super) fn transfers(
    ir: &mut Ir,
    uses: &SlotUses,
    segments: &[Segment],
    bytes: &dyn ByteRules,
    environment: &Environment,
) -> Result<Expansion, EditError> {
    let mut expansion = Expansion::default();
    for access in uses.accesses.iter().filter(|access| access.role.value_type().is_none()) {
        // A copy within the slot is listed twice.
        let Some(op) = ir.try_op(access.op) else { continue };
        let parts = parts_of(access, segments);
        let in_memory: u64 = parts.iter().filter(|part| !part.is_value()).map(|part| length(&part.range)).sum();
        if in_memory > 0 && Some(in_memory) == access.length {
            continue;
        }
        let other = other_slot(op, access.role, environment);
        expansion.other_slots.extend(other);
        expansion.has_changed = true;
        let byte = match access_of(op, environment) {
            Some(Access::Fill { byte, .. }) => Some(byte.id()),
            _ => None,
        };
        with_origin_of(ir, access.op, |ir| {
            replace(&mut ir.builder_before(access.op), access.op, &parts, byte, bytes, environment)
        });
        ir.erase_op(access.op)?;
    }
    Ok(expansion)
}

/// What `access` covers of each segment, counted from its own start. Neighbours that stay in memory are joined.
fn parts_of(access: &SlotAccess, segments: &[Segment]) -> Vec<Segment> {
    let start = access.offset.unwrap_or(0).unsigned_abs();
    let range = start..start + access.length.unwrap_or(0);
    let mut parts: Vec<Segment> = Vec::new();
    for segment in &segments[overlapping(segments, &range)] {
        let common = intersection(&segment.range, &range);
        let ty = segment.ty.map(|ty| if common == segment.range { ty } else { integer_of(&common) });
        let part: Range<u64> = common.start - start..common.end - start;
        match parts.last_mut() {
            Some(last) if ty.is_none() && last.ty.is_none() && last.range.end == part.start => {
                last.range.end = part.end
            }
            _ => parts.push(Segment { range: part, ty }),
        }
    }
    parts
}

/// Builds what does the work of the copy `op`, or with a `byte` that of the fill.
fn replace(
    b: &mut Builder<'_>,
    op: OpId,
    parts: &[Segment],
    byte: Option<ValueId>,
    bytes: &dyn ByteRules,
    environment: &Environment,
) {
    // All is read before anything is written, since source and target may overlap.
    let mut values = Vec::new();
    for part in parts {
        let Some(ty) = part.ty else { continue };
        let value = match byte {
            Some(byte) => {
                let repeated = bytes.repeat_byte(b, byte, length(&part.range));
                bytes.reinterpret(b, repeated, ty, environment)
            }
            None => bytes.load_part(b, op, part.range.start, ty),
        };
        values.push((part.range.start, value));
    }
    for part in parts.iter().filter(|part| !part.is_value()) {
        bytes.narrow(b, op, part.range.clone());
    }
    for (offset, value) in values {
        bytes.store_part(b, op, offset, value);
    }
}

/// The slot at the other end of `op`, if that is a copy which has `role` for this one.
pub(super) fn other_slot(op: Op<'_>, role: Role, environment: &Environment) -> Option<OpId> {
    let Access::Copy { target, source, .. } = access_of(op, environment)? else { return None };
    let mut pointer = if role == Role::CopyIn { source } else { target };
    while let Some(derived) = pointer.defined_by::<DerivedPointerOp>() {
        pointer = derived.base_pointer();
    }
    pointer.defined_by::<StackSlotOp>().map(|slot| slot.id())
}
