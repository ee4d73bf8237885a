//! Ops that read or write one element, and those that ask for the shape.

use std::ops::Range;

use isogloss_ir::constraints::{AnyTensor, AnyType, Index, RankedTensor};
use isogloss_ir::traits::{NoEffects, Pure};
use isogloss_ir::{Builder, Op, Value, ValueId, Values, Verdict, counted, ensure, op};
use isogloss_passes::Speculatable;
use isogloss_passes::rewrite::{Fold, constant_of};
use isogloss_shaped::{DestinationStyle, MixedIndex, rank_of, sizes_of};

use super::result_named;
use crate::types::{DimensionedTensor, element_of};

fn verify_indices(op: Op<'_>, tensor: Value<'_>, indices: Values<'_>) -> Verdict {
    let (ty, given) = (tensor.ty(), indices.len());
    let rank = rank_of(ty).expect("the tensor is ranked");
    ensure!(op, rank == given, "needs {} as indices into '{ty}', not {given}", counted(rank, "operand"));
    Ok(())
}

/// The element at `indices`, which must be within the tensor.
#[op(
    "tensor.extract",
    traits(Pure),
    interfaces(Fold),
    syntax = "$tensor `[` $indices `]` attr-dict `:` type($tensor)",
    verify = verify_extract,
    names = result_named("extracted")
)]
pub struct Extract {
    tensor: Operand<RankedTensor>,
    indices: Vec<Operand<Index>>,
    #[infer(element_of(tensor))]
    result: Output<AnyType>,
}

fn verify_extract(op: Extract<'_>) -> Verdict {
    verify_indices(*op, op.tensor(), op.indices())
}

/// A copy of `dest` that has `scalar` at `indices`, which must be within the tensor.
#[op(
    "tensor.insert",
    traits(Pure),
    interfaces(DestinationStyle, Fold),
    same_type(dest, result),
    syntax = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
    verify = verify_insert,
    names = result_named("inserted")
)]
pub struct Insert {
    #[infer(element_of(dest))]
    scalar: Operand<AnyType>,
    dest: Operand<RankedTensor>,
    indices: Vec<Operand<Index>>,
    result: Output<RankedTensor>,
}

impl<'a> DestinationStyle<'a> for Insert<'a> {
    fn destination_positions(&self) -> Range<usize> {
        1..2
    }
}

fn verify_insert(op: Insert<'_>) -> Verdict {
    verify_indices(*op, op.dest(), op.indices())
}

/// The size of the dimension `index`. It is undefined if the tensor has no such dimension.
#[op(
    "tensor.dim",
    traits(NoEffects, isogloss_shaped::DimensionSize),
    interfaces(Fold, Speculatable),
    syntax = "attr-dict $source `,` $index `:` type($source)",
    names = result_named("dim")
)]
pub struct Dim {
    source: Operand<DimensionedTensor>,
    index: Operand<Index>,
    result: Output<Index>,
}

impl Dim<'_> {
    /// The sizes of the ranked tensor `source`: a number where its type has one, and a new `tensor.dim` elsewhere.
    pub fn all(builder: &mut Builder<'_>, source: ValueId) -> Vec<MixedIndex> {
        let mut sizes = Vec::new();
        for (size, dimension) in sizes_of(builder.value(source).ty()).into_iter().zip(0..) {
            sizes.push(match size {
                Some(size) => MixedIndex::Constant(size),
                None => {
                    let index = isogloss_arith::ops::Constant::index(builder, dimension);
                    MixedIndex::Value(Self::build(builder, source, index))
                }
            });
        }
        sizes
    }

    /// The dimension, if `index` is one that the type of the source has.
    pub(crate) fn dimension_at(self, index: i64) -> Option<usize> {
        usize::try_from(index).ok().filter(|&dimension| Some(dimension) < rank_of(self.source().ty()))
    }
}

impl<'a> Speculatable<'a> for Dim<'a> {
    fn is_speculatable(&self) -> bool {
        constant_of(self.index()).and_then(|index| self.dimension_at(index.as_i64()?)).is_some()
    }
}

/// The number of dimensions.
#[op(
    "tensor.rank",
    traits(Pure),
    interfaces(Fold),
    syntax = "$tensor attr-dict `:` type($tensor)",
    names = result_named("rank")
)]
pub struct Rank {
    tensor: Operand<AnyTensor>,
    result: Output<Index>,
}
