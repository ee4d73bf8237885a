// RUN: --split-input-file --verify-diagnostics --run=main
func.func @main() {
  %m = memref.alloca() : memref<4xi1>
  %true = arith.constant true
  affine.for %i = 0 to 4 {
    // expected-error @below {{out of bounds}}
    affine.store %true, %m[%i + 1] : memref<4xi1>
  }
  return
}

// -----

func.func @main() {
  %zero = arith.constant 0 : index
  // expected-error @below {{applies a map in which a divisor is zero}}
  affine.apply affine_map<()[s0] -> (8 floordiv s0)>()[%zero]
  return
}

// -----

func.func @main() {
  %zero = arith.constant 0 : index
  // expected-error @below {{has the radix 0}}
  affine.delinearize_index %zero into (%zero) : index, index
  return
}

// -----

func.func @main() {
  // expected-error @below {{runs with the step 0}}
  affine.for %i = 0 to 4 step 0 {}
  return
}

// -----

func.func @main() {
  // expected-error @below {{makes its counter wrap}}
  affine.for %i = 1 to 9223372036854775807 step 9223372036854775807 {}
  return
}
