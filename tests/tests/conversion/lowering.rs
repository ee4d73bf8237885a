//! `--lower-to-llvm`, on a mix of bundled dialects and one from outside.

use isogloss::layout::LayoutSource;
use isogloss::{Invalid, Registry, dialect};
use isogloss_tests::run;

use crate::assert_has;

/// `narrow.index = 32` on a module states the width of `index`.
#[dialect("narrow", register = register)]
struct NarrowDialect;

fn register(registry: &mut Registry) {
    registry.provide(LayoutSource(|_, value, layout| {
        layout.index_bits = value.as_i64().ok_or_else(|| Invalid::rule("it is no number"))? as u32;
        Ok(true)
    }));
}

#[track_caller]
fn output(flags: &[&str], text: &str) -> String {
    let done = run(flags, format!("!n = !wide.number {text}"));
    assert_eq!(done.errors, "");
    done.output
}

#[test]
fn a_dialect_from_outside_joins_and_may_make_any_ops() {
    let text = "
        func.func @f(%c: i1, %x: i64, %n: !n) -> !n {
          %object = arc.alloc 1
          %m = wide.wrap %x : !n
          %chosen = scf.if %c -> !n {
            wide.check %n : !n
            cf.assert %c, \"no\"
            scf.yield %n : !n
          } else {
            %either = arith.select %c, %n, %m : !n
            scf.yield %either : !n
          }
          arc.release %object : !arc.ref
          return %chosen : !n
        }";
    let written = output(&["--lower-to-llvm", "--emit=llvm"], text);
    assert_has(
        &written,
        &["define { i32, i64 } @f(i1 %0, i64 %1, i32 %2, i64 %3)", "declare void @wide_overflow()", "@swift_release"],
    );
    assert_eq!(written.matches(" = select i1 %0").count(), 2);
}

#[test]
fn split_types_are_packed_inside_aggregates() {
    let text = "func.func @f(%p: !llvm.ptr, %t: tuple<!n, i1>) -> !llvm.struct<(!n, array<2 x index>)> {
          %s = llvm.load %p : !llvm.ptr -> !llvm.struct<(!n, array<2 x index>)>
          return %s : !llvm.struct<(!n, array<2 x index>)>
        }";
    assert_has(
        &output(&["--lower-to-llvm", "--emit=llvm"], text),
        &["@f(ptr %0, { i32, i64, i1 } %1)", "load { { i32, i64 }, [2 x i64] }"],
    );
}

#[test]
fn a_c_interface_takes_a_split_parameter_by_pointer() {
    let text = "
        func.func private @outside(!wide.unit, !n, i8 {llvm.signext}) attributes {llvm.emit_c_interface}
        func.func @inside(%u: !wide.unit, %n: !n, %b: i8) -> !n attributes {llvm.emit_c_interface} { return %n : !n }";
    assert_has(
        &output(&["--lower-to-llvm", "--emit=llvm"], text),
        &[
            "declare void @_mlir_ciface_outside(ptr, i8 signext)",
            "alloca { i32, i64 }",
            "define void @_mlir_ciface_inside(ptr %0, ptr %1, i8 %2)",
            "load { i32, i64 }, ptr %1",
        ],
    );
}

#[test]
fn each_module_has_the_index_of_its_data_layout() {
    let function = "func.func @f(%i: index, %x: i64, %p: !arc.address) -> (index, vector<2xindex>) {
          %big = arith.constant 0x100000005 : index
          %lanes = arith.constant dense<[1, -2]> : vector<2xindex>
          %cut = arith.index_cast %x : i64 to index
          %loaded = arc.load %p : index
          %0 = arith.addi %big, %cut : index
          %1 = arith.addi %0, %loaded : index
          return %1, %lanes : index, vector<2xindex>
        }";
    let text = format!("module {{ module attributes {{narrow.index = 32}} {{ {function} }} {function} }}");
    assert_has(
        &output(&["--lower-to-llvm"], &text),
        &[
            "@f(%arg0: i32, %arg1: i64, %arg2: !llvm.ptr)",
            "constant(5 : i32) : i32",
            "dense<[1, -2]> : vector<2xi32>",
            "llvm.trunc %arg1 : i64 to i32",
            "!llvm.ptr -> i32",
            "@f(%arg0: i64, %arg1: i64, %arg2: !llvm.ptr)",
            "constant(4294967301 : i64) : i64",
        ],
    );
    assert_has(
        &run(&["--lower-to-llvm"], "module attributes {narrow.index = 0} {}").errors,
        &["an 'index' has 0 bits"],
    );
}

#[test]
fn what_cannot_be_lowered_is_named() {
    for (body, wanted) in [
        (
            r#""own.print"(%x) : (i64) -> ()"#,
            ":2:1: error: 'own.print' op cannot be lowered: its dialect offers no lowering",
        ),
        (
            "%0 = arith.constant dense<1> : tensor<2xi8>",
            "'arith.constant' op cannot be converted: the type 'tensor<2xi8>'",
        ),
        ("%0 = wide.unwrap %x : i64", "'wide.unwrap' op cannot be converted: no pattern applies to it"),
        (
            "%0 = builtin.unrealized_conversion_cast %x : i64 to i8  %1 = arith.addi %0, %0 : i8",
            "'builtin.unrealized_conversion_cast' op is left",
        ),
    ] {
        let done = run(&["--lower-to-llvm"], format!("func.func @f(%x: i64) {{\n{body}\nreturn }}"));
        assert_has(&done.errors, &[wanted]);
        assert_eq!(done.output, "");
    }
}

#[test]
fn the_bundled_lowerings_work_in_any_order() {
    let text =
        "func.func @f(%p: !gc.ptr<tracked>, %r: !arc.ref, %g: (!arc.ref) -> !gc.ptr<tracked>) -> !gc.ptr<tracked> {
          arc.retain %r : !arc.ref
          %q = call_indirect %g(%r) : (!arc.ref) -> !gc.ptr<tracked>
          %d = gc.cast %q : !gc.ptr<tracked> to !gc.ptr<derived>
          return %q : !gc.ptr<tracked>
        }";
    let mut passes = ["--convert-gc-to-llvm", "--convert-arc-to-llvm", "--convert-to-llvm"];
    let wanted = output(&passes, text);
    assert!(!wanted.contains("unrealized") && !wanted.contains("!gc") && !wanted.contains("!arc"), "{wanted}");
    for step in 0..5 {
        passes.swap(step % 2, step % 2 + 1);
        assert_eq!(output(&passes, text), wanted, "{passes:?}");
    }
}

#[test]
fn sil_goes_all_the_way_down() {
    let text = include_str!("../../mlir/sil/to_arc_run.sil");
    let written = |flags: &[&str]| run(&[&["--from=sil", "--emit=llvm"], flags].concat(), text).output;
    assert_has(&written(&["--lower-to-llvm"]), &["@swift_allocObject"]);
    assert_eq!(
        written(&["--lower-to-llvm"]),
        written(&["--convert-sil-to-arc", "--convert-arc-to-llvm", "--convert-to-llvm"])
    );
}
