//! Tells how far the result of a `getelementptr` lies from its base.
//!
//! The optimiser needs that to see that two addresses are the same word, and that an address is past the header of its
//! object, where the count is. It assumes nothing of the target but pointers of 64 bits. Padding only adds bytes, so
//! the sum of the sizes of the earlier members is always a lower bound. It is exact where no target has padding.
//!
//! Only the first few members and levels of a type are looked at, so the cost for each index is bounded.

use isogloss_ir::{Op, Type};
use isogloss_llvm::attributes::{DATA_LAYOUT, NoWrapFlags};
use isogloss_llvm::ops::{self as llvm, Index, constant_of};
use isogloss_llvm::types::{ArrayType, StructType, pointer};

use super::signs::is_never_negative;
use crate::interfaces::{Origin, PointerUse};
use crate::ops::WORD_SIZE;

/// How many members of an aggregate are looked at.
const MEMBER_LIMIT: usize = 8;
/// How deep in an aggregate members are looked at.
const DEPTH_LIMIT: usize = 4;
/// An offset or an index past this is not followed, since the address might wrap round.
const OFFSET_LIMIT: u64 = 1 << 31;

/// Whether `ty` is a pointer, or an integer that can hold a whole one.
pub(super) fn is_word(ty: Type) -> bool {
    ty == pointer(0) || ty == Type::i64()
}

/// Whether the data layout around `op` gives pointers 64 bits, which is the default.
pub(super) fn has_64_bit_pointers(op: Op<'_>) -> bool {
    let layout = op.ancestors().find_map(|outer| outer.discardable_attributes().get(DATA_LAYOUT)?.as_text()?.as_str());
    let entries = layout.unwrap_or("").split('-');
    let mut sizes = entries.filter_map(|entry| entry.strip_prefix("p:").or(entry.strip_prefix("p0:")));
    sizes.all(|size| size.starts_with("64"))
}

/// A number of bytes, or a lower bound on it.
#[derive(Clone, Copy)]
struct Bytes {
    least: u64,
    is_exact: bool,
}

impl Bytes {
    const UNKNOWN: Self = Self { least: 0, is_exact: false };

    fn exactly(least: u64) -> Self {
        Self { least, is_exact: true }
    }

    fn plus(self, other: Self) -> Self {
        Self { least: self.least.saturating_add(other.least), is_exact: self.is_exact && other.is_exact }
    }

    fn times(self, count: u64) -> Self {
        Self { least: self.least.saturating_mul(count), is_exact: self.is_exact || count == 0 }
    }
}

fn size_of(ty: Type, depth: usize) -> Bytes {
    if is_word(ty) {
        Bytes::exactly(WORD_SIZE)
    } else if let Some(bits) = ty.bit_width() {
        Bytes { least: bits.div_ceil(8).into(), is_exact: matches!(bits, 8 | 16 | 32 | 64) }
    } else if depth == DEPTH_LIMIT {
        Bytes::UNKNOWN
    } else if let Some(structure) = ty.get::<StructType>() {
        field_offset(structure, structure.fields().len(), depth + 1)
    } else if let Some(array) = ty.get::<ArrayType>() {
        size_of(array.element(), depth + 1).times(array.length())
    } else {
        Bytes::UNKNOWN
    }
}

/// The bytes before `field`. One past the last field gives the size of the struct.
fn field_offset(structure: &StructType, field: usize, depth: usize) -> Bytes {
    let has_no_padding = || structure.is_packed() || structure.fields().take(field + 1).all(is_word);
    let is_exact = field == 0 || (field <= MEMBER_LIMIT && has_no_padding());
    let mut offset = Bytes { least: 0, is_exact };
    for earlier in structure.fields().take(field.min(MEMBER_LIMIT)) {
        offset = offset.plus(size_of(earlier, depth));
    }
    offset
}

/// The bytes of `count` elements of an array, where `None` is a count that is not constant.
fn size_of_elements(element: Type, count: Option<u64>) -> Bytes {
    count.map_or(Bytes::UNKNOWN, |count| size_of(element, 0).times(count))
}

fn constant_index(index: Index<'_>) -> Option<i64> {
    match index {
        Index::Constant(number) => Some(number.into()),
        Index::Dynamic(value) => constant_of(value)?.as_i64(),
    }
}

/// Whether `index` is sure not to lower the address that `op` computes. Only then is the offset bounded from below.
fn moves_forward<'a>(op: llvm::GetElementPtr<'a>, index: Index<'a>) -> bool {
    if let Some(number) = constant_index(index) {
        return u64::try_from(number).is_ok_and(|number| number <= OFFSET_LIMIT);
    }
    // With `nuw` the address cannot decrease. With `nusw` it cannot unless the index is negative.
    op.no_wrap().contains(NoWrapFlags::NUW)
        || (op.no_wrap().contains(NoWrapFlags::NUSW)
            && matches!(index, Index::Dynamic(value) if is_never_negative(value)))
}

/// The distance from the base of `op` to its result, given that no index is negative.
fn total_offset(op: llvm::GetElementPtr<'_>) -> Bytes {
    let mut indices = op.indices().map(|index| constant_index(index).map(i64::unsigned_abs));
    let mut ty = op.elem_type();
    // The first index steps over whole values, and each other one steps into the current type.
    let mut offset = size_of_elements(ty, indices.next().unwrap_or(Some(0)));
    for index in indices {
        if let (Some(structure), Some(field)) = (ty.get::<StructType>(), index) {
            offset = offset.plus(field_offset(structure, field as usize, 0));
            ty = structure.field(field as usize).unwrap_or(ty);
        } else if let Some(array) = ty.get::<ArrayType>() {
            ty = array.element();
            offset = offset.plus(size_of_elements(ty, index));
        } else {
            offset = offset.plus(Bytes::UNKNOWN);
        }
    }
    offset
}

impl<'a> PointerUse<'a> for llvm::GetElementPtr<'a> {
    fn origin(&self) -> Origin<'a> {
        // The types differ if a vector of indices makes a vector of pointers.
        if self.result().ty() != self.base().ty() || !self.indices().all(|index| moves_forward(*self, index)) {
            return Origin::Unknown;
        }
        match total_offset(*self) {
            Bytes { least, .. } if least > OFFSET_LIMIT => Origin::Unknown,
            Bytes { least: 0, is_exact: true } => Origin::Same(self.base()),
            Bytes { least, is_exact: true } => Origin::At(self.base(), least),
            Bytes { least, is_exact: false } => Origin::Inside(self.base(), least),
        }
    }
}
