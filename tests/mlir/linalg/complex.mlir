// RUN: --split-input-file --verify-diagnostics --canonicalize
// The bodies hold ops of the `complex` dialect, which is not loaded.
func.func @f(%a: memref<2xf32>, %b: memref<2xcomplex<f32>>, %c: memref<complex<f32>>) {
  linalg.dot ins(%b, %b : memref<2xcomplex<f32>>, memref<2xcomplex<f32>>) outs(%c : memref<complex<f32>>)
  linalg.copy ins(%a : memref<2xf32>) outs(%b : memref<2xcomplex<f32>>)
  linalg.map { complex.abs } ins(%b : memref<2xcomplex<f32>>) outs(%a : memref<2xf32>)
  return
}

// -----

func.func @f(%z: complex<f32>) {
  // expected-error @below {{is of no loaded dialect}}
  %r = "complex.neg"(%z) : (complex<f32>) -> complex<f32>
  return
}
