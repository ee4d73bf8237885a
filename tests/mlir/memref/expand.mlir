// RUN: --expand-realloc --memref-expand --expand-strided-metadata --canonicalize --cse
func.func @chain(%m: memref<?x8xf32>, %i: index) -> memref<2x2xf32, strided<[4, 2], offset: ?>> {
  %row = memref.subview %m[%i, 1] [1, 4] [1, 2] : memref<?x8xf32> to memref<4xf32, strided<[2], offset: ?>>
  %square = memref.expand_shape %row [[0, 1]] output_shape [2, 2]
      : memref<4xf32, strided<[2], offset: ?>> into memref<2x2xf32, strided<[4, 2], offset: ?>>
  return %square : memref<2x2xf32, strided<[4, 2], offset: ?>>
}

func.func @reshape(%m: memref<*xf32>, %shape: memref<2xi32>) -> memref<4x?xf32> {
  %new = memref.reshape %m(%shape) : (memref<*xf32>, memref<2xi32>) -> memref<4x?xf32>
  return %new : memref<4x?xf32>
}

func.func @realloc(%m: memref<4xf32>, %n: index) -> memref<?xf32> {
  %new = memref.realloc %m(%n) : memref<4xf32> to memref<?xf32>
  return %new : memref<?xf32>
}
