//! Expanding masks and scans into ops of `arith`.

use isogloss_arith::attributes::CmpIPredicate;
use isogloss_arith::ops as arith;
use isogloss_ir::attributes::DenseElements;
use isogloss_ir::{Attribute, Builder, Type, ValueId};
use isogloss_passes::conversion::Converted;
use isogloss_passes::rewrite::Rewrite;

use super::build::{both, combine, reshape};
use super::{require_listable, require_listable_or_flat, require_signless};
use crate::ops::{Broadcast, ConstantMask, CreateMask, ExtractStridedSlice, InsertStridedSlice, Mask, Scan, Step};
use crate::semantics::{Window, mask_elements};
use crate::types::{is_scalable, rank, sizes};

fn dense_constant(b: &mut Builder<'_>, ty: Type, elements: impl IntoIterator<Item = Attribute>) -> ValueId {
    let elements = DenseElements::new(ty, elements).expect("there is an element for each position, or one for all");
    arith::Constant::build(b, Attribute::new(elements))
}

/// A `vector.mask` around no op.
pub(super) fn empty_mask(op: Mask<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    if op.masked_op().is_some() {
        return None;
    }
    if !op.passes_values_on() {
        return converted.refuse("what it yields does not fit its results or its mask");
    }
    let Some(passthru) = op.passthru() else { return Rewrite::replace_by(op.end().operands()) };
    let (mask, value, passthru) = (op.mask().id(), op.end().operand(0).id(), passthru.id());
    Rewrite::replace(move |b| arith::Select::build(b, mask, value, passthru))
}

pub(super) fn constant_mask(op: ConstantMask<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    require_listable_or_flat(*op, converted)?;
    let (ty, bounds) = (op.result().ty(), op.bounds().integers().collect::<Vec<_>>());
    let bits: Vec<bool> = if is_scalable(ty) { vec![bounds[0] > 0] } else { mask_elements(ty, &bounds).collect() };
    Rewrite::replace(move |b| dense_constant(b, ty, bits.into_iter().map(Attribute::from)))
}

/// Compares the index of each element along each dimension with the bound for it.
pub(super) fn create_mask(op: CreateMask<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    require_listable_or_flat(*op, converted)?;
    let (ty, bounds) = (op.result().ty(), op.bounds().ids());
    let indices_type = ty.with_element(Type::index()).ok()?;
    Rewrite::replace(move |b| {
        let mut mask = None;
        for (axis, bound) in bounds.into_iter().enumerate() {
            let indices = if rank(ty) == 1 {
                Step::build(b, indices_type)
            } else {
                let whole = Window::whole(ty);
                let index = |number| whole.indices(number).get(axis).map_or(0, |&index| index as i64);
                dense_constant(
                    b,
                    indices_type,
                    (0..whole.count()).map(|it| Attribute::integer(Type::index(), index(it))),
                )
            };
            let bound = Broadcast::build(b, bound, indices_type);
            let is_below = arith::CmpI::build(b, CmpIPredicate::Slt, indices, bound);
            mask = both(b, mask, Some(is_below));
        }
        mask.expect("a mask has a bound")
    })
}

/// Computes the result slice by slice along the scanned dimension.
pub(super) fn scan(op: Scan<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (ty, initial_type) = (op.source().ty(), op.initial_value().ty());
    require_listable(ty, converted)?;
    require_listable(initial_type, converted)?;
    require_signless(*op, converted)?;
    if ty.element_or_self() != initial_type.element_or_self() {
        return converted.refuse("its initial value has other elements than its source");
    }
    let (source, initial) = (op.source().id(), op.initial_value().id());
    let (kind, along, is_inclusive) = (op.kind(), op.reduction_dim() as usize, op.inclusive());
    Rewrite::replace(move |b| {
        let mut slice_sizes = sizes(ty);
        let steps = std::mem::replace(&mut slice_sizes[along], 1);
        let mut offsets = vec![0; rank(ty)];
        let mut previous_input = ExtractStridedSlice::at(b, source, &offsets, &slice_sizes);
        let slice_type = b.value(previous_input).ty();
        let mut output = if is_inclusive { previous_input } else { reshape(b, initial, slice_type) };
        let mut result = InsertStridedSlice::build(b, output, source, offsets.clone(), vec![1; rank(ty)]);
        for step in 1..steps {
            offsets[along] = step;
            let input = ExtractStridedSlice::at(b, source, &offsets, &slice_sizes);
            output = combine(b, kind, output, if is_inclusive { input } else { previous_input });
            result = InsertStridedSlice::build(b, output, result, offsets.clone(), vec![1; rank(ty)]);
            previous_input = input;
        }
        [result, reshape(b, output, initial_type)]
    })
}
