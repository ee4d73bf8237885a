//! Inlining, constants across calls, and dead symbols, on LLVM IR.

use crate::{after, check};

const DECLARATIONS: &str =
    "declare void @g(ptr)  declare i32 @setjmp(ptr) returns_twice  declare i32 @one(...)  declare i32 @two(...)";

/// A module in which `@f` calls `@callee`.
fn module(header: &str, body: &str, call: &str) -> String {
    format!("{DECLARATIONS}  define {header} {{ {body}  ret void }}  define void @f(ptr %p) {{ {call}  ret void }}")
}

#[test]
fn a_function_that_needs_its_own_frame_is_not_inlined() {
    let (plain, call) = ("void @callee(ptr %p)", "call void @callee(ptr %p)");
    for (header, body, call, is_inlined) in [
        (plain, "call void @g(ptr %p)", call, true),
        ("linkonce_odr void @callee(ptr %p)", "", call, true),
        ("weak void @callee(ptr %p)", "", call, false),
        ("linkonce void @callee(ptr %p)", "", call, false),
        ("void @callee(ptr %p) noinline", "", call, false),
        ("void @callee(ptr %p) naked", "", call, false),
        ("void @callee(ptr %p) strictfp", "", call, false),
        ("void @callee(ptr %p) \"target-features\"=\"+avx\"", "", call, false),
        ("fastcc void @callee(ptr %p)", "", call, false),
        (plain, "", "call void @callee(ptr %p) noinline", false),
        (plain, "", "call void @callee(ptr %p) [ \"deopt\"() ]", false),
        (plain, "", "musttail call void @callee(ptr %p)", false),
        (plain, "%r = call i32 @setjmp(ptr %p)", call, false),
        (plain, "musttail call void @g(ptr %p)", call, false),
        (plain, "call void @callee(ptr null)", call, false),
        (plain, "%a = call ptr @llvm.returnaddress(i32 0)  call void @g(ptr %a)", call, false),
        (plain, "%n = load i32, ptr %p  %s = alloca i8, i32 %n  call void @g(ptr %s)", call, false),
        (plain, "%s = alloca [9000 x i8]  call void @g(ptr %s)", call, false),
        (plain, "call void @g(ptr blockaddress(@callee, %l))  br label %l  l:", call, false),
        ("void @callee(ptr %p, ...)", "", "call void (ptr, ...) @callee(ptr %p)", true),
        (
            "void @callee(ptr %p, ...)",
            "call void @llvm.va_start.p0(ptr %p)",
            "call void (ptr, ...) @callee(ptr %p)",
            false,
        ),
    ] {
        let output = after("--inline", &module(header, body, call));
        let caller = output.split_once("define void @f").unwrap().1;
        assert_eq!(!caller.contains("@callee(ptr %0"), is_inlined, "{header} {body} {call}\n{output}");
    }
}

#[test]
fn the_cost_decides() {
    let body = "call void @g(ptr %p)  ".repeat(30);
    let (once, twice) = ("call void @callee(ptr %p)", "call void @callee(ptr %p)  call void @callee(ptr %p)");
    for (flags, header, calls, is_inlined) in [
        ("--inline", "void @callee(ptr %p)", once, false),
        ("--inline=threshold=200", "void @callee(ptr %p)", once, true),
        ("--inline", "void @callee(ptr %p) alwaysinline", twice, true),
        ("--inline", "internal void @callee(ptr %p)", once, true),
        ("--inline", "internal void @callee(ptr %p)", twice, false),
        ("--inline=threshold=200", "void @callee(ptr %p) cold", once, false),
    ] {
        check(
            flags,
            &module(header, &body, calls),
            &[if is_inlined { "no call void @callee" } else { "call void @callee" }],
        );
    }
}

#[test]
fn slots_and_copies_of_arguments_go_to_the_entry_block() {
    let call = "br label %l  l: call void @callee(ptr byval({ i8, i64 }) %p)  br label %l  dead:";
    let body = "%s = alloca i32  tail call void @g(ptr %s)  call void @g(ptr %p)";
    let output = after("--inline", &module("internal void @callee(ptr byval({ i8, i64 }) align 16 %p)", body, call));
    let (entry, looped) = output.split_once("br label").unwrap();
    assert!(entry.contains("alloca i32") && entry.contains("alloca { i8, i64 }, align 16"), "{output}");
    assert!(looped.contains("i64 16, i1 false)") && !looped.contains("alloca") && !looped.contains("tail"), "{output}");
}

#[test]
fn alias_scopes_do_not_outlive_their_function() {
    let body = "call void @llvm.experimental.noalias.scope.decl(metadata !2)  store i8 0, ptr %p, !alias.scope !2  store i8 1, ptr null, !noalias !2";
    let text = module("internal void @callee(ptr %p)", body, "call void @callee(ptr %p)");
    check(
        "--inline",
        &format!("{text} !0 = distinct !{{!0}}  !1 = distinct !{{!1, !0}}  !2 = !{{!1}}"),
        &["store i8 0", "no !alias.scope", "no !noalias", "no call void"],
    );
}

#[test]
fn an_exception_from_an_inlined_body_reaches_the_pad_of_the_invoke() {
    let text = |personality: &str| {
        format!(
            "{DECLARATIONS}  @kind = external constant i8
             define internal void @callee() personality ptr {personality} {{
               call void @g(ptr null)
               invoke void @g(ptr @g) to label %done unwind label %pad
             pad: %e = landingpad {{ ptr, i32 }} cleanup  resume {{ ptr, i32 }} %e
             done: ret void }}
             define ptr @f() personality ptr @one {{
               invoke void @callee() to label %done unwind label %pad
             pad: %e = landingpad {{ ptr, i32 }} catch ptr @kind  %r = extractvalue {{ ptr, i32 }} %e, 0  ret ptr %r
             done: ret ptr null }}"
        )
    };
    let output = after("--inline", &text("@one"));
    assert!(output.contains("invoke void @g(ptr null)") && output.contains("phi { ptr, i32 }"), "{output}");
    assert!(output.matches("catch ptr @kind").count() == 2 && !output.contains("resume"), "{output}");
    check("--inline", &text("@two"), &["invoke void @callee"]);
}

#[test]
fn an_inlined_op_says_where_it_was_called() {
    let text = format!(
        "declare void @g()
         define internal void @callee() !dbg !20 {{ call void @g(), !dbg !21  ret void }}
         !21 = !DILocation(line: 9, scope: !20)
         define void @f() !dbg !3 {{ call void @callee(), !dbg !7  ret void }}
         !20 = distinct !DISubprogram(name: \"callee\", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition) {}",
        crate::memory::DEBUG_INFO
    );
    check("--inline", &text, &["no @callee", "line: 9", "inlinedAt: "]);
    check("--inline", &text.replace("!dbg !21", "!dbg !DILocation(line: 8, scope: !20)"), &["call void @callee"]);
}

#[test]
fn constants_cross_only_the_calls_that_are_all_known() {
    for (header, call, wanted) in [
        ("internal ptr @callee(ptr %a)", "call ptr @callee(ptr @x)", "ret ptr @x"),
        ("ptr @callee(ptr %a)", "call ptr @callee(ptr @x)", "no ret ptr @x"),
        ("internal ptr @callee(ptr byval(i8) %a)", "call ptr @callee(ptr byval(i8) @x)", "no ret ptr @x"),
    ] {
        check(
            "--sccp",
            &format!(
                "@x = global i8 0  define {header} {{ ret ptr %a }}  define ptr @f() {{ %r = {call}  ret ptr %r }}"
            ),
            &[wanted],
        );
    }
    for (linkage, call, is_known) in [("", "call", true), ("linkonce_odr", "call", false), ("", "musttail call", false)]
    {
        let text = format!(
            "define {linkage} i8 @callee() {{ ret i8 1 }}  define i8 @f() {{ %r = {call} i8 @callee()  ret i8 %r }}"
        );
        check("--sccp", &text, &[if is_known { "no ret i8 %" } else { "ret i8 %" }]);
    }
}

#[test]
fn linkage_says_which_symbols_may_go() {
    for (linkage, goes) in [
        ("internal", true),
        ("private", true),
        ("linkonce_odr", true),
        ("available_externally", true),
        ("weak_odr", false),
        ("weak", false),
        ("", false),
    ] {
        let text = format!("@v = {linkage} global ptr @f  define {linkage} ptr @f() {{ ret ptr @v }}");
        check("--symbol-dce", &text, if goes { &["no @f", "no @v"] } else { &["@f()", "@v ="] });
    }
    let used = "@llvm.used = appending global [1 x ptr] [ptr @v], section \"llvm.metadata\"  @v = internal global i8 0";
    check("--symbol-dce", used, &["@v ="]);
    let group = "$group = comdat any  @v = linkonce_odr global i8 0, comdat($group)  @guard = linkonce_odr global i8 0, comdat($group)";
    check("--symbol-dce", group, &["no @guard"]);
    check("--symbol-dce", &format!("{group}  @user = global ptr @v"), &["@guard ="]);
}

#[test]
fn a_naked_function_does_not_show_its_result() {
    let text = r#"define i32 @callee() naked { call void asm sideeffect "movl $$3, %eax; ret", ""()  ret i32 undef }
        define i32 @f() { %r = call i32 @callee()  ret i32 %r }"#;
    check("--sccp", text, &["ret i32 %"]);
}

#[test]
fn an_alias_stays_with_the_comdat_of_what_it_names() {
    for (linkage, wanted) in [("linkonce_odr", "@other ="), ("internal", "no @other")] {
        let text = format!("$v = comdat any  @v = weak_odr global i8 0, comdat  @other = {linkage} alias i8, ptr @v");
        check("--symbol-dce", &text, &[wanted]);
    }
}

#[test]
fn a_definition_that_the_loader_may_replace_is_not_relied_on() {
    for (flag, marks, is_known) in [(1, "", false), (0, "", true), (1, "dso_local", true), (1, "hidden", true)] {
        let text = format!(
            "@v = {marks} constant i8 7  define {marks} i8 @callee() {{ ret i8 7 }}
             define void @f(ptr %p) {{ %r = call i8 @callee()  store i8 %r, ptr %p  ret void }}
             define i16 @g() {{ %r = load i8, ptr @v  %wide = zext i8 %r to i16  ret i16 %wide }}
             !llvm.module.flags = !{{!0}}  !0 = !{{i32 1, !\"SemanticInterposition\", i32 {flag}}}"
        );
        check("--optimize", &text, if is_known { &["store i8 7", "ret i16 7"] } else { &["store i8 %", "ret i16 %"] });
    }
}
