//! Which operands and results belong to which declared field.
//!
//! An op stores one flat list of operands, and each declared field is a *group* of consecutive ones. If at most one
//! group varies in size, that size follows from the total. Otherwise the op has the property `operandSegmentSizes`,
//! which lists the size of each group, or else all that vary have [the same size](Sizing::Equal). Results work in the same way.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::description::Field;
use super::{Arity, Sizing, TypeSet};
use crate::definitions::OpName;
use crate::ir::{Ir, Op, OpId, OpState, ValueId, Values};
use crate::values::Attribute;
use crate::values::attributes::DenseArray;

/// The declared groups of an op's operands or results.
#[derive(Clone, Copy)]
pub(super) struct Groups {
    pub(super) fields: &'static [Field<TypeSet>],
    /// The slot of the property that holds their sizes, if more than one varies.
    pub(super) sizes: Option<usize>,
    pub(super) sizing: Sizing,
    pub(super) total: usize,
    pub(super) noun: &'static str,
}

impl Groups {
    #[inline]
    pub(super) fn operands(op: Op<'_>) -> Self {
        let info = op.name().0;
        Self {
            fields: &info.description.operands,
            sizes: info.operand_sizes,
            sizing: info.description.operand_sizing,
            total: op.operands().len(),
            noun: "operand",
        }
    }

    #[inline]
    pub(super) fn results(op: Op<'_>) -> Self {
        let info = op.name().0;
        Self {
            fields: &info.description.results,
            sizes: info.result_sizes,
            sizing: info.description.result_sizing,
            total: op.results().len(),
            noun: "result",
        }
    }

    /// The positions of `group`. They may lie past the end if the op is invalid.
    #[inline]
    pub(super) fn range(self, op: Op<'_>, group: usize) -> Range<usize> {
        if let Some(slot) = self.sizes {
            return segments(op, slot).nth(group).unwrap_or_default();
        }
        if self.sizing == Sizing::Equal {
            return self.equal_range(group);
        }
        // At most one group varies. It takes what the others leave, and shifts the groups after it.
        let varying = (self.total + 1).saturating_sub(self.fields.len());
        match self.fields[..=group].iter().position(|field| field.arity != Arity::One) {
            None => group..group + 1,
            Some(position) if position == group => group..group + varying,
            Some(_) => group + varying - 1..group + varying,
        }
    }

    /// [`range`](Self::range), where the groups that vary share equally what the others leave.
    #[inline(never)]
    pub(super) fn equal_range(self, group: usize) -> Range<usize> {
        let varying = self.fields.iter().filter(|field| field.arity != Arity::One).count();
        let share = self.total.saturating_sub(self.fields.len() - varying) / varying.max(1);
        let size = |field: &Field<TypeSet>| if field.arity == Arity::One { 1 } else { share };
        let start = self.fields[..group].iter().map(size).sum();
        start..start + size(&self.fields[group])
    }
}

/// The consecutive ranges whose lengths the property at `slot` lists.
#[inline]
pub(super) fn segments(op: Op<'_>, slot: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let mut end = 0usize;
    listed_sizes(op, slot).map(move |size| {
        let start = end;
        end = start.saturating_add(size.try_into().unwrap_or(0));
        start..end
    })
}

/// The numbers in the property at `slot`. There are none unless it is an `array<i32>`.
#[inline]
pub(super) fn listed_sizes(op: Op<'_>, slot: usize) -> impl ExactSizeIterator<Item = i32> + Clone {
    let words = op.property_at(slot).and_then(Attribute::get).and_then(DenseArray::words);
    words.unwrap_or_default().iter().map(|&word| i32::from_le_bytes(word))
}

/// The property that lists `sizes`. Most ops have one of a few short lists, so each thread caches those.
fn sizes_attribute(sizes: &[usize]) -> Option<Attribute> {
    thread_local!(static SHORT: RefCell<FxHashMap<u64, Attribute>> = RefCell::default());
    let make = || sizes.iter().map(|&size| size as i32).collect::<DenseArray>().into();
    Some(match short_list_key(sizes) {
        Some(key) => SHORT.with_borrow_mut(|known| known.entry(key.into()).or_insert_with(make).clone()),
        None => make(),
    })
}

/// `sizes` as the octal digits of a number, after a 1 that tells their count. `None` if they are too large or too many.
#[inline]
fn short_list_key(sizes: &[usize]) -> Option<u16> {
    let mut key = 1u16;
    for &size in sizes {
        if size >= 8 {
            return None;
        }
        key = key.checked_mul(8)? + size as u16;
    }
    Some(key)
}

impl OpName {
    /// The slot that holds the lengths of a group of [lists](Arity::Lists).
    fn list_sizes_slot(self, group: usize) -> Option<usize> {
        match self.0.description.operands[group].arity {
            Arity::Lists(sizes) => self.property_slot(sizes),
            _ => None,
        }
    }
}

impl<'a> Op<'a> {
    /// The positions among all operands of the declared group at `group`.
    #[inline]
    pub fn operand_group_range(self, group: usize) -> Range<usize> {
        Groups::operands(self).range(self, group)
    }

    /// The operands of the declared group at `group`.
    #[inline]
    pub fn operand_group(self, group: usize) -> Values<'a> {
        self.operands().slice(self.operand_group_range(group))
    }

    /// The results of the declared group at `group`.
    #[inline]
    pub fn result_group(self, group: usize) -> Values<'a> {
        self.results().slice(Groups::results(self).range(self, group))
    }

    /// The operands of each list in the group at `group`. A group that is not of [lists](Arity::Lists) is one list.
    pub fn operand_lists(self, group: usize) -> impl Iterator<Item = Values<'a>> + Clone {
        let (all, slot) = (self.operand_group(group), self.name().list_sizes_slot(group));
        let lists = slot.into_iter().flat_map(move |slot| segments(self, slot));
        lists.chain(slot.is_none().then_some(0..all.len())).map(move |range| all.slice(range))
    }
}

impl OpState {
    /// Records how many operands each declared group has, if the op needs that.
    #[inline]
    pub fn set_operand_sizes(&mut self, sizes: &[usize]) -> &mut Self {
        self.set_sizes(self.name.0.operand_sizes, sizes)
    }

    /// Records how many results each declared group has, if the op needs that.
    #[inline]
    pub fn set_result_sizes(&mut self, sizes: &[usize]) -> &mut Self {
        self.set_sizes(self.name.0.result_sizes, sizes)
    }

    /// Records how many operands each list has in the declared group of [lists](Arity::Lists) at `group`.
    pub fn set_list_sizes(&mut self, group: usize, sizes: impl IntoIterator<Item = usize>) -> &mut Self {
        self.set_sizes(self.name.list_sizes_slot(group), &SmallVec::<[usize; 4]>::from_iter(sizes))
    }

    /// Records that the group of [lists](Arity::Lists) at `group` has none, unless their lengths have been recorded.
    pub(crate) fn default_list_sizes(&mut self, group: usize) {
        if self.name.list_sizes_slot(group).is_some_and(|slot| self.property_at(slot).is_none()) {
            self.set_list_sizes(group, []);
        }
    }

    #[inline]
    fn set_sizes(&mut self, slot: Option<usize>, sizes: &[usize]) -> &mut Self {
        match slot {
            Some(slot) => self.set_property_at(slot, sizes_attribute(sizes)),
            None => self,
        }
    }
}

impl Ir {
    /// Replaces the operands of the declared group of `op` at `group`, and updates the properties that count them.
    #[track_caller]
    pub fn set_operand_group(&mut self, op: OpId, group: usize, values: &[ValueId]) {
        self.replace_group(op, group, values, &[values.len()]);
    }

    /// Replaces the lists of the declared group of `op` at `group`, and updates the properties that count them.
    #[track_caller]
    pub fn set_operand_lists(&mut self, op: OpId, group: usize, lists: &[impl AsRef<[ValueId]>]) {
        let (mut values, mut list_sizes) = (Vec::new(), Vec::new());
        for list in lists {
            values.extend_from_slice(list.as_ref());
            list_sizes.push(list.as_ref().len());
        }
        self.replace_group(op, group, &values, &list_sizes);
    }

    #[track_caller]
    fn replace_group(&mut self, op: OpId, group: usize, values: &[ValueId], list_sizes: &[usize]) {
        let view = self.op(op);
        let (name, range, old) = (view.name(), view.operand_group_range(group), view.operands().ids());
        self.set_operands(op, &[&old[..range.start], values, &old[range.end..]].concat());
        if let Some(slot) = name.0.operand_sizes {
            let mut sizes = SmallVec::<[usize; 4]>::new();
            for old in segments(self.op(op), slot) {
                sizes.push(if sizes.len() == group { values.len() } else { old.len() });
            }
            self.set_property_at(op, slot, sizes_attribute(&sizes));
        }
        if let Some(slot) = name.list_sizes_slot(group) {
            self.set_property_at(op, slot, sizes_attribute(list_sizes));
        }
    }
}
