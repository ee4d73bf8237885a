//! Buffers in the interpreter. The ops of other dialects read and write them through [`MemRef`].

mod access;
mod allocation;
mod buffer;
mod memref;
mod views;

use isogloss_ir::{Registry, ShortList, Type, Value, Values};
use isogloss_passes::interpreter::{Interpret, Machine, Trap};
use isogloss_shaped::{Extent, IndexList, MixedIndex, sizes_of};
pub use memref::MemRef;

use crate::ops;

pub(crate) fn register(registry: &mut Registry) {
    macro_rules! attach {
        ($($op:ident)*) => {$(registry.attach::<dyn Interpret, ops::$op>();)*};
    }
    attach! {
        Alloc Alloca AllocaScope AllocaScopeReturn AssumeAlignment AtomicRmw AtomicYield Cast CollapseShape Copy Dealloc
        Dim DistinctObjects DmaStart DmaWait ExpandShape ExtractAlignedPointerAsIndex ExtractStridedMetadata
        GenericAtomicRmw GetGlobal Load MemorySpaceCast Prefetch Rank Realloc ReinterpretCast Reshape Store SubView
        Transpose View
    }
}

/// The numbers that `indices` hold.
pub fn index_values<'a>(
    machine: &Machine<'a>,
    indices: impl IntoIterator<Item = Value<'a>>,
) -> Result<ShortList<i64>, Trap> {
    indices.into_iter().map(|index| machine.i64(index)).collect()
}

fn mixed_values<'a>(machine: &Machine<'a>, list: &IndexList<'a>) -> Result<ShortList<i64>, Trap> {
    let number = |index| match index {
        MixedIndex::Constant(number) => Ok(number),
        MixedIndex::Value(value) => machine.i64(value),
    };
    list.iter().map(number).collect()
}

/// `extents`, with the next of `operands` in the place of each that is dynamic.
fn fill_in<'a>(machine: &Machine<'a>, extents: &[Extent], operands: &mut Values<'a>) -> Result<ShortList<i64>, Trap> {
    let mut next = || machine.i64(operands.next().expect("a valid op has an operand for each dynamic extent"));
    extents.iter().map(|extent| extent.map_or_else(&mut next, Ok)).collect()
}

/// The sizes of a memref of type `ty` whose dynamic ones are `operands`.
fn actual_sizes<'a>(machine: &Machine<'a>, ty: Type, mut operands: Values<'a>) -> Result<ShortList<i64>, Trap> {
    fill_in(machine, &sizes_of(ty), &mut operands)
}
