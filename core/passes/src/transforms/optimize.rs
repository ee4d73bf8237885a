//! `--optimize`: the default pipeline.
//!
//! Most of the work is done on the inliner's way up the call graph. Each function is simplified before its size is
//! judged, and again once calls in it have been inlined, which is when slots that were passed by address can be promoted.
//! Constants are then propagated across the calls that are left, and each function is tidied once more.

use isogloss_ir::{Diagnostics, Ir, Verdict};

use crate::{
    Canonicalize, Cse, ForwardStores, Inline, LoopInvariantCodeMotion, Pipeline, RemoveDeadStores, Report, Run, Sccp,
    SimplifyCfg, Sroa, SymbolDce, pass,
};

/// The most ops that an inlined function may have, if its dialect has no cost model.
const INLINED_SIZE: usize = 100;
/// By how many instructions an inlined call may grow its caller. With 40, the code of Lua and SQLite is no faster, and
/// takes longer to make.
const INLINING_THRESHOLD: usize = 25;

pass! {
    /// Runs the default pipeline of optimisations, for any mix of dialects.
    pub struct Optimize("optimize", Anchor, |_, run| run_default_pipeline(run));
    reads_environment = true;
    replaces_values = true;
}

impl Optimize {
    /// The passes that it runs, for a caller that wants to watch them or add to them.
    pub fn pipeline() -> Pipeline {
        // One round does nearly all, and the next pass of its kind does the rest. Only the last goes on to the end.
        let tidy = || Canonicalize::default().single_round(true);
        let simplify = Pipeline::new()
            .with(Sroa::default())
            .with(tidy())
            .with(Cse::default())
            .with(ForwardStores::default())
            .with(SimplifyCfg::default())
            .with(tidy());
        Pipeline::new()
            .with(SymbolDce::default())
            .with(Inline::default().default_pipeline(simplify).size_limit(INLINED_SIZE).threshold(INLINING_THRESHOLD))
            .with(Sccp::default())
            .with(tidy())
            .with(Sroa::default())
            .with(SimplifyCfg::default().rotate_loops(true))
            .with(tidy())
            .with(LoopInvariantCodeMotion::default())
            .with(Cse::default())
            .with(ForwardStores::default())
            .with(RemoveDeadStores::default())
            .with(SimplifyCfg::default())
            .with(Canonicalize::default())
            .with(Cse::default())
            .with(SymbolDce::default())
    }
}

fn run_default_pipeline(run: &mut Run<'_>) -> Verdict {
    let (environment, is_nested) = (run.environment(), run.is_nested());
    let report = Optimize::pipeline().verify_each(false).run_within(run, Some(environment), is_nested)?;
    for diagnostic in report.diagnostics().iter() {
        run.report(diagnostic.clone());
    }
    Ok(())
}

/// Runs [`Optimize`] on `ir`, which should be valid.
///
/// ```
/// use isogloss_ir::{Context, Ir};
///
/// let mut ir = Ir::parse(&Context::new(), "%unused = builtin.unrealized_conversion_cast to i32")?;
/// isogloss_passes::optimize(&mut ir)?;
/// assert_eq!(ir.root().children().count(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn optimize(ir: &mut Ir) -> Result<Report, Diagnostics> {
    Pipeline::new().with(Optimize::default()).run(ir)
}
