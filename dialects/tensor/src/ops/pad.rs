//! `tensor.pad`

use isogloss_ir::constraints::{Index, RankedTensor};
use isogloss_ir::traits::Pure;
use isogloss_ir::{Builder, InsertPoint, ShortList, Type, ValueId, Verdict, ensure, op};
use isogloss_passes::rewrite::Fold;
use isogloss_shaped::{DynamicIndexList, Extent, IndexList, MixedIndex, SplitIndices, extent, sizes_of};

use super::{Yield, result_named, verify_element_body};
use crate::types::with_sizes;

/// Adds `low` elements before and `high` elements after each dimension. The body computes a new element from its
/// indices.
///
/// ```mlir
/// %framed = tensor.pad %image low[1, 1] high[1, %n] {
/// ^bb0(%i: index, %j: index):
///   tensor.yield %zero : f32
/// } : tensor<4x4xf32> to tensor<6x?xf32>
/// ```
#[op(
    "tensor.pad",
    traits(Pure),
    interfaces(Fold),
    terminator = Yield,
    directives(DynamicIndexList),
    syntax = "$source (`nofold` $nofold^)?
              `low` `` custom<DynamicIndexList>($low, $static_low)
              `high` `` custom<DynamicIndexList>($high, $static_high)
              $region attr-dict `:` type($source) `to` type($result)",
    verify = verify_pad,
    verify_regions = verify_pad_body,
    names = result_named("padded")
)]
pub struct Pad {
    source: Operand<RankedTensor>,
    low: Vec<Operand<Index>>,
    high: Vec<Operand<Index>>,
    static_low: Property<Vec<i64>>,
    static_high: Property<Vec<i64>>,
    /// Keeps the op even if it adds nothing.
    nofold: Flag,
    result: Output<RankedTensor>,
    region: Region<OneBlock>,
}

impl<'a> Pad<'a> {
    /// Makes an op that pads with `value`.
    pub fn create(
        builder: &mut Builder<'_>,
        source: ValueId,
        low: &[MixedIndex],
        high: &[MixedIndex],
        value: ValueId,
    ) -> ValueId {
        let (whole, low, high) = (builder.value(source).ty(), SplitIndices::new(low), SplitIndices::new(high));
        let sizes = padded_sizes(whole, low.extents(), high.extents());
        let indices = vec![Type::index(); sizes.len()];
        let ty = with_sizes(whole, sizes);
        let op = Self::builder(source, &low.values, &high.values, low.statics, high.statics, ty).build(builder);
        let body = builder.add_block(op.body(), &indices);
        Yield::build(&mut builder.fork(InsertPoint::End(body)), value);
        op.result()
    }

    /// How many elements it adds before each dimension.
    pub fn low_padding(self) -> IndexList<'a> {
        IndexList::new(self.static_low(), self.low())
    }

    /// How many elements it adds after each dimension.
    pub fn high_padding(self) -> IndexList<'a> {
        IndexList::new(self.static_high(), self.high())
    }
}

/// The sizes of `source` with this padding.
pub(crate) fn padded_sizes(
    source: Type,
    low: impl IntoIterator<Item = Extent>,
    high: impl IntoIterator<Item = Extent>,
) -> ShortList<Extent> {
    let paddings = low.into_iter().zip(high).map(|(low, high)| extent::sum(low, high));
    sizes_of(source).into_iter().zip(paddings).map(|(size, padding)| extent::sum(size, padding)).collect()
}

fn verify_pad(op: Pad<'_>) -> Verdict {
    let (source, result) = (op.source().ty(), op.result().ty());
    let (rank, stated) = (sizes_of(source).len(), sizes_of(result));
    op.low_padding().verify(*op, "low", rank)?;
    op.high_padding().verify(*op, "high", rank)?;
    ensure!(op, stated.len() == rank, "needs one rank in '{source}' and '{result}'");
    let padded = padded_sizes(source, op.low_padding().extents(), op.high_padding().extents());
    for (dimension, (&size, &stated)) in padded.iter().zip(&stated).enumerate() {
        // The result may state a size that the padding does not determine, but not the reverse.
        let is_right = size.is_none() || size == stated;
        ensure!(op, is_right, "gives the size {} in dimension {dimension}, unlike '{result}'", extent::display(size));
    }
    Ok(())
}

fn verify_pad_body(op: Pad<'_>) -> Verdict {
    verify_element_body(*op, op.region())
}
