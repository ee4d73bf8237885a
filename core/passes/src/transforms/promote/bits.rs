//! Moving bytes between values that cover different ranges of a slot.

use std::ops::Range;

use isogloss_ir::{Builder, Type, ValueId};

use super::segments::{integer_of, length};
use crate::memory::{ByteRules, Environment};

/// A value, with the bytes of the slot that it stands for.
#[derive(Clone, Debug)]
pub(super) struct Bytes {
    pub(super) value: ValueId,
    pub(super) range: Range<u64>,
}

pub(super) struct Converter<'c> {
    /// `None` for a dialect whose accesses always have the range and type of one segment.
    pub(super) rules: Option<&'c dyn ByteRules>,
    pub(super) environment: &'c Environment,
}

impl Converter<'_> {
    fn rules(&self) -> &dyn ByteRules {
        self.rules.expect("only a dialect with rules for bytes has accesses that differ from their segments")
    }

    fn is_big_endian(&self) -> bool {
        self.environment.data_layout().is_some_and(|layout| layout.is_big_endian)
    }

    /// How many bits of an integer for `whole` are less significant than those for `part`.
    fn shift(&self, whole: &Range<u64>, part: &Range<u64>) -> u32 {
        8 * (if self.is_big_endian() { whole.end - part.end } else { part.start - whole.start }) as u32
    }

    pub(super) fn reinterpret(&self, b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
        if b.value(value).ty() == ty { value } else { self.rules().reinterpret(b, value, ty, self.environment) }
    }

    fn as_integer(&self, b: &mut Builder<'_>, bytes: &Bytes) -> ValueId {
        self.reinterpret(b, bytes.value, integer_of(&bytes.range))
    }

    /// The bytes `part` of `whole`.
    pub(super) fn extract(&self, b: &mut Builder<'_>, whole: &Bytes, part: Range<u64>) -> Bytes {
        if part == whole.range {
            return whole.clone();
        }
        let integer = self.as_integer(b, whole);
        let value = self.rules().extract_bits(b, integer, self.shift(&whole.range, &part), 8 * length(&part) as u32);
        Bytes { value, range: part }
    }

    /// `whole` with `part` in the place of some of its bytes, as an integer.
    pub(super) fn replace(&self, b: &mut Builder<'_>, whole: &Bytes, part: &Bytes) -> ValueId {
        let (old, new) = (self.as_integer(b, whole), self.as_integer(b, part));
        self.rules().replace_bits(b, old, self.shift(&whole.range, &part.range), new)
    }

    /// The value of type `ty` that has the bytes of `parts`, which follow each other in memory.
    pub(super) fn join(&self, b: &mut Builder<'_>, parts: &[Bytes], ty: Type) -> ValueId {
        if let [only] = parts {
            return self.reinterpret(b, only.value, ty);
        }
        let mut integers: Vec<ValueId> = parts.iter().map(|part| self.as_integer(b, part)).collect();
        if self.is_big_endian() {
            integers.reverse();
        }
        let joined = self.rules().concatenate(b, &integers);
        self.reinterpret(b, joined, ty)
    }
}
