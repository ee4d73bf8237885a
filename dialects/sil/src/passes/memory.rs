//! Stack slots, fields, and what is done through an address.

use std::ops::Range;

use isogloss_arc::ops as arc;
use isogloss_arc::types::reference;
use isogloss_ir::{Op, Type, Value, ValueId};
use isogloss_passes::ssa::Variable;

use super::body::{Body, Object, is_any};
use super::layout::{Part, Shape};
use super::{Lowered, refuse};
use crate::attributes::{LoadKind, StoreKind};
use crate::{ops, types};

#[derive(Clone)]
pub(super) enum Place {
    /// The `!arc.address` of the first word.
    Memory(ValueId),
    /// One variable for each word of a slot whose address is never passed on. The optimiser can follow those.
    Variables(Vec<Variable>),
}

#[derive(Clone)]
pub(super) struct Address {
    pub(super) pointee: Type,
    pub(super) place: Place,
}

fn is_projection(op: Op<'_>) -> bool {
    is_any!(op, BeginAccess | InitEnumDataAddr | StructElementAddr | TupleElementAddr)
        || is_any!(op, UncheckedBorrowEnumDataAddr | UncheckedInplaceEnumDataAddr | UncheckedTakeEnumDataAddr)
}

/// Whether an address into `slot` goes to a function or a block.
fn escapes(slot: Value<'_>) -> bool {
    let mut pending = vec![slot];
    while let Some(address) = pending.pop() {
        for user in address.users() {
            if is_any!(user, Apply | Br | CondBr) {
                return true;
            }
            pending.extend(user.results().filter(|_| is_projection(user)));
        }
    }
    false
}

impl<'a> Body<'_, '_, 'a> {
    pub(super) fn address(&self, value: Value<'a>) -> Lowered<Address> {
        match self.addresses.get(&value.id()) {
            Some(address) => Ok(address.clone()),
            None => refuse!("there is no lowering for this use of a '{}'", value.ty()),
        }
    }

    pub(super) fn set_address(&mut self, value: Value<'a>, pointee: Type, place: Place) {
        self.addresses.insert(value.id(), Address { pointee, place });
    }

    pub(super) fn object_or_contents(&mut self, value: Value<'a>) -> Lowered<Object> {
        match self.addresses.get(&value.id()).cloned() {
            Some(address) => Ok(Object { ty: address.pointee, words: self.read(&address)? }),
            None => self.object(value),
        }
    }

    fn offset(&mut self, base: ValueId, words: usize) -> ValueId {
        if words == 0 { base } else { arc::Field::build(self.b, base, words as i32) }
    }

    fn read(&mut self, address: &Address) -> Lowered<Vec<ValueId>> {
        let (layout, block) = (self.module.layouts.of(address.pointee)?, self.b.current_block());
        let read = |(index, &ty): (usize, &Type)| match address.place {
            Place::Variables(ref variables) => self.variables.read(self.b, variables[index], block),
            Place::Memory(base) => {
                let word = self.offset(base, index);
                arc::Load::build(self.b, word, ty)
            }
        };
        Ok(layout.words.iter().enumerate().map(read).collect())
    }

    fn write_word(&mut self, place: &Place, index: usize, word: ValueId) {
        match *place {
            Place::Variables(ref variables) => {
                self.variables.write(self.b, variables[index], self.b.current_block(), word)
            }
            Place::Memory(base) => {
                let address = self.offset(base, index);
                arc::Store::build(self.b, word, address);
            }
        }
    }

    /// Writes `words`, and if `replaces` then releases what was there. A destructor may look at the memory.
    fn write(&mut self, address: &Address, words: &[ValueId], replaces: bool) -> Lowered {
        self.check(words, address.pointee)?;
        let old = if replaces { self.read(address)? } else { Vec::new() };
        words.iter().enumerate().for_each(|(index, &word)| self.write_word(&address.place, index, word));
        self.each_reference(&old, arc::Release::native);
        Ok(())
    }

    /// Makes the words at `address` that `choose` picks zero or null.
    fn write_zeros(&mut self, address: &Address, choose: impl Fn(usize, Type) -> bool) -> Lowered {
        let layout = self.module.layouts.of(address.pointee)?;
        for (index, &ty) in layout.words.iter().enumerate().filter(|&(index, &ty)| choose(index, ty)) {
            let zero = self.zero(ty);
            self.write_word(&address.place, index, zero);
        }
        Ok(())
    }

    /// Notes that there is no value at `address` any more.
    pub(super) fn clear(&mut self, address: &Address) -> Lowered {
        if self.clears_memory { self.write_zeros(address, |_, ty| ty == reference()) } else { Ok(()) }
    }

    fn take(&mut self, address: &Address) -> Lowered<Vec<ValueId>> {
        let words = self.read(address)?;
        self.clear(address).map(|()| words)
    }

    fn copy(&mut self, address: &Address) -> Lowered<Vec<ValueId>> {
        self.read(address).inspect(|words| self.each_reference(words, arc::Retain::native))
    }

    pub(super) fn memory(&mut self, op: Op<'a>) -> Lowered<bool> {
        if op.is::<ops::DeallocStack>() {
        } else if let Some(end) = op.cast() {
            self.end_access(end);
        } else if op.is::<ops::AllocStack>() {
            self.allocate_slot(op.result(0))?;
        } else if is_projection(op) {
            self.project(op)?;
        } else if let Some(field) = op.cast::<ops::RefElementAddr>() {
            let object = self.object(field.object())?;
            let part = self.module.layouts.of_object(object.ty)?.named(field.field())?;
            let address = arc::Field::build(self.b, object.words[0], part.words.start as i32);
            self.set_address(field.result(), part.ty, Place::Memory(address));
        } else if is_any!(op, Load | LoadBorrow) {
            let address = self.address(op.operand(0))?;
            let words = match op.cast().and_then(ops::Load::load_kind) {
                Some(LoadKind::Copy) => self.copy(&address)?,
                Some(LoadKind::Take) => self.take(&address)?,
                Some(LoadKind::Trivial) | None => self.read(&address)?,
            };
            self.set(op.result(0), address.pointee, words)?;
        } else if let Some(store) = op.cast::<ops::Store>() {
            let (address, object) = (self.address(store.address())?, self.object(store.value())?);
            self.write(&address, &object.words, store.store_kind() == Some(StoreKind::Assign))?;
        } else if is_any!(op, CopyAddr | ExplicitCopyAddr) {
            let (source, destination) = (self.address(op.operand(0))?, self.address(op.operand(1))?);
            let words = if op.attribute("take").is_some() { self.take(&source)? } else { self.copy(&source)? };
            self.write(&destination, &words, op.attribute("init").is_none())?;
        } else if op.is::<ops::DestroyAddr>() {
            self.destroy(&self.address(op.operand(0))?)?;
        } else if let Some(inject) = op.cast::<ops::InjectEnumAddr>() {
            let address = self.address(inject.address())?;
            let layout = self.module.layouts.of(address.pointee)?;
            let case = Self::case(&layout, inject.case())?;
            let is_tag = |index| index == 0 && layout.shape == Shape::Tagged;
            self.write_zeros(&address, |index, _| !case.words.contains(&index) && !is_tag(index))?;
            self.tag_of_case(&layout, &case).into_iter().for_each(|tag| self.write_word(&address.place, 0, tag));
        } else if op.is::<ops::IsUnique>() {
            let words = self.object_or_contents(op.operand(0))?.words;
            self.check(&words, types::builtin("NativeObject"))?;
            let is_unique = arc::IsUnique::build(self.b, words[0]);
            self.give(op, vec![is_unique])?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// It reads only the references, since the other words may never have been written.
    fn destroy(&mut self, address: &Address) -> Lowered {
        let layout = self.module.layouts.of(address.pointee)?;
        for index in (0..layout.words.len()).filter(|&index| layout.words[index] == reference()) {
            let place = self.narrow(&address.place, index..index + 1);
            let word = self.take(&Address { pointee: types::builtin("NativeObject"), place })?;
            self.each_reference(&word, arc::Release::native);
        }
        Ok(())
    }

    fn allocate_slot(&mut self, slot: Value<'a>) -> Lowered {
        let pointee = types::object(slot.ty());
        let layout = self.module.layouts.of(pointee)?;
        let place = if escapes(slot) {
            Place::Memory(arc::Slot::build(self.b, layout.words.len() as i32))
        } else {
            self.module.promoted_slots += 1;
            Place::Variables(layout.words.iter().map(|&ty| self.variables.declare(ty)).collect())
        };
        let address = Address { pointee, place };
        match address.place {
            Place::Memory(_) => self.clear(&address)?,
            Place::Variables(_) => self.write_zeros(&address, |_, _| true)?,
        }
        self.addresses.insert(slot.id(), address);
        Ok(())
    }

    fn narrow(&mut self, place: &Place, words: Range<usize>) -> Place {
        match *place {
            Place::Memory(base) => Place::Memory(self.offset(base, words.start)),
            Place::Variables(ref variables) => Place::Variables(variables[words].to_vec()),
        }
    }

    fn project(&mut self, op: Op<'a>) -> Lowered {
        let Address { pointee, place } = self.address(op.operand(0))?;
        let (pointee, place) = if let Some(access) = op.cast() {
            self.begin_access(access)?;
            (pointee, place)
        } else {
            let Part { ty, words, .. } = self.part(op, pointee)?;
            (ty, self.narrow(&place, words))
        };
        self.set_address(op.result(0), pointee, place);
        Ok(())
    }
}
