//! The invariants. Each is checked on its own, so that an op which breaks two gets two errors.

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Diagnostic, Diagnostics, LocationKind, Op, Text, Value, Verdict};

use crate::attributes::STRONG;
use crate::types::Space::{self, CalleeRooted, Derived, Loaded, Tracked, Untracked};

/// A broken rule, if there is one.
pub(crate) type Finding = Option<Diagnostic>;

pub(crate) fn all(findings: impl IntoIterator<Item = Finding>) -> Verdict {
    findings.into_iter().flatten().collect::<Diagnostics>().into_verdict()
}

/// What `value` is, in words that can follow "is".
fn kind(value: Value<'_>) -> String {
    match Space::of(value.ty()) {
        Some(Untracked) => "an untracked pointer".to_owned(),
        Some(CalleeRooted) => "a callee-rooted pointer".to_owned(),
        Some(space) => format!("a {space} pointer"),
        None => format!("a '{}'", value.ty()),
    }
}

/// The error for an `op` that breaks `rule` with `value`, which is its `role`.
#[cold]
fn broken(op: Op<'_>, rule: &str, role: &str, value: Value<'_>, why: &str, remedy: &str) -> Diagnostic {
    // The casts of a conversion are not what the user wrote.
    let sources =
        std::iter::successors(Some(value), |value| value.defined_by::<UnrealizedConversionCast>()?.inputs().next());
    let origin = sources.take(8).last().unwrap_or(value);
    // One constant op stands for all its uses, so where it is says little.
    let is_constant = origin.defining_op().is_some_and(Op::has_trait::<ConstantLike>);
    let subject = match origin.location().kind() {
        _ if is_constant => format!("{role}, a constant,"),
        LocationKind::Named { name, .. } => format!("{role} `{}`", printable(name)),
        _ => role.to_owned(),
    };
    let error = op.error(format_args!("breaks the rule `{rule}`: {subject} is {}, {why}; {remedy}", kind(value)));
    if is_constant || origin.location() == op.location() {
        return error;
    }
    error.with_note(origin.location().clone(), format_args!("{subject} is defined here"))
}

fn printable(name: &Text) -> String {
    String::from_utf8_lossy(name.as_bytes()).replace(char::is_control, "?")
}

pub(crate) fn cast(op: Op<'_>, source: Value<'_>, result: Value<'_>) -> [Finding; 2] {
    let (from, to, role) = (Space::of(source.ty()), Space::of(result.ty()), "the operand");
    let loaded = match (from, to) {
        (Some(Untracked), _) => None,
        (Some(Loaded), _) => {
            Some((role, source, "which no cast may leave", "use it as it is, or start again from its owner"))
        }
        (_, Some(Loaded)) => Some((
            "the result",
            result,
            "which only an untracked one may be cast to",
            "load it from the object that owns the memory",
        )),
        _ => None,
    };
    let decay = match (from, to) {
        (Some(Tracked), Some(Derived | CalleeRooted)) => None,
        (Some(Tracked), _) => {
            Some(("cast-tracked", "which the collector would lose sight of", "cast it to derived or callee-rooted"))
        }
        (Some(Derived | CalleeRooted), _) => {
            Some(("cast-decayed", "which no cast may leave", "cast the tracked pointer that it came from"))
        }
        _ => None,
    };
    [
        loaded.map(|(role, value, why, remedy)| broken(op, "cast-loaded", role, value, why, remedy)),
        decay.map(|(rule, why, remedy)| broken(op, rule, role, source, why, remedy)),
    ]
}

fn is_decayed(value: Value<'_>) -> bool {
    matches!(Space::of(value.ty()), Some(Derived | CalleeRooted))
}

const NOT_IN_MEMORY: &str = "which the collector cannot follow in memory";

pub(crate) fn stored_value(op: Op<'_>, value: Value<'_>) -> Finding {
    let remedy = "store the tracked pointer that it came from";
    is_decayed(value).then(|| broken(op, "stored-value", "the stored value", value, NOT_IN_MEMORY, remedy))
}

pub(crate) fn loaded_value(op: Op<'_>, value: Value<'_>) -> Finding {
    let remedy = "load a tracked pointer and cast that";
    is_decayed(value).then(|| broken(op, "loaded-value", "the result", value, NOT_IN_MEMORY, remedy))
}

pub(crate) fn address(op: Op<'_>, address: Value<'_>) -> Finding {
    let (why, remedy) = ("which may only be passed to a call", "go through a derived pointer to the same object");
    (Space::of(address.ty()) == Some(CalleeRooted)).then(|| broken(op, "address", "the address", address, why, remedy))
}

pub(crate) fn returned(op: Op<'_>, value: Value<'_>) -> Finding {
    let (why, remedy) = ("whose object nothing keeps alive in the caller", "return the tracked pointer to that object");
    let is_unrooted = Space::of(value.ty()).is_some_and(|space| space.is_special() && space != Tracked);
    is_unrooted.then(|| broken(op, "return", "the returned value", value, why, remedy))
}

pub(crate) fn arithmetic(op: Op<'_>, base: Value<'_>) -> Finding {
    let (why, remedy) = ("which in strong mode must point to the start of its object", "cast it to derived first");
    let is_strong = || op.ancestors().any(|outer| outer.attribute(STRONG).is_some());
    (Space::of(base.ty()) == Some(Tracked) && is_strong())
        .then(|| broken(op, "arithmetic", "the base", base, why, remedy))
}

pub(crate) fn boxed_argument(op: Op<'_>, position: usize, argument: Value<'_>) -> Finding {
    let (why, remedy) = ("but this call takes only objects there", "box it, and pass the tracked pointer");
    let is_boxed = Space::of(argument.ty()) == Some(Tracked);
    (!is_boxed).then(|| broken(op, "boxed-call", &format!("argument #{position}"), argument, why, remedy))
}

pub(crate) fn integer_cast(op: Op<'_>, role: &str, pointer: Value<'_>, remedy: &str) -> Finding {
    let why = "but the collector cannot follow an integer";
    Space::of(pointer.ty())
        .is_some_and(Space::is_special)
        .then(|| broken(op, "integer-cast", role, pointer, why, remedy))
}
