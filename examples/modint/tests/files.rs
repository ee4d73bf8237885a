//! Runs each file under `tests/mlir` as a test.

use modint as _;

fn main() -> std::process::ExitCode {
    isogloss::testing::main("tests/mlir")
}
