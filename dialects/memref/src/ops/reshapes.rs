//! Views of the same elements in the same order, with another shape.

use isogloss_ir::constraints::{AnyMemRef, Index};
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::traits::{Mergeable, Pure};
use isogloss_ir::{Builder, ShortList, Type, ValueId, Verdict, bail, counted, ensure, op};
use isogloss_shaped::{
    DynamicIndexList, Extent, IndexList, MixedIndex, Reassociation, SplitIndices, Strides, extent, has_unknown_layout,
    sizes_of,
};

use super::{effects, name_after_op, verify_identity_layout, verify_same_element};
use crate::types::{ShapeMemRef, StridedMemRef, has_identity_layout, memref_like, memref_rank};

/// Merges groups of consecutive dimensions. The elements of each group must lie at equal distances.
///
/// ```mlir
/// %flat = memref.collapse_shape %cube [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
/// ```
#[op(
    "memref.collapse_shape",
    traits(Mergeable, Pure),
    syntax = "$source $reassociation attr-dict `:` type($source) `into` type($result)",
    verify = verify_collapse,
    names = name_after_op
)]
pub struct CollapseShape {
    source: Operand<StridedMemRef>,
    /// For each dimension of the result, the dimensions of the source that it is made of.
    reassociation: Property<Reassociation>,
    result: Output<StridedMemRef>,
}

/// The stride of the dimension that a group with these sizes and strides is merged into. The outer `None` is for a group
/// that is known to have gaps.
fn merged_stride(sizes: &[Extent], strides: &[Extent]) -> Option<Extent> {
    // The stride of a dimension of size 1 means nothing. One of dynamic size may turn out to be such a dimension.
    let innermost = sizes.iter().rposition(|&size| size != Some(1)).unwrap_or(0);
    let merged = if sizes.get(innermost)?.is_some() || innermost == 0 { strides[innermost] } else { None };
    let mut expected = merged;
    for position in (1..sizes.len()).rev() {
        expected = extent::product(expected, sizes[position]);
        if sizes[position - 1] != Some(1) && !extent::are_compatible(expected, strides[position - 1]) {
            return None;
        }
    }
    Some(merged)
}

impl CollapseShape<'_> {
    /// The type of a memref of type `source` after the collapse. It is `None` if that has no strides, or if they show a
    /// group to have gaps.
    ///
    /// # Panics
    /// If the groups hold more dimensions than `source` has.
    pub fn result_type(source: Type, groups: &Reassociation) -> Option<Type> {
        let sizes = sizes_of(source);
        if has_identity_layout(source) {
            return Some(memref_like(source, groups.collapse(&sizes).iter().copied(), None));
        }
        let Strides { offset, strides } = Strides::of(source)?;
        let merged = groups.iter().map(|group| merged_stride(&sizes[group.clone()], &strides[group]));
        let layout = Strides { offset, strides: merged.collect::<Option<_>>()? };
        Some(memref_like(source, groups.collapse(&sizes), Some(&layout)))
    }

    /// Builds the op with the type that [`result_type`](Self::result_type) gives, if that gives one.
    pub fn infer(b: &mut Builder<'_>, source: ValueId, groups: Reassociation) -> Option<ValueId> {
        let ty = Self::result_type(b.value(source).ty(), &groups)?;
        Some(Self::build(b, source, groups, ty))
    }
}

fn verify_collapse(op: CollapseShape<'_>) -> Verdict {
    let (source, result) = (op.source().ty(), op.result().ty());
    op.reassociation().verify(*op, result, source)?;
    if has_unknown_layout(source) {
        return Ok(());
    }
    let Some(wanted) = CollapseShape::result_type(source, &op.reassociation().owned()) else {
        bail!(op, "merges dimensions of '{source}' that are not contiguous");
    };
    ensure!(op, wanted == result, "gives a '{wanted}', not a '{result}'");
    Ok(())
}

/// Splits each dimension into a group of dimensions, whose sizes multiply to its own.
///
/// ```mlir
/// %rows = memref.expand_shape %flat [[0, 1]] output_shape [%n, 4] : memref<?xf32> into memref<?x4xf32>
/// ```
#[op(
    "memref.expand_shape",
    traits(Mergeable, Pure),
    directives(DynamicIndexList),
    syntax = "$source $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)
              attr-dict `:` type($source) `into` type($result)",
    verify = verify_expansion,
    names = name_after_op
)]
pub struct ExpandShape {
    source: Operand<StridedMemRef>,
    /// For each dimension of the source, the dimensions of the result that it is split into.
    reassociation: Property<Reassociation>,
    output_shape: Vec<Operand<Index>>,
    /// The size of each dimension of the result. The least `i64` means that the next of `output_shape` gives it.
    static_output_shape: Property<Vec<i64>>,
    result: Output<StridedMemRef>,
}

impl<'a> ExpandShape<'a> {
    /// The sizes of the result.
    pub fn output_sizes(self) -> IndexList<'a> {
        IndexList::new(self.static_output_shape(), self.output_shape())
    }

    /// The type of a memref of type `source` after it is split into `sizes`. It is `None` if that has no strides.
    ///
    /// # Panics
    /// If the groups hold more dimensions than there are sizes.
    pub fn result_type(source: Type, groups: &Reassociation, sizes: &[Extent]) -> Option<Type> {
        if has_identity_layout(source) {
            return Some(memref_like(source, sizes.iter().copied(), None));
        }
        let collapsed = Strides::of(source)?;
        // A source of rank 0 has no groups, and all strides are then 1.
        let mut strides: ShortList<Extent> = sizes.iter().map(|_| Some(1)).collect();
        for (group, &innermost) in groups.iter().zip(&collapsed.strides) {
            let mut stride = innermost;
            for position in group.rev() {
                strides[position] = stride;
                stride = extent::product(stride, sizes[position]);
            }
        }
        Some(memref_like(source, sizes.iter().copied(), Some(&Strides { offset: collapsed.offset, strides })))
    }

    /// Builds the op with the type that [`result_type`](Self::result_type) gives, if that gives one.
    pub fn infer(b: &mut Builder<'_>, source: ValueId, groups: Reassociation, sizes: &[MixedIndex]) -> Option<ValueId> {
        let sizes = SplitIndices::new(sizes);
        let ty = Self::result_type(b.value(source).ty(), &groups, &sizes.extents())?;
        Some(Self::build(b, source, groups, &sizes.values, sizes.statics, ty))
    }
}

fn verify_expansion(op: ExpandShape<'_>) -> Verdict {
    let (source, result) = (op.source().ty(), op.result().ty());
    let sizes = sizes_of(result);
    op.reassociation().verify(*op, source, result)?;
    if let Some(wanted) = ExpandShape::result_type(source, &op.reassociation().owned(), &sizes) {
        ensure!(op, wanted == result, "gives a '{wanted}', not a '{result}'");
    }
    op.output_sizes().verify(*op, "output_shape", sizes.len())?;
    for (&stated, given) in sizes.iter().zip(op.output_sizes().extents()) {
        if let Some(number) = stated.filter(|_| stated != given) {
            bail!(op, "has the size {} in `output_shape`, where '{result}' has {number}", extent::display(given));
        }
    }
    Ok(())
}

/// Views a memref in row-major order with the sizes that another memref holds. The number of elements must not change.
///
/// ```mlir
/// %matrix = memref.reshape %flat(%shape) : (memref<?xf32>, memref<2xindex>) -> memref<?x?xf32>
/// ```
#[op(
    "memref.reshape",
    interfaces(MemoryEffects),
    syntax = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
    verify = verify_reshape,
    names = name_after_op
)]
pub struct Reshape {
    source: Operand<AnyMemRef>,
    shape: Operand<ShapeMemRef>,
    result: Output<AnyMemRef>,
}

effects! {
    Reshape: Read(shape);
}

fn verify_reshape(op: Reshape<'_>) -> Verdict {
    let (source, shape, result) = (op.source().ty(), op.shape().ty(), op.result().ty());
    verify_same_element(*op, source, result)?;
    verify_identity_layout(*op, source)?;
    verify_identity_layout(*op, result)?;
    if let Some(rank) = memref_rank(result) {
        let lists_each = *sizes_of(shape) == [Some(rank as i64)];
        ensure!(op, lists_each, "needs a shape of {} to give a '{result}', not a '{shape}'", counted(rank, "element"));
    }
    Ok(())
}
