//! The invariants that let the collector find every live object.
//!
//! Julia's compiler places its roots late, by looking at which tracked pointers are live at each call. That works only
//! if each other pointer into an object can be traced back, through SSA values, to the tracked pointer that it came
//! from. So a tracked pointer may *decay* to a derived or callee-rooted one, but a decayed pointer may not be cast
//! again, stored, loaded or returned, and no pointer that the collector knows may become an integer.
//!
//! Each rule looks at the types of one op, so no dataflow is needed. Each is checked on its own, and an op that breaks
//! two gets two errors.

use isogloss_ir::builtin::UnrealizedConversionCast;
use isogloss_ir::traits::ConstantLike;
use isogloss_ir::{Diagnostic, Diagnostics, LocationKind, Op, Text, Value, Verdict};

use crate::attributes::STRONG;
use crate::types::Space::{self, CalleeRooted, Derived, Loaded, Tracked, Untracked};

const NO_WAY_OUT: &str = "which no cast may leave";
const NOT_IN_MEMORY: &str = "which the collector cannot follow in memory";

/// A broken rule, if there is one.
pub(crate) type Finding = Option<Diagnostic>;

/// Fails with all the errors among `findings`.
pub(crate) fn all(findings: impl IntoIterator<Item = Finding>) -> Verdict {
    findings.into_iter().flatten().collect::<Diagnostics>().into_verdict()
}

/// How many casts in a row are looked through. In a block that cannot be reached they may form a cycle.
const CAST_LIMIT: usize = 7;

/// The wording of an error: "breaks the rule `{rule}`: {role} is a derived pointer, {reason}; {remedy}".
struct Violation<'t> {
    rule: &'t str,
    /// What the value is to the op, such as "the stored value".
    role: &'t str,
    reason: &'t str,
    remedy: &'t str,
}

/// What `value` is, in words that can follow "is".
fn describe(value: Value<'_>) -> String {
    match Space::of(value.ty()) {
        Some(Untracked) => "an untracked pointer".to_owned(),
        Some(CalleeRooted) => "a callee-rooted pointer".to_owned(),
        Some(space) => format!("a {space} pointer"),
        None => format!("a '{}'", value.ty()),
    }
}

impl Violation<'_> {
    /// The error for an `op` that breaks the rule with `value`.
    #[cold]
    fn report(&self, op: Op<'_>, value: Value<'_>) -> Diagnostic {
        let Self { rule, role, reason, remedy } = *self;
        let origin = before_conversion(value);
        // One constant op stands for all its uses, so where it is says little.
        let is_constant = origin.defining_op().is_some_and(Op::has_trait::<ConstantLike>);
        let subject = match origin.location().kind() {
            _ if is_constant => format!("{role}, a constant,"),
            LocationKind::Named { name, .. } => format!("{role} `{}`", printable(name)),
            _ => role.to_owned(),
        };
        let kind = describe(value);
        let error = op.error(format_args!("breaks the rule `{rule}`: {subject} is {kind}, {reason}; {remedy}"));
        if is_constant || origin.location() == op.location() {
            return error;
        }
        error.with_note(origin.location().clone(), format_args!("{subject} is defined here"))
    }
}

/// `value` without the casts that a conversion has put on it. The user wrote none of those.
fn before_conversion(mut value: Value<'_>) -> Value<'_> {
    for _ in 0..CAST_LIMIT {
        match value.defined_by::<UnrealizedConversionCast>().and_then(|cast| cast.inputs().next()) {
            Some(source) => value = source,
            None => break,
        }
    }
    value
}

fn printable(name: &Text) -> String {
    String::from_utf8_lossy(name.as_bytes()).replace(char::is_control, "?")
}

/// No cast leads from the loaded space, and only an untracked pointer is cast to it.
pub(crate) fn cast_of_loaded(op: Op<'_>, source: Value<'_>, result: Value<'_>) -> Finding {
    let rule = "cast-loaded";
    match (Space::of(source.ty()), Space::of(result.ty())) {
        (Some(Untracked), _) => None,
        (Some(Loaded), _) => {
            let remedy = "use it as it is, or start again from its owner";
            Some(Violation { rule, role: "the operand", reason: NO_WAY_OUT, remedy }.report(op, source))
        }
        (_, Some(Loaded)) => {
            let reason = "which only an untracked one may be cast to";
            let remedy = "load it from the object that owns the memory";
            Some(Violation { rule, role: "the result", reason, remedy }.report(op, result))
        }
        _ => None,
    }
}

/// A tracked pointer is cast only to decay, and a decayed one is not cast at all.
pub(crate) fn cast_of_object(op: Op<'_>, source: Value<'_>, result: Value<'_>) -> Finding {
    let role = "the operand";
    let violation = match Space::of(source.ty())? {
        Tracked if !is_decayed(result) => Violation {
            rule: "cast-tracked",
            role,
            reason: "which the collector would lose sight of",
            remedy: "cast it to derived or callee-rooted",
        },
        Derived | CalleeRooted => Violation {
            rule: "cast-decayed",
            role,
            reason: NO_WAY_OUT,
            remedy: "cast the tracked pointer that it came from",
        },
        _ => return None,
    };
    Some(violation.report(op, source))
}

fn is_decayed(value: Value<'_>) -> bool {
    matches!(Space::of(value.ty()), Some(Derived | CalleeRooted))
}

/// A decayed pointer is not stored.
pub(crate) fn stored_value(op: Op<'_>, value: Value<'_>) -> Finding {
    let violation = Violation {
        rule: "stored-value",
        role: "the stored value",
        reason: NOT_IN_MEMORY,
        remedy: "store the tracked pointer that it came from",
    };
    is_decayed(value).then(|| violation.report(op, value))
}

/// A decayed pointer is not loaded.
pub(crate) fn loaded_value(op: Op<'_>, value: Value<'_>) -> Finding {
    let violation = Violation {
        rule: "loaded-value",
        role: "the result",
        reason: NOT_IN_MEMORY,
        remedy: "load a tracked pointer and cast that",
    };
    is_decayed(value).then(|| violation.report(op, value))
}

/// Memory is not accessed through a callee-rooted pointer, which keeps nothing alive in this function.
pub(crate) fn address(op: Op<'_>, address: Value<'_>) -> Finding {
    let violation = Violation {
        rule: "address",
        role: "the address",
        reason: "which may only be passed to a call",
        remedy: "go through a derived pointer to the same object",
    };
    (Space::of(address.ty()) == Some(CalleeRooted)).then(|| violation.report(op, address))
}

/// Of the pointers that the collector knows, only a tracked one is returned.
pub(crate) fn returned(op: Op<'_>, value: Value<'_>) -> Finding {
    let violation = Violation {
        rule: "return",
        role: "the returned value",
        reason: "whose object nothing keeps alive in the caller",
        remedy: "return the tracked pointer to that object",
    };
    let is_unrooted = Space::of(value.ty()).is_some_and(|space| space.is_special() && space != Tracked);
    is_unrooted.then(|| violation.report(op, value))
}

/// In strong mode, no offset is added to a tracked pointer.
pub(crate) fn arithmetic(op: Op<'_>, base: Value<'_>) -> Finding {
    let violation = Violation {
        rule: "arithmetic",
        role: "the base",
        reason: "which in strong mode must point to the start of its object",
        remedy: "cast it to derived first",
    };
    let is_strong = || op.ancestors().any(|outer| outer.attribute(STRONG).is_some());
    (Space::of(base.ty()) == Some(Tracked) && is_strong()).then(|| violation.report(op, base))
}

/// A boxed argument of a call is a tracked pointer.
pub(crate) fn boxed_argument(op: Op<'_>, position: usize, argument: Value<'_>) -> Finding {
    if Space::of(argument.ty()) == Some(Tracked) {
        return None;
    }
    let violation = Violation {
        rule: "boxed-call",
        role: &format!("argument #{position}"),
        reason: "but this call takes only objects there",
        remedy: "box it, and pass the tracked pointer",
    };
    Some(violation.report(op, argument))
}

/// A pointer that the collector knows is not cast to or from an integer.
pub(crate) fn integer_cast(op: Op<'_>, role: &str, pointer: Value<'_>, remedy: &str) -> Finding {
    let violation =
        Violation { rule: "integer-cast", role, reason: "but the collector cannot follow an integer", remedy };
    Space::of(pointer.ty()).is_some_and(Space::is_special).then(|| violation.report(op, pointer))
}
