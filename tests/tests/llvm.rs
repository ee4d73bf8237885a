//! Reading and writing LLVM IR, and judging it by the rules of the `gc` dialect.

use isogloss::interfaces::EffectKind::{Allocate, Read, Write};
use isogloss::opt::Status;
use isogloss::{NESTING_LIMIT, Source};
use isogloss_tests::{context, in_repository, run};

const SYNTAX: &str = include_str!("../mlir/llvm/syntax.ll");

#[track_caller]
fn output(flags: &[&str], input: &str) -> String {
    let run = run(flags, input);
    assert_eq!(run.status, Status::Success, "{}", run.errors);
    run.output
}

fn rewritten(text: &str) -> String {
    output(&["--from=llvm", "--emit=llvm"], text)
}

/// The line and message of each error.
fn errors(flags: &[&str], input: &str) -> Vec<(usize, String)> {
    let located = |line: &str| {
        let (place, message) = line.strip_prefix("<stdin>:")?.split_once(": error: ")?;
        Some((place.split(':').next()?.parse().ok()?, message.to_owned()))
    };
    run(flags, input).errors.lines().filter_map(located).collect()
}

#[track_caller]
fn assert_refused(flags: &[&str], input: &str, line: usize, words: &str) {
    let found = errors(flags, input);
    assert!(matches!(&found[..], [(at, message)] if *at == line && message.contains(words)), "{input:.300}\n{found:?}");
}

#[test]
fn the_way_through_mlir_text_loses_nothing() {
    for form in [&["--from=llvm"][..], &["--from=llvm", "--mlir-print-op-generic"]] {
        assert_eq!(output(&["--emit=llvm"], &output(form, SYNTAX)), rewritten(SYNTAX));
    }
}

#[test]
fn line_endings_and_spacing_change_nothing() {
    let changed = format!("\u{feff}{}", SYNTAX.replace("\n  ", " /* } */\n\t").replace('\n', " ; \"{\r\n"));
    assert_eq!(rewritten(&changed), rewritten(SYNTAX));
}

#[test]
fn other_spellings_mean_the_same() {
    for (given, written) in [
        ("%list = type { %list*, i8 addrspace(2)* }\n@g = external global %list", "type { ptr, ptr addrspace(2) }"),
        ("@g = global i64 or (i64 ptrtoint (ptr @g to i64), i64 1)", "i64 or (i64 ptrtoint (ptr @g to i64), i64 1)"),
        ("@g = global ptr getelementptr ([1 x i8], ptr @g, inrange i32 0)", "ptr @g, inrange i32 0)"),
        (
            "@g = global i8 0\n@a = alias i8, addrspacecast (ptr @g to ptr addrspace(1))",
            "ptr addrspace(1) addrspacecast",
        ),
        ("@g = global { i8, i16, double } { i8 255, i16 u0xFF, double 1.0e+1 }", "{ i8 -1, i16 255, double 10.0 }"),
        ("$g = comdat any\n@g = global i8 0, comdat", "comdat($g)"),
        ("declare riscv_vls_cc(64) void @f() cold #3\nattributes #3 = { \"a\" }", "cc 113 void @f() #0"),
        ("define i8 @f(i8 %\"a b\") { add i8 %\"a b\", 1 br label %9 9: ret i8 %1 }", "ret i8 %2"),
    ] {
        let found = rewritten(given);
        assert!(found.contains(written), "{found}");
    }
}

#[test]
fn each_mistake_is_located() {
    let body = |lines: &str| format!("define i8 @f(i8 %x) {{\n{lines}\n}}");
    for (text, line, words) in [
        ("\n@g = global ptr @h".to_owned(), 2, "`@h` is not defined"),
        ("@g = global i8 0\n@g = global i8 0".to_owned(), 2, "`@g` is defined twice"),
        ("!0 = !{\n!1}".to_owned(), 2, "`!1` is not defined"),
        ("declare void @f()\n#4".to_owned(), 2, "`#4` is not defined"),
        ("%a = type { %b }\n%b = type { %a }".to_owned(), 2, "`%a` holds itself"),
        ("@g = global [2 x i8] [i8 0]".to_owned(), 1, "does not have 1 members"),
        ("@g = global float 0.1".to_owned(), 1, "a value of type 'f32'"),
        ("\n@g = global [1 x i8] c\"a".to_owned(), 2, "never closed"),
        ("\nuselistorder ptr @g, { 1, 0 }".to_owned(), 2, "not supported"),
        (body("ret i8 %y"), 2, "`%y` is not defined"),
        (body("br label %y"), 2, "`%y` is not defined"),
        (body("ret i16 %x"), 2, "`%x` is a 'i8', not a 'i16'"),
        (body("%x = add i8 1, 1\nret i8 %x"), 2, "`%x` is defined twice"),
        (body("%0 = add i8 1, 1\nret i8 %x"), 2, "must be 1 or more"),
        (body("%y = add i8 1, 1"), 3, "expected a terminator"),
        (body("%y = frob i8 1"), 2, "expected an instruction, not `frob`"),
        (body("%y = fence acquire"), 2, "no result to name"),
        (body("br label %b\nb:\n%y = phi i8 [ 1, %b ]\nret i8 %y"), 4, "one entry for each edge"),
        (body("br i1 true, label %b, label %b\nb:\n%y = phi i8 [ 1, %0 ], [ 2, %0 ]\nret i8 %y"), 4, "two values"),
        (body("%y = add i8 %z, 1\n%z = add i8 1, 1\nret i8 %y"), 2, "operand #0"),
    ] {
        assert_refused(&["--from=llvm"], &text, line, words);
    }
}

#[test]
fn each_prefix_of_a_file_is_read_or_refused_with_a_place() {
    let context = context();
    for length in (0..SYNTAX.len()).step_by(13) {
        if let Err(errors) = isogloss::llvm::read(&context, &Source::new("cut.ll", &SYNTAX[..length])) {
            assert!(errors.iter().all(|error| error.location().position().is_some()), "{errors}");
        }
    }
}

#[test]
fn nesting_is_safe_below_the_limit_and_refused_past_it() {
    let texts = |depth: usize| {
        let around = |open: &str, middle: &str, close: &str| open.repeat(depth) + middle + &close.repeat(depth);
        let chain: String = (0..depth).map(|at| format!("%t{at} = type {{ %t{} }}\n", at + 1)).collect();
        [
            format!("@g = external global {}", around("[1 x ", "i8", "]")),
            format!("@g = global {}", around("i64 add (i64 1, ", "i64 1", ")")),
            format!("!0 = {}", around("!{", "", "}")),
            format!("@g = external global %t0\n{chain}%t{depth} = type {{}}"),
        ]
    };
    for text in texts(NESTING_LIMIT - 10) {
        assert_eq!(output(&["--emit=llvm"], &output(&["--from=llvm"], &text)), rewritten(&text));
    }
    for text in texts(5 * NESTING_LIMIT) {
        assert!(errors(&["--from=llvm"], &text)[0].1.contains("limit"));
    }
}

#[test]
fn structs_that_double_at_each_level_print_in_linear_space() {
    let levels: String = (0..60).map(|at| format!("%t{} = type {{ %t{at}, %t{at} }}\n", at + 1)).collect();
    assert!(output(&["--from=llvm"], &format!("%t0 = type {{}}\n{levels}@g = external global %t60")).len() < 20_000);
}

#[test]
fn the_writer_drops_nothing_in_silence() {
    let function = |op: &str| format!("llvm.func @f(%p: !llvm.ptr) {{\n{op}\nllvm.return\n}}");
    for (op, words) in [
        ("%0 = arith.constant 1 : i8", "cannot be written as LLVM IR"),
        ("%0 = llvm.load %p {nontemporal} : !llvm.ptr -> i8", "the property `nontemporal`"),
        ("%0 = llvm.load %p {llvm.dbg = 4} : !llvm.ptr -> i8", "!4, which the module does not define"),
        ("llvm.call %p() {attrs = #llvm.attrs<{llvm.memory = \"}\\n\"}>} : !llvm.ptr, () -> ()", "cannot be written"),
    ] {
        assert_refused(&["--emit=llvm"], &function(op), 2, words.trim_start_matches("the "));
    }
}

#[test]
fn accesses_declare_their_effects() {
    let text = "define void @f(ptr %p) {
        alloca i8  load i8, ptr %p  store i8 1, ptr %p  load volatile i8, ptr %p  udiv i8 1, 0  call void %p()  ret void }";
    let ir = isogloss::llvm::read(&context(), &Source::new("effects.ll", text)).unwrap();
    let ops = ir.root().walk().skip(2).filter(|op| !op.name().as_str().starts_with("llvm.mlir"));
    let kinds: Vec<Option<Vec<_>>> =
        ops.map(|op| Some(op.effects()?.iter().map(|effect| effect.kind()).collect())).collect();
    let wanted =
        [Some(vec![Allocate]), Some(vec![Read]), Some(vec![Write]), Some(vec![Read, Read, Write]), Some(vec![]), None];
    assert_eq!(kinds[..6], wanted);
}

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
