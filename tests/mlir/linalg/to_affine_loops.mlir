// RUN: --convert-linalg-to-affine-loops
func.func @convolution(%image: memref<?x?xi8>, %filter: memref<2x2xi8>, %sums: memref<?x?xi32>) {
  linalg.conv_2d ins(%image, %filter : memref<?x?xi8>, memref<2x2xi8>) outs(%sums : memref<?x?xi32>)
  return
}

func.func @no_loops(%x: f32, %cell: memref<f32>) {
  linalg.fill ins(%x : f32) outs(%cell : memref<f32>)
  return
}

func.func @size_that_varies(%n: index) {
  %zero = arith.constant 0 : index
  scf.for %size = %zero to %n step %n {
    %m = memref.alloca(%size) : memref<?xindex>
    linalg.map outs(%m : memref<?xindex>) (%old: index) {
      %i = linalg.index 0 : index
      linalg.yield %i : index
    }
  }
  return
}
