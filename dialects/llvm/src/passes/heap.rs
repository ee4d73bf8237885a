//! Calling `malloc`, `free` and `memcpy` from lowered code.

use isogloss_ir::layout::DataLayout;
use isogloss_ir::{Builder, Op, OpDef, OpId, OpState, Type, ValueId};
use isogloss_passes::conversion::Converted;

use super::LibraryFunction;
use crate::ops;
use crate::types::{WIDEST, pointer};

fn malloc_of(size: Type) -> LibraryFunction {
    LibraryFunction::new("malloc", vec![size], Some(pointer(0)))
}

fn free() -> LibraryFunction {
    LibraryFunction::new("free", vec![pointer(0)], None)
}

/// `malloc` and `free` as `op` would call them, for [`LibraryCalls`](super::LibraryCalls).
pub fn functions_for(op: Op<'_>) -> Vec<LibraryFunction> {
    // A data layout that is not valid is reported by the conversion.
    let bits = DataLayout::of(op).map_or(64, |layout| layout.index_bits.clamp(1, WIDEST));
    vec![malloc_of(Type::integer(bits)), free()]
}

/// Has the module declare `malloc`, which takes a lowered `index`.
pub fn declare_malloc(converted: &Converted<'_>) -> Option<()> {
    let malloc = malloc_of(converted.ty(Type::index())?);
    converted.declare("malloc", move |b| malloc.declare(b));
    Some(())
}

/// Has the module declare `free`.
pub fn declare_free(converted: &Converted<'_>) {
    converted.declare("free", |b| free().declare(b));
}

/// Builds a call of `malloc`.
pub fn build_malloc(b: &mut Builder<'_>, size: ValueId) -> ValueId {
    let call = ops::Call::direct(b, "malloc", &[size], Some(pointer(0)));
    b.op(call).result(0).id()
}

/// Builds a call of `free`.
pub fn build_free(b: &mut Builder<'_>, address: ValueId) -> OpId {
    ops::Call::direct(b, "free", &[address], None)
}

/// Builds a copy of `size` bytes.
pub fn build_memcpy(b: &mut Builder<'_>, target: ValueId, source: ValueId, size: ValueId) -> OpId {
    let mut copy = OpState::new(ops::Memcpy::op_name());
    copy.add_operands([target, source, size]).set_property("isVolatile", false);
    b.insert(copy)
}
