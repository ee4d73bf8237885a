//! Reads, verifies, transforms and prints IR with the `mach` dialect.

#![forbid(unsafe_code)]

use mach as _;

fn main() -> std::process::ExitCode {
    isogloss::opt::main()
}
