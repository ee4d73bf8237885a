//! Runs each file under `tests/mlir` as a test, and checks that those files have a round trip of each op.

use std::path::PathBuf;

use isogloss::opt::Status;
use isogloss::testing::Suite;
use isogloss_tests::{context, in_repository, run, run_flags};

fn main() -> std::process::ExitCode {
    let suite = Suite::new(in_repository("tests/mlir")).extensions(["mlir", "ll", "ptx", "sil"]);
    let files = suite.files().expect("the folder reads");
    suite.test("each_op_has_a_round_trip", move || check_coverage(&files)).main()
}

fn check_coverage(files: &[PathBuf]) -> Result<(), String> {
    let mut generic = String::new();
    for path in files.iter().filter(|path| !path.with_extension("out").exists()) {
        let text = std::fs::read_to_string(path).map_err(|why| why.to_string())?;
        let flags = run_flags(&text);
        let names_program = flags.first().is_some_and(|first| !first.starts_with('-'));
        if names_program || text.contains("CHECK") || flags.iter().any(|flag| flag.starts_with("--verify-diagnostics"))
        {
            continue;
        }
        let printed =
            run(&flags.iter().map(String::as_str).chain(["--mlir-print-op-generic"]).collect::<Vec<_>>(), &text);
        if printed.status != Status::Success {
            return Err(printed.errors);
        }
        generic += &printed.output;
    }
    let context = context();
    let ops = context.dialects().flat_map(|dialect| dialect.ops());
    let missing: Vec<_> = ops.filter(|name| !generic.contains(&format!("\"{name}\"("))).collect();
    if missing.is_empty() { Ok(()) } else { Err(format!("no round-trip file has {missing:?}")) }
}
