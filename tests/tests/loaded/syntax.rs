//! Reading and printing by `assemblyFormat`.

use isogloss::{Attribute, Type};

use crate::{context_with, in_function, library, read, td, tool, tool_with};

const CUSTOM: &str = r#"%number = toy.constant 7
%0 = toy.add %arg0, %arg0 : f32
%1 = toy.add %0, %arg0 with <fast|exact> {note} : f32
%2 = toy.compare lt %0, %1 : f32
%3 = toy.compare "1ulp" %0, %1 : f32
%4 = toy.new : !toy.cell<f32, 4>
%5 = toy.get %4 : <f32, 4>
toy.set volatile %arg1, %5 : <f32>
%pooled, %done = toy.pool  x(%arg2, %arg2) : (tensor<4xf32>, tensor<4xf32>) -> tensor<2xf32>
%pooled_0, %done_1 = toy.pool  y() after %done window <sizes = 2, 3, isPadded = true> stride 4 : () -> tensor<*xf32>
%6:2 = toy.zip[%arg0, %arg4] by [%arg3, %2] : f32, i64
toy.scope {
  %9 = add %arg0, %arg0 : f32
}
toy.slice [%arg4, 3]
toy.fence.local strong delay 5 <{level = 2 : i32}>
%7 = old.wait 3
%8 = "toy.share"(%arg4) <{share = 50 : i64}> : (i64) -> i1"#;

const GENERIC: [&str; 8] = [
    r#""toy.add"(%arg0, %arg0) <{flags = #toy.flags<none>}> : (f32, f32) -> f32"#,
    r#""toy.compare"(%1, %2) <{test = 2 : i32}> : (f32, f32) -> i1"#,
    r#""toy.get"(%5) : (!toy.cell<f32, 4>) -> f32"#,
    r#"<{axis = #toy<axis x>, operandSegmentSizes = array<i32: 2, 0>, stride = 1 : i64}>"#,
    r#""toy.zip"(%arg0, %arg4, %arg3, %3) : (f32, i64, i1, i1) -> (f32, i64)"#,
    r#""toy.end"() : () -> ()"#,
    r#""toy.fence.local"() <{delay = [5], level = 2 : i32, strong}>"#,
    r#""old.wait"() {turns = 3 : i32} : () -> !toy.token"#,
];

#[test]
fn each_op_is_printed_as_it_was_written() {
    let text = in_function(CUSTOM);
    assert_eq!(tool_with(&td(""), &[], &text).unwrap().trim_end(), text.trim_end());
}

#[test]
fn the_generic_form_shows_defaults_sizes_and_inferred_types() {
    let text = in_function(CUSTOM);
    let generic = tool_with(&td(""), &["--mlir-print-op-generic"], &text).unwrap();
    for wanted in GENERIC {
        assert!(generic.contains(wanted), "{wanted} is not in {generic}");
    }
    assert_eq!(tool_with(&td(""), &[], generic).unwrap().trim_end(), text.trim_end());
}

#[test]
fn bytecode_names_its_dialects_and_keeps_the_ir() {
    let text = in_function(CUSTOM);
    let offer = [format!("--dialects={}", td("").display()), format!("-I{}", td("include").display())];
    let bytes = tool(&[&offer[0], &offer[1], "--emit-bytecode"], &text).unwrap();
    assert_eq!(tool_with(&td(""), &[], bytes).unwrap().trim_end(), text.trim_end());
}

#[test]
fn an_op_that_is_called_as_a_dialect_is_not_of_that_dialect() {
    let text = r#""func"() : () -> ()"#;
    let bytes = tool(&["--allow-unregistered-dialect", "--emit-bytecode"], text).unwrap();
    assert!(tool_with(&td(""), &[], bytes).unwrap().contains(text));
    assert!(tool(&[], text).unwrap_err().contains("is of no loaded dialect"));
}

#[test]
fn symbols_and_functions() {
    let text = "module {\n  toy.global @a is fresh\n  toy.global @b = @a\n  toy.func private @f(i32 {toy.in}) -> i1\n}";
    assert_eq!(tool_with(&td(""), &[], text).unwrap().trim_end(), text);
}

#[test]
fn parameters_at_their_defaults_are_left_out() {
    let context = context_with(&library());
    assert_eq!(Type::parse(&context, "!toy.cell<i8, 1>").unwrap().to_string(), "!toy.cell<i8>");
    let window = Attribute::parse(&context, r#"#toy.window<isPadded = false, label = "w", sizes = 1>"#).unwrap();
    assert_eq!(window.to_string(), r#"#toy.window<sizes = 1, label = "w">"#);
    assert!(Type::parse(&context, "!toy.cell<i8, -1>").unwrap_err().message().contains("does not fit"));
    assert!(Attribute::parse(&context, "#toy.flags<slow>").unwrap_err().message().contains("any of none, fast, exact"));
}

#[test]
fn a_type_whose_syntax_is_in_cpp_is_carried_but_a_misspelt_one_is_not() {
    let context = context_with(&library()).allow_unregistered(false);
    assert_eq!(Type::parse(&context, "!toy.blob<4 x 0F>").unwrap().to_string(), "!toy.blob<4 x 0F>");
    assert!(Type::parse(&context, "!toy.blop<4>").unwrap_err().message().contains("no type 'toy.blop'"));
}

#[test]
fn an_op_that_its_syntax_cannot_express_is_printed_in_generic_form() {
    // The trait allows shapes that are only compatible, but the syntax spells one type.
    let op = r#"%0 = "toy.add"(%arg2, %arg2) <{flags = #toy.flags<none>}> : (tensor<4xf32>, tensor<4xf32>) -> tensor<?xf32>"#;
    assert!(read(&context_with(&library()), &in_function(op)).unwrap().to_string().contains(op));
}

#[test]
fn a_map_among_the_attributes_of_an_argument_gets_no_alias() {
    let text = "module {\n  func.func @f(%arg0: i1 {toy.map = affine_map<(d0) -> (d0)>}) {\n    return\n  }\n}";
    assert_eq!(tool_with(&td(""), &[], text).unwrap().trim_end(), text);
}
