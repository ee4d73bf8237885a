//! What `--convert-to-llvm` refuses, and how it keeps clear of a module's own symbols.

use crate::{assert_refused, output};

const LOWER: [&str; 3] = ["--allow-unregistered-dialect", "--convert-to-llvm", "--emit=llvm"];

#[test]
fn what_cannot_be_honoured_is_refused() {
    let variadic = "func.func private @v(i8) attributes {func.varargs = true}";
    for (text, words) in [
        ("func.func private @f() attributes {llvm.linkage = \"weak\"}".to_owned(), "must be an `#llvm.linkage`"),
        ("func.func private @f() attributes {func.varargs}".to_owned(), "must be `true` or `false`"),
        ("func.func private @f(!llvm.ptr {llvm.byval = tensor<1xi8>})".to_owned(), "tensor<1xi8>"),
        (variadic.replace("func.varargs", "llvm.emit_c_interface, func.varargs"), "can have no C interface"),
        (
            "func.func private @f() attributes {llvm.emit_c_interface} func.func private @_mlir_ciface_f()".to_owned(),
            "that name is taken",
        ),
        (
            "func.func @f() { call @f() {CConv = #llvm.cconv<fastcc>} : () -> () return }".to_owned(),
            "another calling convention",
        ),
        (
            format!(
                "{variadic} func.func @f(%x: i8) {{ %v = constant @v : (i8) -> () cf.br ^a(%v : (i8) -> ()) \
                 ^a(%w: (i8) -> ()): call_indirect %w(%x) : (i8) -> () return }}"
            ),
            "an indirect call of its type has none of them",
        ),
        ("func.func @fmod(%x: f64) { %0 = arith.remf %x, %x : f64 return }".to_owned(), "the math library"),
        ("module attributes {dlti.dl_spec = #dlti.dl_spec<index = 9000000 : i64>} {}".to_owned(), "a number of bits"),
    ] {
        assert_refused(&LOWER, &text, 1, words);
    }
}

#[test]
fn an_index_has_the_width_that_the_layout_gives() {
    let text = "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64>} { func.func private @f(index) }";
    assert!(output(&LOWER, text).contains("declare void @f(i32)"));
}

#[test]
fn near_misses_are_lowered() {
    for text in [
        "func.func @fmod(%x: f32) { %0 = arith.remf %x, %x : f32 return }",
        "func.func private @fmod(f64, f64) -> f64 func.func @f(%x: f64) { %0 = arith.remf %x, %x : f64 return }",
        "module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 64 : i32>>} { func.func private @f() }",
        "func.func private @v() attributes {func.varargs = true}
         func.func @f() -> (() -> ()) { %v = constant @v : () -> () return %v : () -> () }",
    ] {
        assert!(output(&LOWER[..2], text).contains("llvm.func"), "{text}");
    }
}

#[test]
fn an_assertion_calls_no_symbol_of_the_module() {
    let called = |symbols: &str| {
        let written = output(&LOWER, &format!("{symbols} func.func @f(%c: i1) {{ cf.assert %c, \"no\" return }}"));
        assert!(written.contains("call void @llvm.trap()"), "{written}");
        ["@write(i32 2", "@dprintf(i32 2"].map(|call| written.contains(call))
    };
    assert_eq!(called("func.func private @write(i32, !llvm.ptr, i64) -> i64"), [true, false]);
    assert_eq!(called("llvm.func @write(i32, !llvm.ptr, i64) -> i64"), [true, false]);
    for taken in [
        "func.func @write() { return }",
        "func.func private @write(i8)",
        "func.func private @write(i32, !llvm.ptr, i64) -> i64 attributes {llvm.emit_c_interface}",
        "llvm.func fastcc @write(i32, !llvm.ptr, i64) -> i64",
        "llvm.func @\"\\01write\"() { llvm.return }",
        "llvm.mlir.global internal @write(0 : i8) : i8",
    ] {
        assert_eq!(called(taken), [false, true], "{taken}");
        assert_eq!(called(&format!("{taken} func.func @dprintf() {{ return }}")), [false, false], "{taken}");
    }
}

#[test]
fn each_nested_module_gets_its_own_symbols_once() {
    let text = "module { module @inner {
        func.func @f(%c: i1) attributes {llvm.emit_c_interface} { cf.assert %c, \"no\" return } } }";
    let once = output(&["--convert-to-llvm"], text);
    assert!(once.contains("\n    llvm.func @_mlir_ciface_f(") && once.contains("\n    llvm.func @write("), "{once}");
    assert_eq!(output(&["--convert-to-llvm"], &once), once);
}

#[test]
fn what_lowering_exports_is_not_erased_as_private() {
    let text = "func.func private @hook() attributes {llvm.linkage = #llvm.linkage<weak>} { return }
        func.func private @entry() attributes {llvm.emit_c_interface} { return }
        func.func private @dead() { return }";
    let written = output(&["--convert-to-llvm", "--symbol-dce", "--emit=llvm"], text);
    assert_eq!(["@hook", "@_mlir_ciface_entry", "@dead"].map(|name| written.contains(name)), [true, true, false]);
}
