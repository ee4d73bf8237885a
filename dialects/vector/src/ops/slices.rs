//! The ops that read or replace a block of the elements of a vector.

use isogloss_ir::traits::{Mergeable, Pure};
use isogloss_ir::types::Dimension;
use isogloss_ir::{Builder, Op, ShortList, Type, ValueId, Verdict, counted, ensure, op};

use super::check_same_elements;
use crate::attributes::I64List;
use crate::types::{
    FlatScalableVector, FlatVector, NonScalarVector, dimensions, is_scaled, resized, size, sizes, vector_of,
};

/// A block of a vector, given by an offset and a size for each of the first dimensions. The others are taken whole, as a
/// scalable one must be. Each stride is 1.
///
/// ```mlir
/// %middle = vector.extract_strided_slice %v {offsets = [2], sizes = [4], strides = [1]} : vector<8xf32> to vector<4xf32>
/// ```
#[op(
    "vector.extract_strided_slice",
    traits(Mergeable, Pure),
    syntax = "$source attr-dict `:` type($source) `to` type($result)",
    verify = verify_extract
)]
pub struct ExtractStridedSlice {
    source: Operand<NonScalarVector>,
    #[takes(Vec<i64>)]
    offsets: Property<I64List>,
    #[takes(Vec<i64>)]
    sizes: Property<I64List>,
    #[takes(Vec<i64>)]
    strides: Property<I64List>,
    result: Output<NonScalarVector>,
}

impl ExtractStridedSlice<'_> {
    /// Makes the op with strides of 1, and infers the type of its result.
    ///
    /// # Panics
    /// Unless `source` is a vector and each size is positive.
    #[track_caller]
    pub fn at(builder: &mut Builder<'_>, source: ValueId, offsets: &[i64], sizes: &[i64]) -> ValueId {
        let ty = builder.value(source).ty();
        let Some(result) = vector_of(&sliced(ty, sizes), ty.element_or_self()) else {
            panic!("'{ty}' has no slice of the sizes {sizes:?}")
        };
        Self::build(builder, source, offsets, sizes, vec![1; sizes.len()], result)
    }
}

/// The dimensions of `vector`, with `sizes` for the first of them.
fn sliced(vector: Type, sizes: &[i64]) -> ShortList<Dimension> {
    let mut shape = dimensions(vector);
    for (dimension, &size) in shape.iter_mut().zip(sizes) {
        *dimension = resized(*dimension, size.cast_unsigned());
    }
    shape
}

fn check_strides(op: Op<'_>, strides: &[i64]) -> Verdict {
    ensure!(op, strides.iter().all(|&stride| stride == 1), "allows only strides of 1");
    Ok(())
}

/// Checks that `length` elements from `offset` on lie in the dimension of `vector` at `position`.
fn check_range(op: Op<'_>, vector: Type, position: usize, offset: i64, length: i64) -> Verdict {
    let size = sizes(vector)[position];
    let fits = offset >= 0 && length > 0 && length <= size - offset;
    ensure!(op, fits, "has a slice of size {length} at {offset}, which is not in dimension {position} of '{vector}'");
    Ok(())
}

fn verify_extract(op: ExtractStridedSlice<'_>) -> Verdict {
    let (source, result) = (op.source().ty(), op.result().ty());
    check_same_elements(*op, source, result)?;
    let (offsets, lengths, strides) = (op.offsets(), op.sizes(), op.strides());
    let given = offsets.len();
    ensure!(op, lengths.len() == given && strides.len() == given, "needs as many sizes and strides as offsets");
    let shape = dimensions(source);
    ensure!(op, given <= shape.len(), "has {}, which is too many for '{source}'", counted(given, "offset"));
    check_strides(*op, &strides)?;
    for position in 0..given {
        check_range(*op, source, position, offsets[position], lengths[position])?;
        let splits_scalable = is_scaled(shape[position]) && lengths[position] != size(shape[position]);
        ensure!(op, !splits_scalable, "must take the whole of the scalable dimension {position}");
    }
    ensure!(
        op,
        *sliced(source, &lengths) == *dimensions(result),
        "cannot give '{result}' for this slice of '{source}'"
    );
    Ok(())
}

/// A vector with a block replaced. There is an offset for each dimension of `dest`, and a stride of 1 for each dimension
/// of the value, which stands for the last dimensions. A scalable dimension must be replaced whole.
///
/// ```mlir
/// %new = vector.insert_strided_slice %pair, %m {offsets = [1, 2], strides = [1]} : vector<2xf32> into vector<2x4xf32>
/// ```
#[op(
    "vector.insert_strided_slice",
    traits(Mergeable, Pure),
    same_type(dest, result),
    syntax = "$value `,` $dest attr-dict `:` type($value) `into` type($dest)",
    verify = verify_insert
)]
pub struct InsertStridedSlice {
    value: Operand<NonScalarVector>,
    dest: Operand<NonScalarVector>,
    #[takes(Vec<i64>)]
    offsets: Property<I64List>,
    #[takes(Vec<i64>)]
    strides: Property<I64List>,
    result: Output<NonScalarVector>,
}

fn verify_insert(op: InsertStridedSlice<'_>) -> Verdict {
    let (value, dest) = (op.value().ty(), op.dest().ty());
    check_same_elements(*op, value, dest)?;
    let (inner, outer) = (dimensions(value), dimensions(dest));
    let (offsets, strides) = (op.offsets(), op.strides());
    ensure!(op, offsets.len() == outer.len(), "needs an offset for each dimension of '{dest}'");
    ensure!(op, strides.len() == inner.len(), "needs a stride for each dimension of '{value}'");
    ensure!(op, inner.len() <= outer.len(), "cannot put '{value}' into '{dest}', which has fewer dimensions");
    check_strides(*op, &strides)?;
    let skipped = outer.len() - inner.len();
    for (position, &whole) in outer.iter().enumerate() {
        let part = position.checked_sub(skipped).map(|position| inner[position]);
        check_range(*op, dest, position, offsets[position], part.map_or(1, size))?;
        if let Some(part) = part.filter(|&part| is_scaled(part) || is_scaled(whole)) {
            ensure!(op, part == whole, "needs '{value}' and '{dest}' to have the same scalable dimensions");
        }
    }
    Ok(())
}

/// A run of the elements of a scalable vector, which starts at a multiple of its length. If the result is scalable too,
/// the position is scaled like it.
///
/// ```mlir
/// %part = vector.scalable.extract %v[8] : vector<4xf32> from vector<[8]xf32>
/// ```
#[op(
    "vector.scalable.extract",
    traits(Mergeable, Pure),
    syntax = "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)",
    verify = verify_scalable_extract
)]
pub struct ScalableExtract {
    source: Operand<FlatScalableVector>,
    pos: Property<i64>,
    result: Output<FlatVector>,
}

fn check_run(op: Op<'_>, part: Type, whole: Type, position: i64) -> Verdict {
    check_same_elements(op, part, whole)?;
    let length = sizes(part)[0].cast_unsigned();
    let is_aligned = position.cast_unsigned().is_multiple_of(length);
    ensure!(op, is_aligned, "needs a position that is a multiple of {length}, not {position}");
    Ok(())
}

fn verify_scalable_extract(op: ScalableExtract<'_>) -> Verdict {
    check_run(*op, op.result().ty(), op.source().ty(), op.pos())
}

/// A scalable vector with a run of its elements replaced. The position is as for `vector.scalable.extract`.
///
/// ```mlir
/// %new = vector.scalable.insert %part, %v[8] : vector<4xf32> into vector<[8]xf32>
/// ```
#[op(
    "vector.scalable.insert",
    traits(Mergeable, Pure),
    same_type(dest, result),
    syntax = "$value `,` $dest `[` $pos `]` attr-dict `:` type($value) `into` type($dest)",
    verify = verify_scalable_insert
)]
pub struct ScalableInsert {
    value: Operand<FlatVector>,
    dest: Operand<FlatScalableVector>,
    pos: Property<i64>,
    result: Output<FlatScalableVector>,
}

fn verify_scalable_insert(op: ScalableInsert<'_>) -> Verdict {
    check_run(*op, op.value().ty(), op.dest().ty(), op.pos())
}
