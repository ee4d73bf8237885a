//! Patterns that turn operands which are constants into numbers in the op and in its types.
//!
//! A type that changes is cast back for the ops that use it. Those may then look through the cast in turn.

use isogloss_ir::{InsertPoint, Op, Type};
use isogloss_passes::rewrite::Rewrite;
use isogloss_shaped::{MixedIndex, OwnedSlice, Slice, Slicing, SlicingOp, SplitIndices, extent, sizes_of};

use super::patterns::before_cast;
use crate::ops::{Cast, ExpandShape, ExtractSlice, Pad, ParallelInsertSlice, Splat, padded_sizes};
use crate::types::with_sizes;

/// For an op whose last group of operands has one for each `?` in the type of its result.
pub(super) fn constant_sizes(op: Op<'_>) -> Option<Rewrite> {
    let group = usize::from(op.is::<Splat>());
    let (result, mut operands) = (op.result(0), op.operand_group(group));
    let mut sizes = sizes_of(result.ty());
    let mut remaining = Vec::new();
    for size in sizes.iter_mut().filter(|size| size.is_none()) {
        let operand = operands.next()?;
        *size = MixedIndex::Value(operand).constant().filter(|&size| size >= 0);
        if size.is_none() {
            remaining.push(operand.id());
        }
    }
    if remaining.len() == op.operand_group(group).len() {
        return None;
    }
    let (result, ty) = (result.id(), with_sizes(result.ty(), sizes));
    Rewrite::edit(move |b, op| {
        b.set_operand_group(op, group, &remaining);
        Cast::retype_result(b, result, ty);
        Ok(())
    })
}

/// The type `part` of `slice`, with the sizes of `folded`.
fn folded_part_type(slice: &Slice<'_>, folded: &OwnedSlice, part: Type) -> Option<Type> {
    let dropped = slice.dropped_dimensions(part)?;
    let kept = folded.sizes.iter().zip(dropped).filter(|&(_, is_dropped)| !is_dropped);
    Some(with_sizes(part, kept.map(|(size, _)| size.as_static())))
}

pub(super) fn constant_extracted_slice(extract: ExtractSlice<'_>) -> Option<Rewrite> {
    let folded = extract.slice().fold_constants(extract.whole_type())?;
    let (result, ty) = (extract.result().id(), folded_part_type(&extract.slice(), &folded, extract.result().ty())?);
    Rewrite::edit(move |b, op| {
        folded.store(b, op, 1);
        Cast::retype_result(b, result, ty);
        Ok(())
    })
}

pub(super) fn constant_inserted_slice(op: Op<'_>) -> Option<Rewrite> {
    let (insert, source) = (op.cast::<SlicingOp>()?, op.operand(0));
    let folded = insert.slice().fold_constants(insert.whole_type())?;
    let (source, ty) = (source.id(), folded_part_type(&insert.slice(), &folded, source.ty())?);
    // The terminator of a parallel loop holds nothing but insertions.
    let point = InsertPoint::Before(if op.is::<ParallelInsertSlice>() { op.parent()?.id() } else { op.id() });
    if op.is::<ParallelInsertSlice>() && !op.parent()?.name().is_registered() {
        return None;
    }
    Rewrite::edit(move |b, op| {
        let source = Cast::if_needed(b.move_to(point), source, ty);
        b.set_operand(op, 0, source);
        folded.store(b, op, 2);
        Ok(())
    })
}

/// A size of the source must be static exactly if all in its group are, so the source is cast to such a type.
pub(super) fn constant_expansion(expand: ExpandShape<'_>) -> Option<Rewrite> {
    let (source, result) = (expand.src(), expand.result());
    let sizes = expand.output_sizes().known_sizes(result.ty());
    let merged = expand.reassociation().owned().collapse(&sizes);
    // A product that overflows may be negative.
    if sizes == sizes_of(result.ty()) || merged.iter().flatten().any(|&size| size < 0) {
        return None;
    }
    let (source_type, ty) = (with_sizes(source.ty(), merged), with_sizes(result.ty(), sizes.iter().copied()));
    let (source, result, sizes) = (source.id(), result.id(), expand.output_sizes().with_numbers(&sizes));
    Rewrite::edit(move |b, op| {
        let source = Cast::if_needed(b, source, source_type);
        ExpandShape::set_src(b, op, source);
        sizes.store(b, op, 1, "static_output_shape");
        Cast::retype_result(b, result, ty);
        Ok(())
    })
}

/// It also lets the op skip a cast of its source.
pub(super) fn constant_padding(pad: Pad<'_>) -> Option<Rewrite> {
    let source = before_cast(pad.source()).unwrap_or(pad.source());
    let [low, high] = [pad.low_padding(), pad.high_padding()].map(|list| SplitIndices::new(&list.folded(|n| n >= 0)));
    if source == pad.source() && low.values.len() + high.values.len() == pad.low().len() + pad.high().len() {
        return None;
    }
    let mut sizes = padded_sizes(source.ty(), low.extents(), high.extents());
    for (size, stated) in sizes.iter_mut().zip(sizes_of(pad.result().ty())) {
        if !extent::are_compatible(*size, stated) || size.is_some_and(|size| size < 0) {
            return None;
        }
        *size = size.or(stated);
    }
    let (source, result, ty) = (source.id(), pad.result().id(), with_sizes(pad.result().ty(), sizes));
    Rewrite::edit(move |b, op| {
        Pad::set_source(b, op, source);
        low.store(b, op, 1, "static_low");
        high.store(b, op, 2, "static_high");
        Cast::retype_result(b, result, ty);
        Ok(())
    })
}
