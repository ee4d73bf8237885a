//! Views that pick other elements of a buffer, or pick them in another order.

use isogloss_ir::affine::{AffineExpr, AffineMap};
use isogloss_ir::constraints::{AnyMemRef, Index};
use isogloss_ir::traits::{Mergeable, Pure};
use isogloss_ir::{Attribute, Builder, Parsed, Parser, Printer, ShortList, Type, ValueId, Verdict, bail, ensure, op};
use isogloss_shaped::{
    DynamicIndexList, Extent, IndexList, OwnedSlice, Slice, Slicing, Strides, canonical_layout, extent,
    has_unknown_layout, sizes_of,
};
use rustc_hash::FxHashMap;

use super::{name_after_op, verify_dynamic_sizes, verify_identity_layout, verify_same_element, verify_same_space};
use crate::types::{ByteMemRef, RankedMemRef, StridedMemRef, memref_like};

/// Views a slice of a memref, which must lie within it. The result may leave out dimensions whose size is 1.
///
/// ```mlir
/// %row = memref.subview %matrix[%i, 0] [1, 8] [1, 1] : memref<4x8xf32> to memref<8xf32, strided<[1], offset: ?>>
/// ```
#[op(
    "memref.subview",
    traits(Mergeable, Pure),
    interfaces(Slicing),
    directives(DynamicIndexList),
    syntax = "$source `` custom<DynamicIndexList>($offsets, $static_offsets)
              custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
              attr-dict `:` type($source) `to` type($result)",
    verify = verify_subview,
    names = name_after_op
)]
pub struct SubView {
    source: Operand<StridedMemRef>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    /// The first index in each dimension. The least `i64` means that the next of `offsets` gives it.
    static_offsets: Property<Vec<i64>>,
    /// The number of indices in each dimension, in the same form.
    static_sizes: Property<Vec<i64>>,
    /// The step between them, in the same form.
    static_strides: Property<Vec<i64>>,
    result: Output<StridedMemRef>,
}

impl<'a> Slicing<'a> for SubView<'a> {
    fn slice(&self) -> Slice<'a> {
        Slice {
            offsets: IndexList::new(self.static_offsets(), self.offsets()),
            sizes: IndexList::new(self.static_sizes(), self.sizes()),
            strides: IndexList::new(self.static_strides(), self.strides()),
        }
    }

    fn whole_type(&self) -> Type {
        self.source().ty()
    }
}

impl SubView<'_> {
    /// The type of `slice` of a memref of type `source`, without the dimensions that `dropped` marks, which may end
    /// early. It is `None` if the source has no strides.
    pub fn result_type(source: Type, slice: &OwnedSlice, dropped: &[bool]) -> Option<Type> {
        let [offsets, sizes, steps] = slice.split().map(|list| list.extents());
        let kept = |list: &[Extent]| -> ShortList<Extent> {
            (0..list.len())
                .filter(|&position| dropped.get(position) != Some(&true))
                .map(|position| list[position])
                .collect()
        };
        let full = Strides::of(source)?.sliced(offsets, steps);
        Some(memref_like(source, kept(&sizes), Some(&Strides { offset: full.offset, strides: kept(&full.strides) })))
    }

    /// Builds a view of `slice` that has the type `ty`.
    pub fn with_slice(b: &mut Builder<'_>, source: ValueId, slice: &OwnedSlice, ty: Type) -> ValueId {
        let [offsets, sizes, steps] = slice.split();
        Self::build(
            b,
            source,
            &offsets.values,
            &sizes.values,
            &steps.values,
            offsets.statics,
            sizes.statics,
            steps.statics,
            ty,
        )
    }

    /// Builds a view of `slice` that keeps all dimensions. It builds nothing if `source` has no strides.
    pub fn infer(b: &mut Builder<'_>, source: ValueId, slice: &OwnedSlice) -> Option<ValueId> {
        let ty = Self::result_type(b.value(source).ty(), slice, &[])?;
        Some(Self::with_slice(b, source, slice, ty))
    }

    /// For each dimension of the source, whether the result leaves it out. Among several of size 1, the strides tell.
    pub fn dropped_dimensions(self) -> ShortList<bool> {
        self.match_by_strides()
            .or_else(|| self.slice().dropped_dimensions(self.result().ty()))
            .expect("the op is valid")
    }

    /// The dimensions that are left out, if those of the result have both the sizes and the strides of the others.
    fn match_by_strides(self) -> Option<ShortList<bool>> {
        let (full, reduced) = (self.full_layout()?, Strides::of(self.result().ty())?);
        let kept_sizes = sizes_of(self.result().ty());
        let mut kept = kept_sizes.iter().copied().zip(reduced.strides.iter().copied()).peekable();
        let mut dropped = ShortList::default();
        for (size, &stride) in self.slice().sizes.extents().zip(&full.strides) {
            let is_kept = kept.next_if_eq(&(size, stride)).is_some();
            if !is_kept && size != Some(1) {
                return None;
            }
            dropped.push(!is_kept);
        }
        (kept.next().is_none() && full.offset == reduced.offset).then_some(dropped)
    }

    /// The layout of the slice, with all dimensions.
    fn full_layout(self) -> Option<Strides> {
        let slice = self.slice();
        Some(Strides::of(self.source().ty())?.sliced(slice.offsets.extents(), slice.strides.extents()))
    }
}

/// Whether the strides of `reduced` are those of `full`, without some of the dimensions whose `sizes` are 1.
///
/// As in MLIR, these need not be the dimensions that the shape lacks. Of several with one stride, the first go.
fn are_reduced_strides(sizes: &[Extent], full: &Strides, reduced: &Strides) -> bool {
    if full.strides.len() == reduced.strides.len() {
        return full.strides == reduced.strides;
    }
    // How many more dimensions have each stride in `full` than in `reduced`.
    let mut surplus: FxHashMap<Extent, isize> = FxHashMap::default();
    for (layout, change) in [(full, 1), (reduced, -1)] {
        for &stride in &layout.strides {
            *surplus.entry(stride).or_default() += change;
        }
    }
    let mut kept = ShortList::default();
    for (&size, &stride) in sizes.iter().zip(&full.strides) {
        match surplus.get_mut(&stride) {
            Some(count @ 1..) if size == Some(1) => *count -= 1,
            _ => kept.push(stride),
        }
    }
    kept == reduced.strides
}

fn verify_subview(op: SubView<'_>) -> Verdict {
    let (source, result, slice) = (op.source().ty(), op.result().ty(), op.slice());
    verify_same_element(*op, source, result)?;
    verify_same_space(*op, source, result)?;
    let sizes: ShortList<Extent> = slice.sizes.extents().collect();
    let has_layout = match (op.full_layout(), Strides::of(result)) {
        (Some(full), Some(given)) => full.offset == given.offset && are_reduced_strides(&sizes, &full, &given),
        // One of the layouts is of a dialect.
        _ => true,
    };
    let has_shape = slice.dropped_dimensions(result).is_some();
    if !(has_shape && has_layout) && op.match_by_strides().is_none() {
        let wanted = memref_like(source, sizes, op.full_layout().as_ref());
        bail!(op, "gives a '{wanted}', or that without some dimensions of size 1, but not a '{result}'");
    }
    Ok(())
}

/// Views the buffer of a memref with a new offset, sizes and strides. Those of the source play no part.
///
/// ```mlir
/// %square = memref.reinterpret_cast %flat to offset: [0], sizes: [4, 4], strides: [4, 1]
///     : memref<16xf32> to memref<4x4xf32>
/// ```
#[op(
    "memref.reinterpret_cast",
    traits(Mergeable, Pure),
    directives(DynamicIndexList),
    syntax = "$source `to` `offset` `` `:` custom<DynamicIndexList>($offsets, $static_offsets)
              `` `,` `sizes` `` `:` custom<DynamicIndexList>($sizes, $static_sizes)
              `` `,` `strides` `` `:` custom<DynamicIndexList>($strides, $static_strides)
              attr-dict `:` type($source) `to` type($result)",
    verify = verify_reinterpretation,
    names = name_after_op
)]
pub struct ReinterpretCast {
    source: Operand<AnyMemRef>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    /// The one offset, in elements. The least `i64` means that `offsets` gives it.
    static_offsets: Property<Vec<i64>>,
    /// The size of each dimension, in the same form.
    static_sizes: Property<Vec<i64>>,
    /// The stride of each dimension, in the same form.
    static_strides: Property<Vec<i64>>,
    result: Output<StridedMemRef>,
}

impl<'a> ReinterpretCast<'a> {
    /// The offset, as a list of one, and the sizes and strides.
    pub fn layout(self) -> Slice<'a> {
        Slice {
            offsets: IndexList::new(self.static_offsets(), self.offsets()),
            sizes: IndexList::new(self.static_sizes(), self.sizes()),
            strides: IndexList::new(self.static_strides(), self.strides()),
        }
    }

    /// Builds a view that has the type `ty`. `layout` has one offset.
    pub fn with_layout(b: &mut Builder<'_>, source: ValueId, layout: &OwnedSlice, ty: Type) -> ValueId {
        let [offsets, sizes, steps] = layout.split();
        Self::build(
            b,
            source,
            &offsets.values,
            &sizes.values,
            &steps.values,
            offsets.statics,
            sizes.statics,
            steps.statics,
            ty,
        )
    }

    /// Builds a view whose type states each number in `layout`, which has one offset.
    pub fn infer(b: &mut Builder<'_>, source: ValueId, layout: &OwnedSlice) -> ValueId {
        let [offsets, sizes, strides] = layout.split().map(|list| list.extents());
        let strides = Strides { offset: offsets.first().copied().flatten(), strides };
        let ty = memref_like(b.value(source).ty(), sizes, Some(&strides));
        Self::with_layout(b, source, layout, ty)
    }
}

fn verify_reinterpretation(op: ReinterpretCast<'_>) -> Verdict {
    let (source, result, layout) = (op.source().ty(), op.result().ty(), op.layout());
    let sizes = sizes_of(result);
    ensure!(op, layout.offsets.len() == 1, "needs one offset, not {}", layout.offsets.len());
    layout.offsets.verify_operands(*op, "offset")?;
    layout.sizes.verify(*op, "sizes", sizes.len())?;
    layout.strides.verify(*op, "strides", sizes.len())?;
    layout.offsets.verify_not_negative(*op, "offset")?;
    layout.sizes.verify_not_negative(*op, "sizes")?;
    verify_same_space(*op, source, result)?;
    verify_same_element(*op, source, result)?;

    let verify_stated = |noun: &str, stated: &[Extent], list: &IndexList<'_>| -> Verdict {
        for (&stated, given) in stated.iter().zip(list.extents()) {
            if let Some(number) = stated.filter(|_| stated != given) {
                bail!(op, "has the {noun} {}, where '{result}' has {number}", extent::display(given));
            }
        }
        Ok(())
    };
    verify_stated("size", &sizes, &layout.sizes)?;
    let Some(stated) = Strides::of(result) else { return Ok(()) };
    verify_stated("offset", &[stated.offset], &layout.offsets)?;
    verify_stated("stride", &stated.strides, &layout.strides)
}

/// Views a memref with its dimensions in another order.
///
/// ```mlir
/// %turned = memref.transpose %matrix (i, j) -> (j, i) : memref<4x8xf32> to memref<8x4xf32, strided<[1, 8]>>
/// ```
#[op(
    "memref.transpose",
    traits(Mergeable, Pure),
    syntax = "$source custom<BareMap>($permutation) attr-dict `:` type($source) `to` type($result)",
    verify = verify_transpose,
    names = name_after_op
)]
pub struct Transpose {
    source: Operand<StridedMemRef>,
    /// For each dimension of the result, the dimension of the source that it is.
    permutation: Property<AffineMap>,
    result: Output<StridedMemRef>,
}

impl<'a> Transpose<'a> {
    /// The type of a memref of type `source` with its dimensions permuted. It is `None` if that has no strides, or if
    /// `permutation` is no permutation of its dimensions.
    pub fn result_type(source: Type, permutation: &AffineMap) -> Option<Type> {
        let Strides { offset, strides } = Strides::of(source)?;
        if !permutation.is_permutation() || permutation.dimension_count() != strides.len() {
            return None;
        }
        let layout = Strides { offset, strides: permutation.permute(&strides)?.into() };
        Some(memref_like(source, permutation.permute(&sizes_of(source))?, Some(&layout)))
    }

    /// Builds the op with the type that [`result_type`](Self::result_type) gives, if that gives one.
    pub fn infer(b: &mut Builder<'_>, source: ValueId, permutation: AffineMap) -> Option<ValueId> {
        let ty = Self::result_type(b.value(source).ty(), &permutation)?;
        Some(Self::build(b, source, permutation, ty))
    }

    /// For each dimension of the result, the position of that of the source.
    pub fn order(self) -> impl Iterator<Item = usize> + use<'a> {
        self.permutation().results().filter_map(AffineExpr::as_dimension)
    }
}

fn verify_transpose(op: Transpose<'_>) -> Verdict {
    let (source, result, map) = (op.source().ty(), op.result().ty(), op.permutation());
    let is_permutation = map.symbol_count() == 0 && map.is_permutation();
    let fits = is_permutation && map.dimension_count() == sizes_of(source).len();
    ensure!(op, fits, "needs a permutation of the dimensions of '{source}'");
    let Some(wanted) = Transpose::result_type(source, map).filter(|_| !has_unknown_layout(result)) else {
        return Ok(());
    };
    let is_equivalent = wanted == result || canonical_layout(wanted) == canonical_layout(result);
    ensure!(op, is_equivalent, "gives a '{wanted}', not a '{result}'");
    Ok(())
}

/// Reads `(i, j) -> (j, i)`.
fn parse_bare_map(p: &mut Parser<'_>) -> Parsed<Attribute> {
    let names: Vec<&str> = p.delimited("(", ")", Parser::identifier)?;
    p.expect("->")?;
    let results: Vec<AffineExpr> = p.delimited("(", ")", |p| {
        let start = p.offset();
        let name = p.identifier()?;
        let position = names.iter().position(|&known| known == name);
        position.map(AffineExpr::dimension).ok_or_else(|| p.error_at(start, "expected a dimension of the map"))
    })?;
    Ok(Attribute::new(AffineMap::new(names.len(), 0, results)))
}

fn print_bare_map(op: Transpose<'_>, p: &mut Printer<'_>) {
    let map = op.permutation();
    p.text("(").list_with(0..map.dimension_count(), |p, position| p.text("d").print(position));
    p.text(") -> (").list(map.results()).text(")");
}

/// Views the bytes of a buffer, from `byte_shift` on, as elements of another type in row-major order.
///
/// ```mlir
/// %floats = memref.view %bytes[%start][%rows] : memref<2048xi8> to memref<?x4xf32>
/// ```
#[op(
    "memref.view",
    traits(Mergeable, Pure),
    syntax = "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)",
    verify = verify_view,
    names = name_after_op
)]
pub struct View {
    source: Operand<ByteMemRef>,
    byte_shift: Operand<Index>,
    /// The size of each dimension that is `?` in the type.
    sizes: Vec<Operand<Index>>,
    result: Output<RankedMemRef>,
}

fn verify_view(op: View<'_>) -> Verdict {
    let (source, result) = (op.source().ty(), op.result().ty());
    verify_identity_layout(*op, source)?;
    verify_identity_layout(*op, result)?;
    verify_same_space(*op, source, result)?;
    verify_dynamic_sizes(*op, result, op.sizes().len())
}
