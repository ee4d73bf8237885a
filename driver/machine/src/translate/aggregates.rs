//! The members of structs and arrays, and the lanes of vectors.

use isogloss_ir::Value;
use isogloss_llvm::ops;

use super::Translator;
use super::values::constant_bits;
use crate::emit::{Parts, Sign};
use crate::shape::Leaf;
use crate::unsupported::{Fallible, refuse};

/// The lane that `position` names, if it is a constant. One that is out of range gives poison, so any lane will do.
fn known_lane(position: Value<'_>, vector: Leaf) -> Option<usize> {
    constant_bits(position).map(|index| index.min(vector.lane_count() as u128 - 1) as usize)
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn extract_member(&mut self, op: ops::ExtractValue<'a>) -> Fallible<()> {
        let whole = self.get(op.container())?;
        let member = self.emit.shapes.parts_of_member(op.container().ty(), op.position().integers())?;
        self.set(op.result(), Parts::from_slice(&whole[member]))
    }

    pub(super) fn insert_member(&mut self, op: ops::InsertValue<'a>) -> Fallible<()> {
        let mut whole = self.get(op.container())?;
        let member = self.emit.shapes.parts_of_member(op.container().ty(), op.position().integers())?;
        whole[member].copy_from_slice(&self.get(op.value())?);
        self.forget_if_last_use(op.container());
        self.set(op.result(), whole)
    }

    /// Keeps a chain of insertions from taking quadratic memory.
    fn forget_if_last_use(&mut self, value: Value<'a>) {
        if value.single_use().is_some() {
            self.values.remove(&value.id());
        }
    }

    pub(super) fn extract_lane(&mut self, op: ops::ExtractElement<'a>) -> Fallible<()> {
        let (leaf, parts) = (self.leaf_of(op.vector())?, self.get(op.vector())?);
        let lane = match known_lane(op.position(), leaf) {
            Some(index) => self.emit.lane(leaf, &parts, index),
            None => {
                let index = self.get_word(op.position(), Sign::Unsigned)?;
                self.emit.dynamic_lane(leaf, &parts, index)
            }
        };
        self.set_scalar(op.result(), lane)
    }

    pub(super) fn insert_lane(&mut self, op: ops::InsertElement<'a>) -> Fallible<()> {
        let (leaf, mut parts, lane) =
            (self.leaf_of(op.vector())?, self.get(op.vector())?, self.get_scalar(op.value())?);
        match known_lane(op.position(), leaf) {
            Some(index) => self.emit.set_lane(leaf, &mut parts, index, lane),
            None => {
                let index = self.get_word(op.position(), Sign::Unsigned)?;
                parts = self.emit.with_dynamic_lane(leaf, &parts, index, lane);
            }
        }
        self.forget_if_last_use(op.vector());
        self.set(op.result(), parts)
    }

    pub(super) fn shuffle(&mut self, op: ops::ShuffleVector<'a>) -> Fallible<()> {
        let (source, result) = (self.leaf_of(op.first())?, self.leaf_of(op.result())?);
        if result.lane != source.lane || op.mask().len() != result.lane_count() {
            refuse!("its result does not fit its mask");
        }
        // A lane that is poison may be any. A copy of its neighbour needs no further source.
        let mut mask = Vec::new();
        for index in op.mask().integers() {
            let picked = usize::try_from(index).ok().filter(|&index| index < 2 * source.lane_count());
            mask.push(picked.or(mask.last().copied()).unwrap_or(0));
        }
        let (first, second) = (self.get(op.first())?, self.get(op.second())?);
        let shuffled = self.emit.shuffle(source, [&first, &second], &mask, result);
        self.set(op.result(), shuffled)
    }
}
