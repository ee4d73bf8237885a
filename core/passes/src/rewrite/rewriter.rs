//! The settings and the outcome of greedy rewriting. [`driver`](super::driver) holds the algorithm.

use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Diagnostic, Diagnostics, Ir, Op, OpId};

use super::{Patterns, driver};

/// Why a [`Rewriter`] stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RewriteError {
    /// A limit was reached while rewrites still matched. The IR is valid, if the patterns are sound.
    #[error("{0}")]
    NotConverged(Diagnostic),
    /// A pattern asked for an edit that was refused.
    #[error("{0}")]
    Refused(Diagnostic),
}

impl From<RewriteError> for Diagnostics {
    fn from(error: RewriteError) -> Self {
        let (RewriteError::NotConverged(diagnostic) | RewriteError::Refused(diagnostic)) = error;
        diagnostic.into()
    }
}

/// How much a [`Rewriter`] does to the blocks of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegionSimplification {
    /// Only what patterns do.
    Disabled,
    /// It erases unreachable blocks, dead block arguments and cycles of dead ops.
    Normal,
    /// It also merges blocks that differ only in the values that they use.
    Aggressive,
}

/// What a [`Rewriter`] did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RewriteCounts {
    pub(super) folds: usize,
    pub(super) rewrites: usize,
    pub(super) erased: usize,
}

impl RewriteCounts {
    /// How many ops were folded.
    pub fn folds(self) -> usize {
        self.folds
    }

    /// How many times a pattern was applied.
    pub fn rewrites(self) -> usize {
        self.rewrites
    }

    /// How many dead ops, repeated constants, dead block arguments and unreachable blocks were erased.
    pub fn erased(self) -> usize {
        self.erased
    }
}

/// Applies patterns to the ops nested in an op until none matches.
///
/// Each round visits the ops from the top down, and again whenever an edit touches them. An op is erased if it is
/// dead, or else folded, or else rewritten by the first pattern that matches. Rounds repeat until one changes nothing.
///
/// ```
/// use isogloss_ir::{Context, Ir};
/// use isogloss_passes::rewrite::{Patterns, Rewrite, Rewriter};
///
/// let text = r#"
///     %x = "t.in"() : () -> i32
///     %y = "t.copy"(%x) : (i32) -> i32
///     %z = "t.copy"(%y) : (i32) -> i32
///     "t.out"(%z) : (i32) -> ()"#;
/// let mut ir = Ir::parse(&Context::new().allow_unregistered(true), text)?;
/// let patterns = Patterns::new().with_for_any(|op| match op.name().as_str() {
///     "t.copy" => Rewrite::replace_by(op.operands()),
///     _ => None,
/// });
/// let module = ir.root().id();
/// let counts = Rewriter::new(&patterns).fold(false).apply(&mut ir, module)?;
/// assert_eq!((counts.rewrites(), ir.root().children().count()), (2, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rewriter<'p> {
    /// `None` stands for those that the dialects provide.
    pub(super) patterns: Option<&'p Patterns>,
    pub(super) folds: bool,
    pub(super) regions: RegionSimplification,
    pub(super) is_top_down: bool,
    enters_isolated: bool,
    pub(super) max_rounds: usize,
    pub(super) is_single_round: bool,
    pub(super) max_rewrites: Option<usize>,
}

impl<'p> Rewriter<'p> {
    /// A driver of `patterns` that also folds and simplifies regions.
    pub fn new(patterns: &'p Patterns) -> Self {
        Self { patterns: Some(patterns), ..Self::canonical() }
    }

    /// A driver of the patterns that the loaded dialects provide, as `canonicalize` uses.
    pub fn canonical() -> Self {
        Self {
            patterns: None,
            folds: true,
            regions: RegionSimplification::Normal,
            is_top_down: true,
            enters_isolated: true,
            max_rounds: 10,
            is_single_round: false,
            max_rewrites: None,
        }
    }

    /// Whether ops are folded, constant operands of commutative ops go last, and one of each constant is kept at the
    /// top of its function.
    #[must_use]
    pub fn fold(self, folds: bool) -> Self {
        Self { folds, ..self }
    }

    /// Whether each round starts at the first op, as it does by default, or at the last.
    #[must_use]
    pub fn top_down(self, is_top_down: bool) -> Self {
        Self { is_top_down, ..self }
    }

    /// What is done to the blocks of each region.
    #[must_use]
    pub fn simplify_regions(self, regions: RegionSimplification) -> Self {
        Self { regions, ..self }
    }

    /// Whether the bodies of nested isolated ops are rewritten too, as they are by default.
    #[must_use]
    pub fn enter_isolated(self, enters_isolated: bool) -> Self {
        Self { enters_isolated, ..self }
    }

    /// How many rounds may change the IR: 10 by default.
    #[must_use]
    pub fn max_rounds(self, max_rounds: usize) -> Self {
        Self { max_rounds, ..self }
    }

    /// Whether it stops after one round, with no check that nothing more matches. That takes about half the time.
    #[must_use]
    pub fn single_round(self, is_single_round: bool) -> Self {
        Self { is_single_round, ..self }
    }

    /// How many folds and rewrites one round may make: by default 100 for each op at the start, and for each
    /// operand of a [wide](Op::is_wide) one.
    #[must_use]
    pub fn max_rewrites(self, max_rewrites: usize) -> Self {
        Self { max_rewrites: Some(max_rewrites), ..self }
    }

    /// Rewrites all that is nested in `scope`. It takes over the [record of changes](Ir::record_changes) meanwhile.
    pub fn apply(self, ir: &mut Ir, scope: OpId) -> Result<RewriteCounts, RewriteError> {
        driver::run(self, ir, scope)
    }

    /// Whether the ops in the regions of `op` are rewritten.
    pub(super) fn enters(self, op: Op<'_>) -> bool {
        self.enters_isolated || !op.has_trait::<IsolatedFromAbove>()
    }
}
