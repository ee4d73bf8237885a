//! Runs each file under `tests/mlir` through the tool, with the flags of its `RUN:` line.
//!
//! - With `--verify-diagnostics`, the file's `expected-*` comments must be met.
//! - With a `NAME.out` beside it, the output must be that.
//! - With neither, it is a round trip: the output must be the file itself, apart from comments and empty lines.

use std::path::Path;

use isogloss::opt::Status;
use isogloss_tests::{
    compare, compare_with_file, context, files_under, in_repository, run, run_flags, without_comments,
};
use libtest_mimic::{Arguments, Failed, Trial};

fn main() -> std::process::ExitCode {
    let folder = in_repository("tests/mlir");
    let mut inputs = files_under(&folder);
    inputs.retain(|path| path.extension().is_some_and(|extension| extension != "out"));
    let trial = |path: &std::path::PathBuf| {
        let (name, path) = (path.strip_prefix(&folder).unwrap_or(path).display().to_string(), path.clone());
        Trial::test(name, move || check(&path))
    };
    let mut trials: Vec<Trial> = inputs.iter().map(trial).collect();
    trials.push(Trial::test("each_op_has_a_round_trip", move || check_coverage(&inputs)));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn is_round_trip(path: &Path, text: &str) -> bool {
    !path.with_extension("out").exists() && !run_flags(text).iter().any(|flag| flag.starts_with("--verify-diagnostics"))
}

fn output(text: &str, more: &[&str]) -> Result<String, Failed> {
    let flags = run_flags(text);
    let run = run(&flags.iter().map(String::as_str).chain(more.iter().copied()).collect::<Vec<_>>(), text);
    if run.status == Status::Success { Ok(run.output) } else { Err(run.errors.into()) }
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = std::fs::read_to_string(path)?;
    let (printed, expected) = (output(&text, &["--verify-roundtrip"])?, path.with_extension("out"));
    if expected.exists() {
        compare_with_file(&expected, &printed)?;
    } else if is_round_trip(path, &text) {
        compare(&without_comments(&text), &without_comments(&printed))?;
        output(&text, &["--verify-roundtrip", "--line-width=30"])?;
    }
    Ok(())
}

fn check_coverage(inputs: &[std::path::PathBuf]) -> Result<(), Failed> {
    let mut generic = String::new();
    for path in inputs {
        let text = std::fs::read_to_string(path)?;
        if is_round_trip(path, &text) {
            generic += &output(&text, &["--mlir-print-op-generic"])?;
        }
    }
    let context = context();
    let ops = context.dialects().flat_map(|dialect| dialect.ops());
    let missing: Vec<_> = ops.filter(|name| !generic.contains(&format!("\"{name}\"("))).collect();
    if missing.is_empty() { Ok(()) } else { Err(format!("no round-trip file has {missing:?}").into()) }
}
