// RUN: --run=main
// It prints the digits -2 and 3 of -5, [5, 6, 9, 10], the copied element 6, the product 24, and the identity -inf.
func.func @main() -> (index, index, vector<2x2xi64>, i64, i64, f32) {
  %minus_five = arith.constant -5 : index
  %two = arith.constant 2 : index
  %digits:2 = affine.delinearize_index %minus_five into (4) : index, index
  %m = memref.alloca() : memref<4x4xi64>
  %tag = memref.alloca() : memref<1xi32>
  affine.parallel (%i, %j) = (0, 0) to (4, 4) {
    %position = affine.linearize_index disjoint [%i, %j] by (4, 4) : index
    %number = arith.index_cast %position : index to i64
    affine.store %number, %m[%i, %j] : memref<4x4xi64>
  }
  %block = affine.vector_load %m[1, 1] : memref<4x4xi64>, vector<2x2xi64>
  %product = affine.parallel (%i) = (1) to (5) reduce ("muli") -> i64 {
    %number = affine.load %m[%i floordiv 4, %i mod 4] : memref<4x4xi64>
    affine.yield %number : i64
  }
  affine.vector_store %block, %m[2, 0] : memref<4x4xi64>, vector<2x2xi64>
  affine.prefetch %m[9, 9], read, locality<0>, data : memref<4x4xi64>
  affine.dma_start %m[2, 0], %m[0, 0], %tag[0], %two : memref<4x4xi64>, memref<4x4xi64>, memref<1xi32>
  affine.dma_wait %tag[0], %two : memref<1xi32>
  %copied = affine.load %m[0, 1] : memref<4x4xi64>
  %one = arith.constant 1.0 : f32
  %none = affine.parallel (%i) = (0) to (0) reduce ("maximumf") -> f32 { affine.yield %one : f32 }
  return %digits#0, %digits#1, %block, %copied, %product, %none : index, index, vector<2x2xi64>, i64, i64, f32
}
