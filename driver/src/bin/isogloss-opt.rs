//! Reads, verifies and prints IR with the bundled dialects.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    isogloss::opt::main()
}
