//! `scf.forall` and its terminator.

use isogloss_ir::attributes::{Array, DenseArray};
use isogloss_ir::constraints::{AnyType, Index, RankedTensor};
use isogloss_ir::interfaces::{KnownConstants, RegionBranch, RegionEdge};
use isogloss_ir::traits::{GraphRegions, HasParent, NoTerminator, Pure, RecursiveEffects, Terminator};
use isogloss_ir::{
    Assignments, Op, OpState, Parsed, Parser, Printer, RegionStyle, Type, Values, Verdict, bail, counted, ensure, op,
    separated,
};
use isogloss_passes::interpreter::Interpret;
pub use isogloss_shaped::CombinesInParallel;
use isogloss_shaped::HoldsParallelWrites;
use isogloss_shaped::{IndexList, IndexListSyntax};

use super::parallel::visit_parallel_edges;
use super::syntax::{parse_counters, print_arrow_with_parentheses};
use super::{block_of, terminator_of};

/// The names of the properties that hold the static lower bounds, upper bounds and steps.
pub(crate) const STATIC_BOUND_NAMES: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

/// Runs its body once for each combination of its counters, in any order or in parallel. The iterations write parts of
/// shared tensors, which become the results.
///
/// ```mlir
/// scf.forall (%i, %j) in (%rows, 4) {
///   func.call @work(%i, %j) : (index, index) -> ()
/// }
/// ```
#[op(
    "scf.forall",
    traits(RecursiveEffects),
    interfaces(Interpret, RegionBranch),
    terminator = InParallel,
    parse = parse_forall,
    print = print_forall,
    verify = verify_forall
)]
pub struct Forall {
    dynamic_lower_bounds: Vec<Operand<Index>>,
    dynamic_upper_bounds: Vec<Operand<Index>>,
    dynamic_steps: Vec<Operand<Index>>,
    /// The initial contents of the shared tensors.
    outputs: Vec<Operand<RankedTensor>>,
    /// The lower bound of each dimension. The least `i64` means that the next of `dynamic_lower_bounds` gives it.
    #[name = "staticLowerBound"]
    static_lower_bounds: Property<Vec<i64>>,
    /// The upper bound of each dimension, in the same form.
    #[name = "staticUpperBound"]
    static_upper_bounds: Property<Vec<i64>>,
    /// The step of each dimension, in the same form.
    #[name = "staticStep"]
    static_steps: Property<Vec<i64>>,
    /// Attributes of a device's dialect that say where each dimension runs. One extra entry may mask processors.
    mapping: Option<Property<Array>>,
    written: Vec<Output<AnyType>>,
    body: Region<OneBlock>,
}

impl<'a> Forall<'a> {
    /// The number of dimensions.
    pub fn rank(self) -> usize {
        self.static_lower_bounds().len()
    }

    /// The induction variables, which are the first arguments of the body.
    pub fn counters(self) -> Values<'a> {
        block_of(self.body()).arguments().slice(..self.rank())
    }

    /// The arguments of the body that stand for the outputs.
    pub fn shared(self) -> Values<'a> {
        block_of(self.body()).arguments().slice(self.rank()..)
    }

    /// The lower bounds, the upper bounds and the steps.
    pub fn bounds(self) -> [IndexList<'a>; 3] {
        [
            IndexList::new(self.static_lower_bounds(), self.dynamic_lower_bounds()),
            IndexList::new(self.static_upper_bounds(), self.dynamic_upper_bounds()),
            IndexList::new(self.static_steps(), self.dynamic_steps()),
        ]
    }

    /// Whether it has no shared tensors, and no op in its terminator.
    pub(crate) fn writes_nothing(self) -> bool {
        self.outputs().is_empty() && terminator_of(self.body()).children().next().is_none()
    }
}

impl<'a> RegionBranch<'a> for Forall<'a> {
    fn visit_edges(&self, source: Op<'a>, _: KnownConstants<'_, 'a>, visit: &mut dyn FnMut(RegionEdge<'a>)) {
        visit_parallel_edges(**self, source, visit);
    }
}

fn verify_forall(op: Forall<'_>) -> Verdict {
    verify_bounds(op)?;
    verify_types(op)?;
    verify_mapping(op)
}

fn verify_bounds(op: Forall<'_>) -> Verdict {
    for (name, list) in STATIC_BOUND_NAMES.into_iter().zip(op.bounds()) {
        list.verify(*op, name, op.rank())?;
    }
    Ok(())
}

fn verify_types(op: Forall<'_>) -> Verdict {
    let outputs = op.outputs().types();
    let results_match = op.results().types().eq(outputs.clone());
    ensure!(op, results_match, "needs results of the types of its outputs, ({})", separated(outputs, ", "));
    let wanted = std::iter::repeat_n(Type::index(), op.rank()).chain(outputs);
    let arguments_match = block_of(op.body()).arguments().types().eq(wanted.clone());
    ensure!(op, arguments_match, "needs its body to take ({})", separated(wanted, ", "));
    Ok(())
}

fn verify_mapping(op: Forall<'_>) -> Verdict {
    let Some(mapping) = op.mapping().filter(|mapping| !mapping.is_empty()) else { return Ok(()) };
    // The dialects of devices are not known here, so any attribute of a dialect will do. Those print with a `#`.
    if let Some(entry) = mapping.iter().find(|entry| !entry.to_string().starts_with('#')) {
        bail!(op, "maps a dimension to {entry}, which is not an attribute of a device's dialect");
    }
    let (rank, entries) = (op.rank(), mapping.len());
    ensure!(op, (rank..=rank + 1).contains(&entries), "has {}, but maps {entries}", counted(rank, "dimension"));
    Ok(())
}

/// Reads a list such as `(%a, 4)`, with an entry for each dimension. It adds the operands, and returns the static list.
fn parse_bounds(p: &mut Parser<'_>, state: &mut OpState, rank: usize) -> Parsed<Vec<i64>> {
    let start = p.offset();
    let list = IndexListSyntax::PARENTHESES.parse(p)?;
    p.add_operands_of(state, &list.values, Type::index())?;
    let numbers = list.statics.to_vec();
    if numbers.len() != rank {
        return Err(p.error_at(start, format_args!("expected {}", counted(rank, "value"))));
    }
    Ok(numbers)
}

/// How one of the three lists of bounds appears in the text.
#[derive(Clone, Copy)]
enum ListSyntax {
    /// It is written after this token.
    After(&'static str),
    /// It is left out, and all its entries are this number.
    Implicit(i64),
}

/// The syntax of the lower bounds, the upper bounds and the steps. A loop is *normalized* if it counts from 0 by 1 in
/// every dimension, and is then written `(%i) in (%upper)`.
fn list_syntax(is_normalized: bool) -> [ListSyntax; 3] {
    if is_normalized {
        [ListSyntax::Implicit(0), ListSyntax::After("in"), ListSyntax::Implicit(1)]
    } else {
        [ListSyntax::After("="), ListSyntax::After("to"), ListSyntax::After("step")]
    }
}

fn parse_forall(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    let mut arguments = parse_counters(p)?;
    let rank = arguments.len();
    // The number of operands in each group: the three lists of bounds, and the outputs.
    let mut sizes = [0; 4];
    for (group, syntax) in list_syntax(p.is_at("in")).into_iter().enumerate() {
        let earlier_operands = state.operand_count();
        let numbers = match syntax {
            ListSyntax::After(token) => {
                p.expect(token)?;
                parse_bounds(p, state, rank)?
            }
            ListSyntax::Implicit(number) => vec![number; rank],
        };
        sizes[group] = state.operand_count() - earlier_operands;
        state.set_attribute(STATIC_BOUND_NAMES[group], DenseArray::from_iter(numbers));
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
    p.text(" (").list(op.counters()).text(")");
    for (syntax, bounds) in list_syntax(is_normalized).into_iter().zip(op.bounds()) {
        let ListSyntax::After(token) = syntax else { continue };
        IndexListSyntax::PARENTHESES.print(p.text(" ").text(token).text(" "), &bounds);
    }
    let mut style = RegionStyle::new().hide_arguments();
    if op.outputs().is_empty() {
        style = style.hide_terminator();
    } else {
        Assignments::print(p.soft_break().text("shared_outs"), op.shared(), op.outputs());
        print_arrow_with_parentheses(p, op.results());
    }
    let [lower, upper, steps] = STATIC_BOUND_NAMES;
    p.text(" ").region(op.body(), style).attributes(*op, &["operandSegmentSizes", lower, upper, steps]);
}

/// Ends the body of an `scf.forall`. The ops in it write this iteration's parts of the shared tensors.
#[op(
    "scf.forall.in_parallel",
    traits(Terminator, HasParent<Forall>, Pure, GraphRegions, NoTerminator, HoldsParallelWrites),
    interfaces(Interpret),
    syntax = "$writes attr-dict",
    verify = verify_in_parallel
)]
pub struct InParallel {
    writes: Region<OneBlock>,
}

fn verify_in_parallel(op: InParallel<'_>) -> Verdict {
    let Some(stray) = op.children().find(|child| !child.might_have_trait::<CombinesInParallel>()) else {
        return Ok(());
    };
    let error = op.error(format_args!("holds a '{}', which writes no part of a shared tensor", stray.name()));
    Err(error.with_note(stray.location().clone(), "this one").into())
}
