//! Which operands and results belong to which declared field.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Arity;
use super::description::{Field, TypeRule};
use crate::attributes::DenseArray;
use crate::{Attribute, Ir, Op, OpId, OpName, OpState, ValueId, Values};

/// The declared groups of an op's operands or results.
#[derive(Clone, Copy)]
pub(super) struct Groups {
    pub(super) fields: &'static [Field<TypeRule>],
    /// The slot of the property that holds their sizes, if more than one varies.
    pub(super) sizes: Option<usize>,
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
            total: op.operands().len(),
            noun: "operand",
        }
    }

    #[inline]
    pub(super) fn results(op: Op<'_>) -> Self {
        let info = op.name().0;
        Self { fields: &info.description.results, sizes: info.result_sizes, total: op.results().len(), noun: "result" }
    }

    /// The positions of `group`. They may lie past the end if the op is invalid.
    #[inline]
    pub(super) fn range(self, op: Op<'_>, group: usize) -> Range<usize> {
        if let Some(slot) = self.sizes {
            return segments(op, slot).nth(group).unwrap_or_default();
        }
        let varying = (self.total + 1).saturating_sub(self.fields.len());
        match self.fields[..=group].iter().position(|field| field.arity != Arity::One) {
            None => group..group + 1,
            Some(position) if position == group => group..group + varying,
            Some(_) => group + varying - 1..group + varying,
        }
    }
}

/// The consecutive ranges whose lengths the property at `slot` lists.
pub(super) fn segments(op: Op<'_>, slot: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let lengths = op.property_at(slot).and_then(Attribute::get).into_iter().flat_map(DenseArray::integers);
    lengths.scan(0usize, |end, length| {
        let start = *end;
        *end = start.saturating_add(length.try_into().unwrap_or(0));
        Some(start..*end)
    })
}

/// The property that lists `sizes`. Most ops have one of a few short lists, so each thread shares those.
fn sizes_attribute(sizes: impl Iterator<Item = usize> + Clone) -> Option<Attribute> {
    thread_local!(static SHORT: RefCell<FxHashMap<u16, Attribute>> = RefCell::default());
    let make = || sizes.clone().map(|size| size as i32).collect::<DenseArray>().into();
    let with_digit = |key: u16, size: usize| (size < 8).then(|| Some(key.checked_mul(8)? + size as u16))?;
    Some(match sizes.clone().try_fold(1, with_digit) {
        Some(key) => SHORT.with_borrow_mut(|known| known.entry(key).or_insert_with(make).clone()),
        None => make(),
    })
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
        self.set_sizes(self.name.0.operand_sizes, sizes.iter().copied())
    }

    /// Records how many results each declared group has, if the op needs that.
    #[inline]
    pub fn set_result_sizes(&mut self, sizes: &[usize]) -> &mut Self {
        self.set_sizes(self.name.0.result_sizes, sizes.iter().copied())
    }

    /// Records how many operands each list has in the declared group of [lists](Arity::Lists) at `group`.
    pub fn set_list_sizes(
        &mut self,
        group: usize,
        sizes: impl IntoIterator<Item = usize, IntoIter: Clone>,
    ) -> &mut Self {
        self.set_sizes(self.name.list_sizes_slot(group), sizes.into_iter())
    }

    #[inline]
    fn set_sizes(&mut self, slot: Option<usize>, sizes: impl Iterator<Item = usize> + Clone) -> &mut Self {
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
        self.set_operand_lists(op, group, &[values]);
    }

    /// Replaces the lists of the declared group of `op` at `group`, and updates the properties that count them.
    #[track_caller]
    pub fn set_operand_lists(&mut self, op: OpId, group: usize, lists: &[impl AsRef<[ValueId]>]) {
        let view = self.op(op);
        let (range, list_sizes) = (view.operand_group_range(group), view.name().list_sizes_slot(group));
        let mut operands = view.operands().ids();
        let values = lists.iter().flat_map(|list| list.as_ref()).copied();
        let sizes = view.name().0.operand_sizes.map(|slot| {
            let size = |(at, old): (usize, Range<usize>)| if at == group { values.clone().count() } else { old.len() };
            (slot, sizes_attribute(segments(view, slot).enumerate().map(size)))
        });
        let list_sizes = list_sizes.map(|slot| (slot, sizes_attribute(lists.iter().map(|list| list.as_ref().len()))));
        operands.splice(range, values);
        self.set_operands(op, &operands);
        sizes.into_iter().chain(list_sizes).for_each(|(slot, sizes)| self.set_property_at(op, slot, sizes));
    }
}
