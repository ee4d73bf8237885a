//! The reader gives MLIR's form where that says exactly the same, and the writer turns it back.

use crate::{assert_refused, output, rewritten};

const INTRINSICS: &str = include_str!("../../mlir/llvm/intrinsics.mlir");
const MODULE: &str = include_str!("../../mlir/llvm/module.mlir");

fn written(mlir: &str) -> String {
    output(&["--emit=llvm"], mlir)
}

#[track_caller]
fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "no {piece:?} in\n{text}");
    }
}

/// Checks that `llvm` is read as a module with all of `forms`, and that `spelled` comes back from its text.
#[track_caller]
fn assert_read_as(llvm: &str, forms: &[&str], spelled: &str) {
    let read = output(&["--from=llvm"], llvm);
    assert_has(&read, forms);
    assert_has(&written(&read), &[spelled]);
    assert_eq!(written(&read), rewritten(llvm));
}

#[test]
fn each_intrinsic_is_written_and_read_back_as_its_op() {
    let names = |text: &str| -> Vec<String> {
        let name = |rest: &str| rest.split(['(', '"', ' ', '\n']).next().unwrap().to_owned();
        text.split("llvm.intr.").skip(1).map(name).collect()
    };
    let mut wanted = names(INTRINSICS);
    // The op has a result even though the intrinsic has none, so the reader gives an `llvm.call`.
    wanted.retain(|name| name != "coro.end");
    let mut found = names(&output(&["--from=llvm"], &written(INTRINSICS)));
    found.retain(|name| name != "coro.end");
    assert_eq!(found, wanted);
}

#[test]
fn the_ops_of_a_module_are_written() {
    assert_has(
        &written(MODULE),
        &[
            r#"target datalayout = "e-m:e-S128-n8:16-Fn32-p0:64:64:64:64-p1:32:32:64:32-i64:32:64-f80:128""#,
            "@few = global [3 x i32] [i32 0, i32 5, i32 0]",
            "{ ptr getelementptr inbounds (i8, ptr @text, i32 1), [2 x i64] [i64 0, i64 ptrtoint (ptr @text to i64)] }",
            "@other = weak dso_local hidden alias i16, ptr getelementptr (i8, ptr @grid, i32 2)",
            "@picked = weak dso_local hidden ifunc void (), ptr @pick",
            "@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 9, ptr @start, ptr @grid }]",
            r#"tail call i32 asm sideeffect alignstack inteldialect "mov $0, $1", "=r,*m"(ptr elementtype(i32) %1)"#,
            r#"allocsize(0) allockind("alloc,zeroed") "alloc-family"="own" nofree "plain""#,
            r#"uwtable(sync) vscale_range(1,4) "frame-pointer"="non-leaf" "target-features"="+sve,-neon""#,
            r#"!{i32 4, !"probe-stack", !"inline-asm"}"#,
            r#"!{!"-lm", !"-lz"}"#,
        ],
    );
    assert_has(&written("llvm.mlir.global_ctors ctors = [], priorities = [], data = []"), &["}] zeroinitializer"]);
}

#[test]
fn a_global_must_compute_a_constant() {
    let text =
        "llvm.func @f() -> i8\nllvm.mlir.global @g() : i8 {\n%0 = llvm.call @f() : () -> i8\nllvm.return %0 : i8 }";
    assert_refused(&["--emit=llvm"], text, 3, "");
}

#[test]
fn constants_become_ops() {
    let grid = "@g = global [2 x [1 x i8]] [[1 x i8] [i8 1], [1 x i8] [i8 2]]";
    assert_read_as(grid, &["dense<[[1], [2]]> : tensor<2x1xi8>"], grid);
    let pair = "@g = global { ptr, i64 } { ptr @g, i64 ptrtoint (ptr @g to i64) }";
    assert_read_as(pair, &["llvm.insertvalue", "llvm.ptrtoint", "llvm.return"], pair);
    let returned = "ret ptr getelementptr inbounds inrange(-8, 8) (i8, ptr @f, i64 8)";
    let forms = ["llvm.getelementptr inbounds", "llvm.constant_expr", "llvm.inrange"];
    assert_read_as(&format!("define ptr @f() {{ {returned} }}"), &forms, returned);
}

#[test]
fn attributes_become_properties_or_pass_through() {
    let attributes = r#"nounwind memory(read) "target-cpu"="z" allocsize(0,1) cold "k"="v""#;
    let forms =
        ["no_unwind", "#llvm.memory_effects<other = read", r#"target_cpu = "z""#, r#"["allocsize", "1"], "cold""#];
    assert_read_as(&format!("declare ptr @f(i8, i8) {attributes}"), &forms, attributes);
    assert_read_as(
        "define void @f() { call void @f() cold ret void }",
        &[r#"llvm.passthrough = ["cold"]"#],
        "{ cold }",
    );
    // In a passthrough list, this would be the keyword.
    assert_read_as(r#"declare void @f() "cold""#, &["#llvm.attrs"], r#"{ "cold" }"#);
}

#[test]
fn a_call_becomes_an_op_only_if_nothing_is_lost() {
    for (call, form) in [
        ("tail call void @llvm.memset.p0.i8(ptr align 4 %0, i8 0, i8 %1, i1 true)", "isVolatile = true"),
        ("call void @llvm.lifetime.start.p0(ptr nonnull %0)", "llvm.intr.lifetime.start"),
        (r#"call void asm sideeffect "nop", "r"(i8 %1)"#, "llvm.inline_asm has_side_effects"),
        // The arguments of LLVM 21, a promise that may be broken, and assembly that unwinds.
        ("call void @llvm.lifetime.start.p0(i64 1, ptr %0)", "llvm.call @llvm.lifetime"),
        ("call noundef i8 @llvm.ctpop.i8(i8 %1)", "llvm.call @llvm.ctpop"),
        (r#"call void asm unwind "nop", ""()"#, "#llvm.expr<asm"),
    ] {
        assert_read_as(&format!("define void @f(ptr %0, i8 %1) {{ {call} ret void }}"), &[form], call);
    }
}

#[test]
fn a_constrained_intrinsic_is_strict() {
    let text =
        "llvm.func @f(%x: f32) { %0 = llvm.intr.experimental.constrained.fpext %x ignore : f32 to f64 llvm.return }";
    assert_has(&written(text), &[r#"metadata !"fpexcept.ignore") strictfp"#]);
}

#[test]
fn a_variadic_intrinsic_is_declared_so() {
    let text = r#"llvm.func @f(%x: i8) { llvm.call_intrinsic "llvm.fake.use"(%x) : (i8) -> () llvm.return }"#;
    assert_has(&written(text), &["call void (...) @llvm.fake.use(i8 %0)", "declare void @llvm.fake.use(...)"]);
}

#[test]
fn the_order_of_a_phi_is_kept() {
    let text = "define i8 @f(i1 %0) { br i1 %0, label %2, label %3  2: br label %3
                3: %4 = phi i8 [ 2, %2 ], [ 1, %1 ]  ret i8 %4 }";
    assert_read_as(text, &["llvm.phi_order"], "phi i8 [ 2, %2 ], [ 1, %1 ]");
}

#[test]
fn lists_of_the_module_become_ops_and_attributes() {
    let start =
        "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @f, ptr null }]";
    assert_read_as(
        &format!("{start} define void @f() {{ ret void }}"),
        &["llvm.mlir.global_ctors ctors = [@f]"],
        start,
    );
    let flag = r#"!{i32 1, !"wchar_size", i32 4}"#;
    assert_read_as(&format!("!llvm.module.flags = !{{!0}} !0 = {flag}"), &["llvm.module_flags"], flag);
    assert_read_as(r#"!own = !{!0} !0 = !{!"a", i8 1}"#, &["llvm.named_metadata = "], r#"!{!"a", i8 1}"#);
}

#[test]
fn overflow_flags_may_be_given_as_their_attribute() {
    let text = r#"llvm.func @f(%n: i32) -> i32 {
      %0 = "llvm.add"(%n, %n) <{overflowFlags = #llvm.overflow<nsw>}> : (i32, i32) -> i32
      llvm.return %0 : i32
    }"#;
    assert!(isogloss_tests::run(&[], text).output.contains("llvm.add %arg0, %arg0 overflow<nsw> : i32"));
    assert!(isogloss_tests::run(&["--emit=llvm"], text).output.contains("add nsw i32"));
}
