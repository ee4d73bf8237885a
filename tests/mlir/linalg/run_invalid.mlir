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
  // expected-error @below {{goes out of bounds in dimension 0 of operand #1, whose size is 2, with a loop of 3 iterations}}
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

// -----

func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : index
  %long = memref.alloca() : memref<3xi32>
  %short = memref.alloca(%two) : memref<?xi32>
  linalg.fill ins(%one : i32) outs(%short : memref<?xi32>)
  // expected-error @below {{covers only a part of dimension 0 of operand #1, whose size is 3, with a loop of 2 iterations}}
  linalg.copy ins(%short : memref<?xi32>) outs(%long : memref<3xi32>)
  return
}

// -----

// An image may be larger than the windows need, but not smaller.
func.func @main() {
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : index
  %image = memref.alloca(%three) : memref<?xi32>
  %single = memref.alloca() : memref<1xi32>
  linalg.fill ins(%one : i32) outs(%image : memref<?xi32>)
  linalg.fill ins(%one : i32) outs(%single : memref<1xi32>)
  linalg.conv_1d ins(%image, %single : memref<?xi32>, memref<1xi32>) outs(%single : memref<1xi32>)
  // expected-error @below {{reads out of bounds, at [3] of the sizes [3]}}
  linalg.conv_1d ins(%image, %image : memref<?xi32>, memref<?xi32>) outs(%image : memref<?xi32>)
  return
}

// -----

func.func @main() {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2 : index
  %long = memref.alloca() : memref<3xf32>
  %short = memref.alloca(%two) : memref<?xf32>
  linalg.fill ins(%one : f32) outs(%short : memref<?xf32>)
  // expected-error @below {{has an input of the sizes [2] and an output of [3]}}
  linalg.softmax dimension(0) ins(%short : memref<?xf32>) outs(%long : memref<3xf32>)
  return
}
