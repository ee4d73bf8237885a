//! What the lines of a test file make the harness do.

use std::fs;

use isogloss::testing::{Outcome, Suite};

const MODULE: &str = "module @m {\n}\n";

/// The outcome of a test of these comments and [`MODULE`]. Its path has characters that a shell would split at.
fn outcome(comments: &str) -> Outcome {
    let folder = tempfile::Builder::new().prefix("it's a | b").tempdir().unwrap();
    let path = folder.path().join("test.mlir");
    fs::write(&path, comments.lines().map(|line| format!("// {line}\n")).collect::<String>() + MODULE).unwrap();
    Suite::new(folder.path()).feature("here").run_file(&path)
}

#[test]
fn these_pass() {
    for comments in [
        "",
        "RUN: --cse",
        "RUN: --mlir-print-op-generic\nCHECK: \"builtin.module\"",
        "RUN: mlir-opt %s | mlir-opt | FileCheck %s\nCHECK: module @m",
        "RUN: mlir-opt %s -mlir-print-op-generic \\\nRUN:   | FileCheck %s --check-prefix=GENERIC\nGENERIC: sym_name",
        "RUN: my-opt %s -pass-pipeline='builtin.module(cse, canonicalize)' -o %t && FileCheck %s --input-file %t\nCHECK: @m",
        "RUN: not mlir-opt --no-such-flag 2>&1 | FileCheck %s\nCHECK: no-such-flag",
        "RUN: mlir-opt %s > %t.1\nRUN: mlir-opt < %t.1 > %t.2\nRUN: diff %t.1 %t.2",
        "RUN: echo a > %t; echo \"b  %%s\" >> %t; cat %t | count 2",
        "RUN: false || true",
        "DEFINE: %{flags} = --cse\nDEFINE: %{run} = mlir-opt %s %{flags}\nRUN: %{run}\nREDEFINE: %{flags} = --wrong\nRUN: not %{run}",
        "XFAIL: *\nRUN: false",
        "REQUIRES: here && !(there || elsewhere)\nRUN: true",
    ] {
        assert_eq!(outcome(comments), Outcome::Passed, "{comments}");
    }
}

#[test]
fn these_fail_and_say_why() {
    for (comments, why) in [
        ("RUN: --mlir-print-op-generic", "does not print as itself"),
        ("RUN: --cse\nCHECK: other", "has no match"),
        ("RUN: true\nRUN: mlir-opt %s | FileCheck %s\nCHECK: other", "test.mlir:2: RUN:"),
        ("RUN: mlir-opt %s -verify-diagnostics\nexpected-error {{never}}", "no error with"),
        ("RUN: false | true", "exit code 1"),
        ("RUN: false && true", "exit code 1"),
        ("RUN: not mlir-opt %s", "exit code 1"),
        ("RUN: not no-such-program", "cannot run"),
        ("RUN: not FileCheck %s --no-such-flag", "has no flag"),
        ("RUN: echo 'a", "not closed"),
        ("RUN: true \\", "no line of its kind follows"),
        ("RUN: true |", "a command is missing"),
        ("XFAIL: *\nRUN: true", "XFAIL"),
    ] {
        let found = outcome(comments);
        assert!(matches!(&found, Outcome::Failed(message) if message.contains(why)), "{comments}: {found:?}");
    }
}

#[test]
fn these_are_skipped() {
    for comments in ["REQUIRES: here, there\nRUN: false", "UNSUPPORTED: there, here\nRUN: false"] {
        assert!(matches!(outcome(comments), Outcome::Skipped(_)), "{comments}");
    }
}

#[test]
fn expected_output_is_compared_and_blessed() {
    let folder = tempfile::tempdir().unwrap();
    let (test, expected) = (folder.path().join("a.mlir"), folder.path().join("a.out"));
    fs::write(&test, format!("// RUN: mlir-opt %s\n{MODULE}")).unwrap();
    fs::write(&expected, "").unwrap();
    fs::create_dir(folder.path().join("Inputs")).unwrap();
    fs::write(folder.path().join("Inputs/b.mlir"), "").unwrap();
    let suite = || Suite::new(folder.path());

    assert_eq!(suite().files().unwrap(), std::slice::from_ref(&test));
    assert!(matches!(suite().bless(false).run_file(&test), Outcome::Failed(why) if why.contains("BLESS=1")));
    assert_eq!(suite().bless(true).run_file(&test), Outcome::Passed);
    assert_eq!(fs::read_to_string(&expected).unwrap().trim_end(), MODULE.trim_end());
    assert_eq!(suite().bless(false).run_file(&test), Outcome::Passed);
}

#[test]
fn files_from_windows_are_tests_like_any_other() {
    let folder = tempfile::tempdir().unwrap();
    let as_from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    fs::write(folder.path().join("ITSELF.MLIR"), as_from_windows(&format!("// RUN: --cse\n{MODULE}"))).unwrap();
    fs::write(folder.path().join("other.mlir"), as_from_windows("module @m {}\n")).unwrap();
    fs::write(folder.path().join("other.out"), as_from_windows(&format!("{MODULE}\n"))).unwrap();
    let suite = Suite::new(folder.path()).bless(false);
    let outcomes: Vec<_> = suite.files().unwrap().iter().map(|path| suite.run_file(path)).collect();
    assert_eq!(outcomes, [Outcome::Passed, Outcome::Passed]);
}
