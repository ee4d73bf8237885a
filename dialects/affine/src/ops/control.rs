//! The sequential loop, the conditional, and the terminator of all regions.

use isogloss_ir::affine::{AffineMap, IntegerSet};
use isogloss_ir::constraints::{AnyType, Index};
use isogloss_ir::define::IndexNumber;
use isogloss_ir::interfaces::{KnownConstants, RegionBranch, RegionEdge};
use isogloss_ir::traits::{HasParent, NoRegionArguments, Pure, RecursiveEffects, ReturnLike, Terminator};
use isogloss_ir::{
    Argument, Assignments, Attribute, BlockId, Builder, Op, OpId, OpState, Parsed, Parser, Printer, Region,
    RegionStyle, ShortList, Type, Value, ValueId, Values, Verdict, counted, ensure, op, separated,
};

use super::syntax::{parse_operands, print_operands};
use super::{Parallel, block_of, verify_input_count};
use crate::AppliedMap;
use crate::interfaces::{AppliesMaps, MapUse};

/// Runs its body for each value of a counter, from a lower bound up to but not including an upper bound.
///
/// The lower bound is the greatest result of one map, and the upper bound the least result of another. A number stands
/// for a constant map, and a lone value for the map that gives its one symbol. The step must be positive if the body runs.
/// The body takes the counter and the carried values, and yields the carried values of the next iteration. The results
/// are the last carried values.
///
/// ```mlir
/// %sum = affine.for %j = 0 to min affine_map<(d0)[s0] -> (d0 + 8, s0)>(%i)[%n] iter_args(%total = %zero) -> (f32) {
///   %x = affine.load %row[%j] : memref<?xf32>
///   %next = arith.addf %total, %x : f32
///   affine.yield %next : f32
/// }
/// ```
#[op(
    "affine.for",
    traits(RecursiveEffects),
    interfaces(AppliesMaps, RegionBranch),
    terminator = Yield,
    parse = parse_for,
    print = print_for,
    custom_if = |op: For<'_>| op.step() >= 0,
    verify = verify_for
)]
pub struct For {
    lower_inputs: Vec<Operand<Index>>,
    upper_inputs: Vec<Operand<Index>>,
    /// The carried values of the first iteration.
    initial: Vec<Operand<AnyType>>,
    #[name = "lowerBoundMap"]
    lower_map: Property<AffineMap>,
    #[name = "upperBoundMap"]
    upper_map: Property<AffineMap>,
    #[takes(i64)]
    step: Property<IndexNumber>,
    last: Vec<Output<AnyType>>,
    body: Region<OneBlock>,
}

const LOWER_MAP: &str = "lowerBoundMap";
const UPPER_MAP: &str = "upperBoundMap";

impl<'a> For<'a> {
    /// The position of the initial values among the groups of operands.
    pub(crate) const INITIAL_GROUP: usize = 2;

    /// Makes a loop, and returns it and its empty body, which takes the counter and then the carried values.
    pub fn define(
        b: &mut Builder<'_>,
        lower: AppliedMap,
        upper: AppliedMap,
        step: i64,
        initial: &[ValueId],
    ) -> (OpId, BlockId) {
        let carried: Vec<Type> = initial.iter().map(|&value| b.value(value).ty()).collect();
        let op = For::build(b, &lower.operands, &upper.operands, initial, lower.map, upper.map, step, &carried);
        let region = b.op(op).region(0).id();
        (op, b.add_block(region, &[&[Type::index()], &carried[..]].concat()))
    }

    /// The map whose greatest result is the lower bound, with its operands.
    pub fn lower_bound(self) -> MapUse<'a> {
        MapUse::of_group(*self, LOWER_MAP, self.lower_map(), 0)
    }

    /// The map whose least result is the upper bound, with its operands.
    pub fn upper_bound(self) -> MapUse<'a> {
        MapUse::of_group(*self, UPPER_MAP, self.upper_map(), 1)
    }

    /// The induction variable, which is the first argument of the body.
    pub fn counter(self) -> Value<'a> {
        block_of(self.body()).argument(0)
    }

    /// The arguments of the body that hold the carried values.
    pub fn carried(self) -> Values<'a> {
        block_of(self.body()).arguments().slice(1..)
    }
}

impl<'a> AppliesMaps<'a> for For<'a> {
    fn map_uses(&self) -> ShortList<MapUse<'a>> {
        [self.lower_bound(), self.upper_bound()].into_iter().collect()
    }
}

impl<'a> RegionBranch<'a> for For<'a> {
    fn visit_edges(&self, source: Op<'a>, _: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        // The source is the loop or its `affine.yield`.
        let first = if source == **self { self.operand_group_range(Self::INITIAL_GROUP).start } else { 0 };
        visit(RegionEdge::new(source, Some(self.body())).forwarding(first, self.carried()));
        visit(RegionEdge::new(source, None).forwarding(first, self.results()));
    }
}

fn verify_for(op: For<'_>) -> Verdict {
    for (name, map, inputs) in
        [("lower bound", op.lower_map(), op.lower_inputs()), ("upper bound", op.upper_map(), op.upper_inputs())]
    {
        ensure!(op, map.result_count() > 0, "needs a map with a result for its {name}");
        verify_input_count(*op, name, map, inputs.len())?;
    }
    let takes_counter = block_of(op.body()).arguments().next().is_some_and(|counter| counter.ty().is_index());
    ensure!(op, takes_counter, "needs its body to take a counter of type 'index' first");
    let (carried, results) = (op.initial().len(), op.results().len());
    ensure!(op, carried == results, "carries {}, but has {}", counted(carried, "value"), counted(results, "result"));
    Ok(())
}

/// Reads a bound, sets its map as the property `name`, and adds its operands. It returns their number.
fn parse_bound(p: &mut Parser<'_>, state: &mut OpState, name: &str, keyword: &str) -> Parsed<usize> {
    let start = p.offset();
    let has_keyword = p.eat(keyword);
    if p.is_at("%") {
        let symbol = p.value_name()?;
        p.add_operands_of(state, &[symbol], Type::index())?;
        state.set_property(name, Attribute::new(AffineMap::new(0, 1, [isogloss_ir::affine::AffineExpr::symbol(0)])));
        return Ok(1);
    }
    let bound = p.attribute_of(Type::index())?;
    if let Some(number) = bound.as_i64() {
        state.set_property(name, Attribute::new(AffineMap::constant(number)));
        return Ok(0);
    }
    let map: &AffineMap =
        bound.get().ok_or_else(|| p.error_at(start, "expected a number, a value or an affine map"))?;
    if map.result_count() > 1 && !has_keyword {
        return Err(p.error_at(start, format_args!("expected '{keyword}' before a bound with several results")));
    }
    let inputs = parse_operands(p, map.dimension_count(), map.symbol_count())?;
    p.add_operands_of(state, &inputs, Type::index())?;
    state.set_property(name, bound);
    Ok(inputs.len())
}

fn print_bound(p: &mut Printer<'_>, op: For<'_>, name: &str, inputs: Values<'_>, keyword: &str) {
    let Some((attribute, map)) = op.attribute(name).and_then(|it| Some((it, it.get::<AffineMap>()?))) else { return };
    let is_single = map.result_count() == 1;
    if is_single && inputs.is_empty() {
        // It may still be a sum of numbers that does not fit 64 bits.
        if let Some(number) = map.as_constant() {
            p.print(number);
            return;
        }
    } else if is_single && inputs.len() == 1 && map.result(0).as_symbol().is_some() {
        p.list(inputs);
        return;
    }
    if !is_single {
        p.text(keyword).text(" ");
    }
    print_operands(p.print(attribute), inputs, map.dimension_count());
}

fn parse_for(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let name = p.value_name()?;
    let counter = p.with_location(Argument::new(name, Type::index()))?;
    p.expect("=")?;
    let lower_inputs = parse_bound(p, state, LOWER_MAP, "max")?;
    p.expect("to")?;
    let upper_inputs = parse_bound(p, state, UPPER_MAP, "min")?;
    let mut step = Attribute::integer(Type::index(), 1);
    if p.eat("step") {
        let start = p.offset();
        step = p.attribute_of(Type::index())?;
        if step.as_i64().is_none_or(|step| step < 0) {
            return Err(p.error_at(start, "expected a positive number as the step"));
        }
    }
    let (carried, types) = Assignments::parse_clause(p, "iter_args")?;
    let arguments: ShortList<_> = std::iter::once(counter).chain(carried.arguments(p, &types)?).collect();
    carried.add_operands(p, state, &types)?;
    state.set_property("step", step).set_operand_sizes(&[lower_inputs, upper_inputs, types.len()]);
    state.add_results(types.iter().copied()).add_regions([p.region(&arguments)?]);
    p.attributes(state)
}

fn print_for(op: For<'_>, p: &mut Printer<'_>) {
    p.text(" ").print(op.counter()).argument_location(op.counter());
    print_bound(p.text(" = "), op, LOWER_MAP, op.lower_inputs(), "max");
    print_bound(p.text(" to "), op, UPPER_MAP, op.upper_inputs(), "min");
    if op.step() != 1 {
        p.text(" step ").print(op.step());
    }
    if !op.results().is_empty() {
        Assignments::print(p.soft_break().text("iter_args"), op.carried(), op.initial());
        p.soft_break().text("-> (").list(op.results().types()).text(")");
    }
    p.text(" ").region(op.body(), RegionStyle::new().hide_arguments().hide_terminator());
    p.attributes(*op, &[LOWER_MAP, UPPER_MAP, "step", "operandSegmentSizes"]);
}

/// Runs its first region if its operands are a point of an integer set, and its second otherwise. The results are what
/// that region yields. Without results, the second region may be left out.
///
/// ```mlir
/// affine.if affine_set<(d0)[s0] : (d0 - 1 >= 0, s0 - d0 - 2 >= 0)>(%i)[%n] {
///   affine.store %x, %row[%i] : memref<?xf32>
/// }
/// ```
#[op(
    "affine.if",
    traits(RecursiveEffects, NoRegionArguments),
    interfaces(AppliesMaps, RegionBranch),
    terminator = Yield,
    parse = parse_if,
    print = print_if,
    verify = verify_if
)]
pub struct If {
    inputs: Vec<Operand<Index>>,
    condition: Property<IntegerSet>,
    chosen: Vec<Output<AnyType>>,
    then_region: Region<OneBlock>,
    else_region: Region<AtMostOneBlock>,
}

impl<'a> If<'a> {
    /// Makes a conditional with an empty block in each region, and returns it and the two blocks.
    pub fn define(
        b: &mut Builder<'_>,
        condition: IntegerSet,
        inputs: &[ValueId],
        results: &[Type],
    ) -> (OpId, BlockId, BlockId) {
        let op = If::build(b, inputs, condition, results);
        let [then_block, else_block] = [0, 1].map(|position| {
            let region = b.op(op).region(position).id();
            b.add_block(region, &[])
        });
        (op, then_block, else_block)
    }

    /// The region that runs if the condition `holds` or not, unless it is left out.
    pub(crate) fn region_for(self, holds: bool) -> Option<Region<'a>> {
        Some(if holds { self.then_region() } else { self.else_region() }).filter(|region| !region.is_empty())
    }
}

impl<'a> AppliesMaps<'a> for If<'a> {
    fn map_uses(&self) -> ShortList<MapUse<'a>> {
        [MapUse::of_set(**self, "condition", self.condition(), 0)].into_iter().collect()
    }
}

impl<'a> RegionBranch<'a> for If<'a> {
    fn visit_edges(&self, source: Op<'a>, known: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        if source != **self {
            return visit(RegionEdge::new(source, None).forwarding(0, self.results()));
        }
        // A set without inputs is not evaluated, so that a caller who knows no constants sees both edges.
        let point: Option<Vec<i64>> = self.inputs().map(|input| known(input)?.as_i64()).collect();
        let outcome = point.filter(|point| !point.is_empty()).and_then(|point| self.condition().contains(&point).ok());
        for holds in [true, false] {
            if outcome.is_none_or(|outcome| outcome == holds) {
                visit(RegionEdge::new(source, self.region_for(holds)));
            }
        }
    }
}

fn verify_if(op: If<'_>) -> Verdict {
    let (needed, given) = (op.condition().input_count(), op.inputs().len());
    ensure!(op, needed == given, "needs {} for its set, not {given}", counted(needed, "operand"));
    ensure!(op, op.results().is_empty() || !op.else_region().is_empty(), "has results, and so needs an 'else' region");
    Ok(())
}

fn parse_if(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let (start, condition) = (p.offset(), p.attribute()?);
    let set: &IntegerSet = condition.get().ok_or_else(|| p.error_at(start, "expected an integer set"))?;
    let inputs = parse_operands(p, set.dimension_count(), set.symbol_count())?;
    p.add_operands_of(state, &inputs, Type::index())?;
    state.set_property("condition", condition);
    if p.eat("->") {
        state.add_results(p.result_types()?.iter().copied());
    }
    let then_region = p.region(&[])?;
    let else_region = if p.eat("else") { p.region(&[])? } else { Default::default() };
    state.add_regions([then_region, else_region]);
    p.attributes(state)
}

fn print_if(op: If<'_>, p: &mut Printer<'_>) {
    p.text(" ").list(op.attribute("condition"));
    print_operands(p, op.inputs(), op.condition().dimension_count());
    if !op.results().is_empty() {
        p.soft_break().text("-> ").result_types(op.results().types());
    }
    let style = RegionStyle::new().hide_terminator();
    p.text(" ").region(op.then_region(), style);
    if let Some(otherwise) = op.region_for(false) {
        p.text(" else ").region(otherwise, style);
    }
    p.attributes(*op, &["condition"]);
}

/// Ends a region, and passes a value for each result to the op that holds the region.
#[op(
    "affine.yield",
    traits(Terminator, HasParent<(For, If, Parallel)>, ReturnLike, Pure),
    syntax = "attr-dict ($values^ `:` type($values))?",
    verify = verify_yield
)]
pub struct Yield {
    values: Vec<Operand<AnyType>>,
}

fn verify_yield(op: Yield<'_>) -> Verdict {
    let Some(parent) = op.parent() else { return Ok(()) };
    let (given, wanted) = (op.values().types(), parent.result_types());
    let fits = given.clone().eq(wanted.clone());
    ensure!(
        op,
        fits,
        "yields ({}), but its '{}' gives ({})",
        separated(given, ", "),
        parent.name(),
        separated(wanted, ", ")
    );
    Ok(())
}
