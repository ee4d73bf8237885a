//! Judging LLVM IR by the rules of the `gc` dialect.

use isogloss_tests::{in_repository, run};

use crate::{errors, output, rewritten};

/// The rules that the one instruction on line 3 breaks. `%pN` is a pointer in the address space N.
fn broken_rules(options: &str, instruction: &str) -> Vec<String> {
    let parameters = [0, 1, 10, 11, 12, 13].map(|space| format!("ptr addrspace({space}) %p{space}")).join(", ");
    let returned = instruction.strip_prefix("ret ").and_then(|rest| rest.split_once(" %")).map(|(ty, _)| ty);
    let (result, end) = returned.map_or(("void", "ret void"), |ty| (ty, ""));
    let text = format!(
        "declare void @julia.call(ptr, ...)\ndefine {result} @f({parameters}, <2 x ptr addrspace(11)> %v) {{\n{instruction}\n{end} }}"
    );
    let rule = |(line, message): (usize, String)| {
        assert_eq!(line, 3, "{message}");
        message.split('`').nth(1).unwrap_or(&message).to_owned()
    };
    errors(&["--from=llvm", &format!("--convert-llvm-to-gc{options}")], &text).into_iter().map(rule).collect()
}

fn pointer(space: u32) -> String {
    format!("ptr addrspace({space}) %p{space}")
}

#[test]
fn casts_follow_the_table() {
    for from in [0, 1, 10, 11, 12, 13] {
        for to in [0, 1, 10, 11, 12, 13].into_iter().filter(|&to| to != from) {
            let wanted = [
                (from != 0 && (from == 13 || to == 13), "cast-loaded"),
                (from == 10 && to != 11 && to != 12, "cast-tracked"),
                (from == 11 || from == 12, "cast-decayed"),
            ];
            let wanted: Vec<_> = wanted.iter().filter(|rule| rule.0).map(|rule| rule.1).collect();
            assert_eq!(broken_rules("", &format!("addrspacecast {} to ptr addrspace({to})", pointer(from))), wanted);
        }
    }
}

#[test]
fn each_rule_rejects_its_spaces_and_no_others() {
    let (all_but_tracked, special) = ([0, 1, 11, 12, 13], [10, 11, 12, 13]);
    let cases: [(&str, &str, &str, &[u32]); 17] = [
        ("", "store P, ptr %p0", "stored-value", &[11, 12]),
        ("", "store i8 0, P", "address", &[12]),
        ("", "load T, ptr %p0", "loaded-value", &[11, 12]),
        ("", "load i8, P", "address", &[12]),
        ("", "cmpxchg ptr %p0, P, P seq_cst seq_cst", "stored-value", &[11, 12]),
        ("", "cmpxchg P, i8 0, i8 1 seq_cst seq_cst", "address", &[12]),
        ("", "atomicrmw xchg ptr %p0, P seq_cst", "stored-value", &[11, 12]),
        ("", "atomicrmw add P, i8 1 seq_cst", "address", &[12]),
        ("", "ret P", "return", &[11, 12, 13]),
        ("", "getelementptr i8, P, i32 1", "arithmetic", &[]),
        ("=strong", "getelementptr i8, P, i32 1", "arithmetic", &[10]),
        ("", "call void (ptr, ...) @julia.call(ptr %p0, P)", "boxed-call", &all_but_tracked),
        ("", "call cc 37 void %p0(P)", "boxed-call", &[]),
        ("=legacy-calls", "call cc 38 void %p0(P)", "boxed-call", &all_but_tracked),
        ("", "ptrtoint P to i64", "integer-cast", &special),
        ("", "inttoptr i64 1 to T", "integer-cast", &special),
        ("", "load <2 x T>, ptr %p0", "loaded-value", &[11, 12]),
    ];
    for (options, pattern, rule, rejected) in cases {
        for space in [0, 1, 10, 11, 12, 13] {
            let instruction = pattern.replace('P', &pointer(space)).replace('T', &format!("ptr addrspace({space})"));
            let wanted = Vec::from_iter(rejected.contains(&space).then_some(rule));
            assert_eq!(broken_rules(options, &instruction), wanted, "{instruction}");
        }
    }
}

#[test]
fn all_violations_are_reported() {
    let twice = "store <2 x ptr addrspace(11)> %v, ptr addrspace(12) %p12  ptrtoint ptr addrspace(10) %p10 to i64";
    assert_eq!(broken_rules("", twice), ["stored-value", "address", "integer-cast"]);
}

#[test]
fn what_a_host_builds_with_gc_ops_becomes_llvm_ir() {
    let host = std::fs::read_to_string(in_repository("tests/mlir/gc/ops.mlir")).unwrap();
    let written = output(&["--convert-gc-to-llvm", "--convert-to-llvm", "--emit=llvm"], &host);
    assert!(written.contains("define ptr addrspace(10) @host(ptr addrspace(10) %0, i64 %1)"), "{written}");
    assert!(written.contains("(ptr addrspace(11) %4) [ \"jl_roots\"(ptr addrspace(10) %0) ]"), "{written}");
    assert_eq!(rewritten(&written), written);
}

#[test]
fn a_message_names_the_value() {
    let text = r#"declare void @julia.call(ptr, ...)
define void @f(ptr addrspace(11) %"a::Cell", ptr %slot, i64 %count) {
  store ptr addrspace(11) %"a::Cell", ptr %slot
  %7 = getelementptr i8, ptr addrspace(11) %"a::Cell", i64 8
  store ptr addrspace(11) %7, ptr %slot
  %lost = load ptr addrspace(12), ptr %slot
  call void (ptr, ...) @julia.call(ptr null, ptr null, i64 %count)
  ret void
}"#;
    let report = run(&["--from=llvm", "--convert-llvm-to-gc"], text).errors;
    let located = report.lines().filter_map(|line| line.strip_prefix("<stdin>:"));
    let lines: Vec<_> = located.filter(|line| !line.contains("note: the pass")).collect();
    let wanted = [
        ("3:", r#"the stored value `%"a::Cell"` is a derived pointer"#),
        ("2:16: note", r#"the stored value `%"a::Cell"` is defined here"#),
        ("5:", "the stored value `%7` is a derived pointer"),
        ("4:3: note", "`%7` is defined here"),
        ("6:", "the result `%lost` is a callee-rooted pointer"),
        ("7:", "argument #1, a constant, is an untracked pointer"),
        ("7:", "argument #2 is a 'i64'"),
        ("2:57: note", "argument #2 is defined here"),
    ];
    assert_eq!(lines.len(), wanted.len(), "{report}");
    for (line, (place, words)) in lines.iter().zip(wanted) {
        assert!(line.starts_with(place) && line.contains(words), "{line}");
    }
}

#[test]
fn a_pointer_may_reach_a_landing_pad_through_a_phi() {
    let text = "define i8 @f(ptr addrspace(11) %p) personality ptr @f { invoke void null() to label %a unwind label %b
        a: ret i8 0
        b: %q = phi ptr addrspace(11) [ %p, %0 ]  landingpad i8 cleanup  %x = load i8, ptr addrspace(11) %q  ret i8 %x }";
    let flags = ["--from=llvm", "--convert-llvm-to-gc", "--convert-gc-to-llvm", "--emit=llvm"];
    assert_eq!(output(&flags, text), rewritten(text));
}
