//! Refusing the pointers that cannot be computed again after their objects have moved.
//!
//! Those are a derived parameter, whose base only the caller knows; a loaded pointer, whose memory may or may not move with its
//! owner; and the untracked address of an object. Each is followed forward through all that is computed from it, and must
//! have no use after a safepoint.

use isogloss_ir::interfaces::BranchOp;
use isogloss_ir::{Diagnostic, Op, Region, Value};
use rustc_hash::FxHashSet;

use super::bases::{Base, Bases};
use crate::roots::Role;
use crate::roots::epochs::Epochs;
use crate::roots::flow::receivers_in;
use crate::roots::survey::Survey;
use crate::types::Space;

/// A pointer that cannot be relocated, or one that is computed from such a pointer.
#[derive(Clone, Copy)]
struct Unmovable<'a> {
    value: Value<'a>,
    origin: Value<'a>,
    /// What the origin is, and what to do about it.
    what: &'static str,
    remedy: &'static str,
}

pub(super) fn check(body: Region<'_>, survey: &Survey, epochs: &Epochs, bases: &Bases) -> Result<(), Diagnostic> {
    let mut pending = Vec::new();
    for parameter in body.entry().into_iter().flat_map(|entry| entry.arguments()) {
        if survey.flow.shapes.leaves(parameter.ty()).iter().any(|leaf| !leaf.space.names_object()) {
            let (what, remedy) = ("a parameter that points into an object", "pass the tracked pointer and an offset");
            pending.push(Unmovable { value: parameter, origin: parameter, what, remedy });
        }
    }
    for op in epochs.cfg.nodes().flat_map(|node| body.ir().block(epochs.cfg.block(node)).ops()) {
        check_safepoint(op, survey, bases)?;
        pending.extend(unmovable_result(op, survey, bases));
    }
    pending.reverse();
    let receivers = receivers_in(body);
    let mut seen = FxHashSet::default();
    while let Some(found) = pending.pop() {
        let Some(epoch) = epochs.of_definition(found.value).filter(|_| seen.insert(found.value.id())) else { continue };
        for user in found.value.users() {
            let (role, Some(point)) = (survey.flow.role(user), epochs.point_around(user)) else { continue };
            let problem = if point.epoch != epoch && role != Role::Ignored {
                "after a safepoint"
            } else if survey
                .safepoints
                .get(&user.id())
                .is_some_and(|call| !call.has_known_callee || !is_collected(found, survey))
            {
                "while the collector may run"
            } else {
                if role.is_carrier() || role.is_choice() {
                    let results = user.results().filter(|result| result.ty().bit_width().is_none());
                    pending.extend(results.map(|value| Unmovable { value, ..found }));
                }
                continue;
            };
            let Unmovable { what, remedy, .. } = found;
            let error = user.error(format_args!("uses {what} {problem}, and that cannot be relocated; {remedy}"));
            return Err(error.with_note(found.origin.location().clone(), "the pointer comes from here"));
        }
        let arguments = receivers.get(&found.value.id()).into_iter().flatten();
        pending.extend(arguments.map(|&value| Unmovable { value, ..found }));
    }
    Ok(())
}

/// Whether a callee can see from its type that `found` points into an object, and so is checked in its turn.
fn is_collected(found: Unmovable<'_>, survey: &Survey) -> bool {
    survey.flow.shapes.count(found.value.ty()) > 0
}

fn may_move(value: Value<'_>, bases: &Bases) -> bool {
    bases.of(value.id()).iter().any(|&base| base != Base::PERMANENT && bases.is_local(base))
}

fn unmovable_result<'a>(op: Op<'a>, survey: &Survey, bases: &Bases) -> Option<Unmovable<'a>> {
    let value = op.results().next().filter(|_| op.operands().any(|operand| may_move(operand, bases)))?;
    let is_loaded = |value: Value<'_>| survey.flow.shapes.leaves(value.ty()).iter().any(|it| it.space == Space::Loaded);
    let is_exposed = match survey.flow.role(op) {
        Role::Same => op.results().all(|result| bases.of(result.id()).is_empty()),
        role => role == Role::Expose,
    };
    let (what, remedy) = if is_exposed {
        ("the untracked address of an object", "take the address again after the safepoint")
    } else if is_loaded(value) && !op.operands().any(is_loaded) {
        ("a loaded pointer", "load it again after the safepoint")
    } else {
        return None;
    };
    Some(Unmovable { value, origin: value, what, remedy })
}

/// Checks what `op`, if it is a safepoint, does with pointers where no reload can be put.
fn check_safepoint(op: Op<'_>, survey: &Survey, bases: &Bases) -> Result<(), Diagnostic> {
    let Some(safepoint) = survey.safepoints.get(&op.id()) else { return Ok(()) };
    let mut passed_on =
        op.cast::<BranchOp>().into_iter().flat_map(|branch| branch.edges().flat_map(|(_, values)| values));
    if passed_on.any(|value| may_move(value, bases)) {
        return Err(op.error(
            "passes a collected pointer to a successor after the collector may have run, and that cannot be relocated; \
             pass it from a block in between",
        ));
    }
    let is_derived = |value: Value<'_>| survey.flow.shapes.leaves(value.ty()).iter().any(|it| !it.space.names_object());
    let mut arguments = op.cast::<isogloss_ir::interfaces::CallOp>().into_iter().flat_map(|call| call.call_arguments());
    if !safepoint.has_known_callee && arguments.any(|value| is_derived(value) && may_move(value, bases)) {
        return Err(op.error(
            "passes a pointer into an object to code that may collect, and that cannot be relocated there; pass the \
             tracked pointer, or mark the callee with `gc.leaf`",
        ));
    }
    Ok(())
}
