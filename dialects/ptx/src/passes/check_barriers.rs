//! `--ptx-check-barriers`: turns the findings of [`Uniformity`] into diagnostics.
//!
//! Each divergent barrier gets one warning, with a note for each step of its explanation. Inlining and unrolling copy a
//! barrier many times, so the copies that [come from one place](SourceLines::origin) in the source share a warning.

use isogloss_ir::{Diagnostic, Diagnostics, Op, OpId, Severity, Verdict, counted};
use isogloss_passes::{Run, pass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::source_lines::SourceLines;
use super::{without_code, without_ptx};
use crate::analysis::{Cause, CauseKind, Uniformity};
use crate::isa::UniformityRule;
use crate::ops::{Call, Instruction, Module, Special};

/// The most steps that are shown between a barrier and the source of its divergence. A note says if there are more.
const SHOWN_STEPS: usize = 24;

/// The most levels of inlining that are shown for an op. A note says if there are more.
const SHOWN_LEVELS: usize = 12;

pass! {
    /// Warns at each block-wide barrier that some threads of a block can skip while they run on.
    pub struct CheckBarriers("ptx-check-barriers", Op("ptx.module"), check_barriers) {
        /// Whether such a barrier is an error, and so is input with no PTX to check.
        deny: bool = false,
    }
    statistics {
        /// Divergent barriers found. The copies of one in the source count once.
        DIVERGENT = "num-divergent",
    }
    without_target = |pass: &CheckBarriers, root| Some(without_ptx::<CheckBarriers>(root).with_severity(pass.severity()));
}

impl CheckBarriers {
    fn severity(&self) -> Severity {
        if self.deny { Severity::Error } else { Severity::Warning }
    }
}

fn check_barriers(pass: &CheckBarriers, run: &mut Run<'_>) -> Verdict {
    let uniformity = run.analysis::<Uniformity>();
    let module = run.root().cast::<Module>().filter(|_| uniformity.divergent_barriers().len() > 0);
    let mut found = module.map_or(Vec::new(), |module| diagnose_all(module, &uniformity));
    run.count(CheckBarriers::DIVERGENT, found.len());
    found.extend(without_code::<CheckBarriers>(run.root()));
    let mut errors = Diagnostics::new();
    for diagnostic in found {
        if pass.deny {
            errors.push(diagnostic.with_severity(Severity::Error));
        } else {
            run.report(diagnostic);
        }
    }
    errors.into_verdict()
}

/// One warning for each divergent barrier of the source, at its first copy.
fn diagnose_all(module: Module<'_>, uniformity: &Uniformity) -> Vec<Diagnostic> {
    let ir = module.ir();
    let lines = SourceLines::new(module);
    let mut groups: Vec<Vec<OpId>> = Vec::new();
    let mut positions = FxHashMap::default();
    for barrier in uniformity.divergent_barriers().filter_map(|barrier| ir.op(barrier).cast::<Instruction>()) {
        let mut steps = uniformity.explain_barrier(barrier.id());
        let branch = steps.find(|step| !matches!(step.kind(), CauseKind::OtherBarrier | CauseKind::Limit));
        // One inline `asm` statement can hold several barriers on the same line, so the key includes the instruction.
        let origin = lines.origin(*barrier, branch.map(|step| ir.op(step.op())));
        let position = match origin {
            Some(origin) => {
                let key = (origin, barrier.opcode(), barrier.modifiers(), barrier.arguments());
                *positions.entry(key).or_insert(groups.len())
            }
            // Without a line, it cannot be told to be a copy.
            None => groups.len(),
        };
        if position == groups.len() {
            groups.push(Vec::new());
        }
        groups[position].push(barrier.id());
    }

    let mut warnings = Vec::new();
    for group in groups {
        let mut warning = diagnose(ir.op(group[0]), uniformity, &lines);
        for &copy in &group[1..] {
            warning = warning.with_note(ir.op(copy).location().clone(), "the same holds for this copy of the barrier");
        }
        warnings.push(warning);
    }
    warnings
}

/// Adds the notes that show `op` in the source, where it is called `noun`.
fn with_source(mut diagnostic: Diagnostic, op: Op<'_>, noun: &str, lines: &SourceLines<'_>) -> Diagnostic {
    let mut places = lines.of(op.id());
    for (level, place) in places.by_ref().take(SHOWN_LEVELS).enumerate() {
        diagnostic = match level {
            0 => diagnostic.with_note(place, format_args!("{noun} in the source")),
            _ => diagnostic.with_note(place, "inlined from here"),
        };
    }
    // Of the remaining levels, only the outermost is shown.
    match places.enumerate().last() {
        Some((0, place)) => diagnostic.with_note(place, "inlined from here"),
        Some((left_out, place)) => {
            diagnostic.with_note(place, format_args!("inlined from here, through {}", counted(left_out, "more call")))
        }
        None => diagnostic,
    }
}

/// The warning for one divergent barrier, with its explanation.
fn diagnose(barrier: Op<'_>, uniformity: &Uniformity, lines: &SourceLines<'_>) -> Diagnostic {
    let is_of_blocks = uniformity.is_skipped_by_whole_blocks(barrier.id());
    let group = if is_of_blocks { "cluster" } else { "thread block" };
    let message = format_args!("only part of a {group} may reach this barrier");
    let mut diagnostic =
        with_source(Diagnostic::warning(barrier.location().clone(), message), barrier, "the barrier", lines);

    // A long explanation ends in at most two key steps, so it is cut only if that makes it shorter.
    let mut steps: Vec<Cause> = uniformity.explain_barrier(barrier.id()).take(SHOWN_STEPS + 3).collect();
    let is_cut = steps.len() > SHOWN_STEPS + 2;
    if is_cut {
        steps.splice(SHOWN_STEPS.., uniformity.key_steps(barrier.id()));
    }
    let mut has_diverged = false;
    for (position, step) in steps.iter().enumerate() {
        let op = barrier.ir().op(step.op());
        let StepNote { mut message, noun } = describe(op, step.kind(), has_diverged);
        if is_cut && position == SHOWN_STEPS {
            message += " (the steps up to here are left out)";
        }
        has_diverged |= !matches!(step.kind(), CauseKind::Call | CauseKind::OtherBarrier | CauseKind::Limit);
        diagnostic = diagnostic.with_note(op.location().clone(), message);
        if op != barrier {
            diagnostic = with_source(diagnostic, op, noun, lines);
        }
    }
    // Without inlining, all uses of a wrapper are one barrier, and each may be a mistake of its own.
    let mut shown: FxHashSet<OpId> = steps.iter().map(|step| step.op()).collect();
    for &call in uniformity.divergent_calls(barrier.id()).iter().filter(|&&call| shown.insert(call)) {
        let call = barrier.ir().op(call);
        diagnostic =
            diagnostic.with_note(call.location().clone(), "this call leads to it too, and only some threads make it");
        diagnostic = with_source(diagnostic, call, "the call", lines);
    }
    diagnostic
}

/// The words for one step of an explanation.
struct StepNote {
    message: String,
    /// What the op is called in the note that shows it in the source.
    noun: &'static str,
}

/// Describes one step. `has_diverged` says that an earlier step has shown where the threads diverge.
fn describe(op: Op<'_>, kind: CauseKind, has_diverged: bool) -> StepNote {
    let note = |message: &str, noun| StepNote { message: message.to_owned(), noun };
    let origin = |what: &str| StepNote {
        message: format!("the condition becomes thread-dependent here: {what}"),
        noun: "where it comes from",
    };
    match kind {
        CauseKind::Call => note("only some threads make this call, which leads to it", "the call"),
        CauseKind::Branch if has_diverged => note("the condition depends on which way threads went here", "the branch"),
        CauseKind::Branch => note("threads go different ways at this branch", "the branch"),
        CauseKind::Guard => note("this guard holds in only some threads", "the guard"),
        CauseKind::CallTarget => note("threads call different functions here", "the call"),
        CauseKind::BarrierNumber => note("threads give different numbers for the barrier", "the barrier"),
        CauseKind::Argument => note("the condition depends on an argument of this call", "the call"),
        CauseKind::OtherBarrier => note("other threads may wait at this barrier, which does not match", "that barrier"),
        CauseKind::Limit => {
            note("this is too large to follow exactly, so the check assumes the worst and may be wrong", "that")
        }
        CauseKind::PrivateMemory => origin("each thread has its own copy of this memory"),
        CauseKind::Source => origin(&describe_source(op)),
    }
}

/// Says why `op` is a source of divergence.
fn describe_source(op: Op<'_>) -> String {
    if let Some(register) = op.cast::<Special>().map(Special::register) {
        if register.uniformity() == UniformityRule::Never {
            format!("`{register}` differs between threads")
        } else {
            format!("`{register}` differs between the blocks of a cluster")
        }
    } else if let Some(instruction) = op.cast::<Instruction>() {
        format!("the result of `{}` may differ between threads", instruction.opcode())
    } else if op.is::<Call>() {
        "nothing is known of what this call returns".into()
    } else {
        format!("nothing is known of '{}'", op.name())
    }
}
