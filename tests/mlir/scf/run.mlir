// RUN: --run=main
func.func @choose(%n: index) -> i8 {
  %r = scf.index_switch %n -> i8
  case -1 { %v = arith.constant 10 : i8
    scf.yield %v : i8 }
  default { %v = arith.constant 20 : i8
    scf.yield %v : i8 }
  return %r : i8
}

// It prints 4 and 0 turns, 64, then 10 and 20.
func.func @main() -> (i8, i8, i8, i8, i8) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %fifty = arith.constant 50 : i8
  %high = arith.constant 200 : i8
  %unsigned = scf.for unsigned %i = %zero to %high step %fifty iter_args(%turns = %zero) -> i8 : i8 {
    %next = arith.addi %turns, %one : i8
    scf.yield %next : i8
  }
  %signed = scf.for %i = %zero to %high step %fifty iter_args(%turns = %zero) -> i8 : i8 { scf.yield %one : i8 }
  %power = scf.while (%x = %one) : (i8) -> i8 {
    %more = arith.cmpi slt, %x, %fifty : i8
    scf.condition(%more) %x : i8
  } do {
  ^bb0(%x: i8):
    %twice = arith.addi %x, %x : i8
    scf.yield %twice : i8
  }
  %false = arith.constant false
  %minus = arith.constant -1 : index
  %two = arith.constant 2 : index
  scf.if %false { cf.assert %false, "not run" }
  %case = scf.if %false -> i8 { scf.yield %zero : i8 } else {
    %v = func.call @choose(%minus) : (index) -> i8
    scf.yield %v : i8
  }
  %default = scf.execute_region -> i8 {
    cf.switch %high : i8, [default: ^wrong, 1: ^wrong, 200: ^right]
  ^right:
    cf.cond_br %false, ^wrong, ^call(%two : index)
  ^call(%n: index):
    %f = func.constant @choose : (index) -> i8
    %v = func.call_indirect %f(%n) : (index) -> i8
    cf.br ^end
  ^end:
    scf.yield %v : i8
  ^wrong:
    scf.yield %zero : i8
  }
  return %unsigned, %signed, %power, %case, %default : i8, i8, i8, i8, i8
}
