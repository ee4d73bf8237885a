//! Finds the destructor of an object from the constant that points to its metadata.
//!
//! Swift defines the metadata as a constant global, and points into the middle of it with a `getelementptr`. The
//! destructor is the member two words before that address.

use isogloss_ir::attributes::Array;
use isogloss_ir::symbols::SymbolTables;
use isogloss_ir::{Op, SymbolRef, Type};
use isogloss_llvm::attributes::Expression;
use isogloss_llvm::ops::{self as llvm, Index, constant_of};
use isogloss_llvm::types::{ArrayType, StructType};

use super::layout::{has_64_bit_pointers, is_word};
use crate::interfaces::Metadata;
use crate::ops::WORD_SIZE;

/// How many words the destructor lies below the address of the metadata.
const DESTRUCTOR_OFFSET: usize = 2;

impl<'a> Metadata<'a> for llvm::Constant<'a> {
    fn destructor(&self, tables: &SymbolTables<'a>) -> Option<Op<'a>> {
        let address = self.value().get::<Expression>()?;
        if address.opcode().as_str() != "getelementptr" {
            return None;
        }
        let symbol = address.operands().next()?.value().get::<SymbolRef>()?;
        let indices: Option<Vec<i64>> = address.operands().skip(1).map(|index| index.value().as_i64()).collect();
        destructor_at(tables.resolve(**self, symbol)?.cast()?, address.source()?, &indices?, tables)
    }
}

impl<'a> Metadata<'a> for llvm::GetElementPtr<'a> {
    fn destructor(&self, tables: &SymbolTables<'a>) -> Option<Op<'a>> {
        let symbol = self.base().defined_by::<llvm::AddressOf>()?.global_name();
        let number = |index| match index {
            Index::Constant(index) => Some(i64::from(index)),
            Index::Dynamic(index) => constant_of(index)?.as_i64(),
        };
        let indices: Option<Vec<i64>> = self.indices().map(number).collect();
        destructor_at(tables.resolve(**self, symbol)?.cast()?, self.elem_type(), &indices?, tables)
    }
}

/// The destructor in the metadata that a `getelementptr` with `element_type` and `indices` finds in `global`.
fn destructor_at<'a>(
    global: llvm::Global<'a>,
    element_type: Type,
    indices: &[i64],
    tables: &SymbolTables<'a>,
) -> Option<Op<'a>> {
    let keeps_initial_value = global.is_constant() && !global.externally_initialized() && !global.is_interposable();
    if !keeps_initial_value || !has_64_bit_pointers(*global) {
        return None;
    }
    let position = word_index(element_type, indices, global.global_type())?.checked_sub(DESTRUCTOR_OFFSET)?;
    let members = global.initial_value()?;
    let destructor = members.get::<Array>()?.get(position)?.get::<SymbolRef>()?;
    tables.resolve(*global, destructor)
}

/// The member of a global of the type `global_type` that the indices lead to, if all members before it are words.
fn word_index(element_type: Type, indices: &[i64], global_type: Type) -> Option<usize> {
    let indices: Vec<usize> = indices.iter().map(|&index| index.try_into().ok()).collect::<Option<_>>()?;
    let word_size = WORD_SIZE as usize;
    // LLVM's optimiser rewrites the first of these forms into the others.
    let index = match indices[..] {
        [0, member] if element_type == global_type => member,
        [words] if is_word(element_type) => words,
        [bytes] if element_type == Type::i8() && bytes % word_size == 0 => bytes / word_size,
        _ => return None,
    };
    starts_with_words(global_type, index).then_some(index)
}

/// Whether the first `count` members of the aggregate `ty` are words.
fn starts_with_words(ty: Type, count: usize) -> bool {
    match ty.get::<StructType>() {
        Some(structure) => count <= structure.fields().len() && structure.fields().take(count).all(is_word),
        None => ty.get::<ArrayType>().is_some_and(|array| is_word(array.element())),
    }
}
