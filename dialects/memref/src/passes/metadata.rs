//! `--expand-strided-metadata`: computing the layout of each view with ops of `arith`.
//!
//! A view has the buffer of its source, and an offset, sizes and strides that follow from those of the source. So it can
//! be replaced by a `memref.reinterpret_cast` with those numbers. What a type states stays a constant, and a chain of
//! views becomes one reinterpretation of the first memref.

use isogloss_arith::attributes::CmpIPredicate;
use isogloss_arith::ops::{AddI, CmpI, Constant, MulI, Select};
use isogloss_ir::{Builder, Op, ValueId, Values};
use isogloss_passes::pass;
use isogloss_passes::rewrite::Rewrite;
use isogloss_shaped::{Extent, MixedIndex, OwnedSlice, Reassociation, Slicing, Strides, extent, sizes_of};

use super::rewrite_each;
use crate::ops::{CollapseShape, ExpandShape, ExtractStridedMetadata, ReinterpretCast, SubView, Transpose};

pass! {
    /// Replaces each `memref.subview`, `collapse_shape`, `expand_shape` and `transpose` by arithmetic on the offset, the
    /// sizes and the strides of its source, and a `memref.reinterpret_cast`.
    pub struct ExpandStridedMetadata("expand-strided-metadata", Anchor, |_, run| rewrite_each(run, expand_view));
    // The size of a subview may be a valid symbol of an affine map, and that of a reinterpretation is not.
    replaces_values = true;
}

/// The layout of a memref.
pub(super) struct Metadata {
    pub(super) offset: MixedIndex,
    pub(super) sizes: Vec<MixedIndex>,
    pub(super) strides: Vec<MixedIndex>,
}

impl Metadata {
    /// The layout of the strided memref `source`, and a memref that has the same buffer.
    fn of(b: &mut Builder<'_>, source: ValueId) -> (Self, ValueId) {
        if let Some(cast) = b.value(source).defined_by::<ReinterpretCast>() {
            let OwnedSlice { offsets, sizes, strides } = cast.layout().ids();
            return (Self { offset: offsets[0], sizes, strides }, cast.source().id());
        }
        let ty = b.value(source).ty();
        let stated = Strides::of(ty).expect("the pattern has checked the layout");
        let extraction = ExtractStridedMetadata::infer(b, source);
        let parts = b.op(extraction).cast::<ExtractStridedMetadata>().expect("it has just been built");
        let choose = |stated: Extent, value: ValueId| stated.map_or(MixedIndex::Value(value), MixedIndex::Constant);
        let choose_all = |stated: &[Extent], values: Values<'_>| {
            stated.iter().zip(values).map(|(&stated, value)| choose(stated, value.id())).collect()
        };
        let metadata = Self {
            offset: choose(stated.offset, parts.offset().id()),
            sizes: choose_all(&sizes_of(ty), parts.sizes()),
            strides: choose_all(&stated.strides, parts.strides()),
        };
        (metadata, parts.base_buffer().id())
    }

    /// The operands of a reinterpretation that has this layout, and whose type states `sizes` and `stated`. That op must
    /// have a constant wherever its type has, and may have no negative offset or size as one.
    pub(super) fn into_operands(self, b: &mut Builder<'_>, sizes: &[Extent], stated: &Strides) -> OwnedSlice {
        let mut choose_all = |stated: &[Extent], computed: Vec<MixedIndex>| {
            let choose = |(stated, computed): (&Extent, MixedIndex)| match (stated, computed) {
                (Some(number), _) => MixedIndex::Constant(*number),
                (None, MixedIndex::Constant(number @ ..0)) => Constant::index(b, number).into(),
                (None, computed) => computed,
            };
            stated.iter().zip(computed).map(choose).collect()
        };
        OwnedSlice {
            offsets: choose_all(&[stated.offset], vec![self.offset]),
            sizes: choose_all(sizes, self.sizes),
            strides: choose_all(&stated.strides, self.strides),
        }
    }
}

pub(super) fn materialize(b: &mut Builder<'_>, index: MixedIndex) -> ValueId {
    index.value_or_else(|number| Constant::index(b, number))
}

fn add(b: &mut Builder<'_>, left: MixedIndex, right: MixedIndex) -> MixedIndex {
    match (extent::sum(left.as_static(), right.as_static()), left, right) {
        (Some(sum), ..) => sum.into(),
        (_, MixedIndex::Constant(0), other) | (_, other, MixedIndex::Constant(0)) => other,
        _ => {
            let (left, right) = (materialize(b, left), materialize(b, right));
            AddI::build(b, left, right).into()
        }
    }
}

pub(super) fn multiply(b: &mut Builder<'_>, left: MixedIndex, right: MixedIndex) -> MixedIndex {
    match (extent::product(left.as_static(), right.as_static()), left, right) {
        (Some(product), ..) => product.into(),
        (_, MixedIndex::Constant(1), other) | (_, other, MixedIndex::Constant(1)) => other,
        _ => {
            let (left, right) = (materialize(b, left), materialize(b, right));
            MulI::build(b, left, right).into()
        }
    }
}

/// The strides of dimensions with these sizes that lie without gaps, and whose last has the stride `innermost`.
pub(super) fn dense_strides(b: &mut Builder<'_>, sizes: &[MixedIndex], innermost: MixedIndex) -> Vec<MixedIndex> {
    let mut strides = vec![innermost; sizes.len()];
    for position in (1..sizes.len()).rev() {
        strides[position - 1] = multiply(b, strides[position], sizes[position]);
    }
    strides
}

/// The rewrite of `op`, if it is a view that this pass expands.
pub(super) fn expand_view(op: Op<'_>) -> Option<Rewrite> {
    if let Some(view) = op.cast::<SubView>() {
        let (slice, dropped) = (view.slice().ids(), view.dropped_dimensions());
        reinterpret(op, move |b, source| slice_of(b, &source, &slice, &dropped))
    } else if let Some(collapse) = op.cast::<CollapseShape>() {
        let groups = collapse.reassociation().owned();
        reinterpret(op, move |b, source| collapsed(b, &source, &groups))
    } else if let Some(expansion) = op.cast::<ExpandShape>() {
        let (groups, sizes) = (expansion.reassociation().owned(), expansion.output_sizes().ids());
        reinterpret(op, move |b, source| expanded(b, &source, &groups, sizes))
    } else {
        let order: Vec<usize> = op.cast::<Transpose>()?.order().collect();
        reinterpret(op, move |_, Metadata { offset, sizes, strides }| {
            let [sizes, strides] = [sizes, strides].map(|list| order.iter().map(|&position| list[position]).collect());
            Metadata { offset, sizes, strides }
        })
    }
}

/// Replaces the view `op` by a reinterpretation with the layout that `derive` makes from that of its source.
fn reinterpret(op: Op<'_>, derive: impl FnOnce(&mut Builder<'_>, Metadata) -> Metadata + 'static) -> Option<Rewrite> {
    let (source, ty) = (op.operand(0), op.result(0).ty());
    Strides::of(source.ty())?;
    // No reinterpretation can have a type that states a negative offset.
    let stated = Strides::of(ty).filter(|stated| stated.offset.is_none_or(|offset| offset >= 0))?;
    let source = source.id();
    Rewrite::replace(move |b| {
        let (metadata, buffer) = Metadata::of(b, source);
        let layout = derive(b, metadata).into_operands(b, &sizes_of(ty), &stated);
        ReinterpretCast::with_layout(b, buffer, &layout, ty)
    })
}

fn slice_of(b: &mut Builder<'_>, source: &Metadata, slice: &OwnedSlice, dropped: &[bool]) -> Metadata {
    let mut view = Metadata { offset: source.offset, sizes: Vec::new(), strides: Vec::new() };
    for (dimension, &stride) in source.strides.iter().enumerate() {
        let skipped = multiply(b, slice.offsets[dimension], stride);
        view.offset = add(b, view.offset, skipped);
        if !dropped[dimension] {
            view.sizes.push(slice.sizes[dimension]);
            view.strides.push(multiply(b, slice.strides[dimension], stride));
        }
    }
    view
}

fn collapsed(b: &mut Builder<'_>, source: &Metadata, groups: &Reassociation) -> Metadata {
    let mut view = Metadata { offset: source.offset, sizes: Vec::new(), strides: Vec::new() };
    for group in groups.iter() {
        let (sizes, strides) = (&source.sizes[group.clone()], &source.strides[group]);
        view.sizes.push(sizes.iter().fold(1.into(), |product, &size| multiply(b, product, size)));
        view.strides.push(innermost_stride(b, sizes, strides));
    }
    view
}

/// The stride of the last of these dimensions whose size is not 1. That of a dimension of size 1 may be any number.
fn innermost_stride(b: &mut Builder<'_>, sizes: &[MixedIndex], strides: &[MixedIndex]) -> MixedIndex {
    let known = sizes.iter().rposition(|size| size.as_static().is_some_and(|size| size != 1)).unwrap_or(0);
    let mut innermost = strides.get(known).copied().unwrap_or(1.into());
    for (&size, &stride) in sizes.iter().zip(strides).skip(known + 1) {
        if let MixedIndex::Value(size) = size {
            let one = Constant::index(b, 1);
            let is_one = CmpI::build(b, CmpIPredicate::Eq, size, one);
            let (outer, own) = (materialize(b, innermost), materialize(b, stride));
            innermost = Select::build(b, is_one, outer, own).into();
        }
    }
    innermost
}

fn expanded(b: &mut Builder<'_>, source: &Metadata, groups: &Reassociation, sizes: Vec<MixedIndex>) -> Metadata {
    let mut strides = Vec::new();
    for (group, &innermost) in groups.iter().zip(&source.strides) {
        strides.extend(dense_strides(b, &sizes[group], innermost));
    }
    // A source of rank 0 has no groups.
    strides.resize(sizes.len(), 1.into());
    Metadata { offset: source.offset, sizes, strides }
}
