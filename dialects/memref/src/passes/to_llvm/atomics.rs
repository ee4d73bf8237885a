//! Lowering atomic updates, to an `atomicrmw` where LLVM has one, and otherwise to a loop around a `cmpxchg`.

use isogloss_arith::attributes::AtomicRmwKind;
use isogloss_arith::ops as arith;
use isogloss_ir::interfaces::CallableOp;
use isogloss_ir::{BlockPoint, Builder, InsertPoint, Op, Type, ValueId};
use isogloss_llvm::attributes::{AtomicOp, Ordering};
use isogloss_llvm::ops as llvm;
use isogloss_llvm::passes::Descriptor;
use isogloss_passes::conversion::{Conversion, Converted};
use isogloss_passes::rewrite::Rewrite;

use super::field;
use crate::ops::{AtomicRmw, AtomicYield, GenericAtomicRmw, verify_indices};

pub(super) fn add_patterns(conversion: Conversion<'_>) -> Conversion<'_> {
    // The loop takes several blocks, so it waits until the regions around it have become branches.
    conversion
        .legal_if::<GenericAtomicRmw>(|op| !op.parent().is_some_and(Op::is::<CallableOp>))
        .legal::<AtomicYield>()
        .with(update)
        .with(generic_update)
}

/// The width of `ty`, if LLVM can update it atomically.
fn atomic_width(ty: Type, converted: &Converted<'_>) -> Option<u32> {
    let width = ty.bit_width().filter(|&width| width >= 8 && width.is_power_of_two());
    if width.is_none() {
        converted.refuse(format_args!("LLVM cannot update a '{ty}' atomically"));
    }
    width
}

fn update(op: AtomicRmw<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    let (kind, value, ty) = (op.kind(), op.value().id(), op.value().ty());
    atomic_width(ty, converted)?;
    if !kind.applies_to(ty) {
        return converted.refuse(format_args!("`{}` does not apply to a '{ty}'", kind.keyword()));
    }
    let operation = match kind {
        AtomicRmwKind::Assign => AtomicOp::Exchange,
        AtomicRmwKind::AddF => AtomicOp::FAdd,
        AtomicRmwKind::AddI => AtomicOp::Add,
        AtomicRmwKind::AndI => AtomicOp::And,
        AtomicRmwKind::OrI => AtomicOp::Or,
        AtomicRmwKind::XOrI => AtomicOp::Xor,
        AtomicRmwKind::MaxS => AtomicOp::Max,
        AtomicRmwKind::MaxU => AtomicOp::UMax,
        AtomicRmwKind::MinS => AtomicOp::Min,
        AtomicRmwKind::MinU => AtomicOp::UMin,
        AtomicRmwKind::MulI => return with_body(op, arith::MulI::build),
        AtomicRmwKind::MulF => return with_body(op, arith::MulF::build),
        // LLVM has these too, but it treats NaNs and signed zeros otherwise, or not in all its versions.
        AtomicRmwKind::MaximumF => return with_body(op, arith::MaximumF::build),
        AtomicRmwKind::MinimumF => return with_body(op, arith::MinimumF::build),
        AtomicRmwKind::MaxNumF => return with_body(op, arith::MaxNumF::build),
        AtomicRmwKind::MinNumF => return with_body(op, arith::MinNumF::build),
    };
    let (memref, indices) = (Descriptor::of(op.memref(), converted)?, converted.values(op.indices()));
    Rewrite::replace(move |b| {
        let address = memref.address_within_bounds(b, &indices);
        llvm::AtomicRmw::build(b, operation, address, value, Ordering::AcqRel)
    })
}

/// Replaces `op` by a generic update whose body is what `combine` builds.
fn with_body(op: AtomicRmw<'_>, combine: fn(&mut Builder<'_>, ValueId, ValueId) -> ValueId) -> Option<Rewrite> {
    let (memref, indices, value, ty) = (op.memref().id(), op.indices().ids(), op.value().id(), op.value().ty());
    Rewrite::replace(move |b| {
        let generic = GenericAtomicRmw::builder(memref, &indices).build(b);
        let body = b.add_block(generic.body(), &[ty]);
        let old = b.block(body).argument(0).id();
        let new = combine(b.move_to(InsertPoint::End(body)), old, value);
        AtomicYield::build(b, new);
        generic
    })
}

fn bitcast(b: &mut Builder<'_>, value: ValueId, ty: Type) -> ValueId {
    if b.value(value).ty() == ty { value } else { llvm::Bitcast::build(b, value, ty) }
}

/// The body of the op becomes that of the loop. Its argument is the element as it was last seen.
fn generic_update(op: GenericAtomicRmw<'_>, converted: &Converted<'_>) -> Option<Rewrite> {
    if verify_indices(*op, op.memref().ty(), op.indices()).is_err() {
        return converted.refuse("it needs one index for each dimension");
    }
    let (memref, indices) = (Descriptor::of(op.memref(), converted)?, converted.values(op.indices()));
    let ty = op.result().ty();
    let width = atomic_width(ty, converted)?;
    let (update, before, body) = (op.id(), op.block()?.id(), op.body().entry()?);
    let (body, old, end) = (body.id(), body.argument(0).id(), body.last_op()?.id());
    Rewrite::try_replace(move |b| {
        let bits = Type::integer(width);
        let after = b.split_block(update);
        b.move_block(body, BlockPoint::After(before))?;

        let address = memref.address_within_bounds(b.move_to(InsertPoint::End(before)), &indices);
        let load = llvm::Load::builder(address, bits).ordering(Ordering::Monotonic).alignment(i64::from(width / 8));
        let first = load.build(b).result();
        let first = bitcast(b, first, ty);
        llvm::Br::build(b, body, &[first]);

        let new = b.op(end).operand(0).id();
        b.erase_op(end)?;
        b.move_to(InsertPoint::End(body));
        let [expected, new] = [old, new].map(|value| bitcast(b, value, bits));
        let outcome = llvm::CmpXchg::build(b, address, expected, new, Ordering::AcqRel, Ordering::Monotonic);
        let [seen, has_succeeded] = [0, 1].map(|position| field(b, outcome, position));
        let seen = bitcast(b, seen, ty);
        llvm::CondBr::build(b, has_succeeded, after, &[], body, &[seen]);
        Ok(old)
    })
}
