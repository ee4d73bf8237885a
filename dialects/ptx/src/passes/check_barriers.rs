//! `--ptx-check-barriers`

use isogloss_ir::{Diagnostic, Diagnostics, Op, OpId, Severity, Verdict, counted};
use isogloss_passes::{Run, pass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::source_lines::SourceLines;
use super::{without_code, without_ptx};
use crate::analysis::{Cause, CauseKind, Uniformity};
use crate::isa::UniformityRule;
use crate::ops::{Call, Instruction, Module, Special};

/// The most steps that are shown between a barrier and the source of its divergence, and the most levels of inlining that
/// are shown for an op. A note says if there are more.
const SHOWN_STEPS: usize = 24;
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
    let (ir, lines) = (module.ir(), SourceLines::new(module));
    let mut groups: Vec<Vec<OpId>> = Vec::new();
    let mut positions = FxHashMap::default();
    for barrier in uniformity.divergent_barriers().filter_map(|barrier| ir.op(barrier).cast::<Instruction>()) {
        let mut steps = uniformity.explain_barrier(barrier.id());
        let branch = steps.find(|step| !matches!(step.kind(), CauseKind::OtherBarrier | CauseKind::Limit));
        // One statement of assembly can hold several barriers, which all have its line.
        let origin = lines.origin(*barrier, branch.map(|step| ir.op(step.op())));
        let key = origin.map(|origin| (origin, barrier.opcode(), barrier.modifiers(), barrier.arguments()));
        let position = key.map_or(groups.len(), |key| *positions.entry(key).or_insert(groups.len()));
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
    match places.enumerate().last() {
        Some((0, place)) => diagnostic.with_note(place, "inlined from here"),
        Some((left_out, place)) => {
            diagnostic.with_note(place, format_args!("inlined from here, through {}", counted(left_out, "more call")))
        }
        None => diagnostic,
    }
}

fn diagnose(barrier: Op<'_>, uniformity: &Uniformity, lines: &SourceLines<'_>) -> Diagnostic {
    let is_of_blocks = uniformity.is_skipped_by_whole_blocks(barrier.id());
    let group = if is_of_blocks { "cluster" } else { "thread block" };
    let message = format_args!("only part of a {group} may reach this barrier");
    let mut diagnostic =
        with_source(Diagnostic::warning(barrier.location().clone(), message), barrier, "the barrier", lines);

    let mut steps: Vec<Cause> = uniformity.explain_barrier(barrier.id()).take(SHOWN_STEPS + 3).collect();
    let is_cut = steps.len() > SHOWN_STEPS + 2;
    if is_cut {
        steps.splice(SHOWN_STEPS.., uniformity.key_steps(barrier.id()));
    }
    let mut has_split = false;
    for (position, step) in steps.iter().enumerate() {
        let op = barrier.ir().op(step.op());
        let (mut message, noun) = describe(op, step.kind(), has_split);
        if is_cut && position == SHOWN_STEPS {
            message += " (the steps up to here are left out)";
        }
        has_split |= !matches!(step.kind(), CauseKind::Call | CauseKind::OtherBarrier | CauseKind::Limit);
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
        CauseKind::OtherBarrier => {
            ("other threads may wait at this barrier, which does not match".into(), "that barrier")
        }
        CauseKind::Limit => {
            ("this is too large to follow exactly, so the check assumes the worst and may be wrong".into(), "that")
        }
        CauseKind::PrivateMemory => origin("each thread has its own copy of this memory".into()),
        CauseKind::Source => origin(match (op.cast::<Special>(), op.cast::<Instruction>(), op.cast::<Call>()) {
            (Some(special), ..) if special.register().uniformity() != UniformityRule::Never => {
                format!("`{}` differs between the blocks of a cluster", special.register())
            }
            (Some(special), ..) => format!("`{}` differs between threads", special.register()),
            (_, Some(instruction), _) => format!("the result of `{}` may differ between threads", instruction.opcode()),
            (.., Some(_)) => "nothing is known of what this call returns".into(),
            _ => format!("nothing is known of '{}'", op.name()),
        }),
    }
}
