// RUN: modint-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func.func @power_of_power
// CHECK-SAME: (%[[X:.*]]: !modint.int<7>)
// CHECK-NEXT: %[[POWER:.*]] = modint.pow %[[X]] to 6
// CHECK-NEXT: return %[[POWER]]
func.func @power_of_power(%x: !modint.int<7>) -> !modint.int<7> {
  %square = modint.pow %x to 2 : !modint.int<7>
  %sixth = modint.pow %square to 3 : !modint.int<7>
  return %sixth : !modint.int<7>
}

// CHECK-LABEL: func.func @product
// CHECK: modint.constant 2
// CHECK-NOT: modint.mul
func.func @product() -> !modint.int<7> {
  %three = modint.constant 3 : !modint.int<7>
  %nine = modint.mul %three, %three : !modint.int<7>
  return %nine : !modint.int<7>
}
