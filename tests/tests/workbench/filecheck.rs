//! Each directive of FileCheck, with an input that meets it and a similar one that does not.

use isogloss::testing::{FileCheck, Outcome, Suite};

/// The flags, the checks, an input that passes and one that fails. In all three texts, `;` is a line break.
const CASES: &[[&str; 4]] = &[
    ["", "CHECK: a  b;CHECK: c", "x a\tb c", "c;a b"],
    ["", "CHECK: a;CHECK-NEXT: b", "a;x b", "a;;b"],
    ["", "CHECK: a;CHECK-NEXT: b", "a;b", "a b;b"],
    ["", "CHECK: a;CHECK-SAME: b", "a x b", "a;b"],
    ["", "CHECK: a;CHECK-EMPTY:;CHECK-NEXT: b", "a;;b", "a; ;b"],
    ["", "CHECK: a;CHECK-NOT: x;CHECK: b", "x a b x", "a x b"],
    ["", "CHECK: a;CHECK-NOT: x", "x a", "a;;x"],
    ["", "CHECK-COUNT-2: a;CHECK-NOT: a", "a;a", "a;a;a"],
    ["", "CHECK-DAG: a;CHECK-DAG: b;CHECK: c", "b a c", "b c a"],
    ["", "CHECK-DAG: a;CHECK-DAG: a", "a a", "a"],
    ["", "CHECK-DAG: a;CHECK-NOT: x;CHECK-DAG: b", "a b x", "b a"],
    ["", "CHECK-LABEL: f;CHECK: a;CHECK-LABEL: g", "f a g", "f g a g"],
    ["", "CHECK: a{{[0-9]+}}b", "a12b", "ab"],
    ["", "CHECK: {{^}}a{{$}}", "x;a;y", "xa"],
    ["", "CHECK: a{{[^x]*}}b", "a b", "a;b"],
    ["", "CHECK: a{{\\d}}", "ad", "a1"],
    ["", "CHECK: a{{[[:space:]]+}}b", "a;b", "ab"],
    ["", "CHECK: [[X:a|ab]];CHECK: <[[X]]>", "ab <ab>", "ab <a>"],
    ["", "CHECK: %[[X:.*]] = f;CHECK: g %[[X]]{{$}}", "%a.b = f;g %a.b", "%a.b = f;g %axb"],
    ["", "CHECK: ([[X:[a-z]+]], [[X]])", "(a, b) (c, c)", "(a, b)"],
    ["", "CHECK: [[X:a]];CHECK: [[[X]]]", "a [a]", "a a"],
    ["", "CHECK{LITERAL}: [[1]] {{", "[[1]] {{", "1"],
    ["", "CHECK: r[[#N:]];CHECK: r[[#N+1]]", "r9 r10", "r9 r11"],
    ["", "CHECK: [[#%#.4x,A:]];CHECK: [[#mul(A,2) - 1]]", "0x00ff 0x01fd", "0x00ff 509"],
    ["", "CHECK: <[[#%d,N:]]>;CHECK: <[[#M:N-1]]>;CHECK: <[[#M]]>", "<0> <-1> <-1>", "<0> <-1> <1>"],
    ["", "x;CHECK: at [[@LINE+1]] and [[#@LINE]]", "at 3 and 2", "at 2 and 2"],
    ["", "COM: CHECK: x;MY-CHECK: y;CHECK: a", "a", "x y"],
    ["--check-prefixes=A,B", "A: a;CHECK: x;B-NEXT: b", "a;b", "a;x;b"],
    ["-check-prefix A --check-prefix=A-B", "A-B: b;A: a", "b a", "a b"],
    ["-DX=a.b -D#N=3", "CHECK: [[X]] [[#N+1]]", "a.b 4", "axb 4"],
    ["--implicit-check-not=x", "CHECK: a;CHECK: x;CHECK: b", "a x b", "a x b x"],
    ["--match-full-lines", "CHECK: a b", " a  b ", "a b c"],
    ["--strict-whitespace", "CHECK: a  b", "a  b", "a b"],
    ["--ignore-case", "CHECK: aB{{[C-D]}}", "Abc", "abe"],
    ["--allow-empty", "CHECK-NOT: a", "", "a"],
    ["--enable-var-scope", "CHECK: [[$X:.]] =;CHECK-LABEL: f;CHECK: [[$X]]", "a = f a", "a = f b"],
];

fn passes(flags: &str, checks: &str, input: &str) -> bool {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text.replace(';', "\n")).unwrap();
    write("checks", checks);
    write("input", input);
    write("test.mlir", &format!("// RUN: FileCheck %S/checks {flags} < %S/input"));
    Suite::new(folder.path()).run_file(&folder.path().join("test.mlir")) == Outcome::Passed
}

#[test]
fn each_case_accepts_one_input_and_rejects_the_other() {
    for &[flags, checks, good, bad] in CASES {
        assert!(passes(flags, checks, good), "{checks} rejects {good}");
        assert!(!passes(flags, checks, bad), "{checks} accepts {bad}");
    }
}

#[test]
fn a_label_ends_the_scope_of_variables_if_asked() {
    let checks = "CHECK: [[X:.]] =;CHECK-LABEL: f;CHECK: [[X]]";
    assert!(passes("", checks, "a = f a") && !passes("--enable-var-scope", checks, "a = f a"));
}

#[test]
fn malformed_checks_are_errors_whatever_the_input() {
    let malformed = [
        "no directive",
        "CHECK:",
        "CHECK-NEXT: a",
        "CHECK: {{a",
        "CHECK: [[X",
        "CHECK: [[1]]",
        "CHECK: {{(a}}",
        "CHECK: {{*a}}",
        "CHECK-LABEL: [[X:a]]",
        "CHECK-COUNT-0: a",
        "CHECK: a\nCHECK-DAG-NOT: b",
        "CHECK: a\nCHECK_NEXT: b",
        "CHECK: [[#1+]]",
    ];
    for checks in malformed {
        assert!(!FileCheck::new().run(checks, "a\n").unwrap_err().is_mismatch(), "{checks}");
    }
    assert!(FileCheck::new().prefix("A").prefix("UNUSED").run("A: a", "a").is_err());
    assert!(FileCheck::new().run("CHECK-NOT: [[UNDEFINED]]", "a").is_err());
}

#[test]
fn a_mismatch_shows_the_directive_its_variables_and_the_input() {
    let error = FileCheck::new().define("X", "c").run("CHECK: a\nCHECK: b[[X]]", "x\na\nbd\n").unwrap_err();
    let wanted =
        "2: error: `CHECK: b[[X]]` has no match\n  with X = \"c\"\nthe input from line 2 on:\n    2 | a\n    3 | bd";
    assert_eq!(error.to_string(), wanted);
}
