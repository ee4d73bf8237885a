//! The questions that the passes ask about single ops and values.
//!
//! Each asks one of the [`interfaces`](crate::interfaces), and gives a safe answer for an op that lacks it.

use isogloss_ir::interfaces::{CallOp, CallableOp, ConditionalBranchOp, EffectKind, MemoryEffectsOp};
use isogloss_ir::traits::{NoEffects, Pure, RecursiveEffects};
use isogloss_ir::{Op, Value};

use crate::attributes::Family;
use crate::interfaces::{Access, CountInfluenceOp, Influence, NullTestOp, Origin, PointerUseOp, Role, WordAccessOp};
use crate::ops::{IsUnique, Release, Retain};

/// How many casts in a row are looked through. In a block that cannot be reached they may form a cycle.
const CAST_LIMIT: usize = 32;

/// A retain or a release.
#[derive(Clone, Copy)]
pub(super) struct Counting<'a> {
    pub(super) op: Op<'a>,
    pub(super) is_retain: bool,
    pub(super) family: Family,
    pub(super) count: i32,
    pub(super) is_nonatomic: bool,
}

impl<'a> Counting<'a> {
    pub(super) fn of(op: Op<'a>) -> Option<Self> {
        if let Some(retain) = op.cast::<Retain>() {
            let (family, count, is_nonatomic) = (retain.family(), retain.count(), retain.is_nonatomic());
            return Some(Self { op, is_retain: true, family, count, is_nonatomic });
        }
        let release = op.cast::<Release>()?;
        let (family, count, is_nonatomic) = (release.family(), release.count(), release.is_nonatomic());
        Some(Self { op, is_retain: false, family, count, is_nonatomic })
    }

    /// The [`root`] of the object that is counted.
    pub(super) fn root(self) -> Value<'a> {
        root(self.op.operand(0))
    }
}

pub(super) fn origin(value: Value<'_>) -> Origin<'_> {
    let op = value.defined_by::<PointerUseOp>().filter(|op| op.results().len() == 1);
    op.map_or(Origin::Unknown, |op| op.origin())
}

/// The pointer from which `value` is computed, and a lower bound on the offset in bytes. The offset is `None` if the
/// two are the same pointer.
pub(super) fn base(value: Value<'_>) -> Option<(Value<'_>, Option<u64>)> {
    match origin(value) {
        Origin::Same(base) => Some((base, None)),
        Origin::At(base, bytes) | Origin::Inside(base, bytes) => Some((base, Some(bytes))),
        Origin::Unknown | Origin::Null => None,
    }
}

/// `value`, and then the values that it was cast from.
pub(super) fn aliases(value: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    let source = |&value: &_| if let Origin::Same(source) = origin(value) { Some(source) } else { None };
    std::iter::successors(Some(value), source).take(CAST_LIMIT)
}

/// `value` without any casts. Values with the same root are the same pointer.
pub(super) fn root(value: Value<'_>) -> Value<'_> {
    aliases(value).last().unwrap_or(value)
}

/// Whether the op that defines `value` declares that it allocates the memory at `value`.
pub(super) fn is_allocation(value: Value<'_>) -> bool {
    let mut is_found = false;
    if let Some(op) = value.defined_by::<MemoryEffectsOp>() {
        op.visit_effects(&mut |effect| {
            is_found |= effect.kind() == EffectKind::Allocate && effect.target() == Some(value)
        });
    }
    is_found
}

/// The pointer that `branch` compares with null, and the position of the successor that only null leads to.
pub(super) fn null_edge(branch: Op<'_>) -> Option<(Value<'_>, usize)> {
    let branch = branch.cast::<ConditionalBranchOp>()?;
    let (pointer, when_null) = branch.selector().defined_by::<NullTestOp>()?.tested()?;
    let if_null = branch.successor_for(&when_null.into())?;
    let otherwise = branch.successor_for(&(!when_null).into())?;
    (if_null != otherwise).then_some((pointer, if_null))
}

pub(super) fn is_null(value: Value<'_>) -> bool {
    origin(root(value)) == Origin::Null
}

pub(super) fn role(op: Op<'_>, operand: usize) -> Role {
    op.cast::<PointerUseOp>().map_or(Role::Escapes, |op| op.role(operand))
}

pub(super) fn has_no_effect(op: Op<'_>) -> bool {
    (op.has_trait::<Pure>() || op.has_trait::<NoEffects>()) && !op.has_regions()
}

/// Whether `op` neither releases an object nor reads a count, and is sure to go on to the next op. That rules out a
/// call or an assertion: it may end the program, so a later use of an object does not prove that it was alive before.
pub(super) fn is_transparent(op: Op<'_>) -> bool {
    if has_no_effect(op) || matches!(op.cast::<WordAccessOp>().and_then(|op| op.access()), Some(Access::None)) {
        return true;
    }
    let has_local_effects = || op.effects().is_some_and(|all| all.iter().all(|effect| effect.target().is_some()));
    !op.has_regions() && !op.is::<CallOp>() && has_local_effects() && own_influence(op) == Influence::None
}

/// The influence of `op`, if that is settled without a look at its effects or its body.
pub(super) fn stated_influence(op: Op<'_>) -> Option<Influence> {
    let stated = op.cast::<CountInfluenceOp>().and_then(|op| op.influence());
    // The body that the linker picks may do anything.
    stated.or_else(|| (op.is::<CallableOp>() && op.is_interposable()).then_some(Influence::Releases))
}

/// The influence of `op` itself. The ops in its regions do not count, and neither does the body of a function it calls.
pub(super) fn own_influence(op: Op<'_>) -> Influence {
    if op.is::<IsUnique>() {
        return Influence::Tests;
    }
    // To define a function does not run it.
    if op.has_trait::<Pure>() || op.has_trait::<NoEffects>() || op.is::<CallableOp>() {
        return Influence::None;
    }
    if let Some(stated) = stated_influence(op) {
        return stated;
    }
    match op.cast::<MemoryEffectsOp>() {
        Some(declared) if !op.is::<CallOp>() => influence_of_effects(declared),
        _ if op.has_trait::<RecursiveEffects>() => Influence::None,
        _ => Influence::Releases,
    }
}

fn influence_of_effects(op: MemoryEffectsOp<'_>) -> Influence {
    let mut influence = Influence::None;
    op.visit_effects(&mut |effect| {
        // An op that may read anywhere, as an atomic one does, can also wait for another thread to release.
        let reads_anywhere = effect.kind() == EffectKind::Read && effect.target().is_none();
        if reads_anywhere || effect.kind() == EffectKind::Free {
            influence = Influence::Releases;
        }
    });
    influence
}
