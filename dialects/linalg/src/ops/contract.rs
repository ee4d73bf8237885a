//! `linalg.contract`, and the rule for the body of every contraction.

use isogloss_ir::affine::AffineMap;
use isogloss_ir::constraints::RankedTensor;
use isogloss_ir::interfaces::MemoryEffects;
use isogloss_ir::traits::RecursiveEffects;
use isogloss_ir::{
    Block, Builder, Diagnostics, Op, OpId, OpState, Parsed, Parser, Printer, Value, ValueId, Verdict, bail, ensure, op,
};
use isogloss_passes::interpreter::Interpret;
use isogloss_shaped::DestinationStyle;

use super::implied::{Implied, print_implied};
use super::syntax::{parse_maps, print_maps};
use super::{NamedKind, Yield, result_types};
use crate::Structured;
use crate::attributes::{IndexingMaps, IteratorType, TypeFn};
use crate::types::{ArrayOrElement, RankedArray};

/// Adds the products of two inputs to the output, summed over the loops that the output lacks. Each input is first
/// converted to the element type of the output.
///
/// ```mlir
/// linalg.contract
///   indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
///   ins(%a, %b : memref<4x2xf32>, memref<4x3xf32>) outs(%c : memref<2x3xf32>)
/// ```
#[op(
    "linalg.contract",
    traits(RecursiveEffects),
    interfaces(DestinationStyle, Structured, MemoryEffects, Interpret),
    terminator = Yield,
    parse = parse_contract,
    print = print_contract,
    custom_if = has_implied_body,
    verify = verify_contract,
    verify_regions = verify_contraction
)]
pub struct Contract {
    inputs: Vec<Operand<ArrayOrElement>>,
    outputs: Vec<Operand<RankedArray>>,
    /// Each loop must index at least two operands, and some loop must index just the two inputs.
    indexing_maps: Property<IndexingMaps>,
    /// By default, integers are signed.
    cast: Option<Property<TypeFn>>,
    result_tensors: Vec<Output<RankedTensor>>,
    combiner: Region<OneBlock>,
}

impl Contract<'_> {
    /// Makes the op with its body, if it is valid.
    pub fn create(
        builder: &mut Builder<'_>,
        inputs: [ValueId; 2],
        output: ValueId,
        maps: Vec<AffineMap>,
        cast: Option<TypeFn>,
    ) -> Result<OpId, Diagnostics> {
        let results = result_types(builder, &[output]);
        let op = Self::builder(&inputs, &[output], maps, &results).cast(cast).build(builder);
        implied().complete(builder, op.id())
    }
}

fn implied() -> Implied<'static> {
    NamedKind::Matmul.implied()
}

impl<'a> Structured<'a> for Contract<'a> {
    fn operand_maps(&self) -> Vec<AffineMap> {
        self.indexing_maps().to_vec()
    }

    fn loop_kinds(&self) -> Vec<IteratorType> {
        let output = self.indexing_maps().iter().last().expect("it has three maps");
        let kind_of = |is_in_output| if is_in_output { IteratorType::Parallel } else { IteratorType::Reduction };
        output.used_dimensions().into_iter().map(kind_of).collect()
    }
}

fn verify_contract(op: Contract<'_>) -> Verdict {
    ensure!(op, op.inputs().len() == 2 && op.outputs().len() == 1, "needs two inputs and one output");
    let maps: Vec<&AffineMap> = op.indexing_maps().iter().collect();
    let &[lhs, rhs, output] = &maps[..] else { bail!(op, "needs 3 indexing maps, not {}", maps.len()) };
    let loops = output.dimension_count();
    ensure!(
        op,
        lhs.dimension_count() == loops && rhs.dimension_count() == loops,
        "needs one number of loops in its maps"
    );
    let [in_lhs, in_rhs, in_output] = [lhs, rhs, output].map(AffineMap::used_dimensions);
    for counter in 0..loops {
        let is_shared = in_output[counter] || (in_lhs[counter] && in_rhs[counter]);
        ensure!(op, is_shared, "needs loop {counter} to index the output or both inputs");
    }
    ensure!(op, in_output.contains(&false), "needs a loop that indexes both inputs and not the output");
    Ok(())
}

/// Checks that `op` sums products: its maps only pick counters, and its body multiplies and adds.
pub(super) fn verify_contraction(op: Op<'_>) -> Verdict {
    let maps = op.attribute("indexing_maps").and_then(<IndexingMaps as isogloss_ir::define::PropertyValue>::read);
    let only_picks = maps.is_none_or(|maps| maps.iter().all(AffineMap::is_projected_permutation));
    ensure!(op, only_picks, "needs maps whose results are counters of loops, each at most once");
    let adds_product = op.region(0).entry().and_then(adds_product).unwrap_or(false);
    ensure!(op, adds_product, "needs a body that adds the product of its inputs to its output");
    Ok(())
}

/// The names of a multiplication and of the addition that goes with it.
const PRODUCTS_AND_SUMS: [(&str, &str); 4] = [
    ("arith.mulf", "arith.addf"),
    ("arith.muli", "arith.addi"),
    ("arith.andi", "arith.ori"),
    ("complex.mul", "complex.add"),
];

fn adds_product(body: Block<'_>) -> Option<bool> {
    let [lhs, rhs, old] = [0, 1, 2].map(|position| body.arguments().get(position));
    let (sum, terms) = binary_op(body, body.last_op()?.operands().next()?)?;
    let term = terms[1 - terms.iter().position(|&term| Some(term) == old)?];
    let (product, factors) = binary_op(body, term)?;
    let takes_inputs = factors == [lhs?, rhs?] || factors == [rhs?, lhs?];
    Some(takes_inputs && PRODUCTS_AND_SUMS.contains(&(product.name().as_str(), sum.name().as_str())))
}

/// The op of two operands that computes `value`, and those operands. Conversions are looked through.
fn binary_op<'a>(body: Block<'a>, value: Value<'a>) -> Option<(Op<'a>, [Value<'a>; 2])> {
    let op = before_conversions(body, value).defining_op().filter(|op| op.operands().len() == 2)?;
    Some((op, [0, 1].map(|position| before_conversions(body, op.operand(position)))))
}

/// What `value` was before the ops of `body` that have one operand.
fn before_conversions<'a>(body: Block<'a>, mut value: Value<'a>) -> Value<'a> {
    // Dominance has not been checked yet, so the ops may form a cycle. Going backwards through the block ends anyway.
    for op in body.ops().rev() {
        if op.operands().len() == 1 && value.defining_op() == Some(op) {
            value = op.operand(0);
        }
    }
    value
}

fn has_implied_body(op: Op<'_>) -> bool {
    implied().is_body_of(op)
}

fn parse_contract(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let Some(maps) = parse_maps(p)? else { return Err(p.expected("'indexing_maps'")) };
    state.set_property("indexing_maps", maps);
    implied().parse(p, state).map(drop)
}

fn print_contract(op: Op<'_>, p: &mut Printer<'_>) {
    print_maps(op, p);
    print_implied(op, p);
}
