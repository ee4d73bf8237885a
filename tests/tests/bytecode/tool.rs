//! Bytecode on the command line.

use std::fs;

use isogloss::opt::{Status, Streams};
use isogloss_tests::{context, run};

use crate::{SAMPLE, by_mlir};

const OPEN: &str = "--allow-unregistered-dialect";

#[track_caller]
fn bytes_of(flags: &[&str], input: &str) -> Vec<u8> {
    let (mut input, mut output, mut errors) = (input.as_bytes(), Vec::new(), Vec::new());
    let arguments = ["isogloss-opt", OPEN].iter().chain(flags);
    let status = isogloss::opt::run(context(), arguments, Streams::new(&mut input, &mut output, &mut errors));
    assert_eq!(status, Status::Success, "{}", String::from_utf8_lossy(&errors));
    output
}

#[test]
fn bytecode_goes_through_the_standard_streams() {
    let bytes = bytes_of(&["--emit-bytecode", "--verify-roundtrip"], SAMPLE);
    assert!(bytes.starts_with(b"ML\xEFR\x0D") && bytes == bytes_of(&["--emit=bytecode"], SAMPLE));
    assert_eq!(run(&[OPEN], &bytes), run(&[OPEN], SAMPLE));
    assert!(bytes_of(&["--emit-bytecode", "--emit-bytecode-version=1"], SAMPLE).starts_with(b"ML\xEFR\x03"));
}

#[test]
fn the_ending_chooses_the_output_and_the_magic_number_the_input() {
    let folder = tempfile::tempdir().unwrap();
    let [written, renamed] = ["a.mlirbc", "b.mlir"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    assert_eq!(run(&[OPEN, "-o", &written], SAMPLE).status, Status::Success);
    fs::rename(&written, &renamed).unwrap();
    assert_eq!(run(&[OPEN, &renamed], ""), run(&[OPEN], SAMPLE));
    // A file that is rewritten in place keeps its format.
    assert_eq!(run(&[OPEN, &renamed, "-o", &renamed], "").status, Status::Success);
    assert!(fs::read(&renamed).unwrap().starts_with(b"ML\xEFR"));

    fs::write(&written, "module {}").unwrap();
    assert!(run(&[&written], "").errors.contains("--from=mlir"));
}

#[test]
fn a_version_needs_bytecode_and_must_exist() {
    assert_eq!(run(&["--emit-bytecode-version=5"], "").status, Status::Usage);
    assert_eq!(run(&["--emit-bytecode", "--emit-bytecode-version=7"], "").status, Status::Usage);
}

#[test]
fn bytecode_is_always_one_piece() {
    let bytes = bytes_of(&["--emit-bytecode"], r#"module attributes {t.text = "// -\2D---"} {}"#);
    assert_eq!(run(&[OPEN, "--split-input-file"], &bytes), run(&[OPEN], &bytes));
    let refused = run(&["--emit-bytecode", "--split-input-file"], "module {}\n// -----\nmodule {}");
    assert!(
        refused.status == Status::Failure && refused.output.is_empty() && refused.errors.contains("2 pieces"),
        "{refused:?}"
    );
}

#[test]
fn a_root_that_is_no_module_gets_one_unless_that_is_turned_off() {
    let bytes = bytes_of(&["--emit-bytecode", "--no-implicit-module"], r#""t.root"() : () -> ()"#);
    assert!(run(&[OPEN], &bytes).output.starts_with("module {"));
    assert!(run(&[OPEN, "--no-implicit-module"], &bytes).output.starts_with(r#""t.root"()"#));
}

#[test]
fn a_diagnostic_quotes_no_binary_input() {
    let failed = run(&[OPEN, "--run=f"], by_mlir("properties", 6));
    assert!(
        failed.status == Status::Failure && failed.errors.starts_with("<stdin>:2:") && !failed.errors.contains('^'),
        "{failed:?}"
    );
}
