//! What the passes ask of single ops and values.

use isogloss_ir::interfaces::{CallOp, CallableOp, EffectKind, MemoryEffectsOp};
use isogloss_ir::traits::{NoEffects, Pure, RecursiveEffects};
use isogloss_ir::{Op, Value};

use crate::interfaces::{CountInfluenceOp, Influence, Origin, PointerUseOp, Role};
use crate::ops::{Family, IsUnique, Release, Retain};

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
        let new = |is_retain, family, count, is_nonatomic| Self { op, is_retain, family, count, is_nonatomic };
        let retain = op.cast::<Retain>().map(|op| new(true, op.family(), op.count(), op.is_nonatomic()));
        retain.or_else(|| op.cast::<Release>().map(|op| new(false, op.family(), op.count(), op.is_nonatomic())))
    }

    pub(super) fn root(self) -> Value<'a> {
        root(self.op.operand(0))
    }
}

pub(super) fn origin(value: Value<'_>) -> Origin<'_> {
    let op = value.defined_by::<PointerUseOp>().filter(|op| op.results().len() == 1);
    op.map_or(Origin::Unknown, |op| op.origin())
}

/// The value that stands for all that are known to be the same pointer as `value`.
pub(super) fn root(value: Value<'_>) -> Value<'_> {
    let source = |&value: &_| if let Origin::Same(source) = origin(value) { Some(source) } else { None };
    std::iter::successors(Some(value), source).take(CAST_LIMIT).last().unwrap_or(value)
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

pub(super) fn stated_influence(op: Op<'_>) -> Option<Influence> {
    op.cast::<CountInfluenceOp>()?.influence()
}

/// That of `op` without the ops in its regions, and without a look at what it calls.
pub(super) fn own_influence(op: Op<'_>) -> Influence {
    if op.is::<IsUnique>() {
        return Influence::Tests;
    }
    // To define a function does not run it.
    if op.has_trait::<Pure>() || op.has_trait::<NoEffects>() || op.is::<CallableOp>() {
        return Influence::None;
    }
    stated_influence(op).unwrap_or_else(|| match op.cast::<MemoryEffectsOp>().filter(|_| !op.is::<CallOp>()) {
        Some(listed) => {
            let mut influence = Influence::None;
            listed.visit_effects(&mut |effect| match (effect.kind(), effect.target()) {
                // An op that may read anywhere, as an atomic one does, can also wait for another thread to release.
                (EffectKind::Free, _) | (EffectKind::Read, None) => influence = Influence::Releases,
                _ => {}
            });
            influence
        }
        None if op.has_trait::<RecursiveEffects>() => Influence::None,
        None => Influence::Releases,
    })
}
