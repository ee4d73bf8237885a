// RUN: --expand-strided-metadata --mlir-print-local-scope
// The size of a subview is a valid symbol. That of the reinterpretation in its place is not, so the inner loop is lowered.
func.func @clear_rows(%m: memref<4x?xf32>, %n: index, %zero: f32) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %row = memref.subview %m[%i, 0] [1, %n] [1, 1] : memref<4x?xf32> to memref<?xf32, strided<[1], offset: ?>>
    %size = memref.dim %row, %c0 : memref<?xf32, strided<[1], offset: ?>>
    affine.for %j = 0 to %size {
      affine.store %zero, %row[%j] : memref<?xf32, strided<[1], offset: ?>>
    }
  }
  return
}
