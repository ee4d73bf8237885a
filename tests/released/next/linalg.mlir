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

// -----
#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> ()>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0, d1) -> (d0 * 2 + d1)>
#map4 = affine_map<(d0, d1) -> (d1, d0)>
#map5 = affine_map<(d0) -> (d0)>
#map6 = affine_map<(d0, d1) -> (d1)>
#map7 = affine_map<(d0, d1, d2) -> (d2, d0)>
#map8 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map9 = affine_map<(d0, d1, d2) -> (d0, d1)>
#map10 = affine_map<(d0, d1, d2) -> (d2)>
#map11 = affine_map<(d0, d1, d2, d3) -> (d0, d3, d1)>
#map12 = affine_map<(d0, d1, d2, d3) -> (d3, d2)>
#map13 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
#map14 = affine_map<(d0, d1, d2, d3) -> (d0, d3)>
#map15 = affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>
#map16 = affine_map<(d0, d1, d2, d3) -> (d1, d2)>
"builtin.module"() ({
  "func.func"() <{function_type = (tensor<2x3xf32>, f32, tensor<2xf32>) -> (), sym_name = "generic"}> ({
  ^bb0(%arg123: tensor<2x3xf32>, %arg124: f32, %arg125: tensor<2xf32>):
    %40 = "linalg.generic"(%arg123, %arg124, %arg125) <{doc = "sums", indexing_maps = [#map, #map1, #map2], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>], library_call = "sums", operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%arg126: f32, %arg127: f32, %arg128: f32):
      %41 = "linalg.index"() <{dim = 1 : i64}> : () -> index
      "linalg.yield"(%arg126) {note} : (f32) -> ()
    }) {note} : (tensor<2x3xf32>, f32, tensor<2xf32>) -> tensor<2xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<5xi8>, memref<2x3xi8>, memref<3x2xi8>) -> (), sym_name = "generic_2"}> ({
  ^bb0(%arg117: memref<5xi8>, %arg118: memref<2x3xi8>, %arg119: memref<3x2xi8>):
    "linalg.generic"(%arg117, %arg118, %arg119) <{indexing_maps = [#map3, #map, #map4], iterator_types = [#linalg.iterator_type<parallel>, #linalg.iterator_type<parallel>], operandSegmentSizes = array<i32: 1, 2>}> ({
    ^bb0(%arg120: i8, %arg121: i8, %arg122: i8):
      "linalg.yield"(%arg120, %arg122) : (i8, i8) -> ()
    }) : (memref<5xi8>, memref<2x3xi8>, memref<3x2xi8>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> (), sym_name = "map"}> ({
  ^bb0(%arg111: tensor<2xf32>, %arg112: tensor<2xf32>, %arg113: tensor<2xf32>):
    %38 = "linalg.map"(%arg111, %arg112, %arg113) ({
    ^bb0(%arg114: f32, %arg115: f32, %arg116: f32):
      %39 = "arith.addf"(%arg114, %arg115) <{fastmath = #arith.fastmath<fast>}> : (f32, f32) -> f32
      "linalg.yield"(%39) : (f32) -> ()
    }) {note} : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<2xi32>, memref<2xi32>, memref<2xi32>) -> (), sym_name = "map_2"}> ({
  ^bb0(%arg105: memref<2xi32>, %arg106: memref<2xi32>, %arg107: memref<2xi32>):
    "linalg.map"(%arg105, %arg106, %arg107) ({
    ^bb0(%arg108: i32, %arg109: i32, %arg110: i32):
      %37 = "arith.addi"(%arg108, %arg109) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
      "linalg.yield"(%37) : (i32) -> ()
    }) : (memref<2xi32>, memref<2xi32>, memref<2xi32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2xf32>, tensor<2xf32>) -> (), sym_name = "map_3"}> ({
  ^bb0(%arg101: tensor<2xf32>, %arg102: tensor<2xf32>):
    %35 = "linalg.map"(%arg101, %arg102) ({
    ^bb0(%arg103: f32, %arg104: f32):
      %36 = "arith.addf"(%arg103, %arg104) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      "linalg.yield"(%36) : (f32) -> ()
    }) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x3x4xf32>, tensor<3xf32>) -> (), sym_name = "reduce"}> ({
  ^bb0(%arg97: tensor<2x3x4xf32>, %arg98: tensor<3xf32>):
    %33 = "linalg.reduce"(%arg97, %arg98) <{dimensions = array<i64: 0, 2>}> ({
    ^bb0(%arg99: f32, %arg100: f32):
      %34 = "arith.addf"(%arg100, %arg99) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      "linalg.yield"(%34) : (f32) -> ()
    }) {note} : (tensor<2x3x4xf32>, tensor<3xf32>) -> tensor<3xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<2x3xi32>, memref<2x3xi8>, memref<2xi32>, memref<2xi8>) -> (), sym_name = "reduce_2"}> ({
  ^bb0(%arg89: memref<2x3xi32>, %arg90: memref<2x3xi8>, %arg91: memref<2xi32>, %arg92: memref<2xi8>):
    "linalg.reduce"(%arg89, %arg90, %arg91, %arg92) <{dimensions = array<i64: 1>}> ({
    ^bb0(%arg93: i32, %arg94: i8, %arg95: i32, %arg96: i8):
      "linalg.yield"(%arg93, %arg94) : (i32, i8) -> ()
    }) : (memref<2x3xi32>, memref<2x3xi8>, memref<2xi32>, memref<2xi8>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x3x?xf32>, tensor<3x?x2xf32>) -> (), sym_name = "transpose"}> ({
  ^bb0(%arg85: tensor<2x3x?xf32>, %arg86: tensor<3x?x2xf32>):
    %32 = "linalg.transpose"(%arg85, %arg86) <{permutation = array<i64: 1, 2, 0>}> ({
    ^bb0(%arg87: f32, %arg88: f32):
      "linalg.yield"(%arg87) : (f32) -> ()
    }) : (tensor<2x3x?xf32>, tensor<3x?x2xf32>) -> tensor<3x?x2xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<2xf32>, memref<3x2x4xf32>) -> (), sym_name = "broadcast"}> ({
  ^bb0(%arg81: memref<2xf32>, %arg82: memref<3x2x4xf32>):
    "linalg.broadcast"(%arg81, %arg82) <{dimensions = array<i64: 0, 2>}> ({
    ^bb0(%arg83: f32, %arg84: f32):
      "linalg.yield"(%arg83) : (f32) -> ()
    }) {note} : (memref<2xf32>, memref<3x2x4xf32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2xf32>, tensor<2xf32>) -> (), sym_name = "elementwise"}> ({
  ^bb0(%arg77: tensor<2xf32>, %arg78: tensor<2xf32>):
    %30 = "linalg.elementwise"(%arg77, %arg78) <{indexing_maps = [#map5, #map5], kind = #linalg.elementwise_kind<exp>, operandSegmentSizes = array<i32: 1, 1>}> ({
    ^bb0(%arg79: f32, %arg80: f32):
      %31 = "math.exp"(%arg79) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32
      "linalg.yield"(%31) : (f32) -> ()
    }) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<3xi8>, memref<3x2xi8>, memref<2x3xi8>) -> (), sym_name = "elementwise_2"}> ({
  ^bb0(%arg71: memref<3xi8>, %arg72: memref<3x2xi8>, %arg73: memref<2x3xi8>):
    "linalg.elementwise"(%arg71, %arg72, %arg73) <{indexing_maps = [#map6, #map4, #map], kind = #linalg.elementwise_kind<add>, operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%arg74: i8, %arg75: i8, %arg76: i8):
      %29 = "arith.addi"(%arg74, %arg75) <{overflowFlags = #arith.overflow<none>}> : (i8, i8) -> i8
      "linalg.yield"(%29) : (i8) -> ()
    }) : (memref<3xi8>, memref<3x2xi8>, memref<2x3xi8>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<3x2xi8>, memref<3x4xi8>, memref<2x4xf32>) -> (), sym_name = "contract"}> ({
  ^bb0(%arg65: memref<3x2xi8>, %arg66: memref<3x4xi8>, %arg67: memref<2x4xf32>):
    "linalg.contract"(%arg65, %arg66, %arg67) <{cast = #linalg.type_fn<cast_unsigned>, indexing_maps = [#map7, #map8, #map9], operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%arg68: i8, %arg69: i8, %arg70: f32):
      %25 = "arith.uitofp"(%arg68) : (i8) -> f32
      %26 = "arith.uitofp"(%arg69) : (i8) -> f32
      %27 = "arith.mulf"(%25, %26) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      %28 = "arith.addf"(%arg70, %27) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      "linalg.yield"(%28) : (f32) -> ()
    }) : (memref<3x2xi8>, memref<3x4xi8>, memref<2x4xf32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<3x2xi8>, tensor<3xi8>, tensor<2x4xf32>) -> (), sym_name = "matmul"}> ({
  ^bb0(%arg59: tensor<3x2xi8>, %arg60: tensor<3xi8>, %arg61: tensor<2x4xf32>):
    %20 = "linalg.matmul"(%arg59, %arg60, %arg61) <{cast = #linalg.type_fn<cast_signed>, indexing_maps = [#map7, #map10, #map9], operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%arg62: i8, %arg63: i8, %arg64: f32):
      %21 = "arith.sitofp"(%arg62) : (i8) -> f32
      %22 = "arith.sitofp"(%arg63) : (i8) -> f32
      %23 = "arith.mulf"(%21, %22) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      %24 = "arith.addf"(%arg64, %23) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      "linalg.yield"(%24) : (f32) -> ()
    }) : (tensor<3x2xi8>, tensor<3xi8>, tensor<2x4xf32>) -> tensor<2x4xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<5x3x2xf32>, memref<3x4xf32>, memref<5x2x4xf32>) -> (), sym_name = "batch_matmul"}> ({
  ^bb0(%arg53: memref<5x3x2xf32>, %arg54: memref<3x4xf32>, %arg55: memref<5x2x4xf32>):
    "linalg.batch_matmul"(%arg53, %arg54, %arg55) <{indexing_maps = [#map11, #map12, #map13], operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%arg56: f32, %arg57: f32, %arg58: f32):
      %18 = "arith.mulf"(%arg56, %arg57) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      %19 = "arith.addf"(%arg58, %18) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      "linalg.yield"(%19) : (f32) -> ()
    }) : (memref<5x3x2xf32>, memref<3x4xf32>, memref<5x2x4xf32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<5x3xf32>, memref<5x4x3xf32>, memref<2x4xf32>) -> (), sym_name = "batch_reduce_matmul"}> ({
  ^bb0(%arg47: memref<5x3xf32>, %arg48: memref<5x4x3xf32>, %arg49: memref<2x4xf32>):
    "linalg.batch_reduce_matmul"(%arg47, %arg48, %arg49) <{indexing_maps = [#map14, #map15, #map16], operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%arg50: f32, %arg51: f32, %arg52: f32):
      %16 = "arith.mulf"(%arg50, %arg51) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      %17 = "arith.addf"(%arg52, %16) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      "linalg.yield"(%17) : (f32) -> ()
    }) : (memref<5x3xf32>, memref<5x4x3xf32>, memref<2x4xf32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<1x8x5xf32>, memref<2x5x4xf32>, memref<1x3x4xf32>) -> (), sym_name = "conv_1d_nwc_wcf"}> ({
  ^bb0(%arg41: memref<1x8x5xf32>, %arg42: memref<2x5x4xf32>, %arg43: memref<1x3x4xf32>):
    "linalg.conv_1d_nwc_wcf"(%arg41, %arg42, %arg43) <{dilations = dense<3> : vector<1xi64>, operandSegmentSizes = array<i32: 2, 1>, strides = dense<2> : tensor<1xi64>}> ({
    ^bb0(%arg44: f32, %arg45: f32, %arg46: f32):
      %14 = "arith.mulf"(%arg44, %arg45) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      %15 = "arith.addf"(%arg46, %14) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      "linalg.yield"(%15) : (f32) -> ()
    }) : (memref<1x8x5xf32>, memref<2x5x4xf32>, memref<1x3x4xf32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<1x6x5xi8>, memref<2xf32>, memref<1x3x5xi32>) -> (), sym_name = "pooling_nwc_max"}> ({
  ^bb0(%arg35: memref<1x6x5xi8>, %arg36: memref<2xf32>, %arg37: memref<1x3x5xi32>):
    "linalg.pooling_nwc_max"(%arg35, %arg36, %arg37) <{operandSegmentSizes = array<i32: 2, 1>, strides = dense<2> : tensor<1xi64>}> ({
    ^bb0(%arg38: i8, %arg39: f32, %arg40: i32):
      %12 = "arith.extsi"(%arg38) : (i8) -> i32
      %13 = "arith.maxsi"(%arg40, %12) : (i32, i32) -> i32
      "linalg.yield"(%13) : (i32) -> ()
    }) : (memref<1x6x5xi8>, memref<2xf32>, memref<1x3x5xi32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<2x3xi8>, memref<3xi16>, memref<2xi32>) -> (), sym_name = "matvec"}> ({
  ^bb0(%arg29: memref<2x3xi8>, %arg30: memref<3xi16>, %arg31: memref<2xi32>):
    "linalg.matvec"(%arg29, %arg30, %arg31) <{operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%arg32: i8, %arg33: i16, %arg34: i32):
      %8 = "arith.extsi"(%arg32) : (i8) -> i32
      %9 = "arith.extsi"(%arg33) : (i16) -> i32
      %10 = "arith.muli"(%8, %9) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
      %11 = "arith.addi"(%arg34, %10) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
      "linalg.yield"(%11) : (i32) -> ()
    }) : (memref<2x3xi8>, memref<3xi16>, memref<2xi32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (vector<2xf32>, memref<2xvector<2xf32>>) -> (), sym_name = "fill"}> ({
  ^bb0(%arg25: vector<2xf32>, %arg26: memref<2xvector<2xf32>>):
    "linalg.fill"(%arg25, %arg26) <{operandSegmentSizes = array<i32: 1, 1>}> ({
    ^bb0(%arg27: vector<2xf32>, %arg28: vector<2xf32>):
      "linalg.yield"(%arg27) : (vector<2xf32>) -> ()
    }) : (vector<2xf32>, memref<2xvector<2xf32>>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (f32, memref<2xf32>, memref<2xf32>) -> (), sym_name = "add"}> ({
  ^bb0(%arg19: f32, %arg20: memref<2xf32>, %arg21: memref<2xf32>):
    "linalg.add"(%arg19, %arg20, %arg21) <{operandSegmentSizes = array<i32: 2, 1>}> ({
    ^bb0(%arg22: f32, %arg23: f32, %arg24: f32):
      %7 = "arith.addf"(%arg22, %arg23) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32
      "linalg.yield"(%7) : (f32) -> ()
    }) : (f32, memref<2xf32>, memref<2xf32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<7x?xf32>, f32, index, tensor<?x4x2x?xf32>) -> (), sym_name = "pack"}> ({
  ^bb0(%arg15: tensor<7x?xf32>, %arg16: f32, %arg17: index, %arg18: tensor<?x4x2x?xf32>):
    %6 = "linalg.pack"(%arg15, %arg18, %arg16, %arg17) <{inner_dims_pos = array<i64: 0, 1>, operandSegmentSizes = array<i32: 1, 1, 1, 1>, outer_dims_perm = array<i64: 1, 0>, static_inner_tiles = array<i64: 2, -9223372036854775808>}> : (tensor<7x?xf32>, tensor<?x4x2x?xf32>, f32, index) -> tensor<?x4x2x?xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<8x6xf32>, index, tensor<8x3x?xf32>) -> (), sym_name = "pack_2"}> ({
  ^bb0(%arg12: tensor<8x6xf32>, %arg13: index, %arg14: tensor<8x3x?xf32>):
    %5 = "linalg.pack"(%arg12, %arg14, %arg13) <{inner_dims_pos = array<i64: 1>, operandSegmentSizes = array<i32: 1, 1, 0, 1>, static_inner_tiles = array<i64: -9223372036854775808>}> : (tensor<8x6xf32>, tensor<8x3x?xf32>, index) -> tensor<8x3x?xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<4x6x2xf32>, tensor<7x6xf32>) -> (), sym_name = "unpack"}> ({
  ^bb0(%arg10: tensor<4x6x2xf32>, %arg11: tensor<7x6xf32>):
    %4 = "linalg.unpack"(%arg10, %arg11) <{inner_dims_pos = array<i64: 0>, static_inner_tiles = array<i64: 2>}> : (tensor<4x6x2xf32>, tensor<7x6xf32>) -> tensor<7x6xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x?xf32>, tensor<2x3xf32>) -> (), sym_name = "softmax"}> ({
  ^bb0(%arg8: tensor<2x?xf32>, %arg9: tensor<2x3xf32>):
    %3 = "linalg.softmax"(%arg8, %arg9) <{dimension = 1 : i64}> : (tensor<2x?xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (memref<2xf32>, memref<2xf32>) -> (), sym_name = "softmax_2"}> ({
  ^bb0(%arg6: memref<2xf32>, %arg7: memref<2xf32>):
    "linalg.softmax"(%arg6, %arg7) <{dimension = 0 : i64}> : (memref<2xf32>, memref<2xf32>) -> ()
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x3x1x5xf32>, tensor<6x1x5x2xf32>) -> (), sym_name = "winograd_filter_transform"}> ({
  ^bb0(%arg4: tensor<2x3x1x5xf32>, %arg5: tensor<6x1x5x2xf32>):
    %2 = "linalg.winograd_filter_transform"(%arg4, %arg5) <{fmr = 1 : i32}> : (tensor<2x3x1x5xf32>, tensor<6x1x5x2xf32>) -> tensor<6x1x5x2xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<2x6x8x5xf32>, tensor<4x4x2x3x2x5xf32>) -> (), sym_name = "winograd_input_transform"}> ({
  ^bb0(%arg2: tensor<2x6x8x5xf32>, %arg3: tensor<4x4x2x3x2x5xf32>):
    %1 = "linalg.winograd_input_transform"(%arg2, %arg3) <{fmr = 0 : i32}> : (tensor<2x6x8x5xf32>, tensor<4x4x2x3x2x5xf32>) -> tensor<4x4x2x3x2x5xf32>
    "func.return"() : () -> ()
  }) : () -> ()
  "func.func"() <{function_type = (tensor<6x1x3x7x2x5xf32>, tensor<2x6x7x5xf32>) -> (), sym_name = "winograd_output_transform"}> ({
  ^bb0(%arg0: tensor<6x1x3x7x2x5xf32>, %arg1: tensor<2x6x7x5xf32>):
    %0 = "linalg.winograd_output_transform"(%arg0, %arg1) <{fmr = 2 : i32}> : (tensor<6x1x3x7x2x5xf32>, tensor<2x6x7x5xf32>) -> tensor<2x6x7x5xf32>
    "func.return"() : () -> ()
  }) : () -> ()
}) : () -> ()

