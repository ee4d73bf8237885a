//! `scf.parallel` and its reductions.

use isogloss_ir::constraints::{AnyType, Index};
use isogloss_ir::interfaces::{KnownConstants, RegionBranch, RegionEdge};
use isogloss_ir::traits::{HasParent, Pure, RecursiveEffects, Terminator};
use isogloss_ir::{
    BlockId, Builder, Op, OpId, OpState, Parsed, Parser, Printer, RegionStyle, Type, ValueId, Values, Verdict, bail,
    counted, ensure, op, separated,
};
use isogloss_passes::interpreter::Interpret;
use isogloss_passes::rewrite::checked_constant_of;

use super::syntax::{parse_arrow, parse_counters, print_arrow};
use super::{add_block, block_of, check_terminator, terminator_of, types_of};

/// Runs its body once for each combination of its counters, in any order or in parallel. Each result is a reduction,
/// which combines an initial value with one value from each iteration.
///
/// ```mlir
/// %sum = scf.parallel (%i) = (%low) to (%high) step (%one) init (%zero) -> index {
///   scf.reduce(%i : index) {
///   ^bb0(%a: index, %b: index):
///     %both = arith.addi %a, %b : index
///     scf.reduce.return %both : index
///   }
/// }
/// ```
#[op(
    "scf.parallel",
    traits(RecursiveEffects),
    interfaces(Interpret, RegionBranch),
    terminator = Reduce,
    parse = parse_parallel,
    print = print_parallel,
    verify = verify_parallel,
    verify_regions = verify_results
)]
pub struct Parallel {
    lower_bounds: Vec<Operand<Index>>,
    upper_bounds: Vec<Operand<Index>>,
    /// Each step must be positive.
    steps: Vec<Operand<Index>>,
    /// The initial value of each reduction.
    initial: Vec<Operand<AnyType>>,
    reduced: Vec<Output<AnyType>>,
    body: Region<OneBlock>,
}

impl<'a> Parallel<'a> {
    /// Makes a loop, and returns it and its empty body, which takes a counter for each dimension.
    ///
    /// ```
    /// # use isogloss_ir::{Context, InsertPoint, Ir};
    /// use isogloss_arith::ops::Constant;
    /// use isogloss_scf::ops::{Parallel, Reduce};
    ///
    /// let mut ir = Ir::new(&Context::new().with::<isogloss_scf::ScfDialect>()?);
    /// let b = &mut ir.builder_at_end();
    /// let [zero, eight, one] = [0, 8, 1].map(|value| Constant::index(b, value));
    /// let (_, body) = Parallel::define(b, &[zero], &[eight], &[one], &[]);
    /// Reduce::build(b.move_to(InsertPoint::End(body)), &[], 0);
    /// assert!(ir.to_string().contains("scf.parallel (%arg0) = (%c0) to (%c8) step (%c1) {"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn define(
        builder: &mut Builder<'_>,
        lower_bounds: &[ValueId],
        upper_bounds: &[ValueId],
        steps: &[ValueId],
        initial: &[ValueId],
    ) -> (OpId, BlockId) {
        let results = types_of(builder, initial);
        let op = Parallel::build(builder, lower_bounds, upper_bounds, steps, initial, &results);
        (op, add_block(builder, op, 0, steps.iter().map(|_| Type::index())))
    }

    /// The induction variables, which are the arguments of the body.
    pub fn counters(self) -> Values<'a> {
        block_of(self.body()).arguments()
    }
}

/// Visits the edges of an `scf.parallel` or `scf.forall`, whose body may run any number of times. The edges forward no
/// values, because the loop computes its block arguments and results itself.
pub(super) fn visit_parallel_edges<'a>(op: Op<'a>, source: Op<'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
    visit(RegionEdge::new(source, Some(op.region(0))));
    visit(RegionEdge::new(source, None));
}

impl<'a> RegionBranch<'a> for Parallel<'a> {
    fn visit_edges(&self, source: Op<'a>, _: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        visit_parallel_edges(**self, source, visit);
    }
}

fn verify_parallel(op: Parallel<'_>) -> Verdict {
    let rank = op.steps().len();
    ensure!(op, rank > 0, "needs at least one dimension");
    let (lower, upper) = (op.lower_bounds().len(), op.upper_bounds().len());
    ensure!(
        op,
        lower == rank && upper == rank,
        "has {}, but {lower} lower and {upper} upper bounds",
        counted(rank, "step")
    );
    if let Some(step) = op.steps().filter_map(|step| checked_constant_of(step)?.as_i64()).find(|&step| step <= 0) {
        bail!(op, "has the step {step}, which is not positive");
    }
    let takes_counters = op.counters().len() == rank && op.counters().types().all(Type::is_index);
    ensure!(op, takes_counters, "needs its body to take {} of type 'index'", counted(rank, "counter"));
    let (initial, results) = (op.initial().types(), op.results().types());
    ensure!(
        op,
        initial.clone().eq(results.clone()),
        "starts with ({}), but gives ({})",
        separated(initial, ", "),
        separated(results, ", ")
    );
    Ok(())
}

fn verify_results(op: Parallel<'_>) -> Verdict {
    let reduce = terminator_of(op.body());
    let (reduced, results) = (reduce.operands().types(), op.results().types());
    // MLIR blames the loop for a wrong number, and the terminator for a wrong type.
    ensure!(
        op,
        reduced.len() == results.len(),
        "has {}, but reduces {}",
        counted(results.len(), "result"),
        reduced.len()
    );
    for (index, (reduced, result)) in reduced.zip(results).enumerate() {
        ensure!(reduce, reduced == result, "reduces '{reduced}' for result #{index} of its loop, which is '{result}'");
    }
    Ok(())
}

fn parse_parallel(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let counters = parse_counters(p)?;
    // The number of operands in each group: lower bounds, upper bounds, steps and initial values.
    let mut sizes = [counters.len(); 4];
    for token in ["=", "to", "step"] {
        p.expect(token)?;
        let start = p.offset();
        let bounds = p.enclosed("(", ")", Parser::value_names)?;
        if bounds.len() != counters.len() {
            return Err(p.error_at(start, format_args!("expected {}", counted(counters.len(), "value"))));
        }
        p.add_operands_of(state, &bounds, Type::index())?;
    }
    let initial = if p.eat("init") { p.enclosed("(", ")", Parser::value_names)? } else { Default::default() };
    let results = parse_arrow(p)?;
    sizes[3] = initial.len();
    state.add_results(results.iter().copied()).add_regions([p.region(&counters)?]).set_operand_sizes(&sizes);
    p.add_operands(state, &initial, &results)?;
    p.attributes(state)
}

fn print_parallel(op: Parallel<'_>, p: &mut Printer<'_>) {
    p.text(" (").list(op.counters()).text(") = (").list(op.lower_bounds());
    p.text(") to (").list(op.upper_bounds()).text(") step (").list(op.steps()).text(")");
    if !op.initial().is_empty() {
        p.soft_break().text("init (").list(op.initial()).text(")");
    }
    print_arrow(p, op.results());
    p.text(" ").region(op.body(), RegionStyle::new().hide_arguments()).attributes(*op, &["operandSegmentSizes"]);
}

/// Ends the body of an `scf.parallel`. For each result of the loop, it has one value and a region that combines two
/// such values.
#[op(
    "scf.reduce",
    traits(Terminator, HasParent<Parallel>, RecursiveEffects),
    interfaces(Interpret),
    parse = parse_reduce,
    print = print_reduce,
    verify = verify_reduce,
    verify_regions = verify_reductions
)]
pub struct Reduce {
    values: Vec<Operand<AnyType>>,
    reductions: Vec<Region<OneBlock>>,
}

fn verify_reduce(op: Reduce<'_>) -> Verdict {
    let (values, regions) = (op.values().len(), op.reductions().len());
    ensure!(op, values == regions, "has {}, but {}", counted(values, "operand"), counted(regions, "region"));
    for (at, (ty, region)) in op.values().types().zip(op.reductions()).enumerate() {
        let takes_pair = block_of(region).arguments().types().eq([ty; 2]);
        ensure!(op, takes_pair, "needs region #{at} to take two values of type '{ty}'");
    }
    Ok(())
}

fn verify_reductions(op: Reduce<'_>) -> Verdict {
    for region in op.reductions() {
        check_terminator::<ReduceReturn>(region, "its regions")?;
    }
    Ok(())
}

fn parse_reduce(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    if p.eat("(") {
        let values = p.value_names()?;
        p.expect(":")?;
        let types = p.separated::<_, Vec<Type>>(Parser::ty)?;
        p.expect(")")?;
        p.add_operands(state, &values, &types)?;
        // Without operands there are no regions, so braces hold attributes.
        if p.is_at("{") {
            state.add_regions(p.separated::<_, Vec<_>>(|p| p.region(&[]))?);
        }
    }
    p.attributes(state)
}

fn print_reduce(op: Reduce<'_>, p: &mut Printer<'_>) {
    if !op.values().is_empty() {
        p.text("(").list(op.values()).text(" : ").list(op.values().types()).text(")");
    }
    p.text(" ");
    for (index, region) in op.reductions().enumerate() {
        if index > 0 {
            p.text(", ");
        }
        p.region(region, RegionStyle::new());
    }
    p.attributes(*op, &[]);
}

/// Ends a region of an `scf.reduce`, with the combined value.
#[op(
    "scf.reduce.return",
    traits(Terminator, HasParent<Reduce>, Pure),
    interfaces(Interpret),
    syntax = "$value attr-dict `:` type($value)",
    verify = verify_return
)]
pub struct ReduceReturn {
    value: Operand<AnyType>,
}

fn verify_return(op: ReduceReturn<'_>) -> Verdict {
    let Some(combined) = op.block().and_then(|block| block.arguments().next()) else { return Ok(()) };
    let (found, wanted) = (op.value().ty(), combined.ty());
    ensure!(op, found == wanted, "returns '{found}', but its region combines values of type '{wanted}'");
    Ok(())
}
