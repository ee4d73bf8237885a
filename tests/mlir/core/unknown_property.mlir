// RUN: --allow-unregistered-dialect --canonicalize --cse --inline --symbol-dce
// An op with a property that it does not declare is carried whole, and no pass looks into it.
module {
  func.func @sum(%arg0: i32) -> i32 {
    %c0_i32 = arith.constant 0 : i32
    %0 = "arith.addi"(%arg0, %c0_i32) <{overflowFlags = #arith.overflow<nsw>, saturating}> : (i32, i32) -> i32
    %1 = "arith.andi"(%0, %0) <{lanes = 2 : i64}> : (i32, i32) -> i32
    %2 = call @newer(%1) : (i32) -> i32
    return %2 : i32
  }
  "func.func"() <{convention = "fast", function_type = (i32) -> i32, sym_name = "newer", sym_visibility = "private"}> ({
  ^bb0(%arg0: i32):
    func.return %arg0 : i32
  }) : () -> ()
}
