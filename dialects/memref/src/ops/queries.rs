//! Asking a memref for its rank, sizes, strides and address.

use isogloss_arith::ops::Constant;
use isogloss_ir::constraints::{AnyMemRef, Index};
use isogloss_ir::traits::{Mergeable, NoEffects, Pure};
use isogloss_ir::{Builder, OpId, ResultNames, Type, ValueId, Values, Verdict, ensure, op};
use isogloss_shaped::{MixedIndex, sizes_of};

use super::name_after_op;
use crate::types::{DimensionedMemRef, StridedMemRef, memref_like, memref_rank};

/// The size of one dimension. It is undefined unless `index` is less than the rank.
#[op(
    "memref.dim",
    traits(Mergeable, NoEffects, isogloss_shaped::DimensionSize),
    syntax = "attr-dict $source `,` $index `:` type($source)",
    names = name_after_op
)]
pub struct Dim {
    source: Operand<DimensionedMemRef>,
    index: Operand<Index>,
    result: Output<Index>,
}

impl Dim<'_> {
    /// Builds the size of the dimension at `position`.
    pub fn at(b: &mut Builder<'_>, source: ValueId, position: usize) -> ValueId {
        let index = Constant::index(b, position as i64);
        Self::build(b, source, index)
    }

    /// The sizes of the ranked memref `source`. It builds an op only for those that its type does not state.
    pub fn all(b: &mut Builder<'_>, source: ValueId) -> Vec<MixedIndex> {
        let mut sizes = Vec::new();
        for (position, size) in sizes_of(b.value(source).ty()).iter().enumerate() {
            sizes.push(size.map_or_else(|| Self::at(b, source, position).into(), MixedIndex::Constant));
        }
        sizes
    }
}

/// The number of dimensions.
#[op("memref.rank", traits(Mergeable, Pure), syntax = "$memref attr-dict `:` type($memref)")]
pub struct Rank {
    memref: Operand<AnyMemRef>,
    result: Output<Index>,
}

/// The address of the buffer, to which the offset has not been added.
#[op(
    "memref.extract_aligned_pointer_as_index",
    traits(Mergeable, Pure),
    syntax = "$source `:` type($source) `->` type($result) attr-dict",
    names = |op: ExtractAlignedPointerAsIndex<'_>, names: &mut ResultNames<'_>| names.suggest(op.result(), "intptr")
)]
pub struct ExtractAlignedPointerAsIndex {
    source: Operand<AnyMemRef>,
    result: Output<Index>,
}

/// Takes a memref apart into its buffer, offset, sizes and strides. `memref.reinterpret_cast` is the inverse.
///
/// ```mlir
/// %base, %offset, %size, %stride = memref.extract_strided_metadata %row
///     : memref<?xf32, strided<[?], offset: ?>> -> memref<f32>, index, index, index
/// ```
#[op(
    "memref.extract_strided_metadata",
    traits(Pure),
    syntax = "$source `:` type($source) `->` type(results) attr-dict",
    verify = verify_metadata,
    names = name_metadata
)]
pub struct ExtractStridedMetadata {
    source: Operand<StridedMemRef>,
    /// The start of the buffer, as a memref of rank 0.
    base_buffer: Output<StridedMemRef>,
    offset: Output<Index>,
    /// The size of each dimension, and then the stride of each.
    sizes_and_strides: Vec<Output<Index>>,
}

impl<'a> ExtractStridedMetadata<'a> {
    /// Builds the op for the strided memref `source`, with the result types that follow from it.
    pub fn infer(b: &mut Builder<'_>, source: ValueId) -> OpId {
        let ty = b.value(source).ty();
        let indices = vec![Type::index(); 2 * memref_rank(ty).unwrap_or(0)];
        Self::build(b, source, memref_like(ty, [], None), Type::index(), &indices)
    }

    /// The size of each dimension.
    pub fn sizes(self) -> Values<'a> {
        let both = self.sizes_and_strides();
        both.slice(..both.len() / 2)
    }

    /// The stride of each dimension.
    pub fn strides(self) -> Values<'a> {
        let both = self.sizes_and_strides();
        both.slice(both.len() / 2..)
    }
}

fn verify_metadata(op: ExtractStridedMetadata<'_>) -> Verdict {
    let source = op.source().ty();
    let base = memref_like(source, [], None);
    ensure!(op, op.base_buffer().ty() == base, "needs its first result to be a '{base}'");
    let has_all = memref_rank(source).is_some_and(|rank| op.sizes_and_strides().len() == 2 * rank);
    ensure!(op, has_all, "needs to give a size and a stride for each dimension of '{source}'");
    Ok(())
}

fn name_metadata(op: ExtractStridedMetadata<'_>, names: &mut ResultNames<'_>) {
    names.suggest(op.base_buffer(), "base_buffer");
    names.suggest(op.offset(), "offset");
    if let (Some(size), Some(stride)) = (op.sizes().next(), op.strides().next()) {
        names.suggest(size, "sizes");
        names.suggest(stride, "strides");
    }
}
