// RUN: --inline --run=main

func.func private @negate(%x: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %y = arith.subi %zero, %x : i8
  return %y : i8
}
func.func @main() -> (i8, i8) {
  %x = arith.constant 42 : i8
  %y = call @negate(%x) : (i8) -> i8
  return %x, %y : i8, i8
}
