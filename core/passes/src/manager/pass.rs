//! What a pass is.

use isogloss_ir::interfaces::Callable;
use isogloss_ir::traits::{IsolatedFromAbove, SymbolTable};
use isogloss_ir::{Diagnostic, Op, OpName, Verdict};

use crate::{Options, Run};

/// A transformation or check of IR. The value holds its options. [`pass!`](crate::pass) implements it.
///
/// ```
/// use isogloss_ir::{Context, Ir, Verdict, ensure};
/// use isogloss_passes::{Pass, Pipeline, Run};
///
/// #[derive(Default)]
/// struct RequireName;
///
/// impl Pass for RequireName {
///     const NAME: &'static str = "require-name";
///     const DOC: &'static str = "Refuses a module that has no name.";
///
///     fn run(&self, run: &mut Run<'_>) -> Verdict {
///         ensure!(run.root(), run.root().attribute("sym_name").is_some(), "has no name");
///         Ok(())
///     }
/// }
///
/// let pipeline = Pipeline::new().with(RequireName);
/// assert!(pipeline.run(&mut Ir::parse(&Context::new(), "module @m {}")?).is_ok());
/// assert!(pipeline.run(&mut Ir::new(&Context::new())).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Pass: Default + Send + Sync + 'static {
    /// Its name in a pipeline, which is also its flag.
    const NAME: &'static str;
    /// What it does. The first paragraph is its summary.
    const DOC: &'static str;
    /// The ops that it runs on.
    const TARGET: Target = Target::Anchor;
    /// Whether it asks for [`Run::environment`], which must be gathered before its ops are split off.
    const READS_ENVIRONMENT: bool = false;
    /// Whether it replaces or moves values without regard to the ops that use them, so that each dialect's
    /// [`Repair`](crate::Repair) is to run after it.
    const REPLACES_VALUES: bool = false;

    /// Lists its options.
    fn options(_options: &mut Options<Self>) {}

    /// What it counts.
    fn statistics() -> Vec<Statistic> {
        Vec::new()
    }

    /// Runs on `run.root()`. An error stops the pipeline; [`Run::report`] takes warnings.
    ///
    /// `?` works on edits. The error then names the pass, and points to the op that still uses what was to be erased,
    /// or else to the root.
    fn run(&self, run: &mut Run<'_>) -> Verdict;

    /// What to report if the pipeline's `root` holds no op to run on. A check uses it so as not to pass in silence.
    fn without_target(&self, _root: Op<'_>) -> Option<Diagnostic> {
        None
    }
}

/// The ops that a pass runs on, starting from the op that its pipeline is anchored on.
///
/// Each of them is the root of an [`Ir`](isogloss_ir::Ir) of its own, and several are handled in parallel. So a pass
/// cannot look outside the op that it runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// The anchor itself, whatever it is.
    Anchor,
    /// The outermost symbol tables, such as a module.
    SymbolTables,
    /// The outermost isolated ops that are [`Callable`], declarations included.
    Functions,
    /// The outermost isolated ops of this name.
    Op(&'static str),
    /// The anchor and every isolated op in it, inner ones first. Each run leaves nested isolated ops to their own run.
    Bodies,
}

impl Target {
    pub(super) fn accepts(self, name: OpName) -> bool {
        match self {
            Self::Anchor => true,
            Self::SymbolTables => name.has_trait::<SymbolTable>(),
            Self::Functions => name.interface::<dyn Callable>().is_some(),
            Self::Op(wanted) => name == wanted,
            Self::Bodies => name.has_trait::<IsolatedFromAbove>(),
        }
    }
}

/// Something that a pass [counts](Run::count).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Statistic {
    name: &'static str,
    doc: &'static str,
}

impl Statistic {
    /// A statistic called `name`, which counts what `doc` says.
    pub const fn new(name: &'static str, doc: &'static str) -> Self {
        Self { name, doc }
    }

    /// The name.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What it counts, in one line.
    pub fn summary(self) -> String {
        summary(self.doc)
    }
}

/// The first paragraph of a doc comment, as one line.
pub(super) fn summary(doc: &str) -> String {
    doc.lines().map(str::trim).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
