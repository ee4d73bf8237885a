// RUN: --run=main --split-input-file --verify-diagnostics
func.func @main() {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  // expected-error @below {{runs with the step 0, which is undefined behaviour}}
  scf.for %i = %zero to %one step %zero : i8 {}
  return
}

// -----

func.func @main() {
  %low = arith.constant 100 : i8
  %high = arith.constant 127 : i8
  // expected-error @below {{makes its counter wrap, which is undefined behaviour}}
  scf.for %i = %low to %high step %low : i8 {}
  return
}

// -----

func.func @main() {
  %false = arith.constant false
  // expected-error @below {{'cf.assert' op fails: "out of\0Arange"}}
  cf.assert %false, "out of\nrange"
  return
}

// -----

func.func @main() {
  // expected-error @below {{runs with the step -1}}
  scf.forall (%i) = (0) to (4) step (-1) {}
  return
}
