//! Ops that read or write the parts of a tensor that a tensor of coordinates picks.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::constraints::RankedTensor;
use isogloss_ir::traits::Pure;
use isogloss_ir::{Builder, Op, Type, ValueId, Verdict, counted, ensure, op};
use isogloss_passes::rewrite::Fold;
use isogloss_shaped::sizes_of;

use super::result_named;
use crate::types::{IndexTensor, with_sizes};

/// Reads a part of `source` for each tuple of coordinates in `indices`.
///
/// The last dimension of `indices` has a coordinate for each of `gather_dims`. The result has the other dimensions of
/// `indices`, and then those of `source`. There, each of `gather_dims` has size 1, or all of them are left out.
///
/// ```mlir
/// %rows = tensor.gather %table[%picks] gather_dims([0]) : (tensor<9x4xf32>, tensor<5x1xindex>) -> tensor<5x4xf32>
/// ```
#[op(
    "tensor.gather",
    traits(Pure),
    interfaces(Fold),
    syntax = "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict
              `:` functional-type(operands, results)",
    verify = verify_gather,
    names = result_named("gather")
)]
pub struct Gather {
    source: Operand<RankedTensor>,
    indices: Operand<IndexTensor>,
    /// The dimensions of `source` that the coordinates index, in ascending order.
    gather_dims: Property<Vec<i64>>,
    /// Promises that no tuple of coordinates occurs twice.
    unique: Flag,
    result: Output<RankedTensor>,
}

impl Gather<'_> {
    /// Makes the op, with a result in which `dimensions` are left out.
    pub fn create(builder: &mut Builder<'_>, source: ValueId, indices: ValueId, dimensions: &[i64]) -> ValueId {
        let ty = parts_type(builder.value(source).ty(), builder.value(indices).ty(), dimensions, Indexed::LeftOut);
        Self::build(builder, source, indices, dimensions.to_vec(), ty)
    }
}

fn verify_gather(op: Gather<'_>) -> Verdict {
    verify_parts(*op, op.source().ty(), op.indices().ty(), op.gather_dims(), op.result().ty())
}

/// A copy of `dest` in which a part of `source` is written for each tuple of coordinates in `indices`.
///
/// `source` has a type that a `tensor.gather` from `dest` could give.
#[op(
    "tensor.scatter",
    traits(Pure),
    syntax = "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? attr-dict
              `:` functional-type(operands, results)",
    verify = verify_scatter,
    names = result_named("scatter")
)]
pub struct Scatter {
    source: Operand<RankedTensor>,
    dest: Operand<RankedTensor>,
    indices: Operand<IndexTensor>,
    /// The dimensions of `dest` that the coordinates index, in ascending order.
    scatter_dims: Property<Vec<i64>>,
    /// Promises that no tuple of coordinates occurs twice. It must be set.
    unique: Flag,
    result: Output<RankedTensor>,
}

impl Scatter<'_> {
    /// Makes the op, with the promise `unique` and a result of the type of `dest`.
    pub fn create(
        builder: &mut Builder<'_>,
        source: ValueId,
        dest: ValueId,
        indices: ValueId,
        dimensions: &[i64],
    ) -> ValueId {
        let ty = builder.value(dest).ty();
        Self::builder(source, dest, indices, dimensions.to_vec(), ty).unique(true).build(builder).result()
    }
}

fn verify_scatter(op: Scatter<'_>) -> Verdict {
    ensure!(op, op.unique(), "needs `unique`, since it is undefined to write an element twice");
    verify_parts(*op, op.dest().ty(), op.indices().ty(), op.scatter_dims(), op.source().ty())
}

/// What becomes of the dimensions that the coordinates index.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Indexed {
    SizeOne,
    LeftOut,
}

/// The type of all parts of `whole` that `indices` picks.
fn parts_type(whole: Type, indices: Type, dimensions: &[i64], indexed: Indexed) -> Type {
    let mut sizes = sizes_of(indices).to_vec();
    sizes.pop();
    for (size, dimension) in sizes_of(whole).into_iter().zip(0..) {
        if dimensions.binary_search(&dimension).is_err() {
            sizes.push(size);
        } else if indexed == Indexed::SizeOne {
            sizes.push(Some(1));
        }
    }
    with_sizes(whole, sizes)
}

fn verify_parts(op: Op<'_>, whole: Type, indices: Type, dimensions: &DenseArray, parts: Type) -> Verdict {
    let dimensions: Vec<i64> = dimensions.integers().collect();
    ensure!(op, !dimensions.is_empty(), "needs at least one dimension to index");
    let rank = sizes_of(whole).len() as i64;
    for dimension in &dimensions {
        ensure!(op, (0..rank).contains(dimension), "indexes dimension {dimension}, which '{whole}' does not have");
    }
    ensure!(op, dimensions.is_sorted_by(|a, b| a < b), "needs its dimensions in ascending order, each once");
    let has_coordinates = sizes_of(indices).last() == Some(&Some(dimensions.len() as i64));
    let wanted = counted(dimensions.len(), "coordinate");
    ensure!(op, has_coordinates, "needs {wanted} in the last dimension of '{indices}'");
    let [full, reduced] = [Indexed::SizeOne, Indexed::LeftOut].map(|it| parts_type(whole, indices, &dimensions, it));
    ensure!(
        op,
        parts == full || parts == reduced,
        "needs the parts to be a '{full}' or a '{reduced}', not a '{parts}'"
    );
    Ok(())
}
