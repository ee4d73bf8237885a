//! Julia's conventions: how many slots each takes, and that the checker agrees.

use isogloss::opt::Status;
use isogloss_tests::run;

use crate::output;

const DECLARATIONS: &str = r#"
declare ptr @julia.get_pgcstack()
declare P10 @make()
declare void @use(P10)
declare void @poll()
declare void @throw(P12)
declare void @foreign(ptr)
declare void @fill(ptr)
declare void @read(ptr)
declare i64 @peek(P10) memory(read)
declare i32 @setjmp() returns_twice
declare token @llvm.julia.gc_preserve_begin(...)
declare void @llvm.julia.gc_preserve_end(token)
declare ptr @julia.pointer_from_objref(P11)
declare P13 @julia.gc_loaded(P10, ptr)
declare P10 @julia.call(ptr, P10, ...)
declare P10 @julia.typeof(P10)
declare i32 @personality(...)
@constant = external global i8
!0 = !{}
"#;

/// A module with a function that has `body`. `P10` stands for a pointer in the address space 10, and so on.
fn module(body: &str) -> String {
    let parameters = "P10 %arg, i1 %c, i32 %i, ptr nocapture readonly %roots";
    let text =
        format!("define void @f({parameters}) personality ptr @personality {{\n{body}\nret void }}\n{DECLARATIONS}");
    (10..14).fold(text, |text, space| text.replace(&format!("P{space}"), &format!("ptr addrspace({space})")))
}

fn placed(body: &str, place: &str, more: &str) -> String {
    let flags =
        ["--from=llvm", "--convert-llvm-to-gc", place, "--gc-check-roots", more, "--convert-gc-to-llvm", "--emit=llvm"];
    output(&flags, &module(body))
}

fn slots(body: &str, place: &str) -> usize {
    let written = placed(body, place, "--verify-each=true");
    let counts = written.split("call ptr @julia.new_gc_frame(i32 ").skip(1);
    counts.map(|rest| rest.split(')').next().unwrap().parse::<usize>().unwrap()).sum()
}

const A: &str = "%a = call P10 @make()\n";
const B: &str = "%b = call P10 @make()\n";
const RAW: &str = "%d = addrspacecast P10 %a to P11\n%raw = call ptr @julia.pointer_from_objref(P11 %d)\n";
const RETURNED: &str = "%out = alloca P10\ncall void @fill(ptr nocapture %out)\n%a = load P10, ptr %out\n";
const BEGIN: &str = "%t = call token (...) @llvm.julia.gc_preserve_begin(P10 %a)\n";
const END: &str = "call void @llvm.julia.gc_preserve_end(token %t)\n";

#[test]
fn each_convention_takes_its_slots() {
    let peek = |name: &str| format!("call i64 @peek(P10 %{name})\n");
    let (poll, peek_a, peek_b) = ("call void @poll()\n", peek("a"), peek("b"));
    let cases = [
        (0, format!("{A}{peek_a}{peek_a}")),
        (1, format!("{A}call void @use(P10 %a)")),
        (1, format!("{A}call P10 (ptr, P10, ...) @julia.call(ptr null, P10 %arg, P10 %a)")),
        (0, format!("{A}%r = addrspacecast P10 %a to P12\ncall void @throw(P12 %r)")),
        (0, format!("{poll}{}call void @use(P10 addrspacecast (ptr @constant to P10))", peek("arg"))),
        (0, format!("%a = load P10, ptr %roots\n%b = call P10 @julia.typeof(P10 %a)\n{poll}{peek_a}{peek_b}")),
        (1, format!("{A}{poll}{peek_a}{B}{poll}{peek_b}")),
        (2, format!("{A}{B}{poll}{peek_a}{peek_b}")),
        (1, format!("{A}%b = load P10, P10 %a, !invariant.load !0\n{poll}{peek_a}{peek_b}")),
        (2, format!("{A}%b = load P10, P10 %a\n{poll}{peek_a}{peek_b}")),
        (2, format!("{A}{B}%s = select i1 %c, P10 %a, P10 %b\n{poll}{peek_a}{peek_b}{}", peek("s"))),
        (0, format!("{A}{RAW}call void @foreign(ptr %raw)")),
        (1, format!("{A}{RAW}call void @foreign(ptr %raw) [ \"jl_roots\"(P10 %a) ]")),
        (1, format!("{A}{BEGIN}{RAW}call void @foreign(ptr %raw)\n{END}")),
        (0, format!("{A}{BEGIN}{END}{poll}")),
        (1, format!("{A}{BEGIN}br i1 %c, label %x, label %y\nx: {poll}unreachable\ny: {END}")),
        (1, format!("{A}%m = call P13 @julia.gc_loaded(P10 %a, ptr null)\n{poll}store i8 0, P13 %m")),
        (2, "%out = alloca [2 x P10]\ncall void @fill(ptr sret([2 x P10]) %out)".to_owned()),
        (1, format!("%s = alloca {{ P10, i64 }}\n{A}store P10 %a, ptr %s\n{poll}call void @read(ptr readonly %s)")),
        (1, format!("%s = alloca [2 x i64]\n{A}store P10 %a, ptr %s\n{poll}%b = load P10, ptr %s\n{peek_b}")),
        (1, format!("{RETURNED}{poll}{peek_a}")),
        (2, format!("{RETURNED}call void @fill(ptr nocapture %out)\n{peek_a}")),
        (2, format!("{}{poll}{peek_a}", RETURNED.replace("nocapture", ""))),
        (0, format!("%a = load P10, P10 addrspacecast (ptr @constant to P10), !invariant.load !0\n{poll}{peek_a}")),
        // The handler needs `%a` after any later safepoint, so `%b` cannot have its slot.
        (
            2,
            format!(
                "{A}%j = call i32 @setjmp()\n%k = icmp eq i32 %j, 0\nbr i1 %k, label %try, label %catch
            catch: {peek_a}ret void\ntry: {B}{poll}{peek_b}"
            ),
        ),
        (
            1,
            format!(
                "{A}invoke void @poll() to label %ok unwind label %pad
            pad: %e = landingpad i8 cleanup\n{peek_a}resume i8 %e\nok:"
            ),
        ),
    ];
    for (wanted, body) in cases {
        assert_eq!(slots(&body, "--gc-place-roots"), wanted, "{body}");
    }
}

#[test]
fn derived_lanes_keep_their_bases() {
    let vector = format!(
        "{A}{B}%h = insertelement <2 x P10> poison, P10 %a, i32 0\n%v = insertelement <2 x P10> %h, P10 %b, i32 1
        %d = addrspacecast <2 x P10> %v to <2 x P11>\n%g = getelementptr i64, <2 x P11> %d, <2 x i64> <i64 1, i64 2>\n"
    );
    let read = "call void @poll()\n%n = load i64, P11 %p";
    let cases = [
        "%p = extractelement <2 x P11> %g, i32 %i\n".to_owned() + read,
        "%w = shufflevector <2 x P11> %g, <2 x P11> %d, <2 x i32> <i32 3, i32 0>\n%p = extractelement <2 x P11> %w, i32 1\n".to_owned() + read,
        "%m = icmp eq <2 x P11> %g, %d\n%x = shufflevector <2 x P11> %g, <2 x P11> %g, <2 x i32> <i32 1, i32 0>
         %w = select <2 x i1> %m, <2 x P11> %g, <2 x P11> %x\n%p = extractelement <2 x P11> %w, i32 1\n".to_owned() + read,
    ];
    for case in cases {
        for place in ["--gc-place-roots", "--gc-place-roots=moving"] {
            assert_eq!(slots(&format!("{vector}{case}"), place), 1, "{case}");
        }
    }
}

#[test]
fn lowered_frames_leave_nothing_that_llvm_cannot_compile() {
    let body = format!("{A}{BEGIN}tail call void @poll() [ \"jl_roots\"(P10 %a), \"deopt\"(i32 %i) ]\n{END}");
    let written = placed(&body, "--gc-place-roots", "--gc-lower-frames");
    assert!(
        written.contains("  call void @poll() [ \"deopt\"(i32 %2) ]") && written.contains("store i64 4, "),
        "{written}"
    );
    assert!(!written.contains("gc_frame") && !written.contains("call token"), "{written}");

    // The intrinsics of frames can also be raised and checked, or lowered later.
    let with_intrinsics = placed(&body, "--gc-place-roots", "--verify-each=true");
    assert!(
        output(&["--from=llvm", "--convert-llvm-to-gc", "--gc-check-roots"], &with_intrinsics).contains("gc.frame 1")
    );
    assert!(!output(&["--from=llvm", "--gc-lower-frames", "--emit=llvm"], &with_intrinsics).contains("gc_frame"));
}

#[test]
fn what_cannot_be_relocated_is_an_error_at_its_use() {
    let cases = [
        format!("{A}{RAW}call void @poll()\nstore i8 0, ptr %raw ; here"),
        format!("{A}{RAW}call void @foreign(ptr %raw) ; here"),
        format!("{A}%m = call P13 @julia.gc_loaded(P10 %a, ptr null)\ncall void @poll()\nstore i8 0, P13 %m ; here"),
        format!("%s = alloca {{ P10, i64 }}\n{A}store P10 %a, ptr %s\ncall void @read(ptr readonly %s) ; here"),
        "%a = invoke P10 @make() to label %loop unwind label %pad ; here
        pad: %e = landingpad i8 cleanup\nresume i8 %e
        loop: call void @use(P10 %a)\nbr i1 %c, label %loop, label %end\nend:"
            .to_owned(),
    ];
    for body in cases {
        let line = module(&body).lines().position(|line| line.ends_with("here")).unwrap() + 1;
        let errors = run(&["--from=llvm", "--convert-llvm-to-gc", "--gc-place-roots=moving"], module(&body)).errors;
        assert!(errors.starts_with(&format!("<stdin>:{line}:")) && errors.contains("cannot be relocated"), "{errors}");
    }
}

#[test]
fn address_spaces_without_roots_are_not_lowered() {
    let body = format!("{A}call void @use(P10 %a)");
    let refused = run(&["--from=llvm", "--lower-to-llvm"], module(&body));
    assert!(refused.status != Status::Success && refused.errors.contains("without roots"), "{}", refused.errors);
    assert!(refused.errors.contains("--convert-to-llvm") && refused.errors.contains("\"gc-roots\""));

    // The two ways out that the error names.
    output(&["--from=llvm", "--convert-to-llvm"], &module(&body));
    output(&["--from=llvm", "--lower-to-llvm"], &module(&body).replace(") personality", ") \"gc-roots\" personality"));
}

#[test]
fn roots_are_still_known_after_a_trip_through_llvm_ir() {
    let body = format!("{A}call void @use(P10 %a)\ncall void @use(P10 %arg)");
    for (place, collector) in [("--gc-place-roots", "marking"), ("--gc-place-roots=moving", "moving")] {
        let lowered = placed(&body, place, "--gc-lower-frames");
        let again = output(&["--from=llvm", "--gc-lower-frames", "--lower-to-llvm", "--emit=llvm"], &lowered);
        assert_eq!(again.matches(&format!("\"gc-roots\"=\"{collector}\"")).count(), 1, "{again}");
    }
}

#[test]
fn each_level_of_a_deep_nest_of_loops_keeps_its_object() {
    // Each loop reads the object that was made before its header, and may go back to the header of the loop around it.
    let mut body = "br label %h0\nh0:\n".to_owned();
    for level in 1..=300 {
        let outer = level - 1;
        body += &format!(
            "%o{level} = call P10 @make()\nbr label %h{level}
            h{level}: call void @use(P10 %o{level})\nbr i1 %c, label %h{outer}, label %e{level}\ne{level}:\n"
        );
    }
    body += "br i1 %c, label %h300, label %end\nend:";
    let placed = output(&["--from=llvm", "--convert-llvm-to-gc", "--gc-place-roots=moving"], &module(&body));
    assert!(placed.contains("gc.frame 300"));
}

#[test]
fn an_irreducible_cycle_moves_objects_only_if_it_has_a_safepoint() {
    let flags = ["--from=llvm", "--convert-llvm-to-gc", "--gc-place-roots=moving", "--gc-check-roots"];
    let cycle = |inside: &str| {
        module(&format!(
            "{A}{RAW}br i1 %c, label %x, label %y
            x: store i8 0, ptr %raw\nbr label %y
            y: {inside}br i1 %c, label %x, label %end
            end: call void @poll()"
        ))
    };
    assert!(!output(&flags, &cycle("")).contains("gc.frame"));
    assert!(run(&flags, cycle("call void @poll()\n")).errors.contains("cannot be relocated"));
}
