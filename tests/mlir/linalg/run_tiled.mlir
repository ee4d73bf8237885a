// RUN: --run=main
// A product of matrices in tiles that do not divide its sizes. The result is also that of MLIR's own lowering.
!matrix = memref<?x?xi64>
!tile = memref<?x?xi64, strided<[?, 1], offset: ?>>
!sums = memref<?x?xi64, strided<[2, 1]>>

func.func private @multiply(%a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i64
  %rows = memref.dim %a, %c0 : !matrix
  %terms = memref.dim %a, %c1 : !matrix
  %columns = memref.dim %b, %c1 : !matrix
  scf.forall (%i, %j) = (0, 0) to (%rows, %columns) step (4, 2) {
    %height = affine.min affine_map<(d0)[s0] -> (4, s0 - d0)>(%i)[%rows]
    %width = affine.min affine_map<(d0)[s0] -> (2, s0 - d0)>(%j)[%columns]
    %scratch = memref.alloca() : memref<4x2xi64>
    linalg.fill ins(%zero : i64) outs(%scratch : memref<4x2xi64>)
    %sums = memref.subview %scratch[0, 0] [%height, %width] [1, 1] : memref<4x2xi64> to !sums
    scf.for %k = %c0 to %terms step %c3 {
      %depth = affine.min affine_map<(d0)[s0] -> (3, s0 - d0)>(%k)[%terms]
      %left = memref.subview %a[%i, %k] [%height, %depth] [1, 1] : !matrix to !tile
      %right = memref.subview %b[%k, %j] [%depth, %width] [1, 1] : !matrix to !tile
      linalg.matmul ins(%left, %right : !tile, !tile) outs(%sums : !sums)
    }
    %target = memref.subview %c[%i, %j] [%height, %width] [1, 1] : !matrix to !tile
    memref.copy %sums, %target : !sums to !tile
  }
  return
}

func.func private @make(%rows: index, %columns: index) -> !matrix {
  %size = index.mul %rows, %columns
  %flat = memref.alloc(%size) : memref<?xi64>
  affine.parallel (%i) = (0) to (symbol(%size)) {
    %digits:2 = affine.delinearize_index %i into (5) : index, index
    %difference = index.sub %digits#0, %digits#1
    %element = index.casts %difference : index to i64
    affine.store %element, %flat[%i] : memref<?xi64>
  }
  %m = memref.expand_shape %flat [[0, 1]] output_shape [%rows, %columns] : memref<?xi64> into !matrix
  return %m : !matrix
}

func.func @main() -> i64 {
  %c0 = index.constant 0
  %c3 = index.constant 3
  %c4 = index.constant 4
  %c5 = index.constant 5
  %zero = arith.constant 0 : i64
  %factor = arith.constant 1009 : i64
  %a = call @make(%c5, %c4) : (index, index) -> !matrix
  %b = call @make(%c4, %c3) : (index, index) -> !matrix
  %c = memref.alloc(%c5, %c3) : !matrix
  call @multiply(%a, %b, %c) : (!matrix, !matrix, !matrix) -> ()
  %digest = affine.for %i = 0 to 5 iter_args(%so_far = %zero) -> i64 {
    %row = memref.subview %c[%i, 0] [1, %c3] [1, 1] : !matrix to memref<?xi64, strided<[1], offset: ?>>
    linalg.map { math.absi } ins(%row : memref<?xi64, strided<[1], offset: ?>>)
      outs(%row : memref<?xi64, strided<[1], offset: ?>>)
    %elements = vector.transfer_read %row[%c0], %zero : memref<?xi64, strided<[1], offset: ?>>, vector<4xi64>
    %scaled = arith.muli %so_far, %factor : i64
    %next = vector.reduction <add>, %elements, %scaled : vector<4xi64> into i64
    affine.yield %next : i64
  }
  return %digest : i64
}
