//! Reads, verifies, transforms and prints IR with the `modint` dialect.

// Rust links a crate only if something names it.
use modint as _;

fn main() -> std::process::ExitCode {
    isogloss::opt::main()
}
