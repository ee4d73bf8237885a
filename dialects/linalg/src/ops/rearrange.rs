//! `linalg.transpose` and `linalg.broadcast`, which copy elements to other indices.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::attributes::DenseArray;
use isogloss_ir::constraints::AnyTensor;
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::traits::RecursiveEffects;
use isogloss_ir::{
    Builder, Diagnostics, Op, OpId, OpState, Parsed, Parser, Printer, Type, ValueId, Verdict, bail, ensure, op,
};
use isogloss_passes::interpreter::Interpret;
use isogloss_shaped::{DestinationStyle, sizes_of};

use super::implied::Implied;
use super::syntax::{parse_dimensions, parse_operands, print_dimensions, print_operands};
use super::{Yield, result_types, results_named};
use crate::Structured;
use crate::attributes::IteratorType;
use crate::formula::Expression;
use crate::types::RankedArray;

const COPY: Implied<'static> = Implied { expression: &Expression::Element(0), input_count: 1, follows_cast: false };

/// Copies `input` with its dimensions in another order.
///
/// ```mlir
/// linalg.transpose ins(%a : memref<2x3xf32>) outs(%b : memref<3x2xf32>) permutation = [1, 0]
/// ```
#[op(
    "linalg.transpose",
    traits(RecursiveEffects),
    interfaces(DestinationStyle, Structured, MemoryEffects, Interpret),
    terminator = Yield,
    parse = parse_transpose,
    print = print_transpose,
    custom_if = only_copies,
    verify = verify_transpose,
    names = results_named("transposed")
)]
pub struct Transpose {
    input: Operand<RankedArray>,
    init: Operand<RankedArray>,
    /// For each dimension of `init`, the dimension of `input` that it is.
    permutation: Property<Vec<i64>>,
    transposed: Vec<Output<AnyTensor>>,
    region: Region<OneBlock>,
}

impl Transpose<'_> {
    /// Makes the op with its body, if it is valid.
    pub fn create(
        b: &mut Builder<'_>,
        input: ValueId,
        init: ValueId,
        permutation: &[i64],
    ) -> Result<OpId, Diagnostics> {
        let results = result_types(b, &[init]);
        let op = Self::build(b, input, init, permutation.to_vec(), &results);
        COPY.complete(b, op)
    }
}

impl<'a> Structured<'a> for Transpose<'a> {
    fn operand_maps(&self) -> Vec<AffineMap> {
        let rank = self.permutation().len();
        let mut inverse = vec![0; rank];
        for (counter, dimension) in self.permutation().integers().enumerate() {
            inverse[dimension as usize] = counter;
        }
        vec![AffineMap::projection(rank, inverse), AffineMap::identity(rank)]
    }

    fn loop_kinds(&self) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; self.permutation().len()]
    }
}

fn verify_transpose(op: Transpose<'_>) -> Verdict {
    let (input, init) = (op.input().ty(), op.init().ty());
    let sizes = sizes_of(input);
    let is_permutation =
        op.permutation().len() == sizes.len() && are_distinct_dimensions(op.permutation(), sizes.len());
    ensure!(op, is_permutation, "needs a permutation that lists each dimension of '{input}' once");
    let fits = op.permutation().integers().map(|dimension| sizes[dimension as usize]).eq(sizes_of(init));
    ensure!(op, fits, "needs '{init}' to have the sizes of '{input}', in the order of the permutation");
    Ok(())
}

/// Copies `input` along new dimensions.
///
/// ```mlir
/// linalg.broadcast ins(%row : memref<3xf32>) outs(%rows : memref<5x3xf32>) dimensions = [0]
/// ```
#[op(
    "linalg.broadcast",
    traits(RecursiveEffects),
    interfaces(DestinationStyle, Structured, MemoryEffects, Interpret),
    terminator = Yield,
    parse = parse_broadcast,
    print = print_broadcast,
    custom_if = only_copies,
    verify = verify_broadcast,
    names = results_named("broadcasted")
)]
pub struct Broadcast {
    input: Operand<RankedArray>,
    init: Operand<RankedArray>,
    /// The dimensions of `init` that `input` lacks.
    dimensions: Property<Vec<i64>>,
    broadcasted: Vec<Output<AnyTensor>>,
    region: Region<OneBlock>,
}

impl Broadcast<'_> {
    /// Makes the op with its body, if it is valid.
    pub fn create(b: &mut Builder<'_>, input: ValueId, init: ValueId, dimensions: &[i64]) -> Result<OpId, Diagnostics> {
        let results = result_types(b, &[init]);
        let op = Self::build(b, input, init, dimensions.to_vec(), &results);
        COPY.complete(b, op)
    }

    /// For each dimension of the input, the dimension of `init` that it is.
    pub fn kept_dimensions(self) -> Vec<usize> {
        remaining_dimensions(sizes_of(self.init().ty()).len(), self.dimensions())
    }
}

impl<'a> Structured<'a> for Broadcast<'a> {
    fn operand_maps(&self) -> Vec<AffineMap> {
        let rank = sizes_of(self.init().ty()).len();
        vec![AffineMap::projection(rank, self.kept_dimensions()), AffineMap::identity(rank)]
    }

    fn loop_kinds(&self) -> Vec<IteratorType> {
        vec![IteratorType::Parallel; sizes_of(self.init().ty()).len()]
    }
}

fn verify_broadcast(op: Broadcast<'_>) -> Verdict {
    check_dimensions(*op, op.init().ty(), op.dimensions(), op.input().ty())
}

/// Whether each of `dimensions` is less than `rank`, and none occurs twice.
pub(super) fn are_distinct_dimensions(dimensions: &DenseArray, rank: usize) -> bool {
    let mut is_listed = vec![false; rank];
    dimensions.integers().all(|dimension| {
        let entry = usize::try_from(dimension).ok().and_then(|dimension| is_listed.get_mut(dimension));
        entry.is_some_and(|is_listed| !std::mem::replace(is_listed, true))
    })
}

/// The dimensions up to `rank` that are not among `removed`, which are all less than `rank`.
pub(super) fn remaining_dimensions(rank: usize, removed: &DenseArray) -> Vec<usize> {
    let mut remains = vec![true; rank];
    for dimension in removed.integers() {
        remains[dimension as usize] = false;
    }
    (0..rank).filter(|&dimension| remains[dimension]).collect()
}

/// Checks that the type `smaller` has the sizes of `larger` without `dimensions`.
pub(super) fn check_dimensions(op: Op<'_>, larger: Type, dimensions: &DenseArray, smaller: Type) -> Verdict {
    let sizes = sizes_of(larger);
    if !are_distinct_dimensions(dimensions, sizes.len()) {
        bail!(op, "needs `dimensions` to list dimensions of '{larger}', each at most once");
    }
    let remaining = remaining_dimensions(sizes.len(), dimensions).into_iter().map(|dimension| sizes[dimension]);
    ensure!(
        op,
        remaining.eq(sizes_of(smaller)),
        "needs '{smaller}' to have the sizes of '{larger}' without `dimensions`"
    );
    Ok(())
}

fn only_copies(op: Op<'_>) -> bool {
    COPY.is_body_of(op)
}

/// Reads an op whose list of dimensions is the property `name`.
fn parse_copy(p: &mut Parser<'_>, state: &mut OpState, name: &str) -> Parsed<()> {
    let operands = parse_operands(p, state)?;
    operands.add_tied_results(state);
    parse_dimensions(p, state, name)?;
    p.attributes(state)?;
    COPY.add_region(p, state, &operands)
}

fn parse_transpose(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    parse_copy(p, state, "permutation")
}

fn print_transpose(op: Transpose<'_>, p: &mut Printer<'_>) {
    print_operands(*op, p);
    print_dimensions(*op, p, "permutation", op.permutation());
}

fn parse_broadcast(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    parse_copy(p, state, "dimensions")
}

fn print_broadcast(op: Broadcast<'_>, p: &mut Printer<'_>) {
    print_operands(*op, p);
    print_dimensions(*op, p, "dimensions", op.dimensions());
}
