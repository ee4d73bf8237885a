//! A pipeline: a list of passes.
//!
//! Nested pipelines are flattened as they are added. Each pass remembers the names of the ops that it was nested in.

use std::fmt;
use std::sync::Arc;

use isogloss_ir::{Diagnostic, Op, Verdict, separated};

use crate::{Pass, Run, Statistic, Target};

/// The anchor that stands for every isolated op.
pub(super) const ANY: &str = "any";

/// Why a pipeline cannot be put together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PipelineError {
    /// Two passes have one name.
    #[error("two passes are called '{0}'")]
    DuplicatePass(&'static str),
    /// No pass has this name.
    #[error("there is no pass called {0:?}")]
    UnknownPass(String),
    /// The pass has no such option.
    #[error("the pass '{pass}' has no option {option:?}; it has {}", listed(.known))]
    #[non_exhaustive]
    UnknownOption {
        /// The pass.
        pass: &'static str,
        /// The option as it was written.
        option: String,
        /// The options that it has.
        known: Vec<String>,
    },
    /// The value is not of the option's type.
    #[error("the option '{option}' of the pass '{pass}' must be {expected}, not {value:?}")]
    #[non_exhaustive]
    InvalidValue {
        /// The pass.
        pass: &'static str,
        /// The option.
        option: String,
        /// The value as it was written.
        value: String,
        /// What may be written.
        expected: String,
    },
    /// A nested pipeline names an op that is not known to be isolated from above.
    #[error("passes cannot be nested in {0:?}, which is not a registered op that is isolated from above")]
    InvalidAnchor(String),
    /// The pass is nested in an op in which it has nothing to run on.
    #[error("the pass '{pass}' cannot run on '{anchor}'")]
    #[non_exhaustive]
    WrongAnchor {
        /// The pass.
        pass: &'static str,
        /// The op.
        anchor: &'static str,
    },
    /// The text is not of the right form.
    #[error("the pipeline cannot be read: {0}")]
    #[non_exhaustive]
    Syntax(String),
}

fn listed(names: &[String]) -> String {
    if names.is_empty() { "none".into() } else { separated(names, ", ").to_string() }
}

/// One pass of a pipeline, with its type erased.
#[derive(Clone)]
pub(super) struct Step {
    /// The anchors of the nested pipelines around the pass, outermost first.
    pub(super) path: Vec<String>,
    pub(super) name: &'static str,
    pub(super) target: Target,
    pub(super) reads_environment: bool,
    pub(super) replaces_values: bool,
    pub(super) statistics: Vec<Statistic>,
    pub(super) run: Arc<dyn Fn(&mut Run<'_>) -> Verdict + Send + Sync>,
    pub(super) without_target: Arc<WithoutTarget>,
}

impl Step {
    /// Whether it runs on the root and on each isolated op in it.
    pub(super) fn is_for_each_body(&self) -> bool {
        self.path.is_empty() && self.target == Target::Bodies
    }
}

type WithoutTarget = dyn Fn(Op<'_>) -> Option<Diagnostic> + Send + Sync;

/// Passes to run in order on one kind of op, its anchor.
///
/// Each pass has run on all its ops before the next starts, and the IR is verified in between if it changed.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_passes::{Canonicalize, Cse, Pipeline};
///
/// let text = "module { %unused = builtin.unrealized_conversion_cast to i32 }";
/// let mut ir = Ir::parse(&Context::new(), &format!("{text} {text}"))?;
/// let inner = Pipeline::on("builtin.module").with(Cse::default()).with(Canonicalize::default().max_iterations(2));
/// let report = Pipeline::new().nest(inner).run(&mut ir)?;
/// assert_eq!(report.count(Cse::ERASED), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Pipeline {
    pub(super) anchor: String,
    pub(super) steps: Vec<Step>,
    pub(super) verifies: bool,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self::new()
    }
}

impl Pipeline {
    /// An empty pipeline for any op.
    pub fn new() -> Self {
        Self::on(ANY)
    }

    /// An empty pipeline for the ops called `anchor`.
    pub fn on(anchor: impl Into<String>) -> Self {
        Self { anchor: anchor.into(), steps: Vec::new(), verifies: true }
    }

    /// Appends `pass`, which finds the ops of its [`Target`].
    #[must_use]
    pub fn with<P: Pass>(mut self, pass: P) -> Self {
        let pass = Arc::new(pass);
        let same_pass = Arc::clone(&pass);
        self.steps.push(Step {
            path: Vec::new(),
            name: P::NAME,
            target: P::TARGET,
            reads_environment: P::READS_ENVIRONMENT,
            replaces_values: P::REPLACES_VALUES,
            statistics: P::statistics(),
            run: Arc::new(move |run| pass.run(run)),
            without_target: Arc::new(move |root| same_pass.without_target(root)),
        });
        self
    }

    /// Appends the passes of `inner`. They run on each isolated op that matches the anchor of `inner`, and is a direct
    /// child of this pipeline's anchor.
    #[must_use]
    pub fn nest(mut self, inner: Pipeline) -> Self {
        for mut step in inner.steps {
            step.path.insert(0, inner.anchor.clone());
            self.steps.push(step);
        }
        self
    }

    /// Whether the IR is verified after each pass that changes it, as it is by default.
    #[must_use]
    pub fn verify_each(self, verifies: bool) -> Self {
        Self { verifies, ..self }
    }

    /// The names of its passes, in order.
    pub fn pass_names(&self) -> impl ExactSizeIterator<Item = &'static str> {
        self.steps.iter().map(|step| step.name)
    }

    /// Whether each of its passes works on one isolated body at a time, and so needs no module around a function.
    pub(crate) fn is_for_each_body(&self) -> bool {
        self.steps.iter().all(Step::is_for_each_body)
    }
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let nested = |step: &Step| step.path.iter().rfold(step.name.to_owned(), |inner, op| format!("{op}({inner})"));
        write!(f, "{}({})", self.anchor, separated(self.steps.iter().map(nested), ","))
    }
}
