//! Errors, warnings and their notes, as values.

use std::error::Error;
use std::fmt;
use std::sync::Arc;

use crate::support::message::abridged;
use crate::values::Location;

/// How serious a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The input is invalid.
    Error,
    /// The input is valid but suspect.
    Warning,
    /// Information that stands alone.
    Remark,
    /// Detail that belongs to another diagnostic.
    Note,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note => "note",
        })
    }
}

/// A located message with notes.
///
/// `Display` gives `file:line:col: error: message`; [`Renderer`](crate::Renderer) adds the source line.
///
/// ```
/// use isogloss_ir::{Diagnostic, Diagnostics, Location};
///
/// let error = Diagnostic::error(Location::file("main.src", 4, 9), "'x' is used after it was moved")
///     .with_note(Location::file("main.src", 3, 5), "it is moved here");
/// assert!(error.to_string().starts_with("main.src:4:9: error: 'x' is used after it was moved"));
///
/// let mut found = Diagnostics::new();
/// found.push(error);
/// assert!(found.into_verdict().is_err());
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use = "a diagnostic is seen only if it is returned or reported"]
pub struct Diagnostic(Box<Contents>);

// Boxed so that a `Result` on the parser's hot path is one word.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Contents {
    severity: Severity,
    location: Location,
    message: String,
    notes: Vec<Diagnostic>,
    origin: Option<Diagnostic>,
    cause: Option<Cause>,
}

/// The error that a diagnostic was made from.
#[derive(Clone, Debug)]
struct Cause(Arc<dyn Error + Send + Sync>);

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.0.to_string() == other.0.to_string()
    }
}

impl Eq for Cause {}

impl Diagnostic {
    /// A diagnostic with no notes.
    #[cold]
    pub fn new(severity: Severity, location: Location, message: impl fmt::Display) -> Self {
        let message = abridged(message);
        Self(Box::new(Contents { severity, location, message, notes: Vec::new(), origin: None, cause: None }))
    }

    /// An error that has no location yet. It keeps `cause` as its [`Error::source`], for a caller that can find one.
    pub(crate) fn caused_by(cause: impl Error + Send + Sync + 'static) -> Self {
        let mut error = Self::error(Location::UNKNOWN, &cause);
        error.0.cause = Some(Cause(Arc::new(cause)));
        error
    }

    /// An error.
    pub fn error(location: Location, message: impl fmt::Display) -> Self {
        Self::new(Severity::Error, location, message)
    }

    /// A warning.
    pub fn warning(location: Location, message: impl fmt::Display) -> Self {
        Self::new(Severity::Warning, location, message)
    }

    /// Adds a note.
    pub fn with_note(mut self, location: Location, message: impl fmt::Display) -> Self {
        self.0.notes.push(Self::new(Severity::Note, location, message));
        self
    }

    /// Says what was being done when it arose, such as running a pass. That is shown as a last note, but is none of the
    /// [`notes`](Self::notes), so a test need not expect it.
    pub fn with_origin(mut self, location: Location, message: impl fmt::Display) -> Self {
        self.0.origin = Some(Self::new(Severity::Note, location, message));
        self
    }

    /// The note that [`with_origin`](Self::with_origin) added.
    pub fn origin(&self) -> Option<&Diagnostic> {
        self.0.origin.as_ref()
    }

    /// Changes the severity.
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Where it points.
    pub fn location(&self) -> &Location {
        &self.0.location
    }

    /// What it says.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Its notes, in order.
    pub fn notes(&self) -> impl ExactSizeIterator<Item = &Diagnostic> {
        self.0.notes.iter()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(crate::diagnostics::Renderer::new().render(self).trim_end())
    }
}

impl Error for Diagnostic {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        Some(&*self.0.cause.as_ref()?.0)
    }
}

/// An ordered list of diagnostics.
///
/// ```
/// use isogloss_ir::{Diagnostic, Diagnostics, Location};
///
/// let mut found = Diagnostics::new();
/// found.push(Diagnostic::warning(Location::file("main.src", 1, 5), "`x` is never used"));
/// assert!(!found.has_errors());
/// found.push(Diagnostic::error(Location::file("main.src", 2, 1), "`y` is not defined"));
/// assert!(found.into_verdict().unwrap_err().to_string().ends_with("main.src:2:1: error: `y` is not defined"));
/// ```
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Diagnostics(Vec<Diagnostic>);

/// What a verifier returns: nothing, or all that it found wrong.
pub type Verdict = Result<(), Diagnostics>;

impl Diagnostics {
    /// An empty list.
    pub fn new() -> Self {
        Self::default()
    }

    /// Appends one.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    /// Appends what a check found, if anything.
    pub fn record(&mut self, verdict: Verdict) {
        if let Err(found) = verdict {
            self.extend(found);
        }
    }

    /// The diagnostics, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &Diagnostic> {
        self.0.iter()
    }

    /// How many there are, not counting notes.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any is an error.
    pub fn has_errors(&self) -> bool {
        self.iter().any(|diagnostic| diagnostic.severity() == Severity::Error)
    }

    /// Sorts them by line and column. Those without a position come first.
    pub fn sort_by_position(&mut self) {
        self.0.sort_by_key(|found| found.location().position().map(|at| (at.line(), at.column())));
    }

    /// `Ok` if the list is empty.
    pub fn into_verdict(self) -> Verdict {
        if self.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, more: I) {
        self.0.extend(more);
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(all: I) -> Self {
        Self(all.into_iter().collect())
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        crate::support::separated(self.iter(), "\n").fmt(f)
    }
}

// `unwrap` and `main` show errors through `Debug`, so it is the readable form too.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for Diagnostics {}

/// Returns an error about an op from a verifier, unless a condition holds.
///
/// ```
/// use isogloss_ir::{Op, Verdict, ensure};
///
/// fn verify_sink(op: Op<'_>) -> Verdict {
///     ensure!(op, op.results().is_empty(), "gives no results, but has {}", op.results().len());
///     Ok(())
/// }
/// ```
#[macro_export]
macro_rules! ensure {
    ($op:expr, $condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            $crate::bail!($op, $($message)+);
        }
    }};
}

/// Returns an error about an op from a verifier. See [`ensure!`].
#[macro_export]
macro_rules! bail {
    ($op:expr, $($message:tt)+) => {
        return ::core::result::Result::Err($op.error(::core::format_args!($($message)+)).into())
    };
}
