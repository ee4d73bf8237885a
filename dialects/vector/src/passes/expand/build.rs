//! Small pieces of IR that several expansions build.

use isogloss_arith::ops as arith;
use isogloss_ir::types::VectorType;
use isogloss_ir::{Builder, InsertPoint, Type, ValueId};
use isogloss_scf::ops as scf;

use crate::attributes::CombiningKind;
use crate::ops::{Broadcast, ShapeCast, Shuffle, VScale};
use crate::semantics::Window;
use crate::types::{count, is_scalable, rank};

/// The vector type with one dimension of `length` elements.
pub(super) fn flat_type(length: u64, element: Type) -> Type {
    Type::new(VectorType::new([length], element))
}

/// `vector` with the shape of `ty`.
pub(super) fn reshape(b: &mut Builder<'_>, vector: ValueId, ty: Type) -> ValueId {
    if b.value(vector).ty() == ty { vector } else { ShapeCast::build(b, vector, ty) }
}

/// `value` as a vector with one dimension. A scalar becomes its one element.
pub(super) fn flatten(b: &mut Builder<'_>, value: ValueId) -> ValueId {
    let ty = b.value(value).ty();
    let flat = flat_type(count(ty), ty.element_or_self());
    match ty.is_shaped() {
        true if rank(ty) == 1 => value,
        true => ShapeCast::build(b, value, flat),
        false => Broadcast::build(b, value, flat),
    }
}

/// The elements of a `flat` vector that `window` shows, as a vector with one dimension. If `flat` is scalable, the window must
/// show all of it in order.
pub(super) fn pick(b: &mut Builder<'_>, flat: ValueId, window: &Window) -> ValueId {
    if window.positions().eq(0..count(b.value(flat).ty()) as usize) {
        return flat;
    }
    Shuffle::build(b, flat, flat, window.positions().map(|position| position as i64).collect::<Vec<_>>())
}

/// How many elements a vector of the type `flat`, which has one dimension, has when the program runs.
pub(super) fn length_of(b: &mut Builder<'_>, flat: Type) -> ValueId {
    let least = arith::Constant::index(b, count(flat).cast_signed());
    if !is_scalable(flat) {
        return least;
    }
    let scale = VScale::build(b);
    arith::MulI::build(b, scale, least)
}

/// Where both masks or conditions are true. One that is missing counts as true.
pub(super) fn both(b: &mut Builder<'_>, first: Option<ValueId>, second: Option<ValueId>) -> Option<ValueId> {
    match (first, second) {
        (Some(first), Some(second)) => Some(arith::AndI::build(b, first, second)),
        _ => first.or(second),
    }
}

/// Combines two scalars or vectors.
pub(crate) fn combine(b: &mut Builder<'_>, kind: CombiningKind, lhs: ValueId, rhs: ValueId) -> ValueId {
    let is_float = b.value(lhs).ty().element_or_self().is_float();
    let build = match kind {
        CombiningKind::Add if is_float => arith::AddF::build,
        CombiningKind::Mul if is_float => arith::MulF::build,
        CombiningKind::Add => arith::AddI::build,
        CombiningKind::Mul => arith::MulI::build,
        CombiningKind::MinUI => arith::MinUI::build,
        CombiningKind::MinSI => arith::MinSI::build,
        CombiningKind::MaxUI => arith::MaxUI::build,
        CombiningKind::MaxSI => arith::MaxSI::build,
        CombiningKind::And => arith::AndI::build,
        CombiningKind::Or => arith::OrI::build,
        CombiningKind::Xor => arith::XOrI::build,
        CombiningKind::MinNumF => arith::MinNumF::build,
        CombiningKind::MaxNumF => arith::MaxNumF::build,
        CombiningKind::MinimumF => arith::MinimumF::build,
        CombiningKind::MaximumF => arith::MaximumF::build,
    };
    build(b, lhs, rhs)
}

/// A loop that counts from 0 up to `end`, and may carry one value. `body` is given the counter and that value, and returns the
/// next.
pub(super) fn count_up(
    b: &mut Builder<'_>,
    end: ValueId,
    initial: Option<ValueId>,
    body: impl FnOnce(&mut Builder<'_>, ValueId, Option<ValueId>) -> Option<ValueId>,
) -> Option<ValueId> {
    let (zero, one) = (arith::Constant::index(b, 0), arith::Constant::index(b, 1));
    let (looped, block) = scf::For::define(b, zero, end, one, initial.as_slice());
    let arguments = b.block(block).arguments().ids();
    let inner = &mut b.fork(InsertPoint::End(block));
    let next = body(inner, arguments[0], arguments.get(1).copied());
    scf::Yield::build(inner, next.as_slice());
    b.op(looped).results().next().map(Into::into)
}

/// Runs what `then` builds only if `condition` holds, or always if there is none. If there is a value for `otherwise`, `then`
/// must give one too.
pub(super) fn only_if(
    b: &mut Builder<'_>,
    condition: Option<ValueId>,
    otherwise: Option<ValueId>,
    then: impl FnOnce(&mut Builder<'_>) -> Option<ValueId>,
) -> Option<ValueId> {
    let Some(condition) = condition else { return then(b) };
    let (choice, block) = match otherwise {
        None => scf::If::define_then(b, condition),
        Some(otherwise) => {
            let ty = b.value(otherwise).ty();
            let (choice, block, other_block) = scf::If::define(b, condition, &[ty]);
            scf::Yield::build(&mut b.fork(InsertPoint::End(other_block)), &[otherwise]);
            (choice, block)
        }
    };
    let inner = &mut b.fork(InsertPoint::End(block));
    let value = then(inner);
    scf::Yield::build(inner, value.as_slice());
    b.op(choice).results().next().map(Into::into)
}
