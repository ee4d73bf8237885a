//! Generic passes on a loaded dialect.

use crate::{in_function, td, tool_with};

/// How often each of `ops` stands in `text` after `pass`.
fn counts<const N: usize>(pass: &str, text: &str, ops: [&str; N]) -> [usize; N] {
    let output = tool_with(&td(""), &[pass], text).unwrap();
    ops.map(|op| output.matches(op).count())
}

#[test]
fn cse_merges_pure_ops_and_reads_with_no_write_between() {
    let body = r#"%0 = toy.add %arg0, %arg0 : f32
        %1 = toy.add %arg0, %arg0 : f32
        %2 = toy.get %arg1 : <f32>
        %3 = toy.get %arg1 : <f32>
        toy.set %arg1, %0 : <f32>
        %4 = toy.get %arg1 : <f32>
        %5 = "toy.share"(%arg4) <{share = 1}> : (i64) -> i1
        %6 = "toy.share"(%arg4) <{share = 1}> : (i64) -> i1
        %7 = toy.get %arg1 : <f32>
        %8 = toy.new : !toy.cell<f32>
        %9 = toy.new : !toy.cell<f32>
        "t.use"(%1, %2, %3, %4, %5, %6, %7, %8, %9) : (f32, f32, f32, f32, i1, i1, f32, !toy.cell<f32>, !toy.cell<f32>) -> ()"#;
    assert_eq!(counts("--cse", &in_function(body), ["toy.add", "toy.get", "toy.share", "toy.new"]), [1, 3, 2, 2]);
}

#[test]
fn only_ops_that_are_known_to_be_harmless_are_removed() {
    let body = r#"%0 = toy.constant 1
        %1 = toy.get %arg1 : <f32>
        toy.set %arg1, %arg0 : <f32>
        %2 = "toy.share"(%arg4) <{share = 1}> : (i64) -> i1
        %3 = old.wait 1"#;
    let ops = ["toy.constant", "toy.get", "toy.set", "toy.share", "old.wait"];
    assert_eq!(counts("--canonicalize", &in_function(body), ops), [0, 0, 1, 1, 1]);
}

#[test]
fn symbols_that_nothing_live_refers_to_are_removed() {
    let text = r#"toy.global @kept is fresh {sym_visibility = "private"}
        toy.global @public = @kept
        toy.global @dead is fresh {sym_visibility = "private"}
        toy.func private @unused()"#;
    assert_eq!(counts("--symbol-dce", text, ["global @kept", "@public", "@dead", "@unused"]), [1, 1, 0, 0]);
}
