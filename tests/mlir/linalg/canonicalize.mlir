// RUN: --canonicalize
#same = affine_map<(i, j) -> (i, j)>
#swapped = affine_map<(i, j) -> (j, i)>

func.func @no_work(%m: memref<4x4xf32>, %none: memref<0x4xf32>, %x: f32) {
  linalg.copy ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>)
  linalg.fill ins(%x : f32) outs(%none : memref<0x4xf32>)
  linalg.transpose ins(%m : memref<4x4xf32>) outs(%m : memref<4x4xf32>) permutation = [1, 0]
  return
}

func.func @identities(%a: tensor<?x4xf32>, %b: tensor<4x4xf32>) -> (tensor<4x4xf32>, tensor<4x4xf32>, tensor<4x4xf32>) {
  %0 = linalg.generic {indexing_maps = [#swapped, #swapped], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<?x4xf32>) outs(%b : tensor<4x4xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  %1 = linalg.generic {indexing_maps = [#swapped, #same], iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<?x4xf32>) outs(%b : tensor<4x4xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  %2 = linalg.copy ins(%a : tensor<?x4xf32>) outs(%b : tensor<4x4xf32>) -> tensor<4x4xf32>
  %unused = linalg.exp ins(%b : tensor<4x4xf32>) outs(%b : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0, %1, %2 : tensor<4x4xf32>, tensor<4x4xf32>, tensor<4x4xf32>
}

func.func @casts(%a: memref<4xf32>, %b: memref<5xf32>, %t: tensor<4xf32>) -> tensor<?xf32> {
  %0 = memref.cast %a : memref<4xf32> to memref<?xf32>
  %1 = memref.cast %b : memref<5xf32> to memref<?xf32>
  linalg.reciprocal ins(%0 : memref<?xf32>) outs(%0 : memref<?xf32>)
  // Without its casts, this op would be invalid.
  linalg.exp ins(%0 : memref<?xf32>) outs(%1 : memref<?xf32>)
  %2 = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %3 = linalg.exp ins(%2 : tensor<?xf32>) outs(%2 : tensor<?xf32>) -> tensor<?xf32>
  return %3 : tensor<?xf32>
}

func.func @one_iteration(%m: memref<1x4xindex>) {
  linalg.map outs(%m : memref<1x4xindex>) (%old: index) {
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %sum = arith.addi %i, %j : index
    linalg.yield %sum : index
  }
  return
}

func.func @chains(%a: tensor<2x3x4xf32>, %b: tensor<3x4x2xf32>, %c: tensor<4x3x2xf32>, %row: tensor<3xf32>, %d: tensor<3x4xf32>)
    -> (tensor<4x3x2xf32>, tensor<2x3x4xf32>) {
  %0 = linalg.transpose ins(%a : tensor<2x3x4xf32>) outs(%b : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %1 = linalg.transpose ins(%0 : tensor<3x4x2xf32>) outs(%c : tensor<4x3x2xf32>) permutation = [1, 0, 2]
  %2 = linalg.broadcast ins(%row : tensor<3xf32>) outs(%d : tensor<3x4xf32>) dimensions = [1]
  %3 = linalg.broadcast ins(%2 : tensor<3x4xf32>) outs(%a : tensor<2x3x4xf32>) dimensions = [0]
  return %1, %3 : tensor<4x3x2xf32>, tensor<2x3x4xf32>
}

func.func @fills(%x: f32, %a: tensor<2x3xf32>, %b: tensor<3x2xf32>, %i: index) -> (tensor<3x2xf32>, f32) {
  %0 = linalg.fill ins(%x : f32) outs(%a : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = linalg.transpose ins(%0 : tensor<2x3xf32>) outs(%b : tensor<3x2xf32>) permutation = [1, 0]
  %2 = tensor.extract %0[%i, %i] : tensor<2x3xf32>
  return %1, %2 : tensor<3x2xf32>, f32
}

func.func @tiles(%plain: tensor<8xf32>, %packed: tensor<4x2xf32>, %short: tensor<7xf32>, %x: f32)
    -> (tensor<8xf32>, tensor<4x2xf32>, tensor<4x2xf32>) {
  %0 = linalg.pack %plain inner_dims_pos = [0] inner_tiles = [2] into %packed : tensor<8xf32> -> tensor<4x2xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %plain : tensor<4x2xf32> -> tensor<8xf32>
  %2 = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %plain : tensor<4x2xf32> -> tensor<8xf32>
  %3 = linalg.pack %2 inner_dims_pos = [0] inner_tiles = [2] into %packed : tensor<8xf32> -> tensor<4x2xf32>
  // This pair replaces the last element by the padding.
  %4 = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [2] into %short : tensor<4x2xf32> -> tensor<7xf32>
  %5 = linalg.pack %4 padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [2] into %packed : tensor<7xf32> -> tensor<4x2xf32>
  return %1, %3, %5 : tensor<8xf32>, tensor<4x2xf32>, tensor<4x2xf32>
}
