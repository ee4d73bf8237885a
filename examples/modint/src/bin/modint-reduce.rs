//! Shrinks IR with the `modint` dialect while a test passes on it.

use modint as _;

fn main() -> std::process::ExitCode {
    isogloss::reduce::main()
}
