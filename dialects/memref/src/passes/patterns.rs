//! The canonicalization patterns.
//!
//! Most of them move knowledge into types. An op whose operands are constants gets a result type that states them, and
//! a `memref.cast` back to the old type keeps its users valid. Each user that can take the more precise type then
//! skips that cast, which so moves down until it is unused.

use isogloss_arith::ops::Constant;
use isogloss_ir::affine::AffineMap;
use isogloss_ir::types::MemRefType;
use isogloss_ir::{Builder, InsertPoint, Op, OpDef, OpId, Type, Use, Value, ValueId, Values};
use isogloss_passes::memory::StackSlotOp;
use isogloss_passes::rewrite::{Patterns, Rewrite};
use isogloss_shaped::{
    Extent, MixedIndex, Slicing, SplitIndices, Strides, canonical_layout, has_static_shape, have_compatible_shapes,
    rank_of, sizes_of,
};

use crate::ops::{self, *};
use crate::types::{has_identity_layout, layout_of, memref_like};

pub(super) fn canonical() -> Patterns {
    let allocations = [Alloc::op_name(), Alloca::op_name()];
    let takers_of_any_type = [
        AtomicRmw::op_name(),
        Dealloc::op_name(),
        Dim::op_name(),
        DmaWait::op_name(),
        ExtractAlignedPointerAsIndex::op_name(),
        ExtractStridedMetadata::op_name(),
        GenericAtomicRmw::op_name(),
        Load::op_name(),
        Prefetch::op_name(),
        Rank::op_name(),
        Store::op_name(),
    ];
    Patterns::new()
        .with_for_each(allocations, erase_unread_buffer)
        .with_for_each(allocations, |op| state_constant_sizes(op, 0))
        .with_for::<View>(|op| state_constant_sizes(*op, 2))
        .with_for_each(takers_of_any_type, skip_cast)
        .with(erase_needless_copy)
        .with(skip_casts_of_copy)
        .with(merge_casts)
        .with(ask_source_for_size)
        .with(cast_for_whole_subview)
        .with(refine_subview)
        .with(refine_collapse)
        .with(refine_expansion)
        .with(skip_cast_of_bytes)
        .with(merge_collapses)
        .with(merge_expansions)
        .with(merge_transposes)
        .with(reinterpret_original)
        .with(fold_reinterpreted_constants)
        .with(skip_needless_reinterpretation)
        .with(replace_known_metadata)
        .with(inline_needless_scope)
}

/// The operand of the cast that gives `value`, if that cast only forgets something about it.
fn before_cast(value: Value<'_>) -> Option<Value<'_>> {
    let cast = value.defined_by::<Cast>()?;
    (cast.only_forgets() || value.ty().shape().is_none()).then(|| cast.source())
}

fn set_operand(position: usize, value: Value<'_>) -> Option<Rewrite> {
    let value = value.id();
    Rewrite::edit(move |b, op| {
        b.set_operand(op, position, value);
        Ok(())
    })
}

/// Gives the result of `op` the type `ty`, and casts it back for its users.
fn refine_result(b: &mut Builder<'_>, op: OpId, ty: Type) {
    let (result, old) = (b.op(op).result(0).id(), b.op(op).result(0).ty());
    if ty != old {
        let cast = Cast::build(b.move_to(InsertPoint::After(op)), result, old);
        b.replace_uses_if(result, cast, |used| used.op().results().next().is_none_or(|it| it.id() != cast));
        b.set_type(result, ty);
    }
}

/// Erases a buffer that is only written and freed.
fn erase_unread_buffer(op: Op<'_>) -> Option<Rewrite> {
    let is_write = |used: Use<'_>| (used.op().is::<Store>() || used.op().is::<ops::Copy>()) && used.position() == 1;
    let buffer = op.result(0);
    if !buffer.uses().all(|used| is_write(used) || used.op().is::<Dealloc>()) {
        return None;
    }
    let ops: Vec<OpId> = buffer.users().chain([op]).map(Op::id).collect();
    Rewrite::edit(move |b, _| b.erase_ops(&ops))
}

/// The memref type `ty` with other sizes of the same rank.
fn with_sizes(ty: Type, sizes: impl IntoIterator<Item = Extent>) -> Option<Type> {
    Some(Type::new(memref_like(ty, sizes, None).get::<MemRefType>()?.clone().with_layout(layout_of(ty).cloned())))
}

/// Moves the constants among the dynamic sizes of `op`, which are its operands in `group`, into the type of its result.
fn state_constant_sizes(op: Op<'_>, group: usize) -> Option<Rewrite> {
    let old = op.result(0).ty();
    let mut operands = op.operand_group(group);
    let mut sizes = sizes_of(old);
    let mut kept: Vec<ValueId> = Vec::new();
    for size in sizes.iter_mut().filter(|size| size.is_none()) {
        let operand = operands.next()?;
        *size = MixedIndex::Value(operand).constant().filter(|&size| size >= 0);
        kept.extend(size.is_none().then(|| operand.id()));
    }
    if kept.len() == op.operand_group(group).len() {
        return None;
    }
    let ty = with_sizes(old, sizes)?;
    Rewrite::edit(move |b, op| {
        b.set_operand_group(op, group, &kept);
        refine_result(b, op, ty);
        Ok(())
    })
}

/// Lets an op that takes a memref of any type skip a cast.
fn skip_cast(op: Op<'_>) -> Option<Rewrite> {
    // These two take a value before their memref.
    let position = usize::from(op.is::<Store>() || op.is::<AtomicRmw>());
    let source = before_cast(op.operand(position))?;
    if op.is::<Dim>() && rank_of(source.ty()) == Some(0) {
        return None;
    }
    set_operand(position, source)
}

fn skip_casts_of_copy(op: ops::Copy<'_>) -> Option<Rewrite> {
    // Shapes that are seen to differ would make an op invalid that may never run.
    let refined = |position: usize| {
        before_cast(op.operand(position)).filter(|it| have_compatible_shapes(it.ty(), op.operand(1 - position).ty()))
    };
    (0..2).find_map(|position| set_operand(position, refined(position)?))
}

/// Erases a copy of a memref to itself, and one of no elements.
fn erase_needless_copy(op: ops::Copy<'_>) -> Option<Rewrite> {
    let is_empty = op.operand_types().any(|ty| sizes_of(ty).contains(&Some(0)));
    if is_empty || op.source() == op.target() { Rewrite::erase() } else { None }
}

fn merge_casts(op: Cast<'_>) -> Option<Rewrite> {
    set_operand(0, before_cast(op.source()).filter(|source| Cast::is_possible(source.ty(), op.result().ty()))?)
}

/// Asks the source of a view for a size that the two share.
fn ask_source_for_size(op: Dim<'_>) -> Option<Rewrite> {
    let view = op.source().defining_op()?;
    if view.is::<AssumeAlignment>() || view.is::<MemorySpaceCast>() {
        return set_operand(0, view.operand(0));
    }
    let dimension = usize::try_from(MixedIndex::Value(op.index()).constant()?).ok()?;
    let in_source = match view.cast::<Transpose>() {
        Some(transpose) => transpose.order().nth(dimension)?,
        None => view.cast::<CollapseShape>()?.reassociation().iter().nth(dimension).filter(|it| it.len() == 1)?.start,
    };
    let source = view.operand(0).id();
    Rewrite::replace(move |b| Dim::at(b, source, in_source))
}

/// A subview of all elements changes only the type.
fn cast_for_whole_subview(op: SubView<'_>) -> Option<Rewrite> {
    let (source, ty) = (op.source(), op.result().ty());
    if !op.slice().is_whole(source) || !Cast::is_possible(source.ty(), ty) {
        return None;
    }
    let source = source.id();
    Rewrite::replace(move |b| Cast::build(b, source, ty))
}

/// Lets a subview skip a cast, and moves the constants among its operands into the op and its type.
fn refine_subview(op: SubView<'_>) -> Option<Rewrite> {
    let uncast = before_cast(op.source()).filter(|source| op.slice().ids().may_fit(source.ty()));
    let source = uncast.unwrap_or(op.source());
    let slice = op.slice().fold_constants(source.ty()).or_else(|| uncast.map(|_| op.slice().ids()))?;
    let ty = SubView::result_type(source.ty(), &slice, &op.dropped_dimensions())?;
    if !Cast::is_possible(ty, op.result().ty()) {
        return None;
    }
    let source = source.id();
    Rewrite::edit(move |b, op| {
        b.set_operand(op, 0, source);
        slice.store(b, op, 1);
        refine_result(b, op, ty);
        Ok(())
    })
}

/// Lets a collapse skip a cast.
fn refine_collapse(op: CollapseShape<'_>) -> Option<Rewrite> {
    let source = before_cast(op.source())?;
    let ty = CollapseShape::result_type(source.ty(), &op.reassociation().owned())?;
    if !Cast::is_possible(ty, op.result().ty()) {
        return None;
    }
    let source = source.id();
    Rewrite::edit(move |b, op| {
        b.set_operand(op, 0, source);
        refine_result(b, op, ty);
        Ok(())
    })
}

/// Lets an expansion skip a cast, and moves the constants among its sizes into the op and its type.
///
/// A size of the source must be static exactly if all in its group are, so the source is cast to such a type.
fn refine_expansion(op: ExpandShape<'_>) -> Option<Rewrite> {
    let (old, groups) = (op.result().ty(), op.reassociation().owned());
    let source = before_cast(op.source()).unwrap_or(op.source());
    let sizes = op.output_sizes().known_sizes(old);
    let merged = groups.collapse(&sizes);
    // A product that overflows may be negative.
    if merged.iter().flatten().any(|&size| size < 0) {
        return None;
    }
    let source_type = with_sizes(source.ty(), merged)?;
    if source_type == op.source().ty() && sizes == sizes_of(old) {
        return None;
    }
    let ty = ExpandShape::result_type(source_type, &groups, &sizes)?;
    if !Cast::is_possible(source.ty(), source_type) || !Cast::is_possible(ty, old) {
        return None;
    }
    let needs_cast = source.ty() != source_type;
    let (source, sizes) = (source.id(), op.output_sizes().with_numbers(&sizes));
    Rewrite::edit(move |b, op| {
        let source = if needs_cast { Cast::build(b, source, source_type) } else { source };
        b.set_operand(op, 0, source);
        sizes.store(b, op, 1, "static_output_shape");
        refine_result(b, op, ty);
        Ok(())
    })
}

/// Lets a `memref.view` skip a cast.
fn skip_cast_of_bytes(op: View<'_>) -> Option<Rewrite> {
    set_operand(0, before_cast(op.source()).filter(|source| has_identity_layout(source.ty()))?)
}

fn merge_collapses(op: CollapseShape<'_>) -> Option<Rewrite> {
    let first = op.source().defined_by::<CollapseShape>()?;
    let groups = first.reassociation().owned().compose(&op.reassociation().owned())?;
    let ty = CollapseShape::result_type(first.source().ty(), &groups).filter(|&ty| ty == op.result().ty())?;
    let source = first.source().id();
    Rewrite::replace(move |b| CollapseShape::build(b, source, groups, ty))
}

fn merge_expansions(op: ExpandShape<'_>) -> Option<Rewrite> {
    let first = op.source().defined_by::<ExpandShape>()?;
    let groups = op.reassociation().owned().compose(&first.reassociation().owned())?;
    let ty = ExpandShape::result_type(first.source().ty(), &groups, &sizes_of(op.result().ty()));
    let ty = ty.filter(|&ty| ty == op.result().ty())?;
    let (source, sizes) = (first.source().id(), SplitIndices::new(&op.output_sizes().ids()));
    Rewrite::replace(move |b| ExpandShape::build(b, source, groups, &sizes.values, sizes.statics, ty))
}

fn merge_transposes(op: Transpose<'_>) -> Option<Rewrite> {
    let first = op.source().defined_by::<Transpose>()?;
    let map: AffineMap = op.permutation().compose(first.permutation())?;
    let (source, ty) = (first.source(), op.result().ty());
    if canonical_layout(Transpose::result_type(source.ty(), &map)?) != canonical_layout(ty) {
        return None;
    }
    let (source, is_identity) = (source.id(), map.is_identity());
    Rewrite::replace(
        move |b| if is_identity { Cast::build(b, source, ty) } else { Transpose::build(b, source, map, ty) },
    )
}

/// Only the buffer of its source counts for a reinterpretation, so it skips the views that keep that.
fn reinterpret_original(op: ReinterpretCast<'_>) -> Option<Rewrite> {
    let view = op.source().defining_op()?;
    let keeps_buffer = view.is::<Cast>()
        || view.is::<ReinterpretCast>()
        || view.is::<SubView>()
        || view.is::<Transpose>()
        || view.is::<CollapseShape>()
        || view.is::<ExpandShape>()
        || view.is::<ExtractStridedMetadata>();
    set_operand(0, keeps_buffer.then(|| view.operand(0))?)
}

/// Moves the constants among the operands of a reinterpretation into the op. Its type stays.
fn fold_reinterpreted_constants(op: ReinterpretCast<'_>) -> Option<Rewrite> {
    // A reinterpretation may reach past its source, so there are no bounds to keep within.
    let layout = op.layout().fold_constants(Type::none())?;
    Rewrite::edit(move |b, op| {
        layout.store(b, op, 1);
        Ok(())
    })
}

/// A reinterpretation changes nothing if it keeps a type that states the offset and all sizes and strides.
fn skip_needless_reinterpretation(op: ReinterpretCast<'_>) -> Option<Rewrite> {
    let ty = Some(op.result().ty()).filter(|&ty| ty == op.source().ty() && has_static_shape(ty))?;
    let layout = Strides::of(ty)?;
    let is_static = layout.offset.is_some() && layout.strides.iter().all(Option::is_some);
    if is_static { Rewrite::replace_by([op.source()]) } else { None }
}

/// Replaces the offset, sizes and strides of a memref by what its type states, or by what it was reinterpreted with.
fn replace_known_metadata(op: ExtractStridedMetadata<'_>) -> Option<Rewrite> {
    let source = op.source();
    let known: Vec<Option<MixedIndex>> = match source.defined_by::<ReinterpretCast>() {
        Some(cast) => {
            let layout = cast.layout().ids();
            layout.offsets.into_iter().chain(layout.sizes).chain(layout.strides).map(Some).collect()
        }
        None => {
            let layout = Strides::of(source.ty())?;
            let stated = [layout.offset].into_iter().chain(sizes_of(source.ty())).chain(layout.strides);
            stated.map(|extent| extent.map(MixedIndex::Constant)).collect()
        }
    };
    let numbers: Values<'_> = op.results().slice(1..);
    let replaced: Vec<(ValueId, MixedIndex)> = numbers
        .zip(known)
        .filter(|(result, _)| result.is_used())
        .filter_map(|(result, new)| Some((result.id(), new?)))
        .collect();
    if replaced.is_empty() {
        return None;
    }
    Rewrite::edit(move |b, _| {
        for (result, new) in replaced {
            let new = new.value_or_else(|number| Constant::index(b, number));
            b.replace_all_uses(result, new);
        }
        Ok(())
    })
}

/// Puts the body of a scope in its place, if nothing in it allocates on the stack.
fn inline_needless_scope(op: AllocaScope<'_>) -> Option<Rewrite> {
    let mut walk = op.walk();
    walk.next();
    while let Some(inner) = walk.next() {
        if inner.is::<AllocaScope>() {
            walk.skip_regions();
        } else if inner.is::<StackSlotOp>() || !inner.name().is_registered() {
            return None;
        }
    }
    let body = op.body().entry()?.id();
    Rewrite::try_replace(move |b| super::expand::inline_body(b, body))
}
