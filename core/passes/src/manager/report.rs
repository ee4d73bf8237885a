//! What a pipeline reports, while it runs and afterwards.

use std::time::Duration;

use isogloss_ir::{Diagnostics, Op};

use crate::Statistic;

/// Watches a pipeline run. It is called on the thread that runs the pipeline, in the order of the ops.
pub trait Observer {
    /// The pass called `pass` is about to run on `op`.
    fn before_pass(&mut self, _pass: &'static str, _op: Op<'_>) {}

    /// The pass of `stage` has run on `op`, and on all its other ops.
    fn after_pass(&mut self, _stage: &Stage, _op: Op<'_>) {}
}

impl Observer for () {}

/// What one pass of a pipeline did, on all its ops.
#[derive(Clone, Debug)]
pub struct Stage {
    pub(super) pass: &'static str,
    pub(super) counts: Vec<(Statistic, u64)>,
    pub(super) printed: String,
    pub(super) time: Duration,
    pub(super) verifier_time: Duration,
    pub(super) changed: bool,
    pub(super) failed: bool,
}

impl Stage {
    /// The name of the pass.
    pub fn pass(&self) -> &'static str {
        self.pass
    }

    /// What it counted.
    pub fn statistics(&self) -> impl ExactSizeIterator<Item = (Statistic, u64)> {
        self.counts.iter().copied()
    }

    /// What it [printed](crate::Run::print).
    pub fn printed(&self) -> &str {
        &self.printed
    }

    /// The wall time that it took.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The wall time of the verification after it.
    pub fn verifier_time(&self) -> Duration {
        self.verifier_time
    }

    /// Whether it edited the IR.
    pub fn changed(&self) -> bool {
        self.changed
    }

    /// Whether it reported an error or left invalid IR.
    pub fn failed(&self) -> bool {
        self.failed
    }
}

/// What the passes of a pipeline reported and counted.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(super) diagnostics: Diagnostics,
    pub(super) stages: Vec<Stage>,
}

impl Report {
    /// The diagnostics, by pass and then in the order of the ops.
    pub fn diagnostics(&self) -> &Diagnostics {
        &self.diagnostics
    }

    /// The passes that ran, in order.
    pub fn stages(&self) -> impl ExactSizeIterator<Item = &Stage> {
        self.stages.iter()
    }

    /// The sum of `statistic` over all passes.
    pub fn count(&self, statistic: Statistic) -> u64 {
        let mut total = 0;
        for (counted, amount) in self.stages().flat_map(Stage::statistics) {
            if counted == statistic {
                total += amount;
            }
        }
        total
    }
}
