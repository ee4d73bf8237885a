//! C that is written for MLIR's lowering links against ours. It needs clang, and also tries `mlir-opt` if that is there.

use std::process::Command;

use crate::{llvm_tool, opt};

const MODULE: &str = r#"
func.func private @total(memref<?xi32, strided<[?], offset: ?>>) -> i32 attributes {llvm.emit_c_interface}
func.func private @rank_in_c(memref<*xi32>) -> i32 attributes {llvm.emit_c_interface}

func.func @element(%m: memref<?x?xi32>, %i: index, %j: index) -> i32 {
  %x = memref.load %m[%i, %j] : memref<?x?xi32>
  return %x : i32
}

func.func @column_total(%m: memref<2x3xi32>, %j: index) -> i32 attributes {llvm.emit_c_interface} {
  %column = memref.subview %m[0, %j] [2, 1] [1, 1] : memref<2x3xi32> to memref<2xi32, strided<[3], offset: ?>>
  %any = memref.cast %column : memref<2xi32, strided<[3], offset: ?>> to memref<?xi32, strided<[?], offset: ?>>
  %total = call @total(%any) : (memref<?xi32, strided<[?], offset: ?>>) -> i32
  %unranked = memref.cast %m : memref<2x3xi32> to memref<*xi32>
  %rank = call @rank_in_c(%unranked) : (memref<*xi32>) -> i32
  %product = arith.muli %total, %rank : i32
  return %product : i32
}

func.func @duplicate(%m: memref<2x3xi32>) -> (i8, memref<2x3xi32>, memref<*xi32>) attributes {llvm.emit_c_interface} {
  %new = memref.alloc() {alignment = 256} : memref<2x3xi32>
  memref.copy %m, %new : memref<2x3xi32> to memref<2x3xi32>
  %unranked = memref.cast %new : memref<2x3xi32> to memref<*xi32>
  %tag = arith.constant 7 : i8
  return %tag, %new, %unranked : i8, memref<2x3xi32>, memref<*xi32>
}
"#;

const CALLER: &str = r#"
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct { int32_t *allocated, *aligned; intptr_t offset, sizes[1], strides[1]; } Row;
typedef struct { int32_t *allocated, *aligned; intptr_t offset, sizes[2], strides[2]; } Matrix;
typedef struct { int64_t rank; void *descriptor; } Unranked;
typedef struct { int8_t tag; Matrix matrix; Unranked unranked; } Results;

int32_t element(int32_t *, int32_t *, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t);
int32_t _mlir_ciface_column_total(Matrix *, intptr_t);
void _mlir_ciface_duplicate(Results *, Matrix *);

int32_t _mlir_ciface_total(Row *row) {
  int32_t total = 0;
  for (intptr_t i = 0; i < row->sizes[0]; i++) total += row->aligned[row->offset + i * row->strides[0]];
  return total;
}

int32_t _mlir_ciface_rank_in_c(Unranked *any) { return any->rank + 10 * ((Matrix *)any->descriptor)->sizes[1]; }

int main(void) {
  int32_t data[] = {1, 2, 3, 4, 5, 6};
  Matrix matrix = {data, data, 0, {2, 3}, {3, 1}};
  Results results;
  _mlir_ciface_duplicate(&results, &matrix);
  Matrix *same = results.unranked.descriptor;
  printf("%d %d ", element(data, data, 0, 2, 3, 3, 1, 1, 2), _mlir_ciface_column_total(&matrix, 1));
  printf("%d %d %d ", results.tag, results.matrix.aligned[4], (int)((uintptr_t)results.matrix.aligned % 256));
  printf("%d %d %d", (int)results.unranked.rank, (int)same->strides[0], same->aligned == results.matrix.aligned);
  free(same);
  free(results.matrix.allocated);
}
"#;

/// What the C program `caller` prints when it is linked with `lowered`; `None` if clang is not installed.
fn link_and_run(lowered: &str, caller: &str) -> Option<String> {
    let folder = tempfile::tempdir().unwrap();
    let [module, program] = ["module.ll", "program"].map(|name| folder.path().join(name).display().to_string());
    std::fs::write(&module, lowered).unwrap();
    llvm_tool("clang", &["-Wno-override-module", &module, "-o", &program, "-x", "c", "-"], caller)?;
    let output = Command::new(program).output().unwrap();
    assert!(output.status.success());
    Some(String::from_utf8(output.stdout).unwrap())
}

#[test]
fn descriptors_pass_in_both_directions() {
    let passes = ["--expand-strided-metadata", "--lower-affine", "--convert-to-llvm", "--reconcile-unrealized-casts"];
    let by_mlir = llvm_tool("mlir-opt", &passes, MODULE);
    let by_mlir = by_mlir.and_then(|lowered| llvm_tool("mlir-translate", &["--mlir-to-llvmir"], &lowered));
    let by_names = [
        "--expand-strided-metadata",
        "--convert-func-to-llvm",
        "--finalize-memref-to-llvm",
        "--convert-arith-to-llvm",
        "--reconcile-unrealized-casts",
        "--emit=llvm",
    ];
    for lowered in [opt(&["--lower-to-llvm", "--emit=llvm"], MODULE), opt(&by_names, MODULE)].into_iter().chain(by_mlir)
    {
        let Some(printed) = link_and_run(&lowered, CALLER) else { return };
        assert_eq!(printed, "6 224 7 5 0 2 3 1");
    }
}

#[test]
fn a_bare_pointer_stands_for_a_static_memref() {
    let module = "func.func private @pick(memref<2x2xi32>) -> memref<2x2xi32>
        func.func @corner(%m: memref<2x2xi32>) -> i32 {
          %one = arith.constant 1 : index
          %picked = call @pick(%m) : (memref<2x2xi32>) -> memref<2x2xi32>
          %x = memref.load %picked[%one, %one] : memref<2x2xi32>
          return %x : i32
        }";
    let caller = r#"#include <stdio.h>
        int corner(int *);
        int *pick(int *m) { return m + 4; }
        int main(void) { int data[] = {1, 2, 3, 4, 5, 6, 7, 8}; printf("%d", corner(data)); }"#;
    let lowered =
        opt(&["--convert-func-to-llvm=use-bare-ptr-memref-call-conv=true", "--lower-to-llvm", "--emit=llvm"], module);
    assert!(lowered.contains("define i32 @corner(ptr %0)"), "{lowered}");
    assert!(link_and_run(&lowered, caller).is_none_or(|printed| printed == "8"));
}
