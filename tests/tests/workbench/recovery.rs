//! One run reports each independent error once, and none that only follows from another.

use std::collections::BTreeSet;

use isogloss::outline::Tokens;
use isogloss::{
    Diagnostic, Location, OpState, ParseOptions, Parsed, Parser, Printer, Renderer, Source, Verdict, dialect, ensure,
    op,
};
use isogloss_tests::programs::{program, seeds};
use isogloss_tests::random::Random;
use isogloss_tests::{context, run};

#[dialect("clock", ops(Start, Repeat, Stop))]
struct Clock;

#[op("clock.start", syntax = "attr-dict")]
struct Start {
    timer: Output<isogloss::constraints::I64>,
}

/// Its verifier looks at where its operand comes from.
#[op("clock.stop", syntax = "$timer attr-dict", verify = verify_stop)]
struct Stop {
    timer: Operand<isogloss::constraints::I64>,
}

fn verify_stop(stop: Stop<'_>) -> Verdict {
    ensure!(stop, stop.timer().defined_by::<Start>().is_some(), "needs a timer that was started");
    Ok(())
}

/// Its parser is written by hand, and has syntax on both sides of its region.
#[op("clock.repeat", traits(isogloss::traits::NoTerminator), parse = parse_repeat, print = print_repeat)]
struct Repeat {
    body: Region,
}

fn parse_repeat(p: &mut Parser<'_>, state: &mut OpState) -> Parsed<()> {
    p.expect("with")?;
    let counter = p.argument()?;
    state.add_regions([p.region(&[counter])?]);
    p.expect("forever")
}

fn print_repeat(repeat: Repeat<'_>, p: &mut Printer<'_>) {
    let counter = repeat.body().entry().unwrap().argument(0);
    p.text(" with ").print(counter).text(" : ").print(counter.ty()).text(" ");
    p.region(repeat.body(), isogloss::RegionStyle::new().hide_arguments()).text(" forever");
}

/// The line of each error that the tool reports.
fn error_lines(text: &str, flags: &[&str]) -> Vec<usize> {
    let errors = run(&[&["--allow-unregistered-dialect"], flags].concat(), text).errors;
    let headings = errors.lines().filter(|line| line.starts_with("<stdin>:") && line.contains(": error: "));
    headings.map(|line| line.split(':').nth(1).unwrap().parse().unwrap()).collect()
}

/// Requires one error on each line that ends in `// wrong`, and no other.
#[track_caller]
fn check_marked(text: &str) {
    let marked: Vec<_> =
        text.lines().zip(1..).filter(|(line, _)| line.ends_with("// wrong")).map(|(_, number)| number).collect();
    assert!(!marked.is_empty());
    assert_eq!(error_lines(text, &[]), marked, "{}", run(&["--allow-unregistered-dialect"], text).errors);
}

#[test]
fn what_was_read_is_still_verified() {
    check_marked(
        "func.func @f(%x: i64) -> i32 {
           %y = arith.addi %x %x : i64 // wrong
           %z = arith.muli %y, %y : i64
           %narrow = arith.extsi %y : i64 to i8 // wrong
           %w = arith.subi %z, %nowhere : i64 // wrong
           %v = arith.subi %z, %nowhere : i64
           return %y : i64 // wrong
         }
         func.func @g(%c: i1) {
           \"t.a\"() ? // wrong
           cf.cond_br %c, ^left, ^join
         ^left:
           %x = arith.constant 1 : i8
           cf.br ^join
         ^join:
           \"t.use\"(%x) : (i8) -> () // wrong
           return
         }",
    );
}

#[test]
fn a_broken_function_is_read_inside_and_may_be_called() {
    for header in [
        "func.func @f(%x i64) -> i64",
        "func.fucn @f(%x: i64) -> i64",
        "func.func f(%x: i64) -> i64",
        "func.func @f(%x: i64) -> i64 ?",
    ] {
        check_marked(&format!(
            "{header} {{ // wrong
               %y = arith.addi %x, : i64 // wrong
               return %y : i64
             }}
             func.func @g() {{
               %z = call @f() : () -> i1
               call @missing() : () -> () // wrong
               return
             }}"
        ));
    }
}

#[test]
fn a_broken_terminator_is_not_also_missing() {
    check_marked(
        "func.func @f(%c: i1, %x: i64) -> i64 {
           %r = scf.if %c -> i64 {
             scf.yield %x i64 // wrong
           } else {
             scf.yeild %x : i64 // wrong
           }
           %s = scf.if %c -> i64 { // wrong
             %y = arith.addi %x : i64 // wrong
             scf.yield %c : i1
           } else {
             scf.yield %x : i64
           }
           return x : i64 // wrong
         }",
    );
}

#[test]
fn an_op_that_ends_too_early_is_not_believed() {
    check_marked("%c = arith.constant 1 i32 // wrong\n%d = arith.addi %c, %c : i32");
}

#[test]
fn an_op_that_ends_before_its_result_types_has_one_error() {
    check_marked(
        "func.func @f(%c: i1, %x: i64) {
           %r = scf.if %c { // wrong
             scf.yield
           } - i64
           %s = scf.if %c { // wrong
           }
           arith.adi %x // wrong
           return
         }",
    );
}

#[test]
fn a_clause_that_is_indented_like_its_op_is_skipped_with_it() {
    check_marked(
        "func.func @f(%x: f32, %m: memref<4xf32>) {
           linalg.fill {tag = ?} // wrong
           ins(%x : f32)
           outs(%m : memref<4xf32>)
           retrun // wrong
         }",
    );
}

#[test]
fn an_op_that_reads_on_into_the_next_is_blamed_itself() {
    check_marked(
        "%a = arith.constant 1 : i8\n%b = arith.addi %a, // wrong\n%c = arith.addi %a, %b : i8\n%d = arith.extsi %c : i8 to i1 // wrong",
    );
}

#[test]
fn a_broken_or_missing_alias_is_reported_once() {
    check_marked(
        "!t = tensor<4xf32 // wrong
         #one = 1 i32 // wrong
         !pair = tuple<!t, !t>
         func.func private @f(!pair) attributes {a = #one}
         func.func private @g(!missing) // wrong
         func.func private @h(!missing)
         func.func private @i(i32 // wrong",
    );
}

#[test]
fn indentation_tells_which_brace_is_lost() {
    let text = "module {\n  func.func @f(%x: i1) {\n    scf.if %x {\n      \"t.a\"() : () -> ()\n    }\n    return\n  }\n  \
                func.func @g(%x: i1) {\n    return\n  }\n}\n";
    for (at, brace) in text.match_indices(['{', '}']) {
        for replacement in [String::new(), format!("{brace}\n{}", " ".repeat(20)) + "}"] {
            let edited = format!("{}{replacement}{}", &text[..at], &text[at + 1..]);
            assert_eq!(
                error_lines(&edited, &[]).len(),
                1,
                "{edited}\n{}",
                run(&["--allow-unregistered-dialect"], &edited).errors
            );
        }
    }
}

#[test]
fn hooks_that_are_written_by_hand_recover() {
    check_marked(
        "clock.repeat whith %i : i8 { // wrong
           \"t.a\"(%i) : (i8) -> ()
           \"t.a\"( // wrong
         } forever
         clock.repeat with %i : i8 {
           \"t.a\"(%i) : (i16) -> () // wrong
         } fornever // wrong
         %t = clock.start { // wrong
         clock.stop %t
         %u = arith.constant 1 : i64
         clock.stop %u // wrong",
    );
}

/// `line` with a syntax error that stays within it, if it is an op or a function's header.
fn spoil(line: &str, random: &mut Random) -> Option<String> {
    let tokens: Vec<_> = Tokens::new(line.as_bytes(), 0..line.len()).collect();
    let name = tokens.iter().position(|token| token.text().contains(&b'.'))?;
    let (before, after) = (&line[..tokens[name].range().end], &line[tokens[name].range().end..]);
    let inner = tokens.get(name + 1 + random.below(tokens.len() - name))?.range().start;
    match random.below(4) {
        0 => Some(format!("{before}_misspelt{after}")),
        1 => Some(format!("{} ? {}", &line[..inner], &line[inner..])).filter(|_| line[..inner].ends_with(' ')),
        2 => after.contains(", %").then(|| format!("{before}{}", after.replacen(", %", " %", 1))),
        _ => after.contains(": i").then(|| format!("{before}{}", after.replacen(": i", ": j", 1))),
    }
}

#[test]
fn each_planted_error_gives_one_diagnostic() {
    let mut planted_in_all = 0;
    for seed in seeds(30) {
        let mut random = Random::new(seed);
        let forms: [&[&str]; 3] = [&[], &["--convert-scf-to-cf"], &["--mlir-print-op-generic"]];
        let valid = run(&[&["--allow-unregistered-dialect"], *random.pick(&forms)].concat(), program(seed)).output;
        let mut lines: Vec<String> = valid.lines().map(str::to_owned).collect();
        let chosen: BTreeSet<_> = (0..1 + random.below(12)).map(|_| random.below(lines.len())).collect();
        let mut planted = Vec::new();
        for index in chosen {
            if let Some(spoiled) = spoil(&lines[index], &mut random) {
                lines[index] = spoiled;
                planted.push(index + 1);
            }
        }
        let text = lines.join("\n");
        assert_eq!(
            error_lines(&text, &[]),
            planted,
            "seed {seed}:\n{}",
            run(&["--allow-unregistered-dialect"], &text).errors
        );
        planted_in_all += planted.len();
    }
    assert!(planted_in_all > 50);
}

#[test]
fn the_errors_do_not_depend_on_threads() {
    let function = |n| {
        format!(
            "func.func @f{n}(%x: i64) {{\n  %y = arith.addi %x{} %x : i64\n  return\n}}\n",
            if n % 100 == 7 { "" } else { "," }
        )
    };
    let text: String = (0..1500).map(function).collect();
    let wanted: Vec<_> = (0..15).map(|hundred| 4 * (100 * hundred + 7) + 2).collect();
    assert_eq!(error_lines(&text, &[]), wanted);
    assert_eq!(error_lines(&text, &["--mlir-disable-threading"]), wanted);
}

#[test]
fn reading_stops_after_a_thousand_errors() {
    let errors = isogloss::Ir::parse(&context(), &"arith.addi ?\n".repeat(3000)).unwrap_err();
    assert_eq!(errors.len(), 1001);
    assert!(errors.iter().last().unwrap().message().contains("more than 1000 errors"));
}

#[test]
fn ops_that_fail_after_their_regions_are_not_read_again() {
    // To read each region twice would take 2^500 steps.
    let text = "\"t.a\"() ({\n".repeat(500) + &"}) : ?\n".repeat(500);
    assert_eq!(error_lines(&text, &[]), (501..=1000).collect::<Vec<_>>());
}

#[test]
fn recovery_can_be_turned_off() {
    let source = Source::new("a", "module ? {}\nmodule ? {}");
    let errors = |options: ParseOptions| options.parse(&context(), &source).unwrap_err().len();
    assert_eq!((errors(ParseOptions::new()), errors(ParseOptions::new().recover(false))), (2, 1));
}

#[test]
fn a_test_may_expect_the_first_syntax_error_or_all_errors() {
    let passes = |marks: [&str; 3]| {
        let text = marks.map(|mark| format!("module ? {{}} {mark}\n")).concat();
        run(&["--verify-diagnostics"], text).errors.is_empty()
    };
    let expected = "// expected-error {{expected '{'}}";
    assert!(passes([expected, "", ""]) && passes([expected; 3]));
    assert!(!passes([expected, expected, ""]) && !passes(["", expected, expected]) && !passes([""; 3]));
}

#[test]
fn a_token_or_a_range_is_underlined() {
    let source = Source::new("a", "é \"s\\\"t\" tensor<4xi8>, %x#1");
    let underline = |location| {
        Renderer::new().source(&source).render(&Diagnostic::error(location, "")).lines().last().unwrap().to_owned()
    };
    assert_eq!(underline(source.position(3).into()), "  ^~~~~~");
    assert_eq!(underline(source.position(10).into()), "         ^~~~~~~~~~~~");
    assert_eq!(underline(source.position(22).into()).trim(), "^");
    assert_eq!(underline(Location::range(source.position(0), 1, 10)), "^~~~~~~~");
}
