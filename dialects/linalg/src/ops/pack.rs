//! `linalg.pack` and `linalg.unpack`, which store a tensor in tiles and take it out again.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::constraints::{AnyType, Index, RankedTensor};
use isogloss_ir::traits::NoEffects;
use isogloss_ir::{Builder, Op, Type, ValueId, Verdict, bail, counted, ensure, op};
use isogloss_passes::Speculatable;
use isogloss_passes::rewrite::Fold;
use isogloss_shaped::{
    DestinationStyle, DynamicIndexList, Extent, IndexList, MixedIndex, SplitIndices, extent, has_static_shape, sizes_of,
};
use isogloss_tensor::types::with_sizes;

use super::rearrange::are_distinct_dimensions;
use super::results_named;

/// How a tensor is stored in tiles.
///
/// The packed tensor has an *outer* dimension for each dimension of the plain one, and then an *inner* dimension for each
/// that is tiled. The outer dimension of a tiled one counts its tiles.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tiling {
    /// The dimensions of the plain tensor that are tiled, in the order of the inner dimensions.
    pub dimensions: Vec<i64>,
    /// The size of a tile in each of those.
    pub tiles: Vec<MixedIndex>,
    /// For each outer dimension, the dimension of the plain tensor that it stands for. If empty, they keep their order.
    pub outer_order: Vec<i64>,
}

impl Tiling {
    fn of(dimensions: &DenseArray, tiles: &IndexList<'_>, outer_order: Option<&DenseArray>) -> Self {
        let outer_order = outer_order.into_iter().flat_map(DenseArray::integers).collect();
        Self { dimensions: dimensions.integers().collect(), tiles: tiles.ids(), outer_order }
    }

    /// The type of a packed tensor for one of the type `plain`.
    ///
    /// # Panics
    /// If it names a dimension that `plain` does not have, or a tile has size 0.
    pub fn packed_type(&self, plain: Type) -> Type {
        let mut sizes = sizes_of(plain).to_vec();
        for (&dimension, tile) in self.dimensions.iter().zip(&self.tiles) {
            let size = &mut sizes[dimension as usize];
            *size =
                size.zip(tile.as_static()).map(|(size, tile)| size.unsigned_abs().div_ceil(tile.unsigned_abs()) as i64);
        }
        if !self.outer_order.is_empty() {
            sizes = self.outer_order.iter().map(|&dimension| sizes[dimension as usize]).collect();
        }
        sizes.extend(self.tiles.iter().map(|tile| tile.as_static()));
        with_sizes(plain, sizes)
    }

    /// The outer dimension that stands for `dimension` of the plain tensor.
    fn outer_position(&self, dimension: i64) -> usize {
        self.outer_order.iter().position(|&plain| plain == dimension).unwrap_or(dimension as usize)
    }

    /// Whether the two tile alike, with constant ops counted as their numbers.
    pub(crate) fn is_same_as(&self, other: &Self, ir: &isogloss_ir::Ir) -> bool {
        let tiles = |tiling: &Self| tiling.tiles.iter().map(|tile| tile.folded_in(ir)).collect::<Vec<_>>();
        let keeps_order = |tiling: &Self| tiling.outer_order.is_sorted();
        self.dimensions == other.dimensions
            && tiles(self) == tiles(other)
            && (self.outer_order == other.outer_order || (keeps_order(self) && keeps_order(other)))
    }

    fn outer_property(&self) -> Option<Vec<i64>> {
        Some(self.outer_order.clone()).filter(|order| !order.is_empty())
    }
}

/// Stores `source` in tiles. `dest` has a dimension for each of `source`, and then one for each size of a tile.
///
/// ```mlir
/// %tiled = linalg.pack %matrix inner_dims_pos = [0, 1] inner_tiles = [8, 4] into %empty
///   : tensor<16x12xf32> -> tensor<2x3x8x4xf32>
/// ```
#[op(
    "linalg.pack",
    traits(NoEffects),
    interfaces(DestinationStyle, Fold, Speculatable),
    same_type(dest, result),
    directives(DynamicIndexList),
    syntax = "$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)?
              (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
              `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles)
              `into` $dest attr-dict `:` type($source) `->` type($dest)",
    verify = verify_pack,
    names = results_named("pack")
)]
pub struct Pack {
    source: Operand<RankedTensor>,
    dest: Operand<RankedTensor>,
    /// Fills the tiles that `source` does not. Without it, each tile must be full.
    padding_value: Option<Operand<AnyType>>,
    /// For each outer dimension of `dest`, the dimension of `source` that it stands for.
    outer_dims_perm: Option<Property<Vec<i64>>>,
    /// The dimensions of `source` that are tiled.
    inner_dims_pos: Property<Vec<i64>>,
    inner_tiles: Vec<Operand<Index>>,
    static_inner_tiles: Property<Vec<i64>>,
    result: Output<RankedTensor>,
}

impl Pack<'_> {
    /// Makes the op. [`Tiling::packed_type`] gives the type for `dest`.
    pub fn create(
        b: &mut Builder<'_>,
        source: ValueId,
        dest: ValueId,
        tiling: &Tiling,
        padding: Option<ValueId>,
    ) -> ValueId {
        let tiles = SplitIndices::new(&tiling.tiles);
        let op = Self::builder(source, dest, padding, tiling.dimensions.clone(), &tiles.values, tiles.statics);
        op.outer_dims_perm(tiling.outer_property()).build(b).result()
    }

    /// How it tiles its source.
    pub fn tiling(self) -> Tiling {
        let tiles = IndexList::new(self.static_inner_tiles(), self.inner_tiles());
        Tiling::of(self.inner_dims_pos(), &tiles, self.outer_dims_perm())
    }
}

impl<'a> Speculatable<'a> for Pack<'a> {
    fn is_speculatable(&self) -> bool {
        has_static_shape(self.source().ty()) && has_static_shape(self.dest().ty())
    }
}

fn verify_pack(op: Pack<'_>) -> Verdict {
    let (plain, packed) = (op.source().ty(), op.dest().ty());
    let tiles = IndexList::new(op.static_inner_tiles(), op.inner_tiles());
    verify_tiling(*op, op.inner_dims_pos(), &tiles, op.outer_dims_perm(), plain, packed)?;
    if let Some(padding) = op.padding_value().map(|value| value.ty()) {
        ensure!(op, padding == plain.element_or_self(), "cannot pad a '{plain}' with a '{padding}'");
        return Ok(());
    }
    let (tiling, plain_sizes, packed_sizes) = (op.tiling(), sizes_of(plain), sizes_of(packed));
    for (&dimension, tile) in tiling.dimensions.iter().zip(&tiling.tiles) {
        // Full tiles divide the size, and so does their number.
        let divisor: Extent = tile.as_static().or(packed_sizes[tiling.outer_position(dimension)]);
        let remainder = plain_sizes[dimension as usize].zip(divisor).and_then(|(size, by)| size.checked_rem(by));
        ensure!(
            op,
            remainder.unwrap_or(0) == 0,
            "needs a padding value, since dimension {dimension} does not fill its tiles"
        );
    }
    Ok(())
}

/// Takes a tensor out of the tiles that a `linalg.pack` with the same properties has stored it in. Padding is dropped.
#[op(
    "linalg.unpack",
    traits(NoEffects),
    interfaces(DestinationStyle, Fold, Speculatable),
    same_type(dest, result),
    directives(DynamicIndexList),
    syntax = "$source (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
              `inner_tiles` `=` custom<DynamicIndexList>($inner_tiles, $static_inner_tiles)
              `into` $dest attr-dict `:` type($source) `->` type($dest)",
    verify = verify_unpack,
    names = results_named("unpack")
)]
pub struct Unpack {
    source: Operand<RankedTensor>,
    dest: Operand<RankedTensor>,
    /// For each outer dimension of `source`, the dimension of `dest` that it stands for.
    outer_dims_perm: Option<Property<Vec<i64>>>,
    /// The dimensions of `dest` that are tiled.
    inner_dims_pos: Property<Vec<i64>>,
    inner_tiles: Vec<Operand<Index>>,
    static_inner_tiles: Property<Vec<i64>>,
    result: Output<RankedTensor>,
}

impl Unpack<'_> {
    /// Makes the op.
    pub fn create(builder: &mut Builder<'_>, source: ValueId, dest: ValueId, tiling: &Tiling) -> ValueId {
        let tiles = SplitIndices::new(&tiling.tiles);
        let op = Self::builder(source, dest, tiling.dimensions.clone(), &tiles.values, tiles.statics);
        op.outer_dims_perm(tiling.outer_property()).build(builder).result()
    }

    /// How its source is tiled.
    pub fn tiling(self) -> Tiling {
        let tiles = IndexList::new(self.static_inner_tiles(), self.inner_tiles());
        Tiling::of(self.inner_dims_pos(), &tiles, self.outer_dims_perm())
    }
}

impl<'a> Speculatable<'a> for Unpack<'a> {
    fn is_speculatable(&self) -> bool {
        has_static_shape(self.source().ty()) && has_static_shape(self.dest().ty())
    }
}

fn verify_unpack(op: Unpack<'_>) -> Verdict {
    let tiles = IndexList::new(op.static_inner_tiles(), op.inner_tiles());
    verify_tiling(*op, op.inner_dims_pos(), &tiles, op.outer_dims_perm(), op.dest().ty(), op.source().ty())
}

fn verify_tiling(
    op: Op<'_>,
    dimensions: &DenseArray,
    tiles: &IndexList<'_>,
    outer_order: Option<&DenseArray>,
    plain: Type,
    packed: Type,
) -> Verdict {
    let rank = sizes_of(plain).len();
    let are_distinct = are_distinct_dimensions(dimensions, rank);
    ensure!(op, are_distinct, "needs `inner_dims_pos` to list dimensions of '{plain}', each at most once");
    let is_permutation = |order: &DenseArray| order.len() == rank && are_distinct_dimensions(order, rank);
    let is_ordered = outer_order.is_none_or(|order| order.is_empty() || is_permutation(order));
    ensure!(op, is_ordered, "needs `outer_dims_perm` to list each dimension of '{plain}' once");
    let tiled = counted(dimensions.len(), "dimension");
    ensure!(op, tiles.len() == dimensions.len(), "tiles {tiled}, but has {} in `inner_tiles`", tiles.len());
    tiles.verify_operands(op, "inner_tiles")?;
    ensure!(op, tiles.extents().flatten().all(|tile| tile > 0), "needs the sizes of its tiles to be positive");

    let wanted = Tiling::of(dimensions, tiles, outer_order).packed_type(plain);
    let (wanted_sizes, sizes) = (sizes_of(wanted), sizes_of(packed));
    // An outer size may be more or less static than the plain tensor tells. An inner size is exactly that of the tile.
    let fits = sizes.len() == wanted_sizes.len()
        && sizes[..rank].iter().zip(&wanted_sizes).all(|(&size, &wanted)| extent::are_compatible(size, wanted))
        && sizes[rank..] == wanted_sizes[rank..];
    if !fits {
        bail!(op, "needs the packed tensor to have the shape of '{wanted}', not that of '{packed}'");
    }
    Ok(())
}
