//! Reading and writing LLVM IR, and judging it by the rules of the `gc` dialect.

mod debug_info;
mod gc;
mod lowering;
mod metadata;
mod mlir_forms;
mod numbers;
mod passes;
mod rules;
mod summaries;

use isogloss::interfaces::EffectKind::{Allocate, Free, Read, Write};
use isogloss::opt::Status;
use isogloss::{NESTING_LIMIT, Source};
use isogloss_tests::{context, run};

const SYNTAX: &str = include_str!("../../mlir/llvm/syntax.ll");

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
fn a_string_property_with_a_type_prints_as_it_can_be_read() {
    let printed = output(&[], r#""llvm.fence"() <{ordering = 4, syncscope = "agent" : i8}> : () -> ()"#);
    assert!(printed.contains(r#"llvm.fence syncscope("agent") acquire"#), "{printed}");
    assert_eq!(output(&[], &printed), printed);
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
        ("%v = type <2 x %n>\n%n = type i8\n@g = external global { %v, %n }", "global { <2 x i8>, i8 }"),
        ("@g = global [3 x i16] [i16 s0x0FF, i16 s0x80, i16 zeroinitializer]", "[i16 -1, i16 -128, i16 0]"),
        (
            "target datalayout = \"A5-G1\"\n@g = addrspace(\"G\") global ptr addrspace(\"A\") null",
            "(1) global ptr addrspace(5)",
        ),
        (
            "target datalayout = \"P1\"\ndefine void @f(ptr addrspace(1) %p) { call void %p() ret void }",
            "addrspace(1) {\n  call addrspace(1) void",
        ),
        (
            "define i8 @f() { call i8 @llvm.ctpop.i8(i8 1) call i8 @llvm.ctpop.i8(i8 2) ret i8 0 }",
            "}\n\ndeclare i8 @llvm.ctpop.i8(i8)\n",
        ),
        ("target datalayout = \"p2(far):32:32\"\n@g = addrspace(\"far\") global i8 0", "@g = addrspace(2) global"),
        ("module asm\n  \"a\"\n  \"b\"", "module asm \"a\"\nmodule asm \"b\"\n"),
        ("@g = common global { [1 x i8] } { [1 x i8] c\"\\00\" }", "common global"),
        ("; An old line end.\r@g = global i8 0\r", "@g = global i8 0"),
        ("define void @f(ptr %p) { addrspacecast ptr %p to ptr ret void }", "bitcast ptr %0 to ptr"),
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
        ("@g = global float 1.0e39".to_owned(), 1, "a value of type 'f32'"),
        ("\n@g = global [1 x i8] c\"a".to_owned(), 2, "never closed"),
        ("\nuselistorder ptr @g, { 1, 0 }".to_owned(), 2, "`@g` is not defined"),
        (body("ret i8 %x\nuselistorder i8 %x, { 1, 1 }"), 3, "each of two or more positions once"),
        (body("ret i8 %x\nuselistorder i8 %y, { 1, 0 }"), 3, "`%y` is not defined"),
        (body("uselistorder i8 %x, { 1, 0 }"), 2, "expected a terminator"),
        (body("ret i8 %x\nuselistorder i8 %x, { 1, 0 }\nb: ret i8 0"), 4, "expected `uselistorder` or `}`"),
        ("module asm(cpu: \"a\") \"nop\"".to_owned(), 1, "expected `target_features:`"),
        ("@g = external global b0".to_owned(), 1, "expected a type"),
        ("define void @f() prefalign(3) { ret void }".to_owned(), 1, "no power of 2"),
        ("@g = common global { [1 x i8] } { [1 x i8] c\"a\" }".to_owned(), 1, "starts as zero"),
        (body("load atomic elementwise i8, ptr null monotonic, align 1 ret i8 0"), 2, "a vector of fixed length"),
        (body("load elementwise <2 x i8>, ptr null ret i8 0"), 2, "the ordering `not_atomic`"),
        (body("atomicrmw elementwise add ptr null, <2 x i8> undef seq_cst ret i8 0"), 2, "the ordering `seq_cst`"),
        (body("atomicrmw add ptr null, <vscale x 2 x i8> undef seq_cst ret i8 0"), 2, "cannot apply `add`"),
        (body("bitcast b8 0 to i16 ret i8 0"), 2, "another size"),
        ("@g =\u{a0}global i8 0".to_owned(), 1, "not `\\u{a0}`"),
        ("\u{1b}[95mdefine".to_owned(), 1, "not `\\u{1b}`"),
        ("%a = type [1 x %a]".to_owned(), 1, "`%a` holds itself"),
        ("@g = global i8 add (i8 1, i16 2)".to_owned(), 1, "two operands of one type"),
        ("@g = global <2 x i8> splat (i16 2)".to_owned(), 1, "this splat is no"),
        (
            body("shufflevector <1 x i8> undef, <1 x i8> undef, <1 x i32> <i32 ptrtoint (ptr @f to i32)>"),
            2,
            "each lane",
        ),
        (body("landingpad i8 filter ptr null"), 2, "takes an array"),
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
fn types_that_double_at_each_level_print_in_linear_space_or_are_refused() {
    let doubling = |count: usize, open: &str, close: &str| {
        let levels: String =
            (0..count).map(|at| format!("%t{} = type {open}{{ %t{at}, %t{at} }}{close}\n", at + 1)).collect();
        format!("%t0 = type {{}}\n{levels}@g = external global %t{count}")
    };
    assert!(output(&["--from=llvm"], &doubling(18, "", "")).len() < 2_000);
    for text in [doubling(60, "", ""), doubling(18, "[1 x ", "]")] {
        assert!(errors(&["--from=llvm"], &text)[0].1.contains("limit"));
    }
}

#[test]
fn what_the_text_does_not_spell_out_is_limited_in_all() {
    let function = |at, body: &str| format!("define void @f{at}() {{\n;{:400}\n{body}\nx: ret void\n}}\n", "");
    let mask = "shufflevector <1 x i8> poison, <1 x i8> poison, <100000 x i32> zeroinitializer br label %x";
    let cases = |count| (0..count).map(|at| format!("i8000000 {at}, label %x ")).collect::<String>();
    let texts = |count: usize| {
        [
            (0..count).map(|at| function(at, mask)).collect(),
            function(0, &format!("switch i8000000 0, label %x [{}]", cases(count))),
            format!("attributes #0 = {{ \"{:60000}\" }}\ndeclare void @f() {}", "", "#0 ".repeat(count)),
            format!("%t = type [1 x {{ {}i8 }}]\ndeclare void @f({}i8)", "i8, ".repeat(10_000), "%t, ".repeat(count)),
        ]
    };
    texts(2).iter().for_each(|text| assert_eq!(errors(&["--from=llvm", "--emit=llvm"], text), []));
    for text in texts(500) {
        let found = errors(&["--from=llvm"], &text);
        assert!(matches!(&found[..], [(_, message)] if message.contains("limit")), "{found:?}");
        assert_eq!(errors(&["--from=llvm", "--mlir-disable-threading"], &text), found);
    }
}

#[test]
fn a_long_name_in_a_struct_is_printed_once() {
    let (name, uses) = ("a".repeat(2000), "%t, ".repeat(100));
    let text = format!("%{name} = type {{}}\n%t = type {{ %{name} }}\ndeclare void @f({uses}i8)");
    assert_eq!(output(&["--from=llvm"], &text).matches(&name).count(), 1);
}

#[test]
fn a_target_type_is_limited() {
    let text = |parameters| format!("declare void @f(target(\"a\"{}))", ", 0".repeat(parameters));
    assert_eq!(errors(&["--from=llvm"], &text(255)), []);
    assert_refused(&["--from=llvm"], &text(256), 1, "limit");
}

#[test]
fn the_writer_limits_splats_in_all() {
    let global = |name, count| {
        format!("llvm.mlir.global external @{name}(dense<1> : tensor<{count}xi8>) : !llvm.array<{count} x i8>\n")
    };
    assert_refused(&["--emit=llvm"], &(global("a", 2) + &global("b", (1 << 24) - 1)), 2, "limit");
}

#[test]
fn debug_records_stand_anywhere_around_an_invoke() {
    let text = "declare i8 @g()

define i8 @f(i1 %0) personality ptr @g {
    #dbg_value(i8 %3, !0, !0, !0)
  br i1 %0, label %2, label %4

2:
  %3 = invoke i8 @g()
          to label %4 unwind label %6

4:
  %5 = phi i8 [ PASSED, %2 ], [ 0, %1 ]
  ret i8 %5

6:
    #dbg_value(i8 %3, !0, !0, !0)
  %7 = landingpad i8 cleanup
  ret i8 1
}

!0 = !{}
";
    for text in ["%3", "2"].map(|passed| text.replace("PASSED", passed)) {
        assert_eq!(output(&["--emit=llvm"], &output(&["--from=llvm"], &text)), text);
    }
}

#[test]
fn the_writer_drops_nothing_in_silence() {
    let function = |op: &str| format!("llvm.func @f(%p: !llvm.ptr) {{\n{op}\nllvm.return\n}}");
    for (op, words) in [
        ("%0 = arith.constant 1 : i8", "cannot be written as LLVM IR"),
        ("%0 = llvm.load %p {llvm.mmra = [1]} : !llvm.ptr -> i8", "an `#llvm.mmra_tag`"),
        ("llvm.br ^a {llvm.loop_annotation = #llvm.loop_unroll<count = 1>} ^a:", "a loop annotation"),
        ("%0 = llvm.load %p {llvm.dbg = 4} : !llvm.ptr -> i8", "!4, which the module does not define"),
        (
            "llvm.call %p() {attrs = #llvm.attrs<{llvm.memory = \"none) cold memory(none\"}>} : !llvm.ptr, () -> ()",
            "cannot be written",
        ),
        (
            "%m = llvm.mlir.metadata <(^0)> llvm.dbg_tag 0 = %m : !llvm.metadata llvm.call %p(%m) : !llvm.ptr, (!llvm.metadata) -> ()",
            "names metadata",
        ),
        ("llvm.call %p() {attrs = #llvm.attrs<{llvm.memory = \"}\\n\"}>} : !llvm.ptr, () -> ()", "cannot be written"),
    ] {
        assert_refused(&["--emit=llvm"], &function(op), 2, words.trim_start_matches("the "));
    }
}

#[test]
fn attributes_that_mlir_translates_are_written_or_refused() {
    let flags = ["--allow-unregistered-dialect", "--emit=llvm"];
    let written = output(&flags, r#"module attributes {llvm.ident = "mine", llvm.dependent_libraries = ["m"]} {}"#);
    for line in ["!llvm.ident = !{!0}", "!0 = !{!\"mine\"}", "!llvm.dependent-libraries = !{!1}", "!1 = !{!\"m\"}"] {
        assert!(written.contains(line), "{written}");
    }
    assert_eq!(output(&flags, "llvm.func @f(i8 {tool.hint}) attributes {tool.hint}"), "declare void @f(i8)\n");
    for (text, words) in [
        ("llvm.func @f() attributes {nvvm.kernel}", "`nvvm.kernel`"),
        ("llvm.func @f(!llvm.ptr {nvvm.grid_constant})", "`nvvm.grid_constant`"),
        ("module attributes {dlti.dl_spec = #dlti.dl_spec<\"tool.key\" = 1>} {}", "tool.key"),
        ("module attributes {llvm.module_asm = \"nop\"} {}", "`llvm.module_asm"),
    ] {
        assert_refused(&flags, text, 1, words);
    }
}

#[test]
fn followups_of_a_loop_annotation_nest_up_to_the_limit() {
    let text = |depth: usize| {
        let nested = "unroll = <followupAll = <".repeat(depth) + &">>".repeat(depth);
        format!("llvm.func @f() {{ llvm.br ^a ^a: llvm.br ^a {{loop_annotation = #llvm.loop_annotation<{nested}>}} }}")
    };
    assert_eq!(output(&["--emit=llvm"], &text(NESTING_LIMIT / 2 - 1)).matches("distinct").count(), NESTING_LIMIT / 2);
    assert_refused(&["--emit=llvm"], &text(50 * NESTING_LIMIT), 1, "limit");
}

#[test]
fn orders_of_uses_change_nothing() {
    let text = "@g = global i8 0
        define i8 @f(i8 %x) { br label %a  a: %y = add i8 %x, %x  store ptr @g, ptr @g  br label %a  INSIDE }  OUTSIDE";
    let inside = "uselistorder i8 %x, { 1, 0 }  uselistorder label %a, { 1, 0 }  uselistorder ptr @g, { 1, 0 }";
    let outside = "uselistorder ptr @g, { 1, 0 }  uselistorder_bb @f, %a, { 1, 0 }";
    let read = |inside, outside| output(&["--from=llvm"], &text.replace("INSIDE", inside).replace("OUTSIDE", outside));
    assert_eq!(read(inside, outside), read("", ""));
}

#[test]
fn a_function_of_julia_without_its_module_gets_the_remedy() {
    let names_remedy = |text: &str| errors(&["--from=llvm"], text)[0].1.contains("`dump_module=true`");
    assert!(names_remedy("; Function Signature: f()\ndefine void @julia_f_12() #0 { ret void }"));
    assert!(names_remedy("define void @\"japi1_push!_3\"() { call void @ijl_throw() ret void }"));
    assert!(!names_remedy("define void @f() #0 { ret void }"));
    assert!(!names_remedy("define void @julia_f_12() #0 { ret void }\nattributes #1 = { cold }"));
}

#[test]
fn accesses_declare_their_effects() {
    let text = "define void @f(ptr %p) {
        alloca i8  load i8, ptr %p  store i8 1, ptr %p  load volatile i8, ptr %p  udiv i8 1, 0  call void %p()  ret void }";
    let ir = isogloss::llvm::read(&context(), &Source::new("effects.ll", text)).unwrap().into_ir();
    let ops = ir.root().walk().skip(2).filter(|op| !op.name().as_str().starts_with("llvm.mlir"));
    let kinds: Vec<Option<Vec<_>>> =
        ops.map(|op| Some(op.effects()?.iter().map(|effect| effect.kind()).collect())).collect();
    let wanted = [
        Some(vec![Allocate]),
        Some(vec![Read]),
        Some(vec![Write]),
        Some(vec![Read, Read, Write]),
        Some(vec![]),
        Some(vec![Allocate, Free, Read, Write]),
    ];
    assert_eq!(kinds[..6], wanted);
}
