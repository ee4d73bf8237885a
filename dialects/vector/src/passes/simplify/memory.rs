//! Patterns for accesses whose masks or bounds are known.

use isogloss_ir::define::PropertyValue;
use isogloss_ir::types::{Dimension, MemRefType};
use isogloss_ir::{Op, Type, Value};
use isogloss_passes::rewrite::{Known, Rewrite, constant_of};
use isogloss_shaped::{rank_of, sizes_of};

use super::constants::uniform_mask;
use crate::attributes::BoolList;
use crate::ops::*;
use crate::types::{dimensions, rank};

fn is_all(mask: Value<'_>, bit: bool) -> bool {
    uniform_mask(mask, Known::new()) == Some(bit)
}

/// Whether a plain load or store can move a `vector` with one dimension to or from `base`.
fn allows_plain_access(base: Type, vector: Type) -> bool {
    rank(vector) == 1 && rank_of(base) >= Some(1) && has_unit_inner_stride(base)
}

/// A masked or expanding load of all elements is a plain load.
pub(super) fn load_under_true_mask(op: Op<'_>) -> Option<Rewrite> {
    let access = MaskedAccess::of(op)?;
    let ty = access.vector.ty();
    if !is_all(access.mask, true) || !allows_plain_access(access.base.ty(), ty) || rank(access.mask.ty()) != 1 {
        return None;
    }
    let load = Load::builder(access.base.id(), &access.indices.ids(), ty).alignment(access.alignment);
    Rewrite::replace(move |b| load.build(b))
}

/// A masked or compressing store of all elements is a plain store.
pub(super) fn store_under_true_mask(op: Op<'_>) -> Option<Rewrite> {
    let access = MaskedAccess::of(op)?;
    let ty = access.vector.ty();
    if !is_all(access.mask, true) || !allows_plain_access(access.base.ty(), ty) || rank(access.mask.ty()) != 1 {
        return None;
    }
    let store = Store::builder(access.vector.id(), access.base.id(), &access.indices.ids()).alignment(access.alignment);
    Rewrite::replace(move |b| store.build(b))
}

/// A store of no elements is removed.
pub(super) fn store_under_false_mask(op: Op<'_>) -> Option<Rewrite> {
    let (base, mask) = match MaskedAccess::of(op) {
        Some(access) => (access.base, access.mask),
        None => Transfer::of(op).and_then(|transfer| Some((transfer.base, transfer.mask?)))?,
    };
    if !is_all(mask, false) || Mask::of(op).is_some() {
        return None;
    }
    let unchanged = Some(base).filter(|base| !base.ty().is::<MemRefType>());
    if op.result_types().eq(unchanged.map(Value::ty)) { Rewrite::replace_by(unchanged) } else { None }
}

/// A transfer needs no mask that is true everywhere.
pub(super) fn drop_true_transfer_mask(op: Op<'_>) -> Option<Rewrite> {
    Transfer::of(op)?.mask.filter(|&mask| is_all(mask, true))?;
    Rewrite::edit(|b, op| {
        set_transfer_mask(b, op, None);
        Ok(())
    })
}

/// A transfer is marked `in_bounds` where a constant index and a static size show it, and where it repeats an element.
pub(super) fn prove_in_bounds(op: Op<'_>) -> Option<Rewrite> {
    let transfer =
        Transfer::of(op).filter(|transfer| transfer.in_bounds.contains(&false) && transfer.moves_whole_elements())?;
    let (base, vector) = (transfer.base.ty(), transfer.vector.ty());
    let (base_sizes, shape) = (sizes_of(base), dimensions(vector));
    let fits = |axis: usize, dimension: Dimension| {
        let Dimension::Fixed(length) = dimension else { return None };
        let start = constant_of(transfer.indices.get(axis)?)?.as_i64()?;
        Some(start >= 0 && start.checked_add_unsigned(length)? <= base_sizes[axis]?)
    };
    let mut in_bounds = transfer.in_bounds.to_vec();
    for ((flag, axis), &dimension) in in_bounds.iter_mut().zip(transfer.axes()).zip(&shape) {
        *flag |= axis.is_none_or(|axis| fits(axis, dimension) == Some(true));
    }
    if in_bounds == *transfer.in_bounds {
        return None;
    }
    Rewrite::edit(move |b, op| {
        b.set_attribute(op, "in_bounds", BoolList::write(in_bounds));
        Ok(())
    })
}
