//! `--gc-check-roots`: proving that no pointer is used after a safepoint without a root.
//!
//! The checker is slow and plain on purpose, and shares nothing with the placement but the account of what each op does. From
//! each use of a pointer it [walks back](paths) along every path to where that pointer was made, through block arguments,
//! selects and memory. At each safepoint on the way, a moving collector would have made the pointer stale, unless it was in
//! a frame. For a marking collector the object must [survive](alive) there. The walk that fails is the path of the report.
//!
//! It takes no account of conditions, so it may report a path that no run takes. Its time can grow with the cube of the size
//! of a function.

mod alive;
mod frames;
mod holders;
mod paths;

use std::cell::RefCell;

use alive::{Relation, ops_after};
use holders::{Cell, Earlier, Holder, Holders};
use isogloss_ir::{Diagnostic, Diagnostics, DominatorTree, Edge, Op, OpId, Value, ValueId, Verdict};
use isogloss_passes::{Run, pass};
use paths::{Event, Outcome, find_failure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Role;
use super::flow::Flow;
use super::survey::{Module, Safepoints, body_of, with_nested};
use crate::attributes::Collector;
use crate::ops;
use crate::types::Space;

/// How many edges of a path a report shows at each of its ends.
const SHOWN_EDGES: usize = 8;

pass! {
    /// Proves that no collected pointer is used after a safepoint without a root, or reports a path on which one is.
    ///
    /// It changes nothing, and is slow on large functions.
    pub struct CheckRoots("gc-check-roots", Anchor, check) {
        /// Whether the collector may move objects. That is assumed in any case where a function's `gc.roots` says so.
        moving: bool = false,
    }
}

fn check(pass: &CheckRoots, run: &mut Run<'_>) -> Verdict {
    check_all(run.root(), |function| match Collector::of(function) {
        Some(stated) if !pass.moving => stated,
        _ if pass.moving => Collector::Moving,
        _ => Collector::Marking,
    })
}

/// Checks that the roots of each function in `root`, which must be valid, are enough for `collector`.
///
/// # Errors
/// There is one at each use that may meet a freed or moved object. Its notes give a path on which it does, in the order of
/// execution. It is also an error if frames are not popped as they were pushed, or if pointers cannot be followed.
pub fn check_roots(root: Op<'_>, collector: Collector) -> Verdict {
    check_all(root, |_| collector)
}

fn check_all(root: Op<'_>, collector_of: impl Fn(Op<'_>) -> Collector + Sync) -> Verdict {
    let module = Module::new(root);
    let check =
        |function| check_function(function, &module, collector_of(function)).unwrap_or_else(|error| vec![error]);
    root.context().map(module.functions(), check).into_iter().flatten().collect::<Diagnostics>().into_verdict()
}

fn check_function<'a>(
    function: Op<'a>,
    module: &Module<'a>,
    collector: Collector,
) -> Result<Vec<Diagnostic>, Diagnostic> {
    let (body, survey) = (body_of(function), module.survey(function)?);
    let Some(survey) = survey else { return frames::pushed_frames(body, &Safepoints::default()).map(|_| Vec::new()) };
    let ops: Vec<Op<'a>> = body.reverse_postorder().flat_map(|block| block.ops()).collect();
    let holders = Holders::new(&ops, &survey.flow);
    let mut slots_written_with: FxHashMap<Holder<'a>, Vec<Cell<'a>>> = FxHashMap::default();
    for root in ops.iter().filter_map(|op| op.cast::<ops::Root>()) {
        let cell = holders.slot(root.frame(), root.slot());
        slots_written_with.entry(holders.all_of(root.value())[0]).or_default().push(cell);
    }
    let checker = Checker {
        collector,
        flow: &survey.flow,
        safepoints: &survey.safepoints,
        pushed: frames::pushed_frames(body, &survey.safepoints)?,
        dominators: DominatorTree::new(body),
        holders,
        slots_written_with,
        safe_anywhere: RefCell::default(),
        passed: RefCell::default(),
    };
    let mut errors: Vec<Diagnostic> = ops.iter().filter_map(|&op| checker.check_op(op).err()).collect();
    for parameter in body.entry().into_iter().flat_map(|entry| entry.arguments()) {
        if Space::of_any(parameter.ty()) == Some(Space::CalleeRooted) {
            errors.extend(checker.check_kept_during(parameter, &ops, "a callee-rooted parameter").err());
        }
    }
    Ok(errors)
}

struct Checker<'a, 'c> {
    collector: Collector,
    flow: &'c Flow,
    safepoints: &'c Safepoints,
    pushed: FxHashMap<OpId, Vec<ValueId>>,
    dominators: DominatorTree,
    holders: Holders<'a, 'c>,
    slots_written_with: FxHashMap<Holder<'a>, Vec<Cell<'a>>>,
    safe_anywhere: RefCell<FxHashMap<Holder<'a>, bool>>,
    /// The safepoints that some walk has passed with a holder. What lies before them is proved or reported.
    passed: RefCell<FxHashSet<(OpId, Holder<'a>)>>,
}

impl<'a> Checker<'a, '_> {
    fn check_op(&self, op: Op<'a>) -> Result<(), Diagnostic> {
        for user in with_nested(op) {
            let role = self.flow.role(user);
            let is_followed = user == op && user.results().any(|result| self.flow.shapes.count(result.ty()) > 0);
            self.check_results(user, &role)?;
            // What a branch or a choice passes on is checked where it is used.
            let is_passed_on = user.successors().len() > 0 && !self.safepoints.contains_key(&user.id());
            let only_passes = (role.is_carrier() || role.is_choice()) && is_followed;
            if is_passed_on || only_passes || role == Role::Ignored || matches!(role, Role::Extract(_) if user == op) {
                continue;
            }
            let values = user.operands().filter(|&operand| self.is_defined_outside(operand, op));
            let cells = self.holders.cells_read_by(user).into_iter().map(Holder::Cell);
            for holder in values.flat_map(|operand| self.holders.all_of(operand)).chain(cells) {
                self.check_use(holder, op, user)?;
                // Where objects move, a callee that needs an argument after a safepoint must root it itself.
                if self.collector == Collector::Marking
                    && self.safepoints.contains_key(&op.id())
                    && !self.survives(holder, op)
                {
                    let error = op.error("takes a pointer that no root keeps alive while the collector may run in it");
                    return Err(self.with_way_to(error, holder, op));
                }
            }
        }
        if let Some(reload) = op.cast::<ops::Reload>() {
            self.check_reload(reload)?;
        }
        if self.flow.role(op) == Role::PreserveBegin {
            let home = op.block().expect("the op is in a function");
            let ends = |end: Op<'a>| {
                self.flow.role(end) == Role::PreserveEnd && end.operands().any(|it| it.defining_op() == Some(op))
            };
            let covered =
                ops_after(op, ends, |block| block != home && self.dominators.dominates(home.id(), block.id()));
            op.operands().try_for_each(|value| self.check_kept_during(value, &covered, "a preserved pointer"))?;
        }
        Ok(())
    }

    fn is_defined_outside(&self, value: Value<'a>, op: Op<'a>) -> bool {
        value.block().and_then(|block| block.region()) == op.parent_region()
    }

    /// A derived pointer that comes from nowhere could point into any object.
    fn check_results(&self, op: Op<'a>, role: &Role<'a>) -> Result<(), Diagnostic> {
        for pointer in op.results().flat_map(|result| self.flow.pointers(result)) {
            let space = self.flow.space(pointer);
            if !space.names_object() && !role.is_choice() && self.flow.origin(pointer) == Some(pointer) {
                return Err(op.error(format_args!("gives a {space} pointer whose object cannot be told")));
            }
        }
        Ok(())
    }

    /// Checks the use of `holder` by `user`, which is the op `start` or is nested in that.
    fn check_use(&self, holder: Holder<'a>, start: Op<'a>, user: Op<'a>) -> Result<(), Diagnostic> {
        let failure = find_failure(start, holder, &self.dominators, |event, holder| {
            match self.holders.before(holder, event) {
                Earlier::OneOf(earlier) => return Outcome::Becomes(earlier),
                Earlier::FieldOf(_) | Earlier::Unknown => return Outcome::HOLDS,
                Earlier::Itself => {}
            }
            match event {
                _ if holder == Holder::Permanent => Outcome::HOLDS,
                Event::Op(op) if self.safepoints.contains_key(&op.id()) => {
                    if !self.passed.borrow_mut().insert((op.id(), holder)) {
                        Outcome::HOLDS
                    } else if self.is_valid_after(holder, op) {
                        Outcome::Unchanged
                    } else {
                        Outcome::Fails
                    }
                }
                _ => Outcome::Unchanged,
            }
        });
        let Some(failure) = failure else { return Ok(()) };
        let safepoint = failure.op.expect("only a safepoint fails");
        let error = user.error(match self.collector {
            Collector::Marking => {
                "uses a pointer whose object may have been freed, since no root holds it at a safepoint"
            }
            Collector::Moving => {
                "uses a pointer whose object may have moved, since it is not reloaded after a safepoint"
            }
        });
        let error = self.with_way_to(error, failure.state, safepoint);
        Err(with_edges(error.with_note(safepoint.location().clone(), "the collector may run here"), &failure.edges))
    }

    fn is_valid_after(&self, holder: Holder<'a>, safepoint: Op<'a>) -> bool {
        match holder {
            Holder::Cell(cell) if cell.is_in_frame() => self.is_pushed(cell, safepoint),
            _ if self.collector == Collector::Moving => self.is_safe_anywhere(holder),
            _ => self.survives(holder, safepoint),
        }
    }

    fn check_reload(&self, reload: ops::Reload<'a>) -> Result<(), Diagnostic> {
        let Some(original) = reload.original() else { return Ok(()) };
        let cell = self.holders.slot(reload.frame(), reload.slot());
        let object = self.holders.all_of(original)[0];
        if let Some(failure) = self.refute(object, Holder::Cell(cell), Relation::Is, *reload) {
            let error = reload.error("reads a slot that may not hold the object which it is for");
            let start = failure.op.map_or(original.location(), |op| op.location());
            return Err(with_edges(
                error.with_note(start.clone(), "it does not on the path from here"),
                &failure.edges,
            ));
        }
        // If the reload follows a call that returns twice, the slot must last until the second return too.
        let lost = find_failure(*reload, (), &self.dominators, |event, ()| match event {
            Event::Op(op)
                if !matches!(self.holders.before(Holder::Cell(cell), event), Earlier::Itself) || op == *reload =>
            {
                Outcome::HOLDS
            }
            Event::Op(op)
                if self.safepoints.get(&op.id()).is_some_and(|it| it.returns_twice)
                    && self.is_overwritten_after(cell, op) =>
            {
                Outcome::Fails
            }
            _ => Outcome::Unchanged,
        });
        match lost.and_then(|failure| failure.op) {
            Some(call) => Err(reload
                .error("reads a slot that may be overwritten before a call returns for the second time")
                .with_note(call.location().clone(), "this is the call")),
            None => Ok(()),
        }
    }

    /// Checks that the objects of `value`, which is `what`, survive each safepoint among `ops`.
    fn check_kept_during(&self, value: Value<'a>, ops: &[Op<'a>], what: &str) -> Result<(), Diagnostic> {
        for holder in self.holders.all_of(value) {
            for &safepoint in ops.iter().filter(|op| self.safepoints.contains_key(&op.id())) {
                if !self.survives(holder, safepoint) {
                    let error = safepoint.error(format_args!("may run the collector while no root holds {what}"));
                    return Err(self.with_way_to(error, holder, safepoint));
                }
            }
        }
        Ok(())
    }

    /// Adds notes on where the pointer of `holder` is made, and on a path from there to `safepoint` that leaves it without a root.
    fn with_way_to(&self, error: Diagnostic, holder: Holder<'a>, safepoint: Op<'a>) -> Diagnostic {
        let mut error = match holder {
            Holder::Value(pointer) => error.with_note(pointer.value.location().clone(), "the pointer is defined here"),
            Holder::Cell(cell) => error.with_note(cell.memory.location().clone(), "the pointer is kept in this memory"),
            Holder::Permanent => error,
        };
        // If the pointer has a slot of its own, the path that matters is one on which that slot does not hold it.
        let own = self.slots_written_with.get(&holder).and_then(|cells| cells.first());
        if let Some(&cell) = own.filter(|_| self.collector == Collector::Marking) {
            match self.refute(holder, Holder::Cell(cell), Relation::Keeps, safepoint) {
                Some(failure) => error = with_edges(error, &failure.edges),
                None if self.is_pushed(cell, safepoint) => {
                    error =
                        error.with_note(safepoint.location().clone(), "its slot is reused before this returns again");
                }
                None => error = error.with_note(cell.memory.location().clone(), "its frame is not on the list"),
            }
        }
        error
    }
}

/// Adds a note for each of `edges`, or for the first and last few.
fn with_edges(mut error: Diagnostic, edges: &[Edge<'_>]) -> Diagnostic {
    for (position, edge) in edges.iter().enumerate() {
        let location = edge.op().location().clone();
        if position < SHOWN_EDGES || position + SHOWN_EDGES >= edges.len() {
            error =
                error.with_note(location, format_args!("then this branch goes to its successor #{}", edge.position()));
        } else if position == SHOWN_EDGES {
            error =
                error.with_note(location, format_args!("then {} more branches follow", edges.len() - 2 * SHOWN_EDGES));
        }
    }
    error
}
