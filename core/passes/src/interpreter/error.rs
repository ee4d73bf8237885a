//! Why a program stops early.

use std::fmt;

use isogloss_ir::{Diagnostic, Diagnostics, Location, Op, OpId};

use super::Function;

/// The cause of a [`Trap`] or a [`RunError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TrapKind {
    /// The program did something undefined.
    Undefined,
    /// The program stopped itself, as a failed assertion does.
    Aborted,
    /// An op, a type or an external function has no semantics here.
    Unsupported,
    /// The program passed a limit of the machine.
    Limit,
    /// The host or an op gave values that do not fit, or named a function that is not there.
    Mismatch,
}

/// What an op or an external function returns to stop the program. The machine adds the place and the call stack.
///
/// The message continues a sentence that starts with the op's name. So `divides by zero` is shown as
/// `'arith.divsi' op divides by zero`.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Trap(Box<Cause>);

#[derive(Clone, Debug)]
struct Cause {
    kind: TrapKind,
    message: String,
    notes: Vec<(Location, String)>,
    /// If the cause is that an op needed the value of poison: the op that first gave that poison.
    poison: Option<OpId>,
}

impl Trap {
    /// A trap of any kind.
    #[cold]
    pub fn new(kind: TrapKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Cause { kind, message: message.to_string(), notes: Vec::new(), poison: None }))
    }

    /// The program did something undefined.
    pub fn undefined(message: impl fmt::Display) -> Self {
        Self::new(TrapKind::Undefined, format_args!("{message}, which is undefined behaviour"))
    }

    /// The program stopped itself.
    pub fn aborted(message: impl fmt::Display) -> Self {
        Self::new(TrapKind::Aborted, message)
    }

    /// The op has no semantics for this case.
    pub fn unsupported(message: impl fmt::Display) -> Self {
        Self::new(TrapKind::Unsupported, message)
    }

    pub(super) fn poison(source: OpId, op: Option<Op<'_>>) -> Self {
        let mut trap = Self::undefined("depends on poison");
        trap.0.poison = Some(source);
        if let Some(op) = op {
            trap.0.notes.push((op.location().clone(), format!("'{}' gave the poison", op.name())));
        }
        trap
    }

    pub(super) fn poison_source(&self) -> Option<OpId> {
        self.0.poison
    }

    /// Adds a note, which comes before the call stack.
    #[must_use]
    pub fn with_note(mut self, location: Location, message: impl fmt::Display) -> Self {
        self.0.notes.push((location, message.to_string()));
        self
    }

    /// The cause.
    pub fn kind(&self) -> TrapKind {
        self.0.kind
    }

    /// Turns the trap into an error at `op`. `calls` is the backtrace, with the innermost call first.
    pub(super) fn at(self, op: Op<'_>, calls: &[CallSite<'_>]) -> RunError {
        /// How many calls are shown at each end of a long stack.
        const SHOWN: usize = 8;

        let Cause { kind, message, notes, .. } = *self.0;
        let mut error = op.error(message);
        for (location, note) in notes {
            error = error.with_note(location, note);
        }
        // Of a long backtrace, only both ends are shown.
        let hidden = if calls.len() > 2 * SHOWN + 1 { SHOWN..calls.len() - SHOWN } else { 0..0 };
        for (depth, CallSite { call, callee }) in calls.iter().enumerate() {
            if !hidden.contains(&depth) {
                error = error.with_note(call.location().clone(), format_args!("in this call of {callee}"));
            } else if depth == hidden.start {
                error = error.with_note(call.location().clone(), format_args!("in {} more calls", hidden.len()));
            }
        }
        RunError { op: Some(op.id()), ..RunError::new(kind, error) }
    }
}

/// One entry of a backtrace.
pub(super) struct CallSite<'a> {
    pub(super) call: Op<'a>,
    pub(super) callee: Function,
}

/// Lets an external function pass on the failure of a call that it made itself.
impl From<RunError> for Trap {
    fn from(error: RunError) -> Self {
        let trap = Self::new(error.kind, "calls a host function that fails");
        trap.with_note(error.diagnostic.location().clone(), error.diagnostic.message())
    }
}

/// Why a run failed: a located error, with the call stack in its notes.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{diagnostic}")]
pub struct RunError {
    kind: TrapKind,
    diagnostic: Diagnostic,
    op: Option<OpId>,
}

impl RunError {
    pub(super) fn new(kind: TrapKind, diagnostic: Diagnostic) -> Self {
        Self { kind, diagnostic, op: None }
    }

    /// The cause.
    pub fn kind(&self) -> TrapKind {
        self.kind
    }

    /// The op that failed, unless the run could not start. With it a host can word the error in its own terms.
    pub fn op(&self) -> Option<OpId> {
        self.op
    }

    /// The message, its place and its notes.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }
}

// `unwrap` and `main` show errors through `Debug`.
impl fmt::Debug for RunError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<RunError> for Diagnostics {
    fn from(error: RunError) -> Self {
        error.diagnostic.into()
    }
}
