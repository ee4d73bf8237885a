// RUN: --canonicalize
func.func private @work(index)

// %inner may be poison where %outer is false, so it must not reach the branch then.
func.func @nested_conditions(%outer: i1, %inner: i1, %n: index) {
  scf.if %outer {
    scf.if %inner {
      func.call @work(%n) : (index) -> ()
    }
  }
  return
}

// The inner step may be zero or poison if the outer loop is empty. Only the second pair of loops becomes one.
func.func @nested_grids(%n: index, %step: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  scf.parallel (%i) = (%zero) to (%n) step (%one) {
    scf.parallel (%j) = (%zero) to (%four) step (%step) {
      func.call @work(%j) : (index) -> ()
    }
  }
  scf.parallel (%i) = (%zero) to (%four) step (%one) {
    scf.parallel (%j) = (%zero) to (%n) step (%step) {
      func.call @work(%j) : (index) -> ()
    }
  }
  return
}
