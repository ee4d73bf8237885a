//! Patterns that let an op look through the op that made its tensor.

use isogloss_ir::{InsertPoint, Ir, Mapping, Op, OpId, Type, Value, ValueId};
use isogloss_passes::rewrite::Rewrite;
use isogloss_shaped::{
    DestinationStyleOp, Reassociation, Slicing, has_static_shape, have_compatible_shapes, is_at_least_as_static,
    rank_of, sizes_of,
};

use crate::ops::*;
use crate::types::{encoding_of, with_sizes};

/// The most ops of a body that are copied to compute one element.
const COPIED_BODY_LIMIT: usize = 64;

/// The edit that gives the op `value`, by the setter of one of its operands.
fn set_operand(setter: fn(&mut Ir, OpId, ValueId), value: ValueId) -> Option<Rewrite> {
    Rewrite::edit(move |b, op| {
        setter(b, op, value);
        Ok(())
    })
}

/// Makes one cast of two, unless the type between them states something that neither end does.
pub(super) fn cast_of_cast(outer: Cast<'_>) -> Option<Rewrite> {
    let source = outer.source().defined_by::<Cast>()?.source();
    let (first, middle, last) = (source.ty(), outer.source().ty(), outer.dest().ty());
    let states_size = |ty: Type, dimension: usize| sizes_of(ty).get(dimension).is_some_and(Option::is_some);
    let adds_rank = rank_of(middle).is_some() && rank_of(first).is_none() && rank_of(last).is_none();
    let adds_size = (0..rank_of(middle).unwrap_or(0))
        .any(|at| states_size(middle, at) && !states_size(first, at) && !states_size(last, at));
    if adds_rank || adds_size || !have_compatible_shapes(first, last) {
        return None;
    }
    let source = source.id();
    Rewrite::replace(move |b| Cast::if_needed(b, source, last))
}

pub(super) fn bitcast_of_bitcast(outer: Bitcast<'_>) -> Option<Rewrite> {
    let source = outer.source().defined_by::<Bitcast>()?.source();
    let source = Some(source).filter(|source| have_compatible_shapes(source.ty(), outer.dest().ty()))?.id();
    set_operand(Bitcast::set_source, source)
}

/// Asks for the size of the source of a cast, or of the destination that a result is tied to.
pub(super) fn dim_of_same_shape(dim: Dim<'_>) -> Option<Rewrite> {
    let earlier = match dim.source().defined_by::<Cast>() {
        Some(cast) => cast.source(),
        None => dim.source().defined_by::<DestinationStyleOp>()?.tied_destination(dim.source())?,
    };
    // The op must stay valid, and must stay defined if it was moved for being sure to have its dimension.
    let rank = rank_of(earlier.ty());
    if rank == Some(0) || (rank.is_none() && rank_of(dim.source().ty()).is_some()) {
        return None;
    }
    let earlier = earlier.id();
    set_operand(Dim::set_source, earlier)
}

pub(super) fn extract_of_cast(extract: Extract<'_>) -> Option<Rewrite> {
    let source = extract.tensor().defined_by::<Cast>()?.source();
    let source = rank_of(source.ty()).map(|_| source.id())?;
    set_operand(Extract::set_tensor, source)
}

/// Computes just the one element, with a copy of the body.
pub(super) fn extract_of_generate(extract: Extract<'_>) -> Option<Rewrite> {
    let generate = extract.tensor().defined_by::<Generate>()?;
    if generate.walk().nth(COPIED_BODY_LIMIT).is_some() || !generate.is_effect_free() {
        return None;
    }
    let body = generate.body().entry()?;
    let mut mapping = Mapping::new();
    for (argument, index) in body.arguments().zip(extract.indices()) {
        mapping.map_value(argument.id(), index.id());
    }
    let mut ops: Vec<_> = body.ops().map(Op::id).collect();
    let element = extract.ir().op(ops.pop()?).operand(0).id();
    let point = InsertPoint::Before(extract.id());
    Rewrite::try_replace(move |b| {
        for op in ops {
            b.clone_op(op, point, &mut mapping)?;
        }
        Ok(mapping.value(element))
    })
}

/// The operand of the cast that gives `tensor`, if that cast only forgets sizes.
pub(super) fn before_cast(tensor: Value<'_>) -> Option<Value<'_>> {
    let source = tensor.defined_by::<Cast>()?.source();
    let (from, to) = (source.ty(), tensor.ty());
    (is_at_least_as_static(from, to) && encoding_of(from) == encoding_of(to)).then_some(source)
}

pub(super) fn slice_of_cast(extract: ExtractSlice<'_>) -> Option<Rewrite> {
    let source = before_cast(extract.source()).filter(|source| extract.slice().ids().may_fit(source.ty()))?;
    set_operand(ExtractSlice::set_source, source.id())
}

pub(super) fn slice_into_cast(insert: InsertSlice<'_>) -> Option<Rewrite> {
    let dest = before_cast(insert.dest()).filter(|dest| insert.slice().ids().may_fit(dest.ty()))?;
    let (dest, ty, result) = (dest.id(), dest.ty(), insert.result().id());
    Rewrite::edit(move |b, op| {
        InsertSlice::set_dest(b, op, dest);
        Cast::retype_result(b, result, ty);
        Ok(())
    })
}

pub(super) fn collapse_of_cast(collapse: CollapseShape<'_>) -> Option<Rewrite> {
    let (source, result) = (before_cast(collapse.src())?, collapse.result());
    let sizes = collapse.reassociation().owned().collapse(&sizes_of(source.ty()));
    // A product that overflows may be negative.
    if sizes.iter().flatten().any(|&size| size < 0) {
        return None;
    }
    let (source, ty, result) = (source.id(), with_sizes(result.ty(), sizes), result.id());
    Rewrite::edit(move |b, op| {
        CollapseShape::set_src(b, op, source);
        Cast::retype_result(b, result, ty);
        Ok(())
    })
}

/// Skips an insertion whose slice is written again.
pub(super) fn overwritten_slice(insert: InsertSlice<'_>) -> Option<Rewrite> {
    let earlier = insert.dest().defined_by::<InsertSlice>().filter(|it| it.slice().is_same_as(&insert.slice()))?;
    let dest = earlier.dest().id();
    set_operand(InsertSlice::set_dest, dest)
}

pub(super) fn collapse_of_collapse(outer: CollapseShape<'_>) -> Option<Rewrite> {
    let inner = outer.src().defined_by::<CollapseShape>()?;
    let both = inner.reassociation().owned().compose(&outer.reassociation().owned())?;
    let source = inner.src().id();
    Rewrite::edit(move |b, op| {
        CollapseShape::set_src(b, op, source);
        CollapseShape::set_reassociation(b, op, both);
        Ok(())
    })
}

pub(super) fn expand_of_expand(outer: ExpandShape<'_>) -> Option<Rewrite> {
    let inner = outer.src().defined_by::<ExpandShape>()?;
    let both = outer.reassociation().owned().compose(&inner.reassociation().owned())?;
    let source = inner.src().id();
    Rewrite::edit(move |b, op| {
        ExpandShape::set_src(b, op, source);
        ExpandShape::set_reassociation(b, op, both);
        Ok(())
    })
}

/// Makes one collapse of an expansion and a collapse, if the second merges whole groups of the first.
pub(super) fn collapse_of_expand(outer: CollapseShape<'_>) -> Option<Rewrite> {
    let inner = outer.src().defined_by::<ExpandShape>()?;
    let both = inner.reassociation().owned().merge_into(&outer.reassociation().owned())?;
    let source = inner.src().id();
    Rewrite::edit(move |b, op| {
        CollapseShape::set_src(b, op, source);
        CollapseShape::set_reassociation(b, op, both);
        Ok(())
    })
}

/// For a collapse or an expansion of another: makes one op of the two, if the shapes at both ends are static and one op
/// can lead from the first to the last.
pub(super) fn merge_static_reshapes(outer: Op<'_>) -> Option<Rewrite> {
    let inner = outer.operand(0).defining_op().filter(|op| op.is::<CollapseShape>() || op.is::<ExpandShape>())?;
    let (source, ty) = (inner.operand(0).id(), outer.result(0).ty());
    let (first, last) = (sizes_of(inner.operand(0).ty()), sizes_of(ty));
    if let Some(groups) = Reassociation::between(&first, &last) {
        return Rewrite::replace(move |b| CollapseShape::build(b, source, groups, ty));
    }
    let groups = Reassociation::between(&last, &first)?;
    let sizes: Vec<i64> = last.into_iter().flatten().collect();
    Rewrite::replace(move |b| ExpandShape::build(b, source, groups, &[], sizes, ty))
}

/// For a reshape or a slice of a splat: makes a splat of the new shape, if that is static.
pub(super) fn part_of_splat(op: Op<'_>) -> Option<Rewrite> {
    let element = op.operand(0).defined_by::<Splat>()?.input().id();
    let ty = Some(op.result(0).ty()).filter(|&ty| has_static_shape(ty))?;
    Rewrite::replace(move |b| Splat::build(b, element, &[], ty))
}

/// For a reshape of a list of elements that has no other use: gives the list the new shape.
pub(super) fn reshape_of_elements(op: Op<'_>) -> Option<Rewrite> {
    let (source, ty) = (op.operand(0), op.result(0).ty());
    let listed = source.defined_by::<FromElements>().filter(|_| source.uses().nth(1).is_none())?;
    let elements = listed.elements().ids();
    if ty.shape()?.element_count() != Some(elements.len() as u64) || !has_static_shape(ty) {
        return None;
    }
    Rewrite::replace(move |b| FromElements::build(b, &elements, ty))
}

pub(super) fn reshape_of_reshape(outer: Reshape<'_>) -> Option<Rewrite> {
    let source = outer.source().defined_by::<Reshape>()?.source();
    let count_of = |ty: Type| ty.shape()?.element_count();
    // Such a program is undefined if it runs, but is valid only as long as the numbers do not meet in one op.
    if count_of(source.ty()).zip(count_of(outer.result().ty())).is_some_and(|(before, after)| before != after) {
        return None;
    }
    let source = source.id();
    set_operand(Reshape::set_source, source)
}

pub(super) fn concat_of_one(concat: Concat<'_>) -> Option<Rewrite> {
    let (input, ty) = (concat.inputs().next().filter(|_| concat.inputs().len() == 1)?, concat.result().ty());
    let input = Some(input).filter(|input| encoding_of(input.ty()) == encoding_of(ty))?.id();
    Rewrite::replace(move |b| Cast::if_needed(b, input, ty))
}
