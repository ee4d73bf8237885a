//! Offsets in LLVM's aggregates, as far as they are the same for all targets with pointers of 64 bits.

use isogloss_ir::attributes::Array;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Op, SymbolRef, Type};
use isogloss_llvm::attributes::{DATA_LAYOUT, Expression, NoWrapFlags};
use isogloss_llvm::ops::{self as llvm, Index, constant_of};
use isogloss_llvm::types::{ArrayType, StructType, pointer};

use super::signs::is_never_negative;
use crate::interfaces::{Metadata, Origin, PointerUse};
use crate::ops::WORD_SIZE;

/// How many members of an aggregate are looked at.
const MEMBER_LIMIT: usize = 8;
/// How deep in an aggregate members are looked at.
const DEPTH_LIMIT: usize = 4;
/// An offset or an index past this is not followed, since the address might wrap round.
const OFFSET_LIMIT: u64 = 1 << 31;

pub(super) fn is_word(ty: Type) -> bool {
    ty == pointer(0) || ty == Type::i64()
}

pub(super) fn has_wide_pointers(op: Op<'_>) -> bool {
    let layout = op.ancestors().find_map(|outer| outer.discardable_attributes().get(DATA_LAYOUT)?.as_text()?.as_str());
    let mut sizes =
        layout.unwrap_or("").split('-').filter_map(|part| part.strip_prefix("p:").or(part.strip_prefix("p0:")));
    sizes.all(|size| size.starts_with("64"))
}

/// A number of bytes, or the least that it can be.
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

fn size(ty: Type, depth: usize) -> Bytes {
    match (ty.get::<StructType>(), ty.get::<ArrayType>(), ty.bit_width()) {
        _ if is_word(ty) => Bytes::exactly(WORD_SIZE),
        (.., Some(bits)) => Bytes { least: bits.div_ceil(8).into(), is_exact: matches!(bits, 8 | 16 | 32 | 64) },
        _ if depth == DEPTH_LIMIT => Bytes::UNKNOWN,
        (Some(structure), ..) => offset(structure, structure.fields().len(), depth + 1),
        (_, Some(array), _) => size(array.element(), depth + 1).times(array.length()),
        _ => Bytes::UNKNOWN,
    }
}

/// The bytes before a field. A struct that is not packed has no padding if it holds only words.
fn offset(structure: &StructType, field: usize, depth: usize) -> Bytes {
    let is_exact = field <= MEMBER_LIMIT && (structure.is_packed() || structure.fields().take(field + 1).all(is_word));
    let sizes = structure.fields().take(field.min(MEMBER_LIMIT)).map(|ty| size(ty, depth));
    sizes.fold(Bytes { least: 0, is_exact: is_exact || field == 0 }, Bytes::plus)
}

impl<'a> PointerUse<'a> for llvm::GetElementPtr<'a> {
    fn origin(&self) -> Origin<'a> {
        let number = |index| match index {
            Index::Constant(number) => Some(i64::from(number)),
            Index::Dynamic(value) => constant_of(value)?.as_i64(),
        };
        let leads_forward = |index| match (number(index), index) {
            (Some(number), _) => u64::try_from(number).is_ok_and(|number| number <= OFFSET_LIMIT),
            (None, _) if self.no_wrap().contains(NoWrapFlags::NUW) => true,
            (None, Index::Dynamic(value)) => self.no_wrap().contains(NoWrapFlags::NUSW) && is_never_negative(value),
            (None, Index::Constant(_)) => false,
        };
        if self.result().ty() != self.base().ty() || !self.indices().all(leads_forward) {
            return Origin::Unknown;
        }
        let over = |ty, step: Option<u64>| step.map_or(Bytes::UNKNOWN, |step| size(ty, 0).times(step));
        let (mut steps, mut ty) = (self.indices().map(|index| number(index).map(i64::unsigned_abs)), self.elem_type());
        let mut bytes = over(ty, steps.next().unwrap_or(Some(0)));
        for step in steps {
            let (skipped, member) = match (ty.get::<StructType>().zip(step), ty.get().map(ArrayType::element)) {
                (Some((structure, step)), _) => (offset(structure, step as usize, 0), structure.field(step as usize)),
                (_, Some(element)) => (over(element, step), Some(element)),
                _ => (Bytes::UNKNOWN, None),
            };
            (bytes, ty) = (bytes.plus(skipped), member.unwrap_or(ty));
        }
        match bytes {
            Bytes { least, .. } if least > OFFSET_LIMIT => Origin::Unknown,
            Bytes { least: 0, is_exact: true } => Origin::Same(self.base()),
            Bytes { least, is_exact: true } => Origin::At(self.base(), least),
            Bytes { least, .. } => Origin::Inside(self.base(), least),
        }
    }
}

/// Whether the first `count` members of an aggregate are words.
fn starts_with_words(ty: Type, count: usize) -> bool {
    let of_struct =
        |structure: &StructType| count <= structure.fields().len() && structure.fields().take(count).all(is_word);
    ty.get().is_some_and(of_struct) || ty.get().map(ArrayType::element).is_some_and(is_word)
}

/// Which word of a global of the type `held` the constant `address` points to.
fn word_index(address: &Expression, held: Type) -> Option<usize> {
    let indices = address.operands().skip(1).map(|index| usize::try_from(index.value().as_i64()?).ok());
    let (source, word_size) = (address.source()?, WORD_SIZE as usize);
    let index = match indices.collect::<Option<Vec<_>>>()?[..] {
        [0, member] if source == held => member,
        [words] if is_word(source) => words,
        [bytes] if source == Type::i8() && bytes % word_size == 0 => bytes / word_size,
        _ => return None,
    };
    starts_with_words(held, index).then_some(index)
}

impl<'a> Metadata<'a> for llvm::Constant<'a> {
    fn destructor(&self, tables: &SymbolTables<'a>) -> Option<Op<'a>> {
        let address =
            self.value().get::<Expression>().filter(|address| address.opcode().as_str() == "getelementptr")?;
        let symbol = address.operands().next()?.value().get::<SymbolRef>()?;
        let global = tables.resolve(**self, symbol)?.cast::<llvm::Global>()?;
        if !global.is_constant()
            || global.externally_initialized()
            || global.is_interposable()
            || !has_wide_pointers(*global)
        {
            return None;
        }
        let (members, index) = (global.initial_value()?, word_index(address, global.global_type())?);
        tables.resolve(*global, members.get::<Array>()?.get(index.checked_sub(2)?)?.get()?)
    }
}
