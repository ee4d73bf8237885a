//! The ops that combine the elements of one vector.

use isogloss_arith::attributes::FastMathFlags;
use isogloss_ir::constraints::{AnyType, AnyVector};
use isogloss_ir::traits::{Mergeable, Pure};
use isogloss_ir::types::Dimension;
use isogloss_ir::{ResultNames, ShortList, Type, Verdict, ensure, op};

use super::{Maskable, check_kind, check_same_elements};
use crate::attributes::CombiningKind;
use crate::types::{NonScalarVector, dimensions, mask_of, rank, sizes};

/// Combines `acc`, if there is one, with all elements of a vector that has at most one dimension. Floats are combined from
/// the first to the last, unless `reassoc` allows another order. Without `acc`, a sum of floats starts at +0.
///
/// ```mlir
/// %sum = vector.reduction <add>, %v, %start : vector<4xf32> into f32
/// ```
#[op(
    "vector.reduction",
    traits(Mergeable, Pure),
    interfaces(Maskable),
    same_type(dest, acc),
    syntax = "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict
              `:` type($vector) `into` type($dest)",
    verify = verify_reduction
)]
pub struct Reduction {
    kind: Property<CombiningKind>,
    vector: Operand<AnyVector>,
    acc: Option<Operand<AnyType>>,
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    #[infer(vector.element_or_self())]
    dest: Output<AnyType>,
}

impl<'a> Maskable<'a> for Reduction<'a> {
    fn mask_type(&self) -> Type {
        mask_of(&dimensions(self.vector().ty()))
    }
}

fn verify_reduction(op: Reduction<'_>) -> Verdict {
    let vector = op.vector().ty();
    ensure!(op, rank(vector) <= 1, "needs a vector with at most one dimension, not '{vector}'");
    check_kind(*op, op.kind(), op.dest().ty())
}

/// Combines `acc` with the elements of a vector along some of its dimensions. The result has the other dimensions, or is
/// a scalar if there are none.
///
/// ```mlir
/// %sums = vector.multi_reduction <add>, %matrix, %start [1] : vector<2x4xf32> to vector<2xf32>
/// ```
#[op(
    "vector.multi_reduction",
    traits(Mergeable, Pure),
    interfaces(Maskable),
    same_type(dest, acc),
    syntax = "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)",
    verify = verify_multi_reduction
)]
pub struct MultiReduction {
    kind: Property<CombiningKind>,
    source: Operand<NonScalarVector>,
    acc: Operand<AnyType>,
    reduction_dims: Property<Vec<i64>>,
    dest: Output<AnyType>,
}

impl MultiReduction<'_> {
    /// The positions of the dimensions of the source that the result keeps.
    pub fn kept_dimensions(self) -> ShortList<usize> {
        let mut is_kept: ShortList<bool> = std::iter::repeat_n(true, rank(self.source().ty())).collect();
        for reduced in self.reduction_dims().integers() {
            // As in MLIR, a number that is no dimension is ignored.
            if let Some(flag) = usize::try_from(reduced).ok().and_then(|reduced| is_kept.get_mut(reduced)) {
                *flag = false;
            }
        }
        (0..is_kept.len()).filter(|&position| is_kept[position]).collect()
    }
}

impl<'a> Maskable<'a> for MultiReduction<'a> {
    fn mask_type(&self) -> Type {
        mask_of(&dimensions(self.source().ty()))
    }
}

fn verify_multi_reduction(op: MultiReduction<'_>) -> Verdict {
    let (source, dest) = (op.source().ty(), op.dest().ty());
    check_same_elements(*op, source, dest)?;
    let shape = dimensions(source);
    let kept: ShortList<Dimension> = op.kept_dimensions().iter().map(|&position| shape[position]).collect();
    let fits = *kept == *dimensions(dest) && dest.is_shaped() != kept.is_empty();
    ensure!(op, fits, "cannot give '{dest}' by reducing these dimensions of '{source}'");
    Ok(())
}

/// The running combinations along one dimension, and the last of them.
///
/// In an `inclusive` scan, each element of the result combines those of the source up to and including its own position,
/// and the initial value is not used. In any other, the first element is the initial value, and each later one combines the
/// elements before it in the result and in the source.
///
/// ```mlir
/// %sums, %total = vector.scan <add>, %v, %zero {inclusive = true, reduction_dim = 0 : i64} : vector<4xi32>, vector<i32>
/// ```
#[op(
    "vector.scan",
    traits(Mergeable, Pure),
    same_type(source, dest),
    same_type(initial_value, accumulated_value),
    syntax = "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)",
    verify = verify_scan,
    names = name_scan
)]
pub struct Scan {
    kind: Property<CombiningKind>,
    source: Operand<NonScalarVector>,
    initial_value: Operand<AnyVector>,
    reduction_dim: Property<i64>,
    inclusive: Property<bool>,
    dest: Output<NonScalarVector>,
    accumulated_value: Output<AnyVector>,
}

fn name_scan(op: Scan<'_>, names: &mut ResultNames<'_>) {
    names.suggest(op.dest(), "dest");
    names.suggest(op.accumulated_value(), "accumulated_value");
}

fn verify_scan(op: Scan<'_>) -> Verdict {
    let (source, initial, along) = (op.source().ty(), op.initial_value().ty(), op.reduction_dim());
    let mut others = sizes(source).to_vec();
    ensure!(op, (0..others.len() as i64).contains(&along), "scans along dimension {along}, which '{source}' lacks");
    others.remove(along as usize);
    ensure!(
        op,
        others == *sizes(initial),
        "needs an initial value with the other sizes of '{source}', not '{initial}'"
    );
    check_kind(*op, op.kind(), source.element_or_self())
}
