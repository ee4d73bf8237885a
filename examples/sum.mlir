// The sum of the squares below ten.
func.func @main() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %five = arith.constant 5 : i64
  %ten = arith.addi %five, %five : i64
  %sum = scf.for %i = %zero to %ten step %one iter_args(%total = %zero) -> i64 : i64 {
    %square = arith.muli %i, %i : i64
    %next = arith.addi %total, %square : i64
    scf.yield %next : i64
  }
  return %sum : i64
}
