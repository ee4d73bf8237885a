//! Where LLVM's values point, and what its instructions do with them.

use isogloss_ir::attributes::Array;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Attribute, Op, SymbolRef, Type, Value};
use isogloss_llvm::attributes::{DATA_LAYOUT, Expression, Ordering};
use isogloss_llvm::ops::{self as llvm, Index, constant_of};
use isogloss_llvm::types::{ArrayType, StructType, pointer};

use super::calls::is_replaceable;
use crate::interfaces::{Metadata, Origin, Packing, PointerUse, Role};
use crate::ops::WORD_SIZE;

/// How many members of an aggregate are looked at, and how many `insertvalue` ops are looked through.
const MEMBER_LIMIT: usize = 8;
/// How deep in an aggregate members are looked at.
const DEPTH_LIMIT: usize = 3;

fn is_word(ty: Type) -> bool {
    ty == pointer(0) || ty == Type::i64()
}

macro_rules! casts {
    ($($op:ident)*) => {$(
        impl<'a> PointerUse<'a> for llvm::$op<'a> {
            fn origin(&self) -> Origin<'a> {
                let is_whole = is_word(self.value().ty()) && is_word(self.result().ty());
                if is_whole { Origin::Same(self.value()) } else { Origin::Unknown }
            }
        }
    )*};
}
casts!(Bitcast IntToPtr PtrToInt);

macro_rules! inspectors {
    ($($op:ident)*) => {$(
        impl<'a> PointerUse<'a> for llvm::$op<'a> {
            fn role(&self, _: usize) -> Role {
                Role::Inspected
            }
        }
    )*};
}
inspectors!(DebugRecord DebugTag ICmp Load MetadataValue Phi);

impl<'a> PointerUse<'a> for llvm::Zero<'a> {
    fn origin(&self) -> Origin<'a> {
        Origin::Null
    }
}

impl<'a> PointerUse<'a> for llvm::Constant<'a> {
    fn origin(&self) -> Origin<'a> {
        if self.value().as_i64() == Some(0) { Origin::Null } else { Origin::Unknown }
    }
}

impl<'a> PointerUse<'a> for llvm::Store<'a> {
    fn role(&self, operand: usize) -> Role {
        match operand {
            0 => Role::Escapes,
            _ if self.is_volatile() || self.ordering() != Ordering::NotAtomic => Role::Inspected,
            _ => Role::Filled,
        }
    }
}

impl<'a> PointerUse<'a> for llvm::ExtractValue<'a> {
    fn origin(&self) -> Origin<'a> {
        let inserts = std::iter::successors(self.container().defined_by::<llvm::InsertValue>(), |insert| {
            insert.container().defined_by()
        });
        let first = self.position().integers().next();
        let latest = inserts.take(MEMBER_LIMIT).find(|insert| insert.position().integers().next() == first);
        match latest.filter(|insert| insert.position() == self.position()) {
            Some(insert) => Origin::Same(insert.value()),
            None => Origin::Unknown,
        }
    }
}

/// No more than the bytes that a value of this type takes.
fn least_size(ty: Type, depth: usize) -> u64 {
    match (ty.get::<StructType>(), ty.get::<ArrayType>()) {
        _ if depth == DEPTH_LIMIT => 0,
        (Some(structure), _) => least_offset(structure, usize::MAX, depth + 1),
        (_, Some(array)) => array.length().saturating_mul(least_size(array.element(), depth + 1)),
        _ if is_word(ty) => WORD_SIZE,
        _ => ty.bit_width().map_or(0, |bits| bits.div_ceil(8).into()),
    }
}

/// No more than the bytes before a field.
fn least_offset(structure: &StructType, field: usize, depth: usize) -> u64 {
    structure.fields().take(field.min(MEMBER_LIMIT)).map(|ty| least_size(ty, depth)).fold(0, u64::saturating_add)
}

impl<'a> PointerUse<'a> for llvm::GetElementPtr<'a> {
    fn origin(&self) -> Origin<'a> {
        let number = |index| match index {
            Index::Constant(number) => Some(i64::from(number)),
            Index::Dynamic(value) => constant_of(value)?.as_i64(),
        };
        if self.result().ty() != self.base().ty() || self.indices().any(|index| number(index).is_some_and(|n| n < 0)) {
            return Origin::Unknown;
        }
        if self.indices().all(|index| number(index) == Some(0)) {
            return Origin::Same(self.base());
        }
        let mut steps = self.indices().map(|index| number(index).map_or(0, i64::unsigned_abs));
        let mut ty = self.elem_type();
        let mut bytes = steps.next().unwrap_or(0).saturating_mul(least_size(ty, 0));
        for step in steps {
            let (skipped, member) = match (ty.get::<StructType>(), ty.get::<ArrayType>()) {
                (Some(structure), _) => (least_offset(structure, step as usize, 0), structure.field(step as usize)),
                (_, Some(array)) => (step.saturating_mul(least_size(array.element(), 0)), Some(array.element())),
                _ => break,
            };
            (bytes, ty) = (bytes.saturating_add(skipped), member.unwrap_or(ty));
        }
        Origin::Inside(self.base(), bytes)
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
        let layout =
            global.parent()?.attribute(DATA_LAYOUT).and_then(Attribute::as_text).and_then(|text| text.as_str());
        let has_other_words = layout
            .is_some_and(|layout| layout.split('-').any(|part| part.starts_with("p:") && !part.starts_with("p:64")));
        if !global.is_constant()
            || global.externally_initialized()
            || is_replaceable(global.linkage())
            || has_other_words
        {
            return None;
        }
        let (members, index) = (global.initial_value()?, word_index(address, global.global_type())?);
        tables.resolve(*global, members.get::<Array>()?.get(index.checked_sub(2)?)?.get()?)
    }
}

impl<'a> Packing<'a> for llvm::InsertValue<'a> {
    fn three_members(&self) -> Option<[(Op<'a>, usize); 3]> {
        let before = |value: Value<'a>| value.single_use().and(value.defined_by::<llvm::InsertValue>());
        let second = before(self.container())?;
        let inserts = [before(second.container())?, second, *self];
        let sets = |member| inserts.iter().any(|insert| insert.position().integers().eq([member]));
        let has_three = self.result().ty().get::<StructType>()?.fields().len() == 3;
        let is_whole = has_three && (0..3).all(sets) && inserts.iter().all(|insert| is_word(insert.value().ty()));
        is_whole.then(|| inserts.map(|insert| (*insert, 1)))
    }
}
