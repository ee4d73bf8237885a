#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> ()>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0, d1) -> (d0 * 2 + d1)>
#map4 = affine_map<(d0, d1) -> (d1, d0)>
#map5 = affine_map<(d0, d1) -> (d1)>
#map6 = affine_map<(d0, d1, d2) -> (d2, d0)>
#map7 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map8 = affine_map<(d0, d1, d2) -> (d0, d1)>
#map9 = affine_map<(d0, d1, d2) -> (d2)>
#map10 = affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>
#map11 = affine_map<(d0, d1, d2, d3) -> (d3, d2)>
#map12 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map13 = affine_map<(d0, d1, d2, d3) -> (d0, d3)>
#map14 = affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>
#map15 = affine_map<(d0, d1, d2, d3) -> (d1, d2)>
module {
  func.func @generic(%arg0: tensor<2x3xf32>, %arg1: f32, %arg2: tensor<2xf32>) {
    %0 = linalg.generic {doc = "sums", indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"], library_call = "sums"} ins(%arg0, %arg1 : tensor<2x3xf32>, f32) outs(%arg2 : tensor<2xf32>) attrs =  {note} {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %1 = linalg.index 1 : index
      linalg.yield %in {note} : f32
    } -> tensor<2xf32>
    return
  }
  func.func @generic_2(%arg0: memref<5xi8>, %arg1: memref<2x3xi8>, %arg2: memref<3x2xi8>) {
    linalg.generic {indexing_maps = [#map3, #map, #map4], iterator_types = ["parallel", "parallel"]} ins(%arg0 : memref<5xi8>) outs(%arg1, %arg2 : memref<2x3xi8>, memref<3x2xi8>) {
    ^bb0(%in: i8, %out: i8, %out_0: i8):
      linalg.yield %in, %out_0 : i8, i8
    }
    return
  }
  func.func @map(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>) {
    %mapped = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%arg0, %arg1 : tensor<2xf32>, tensor<2xf32>) outs(%arg2 : tensor<2xf32>) {note}
    return
  }
  func.func @map_2(%arg0: memref<2xi32>, %arg1: memref<2xi32>, %arg2: memref<2xi32>) {
    linalg.map { arith.addi {overflowFlags = #arith.overflow<none>} } ins(%arg0, %arg1 : memref<2xi32>, memref<2xi32>) outs(%arg2 : memref<2xi32>)
    return
  }
  func.func @map_3(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %mapped = linalg.map ins(%arg0 : tensor<2xf32>) outs(%arg1 : tensor<2xf32>)
      (%in: f32, %init: f32) {
        %0 = arith.addf %in, %init : f32
        linalg.yield %0 : f32
      }
    return
  }
  func.func @reduce(%arg0: tensor<2x3x4xf32>, %arg1: tensor<3xf32>) {
    %reduced = linalg.reduce { arith.addf } ins(%arg0 : tensor<2x3x4xf32>) outs(%arg1 : tensor<3xf32>) dimensions = [0, 2]  {note}
    return
  }
  func.func @reduce_2(%arg0: memref<2x3xi32>, %arg1: memref<2x3xi8>, %arg2: memref<2xi32>, %arg3: memref<2xi8>) {
    linalg.reduce ins(%arg0, %arg1 : memref<2x3xi32>, memref<2x3xi8>) outs(%arg2, %arg3 : memref<2xi32>, memref<2xi8>) dimensions = [1] 
      (%in: i32, %in_0: i8, %init: i32, %init_1: i8) {
        linalg.yield %in, %in_0 : i32, i8
      }
    return
  }
  func.func @transpose(%arg0: tensor<2x3x?xf32>, %arg1: tensor<3x?x2xf32>) {
    %transposed = linalg.transpose ins(%arg0 : tensor<2x3x?xf32>) outs(%arg1 : tensor<3x?x2xf32>) permutation = [1, 2, 0] 
    return
  }
  func.func @broadcast(%arg0: memref<2xf32>, %arg1: memref<3x2x4xf32>) {
    linalg.broadcast ins(%arg0 : memref<2xf32>) outs(%arg1 : memref<3x2x4xf32>) dimensions = [0, 2]  {note}
    return
  }
  func.func @elementwise(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = linalg.elementwise kind=#linalg.elementwise_kind<exp> ins(%arg0 : tensor<2xf32>) outs(%arg1 : tensor<2xf32>) -> tensor<2xf32>
    return
  }
  func.func @elementwise_2(%arg0: memref<3xi8>, %arg1: memref<3x2xi8>, %arg2: memref<2x3xi8>) {
    linalg.elementwise kind=#linalg.elementwise_kind<add> indexing_maps = [#map5, #map4, #map] ins(%arg0, %arg1 : memref<3xi8>, memref<3x2xi8>) outs(%arg2 : memref<2x3xi8>)
    return
  }
  func.func @contract(%arg0: memref<3x2xi8>, %arg1: memref<3x4xi8>, %arg2: memref<2x4xf32>) {
    linalg.contract indexing_maps = [#map6, #map7, #map8] {cast = #linalg.type_fn<cast_unsigned>} ins(%arg0, %arg1 : memref<3x2xi8>, memref<3x4xi8>) outs(%arg2 : memref<2x4xf32>)
    return
  }
  func.func @matmul(%arg0: tensor<3x2xi8>, %arg1: tensor<3xi8>, %arg2: tensor<2x4xf32>) {
    %0 = linalg.matmul indexing_maps = [#map6, #map9, #map8] {cast = #linalg.type_fn<cast_signed>} ins(%arg0, %arg1 : tensor<3x2xi8>, tensor<3xi8>) outs(%arg2 : tensor<2x4xf32>) -> tensor<2x4xf32>
    return
  }
  func.func @batch_matmul(%arg0: memref<5x3x2xf32>, %arg1: memref<3x4xf32>, %arg2: memref<5x2x4xf32>) {
    linalg.batch_matmul indexing_maps = [#map10, #map11, #map12] ins(%arg0, %arg1 : memref<5x3x2xf32>, memref<3x4xf32>) outs(%arg2 : memref<5x2x4xf32>)
    return
  }
  func.func @batch_reduce_matmul(%arg0: memref<5x3xf32>, %arg1: memref<5x4x3xf32>, %arg2: memref<2x4xf32>) {
    linalg.batch_reduce_matmul indexing_maps = [#map13, #map14, #map15] ins(%arg0, %arg1 : memref<5x3xf32>, memref<5x4x3xf32>) outs(%arg2 : memref<2x4xf32>)
    return
  }
  func.func @conv_1d_nwc_wcf(%arg0: memref<1x8x5xf32>, %arg1: memref<2x5x4xf32>, %arg2: memref<1x3x4xf32>) {
    linalg.conv_1d_nwc_wcf {dilations = dense<3> : vector<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : memref<1x8x5xf32>, memref<2x5x4xf32>) outs(%arg2 : memref<1x3x4xf32>)
    return
  }
  func.func @pooling_nwc_max(%arg0: memref<1x6x5xi8>, %arg1: memref<2xf32>, %arg2: memref<1x3x5xi32>) {
    linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : memref<1x6x5xi8>, memref<2xf32>) outs(%arg2 : memref<1x3x5xi32>)
    return
  }
  func.func @matvec(%arg0: memref<2x3xi8>, %arg1: memref<3xi16>, %arg2: memref<2xi32>) {
    linalg.matvec ins(%arg0, %arg1 : memref<2x3xi8>, memref<3xi16>) outs(%arg2 : memref<2xi32>)
    return
  }
  func.func @fill(%arg0: vector<2xf32>, %arg1: memref<2xvector<2xf32>>) {
    linalg.fill ins(%arg0 : vector<2xf32>) outs(%arg1 : memref<2xvector<2xf32>>)
    return
  }
  func.func @add(%arg0: f32, %arg1: memref<2xf32>, %arg2: memref<2xf32>) {
    linalg.add ins(%arg0, %arg1 : f32, memref<2xf32>) outs(%arg2 : memref<2xf32>)
    return
  }
  func.func @pack(%arg0: tensor<7x?xf32>, %arg1: f32, %arg2: index, %arg3: tensor<?x4x2x?xf32>) {
    %pack = linalg.pack %arg0 padding_value(%arg1 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, %arg2] into %arg3 : tensor<7x?xf32> -> tensor<?x4x2x?xf32>
    return
  }
  func.func @pack_2(%arg0: tensor<8x6xf32>, %arg1: index, %arg2: tensor<8x3x?xf32>) {
    %pack = linalg.pack %arg0 inner_dims_pos = [1] inner_tiles = [%arg1] into %arg2 : tensor<8x6xf32> -> tensor<8x3x?xf32>
    return
  }
  func.func @unpack(%arg0: tensor<4x6x2xf32>, %arg1: tensor<7x6xf32>) {
    %unpack = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<4x6x2xf32> -> tensor<7x6xf32>
    return
  }
  func.func @softmax(%arg0: tensor<2x?xf32>, %arg1: tensor<2x3xf32>) {
    %0 = linalg.softmax dimension(1) ins(%arg0 : tensor<2x?xf32>) outs(%arg1 : tensor<2x3xf32>) -> tensor<2x3xf32>
    return
  }
  func.func @softmax_2(%arg0: memref<2xf32>, %arg1: memref<2xf32>) {
    linalg.softmax dimension(0) ins(%arg0 : memref<2xf32>) outs(%arg1 : memref<2xf32>)
    return
  }
  func.func @winograd_filter_transform(%arg0: tensor<2x3x1x5xf32>, %arg1: tensor<6x1x5x2xf32>) {
    %0 = linalg.winograd_filter_transform fmr(F_4_3) ins(%arg0 : tensor<2x3x1x5xf32>) outs(%arg1 : tensor<6x1x5x2xf32>) -> tensor<6x1x5x2xf32>
    return
  }
  func.func @winograd_input_transform(%arg0: tensor<2x6x8x5xf32>, %arg1: tensor<4x4x2x3x2x5xf32>) {
    %0 = linalg.winograd_input_transform fmr(F_2_3) ins(%arg0 : tensor<2x6x8x5xf32>) outs(%arg1 : tensor<4x4x2x3x2x5xf32>) -> tensor<4x4x2x3x2x5xf32>
    return
  }
  func.func @winograd_output_transform(%arg0: tensor<6x1x3x7x2x5xf32>, %arg1: tensor<2x6x7x5xf32>) {
    %0 = linalg.winograd_output_transform fmr(F_2_5) ins(%arg0 : tensor<6x1x3x7x2x5xf32>) outs(%arg1 : tensor<2x6x7x5xf32>) -> tensor<2x6x7x5xf32>
    return
  }
}
