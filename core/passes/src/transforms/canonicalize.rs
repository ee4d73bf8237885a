//! `--canonicalize`

use isogloss_ir::{Severity, Verdict};

use crate::rewrite::{RegionSimplification, RewriteError, Rewriter};
use crate::{OptionValue, Run, pass};

impl OptionValue for RegionSimplification {
    fn expected() -> String {
        "disabled, normal or aggressive".into()
    }

    fn parse(text: &str) -> Option<Self> {
        [Self::Disabled, Self::Normal, Self::Aggressive].into_iter().find(|level| level.text() == text)
    }

    fn text(&self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

pass! {
    /// Folds ops, erases dead code, and applies the patterns of all dialects.
    pub struct Canonicalize("canonicalize", Bodies, canonicalize) {
        /// How many rounds may change a function; -1 for any number.
        max_iterations: i64 = 10,
        /// How many rewrites one round may make; -1 for 100 for each op.
        max_num_rewrites: i64 = -1,
        /// With normal, unreachable blocks and dead block arguments go; aggressive also merges like blocks; or disabled.
        region_simplify: RegionSimplification = RegionSimplification::Normal,
        /// Whether each round starts at the first op, and not at the last.
        top_down: bool = true,
        /// Whether to stop after one round, with no check that nothing more can be simplified.
        single_round: bool = false,
        /// Whether reaching a limit is an error, and not a warning.
        test_convergence: bool = false,
    }
    statistics {
        /// Ops folded.
        FOLDS = "num-folded",
        /// Patterns applied.
        REWRITES = "num-rewritten",
        /// Dead ops, repeated constants, dead block arguments and unreachable blocks erased.
        ERASED = "num-erased",
    }
    replaces_values = true;
}

fn canonicalize(pass: &Canonicalize, run: &mut Run<'_>) -> Verdict {
    let mut rewriter = Rewriter::canonical()
        .enter_isolated(false)
        .simplify_regions(pass.region_simplify)
        .top_down(pass.top_down)
        .single_round(pass.single_round)
        .max_rounds(pass.max_iterations.try_into().unwrap_or(usize::MAX));
    if let Ok(limit) = pass.max_num_rewrites.try_into() {
        rewriter = rewriter.max_rewrites(limit);
    }
    let root = run.root().id();
    match rewriter.apply(run, root) {
        Ok(counts) => {
            run.count(Canonicalize::FOLDS, counts.folds());
            run.count(Canonicalize::REWRITES, counts.rewrites());
            run.count(Canonicalize::ERASED, counts.erased());
        }
        Err(RewriteError::NotConverged(why)) if !pass.test_convergence => {
            run.report(why.with_severity(Severity::Warning));
        }
        Err(why) => return Err(why.into()),
    }
    Ok(())
}
