//! Lowering loads, stores and prefetches.

use isogloss_ir::OpState;
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::Descriptor;
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;

use crate::ops::{Load, Prefetch, Store};

pub(super) fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    conversion.with(load).with(store).with(prefetch)
}

fn load(op: Load<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (memref, indices) = (Descriptor::of(op.memref(), converted)?, converted.values(op.indices()));
    let (ty, alignment, is_nontemporal) =
        (converted.ty(op.result().ty())?, op.alignment(), op.nontemporal() == Some(true));
    Rewrite::replace(move |b| {
        let address = memref.address_within_bounds(b, &indices);
        llvm::Load::builder(address, ty).alignment(alignment).nontemporal(is_nontemporal).build(b)
    })
}

fn store(op: Store<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (memref, indices) = (Descriptor::of(op.memref(), converted)?, converted.values(op.indices()));
    let (value, alignment, is_nontemporal) =
        (converted.value(op.value()), op.alignment(), op.nontemporal() == Some(true));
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
