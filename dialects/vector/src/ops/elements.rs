//! The ops that make vectors from scalars, and that read or replace elements.

use isogloss_ir::constraints::{AnyType, AnyVector, Index};
use isogloss_ir::traits::{Mergeable, Pure};
use isogloss_ir::types::{Dimension, VectorType};
use isogloss_ir::{Builder, Op, ResultNames, Type, ValueId, Verdict, counted, ensure, op};
use isogloss_passes::interpreter::ELEMENT_LIMIT;
use isogloss_shaped::{DynamicIndexList, IndexList, MixedIndex, SplitIndices};

use super::check_same_elements;
use crate::types::{FixedVector, IndexVector, count, dimensions, rank, sizes, vector_or_scalar};

/// As a position or in the mask of a shuffle, the index that gives poison.
pub const POISON_INDEX: i64 = -1;

/// Repeats a scalar or a vector to fill a larger vector. The source stands for the last dimensions of the result, and
/// each of its dimensions either equals that of the result or is 1.
///
/// ```mlir
/// %all = vector.broadcast %x : f32 to vector<4xf32>
/// %rows = vector.broadcast %all : vector<4xf32> to vector<2x4xf32>
/// ```
#[op(
    "vector.broadcast",
    traits(Mergeable, Pure),
    syntax = "$source attr-dict `:` type($source) `to` type($result)",
    verify = verify_broadcast
)]
pub struct Broadcast {
    source: Operand<AnyType>,
    result: Output<AnyVector>,
}

/// Whether a vector or scalar of the type `from` has a shape that can be broadcast to that of `to`.
pub(crate) fn can_broadcast(from: Type, to: Type) -> bool {
    let (from, to) = (dimensions(from), dimensions(to));
    let fits = |(from, to): (&Dimension, &Dimension)| from == to || *from == Dimension::Fixed(1);
    from.len() <= to.len() && from.iter().rev().zip(to.iter().rev()).all(fits)
}

fn verify_broadcast(op: Broadcast<'_>) -> Verdict {
    let (from, to) = (op.source().ty(), op.result().ty());
    check_same_elements(*op, from, to)?;
    ensure!(op, from.is::<VectorType>() || !from.is_shaped(), "needs a scalar or a vector, not '{from}'");
    ensure!(op, can_broadcast(from, to), "cannot stretch '{from}' to '{to}'");
    Ok(())
}

/// The element or the smaller vector at a position, which has an index for each of the first dimensions. An index that
/// is -1 or out of bounds gives poison.
///
/// ```mlir
/// %row = vector.extract %matrix[%i] : vector<4xf32> from vector<2x4xf32>
/// %x = vector.extract %matrix[1, 3] : f32 from vector<2x4xf32>
/// ```
#[op(
    "vector.extract",
    traits(Mergeable, Pure),
    directives(DynamicIndexList),
    syntax = "$source `` custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict
              `:` type($result) `from` type($source)",
    verify = verify_extract
)]
pub struct Extract {
    source: Operand<AnyVector>,
    dynamic_position: Vec<Operand<Index>>,
    static_position: Property<Vec<i64>>,
    /// A scalar and a vector of one element may stand for each other here.
    result: Output<AnyType>,
}

impl<'a> Extract<'a> {
    /// Makes the op for `position`, and infers the type of its result.
    ///
    /// # Panics
    /// Unless `source` is a vector with a dimension for each index.
    #[track_caller]
    pub fn at(builder: &mut Builder<'_>, source: ValueId, position: &[MixedIndex]) -> ValueId {
        let ty = builder.value(source).ty();
        let Some(result) = part_type(ty, position.len()) else { panic!("the position does not fit '{ty}'") };
        let SplitIndices { statics, values } = SplitIndices::new(position);
        Self::build(builder, source, &values, statics, result)
    }

    /// The indices.
    pub fn position(self) -> IndexList<'a> {
        IndexList::new(self.static_position(), self.dynamic_position())
    }
}

/// The type of the part of `vector` that so many `indices` lead to.
fn part_type(vector: Type, indices: usize) -> Option<Type> {
    vector_or_scalar(dimensions(vector).get(indices..)?, vector.get::<VectorType>()?.element())
}

fn check_position(op: Op<'_>, position: &IndexList<'_>, vector: Type) -> Verdict {
    let sizes = sizes(vector);
    let (given, rank) = (position.len(), sizes.len());
    ensure!(op, given <= rank, "has a position in {}, but '{vector}' has {rank}", counted(given, "dimension"));
    for (dimension, (index, &size)) in position.extents().zip(&sizes).enumerate() {
        if let Some(index) = index {
            let fits = (POISON_INDEX..size).contains(&index);
            ensure!(op, fits, "has the index {index}, which is outside dimension {dimension} of '{vector}'");
        }
    }
    Ok(())
}

/// Checks that `part` is a scalar or a vector that has dimensions.
fn check_part(op: Op<'_>, part: Type) -> Verdict {
    ensure!(op, rank(part) > 0 || !part.is_shaped(), "needs a scalar or a vector with dimensions, not '{part}'");
    Ok(())
}

fn verify_extract(op: Extract<'_>) -> Verdict {
    let (source, result) = (op.source().ty(), op.result().ty());
    check_same_elements(*op, source, result)?;
    check_part(*op, result)?;
    op.position().verify_operands(*op, "position")?;
    check_position(*op, &op.position(), source)?;
    let (all, given) = (dimensions(source), dimensions(result));
    let inner = &all[op.position().len()..];
    let is_single = |shape: &[Dimension]| shape.len() <= 1 && shape.iter().all(|it| it.size() == Some(1));
    let fits = *inner == *given || (inner.len() != given.len() && is_single(inner) && is_single(&given));
    ensure!(op, fits, "cannot give '{result}' from this position in '{source}'");
    Ok(())
}

/// A vector with the element or the smaller vector at a position replaced. An index that is -1 or out of bounds makes the
/// whole result poison.
///
/// ```mlir
/// %new = vector.insert %x, %matrix [%i, 3] : f32 into vector<2x4xf32>
/// ```
#[op(
    "vector.insert",
    traits(Mergeable, Pure),
    same_type(dest, result),
    directives(DynamicIndexList),
    syntax = "$value `,` $dest custom<DynamicIndexList>($dynamic_position, $static_position) attr-dict
              `:` type($value) `into` type($dest)",
    custom_if = Insert::has_operands_of_position,
    verify = verify_insert
)]
pub struct Insert {
    value: Operand<AnyType>,
    dest: Operand<AnyVector>,
    dynamic_position: Vec<Operand<Index>>,
    static_position: Property<Vec<i64>>,
    result: Output<AnyVector>,
}

impl<'a> Insert<'a> {
    /// Makes the op for `position`.
    pub fn at(builder: &mut Builder<'_>, value: ValueId, dest: ValueId, position: &[MixedIndex]) -> ValueId {
        let SplitIndices { statics, values } = SplitIndices::new(position);
        Self::build(builder, value, dest, &values, statics)
    }

    /// The indices.
    pub fn position(self) -> IndexList<'a> {
        IndexList::new(self.static_position(), self.dynamic_position())
    }

    fn has_operands_of_position(self) -> bool {
        self.position().extents().filter(Option::is_none).count() == self.dynamic_position().len()
    }

    /// Whether there is an operand for each dynamic index, and the value has the sizes of the part that it replaces. MLIR's
    /// verifier checks neither, so an op can be valid and still mean nothing.
    pub fn is_meaningful(self) -> bool {
        let replaced = &dimensions(self.dest().ty())[self.position().len()..];
        self.has_operands_of_position() && *replaced == *dimensions(self.value().ty())
    }
}

fn verify_insert(op: Insert<'_>) -> Verdict {
    let (value, dest) = (op.value().ty(), op.dest().ty());
    check_same_elements(*op, value, dest)?;
    check_part(*op, value)?;
    check_position(*op, &op.position(), dest)?;
    let fits = rank(value) + op.position().len() == rank(dest);
    ensure!(op, fits, "cannot put '{value}' at this position in '{dest}'");
    Ok(())
}

/// One type for each element of `vector`. A type is short, so its elements must be limited.
fn element_types(vector: Type) -> Option<impl Iterator<Item = Type>> {
    let count = usize::try_from(count(vector)).ok().filter(|&count| count <= ELEMENT_LIMIT)?;
    Some(std::iter::repeat_n(vector.element_or_self(), count))
}

/// The vector with these elements, in row-major order.
#[op("vector.from_elements", traits(Mergeable, Pure), syntax = "$elements attr-dict `:` type($dest)")]
pub struct FromElements {
    #[infer(element_types(dest))]
    elements: Vec<Operand<AnyType>>,
    dest: Output<FixedVector>,
}

/// All elements of a vector, in row-major order.
#[op("vector.to_elements", traits(Mergeable, Pure), syntax = "$source attr-dict `:` type($source)")]
pub struct ToElements {
    source: Operand<AnyVector>,
    #[infer(element_types(source))]
    elements: Vec<Output<AnyType>>,
}

/// The vector 0, 1, 2 and so on.
#[op("vector.step", traits(Mergeable, Pure), syntax = "attr-dict `:` type($result)")]
pub struct Step {
    result: Output<IndexVector>,
}

/// The factor by which the target multiplies each scalable dimension. In the interpreter it is 1.
#[op("vector.vscale", traits(Mergeable, Pure), syntax = "attr-dict", names = name_scale)]
pub struct VScale {
    scale: Output<Index>,
}

fn name_scale(op: VScale<'_>, names: &mut ResultNames<'_>) {
    names.suggest(op.scale(), "vscale");
}
