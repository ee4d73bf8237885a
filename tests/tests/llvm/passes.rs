//! The generic passes on modules that were read from LLVM IR.

use crate::{SYNTAX, output, rewritten};

const ALL: [&str; 5] = ["--sccp", "--canonicalize=region-simplify=aggressive", "--cse", "--inline", "--symbol-dce"];

fn after(passes: &[&str], text: &str) -> String {
    output(&[&["--from=llvm", "--emit=llvm"], passes].concat(), text)
}

#[test]
fn what_they_leave_can_be_written_and_read() {
    for pass in ALL {
        let written = after(&[pass], SYNTAX);
        assert!(rewritten(&written).contains("blockaddress(@control, %tag.0)"), "{pass}");
    }
}

#[test]
fn constants_follow_only_the_way_that_a_branch_takes() {
    for (branch, returned) in [
        ("br i1 true, label %a, label %b", "ret i8 1"),
        ("br i1 false, label %a, label %b", "ret i8 2"),
        ("br i1 %c, label %a, label %b", "ret i8 %"),
        ("br i1 undef, label %a, label %b", "ret i8 %"),
        ("switch i8 -1, label %a [ i8 0, label %a  i8 255, label %b ]", "ret i8 2"),
        ("switch i8 7, label %a [ i8 0, label %b ]", "ret i8 1"),
        ("switch i8 ptrtoint (ptr @f to i8), label %a [ i8 0, label %b ]", "ret i8 %"),
    ] {
        let rest = "a: br label %end  b: br label %end  end: %x = phi i8 [ 1, %a ], [ 2, %b ]  ret i8 %x";
        let written = after(&["--sccp"], &format!("define i8 @f(i1 %c) {{ {branch} {rest} }}"));
        assert!(written.contains(returned), "{branch}\n{written}");
    }
}

#[test]
fn a_body_that_the_linker_may_replace_is_not_trusted() {
    let text = "define weak i8 @one() { ret i8 1 }  define i8 @f() { %x = call i8 @one()  ret i8 %x }";
    assert_eq!(after(&ALL, text), rewritten(text));
}

#[test]
fn blocks_stay_apart_where_an_operand_cannot_come_through_a_phi() {
    let merged = |first: &str, second: &str| {
        let blocks = format!("br i1 %c, label %a, label %b  a: {first}  b: {second}");
        let written = after(&ALL, &format!("define i8 @f(i1 %c, ptr swifterror %error, ptr %p) {{ {blocks} }}"));
        written.contains("phi") || written.contains("select")
    };
    assert!(merged("ret i8 1", "ret i8 2"));
    for pair in [
        ["call void asm \"nop\", \"\"()", "call void asm \"pause\", \"\"()"],
        ["call void @llvm.ubsantrap(i8 1)", "call void @llvm.ubsantrap(i8 2)"],
        ["store ptr null, ptr %error", "store ptr null, ptr %p"],
    ] {
        let [first, second] = pair.map(|instruction| format!("{instruction} unreachable"));
        assert!(!merged(&first, &second), "{first}");
    }
}

#[test]
fn the_address_of_an_erased_block_is_still_not_null() {
    let text = "define ptr @f() { ret ptr blockaddress(@f, %dead)  dead: unreachable }";
    assert!(rewritten(text).contains("ret ptr blockaddress(@f, %tag.0)"));
    assert!(after(&["--canonicalize"], text).contains("ret ptr inttoptr (i32 1 to ptr)"));
}

#[test]
fn a_private_symbol_lives_while_a_constant_or_metadata_names_it() {
    for (user, is_kept) in [
        ("@g = global i64 ptrtoint (ptr @f to i64)", true),
        ("@g = global { ptr } { ptr dso_local_equivalent @f }", true),
        ("!0 = !{!{ptr @f}}", true),
        ("define void @g() prefix ptr @f { ret void }", true),
        ("@g = global i8 0", false),
    ] {
        let text = output(&["--from=llvm"], &format!("declare void @f() {user}"));
        let text = text.replace("llvm.func @f()", "llvm.func @f() attributes {sym_visibility = \"private\"}");
        assert_eq!(output(&["--symbol-dce"], &text).contains("llvm.func @f()"), is_kept, "{user}");
    }
}
