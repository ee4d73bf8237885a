//! `--ptx-check-barriers`

use isogloss_ir::{Diagnostic, Diagnostics, Op, Severity, Verdict};
use isogloss_passes::{Run, pass};

use super::source_lines::SourceLines;
use crate::analysis::{Cause, CauseKind, Uniformity};
use crate::ops::{Call, Instruction, Module, Special};

/// The most steps that are shown between a barrier and the source of its divergence.
const STEP_LIMIT: usize = 24;

pass! {
    /// Warns at each block-wide barrier that some threads of a block can skip while they run on.
    pub struct CheckBarriers("ptx-check-barriers", Op("ptx.module"), check_barriers) {
        /// Whether such a barrier is an error.
        deny: bool = false,
    }
    statistics {
        /// Divergent barriers found.
        DIVERGENT = "num-divergent",
    }
}

fn check_barriers(pass: &CheckBarriers, run: &mut Run<'_>) -> Verdict {
    let uniformity = run.analysis::<Uniformity>();
    let module = run.root().cast::<Module>().filter(|_| uniformity.divergent_barriers().len() > 0);
    let Some(lines) = module.map(SourceLines::new) else { return Ok(()) };
    let severity = if pass.deny { Severity::Error } else { Severity::Warning };
    let found = uniformity.divergent_barriers().map(|barrier| diagnose(run.op(barrier), &uniformity, &lines));
    let found: Vec<_> = found.map(|diagnostic| diagnostic.with_severity(severity)).collect();
    run.count(CheckBarriers::DIVERGENT, found.len());
    if pass.deny {
        let mut errors = Diagnostics::new();
        found.into_iter().for_each(|error| errors.push(error));
        return Err(errors);
    }
    found.into_iter().for_each(|warning| run.report(warning));
    Ok(())
}

fn diagnose(barrier: Op<'_>, uniformity: &Uniformity, lines: &SourceLines<'_>) -> Diagnostic {
    let with_source = |diagnostic: Diagnostic, op: Op<'_>, noun: &str| {
        lines.of(op.id()).enumerate().fold(diagnostic, |diagnostic, (depth, place)| match depth {
            0 => diagnostic.with_note(place, format_args!("{noun} in the source")),
            _ => diagnostic.with_note(place, "inlined from here"),
        })
    };
    let warning = Diagnostic::warning(barrier.location().clone(), "only part of a thread block may reach this barrier");
    let mut diagnostic = with_source(warning, barrier, "the barrier");

    let mut steps: Vec<Cause> = uniformity.explain_barrier(barrier.id()).take(STEP_LIMIT + 1).collect();
    if steps.len() > STEP_LIMIT {
        steps.splice(STEP_LIMIT.., uniformity.source_for(barrier.id()));
    }
    let mut has_split = false;
    for step in steps {
        let op = barrier.ir().op(step.op());
        let (message, noun) = describe(op, step.kind(), has_split);
        has_split |= step.kind() != CauseKind::Call;
        diagnostic = diagnostic.with_note(op.location().clone(), message);
        if op != barrier {
            diagnostic = with_source(diagnostic, op, noun);
        }
    }
    diagnostic
}

/// The note for a step, and a name for its op. `has_split` tells that the place where threads part has been shown.
fn describe(op: Op<'_>, kind: CauseKind, has_split: bool) -> (String, &'static str) {
    let origin = |what: String| (format!("the condition becomes thread-dependent here: {what}"), "where it comes from");
    match kind {
        CauseKind::Call => ("only some threads make this call, which leads to it".into(), "the call"),
        CauseKind::Branch if has_split => ("the condition depends on which way threads went here".into(), "the branch"),
        CauseKind::Branch => ("threads go different ways at this branch".into(), "the branch"),
        CauseKind::Guard => ("this guard holds in only some threads".into(), "the guard"),
        CauseKind::CallTarget => ("threads call different functions here".into(), "the call"),
        CauseKind::BarrierNumber => ("threads give different numbers for the barrier".into(), "the barrier"),
        CauseKind::Argument => ("the condition depends on an argument of this call".into(), "the call"),
        CauseKind::PrivateMemory => origin("each thread has its own copy of this memory".into()),
        CauseKind::Source => origin(match (op.cast::<Special>(), op.cast::<Instruction>(), op.cast::<Call>()) {
            (Some(special), ..) => format!("`{}` differs between threads", special.register()),
            (_, Some(instruction), _) => format!("the result of `{}` may differ between threads", instruction.opcode()),
            (.., Some(_)) => "nothing is known of what this call returns".into(),
            _ => format!("nothing is known of '{}'", op.name()),
        }),
    }
}
