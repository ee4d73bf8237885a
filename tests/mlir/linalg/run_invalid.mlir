// RUN: --run=main --split-input-file --verify-diagnostics
func.func @main() {
  %one = arith.constant 1 : i32
  %a = memref.alloca() : memref<2xi32>
  // expected-note @below {{the buffer is made here}}
  %sum = memref.alloca() : memref<i32>
  linalg.fill ins(%one : i32) outs(%a : memref<2xi32>)
  // expected-error @below {{reads the unwritten element []}}
  linalg.dot ins(%a, %a : memref<2xi32>, memref<2xi32>) outs(%sum : memref<i32>)
  return
}

// -----

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : index
  %long = memref.alloca() : memref<3xi32>
  %short = memref.alloca(%two) : memref<?xi32>
  linalg.fill ins(%one : i32) outs(%long : memref<3xi32>)
  // expected-error @below {{writes out of bounds, at [2] of the sizes [2]}}
  linalg.copy ins(%long : memref<3xi32>) outs(%short : memref<?xi32>)
  return
}

// -----

func.func @main() {
  %one = arith.constant 1 : i32
  // expected-note @below {{the buffer is made here}}
  %m = memref.alloc() : memref<3xi32>
  // expected-note @below {{freed}}
  memref.dealloc %m : memref<3xi32>
  // expected-error @below {{writes a buffer}}
  linalg.fill ins(%one : i32) outs(%m : memref<3xi32>)
  return
}

// -----

func.func @main() {
  %zero = arith.constant 0 : i32
  %m = memref.alloca() : memref<3xi32>
  // expected-error @below {{divides by zero}}
  linalg.div ins(%zero, %zero : i32, i32) outs(%m : memref<3xi32>)
  return
}
