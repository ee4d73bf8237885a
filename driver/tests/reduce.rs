//! The command line of `isogloss-reduce`, which needs a process of its own for its scripts and signals.

#![cfg(all(unix, feature = "reduce"))]

use std::io::Write;
use std::process::{Command, Output, Stdio};

/// Reduces three ops with the shell commands `test`, in which `$0` is the candidate.
fn reduce(test: &str, flags: &[&str]) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_isogloss-reduce"));
    command
        .args(["-", "-allow-unregistered-dialect", "--test", "sh", "--test-arg", "-c", "--test-arg", test])
        .args(flags);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let input = br#""t.first"() : () -> ()  "t.bug"() {tag} : () -> ()  "t.last"() : () -> ()"#;
    child.stdin.take().unwrap().write_all(input).unwrap();
    let Output { status, stdout, stderr } = child.wait_with_output().unwrap();
    (status.code(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

#[test]
fn it_prints_the_result_and_nothing_else() {
    let wanted = "module {\n  \"t.bug\"() : () -> ()\n}\n";
    assert_eq!(reduce("echo noise; grep -q t.bug $0", &[]), (Some(0), wanted.into(), String::new()));
}

#[test]
fn a_test_that_rejects_the_input_is_an_error() {
    let (code, output, errors) = reduce("false", &[]);
    assert!(
        code == Some(1) && output.is_empty() && errors.contains("must exit with 0 for the input itself"),
        "{errors}"
    );
}

#[test]
fn a_test_that_hangs_counts_as_failed() {
    let (code, output, _) = reduce("grep -q t.bug $0 || exit 1; grep -q tag $0 || sleep 1000", &["--timeout=3"]);
    assert_eq!((code, output.as_str()), (Some(0), "module {\n  \"t.bug\"() {tag} : () -> ()\n}\n"));
}

#[test]
fn ctrl_c_keeps_the_best_so_far() {
    // The signal comes while the last step runs, which removes the attribute.
    let (code, output, errors) =
        reduce("grep -q t.bug $0 || exit 1; grep -q tag $0 || { kill -INT $PPID; sleep 1000; }", &[]);
    assert_eq!((code, output.as_str()), (Some(130), "module {\n  \"t.bug\"() {tag} : () -> ()\n}\n"));
    assert!(errors.contains("interrupted"));
}

#[cfg(all(feature = "bytecode", feature = "sil"))]
#[test]
fn the_ending_of_the_output_chooses_its_format() {
    let folder = tempfile::tempdir().unwrap();
    let written = |name: &str| {
        let path = folder.path().join(name);
        let (_, _, errors) = reduce("grep -q t.bug $0", &["-o", path.to_str().unwrap()]);
        std::fs::read(path).map_err(|_| errors)
    };
    assert!(written("small.mlirbc").unwrap().starts_with(b"ML\xefR"));
    assert!(written("small.txt").unwrap().starts_with(b"module"));
    assert!(written("small.sil").unwrap_err().contains("no writer"));
    assert!(written("small.ll").unwrap_err().contains("t.first"));
}
