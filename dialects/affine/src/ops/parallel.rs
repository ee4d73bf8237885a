//! The parallel loop.

use std::ops::Range;

use isogloss_arith::attributes::AtomicRmwKind;
use isogloss_ir::affine::{AffineExpr, AffineMap, Variable};
use isogloss_ir::attributes::{Array, DenseElements};
use isogloss_ir::constraints::{AnyType, Index};
use isogloss_ir::define::{Attr, Enumeration, PropertyValue};
use isogloss_ir::interfaces::{KnownConstants, RegionBranch, RegionEdge};
use isogloss_ir::traits::RecursiveEffects;
use isogloss_ir::types::TensorType;
use isogloss_ir::{
    Argument, Attribute, BlockId, Builder, Op, OpDef, OpId, OpState, Parsed, Parser, Printer, RegionStyle, ShortList,
    Type, ValueName, Values, Verdict, counted, ensure, op,
};
use rustc_hash::FxHashMap;

use super::syntax::{Inputs, can_be_listed, finish_map, print_expressions};
use super::{Yield, block_of};
use crate::interfaces::{AppliesMaps, MapUse};
use crate::{AppliedMap, reductions};

/// Runs its body once for each combination of its counters, in any order or in parallel.
///
/// The results of each of the two maps are divided into a *group* for each counter. A counter goes from the greatest
/// result in its lower group up to, but not including, the least in its upper group. Each result of the loop combines what
/// the iterations yield, and is the identity of its reduction if there are none. A reduction by `assign` has a defined
/// result only if there is just one iteration.
///
/// ```mlir
/// %sum = affine.parallel (%i, %j) = (0, %row) to (8, min(%row + 8, symbol(%n))) reduce ("addf") -> (f32) {
///   %x = affine.load %matrix[%i, %j] : memref<8x?xf32>
///   affine.yield %x : f32
/// }
/// ```
#[op(
    "affine.parallel",
    traits(RecursiveEffects),
    interfaces(AppliesMaps, RegionBranch),
    terminator = Yield,
    parse = parse_parallel,
    print = print_parallel,
    custom_if = has_custom_form,
    verify = verify_parallel
)]
pub struct Parallel {
    /// How each result is reduced.
    reductions: Property<Vec<Attr<AtomicRmwKind>>>,
    #[name = "lowerBoundsMap"]
    lower_map: Property<AffineMap>,
    /// For each counter, how many results of the lower map it has.
    #[name = "lowerBoundsGroups"]
    lower_groups: Property<DenseElements>,
    #[name = "upperBoundsMap"]
    upper_map: Property<AffineMap>,
    /// For each counter, how many results of the upper map it has.
    #[name = "upperBoundsGroups"]
    upper_groups: Property<DenseElements>,
    steps: Property<Vec<Attr<i64>>>,
    /// The operands of the lower map, and then those of the upper map.
    inputs: Vec<Operand<Index>>,
    reduced: Vec<Output<AnyType>>,
    body: Region<OneBlock>,
}

/// What differs between the lower and the upper bounds.
struct Side {
    name: &'static str,
    map: &'static str,
    groups: &'static str,
    keyword: &'static str,
}

const LOWER: Side = Side { name: "lower", map: "lowerBoundsMap", groups: "lowerBoundsGroups", keyword: "max" };
const UPPER: Side = Side { name: "upper", map: "upperBoundsMap", groups: "upperBoundsGroups", keyword: "min" };

/// The lower or the upper bounds of a valid [`Parallel`].
#[derive(Clone, Copy, Debug)]
pub struct GroupedBounds<'a> {
    /// The map, with its operands.
    pub used: MapUse<'a>,
    map: &'a AffineMap,
    sizes: &'a DenseElements,
}

impl<'a> GroupedBounds<'a> {
    /// For each counter, the positions of its bounds among the results of the map.
    pub fn groups(self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        self.sizes.scalars().map(move |size| {
            let start = end;
            end += size.as_i64().and_then(|size| usize::try_from(size).ok()).unwrap_or_default();
            start..end
        })
    }

    /// For each counter, its bounds.
    pub fn expressions(self) -> impl Iterator<Item = impl ExactSizeIterator<Item = &'a AffineExpr>> {
        self.groups().map(move |group| group.map(move |position| self.map.result(position)))
    }
}

/// One counter of a [`Parallel`] that is to be built.
#[derive(Clone, Debug)]
pub struct ParallelDimension {
    /// The map whose greatest result is the first value.
    pub lower: AppliedMap,
    /// The map whose least result the counter stays below.
    pub upper: AppliedMap,
    /// The distance between two values.
    pub step: i64,
}

impl<'a> Parallel<'a> {
    /// Makes a loop with a result of each kind and type in `reductions`. It returns the loop and its empty body.
    pub fn define(
        b: &mut Builder<'_>,
        dimensions: &[ParallelDimension],
        reductions: &[(AtomicRmwKind, Type)],
    ) -> (OpId, BlockId) {
        let mut state = OpState::new(Self::op_name());
        let lower: Vec<_> = dimensions.iter().map(|dimension| &dimension.lower).collect();
        let upper: Vec<_> = dimensions.iter().map(|dimension| &dimension.upper).collect();
        for (side, bounds) in [(LOWER, lower), (UPPER, upper)] {
            state.set_property(side.groups, group_sizes(bounds.iter().map(|bound| bound.map.result_count()).collect()));
            let all = AppliedMap::concatenate(bounds);
            state.set_property(side.map, Attribute::new(all.map)).add_operands(all.operands);
        }
        state.set_property("steps", array_of(dimensions.iter().map(|dimension| dimension.step)));
        state.set_property("reductions", array_of(reductions.iter().map(|&(kind, _)| kind)));
        state.add_results(reductions.iter().map(|&(_, ty)| ty)).add_empty_regions(1);
        let op = b.insert(state);
        let region = b.op(op).region(0).id();
        (op, b.add_block(region, &vec![Type::index(); dimensions.len()]))
    }

    /// The induction variables, which are the arguments of the body.
    pub fn counters(self) -> Values<'a> {
        block_of(self.body()).arguments()
    }

    /// The lower bounds.
    pub fn lower_bounds(self) -> GroupedBounds<'a> {
        let map = self.lower_map();
        GroupedBounds { used: MapUse::new(*self, LOWER.map, map, 0), map, sizes: self.lower_groups() }
    }

    /// The upper bounds.
    pub fn upper_bounds(self) -> GroupedBounds<'a> {
        let (map, first_operand) = (self.upper_map(), self.lower_map().input_count());
        GroupedBounds { used: MapUse::new(*self, UPPER.map, map, first_operand), map, sizes: self.upper_groups() }
    }

    /// The step of each counter.
    pub fn step_sizes(self) -> impl Iterator<Item = i64> + Clone {
        self.steps().iter().filter_map(Attribute::as_i64)
    }

    /// How each result is reduced.
    pub fn kinds(self) -> impl Iterator<Item = AtomicRmwKind> + Clone {
        self.reductions().iter().filter_map(AtomicRmwKind::read)
    }
}

fn array_of(elements: impl IntoIterator<Item = impl Into<Attribute>>) -> Attribute {
    Attribute::new(Array::from_iter(elements))
}

fn group_sizes(sizes: Vec<usize>) -> Attribute {
    let ty = Type::new(TensorType::ranked([sizes.len() as u64], Type::i32()));
    let sizes = sizes.into_iter().map(|size| Attribute::integer(Type::i32(), size as i64));
    Attribute::new(DenseElements::new(ty, sizes).expect("there is a size for each element"))
}

impl<'a> AppliesMaps<'a> for Parallel<'a> {
    fn map_uses(&self) -> ShortList<MapUse<'a>> {
        [self.lower_bounds().used, self.upper_bounds().used].into_iter().collect()
    }
}

/// The edges forward no values, because the loop computes its counters and its results itself.
impl<'a> RegionBranch<'a> for Parallel<'a> {
    fn visit_edges(&self, source: Op<'a>, _: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        visit(RegionEdge::new(source, Some(self.body())));
        visit(RegionEdge::new(source, None));
    }
}

fn verify_parallel(op: Parallel<'_>) -> Verdict {
    let rank = op.counters().len();
    ensure!(op, op.counters().types().all(Type::is_index), "needs its body to take counters of type 'index'");
    ensure!(
        op,
        op.steps().len() == rank,
        "has {}, but {}",
        counted(rank, "counter"),
        counted(op.steps().len(), "step")
    );
    verify_groups(op, &LOWER, op.lower_map(), op.lower_groups())?;
    verify_groups(op, &UPPER, op.upper_map(), op.upper_groups())?;
    // MLIR ignores any further operands.
    let (needed, given) = (op.lower_map().input_count() + op.upper_map().input_count(), op.inputs().len());
    ensure!(op, needed <= given, "needs {} for its maps, not {given}", counted(needed, "operand"));

    let (results, kinds) = (op.results().len(), op.reductions().len());
    ensure!(op, results == kinds, "has {}, but {}", counted(results, "result"), counted(kinds, "reduction"));
    for (kind, ty) in op.kinds().zip(op.results().types()) {
        ensure!(op, reductions::is_allowed(kind, ty), "cannot reduce values of type '{ty}' by `{kind}`");
    }
    Ok(())
}

fn verify_groups(op: Parallel<'_>, side: &Side, map: &AffineMap, sizes: &DenseElements) -> Verdict {
    let (name, rank) = (side.name, op.counters().len());
    ensure!(op, sizes.ty().element_or_self() == Type::i32(), "needs `{}` to hold numbers of type 'i32'", side.groups);
    ensure!(op, sizes.len() == rank as u64, "has {}, but {name} bounds for {}", counted(rank, "counter"), sizes.len());
    let mut total = 0;
    for size in sizes.scalars().filter_map(|size| size.as_i64()) {
        ensure!(op, size > 0, "needs at least one {name} bound for each counter");
        total += size;
    }
    let results = map.result_count();
    ensure!(op, total == results as i64, "has {total} {name} bounds in its groups, but {results} in its map");
    Ok(())
}

fn has_custom_form(op: Parallel<'_>) -> bool {
    let sides = [op.lower_bounds(), op.upper_bounds()];
    op.inputs().len() == op.lower_map().input_count() + op.upper_map().input_count()
        && sides.into_iter().all(|bounds| bounds.expressions().all(|group| can_be_listed(group, bounds.used)))
}

/// The dimensions or the symbols of a map, each of which is listed once.
#[derive(Default)]
struct DistinctNames<'s> {
    names: Vec<ValueName<'s>>,
    positions: FxHashMap<(&'s [u8], u32), usize>,
}

impl<'s> DistinctNames<'s> {
    /// Adds those of `names` that are new, and returns the variable for each.
    fn add(&mut self, names: Vec<ValueName<'s>>, variable: fn(usize) -> Variable) -> Vec<AffineExpr> {
        let mut variables = Vec::new();
        for name in names {
            let position = *self.positions.entry(name.spelling()).or_insert(self.names.len());
            if position == self.names.len() {
                self.names.push(name);
            }
            variables.push(variable(position).into());
        }
        variables
    }
}

/// Reads `(bound, keyword(bound, bound))`. A value may be a dimension in one group and a symbol in another.
fn parse_bounds(p: &mut Parser<'_>, state: &mut OpState, side: &Side) -> Parsed<()> {
    let (mut dimensions, mut symbols) = (DistinctNames::default(), DistinctNames::default());
    let mut results = Vec::new();
    let sizes = p.delimited("(", ")", |p| {
        let mut inputs = Inputs::default();
        let group: Vec<_> = if p.eat(side.keyword) {
            p.delimited("(", ")", |p| inputs.parse_expression(p))?
        } else {
            vec![inputs.parse_expression(p)?]
        };
        let own_dimensions = dimensions.add(inputs.dimensions, Variable::Dimension);
        let own_symbols = symbols.add(inputs.symbols, Variable::Symbol);
        results.extend(group.iter().map(|bound| bound.substitute(&own_dimensions, &own_symbols)));
        Ok(group.len())
    })?;
    let (operands, map) = finish_map(p, dimensions.names, symbols.names, results)?;
    state.set_property(side.map, map).set_property(side.groups, group_sizes(sizes));
    p.add_operands_of(state, &operands, Type::index())
}

fn print_bounds(p: &mut Printer<'_>, bounds: GroupedBounds<'_>, side: &Side) {
    p.text("(").list_with(bounds.expressions(), |p, group| {
        if group.len() == 1 {
            print_expressions(p, group, bounds.used);
            return p;
        }
        print_expressions(p.text(side.keyword).text("("), group, bounds.used);
        p.text(")")
    });
    p.text(")");
}

fn parse_step(p: &mut Parser<'_>) -> Parsed<i64> {
    let (start, step) = (p.offset(), Inputs::default().parse_expression(p)?);
    step.as_constant().ok_or_else(|| p.error_at(start, "expected a number as the step"))
}

fn parse_parallel(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let counters: Vec<_> = p.delimited("(", ")", |p| {
        let name = p.value_name()?;
        p.with_location(Argument::new(name, Type::index()))
    })?;
    p.expect("=")?;
    parse_bounds(p, state, &LOWER)?;
    p.expect("to")?;
    parse_bounds(p, state, &UPPER)?;
    let steps = if p.eat("step") { p.delimited("(", ")", parse_step)? } else { vec![1; counters.len()] };
    let mut kinds: Vec<AtomicRmwKind> = Vec::new();
    if p.eat("reduce") {
        kinds = p.enclosed("(", ")", |p| p.separated(AtomicRmwKind::parse_keywords))?;
    }
    if p.eat("->") {
        state.add_results(p.result_types()?.iter().copied());
    }
    state.set_property("steps", array_of(steps)).set_property("reductions", array_of(kinds));
    state.add_regions([p.region(&counters)?]);
    p.attributes(state)
}

fn print_parallel(op: Parallel<'_>, p: &mut Printer<'_>) {
    print_bounds(p.text(" (").list(op.counters()).text(") = "), op.lower_bounds(), &LOWER);
    print_bounds(p.text(" to "), op.upper_bounds(), &UPPER);
    if op.step_sizes().any(|step| step != 1) {
        p.text(" step (").list(op.step_sizes()).text(")");
    }
    if !op.results().is_empty() {
        p.soft_break().text("reduce (").list_with(op.kinds(), |p, kind| p.string(kind.keyword()));
        p.text(") -> (").list(op.results().types()).text(")");
    }
    p.text(" ").region(op.body(), RegionStyle::new().hide_arguments().hide_terminator());
    p.attributes(*op, &["reductions", "steps", LOWER.map, LOWER.groups, UPPER.map, UPPER.groups]);
}
