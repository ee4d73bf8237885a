//! The loads and stores that the generic passes may forward, merge, hoist and remove.
//!
//! Those passes take an access to cover as many bytes as its type has, from its address on. So an op is offered to them only if
//! it moves all of a vector with one dimension, to or from adjacent elements. Any other op just has its effect.

use isogloss_ir::types::MemRefType;
use isogloss_ir::{Op, Registry, Value, Values};
use isogloss_memref::passes::constant_address;
use isogloss_passes::memory::{Access, Address, Environment, MemoryAccess};
use isogloss_passes::rewrite::constant_of;

use crate::ops::{Load, Mask, Store, Transfer, TransferRead, TransferWrite, has_unit_inner_stride};
use crate::types::{count, is_scalable, rank};

pub(super) fn register(registry: &mut Registry) {
    registry.attach::<dyn MemoryAccess, Load>().attach::<dyn MemoryAccess, Store>();
    registry.attach::<dyn MemoryAccess, TransferRead>().attach::<dyn MemoryAccess, TransferWrite>();
}

fn run_address<'a>(
    base: Value<'a>,
    indices: Values<'a>,
    vector: Value<'a>,
    layout: &Environment,
) -> Option<Address<'a>> {
    let (vector, element) = (vector.ty(), base.ty().element_or_self());
    let is_run = base.ty().is::<MemRefType>()
        && has_unit_inner_stride(base.ty())
        && rank(vector) == 1
        && !is_scalable(vector)
        && vector.element_or_self() == element;
    // A vector packs elements such as `i1` more tightly than a memref does.
    let has_same_bytes = || Some(layout.size_of(vector)? == layout.stride_of(element)?.checked_mul(count(vector))?);
    if !is_run || !has_same_bytes()? {
        return None;
    }
    let constants = indices.clone().map(|index| constant_of(index)?.as_i64());
    Some(constant_address(base, constants, layout).unwrap_or_else(|| Address::indexed(base, indices)))
}

fn transfer_address<'a>(op: Op<'a>, transfer: Transfer<'a>, layout: &Environment) -> Option<Address<'a>> {
    let moves_all = transfer.mask.is_none() && Mask::of(op).is_none() && *transfer.in_bounds == [true];
    if !moves_all || !transfer.map.is_minor_identity() {
        return None;
    }
    run_address(transfer.base, transfer.indices, transfer.vector, layout)
}

impl<'a> MemoryAccess<'a> for Load<'a> {
    fn access(&self, environment: &Environment) -> Option<Access<'a>> {
        run_address(self.base(), self.indices(), self.result(), environment).map(Access::Load)
    }
}

impl<'a> MemoryAccess<'a> for Store<'a> {
    fn access(&self, environment: &Environment) -> Option<Access<'a>> {
        Some(Access::Store(run_address(self.base(), self.indices(), self.value(), environment)?, self.value()))
    }
}

impl<'a> MemoryAccess<'a> for TransferRead<'a> {
    fn access(&self, environment: &Environment) -> Option<Access<'a>> {
        transfer_address(**self, (*self).into(), environment).map(Access::Load)
    }
}

impl<'a> MemoryAccess<'a> for TransferWrite<'a> {
    fn access(&self, environment: &Environment) -> Option<Access<'a>> {
        Some(Access::Store(transfer_address(**self, (*self).into(), environment)?, self.value()))
    }
}
