//! A language server for MLIR text with the bundled dialects.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    isogloss::opt::language_server_main(isogloss_language_server::serve)
}
