//! The patterns of addresses and accesses.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::{Value, ValueId};
use isogloss_passes::memory::StackSlotOp;
use isogloss_passes::rewrite::{Known, Rewrite};

use crate::attributes::Ordering;
use crate::ops::{self, GetElementPtr, Index};
use crate::optimize::constants::{Operand, integer_of};

/// An index that is a small constant needs no operand.
pub(super) fn constant_indices(op: GetElementPtr<'_>) -> Option<Rewrite> {
    let small =
        |index: Value<'_>| i32::try_from(integer_of(index)?.to_i64()?).ok().filter(|&it| it != GetElementPtr::DYNAMIC);
    op.dynamic_indices().find_map(small)?;
    let mut operands: Vec<ValueId> = vec![op.base().id()];
    let mut raw = Vec::new();
    for index in op.indices() {
        raw.push(match index {
            Index::Constant(index) => index,
            Index::Dynamic(index) => small(index).unwrap_or_else(|| {
                operands.push(index.id());
                GetElementPtr::DYNAMIC
            }),
        });
    }
    Rewrite::edit(move |b, op| {
        b.set_operands(op, &operands);
        b.set_attribute(op, "rawConstantIndices", DenseArray::from_iter(raw));
        Ok(())
    })
}

/// What memory holds already is as good as an undefined value.
pub(super) fn store_undefined(store: ops::Store<'_>) -> Option<Rewrite> {
    let is_plain = !store.is_volatile() && store.ordering() == Ordering::NotAtomic;
    let is_undefined = matches!(Operand::of(store.value(), Known::new()), Operand::Undef | Operand::Poison);
    if is_plain && is_undefined { Rewrite::erase() } else { None }
}

/// load (select c, a, b) = select c, (load a), (load b), for two slots that can both be read. They can then be promoted.
pub(super) fn load_from_either_slot(load: ops::Load<'_>) -> Option<Rewrite> {
    let (select, ty) = (load.address().defined_by::<ops::Select>()?, load.result().ty());
    let slot = |address: Value<'_>| {
        let slot = address.defined_by::<ops::Alloca>()?;
        (slot.cast::<StackSlotOp>()?.content_type() == Some(ty)).then(|| (address.id(), slot.alignment().unwrap_or(1)))
    };
    let (condition, slots) = (select.condition().id(), [slot(select.true_value())?, slot(select.false_value())?]);
    if load.is_volatile() || load.ordering() != Ordering::NotAtomic {
        return None;
    }
    Rewrite::replace(move |b| {
        let [x, y] =
            slots.map(|(address, alignment)| ops::Load::builder(address, ty).alignment(alignment).build(b).result());
        ops::Select::build(b, condition, x, y)
    })
}
