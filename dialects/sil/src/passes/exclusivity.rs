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
use isogloss_ir::{Builder, Op, OpDef, OpId, Text, Type, ValueId};
use isogloss_passes::rewrite::Rewrite;
use rustc_hash::{FxHashMap, FxHashSet};

use super::function::{Instruction, Matched, Pattern, zero};
use super::layout::{Layout, Layouts};
use super::memory::offset;
use super::{Lowered, is_any, refuse};
use crate::attributes::{AccessKind, Enforcement, StoreKind};
use crate::ops::{AllocRef, AllocStack, BeginAccess, EndAccess, Func, RefElementAddr, Store};
use crate::types::strip_wrappers;

/// Which fields of a module's classes have their accesses recorded.
#[derive(Default)]
pub(super) struct Exclusivity {
    recorded_fields: FxHashSet<Vec<u8>>,
    /// For each class of which the module makes objects, the names of its recorded fields, in rising order. Only those
    /// classes are sure to have the words.
    allocated: FxHashMap<Type, Vec<&'static [u8]>>,
}

/// How one dynamic access is checked.
#[derive(Clone)]
pub(super) struct Check {
    field: Text,
    /// How many words after the start of the field its record lies.
    distance: usize,
    is_read: bool,
    /// Whether another access may begin during this one, so that it must be noted in the record.
    is_recorded: bool,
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
    pub(super) fn of(functions: &[Func<'_>], layouts: &Layouts) -> Self {
        let mut recorded_fields = FxHashSet::default();
        let mut classes = FxHashSet::default();
        for op in functions.iter().flat_map(|function| function.children()) {
            if let Some(allocation) = op.cast::<AllocRef>() {
                classes.insert(strip_wrappers(allocation.result().ty()));
            } else if let Some(access) = op.cast::<BeginAccess>().filter(|_| is_dynamic(op))
                && let Some(field) = access.address().defined_by::<RefElementAddr>()
                && may_enclose_another(access)
            {
                recorded_fields.insert(field.field().as_bytes().to_vec());
            }
        }
        let mut allocated = FxHashMap::default();
        for class in classes {
            let Ok(fields) = layouts.of_object(class) else { continue };
            let mut names: Vec<_> = fields.names().filter(|&name| recorded_fields.contains(name)).collect();
            names.sort_unstable();
            allocated.insert(class, names);
        }
        Self { recorded_fields, allocated }
    }

    /// The words of an object of `class` that record accesses to its `fields`. They are its last.
    pub(super) fn record_words(&self, class: Type, fields: &Layout) -> Range<usize> {
        fields.words.len()..fields.words.len() + self.allocated.get(&strip_wrappers(class)).map_or(0, Vec::len)
    }

    /// The check of each `begin_access` in `function` that needs one, and the same for its `end_access` ops.
    ///
    /// They are found before the conversion, which lowers the op that gives an address before those that use it.
    pub(super) fn checks_in(&self, function: Func<'_>, layouts: &Layouts) -> FxHashMap<OpId, Lowered<Check>> {
        let mut checks = FxHashMap::default();
        for access in function.children().filter(|&op| is_dynamic(op)).filter_map(Op::cast::<BeginAccess>) {
            let Some(check) = self.check_of(access, layouts).transpose() else { continue };
            for end in access.result().users().filter(|user| user.is::<EndAccess>()) {
                checks.insert(end.id(), check.clone());
            }
            checks.insert(access.id(), check);
        }
        checks
    }

    fn check_of(&self, access: BeginAccess<'_>, layouts: &Layouts) -> Lowered<Option<Check>> {
        let Some(field) = access.address().defined_by::<RefElementAddr>() else {
            let may_be_field =
                access.address().defined_by::<AllocStack>().is_none() && !self.recorded_fields.is_empty();
            if may_be_field || may_enclose_another(access) {
                refuse!("only a dynamic access that starts at the field of an object can be checked");
            }
            return Ok(None);
        };
        let (class, name) = (field.object().ty(), field.field());
        if !self.recorded_fields.contains(name.as_bytes()) {
            return Ok(None);
        }
        let fields = layouts.of_object(class)?;
        let start = fields.named(name)?.words.start;
        let Some(position) =
            self.allocated.get(&strip_wrappers(class)).and_then(|it| it.binary_search(&name.as_bytes()).ok())
        else {
            refuse!("its check needs a word in the object, but only another module can make a '{class}'");
        };
        Ok(Some(Check {
            field: name.clone(),
            distance: fields.words.len() + position - start,
            is_read: access.access_kind() == AccessKind::Read,
            is_recorded: may_enclose_another(access),
        }))
    }
}

pub(super) fn patterns() -> Vec<Pattern> {
    vec![(BeginAccess::op_name(), begin_access), (EndAccess::op_name(), end_access)]
}

/// Marks the fields of the new `object` as free.
pub(super) fn clear_records(b: &mut Builder<'_>, object: ValueId, words: Range<usize>) {
    for word in words {
        let record = arc::Field::build(b, object, word as i32);
        let free = zero(b, Type::i64());
        arc::Store::build(b, free, record);
    }
}

fn begin_access(it: Instruction<'_>) -> Matched {
    let address = it.converted.value(it.op.operand(0));
    let Some(check) = it.function.checks.get(&it.op.id()).cloned().transpose()? else {
        return Ok(Rewrite::replace_by([address]));
    };
    Ok(Rewrite::replace(move |b| {
        let record = offset(b, address, check.distance);
        let state = arc::Load::build(b, record, Type::i64());
        let free = zero(b, Type::i64());
        let test = if check.is_read { CmpIPredicate::Sge } else { CmpIPredicate::Eq };
        let is_allowed = arith::CmpI::build(b, test, state, free);
        let message = format!("the field `{}` is changed during another access to it", check.field);
        cf::Assert::build(b, is_allowed, Text::from(message));
        if check.is_recorded {
            add_to_record(b, record, state, if check.is_read { 1 } else { -1 });
        }
        address
    }))
}

fn end_access(it: Instruction<'_>) -> Matched {
    let check = it.function.checks.get(&it.op.id()).cloned().transpose()?;
    let Some(check) = check.filter(|check| check.is_recorded) else { return Ok(Rewrite::erase()) };
    let address = it.converted.value(it.op.operand(0));
    Ok(Rewrite::replace(move |b| {
        let record = offset(b, address, check.distance);
        let state = arc::Load::build(b, record, Type::i64());
        add_to_record(b, record, state, if check.is_read { -1 } else { 1 });
        []
    }))
}

fn add_to_record(b: &mut Builder<'_>, record: ValueId, state: ValueId, change: i64) {
    let change = arith::Constant::integer(b, Type::i64(), change);
    let changed = arith::AddI::build(b, state, change);
    arc::Store::build(b, changed, record);
}
