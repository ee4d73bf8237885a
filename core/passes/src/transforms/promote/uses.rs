//! Finding all that is done with the address of a slot.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::traits::RecursiveEffects;
use isogloss_ir::{Op, OpId, Region, RegionId, Type, Value};
use rustc_hash::FxHashMap;

use crate::memory::{Access, Address, CarriesValuesOp, DebugUseOp, DerivedPointerOp, Environment, MemoryAccessOp};

/// What an op does to a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Load(Type),
    Store(Type),
    CopyIn,
    CopyOut,
    Fill,
}

impl Role {
    pub(super) fn value_type(self) -> Option<Type> {
        if let Self::Load(ty) | Self::Store(ty) = self { Some(ty) } else { None }
    }

    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Store(_) | Self::CopyIn | Self::Fill)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct SlotAccess {
    pub(super) op: OpId,
    pub(super) role: Role,
    /// Where in the slot it starts, if that is a constant.
    pub(super) offset: Option<i64>,
    /// The size of a copy or fill, if that is a constant.
    pub(super) length: Option<u64>,
}

#[derive(Debug, Default)]
pub(super) struct SlotUses {
    /// A copy within the slot is here twice.
    pub(super) accesses: Vec<SlotAccess>,
    /// The ops that derive pointers into it.
    pub(super) pointers: Vec<OpId>,
    /// The ops that mark its lifetime.
    pub(super) markers: Vec<OpId>,
    /// The debug records that place a variable in it.
    pub(super) declarations: Vec<OpId>,
    /// The operands of other debug records that point into it.
    pub(super) observers: Vec<(OpId, usize)>,
}

/// An op that keeps a slot in memory.
pub(super) struct Obstacle(pub(super) OpId);

pub(super) struct UseFinder<'e> {
    environment: &'e Environment,
    /// Whether each region can be put into SSA form.
    regions: FxHashMap<RegionId, bool>,
}

impl<'e> UseFinder<'e> {
    pub(super) fn new(environment: &'e Environment) -> Self {
        Self { environment, regions: FxHashMap::default() }
    }

    /// The uses of `slot`. Each takes one from `budget`.
    pub(super) fn find(&mut self, slot: Op<'_>, budget: &mut usize) -> Result<SlotUses, Obstacle> {
        let home = slot.parent_region().filter(|&home| self.can_rename(home)).ok_or(Obstacle(slot.id()))?;
        let mut uses = SlotUses::default();
        let mut pending = vec![(slot.result(0), Some(0))];
        while let Some((pointer, offset)) = pending.pop() {
            for used in pointer.uses() {
                *budget = budget.saturating_sub(1);
                let user = used.op();
                if let Some(derived) = user.cast::<DerivedPointerOp>().filter(|op| op.base_pointer() == pointer) {
                    let step = derived.constant_offset(self.environment);
                    pending
                        .push((user.result(0), offset.zip(step).and_then(|(offset, step)| step.checked_add(offset))));
                    uses.pointers.push(user.id());
                } else if let Some(record) = user.cast::<DebugUseOp>() {
                    if record.declared_address() == Some(slot.result(0)) && user.operands().len() == 1 {
                        uses.declarations.push(user.id());
                    } else {
                        uses.observers.push((user.id(), used.position()));
                    }
                } else if user.is_wide() {
                    // No access has so many operands, and to search them for each slot would take quadratic time.
                    return Err(Obstacle(user.id()));
                } else if user.operands().position(|operand| operand == pointer) == Some(used.position()) {
                    // An op that takes the pointer twice is looked at once, for both.
                    let known = uses.accesses.len();
                    self.add_access(user, pointer, offset, &mut uses).ok_or(Obstacle(user.id()))?;
                    let writes = uses.accesses[known..].iter().any(|access| access.role.writes());
                    self.check_nesting(user, home, writes).ok_or(Obstacle(user.id()))?;
                }
            }
        }
        Ok(uses)
    }

    fn add_access<'a>(&self, op: Op<'a>, pointer: Value<'a>, offset: Option<i64>, uses: &mut SlotUses) -> Option<()> {
        let mut add = |role, offset, length| uses.accesses.push(SlotAccess { op: op.id(), role, offset, length });
        let start = |address: Address<'_>| offset.filter(|_| address.indices.is_none())?.checked_add(address.offset);
        match op.cast::<MemoryAccessOp>()?.access(self.environment)? {
            Access::Load(address) if address.pointer == pointer => {
                add(Role::Load(op.result(0).ty()), start(address), None);
            }
            Access::Store(address, value) if address.pointer == pointer && value != pointer => {
                add(Role::Store(value.ty()), start(address), None);
            }
            Access::Copy { target, source, size } if target == pointer || source == pointer => {
                if target == pointer {
                    add(Role::CopyIn, offset, size);
                }
                if source == pointer {
                    add(Role::CopyOut, offset, size);
                }
            }
            Access::Fill { target, size, .. } if target == pointer => add(Role::Fill, offset, size),
            Access::Lifetime(marked) if marked == pointer => uses.markers.push(op.id()),
            _ => return None,
        }
        Some(())
    }

    /// Checks that a value can get from the region `home` to `op`, and back if that `writes`.
    fn check_nesting<'a>(&mut self, op: Op<'a>, home: Region<'a>, writes: bool) -> Option<()> {
        let mut region = op.parent_region()?;
        while region != home {
            let holder = region.parent();
            let can_carry = || holder.cast::<CarriesValuesOp>().is_some_and(|op| op.carrying().is_some());
            if !holder.has_trait::<RecursiveEffects>() || !self.can_rename(region) || (writes && !can_carry()) {
                return None;
            }
            region = holder.parent_region()?;
        }
        Some(())
    }

    /// Whether the ops of `region` run in order, and each of its edges can pass one more value.
    fn can_rename(&mut self, region: Region<'_>) -> bool {
        let can_pass = |op: Op<'_>| {
            let branch = op.cast::<BranchOp>();
            op.successors().enumerate().all(|(position, successor)| {
                // A block with one way in never needs an argument.
                let needs_none = successor.incoming().nth(1).is_none();
                !successor.is_entry() && (needs_none || branch.is_some_and(|op| op.forwarding(position).is_some()))
            })
        };
        let check = || !region.is_graph() && region.blocks().filter_map(|block| block.last_op()).all(can_pass);
        *self.regions.entry(region.id()).or_insert_with(check)
    }
}
