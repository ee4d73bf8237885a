//! `--gc-place-roots`: giving a slot to each object that must survive a safepoint.
//!
//! | Step | Module |
//! |---|---|
//! | Regions that hold safepoints become branches. | [`Lowering::lower_regions`] |
//! | The stack slots that hold tracked pointers go into the frame. | [`stack`] |
//! | Each pointer gets a base. | [`bases`] |
//! | Where objects move, what cannot be relocated is refused. | [`unmovable`] |
//! | The live ranges of the bases are found. | [`liveness`] |
//! | Stores and slots are chosen. | [`assign`] |
//! | The frame, the stores and the reloads are built. | [`frame`], [`rewrite`] |
//!
//! All functions are analysed in parallel. The time is near linear in the size of a function, however many values are live
//! at once: see [`sets`].

mod assign;
mod bases;
pub(super) mod frame;
mod liveness;
mod rewrite;
mod sets;
pub(crate) mod stack;
mod unmovable;

use assign::Assignment;
use bases::Bases;
use frame::Extent;
use isogloss_ir::{Diagnostic, Diagnostics, Ir, Op, OpId, Severity, ValueId, Verdict};
use isogloss_passes::analysis::Loops;
use isogloss_passes::conversion::Lowering;
use isogloss_passes::{Run, pass};
use liveness::{Liveness, StaleOperand};
use rewrite::Rewriter;
pub(crate) use rewrite::builder_at;
use stack::{KnownAccesses, StackPlan};

use super::Role;
use super::epochs::Epochs;
use super::survey::{Module, Survey, body_of};
use crate::attributes::{Collector, ROOTS};
use crate::ops;

pass! {
    /// Keeps each object that is needed after a safepoint in a slot of a frame, where the collector finds it.
    ///
    /// It leaves out the functions whose roots are placed, and marks the others with `gc.roots`. In a function with a
    /// safepoint in a region, the dialects that can, such as `scf` and `affine`, first turn their regions into branches.
    pub struct PlaceRoots("gc-place-roots", Anchor, place_roots) {
        /// Whether the collector may move objects. Each pointer is then reloaded before its first use after a safepoint.
        moving: bool = false,
    }
    statistics {
        /// Slots in all frames.
        SLOTS = "num-slots",
    }
}

/// The decisions for one function.
struct Placement {
    collector: Collector,
    epochs: Epochs,
    bases: Bases,
    assignment: Assignment,
    stale: Vec<StaleOperand>,
}

impl Placement {
    fn new(
        function: Op<'_>,
        survey: &Survey,
        stack: &[KnownAccesses],
        collector: Collector,
    ) -> Result<Self, Diagnostic> {
        let body = body_of(function);
        let epochs = Epochs::new(body, &Loops::new(function), |op| survey.safepoints.contains_key(&op.id()));
        let mut bases = Bases::new(body, &survey.flow, &epochs, collector)?;
        if collector == Collector::Marking {
            for load in stack::final_loads(stack, &epochs) {
                bases.exempt(function.ir().op(load).result(0).id());
            }
        }
        if collector == Collector::Moving {
            unmovable::check(body, survey, &epochs, &bases)?;
        }
        let mut liveness = Liveness::new(body, survey, &epochs, &bases, collector);
        let assignment = Assignment::new(&mut liveness, &bases, &epochs, collector);
        if let Some(value) = assignment.unstorable.and_then(|base| bases.data[base].value) {
            let message =
                "this pointer cannot be relocated, since it goes straight into a loop; put a block in between";
            return Err(Diagnostic::error(function.ir().value(value).location().clone(), message));
        }
        Ok(Self { collector, epochs, bases, assignment, stale: liveness.stale })
    }
}

/// A function whose stack slots have been dealt with.
struct Prepared {
    survey: Survey,
    /// The frame, if the stack slots needed one.
    frame: Option<ValueId>,
    stack_slots: usize,
    accesses: Vec<KnownAccesses>,
}

/// The values of `results`, or all their errors.
fn all<T>(results: Vec<Result<T, Diagnostic>>) -> Result<Vec<T>, Diagnostics> {
    let (mut values, mut errors) = (Vec::new(), Diagnostics::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => errors.push(error),
        }
    }
    errors.into_verdict().map(|()| values)
}

fn place_roots(pass: &PlaceRoots, run: &mut Run<'_>) -> Verdict {
    let collector = if pass.moving { Collector::Moving } else { Collector::Marking };
    let context = run.context().clone();
    lower_regions(run)?;

    let module = Module::new(run.root());
    let mut functions = module.functions();
    let placed_otherwise = functions.iter().find(|&&it| Collector::of(it).is_some_and(|other| other != collector));
    if let Some(function) = placed_otherwise {
        return Err(function.error(format_args!("has its roots placed, but not for a {collector} collector")).into());
    }
    functions.retain(|&function| Collector::of(function).is_none());
    let unplaced: Vec<OpId> = functions.iter().map(|function| function.id()).collect();
    let plans = all(context.map(functions, |function| {
        let Some(survey) = module.survey(function)? else { return Ok(None) };
        let plan = StackPlan::new(body_of(function), &survey.flow, collector)?;
        Ok(Some((survey, plan)))
    }))?;
    drop(module);

    let mut prepared = Vec::new();
    for (survey, plan) in plans.into_iter().flatten() {
        prepared.push(prepare(run, survey, &plan)?);
    }
    let ir: &Ir = run;
    let placements = all(context.map(prepared, |prepared| {
        let placement =
            Placement::new(ir.op(prepared.survey.function), &prepared.survey, &prepared.accesses, collector)?;
        Ok((prepared, placement))
    }))?;
    for (prepared, placement) in placements {
        let slots = prepared.stack_slots + placement.assignment.slot_count;
        if slots > 0 {
            build(run, &prepared, &placement, slots)?;
            run.count(PlaceRoots::SLOTS, slots);
        }
    }
    for function in unplaced {
        run.set_attribute(function, ROOTS, collector.keyword());
    }
    Ok(())
}

/// Turns regions into branches in those functions whose roots could not be placed otherwise.
fn lower_regions(run: &mut Run<'_>) -> Verdict {
    let module = Module::new(run.root());
    let needs_branches = |it| (Collector::of(it).is_none() && module.needs_branches(it)).then(|| it.id());
    let functions: Vec<OpId> = run.context().map(module.functions(), needs_branches).into_iter().flatten().collect();
    drop(module);
    let mut errors = Diagnostics::new();
    // Inner functions come first, since lowering one that holds them may copy them.
    for function in functions.into_iter().rev() {
        let found = match function == run.root().id() {
            true => vec![Lowering::lower_regions(run)],
            false => run.edit_isolated(&[function], |_, ir| Lowering::lower_regions(ir)),
        };
        for diagnostic in found.into_iter().flatten() {
            match diagnostic.severity() {
                Severity::Error => errors.push(diagnostic),
                _ => run.report(diagnostic),
            }
        }
    }
    errors.into_verdict()
}

fn prepare(ir: &mut Ir, survey: Survey, plan: &StackPlan) -> Result<Prepared, Diagnostic> {
    let accesses = plan.known_accesses(ir, &survey.flow);
    let frame = plan.first().map(|_| frame::start(ir, survey.function));
    let stack_slots = frame.map_or(Ok(0), |frame| plan.apply(ir, frame, &survey.flow))?;

    // An undefined pointer may reach a slot through a merge, and the collector would then follow it.
    let has_pointers = |op: Op<'_>| op.result_types().any(|ty| survey.flow.shapes.count(ty) > 0);
    let undefined = body_of(ir.op(survey.function)).ops().filter(|&op| has_pointers(op));
    let undefined: Vec<OpId> = undefined.filter(|&op| survey.flow.role(op) == Role::Undefined).map(Op::id).collect();
    for op in undefined {
        let ty = ir.op(op).result(0).ty();
        let null = ops::Null::build(&mut builder_at(ir, op), ty);
        ir.replace_op(op, &[null])?;
    }
    Ok(Prepared { survey, frame, stack_slots, accesses })
}

fn build(ir: &mut Ir, prepared: &Prepared, placement: &Placement, slots: usize) -> Result<(), Diagnostic> {
    let survey = &prepared.survey;
    let extent = Extent::new(body_of(ir.op(survey.function)), survey, placement, prepared.frame.is_some());
    let frame = prepared.frame.unwrap_or_else(|| frame::start(ir, survey.function));
    extent.apply(ir, frame, slots)?;
    Rewriter::new(ir, placement, &survey.flow, frame, prepared.stack_slots).run()?;
    extent.pop(ir, frame);
    Ok(())
}

/// An op of `function` that shows that it needs roots under one of `collectors`, if it does.
#[cfg(feature = "llvm")]
pub(crate) fn first_need<'a>(
    function: Op<'a>,
    module: &Module<'a>,
    collectors: &[Collector],
) -> Result<Option<OpId>, Diagnostic> {
    let Some(survey) = module.survey(function)? else { return Ok(None) };
    if let Some(slot) = StackPlan::new(body_of(function), &survey.flow, Collector::Marking)?.first() {
        return Ok(Some(slot));
    }
    for &collector in collectors {
        let placement = Placement::new(function, &survey, &[], collector)?;
        let need = match collector {
            Collector::Marking => placement.assignment.stores.values().flatten().next().map(|store| store.point.op),
            // The caller keeps the parameters alive, so only a stale one is a fault.
            Collector::Moving => placement.stale.first().map(|operand| operand.user),
        };
        if need.is_some() {
            return Ok(need);
        }
    }
    Ok(None)
}
