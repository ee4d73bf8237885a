// RUN: --split-input-file --verify-diagnostics --lower-affine
func.func @f(%m: memref<4x4xf32>, %n: index) {
  // expected-error @below {{cannot be lowered with the step 0}}
  affine.for %i = 0 to 4 step 0 {}
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %n: index) {
  // expected-error @below {{cannot be lowered with the step -1}}
  affine.parallel (%i) = (0) to (4) step (-1) {}
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %n: index) {
  // expected-error @below {{without a subscript for each dimension}}
  affine.dma_wait %m[0], %n : memref<4x4xf32>
  return
}
