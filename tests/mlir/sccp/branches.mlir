// RUN: --allow-unregistered-dialect --sccp

// %x stays 1 only because the branch that would change it is never taken.
func.func @optimistic(%again: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^loop(%one : i32)
^loop(%x: i32):
  %same = arith.cmpi eq, %x, %one : i32
  cf.cond_br %same, ^next(%x : i32), ^change
^change:
  %two = arith.addi %x, %one : i32
  cf.br ^next(%two : i32)
^next(%y: i32):
  cf.cond_br %again, ^loop(%y : i32), ^end
^end:
  return %y : i32
}

func.func @counter(%limit: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^loop(%one : i32)
^loop(%x: i32):
  %next = arith.addi %x, %one : i32
  %more = arith.cmpi slt, %next, %limit : i32
  cf.cond_br %more, ^loop(%next : i32), ^end
^end:
  return %next : i32
}

func.func @switches(%a: i32) -> (i32, i32) {
  %seven = arith.constant 7 : i32
  %nine = arith.constant 9 : i32
  cf.switch %seven : i32, [default: ^case(%a : i32), 6: ^case(%a : i32), 7: ^case(%nine : i32)]
^case(%x: i32):
  cf.switch %x : i32, [default: ^default(%seven : i32), 7: ^default(%a : i32)]
^default(%y: i32):
  return %x, %y : i32, i32
}

func.func @signed_zeros_differ(%c: i1) -> f32 {
  %plus = arith.constant 0.0 : f32
  %minus = arith.constant -0.0 : f32
  cf.cond_br %c, ^end(%plus : f32), ^end(%minus : f32)
^end(%x: f32):
  return %x : f32
}

func.func @unknown_branch() -> i32 {
  %one = arith.constant 1 : i32
  "t.branch"(%one)[^end] : (i32) -> ()
^end(%x: i32):
  return %x : i32
}

func.func @absorbing(%a: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %product = arith.muli %a, %zero : i32
  return %product : i32
}
