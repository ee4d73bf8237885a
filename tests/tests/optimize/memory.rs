//! Promotion of slots, forwarding of stores and removal of dead ones, on LLVM IR.

use crate::{after, check};

/// A subprogram `!3`, with the variables `!5` of 32 bits and `!6` of 64.
pub(crate) const DEBUG_INFO: &str = r#"
    !llvm.dbg.cu = !{!0}
    !llvm.module.flags = !{!2}
    !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
    !1 = !DIFile(filename: "f.c", directory: "")
    !2 = !{i32 2, !"Debug Info Version", i32 3}
    !3 = distinct !DISubprogram(name: "f", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
    !4 = !DISubroutineType(types: !{})
    !5 = !DILocalVariable(name: "n", scope: !3, type: !DIBasicType(name: "int", size: 32))
    !6 = !DILocalVariable(name: "pair", scope: !3, type: !DIBasicType(name: "long", size: 64))
    !7 = !DILocation(line: 1, scope: !3)"#;

fn function(body: &str) -> String {
    format!(
        "@a = global i32 0  @b = global i32 0  @same = alias i32, ptr @a
         @fixed = constant [2 x i32] [i32 5, i32 6]  @weak = weak constant i32 5
         declare void @g(ptr)  declare i32 @pure() nounwind willreturn memory(read)
         define i32 @f(ptr %p, ptr %q, ptr noalias %only, i32 %x, i1 %c) {{ {body} }}"
    )
}

#[test]
fn mem2reg_takes_only_slots_of_one_type() {
    let plain = function(
        "%s = alloca i32  store i32 1, ptr %s  br i1 %c, label %a, label %b  a: store i32 %x, ptr %s  br label %b  b: %r = load i32, ptr %s  ret i32 %r",
    );
    check("--mem2reg", &plain, &["no alloca", "phi i32"]);
    let punned = function("%s = alloca i32  store float 1.0, ptr %s  %r = load i32, ptr %s  ret i32 %r");
    check("--mem2reg", &punned, &["alloca"]);
    check("--sroa --canonicalize", &punned, &["ret i32 1065353216"]);
}

#[test]
fn a_slot_stays_if_something_else_may_reach_it() {
    for user in [
        "call void @g(ptr %s)",
        "store ptr %s, ptr %p",
        "store volatile i32 1, ptr %s",
        "store atomic i32 1, ptr %s seq_cst, align 4",
        "%i = ptrtoint ptr %s to i64",
        "%e = getelementptr i8, ptr %s, i32 %x  store i8 1, ptr %e",
        "call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 4, i1 true)",
        "store i64 0, ptr %s",
    ] {
        check("--sroa", &function(&format!("%s = alloca i32  {user}  %r = load i32, ptr %s  ret i32 %r")), &["alloca"]);
    }
}

#[test]
fn a_slot_whose_address_was_in_another_goes_too() {
    let body = "%s = alloca i32  %t = alloca ptr  %u = alloca ptr  store ptr %s, ptr %t  store ptr %t, ptr %u
        %t2 = load ptr, ptr %u  %s2 = load ptr, ptr %t2  store i32 7, ptr %s2  %r = load i32, ptr %s  ret i32 %r";
    check("--mem2reg", &function(body), &["no alloca", "ret i32 7"]);
}

#[test]
fn bytes_are_counted_in_the_order_of_the_target() {
    let body = function(
        "%s = alloca i32  store i32 258, ptr %s  %e = getelementptr i8, ptr %s, i64 3  store i8 1, ptr %e  %r = load i32, ptr %s  ret i32 %r",
    );
    check("--sroa --canonicalize", &format!("target datalayout = \"e\" {body}"), &["ret i32 16777474"]);
    check("--sroa --canonicalize", &format!("target datalayout = \"E\" {body}"), &["ret i32 257"]);
    // A pass that is nested in a function knows the layout too.
    let nested = "--pass-pipeline=builtin.module(llvm.func(sroa,canonicalize))";
    check(nested, &format!("target datalayout = \"E\" {body}"), &["ret i32 257"]);
}

#[test]
fn a_copy_through_a_slot_keeps_its_padding_and_its_pointers() {
    let through = |ty: &str, size: usize| {
        let copy = |to: &str, from: &str| {
            format!("call void @llvm.memcpy.p0.p0.i64(ptr {to}, ptr {from}, i64 {size}, i1 false)")
        };
        function(&format!("%s = alloca {ty}  {}  {}  ret i32 0", copy("%s", "%p"), copy("%q", "%s")))
    };
    check("--sroa", &through("{ i8, i32 }", 8), &["no alloca", "store i32"]);
    assert_eq!(after("--sroa", &through("{ i8, i32 }", 8)).matches("store i32").count(), 2);
    check("--sroa", &through("{ ptr addrspace(1), i64 }", 16), &["no alloca", "store ptr addrspace(1)"]);
    check("--sroa", &through("[1000 x i8]", 1000), &["alloca", "i64 1000"]);
    let punned = "%s = alloca i64  store i64 1, ptr %s  %v = load ptr addrspace(1), ptr %s  store ptr addrspace(1) %v, ptr %p  ret i32 0";
    check("--sroa", &function(punned), &["alloca", "no inttoptr"]);
}

#[test]
fn debug_records_follow_a_variable_out_of_its_slot() {
    let text = format!(
        "define i32 @f(i32 %x, i1 %c) !dbg !3 {{
           %n = alloca i32  %pair = alloca {{ i32, i32 }}
           #dbg_declare(ptr %n, !5, !DIExpression(), !7)
           #dbg_declare(ptr %pair, !6, !DIExpression(), !7)
           store i32 1, ptr %n  store i32 2, ptr %pair
           %second = getelementptr i8, ptr %pair, i64 4  store i32 3, ptr %second
           br i1 %c, label %a, label %b
         a: store i32 %x, ptr %n  br label %b
         b: %r = load i32, ptr %n  ret i32 %r }} {DEBUG_INFO}"
    );
    let wanted = [
        "no alloca",
        "no #dbg_declare",
        "#dbg_value(i32 1,",
        "#dbg_value(i32 %0,",
        "#dbg_value(i32 %5,",
        "fragment, 0, 32",
        "fragment, 32, 32",
    ];
    check("--sroa", &text, &wanted);
}

#[test]
fn a_load_gets_the_stored_value_unless_something_may_have_changed_it() {
    for (target, between, is_forwarded) in [
        ("%p", "", true),
        ("%p", "store i32 2, ptr %q", false),
        ("%p", "store i32 2, ptr %only", true),
        ("%p", "%e = getelementptr i32, ptr %p, i64 1  store i32 2, ptr %e", true),
        ("%p", "%e = getelementptr i8, ptr %p, i64 3  store i8 2, ptr %e", false),
        ("%p", "%s = alloca i32  store i32 2, ptr %s", true),
        ("%p", "call void @g(ptr null)", false),
        ("%p", "%v = call i32 @pure() nounwind willreturn memory(read)", true),
        ("%p", "%v = load atomic i32, ptr %only acquire, align 4", false),
        ("%p", "fence seq_cst", false),
        ("%p", "br i1 %c, label %a, label %b  a: store i32 2, ptr %only  br label %b  b:", true),
        ("%p", "br i1 %c, label %a, label %b  a: store i32 2, ptr %q  br label %b  b:", false),
        ("@a", "store i32 2, ptr @b", true),
        ("@a", "store i32 2, ptr @same", false),
    ] {
        let body = format!("store i32 1, ptr {target}  {between}  %r = load i32, ptr {target}  ret i32 %r");
        check("--forward-stores", &function(&body), &[if is_forwarded { "ret i32 1" } else { "no ret i32 1" }]);
    }
    let looping = "store i32 1, ptr %p  br label %l  l: %r = load i32, ptr %p  store i32 %x, ptr %q  br i1 %c, label %l, label %e  e: ret i32 %r";
    check("--forward-stores", &function(looping), &["load i32"]);
    check(
        "--forward-stores",
        &function("store i32 1, ptr %p  %r = load volatile i32, ptr %p  ret i32 %r"),
        &["load volatile"],
    );
    let promising = "%v = load i32, ptr %p, !range !{i32 0, i32 2}  %r = load i32, ptr %p  ret i32 %r";
    assert_eq!(after("--forward-stores", &function(promising)).matches("load i32").count(), 2);
}

#[test]
fn the_types_of_the_source_keep_accesses_apart() {
    let types = r#"!0 = !{!"root"}  !1 = !{!"char", !0, i64 0}  !2 = !{!"int", !1, i64 0}  !3 = !{!"float", !1, i64 0}
        !4 = !{!"pair", !2, i64 0, !2, i64 4}  !5 = !{!"other root"}  !6 = !{!"foreign", !5, i64 0}"#;
    for (first, second, are_apart) in [
        ("!2, !2, i64 0", "!3, !3, i64 0", true),
        ("!2, !2, i64 0", "!2, !2, i64 0", false),
        ("!2, !2, i64 0", "!1, !1, i64 0", false),
        ("!4, !2, i64 0", "!4, !2, i64 4", true),
        ("!4, !2, i64 4", "!2, !2, i64 0", false),
        ("!2, !2, i64 0", "!6, !6, i64 0", false),
    ] {
        let body = "store i32 1, ptr %p, !tbaa !10  store i32 2, ptr %q, !tbaa !11  %r = load i32, ptr %p, !tbaa !10  ret i32 %r";
        let text = format!("{} {types} !10 = !{{{first}}} !11 = !{{{second}}}", function(body));
        check("--forward-stores", &text, &[if are_apart { "ret i32 1" } else { "no ret i32 1" }]);
    }
}

#[test]
fn a_load_from_a_constant_folds_unless_the_linker_may_replace_that() {
    check(
        "--forward-stores",
        &function("%e = getelementptr i32, ptr @fixed, i64 1  %r = load i32, ptr %e  ret i32 %r"),
        &["ret i32 6"],
    );
    check("--forward-stores", &function("%r = load i32, ptr @weak  ret i32 %r"), &["load i32"]);
    check("--forward-stores", &function("%r = load i32, ptr @a  ret i32 %r"), &["load i32"]);
}

#[test]
fn a_store_is_dead_only_if_nothing_can_see_it() {
    for (target, rest, is_dead) in [
        ("%p", "store i32 2, ptr %p", true),
        ("%p", "store i64 2, ptr %p", true),
        ("%p", "store i16 2, ptr %p", false),
        ("%p", "", false),
        ("%p", "%v = load i32, ptr %q  store i32 %v, ptr %p", false),
        ("%p", "%v = load i32, ptr %only  store i32 %v, ptr %p", true),
        ("%only", "call void @g(ptr null)  store i32 2, ptr %only", false),
        ("%p", "store atomic i32 0, ptr %only release, align 4  store i32 2, ptr %p", false),
        ("%p", "br i1 %c, label %a, label %b  a: store i32 2, ptr %p  br label %b  b:", false),
        ("%p", "br i1 %c, label %a, label %b  a: store i32 2, ptr %p  ret i32 0  b: store i32 3, ptr %p", true),
        ("%s", "", true),
        ("%s", "call void @g(ptr null)", false),
        ("%s", "call void @llvm.lifetime.end.p0(ptr %s)  call void @g(ptr null)", true),
    ] {
        let body = format!("%s = alloca i32  call void @g(ptr %s)  store i32 1, ptr {target}  {rest}  ret i32 0");
        check("--remove-dead-stores", &function(&body), &[if is_dead { "no store i32 1" } else { "store i32 1" }]);
    }
    check(
        "--optimize",
        &function("store volatile i32 1, ptr %p  store i32 2, ptr %p  ret i32 0"),
        &["store volatile i32 1"],
    );
}

#[test]
fn a_call_goes_only_if_it_returns_and_does_nothing() {
    for (attributes, goes) in [
        ("nounwind willreturn memory(none)", true),
        ("nounwind willreturn memory(read)", true),
        ("willreturn memory(none)", false),
        ("nounwind memory(none)", false),
        ("nounwind willreturn memory(argmem: write)", false),
    ] {
        let text = function(&format!("call void @g(ptr %p) {attributes}  ret i32 0"));
        check("--canonicalize", &text, &[if goes { "no call void" } else { "call void" }]);
    }
}

#[test]
fn a_store_that_may_change_the_type_of_memory_stays() {
    let types = r#"!0 = !{!"root"}  !1 = !{!"int", !0, i64 0}  !2 = !{!"float", !0, i64 0}
        !10 = !{!1, !1, i64 0}  !11 = !{!2, !2, i64 0}"#;
    for (between, tag, stays) in [
        ("", "!10", false),
        ("store float 1.0, ptr %only, !tbaa !11", "!10", false),
        ("store float 1.0, ptr %q, !tbaa !11", "!10", true),
        ("", "!11", true),
    ] {
        let body = format!("%v = load i32, ptr %p, !tbaa !10  {between}  store i32 %v, ptr %p, !tbaa {tag}  ret i32 0");
        let text = format!("{} {types}", function(&body));
        check("--forward-stores", &text, &[if stays { "store i32" } else { "no store i32" }]);
    }
}

#[test]
fn a_call_reads_what_it_passes_by_value() {
    for (passing, calls) in [("", 1), ("byval(i32)", 2)] {
        let call = format!("call i32 %q(ptr {passing} %p) nounwind willreturn memory(none)");
        let body =
            format!("%first = {call}  store i32 1, ptr %p  %second = {call}  %r = sub i32 %first, %second  ret i32 %r");
        assert_eq!(after("--cse", &function(&body)).matches("call i32").count(), calls);
    }
}

#[test]
fn a_coroutine_asks_again_for_what_belongs_to_its_thread() {
    for call in
        ["call ptr @llvm.threadlocal.address.p0(ptr @own)", "call ptr @thread() nounwind willreturn memory(none)"]
    {
        for (attribute, calls) in [("", 1), ("presplitcoroutine", 2)] {
            let text = format!(
                "@own = thread_local global i32 0  declare ptr @thread()  declare void @g(ptr)
                 define void @f() {attribute} {{ %before = {call}  call void @g(ptr %before)
                   %state = call i8 @llvm.coro.suspend(token none, i1 false)
                   %after = {call}  call void @g(ptr %after)  ret void }}"
            );
            assert_eq!(after("--optimize", &text).matches("call ptr").count(), calls, "{text}");
        }
    }
}
