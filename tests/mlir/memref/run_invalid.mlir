// RUN: --run=main --split-input-file --verify-diagnostics
func.func @main() {
  %c4 = arith.constant 4 : index
  %m = memref.alloc() : memref<4xi32>
  // expected-error @below {{reads out of bounds, at [4] of the sizes [4]}}
  memref.load %m[%c4] : memref<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant 7 : i32
  %m = memref.alloc() : memref<2x2xi32>
  // expected-error @below {{writes out of bounds, at [0, 2] of the sizes [2, 2]}}
  memref.store %x, %m[%c0, %c2] : memref<2x2xi32>
  return
}

// -----

func.func @main() {
  %minus = arith.constant -1 : index
  %x = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32>
  // expected-error @below {{writes out of bounds, at [-1]}}
  memref.store %x, %m[%minus] : memref<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 7 : i32
  // expected-note @below {{the buffer is made here}}
  %m = memref.alloc() : memref<4xi32>
  memref.store %x, %m[%c0] : memref<4xi32>
  // expected-error @below {{reads the unwritten element [1]}}
  memref.load %m[%c1] : memref<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %x = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32>
  // expected-note @below {{the buffer is made here}}
  %copy = memref.alloc() : memref<4xi32>
  memref.store %x, %copy[%c0] : memref<4xi32>
  memref.copy %m, %copy : memref<4xi32> to memref<4xi32>
  // expected-error @below {{reads the unwritten element [0]}}
  memref.load %copy[%c0] : memref<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %x = arith.constant 7 : i32
  // expected-note @below {{the buffer is made here}}
  %m = memref.alloc() : memref<4xi32>
  %view = memref.cast %m : memref<4xi32> to memref<?xi32>
  // expected-note @below {{it is freed here}}
  memref.dealloc %m : memref<4xi32>
  // expected-error @below {{writes a buffer after its dealloc}}
  memref.store %x, %view[%c0] : memref<?xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  // expected-note @below {{the buffer is made here}}
  %m = memref.alloc() : memref<4xi32>
  // expected-note @below {{it is freed here}}
  %new = memref.realloc %m : memref<4xi32> to memref<8xi32>
  // expected-error @below {{reads a buffer after its dealloc}}
  memref.load %m[%c0] : memref<4xi32>
  return
}

// -----

func.func @main() {
  // expected-note @below {{the buffer is made here}}
  %m = memref.alloc() : memref<4xi32>
  // expected-note @below {{it is first freed here}}
  memref.dealloc %m : memref<4xi32>
  // expected-error @below {{frees a buffer twice}}
  memref.dealloc %m : memref<4xi32>
  return
}

// -----

func.func @main() {
  // expected-note @below {{the buffer is made here}}
  %m = memref.alloca() : memref<4xi32>
  // expected-error @below {{frees a buffer on the stack}}
  memref.dealloc %m : memref<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %x = arith.constant 7 : i32
  %m = memref.alloca_scope -> memref<4xi32> {
    // expected-note @below {{the buffer is made here}}
    %inner = memref.alloca() : memref<4xi32>
    memref.alloca_scope.return %inner : memref<4xi32>
  }
  // expected-error @below {{writes a buffer on the stack after its scope has ended}}
  memref.store %x, %m[%c0] : memref<4xi32>
  return
}

// -----

func.func @local() -> memref<4xi32> {
  // expected-note @below {{the buffer is made here}}
  %m = memref.alloca() : memref<4xi32>
  return %m : memref<4xi32>
}
func.func @main() {
  %c0 = arith.constant 0 : index
  %x = arith.constant 7 : i32
  %m = call @local() : () -> memref<4xi32>
  // expected-error @below {{writes a buffer on the stack after its function has returned}}
  memref.store %x, %m[%c0] : memref<4xi32>
  return
}

// -----

// expected-note @below {{the buffer is made here}}
memref.global constant @g : memref<4xi32> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %x = arith.constant 7 : i32
  %m = memref.get_global @g : memref<4xi32>
  // expected-error @below {{writes a constant global}}
  memref.store %x, %m[%c0] : memref<4xi32>
  return
}

// -----

// expected-note @below {{the buffer is made here}}
memref.global @g : memref<4xi32> = uninitialized
func.func @main() {
  %m = memref.get_global @g : memref<4xi32>
  // expected-error @below {{frees a global}}
  memref.dealloc %m : memref<4xi32>
  return
}

// -----

// expected-note @below {{the global}}
memref.global @g : memref<4xi32>
func.func @main() {
  // expected-error @below {{refers to a global that is defined elsewhere}}
  %m = memref.get_global @g : memref<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 7 : i32
  %m = memref.alloc() : memref<4xi32>
  // expected-note @below {{the view is made here}}
  %view = memref.subview %m[%c2] [%c4] [1] : memref<4xi32> to memref<?xi32, strided<[1], offset: ?>>
  // expected-error @below {{writes through a view that is out of bounds, since it reaches index 5 of dimension 0}}
  memref.store %x, %view[%c0] : memref<?xi32, strided<[1], offset: ?>>
  return
}

// -----

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 7 : i32
  // expected-note @below {{the buffer is made here}}
  %m = memref.alloc() : memref<4xi32>
  %view = memref.reinterpret_cast %m to offset: [%c2], sizes: [%c4], strides: [1] : memref<4xi32> to memref<?xi32, strided<[1], offset: ?>>
  memref.store %x, %view[%c1] : memref<?xi32, strided<[1], offset: ?>>
  // expected-error @below {{writes out of bounds, at position 4 of a buffer of length 4}}
  memref.store %x, %view[%c2] : memref<?xi32, strided<[1], offset: ?>>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant 7 : i32
  %m = memref.alloc(%c2) : memref<?xi32>
  // expected-note @below {{the view is made here}}
  %view = memref.cast %m : memref<?xi32> to memref<4xi32>
  // expected-error @below {{through a view that is not a 'memref<4xi32>'}}
  memref.store %x, %view[%c0] : memref<4xi32>
  return
}

// -----

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = arith.constant 7 : i32
  %m = memref.alloc(%c4) : memref<?xi32>
  // expected-note @below {{the view is made here}}
  %view = memref.expand_shape %m [[0, 1]] output_shape [%c1, 3] : memref<?xi32> into memref<?x3xi32>
  // expected-error @below {{splits a dimension of size 4 into [1, 3]}}
  memref.store %x, %view[%c0, %c0] : memref<?x3xi32>
  return
}

// -----

func.func @main() {
  %c4 = arith.constant 4 : index
  %x = arith.constant 7 : i32
  %m = memref.alloc() : memref<6xi8>
  // expected-note @below {{the view is made here}}
  %view = memref.view %m[%c4][] : memref<6xi8> to memref<i32>
  // expected-error @below {{does not fit 6 bytes from byte 4 on}}
  memref.store %x, %view[] : memref<i32>
  return
}

// -----

func.func @main() {
  %c2 = arith.constant 2 : index
  %m = memref.alloc() : memref<4xi32>
  %short = memref.alloc(%c2) : memref<?xi32>
  // expected-error @below {{copies a memref of the sizes [4] to one of [2]}}
  memref.copy %m, %short : memref<4xi32> to memref<?xi32>
  return
}

// -----

func.func @main() {
  %c1 = arith.constant 1 : index
  %m = memref.alloc() : memref<4xi32>
  // expected-error @below {{asks for dimension 1 of a memref of rank 1}}
  memref.dim %m, %c1 : memref<4xi32>
  return
}

// -----

func.func @main() {
  %minus = arith.constant -1 : index
  // expected-error @below {{allocates the negative sizes [-1]}}
  memref.alloc(%minus) : memref<?xi32>
  return
}

// -----

func.func @main() {
  %huge = arith.constant 1000000000000 : index
  // expected-error @below {{passes the limit of 268435456 elements}}
  memref.alloc(%huge) : memref<?xi32>
  return
}
