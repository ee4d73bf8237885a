//! The members of vectors, structs and arrays.

use isogloss_ir::attributes::DenseArray;
use isogloss_ir::constraints::SignlessInteger;
use isogloss_ir::traits::{Mergeable, Pure};
use isogloss_ir::types::{Dimension, VectorType};
use isogloss_ir::{Op, Type, Verdict, ensure, op};

use crate::types::{Aggregate, AnyValue, Vector, lanes, member_at, scalar};

/// One lane of a vector.
#[op(
    "llvm.extractelement",
    traits(Mergeable, Pure),
    syntax = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
)]
pub struct ExtractElement {
    vector: Operand<Vector>,
    position: Operand<SignlessInteger>,
    #[infer(scalar(vector))]
    result: Output<AnyValue>,
}

/// A vector with one lane replaced.
#[op(
    "llvm.insertelement",
    traits(Mergeable, Pure),
    same_type(vector, result),
    syntax = "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"
)]
pub struct InsertElement {
    vector: Operand<Vector>,
    #[infer(scalar(vector))]
    value: Operand<AnyValue>,
    position: Operand<SignlessInteger>,
    result: Output<Vector>,
}

/// Lanes of two vectors, as a mask picks them. A lane for which it has -1 is poison.
#[op(
    "llvm.shufflevector",
    traits(Mergeable, Pure),
    same_type(first, second),
    syntax = "$first `,` $second $mask attr-dict `:` type($first) ` `",
    custom_if = Op::fits_syntax,
    verify = verify_shuffle
)]
pub struct ShuffleVector {
    first: Operand<Vector>,
    second: Operand<Vector>,
    mask: Property<Vec<i32>>,
    #[infer(shuffled_type(first, mask.len() as u64))]
    #[unchecked]
    result: Output<Vector>,
}

/// The type of `count` lanes that are picked from a `vector`.
pub(crate) fn shuffled_type(vector: Type, count: u64) -> Option<Type> {
    let is_scalable = matches!(lanes(vector)?, Dimension::Scalable(_));
    let count = if is_scalable { Dimension::Scalable(count) } else { count.into() };
    Type::try_new(VectorType::new([count], scalar(vector))).ok()
}

fn verify_shuffle(shuffle: ShuffleVector<'_>) -> Verdict {
    let is_fixed = matches!(lanes(shuffle.first().ty()), Some(Dimension::Fixed(_)));
    let is_splat = || shuffle.mask().integers().all(|lane| lane <= 0);
    ensure!(shuffle, is_fixed || is_splat(), "can pick only lane 0 of a scalable vector");
    Ok(())
}

/// A member of a struct or array, at any depth.
#[op(
    "llvm.extractvalue",
    traits(Mergeable, Pure),
    syntax = "$container `` $position attr-dict `:` type($container) ` `"
)]
pub struct ExtractValue {
    container: Operand<Aggregate>,
    position: Property<Vec<i64>>,
    #[infer(member_type(container, position))]
    result: Output<AnyValue>,
}

/// A struct or array with one member replaced.
#[op(
    "llvm.insertvalue",
    traits(Mergeable, Pure),
    same_type(container, result),
    syntax = "$value `,` $container `` $position attr-dict `:` type($container) ` `"
)]
pub struct InsertValue {
    container: Operand<Aggregate>,
    #[infer(member_type(container, position))]
    value: Operand<AnyValue>,
    position: Property<Vec<i64>>,
    result: Output<Aggregate>,
}

/// The type of the member of `container` at `position`, which leads through structs and arrays but not vectors.
pub(crate) fn member_type(container: Type, position: &DenseArray) -> Option<Type> {
    let mut ty = container;
    for index in position.integers() {
        if lanes(ty).is_some() {
            return None;
        }
        ty = member_at(ty, index.try_into().ok()?)?;
    }
    Some(ty)
}
