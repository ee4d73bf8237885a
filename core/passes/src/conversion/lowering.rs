//! How a dialect offers to be lowered, and running the offers of all dialects in a module.
//!
//! No dialect states an order. In each round the module is searched for dialects that have a lowering, and one step is
//! taken: a pass if one has work to do, or else the patterns of all dialects together, or else a pass that must come
//! last. A step has work to do if its dialect is there and the IR has changed since it last ran. So whatever one
//! lowering makes is found by the next round, and each round takes linear time.

use std::collections::BTreeMap;

use isogloss_ir::traits::SymbolTable;
use isogloss_ir::{Context, Diagnostics, Ir, Op, OpId, Verdict};

use super::Conversion;
use crate::{Pass, Pipeline, Run};

/// How many steps may be taken. Only lowerings that undo each other's work need more.
const STEP_LIMIT: usize = 100;

type AddPatterns = for<'s> fn(Conversion<'s>) -> Conversion<'s>;

/// How the ops and types of a dialect are lowered toward the machine. The dialect offers it by
/// [`Registry::provide`](isogloss_ir::Registry::provide), and `--lower-to-llvm` then takes that dialect too.
///
/// It may lower to any dialects that have a lowering themselves. It has patterns, passes or both; the passes run first.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Lowering {
    passes: Pipeline,
    patterns: Option<AddPatterns>,
    is_last: bool,
    final_passes: Pipeline,
}

impl Lowering {
    /// A lowering that does nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the function that adds the dialect's patterns and rules for types to a conversion. All ops of the dialect are
    /// illegal there, unless it says otherwise.
    ///
    /// The conversion is shared with other dialects, already knows the target's types, and runs
    /// [in parallel](Conversion::in_parallel).
    pub fn with_patterns(self, add: for<'s> fn(Conversion<'s>) -> Conversion<'s>) -> Self {
        Self { patterns: Some(add), ..self }
    }

    /// Appends a pass, for work that needs to see the whole module.
    pub fn with_pass(self, pass: impl Pass) -> Self {
        Self { passes: self.passes.with(pass).verify_each(false), ..self }
    }

    /// Makes its passes wait until no other lowering has work to do. That suits one that turns regions into branches,
    /// which cannot stand in the single blocks that other dialects' ops may ask for.
    pub fn last(self) -> Self {
        Self { is_last: true, ..self }
    }

    /// Appends a pass that runs once, after all other steps of all dialects, and also if the module has no op of this
    /// dialect. That suits a dialect whose types alone call for work. It may leave only ops that the target itself lowers.
    pub fn with_final_pass(self, pass: impl Pass) -> Self {
        Self { final_passes: self.final_passes.with(pass).verify_each(false), ..self }
    }

    /// The lowering that `dialect` offers.
    pub fn of<'c>(context: &'c Context, dialect: &str) -> Option<&'c Self> {
        context.dialect(dialect)?.service()
    }

    /// Whether it has [patterns](Self::with_patterns).
    pub fn has_patterns(&self) -> bool {
        self.patterns.is_some()
    }

    /// `conversion` with the patterns and rules for types that the dialects of `context` offer.
    pub fn add_all_patterns<'s>(context: &Context, mut conversion: Conversion<'s>) -> Conversion<'s> {
        for dialect in context.dialects() {
            if let Some(add) = dialect.service::<Self>().and_then(|lowering| lowering.patterns) {
                conversion = add(conversion.illegal_dialect(dialect.name()));
            }
        }
        conversion
    }

    /// Lowers all dialects in the root of `run` that offer it. `apply_patterns` is to apply a conversion that has
    /// [all their patterns](Self::add_all_patterns).
    ///
    /// It returns the first op of each dialect that is left, by the name of the dialect.
    pub fn run_all(
        run: &mut Run<'_>,
        mut apply_patterns: impl FnMut(&mut Ir) -> Verdict,
    ) -> Result<BTreeMap<&'static str, OpId>, Diagnostics> {
        let context = run.context().clone();
        // The revision of the IR after each step last ran.
        let mut revisions: BTreeMap<Step, u64> = BTreeMap::new();
        for _ in 0..STEP_LIMIT {
            let present = first_ops_of_dialects(run.root());
            let steps = present.keys().flat_map(|&dialect| steps_of(&context, dialect));
            let Some(step) = steps.filter(|step| revisions.get(step) != Some(&run.revision())).min() else {
                let revision = run.revision();
                for lowering in context.dialects().filter_map(|dialect| dialect.service::<Self>()) {
                    run_passes(&lowering.final_passes, run)?;
                }
                return Ok(if run.revision() == revision { present } else { first_ops_of_dialects(run.root()) });
            };
            match step.passes(&context) {
                Some(passes) => run_passes(passes, run)?,
                None => apply_patterns(run)?,
            }
            revisions.insert(step, run.revision());
        }
        Err(step_limit_error(run.root()))
    }

    /// Turns the regions in the root of `ir`, which may be a function, into branches, as far as their dialects can.
    ///
    /// It runs the passes of each dialect that has an op with regions there, if they are all for
    /// [bodies](crate::Target::Bodies). It returns their warnings and errors.
    pub fn lower_regions(ir: &mut Ir) -> Diagnostics {
        let context = ir.context().clone();
        let mut diagnostics = Diagnostics::new();
        // The revision of the IR after each step last ran.
        let mut revisions: BTreeMap<Step, u64> = BTreeMap::new();
        for _ in 0..STEP_LIMIT {
            let holders = ir.root().walk().skip(1).filter(|op| op.has_regions());
            let steps = holders.flat_map(|op| steps_of(&context, op.name().dialect()));
            let due = steps.filter(|step| revisions.get(step) != Some(&ir.revision()));
            let runnable =
                due.filter_map(|step| Some((step, step.passes(&context).filter(|it| it.is_for_each_body())?)));
            let Some((step, passes)) = runnable.min_by_key(|&(step, _)| step) else { return diagnostics };
            diagnostics.extend(passes.run_observed(ir, &mut ()).diagnostics().iter().cloned());
            if diagnostics.has_errors() {
                return diagnostics;
            }
            revisions.insert(step, ir.revision());
        }
        step_limit_error(ir.root())
    }
}

fn step_limit_error(root: Op<'_>) -> Diagnostics {
    root.error(format_args!("is still being lowered at the limit of {STEP_LIMIT} steps")).into()
}

fn run_passes(passes: &Pipeline, run: &mut Run<'_>) -> Verdict {
    if passes.pass_names().len() > 0 {
        for warning in passes.run(run)?.diagnostics().iter() {
            run.report(warning.clone());
        }
    }
    Ok(())
}

/// One thing that can be done. Of those that have work to do, the least is done first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Passes(&'static str),
    Patterns,
    LastPasses(&'static str),
}

impl Step {
    /// `None` for the step of the patterns.
    fn passes(self, context: &Context) -> Option<&Pipeline> {
        let (Self::Passes(dialect) | Self::LastPasses(dialect)) = self else { return None };
        Some(&Lowering::of(context, dialect).expect("it gave the step").passes)
    }
}

fn steps_of(context: &Context, dialect: &'static str) -> Vec<Step> {
    let Some(lowering) = Lowering::of(context, dialect) else { return Vec::new() };
    let mut steps = Vec::new();
    if lowering.passes.pass_names().len() > 0 {
        steps.push(if lowering.is_last { Step::LastPasses(dialect) } else { Step::Passes(dialect) });
    }
    if lowering.has_patterns() {
        steps.push(Step::Patterns);
    }
    steps
}

/// The first op in `root` of each dialect. The children of a module are searched in parallel.
fn first_ops_of_dialects(root: Op<'_>) -> BTreeMap<&'static str, OpId> {
    let parts = if root.has_trait::<SymbolTable>() { root.children().collect() } else { vec![root] };
    let found = root.context().map(parts, |part| {
        let mut firsts: Vec<(&'static str, OpId)> = Vec::new();
        for op in part.walk() {
            let dialect = op.name().dialect();
            if firsts.iter().all(|&(known, _)| known != dialect) {
                firsts.push((dialect, op.id()));
            }
        }
        firsts
    });
    let mut firsts = BTreeMap::new();
    for (dialect, op) in found.into_iter().flatten() {
        firsts.entry(dialect).or_insert(op);
    }
    firsts
}
