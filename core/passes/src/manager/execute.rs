//! Running a pipeline.
//!
//! Each pass runs on all its ops before the next pass starts. Those ops are isolated from above, so each can be split
//! off as the root of an `Ir` of its own and edited on any thread. What the runs report is gathered in the order of the
//! ops, which keeps the result independent of the threads. Cached analyses are lent to the run on their op, and dropped
//! when the IR's revision shows an edit.

use std::error::Error;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use isogloss_ir::traits::IsolatedFromAbove;
use isogloss_ir::{Diagnostic, Diagnostics, EditError, Ir, Op, OpId, Severity};
use isogloss_verifier::verify;
use rustc_hash::FxHashMap;

use super::pipeline::{ANY, Step};
use super::run::{Cache, Outcome, add_count};
use crate::{Pipeline, Run, Statistic, Target};

/// How many ops are split off at once. Each takes memory until its batch is done.
const BATCH: usize = 2048;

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
    pass: &'static str,
    counts: Vec<(Statistic, u64)>,
    printed: String,
    time: Duration,
    verifier_time: Duration,
    changed: bool,
    failed: bool,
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

    /// What it [printed](Run::print).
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
    diagnostics: Diagnostics,
    stages: Vec<Stage>,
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
        self.stages().flat_map(Stage::statistics).filter(|&(known, _)| known == statistic).map(|(_, n)| n).sum()
    }
}

impl Pipeline {
    /// Runs the passes on the root of `ir`, which should be valid. It stops after a pass that fails or leaves invalid
    /// IR, and then returns all diagnostics so far.
    pub fn run(&self, ir: &mut Ir) -> Result<Report, Diagnostics> {
        let report = self.run_observed(ir, &mut ());
        if report.diagnostics.has_errors() { Err(report.diagnostics) } else { Ok(report) }
    }

    /// [`run`](Self::run), watched by `observer`. Errors are among the diagnostics of the report.
    pub fn run_observed(&self, ir: &mut Ir, observer: &mut dyn Observer) -> Report {
        let mut execution = Execution::default();
        if !is_anchor(&self.anchor, ir.root()) {
            let why = format_args!("is not the '{}' that the pipeline is for", self.anchor);
            execution.report.diagnostics.push(ir.root().error(why));
            return execution.report;
        }
        for step in &self.steps {
            let anchors = anchors(ir.root(), step);
            for &op in &anchors {
                observer.before_pass(step.name, ir.op(op));
            }
            let stage = execution.run_step(ir, step, &anchors, self.verifies);
            for op in anchors.iter().filter_map(|&op| ir.try_op(op)) {
                observer.after_pass(&stage, op);
            }
            let failed = stage.failed;
            execution.report.stages.push(stage);
            if failed {
                break;
            }
        }
        execution.report
    }
}

fn is_anchor(anchor: &str, op: Op<'_>) -> bool {
    anchor == ANY || op.name() == anchor
}

/// The outermost ops that `step` runs on.
fn anchors(root: Op<'_>, step: &Step) -> Vec<OpId> {
    let mut anchors = vec![root];
    for anchor in &step.path {
        let children = anchors.into_iter().flat_map(Op::children);
        anchors = children.filter(|&op| op.has_trait::<IsolatedFromAbove>() && is_anchor(anchor, op)).collect();
    }
    let mut found = Vec::new();
    for anchor in anchors {
        if step.target == Target::Bodies || step.target.accepts(anchor.name()) {
            found.push(anchor.id());
        } else {
            add_outermost(anchor, step.target, &mut found);
        }
    }
    found
}

/// Adds the outermost isolated ops in `holder` that are of `target`.
fn add_outermost(holder: Op<'_>, target: Target, found: &mut Vec<OpId>) {
    let mut walk = holder.walk();
    walk.next();
    while let Some(op) = walk.next() {
        if op.has_trait::<IsolatedFromAbove>() && target.accepts(op.name()) {
            found.push(op.id());
            walk.skip_regions();
        }
    }
}

/// `anchors`, then the isolated ops directly in their bodies, and so on.
fn levels_of_bodies(ir: &Ir, anchors: &[OpId]) -> Vec<Vec<OpId>> {
    let inner = |level: &Vec<OpId>| {
        let found = ir.context().map(level.clone(), |op| {
            let mut found = Vec::new();
            add_outermost(ir.op(op), Target::Bodies, &mut found);
            found
        });
        Some(found.concat()).filter(|found| !found.is_empty())
    };
    std::iter::successors(Some(anchors.to_vec()), inner).collect()
}

#[derive(Default)]
struct Execution {
    report: Report,
    caches: FxHashMap<OpId, Cache>,
}

impl Execution {
    fn run_step(&mut self, ir: &mut Ir, step: &Step, anchors: &[OpId], verifies: bool) -> Stage {
        let (start, revision) = (Instant::now(), ir.revision());
        let levels = if step.target == Target::Bodies { levels_of_bodies(ir, anchors) } else { vec![anchors.to_vec()] };
        let mut counts: Vec<_> = step.statistics.iter().map(|&statistic| (statistic, 0)).collect();
        let mut found = Diagnostics::new();
        let mut printed = String::new();
        if anchors.is_empty() {
            found.extend((step.without_target)(ir.root()));
        }
        for level in levels.iter().rev() {
            self.run_level(ir, step, level, |outcome| {
                found.extend(outcome.diagnostics);
                printed += &outcome.printed;
                for (statistic, amount) in outcome.counts {
                    add_count(&mut counts, statistic, amount);
                }
            });
        }
        let (time, changed) = (start.elapsed(), ir.revision() != revision);
        if verifies && changed && !found.has_errors() {
            found.extend(verify(ir.root()).err().into_iter().flatten().map(|error| blame(error, step.name)));
        }
        let (failed, verifier_time) = (found.has_errors(), start.elapsed() - time);
        self.report.diagnostics.extend(found);
        Stage { pass: step.name, counts, printed, time, verifier_time, changed, failed }
    }

    /// Runs `step` on each of `ops`, which are the root alone or else isolated and disjoint.
    fn run_level(&mut self, ir: &mut Ir, step: &Step, ops: &[OpId], mut collect: impl FnMut(Outcome)) {
        let (revision, is_nested) = (ir.revision(), ops != [ir.root().id()]);
        let lent: FxHashMap<OpId, Mutex<Cache>> =
            ops.iter().filter_map(|&op| Some((op, self.caches.remove(&op)?.into()))).collect();
        let run_one = |op: OpId, ir: &mut Ir| {
            let take =
                |cache: &Mutex<Cache>| std::mem::take(&mut *cache.lock().unwrap_or_else(PoisonError::into_inner));
            let mut run = Run::new(ir, lent.get(&op).map(take).unwrap_or_default(), is_nested);
            let verdict = (step.run)(&mut run);
            let mut outcome = run.finish();
            outcome.diagnostics.record(verdict);
            outcome.diagnostics =
                outcome.diagnostics.into_iter().map(|found| locate_refused_edit(found, ir, step.name)).collect();
            outcome
        };
        let mut kept = Vec::new();
        for batch in ops.chunks(BATCH) {
            let outcomes = if is_nested {
                ir.edit_isolated(batch, |at, ir| run_one(batch[at], ir))
            } else {
                vec![run_one(batch[0], ir)]
            };
            for (&op, mut outcome) in batch.iter().zip(outcomes) {
                if !outcome.cache.is_empty() {
                    kept.push((op, std::mem::take(&mut outcome.cache)));
                }
                collect(outcome);
            }
        }
        // Any other op may be around or inside one that changed.
        if ir.revision() != revision {
            self.caches = FxHashMap::default();
        }
        self.caches.extend(kept);
    }
}

/// If `found` was made from an [`EditError`], which knows no location, gives it one: that of the op which stands in the
/// way, or else that of the op which the pass runs on.
fn locate_refused_edit(found: Diagnostic, ir: &Ir, pass: &str) -> Diagnostic {
    let Some(&why) = found.source().and_then(|cause| cause.downcast_ref::<EditError>()) else { return found };
    let error = if let EditError::StillUsed(user) = why
        && let Some(user) = ir.try_op(user)
    {
        user.error(format_args!("still uses what the pass '{pass}' tried to erase"))
    } else {
        ir.root().error(format_args!("cannot be edited as the pass '{pass}' asked: {why}"))
    };
    with_notes_of(error.with_severity(found.severity()), &found)
}

/// Says in an error of the verifier which pass left the IR invalid.
fn blame(found: Diagnostic, pass: &str) -> Diagnostic {
    if found.severity() != Severity::Error {
        return found;
    }
    let message = format!("after the pass '{pass}': {}", found.message());
    with_notes_of(Diagnostic::error(found.location().clone(), message), &found)
}

fn with_notes_of(mut diagnostic: Diagnostic, original: &Diagnostic) -> Diagnostic {
    for note in original.notes() {
        diagnostic = diagnostic.with_note(note.location().clone(), note.message());
    }
    diagnostic
}
