//! The checks of `begin_access [dynamic]`: a program traps if it changes a field during another access to it.
//!
//! An access during which no other can begin needs no record. A field with any other access gets one more word in its
//! object, after the fields. That word is 0 while the field is free, -1 during a change, and otherwise counts the reads
//! that are under way. Each dynamic access to such a field tests the word, and those that may overlap update it.
//!
//! Fields are told apart by their names alone, so a class may get a word that it does not need.

use std::ops::Range;

use isogloss_arc::ops as arc;
use isogloss_arith::attributes::CmpIPredicate;
use isogloss_arith::ops as arith;
use isogloss_cf::ops as cf;
use isogloss_ir::{Op, Text, Type, ValueId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::{Body, is_any};
use super::layout::Layout;
use super::{Lowered, refuse};
use crate::attributes::{AccessKind, Enforcement, StoreKind};
use crate::ops::{AllocRef, AllocStack, BeginAccess, EndAccess, Func, RefElementAddr, Store};
use crate::types::strip_wrappers;

/// Which fields of a module's classes have their accesses recorded.
#[derive(Default)]
pub(super) struct Exclusivity {
    recorded_fields: FxHashSet<Vec<u8>>,
    /// The classes of which the module makes objects. Only those are sure to have the words.
    allocated: FxHashSet<Type>,
    /// For each class, the names of its recorded fields, in rising order.
    of_classes: FxHashMap<Type, Vec<&'static [u8]>>,
}

fn is_dynamic(op: Op<'_>) -> bool {
    op.cast().is_some_and(|access: BeginAccess<'_>| access.enforcement() == Enforcement::Dynamic)
}

/// Whether `op` may call a function or a destructor.
fn may_run_code(op: Op<'_>) -> bool {
    is_any!(op, Apply | DestroyAddr | DestroyValue | ReleaseValue | ReleaseValueAddr | StrongRelease)
        || is_any!(op, UnmanagedReleaseValue)
        || (is_any!(op, CopyAddr | ExplicitCopyAddr) && op.attribute("init").is_none())
        || op.cast().and_then(Store::store_kind) == Some(StoreKind::Assign)
}

/// Whether another dynamic access may begin before `access` ends. It is taken to if `access` outlasts its block.
fn may_enclose_another(access: BeginAccess<'_>) -> bool {
    let ends_it = |op: Op<'_>| op.cast().is_some_and(|end: EndAccess<'_>| end.address() == access.result());
    let mut later = std::iter::successors(access.next(), |op| op.next());
    !access.no_nested_conflict()
        && !later.find(|&op| ends_it(op) || is_dynamic(op) || may_run_code(op)).is_some_and(ends_it)
}

impl Exclusivity {
    pub(super) fn of<'a>(functions: impl Iterator<Item = Func<'a>>) -> Self {
        let mut this = Self::default();
        for op in functions.flat_map(|function| function.children()) {
            if let Some(allocation) = op.cast::<AllocRef>() {
                this.allocated.insert(strip_wrappers(allocation.result().ty()));
            } else if let Some(access) = op.cast::<BeginAccess>().filter(|_| is_dynamic(op))
                && let Some(field) = access.address().defined_by::<RefElementAddr>()
                && may_enclose_another(access)
            {
                this.recorded_fields.insert(field.field().as_bytes().to_vec());
            }
        }
        this
    }

    fn recorded_in(&mut self, class: Type, fields: &Layout) -> &[&'static [u8]] {
        self.of_classes.entry(strip_wrappers(class)).or_insert_with(|| {
            let mut names: Vec<_> = fields.names().filter(|&name| self.recorded_fields.contains(name)).collect();
            names.sort_unstable();
            names
        })
    }

    /// The words of an object of `class` that record accesses to its `fields`. They are its last.
    pub(super) fn record_words(&mut self, class: Type, fields: &Layout) -> Range<usize> {
        fields.words.len()..fields.words.len() + self.recorded_in(class, fields).len()
    }
}

impl<'a> Body<'_, '_, 'a> {
    /// Marks the fields of the new `object` as free.
    pub(super) fn clear_records(&mut self, object: ValueId, words: Range<usize>) {
        for word in words {
            let record = arc::Field::build(self.b, object, word as i32);
            let free = self.zero(Type::i64());
            arc::Store::build(self.b, free, record);
        }
    }

    pub(super) fn begin_access(&mut self, access: BeginAccess<'a>) -> Lowered {
        if !is_dynamic(*access) {
            return Ok(());
        }
        let Some(field) = access.address().defined_by::<RefElementAddr>() else {
            let may_be_field = access.address().defined_by::<AllocStack>().is_none()
                && !self.module.exclusivity.recorded_fields.is_empty();
            if may_be_field || may_enclose_another(access) {
                refuse!("only a dynamic access that starts at the field of an object can be checked");
            }
            return Ok(());
        };
        let Some(record) = self.record_of(field)? else { return Ok(()) };
        let is_read = access.access_kind() == AccessKind::Read;
        let state = arc::Load::build(self.b, record, Type::i64());
        let free = self.zero(Type::i64());
        let is_allowed =
            arith::CmpI::build(self.b, if is_read { CmpIPredicate::Sge } else { CmpIPredicate::Eq }, state, free);
        let message = format!("the field `{}` is changed during another access to it", field.field());
        cf::Assert::build(self.b, is_allowed, Text::from(message));
        if may_enclose_another(access) {
            self.add_to_record(record, state, if is_read { 1 } else { -1 });
            self.recorded_accesses.insert(access.result().id(), record);
        }
        Ok(())
    }

    pub(super) fn end_access(&mut self, end: EndAccess<'a>) {
        let Some(&record) = self.recorded_accesses.get(&end.address().id()) else { return };
        let is_read = end.address().defined_by().map(BeginAccess::access_kind) == Some(AccessKind::Read);
        let state = arc::Load::build(self.b, record, Type::i64());
        self.add_to_record(record, state, if is_read { -1 } else { 1 });
    }

    fn add_to_record(&mut self, record: ValueId, state: ValueId, change: i64) {
        let change = arith::Constant::integer(self.b, Type::i64(), change);
        let changed = arith::AddI::build(self.b, state, change);
        arc::Store::build(self.b, changed, record);
    }

    /// The address of the word that records the accesses to `field`, if there is one.
    fn record_of(&mut self, field: RefElementAddr<'a>) -> Lowered<Option<ValueId>> {
        let object = self.object(field.object())?;
        let fields = self.module.layouts.of_object(object.ty)?;
        let exclusivity = &mut self.module.exclusivity;
        let Ok(position) = exclusivity.recorded_in(object.ty, &fields).binary_search(&field.field().as_bytes()) else {
            return Ok(None);
        };
        if !exclusivity.allocated.contains(&strip_wrappers(object.ty)) {
            refuse!("its check needs a word in the object, but only another module can make a '{}'", object.ty);
        }
        Ok(Some(arc::Field::build(self.b, object.words[0], (fields.words.len() + position) as i32)))
    }
}
