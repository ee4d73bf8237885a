// RUN: mlir-opt %s | mlir-opt | FileCheck %s
// RUN: mlir-opt %s -mlir-print-op-generic \
// RUN:   | FileCheck %s --check-prefix=GENERIC
// RUN: not mlir-opt %s --run-reproducer 2>&1 | FileCheck %s --check-prefix=ERROR

// A test in the style of MLIR's own.

// CHECK-LABEL: func @select(
// CHECK-SAME:    %[[FLAG:.*]]: i1, %[[X:.*]]: i32) -> i32
func.func @select(%flag: i1, %x: i32) -> i32 {
  // CHECK-DAG: %[[TWO:.*]] = arith.constant 2
  // CHECK-DAG: %[[ONE:.*]] = arith.constant 1
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  // CHECK: %[[#CHOSEN:]] = arith.select %[[FLAG]], %[[ONE]], %[[TWO]] : i32
  // CHECK-NEXT: %[[#CHOSEN+1]] = arith.addi %[[#CHOSEN]], %[[X]]{{ *}}: i32
  // GENERIC: "arith.select"({{.*}}) : (i1, i32, i32) -> i32
  %chosen = arith.select %flag, %one, %two : i32
  %sum = arith.addi %chosen, %x : i32
  return %sum : i32
}

// ERROR: error: this is no reproducer
