//! Running a pipeline.
//!
//! Each pass runs on all its ops before the next pass starts. Those ops are isolated from above, so each can be split
//! off as the root of an `Ir` of its own and edited on any thread. What the runs report is gathered in the order of the
//! ops, which keeps the result independent of the threads.
//!
//! Analyses are cached for each op that a pass runs on. A run takes the cache of its op and hands it back at the end.
//! There is no list of preserved analyses: a cache is dropped whenever the IR's revision shows an edit.

use std::error::Error;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use isogloss_ir::{Diagnostic, Diagnostics, EditError, Ir, OpId, Severity};
use isogloss_verifier::verify;
use rustc_hash::FxHashMap;

use super::blame::{RunNote, StageNote, name_origins};
use super::pipeline::Step;
use super::run::{Cache, Outcome, add_count};
use super::targets::{matches_anchor, nesting_levels, outermost_inside, outermost_targets};
use crate::memory::{Environment, Environments};
use crate::{Observer, Pipeline, Repair, Report, Run, Stage, Target};

/// How many ops are split off at once. Each takes memory until its batch is done.
const BATCH: usize = 2048;

impl Pipeline {
    /// Runs the passes on the root of `ir`, which should be valid. It stops after a pass that fails or leaves invalid
    /// IR, and then returns all diagnostics so far.
    pub fn run(&self, ir: &mut Ir) -> Result<Report, Diagnostics> {
        self.run_observed(ir, &mut ()).into_result()
    }

    /// [`run`](Self::run), for a pass whose own root is that of `ir`, or holds it. `environment` holds in that root.
    pub(crate) fn run_within(
        &self,
        ir: &mut Ir,
        environment: Option<Environment>,
        is_nested: bool,
    ) -> Result<Report, Diagnostics> {
        let execution = Execution { environment, is_nested, is_part_of_pass: true, ..Execution::default() };
        self.execute(ir, &mut (), execution).into_result()
    }

    /// [`run`](Self::run), watched by `observer`. Errors are among the diagnostics of the report.
    pub fn run_observed(&self, ir: &mut Ir, observer: &mut dyn Observer) -> Report {
        self.execute(ir, observer, Execution::default())
    }

    fn execute(&self, ir: &mut Ir, observer: &mut dyn Observer, mut execution: Execution) -> Report {
        if !matches_anchor(&self.anchor, ir.root()) {
            let why = format_args!("is not the '{}' that the pipeline is for", self.anchor);
            execution.report.diagnostics.push(ir.root().error(why));
            return execution.report;
        }
        // Nothing watches the steps of a pipeline that is part of a pass, so they may be put in a faster order.
        if execution.is_part_of_pass && !execution.is_nested && !self.verifies {
            for steps in self.steps.chunk_by(|first, second| first.is_for_each_body() && second.is_for_each_body()) {
                execution.run_body_by_body(ir, steps);
                if execution.report.diagnostics.has_errors() {
                    break;
                }
            }
            return execution.report;
        }
        for step in &self.steps {
            let targets = outermost_targets(ir.root(), step);
            for &op in &targets {
                observer.before_pass(step.name, ir.op(op));
            }
            let stage = execution.run_step(ir, step, &targets, self.verifies);
            for op in targets.iter().filter_map(|&op| ir.try_op(op)) {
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

impl Report {
    fn into_result(self) -> Result<Self, Diagnostics> {
        if self.diagnostics.has_errors() { Err(self.diagnostics) } else { Ok(self) }
    }
}

/// The state that lasts from one pass of a pipeline to the next.
#[derive(Default)]
struct Execution {
    report: Report,
    /// The cached analyses, by the op that the pass which computed them ran on.
    caches: FxHashMap<OpId, Cache>,
    /// What holds in the root, if that was split off from other IR.
    environment: Option<Environment>,
    /// Whether the root was split off from other IR.
    is_nested: bool,
    /// Whether a pass runs this pipeline as a part of its work.
    is_part_of_pass: bool,
}

impl Execution {
    /// Runs one pass on all its ops, and then the verifier.
    fn run_step(&mut self, ir: &mut Ir, step: &Step, targets: &[OpId], verifies: bool) -> Stage {
        let _note = (!self.is_nested).then(|| StageNote::new(step.name));
        let start = Instant::now();
        let revision = ir.revision();
        let mut counts: Vec<_> = step.statistics.iter().map(|&statistic| (statistic, 0)).collect();
        let mut diagnostics = Diagnostics::new();
        let mut printed = String::new();

        if targets.is_empty() {
            diagnostics.extend((step.without_target)(ir.root()));
        }
        let levels = if step.target == Target::Bodies { nesting_levels(ir, targets) } else { vec![targets.to_vec()] };
        // Inner ops come first. A run on an outer op may erase them, and it gains from seeing them simplified.
        for level in levels.iter().rev() {
            self.run_level(ir, step, level, |outcome| {
                diagnostics.extend(outcome.diagnostics);
                printed += &outcome.printed;
                for (statistic, amount) in outcome.counts {
                    add_count(&mut counts, statistic, amount);
                }
            });
        }
        // Within a pass, repairs wait for its end, unless the verifier is to see each step.
        let is_repair_due = step.replaces_values && (verifies || !self.is_part_of_pass);
        if is_repair_due && ir.revision() != revision && !diagnostics.has_errors() {
            let before_repair = ir.revision();
            diagnostics.record(Repair::run_all(ir));
            if ir.revision() != before_repair {
                self.caches = FxHashMap::default();
            }
        }
        let time = start.elapsed();

        let changed = ir.revision() != revision;
        if verifies
            && changed
            && !diagnostics.has_errors()
            && let Err(errors) = verify(ir.root())
        {
            let errors = errors.into_iter().map(|error| attribute_to_pass(error, step.name)).collect();
            diagnostics.extend(name_origins(errors, step.name, ir.root()));
        }
        let verifier_time = start.elapsed() - time;

        let failed = diagnostics.has_errors();
        self.report.diagnostics.extend(diagnostics);
        Stage { pass: step.name, counts, printed, time, verifier_time, changed, failed }
    }

    /// Runs `steps`, which are one step or several that are all for each body. Each body in the root goes through all of
    /// them in a row, while it is in the processor's cache. The root comes last.
    fn run_body_by_body(&mut self, ir: &mut Ir, steps: &[Step]) {
        if let [step] = steps {
            let stage = self.run_step(ir, step, &outermost_targets(ir.root(), step), false);
            return self.report.stages.push(stage);
        }
        let bodies = outermost_inside(ir.root(), Target::Bodies);
        let (environments, pipeline) =
            (self.environments(ir, &bodies), Pipeline { steps: steps.to_vec(), ..Pipeline::new() });
        let pipeline = pipeline.verify_each(false);
        let run_on = |index: usize, ir: &mut Ir| {
            let outcome = pipeline.run_within(ir, Some(environments[&bodies[index]].clone()), true);
            outcome.map_or_else(|errors| errors, |report| report.diagnostics)
        };
        let mut diagnostics: Diagnostics = ir.edit_isolated(&bodies, run_on).into_iter().flatten().collect();
        self.caches = FxHashMap::default();
        for step in steps {
            if !diagnostics.has_errors() {
                self.run_level(ir, step, &[ir.root().id()], |outcome| diagnostics.extend(outcome.diagnostics));
            }
        }
        self.report.diagnostics.extend(diagnostics);
    }

    /// Runs `step` on each of `ops`, and gives the outcomes to `collect` in that order. `ops` is either the root alone,
    /// or isolated ops of which none holds another.
    fn run_level(&mut self, ir: &mut Ir, step: &Step, ops: &[OpId], mut collect: impl FnMut(Outcome)) {
        let revision = ir.revision();
        let is_split = ops != [ir.root().id()];
        let is_nested = is_split || self.is_nested;
        let environments = if step.reads_environment { self.environments(ir, ops) } else { FxHashMap::default() };

        // The runs share one closure, so each needs a lock to take its cache out. No two of them want the same lock.
        let mut caches_for_runs: FxHashMap<OpId, Mutex<Cache>> = FxHashMap::default();
        for &op in ops {
            if let Some(cache) = self.caches.remove(&op) {
                caches_for_runs.insert(op, Mutex::new(cache));
            }
        }
        let take_cache = |op: OpId| match caches_for_runs.get(&op) {
            Some(cache) => std::mem::take(&mut *cache.lock().unwrap_or_else(PoisonError::into_inner)),
            None => Cache::default(),
        };

        let mut returned_caches = Vec::new();
        for batch in ops.chunks(BATCH) {
            let run_on = |index: usize, ir: &mut Ir| {
                let op = batch[index];
                run_pass(step, Run::new(ir, take_cache(op), is_nested, environments.get(&op)))
            };
            let outcomes = if is_split { ir.edit_isolated(batch, run_on) } else { vec![run_on(0, ir)] };
            for (&op, mut outcome) in batch.iter().zip(outcomes) {
                if !outcome.cache.is_empty() {
                    returned_caches.push((op, std::mem::take(&mut outcome.cache)));
                }
                collect(outcome);
            }
        }
        // Each run has dropped what its own edits made stale. But any other cache may be that of an op which is around
        // or inside one that changed.
        if ir.revision() != revision {
            self.caches = FxHashMap::default();
        }
        self.caches.extend(returned_caches);
    }

    /// The environment of each of `ops`. That of one symbol table is gathered once.
    fn environments(&self, ir: &Ir, ops: &[OpId]) -> FxHashMap<OpId, Environment> {
        let mut environments = Environments::new(self.environment.clone());
        ops.iter().map(|&op| (op, environments.of(ir.op(op)))).collect()
    }
}

/// Runs the pass of `step` once.
fn run_pass(step: &Step, mut run: Run<'_>) -> Outcome {
    let _note = RunNote::new(step.name, run.root());
    let verdict = (step.run)(&mut run);
    let (mut outcome, ir) = run.finish();
    outcome.diagnostics.record(verdict);
    let located = outcome.diagnostics.into_iter().map(|found| locate_refused_edit(found, ir, step.name)).collect();
    outcome.diagnostics = name_origins(located, step.name, ir.root());
    outcome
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

/// Adds to an error of the verifier which pass left the IR invalid.
fn attribute_to_pass(found: Diagnostic, pass: &str) -> Diagnostic {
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
