//! `scf.forall` and its terminator.

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::constraints::{AnyType, Index, RankedTensor};
use isogloss_ir::interfaces::{KnownConstants, RegionBranch, RegionEdge};
use isogloss_ir::traits::{GraphRegions, HasParent, NoTerminator, Pure, RecursiveEffects, Terminator};
use isogloss_ir::{
    Op, OpState, OpTrait, Parsed, Parser, Printer, RegionStyle, Type, Value, Values, Verdict, bail, counted, ensure,
    op, separated,
};

use super::block_of;
use super::parallel::visit_grid_edges;
use super::syntax::{Assignments, parse_counters, print_arrow_with_parentheses, print_assignments};

/// What a list of constant bounds holds where an operand gives the bound.
pub(crate) const DYNAMIC: i64 = i64::MIN;

/// The properties that hold the lower bounds, upper bounds and steps.
pub(crate) const BOUND_LISTS: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

/// Runs its body for each point of a grid, in any order or at once. All points write parts of shared tensors, which
/// become the results.
///
/// ```mlir
/// scf.forall (%i, %j) in (%rows, 4) {
///   func.call @work(%i, %j) : (index, index) -> ()
/// }
/// ```
#[op(
    "scf.forall",
    traits(RecursiveEffects),
    interfaces(RegionBranch),
    terminator = InParallel,
    parse = parse_forall,
    print = print_forall,
    verify = verify_forall
)]
pub struct Forall {
    dynamic_lower_bounds: Vec<Operand<Index>>,
    dynamic_upper_bounds: Vec<Operand<Index>>,
    dynamic_steps: Vec<Operand<Index>>,
    /// What the shared tensors hold at first.
    outputs: Vec<Operand<RankedTensor>>,
    /// One for each dimension; the least `i64` stands for the next of `dynamic_lower_bounds`.
    #[name = "staticLowerBound"]
    static_lower_bounds: Property<Vec<i64>>,
    /// Likewise.
    #[name = "staticUpperBound"]
    static_upper_bounds: Property<Vec<i64>>,
    /// Likewise.
    #[name = "staticStep"]
    static_steps: Property<Vec<i64>>,
    /// Attributes of a device's dialect that say where each dimension runs. One more may mask processors.
    mapping: Option<Property<Array>>,
    written: Vec<Output<AnyType>>,
    body: Region<OneBlock>,
}

/// A bound or step of a [`Forall`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound<'a> {
    /// A number in the op itself.
    Constant(i64),
    /// An operand.
    Value(Value<'a>),
}

impl<'a> Forall<'a> {
    /// The number of dimensions.
    pub fn rank(self) -> usize {
        self.static_lower_bounds().len()
    }

    /// The arguments of the body that count.
    pub fn counters(self) -> Values<'a> {
        block_of(self.body()).arguments().slice(..self.rank())
    }

    /// The arguments of the body that stand for the outputs.
    pub fn shared(self) -> Values<'a> {
        block_of(self.body()).arguments().slice(self.rank()..)
    }

    /// The lower bounds, the upper bounds and the steps.
    pub fn bounds(self) -> [impl Iterator<Item = Bound<'a>> + Clone; 3] {
        self.bound_lists().map(|(numbers, mut values)| {
            numbers.integers().map_while(move |number| match number {
                DYNAMIC => values.next().map(Bound::Value),
                _ => Some(Bound::Constant(number)),
            })
        })
    }

    fn bound_lists(self) -> [(&'a DenseArray, Values<'a>); 3] {
        [
            (self.static_lower_bounds(), self.dynamic_lower_bounds()),
            (self.static_upper_bounds(), self.dynamic_upper_bounds()),
            (self.static_steps(), self.dynamic_steps()),
        ]
    }
}

impl<'a> RegionBranch<'a> for Forall<'a> {
    fn visit_edges(&self, source: Op<'a>, _: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        visit_grid_edges(**self, source, visit);
    }
}

fn verify_forall(op: Forall<'_>) -> Verdict {
    let (rank, outputs) = (op.rank(), op.outputs().types());
    for (name, (numbers, values)) in BOUND_LISTS.into_iter().zip(op.bound_lists()) {
        ensure!(op, numbers.len() == rank, "has {}, but {} in `{name}`", counted(rank, "dimension"), numbers.len());
        let (gaps, given) = (numbers.integers().filter(|&number| number == DYNAMIC).count(), values.len());
        ensure!(op, gaps == given, "needs {} for `{name}`, not {given}", counted(gaps, "operand"));
    }
    let gives_outputs = op.results().types().eq(outputs.clone());
    ensure!(op, gives_outputs, "needs results of the types of its outputs, ({})", separated(outputs.clone(), ", "));
    let wanted = std::iter::repeat_n(Type::index(), rank).chain(outputs);
    let takes_them = block_of(op.body()).arguments().types().eq(wanted.clone());
    ensure!(op, takes_them, "needs its body to take ({})", separated(wanted, ", "));
    let Some(mapping) = op.mapping().filter(|mapping| !mapping.is_empty()) else { return Ok(()) };
    if let Some(entry) = mapping.iter().find(|entry| !entry.to_string().starts_with('#')) {
        bail!(op, "maps a dimension to {entry}, which is not an attribute of a device's dialect");
    }
    let entries = mapping.len();
    ensure!(op, (rank..=rank + 1).contains(&entries), "has {}, but maps {entries}", counted(rank, "dimension"));
    Ok(())
}

/// Reads `(%a, 4)`, with an entry for each dimension, and adds the operands.
fn parse_bounds(p: &mut Parser<'_>, state: &mut OpState, rank: usize) -> Parsed<Vec<i64>> {
    let start = p.offset();
    let numbers: Vec<i64> = p.delimited("(", ")", |p| {
        if !p.is_at("%") {
            return p.integer();
        }
        let name = p.value_name()?;
        p.add_operands_of(state, &[name], Type::index()).map(|()| DYNAMIC)
    })?;
    if numbers.len() != rank {
        return Err(p.error_at(start, format_args!("expected {}", counted(rank, "value"))));
    }
    Ok(numbers)
}

fn parse_forall(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let mut arguments = parse_counters(p)?;
    let (rank, is_normalized) = (arguments.len(), p.is_at("in"));
    let tokens = if is_normalized { [None, Some("in"), None] } else { ["=", "to", "step"].map(Some) };
    let mut sizes = [0; 4];
    for (at, token) in tokens.into_iter().enumerate() {
        let earlier = state.operand_count();
        let numbers = match token {
            Some(token) => p.expect(token).and_then(|()| parse_bounds(p, state, rank))?,
            None => vec![i64::from(at > 0); rank],
        };
        sizes[at] = state.operand_count() - earlier;
        state.set_attribute(BOUND_LISTS[at], DenseArray::from_iter(numbers));
    }
    let (outputs, types) = Assignments::parse_clause(p, "shared_outs")?;
    arguments.extend(outputs.arguments(p, &types)?);
    outputs.add_operands(p, state, &types)?;
    sizes[3] = types.len();
    state.add_results(types.iter().copied()).add_regions([p.region(&arguments)?]).set_operand_sizes(&sizes);
    p.attributes(state)
}

fn print_forall(op: Forall<'_>, p: &mut Printer<'_>) {
    let is_all = |numbers: &DenseArray, wanted| numbers.integers().all(|number| number == wanted);
    let is_normalized = is_all(op.static_lower_bounds(), 0) && is_all(op.static_steps(), 1);
    let tokens = if is_normalized { [None, Some(" in ("), None] } else { [" = (", " to (", " step ("].map(Some) };
    p.text(" (").list(op.counters()).text(")");
    for (token, bounds) in tokens.into_iter().zip(op.bounds()) {
        let Some(token) = token else { continue };
        p.text(token).list_with(bounds, |p, bound| match bound {
            Bound::Constant(number) => p.print(number),
            Bound::Value(value) => p.print(value),
        });
        p.text(")");
    }
    let mut style = RegionStyle::new().hide_arguments();
    if op.outputs().is_empty() {
        style = style.hide_terminator();
    } else {
        print_assignments(p.soft_break().text("shared_outs"), op.shared(), op.outputs());
        print_arrow_with_parentheses(p, op.results());
    }
    let [lower, upper, steps] = BOUND_LISTS;
    p.text(" ").region(op.body(), style).attributes(*op, &["operandSegmentSizes", lower, upper, steps]);
}

/// Ends the body of an `scf.forall`. The ops in it write this point's parts of the shared tensors.
#[op(
    "scf.forall.in_parallel",
    traits(Terminator, HasParent<Forall>, Pure, GraphRegions, NoTerminator),
    syntax = "$writes attr-dict",
    verify = verify_in_parallel
)]
pub struct InParallel {
    writes: Region<OneBlock>,
}

/// The trait of the ops that may stand in an [`InParallel`].
#[derive(Debug)]
pub enum CombinesInParallel {}

impl OpTrait for CombinesInParallel {}

fn verify_in_parallel(op: InParallel<'_>) -> Verdict {
    let Some(stray) = op.children().find(|child| !child.might_have_trait::<CombinesInParallel>()) else {
        return Ok(());
    };
    let error = op.error(format_args!("holds a '{}', which writes no part of a shared tensor", stray.name()));
    Err(error.with_note(stray.location().clone(), "this one").into())
}
