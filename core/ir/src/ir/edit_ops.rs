//! Changing and moving ops, and replacing uses.
//!
//! Each edit first checks its arguments, then changes the store, and records the effects in the journal. A stale id
//! panics. A request that would break the structure of the IR, such as moving an op into itself, is an [`EditError`]
//! and changes nothing.

use super::id::Stamp;
use super::op::NARROW_OPERANDS;
use super::store::{NONE, Owner, Span, optional};
use super::{stale, store_for_edit};
use crate::ir::traits::IsolatedFromAbove;
use crate::ir::{
    BlockId, BlockPoint, Change, Definition, EditError, InsertPoint, Ir, OpId, OpState, Region, Use, ValueId,
};
use crate::support::Identifier;
use crate::values::{Attribute, Dictionary, Location, Type};

impl Ir {
    /// Panics unless all of `values` and `blocks` are in the store `stamp` and are not erased.
    #[track_caller]
    pub(super) fn check_uses(&self, stamp: Stamp, values: &[ValueId], blocks: &[BlockId]) {
        let Some(store) = self.stores.get(&stamp) else { stale("a value or block") };
        if let Some(&value) = values.iter().find(|value| value.stamp != stamp || !store.has_value(value.index)) {
            panic!("{:?} is in another isolated body than the op that would use it", self.value(value));
        }
        if let Some(&block) = blocks.iter().find(|block| block.stamp != stamp || !store.has_block(block.index)) {
            panic!("{:?} is in another isolated body than the op that would use it", self.block(block));
        }
    }

    /// Makes the operand of `op` at `position` use `value`. Panics if `value` is in another isolated body.
    #[track_caller]
    pub fn set_operand(&mut self, op: OpId, position: usize, value: ValueId) {
        self.check_uses(op.stamp, &[value], &[]);
        let store = self.store_of(op);
        let slot = store.op(op.index).operands.at(position, "operand");
        let old = store.operands.retarget(&mut store.values, slot, value.index);
        self.journal.note(Change::UseDropped(ValueId { stamp: op.stamp, index: old }));
        self.journal.note(Change::Modified(op));
        if self.op(op).is_wide() {
            self.journal.note(Change::OperandSet(op, position));
        }
    }

    /// Replaces all operands of `op`. Properties that count operands are left as they are; see
    /// [`set_operand_group`](Self::set_operand_group).
    #[track_caller]
    pub fn set_operands(&mut self, op: OpId, values: &[ValueId]) {
        self.check_uses(op.stamp, values, &[]);
        let old = self.op(op).data().operands;
        self.drop_operands(op);
        let store = self.store_of(op);
        let targets = values.iter().map(|value| value.index);
        store.ops[op.index as usize].operands = if values.len() <= old.len as usize {
            // The old slots are enough. Otherwise they are abandoned, because the slots of an op must be consecutive.
            for (slot, target) in old.range().zip(targets) {
                store.operands.link(&mut store.values, slot, target);
            }
            Span { start: old.start, len: values.len() as u32 }
        } else {
            store.operands.append(&mut store.values, op.index, targets)
        };
        self.journal.note(Change::Modified(op));
    }

    /// Leaves `op` with no operands, and takes it out of their use lists.
    pub(super) fn drop_operands(&mut self, op: OpId) {
        let store = store_for_edit(&mut self.stores, op.stamp).expect("the store of a live op");
        for slot in std::mem::take(&mut store.ops[op.index as usize].operands).range() {
            let old = store.operands.unlink(&mut store.values, slot);
            self.journal.note(Change::UseDropped(store.value_id(old)));
        }
    }

    /// Makes the successor of `op` at `position` lead to `block`. Panics if `block` is in another isolated body.
    #[track_caller]
    pub fn set_successor(&mut self, op: OpId, position: usize, block: BlockId) {
        self.check_uses(op.stamp, &[], &[block]);
        let store = self.store_of(op);
        let slot = store.extra(op.index).successors.at(position, "successor");
        let old = store.successors.retarget(&mut store.blocks, slot, block.index);
        self.journal.note(Change::BlockModified(BlockId { stamp: op.stamp, index: old }));
        self.journal.note(Change::Modified(op));
    }

    /// Replaces all successors of `op`.
    #[track_caller]
    pub fn set_successors(&mut self, op: OpId, blocks: &[BlockId]) {
        self.check_uses(op.stamp, &[], blocks);
        self.store_of(op); // Panics if `op` is stale.
        self.drop_successors(op);
        if !blocks.is_empty() {
            let store = self.store_of(op);
            let slots = store.successors.append(&mut store.blocks, op.index, blocks.iter().map(|block| block.index));
            store.extra_mut(op.index).successors = slots;
        }
        self.journal.note(Change::Modified(op));
    }

    /// Leaves `op` with no successors, and takes it out of their use lists.
    pub(super) fn drop_successors(&mut self, op: OpId) {
        let store = store_for_edit(&mut self.stores, op.stamp).expect("the store of a live op");
        if store.extra(op.index).successors.len > 0 {
            for slot in std::mem::take(&mut store.extra_mut(op.index).successors).range() {
                let old = store.successors.unlink(&mut store.blocks, slot);
                self.journal.note(Change::BlockModified(store.block_id(old)));
            }
        }
    }

    /// Sets or clears the property of `op` at `slot`. See
    /// [`OpState::set_property_at`](crate::OpState::set_property_at).
    #[track_caller]
    pub fn set_property_at(&mut self, op: OpId, slot: usize, value: Option<Attribute>) {
        let value = self.op(op).name().unless_default(slot, value);
        self.store_of(op).edit_properties(op.index, |stored| super::properties::set(stored, slot, value));
        self.journal.note(Change::Modified(op));
    }

    /// Sets the property of `op` called `name` if it has one, and otherwise a discardable attribute.
    #[track_caller]
    pub fn set_attribute(&mut self, op: OpId, name: impl Into<Identifier>, value: impl Into<Attribute>) {
        self.edit_attribute(op, name.into(), Some(value.into()));
    }

    /// Removes the property or discardable attribute of `op` called `name`. A property with a default goes back to it.
    #[track_caller]
    pub fn remove_attribute(&mut self, op: OpId, name: impl Into<Identifier>) {
        self.edit_attribute(op, name.into(), None);
    }

    /// Sets the property or discardable attribute `name` to `value`, or removes it.
    #[track_caller]
    fn edit_attribute(&mut self, op: OpId, name: Identifier, value: Option<Attribute>) {
        let edit = |dictionary: &mut Dictionary, value| match value {
            Some(value) => dictionary.insert(name, value),
            None => dictionary.remove(name.as_str()),
        };
        let view = self.op(op);
        if let Some(slot) = view.name().property_slot(name.as_str()) {
            self.set_property_at(op, slot, value);
        } else if !view.name().is_registered() && view.properties().any(|(key, _)| key == name) {
            // An unregistered op keeps all its properties in one dictionary, at slot 0.
            let mut properties = view.properties().map(|(key, value)| (key, value.clone())).collect();
            edit(&mut properties, value);
            self.set_property_at(op, 0, Some(Attribute::new(properties)));
        } else {
            edit(&mut self.store_of(op).extra_mut(op.index).attributes, value);
            self.journal.note(Change::Modified(op));
        }
    }

    /// Turns `op` into an op of another kind in place. It gets the name, properties and attributes of `header`, and the
    /// location if that has one. It keeps its id, operands, results, successors and regions.
    ///
    /// # Panics
    /// If `header` has any of those four itself, or if only one of the two kinds is isolated from above.
    #[track_caller]
    pub fn set_header(&mut self, op: OpId, header: OpState) {
        let OpState { name, location, operands, results, successors, regions, properties, attributes } = header;
        let is_header = operands.is_empty() && results.is_empty() && successors.is_empty() && regions.is_empty();
        assert!(is_header, "a header has no operands, results, successors or regions");
        let store = self.store_of(op);
        let old = std::mem::replace(&mut store.ops[op.index as usize].name, name);
        let keeps_isolation = old.has_trait::<IsolatedFromAbove>() == name.has_trait::<IsolatedFromAbove>();
        assert!(keeps_isolation, "only one of '{old}' and '{name}' is isolated from above");
        if !properties.is_empty() || store.op(op.index).properties.len > 0 {
            store.edit_properties(op.index, |stored| *stored = properties);
        }
        if !attributes.is_empty() || !store.extra(op.index).attributes.is_empty() {
            store.extra_mut(op.index).attributes = attributes;
        }
        if !location.is_unknown() {
            store.ops[op.index as usize].location = location;
        }
        self.journal.note(Change::Modified(op));
    }

    /// Sets the location of `op`.
    #[track_caller]
    pub fn set_location(&mut self, op: OpId, location: Location) {
        self.store_of(op).ops[op.index as usize].location = location;
        self.journal.note(Change::Modified(op));
    }

    /// Changes the type of a result or block argument in place.
    #[track_caller]
    pub fn set_type(&mut self, value: ValueId, ty: Type) {
        match self.value(value).definition() {
            Definition::Result(op, _) => self.journal.note(Change::Modified(op.id())),
            Definition::Argument(block, _) => self.journal.note(Change::BlockModified(block.id())),
            Definition::Outside => {}
        }
        self.store_mut(value.stamp).values[value.index as usize].ty = ty;
        self.note_users(value);
    }

    /// Records in the journal that each user of `value` is modified.
    fn note_users(&mut self, value: ValueId) {
        let store = &self.stores[&value.stamp];
        for slot in store.operands.list(store.value(value.index).first_use) {
            let user = store.operands.get(slot).op;
            self.journal.note(Change::Modified(store.op_id(user)));
            let operands = store.op(user).operands;
            if operands.len > NARROW_OPERANDS {
                self.journal.note(Change::OperandSet(store.op_id(user), (slot - operands.start) as usize));
            }
        }
    }

    /// Makes every use of `old` use `new`. Panics if they are in different isolated bodies.
    #[track_caller]
    pub fn replace_all_uses(&mut self, old: ValueId, new: ValueId) {
        self.check_uses(old.stamp, &[old, new], &[]);
        if old != new && self.value(old).is_used() {
            self.note_users(old);
            self.store_mut(old.stamp).replace_uses(old.index, new.index);
            self.journal.note(Change::UseDropped(old));
        }
    }

    /// Makes each use of `old` that `choose` picks use `new`.
    #[track_caller]
    pub fn replace_uses_if(&mut self, old: ValueId, new: ValueId, mut choose: impl FnMut(Use<'_>) -> bool) {
        let chosen = self.value(old).uses().filter(|&used| choose(used));
        for (op, position) in chosen.map(|used| (used.op().id(), used.position())).collect::<Vec<_>>() {
            self.set_operand(op, position, new);
        }
    }

    /// Makes the uses of the results of `op` use `values`, then erases it.
    #[track_caller]
    pub fn replace_op(&mut self, op: OpId, values: &[ValueId]) -> Result<(), EditError> {
        let view = self.op(op);
        let results = view.data().results;
        if results.len as usize != values.len() {
            return Err(EditError::CountMismatch { wanted: results.len as usize, given: values.len() });
        }
        for (result, &value) in view.results().zip(values) {
            let replacement = self.value(value);
            if value.stamp != op.stamp {
                return Err(EditError::CrossesIsolation);
            }
            // A replacement that is defined by `op` or inside it would be erased along with it.
            let holder = match replacement.data().owner() {
                Owner::Op(_) => replacement.defining_op(),
                Owner::Argument(_) => replacement.block().and_then(|block| block.parent()),
            };
            if let Some(user) = result.users().next()
                && holder.is_some_and(|holder| view.contains(holder))
            {
                return Err(EditError::StillUsed(user.id()));
            }
        }
        let plan = self.plan_replacement(op)?;
        for (index, &value) in results.range().zip(values) {
            self.replace_all_uses(ValueId { stamp: op.stamp, index }, value);
        }
        self.erase_planned(plan);
        Ok(())
    }

    /// Takes `op` out of its block. It keeps its id, operands and uses, and [`move_op`](Self::move_op) puts it back.
    /// Until then it still belongs to its isolated body, and is erased with that.
    #[track_caller]
    pub fn detach_op(&mut self, op: OpId) {
        let store = self.store_of(op);
        if let Some(block) = optional(store.op(op.index).links.parent) {
            store.detach_op(op.index);
            self.journal.note(Change::BlockModified(BlockId { stamp: op.stamp, index: block }));
            self.journal.note(Change::Removed(op));
        }
    }

    /// Moves `op` to `point`, and returns its id there.
    ///
    /// Within one isolated body the id stays. To go to another, the op must use nothing from outside itself and have
    /// no uses, and it gets a new id; if it is isolated itself, all in its regions keeps its id.
    #[track_caller]
    pub fn move_op(&mut self, op: OpId, point: InsertPoint) -> Result<OpId, EditError> {
        let mut place = self.op_place(point);
        let view = self.op(op);
        if op == self.root {
            return Err(EditError::Root);
        }
        // The chain of parents ends at a detached op, so the isolated bodies around the destination are tested as well.
        let holder = self.store(place.stamp).block(place.parent).parent();
        let is_around =
            view.has_regions() && self.enclosing_bodies(place.stamp).any(|body| view.contains(body.parent()));
        if holder.is_some_and(|holder| view.contains(holder)) || is_around {
            return Err(EditError::IntoItself);
        }
        // "Before itself" must become "before the next op", since the op is about to be detached.
        if place.stamp == op.stamp && place.next == op.index {
            place.next = view.data().links.next;
        }
        let op = if place.stamp == op.stamp { op } else { self.move_to_store(op, place.stamp)? };
        self.detach_op(op);
        self.store_of(op).insert_op(op.index, place.parent, place.next);
        self.journal.note(Change::Placed(op));
        Ok(op)
    }

    /// The isolated body whose store is `stamp`, and then the isolated bodies around it. Unlike a chain of parents,
    /// this continues past a detached op.
    pub(super) fn enclosing_bodies(&self, stamp: Stamp) -> impl Iterator<Item = Region<'_>> {
        let owner = |stamp| self.store(stamp).data.owner;
        std::iter::successors(owner(stamp), move |body| owner(body.stamp)).map(|body| self.region(body))
    }

    /// Replaces `op` by an equal, detached op in the store `into`. Fails if any use connects `op` with its old store.
    pub(super) fn move_to_store(&mut self, op: OpId, into: Stamp) -> Result<OpId, EditError> {
        let view = self.op(op);
        if !view.operands().is_empty() || view.successors().len() > 0 || view.is_used() {
            return Err(EditError::CrossesIsolation);
        }
        // Nothing nested in the op may be used from outside either. Check that now, so that the erasure below cannot
        // fail.
        self.plan_replacement(op).map_err(|_| EditError::CrossesIsolation)?;
        let twin = if view.has_trait::<IsolatedFromAbove>() {
            // The bodies have their own stores, so they are handed over without a copy.
            let regions = view.regions().len();
            let twin = self.add_op(into, self.state_without_uses(op));
            for position in 0..regions {
                let (from, to) = (self.op(op).region(position).id(), self.op(twin).region(position).id());
                self.move_blocks(from, BlockPoint::End(to))?;
            }
            twin
        } else {
            self.clone_detached(None, op, into, &mut crate::ir::Mapping::new())?
        };
        self.erase_op(op)?;
        Ok(twin)
    }

    /// Moves all ops of `block` to `point`, in order. Both must be in one isolated body.
    #[track_caller]
    pub fn move_ops(&mut self, block: BlockId, point: InsertPoint) -> Result<(), EditError> {
        let place = self.op_place(point);
        let source = self.block(block);
        if place.stamp != block.stamp {
            return Err(EditError::CrossesIsolation);
        }
        if self.encloses(block, Some(source.store.block(place.parent))) {
            return Err(EditError::IntoItself);
        }
        self.splice_ops(block, source.data().ops.first, place.parent, place.next);
        Ok(())
    }

    /// Moves the op `first` and all that follow it in the block `from` into the block `to`, before the op `next`.
    pub(super) fn splice_ops(&mut self, from: BlockId, first: u32, to: u32, next: u32) {
        let store = store_for_edit(&mut self.stores, from.stamp).expect("the store of a live block");
        let mut op = first;
        while op != NONE {
            let following = store.op(op).links.next;
            store.detach_op(op);
            store.insert_op(op, to, next);
            self.journal.note(Change::Placed(store.op_id(op)));
            op = following;
        }
        self.journal.note(Change::BlockModified(from));
    }
}
