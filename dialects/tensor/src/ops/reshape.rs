//! Ops that give the elements of a tensor another shape, and keep their row-major order.

use isogloss_ir::constraints::{AnyTensor, Index, RankedTensor};
use isogloss_ir::traits::Pure;
use isogloss_ir::{Builder, Op, Type, ValueId, Verdict, ensure, op};
use isogloss_passes::rewrite::Fold;
use isogloss_shaped::{
    DynamicIndexList, Groups, IndexList, MixedIndex, Reassociation, SplitIndices, rank_of, sizes_of,
};

use super::{result_named, verify_same_element};
use crate::types::{ShapeTensor, with_sizes};

/// Gives `source` the sizes that are the elements of `shape`. The number of elements must stay the same.
#[op(
    "tensor.reshape",
    traits(Pure),
    interfaces(Fold),
    syntax = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
    verify = verify_reshape,
    names = result_named("reshape")
)]
pub struct Reshape {
    source: Operand<AnyTensor>,
    shape: Operand<ShapeTensor>,
    result: Output<AnyTensor>,
}

fn verify_reshape(op: Reshape<'_>) -> Verdict {
    let (source, shape, result) = (op.source().ty(), op.shape().ty(), op.result().ty());
    verify_same_element(*op, source, result)?;
    let Some(rank) = rank_of(result) else { return Ok(()) };
    let count_of = |ty: Type| ty.shape()?.element_count();
    if let (Some(before), Some(after)) = (count_of(source), count_of(result)) {
        ensure!(op, before == after, "needs one number of elements in '{source}' and '{result}'");
    }
    let lists_each_size = sizes_of(shape)[0] == Some(rank as i64);
    ensure!(op, lists_each_size, "needs a shape of static length {rank} for '{result}', not a '{shape}'");
    Ok(())
}

/// Merges each group of neighbouring dimensions into one.
///
/// ```mlir
/// %flat = tensor.collapse_shape %t [[0, 1], [2]] : tensor<2x3x?xf32> into tensor<6x?xf32>
/// ```
#[op(
    "tensor.collapse_shape",
    traits(Pure),
    interfaces(Fold),
    syntax = "$src $reassociation attr-dict `:` type($src) `into` type($result)",
    verify = verify_collapse,
    names = result_named("collapsed")
)]
pub struct CollapseShape {
    src: Operand<RankedTensor>,
    /// The dimensions of `src` that make each dimension of the result.
    reassociation: Property<Reassociation>,
    result: Output<RankedTensor>,
}

impl CollapseShape<'_> {
    /// Makes the op.
    ///
    /// # Panics
    /// If the groups hold more dimensions than `source` has.
    pub fn create(builder: &mut Builder<'_>, source: ValueId, reassociation: Reassociation) -> ValueId {
        let expanded = builder.value(source).ty();
        let ty = with_sizes(expanded, reassociation.collapse(&sizes_of(expanded)));
        Self::build(builder, source, reassociation, ty)
    }
}

fn verify_collapse(op: CollapseShape<'_>) -> Verdict {
    verify_groups(*op, op.reassociation(), op.result().ty(), op.src().ty())
}

fn verify_groups(op: Op<'_>, groups: Groups<'_>, collapsed: Type, expanded: Type) -> Verdict {
    verify_same_element(op, collapsed, expanded)?;
    // The expanded sizes must then be 1 when the program runs. Unlike for a memref, MLIR does not ask that of the type.
    if groups.is_empty() && rank_of(collapsed) == Some(0) {
        return Ok(());
    }
    ensure!(op, groups.iter().all(|group| !group.is_empty()), "cannot have an empty group");
    groups.verify(op, collapsed, expanded)
}

/// Splits each dimension into a group of dimensions.
///
/// ```mlir
/// %rows = tensor.expand_shape %t [[0, 1]] output_shape [%n, 4] : tensor<?xf32> into tensor<?x4xf32>
/// ```
#[op(
    "tensor.expand_shape",
    traits(Pure),
    interfaces(Fold),
    directives(DynamicIndexList),
    syntax = "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)
              attr-dict `:` type($src) `into` type($result)",
    verify = verify_expand,
    names = result_named("expanded")
)]
pub struct ExpandShape {
    src: Operand<RankedTensor>,
    /// The dimensions of the result that each dimension of `src` becomes.
    reassociation: Property<Reassociation>,
    output_shape: Vec<Operand<Index>>,
    static_output_shape: Property<Vec<i64>>,
    result: Output<RankedTensor>,
}

impl<'a> ExpandShape<'a> {
    /// Makes the op, whose result has these `sizes`.
    pub fn create(
        builder: &mut Builder<'_>,
        source: ValueId,
        reassociation: Reassociation,
        sizes: &[MixedIndex],
    ) -> ValueId {
        let sizes = SplitIndices::new(sizes);
        let ty = with_sizes(builder.value(source).ty(), sizes.extents());
        Self::build(builder, source, reassociation, &sizes.values, sizes.statics, ty)
    }

    /// The sizes of the result.
    pub fn output_sizes(self) -> IndexList<'a> {
        IndexList::new(self.static_output_shape(), self.output_shape())
    }
}

fn verify_expand(op: ExpandShape<'_>) -> Verdict {
    let (source, result) = (op.src().ty(), op.result().ty());
    op.output_sizes().verify(*op, "output_shape", sizes_of(result).len())?;
    verify_groups(*op, op.reassociation(), source, result)
}
