//! Ops that read or write a slice: in each dimension, `size` elements that start at `offset` and are `stride` apart.

use std::ops::Range;

use isogloss_ir::constraints::{Index, RankedTensor};
use isogloss_ir::traits::Pure;
use isogloss_ir::{Builder, Definition, Op, OpId, Type, ValueId, Verdict, ensure, op};
use isogloss_passes::rewrite::Fold;
use isogloss_shaped::{
    CombinesInParallel, DestinationStyle, DynamicIndexList, HoldsParallelWrites, IndexList, OwnedSlice, Slice, Slicing,
};

use super::{result_named, verify_same_element};
use crate::types::with_sizes;

/// Implements [`Slicing`] for ops whose fields have the usual names. `$whole` is the field that is sliced.
macro_rules! slicing {
    ($($view:ident.$whole:ident),*) => {$(
        impl<'a> Slicing<'a> for $view<'a> {
            fn slice(&self) -> Slice<'a> {
                Slice {
                    offsets: IndexList::new(self.static_offsets(), self.offsets()),
                    sizes: IndexList::new(self.static_sizes(), self.sizes()),
                    strides: IndexList::new(self.static_strides(), self.strides()),
                }
            }

            fn whole_type(&self) -> Type {
                self.$whole().ty()
            }
        }
    )*};
}

slicing!(ExtractSlice.source, InsertSlice.dest, ParallelInsertSlice.dest);

/// Checks that `part` is the type of the slice of `op`.
fn verify_part<'a>(op: &impl Slicing<'a>, part: Type) -> Verdict {
    let (slice, whole, op): (_, _, Op<'a>) = (op.slice(), op.whole_type(), op.op());
    verify_same_element(op, whole, part)?;
    ensure!(
        op,
        slice.dropped_dimensions(part).is_some(),
        "needs the slice to be a '{}', or that without sizes of 1, and not a '{part}'",
        with_sizes(whole, slice.sizes.extents())
    );
    Ok(())
}

/// A slice of `source`. The type of the result may leave out dimensions of size 1.
///
/// ```mlir
/// %row = tensor.extract_slice %t[%i, 0] [1, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
/// ```
#[op(
    "tensor.extract_slice",
    traits(Pure),
    interfaces(Slicing, Fold),
    directives(DynamicIndexList),
    syntax = "$source `` custom<DynamicIndexList>($offsets, $static_offsets)
              custom<DynamicIndexList>($sizes, $static_sizes)
              custom<DynamicIndexList>($strides, $static_strides)
              attr-dict `:` type($source) `to` type($result)",
    verify = verify_extract_slice,
    names = result_named("extracted_slice")
)]
pub struct ExtractSlice {
    source: Operand<RankedTensor>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Property<Vec<i64>>,
    static_sizes: Property<Vec<i64>>,
    static_strides: Property<Vec<i64>>,
    result: Output<RankedTensor>,
}

impl ExtractSlice<'_> {
    /// Makes the op, with a result that has all dimensions of `source`.
    pub fn create(builder: &mut Builder<'_>, source: ValueId, slice: &OwnedSlice) -> ValueId {
        let ty = with_sizes(builder.value(source).ty(), slice.sizes.iter().map(|size| size.as_static()));
        Self::create_as(builder, source, slice, ty)
    }

    /// Makes the op with a result of type `ty`, which may leave out dimensions of size 1.
    pub fn create_as(builder: &mut Builder<'_>, source: ValueId, slice: &OwnedSlice, ty: Type) -> ValueId {
        let [at, size, step] = slice.split();
        Self::build(builder, source, &at.values, &size.values, &step.values, at.statics, size.statics, step.statics, ty)
    }
}

fn verify_extract_slice(op: ExtractSlice<'_>) -> Verdict {
    verify_part(&op, op.result().ty())
}

/// A copy of `dest` in which a slice is replaced by `source`. The type of `source` may leave out dimensions of size 1.
///
/// ```mlir
/// %new = tensor.insert_slice %row into %t[%i, 0] [1, 8] [1, 1] : tensor<8xf32> into tensor<4x8xf32>
/// ```
#[op(
    "tensor.insert_slice",
    traits(Pure),
    interfaces(Slicing, DestinationStyle, Fold),
    same_type(dest, result),
    directives(DynamicIndexList),
    syntax = "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets)
              custom<DynamicIndexList>($sizes, $static_sizes)
              custom<DynamicIndexList>($strides, $static_strides)
              attr-dict `:` type($source) `into` type($dest)",
    verify = verify_insert_slice,
    names = result_named("inserted_slice")
)]
pub struct InsertSlice {
    source: Operand<RankedTensor>,
    dest: Operand<RankedTensor>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Property<Vec<i64>>,
    static_sizes: Property<Vec<i64>>,
    static_strides: Property<Vec<i64>>,
    result: Output<RankedTensor>,
}

impl InsertSlice<'_> {
    /// Makes the op.
    pub fn create(b: &mut Builder<'_>, source: ValueId, dest: ValueId, slice: &OwnedSlice) -> ValueId {
        let [at, size, step] = slice.split();
        Self::build(b, source, dest, &at.values, &size.values, &step.values, at.statics, size.statics, step.statics)
    }
}

impl<'a> DestinationStyle<'a> for InsertSlice<'a> {
    fn destination_positions(&self) -> Range<usize> {
        1..2
    }
}

fn verify_insert_slice(op: InsertSlice<'_>) -> Verdict {
    verify_part(&op, op.source().ty())
}

/// Writes `source` into a slice of a tensor that the iterations of a parallel loop share. It stands in the terminator
/// of that loop, such as `scf.forall.in_parallel`. Where the slices of two iterations overlap, the result is undefined.
#[op(
    "tensor.parallel_insert_slice",
    traits(CombinesInParallel),
    interfaces(Slicing),
    directives(DynamicIndexList),
    syntax = "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets)
              custom<DynamicIndexList>($sizes, $static_sizes)
              custom<DynamicIndexList>($strides, $static_strides)
              attr-dict `:` type($source) `into` type($dest)",
    verify = verify_parallel_insert_slice
)]
pub struct ParallelInsertSlice {
    source: Operand<RankedTensor>,
    dest: Operand<RankedTensor>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Property<Vec<i64>>,
    static_sizes: Property<Vec<i64>>,
    static_strides: Property<Vec<i64>>,
}

impl ParallelInsertSlice<'_> {
    /// Makes the op.
    pub fn create(b: &mut Builder<'_>, source: ValueId, dest: ValueId, slice: &OwnedSlice) -> OpId {
        let [at, size, step] = slice.split();
        Self::build(b, source, dest, &at.values, &size.values, &step.values, at.statics, size.statics, step.statics)
    }
}

fn verify_parallel_insert_slice(op: ParallelInsertSlice<'_>) -> Verdict {
    if let Some(parent) = op.parent().filter(|parent| parent.name().is_registered()) {
        ensure!(op, parent.has_trait::<HoldsParallelWrites>(), "must stand in the terminator of a parallel loop");
        let is_shared =
            matches!(op.dest().definition(), Definition::Argument(block, _) if Some(block) == parent.block());
        ensure!(op, is_shared, "can write only a shared tensor, which is an argument of its loop's body");
    }
    verify_part(&op, op.source().ty())
}
