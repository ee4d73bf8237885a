//! A language server for IR with the `modint` dialect.

use modint as _;

fn main() -> std::process::ExitCode {
    isogloss::lsp::main()
}
