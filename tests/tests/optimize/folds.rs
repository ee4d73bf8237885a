//! The folds and patterns of the `llvm` dialect, and the simplification of its branches.

use crate::{after, check};

/// Each case is the body of a function of `%x`, `%y`, `%c` and `%p` that computes `%r`, and what must be left of it.
#[track_caller]
fn check_results(flags: &str, ty: &str, cases: &[(&str, &str)]) {
    for (body, wanted) in cases {
        let text = format!("define {ty} @f(i8 %x, i8 %y, i1 %c, ptr %p, double %d) {{ {body}  ret {ty} %r }}");
        check(flags, &text, &[wanted]);
    }
}

#[test]
fn constants_fold() {
    let cases = [
        ("%r = add i8 1, 1", "ret i8 2"),
        ("%a = mul i8 16, 17  %r = ashr i8 %a, 2", "ret i8 4"),
        ("%r = sdiv i8 -7, 2", "ret i8 -3"),
        ("%r = urem i8 -1, 16", "ret i8 15"),
        ("%r = shl i8 1, 8", "ret i8 poison"),
        ("%r = add i8 %x, poison", "ret i8 poison"),
        ("%r = and i8 %x, undef", "ret i8 0"),
        ("%r = zext i1 undef to i8", "ret i8 0"),
        ("%r = fptosi double -3.9 to i8", "ret i8 -3"),
        ("%a = fcmp ult double 0x7FF8000000000000, 1.0  %r = sext i1 %a to i8", "ret i8 -1"),
        ("%a = icmp slt i8 -1, 0  %r = select i1 %a, i8 %y, i8 %x", "ret i8 %1"),
        ("%r = extractvalue { i1, [2 x i8] } { i1 true, [2 x i8] c\"ab\" }, 1, 1", "ret i8 98"),
        ("%r = freeze i8 poison", "ret i8 0"),
    ];
    check_results("--canonicalize", "i8", &cases);
    check_results("--sccp", "i8", &cases[..10]);
}

#[test]
fn identities_hold() {
    check_results(
        "--canonicalize",
        "i8",
        &[
            ("%r = add nsw i8 0, %x", "ret i8 %0"),
            ("%a = add i8 %x, %y  %r = sub i8 %a, %x", "ret i8 %1"),
            ("%a = zext i8 %y to i32  %b = and i32 %a, 255  %r = trunc i32 %b to i8", "ret i8 %1"),
            ("%a = lshr i8 %x, 4  %r = and i8 %a, 48", "ret i8 0"),
            (
                "%a = insertvalue { i8, i8 } poison, i8 %x, 0  %b = insertvalue { i8, i8 } %a, i8 %y, 1  %r = extractvalue { i8, i8 } %b, 0",
                "ret i8 %0",
            ),
            ("%a = insertelement <2 x i8> poison, i8 %y, i32 1  %r = extractelement <2 x i8> %a, i64 1", "ret i8 %1"),
            ("%a = getelementptr [2 x i8], ptr %p, i64 0, i32 0  %r = load i8, ptr %a", "load i8, ptr %3"),
            ("%r = udiv i8 %x, 8", "lshr i8 %0, 3"),
            (
                "%a = zext i1 %c to i32  %b = icmp eq i32 %a, 0  %r = select i1 %b, i8 %x, i8 %y",
                "select i1 %2, i8 %1, i8 %0",
            ),
        ],
    );
}

#[test]
fn intrinsics_fold() {
    let cases = [
        ("%r = call i8 @llvm.ctpop.i8(i8 7)", "ret i8 3"),
        ("%r = call i8 @llvm.ctlz.i8(i8 7, i1 false)", "ret i8 5"),
        ("%r = call i8 @llvm.cttz.i8(i8 0, i1 false)", "ret i8 8"),
        ("%r = call i8 @llvm.abs.i8(i8 -5, i1 true)", "ret i8 5"),
        ("%r = call i8 @llvm.smax.i8(i8 -5, i8 2)", "ret i8 2"),
        ("%r = call i8 @llvm.umax.i8(i8 -5, i8 2)", "ret i8 -5"),
        ("%r = call i8 @llvm.fshl.i8(i8 1, i8 -128, i8 9)", "ret i8 3"),
        ("%r = call i8 @llvm.expect.i8(i8 %y, i8 1)", "ret i8 %1"),
        ("%a = call i16 @llvm.bswap.i16(i16 258)  %r = trunc i16 %a to i8", "ret i8 1"),
        (
            "%a = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 127, i8 1)  %b = extractvalue { i8, i1 } %a, 1  %r = zext i1 %b to i8",
            "ret i8 1",
        ),
        ("%a = call double @llvm.fabs.f64(double -2.0)  %r = fptoui double %a to i8", "ret i8 2"),
    ];
    check_results("--canonicalize", "i8", &cases);
}

#[test]
fn flags_go_where_they_may_no_longer_hold() {
    check_results(
        "--canonicalize",
        "i8",
        &[
            ("%a = add nsw i8 %x, 100  %r = add nsw i8 %a, 100", "add i8 %0, -56"),
            ("%r = sub nuw i8 %x, 1", "add i8 %0, -1"),
            ("%r = mul nsw i8 %x, -128", "shl i8 %0, 7"),
        ],
    );
    check_results(
        "--cse",
        "i8",
        &[("%a = add nsw i8 %x, %y  %b = add i8 %x, %y  %r = xor i8 %a, %b", "add i8 %0, %1")],
    );
}

#[test]
fn what_cannot_be_proved_stays() {
    check_results(
        "--optimize",
        "i8",
        &[
            ("%r = udiv i8 1, 0", "udiv i8 1, 0"),
            ("%r = sdiv i8 -128, -1", "sdiv i8 -128, -1"),
            ("%r = select i1 %c, i8 %x, i8 undef", "select"),
            ("%r = freeze i8 %x", "freeze"),
            ("%a = add nsw i8 %x, 1  %r = freeze i8 %a", "freeze"),
            ("%r = sdiv i8 %x, 8", "sdiv"),
            ("%a = fadd double %d, 0.0  %r = fptosi double %a to i8", "fadd"),
            ("%a = fadd nsz double %d, 0.0  %r = fptosi double %a to i8", "no fadd"),
            ("%a = fdiv double 0.0, 0.0  %r = fptosi double %a to i8", "fdiv"),
        ],
    );
}

#[test]
fn branches_on_constants_become_jumps() {
    let rest = "a: br label %end  b: br label %end  end: %r = phi i8 [ 1, %a ], [ 2, %b ]";
    for (branch, wanted) in [
        ("br i1 false, label %a, label %b", "{\n  ret i8 2"),
        ("switch i8 3, label %b [ i8 3, label %a ]", "{\n  ret i8 1"),
        ("switch i8 4, label %b [ i8 3, label %a ]", "{\n  ret i8 2"),
    ] {
        check_results("--canonicalize", "i8", &[(&format!("{branch} {rest}"), wanted)]);
    }
    let chosen = format!("br i1 %c, label %a, label %b  {rest}");
    check_results("--simplify-cfg --canonicalize", "i8", &[(&chosen, "select i1 %2, i8 1, i8 2")]);
}

#[test]
fn a_jump_is_threaded_where_the_next_branch_is_known() {
    let text = "declare void @g(i8)  define void @f(i1 %c, i1 %d) {
        entry: br i1 %c, label %right, label %join
        right: call void @g(i8 0)  br label %join
        join: %both = phi i1 [ false, %entry ], [ %d, %right ]  br i1 %both, label %yes, label %no
        yes: call void @g(i8 1)  ret void
        no: call void @g(i8 2)  ret void }";
    check("--simplify-cfg --canonicalize", text, &["no phi", "@g(i8 1)", "@g(i8 2)"]);
}

#[test]
fn a_test_that_repeats_an_earlier_one_is_decided() {
    let text = |first: &str| {
        format!(
            "declare void @g(i8)  define void @f(i1 %c) {{ br i1 %c, label %again, label %{first}
             again: call void @g(i8 0)  br i1 %c, label %end, label %other
             other: call void @g(i8 1)  ret void
             end: ret void }}"
        )
    };
    check("--simplify-cfg", &text("end"), &["no @g(i8 1)"]);
    check("--simplify-cfg", &text("again"), &["@g(i8 1)"]);
}

#[test]
fn a_load_from_one_of_two_slots_lets_both_go() {
    let body = "%a = alloca i8  %b = alloca i8  store i8 %x, ptr %a  store i8 %y, ptr %b
        %s = select i1 %c, ptr %a, ptr %b  %r = load i8, ptr %s";
    check_results("--optimize", "i8", &[(body, "{\n  %6 = select i1 %2, i8 %0, i8 %1")]);
}

#[test]
fn a_block_whose_address_is_taken_is_not_merged() {
    let text = "@a = global ptr blockaddress(@f, %next)  declare void @g()
        define void @f() { br label %next  next: call void @g()  ret void }";
    check("--optimize", text, &["blockaddress(@f, %tag.0)"]);
}

#[test]
fn ops_that_differ_only_in_their_source_line_are_merged() {
    let text = format!(
        "define i8 @f(i8 %x) !dbg !3 {{ %a = mul i8 %x, %x, !dbg !7
         %b = mul i8 %x, %x, !dbg !8  %c = add i8 %a, %b
         %r = sub i8 %c, 1, !dbg !8  ret i8 %r }} !8 = !DILocation(line: 2, scope: !3) {}",
        crate::memory::DEBUG_INFO
    );
    let output = after("--cse --canonicalize", &text);
    assert_eq!(output.matches("mul i8").count(), 1, "{output}");
    assert!(output.contains(", -1, !dbg"), "{output}");
}

#[test]
fn a_subnormal_operand_folds_only_where_it_is_not_flushed() {
    let (subnormal, normal) = ("0x36A0000000000000", "0x3810000000000000");
    for (attributes, operand, folds) in [
        ("", subnormal, true),
        (r#""denormal-fp-math"="ieee,ieee""#, subnormal, true),
        (r#""denormal-fp-math"="preserve-sign,preserve-sign""#, subnormal, false),
        (r#""denormal-fp-math-f32"="dynamic,dynamic""#, subnormal, false),
        (r#""denormal-fp-math"="preserve-sign,preserve-sign""#, normal, true),
    ] {
        let text = format!("define i1 @f() {attributes} {{ %r = fcmp ogt float {operand}, 0.0  ret i1 %r }}");
        check("--canonicalize", &text, &[if folds { "ret i1 true" } else { "fcmp" }]);
    }
}

#[test]
fn a_branch_agrees_with_the_frozen_value_that_it_tests() {
    // If the edge with `undef` went straight to `%zero`, the function could return something other than 0.
    let text = "declare void @g()
        define i32 @f(i1 %c, i1 %d, i32 %x) { br i1 %c, label %join, label %a
        a: call void @g()  br i1 %d, label %join, label %b
        b: call void @g()  br label %join
        join: %p = phi i32 [undef, %0], [0, %a], [%x, %b]
          %frozen = freeze i32 %p  %z = icmp eq i32 %frozen, 0  br i1 %z, label %zero, label %other
        zero: ret i32 %frozen
        other: call void @g()  ret i32 0 }";
    assert_eq!(after("--simplify-cfg", text).matches("freeze").count(), 1);
}
