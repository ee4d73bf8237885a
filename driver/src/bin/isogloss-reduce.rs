//! Shrinks IR of the bundled dialects while a test passes on it.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    isogloss::reduce::main()
}
