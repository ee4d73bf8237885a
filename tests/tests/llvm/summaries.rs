//! The summaries of modules for link-time optimization.

use crate::{assert_refused, output, rewritten};

const MODULE: &str = "define void @f() {\n  ret void\n}\n";
const SUMMARY: &str = "^0 = module: (path: \"f.o\", hash: (1, 2, 3, 4, 5))\n^1 = gv: (name: \"f\")\n";

#[test]
fn a_summary_comes_back_with_regular_spacing_also_through_mlir_text() {
    let text = format!("{}; guid = 7\n{MODULE}", SUMMARY.replace(": ", " :\n\t").replace('(', "( "));
    for form in [&["--from=llvm"][..], &["--from=llvm", "--mlir-print-op-generic", "--cse"]] {
        assert_eq!(output(&["--emit=llvm"], &output(form, &text)), format!("{MODULE}\n{SUMMARY}"));
    }
    assert_eq!(rewritten(SUMMARY), SUMMARY);
}

#[test]
fn the_summary_of_a_changed_module_is_left_out() {
    let with_dead_code = MODULE.replace("ret void", "add i8 1, 1 ret void") + SUMMARY;
    assert!(rewritten(&with_dead_code).contains(SUMMARY));
    let by_pass = output(&["--from=llvm", "--canonicalize", "--emit=llvm"], &with_dead_code);
    let by_hand = output(&["--emit=llvm"], &output(&["--from=llvm"], &with_dead_code).replace("@f", "@g"));
    for written in [by_pass, by_hand] {
        assert!(!written.contains('^') && written.contains("its summary is left out"), "{written}");
    }
}

#[test]
fn each_mistake_in_a_summary_is_located() {
    for (entry, words) in [
        ("^1 = flags: 8", "`^1` is defined twice"),
        ("^2 = gv: (guid: 1, refs: (^3))", "`^3` is not defined"),
        ("^2 = function: ()", "a kind of summary entry"),
        ("^2 = gv: (offset: [1))", "the rest of a summary entry"),
        ("^2 = gv: (name: @f)", "the rest of a summary entry"),
    ] {
        assert_refused(&["--from=llvm"], &format!("{SUMMARY}{entry}"), 3, words);
    }
    assert_refused(&["--from=llvm"], &format!("{SUMMARY}define i8 @f() {{ ret void }}"), 3, "returns");
}

#[test]
fn an_entry_in_mlir_text_cannot_hold_other_llvm_ir() {
    for entry in ["^0 = flags: 8\\0A@g = global i8 0", "^0 = gv: (", "flags: 8"] {
        assert_refused(&[], &format!("llvm.summary [\"{entry}\"] for 0"), 1, "not the text of one entry");
    }
    assert_refused(&["--emit=llvm"], "llvm.summary [] for 0\nllvm.summary [] for 0", 2, "second summary");
}
