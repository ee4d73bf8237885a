// RUN: --allow-unregistered-dialect --sccp

func.func private @external(i32) -> i32

func.func private @one_caller(%x: i32) -> i32 {
  %twice = arith.addi %x, %x : i32
  return %twice : i32
}

func.func private @two_callers(%same: i32, %differs: i32) -> (i32, i32) {
  return %same, %differs : i32, i32
}

func.func private @recursive(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^again, ^end(%x : i32)
^again:
  %inner = call @recursive(%c, %x) : (i1, i32) -> i32
  cf.br ^end(%inner : i32)
^end(%result: i32):
  return %result : i32
}

// Others may call these two with anything.
func.func private @address_taken(%x: i32) -> i32 {
  return %x : i32
}

func.func @public(%x: i32) -> (i32, i32) {
  %five = arith.constant 5 : i32
  return %x, %five : i32, i32
}

func.func private @unknown_exit() -> i32 {
  %five = arith.constant 5 : i32
  "t.return"(%five) : (i32) -> ()
}

func.func @main(%c: i1) {
  %one = arith.constant 1 : i32
  %0 = call @one_caller(%one) : (i32) -> i32
  %1:2 = call @two_callers(%one, %one) : (i32, i32) -> (i32, i32)
  %2:2 = call @two_callers(%one, %0) : (i32, i32) -> (i32, i32)
  %3 = call @recursive(%c, %one) : (i1, i32) -> i32
  "t.use"(%0, %1#0, %2#1, %3) : (i32, i32, i32, i32) -> ()
  %4 = call @address_taken(%one) : (i32) -> i32
  %5:2 = call @public(%one) : (i32) -> (i32, i32)
  %6 = call @external(%one) : (i32) -> i32
  %7 = call @unknown_exit() : () -> i32
  "t.use"(%4, %5#0, %5#1, %6, %7) {callback = @address_taken} : (i32, i32, i32, i32, i32) -> ()
  return
}
