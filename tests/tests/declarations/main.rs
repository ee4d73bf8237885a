//! Declarations of ops, types, attributes, interfaces and dialects, as a crate outside the project writes them.

mod builders;
mod dialects;
mod fields;
mod graphs;
mod interfaces;
mod layouts;
mod payloads;
mod recursion;
mod replacing;
mod run_time;
mod syntax;

use isogloss::{Ir, Op, OpId, OpName, OpState, PrintOptions, Type, ValueId};
use isogloss_tests::{context, read};

/// What the tests' ops use: `%0` and `%1` are `i32`, `%2` is `i1`, and `%3` is `f32`.
const VALUES: &str = r#"%0 = "t.value"() : () -> i32
%1 = "t.value"() : () -> i32
%2 = "t.value"() : () -> i1
%3 = "t.value"() : () -> f32
"#;

/// IR that holds those values.
fn with_values() -> (Ir, [ValueId; 4]) {
    let mut ir = Ir::new(&context());
    let values = [Type::i32(), Type::i32(), Type::i1(), Type::f32()].map(|ty| {
        let mut state = OpState::new(OpName::unregistered("t.value"));
        state.add_result(ty);
        let op = ir.builder_at_end().insert(state);
        ir.op(op).result(0).id()
    });
    (ir, values)
}

/// The verified IR of those values and `text`.
#[track_caller]
fn parsed(text: &str) -> Ir {
    read(&format!("{VALUES}{text}"))
}

fn last(ir: &Ir) -> Op<'_> {
    ir.root().children().next_back().expect("the module has an op")
}

/// The text of all that follows those values.
fn printed(ir: &Ir) -> String {
    let text = ir.to_string();
    let lines = text.lines().skip_while(|line| !line.starts_with("module")).skip(5);
    lines
        .take_while(|&line| line != "}")
        .map(|line| line.strip_prefix("  ").unwrap_or(line))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The text of `op`, once all of `ir` has been verified.
#[track_caller]
fn verified(ir: &Ir, op: OpId) -> String {
    isogloss::verify(ir.root()).expect("the IR is valid");
    ir.op(op).to_string()
}

/// Checks that `text` prints as `wanted`, and that the custom, generic and narrow forms all read back as the same IR.
#[track_caller]
fn prints_as(text: &str, wanted: &str) {
    let ir = parsed(text);
    assert_eq!(printed(&ir), wanted);
    let generic = PrintOptions::new().generic(true);
    for options in [PrintOptions::new(), generic.clone(), PrintOptions::new().line_width(Some(10))] {
        assert_eq!(generic.to_string(read(&options.to_string(ir.root())).root()), generic.to_string(ir.root()));
    }
}

#[track_caller]
fn round_trips(text: &str) {
    prints_as(text, text);
}

/// Checks that reading and verifying `text` gives one error, with `wanted` in it.
#[track_caller]
fn rejects(text: &str, wanted: &str) {
    let outcome = Ir::parse(&context(), format!("{VALUES}{text}").as_str()).and_then(|ir| isogloss::verify(ir.root()));
    let errors = outcome.expect_err("the text is invalid");
    assert!(errors.len() == 1 && errors.to_string().contains(wanted), "{errors}");
}
