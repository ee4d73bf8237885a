//! Stack slots, fields, and what is done through an address.

use std::sync::Arc;

use isogloss_arc::ops as arc;
use isogloss_arc::types::reference;
use isogloss_ir::{Builder, OpDef, Type, Value, ValueId};
use isogloss_passes::rewrite::Rewrite;

use super::aggregates::tag_of_case;
use super::function::{Instruction, Matched, Pattern, for_each_reference, zero};
use super::layout::{Layout, Shape};
use super::prepare::named_part;
use super::{Lowered, refuse};
use crate::attributes::{LoadKind, StoreKind};
use crate::ops;
use crate::types::{self, AddressType};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        (ops::AllocStack::op_name(), allocate_slot),
        (ops::CopyAddr::op_name(), copy),
        (ops::DestroyAddr::op_name(), destroy),
        (ops::ExplicitCopyAddr::op_name(), copy),
        (ops::InitEnumDataAddr::op_name(), project),
        (ops::InjectEnumAddr::op_name(), inject),
        (ops::IsUnique::op_name(), is_unique),
        (ops::Load::op_name(), load),
        (ops::LoadBorrow::op_name(), load),
        (ops::RefElementAddr::op_name(), field_of_object),
        (ops::Store::op_name(), store),
        (ops::StructElementAddr::op_name(), project),
        (ops::TupleElementAddr::op_name(), project),
        (ops::UncheckedBorrowEnumDataAddr::op_name(), project),
        (ops::UncheckedInplaceEnumDataAddr::op_name(), project),
        (ops::UncheckedTakeEnumDataAddr::op_name(), project),
    ]
}

/// The address that lies `words` after `base`.
pub(super) fn offset(b: &mut Builder<'_>, base: ValueId, words: usize) -> ValueId {
    if words == 0 { base } else { arc::Field::build(b, base, words as i32) }
}

/// The words of one value in memory.
pub(super) struct Place {
    /// The address of the first.
    base: ValueId,
    layout: Arc<Layout>,
    /// Whether its references must be null while it has no value.
    is_cleared: bool,
}

impl Place {
    fn read_word(&self, b: &mut Builder<'_>, index: usize) -> ValueId {
        let address = offset(b, self.base, index);
        arc::Load::build(b, address, self.layout.words[index])
    }

    fn write_word(&self, b: &mut Builder<'_>, index: usize, word: ValueId) {
        let address = offset(b, self.base, index);
        arc::Store::build(b, word, address);
    }

    fn read(&self, b: &mut Builder<'_>) -> Vec<ValueId> {
        (0..self.layout.words.len()).map(|index| self.read_word(b, index)).collect()
    }

    /// Writes `words`. If it `replaces` a value, that is released afterwards, since a destructor may look at the memory.
    fn write(&self, b: &mut Builder<'_>, words: &[ValueId], replaces: bool) {
        let old = if replaces { self.read(b) } else { Vec::new() };
        for (index, &word) in words.iter().enumerate() {
            self.write_word(b, index, word);
        }
        for_each_reference(b, &old, arc::Release::native);
    }

    fn write_zero(&self, b: &mut Builder<'_>, index: usize) {
        let word = zero(b, self.layout.words[index]);
        self.write_word(b, index, word);
    }

    /// The positions of the words that are references.
    fn references(&self) -> impl Iterator<Item = usize> {
        (0..self.layout.words.len()).filter(|&index| self.layout.words[index] == reference())
    }

    /// Notes that it has no value any more.
    pub(super) fn clear(&self, b: &mut Builder<'_>) {
        if self.is_cleared {
            for index in self.references() {
                self.write_zero(b, index);
            }
        }
    }

    fn take(&self, b: &mut Builder<'_>) -> Vec<ValueId> {
        let words = self.read(b);
        self.clear(b);
        words
    }

    fn copy(&self, b: &mut Builder<'_>) -> Vec<ValueId> {
        let words = self.read(b);
        for_each_reference(b, &words, arc::Retain::native);
        words
    }
}

/// An operand of an instruction that takes a value or its address.
pub(super) enum Contents {
    Words(Vec<ValueId>),
    In(Place),
}

impl Contents {
    pub(super) fn read(self, b: &mut Builder<'_>) -> Vec<ValueId> {
        match self {
            Self::Words(words) => words,
            Self::In(place) => place.read(b),
        }
    }
}

impl Instruction<'_> {
    /// What the operand `address` points to.
    pub(super) fn place(self, address: Value<'_>) -> Lowered<Place> {
        let Some(pointee) = address.ty().get().map(AddressType::pointee) else {
            refuse!("there is no lowering for this use of a '{}'", address.ty())
        };
        let layout = self.layouts().of(pointee)?;
        Ok(Place { base: self.converted.value(address), layout, is_cleared: self.function.clears_memory })
    }

    pub(super) fn contents(self, operand: Value<'_>) -> Lowered<Contents> {
        if operand.ty().is::<AddressType>() {
            self.place(operand).map(Contents::In)
        } else {
            Ok(Contents::Words(self.converted.parts(operand)))
        }
    }
}

fn allocate_slot(it: Instruction<'_>) -> Matched {
    let layout = it.layouts().of(types::object(it.op.result(0).ty()))?;
    let is_cleared = it.function.clears_memory;
    Ok(Rewrite::replace(move |b| {
        let base = arc::Slot::build(b, layout.words.len() as i32);
        Place { base, layout, is_cleared }.clear(b);
        base
    }))
}

/// The address of a field, element or payload.
fn project(it: Instruction<'_>) -> Matched {
    let base = it.place(it.op.operand(0))?.base;
    let start = named_part(it.op, it.layouts())?.words.start;
    Ok(Rewrite::replace(move |b| offset(b, base, start)))
}

fn field_of_object(it: Instruction<'_>) -> Matched {
    let start = named_part(it.op, it.layouts())?.words.start;
    let object = it.converted.value(it.op.operand(0));
    Ok(Rewrite::replace(move |b| arc::Field::build(b, object, start as i32)))
}

fn load(it: Instruction<'_>) -> Matched {
    let place = it.place(it.op.operand(0))?;
    let kind = it.op.cast().and_then(ops::Load::load_kind);
    Ok(Rewrite::replace(move |b| match kind {
        Some(LoadKind::Copy) => place.copy(b),
        Some(LoadKind::Take) => place.take(b),
        Some(LoadKind::Trivial) | None => place.read(b),
    }))
}

fn store(it: Instruction<'_>) -> Matched {
    let op: ops::Store<'_> = it.view();
    let place = it.place(op.address())?;
    let words = it.words(op.value(), types::object(op.address().ty()))?;
    let replaces = op.store_kind() == Some(StoreKind::Assign);
    Ok(Rewrite::replace(move |b| {
        place.write(b, &words, replaces);
        []
    }))
}

fn copy(it: Instruction<'_>) -> Matched {
    let (source, destination) = (it.place(it.op.operand(0))?, it.place(it.op.operand(1))?);
    it.check(it.op.operand(0).ty(), it.op.operand(1).ty())?;
    let takes = it.op.attribute("take").is_some();
    let replaces = it.op.attribute("init").is_none();
    Ok(Rewrite::replace(move |b| {
        let words = if takes { source.take(b) } else { source.copy(b) };
        destination.write(b, &words, replaces);
        []
    }))
}

/// It reads only the references, since the other words may never have been written.
fn destroy(it: Instruction<'_>) -> Matched {
    let place = it.place(it.op.operand(0))?;
    Ok(Rewrite::replace(move |b| {
        for index in place.references() {
            let word = place.read_word(b, index);
            if place.is_cleared {
                place.write_zero(b, index);
            }
            arc::Release::native(b, word);
        }
        []
    }))
}

/// Completes an enum in memory whose payload has been written: the other payloads become zero, and the case is set.
fn inject(it: Instruction<'_>) -> Matched {
    let op: ops::InjectEnumAddr<'_> = it.view();
    let place = it.place(op.address())?;
    let case = place.layout.case(op.case())?;
    Ok(Rewrite::replace(move |b| {
        let first_payload = usize::from(place.layout.shape == Shape::Tagged);
        for index in (first_payload..place.layout.words.len()).filter(|index| !case.words.contains(index)) {
            place.write_zero(b, index);
        }
        if let Some(tag) = tag_of_case(b, &place.layout, &case) {
            place.write_word(b, 0, tag);
        }
        []
    }))
}

fn is_unique(it: Instruction<'_>) -> Matched {
    let operand = it.op.operand(0);
    it.check(types::object(operand.ty()), types::builtin("NativeObject"))?;
    it.check(Type::i1(), it.op.result(0).ty())?;
    let contents = it.contents(operand)?;
    Ok(Rewrite::replace(move |b| {
        let object = contents.read(b)[0];
        arc::IsUnique::build(b, object)
    }))
}
