//! Patterns for the ops that move elements: a chain of them becomes one op.

use isogloss_ir::types::VectorType;
use isogloss_ir::{Op, Type, Value, ValueId};
use isogloss_passes::rewrite::{Known, Rewrite};
use isogloss_shaped::{MixedIndex, SplitIndices};

use super::origins::{Origins, broadcast_scalar, only_source};
use crate::ops::*;
use crate::semantics::Window;
use crate::types::sizes;

/// An index of an extract or insert that is a constant in bounds becomes part of the op.
pub(super) fn constant_position(op: Op<'_>) -> Option<Rewrite> {
    let (vector, position, group) = match op.cast::<Insert>() {
        Some(insert) => insert.is_meaningful().then(|| (insert.dest(), insert.position(), 2))?,
        None => op.cast::<Extract>().map(|extract| (extract.source(), extract.position(), 1))?,
    };
    let fold = |(index, size): (MixedIndex<Value<'_>>, i64)| match index.constant() {
        Some(number) if (0..size).contains(&number) => MixedIndex::Constant(number),
        _ => index.id(),
    };
    let folded: SplitIndices = position.iter().zip(sizes(vector.ty())).map(fold).collect();
    if folded.values.len() == position.values().len() {
        return None;
    }
    Rewrite::edit(move |b, op| {
        folded.store(b, op, group, "static_position");
        Ok(())
    })
}

/// One op that gives the same elements as a chain.
enum Shortcut {
    Broadcast(ValueId),
    Extract(ValueId, Vec<MixedIndex>),
    FromElements(Vec<ValueId>),
    ShapeCast(ValueId),
}

impl Shortcut {
    /// The op that makes a `ty` from `origins`, if one can.
    fn find(origins: &Origins<'_, '_>, ty: Type) -> Option<Self> {
        if !ty.is::<VectorType>() {
            let element = origins.only_element().filter(|element| element.value.ty().is::<VectorType>())?;
            let indices = Window::whole(element.value.ty()).indices(element.position);
            return Some(Self::Extract(element.value.id(), indices.iter().map(|&at| (at as i64).into()).collect()));
        }
        if let Some(element) = origins.only_element().filter(|element| !element.value.ty().is_shaped()) {
            return Some(Self::Broadcast(element.value.id()));
        }
        match origins.same_elements() {
            Some(source) => Some(Self::ShapeCast(source.id())),
            None => Some(Self::FromElements(origins.scalars()?.into_iter().map(Value::id).collect())),
        }
    }

    /// Whether `op` is just this.
    fn describes(&self, op: Op<'_>) -> bool {
        match self {
            Self::Broadcast(source) => op.is::<Broadcast>() && op.operand(0).id() == *source,
            Self::FromElements(scalars) => op.is::<FromElements>() && op.operands().ids() == *scalars,
            // An op that takes the same source is no longer, even if it is of another kind.
            Self::Extract(source, _) | Self::ShapeCast(source) => op.operand(0).id() == *source,
        }
    }
}

/// Replaces the last op of a chain by one that reaches as far back as one op can.
pub(super) fn shorten_chain(op: Op<'_>) -> Option<Rewrite> {
    let result = Some(op.result(0)).filter(|_| op.results().len() == 1)?;
    let ty = result.ty();
    let scalar = only_source(op).and_then(broadcast_scalar).filter(|_| ty.is::<VectorType>());
    let mut shortcut = scalar.map(|scalar| Shortcut::Broadcast(scalar.id()));
    if shortcut.is_none() {
        let mut origins = Origins::of(result, Known::new())?;
        loop {
            shortcut = Shortcut::find(&origins, ty).or(shortcut);
            if !origins.step_back() {
                break;
            }
        }
        // To go back along a very long chain one stretch at a time would take quadratic time, if many ops read from it.
        if origins.is_cut_short() {
            shortcut.take_if(|shortcut| matches!(shortcut, Shortcut::Extract(..) | Shortcut::ShapeCast(_)));
        }
    }
    // To list each element of a broadcast would be longer.
    let is_longer = |shortcut: &Shortcut| op.is::<Broadcast>() && matches!(shortcut, Shortcut::FromElements(_));
    let shortcut = shortcut.filter(|shortcut| !shortcut.describes(op) && !is_longer(shortcut))?;
    Rewrite::replace(move |b| match shortcut {
        Shortcut::Broadcast(scalar) => Broadcast::build(b, scalar, ty),
        Shortcut::Extract(source, position) => Extract::at(b, source, &position),
        Shortcut::FromElements(scalars) => FromElements::build(b, &scalars, ty),
        Shortcut::ShapeCast(source) => ShapeCast::build(b, source, ty),
    })
}

/// broadcast(broadcast(x)) = broadcast(x)
pub(super) fn merge_broadcasts(outer: Broadcast<'_>) -> Option<Rewrite> {
    let inner = outer.source().defined_by::<Broadcast>().filter(|inner| inner.id() != outer.id())?;
    let (source, ty) = (inner.source().id(), outer.result().ty());
    Rewrite::replace(move |b| Broadcast::build(b, source, ty))
}

/// shape_cast(shape_cast(x)) = shape_cast(x)
pub(super) fn merge_shape_casts(outer: ShapeCast<'_>) -> Option<Rewrite> {
    let inner = outer.source().defined_by::<ShapeCast>().filter(|inner| inner.id() != outer.id())?;
    let (source, ty) = (inner.source().id(), outer.result().ty());
    Rewrite::replace(move |b| ShapeCast::build(b, source, ty))
}

/// bitcast(bitcast(x)) = bitcast(x)
pub(super) fn merge_bitcasts(outer: BitCast<'_>) -> Option<Rewrite> {
    let inner = outer.source().defined_by::<BitCast>().filter(|inner| inner.id() != outer.id())?;
    // Only the widths of numbers are checked, so any other element in the middle may hide a mismatch.
    inner.result().ty().element_or_self().bit_width()?;
    let (source, ty) = (inner.source().id(), outer.result().ty());
    Rewrite::replace(move |b| BitCast::build(b, source, ty))
}

/// Two transposes are one.
pub(super) fn merge_transposes(outer: Transpose<'_>) -> Option<Rewrite> {
    let inner = outer.source().defined_by::<Transpose>().filter(|inner| inner.id() != outer.id())?;
    let first: Vec<i64> = inner.permutation().integers().collect();
    let both: Vec<i64> = outer.permutation().integers().map(|dimension| first[dimension as usize]).collect();
    let (source, ty) = (inner.source().id(), outer.result().ty());
    Rewrite::replace(move |b| Transpose::build(b, source, both, ty))
}
