//! Placing and checking roots. The files under `tests/mlir/gc` have the small cases.

mod custom;
mod generated;
mod graphs;
mod julia;
mod programs;
mod regions;

use isogloss::opt::Status;

/// What the tool prints, which must succeed without a warning.
#[track_caller]
fn output(flags: &[&str], input: &str) -> String {
    let run = isogloss_tests::run(flags, input);
    assert!(run.status == Status::Success && run.errors.is_empty(), "{}\n{input}", run.errors);
    run.output
}
