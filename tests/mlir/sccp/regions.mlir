// RUN: --allow-unregistered-dialect --sccp

func.func @conditionals(%c: i1, %a: i32) -> (i32, i32, i32) {
  %true = arith.constant true
  %one = arith.constant 1 : i32
  %taken = scf.if %true -> i32 {
    scf.yield %one : i32
  } else {
    scf.yield %a : i32
  }
  %agreed, %differs = scf.if %c -> (i32, i32) {
    "t.effect"() : () -> ()
    scf.yield %one, %one : i32, i32
  } else {
    scf.yield %taken, %a : i32, i32
  }
  return %taken, %agreed, %differs : i32, i32, i32
}

// The counter varies, though its start is a constant.
func.func @loops(%n: i32) -> (i32, i32, i32) {
  %one = arith.constant 1 : i32
  %kept, %sum = scf.for %i = %one to %n step %one iter_args(%k = %one, %s = %one) -> (i32, i32) : i32 {
    %square = arith.muli %k, %k : i32
    %more = arith.addi %s, %i : i32
    scf.yield %square, %more : i32, i32
  }
  %never = scf.while (%x = %one) : (i32) -> i32 {
    %go = arith.cmpi ne, %x, %one : i32
    scf.condition(%go) %x : i32
  } do {
  ^body(%y: i32):
    scf.yield %n : i32
  }
  return %kept, %sum, %never : i32, i32, i32
}

// Nothing is known of what an unknown op passes, and no constant leaves it.
func.func @unknown() -> i32 {
  %result = "t.holder"() ({
  ^entry(%x: i32):
    %one = arith.constant 1 : i32
    %two = arith.addi %one, %one : i32
    %cycle = arith.addi %cycle, %x : i32
    "t.yield"(%two, %cycle) : (i32, i32) -> ()
  }) : () -> i32
  return %result : i32
}
