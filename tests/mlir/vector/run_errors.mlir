// RUN: --split-input-file --verify-diagnostics --run=main
// Each fault is reported at its op.

func.func @main() {
  %c0 = arith.constant 0 : index
  %v = arith.constant dense<1> : vector<4xi32>
  %m = memref.alloca() : memref<3xi32>
  // expected-error @below {{writes out of bounds, at [3] of the sizes [3]}}
  vector.store %v, %m[%c0] : memref<3xi32>, vector<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %v = arith.constant dense<1> : vector<4xi32>
  %m = memref.alloca() : memref<3xi32>
  // expected-error @below {{writes out of bounds}}
  vector.transfer_write %v, %m[%c0] {in_bounds = [true]} : vector<4xi32>, memref<3xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %v = arith.constant dense<1> : vector<4xi32>
  %m = memref.alloca() : memref<0x4xi32>
  // expected-error @below {{writes out of bounds}}
  vector.transfer_write %v, %m[%c0, %c0] : vector<4xi32>, memref<0x4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %v = arith.constant dense<1> : vector<4xi32>
  %k = arith.constant dense<true> : vector<4xi1>
  %m = memref.alloca() : memref<1xi32>
  // expected-error @below {{writes out of bounds}}
  vector.scatter %m[%c0][%v], %k, %v : memref<1xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  // expected-note @below {{the buffer is made here}}
  %m = memref.alloca() : memref<4xi32>
  // expected-error @below {{reads the unwritten element [0]}}
  %v = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %v = arith.constant dense<1> : vector<4xi32>
  // expected-note @below {{the buffer is made here}}
  %m = memref.alloc() : memref<4xi32>
  // expected-note @below {{freed}}
  memref.dealloc %m : memref<4xi32>
  // expected-error @below {{writes a buffer after its dealloc}}
  vector.store %v, %m[%c0] : memref<4xi32>, vector<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %v = arith.constant dense<1> : vector<4xi32>
  %m = memref.alloca() : memref<4xi32>
  // expected-note @below {{gave the poison}}
  %k = ub.poison : vector<4xi1>
  // expected-error @below {{depends on poison}}
  vector.maskedstore %m[%c0], %k, %v : memref<4xi32>, vector<4xi1>, vector<4xi32>
  return
}

// -----

func.func @main() {
  %v = arith.constant dense<1> : vector<4xi32>
  %c4 = arith.constant 4 : index
  // expected-note @below {{gave the poison}}
  %x = vector.extract %v[%c4] : i32 from vector<4xi32>
  // expected-error @below {{depends on poison}}
  vector.print %x : i32
  return
}

// -----

func.func @main() {
  %v = arith.constant dense<1> : vector<4xi32>
  %d = arith.constant dense<[1, 1, 0, 1]> : vector<4xi32>
  // expected-error @below {{divides by zero}}
  %q = arith.divsi %v, %d : vector<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  // expected-error @below {{passes the limit of 1048576 elements}}
  %v = vector.broadcast %c0 : index to vector<1048577xindex>
  return
}
