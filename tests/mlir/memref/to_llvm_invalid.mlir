// RUN: --lower-to-llvm --split-input-file --verify-diagnostics
// expected-error @below {{a tensor needs bufferization}}
func.func private @f(tensor<4xf32>)

// -----

// expected-error @below {{the layout of 'memref<4xf32, affine_map<(d0) -> (d0 mod 2)>>' is not an offset and strides}}
func.func private @f(memref<4xf32, affine_map<(i) -> (i mod 2)>>)

// -----

// expected-error @below {{the memory space "far" is no address space of LLVM}}
func.func private @f(memref<4xf32, "far">)

// -----

// expected-error @below {{a bare pointer cannot stand for a 'memref<?xf32>'}}
func.func private @f(memref<?xf32>) attributes {llvm.bareptr}

// -----

// expected-error @below {{its elements are not in row-major order}}
memref.global @g : memref<2xf32, strided<[2]>> = dense<1.0>

// -----

// expected-error @below {{its initial value cannot be read as numbers}}
memref.global @g : memref<2xf32> = dense_resource<missing>

// -----

func.func @f(%i: index) {
  // expected-error @below {{its layout is an affine map with symbols}}
  memref.alloc()[%i] : memref<4xf32, affine_map<(i)[s] -> (i + s)>>
  return
}

// -----

func.func @f(%i: index, %row: memref<4xf32>, %shape: memref<2xi32>) {
  // expected-error @below {{depends on the target}}
  memref.dma_start %row[%i], %row[%i], %i, %shape[%i], %i, %i : memref<4xf32>, memref<4xf32>, memref<2xi32>
  return
}

// -----

func.func @f(%shape: memref<2xi32>) {
  // expected-error @below {{it casts the elements of a memref}}
  arith.index_cast %shape : memref<2xi32> to memref<2xindex>
  return
}

// -----

func.func @f(%shape: memref<2xi32>) {
  // expected-error @below {{it casts the elements of a memref}}
  arith.bitcast %shape : memref<2xi32> to memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<i3>, %x: i3) {
  // expected-error @below {{LLVM cannot update a 'i3' atomically}}
  memref.atomic_rmw addi %x, %m[] : (i3, memref<i3>) -> i3
  return
}

// -----

// expected-note @below {{rename this}}
memref.global @malloc : memref<i8> = dense<0>
func.func @f() {
  // expected-error @below {{needs `malloc` of the C library}}
  memref.alloc() : memref<f32>
  return
}
