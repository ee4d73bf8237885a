module {
  func.func @cast(%arg0: tensor<?x4xf32>) {
    %cast = tensor.cast %arg0 : tensor<?x4xf32> to tensor<*xf32>
    return
  }
  func.func @bitcast(%arg0: tensor<?x4xf32>) {
    %0 = tensor.bitcast %arg0 : tensor<?x4xf32> to tensor<2x4xui32>
    return
  }
  func.func @concat(%arg0: tensor<?x4xf32>, %arg1: tensor<2x3xf32>) {
    %concat = tensor.concat dim(1) %arg0, %arg1 : (tensor<?x4xf32>, tensor<2x3xf32>) -> tensor<2x7xf32>
    return
  }
  func.func @dim(%arg0: tensor<*xf32>, %arg1: index) {
    %dim = tensor.dim %arg0, %arg1 : tensor<*xf32>
    return
  }
  func.func @rank(%arg0: tensor<*xf32>) {
    %rank = tensor.rank %arg0 : tensor<*xf32>
    return
  }
  func.func @empty(%arg0: index) {
    %0 = tensor.empty(%arg0) {note} : tensor<?x4xf32, "sparse">
    return
  }
  func.func @splat(%arg0: f32, %arg1: index) {
    %splat = tensor.splat %arg0[%arg1] : tensor<?x4xf32>
    return
  }
  func.func @from_elements(%arg0: f32) {
    %from_elements = tensor.from_elements %arg0, %arg0 : tensor<2x1xf32>
    return
  }
  func.func @generate(%arg0: index) {
    %generated = tensor.generate %arg0 {
    ^bb0(%arg1: index, %arg2: index):
      tensor.yield %arg2 : index
    } : tensor<?x2xindex>
    return
  }
  func.func @extract(%arg0: tensor<?x4xf32>, %arg1: index) {
    %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<?x4xf32>
    return
  }
  func.func @insert(%arg0: f32, %arg1: tensor<?x4xf32>, %arg2: index) {
    %inserted = tensor.insert %arg0 into %arg1[%arg2, %arg2] : tensor<?x4xf32>
    return
  }
  func.func @extract_slice(%arg0: tensor<?x4xf32>, %arg1: index) {
    %extracted_slice = tensor.extract_slice %arg0[%arg1, 1] [1, 2] [1, 2] : tensor<?x4xf32> to tensor<2xf32>
    return
  }
  func.func @insert_slice(%arg0: tensor<?x3xf32>, %arg1: tensor<?x4xf32>, %arg2: index) {
    %inserted_slice = tensor.insert_slice %arg0 into %arg1[0, 1] [%arg2, 3] [%arg2, 1] : tensor<?x3xf32> into tensor<?x4xf32>
    return
  }
  func.func @parallel_insert_slice(%arg0: tensor<2x4xf32>, %arg1: tensor<4xf32>) {
    %0 = scf.forall (%arg2) in (2) shared_outs(%arg3 = %arg0) -> (tensor<2x4xf32>) {
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg1 into %arg3[%arg2, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<2x4xf32>
      }
    }
    return
  }
  func.func @gather(%arg0: tensor<9x4xf32>, %arg1: tensor<5x1xindex>) {
    %gather = tensor.gather %arg0[%arg1] gather_dims([0]) unique : (tensor<9x4xf32>, tensor<5x1xindex>) -> tensor<5x4xf32>
    return
  }
  func.func @scatter(%arg0: tensor<5x1x1xf32>, %arg1: tensor<9x4xf32>, %arg2: tensor<5x2xi32>) {
    %scatter = tensor.scatter %arg0 into %arg1[%arg2] scatter_dims([0, 1]) unique : (tensor<5x1x1xf32>, tensor<9x4xf32>, tensor<5x2xi32>) -> tensor<9x4xf32>
    return
  }
  func.func @pad(%arg0: tensor<2x4xf32>, %arg1: index, %arg2: f32) {
    %padded = tensor.pad %arg0 nofold low[1, %arg1] high[2, 0] {
    ^bb0(%arg3: index, %arg4: index):
      tensor.yield %arg2 : f32
    } : tensor<2x4xf32> to tensor<5x?xf32>
    return
  }
  func.func @reshape(%arg0: tensor<2x6xf32>, %arg1: tensor<2xi32>) {
    %reshape = tensor.reshape %arg0(%arg1) : (tensor<2x6xf32>, tensor<2xi32>) -> tensor<3x4xf32>
    return
  }
  func.func @collapse_shape(%arg0: tensor<2x3x?xf32>) {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<2x3x?xf32> into tensor<6x?xf32>
    return
  }
  func.func @expand_shape(%arg0: tensor<?x6xf32>, %arg1: index) {
    %expanded = tensor.expand_shape %arg0 [[0], [1, 2]] output_shape [%arg1, 2, 3] : tensor<?x6xf32> into tensor<?x2x3xf32>
    return
  }
}
