//! The passes of `--optimize`. `PROGRAMS=2000` tries more generated programs.

mod cells;
mod folds;
mod generated;
mod inlining;
mod large;
mod machine;
mod memory;
mod programs;

use std::ops::Range;

use isogloss::Ir;
use isogloss::opt::Status;
use isogloss::passes::{PassRegistry, Report};
use isogloss_tests::{context, run};

fn seeds() -> Range<u64> {
    isogloss_tests::programs::seeds(12)
}

#[track_caller]
fn transform(ir: &mut Ir, passes: &str) -> Report {
    let pipeline = PassRegistry::linked().unwrap().parse_pipeline(&context(), &format!("any({passes})")).unwrap();
    let report = pipeline.run(ir).unwrap();
    assert!(report.diagnostics().is_empty(), "{}", report.diagnostics());
    report
}

/// The LLVM IR that the tool writes for the LLVM IR `text`. Spaces separate the `flags`.
#[track_caller]
fn after(flags: &str, text: &str) -> String {
    let flags: Vec<&str> = ["--from=llvm", "--emit=llvm"].into_iter().chain(flags.split_whitespace()).collect();
    let run = run(&flags, text);
    assert!(run.status == Status::Success && run.errors.is_empty(), "{text:.2000}\n{}", run.errors);
    run.output
}

/// Checks that the output holds each of `wanted`, and none of those that start with `no `.
#[track_caller]
fn check(flags: &str, text: &str, wanted: &[&str]) {
    let output = after(flags, text);
    for part in wanted {
        let holds = part.strip_prefix("no ").map_or_else(|| output.contains(part), |part| !output.contains(part));
        assert!(holds, "wanted {part:?} from\n{text:.2000}\nin\n{output:.3000}");
    }
}
