//! The reducer offers only valid IR, and ends with little more than what the test asks for.

use std::ops::ControlFlow;

use isogloss::reduce::{ReduceError, reduce, reduce_observed};
use isogloss::{Ir, verify};
use isogloss_tests::programs::{program, seeds};
use isogloss_tests::{read, run};

fn has(ir: &Ir, name: &str) -> bool {
    ir.root().walk().any(|op| op.name() == name)
}

fn reduced_to(text: &str, name: &str) -> Ir {
    let is_interesting = |candidate: &Ir| {
        verify(candidate.root()).expect("each candidate is valid");
        has(candidate, name)
    };
    reduce(read(text), is_interesting).unwrap()
}

#[test]
fn generated_programs_shrink_to_one_op_and_what_it_needs() {
    for seed in seeds(6) {
        let flags: &[&str] = if seed % 2 == 0 { &[] } else { &["--convert-scf-to-cf"] };
        let text = run(&[&["--allow-unregistered-dialect"], flags].concat(), program(seed)).output;
        let ir = read(&text);
        let computations = ir.root().walk().filter(|op| op.name().dialect() == "arith" && op.operands().len() == 2);
        let name = computations.max_by_key(|op| op.ancestors().count()).unwrap().name();
        let small = reduced_to(&text, name.as_str());
        // The module, the function, its return, the op, and at most two constants.
        assert!(has(&small, name.as_str()) && small.root().walk().count() <= 6, "seed {seed}:\n{small}");
        assert_eq!(read(&small.to_string()).to_string(), small.to_string());
    }
}

#[test]
fn blocks_arguments_results_and_attributes_go() {
    let text = r#"
        func.func private @other(i32)
        func.func @f(%c: i1, %n: i32, %p: !t.pointer) -> i32 attributes {t.hot} {
          cf.br ^loop(%n : i32)
        ^loop(%i: i32):
          call @other(%i) : (i32) -> ()
          cf.cond_br %c, ^body, ^exit
        ^body:
          %q = "t.offset"(%p) : (!t.pointer) -> !t.pointer
          "t.bug"(%q, %i) <{mode = 1}> {tag} : (!t.pointer, i32) -> ()
          cf.br ^loop(%i : i32)
        ^exit:
          return %i : i32
        }"#;
    assert_eq!(
        reduced_to(text, "t.bug").to_string(),
        "module {\n  func.func @f() {\n    \"t.bug\"() : () -> ()\n    return\n  }\n}\n"
    );
}

#[test]
fn a_value_of_a_type_without_constants_becomes_an_argument() {
    let text = r#"func.func @f() { %0 = "t.make"() : () -> !t.thing  "t.bug"(%0) : (!t.thing) -> ()  return }"#;
    let has_use = |ir: &Ir| ir.root().walk().any(|op| op.name() == "t.bug" && op.operands().len() == 1);
    let small = reduce(read(text), has_use).unwrap();
    assert!(!has(&small, "t.make") && small.to_string().contains("@f(%arg0: !t.thing)"), "{small}");
}

#[test]
fn one_op_among_many_is_found_in_few_tests() {
    let text = (0..2000).map(|n| format!("\"t.op{}\"() : () -> ()\n", usize::from(n == 1234))).collect::<String>();
    let mut tests = 0;
    let is_interesting = |ir: &Ir| {
        tests += 1;
        has(ir, "t.op1")
    };
    assert_eq!(reduce(read(&text), is_interesting).unwrap().root().children().count(), 1);
    assert!(tests < 40, "{tests}");
}

#[test]
fn stopping_keeps_the_best_so_far() {
    let ir = read(&program(0));
    let original = ir.root().walk().count();
    let stop = |progress: &isogloss::reduce::Progress<'_>| {
        if progress.ops < original { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let left = reduce_observed(ir, |ir| ir.root().walk().count() > original / 2, stop).unwrap().root().walk().count();
    assert!(original / 2 < left && left < original);
}

#[test]
fn the_input_must_be_valid_and_interesting() {
    assert!(matches!(reduce(read(""), |_| false), Err(ReduceError::NotInteresting)));
    let invalid = Ir::parse(&isogloss_tests::context(), "func.return").unwrap();
    assert!(matches!(reduce(invalid, |_| true), Err(ReduceError::Invalid(_))));
}
