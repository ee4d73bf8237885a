//! Turning transfers into loads and stores, and back.
//!
//! LLVM can load and store a run of adjacent elements. So a transfer of such a run becomes a load or store, and any other load
//! or store becomes a transfer, which is then [broken up](super::transfers).

use isogloss_arith::ops as arith;
use isogloss_ir::affine::AffineMap;
use isogloss_ir::{Builder, Op, Type, Value, ValueId};
use isogloss_memref::ops as memref;
use isogloss_passes::conversion::Converted;
use isogloss_passes::rewrite::Rewrite;
use isogloss_ub::ops::Poison;

use super::build::both;
use super::transfers::{Direction, Plan, holds_runs, is_run};
use crate::ops::*;
use crate::types::{dimensions, mask_of, rank};

pub(super) fn transfer_as_access(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let plan = Plan::of(op, &Transfer::of(op).filter(is_run)?, converted)?;
    Rewrite::replace(move |b| {
        let Plan { base, ref indices, vector, .. } = plan;
        let before_end = (!plan.in_bounds[0]).then(|| mask_before_end(b, base, indices, vector));
        match (plan.direction, both(b, before_end, plan.mask)) {
            (Direction::Read { .. }, None) => return vec![Load::build(b, base, indices, vector)],
            (Direction::Read { padding }, Some(mask)) => {
                let padding = Broadcast::build(b, padding, vector);
                return vec![MaskedLoad::build(b, base, indices, mask, padding)];
            }
            (Direction::Write { value }, None) => Store::build(b, value, base, indices),
            (Direction::Write { value }, Some(mask)) => MaskedStore::build(b, base, indices, mask, value),
        };
        Vec::new()
    })
}

/// The mask for the elements of a `vector` at `indices` that lie before the end of the last dimension of `base`.
fn mask_before_end(b: &mut Builder<'_>, base: ValueId, indices: &[ValueId], vector: Type) -> ValueId {
    let last = indices.len() - 1;
    let size = memref::Dim::at(b, base, last);
    let remaining = arith::SubI::build(b, size, indices[last]);
    CreateMask::build(b, &[remaining], mask_of(&dimensions(vector)))
}

pub(super) fn access_as_transfer(op: Op<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let masked = MaskedAccess::of(op);
    // `vector` is the value of a store, the `pass_thru` of a masked load, or the result of a plain one.
    let (base, indices, vector) = match (op.cast::<Load>(), op.cast::<Store>(), &masked) {
        (Some(load), ..) => (load.base(), load.indices(), load.result()),
        (_, Some(store), _) => (store.base(), store.indices(), store.value()),
        (.., masked) => masked.as_ref().map(|it| (it.base, it.indices.clone(), it.vector))?,
    };
    let (ty, element) = (vector.ty(), base.ty().element_or_self());
    if element == ty || (rank(ty) == 1 && holds_runs(base.ty())) {
        return None;
    }
    let Some(map): Option<AffineMap> = default_map(base.ty(), ty) else {
        return converted.refuse("its vector has more dimensions than its memref");
    };
    let mask = masked.map(|masked| masked.mask);
    if mask.is_some_and(|mask| *dimensions(mask.ty()) != *dimensions(ty)) {
        return converted.refuse("its mask and its vector differ in which dimensions are scalable");
    }
    let (base, indices, vector, mask) = (base.id(), indices.ids(), vector.id(), mask.map(Value::id));
    let (is_load, in_bounds) = (!op.results().is_empty(), vec![true; rank(ty)]);
    Rewrite::replace(move |b| {
        if !is_load {
            TransferWrite::build(b, vector, base, &indices, map, mask, in_bounds);
            return Vec::new();
        }
        let padding = Poison::build(b, element);
        let read = TransferRead::build(b, base, &indices, map, padding, mask, in_bounds, ty);
        vec![mask.map_or(read, |mask| arith::Select::build(b, mask, read, vector))]
    })
}
