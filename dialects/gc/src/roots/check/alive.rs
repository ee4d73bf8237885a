//! Proving that an object survives one safepoint.
//!
//! It does if something outside the function keeps it alive, if a slot of a pushed frame leads to it on every path, or if that
//! is so for all the objects that it may be or was read from.

use isogloss_ir::{Definition, Op, Value};
use rustc_hash::FxHashSet;

use super::Checker;
use super::holders::{Cell, Earlier, Holder};
use super::paths::{Event, Failure, Outcome, find_failure};
use crate::attributes::Collector;
use crate::ops;
use crate::roots::Role;
use crate::roots::flow::{Pointer, passed_values};
use crate::types::Space;

/// The claim that `keeper` leads to the object of `object`. The keeper is `None` once nothing is known of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Claim<'a> {
    object: Holder<'a>,
    keeper: Option<Holder<'a>>,
}

/// How closely a keeper must be related to an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    /// It keeps the object alive.
    Keeps,
    /// It points to that very object.
    Is,
}

impl<'a> Checker<'a, '_> {
    /// The holders from which `pointer` may get its object, or from whose objects it is read. `None` if that is not known.
    fn sources(&self, pointer: Pointer<'a>, follows_fields: bool) -> Option<Vec<Holder<'a>>> {
        let Some(op) = pointer.value.defining_op() else {
            let is_reachable = |value: &Value<'_>| value.block().is_some_and(|it| self.dominators.contains(it.id()));
            let passed = passed_values(pointer.value)?.into_iter().filter(is_reachable);
            return Some(passed.map(|value| self.holders.of(Pointer { value, ..pointer })).collect());
        };
        match self.holders.definition(pointer, op) {
            Earlier::OneOf(sources) if sources.iter().all(|source| !matches!(source, Holder::Cell(_))) => Some(sources),
            Earlier::FieldOf(parent) if follows_fields => Some(vec![parent]),
            _ => None,
        }
    }

    /// Whether the collector can do nothing to the object of `holder`, whatever the function does.
    pub(super) fn is_safe_anywhere(&self, holder: Holder<'a>) -> bool {
        if let Some(&known) = self.safe_anywhere.borrow().get(&holder) {
            return known;
        }
        let is_marking = self.collector == Collector::Marking;
        let mut seen = FxHashSet::from_iter([holder]);
        let mut pending = vec![holder];
        let mut is_safe = true;
        while let Some(next) = pending.pop().filter(|_| is_safe) {
            match next {
                Holder::Permanent => {}
                Holder::Value(pointer) if is_marking && self.is_kept_from_outside(pointer) => {}
                Holder::Value(pointer) => match self.sources(pointer, is_marking) {
                    Some(sources) => pending.extend(sources.into_iter().filter(|&source| seen.insert(source))),
                    None => is_safe = false,
                },
                Holder::Cell(_) => is_safe = false,
            }
        }
        self.safe_anywhere.borrow_mut().insert(holder, is_safe);
        is_safe
    }

    fn is_kept_from_outside(&self, pointer: Pointer<'a>) -> bool {
        match pointer.value.definition() {
            Definition::Argument(block, _) => block.is_entry() && self.flow.space(pointer) != Space::CalleeRooted,
            Definition::Result(op, _) => match self.flow.role(op) {
                Role::Load { address, is_immutable } => self.flow.is_rooted_memory(address, is_immutable),
                role => role == Role::KeptByRuntime,
            },
            _ => false,
        }
    }

    pub(super) fn is_pushed(&self, cell: Cell<'a>, safepoint: Op<'a>) -> bool {
        self.pushed[&safepoint.id()].contains(&cell.memory.id())
    }

    /// Whether the object of `object` is alive during `safepoint` and after it.
    pub(super) fn survives(&self, object: Holder<'a>, safepoint: Op<'a>) -> bool {
        let mut seen = FxHashSet::from_iter([object]);
        let mut pending = vec![object];
        while let Some(object) = pending.pop() {
            if self.is_safe_anywhere(object) || self.is_rooted(object, safepoint) {
                continue;
            }
            let Holder::Value(pointer) = object else { return false };
            let Some(keepers) = self.keepers(pointer) else { return false };
            pending.extend(keepers.into_iter().filter(|&keeper| seen.insert(keeper)));
        }
        true
    }

    /// Values that dominate `pointer`, of which one leads to its object. A source that does not dominate it may have been
    /// defined again since, so that one is replaced by its own sources.
    fn keepers(&self, pointer: Pointer<'a>) -> Option<Vec<Holder<'a>>> {
        let mut pending = self.sources(pointer, true)?;
        let Definition::Argument(block, _) = pointer.value.definition() else { return Some(pending) };
        let mut keepers = Vec::new();
        let mut seen = FxHashSet::from_iter([Holder::Value(pointer)]);
        while let Some(source) = pending.pop() {
            let Holder::Value(value) = source else { continue };
            if !seen.insert(source) || self.is_safe_anywhere(source) {
                continue;
            }
            let home = value.value.block()?;
            if home != block && self.dominators.dominates(home.id(), block.id()) {
                keepers.push(source);
            } else {
                pending.extend(self.sources(value, true)?);
            }
        }
        Some(keepers)
    }

    /// The slots that could hold `object` at `safepoint`. The one that it is written to comes first, which saves time.
    pub(super) fn candidate_slots(&self, object: Holder<'a>, safepoint: Op<'a>) -> Vec<Cell<'a>> {
        // The safepoint itself may be a call that writes to a slot, and then collects.
        let is_left_alone =
            |cell| matches!(self.holders.before(Holder::Cell(cell), Event::Op(safepoint)), Earlier::Itself);
        let is_usable =
            |&cell: &Cell<'a>| self.is_pushed(cell, safepoint) && !self.holders.is_exposed(cell) && is_left_alone(cell);
        let own = self.slots_written_with.get(&object).into_iter().flatten();
        let mut seen = FxHashSet::default();
        own.chain(&self.holders.written).copied().filter(is_usable).filter(|&cell| seen.insert(cell)).collect()
    }

    fn is_rooted(&self, object: Holder<'a>, safepoint: Op<'a>) -> bool {
        let returns_twice = self.safepoints[&safepoint.id()].returns_twice;
        let keeps = |keeper| self.refute(object, keeper, Relation::Keeps, safepoint).is_none();
        let is_callee_rooted = |value: &Value<'_>| Space::of_any(value.ty()) == Some(Space::CalleeRooted);
        let mut passed = safepoint.operands().filter(is_callee_rooted).flat_map(|value| self.holders.all_of(value));
        (!returns_twice && passed.any(keeps))
            || self
                .candidate_slots(object, safepoint)
                .into_iter()
                .any(|cell| keeps(Holder::Cell(cell)) && !(returns_twice && self.is_overwritten_after(cell, safepoint)))
    }

    /// Whether `cell` may get another value after `call`, so that it would be wrong when that returns a second time. A write of
    /// the value that it has does not count, as in a loop around the call.
    pub(super) fn is_overwritten_after(&self, cell: Cell<'a>, call: Op<'a>) -> bool {
        let written_by = |op| match self.holders.before(Holder::Cell(cell), Event::Op(op)) {
            Earlier::OneOf(written) if !op.is::<ops::Frame>() => Some(written[0]),
            _ => None,
        };
        let mut held = Vec::new();
        find_failure(call, (), &self.dominators, |event, ()| match event {
            Event::Op(op) if written_by(op).inspect(|&value| held.push(value)).is_some() => Outcome::HOLDS,
            _ => Outcome::Unchanged,
        });
        ops_after(call, |_| false, |_| true).into_iter().filter_map(written_by).any(|value| !held.contains(&value))
    }

    /// Looks for a path to `start` on which `keeper` is not so related to `object`.
    pub(super) fn refute(
        &self,
        object: Holder<'a>,
        keeper: Holder<'a>,
        relation: Relation,
        start: Op<'a>,
    ) -> Option<Failure<'a, Claim<'a>>> {
        let is_settled = |claim: &Claim<'a>| {
            claim.keeper == Some(claim.object) || (relation == Relation::Keeps && self.is_safe_anywhere(claim.object))
        };
        let claim = Claim { object, keeper: Some(keeper) };
        if is_settled(&claim) {
            return None;
        }
        find_failure(start, claim, &self.dominators, |event, claim| {
            let object = self.holders.before(claim.object, event);
            let keeper = claim.keeper.map_or(Earlier::Itself, |keeper| self.holders.before(keeper, event));
            if matches!((&object, &keeper), (Earlier::Itself, Earlier::Itself)) {
                return if matches!(event, Event::Start) { Outcome::Fails } else { Outcome::Unchanged };
            }
            let mut claims = self.claims_of_like_choices(claim).unwrap_or_default();
            if claims.is_empty() {
                let objects = match object {
                    Earlier::Itself => vec![claim.object],
                    Earlier::OneOf(objects) => objects,
                    Earlier::FieldOf(parent) if relation == Relation::Keeps => vec![parent],
                    _ => return Outcome::Fails,
                };
                let keepers = match keeper {
                    Earlier::Itself => vec![claim.keeper],
                    Earlier::OneOf(keepers) => keepers.into_iter().map(Some).collect(),
                    _ => vec![None],
                };
                for object in objects {
                    claims.extend(keepers.iter().map(|&keeper| Claim { object, keeper }));
                }
            }
            claims.retain(|claim| !is_settled(claim));
            Outcome::Becomes(claims)
        })
    }

    /// If object and keeper are chosen by the same condition, the claims for each way that it can go.
    fn claims_of_like_choices(&self, claim: Claim<'a>) -> Option<Vec<Claim<'a>>> {
        let (Holder::Value(object), Some(Holder::Value(keeper))) = (claim.object, claim.keeper) else { return None };
        let (first, second) = (object.value.defining_op()?, keeper.value.defining_op()?);
        let is_alike = match (self.flow.role(first), self.flow.role(second)) {
            (Role::Select, Role::Select) => self.condition(object, first) == self.condition(keeper, second),
            (Role::PickLanes, Role::PickLanes) => {
                let agree = |(a, b): (Value<'_>, Value<'_>)| {
                    let count = self.flow.shapes.count(a.ty());
                    a.id() == b.id() || (count > 0 && count == self.flow.shapes.count(b.ty()))
                };
                first.name() == second.name()
                    && object.leaf == keeper.leaf
                    && first.operands().zip(second.operands()).all(agree)
            }
            _ => false,
        };
        let objects = self.sources(object, false).filter(|_| is_alike)?;
        let pairs = objects.into_iter().zip(self.sources(keeper, false)?);
        Some(pairs.map(|(object, keeper)| Claim { object, keeper: Some(keeper) }).collect())
    }

    /// What decides the select `op` for `pointer`: a value, and the lane of it if it is a vector.
    fn condition(&self, pointer: Pointer<'a>, op: Op<'a>) -> (Value<'a>, Option<u64>) {
        let condition = op.operand(0);
        if condition.ty().is_shaped() {
            return (condition, Some(pointer.leaf as u64));
        }
        match condition.defining_op().map(|op| (op, self.flow.role(op))) {
            Some((extract, Role::Extract(path))) if path.len() == 1 => (extract.operand(0), Some(path[0])),
            _ => (condition, None),
        }
    }
}

/// The ops that can run after `start`, on paths that pass no op for which `ends` holds and only blocks that `may_enter` allows.
pub(super) fn ops_after<'a>(
    start: Op<'a>,
    ends: impl Fn(Op<'a>) -> bool,
    may_enter: impl Fn(isogloss_ir::Block<'a>) -> bool,
) -> Vec<Op<'a>> {
    let mut ops = Vec::new();
    let mut seen = FxHashSet::default();
    let mut pending = vec![start];
    while let Some(op) = pending.pop() {
        let blocks = op.successors().filter(|&block| may_enter(block) && seen.insert(block.id()));
        for next in blocks.filter_map(|block| block.first_op()).chain(op.next()).filter(|&next| !ends(next)) {
            ops.push(next);
            pending.push(next);
        }
    }
    ops
}
