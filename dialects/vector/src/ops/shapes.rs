//! The ops that reorder the elements of vectors, or see them as another type.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::constraints::AnyVector;
use isogloss_ir::traits::{Mergeable, Pure};
use isogloss_ir::types::{Dimension, MemRefType};
use isogloss_ir::{Builder, ResultNames, ShortList, Type, ValueId, Verdict, counted, ensure, op};
use isogloss_shaped::{Extent, Strides, sizes_of};

use super::{POISON_INDEX, check_same_elements};
use crate::types::{
    FixedVector, NonScalarVector, RankedMemRef, StaticMemRef, count, dimensions, is_scaled, rank, resized, size, sizes,
    vector_of,
};

/// Picks from two vectors along their first dimension. The mask counts through the first vector and on through the
/// second, and -1 gives poison. A vector without dimensions counts as one of one element.
///
/// ```mlir
/// %mixed = vector.shuffle %a, %b [0, 4, 1, -1] : vector<3xf32>, vector<2xf32>
/// ```
#[op(
    "vector.shuffle",
    traits(Mergeable, Pure),
    syntax = "$first `,` $second $mask attr-dict `:` type($first) `,` type($second)",
    verify = verify_shuffle
)]
pub struct Shuffle {
    first: Operand<FixedVector>,
    second: Operand<FixedVector>,
    mask: Property<Vec<i64>>,
    #[infer(shuffled_type(first, mask))]
    result: Output<NonScalarVector>,
}

fn shuffled_type(first: Type, mask: &DenseArray) -> Option<Type> {
    let mut shape = ShortList::from_iter([Dimension::Fixed(mask.len() as u64)]);
    shape.extend(dimensions(first).iter().skip(1).copied());
    vector_of(&shape, first.element_or_self())
}

fn verify_shuffle(op: Shuffle<'_>) -> Verdict {
    let (first, second) = (op.first().ty(), op.second().ty());
    check_same_elements(*op, first, second)?;
    let (first_sizes, second_sizes) = (sizes(first), sizes(second));
    let agree = first_sizes.len() == second_sizes.len() && first_sizes.get(1..) == second_sizes.get(1..);
    ensure!(op, agree, "needs '{first}' and '{second}' to differ in at most the size of their first dimension");
    let available = first_sizes.first().unwrap_or(&1).saturating_add(*second_sizes.first().unwrap_or(&1));
    for index in op.mask().integers() {
        ensure!(op, (POISON_INDEX..available).contains(&index), "picks number {index} of only {available}");
    }
    Ok(())
}

/// The elements of two vectors in turn, along the last dimension.
///
/// ```mlir
/// %both = vector.interleave %even, %odd : vector<2xi32> -> vector<4xi32>
/// ```
#[op(
    "vector.interleave",
    traits(Mergeable, Pure),
    same_type(lhs, rhs),
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"
)]
pub struct Interleave {
    lhs: Operand<AnyVector>,
    rhs: Operand<AnyVector>,
    #[infer(doubled(lhs))]
    result: Output<NonScalarVector>,
}

fn doubled(vector: Type) -> Option<Type> {
    let mut shape = dimensions(vector);
    match shape.last_mut() {
        Some(last) => *last = resized(*last, last.size()? * 2),
        None => shape.push(Dimension::Fixed(2)),
    }
    vector_of(&shape, vector.element_or_self())
}

/// The elements at even and at odd positions in the last dimension, whose size must be even.
///
/// ```mlir
/// %even, %odd = vector.deinterleave %both : vector<4xi32> -> vector<2xi32>
/// ```
#[op(
    "vector.deinterleave",
    traits(Mergeable, Pure),
    same_type(res1, res2),
    syntax = "$source attr-dict `:` type($source) `->` type($res1)",
    names = name_halves
)]
pub struct Deinterleave {
    source: Operand<NonScalarVector>,
    /// The elements at even positions.
    #[infer(halved(source))]
    res1: Output<NonScalarVector>,
    /// The elements at odd positions.
    res2: Output<NonScalarVector>,
}

fn name_halves(op: Deinterleave<'_>, names: &mut ResultNames<'_>) {
    names.suggest(op.res1(), "res1");
    names.suggest(op.res2(), "res2");
}

fn halved(vector: Type) -> Option<Type> {
    let mut shape = dimensions(vector);
    let last = shape.last_mut()?;
    *last = resized(*last, last.size().filter(|size| size % 2 == 0)? / 2);
    vector_of(&shape, vector.element_or_self())
}

/// Reorders the dimensions: dimension `i` of the result is dimension `permutation[i]` of the source.
///
/// ```mlir
/// %columns = vector.transpose %rows, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
/// ```
#[op(
    "vector.transpose",
    traits(Mergeable, Pure),
    syntax = "$source `,` $permutation attr-dict `:` type($source) `to` type($result)",
    verify = verify_transpose
)]
pub struct Transpose {
    source: Operand<AnyVector>,
    permutation: Property<Vec<i64>>,
    result: Output<AnyVector>,
}

impl Transpose<'_> {
    /// Makes the op, and infers the type of its result.
    ///
    /// # Panics
    /// Unless `source` is a vector that has each dimension of `permutation`.
    #[track_caller]
    pub fn by(builder: &mut Builder<'_>, source: ValueId, permutation: &[i64]) -> ValueId {
        let ty = builder.value(source).ty();
        let shape = dimensions(ty);
        let permuted: ShortList<_> = permutation.iter().map(|&dimension| shape[dimension as usize]).collect();
        let result = vector_of(&permuted, ty.element_or_self()).expect("the source is a vector");
        Self::build(builder, source, permutation, result)
    }
}

fn verify_transpose(op: Transpose<'_>) -> Verdict {
    let (from, to) = (op.source().ty(), op.result().ty());
    check_same_elements(*op, from, to)?;
    let rank = rank(from);
    let mut unused: ShortList<Option<i64>> = sizes(from).iter().copied().map(Some).collect();
    let mut permuted = ShortList::default();
    for dimension in op.permutation().integers() {
        permuted.extend(usize::try_from(dimension).ok().and_then(|dimension| unused.get_mut(dimension)?.take()));
    }
    let is_permutation = permuted.len() == rank && op.permutation().len() == rank;
    ensure!(op, is_permutation, "needs a permutation of {}", counted(rank, "dimension"));
    ensure!(op, *permuted == *sizes(to), "does not turn '{from}' into '{to}' by its permutation");
    Ok(())
}

/// The same elements in the same row-major order, with another shape.
#[op(
    "vector.shape_cast",
    traits(Mergeable, Pure),
    syntax = "$source attr-dict `:` type($source) `to` type($result)",
    verify = verify_shape_cast
)]
pub struct ShapeCast {
    source: Operand<AnyVector>,
    result: Output<AnyVector>,
}

fn verify_shape_cast(op: ShapeCast<'_>) -> Verdict {
    let (from, to) = (op.source().ty(), op.result().ty());
    check_same_elements(*op, from, to)?;
    ensure!(op, count(from) == count(to), "needs '{from}' and '{to}' to have one number of elements");
    let scaled = |ty| dimensions(ty).iter().filter(|&&dimension| is_scaled(dimension)).count();
    ensure!(op, scaled(from) == scaled(to), "needs '{from}' and '{to}' to have one number of scalable dimensions");
    Ok(())
}

/// The same bits as elements of another type. Only the last dimension changes. In the interpreter, earlier elements are the
/// lower bits of a wider one, as on a little-endian target.
///
/// ```mlir
/// %bytes = vector.bitcast %words : vector<2x4xi32> to vector<2x16xi8>
/// ```
#[op(
    "vector.bitcast",
    traits(Mergeable, Pure),
    syntax = "$source attr-dict `:` type($source) `to` type($result)",
    verify = verify_bitcast
)]
pub struct BitCast {
    source: Operand<AnyVector>,
    result: Output<AnyVector>,
}

/// How many bits the last dimension of a vector holds, or a scalar. It is `None` if the elements are not numbers.
pub(super) fn innermost_bits(ty: Type) -> Option<u128> {
    let length = dimensions(ty).last().map_or(1, |&last| size(last));
    Some(u128::from(ty.element_or_self().bit_width()?) * length as u128)
}

fn verify_bitcast(op: BitCast<'_>) -> Verdict {
    let (from, to) = (op.source().ty(), op.result().ty());
    let (from_sizes, to_sizes) = (sizes(from), sizes(to));
    let outer = from_sizes.len().saturating_sub(1);
    let agree = from_sizes.len() == to_sizes.len() && from_sizes[..outer] == to_sizes[..outer];
    ensure!(op, agree, "needs '{from}' and '{to}' to differ in at most the size of their last dimension");
    if let (Some(from_bits), Some(to_bits)) = (innermost_bits(from), innermost_bits(to)) {
        ensure!(op, from_bits == to_bits, "turns rows of {from_bits} bits into rows of {to_bits}");
    }
    Ok(())
}

/// The same memory, with dimensions moved between the memref and the vectors that it holds.
///
/// ```mlir
/// %whole = vector.type_cast %rows : memref<5xvector<4xf32>> to memref<vector<5x4xf32>>
/// ```
#[op(
    "vector.type_cast",
    traits(Pure),
    syntax = "$memref attr-dict `:` type($memref) `to` type($result)",
    verify = verify_type_cast
)]
pub struct TypeCast {
    memref: Operand<StaticMemRef>,
    result: Output<RankedMemRef>,
}

/// The sizes of a memref, and then those of the vectors that it holds.
fn all_sizes(memref: Type) -> ShortList<Extent> {
    let mut all = sizes_of(memref);
    all.extend(sizes(memref.element_or_self()).iter().copied().map(Some));
    all
}

fn verify_type_cast(op: TypeCast<'_>) -> Verdict {
    let (from, to) = (op.memref().ty(), op.result().ty());
    let is_row_major = Strides::of(from) == Some(Strides::row_major(&sizes_of(from)));
    ensure!(op, is_row_major, "needs a source in row-major order from offset 0, not '{from}'");
    ensure!(op, to.get().and_then(MemRefType::layout).is_none(), "needs a result without a layout, not '{to}'");
    let space = |ty: Type| ty.get().and_then(MemRefType::memory_space);
    ensure!(op, space(from) == space(to), "cannot change the memory space");
    check_same_elements(*op, from.element_or_self(), to.element_or_self())?;
    let agree = *all_sizes(from) == *all_sizes(to);
    ensure!(op, agree, "needs '{from}' and '{to}' to have the same sizes, with those of their vectors");
    Ok(())
}
