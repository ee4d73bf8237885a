//! Programs on buffers, and what dialects of arrays share.

mod from_c;
mod generated;
mod host;
mod shaped;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// What `isogloss-opt` prints for `text`, which it must accept.
fn opt(flags: &[&str], text: &str) -> String {
    let run = isogloss_tests::run(flags, text);
    assert!(run.errors.is_empty(), "{flags:?}: {}\n{text}", run.errors);
    run.output
}

/// What a program of LLVM 22 prints for `input`; `None` if it is not installed.
fn llvm_tool(name: &str, arguments: &[&str], input: &str) -> Option<String> {
    let mut command = Command::new(Path::new("/usr/lib/llvm-22/bin").join(name));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().ok()?;
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{name}: {}\n{input}", String::from_utf8_lossy(&output.stderr));
    Some(String::from_utf8(output.stdout).unwrap())
}

/// What the `@main() -> i64` of lowered IR returns in MLIR's runner; `None` if that is not installed.
fn run_in_mlir(lowered: &str) -> Option<String> {
    llvm_tool("mlir-runner", &["-e", "main", "--entry-point-result=i64"], lowered)
}
