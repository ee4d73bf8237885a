//! Lowering loads, stores and prefetches.

use isogloss_ir::types::VectorType;
use isogloss_ir::{FloatFormat, OpState, Type};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::Descriptor;
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;

use crate::ops::{Load, Prefetch, Store};

pub(super) fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion.with(load).with(store).with(prefetch)
}

/// LLVM would take a vector to be aligned to its whole size. It need not be, if it is a view of a buffer of scalars.
fn alignment_of(stated: Option<i64>, element: Type) -> Option<i64> {
    let of_scalars = |vector: &VectorType| match vector
        .element()
        .integer_width()
        .or(vector.element().float_format().map(FloatFormat::width))
    {
        Some(width @ (16 | 32 | 64)) => i64::from(width / 8),
        _ => 1,
    };
    stated.or(element.get().map(of_scalars))
}

fn load(op: Load<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (memref, indices) = (Descriptor::of(op.memref(), converted)?, converted.values(op.indices()));
    let (ty, alignment, is_nontemporal) = (
        converted.ty(op.result().ty())?,
        alignment_of(op.alignment(), op.result().ty()),
        op.nontemporal() == Some(true),
    );
    Rewrite::replace(move |b| {
        let address = memref.address_within_bounds(b, &indices);
        llvm::Load::builder(address, ty).alignment(alignment).nontemporal(is_nontemporal).build(b)
    })
}

fn store(op: Store<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (memref, indices) = (Descriptor::of(op.memref(), converted)?, converted.values(op.indices()));
    let (value, alignment, is_nontemporal) =
        (converted.value(op.value()), alignment_of(op.alignment(), op.value().ty()), op.nontemporal() == Some(true));
    Rewrite::replace(move |b| {
        let address = memref.address_within_bounds(b, &indices);
        llvm::Store::builder(value, address).alignment(alignment).nontemporal(is_nontemporal).build(b)
    })
}

fn prefetch(op: Prefetch<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (memref, indices) = (Descriptor::of(op.memref(), converted)?, converted.values(op.indices()));
    let mut state = OpState::new(llvm::Intrinsic::op_named("prefetch")?);
    state.set_property("rw", i32::from(op.is_write())).set_property("hint", op.locality());
    state.set_property("cache", i32::from(op.is_data_cache()));
    Rewrite::replace(move |b| {
        state.add_operand(memref.element_address(b, &indices));
        b.insert(state)
    })
}
